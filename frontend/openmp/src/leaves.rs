//! The table of directives, and of the clauses that each takes.

use crate::{ClauseKind, MapType};

/// What a directive applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Association {
    Block,
    Loop,
    Statement,
    Standalone,
    Declarative,
}

macro_rules! leaves {
    ($($leaf:ident $name:literal $association:ident $since:literal [$($inner:ident)*] [$($clause:ident)*],)*) => {
        /// A directive that is not made of others.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Leaf { $($leaf),* }

        impl Leaf {
            pub const ALL: &[Leaf] = &[$(Self::$leaf),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$leaf => $name),* }
            }

            pub fn association(self) -> Association {
                match self { $(Self::$leaf => Association::$association),* }
            }

            /// The first version of OpenMP, from 4.5 on, that has it.
            pub fn since(self) -> u32 {
                match self { $(Self::$leaf => $since),* }
            }

            /// The leaves that may come next in a compound directive.
            pub fn combines_with(self) -> &'static [Leaf] {
                match self { $(Self::$leaf => &[$(Self::$inner),*]),* }
            }

            pub fn clauses(self) -> &'static [ClauseKind] {
                match self { $(Self::$leaf => &[$(ClauseKind::$clause),*]),* }
            }
        }
    };
}

leaves! {
    Parallel "parallel" Block 45 [Do Sections Single Workshare Loop Master Masked]
        [Allocate Copyin Default Firstprivate If NumThreads Private ProcBind Reduction Shared],
    Do "do" Loop 45 [Simd]
        [Allocate Collapse Firstprivate Lastprivate Linear Nowait Order Ordered Private Reduction Schedule],
    Simd "simd" Loop 45 []
        [Aligned Collapse If Lastprivate Linear Nontemporal Order Private Reduction Safelen Simdlen],
    Loop "loop" Loop 50 [] [Bind Collapse Lastprivate Order Private Reduction],
    Sections "sections" Block 45 [] [Allocate Firstprivate Lastprivate Nowait Private Reduction],
    Section "section" Standalone 45 [] [],
    Single "single" Block 45 [] [Allocate Copyprivate Firstprivate Nowait Private],
    Workshare "workshare" Block 45 [] [Nowait],
    Scope "scope" Block 51 [] [Allocate Firstprivate Nowait Private Reduction],
    Master "master" Block 45 [Taskloop] [],
    Masked "masked" Block 51 [Taskloop] [Filter],
    Critical "critical" Block 45 [] [Hint],
    Atomic "atomic" Statement 45 []
        [AcqRel Acquire Capture Compare Fail Hint Read Relaxed Release SeqCst Update Weak Write],
    Barrier "barrier" Standalone 45 [] [],
    Flush "flush" Standalone 45 [] [AcqRel Acquire Release SeqCst],
    Ordered "ordered" Block 45 [] [Depend Doacross Simd Threads],
    Scan "scan" Standalone 50 [] [Exclusive Inclusive],
    Cancel "cancel" Standalone 45 [] [Do If Parallel Sections Taskgroup],
    CancellationPoint "cancellation point" Standalone 45 [] [Do Parallel Sections Taskgroup],
    Teams "teams" Block 45 [Distribute Loop]
        [Allocate Default Firstprivate If NumTeams Private Reduction Shared ThreadLimit],
    Distribute "distribute" Loop 45 [Parallel Simd]
        [Allocate Collapse DistSchedule Firstprivate Lastprivate Order Private],
    Task "task" Block 45 []
        [Affinity Allocate Default Depend Detach Final Firstprivate If InReduction Mergeable Priority Private Shared
         Untied],
    Taskloop "taskloop" Loop 45 [Simd]
        [Allocate Collapse Default Final Firstprivate Grainsize If InReduction Lastprivate Mergeable Nogroup NumTasks
         Priority Private Reduction Shared Untied],
    Taskgroup "taskgroup" Block 45 [] [Allocate TaskReduction],
    Taskwait "taskwait" Standalone 45 [] [Depend Nowait],
    Taskyield "taskyield" Standalone 45 [] [],
    Depobj "depobj" Standalone 50 [] [Depend Destroy Update],
    Tile "tile" Loop 51 [] [Sizes],
    Unroll "unroll" Loop 51 [] [Full Partial],
    Target "target" Block 45 [Teams Parallel Simd]
        [Allocate Bare Defaultmap Depend Device Firstprivate HasDeviceAddr If InReduction IsDevicePtr Map Nowait
         Private ThreadLimit UsesAllocators],
    TargetData "target data" Block 45 [] [Device If Map UseDeviceAddr UseDevicePtr],
    TargetEnterData "target enter data" Standalone 45 [] [Depend Device If Map Nowait],
    TargetExitData "target exit data" Standalone 45 [] [Depend Device If Map Nowait],
    TargetUpdate "target update" Standalone 45 [] [Depend Device From If Nowait To],
    Threadprivate "threadprivate" Declarative 45 [] [],
    DeclareSimd "declare simd" Declarative 45 [] [Aligned Inbranch Linear Notinbranch Simdlen Uniform],
    DeclareReduction "declare reduction" Declarative 45 [] [Initializer],
    DeclareVariant "declare variant" Declarative 50 [] [AdjustArgs AppendArgs Match],
    DeclareTarget "declare target" Declarative 45 [] [DeviceType Enter Indirect Link To],
    DeclareMapper "declare mapper" Declarative 50 [] [Map],
    Requires "requires" Declarative 50 []
        [AtomicDefaultMemOrder DynamicAllocators ReverseOffload UnifiedAddress UnifiedSharedMemory],
    Allocate "allocate" Declarative 50 [] [Align Allocator],
    Allocators "allocators" Statement 52 [] [Allocate],
    Metadirective "metadirective" Standalone 50 [] [Default Otherwise When],
    BeginMetadirective "begin metadirective" Block 50 [] [Default Otherwise When],
    Dispatch "dispatch" Statement 51 [] [Depend Device IsDevicePtr Nocontext Novariants Nowait],
    Assume "assume" Block 51 [] [Absent Contains Holds NoOpenmp NoOpenmpRoutines NoParallelism],
    Assumes "assumes" Declarative 51 [] [Absent Contains Holds NoOpenmp NoOpenmpRoutines NoParallelism],
    Nothing "nothing" Standalone 51 [] [],
    Error "error" Standalone 51 [] [At Message Severity],
}

