//! The words that stand inside clauses.

use crate::ClauseKind;

/// A set of words, of which one stands in some place.
pub trait Keyword: Copy + PartialEq + 'static {
    const ALL: &[Self];

    fn name(self) -> &'static str;
}

macro_rules! keywords {
    ($($(#[$comment:meta])* $set:ident { $($word:ident $name:literal),* })*) => {$(
        $(#[$comment])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $set { $($word),* }

        impl Keyword for $set {
            const ALL: &[Self] = &[$(Self::$word),*];

            fn name(self) -> &'static str {
                match self { $(Self::$word => $name),* }
            }
        }
    )*};
}

keywords! {
    /// When an `error` directive acts.
    ActionTime { Compilation "compilation", Execution "execution" }
    /// What `adjust_args` does to an argument.
    Adjustment { Nothing "nothing", NeedDevicePtr "need_device_ptr", NeedDeviceAddr "need_device_addr" }
    /// Who shares out the iterations of a `loop`.
    Binding { Teams "teams", Parallel "parallel", Thread "thread" }
    /// The variables that a `defaultmap` is about.
    Category { Scalar "scalar", Aggregate "aggregate", Allocatable "allocatable", Pointer "pointer", All "all" }
    /// What `default` makes of a variable that no clause lists.
    DataSharing { Shared "shared", Private "private", Firstprivate "firstprivate", None "none" }
    /// What `defaultmap` makes of one.
    DefaultMapping {
        Alloc "alloc", To "to", From "from", Tofrom "tofrom", Firstprivate "firstprivate",
        None "none", Default "default", Present "present"
    }
    DependenceType {
        In "in", Out "out", Inout "inout", Mutexinoutset "mutexinoutset", Inoutset "inoutset",
        Depobj "depobj"
    }
    DeviceModifier { Ancestor "ancestor", DeviceNum "device_num" }
    /// Which versions of a procedure or a variable exist.
    DeviceType { Host "host", Nohost "nohost", Any "any" }
    /// The modifier of `lastprivate`.
    LastValue { Conditional "conditional" }
    LinearModifier { Val "val", Ref "ref", Uval "uval" }
    MapModifier { Always "always", Close "close", Present "present" }
    MapType { To "to", From "from", Tofrom "tofrom", Alloc "alloc", Release "release", Delete "delete" }
    MemoryOrder { SeqCst "seq_cst", AcqRel "acq_rel", Acquire "acquire", Release "release", Relaxed "relaxed" }
    /// Whether each thread takes its chunks in order.
    Monotonicity { Monotonic "monotonic", Nonmonotonic "nonmonotonic" }
    OrderModifier { Reproducible "reproducible", Unconstrained "unconstrained" }
    ProcBind { Primary "primary", Master "master", Close "close", Spread "spread" }
    ReductionModifier { Task "task", Inscan "inscan", Default "default" }
    ScheduleKind { Static "static", Dynamic "dynamic", Guided "guided", Auto "auto", Runtime "runtime" }
    Severity { Fatal "fatal", Warning "warning" }
    /// The modifier of `grainsize` and `num_tasks`.
    Strictness { Strict "strict" }
}

impl MemoryOrder {
    /// The clause of `atomic` and `flush` that asks for it.
    pub fn clause(self) -> ClauseKind {
        match self {
            MemoryOrder::SeqCst => ClauseKind::SeqCst,
            MemoryOrder::AcqRel => ClauseKind::AcqRel,
            MemoryOrder::Acquire => ClauseKind::Acquire,
            MemoryOrder::Release => ClauseKind::Release,
            MemoryOrder::Relaxed => ClauseKind::Relaxed,
        }
    }
}
