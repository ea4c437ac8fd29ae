! Heat spreads over a plate whose columns are shared out among MPI ranks, and within a rank among threads.
!
!     OMPI_FC=fortile mpif90 -O3 -fopenmp halo.F90 -o halo && mpirun -n 2 ./halo
program halo
#ifndef USE_HEADER
  use mpi
#endif
  implicit none
#ifdef USE_HEADER
  include 'mpif.h'
#endif
  integer, parameter :: rows = 64, columns = 48, steps = 200
  real(8), allocatable :: heat(:, :), next(:, :), plate(:, :)
  integer :: rank, ranks, own, left, right, step, i, j, provided, requests(4), error

  call mpi_init_thread(mpi_thread_funneled, provided, error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)
  if (mod(columns, ranks) /= 0) error stop 'the number of ranks must divide 48'
  own = columns / ranks
  left = merge(mpi_proc_null, rank - 1, rank == 0)
  right = merge(mpi_proc_null, rank + 1, rank == ranks - 1)
  allocate (heat(0:rows + 1, 0:own + 1), next(rows, own), plate(rows, columns), source=0d0)
  if (rank == 0) heat(:, 0) = 100

  do step = 1, steps
    call mpi_irecv(heat(1, 0), rows, mpi_double_precision, left, 0, mpi_comm_world, requests(1), error)
    call mpi_irecv(heat(1, own + 1), rows, mpi_double_precision, right, 0, mpi_comm_world, requests(2), error)
    call mpi_isend(heat(1, 1), rows, mpi_double_precision, left, 0, mpi_comm_world, requests(3), error)
    call mpi_isend(heat(1, own), rows, mpi_double_precision, right, 0, mpi_comm_world, requests(4), error)
    call mpi_waitall(4, requests, mpi_statuses_ignore, error)
    !$omp parallel do collapse(2)
    do j = 1, own
      do i = 1, rows
        next(i, j) = (heat(i - 1, j) + heat(i + 1, j) + heat(i, j - 1) + heat(i, j + 1)) / 4
      end do
    end do
    heat(1:rows, 1:own) = next
  end do

  plate(:, rank * own + 1:(rank + 1) * own) = next
  call mpi_allreduce(mpi_in_place, plate, size(plate), mpi_double_precision, mpi_sum, mpi_comm_world, error)
  if (rank == 0) print '(2(a, es22.15))', 'all the heat ', sum(plate), ', in the far half ', sum(plate(:, 25:))
  call mpi_finalize(error)
end program
