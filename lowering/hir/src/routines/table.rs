//! The table. A row has the id, the name for the linker, the parameters, the result and the effects.

use super::{Access, Library, Parameter, RoutineEffects, Row, Word};
use crate::Ty;

const fn value(ty: Ty) -> Parameter {
    Parameter { word: Word::Of(ty), access: Access::None }
}

const fn address(access: Access) -> Parameter {
    Parameter { word: Word::Of(Ty::PTR), access }
}

const BOOL: Parameter = value(Ty::BOOL);
const I32: Parameter = value(Ty::I32);
const I64: Parameter = value(Ty::I64);
const F32: Parameter = value(Ty::F32);
const F64: Parameter = value(Ty::F64);
const PTR: Parameter = value(Ty::PTR);
const ALIKE: Parameter = Parameter { word: Word::Alike, access: Access::None };
const IN: Parameter = address(Access::Reads);
const OUT: Parameter = address(Access::Writes);
const UPDATED: Parameter = address(Access::Updates);
const FREED: Parameter = address(Access::Frees);
const DATA_IN: Parameter = address(Access::ReadsDescribed);
const DATA_OUT: Parameter = address(Access::UpdatesDescribed);
const KEPT: Parameter = address(Access::Keeps);

macro_rules! routines {
    (@result) => { None };
    (@result $result:ident) => { Some($result.word) };
    ($($library:ident {$(
        $(#[$doc:meta])* $id:ident $name:literal ($($parameter:ident),*) $(-> $result:ident)? [$($effect:ident)*];
    )*})*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Routine {
            $($($(#[$doc])* $id,)*)*
        }

        impl Routine {
            pub const ALL: &[Routine] = &[$($(Routine::$id,)*)*];
        }

        const ROWS: &[Row] = &[$($(Row {
            name: $name,
            library: Library::$library,
            parameters: &[$($parameter),*],
            result: routines!(@result $($result)?),
            effects: RoutineEffects::empty()$(.union(RoutineEffects::$effect))*,
        },)*)*];
    };
}

impl Routine {
    pub(super) fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

routines! {
    C {
        Malloc "malloc" (I64) -> PTR [HEAP];
        AlignedAlloc "aligned_alloc" (I64, I64) -> PTR [HEAP];
        Realloc "realloc" (UPDATED, I64) -> PTR [HEAP];
        Free "free" (FREED) [HEAP];
        Madvise "madvise" (PTR, I64, I32) -> I32 [HEAP];
        /// The address that C returns is left out, here and in `Memset`.
        Memmove "memmove" (OUT, IN, I64) [];
        Memset "memset" (OUT, I32, I64) [];
        Memcmp "memcmp" (IN, IN, I64) -> I32 [];
        /// For a format with one string and three numbers.
        Snprintf "snprintf" (OUT, I64, IN, IN, I64, I64, I64) -> I32 [];
        MapMemory "mmap" (KEPT, I64, I32, I32, I32, I64) -> PTR [HEAP STATE ANY_MEMORY];
        ProtectMemory "mprotect" (KEPT, I64, I32) -> I32 [STATE ANY_MEMORY];
        TryLock "pthread_mutex_trylock" (UPDATED) -> I32 [SYNCHRONISES];
        Unlock "pthread_mutex_unlock" (UPDATED) -> I32 [SYNCHRONISES];
        Sleep "sleep" (I32) -> I32 [IO];
        GetFloatEnvironment "fegetenv" (OUT) -> I32 [STATE];
        UpdateFloatEnvironment "feupdateenv" (IN) -> I32 [STATE];
        ClearExceptions "feclearexcept" (I32) -> I32 [STATE];
        EnableExceptions "feenableexcept" (I32) -> I32 [STATE];
    }

    Fortran {
        ProgramStart "_FortranAProgramStart" (I32, KEPT, KEPT, IN) [IO STATE];
        ProgramEnd "_FortranAProgramEndStatement" () [IO STATE];
        FatalError "_FortranAReportFatalUserError" (IN, IN, I32) [IO NEVER_RETURNS];
        Stop "_FortranAStopStatement" (I32, BOOL, BOOL) [IO NEVER_RETURNS];
        StopWithText "_FortranAStopStatementText" (IN, I64, BOOL, BOOL) [IO NEVER_RETURNS];
        Exit "_FortranAExit" (I32) [IO NEVER_RETURNS];
        Abort "_FortranAAbort" () [IO NEVER_RETURNS];
        Pause "_FortranAPauseStatement" () [IO];
        PauseWithNumber "_FortranAPauseStatementInt" (I32) [IO];
        PauseWithText "_FortranAPauseStatementText" (IN, I64) [IO];
        Initialise "_FortranAInitialize" (DATA_OUT, IN, I32) [ANY_MEMORY];
        InitialiseClone "_FortranAInitializeClone" (DATA_OUT, DATA_IN, IN, I32) [HEAP ANY_MEMORY];
        Finalise "_FortranAFinalize" (DATA_OUT, IN, I32) [IO HEAP STATE ANY_MEMORY];
        /// Unlike the entries that flang calls, it takes flags, and so need not finalise. Its `Terminator` is a position.
        Assign "_ZN7Fortran7runtime6AssignERNS0_10DescriptorERKS1_RNS0_10TerminatorEiPFPvS7_PKvmE"
            (KEPT, DATA_IN, IN, I32, KEPT) [IO HEAP STATE ANY_MEMORY];
        CopyValue "_FortranAAssignTemporary" (DATA_OUT, DATA_IN, IN, I32) [HEAP ANY_MEMORY];
        ClassIs "_FortranAClassIs" (IN, PTR) -> BOOL [];
        CompareText "_FortranACharacterCompareScalar1" (IN, IN, I64, I64) -> I32 [];
        LenTrim "_FortranALenTrim1" (IN, I64) -> I64 [];
        Index "_FortranAIndex1" (IN, I64, IN, I64, BOOL) -> I64 [];
        Scan "_FortranAScan1" (IN, I64, IN, I64, BOOL) -> I64 [];
        Verify "_FortranAVerify1" (IN, I64, IN, I64, BOOL) -> I64 [];
        CompareText2 "_FortranACharacterCompareScalar2" (IN, IN, I64, I64) -> I32 [];
        CompareText4 "_FortranACharacterCompareScalar4" (IN, IN, I64, I64) -> I32 [];
        LenTrim2 "_FortranALenTrim2" (IN, I64) -> I64 [];
        LenTrim4 "_FortranALenTrim4" (IN, I64) -> I64 [];
        Index2 "_FortranAIndex2" (IN, I64, IN, I64, BOOL) -> I64 [];
        Index4 "_FortranAIndex4" (IN, I64, IN, I64, BOOL) -> I64 [];
        Scan2 "_FortranAScan2" (IN, I64, IN, I64, BOOL) -> I64 [];
        Scan4 "_FortranAScan4" (IN, I64, IN, I64, BOOL) -> I64 [];
        Verify2 "_FortranAVerify2" (IN, I64, IN, I64, BOOL) -> I64 [];
        Verify4 "_FortranAVerify4" (IN, I64, IN, I64, BOOL) -> I64 [];
        Exponent4 "_FortranAExponent4_4" (F32) -> I32 [];
        Exponent8 "_FortranAExponent8_4" (F64) -> I32 [];
        Fraction4 "_FortranAFraction4" (F32) -> F32 [];
        Fraction8 "_FortranAFraction8" (F64) -> F64 [];
        Spacing4 "_FortranASpacing4" (F32) -> F32 [];
        Spacing8 "_FortranASpacing8" (F64) -> F64 [];
        Rrspacing4 "_FortranARRSpacing4" (F32) -> F32 [];
        Rrspacing8 "_FortranARRSpacing8" (F64) -> F64 [];
        Nearest4 "_FortranANearest4" (F32, BOOL) -> F32 [];
        Nearest8 "_FortranANearest8" (F64, BOOL) -> F64 [];
        Scale4 "_FortranAScale4" (F32, I64) -> F32 [];
        Scale8 "_FortranAScale8" (F64, I64) -> F64 [];
        SetExponent4 "_FortranASetExponent4" (F32, I64) -> F32 [];
        SetExponent8 "_FortranASetExponent8" (F64, I64) -> F64 [];
        ErfcScaled8 "_FortranAErfcScaled8" (F64) -> F64 [];
        SelectedCharKind "_FortranASelectedCharKind" (IN, I32, IN, I64) -> I32 [];
        Matmul4 "_FortranAMatmulDirectReal4Real4" (DATA_OUT, DATA_IN, DATA_IN, IN, I32) [];
        Matmul8 "_FortranAMatmulDirectReal8Real8" (DATA_OUT, DATA_IN, DATA_IN, IN, I32) [];
        Ftell "_FortranAFtell" (I32) -> I64 [IO];
        Fseek "_FortranAFseek" (I32, I64, I32, IN, I32) -> I32 [IO];
        CpuTime "_FortranACpuTime" () -> F64 [STATE];
        ClockCount "_FortranASystemClockCount" (I32) -> I64 [STATE];
        ClockRate "_FortranASystemClockCountRate" (I32) -> I64 [];
        ClockMax "_FortranASystemClockCountMax" (I32) -> I64 [];
        DateAndTime "_FortranADateAndTime" (OUT, I64, OUT, I64, OUT, I64, IN, I32, DATA_OUT) [STATE];
        RandomNumber "_FortranARandomNumber" (DATA_OUT, IN, I32) [STATE];
        RandomSeed "_FortranARandomSeed" (DATA_OUT, DATA_IN, DATA_OUT, IN, I32) [STATE];
        ArgumentCount "_FortranAArgumentCount" () -> I32 [];
        GetCommand "_FortranAGetCommand" (DATA_OUT, DATA_OUT, DATA_OUT, IN, I32) -> I32 [];
        GetCommandArgument "_FortranAGetCommandArgument" (I32, DATA_OUT, DATA_OUT, DATA_OUT, IN, I32) -> I32 [];
        GetEnvironmentVariable "_FortranAGetEnvVariable"
            (DATA_IN, DATA_OUT, DATA_OUT, BOOL, DATA_OUT, IN, I32) -> I32 [STATE];
        ExecuteCommandLine "_FortranAExecuteCommandLine" (DATA_IN, BOOL, DATA_OUT, DATA_OUT, DATA_OUT, IN, I32) [IO];
    }

    FortranIo {
        // A statement keeps its format and its internal file, and may use them at any call until its end.
        BeginExternalListInput "_FortranAioBeginExternalListInput" (I32, IN, I32) -> PTR [IO];
        BeginExternalFormattedInput "_FortranAioBeginExternalFormattedInput"
            (KEPT, I64, KEPT, I32, IN, I32) -> PTR [IO];
        BeginUnformattedInput "_FortranAioBeginUnformattedInput" (I32, IN, I32) -> PTR [IO];
        BeginInternalListInput "_FortranAioBeginInternalListInput" (KEPT, I64, KEPT, I64, IN, I32) -> PTR [IO];
        BeginInternalFormattedInput "_FortranAioBeginInternalFormattedInput"
            (KEPT, I64, KEPT, I64, KEPT, KEPT, I64, IN, I32) -> PTR [IO];
        BeginInternalArrayListInput "_FortranAioBeginInternalArrayListInput" (KEPT, KEPT, I64, IN, I32) -> PTR [IO];
        BeginInternalArrayFormattedInput "_FortranAioBeginInternalArrayFormattedInput"
            (KEPT, KEPT, I64, KEPT, KEPT, I64, IN, I32) -> PTR [IO];
        BeginExternalListOutput "_FortranAioBeginExternalListOutput" (I32, IN, I32) -> PTR [IO];
        BeginExternalFormattedOutput "_FortranAioBeginExternalFormattedOutput"
            (KEPT, I64, KEPT, I32, IN, I32) -> PTR [IO];
        BeginUnformattedOutput "_FortranAioBeginUnformattedOutput" (I32, IN, I32) -> PTR [IO];
        BeginInternalListOutput "_FortranAioBeginInternalListOutput" (KEPT, I64, KEPT, I64, IN, I32) -> PTR [IO];
        BeginInternalFormattedOutput "_FortranAioBeginInternalFormattedOutput"
            (KEPT, I64, KEPT, I64, KEPT, KEPT, I64, IN, I32) -> PTR [IO];
        BeginInternalArrayListOutput "_FortranAioBeginInternalArrayListOutput" (KEPT, KEPT, I64, IN, I32) -> PTR [IO];
        BeginInternalArrayFormattedOutput "_FortranAioBeginInternalArrayFormattedOutput"
            (KEPT, KEPT, I64, KEPT, KEPT, I64, IN, I32) -> PTR [IO];
        BeginOpenUnit "_FortranAioBeginOpenUnit" (I32, IN, I32) -> PTR [IO];
        BeginClose "_FortranAioBeginClose" (I32, IN, I32) -> PTR [IO];
        BeginFlush "_FortranAioBeginFlush" (I32, IN, I32) -> PTR [IO];
        BeginBackspace "_FortranAioBeginBackspace" (I32, IN, I32) -> PTR [IO];
        BeginEndfile "_FortranAioBeginEndfile" (I32, IN, I32) -> PTR [IO];
        BeginRewind "_FortranAioBeginRewind" (I32, IN, I32) -> PTR [IO];
        BeginWait "_FortranAioBeginWait" (I32, I32, IN, I32) -> PTR [IO];
        BeginWaitAll "_FortranAioBeginWaitAll" (I32, IN, I32) -> PTR [IO];
        BeginInquireUnit "_FortranAioBeginInquireUnit" (I32, IN, I32) -> PTR [IO];
        BeginOpenNewUnit "_FortranAioBeginOpenNewUnit" (IN, I32) -> PTR [IO];
        BeginInquireFile "_FortranAioBeginInquireFile" (IN, I64, IN, I32) -> PTR [IO];
        BeginInquireIoLength "_FortranAioBeginInquireIoLength" (IN, I32) -> PTR [IO];
        EnableHandlers "_FortranAioEnableHandlers" (PTR, BOOL, BOOL, BOOL, BOOL, BOOL) [IO];
        SetAccess "_FortranAioSetAccess" (PTR, IN, I64) -> BOOL [IO];
        SetAction "_FortranAioSetAction" (PTR, IN, I64) -> BOOL [IO];
        SetAdvance "_FortranAioSetAdvance" (PTR, IN, I64) -> BOOL [IO];
        SetAsynchronous "_FortranAioSetAsynchronous" (PTR, IN, I64) -> BOOL [IO];
        SetBlank "_FortranAioSetBlank" (PTR, IN, I64) -> BOOL [IO];
        SetConvert "_FortranAioSetConvert" (PTR, IN, I64) -> BOOL [IO];
        SetDecimal "_FortranAioSetDecimal" (PTR, IN, I64) -> BOOL [IO];
        SetDelim "_FortranAioSetDelim" (PTR, IN, I64) -> BOOL [IO];
        SetEncoding "_FortranAioSetEncoding" (PTR, IN, I64) -> BOOL [IO];
        SetFile "_FortranAioSetFile" (PTR, IN, I64) -> BOOL [IO];
        SetForm "_FortranAioSetForm" (PTR, IN, I64) -> BOOL [IO];
        SetPad "_FortranAioSetPad" (PTR, IN, I64) -> BOOL [IO];
        SetPosition "_FortranAioSetPosition" (PTR, IN, I64) -> BOOL [IO];
        SetRound "_FortranAioSetRound" (PTR, IN, I64) -> BOOL [IO];
        SetSign "_FortranAioSetSign" (PTR, IN, I64) -> BOOL [IO];
        SetStatus "_FortranAioSetStatus" (PTR, IN, I64) -> BOOL [IO];
        SetPos "_FortranAioSetPos" (PTR, I64) -> BOOL [IO];
        SetRec "_FortranAioSetRec" (PTR, I64) -> BOOL [IO];
        SetRecl "_FortranAioSetRecl" (PTR, I64) -> BOOL [IO];
        InputDescriptor "_FortranAioInputDescriptor" (PTR, DATA_OUT) -> BOOL [IO ANY_MEMORY];
        OutputDescriptor "_FortranAioOutputDescriptor" (PTR, DATA_IN) -> BOOL [IO ANY_MEMORY];
        InputDefined "_FortranAioInputDerivedType" (PTR, DATA_OUT, KEPT) -> BOOL [IO STATE ANY_MEMORY];
        OutputDefined "_FortranAioOutputDerivedType" (PTR, DATA_IN, KEPT) -> BOOL [IO STATE ANY_MEMORY];
        InputNamelist "_FortranAioInputNamelist" (PTR, KEPT) -> BOOL [IO ANY_MEMORY];
        OutputNamelist "_FortranAioOutputNamelist" (PTR, KEPT) -> BOOL [IO ANY_MEMORY];
        InquireCharacter "_FortranAioInquireCharacter" (PTR, I64, OUT, I64) -> BOOL [IO];
        InquireLogical "_FortranAioInquireLogical" (PTR, I64, OUT) -> BOOL [IO];
        InquireInteger "_FortranAioInquireInteger64" (PTR, I64, OUT, I32) -> BOOL [IO];
        InquirePendingId "_FortranAioInquirePendingId" (PTR, I32, OUT) -> BOOL [IO];
        GetAsynchronousId "_FortranAioGetAsynchronousId" (PTR) -> I32 [IO];
        GetNewUnit "_FortranAioGetNewUnit" (PTR, OUT, I32) -> BOOL [IO];
        GetSize "_FortranAioGetSize" (PTR) -> I64 [IO ANY_MEMORY];
        GetIoLength "_FortranAioGetIoLength" (PTR) -> I64 [IO];
        GetIoMsg "_FortranAioGetIoMsg" (PTR, OUT, I64) [IO ANY_MEMORY];
        EndIoStatement "_FortranAioEndIoStatement" (PTR) -> I32 [IO ANY_MEMORY];
    }

    OpenMp {
        OmpGetThreadNum "omp_get_thread_num" () -> I32 [QUERIES_THREAD];
        OmpGetNumThreads "omp_get_num_threads" () -> I32 [QUERIES_THREAD];
        OmpGetMaxThreads "omp_get_max_threads" () -> I32 [QUERIES_THREAD];
        OmpGetThreadLimit "omp_get_thread_limit" () -> I32 [QUERIES_THREAD];
        OmpGetNumProcs "omp_get_num_procs" () -> I32 [QUERIES_THREAD];
        OmpGetTeamNum "omp_get_team_num" () -> I32 [QUERIES_THREAD];
        OmpGetNumTeams "omp_get_num_teams" () -> I32 [QUERIES_THREAD];
        OmpGetMaxTeams "omp_get_max_teams" () -> I32 [QUERIES_THREAD];
        OmpGetLevel "omp_get_level" () -> I32 [QUERIES_THREAD];
        OmpGetActiveLevel "omp_get_active_level" () -> I32 [QUERIES_THREAD];
        OmpGetDeviceNum "omp_get_device_num" () -> I32 [QUERIES_THREAD];
        OmpInParallel "omp_in_parallel" () -> I32 [QUERIES_THREAD];
        OmpIsInitialDevice "omp_is_initial_device" () -> I32 [QUERIES_THREAD];
        OmpGetWtime "omp_get_wtime" () -> F64 [STATE];
        OmpInitAllocator "omp_init_allocator" (I64, I32, IN) -> I64 [HEAP STATE];
        OmpDestroyAllocator "omp_destroy_allocator" (I64) [HEAP STATE];
        OmpAlignedAlloc "omp_aligned_alloc" (I64, I64, I64) -> PTR [HEAP STATE];
        OmpFree "omp_free" (FREED, I64) [HEAP STATE];
    }

    Kmpc {
        // Where a thread may wait, it may also run tasks.
        GlobalThreadNumber "__kmpc_global_thread_num" (IN) -> I32 [QUERIES_THREAD];
        TeamBarrier "__kmpc_barrier" (IN, I32) [SYNCHRONISES ANY_MEMORY];
        CancelBarrier "__kmpc_cancel_barrier" (IN, I32) -> I32 [SYNCHRONISES ANY_MEMORY];
        Cancel "__kmpc_cancel" (IN, I32, I32) -> I32 [SYNCHRONISES ANY_MEMORY];
        CancellationPoint "__kmpc_cancellationpoint" (IN, I32, I32) -> I32 [SYNCHRONISES ANY_MEMORY];
        SetThreadLimit "__kmpc_set_thread_limit" (IN, I32, I32) [STATE];
        ErrorDirective "__kmpc_error" (IN, I32, IN) [IO];
        DoacrossInit "__kmpc_doacross_init" (IN, I32, I32, IN) [SYNCHRONISES];
        DoacrossWait "__kmpc_doacross_wait" (IN, I32, IN) [SYNCHRONISES ANY_MEMORY];
        DoacrossPost "__kmpc_doacross_post" (IN, I32, IN) [SYNCHRONISES ANY_MEMORY];
        DoacrossFinish "__kmpc_doacross_fini" (IN, I32) [SYNCHRONISES];
        AllocateTask "__kmpc_omp_task_alloc" (IN, I32, I32, I64, I64, KEPT) -> PTR [HEAP STATE];
        StartDependentTask "__kmpc_omp_task_with_deps"
            (IN, I32, PTR, I32, UPDATED, I32, UPDATED) -> I32 [SYNCHRONISES ANY_MEMORY];
        TaskReductionInit "__kmpc_taskred_init" (I32, I32, KEPT) -> PTR [STATE ANY_MEMORY];
        TaskReductionCopy "__kmpc_task_reduction_get_th_data" (I32, PTR, KEPT) -> PTR [QUERIES_THREAD ANY_MEMORY];
        TeamTaskReductionInit "__kmpc_taskred_modifier_init" (IN, I32, I32, I32, KEPT) -> PTR [SYNCHRONISES ANY_MEMORY];
        TeamTaskReductionFinish "__kmpc_task_reduction_modifier_fini" (IN, I32, I32) [SYNCHRONISES ANY_MEMORY];
    }

    Offload {
        NewMapList "fortile_maps" (KEPT, I64, I64, I64) -> PTR [HEAP STATE];
        AddMap "fortile_map" (PTR, KEPT, KEPT, I64, I64, I64, KEPT) [STATE];
        AddMapDimension "fortile_map_dimension" (PTR, I64, I64) [STATE];
        RunTarget "fortile_target" (PTR, KEPT) -> I64 [SYNCHRONISES STATE ANY_MEMORY];
        BeginData "fortile_data_begin" (PTR) [STATE ANY_MEMORY];
        DeviceAddress "fortile_data_address" (PTR, KEPT) -> PTR [STATE];
        EndData "fortile_data_end" (PTR) [STATE ANY_MEMORY];
        EnterData "fortile_enter_data" (PTR) [STATE ANY_MEMORY];
        ExitData "fortile_exit_data" (PTR) [STATE ANY_MEMORY];
        UpdateData "fortile_update" (PTR) [STATE ANY_MEMORY];
        Register "fortile_register" (KEPT) [STATE];
        NowaitFlags "fortile_nowait_flags" () -> I32 [STATE];
        StartProfile "fortile_profile_start" () [IO STATE];
        BeginNest "fortile_nest_begin" (F64, F64) [STATE];
        EndNest "fortile_nest_end" (KEPT) [IO STATE];
        IsCapturing "fortile_is_capturing" () -> I64 [STATE];
        CaptureInputs "fortile_capture_inputs" (UPDATED) -> I64 [IO STATE];
        CaptureOutputs "fortile_capture_outputs" () -> I64 [IO STATE];
        CaptureBytes "fortile_capture_write" (IN, I64) [IO];
        EndCapture "fortile_capture_end" () [IO STATE];
    }

    Gpu {
        GpuThread "gpu.thread" () -> I64 [QUERIES_THREAD];
        GpuThreads "gpu.threads" () -> I64 [QUERIES_THREAD];
        GpuGroup "gpu.group" () -> I64 [QUERIES_THREAD];
        GpuGroups "gpu.groups" () -> I64 [QUERIES_THREAD];
        /// How many adjacent threads can shuffle, if their group is made of whole such warps. One means that none can.
        GpuLanes "gpu.lanes" () -> I64 [];
        /// The value that the thread this many lanes on gives. The whole warp must make the call.
        GpuShuffle "gpu.shuffle" (I32, I32) -> I32 [SYNCHRONISES];
        /// Waits for the whole group, and lets it see its own writes.
        GpuBarrier "gpu.barrier" () [SYNCHRONISES ANY_MEMORY];
        /// Orders this thread's accesses for the whole device.
        GpuFence "gpu.fence" () [SYNCHRONISES ANY_MEMORY];
        /// Given a constant size, the address of that much memory that the group shares. A kernel calls it at most once.
        GpuShared "gpu.shared" (I64) -> PTR [QUERIES_THREAD];
        /// Stores the second integer at the address if the first is there, and returns what was there.
        GpuCompareAndSwap "gpu.compare_and_swap" (UPDATED, ALIKE, ALIKE) -> ALIKE [SYNCHRONISES];
        /// Adds a number at the address, and returns what was there.
        GpuAdd "gpu.add" (UPDATED, ALIKE) -> ALIKE [SYNCHRONISES];
        /// Whether an address is in memory that no other thread can reach, and that may have no atomic operations.
        GpuIsPrivate "gpu.is_private" (PTR) -> BOOL [];
    }

    Compiler {
        /// Does nothing, but no access moves across it, not even one through its argument.
        AliasBarrier "fortile.barrier" (KEPT) [ANY_MEMORY];
        /// Says where the variable with this number in `Module::debugging` is from now on, or its descriptor.
        Describe "fortile.describe" (I64, IN) [STATE];
        /// A buffer, or memory from the heap if that is smaller than the size. The rest is what `FatalError` takes.
        Reserve "fortile.reserve" (PTR, I64, IN, IN, I32) -> PTR [HEAP];
        /// Gives back what was reserved, unless it is the buffer.
        Release "fortile.release" (PTR, PTR) [HEAP];
        /// Whether the task that has just started is run only to free its memory, since it was cancelled.
        TaskIsDiscarded "fortile.task.is_discarded" () -> BOOL [STATE];
        /// Marks a deferred task whose work is to wait for a device.
        TaskWaitsForDevice "fortile.task.waits_for_device" () [STATE];
        /// Marks where a thread of a GPU gives up, until the last label of its function is made.
        GpuLeave "gpu.leave" () [NEVER_RETURNS];
    }
}
