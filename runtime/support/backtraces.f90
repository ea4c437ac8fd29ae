! Makes a program that crashes, or stops with an error, say where it was. The linker puts these procedures around those
! of LLVM's runtime.
module fortile_backtraces
  use iso_c_binding, only: c_bool, c_int, c_ptr, c_size_t
  implicit none
  private

  interface
    subroutine catch_crashes() bind(c, name='fortile_catch_crashes')
    end subroutine
    subroutine print_backtrace() bind(c, name='fortile_print_backtrace')
    end subroutine
    subroutine runtime_start(count, arguments, environment, defaults) bind(c, name='__real__FortranAProgramStart')
      import :: c_int, c_ptr
      integer(c_int), value :: count
      type(c_ptr), value :: arguments, environment, defaults
    end subroutine
    subroutine runtime_stop(code, is_error, is_quiet) bind(c, name='__real__FortranAStopStatement')
      import :: c_bool, c_int
      integer(c_int), value :: code
      logical(c_bool), value :: is_error, is_quiet
    end subroutine
    subroutine runtime_stop_with_text(text, length, is_error, is_quiet) &
      bind(c, name='__real__FortranAStopStatementText')
      import :: c_bool, c_ptr, c_size_t
      type(c_ptr), value :: text
      integer(c_size_t), value :: length
      logical(c_bool), value :: is_error, is_quiet
    end subroutine
  end interface

contains

  subroutine start(count, arguments, environment, defaults) bind(c, name='__wrap__FortranAProgramStart')
    integer(c_int), value :: count
    type(c_ptr), value :: arguments, environment, defaults
    call runtime_start(count, arguments, environment, defaults)
    call catch_crashes()
  end subroutine

  subroutine stop_with_code(code, is_error, is_quiet) bind(c, name='__wrap__FortranAStopStatement')
    integer(c_int), value :: code
    logical(c_bool), value :: is_error, is_quiet
    if (is_error .and. .not. is_quiet) call print_backtrace()
    call runtime_stop(code, is_error, is_quiet)
  end subroutine

  subroutine stop_with_text(text, length, is_error, is_quiet) bind(c, name='__wrap__FortranAStopStatementText')
    type(c_ptr), value :: text
    integer(c_size_t), value :: length
    logical(c_bool), value :: is_error, is_quiet
    if (is_error .and. .not. is_quiet) call print_backtrace()
    call runtime_stop_with_text(text, length, is_error, is_quiet)
  end subroutine
end module fortile_backtraces
