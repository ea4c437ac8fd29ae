//! What the optimiser tells its user about each nest.

use fortile_hir::Site;
use fortile_source::{Diagnostic, Severity};
use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Debug)]
pub struct NestReport {
    pub site: Site,
    pub outcome: Outcome,
    /// The isl schedule tree; empty if isl generated no loops.
    pub schedule: String,
    /// The isl AST as C; empty if isl generated no loops.
    pub ast: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Transformed(Vec<Change>),
    /// With the statement that is to blame.
    Kept(Reason, Site),
}

/// Loops are named by their index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// A thread walks its share of collapsed loops in rectangles.
    WalkedByRows,
    VersionedForUnitStride,
    Distributed,
    Inlined {
        procedure: String,
    },
    CalledInStrips {
        procedure: String,
    },
    Fused,
    FusedInto,
    Shrunk {
        array: String,
        rows: i64,
    },
    Columns {
        index: String,
    },
    Widened {
        arrays: usize,
    },
    /// Their columns are solved in work arrays.
    Copied {
        arrays: usize,
    },
    Packed {
        statements: usize,
    },
    Transposed {
        lanes: usize,
    },
    Flattened {
        short: String,
        long: String,
    },
    JumpedAhead,
    Listed,
    EndsApart,
    InPairs {
        numbers: usize,
    },
    Interleaved {
        index: String,
        rows: usize,
    },
    InVectors {
        lanes: usize,
        /// Whether some statements still run for one iteration after another.
        has_tail: bool,
    },
    Expanded {
        scalar: String,
    },
    Interchanged {
        innermost: String,
    },
    Tiled,
    TimeTiled {
        time: String,
    },
    Blocked {
        sequential: String,
    },
    Skewed {
        outer: String,
    },
    Product {
        rows: usize,
        columns: usize,
    },
    Vectorised {
        index: String,
        lanes: usize,
    },
    Jammed {
        index: String,
        copies: usize,
    },
    /// An inner loop joins those that the threads of a GPU share.
    Spread {
        index: String,
    },
    OnAdjacentThreads {
        index: String,
    },
    Staged {
        reads: usize,
    },
    InRegisters {
        rows: usize,
        columns: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Call,
    Directive,
    EarlyExit,
    Volatile,
    Threadprivate,
    UnknownMemory,
    BoundNotAffine,
    IndexUsedAfterwards,
    TooLarge,
    Race,
    DependsOnTeam,
    Dependence,
    ScalarNotPrivate,
    NoGain,
    OverBudget,
    IslFailed,
}

impl NestReport {
    pub(crate) fn new(site: Site, outcome: Outcome) -> NestReport {
        NestReport { site, outcome, schedule: String::new(), ast: String::new() }
    }

    pub(crate) fn is_reordering(&self) -> bool {
        let reorders =
            |change: &Change| matches!(change, Change::Columns { .. } | Change::Interleaved { .. } | Change::Fused);
        !self.schedule.is_empty()
            || matches!(&self.outcome, Outcome::Transformed(changes) if changes.iter().any(reorders))
    }

    pub fn remark(&self) -> Diagnostic {
        let remark = Diagnostic::new(Severity::Remark, self.site.span, self.outcome.to_string());
        match self.outcome {
            Outcome::Kept(_, blamed) if blamed != self.site => remark.with_note(blamed.span, "because of this"),
            Outcome::Kept(..) | Outcome::Transformed(_) => remark,
        }
    }
}

/// A nest that both the host and the CPU device run is reported once.
pub fn distinct(mut reports: Vec<NestReport>) -> Vec<NestReport> {
    let mut seen = HashSet::new();
    reports.retain(|report| seen.insert((report.site, report.outcome.clone())));
    reports
}

impl Outcome {
    pub fn is_transformed(&self) -> bool {
        matches!(self, Outcome::Transformed(_))
    }
}

