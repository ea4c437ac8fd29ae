//! The source of a module that gives an address to each intrinsic which can be passed as an argument.

use fortile_names::{SPECIFIC_PREFIX, SPECIFICS_MODULE};

/// The names that can be passed as arguments, with the types of their results and of their arguments.
const SPECIFICS: [(&str, &str, &str); 17] = [
    (
        "abs acos aint alog alog10 anint asin atan cos cosh exp sin sinh sqrt tan tanh acosh asinh atanh erf erfc",
        "real",
        "real :: a",
    ),
    ("amod atan2 dim sign", "real", "real :: a, b"),
    (
        "dabs dacos dasin datan dcos dcosh dexp dint dlog dlog10 dnint dsin dsinh dsqrt dtan dtanh derf derfc",
        "real(8)",
        "real(8) :: a",
    ),
    ("datan2 ddim dmod dsign", "real(8)", "real(8) :: a, b"),
    ("dprod", "real(8)", "real :: a, b"),
    ("ccos cexp clog conjg csin csqrt", "complex", "complex :: a"),
    ("cdcos cdexp cdlog cdsin cdsqrt dconjg zcos zexp zlog zsin zsqrt", "complex(8)", "complex(8) :: a"),
    ("aimag cabs", "real", "complex :: a"),
    ("cdabs dimag zabs", "real(8)", "complex(8) :: a"),
    ("iabs", "integer", "integer :: a"),
    ("idim isign mod", "integer", "integer :: a, b"),
    ("nint", "integer", "real :: a"),
    ("idnint", "integer", "real(8) :: a"),
    ("len", "integer", "character(*) :: a"),
    ("index", "integer", "character(*) :: a, b"),
    ("gamma algama", "real", "real :: a"),
    ("dgamma dlgama", "real(8)", "real(8) :: a"),
];

pub fn source() -> String {
    let mut text = format!("module {SPECIFICS_MODULE}\ncontains\n");
    for (names, result, dummies) in SPECIFICS {
        let list = dummies.rsplit("::").next().unwrap_or_default();
        for name in names.split(' ') {
            text += &format!(
                "pure {result} function {SPECIFIC_PREFIX}{name}({list}) result(value)\n{dummies}\nintent(in) :: {list}\n\
                 value = {name}({list})\nend\n"
            );
        }
    }
    text + "end\n"
}
