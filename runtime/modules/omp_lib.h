      include 'omp_lib_kinds.h'
      integer, parameter :: openmp_version = 202111
      include 'omp_lib_routines.h'
