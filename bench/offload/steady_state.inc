! Times a kernel once the driver has started, the code is compiled and the data is on the device.
module steady_state
  use omp_lib, only: omp_get_wtime
  implicit none
  private
  public :: problem_size, start_pass, report
  real(8) :: started
contains
  integer function problem_size(usual)
    integer, intent(in) :: usual
    character(16) :: argument
    problem_size = usual
    call get_command_argument(1, argument)
    if (argument /= '') read (argument, *) problem_size
  end function

  ! Pass zero only warms up.
  subroutine start_pass(pass)
    integer, intent(in) :: pass
    if (pass == 1) started = omp_get_wtime()
  end subroutine

  ! The counts are of one pass, and the bytes are those that memory must move. Call it when the last pass has ended.
  subroutine report(passes, flops, bytes)
    integer, intent(in) :: passes
    real(8), intent(in) :: flops, bytes
    real(8) :: seconds
    seconds = (omp_get_wtime() - started)/passes
    print '(a, es12.4)', 'seconds', seconds
    call show('GFLOP/s', flops/seconds/1d9, 'PEAK_GFLOPS')
    call show('GB/s', bytes/seconds/1d9, 'PEAK_GBS')
  end subroutine

  subroutine show(unit, rate, variable)
    character(*), intent(in) :: unit, variable
    real(8), intent(in) :: rate
    character(32) :: text
    real(8) :: peak
    call get_environment_variable(variable, text)
    if (text == '') then
      print '(a, f10.1)', unit, rate
    else
      read (text, *) peak
      print '(a, f10.1, f7.1, a)', unit, rate, 100*rate/peak, '% of the peak'
    end if
  end subroutine
end module
