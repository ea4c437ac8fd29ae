//! The functions of libm and of LLVM that have no effect but their result, and so are operations and not calls.

use crate::{Kind, Ty};

macro_rules! functions {
    ($($(#[$doc:meta])* $id:ident $name:literal $operands:literal,)*) => {
        /// Each has a version for every size of its type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Math {
            $($(#[$doc])* $id,)*
        }

        impl Math {
            /// The name of the version for `double`, or for any integer.
            pub fn name(self) -> &'static str {
                match self {
                    $(Math::$id => $name,)*
                }
            }

            pub fn operand_count(self) -> usize {
                match self {
                    $(Math::$id => $operands,)*
                }
            }
        }
    };
}

functions! {
    // Of real and of complex numbers.
    Acos "acos" 1,
    Acosh "acosh" 1,
    Asin "asin" 1,
    Asinh "asinh" 1,
    Atan "atan" 1,
    Atanh "atanh" 1,
    Cos "cos" 1,
    Cosh "cosh" 1,
    Exp "exp" 1,
    Log "log" 1,
    Pow "pow" 2,
    Sin "sin" 1,
    Sinh "sinh" 1,
    Sqrt "sqrt" 1,
    Tan "tan" 1,
    Tanh "tanh" 1,

    // Of real numbers.
    Atan2 "atan2" 2,
    BesselJ0 "j0" 1,
    BesselJ1 "j1" 1,
    BesselY0 "y0" 1,
    BesselY1 "y1" 1,
    Ceil "ceil" 1,
    Copysign "copysign" 2,
    Erf "erf" 1,
    Erfc "erfc" 1,
    Fabs "fabs" 1,
    Floor "floor" 1,
    Fma "fma" 3,
    Gamma "tgamma" 1,
    Hypot "hypot" 2,
    Log10 "log10" 1,
    Logb "logb" 1,
    LogGamma "lgamma" 1,
    NextAfter "nextafter" 2,
    /// With a 32-bit integer for the exponent.
    Powi "powi" 2,
    Round "round" 1,
    /// With a 64-bit integer for the exponent.
    Scale "scalbln" 2,
    Trunc "trunc" 1,

    // Of integers.
    Abs "abs" 1,
    LeadingZeros "ctlz" 1,
    Ones "ctpop" 1,
    TrailingZeros "cttz" 1,
    /// The first boolean, which is likely to equal the second.
    Expect "expect" 2,
}

impl Math {
    /// The name of the version for numbers of this kind in double precision.
    pub fn name_for(self, kind: Kind) -> String {
        let prefix = if kind == Kind::Complex { "c" } else { "" };
        format!("{prefix}{}", self.name())
    }

    /// What libm calls the version for this type.
    pub fn link_name(self, ty: Ty) -> String {
        let suffix = match ty.alignment() {
            4 => "f",
            8 => "",
            _ if ty.is_extended => "l",
            _ => "f128",
        };
        self.name_for(ty.kind) + suffix
    }

    /// Whether every GPU has a version.
    pub fn is_on_gpu(self) -> bool {
        !matches!(self, Math::BesselJ0 | Math::BesselJ1 | Math::BesselY0 | Math::BesselY1)
    }

    /// The name of the version that each module for a GPU defines itself, since their libraries have none or a poor one.
    pub fn own_gpu_name(self, ty: Ty) -> Option<String> {
        let is_poor = match self {
            Math::Gamma | Math::LogGamma => true,
            Math::Exp | Math::Erfc => ty == Ty::F32,
            Math::Pow => ty == Ty::F64,
            _ => false,
        };
        (ty.kind == Kind::Complex || is_poor).then(|| format!("fortile_{}", self.link_name(ty)))
    }
}
