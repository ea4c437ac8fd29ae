module omp_lib_kinds
  implicit none
  include 'omp_lib_kinds.h'
end module omp_lib_kinds