impl Leaf {
    /// The clauses of which it must have one, if there are such.
    pub fn needs_one_of(self) -> &'static [ClauseKind] {
        use ClauseKind::*;
        match self {
            Leaf::TargetEnterData | Leaf::TargetExitData => &[Map],
            Leaf::TargetData => &[Map, UseDeviceAddr, UseDevicePtr],
            Leaf::TargetUpdate => &[To, From],
            Leaf::Tile => &[Sizes],
            Leaf::Scan => &[Inclusive, Exclusive],
            Leaf::Depobj => &[Depend, Update, Destroy],
            Leaf::Cancel | Leaf::CancellationPoint => &[Parallel, Do, Sections, Taskgroup],
            Leaf::DeclareVariant => &[Match],
            _ => &[],
        }
    }

    /// The first is that of a `map` clause that gives none.
    pub fn map_types(self) -> &'static [MapType] {
        use MapType::*;
        match self {
            Leaf::TargetEnterData => &[To, Alloc, Tofrom],
            Leaf::TargetExitData => &[From, Release, Delete, Tofrom],
            Leaf::DeclareMapper => &[Tofrom, To, From, Alloc, Release, Delete],
            _ => &[Tofrom, To, From, Alloc],
        }
    }

    /// Whether it runs code on a device, or moves data to or from one.
    pub fn is_for_device(self) -> bool {
        use Leaf::*;
        matches!(self, Target | TargetData | TargetEnterData | TargetExitData | TargetUpdate)
    }
}
