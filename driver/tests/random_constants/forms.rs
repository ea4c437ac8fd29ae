//! The expressions that are tried: a form for each operator and intrinsic function, with holes for its operands.
//!
//! `<text>` is there half of the time. `{kind I}` is a kind of integer, `{dim}` a dimension of the case's array, and
//! `{order}` a permutation of 1 to 3. Any other hole is an operand, and these words describe it:
//!
//! | Of its | Word | Meaning |
//! |---|---|---|
//! | type | none | the case's type, which is one of the form's |
//! | | `other` | any of the form's types |
//! | | `I`, `R`, `Z`, `L`, `C` | that type, of any kind |
//! | value | none | any, with extremes, infinities and NaNs |
//! | | `LOW..HIGH` | each a number, `huge/N`, `bits`, `last` (one less) or `half`, of the case's type |
//! | | `nonzero`, `letter` | not zero; of length one |
//! | shape | none | a scalar, or the case's array |
//! | | `scalar`, `array` | just that |
//! | | `line` | a scalar, or the case's array less its `dim` |
//! | | `full` | a vector with room for the case's array |
//! | | `n`, `m`, `nm`, `mk` | a vector or a matrix, of the case's three extents |

/// What the folded value has in common with the program's. Any NaN stands for any other.
#[derive(Clone, Copy, PartialEq)]
pub enum Promise {
    SameBits,
    /// Which of two zeros is the greater is left open.
    EitherZero,
    /// The same bits without optimisation. A vectorised loop calls other versions of the mathematical functions.
    SameLibrary,
    /// The folder has a version of its own.
    Close,
}

#[derive(Clone, Copy)]
pub struct Form {
    /// The letters of the types that it takes.
    pub types: &'static str,
    pub text: &'static str,
    pub promise: Promise,
}

pub fn all() -> Vec<Form> {
    let tables = [
        (OPERATORS, Promise::SameBits),
        (CONVERSIONS, Promise::SameBits),
        (NUMBERS, Promise::SameBits),
        (BITS, Promise::SameBits),
        (CHARACTERS, Promise::SameBits),
        (REDUCTIONS, Promise::SameBits),
        (REARRANGEMENTS, Promise::SameBits),
        (INQUIRIES, Promise::SameBits),
        (EXTREMES, Promise::EitherZero),
        (MATHEMATICS, Promise::SameLibrary),
        (APPROXIMATIONS, Promise::Close),
    ];
    let rows = |(table, promise): (&'static str, Promise)| {
        let rows = table.lines().filter_map(|line| line.trim().split_once(' '));
        rows.map(move |(types, text)| Form { types, text: text.trim(), promise })
    };
    tables.into_iter().flat_map(rows).collect()
}

const OPERATORS: &str = "
    I     {-huge/2..huge/2} + {-huge/2..huge/2}
    I     {-huge/2..huge/2} - {other -60..60}
    I     {-huge/11..huge/11} * {other -11..11}
    I     {-huge/1..huge/1} / {other nonzero}
    I     -{-huge/1..huge/1}
    I     {-3..3} ** {I 0..4}
    I     {-3..3 nonzero} ** {I -4..4}
    RZ    {} + {other}
    RZ    {} - {other}
    RZ    {} * {other}
    RZ    {} / {other}
    RZ    {} + {I} - {other}
    RZ    {I} * {} / {I}
    RZ    {-9..9} * {-9..9} + {other -9..9}
    RZ    {-9..9} - ({-9..9} - {-9..9}) / {-9..9}
    RZ    -{}
    IRZ   +{}
    RZ    {} ** {I 0..12}
    R     {-9..9} ** {I -30..30}
    Z     {-9..9} ** {I -12..12}
    RZ    {-9..9} ** 7 + {-9..9} ** (-6)
    IRZ   {} == {other}
    IRZ   {-1..1} /= {other -1..1}
    IR    {} .lt. {other}
    IR    {} .le. {other}
    IR    {} .gt. {other}
    IR    {} .ge. {other}
    L     .not. {}
    L     {} .and. {other}
    L     {} .or. {other}
    L     {} .eqv. {other}
    L     {} .neqv. {other}";

const CONVERSIONS: &str = "
    IRZ   int({-127..127}<, {kind I}>)
    RZ    int({-2e9..2e9}, 4)
    RZ    int({-9e18..9e18}, 8)
    I     int({}, 16)
    IRZ   real({}<, {kind R}>)
    IRZ   dble({})
    IRZ   cmplx({}<, kind={kind R}>)
    IR    cmplx({}, {other}<, {kind R}>)
    L     logical({}<, {kind L}>)
    R     nint({-127..127}<, {kind I}>)
    R     nint({-9e15..9e15}, 8)
    R     floor({-127..127}<, {kind I}>)
    R     ceiling({-127..127}<, {kind I}>)
    R     aint({}<, {kind R}>)
    R     anint({}<, {kind R}>)
    IRZ   [real({kind R}) :: {}, {other}]
    IRZ   [complex({kind R}) :: {}, {other}]
    IRZ   [integer({kind I}) :: {-127..127}, {other -127..127}]
    IRZLC transfer({}, [0_1])
    IRZ   transfer({scalar}, 0_1)
    IRZ   transfer({}, ['a'])
    I     transfer(spread({scalar}, 1, 16), {R scalar}, {I 0..2 scalar})";

