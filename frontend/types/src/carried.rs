//! Intrinsic procedures that are written in Fortran, and compiled into the objects that use them.

use crate::analyser::Analyser;
use crate::modules::Module;
use crate::*;
use fortile_source::{Fallible, fail};
use fortile_syntax::ast::{Name, Use};

/// The module has a `NAME_function` or `NAME_subroutine` for each.
const MODULE: &str = "fortile_intrinsics";
const FUNCTIONS: &str =
    "bessel_jn bessel_yn chdir erfc_scaled etime getcwd getpid hostnm irand rand rename second system time unlink";
const SUBROUTINES: &str = "chdir etime getcwd hostnm random_init rename second system unlink";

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

pub(crate) fn is_known(name: &str, is_function: bool) -> bool {
    (if is_function { FUNCTIONS } else { SUBROUTINES }).split(' ').any(|known| known == name)
}

impl Analyser<'_> {
    /// The procedure or the generic that stands for a name that `is_known`.
    pub fn carried_intrinsic(&mut self, name: &Name, is_function: bool) -> Fallible<SymbolId> {
        let module = Name { text: MODULE.into(), span: name.span };
        let scope = self.find_module(&Use { module, nature: None, only: false, renames: Vec::new() })?;
        Ok(self.scopes[scope].names[&format!("{}_{}", name.text, if is_function { "function" } else { "subroutine" })])
    }

    /// A function that does what the intrinsic does, and has an address.
    pub fn specific_intrinsic(&mut self, name: &Name) -> Fallible<SymbolId> {
        let Some((_, result, dummies)) =
            SPECIFICS.iter().find(|group| group.0.split(' ').any(|known| known == name.text))
        else {
            return fail(name.span, format!("the intrinsic '{}' cannot be passed as an argument", name.text));
        };
        let module = Name { text: format!("fortile_{}", name.text), span: name.span };
        if !self.modules.contains_key(&module.text) {
            let list = dummies.rsplit("::").next().unwrap_or_default();
            let text = format!(
                "module {}\ncontains\npure {result} function specific({list})\n{dummies}\nintent(in) :: {list}\n\
                 specific = {}({list})\nend\nend\n",
                module.text, name.text
            );
            let file = self.sources.add(&module.text, text.as_bytes());
            self.read_module(&module, file, Module { is_intrinsic: true, ..Module::default() })?;
        }
        Ok(self.scopes[self.modules[&module.text].scope.expect("it has been read")].names["specific"])
    }
}
