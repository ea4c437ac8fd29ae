//! The functions that stand for what only a GPU has. Code for one calls nothing else that it does not define.

/// These four give a 64-bit number.
pub const THREAD: &str = "gpu.thread";
pub const THREADS: &str = "gpu.threads";
pub const GROUP: &str = "gpu.group";
pub const GROUPS: &str = "gpu.groups";
/// Waits for the whole group, and lets it see its own writes.
pub const BARRIER: &str = "gpu.barrier";
/// Orders this thread's accesses for the whole device.
pub const FENCE: &str = "gpu.fence";
/// Given a constant size, the address of that much memory that the group shares. A kernel calls it at most once.
pub const SHARED: &str = "gpu.shared";
/// Given an address and two integers, stores the second if the first is there, and returns what was there.
pub const COMPARE_AND_SWAP: &str = "gpu.compare_and_swap";
/// Given an address and a number, adds the number there, and returns what was there.
pub const ADD: &str = "gpu.add";
/// Whether an address is in memory that no other thread can reach, and that may have no atomic operations.
pub const IS_PRIVATE: &str = "gpu.is_private";

/// The functions of `Op::Math` that every GPU has.
pub const MATH: &str = "abs acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh ctlz ctpop cttz erf erfc exp \
    expect fabs floor fma hypot lgamma log log10 pow powi round sin sinh sqrt tan tanh tgamma trunc";
