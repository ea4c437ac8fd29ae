! The settings that the sanitizers start with. Their variables in the environment override these.
module fortile_sanitizers
  use iso_c_binding, only: c_char, c_int, c_loc, c_new_line, c_null_char, c_ptr
  implicit none
  private

  ! Archer tells the sanitizer how libomp orders threads, so what libomp does inside is not looked at.
  character(*), parameter :: for_threads = 'ignore_noninstrumented_modules=1'//c_null_char
  ! What is still allocated at the end is no fault in Fortran, and a failed allocation has a status.
  character(*), parameter :: for_addresses = 'detect_leaks=0:allocator_may_return_null=1'//c_null_char
  character(len(for_threads)), target :: thread_text = for_threads
  character(len(for_addresses)), target :: address_text = for_addresses
  ! libomp combines the copies of a task reduction before it tells Archer that the tasks have ended.
  character(*), parameter :: unreported = 'race:^reduction.'//c_new_line//c_null_char
  character(len(unreported)), target :: unreported_text = unreported

  interface
    subroutine runtime_start(count, arguments, environment, defaults) bind(c, name='__real__FortranAProgramStart')
      import :: c_int, c_ptr
      integer(c_int), value :: count
      type(c_ptr), value :: arguments, environment, defaults
    end subroutine
    integer(c_int) function setenv(name, text, overwrites) bind(c)
      import :: c_char, c_int
      character(kind=c_char), intent(in) :: name(*), text(*)
      integer(c_int), value :: overwrites
    end function
  end interface

contains

  ! Archer complains unless it finds the setting in the environment, where the sanitizer has looked already.
  subroutine start(count, arguments, environment, defaults) bind(c, name='__wrap__FortranAProgramStart')
    integer(c_int), value :: count
    type(c_ptr), value :: arguments, environment, defaults
    integer(c_int) :: status
    call runtime_start(count, arguments, environment, defaults)
    status = setenv('TSAN_OPTIONS'//c_null_char, for_threads, 1)
  end subroutine

  type(c_ptr) function suppressions() bind(c, name='__tsan_default_suppressions')
    suppressions = c_loc(unreported_text)
  end function

  type(c_ptr) function thread_settings() bind(c, name='__tsan_default_options')
    thread_settings = c_loc(thread_text)
  end function

  type(c_ptr) function address_settings() bind(c, name='__asan_default_options')
    address_settings = c_loc(address_text)
  end function
end module fortile_sanitizers
