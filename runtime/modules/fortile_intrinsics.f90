! The intrinsic procedures that are thin calls of a library. NAME stands for NAME_function or NAME_subroutine.
module fortile_intrinsics
  use iso_c_binding, only: c_null_char, c_ptr, c_f_pointer
  implicit none

  interface bessel_jn_function
    module procedure jn_4, jn_8, jn_10, jn_16, jn_orders_4, jn_orders_8, jn_orders_10, jn_orders_16
  end interface
  interface bessel_yn_function
    module procedure yn_4, yn_8, yn_10, yn_16, yn_orders_4, yn_orders_8, yn_orders_10, yn_orders_16
  end interface

  interface ftell_subroutine
    module procedure ftell_4, ftell_8
  end interface

  interface erfc_scaled_function
    module procedure erfc_scaled_4, erfc_scaled_8, erfc_scaled_10, erfc_scaled_16
  end interface

  interface
    pure real(8) function jn(n, x) bind(c)
      integer, value :: n
      real(8), value :: x
    end function
    pure real(8) function yn(n, x) bind(c)
      integer, value :: n
      real(8), value :: x
    end function
    pure real(16) function jnf128(n, x) bind(c)
      integer, value :: n
      real(16), value :: x
    end function
    pure real(16) function ynf128(n, x) bind(c)
      integer, value :: n
      real(16), value :: x
    end function
    pure real(8) function scaled_complement(x) bind(c, name='_FortranAErfcScaled8')
      real(8), value :: x
    end function
    subroutine runtime_random_init(repeatable, image_distinct) bind(c, name='_FortranARandomInit')
      logical, value :: repeatable, image_distinct
    end subroutine
    integer function getentropy(seed, bytes) bind(c)
      integer :: seed(*)
      integer(8), value :: bytes
    end function
    integer function getpid_function() bind(c, name='getpid')
    end function
    integer(8) function c_time(nowhere) bind(c, name='time')
      integer(8), value :: nowhere
    end function
    integer function c_system(command) bind(c, name='system')
      character :: command(*)
    end function
    integer function c_chdir(path) bind(c, name='chdir')
      character :: path(*)
    end function
    integer function c_unlink(path) bind(c, name='unlink')
      character :: path(*)
    end function
    integer function c_rename(old, new) bind(c, name='rename')
      character :: old(*), new(*)
    end function
    integer(8) function c_getcwd(text, length) bind(c, name='getcwd')
      character :: text(*)
      integer(8), value :: length
    end function
    integer function gethostname(text, length) bind(c)
      character :: text(*)
      integer(8), value :: length
    end function
    integer function getrusage(whose, usage) bind(c)
      integer, value :: whose
      integer(8) :: usage(18)
    end function
    type(c_ptr) function errno_location() bind(c, name='__errno_location')
      import :: c_ptr
    end function
    integer function next_integer(flag) bind(c, name='_FortranAIrand')
      integer, optional :: flag
    end function
    real(4) function next_real(flag, file, line) bind(c, name='_FortranARand')
      integer, optional :: flag
      integer(8), value :: file
      integer, value :: line
    end function
  end interface

