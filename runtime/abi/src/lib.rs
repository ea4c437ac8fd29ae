//! What compiled code and the offload runtime agree on. Objects outlive compilers, so a change here is a new `VERSION`,
//! and the runtime goes on reading the old ones. Every field of a record is one 64-bit word.

use std::ffi::{c_char, c_void};

pub const VERSION: u64 = 2;
/// Holds a pointer to the `Unit` of each object that has a device construct. One with device code also registers itself.
pub const UNITS_SECTION: &str = "fortile_units";
/// A kernel with more arguments takes one pointer to them all.
pub const MOST_DIRECT_ARGUMENTS: usize = 100;
/// Of what one kernel prints, with its `Record`s.
pub const OUTPUT_BYTES: usize = 64 << 20;
/// Of one group's part of one reduced number.
pub const PARTIAL_BYTES: usize = 16;
pub const MOST_JOINT_REDUCTIONS: usize = 8;

bitflags::bitflags! {
    /// Kinds of device code.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    #[repr(transparent)]
    pub struct Kinds: u64 {
        const CPU = 1;
        const SPIRV = 2;
        const PTX = 4;
        const GPU = Self::SPIRV.bits() | Self::PTX.bits();
    }

    /// What an entry of a list of maps asks for.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    #[repr(transparent)]
    pub struct Map: u64 {
        const TO = 1;
        const FROM = 1 << 1;
        const ALWAYS = 1 << 2;
        const DELETE = 1 << 3;
        const PRESENT = 1 << 4;
        const IMPLICIT = 1 << 5;
        /// Only keeps room for a structure, parts of which other entries map.
        const PARTIAL = 1 << 6;
        /// A descriptor, which holds no reference to a larger mapping around it.
        const DESCRIPTOR = 1 << 7;
        /// Points the device's copy of this descriptor, if there is one, at the device's data.
        const ATTACH = 1 << 8;
        /// Passes the device address that corresponds to the base.
        const ADDRESS = 1 << 9;
        /// Passes the base as it is.
        const LITERAL = 1 << 10;
        /// The base is another list, whose entries take the place of this one.
        const LIST = 1 << 11;
        /// The region leaves the data as it is, so only what another construct has done could need copying back.
        const UNCHANGED = 1 << 12;
    }

    /// What GPU code asks of the runtime.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    #[repr(transparent)]
    pub struct Needs: u64 {
        /// It takes an unknown amount from its thread's arena.
        const HEAP = 1;
        /// It may leave a `Failure`.
        const STATUS = 1 << 1;
        /// It calls code of other units, and needs what they do.
        const OTHER_UNITS = 1 << 2;
        /// It runs only with its `most_threads`.
        const ALL_THREADS = 1 << 3;
        /// It runs only with as many threads as its limit names.
        const THREAD_LIMIT = 1 << 4;
        /// It takes an unknown amount from its thread's column.
        const COLUMNS = 1 << 5;
        const OUTPUT = 1 << 6;
        /// Each group has a cost of its own, so there should be no more than can run at once.
        const REDUCTION = 1 << 7;
        /// That cost is high.
        const ARRAY_REDUCTION = 1 << 8;
    }
}

/// Adds the entries for the parts of one structure to a list.
pub type Mapper = unsafe extern "C" fn(list: *mut c_void, element: usize);

/// The device code of one source file.
#[repr(C)]
pub struct Unit {
    pub version: u64,
    pub file: *const c_char,
    pub kinds: Kinds,
    /// Not zero under `requires unified_shared_memory`.
    pub shares_memory: u64,
    /// Of its procedures.
    pub needs: Needs,
    pub slots: *const Slot,
    pub slot_count: usize,
    /// A word for each slot, which the CPU device's code reads.
    pub cpu_table: *mut usize,
    pub spirv: *const u8,
    pub spirv_bytes: usize,
    pub ptx: *const c_char,
    /// The lowest compute capability that runs the PTX, times ten.
    pub capability: u64,
}

/// The bytes that each thread of a GPU is known to need.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Footprint {
    pub frame: usize,
    /// On the heap, in one piece.
    pub arena: usize,
    /// On the heap, with its words in turn with those of the group's other threads.
    pub column: usize,
}

