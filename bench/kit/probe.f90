! gfortran falls back to the host without a word, even when offload is mandatory.
program probe
  use omp_lib
  implicit none
  logical :: on_host
  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  if (on_host) stop 1
end program
