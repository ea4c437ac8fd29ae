//! The table of intrinsic procedures.

use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Elemental,
    /// Looks at the properties of its argument, and not at the value.
    Inquiry,
    Transformational,
    Subroutine,
}

/// The type of the result. A `kind` argument overrides the kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Yields {
    First,
    Second,
    /// The arguments are converted to one type, which is the result's.
    Common,
    /// The first argument's type, with complex made real.
    Magnitude,
    Integer,
    Address,
    Real,
    Double,
    Complex,
    Logical,
    Text,
    Nothing,
}

pub struct Dummy {
    pub name: &'static str,
    /// `I`nteger, `R`eal, comple`Z`, `L`ogical, `C`haracter or `*`; then `0` for a scalar, `+` for an array,
    /// `!` for a variable that is set, and `?` if it is optional.
    pub accepts: &'static str,
}

macro_rules! intrinsics {
    ($($category:ident { $($id:ident $name:literal $dummies:literal $yields:ident,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Intrinsic { $($($id,)*)* }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$($(Self::$id,)*)*];

            fn entry(self) -> (&'static str, Category, &'static str, Yields) {
                match self { $($(Self::$id => ($name, Category::$category, $dummies, Yields::$yields),)*)* }
            }
        }
    };
}

intrinsics! {
    Elemental {
        Abs "abs" "a:IRZ" Magnitude,
        Achar "achar" "i:I kind:I0?" Text,
        Acos "acos" "x:RZ" First,
        Acosd "acosd" "x:R" First,
        Acosh "acosh" "x:RZ" First,
        Acospi "acospi" "x:R" First,
        Adjustl "adjustl" "string:C" Text,
        Adjustr "adjustr" "string:C" Text,
        Aimag "aimag" "z:Z" Magnitude,
        Aint "aint" "a:R kind:I0?" First,
        Anint "anint" "a:R kind:I0?" First,
        Asin "asin" "x:RZ" First,
        Asind "asind" "x:R" First,
        Asinh "asinh" "x:RZ" First,
        Asinpi "asinpi" "x:R" First,
        Atan "atan" "x:RZ" First,
        Atan2 "atan2" "y:R x:R" Common,
        Atan2d "atan2d" "y:R x:R" Common,
        Atan2pi "atan2pi" "y:R x:R" Common,
        Atand "atand" "x:R" First,
        Atanh "atanh" "x:RZ" First,
        Atanpi "atanpi" "x:R" First,
        BesselJ0 "bessel_j0" "x:R" First,
        BesselJ1 "bessel_j1" "x:R" First,
        BesselY0 "bessel_y0" "x:R" First,
        BesselY1 "bessel_y1" "x:R" First,
        Bge "bge" "i:I j:I" Logical,
        Bgt "bgt" "i:I j:I" Logical,
        Ble "ble" "i:I j:I" Logical,
        Blt "blt" "i:I j:I" Logical,
        Btest "btest" "i:I pos:I" Logical,
        Ceiling "ceiling" "a:R kind:I0?" Integer,
        Cmplx "cmplx" "x:IRZ y:IR? kind:I0?" Complex,
        Conjg "conjg" "z:Z" First,
        Cos "cos" "x:RZ" First,
        Cosd "cosd" "x:R" First,
        Cosh "cosh" "x:RZ" First,
        Cospi "cospi" "x:R" First,
        Dble "dble" "a:IRZ" Double,
        Dim "dim" "x:IR y:IR" Common,
        Dprod "dprod" "x:R y:R" Double,
        Dshiftl "dshiftl" "i:I j:I shift:I" First,
        Dshiftr "dshiftr" "i:I j:I shift:I" First,
        Erf "erf" "x:R" First,
        Erfc "erfc" "x:R" First,
        Exp "exp" "x:RZ" First,
        Exponent "exponent" "x:R" Integer,
        Floor "floor" "a:R kind:I0?" Integer,
        Fraction "fraction" "x:R" First,
        Gamma "gamma" "x:R" First,
        Hypot "hypot" "x:R y:R" Common,
        Iachar "iachar" "c:C kind:I0?" Integer,
        Iand "iand" "i:I j:I" Common,
        Ibclr "ibclr" "i:I pos:I" First,
        Ibits "ibits" "i:I pos:I len:I" First,
        Ibset "ibset" "i:I pos:I" First,
        IeeeInt "ieee_int" "a:R round:* kind:I0?" Integer,
        IeeeIsFinite "ieee_is_finite" "x:R" Logical,
        Ieor "ieor" "i:I j:I" Common,
        Index "index" "string:C substring:C back:L? kind:I0?" Integer,
        Int "int" "a:IRZ kind:I0?" Integer,
        Ior "ior" "i:I j:I" Common,
        IsIostatEnd "is_iostat_end" "i:I" Logical,
        IsIostatEor "is_iostat_eor" "i:I" Logical,
        Ishft "ishft" "i:I shift:I" First,
        Ishftc "ishftc" "i:I shift:I size:I?" First,
        Isnan "isnan" "x:R" Logical,
        Leadz "leadz" "i:I" Integer,
        LenTrim "len_trim" "string:C kind:I0?" Integer,
        Lge "lge" "string_a:C string_b:C" Logical,
        Lgt "lgt" "string_a:C string_b:C" Logical,
        Lle "lle" "string_a:C string_b:C" Logical,
        Llt "llt" "string_a:C string_b:C" Logical,
        Log "log" "x:RZ" First,
        Log10 "log10" "x:R" First,
        LogGamma "log_gamma" "x:R" First,
        Logical "logical" "l:L kind:I0?" Logical,
        Maskl "maskl" "i:I kind:I0?" Integer,
        Maskr "maskr" "i:I kind:I0?" Integer,
        Max "max" "a1:IRC a2:IRC" Common,
        Merge "merge" "tsource:* fsource:* mask:L" First,
        MergeBits "merge_bits" "i:I j:I mask:I" Common,
        Min "min" "a1:IRC a2:IRC" Common,
        Mod "mod" "a:IR p:IR" Common,
        Modulo "modulo" "a:IR p:IR" Common,
        Nearest "nearest" "x:R s:R" First,
        Nint "nint" "a:R kind:I0?" Integer,
        Not "not" "i:I" First,
        Popcnt "popcnt" "i:I" Integer,
        Poppar "poppar" "i:I" Integer,
        Real "real" "a:IRZ kind:I0?" Real,
        Rrspacing "rrspacing" "x:R" First,
        Scale "scale" "x:R i:I" First,
        Scan "scan" "string:C set:C back:L? kind:I0?" Integer,
        SetExponent "set_exponent" "x:R i:I" First,
        Shifta "shifta" "i:I shift:I" First,
        Shiftl "shiftl" "i:I shift:I" First,
        Shiftr "shiftr" "i:I shift:I" First,
        Sign "sign" "a:IR b:IR" Common,
        Sin "sin" "x:RZ" First,
        Sind "sind" "x:R" First,
        Sinh "sinh" "x:RZ" First,
        Sinpi "sinpi" "x:R" First,
        Spacing "spacing" "x:R" First,
        Sqrt "sqrt" "x:RZ" First,
        Tan "tan" "x:RZ" First,
        Tand "tand" "x:R" First,
        Tanh "tanh" "x:RZ" First,
        Tanpi "tanpi" "x:R" First,
        Trailz "trailz" "i:I" Integer,
        Verify "verify" "string:C set:C back:L? kind:I0?" Integer,
    }
    Inquiry {
        Allocated "allocated" "array:*" Logical,
        Associated "associated" "pointer:* target:*?" Logical,
        BitSize "bit_size" "i:I" First,
        CAssociated "c_associated" "c_ptr_1:*0 c_ptr_2:*0?" Logical,
        CFunloc "c_funloc" "x:*" Address,
        CLoc "c_loc" "x:*" Address,
        Cobound "stored cobound" "coarray:* position:I0" Address,
        CompilerOptions "compiler_options" "" Text,
        CompilerVersion "compiler_version" "" Text,
        Coshape "coshape" "coarray:* kind:I0?" Integer,
        Digits "digits" "x:IR" Integer,
        Epsilon "epsilon" "x:R" First,
        ExtendsTypeOf "extends_type_of" "a:* mold:*" Logical,
        Huge "huge" "x:IR" First,
        IeeeSupportFlag "ieee_support_flag" "flag:*0 x:R?" Logical,
        IeeeSupportRounding "ieee_support_rounding" "round_value:*0 x:R?" Logical,
        IeeeSupportStandard "ieee_support_standard" "x:R?" Logical,
        IeeeSupportUnderflowControl "ieee_support_underflow_control" "x:R?" Logical,
        ImageIndex "image_index" "coarray:* sub:I+" Integer,
        IsContiguous "is_contiguous" "array:*+" Logical,
        Kind "kind" "x:IRZLC" Integer,
        Lbound "lbound" "array:*+ dim:I0? kind:I0?" Integer,
        Lcobound "lcobound" "coarray:* dim:I0? kind:I0?" Integer,
        Len "len" "string:C kind:I0?" Integer,
        LengthParameter "length parameter" "component:I" First,
        Loc "loc" "x:*" Address,
        Maxexponent "maxexponent" "x:R" Integer,
        Minexponent "minexponent" "x:R" Integer,
        NewLine "new_line" "a:C" Text,
        Precision "precision" "x:RZ" Integer,
        Present "present" "a:*" Logical,
        Radix "radix" "x:IR" Integer,
        Range "range" "x:IRZ" Integer,
        Rank "rank" "a:*" Integer,
        SameTypeAs "same_type_as" "a:* b:*" Logical,
        Shape "shape" "source:* kind:I0?" Integer,
        Size "size" "array:*+ dim:I0? kind:I0?" Integer,
        Sizeof "sizeof" "x:*" Address,
        StorageSize "storage_size" "a:* kind:I0?" Integer,
        Tiny "tiny" "x:R" First,
        ThisImage "this_image" "coarray:*? dim:I0?" Integer,
        Ubound "ubound" "array:*+ dim:I0? kind:I0?" Integer,
        Ucobound "ucobound" "coarray:* dim:I0? kind:I0?" Integer,
    }
    Transformational {
        All "all" "mask:L+ dim:I0?" First,
        Any "any" "mask:L+ dim:I0?" First,
        CommandArgumentCount "command_argument_count" "" Integer,
        Count "count" "mask:L+ dim:I0? kind:I0?" Integer,
        Cshift "cshift" "array:*+ shift:I dim:I0?" First,
        DotProduct "dot_product" "vector_a:IRZL+ vector_b:IRZL+" Common,
        Eoshift "eoshift" "array:*+ shift:I boundary:*? dim:I0?" First,
        Findloc "findloc" "array:IRZLC+ value:IRZLC0 dim:I0? mask:L? kind:I0? back:L0?" Integer,
        Ftell "ftell" "unit:I0" Address,
        Iall "iall" "array:I+ dim:I0? mask:L?" First,
        Iany "iany" "array:I+ dim:I0? mask:L?" First,
        Iparity "iparity" "array:I+ dim:I0? mask:L?" First,
        Malloc "malloc" "size:I0" Address,
        Matmul "matmul" "matrix_a:IRZL+ matrix_b:IRZL+" Common,
        Maxloc "maxloc" "array:IRC+ dim:I0? mask:L? kind:I0? back:L0?" Integer,
        Maxval "maxval" "array:IRC+ dim:I0? mask:L?" First,
        Minloc "minloc" "array:IRC+ dim:I0? mask:L? kind:I0? back:L0?" Integer,
        Minval "minval" "array:IRC+ dim:I0? mask:L?" First,
        Norm2 "norm2" "x:R+ dim:I0?" First,
        Null "null" "mold:*?" Nothing,
        NumImages "num_images" "" Integer,
        Pack "pack" "array:*+ mask:L vector:*+?" First,
        Parity "parity" "mask:L+ dim:I0?" First,
        PercentRef "%ref" "a:*" First,
        PercentVal "%val" "a:IRZL0" First,
        Product "product" "array:IRZ+ dim:I0? mask:L?" First,
        Reduce "reduce" "array:*+ operation:*0 dim:I0? mask:L? identity:*0? ordered:L0?" First,
        Repeat "repeat" "string:C0 ncopies:I0" Text,
        Reshape "reshape" "source:*+ shape:I+ pad:*+? order:I+?" First,
        SelectedCharKind "selected_char_kind" "name:C0" Integer,
        SelectedIntKind "selected_int_kind" "r:I0" Integer,
        SelectedLogicalKind "selected_logical_kind" "bits:I0" Integer,
        SelectedRealKind "selected_real_kind" "p:I0? r:I0? radix:I0?" Integer,
        Spread "spread" "source:* dim:I0 ncopies:I0" First,
        Sum "sum" "array:IRZ+ dim:I0? mask:L?" First,
        Transfer "transfer" "source:* mold:* size:I0?" Second,
        Transpose "transpose" "matrix:*+" First,
        Trim "trim" "string:C0" Text,
        Unpack "unpack" "vector:*+ mask:L+ field:*" First,
    }
    Subroutine {
        Abort "abort" "" Nothing,
        CFPointer "c_f_pointer" "cptr:*0 fptr:* shape:I+?" Nothing,
        CFProcpointer "c_f_procpointer" "cptr:*0 fptr:*" Nothing,
        CpuTime "cpu_time" "time:R0!" Nothing,
        DateAndTime "date_and_time" "date:C0!? time:C0!? zone:C0!? values:I+!?" Nothing,
        ExecuteCommandLine "execute_command_line" "command:C0 wait:L0? exitstat:I0!? cmdstat:I0!? cmdmsg:C0!?" Nothing,
        Exit "exit" "status:I0?" Nothing,
        Free "free" "ptr:I0" Nothing,
        Fseek "fseek" "unit:I0 offset:I0 whence:I0 status:I0!?" Nothing,
        GetCommand "get_command" "command:C0!? length:I0!? status:I0!?" Nothing,
        GetCommandArgument "get_command_argument" "number:I0 value:C0!? length:I0!? status:I0!?" Nothing,
        GetEnvironmentVariable "get_environment_variable" "name:C0 value:C0!? length:I0!? status:I0!? trim_name:L0?" Nothing,
        MoveAlloc "move_alloc" "from:* to:* stat:I0!? errmsg:C0!?" Nothing,
        Mvbits "mvbits" "from:I frompos:I len:I to:I! topos:I" Nothing,
        Pause "pause statement" "code:IC0?" Nothing,
        RandomNumber "random_number" "harvest:R!" Nothing,
        RandomSeed "random_seed" "size:I0!? put:I+? get:I+!?" Nothing,
        SetCobounds "allocation of a coarray" "coarray:* cobounds:I+" Nothing,
        SetLengths "allocation with lengths" "object:*! lengths:I+" Nothing,
        Sleep "sleep" "seconds:I0" Nothing,
        SystemClock "system_clock" "count:I0!? count_rate:IR0!? count_max:I0!?" Nothing,
    }
}

/// Specific names from Fortran 77, and other names for the same thing.
const ALIASES: &[(Intrinsic, &str)] = &[
    (Intrinsic::Abs, "iabs dabs cabs cdabs zabs"),
    (Intrinsic::Achar, "char"),
    (Intrinsic::Acos, "dacos"),
    (Intrinsic::Acosh, "dacosh"),
    (Intrinsic::Aimag, "dimag imag imagpart"),
    (Intrinsic::Aint, "dint"),
    (Intrinsic::Anint, "dnint"),
    (Intrinsic::Asin, "dasin"),
    (Intrinsic::Asinh, "dasinh"),
    (Intrinsic::Atan, "datan"),
    (Intrinsic::Atan2, "datan2"),
    (Intrinsic::Atanh, "datanh"),
    (Intrinsic::Cmplx, "dcmplx complex"),
    (Intrinsic::CommandArgumentCount, "iargc"),
    (Intrinsic::Conjg, "dconjg"),
    (Intrinsic::Cos, "dcos ccos cdcos zcos"),
    (Intrinsic::Cosd, "dcosd"),
    (Intrinsic::Cosh, "dcosh"),
    (Intrinsic::Dble, "dfloat dreal"),
    (Intrinsic::Dim, "idim ddim"),
    (Intrinsic::Erf, "derf"),
    (Intrinsic::Erfc, "derfc"),
    (Intrinsic::Exp, "dexp cexp cdexp zexp"),
    (Intrinsic::Gamma, "dgamma"),
    (Intrinsic::GetCommandArgument, "getarg"),
    (Intrinsic::GetEnvironmentVariable, "getenv"),
    (Intrinsic::Iachar, "ichar"),
    (Intrinsic::Iand, "and"),
    (Intrinsic::IeeeSupportFlag, "ieee_support_halting"),
    (Intrinsic::IeeeSupportStandard, "ieee_support_datatype ieee_support_denormal ieee_support_divide"),
    (Intrinsic::IeeeSupportStandard, "ieee_support_inf ieee_support_io ieee_support_nan ieee_support_sqrt"),
    (Intrinsic::IeeeSupportStandard, "ieee_support_subnormal"),
    (Intrinsic::Ieor, "xor"),
    (Intrinsic::Int, "ifix idint int2 int8"),
    (Intrinsic::Ior, "or"),
    (Intrinsic::Isnan, "ieee_is_nan"),
    (Intrinsic::LenTrim, "lnblnk"),
    (Intrinsic::Loc, "%loc"),
    (Intrinsic::Log, "alog dlog clog cdlog zlog"),
    (Intrinsic::Log10, "alog10 dlog10"),
    (Intrinsic::LogGamma, "lgamma algama dlgama"),
    (Intrinsic::Max, "max0 amax1 dmax1 amax0 max1"),
    (Intrinsic::Min, "min0 amin1 dmin1 amin0 min1"),
    (Intrinsic::Mod, "amod dmod"),
    (Intrinsic::Nint, "idnint"),
    (Intrinsic::Real, "float sngl realpart ieee_real"),
    (Intrinsic::SelectedRealKind, "ieee_selected_real_kind"),
    (Intrinsic::Shifta, "rshift"),
    (Intrinsic::Shiftl, "lshift"),
    (Intrinsic::Sign, "isign dsign"),
    (Intrinsic::Sin, "dsin csin cdsin zsin"),
    (Intrinsic::Sind, "dsind"),
    (Intrinsic::Sinh, "dsinh"),
    (Intrinsic::Sqrt, "dsqrt csqrt cdsqrt zsqrt"),
    (Intrinsic::Tan, "dtan"),
    (Intrinsic::Tand, "dtand"),
    (Intrinsic::Tanh, "dtanh"),
];

/// Standard intrinsics that are refused, and must not be taken for external procedures.
pub const REFUSED: &str = "get_team team_number";

impl Intrinsic {
    /// The names of the intrinsic modules exist only for a module that declares them.
    pub fn named(name: &str, in_module_file: bool) -> Option<Intrinsic> {
        let alias = ALIASES.iter().find(|alias| alias.1.split(' ').any(|known| known == name)).map(|alias| alias.0);
        let found = Self::ALL.iter().copied().find(|intrinsic| intrinsic.name() == name).or(alias);
        found
            .or((name == "c_sizeof").then_some(Self::Sizeof))
            .filter(|_| in_module_file || !["c_", "compiler_", "ieee_"].iter().any(|start| name.starts_with(start)))
    }

    /// For a function of angles that are not in radians: the one for radians, and how large half a turn is.
    pub fn in_radians(self) -> Option<(Intrinsic, i64)> {
        use Intrinsic::*;
        let families = [
            [Acos, Acosd, Acospi],
            [Asin, Asind, Asinpi],
            [Atan, Atand, Atanpi],
            [Atan2, Atan2d, Atan2pi],
            [Cos, Cosd, Cospi],
            [Sin, Sind, Sinpi],
            [Tan, Tand, Tanpi],
        ];
        let [radians, degrees, _] = families.into_iter().find(|family| family[1..].contains(&self))?;
        Some((radians, if self == degrees { 180 } else { 1 }))
    }

    pub fn name(self) -> &'static str {
        self.entry().0
    }

    pub fn category(self) -> Category {
        self.entry().1
    }

    pub fn yields(self) -> Yields {
        self.entry().3
    }

    pub fn dummies(self) -> Vec<Dummy> {
        self.entry()
            .2
            .split(' ')
            .filter_map(|dummy| dummy.split_once(':'))
            .map(|(name, accepts)| Dummy { name, accepts })
            .collect()
    }

    /// Where the dummy of this name stands.
    pub fn position(self, dummy: &str) -> Option<usize> {
        self.dummies().iter().position(|known| known.name == dummy)
    }
}

impl Dummy {
    pub fn takes(&self, ty: Type) -> bool {
        self.accepts.contains([
            '*',
            match ty {
                Type::Integer(_) => 'I',
                Type::Real(_) => 'R',
                Type::Complex(_) => 'Z',
                Type::Logical(_) => 'L',
                Type::Character(_) => 'C',
                _ => '*',
            },
        ])
    }
}
