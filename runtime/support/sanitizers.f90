! The settings that the sanitizers start with. Their variables in the environment override these.
module fortile_sanitizers
  use iso_c_binding, only: c_loc, c_null_char, c_ptr
  implicit none
  private

  ! Archer tells the sanitizer how libomp orders threads, so what libomp does inside is not looked at.
  character(*), parameter :: for_threads = 'ignore_noninstrumented_modules=1'//c_null_char
  ! What is still allocated at the end is no fault in Fortran, and a failed allocation has a status.
  character(*), parameter :: for_addresses = 'detect_leaks=0:allocator_may_return_null=1'//c_null_char
  character(len(for_threads)), target :: thread_text = for_threads
  character(len(for_addresses)), target :: address_text = for_addresses

contains

  type(c_ptr) function thread_settings() bind(c, name='__tsan_default_options')
    thread_settings = c_loc(thread_text)
  end function

  type(c_ptr) function address_settings() bind(c, name='__asan_default_options')
    address_settings = c_loc(address_text)
  end function
end module fortile_sanitizers