impl From<fortile_isl::Error> for Reason {
    fn from(error: fortile_isl::Error) -> Reason {
        match error {
            fortile_isl::Error::OverBudget => Reason::OverBudget,
            fortile_isl::Error::Invalid => Reason::IslFailed,
        }
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Outcome::Transformed(changes) => {
                f.write_str(&changes.iter().map(Change::to_string).collect::<Vec<_>>().join("; "))
            }
            Outcome::Kept(reason, _) => write!(f, "loops kept: {reason}"),
        }
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Change::WalkedByRows => write!(f, "collapsed loops walked by rows"),
            Change::VersionedForUnitStride => write!(f, "versioned for contiguous arrays"),
            Change::Distributed => write!(f, "distributed"),
            Change::Fused => write!(f, "fused with the next nest"),
            Change::FusedInto => write!(f, "fused with the nest before"),
            Change::Inlined { procedure } => write!(f, "'{procedure}' inlined"),
            Change::CalledInStrips { procedure } => write!(f, "the vector version of '{procedure}' called"),
            Change::Shrunk { array, rows: 1 } => write!(f, "'{array}' shrunk to one row"),
            Change::Shrunk { array, rows } => write!(f, "'{array}' shrunk to {rows} rows"),
            Change::Columns { index } => write!(f, "one iteration of '{index}' in each lane"),
            Change::Widened { arrays: 1 } => write!(f, "one work array widened"),
            Change::Widened { arrays } => write!(f, "{arrays} work arrays widened"),
            Change::Copied { arrays: 1 } => write!(f, "the columns of one array copied in and out"),
            Change::Copied { arrays } => write!(f, "the columns of {arrays} arrays copied in and out"),
            Change::Packed { statements } => write!(f, "{statements} statements on adjacent rows packed in vectors"),
            Change::Transposed { lanes } => write!(f, "the records of {lanes} iterations transposed into vectors"),
            Change::Flattened { short, long } => write!(f, "loops '{short}' and '{long}' run as one"),
            Change::JumpedAhead => write!(f, "each lane jumps ahead in a congruential sequence"),
            Change::Listed => write!(f, "the iterations that update listed first"),
            Change::EndsApart => write!(f, "the iterations near the ends run apart"),
            Change::InPairs { numbers } => write!(f, "complex numbers kept whole in vectors of {numbers}"),
            Change::Interleaved { index, rows } => write!(f, "the sums of {rows} iterations of '{index}' interleaved"),
            Change::InVectors { lanes, has_tail } => {
                write!(
                    f,
                    "innermost loop run in {lanes} lanes{}",
                    if *has_tail { ", with its updates in order" } else { "" }
                )
            }
            Change::Expanded { scalar } => write!(f, "'{scalar}' expanded to an array"),
            Change::Interchanged { innermost } => write!(f, "'{innermost}' made the innermost loop"),
            Change::Tiled => write!(f, "tiled"),
            Change::TimeTiled { time } => write!(f, "tiled in time across '{time}'"),
            Change::Blocked { sequential } => write!(f, "blocked across '{sequential}'"),
            Change::Skewed { outer } => write!(f, "iterations of '{outer}' overlapped in a wavefront"),
            Change::Product { rows, columns } => write!(f, "packed product with a register tile of {rows} x {columns}"),
            Change::Vectorised { index, lanes } => write!(f, "outer loop '{index}' vectorised by {lanes}"),
            Change::Jammed { index, copies } => write!(f, "'{index}' unrolled and jammed by {copies}"),
            Change::Spread { index } => write!(f, "'{index}' shared among the threads too"),
            Change::OnAdjacentThreads { index } => write!(f, "'{index}' on adjacent threads"),
            Change::Staged { reads } => write!(f, "tiles of {reads} reads staged in shared memory"),
            Change::InRegisters { rows, columns } => write!(f, "product with a register tile of {rows} x {columns}"),
        }
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Reason::Call => "the nest calls a procedure",
            Reason::Directive => "a directive fixes the order or the thread of its iterations",
            Reason::EarlyExit => "a jump leaves the nest",
            Reason::Volatile => "the nest uses volatile data",
            Reason::Threadprivate => "the nest uses threadprivate data",
            Reason::UnknownMemory => "an access may overlap anything",
            Reason::BoundNotAffine => "a bound or step is not affine",
            Reason::IndexUsedAfterwards => "an index is used after its loop",
            Reason::TooLarge => "the nest is too large to model",
            Reason::Race => "iterations that run on different threads may depend on each other",
            Reason::DependsOnTeam => "the result may depend on the number of threads",
            Reason::Dependence => "a dependence forbids the better order",
            Reason::ScalarNotPrivate => "a scalar carries a value that the better order would lose",
            Reason::NoGain => "no other order is expected to be faster",
            Reason::OverBudget => "the analysis ran over its budget",
            Reason::IslFailed => "isl could not handle the nest",
        })
    }
}
