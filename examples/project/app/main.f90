program main
  use quadrature
  implicit none
  real(8) :: pi
  integer :: threads
  call integrate(1000000, pi, threads)
  print '(a, f10.8, a, i0, a)', 'pi = ', pi, ' on ', threads, ' threads'
end program
