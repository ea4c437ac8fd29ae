//! The one table of directives and their clauses, read by the parser and the checker alike.

/// What a directive applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Association {
    Block,
    Loop,
    Statement,
    Standalone,
    Declarative,
}

macro_rules! clauses {
    ($($kind:ident $name:literal $repeats:ident $since:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ClauseKind { $($kind),* }

        impl ClauseKind {
            pub const ALL: &[ClauseKind] = &[$(Self::$kind),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }

            pub fn may_repeat(self) -> bool {
                match self { $(Self::$kind => stringify!($repeats) == "many"),* }
            }

            /// The first version of OpenMP, from 4.5 on, that has it.
            pub fn since(self) -> u32 {
                match self { $(Self::$kind => $since),* }
            }
        }
    };
}

clauses! {
    Absent "absent" many 51, AcqRel "acq_rel" once 50, Acquire "acquire" once 50, AdjustArgs "adjust_args" many 51,
    Affinity "affinity" many 50, Align "align" once 51, Aligned "aligned" many 45, Allocate "allocate" many 50,
    Allocator "allocator" once 50, AppendArgs "append_args" once 51, At "at" once 51,
    AtomicDefaultMemOrder "atomic_default_mem_order" once 50, Bare "ompx_bare" once 45, Bind "bind" once 50,
    Capture "capture" once 45, Collapse "collapse" once 45, Compare "compare" once 51, Contains "contains" many 51,
    Copyin "copyin" many 45, Copyprivate "copyprivate" many 45, Default "default" once 45,
    Defaultmap "defaultmap" many 45, Depend "depend" many 45, Destroy "destroy" once 50, Detach "detach" once 50,
    Device "device" once 45, DeviceType "device_type" once 50, DistSchedule "dist_schedule" once 45, Do "do" once 45,
    Doacross "doacross" many 52, DynamicAllocators "dynamic_allocators" once 50, Enter "enter" many 52,
    Exclusive "exclusive" once 50, Fail "fail" once 51, Filter "filter" once 51, Final "final" once 45,
    Firstprivate "firstprivate" many 45, From "from" many 45, Full "full" once 51, Grainsize "grainsize" once 45,
    HasDeviceAddr "has_device_addr" many 51, Hint "hint" once 45, Holds "holds" many 51, If "if" many 45,
    InReduction "in_reduction" many 50, Inbranch "inbranch" once 45, Inclusive "inclusive" once 50,
    Indirect "indirect" once 51, Initializer "initializer" once 45, IsDevicePtr "is_device_ptr" many 45,
    Lastprivate "lastprivate" many 45, Linear "linear" many 45, Link "link" many 45, Map "map" many 45,
    Match "match" once 50, Mergeable "mergeable" once 45, Message "message" once 51, NoOpenmp "no_openmp" once 51,
    NoOpenmpRoutines "no_openmp_routines" once 51, NoParallelism "no_parallelism" once 51,
    Nocontext "nocontext" once 51, Nogroup "nogroup" once 45, Nontemporal "nontemporal" many 50,
    Notinbranch "notinbranch" once 45, Novariants "novariants" once 51, Nowait "nowait" once 45,
    NumTasks "num_tasks" once 45, NumTeams "num_teams" once 45, NumThreads "num_threads" once 45,
    Order "order" once 50, Ordered "ordered" once 45, Otherwise "otherwise" once 52, Parallel "parallel" once 45,
    Partial "partial" once 51, Priority "priority" once 45, Private "private" many 45, ProcBind "proc_bind" once 45,
    Read "read" once 45, Reduction "reduction" many 45, Relaxed "relaxed" once 50, Release "release" once 50,
    ReverseOffload "reverse_offload" once 50, Safelen "safelen" once 45, Schedule "schedule" once 45,
    Sections "sections" once 45, SeqCst "seq_cst" once 45, Severity "severity" once 51, Shared "shared" many 45,
    Simd "simd" once 45, Simdlen "simdlen" once 45, Sizes "sizes" once 51, TaskReduction "task_reduction" many 50,
    Taskgroup "taskgroup" once 45, ThreadLimit "thread_limit" once 45, Threads "threads" once 45, To "to" many 45,
    UnifiedAddress "unified_address" once 50, UnifiedSharedMemory "unified_shared_memory" once 50,
    Uniform "uniform" many 45, Untied "untied" once 45, Update "update" once 45,
    UseDeviceAddr "use_device_addr" many 50, UseDevicePtr "use_device_ptr" many 45,
    UsesAllocators "uses_allocators" many 50, Weak "weak" once 51, When "when" many 50, Write "write" once 45,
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
