//! The table of clauses.

use crate::Leaf;
use fortile_source::Span;

/// What the items of a clause's list are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    None,
    /// Whole variables and common blocks.
    Variables,
    /// Those, and elements, sections and components.
    Locators,
    /// Whole variables, common blocks and procedures.
    Entities,
}

/// How often a clause may stand on one directive.
#[derive(PartialEq)]
enum Repeats {
    Once,
    Many,
}

/// A clause at any stage of the compiler.
pub trait AnyClause {
    fn kind(&self) -> ClauseKind;
    fn span(&self) -> Span;
}

macro_rules! clauses {
    ($($kind:ident $name:literal $repeats:ident $since:literal $list:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ClauseKind { $($kind),* }

        impl ClauseKind {
            pub const ALL: &[ClauseKind] = &[$(Self::$kind),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }

            pub fn may_repeat(self) -> bool {
                Repeats::Many == match self { $(Self::$kind => Repeats::$repeats),* }
            }

            /// The first version of OpenMP, from 4.5 on, that has it.
            pub fn since(self) -> u32 {
                match self { $(Self::$kind => $since),* }
            }

            pub fn list_on(self, leaf: Leaf) -> List {
                match (self, leaf) {
                    (Self::To, Leaf::DeclareTarget) => List::Entities,
                    $((Self::$kind, _) => List::$list),*
                }
            }
        }
    };
}

clauses! {
    Absent "absent" Many 51 None,
    AcqRel "acq_rel" Once 50 None,
    Acquire "acquire" Once 50 None,
    AdjustArgs "adjust_args" Many 51 Variables,
    Affinity "affinity" Many 50 Locators,
    Align "align" Once 51 None,
    Aligned "aligned" Many 45 Variables,
    Allocate "allocate" Many 50 Locators,
    Allocator "allocator" Once 50 None,
    AppendArgs "append_args" Once 51 None,
    At "at" Once 51 None,
    AtomicDefaultMemOrder "atomic_default_mem_order" Once 50 None,
    Bare "ompx_bare" Once 45 None,
    Bind "bind" Once 50 None,
    Capture "capture" Once 45 None,
    Collapse "collapse" Once 45 None,
    Compare "compare" Once 51 None,
    Contains "contains" Many 51 None,
    Copyin "copyin" Many 45 Variables,
    Copyprivate "copyprivate" Many 45 Variables,
    Default "default" Once 45 None,
    Defaultmap "defaultmap" Many 45 None,
    Depend "depend" Many 45 Locators,
    Destroy "destroy" Once 50 Locators,
    Detach "detach" Once 50 Variables,
    Device "device" Once 45 None,
    DeviceType "device_type" Once 50 None,
    DistSchedule "dist_schedule" Once 45 None,
    Do "do" Once 45 None,
    Doacross "doacross" Many 52 None,
    DynamicAllocators "dynamic_allocators" Once 50 None,
    Enter "enter" Many 52 Entities,
    Exclusive "exclusive" Once 50 Variables,
    Fail "fail" Once 51 None,
    Filter "filter" Once 51 None,
    Final "final" Once 45 None,
    Firstprivate "firstprivate" Many 45 Variables,
    From "from" Many 45 Locators,
    Full "full" Once 51 None,
    Grainsize "grainsize" Once 45 None,
    HasDeviceAddr "has_device_addr" Many 51 Locators,
    Hint "hint" Once 45 None,
    Holds "holds" Many 51 None,
    If "if" Many 45 None,
    InReduction "in_reduction" Many 50 Locators,
    Inbranch "inbranch" Once 45 None,
    Inclusive "inclusive" Once 50 Variables,
    Indirect "indirect" Once 51 None,
    Initializer "initializer" Once 45 None,
    IsDevicePtr "is_device_ptr" Many 45 Variables,
    Lastprivate "lastprivate" Many 45 Variables,
    Linear "linear" Many 45 Variables,
    Link "link" Many 45 Entities,
    Map "map" Many 45 Locators,
    Match "match" Once 50 None,
    Mergeable "mergeable" Once 45 None,
    Message "message" Once 51 None,
    NoOpenmp "no_openmp" Once 51 None,
    NoOpenmpRoutines "no_openmp_routines" Once 51 None,
    NoParallelism "no_parallelism" Once 51 None,
    Nocontext "nocontext" Once 51 None,
    Nogroup "nogroup" Once 45 None,
    Nontemporal "nontemporal" Many 50 Variables,
    Notinbranch "notinbranch" Once 45 None,
    Novariants "novariants" Once 51 None,
    Nowait "nowait" Once 45 None,
    NumTasks "num_tasks" Once 45 None,
    NumTeams "num_teams" Once 45 None,
    NumThreads "num_threads" Once 45 None,
    Order "order" Once 50 None,
    Ordered "ordered" Once 45 None,
    Otherwise "otherwise" Once 52 None,
    Parallel "parallel" Once 45 None,
    Partial "partial" Once 51 None,
    Priority "priority" Once 45 None,
    Private "private" Many 45 Variables,
    ProcBind "proc_bind" Once 45 None,
    Read "read" Once 45 None,
    Reduction "reduction" Many 45 Locators,
    Relaxed "relaxed" Once 50 None,
    Release "release" Once 50 None,
    ReverseOffload "reverse_offload" Once 50 None,
    Safelen "safelen" Once 45 None,
    Schedule "schedule" Once 45 None,
    Sections "sections" Once 45 None,
    SeqCst "seq_cst" Once 45 None,
    Severity "severity" Once 51 None,
    Shared "shared" Many 45 Variables,
    Simd "simd" Once 45 None,
    Simdlen "simdlen" Once 45 None,
    Sizes "sizes" Once 51 None,
    TaskReduction "task_reduction" Many 50 Locators,
    Taskgroup "taskgroup" Once 45 None,
    ThreadLimit "thread_limit" Once 45 None,
    Threads "threads" Once 45 None,
    To "to" Many 45 Locators,
    UnifiedAddress "unified_address" Once 50 None,
    UnifiedSharedMemory "unified_shared_memory" Once 50 None,
    Uniform "uniform" Many 45 Variables,
    Untied "untied" Once 45 None,
    Update "update" Once 45 None,
    UseDeviceAddr "use_device_addr" Many 50 Locators,
    UseDevicePtr "use_device_ptr" Many 45 Variables,
    UsesAllocators "uses_allocators" Many 50 Variables,
    Weak "weak" Once 51 None,
    When "when" Many 50 None,
    Write "write" Once 45 None,
}

impl ClauseKind {
    /// Whether the construct gets its own copy of each item.
    pub fn privatises(self) -> bool {
        use ClauseKind::*;
        matches!(self, Private | Firstprivate | Lastprivate | Linear | Reduction | InReduction)
    }

    /// A named constant has no storage to share or to copy, so that in these clauses it is harmless.
    pub fn takes_named_constants(self) -> bool {
        use ClauseKind::*;
        matches!(self, Shared | Firstprivate | Map | To | From | Enter | Link | HasDeviceAddr | UsesAllocators)
    }

    /// The construct that this clause names on `cancel` and `cancellation point`.
    pub fn cancelled_construct(self) -> Option<Leaf> {
        match self {
            ClauseKind::Parallel => Some(Leaf::Parallel),
            ClauseKind::Do => Some(Leaf::Do),
            ClauseKind::Sections => Some(Leaf::Sections),
            ClauseKind::Taskgroup => Some(Leaf::Taskgroup),
            _ => None,
        }
    }
}
