! The names by which flang's module files know the types of C addresses.
module __fortran_builtins
  use iso_c_binding, only: __builtin_c_ptr => c_ptr, __builtin_c_funptr => c_funptr
end module __fortran_builtins
