//! What constant expressions are worth, and why some have no value. The expected values come from the standard's
//! examples and from tables, so these also catch a mistake that the folder shares with compiled code.

use fortile_modfile::{Search, Units};
use fortile_source::{Diagnostic, ScanOptions, SourceMap, prescan};
use fortile_tree::{Class, Constant};

const DECLARATIONS: &str = "
    type pair
      integer :: key
      character(3) :: names(2)
    end type
    integer, parameter :: grid(0:1, 3) = reshape([1, 2, 3, 4, 5, 6], [2, 3])
    type(pair), parameter :: pairs(2) = [pair(1, ['one', 'uno']), pair(2, 'second')]
    character(4), parameter :: nothing(0) = [character(4) ::]
    integer :: variable, i";

/// The value of a logical expression, or the first error.
fn truth_of(claim: &str) -> Result<bool, String> {
    let mut sources = SourceMap::default();
    let text = format!("module case\n{DECLARATIONS}\nlogical, parameter :: holds = all([{claim}])\nend\n");
    let file = sources.add("case.f90", text.as_bytes());
    let (statements, mut diagnostics) = prescan(&mut sources, file, &ScanOptions::default());
    let (units, problems) = fortile_syntax::parse(&statements);
    diagnostics.extend(problems);
    let (search, modules) = (Search { builtin_sources: fortile_runtime::MODULES, ..Search::default() }, Units::new());
    let ((names, _), problems) = fortile_modfile::resolve_names(&units, &search, &mut sources, &modules);
    diagnostics.extend(problems);
    assert_eq!(diagnostics, [], "in {claim}");
    let (typed, problems) = fortile_types::type_file(&names, &fortile_types::Options::default());
    if let Some(error) = problems.into_iter().find(Diagnostic::is_error) {
        return Err(error.message);
    }
    match typed.program.symbols.values().find(|symbol| symbol.name == "holds").map(|symbol| &symbol.class) {
        Some(Class::Constant(Constant::Logical(value))) => Ok(*value),
        other => panic!("{claim} gives {other:?}"),
    }
}

