! The names by which flang's module files know the types of the intrinsic modules.
module __fortran_builtins
  use iso_c_binding, only: __builtin_c_ptr => c_ptr, __builtin_c_funptr => c_funptr
  use iso_fortran_env, only: __builtin_event_type => event_type, __builtin_lock_type => lock_type, &
    __builtin_team_type => team_type
end module __fortran_builtins