const NUMBERS: &str = "
    I     abs({-huge/1..huge/1})
    R     abs({})
    Z     aimag({})
    Z     conjg({})
    I     dim({-huge/2..huge/2}, {-huge/2..huge/2})
    R     dim({}, {})
    R     dprod(real({}), real({other}))
    I     mod({-huge/1..huge/1}, {nonzero})
    I     modulo({-huge/1..huge/1}, {nonzero})
    IR    mod({-9..9}, {-4..4 nonzero})
    IR    modulo({-9..9}, {-4..4 nonzero})
    R     mod({}, {nonzero})
    R     modulo({}, {nonzero})
    I     sign({-huge/1..huge/1}, {})
    R     sign({}, {})
    R     sqrt({})
    R     exponent({})
    R     fraction({})
    R     nearest({}, {other -9..9 nonzero})
    R     rrspacing({})
    R     spacing({})
    R     scale({}, {I})
    R     scale({}, {I -127..127})
    R     set_exponent({}, {I})
    R     set_exponent({}, {I -127..127})
    R     isnan({})
    R     ieee_is_finite({})
    I     is_iostat_end({-3..1})
    I     is_iostat_eor({-3..1})
    I     selected_int_kind({-1..40 scalar})
    I     selected_logical_kind({-1..40 scalar})
    I     selected_real_kind({-1..20 scalar}<, r={I 0..100 scalar}>)
    I     selected_real_kind(r=int({0..120 scalar}) * 3)";

const BITS: &str = "
    I     iand({}, {})
    I     ior({}, {})
    I     ieor({}, {})
    I     not({})
    I     btest({}, {I 0..last})
    I     ibset({}, {I 0..last})
    I     ibclr({}, {I 0..last})
    I     ibits({}, {I 0..half}, {I 0..half})
    I     ibits({}, {I 0..0}, {I 0..bits})
    I     ishft({}, {I -bits..bits})
    I     ishftc({}, {I -bits..bits})
    I     ishftc({}, {I -half..half}, {I half..bits})
    I     shifta({}, {I 0..bits})
    I     shiftl({}, {I 0..bits})
    I     shiftr({}, {I 0..bits})
    I     dshiftl({}, {}, {I 0..bits})
    I     dshiftr({}, {}, {I 0..bits})
    I     maskl({0..8}<, {kind I}>)
    I     maskr({0..bits}, 16)
    I     merge_bits({}, {}, {})
    I     leadz({})
    I     trailz({})
    I     popcnt({})
    I     poppar({})
    I     bge({}, {other})
    I     bgt({}, {other})
    I     ble({}, {other})
    I     blt({}, {other})";

const CHARACTERS: &str = "
    C     {} // {other}
    C     {} == {other}
    C     {} /= {other}
    C     {} .lt. {other}
    C     {} .ge. {other}
    C     lge({}, {other})
    C     lgt({}, {other})
    C     lle({}, {other})
    C     llt({}, {other})
    C     max({}, {other}<, {other}>)
    C     min({}, {other}<, {other}>)
    C     [character(2) :: {}, {other}]
    I     achar({0..127})
    I     char({0..127} + 128)
    C     iachar({letter}<, 2>)
    C     ichar({letter})
    C     adjustl({})
    C     adjustr({})
    C     len_trim({}<, {kind I}>)
    C     index({}, {other}<, {L}><, kind={kind I}>)
    C     index({}, {letter}<, {L}>)
    C     scan({}, {other}<, {L}><, kind={kind I}>)
    C     verify({}, {other}<, {L}><, kind={kind I}>)
    C     trim({scalar})
    C     repeat({scalar}, {I 0..3 scalar})";