/// What follows a `Unit` from version 2 on.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct UnitTail {
    pub procedures: Footprint,
}

/// A procedure that other units may call. In version 1 it has only its first word.
#[repr(C)]
pub struct Procedure {
    pub unit: &'static Unit,
    pub name: *const c_char,
    /// This many pointers follow, to the procedures of other units that it leads to.
    pub callee_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
pub enum SlotKind {
    /// A variable that every device has for the whole run.
    Resident,
    /// A variable that is on the device while it is mapped, or that another unit makes resident.
    Linked,
    Constant,
    /// A `Procedure` of another unit. The word points at that unit's table.
    Unit,
    /// The tables of a type, which device code knows by the host's address and never reads.
    Type,
}

/// Something static that device code reaches through its unit's table of addresses.
#[repr(C)]
pub struct Slot {
    pub kind: SlotKind,
    pub host: usize,
    pub bytes: usize,
    pub name: *const c_char,
    /// The first bytes of a resident variable's initial value; the rest are zero.
    pub image: *const u8,
    pub image_bytes: usize,
}

/// A `target` region. Its last two arguments are its number of teams and its thread limit, each zero if not given.
#[repr(C)]
pub struct Region {
    pub unit: *const Unit,
    pub cpu: Option<unsafe extern "C" fn(arguments: *const u64)>,
    /// After the region's arguments it takes its unit's table, the `Control`, the arenas, and the bytes of each.
    pub kernel: *const c_char,
    pub needs: Needs,
    pub most_threads: usize,
    pub shared_bytes: usize,
    /// How many groups of this many threads have work, or zero if only the device can tell.
    pub groups: Option<unsafe extern "C" fn(arguments: *const u64, threads: usize) -> usize>,
}

/// What follows a `Region` from version 2 on.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RegionTail {
    pub footprint: Footprint,
    /// Adds the bytes that depend on the arguments.
    pub add_footprint: Option<unsafe extern "C" fn(arguments: *const u64, footprint: *mut Footprint)>,
    /// How many numbers each group would like to leave for the last one to combine.
    pub partials: usize,
}

/// What all the threads of one launch share, in device memory. Code of version 1 knows only the `Failure`.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Control {
    pub failure: Failure,
    /// A word for each thread, with the bytes of its column that are in use. All are zero between kernels.
    pub column_tops: usize,
    pub columns: usize,
    pub column_bytes: usize,
    /// Starts with a word that counts the bytes of the records after it, even of those that found no room.
    pub output: usize,
    pub partials: usize,
    /// How many there is room for, for each group.
    pub partial_count: usize,
    /// For each construct that leaves partials, the groups that have done so. The last sets it back to zero.
    pub finished_groups: [usize; MOST_JOINT_REDUCTIONS],
    pub device_number: usize,
}

/// One step of an output statement, which the host takes when the kernel has ended. Its bytes follow, padded to a word.
#[repr(C)]
pub struct Record {
    /// A `Step`.
    pub step: u64,
    /// The same for all the steps of one statement.
    pub statement: u64,
    pub number: i64,
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
pub enum Step {
    /// These three have the unit for their number, and `Formatted` has the format for its bytes.
    Listed = 1,
    Formatted,
    Flush,
    Advance,
    /// Its number is the length of each element, above a byte with the descriptor's code for their type.
    Items,
    End,
}

/// Why a kernel stopped.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Failure {
    /// Zero while all is well.
    pub message: u64,
    pub message_bytes: u64,
    pub exit_status: i64,
}

/// What a profiled program knows of one nest. Each string ends in a zero byte.
#[repr(C)]
pub struct Nest {
    /// `NEST_VERSION`; a runtime leaves out the nests of a version that it does not know.
    pub version: u64,
    /// Both as JSON.
    pub name: *const std::ffi::c_char,
    pub fields: *const std::ffi::c_char,
    pub key: *const std::ffi::c_char,
    /// The source of a program that runs it alone, or null.
    pub replay: *const std::ffi::c_char,
    pub captures: std::sync::atomic::AtomicU64,
}

pub const NEST_VERSION: u64 = 1;
