! Stands in for the module of an MPI library that another compiler built. Its subroutines have no interfaces.
module mpi
  implicit none
  include 'mpif.h'
end module mpi
