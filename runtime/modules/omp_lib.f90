module omp_lib
  use, intrinsic :: omp_lib_kinds
  implicit none
  integer, parameter :: openmp_version = 202111
  include 'omp_lib_routines.h'
end module omp_lib