const REDUCTIONS: &str = "
    L     all({array}<, {dim}>)
    L     any({array}<, {dim}>)
    L     parity({array}<, {dim}>)
    L     count({array}<, {dim}><, kind={kind I}>)
    I     iall({array}<, {dim}><, mask={L}>)
    I     iany({array}<, {dim}><, mask={L}>)
    I     iparity({array}<, {dim}><, mask={L}>)
    I     sum({-huge/27..huge/27 array}<, {dim}><, mask={L}>)
    RZ    sum({array}<, {dim}><, mask={L}>)
    RZ    sum({-9..9 array}<, {dim}><, mask={L}>)
    I     product({-5..5 n})
    I     product({-1..1 array}<, {dim}><, mask={L}>)
    RZ    product({array}<, {dim}><, mask={L}>)
    RZ    product({-9..9 array}<, {dim}><, mask={L}>)
    IR    maxloc({array}<, {dim}><, mask={L}><, kind={kind I}><, back={L scalar}>)
    IR    minloc({array}<, {dim}><, mask={L}><, kind={kind I}><, back={L scalar}>)
    I     maxloc({0..1 array}<, {dim}><, back={L scalar}>)
    I     minloc({0..1 array}<, {dim}><, back={L scalar}>)
    IRZ   findloc({-1..1 array}, {other -1..1 scalar}<, {dim}><, mask={L}><, kind={kind I}><, back={L scalar}>)
    L     findloc({array}, {other scalar}<, {dim}><, mask={L}><, back={L scalar}>)
    C     findloc({array}, {other scalar}<, {dim}><, mask={L}><, back={L scalar}>)
    IRZ   dot_product({-6..6 n}, {other -6..6 n})
    RZ    dot_product({n}, {other n})
    L     dot_product({n}, {other n})
    IRZ   matmul({-6..6 nm}, {other -6..6 mk})
    IRZ   matmul({-6..6 m}, {other -6..6 mk})
    IRZ   matmul({-6..6 nm}, {other -6..6 m})
    RZ    matmul({nm}, {other mk})
    L     matmul({nm}, {other mk})";

const REARRANGEMENTS: &str = "
    IRZLC {}
    IRZLC [{}, {array}]
    I     [({-9..9 scalar} * j, j = 1, 5, 2)]
    IRZLC merge({}, {}, {L})
    IRZLC cshift({array}, {I -4..4 line}, {dim})
    IRZLC cshift({array}, {I scalar})
    IRZLC eoshift({array}, {I -4..4 line}<, {line}>, dim={dim})
    IRZLC eoshift({array}, {I scalar})
    IRZLC pack({array}, {L}<, {full}>)
    IRZLC unpack({full}, {L array}, {})
    IRZLC spread({array}, {dim}, {I -1..3 scalar})
    IRZLC spread({}, 1, {I -1..3 scalar})
    IRZLC spread({nm}, 3, {I -1..3 scalar})
    IRZLC transpose({nm})
    IRZLC reshape({array}, [integer :: {I 0..3 scalar}, {I 0..3 scalar}], [{n}, {scalar}])
    IRZLC reshape({array}, [2, 3, 2], [{n}, {scalar}]<, {order}>)";

const INQUIRIES: &str = "
    IRZLC lbound({array}<, {dim}><, kind={kind I}>)
    IRZLC ubound({array}<, {dim}><, kind={kind I}>)
    IRZLC size({array}<, {dim}><, kind={kind I}>)
    IRZLC shape({}<, {kind I}>)
    IRZLC size(pack({array}, {L}))
    IRZLC storage_size({})
    C     len({}//{other})
    C     len(trim({scalar}))
    C     len(pack({array}, {L}))
    C     len(spread(trim({scalar}), 1, {I 0..1 scalar}))
    C     len(adjustl(repeat({scalar}, 2)//{other array}))";

const EXTREMES: &str = "
    IR    max({}, {}<, {}>)
    IR    min({}, {}<, {}>)
    IR    maxval({array}<, {dim}><, mask={L}>)
    IR    minval({array}<, {dim}><, mask={L}>)";

const MATHEMATICS: &str = "
    RZ    {} ** {other}
    RZ    {0..9} ** {other -9..9}
    I     {0..9} ** {R -9..9}
    Z     abs({})
    Z     sqrt({})
    RZ    acos({-1..1})
    RZ    acosh({})
    RZ    asin({-1..1})
    RZ    asinh({})
    RZ    atan({})
    R     atan({}, {})
    R     atan2({}, {})
    RZ    atanh({-1..1})
    RZ    cos({})
    RZ    cosh({})
    RZ    exp({})
    RZ    log({})
    R     log10({})
    RZ    sin({})
    RZ    sinh({})
    RZ    tan({})
    RZ    tanh({})
    R     acosd({-1..1})
    R     acospi({-1..1})
    R     asind({-1..1})
    R     asinpi({-1..1})
    R     atand({})
    R     atanpi({})
    R     atan2d({}, {})
    R     atan2pi({}, {})
    R     cosd({})
    R     cospi({})
    R     sind({})
    R     sinpi({})
    R     tand({})
    R     tanpi({})
    R     bessel_j0({})
    R     bessel_j1({})
    R     bessel_y0({})
    R     bessel_y1({})
    R     bessel_jn(int({I 0..20}), {})
    R     bessel_yn(int({I 0..20}), {})
    R     bessel_jn(int({I 0..3 scalar}), int({I 2..6 scalar}), {scalar})
    R     bessel_yn(int({I 0..3 scalar}), int({I 2..6 scalar}), {scalar})
    R     erf({})
    R     erfc({})
    R     gamma({})
    R     log_gamma({})
    R     hypot({}, {})
    R     norm2({array}<, {dim}>)";

const APPROXIMATIONS: &str = "
    R     erfc_scaled({-9..30})
    R     erfc_scaled({0..1e9})";
