! LLVM's runtime holds a lock while it closes or flushes all units, and takes the same lock to report an error. So a
! program whose disk is full would hang at its end. The linker puts these procedures around those of the runtime.
module fortile_closing
  use iso_c_binding, only: c_associated, c_int, c_ptr
  use iso_fortran_env, only: output_unit
  implicit none
  private

  logical, volatile :: holds_lock = .false.

  interface
    subroutine runtime_close_all(units, handler) &
        bind(c, name='__real__ZN7Fortran7runtime2io7UnitMap8CloseAllERNS1_14IoErrorHandlerE')
      import :: c_ptr
      type(c_ptr), value :: units, handler
    end subroutine
    subroutine runtime_flush_all(units, handler) &
        bind(c, name='__real__ZN7Fortran7runtime2io7UnitMap8FlushAllERNS1_14IoErrorHandlerE')
      import :: c_ptr
      type(c_ptr), value :: units, handler
    end subroutine
    subroutine runtime_flush_on_crash(terminator) &
        bind(c, name='__real__ZN7Fortran7runtime2io18FlushOutputOnCrashERKNS0_10TerminatorE')
      import :: c_ptr
      type(c_ptr), value :: terminator
    end subroutine
    type(c_ptr) function look_up(number) bind(c, name='_ZN7Fortran7runtime2io16ExternalFileUnit6LookUpEi')
      import :: c_int, c_ptr
      integer(c_int), value :: number
    end function
    subroutine flush_unit(unit, handler) &
        bind(c, name='_ZN7Fortran7runtime2io16ExternalFileUnit11FlushOutputERNS1_14IoErrorHandlerE')
      import :: c_ptr
      type(c_ptr), value :: unit, handler
    end subroutine
  end interface

contains

  ! Standard output goes first, so that an error in a file does not lose it.
  subroutine begin(handler)
    type(c_ptr), value :: handler
    type(c_ptr) :: output
    holds_lock = .true.
    output = look_up(output_unit)
    if (c_associated(output)) call flush_unit(output, handler)
  end subroutine

  subroutine close_all(units, handler) &
      bind(c, name='__wrap__ZN7Fortran7runtime2io7UnitMap8CloseAllERNS1_14IoErrorHandlerE')
    type(c_ptr), value :: units, handler
    call begin(handler)
    call runtime_close_all(units, handler)
    holds_lock = .false.
  end subroutine

  subroutine flush_all(units, handler) &
      bind(c, name='__wrap__ZN7Fortran7runtime2io7UnitMap8FlushAllERNS1_14IoErrorHandlerE')
    type(c_ptr), value :: units, handler
    call begin(handler)
    call runtime_flush_all(units, handler)
    holds_lock = .false.
  end subroutine

  subroutine flush_on_crash(terminator) &
      bind(c, name='__wrap__ZN7Fortran7runtime2io18FlushOutputOnCrashERKNS0_10TerminatorE')
    type(c_ptr), value :: terminator
    if (.not. holds_lock) call runtime_flush_on_crash(terminator)
  end subroutine
end module fortile_closing
