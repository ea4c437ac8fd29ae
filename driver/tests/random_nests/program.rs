//! The Fortran around the nests: it fills the arrays, calls each nest, and prints its flags and a hash of every bit.

use crate::nest::{ELEMENTS, Nest};

/// How far each array reaches beyond 1 and beyond the largest extent.
pub const MARGIN: i64 = 12;
pub const ARGUMENTS: &str = "n, m, l, top, deep, a, b, c, w, r, x, y, z, u, v, out";

/// `w` and `z` hold zero and powers of two, so that multiplying by them is exact.
const TRIAL: &str = "
  subroutine trial_NAME(nest, number, n, m, l, has_cubes)
    external :: nest
    integer, intent(in) :: number, n, m, l
    logical, intent(in) :: has_cubes
    TYPE, allocatable :: pool(:)
    integer(4), allocatable :: bits(:)
    integer(8) :: hash, state, start, finish, rate, least
    integer :: top, deep, side, at(0:11), p, draw, raised
    top = max(n, m, l, 17)
    deep = merge(top, 0, has_cubes)
    side = top + 2*MARGIN + 1
    at(0) = 1
    do p = 1, 11
      draw = side
      if (p <= 5) draw = side**2
      if (p == 9 .or. p == 10) draw = (deep + 2*MARGIN + 1)**3
      if ((p == 9 .or. p == 10) .and. .not. has_cubes) draw = 1
      at(p) = at(p - 1) + draw
    end do
    allocate (pool(at(11) - 1))
    state = number + 1
    do p = 1, size(pool)
      state = iand(state*1103515245_8 + 12345, 2147483647_8)
      draw = int(ishft(state, -21))
      pool(p) = ANY_VALUE
      if ((p >= at(3) .and. p < at(4)) .or. (p >= at(7) .and. p < at(8))) pool(p) = WEIGHT
    end do
    REPORT
  end subroutine
";

const CALL: &str = "call nest(n, m, l, top, deep, pool(at(0)), pool(at(1)), pool(at(2)), pool(at(3)), pool(at(4)), &
              pool(at(5)), pool(at(6)), pool(at(7)), pool(at(8)), pool(at(9)), pool(at(10)))";
const BITS: &str = "draw = feclearexcept(usual_flags)
    CALL
    raised = fetestexcept(usual_flags)
    bits = transfer(pool, [0_4])
    hash = 0
    do p = 1, size(bits)
      hash = iand(hash*131 + bits(p) + ishft(hash, -29), 2_8**54 - 1)
    end do
    print '(5(i0, 1x), i0)', number, n, m, l, raised, hash";
const SECONDS: &str = "least = huge(least)
    do p = 1, 5
      call system_clock(start, rate)
      CALL
      call system_clock(finish)
      least = min(least, finish - start)
    end do
    print '(4(i0, 1x), es9.3)', number, n, m, l, real(least, 8)/rate";

/// What a trial prints.
#[derive(Clone, Copy, PartialEq)]
pub enum Report {
    Bits,
    Seconds,
}

/// Invalid, division by zero and overflow. With the IEEE modules the trials would not be optimised.
const FLAGS: &str = "
  integer, parameter :: usual_flags = 13
  interface
    integer function feclearexcept(flags) bind(c)
      integer, value :: flags
    end function
    integer function fetestexcept(flags) bind(c)
      integer, value :: flags
    end function
  end interface
";

pub fn trials(report: Report) -> String {
    let trial = |element: &crate::nest::Element| {
        let text = TRIAL.replace("REPORT", if report == Report::Bits { BITS } else { SECONDS }).replace("CALL", CALL);
        let text = text.replace("NAME", element.name).replace("TYPE", element.declaration);
        text.replace("ANY_VALUE", element.any_value)
            .replace("WEIGHT", element.weight)
            .replace("MARGIN", &MARGIN.to_string())
    };
    let weights = "real, parameter :: weights(0:7) = [0.25, -0.5, 1.0, 0.5, -0.25, 0.125, -1.0, 0.0]";
    format!(
        "module trials\n  implicit none\n  {weights}{FLAGS}contains{}end module\n",
        ELEMENTS.iter().map(trial).collect::<String>()
    )
}

pub fn source(nests: &[Nest]) -> String {
    let mut main = String::from("program main\n  use trials\n  implicit none\n");
    nests.iter().for_each(|nest| main += &format!("  external :: nest_{}\n", nest.number));
    for Nest { number, element, extents, has_cubes, .. } in nests {
        for [n, m, l] in extents {
            main += &format!("  call trial_{}(nest_{number}, {number}, {n}, {m}, {l}, .{has_cubes}.)\n", element.name);
        }
    }
    nests.iter().map(|nest| nest.text.as_str()).collect::<String>() + &main + "end program\n"
}
