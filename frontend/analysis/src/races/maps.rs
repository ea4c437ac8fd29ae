//! Finds reads, on the host or on a device, of a variable that only the other side has set.

use crate::{Summaries, statements};
use fortile_openmp::{MapModifier, MapType, Terms};
use fortile_source::{Diagnostic, Span};
use fortile_tree::effects::{Actions, Conduct, Effect};
use fortile_tree::omp::{Clause, ClauseKind, Construct, Leaf};
use fortile_tree::{Attrs, Expr, Procedure, Stmt, StmtKind, SymbolId};
use std::collections::BTreeSet;

pub fn check(summaries: &Summaries) -> Vec<Diagnostic> {
    let program = summaries.program;
    if program.requirements.iter().any(|(kind, _)| *kind == ClauseKind::UnifiedSharedMemory) {
        return Vec::new();
    }
    let mut warnings = Vec::new();
    for (_, procedure) in summaries.graph.procedures() {
        for variable in mapped_locals(summaries, procedure) {
            let mut copies =
                Copies { summaries, variable, set: [None; 2], references: 0, mapped: Span::default(), is_sure: true };
            warnings.extend(copies.block(&procedure.body, HOST).err().flatten());
        }
    }
    warnings
}

/// Those that no caller can have mapped or set, and that have no other name.
fn mapped_locals(summaries: &Summaries, procedure: &Procedure) -> BTreeSet<SymbolId> {
    let constructs = statements(&procedure.body)
        .into_iter()
        .filter_map(|inner| if let StmtKind::Omp(own) = &inner.kind { Some(own) } else { None });
    let maps = constructs.flat_map(|construct| &construct.clauses).filter(|clause| clause.kind() == ClauseKind::Map);
    let is_local = |&variable: &SymbolId| {
        let symbol = &summaries.program.symbols[variable];
        let is_reachable = Attrs::DUMMY
            | Attrs::POINTER
            | Attrs::TARGET
            | Attrs::CAPTURED
            | Attrs::EQUIVALENCED
            | Attrs::COMMON
            | Attrs::ON_DEVICE;
        let is_fresh =
            !summaries.program.has_initial_value(variable) && (procedure.is_main || !symbol.has(Attrs::SAVE));
        procedure.variables.contains(&variable)
            && !symbol.has(is_reachable)
            && is_fresh
            && symbol.data_type().is_plain()
    };
    maps.flat_map(|clause| &clause.items).filter_map(Expr::root).filter(is_local).collect()
}

const HOST: usize = 0;
const DEVICE: usize = 1;

/// The error ends the search, with a warning or because the variable can no longer be followed.
type Followed = Result<(), Option<Diagnostic>>;

struct Copies<'a, 's> {
    summaries: &'s Summaries<'a>,
    variable: SymbolId,
    /// For each side, a statement that may have given its copy a value.
    set: [Option<Span>; 2],
    references: usize,
    /// The last clause that made or freed the device's copy.
    mapped: Span,
    is_sure: bool,
}

