//! The warnings that `-Wall` and `-std=` ask for, about a program that has been checked without error.

mod calls;
mod extensions;
mod precision;
mod revisions;
mod variables;

use fortile_analysis::{Summaries, statements};
use fortile_names::{Entity, EntityId, Names, Provenance};
use fortile_source::{Diagnostic, SourceMap};
use fortile_tree::{Procedure, Program, Stmt, Symbol};
use fortile_types::SymbolTable;

type Topic = fn(&Subject) -> Vec<Diagnostic>;

/// Each with the name that follows `-W` and `-Wno-`.
const TOPICS: [(&str, Topic); 7] = [
    ("unused-variable", variables::unused_locals),
    ("unused-dummy-argument", variables::unused_dummies),
    ("uninitialized", variables::unset),
    ("implicit-save", variables::saved_by_accident),
    ("conversion", precision::lossy_conversions),
    ("single-precision-literal", precision::short_literals),
    ("argument-mismatch", calls::disagreements),
];

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub names: &'a Names<'a>,
    pub program: &'a Program,
    pub summaries: &'a Summaries<'a>,
    pub table: &'a SymbolTable,
    pub sources: &'a SourceMap,
}

pub fn is_topic(name: &str) -> bool {
    TOPICS.iter().any(|topic| topic.0 == name)
}

/// `flags` are what follows each `-W`, in their order. One that names a topic counts for more than `all`.
/// `revision` is the year of the standard that the program is held to.
pub fn warnings(subject: &Subject, flags: &[String], revision: Option<u16>) -> Vec<Diagnostic> {
    let mut all =
        revision.map_or(Vec::new(), |year| [extensions::all(subject), revisions::later_than(subject, year)].concat());
    for (name, topic) in TOPICS {
        let own = flags.iter().rfind(|flag| flag.strip_prefix("no-").unwrap_or(flag) == name);
        if own.map_or(flags.iter().any(|flag| flag == "all"), |flag| flag == name) {
            all.extend(
                topic(subject)
                    .into_iter()
                    .map(|own| Diagnostic { message: format!("{} [-W{name}]", own.message), ..own }),
            );
        }
    }
    all.sort_by(|one, other| (one.span.start, &one.message).cmp(&(other.span.start, &other.message)));
    // Each entry has a copy of its procedure's body.
    all.dedup();
    all
}

impl<'a> Subject<'a> {
    /// Those that the file itself declares, each with its symbol.
    fn entities(&self) -> impl Iterator<Item = (EntityId, &'a Entity<'a>, &'a Symbol)> {
        let own = self.names.entities().filter(|(_, entity)| {
            self.names[entity.scope].provenance == Provenance::Source && entity.origin().is_none()
        });
        own.filter_map(|(id, entity)| Some((id, entity, &self.program.symbols[self.table.symbol(id)?])))
    }

    fn procedures(&self) -> impl Iterator<Item = &'a Procedure> {
        self.summaries.graph.procedures().map(|(_, procedure)| procedure)
    }

    fn statements(&self) -> Vec<&'a Stmt> {
        self.procedures().flat_map(|procedure| statements(&procedure.body)).collect()
    }
}
