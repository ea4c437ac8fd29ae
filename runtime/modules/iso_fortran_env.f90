module iso_fortran_env
  implicit none
  intrinsic :: compiler_options, compiler_version
  integer, parameter :: input_unit = 5, output_unit = 6, error_unit = 0
  integer, parameter :: iostat_end = -1, iostat_eor = -2, iostat_inquire_internal_unit = 256
  integer, parameter :: stat_failed_image = 101, stat_locked = 102, stat_locked_other_image = 103
  integer, parameter :: stat_stopped_image = 104, stat_unlocked = 105, stat_unlocked_failed_image = 106
  integer, parameter :: current_team = -1, initial_team = -2, parent_team = -3
  integer, parameter :: atomic_int_kind = 8, atomic_logical_kind = 8
  integer, parameter :: character_storage_size = 8, file_storage_size = 8, numeric_storage_size = storage_size(0)
  integer, parameter :: int8 = 1, int16 = 2, int32 = 4, int64 = 8
  integer, parameter :: logical8 = 1, logical16 = 2, logical32 = 4, logical64 = 8
  ! A negative kind is the standard's way to say that there is no such type.
  integer, parameter :: real16 = -2, real32 = 4, real64 = 8, real128 = 16
  integer, parameter :: character_kinds(3) = [1, 2, 4], integer_kinds(5) = [1, 2, 4, 8, 16]
  integer, parameter :: logical_kinds(4) = [1, 2, 4, 8], real_kinds(4) = [4, 8, 10, 16]

  ! The names of their components are not among those that the standard allows a program.
  type lock_type
    logical(8) :: __is_locked = .false.
  end type lock_type
  type event_type
    integer(8) :: __count = 0
  end type event_type
  type team_type
    integer(8) :: __number = -1
  end type team_type
end module iso_fortran_env
