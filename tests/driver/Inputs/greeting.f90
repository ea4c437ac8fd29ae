module greeting
contains
  subroutine greet()
    print '(a)', 'hello from a module'
  end subroutine
end module
