//! What shows that a directive or a clause has an effect on the code.

use crate::samples::{source, without_directive};
use fortile_openmp::{ClauseKind, Leaf};

pub enum Proof {
    /// The code is not that of this program, which must be valid too.
    DiffersFrom(String),
    /// The code holds this text. It serves where the surroundings leave no other choice of clause.
    Shows(&'static str),
}

pub fn of_directive(leaf: Leaf, sample: &str) -> Proof {
    match leaf {
        // An `inscan` reduction needs its `scan`.
        Leaf::Scan => Proof::DiffersFrom(without_directive(sample).replace("inscan, ", "")),
        _ => Proof::DiffersFrom(without_directive(sample)),
    }
}

/// `others` are the clauses beside it in its sample.
pub fn of_clause(leaf: Leaf, kind: ClauseKind, others: &str) -> Proof {
    use ClauseKind::*;
    let in_its_place = |text: &str| Proof::DiffersFrom(source(leaf, Some(kind), &format!("{others} {text}")));
    match (leaf, kind) {
        (Leaf::Cancel | Leaf::CancellationPoint, Parallel) => Proof::Shows("cancellation_construct_type(parallel)"),
        (Leaf::Cancel | Leaf::CancellationPoint, Do) => Proof::Shows("cancellation_construct_type(loop)"),
        (Leaf::Cancel | Leaf::CancellationPoint, Sections) => Proof::Shows("cancellation_construct_type(sections)"),
        (Leaf::Cancel | Leaf::CancellationPoint, Taskgroup) => Proof::Shows("cancellation_construct_type(taskgroup)"),
        (Leaf::Atomic, Capture) => Proof::Shows("omp.atomic.capture"),
        (Leaf::Atomic, Compare) => Proof::Shows("llvm.icmp \"eq\" %arg"),
        (Leaf::Atomic, Read) => in_its_place("write"),
        (Leaf::Atomic, Write) => in_its_place("read"),
        (Leaf::Ordered, Depend) => in_its_place("depend(sink: i - 1)"),
        (Leaf::Ordered, Doacross) => in_its_place("doacross(sink: i - 1)"),
        (Leaf::Scan, Inclusive) => in_its_place("exclusive(x)"),
        (Leaf::Scan, Exclusive) => in_its_place("inclusive(x)"),
        (Leaf::Depobj, Depend) => in_its_place("depend(out: x)"),
        (Leaf::Depobj, Update) => in_its_place("update(out)"),
        (Leaf::Depobj, Destroy) | (Leaf::Ordered, Simd) => {
            Proof::DiffersFrom(without_directive(&source(leaf, Some(kind), "")))
        }
        (Leaf::Tile, Sizes) => in_its_place("sizes(4, 4)"),
        (Leaf::DeclareVariant, Match) => in_its_place("match(construct={parallel})"),
        (Leaf::DeclareTarget, Enter) => in_its_place("enter(spare)"),
        (Leaf::DeclareTarget, To) => in_its_place("to(spare)"),
        (Leaf::DeclareTarget, Link) => in_its_place("enter(table)"),
        (Leaf::Allocators, Allocate) => in_its_place("allocate(align(512): heap)"),
        _ => in_its_place(""),
    }
}
