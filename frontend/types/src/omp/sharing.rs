//! Applies the implicit data-sharing and mapping rules, by adding the clauses that they stand for.

use super::*;
use crate::analyser::Analyser;
use fortile_source::Diagnostic;
use indexmap::IndexMap;
use std::collections::HashSet;

type Uses = IndexMap<SymbolId, Span>;

/// What the constructs around a statement have settled.
#[derive(Clone, Default)]
struct Context {
    in_team: bool,
    private: HashSet<SymbolId>,
    /// Whether the next construct shares its loop, and its data, with the one around it.
    shares_loop: bool,
    /// The scalars that the loop of a `target` construct uses as scratch.
    scratch: HashSet<SymbolId>,
}

fn has_own_environment(leaf: Leaf) -> bool {
    matches!(leaf, Leaf::Parallel | Leaf::Teams | Leaf::Task | Leaf::Taskloop | Leaf::Target)
}

fn category(symbol: &Symbol) -> &'static str {
    match () {
        _ if symbol.has(Attrs::POINTER) => "pointer",
        _ if symbol.has(Attrs::ALLOCATABLE) => "allocatable",
        _ if symbol.shape.rank() == 0 && symbol.data_type().is_plain() => "scalar",
        _ => "aggregate",
    }
}

/// Whether the region is one loop, each iteration of which sets the scalar before it uses it. Programs written for
/// GPUs leave out `private` there. The value never comes back, so a copy for each thread only removes their race.
fn is_scratch(construct: &Construct, id: SymbolId) -> bool {
    let mentions = |statement: &Stmt| statement.expressions().iter().any(|part| part.mentions(id));
    if let [only @ Stmt { kind: StmtKind::Omp(inner), .. }] = &construct.body[..] {
        return !mentions(only) && is_scratch(inner, id);
    }
    let loops = construct.loops();
    let Some(&(_, mut body)) = loops.last() else { return false };
    while let [Stmt { kind: StmtKind::Do(_, inner), .. }] = body {
        body = inner;
    }
    let (mut users, mut is_plain) = (Vec::new(), true);
    construct.body.iter().for_each(|statement| {
        statement.walk(&mut |inner| {
            users.extend(mentions(inner).then_some(inner));
            is_plain &= !matches!(inner.kind, StmtKind::Omp(_) | StmtKind::Goto(_));
        })
    });
    let first = users.first().filter(|&&first| is_plain && body.iter().any(|statement| std::ptr::eq(statement, first)));
    first.is_some_and(|first| matches!(&first.kind, StmtKind::Assign(target, value) if target.as_symbol() == Some(id) && !value.mentions(id)))
}

/// What `defaultmap` says of a variable.
fn default_map<'c>(target: &'c Construct, symbol: &Symbol) -> &'c str {
    let mut rules = target.clauses.iter().filter(|clause| clause.kind == ClauseKind::Defaultmap);
    rules.find(|rule| rule.says(category(symbol)) || rule.says("all")).map_or("default", |rule| &rule.words[0])
}

