! libomp's headers number the default memory space 99, and the older library that Debian installs with them stops on
! any number for it but 0. Objects have either, so the library is given its own.
module fortile_memory_spaces
  use iso_c_binding, only: c_f_pointer, c_null_char, c_null_ptr, c_ptr
  implicit none
  private

  integer(8), parameter :: default_spaces(2) = [0, 99]

  interface
    type(c_ptr) function dlsym(library, name) bind(c)
      import :: c_ptr
      type(c_ptr), value :: library
      character :: name(*)
    end function
    integer function thread_number(location) bind(c, name='__kmpc_global_thread_num')
      integer(8), value :: location
    end function
    integer(8) function new_allocator(thread, space, count, traits) bind(c, name='__kmpc_init_allocator')
      import :: c_ptr
      integer, value :: thread, count
      integer(8), value :: space
      type(c_ptr), value :: traits
    end function
  end interface

contains

  integer(8) function omp_init_allocator(space, count, traits) bind(c)
    integer(8), value :: space
    integer, value :: count
    type(c_ptr), value :: traits
    integer(8), pointer :: own_default
    if (any(space == default_spaces)) then
      call c_f_pointer(dlsym(c_null_ptr, 'omp_default_mem_space'//c_null_char), own_default)
      space = own_default
    end if
    omp_init_allocator = new_allocator(thread_number(0_8), space, count, traits)
  end function
end module