contains

  elemental real(8) function jn_8(n, x)
    integer, intent(in) :: n
    real(8), intent(in) :: x
    jn_8 = jn(n, x)
  end function

  elemental real(4) function jn_4(n, x)
    integer, intent(in) :: n
    real(4), intent(in) :: x
    jn_4 = real(jn(n, real(x, 8)), 4)
  end function

  elemental real(8) function yn_8(n, x)
    integer, intent(in) :: n
    real(8), intent(in) :: x
    yn_8 = yn(n, x)
  end function

  elemental real(4) function yn_4(n, x)
    integer, intent(in) :: n
    real(4), intent(in) :: x
    yn_4 = real(yn(n, real(x, 8)), 4)
  end function

  pure function jn_orders_8(n1, n2, x) result(values)
    integer, intent(in) :: n1, n2
    real(8), intent(in) :: x
    real(8) :: values(n2 - n1 + 1)
    integer :: n
    values = [(jn_8(n, x), n = n1, n2)]
  end function

  pure function jn_orders_4(n1, n2, x) result(values)
    integer, intent(in) :: n1, n2
    real(4), intent(in) :: x
    real(4) :: values(n2 - n1 + 1)
    values = real(jn_orders_8(n1, n2, real(x, 8)), 4)
  end function

  pure function yn_orders_8(n1, n2, x) result(values)
    integer, intent(in) :: n1, n2
    real(8), intent(in) :: x
    real(8) :: values(n2 - n1 + 1)
    integer :: n
    values = [(yn_8(n, x), n = n1, n2)]
  end function

  pure function yn_orders_4(n1, n2, x) result(values)
    integer, intent(in) :: n1, n2
    real(4), intent(in) :: x
    real(4) :: values(n2 - n1 + 1)
    values = real(yn_orders_8(n1, n2, real(x, 8)), 4)
  end function

  elemental real(8) function erfc_scaled_8(x)
    real(8), intent(in) :: x
    erfc_scaled_8 = scaled_complement(x)
  end function

  elemental real(4) function erfc_scaled_4(x)
    real(4), intent(in) :: x
    erfc_scaled_4 = real(scaled_complement(real(x, 8)), 4)
  end function

  elemental real(16) function jn_16(n, x)
    integer, intent(in) :: n
    real(16), intent(in) :: x
    jn_16 = jnf128(n, x)
  end function

  elemental real(10) function jn_10(n, x)
    integer, intent(in) :: n
    real(10), intent(in) :: x
    jn_10 = real(jnf128(n, real(x, 16)), 10)
  end function

  pure function jn_orders_10(n1, n2, x) result(values)
    integer, intent(in) :: n1, n2
    real(10), intent(in) :: x
    real(10) :: values(n2 - n1 + 1)
    integer :: n
    values = [(jn_10(n, x), n = n1, n2)]
  end function

  pure function jn_orders_16(n1, n2, x) result(values)
    integer, intent(in) :: n1, n2
    real(16), intent(in) :: x
    real(16) :: values(n2 - n1 + 1)
    integer :: n
    values = [(jn_16(n, x), n = n1, n2)]
  end function

  elemental real(16) function yn_16(n, x)
    integer, intent(in) :: n
    real(16), intent(in) :: x
    yn_16 = ynf128(n, x)
  end function

  elemental real(10) function yn_10(n, x)
    integer, intent(in) :: n
    real(10), intent(in) :: x
    yn_10 = real(ynf128(n, real(x, 16)), 10)
  end function

  pure function yn_orders_10(n1, n2, x) result(values)
    integer, intent(in) :: n1, n2
    real(10), intent(in) :: x
    real(10) :: values(n2 - n1 + 1)
    integer :: n
    values = [(yn_10(n, x), n = n1, n2)]
  end function

  pure function yn_orders_16(n1, n2, x) result(values)
    integer, intent(in) :: n1, n2
    real(16), intent(in) :: x
    real(16) :: values(n2 - n1 + 1)
    integer :: n
    values = [(yn_16(n, x), n = n1, n2)]
  end function

  elemental real(16) function erfc_scaled_16(x) result(scaled)
    real(16), intent(in) :: x
    real(16) :: high
    integer :: term
    if (x < 100) then
      ! The square of `high` is exact, so `exp` has no rounding to magnify.
      high = aint(max(x, -200.0_16) * 2.0_16**40) / 2.0_16**40
      scaled = exp(high**2) * erfc(x)
      if (x > -200) scaled = scaled * exp((x - high) * (x + high))
    else
      scaled = 1
      do term = 14, 1, -1
        scaled = 1 - (2 * term - 1) / (2 * x) / x * scaled
      end do
      scaled = scaled / sqrt(acos(-1.0_16)) / x
    end if
  end function

  elemental real(10) function erfc_scaled_10(x)
    real(10), intent(in) :: x
    erfc_scaled_10 = real(erfc_scaled_16(real(x, 16)), 10)
  end function

  elemental logical function out_of_range_function(x, mold, round) result(is_outside)
    class(*), intent(in) :: x, mold
    logical, intent(in), optional :: round
    real(16) :: value
    integer(16) :: whole, largest
    logical :: is_whole
    whole = 0
    value = 0
    is_whole = .false.
    select type (x)
    type is (integer(1))
      whole = x
      is_whole = .true.
    type is (integer(2))
      whole = x
      is_whole = .true.
    type is (integer(4))
      whole = x
      is_whole = .true.
    type is (integer(8))
      whole = x
      is_whole = .true.
    type is (integer(16))
      whole = x
      is_whole = .true.
    type is (real(4))
      value = x
    type is (real(8))
      value = x
    type is (real(10))
      value = x
    type is (real(16))
      value = x
    end select
    if (is_whole) value = real(whole, 16)
    select type (mold)
    type is (real(4))
      is_outside = abs(value) <= huge(value) .and. abs(real(value, 4)) > huge(mold)
    type is (real(8))
      is_outside = abs(value) <= huge(value) .and. abs(real(value, 8)) > huge(mold)
    type is (real(10))
      is_outside = abs(value) <= huge(value) .and. abs(real(value, 10)) > huge(mold)
    type is (real(16))
      is_outside = abs(value) <= huge(value) .and. abs(real(value, 16)) > huge(mold)
    class default
      largest = maskr(storage_size(mold) - 1, 16)
      if (present(round)) value = merge(anint(value), value, round)
      is_outside = .not. (aint(value) >= real(-largest - 1, 16) .and. aint(value) < -real(-largest - 1, 16))
      if (is_whole) is_outside = whole > largest .or. whole < -largest - 1
    end select
  end function

  ! Zero, or why the C library has failed.
  integer function outcome(has_failed)
    logical, intent(in) :: has_failed
    integer, pointer :: errno
    call c_f_pointer(errno_location(), errno)
    outcome = merge(errno, 0, has_failed)
  end function

  integer function time_function()
    time_function = int(c_time(0_8))
  end function

  integer function irand_function(flag)
    integer, optional :: flag
    irand_function = next_integer(flag)
  end function

  real(4) function rand_function(flag)
    integer, optional :: flag
    rand_function = next_real(flag, 0_8, 0)
  end function

  real(4) function second_function() result(seconds)
    call cpu_time(seconds)
  end function

  ! The runtime would take the seed from the clock, and give processes that start together the same one.
  subroutine random_init_subroutine(repeatable, image_distinct)
    logical, intent(in) :: repeatable, image_distinct
    integer :: seed(64)
    call runtime_random_init(repeatable, image_distinct)
    if (repeatable) return
    if (getentropy(seed, sizeof(seed)) == 0) call random_seed(put=seed)
  end subroutine

  subroutine second_subroutine(time)
    real(4), intent(out) :: time
    call cpu_time(time)
  end subroutine

  real(4) function etime_function(values)
    real(4), intent(out) :: values(2)
    integer(8) :: usage(18)
    values = -1
    if (getrusage(0, usage) == 0) values = real(usage([1, 3]) + usage([2, 4]) * 1d-6, 4)
    etime_function = max(sum(values), -1.0_4)
  end function

  subroutine etime_subroutine(values, time)
    real(4), intent(out) :: values(2), time
    time = etime_function(values)
  end subroutine

  integer function system_function(command) result(status)
    character(*), intent(in) :: command
    flush (6)
    status = c_system(command // c_null_char)
  end function

  subroutine system_subroutine(command, status)
    character(*), intent(in) :: command
    integer, intent(out), optional :: status
    call give(system_function(command), status)
  end subroutine

  integer function chdir_function(name)
    character(*), intent(in) :: name
    chdir_function = outcome(c_chdir(trim(name) // c_null_char) /= 0)
  end function

  subroutine chdir_subroutine(name, status)
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    call give(chdir_function(name), status)
  end subroutine

  integer function unlink_function(path)
    character(*), intent(in) :: path
    unlink_function = outcome(c_unlink(trim(path) // c_null_char) /= 0)
  end function

  subroutine unlink_subroutine(path, status)
    character(*), intent(in) :: path
    integer, intent(out), optional :: status
    call give(unlink_function(path), status)
  end subroutine

  integer function rename_function(path1, path2)
    character(*), intent(in) :: path1, path2
    rename_function = outcome(c_rename(trim(path1) // c_null_char, trim(path2) // c_null_char) /= 0)
  end function

  subroutine rename_subroutine(path1, path2, status)
    character(*), intent(in) :: path1, path2
    integer, intent(out), optional :: status
    call give(rename_function(path1, path2), status)
  end subroutine

  integer function getcwd_function(c) result(status)
    character(*), intent(out) :: c
    character(len(c) + 1) :: text
    status = outcome(c_getcwd(text, len(text, 8)) == 0)
    c = ''
    if (status == 0) c = text(:index(text, c_null_char) - 1)
  end function

  subroutine getcwd_subroutine(c, status)
    character(*), intent(out) :: c
    integer, intent(out), optional :: status
    call give(getcwd_function(c), status)
  end subroutine

  integer function hostnm_function(c) result(status)
    character(*), intent(out) :: c
    character(len(c) + 1) :: text
    status = outcome(gethostname(text, len(text, 8)) /= 0)
    c = ''
    if (status == 0) c = text(:index(text, c_null_char) - 1)
  end function

  subroutine hostnm_subroutine(c, status)
    character(*), intent(out) :: c
    integer, intent(out), optional :: status
    call give(hostnm_function(c), status)
  end subroutine

  subroutine ftell_4(unit, offset)
    integer, intent(in) :: unit
    integer(4), intent(out) :: offset
    offset = int(ftell(unit), 4)
  end subroutine

  subroutine ftell_8(unit, offset)
    integer, intent(in) :: unit
    integer(8), intent(out) :: offset
    offset = ftell(unit)
  end subroutine

  subroutine give(value, status)
    integer, intent(in) :: value
    integer, intent(out), optional :: status
    if (present(status)) status = value
  end subroutine

end module fortile_intrinsics
