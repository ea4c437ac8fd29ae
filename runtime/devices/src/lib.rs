//! The devices that target regions run on: their memory, and the launching of kernels.

mod cpu;

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Cuda,
    OpenCl,
    Cpu,
}

#[derive(Debug)]
pub enum Error {
    OutOfMemory,
    /// What the driver refused, and why.
    Driver(String),
}

impl Display for Error {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Error::OutOfMemory => f.write_str("out of device memory"),
            Error::Driver(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

/// Every method has finished its work when it returns. Addresses may point into the middle of an allocation, except
/// the one that is freed.
pub trait Device: Send + Sync {
    fn kind(&self) -> Kind;
    fn name(&self) -> String;
    /// Aligned to at least 64 bytes, and never null, even for no bytes.
    fn allocate(&self, bytes: usize) -> Result<usize, Error>;
    fn free(&self, address: usize) -> Result<(), Error>;
    fn upload(&self, address: usize, bytes: &[u8]) -> Result<(), Error>;
    fn download(&self, address: usize, bytes: &mut [u8]) -> Result<(), Error>;
}

/// The usable devices of one kind: none, and no message, where the kind's library is absent.
pub fn discover(kind: Kind) -> Vec<Box<dyn Device>> {
    match kind {
        Kind::Cpu => vec![Box::new(cpu::Cpu::default())],
        Kind::Cuda | Kind::OpenCl => Vec::new(),
    }
}

/// One run of one region. A launcher gets its address and hands that back to the entry points.
pub struct Session<'a> {
    pub device: &'a dyn Device,
    pub device_number: i32,
    /// The region's `file:line`.
    pub place: &'a str,
    /// Whether each launch is described on the standard error stream.
    pub logs: bool,
    /// 0 if there is none.
    pub thread_limit: i32,
    /// From the host address of a declare-target variable to its device address.
    pub resolve: &'a dyn Fn(usize) -> Option<usize>,
}
