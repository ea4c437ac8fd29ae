//! The procedures that a name stands for when nothing declares it.

use crate::entity::EntityId;
use crate::library::Provenance;
use crate::names::Names;
use fortile_tree::intrinsics::REFUSED;
use fortile_tree::{Category, Intrinsic};

/// Also does the work of the statements by which images wait for each other.
pub const IMAGES_MODULE: &str = "fortile_images";
/// The modules with the intrinsics that are written in Fortran, as `NAME_function` and `NAME_subroutine`.
const CARRIED: [(&str, &str, &str); 3] = [
    (
        "fortile_intrinsics",
        "bessel_jn bessel_yn chdir erfc_scaled etime getcwd getpid hostnm irand out_of_range rand rename second system \
         time unlink",
        "chdir etime ftell getcwd hostnm random_init rename second system unlink",
    ),
    ("fortile_tokens", "", "split tokenize"),
    (
        IMAGES_MODULE,
        "failed_images image_status stopped_images",
        "atomic_add atomic_and atomic_cas atomic_define atomic_fetch_add atomic_fetch_and atomic_fetch_or \
         atomic_fetch_xor atomic_or atomic_ref atomic_xor co_broadcast co_max co_min co_reduce co_sum event_query",
    ),
];
/// Holds a function with an address for each intrinsic that can be passed as an argument.
pub const SPECIFICS_MODULE: &str = "fortile_specifics";
pub const SPECIFIC_PREFIX: &str = "specific_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Function,
    Subroutine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    Table(Intrinsic),
    /// The procedure or the generic that does its work.
    Carried(EntityId),
    /// A standard one that the compiler lacks, and must not take for an external procedure.
    Refused,
}

/// The names that the intrinsic modules provide exist only in a module from elsewhere.
fn in_table(name: &str, usage: Usage, provenance: Provenance) -> Option<Intrinsic> {
    let fits = |found: &Intrinsic| (found.category() == Category::Subroutine) == (usage == Usage::Subroutine);
    Intrinsic::named(name, provenance != Provenance::Source).filter(fits)
}

/// The module that has the intrinsic.
pub(crate) fn carrier(name: &str, usage: Usage) -> Option<&'static str> {
    CARRIED.into_iter().find_map(|(module, functions, subroutines)| {
        let known = if usage == Usage::Function { functions } else { subroutines };
        known.split(' ').any(|known| known == name).then_some(module)
    })
}

pub(crate) fn is_refused(name: &str) -> bool {
    REFUSED.split_whitespace().any(|refused| refused == name)
}

pub(crate) fn is_supported(name: &str, usage: Usage, provenance: Provenance) -> bool {
    in_table(name, usage, provenance).is_some() || carrier(name, usage).is_some()
}

impl Names<'_> {
    /// `provenance` is that of the scope which declares the name intrinsic, or else uses it.
    pub fn builtin(&self, name: &str, usage: Usage, provenance: Provenance) -> Option<Builtin> {
        if let Some(intrinsic) = in_table(name, usage, provenance) {
            return Some(Builtin::Table(intrinsic));
        }
        if let Some(module) = carrier(name, usage) {
            let suffix = if usage == Usage::Function { "function" } else { "subroutine" };
            return self.in_module(module, &format!("{name}_{suffix}")).map(Builtin::Carried);
        }
        is_refused(name).then_some(Builtin::Refused)
    }

    /// The function that is passed for an intrinsic.
    pub fn specific_intrinsic(&self, name: &str) -> Option<EntityId> {
        self.in_module(SPECIFICS_MODULE, &format!("{SPECIFIC_PREFIX}{name}"))
    }

    /// Nothing unless the file uses the module.
    pub fn in_module(&self, module: &str, name: &str) -> Option<EntityId> {
        self[self.modules.get(module)?.scope].get(name).map(|id| self.ultimate(id))
    }
}
