//! The warnings that `-Wall` and `-std=` ask for, about a program that has been checked without error.

mod calls;
mod extensions;
mod precision;
mod variables;

use fortile_analysis::Summaries;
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
    pub table: &'a SymbolTable,
    pub sources: &'a SourceMap,
}

pub fn is_topic(name: &str) -> bool {
    TOPICS.iter().any(|topic| topic.0 == name)
}

/// `flags` are what follows each `-W`, in their order. One that names a topic counts for more than `all`.
pub fn warnings(subject: &Subject, flags: &[String], reports_extensions: bool) -> Vec<Diagnostic> {
    let mut all = if reports_extensions { extensions::all(subject) } else { Vec::new() };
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
        self.program.procedures.iter().flat_map(|outer| [outer].into_iter().chain(&outer.internal))
    }

    fn statements(&self) -> Vec<&'a Stmt> {
        let mut all = Vec::new();
        self.procedures()
            .flat_map(|procedure| &procedure.body)
            .for_each(|statement| statement.walk(&mut |inner| all.push(inner)));
        all
    }

    fn summaries(&self) -> Summaries<'a> {
        Summaries::of(self.program)
    }
}