impl Analyser<'_> {
    pub(crate) fn settle_sharing(&mut self, body: &mut [Stmt]) {
        self.settle_block(body, &Context::default());
    }

    fn settle_block(&mut self, block: &mut [Stmt], context: &Context) {
        for statement in block {
            let mut inner = std::borrow::Cow::Borrowed(context);
            match &mut statement.kind {
                StmtKind::Omp(construct) => inner = std::borrow::Cow::Owned(self.settle(construct, context)),
                StmtKind::Block(locals, _) if context.in_team => {
                    inner.to_mut().private.extend(locals.iter().filter(|&&id| !self.symbol(id).has(Attrs::SAVE)))
                }
                _ => {}
            }
            statement.blocks_mut().into_iter().for_each(|block| self.settle_block(block, &inner));
        }
    }

    /// Returns the context of the construct's body.
    fn settle(&mut self, construct: &mut Construct, outer: &Context) -> Context {
        let indices: Vec<SymbolId> = construct.loops().iter().map(|found| found.0.variable).collect();
        let is_listed = |construct: &Construct, id: SymbolId| {
            use ClauseKind::*;
            construct.clauses.iter().any(|clause| {
                clause.names(id)
                    && (clause.privatises() || matches!(clause.kind, Shared | Map | IsDevicePtr | HasDeviceAddr))
            })
        };
        let mut added: Vec<(ClauseKind, SymbolId)> = Vec::new();
        let mut scratch = outer.scratch.clone();
        let keeps_last_index = std::iter::successors(Some(&*construct), |outer| outer.wrapped())
            .any(|leaf| matches!(leaf.leaf, Leaf::Simd | Leaf::Loop));
        for &index in indices.iter().filter(|&&index| !outer.shares_loop && !is_listed(construct, index)) {
            added.push((if keeps_last_index { ClauseKind::Lastprivate } else { ClauseKind::Private }, index));
        }
        if has_own_environment(construct.leaf) {
            let (mut uses, mut sequential) = (Uses::new(), HashSet::new());
            self.gather_uses(&construct.body, &mut uses);
            sequential_indices(&construct.body, &mut sequential);
            let (mut unlisted, mut in_iterations) = (Vec::new(), Uses::new());
            construct
                .loops()
                .last()
                .into_iter()
                .for_each(|innermost| self.gather_uses(innermost.1, &mut in_iterations));
            for (id, span) in uses {
                let symbol = self.symbol(id);
                if self.maps_only_targets_of(construct, id) {
                    added.push((ClauseKind::Map, id));
                }
                if is_listed(construct, id) || indices.contains(&id) || symbol.has(Attrs::THREADPRIVATE) {
                    continue;
                }
                match self.implicit_attribute(construct, id, sequential.contains(&id), outer) {
                    Some(kind) => added.push((kind, id)),
                    // The bounds of a task loop are evaluated before its tasks exist.
                    None if construct.leaf == Leaf::Taskloop && !in_iterations.contains_key(&id) => {
                        added.push((ClauseKind::Firstprivate, id))
                    }
                    None => unlisted.push((id, span)),
                }
            }
            self.report_unlisted(construct, &unlisted);
            if construct.leaf == Leaf::Target {
                let copied = added.iter().filter(|entry| entry.0 == ClauseKind::Firstprivate).map(|entry| entry.1);
                scratch =
                    copied.filter(|&id| category(self.symbol(id)) == "scalar" && is_scratch(construct, id)).collect();
            }
        }
        for kind in [ClauseKind::Private, ClauseKind::Firstprivate, ClauseKind::Lastprivate] {
            let own = added.iter().filter(|entry| entry.0 == kind);
            let items: Vec<Expr> = own.map(|entry| self.symbol_expr(entry.1, construct.span)).collect();
            let clause = Clause { items, words: vec!["implicit".into()], ..Clause::new(kind, construct.span) };
            construct.clauses.extend(Some(clause).filter(|clause| !clause.items.is_empty()));
        }
        for (_, id) in added.into_iter().filter(|entry| entry.0 == ClauseKind::Map) {
            let words = match default_map(construct, self.symbol(id)) {
                _ if self.symbol(id).has(Attrs::ON_DEVICE) => "tofrom implicit".into(),
                "present" => "alloc present implicit".into(),
                given @ ("alloc" | "to" | "from") => format!("{given} implicit"),
                _ => "tofrom implicit".into(),
            };
            construct.clauses.push(Clause {
                items: vec![self.symbol_expr(id, construct.span)],
                words: words.split(' ').map(String::from).collect(),
                mappers: self.default_mappers(),
                ..Clause::new(ClauseKind::Map, construct.span)
            });
        }
        let starts_team = matches!(construct.leaf, Leaf::Parallel | Leaf::Teams);
        let mut inner = if starts_team { Context { in_team: true, ..Context::default() } } else { outer.clone() };
        (inner.shares_loop, inner.scratch) = (construct.wrapped().is_some(), scratch);
        inner.private.extend(
            construct
                .clauses
                .iter()
                .filter(|clause| clause.privatises())
                .flat_map(|clause| &clause.items)
                .filter_map(Expr::root),
        );
        inner
    }

    /// Whether a structure is named only to map what its pointers point at. Its other components are mapped as usual.
    fn maps_only_targets_of(&self, construct: &Construct, id: SymbolId) -> bool {
        let is_behind_pointer =
            |item: &Expr| item.path().any(|part| part != id && self.symbol(part).has(Attrs::POINTER));
        let clauses = construct.clauses.iter().filter(|clause| clause.kind == ClauseKind::Map);
        let mut items = clauses.flat_map(Clause::locators).filter(|item| item.root() == Some(id)).peekable();
        items.peek().is_some() && items.all(is_behind_pointer) && !self.program.owns_memory(self.symbol(id).data_type())
    }

    /// `None` if the variable had to be listed.
    fn implicit_attribute(
        &self,
        construct: &Construct,
        id: SymbolId,
        is_loop_index: bool,
        outer: &Context,
    ) -> Option<ClauseKind> {
        let symbol = self.symbol(id);
        if construct.leaf == Leaf::Target {
            return match default_map(construct, symbol) {
                _ if symbol.has(Attrs::ASSOCIATE | Attrs::ON_DEVICE) => Some(ClauseKind::Map),
                "none" if !is_loop_index => None,
                "firstprivate" => Some(ClauseKind::Firstprivate),
                "default" | "none" if category(symbol) == "scalar" && !symbol.has(Attrs::TARGET) => {
                    Some(ClauseKind::Firstprivate)
                }
                _ => Some(ClauseKind::Map),
            };
        }
        let is_static =
            symbol.has(Attrs::SAVE | Attrs::MODULE | Attrs::COMMON) || self.scopes[self.owners[&id]].saves_all;
        Some(match construct.clause(ClauseKind::Default).map(|clause| clause.words[0].as_str()) {
            _ if is_loop_index => ClauseKind::Private,
            _ if symbol.has(Attrs::ASSOCIATE) || symbol.shape.is_assumed_size() => ClauseKind::Shared,
            Some("none") => return None,
            Some("private") => ClauseKind::Private,
            None if outer.scratch.contains(&id) => ClauseKind::Private,
            Some("firstprivate") => ClauseKind::Firstprivate,
            None if matches!(construct.leaf, Leaf::Task | Leaf::Taskloop)
                && (outer.private.contains(&id) || !(outer.in_team || is_static)) =>
            {
                ClauseKind::Firstprivate
            }
            _ => ClauseKind::Shared,
        })
    }

    fn report_unlisted(&mut self, construct: &Construct, unlisted: &[(SymbolId, Span)]) {
        let Some(clause) = construct.clauses.iter().find(|clause| clause.says("none") && !unlisted.is_empty()) else {
            return;
        };
        let names: Vec<&str> = unlisted.iter().map(|entry| self.symbol(entry.0).name.as_str()).collect();
        let error = Diagnostic::error(
            clause.span,
            format!("{}(none) needs a clause for: {}", clause.kind.name(), names.join(", ")),
        );
        let error = unlisted
            .iter()
            .zip(&names)
            .fold(error, |error, (entry, name)| error.with_note(entry.1, format!("'{name}' is used here")));
        self.diagnostics.push(error);
    }

    /// The variables from outside `block` that it refers to.
    fn gather_uses(&self, block: &[Stmt], uses: &mut Uses) {
        for statement in block {
            let (mut inner, mut own) = (Uses::new(), Vec::new());
            let mut expressions = statement.expressions();
            statement.blocks().into_iter().for_each(|block| self.gather_uses(block, &mut inner));
            match &statement.kind {
                StmtKind::Do(control, _) => drop(inner.insert(control.variable, control.span)),
                StmtKind::Forall(loops, ..) => own.extend(loops.iter().map(|control| control.variable)),
                StmtKind::Associate(names, _) => own.extend(names.iter().map(|name| name.0)),
                StmtKind::Block(locals, _) => {
                    own.extend(locals);
                    expressions.extend(locals.iter().flat_map(|&local| self.symbol(local).specification()));
                }
                StmtKind::Io(io) => {
                    if let Format::Namelist(group) = io.format
                        && let Class::Namelist(members) = &self.symbol(group).class
                    {
                        inner.extend(members.iter().map(|&member| (member, statement.span)));
                    }
                }
                StmtKind::Omp(construct) => {
                    let listed = |id: SymbolId| {
                        construct.clauses.iter().any(|clause| clause.kind != ClauseKind::Private && clause.names(id))
                    };
                    let private = construct
                        .clauses
                        .iter()
                        .filter(|clause| clause.kind == ClauseKind::Private)
                        .flat_map(|clause| &clause.items)
                        .filter_map(Expr::root);
                    own.extend(
                        private.chain(construct.loops().iter().map(|found| found.0.variable)).filter(|&id| !listed(id)),
                    );
                    let mut sequential = HashSet::new();
                    sequential_indices(
                        if has_own_environment(construct.leaf) && construct.leaf != Leaf::Target {
                            &construct.body
                        } else {
                            &[]
                        },
                        &mut sequential,
                    );
                    own.extend(sequential.into_iter().filter(|&id| !listed(id)));
                    own.extend(
                        construct
                            .atomic
                            .iter()
                            .flat_map(|atomic| atomic.operands.iter().map(|operand| operand.0).chain([atomic.old])),
                    );
                }
                _ => {}
            }
            for expression in expressions {
                expression.walk(&mut |part| match &part.kind {
                    ExprKind::Symbol(id) => {
                        inner.entry(self.symbol(*id).located_by.unwrap_or(*id)).or_insert(part.span);
                    }
                    ExprKind::Let(bindings, _) => own.extend(bindings.iter().map(|binding| binding.0)),
                    ExprKind::ImpliedDo(_, control)
                        if self.scopes[self.owners[&control.variable]].kind == scope::ScopeKind::Construct =>
                    {
                        own.push(control.variable)
                    }
                    _ => {}
                });
            }
            let is_variable = |symbol: &Symbol| {
                matches!(symbol.class, Class::Variable) || (symbol.is_procedure() && symbol.has(Attrs::POINTER))
            };
            for (id, span) in inner.into_iter().filter(|(id, _)| !own.contains(id) && is_variable(self.symbol(*id))) {
                uses.entry(id).or_insert(span);
            }
        }
    }
}

/// The variables of the loops whose innermost data environment is that of `block`.
fn sequential_indices(block: &[Stmt], indices: &mut HashSet<SymbolId>) {
    for statement in block {
        match &statement.kind {
            StmtKind::Omp(construct) if has_own_environment(construct.leaf) => continue,
            StmtKind::Omp(construct) if construct.is_loop() => {
                let mut inner = HashSet::new();
                sequential_indices(&construct.body, &mut inner);
                indices.extend(inner.into_iter().filter(|&id| {
                    !construct.loops().iter().any(|found| found.0.variable == id)
                        && !construct.clauses.iter().any(|clause| clause.privatises() && clause.names(id))
                }));
                continue;
            }
            StmtKind::Do(control, _) => drop(indices.insert(control.variable)),
            StmtKind::Io(io) => io.items.iter().for_each(|item| {
                item.walk(&mut |part| {
                    if let ExprKind::ImpliedDo(_, control) = &part.kind {
                        indices.insert(control.variable);
                    }
                })
            }),
            _ => {}
        }
        statement.blocks().into_iter().for_each(|inner| sequential_indices(inner, indices));
    }
}
