! Each rank computes a part of a curve. The first gathers the parts, writes them to a netCDF file and reads it back.
program gather
  use mpi_f08
  use netcdf
  implicit none
  integer, parameter :: points = 100
  real(8) :: part(points)
  real(8), allocatable :: whole(:, :), stored(:, :)
  integer :: rank, ranks, file, dimensions(2), variable, i
  character(20) :: units

  call mpi_init()
  call mpi_comm_rank(mpi_comm_world, rank)
  call mpi_comm_size(mpi_comm_world, ranks)
  part = [(sqrt(real(rank * points + i, 8)), i = 1, points)]
  allocate (whole(points, ranks), stored(points, ranks))
  call mpi_gather(part, points, mpi_double_precision, whole, points, mpi_double_precision, 0, mpi_comm_world)

  if (rank == 0) then
    call check(nf90_create('curve.nc', nf90_clobber, file))
    call check(nf90_def_dim(file, 'point', points, dimensions(1)))
    call check(nf90_def_dim(file, 'rank', ranks, dimensions(2)))
    call check(nf90_def_var(file, 'root', nf90_double, dimensions, variable))
    call check(nf90_put_att(file, variable, 'units', 'metres'))
    call check(nf90_enddef(file))
    call check(nf90_put_var(file, variable, whole))
    call check(nf90_close(file))

    call check(nf90_open('curve.nc', nf90_nowrite, file))
    call check(nf90_inq_varid(file, 'root', variable))
    call check(nf90_get_att(file, variable, 'units', units))
    call check(nf90_get_var(file, variable, stored))
    call check(nf90_close(file))
    print '(a, i0, a, f0.3, 1x, a)', 'read ', size(stored), ' points, which sum to ', sum(stored), trim(units)
  end if
  call mpi_finalize()

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= nf90_noerr) error stop trim(nf90_strerror(status))
  end subroutine

end program gather
