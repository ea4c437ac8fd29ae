//! What compiled code and the offload runtime agree on. Objects outlive compilers, so a change here is a new `VERSION`,
//! and the runtime goes on reading the old ones. Every field of a record is one 64-bit word.

use std::ffi::{c_char, c_void};

pub const VERSION: u64 = 1;
/// Holds a pointer to the `Unit` of each object that has a device construct.
pub const UNITS_SECTION: &str = "fortile_units";
/// A kernel with more arguments takes one pointer to them all.
pub const MOST_DIRECT_ARGUMENTS: usize = 100;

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
    }

    /// What GPU code asks of the runtime.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    #[repr(transparent)]
    pub struct Needs: u64 {
        const HEAP = 1;
        /// It may leave a `Failure`.
        const STATUS = 1 << 1;
        /// It calls code of other units, and needs what they do.
        const OTHER_UNITS = 1 << 2;
        /// It runs only with its `most_threads`.
        const ALL_THREADS = 1 << 3;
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

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
pub enum SlotKind {
    /// A variable that every device has for the whole run.
    Resident,
    /// A variable that is on the device while it is mapped, or that another unit makes resident.
    Linked,
    Constant,
    /// Another unit, whose own table the word points at.
    Unit,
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
    /// After the region's arguments it takes its unit's table, the `Failure`, the heap, and each thread's bytes of that.
    pub kernel: *const c_char,
    pub needs: Needs,
    pub most_threads: usize,
    pub shared_bytes: usize,
    /// How many groups of this many threads have work, or zero if only the device can tell.
    pub groups: Option<unsafe extern "C" fn(arguments: *const u64, threads: usize) -> usize>,
}

/// Why a kernel stopped, in device memory.
#[derive(Default)]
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