impl<'a> Copies<'a, '_> {
    fn block(&mut self, block: &'a [Stmt], side: usize) -> Followed {
        block.iter().try_for_each(|statement| self.statement(statement, side))
    }

    fn statement(&mut self, statement: &'a Stmt, side: usize) -> Followed {
        if let StmtKind::Omp(construct) = &statement.kind
            && let Some(inner) = self.side_of(construct, side)
        {
            return self.transfers(construct, inner);
        }
        let (mut is_passed, mut may_offload) = (false, false);
        for effect in self.summaries.effects().of_statement(statement) {
            match effect {
                Effect::Uses(used) if used.symbol() == Some(self.variable) => {
                    is_passed = true;
                    let is_read = used.actions == Actions::READ && used.is_certain;
                    if let (true, None, Some(setter)) = (is_read && self.is_sure, self.set[side], self.set[1 - side]) {
                        return Err(Some(self.warning(used.span(), side, setter)));
                    }
                    let is_filled = matches!(&statement.kind, StmtKind::Allocate(own) if own.copies_model);
                    if used.actions.contains(Actions::WRITE) || (is_filled && used.may_change()) {
                        self.set[side] = Some(used.span());
                    }
                }
                Effect::Aliases(_, selector) if selector.root() == Some(self.variable) => return Err(None),
                Effect::Calls(call) => may_offload |= self.summaries.of_call(call).conduct.contains(Conduct::OFFLOAD),
                _ => {}
            }
        }
        let is_copied =
            matches!(&statement.kind, StmtKind::Omp(own) if own.privatised().any(|copy| copy == self.variable));
        if is_passed && may_offload && side == HOST {
            return Err(None);
        }
        let was_sure = self.is_sure;
        self.is_sure &= !matches!(statement.kind, StmtKind::If(_) | StmtKind::Select(..) | StmtKind::Where(_));
        statement.blocks().into_iter().filter(|_| !is_copied).try_for_each(|inner| self.block(inner, side))?;
        self.is_sure = was_sure
            && !statements(std::slice::from_ref(statement))
                .iter()
                .any(|inner| inner.jump_targets().contains(&fortile_tree::RETURN_LABEL));
        Ok(())
    }

    /// Where the body of a construct that may move data runs.
    fn side_of(&self, construct: &Construct, side: usize) -> Option<usize> {
        match construct.leaf {
            Leaf::Target => Some(DEVICE),
            Leaf::TargetData | Leaf::TargetEnterData | Leaf::TargetExitData | Leaf::TargetUpdate => Some(side),
            _ => None,
        }
    }

    fn transfers(&mut self, construct: &'a Construct, inner: usize) -> Followed {
        let own: Vec<&Clause> = construct.clauses.iter().filter(|clause| clause.names(self.variable)).collect();
        let is_optional =
            construct.clauses.iter().any(|clause| matches!(clause.kind(), ClauseKind::If | ClauseKind::Device));
        let clause = match own[..] {
            [] if inner == DEVICE => return Ok(()),
            [] => return self.block(&construct.body, inner),
            [only] if self.is_sure && !is_optional => only,
            _ => return Err(None),
        };
        let (to, from, always) = match &clause.terms {
            Terms::Map(mapping) => {
                let kind = mapping.map_type.unwrap_or(MapType::Tofrom);
                if kind == MapType::Delete {
                    self.references = self.references.min(1);
                }
                let [to, from] = [MapType::To, MapType::From].map(|way| kind == way || kind == MapType::Tofrom);
                (to, from, mapping.modifiers.contains(&MapModifier::Always))
            }
            Terms::To(_) => (true, false, true),
            Terms::From(_) => (false, true, true),
            _ => return Err(None),
        };
        if construct.leaf != Leaf::TargetExitData {
            self.references += 1;
            self.copy(to && (always || self.references == 1), DEVICE);
            self.mapped = if self.references == 1 { clause.span } else { self.mapped };
        }
        self.block(&construct.body, inner)?;
        if construct.leaf != Leaf::TargetEnterData {
            self.copy(from && (always || self.references == 1), HOST);
            self.references = self.references.saturating_sub(1);
        }
        Ok(())
    }

    fn copy(&mut self, happens: bool, to: usize) {
        if happens {
            self.set[to] = self.set[to].or(self.set[1 - to]);
        }
    }

    fn warning(&self, read: Span, side: usize, setter: Span) -> Diagnostic {
        let name = &self.summaries.program.symbols[self.variable].name;
        let [reader, other] = [side, 1 - side].map(|side| ["the host", "the device"][side]);
        let way = ["from", "to"][side];
        let help = match self.references > side {
            true => format!("copy it with 'target update {way}({name})' before this"),
            false => format!("map it with '{way}' or 'tofrom'"),
        };
        Diagnostic::warning(read, format!("{reader} reads '{name}', which only {other} has set"))
            .with_note(setter, format!("{other} sets it here"))
            .with_note(self.mapped, "this gives the device a copy of its own")
            .with_help(help)
    }
}