/// Each line must be true in all its elements.
#[track_caller]
fn all_hold(claims: &str) {
    let outcomes = claims.lines().map(|claim| (claim.trim(), truth_of(claim)));
    let failures: Vec<_> = outcomes.filter(|(_, outcome)| *outcome != Ok(true)).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[track_caller]
fn fails(claim: &str, message: &str) {
    let outcome = truth_of(claim);
    assert!(outcome.as_ref().is_err_and(|error| error.contains(message)), "{claim} gives {outcome:?}");
}

#[test]
fn a_false_claim_is_false() {
    assert_eq!(truth_of("[1, 2] == [1, 3]"), Ok(false));
}

#[test]
fn integers_truncate_towards_zero() {
    all_hold(
        "-7 / 2 == -3, 2**(-1) == 0, (-1)**(-3) == -1, 2_8**62 == 4611686018427387904_8
        mod(-8, 5) == -3, modulo(-8, 5) == 2, modulo(8, -5) == -2, sign(3, -1) == -3, dim(2, 5) == 0
        int(-2.7) == -2, nint(-2.5) == -3, floor(-2.1) == -3, ceiling(-2.9) == -2",
    );
}

#[test]
fn each_operation_rounds_to_its_own_kind() {
    all_hold(
        "16777216.0 + 1.0 == 16777216.0, 16777216.0_8 + 1.0 == 16777217.0_8, dble(0.1) /= 0.1_8
        sum([1e8, 1.0, -1e8]) == 0.0, 2.0**(-149) > 0, 2.0**(-150) == 0
        (1e30, 1e30) / (1e30, 1e30) == (1.0, 0.0), (0.0, 1.0)**2 == -1",
    );
}

#[test]
fn real_arithmetic_gives_infinities_and_nans() {
    all_hold(
        "huge(1.0) * 2 > huge(1.0), isnan(0.0 / 0.0), isnan(sqrt(-1.0)), 0.0 / 0.0 /= 0.0 / 0.0
        max(0.0 / 0.0, 1.0) == 1, maxloc([0.0 / 0.0, 1.0, 2.0]) == 3, sign(1.0, -0.0) == -1",
    );
}

#[test]
fn numbers_follow_their_model() {
    all_hold(
        "exponent(4.1) == 3, fraction(3.0) == 0.75, spacing(3.0) == 2.0**(-22), rrspacing(-3.0) == 0.75 * 2.0**24
        scale(3.0, 2) == 12, set_exponent(3.0, 1) == 1.5, nearest(3.0, 2.0) == 3 + 2.0**(-22)
        digits(1d0) == 53, precision(1.0) == 6, range(1d0) == 307, range(1_2) == 4, minexponent(1.0) == -125
        selected_int_kind(10) == 8, selected_real_kind(6, 70) == 8, selected_real_kind(radix=10) == -5
        selected_char_kind('Ascii ') == 1, selected_char_kind('ebcdic') == -1",
    );
}

#[test]
fn bessel_functions_of_any_order_and_erfc_scaled_fold() {
    all_hold(
        "abs(bessel_jn([2, 3], 1d0) - [0.1149034849319005d0, 0.0195633539826684d0]) < 1d-15
        abs(bessel_yn(0, 1, 2.0) - [bessel_y0(2.0), bessel_y1(2.0)]) < 1e-6, size(bessel_jn(3, 1, 2.0)) == 0
        erfc_scaled(0.0) == 1, abs(erfc_scaled(1d0) - 0.4275835761558070d0) < 1d-15
        abs(erfc_scaled(nearest(25d0, -1d0)) - erfc_scaled(25d0)) < 1d-16, erfc_scaled(-30d0) > huge(1d0)",
    );
}

#[test]
fn bits_stay_within_the_kind() {
    all_hold(
        "ishft(-1_1, -1) == 127, shifta(-128_1, 8) == -1, shiftl(1, 32) == 0, ibset(0_1, 7) == -128
        ishftc(3, 2, 3) == 5, ibits(14, 1, 3) == 7, dshiftl(1, 2**30, 2) == 5, maskl(1, 1) == -128
        leadz(1_2) == 15, trailz(0_8) == 64, popcnt(-1_1) == 8, bgt(-1_1, 254), blt(-1_1, 256)",
    );
}

#[test]
fn strings_compare_as_if_padded() {
    all_hold(
        "'a' == 'a  ', 'a' > 'a'//achar(9), len(max('b', 'abc')) == 3, adjustr('ab ') == ' ab'
        index('fortran', 'r', back=.true.) == 5, index('ab', '', .true.) == 3, scan('fortran', 'tr') == 3
        verify('abba', 'a') == 2, len(trim(' a ')) == 2, repeat('ab', 2) == 'abab'",
    );
}

#[test]
fn designators_use_the_declared_bounds() {
    all_hold(
        "grid(0, 2) == 3, grid(1, 3:1:-2) == [6, 2], grid([1, 1, 0], 1) == [2, 2, 1], size(grid(5:4, 9)) == 0
        lbound(grid) == [0, 1], lbound(grid(:, :)) == 1, ubound(grid, 1) == 1
        pairs%key == [1, 2], pairs%names(2) == ['uno', 'sec'], pairs(1)%names(:)(2:2) == 'n'
        [(sum(grid(:, :i)), i = 1, 3)] == [3, 10, 21]",
    );
}

#[test]
fn reductions_take_a_dim_and_a_mask() {
    all_hold(
        "sum(grid, 1) == [3, 7, 11], product(grid, 2) == [15, 48], sum(grid, grid > 4) == 11
        maxloc(grid, mask=grid < 6) == [1, 3], findloc([2, 6, 4, 6], 6, back=.true.) == 4
        maxval(grid, grid > 6) < -huge(1), minloc(grid, mask=.false.) == 0, norm2([3.0, 4.0]) == 5
        matmul([1, 2], grid) == [5, 11, 17], dot_product([(0.0, 1.0)], [(0.0, 1.0)]) == 1",
    );
}

#[test]
fn elements_move_in_array_element_order() {
    all_hold(
        "[transpose(grid)] == [1, 3, 5, 2, 4, 6], [spread([1, 2], 1, 2)] == [1, 1, 2, 2]
        [cshift(grid, [1, -1], 2)] == [3, 6, 5, 2, 1, 4], eoshift(['a', 'b'], 1) == ['b', ' ']
        [reshape([1, 2, 3], [2, 3], [0], [2, 1])] == [1, 0, 2, 0, 3, 0]
        pack([1, 2, 3], [.false., .true., .false.], [7, 8, 9]) == [2, 8, 9]
        unpack([1, 2], [.true., .false., .true.], 0) == [1, 0, 2]
        transfer(1082130432, 0.0) == 4, transfer('abc', [0_2]) == [25185, 99], transfer(pairs(2), 0) == 2",
    );
}

#[test]
fn an_empty_array_of_strings_keeps_its_length() {
    all_hold(
        "len(nothing) == 4, len(nothing//'a') == 5, size(nothing(:)(2:3)) == 0, size(nothing(:)(2:)) == 0
        len(spread(trim('ab '), 1, 0)) == 2, len(adjustl(repeat('a', 2)//nothing)) == 6
        len([nothing]) == 4, len(pack(['abc'], .false.)) == 3",
    );
}

#[test]
fn integer_arithmetic_must_fit_and_be_defined() {
    fails("huge(1) + 1 > 0", "does not fit integer(4)");
    fails("int(128, 1) > 0", "does not fit integer(1)");
    fails("abs(-huge(1_8) - 1) > 0", "does not fit integer(8)");
    fails("nint(1e10) > 0", "does not fit integer(4)");
    fails("1 / 0 > 0", "division by zero");
    fails("modulo(1, 0) > 0", "division by zero");
    fails("0**(-1) > 0", "division by zero");
}

#[test]
fn subscripts_and_arguments_must_be_in_range() {
    fails("grid([0, 2], 1) > 0", "2 is out of the bounds 0:1");
    fails("[(pairs(1)%names(1)(i:i), i = 1, 4)] > ''", "4 is out of the bounds 1:3");
    fails("btest(1_1, 8)", "'pos' must be at least 0 and less than the bit size");
    fails("repeat('a', -1) > ''", "'ncopies' cannot be negative");
    fails("reshape([1, 2], [3]) > 0", "'source' needs as many elements");
    fails("unpack([1], [.true., .true.], 0) > 0", "'vector' needs an element for each true one");
}

#[test]
fn what_is_too_large_or_unknown_is_an_error() {
    fails("spread(1, 1, 2000000000) > 0", "too large");
    fails("repeat('a', huge(1_8)) > ''", "too large");
    fails("variable > 0", "expected a constant expression");
    fails("rand() > 0", "expected a constant expression");
    all_hold("kind(variable) == 4, storage_size(variable) == 32");
}
