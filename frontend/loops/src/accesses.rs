//! Lists what the iterations of a loop read and write.

use crate::affine::Reader;
use crate::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Guard {
    Atomic,
    Critical(Option<String>),
    Ordered,
    Lock,
}

/// What holds at a statement.
#[derive(Clone, Default)]
pub struct Circumstances {
    pub indices: Vec<SymbolId>,
    pub constraints: Vec<String>,
    /// For each loop whose length depends on parameters alone, that length.
    pub lengths: Vec<String>,
    /// Whether the statement may not run even where the constraints hold.
    pub is_doubtful: bool,
    pub guards: Vec<Guard>,
    own: Symbols,
}

pub struct Access<'a> {
    pub expr: &'a Expr,
    pub statement: &'a Stmt,
    pub is_write: bool,
    /// The variable and its components, each with a constraint on `#` for every subscript; none if it is unknown.
    pub path: Vec<(SymbolId, Vec<Option<String>>)>,
    pub at: Circumstances,
    /// How many calls that may synchronise come before it.
    calls_before: usize,
}

pub struct Collector<'a, 'r> {
    reader: &'r mut Reader<'a>,
    found: Vec<Access<'a>>,
    calls: usize,
    locks: usize,
    /// Whether a jump may have passed over what follows, or a directive may have put it in order.
    doubts_the_rest: bool,
}

/// In the order in which an iteration makes them. What the block declares or makes private is left out.
pub fn collect<'a>(reader: &mut Reader<'a>, block: &'a [Stmt], own: Symbols) -> Vec<Access<'a>> {
    let mut collector = Collector { reader, found: Vec::new(), calls: 0, locks: 0, doubts_the_rest: false };
    collector.block(block, &Circumstances { own, ..Circumstances::default() });
    // One call may take a lock that a later one gives back.
    let calls = collector.calls;
    collector.found.iter_mut().for_each(|access| access.at.is_doubtful |= (1..calls).contains(&access.calls_before));
    collector.found
}

impl Access<'_> {
    pub fn variable(&self) -> SymbolId {
        self.path[0].0
    }

    pub fn is_scalar(&self) -> bool {
        self.path.iter().all(|part| part.1.is_empty())
    }
}

impl<'a> Collector<'a, '_> {
    fn block(&mut self, block: &'a [Stmt], at: &Circumstances) {
        block.iter().for_each(|statement| self.statement(statement, at));
    }

    fn statement(&mut self, statement: &'a Stmt, outer: &Circumstances) {
        let mut at = outer.clone();
        self.reader.indices.clone_from(&at.indices);
        match &statement.kind {
            StmtKind::Assign(target, value) => {
                self.reads(value, statement, &at);
                self.access(target, true, statement, &at);
            }
            StmtKind::If(branches) => {
                for (condition, body) in branches {
                    let mut inside = at.clone();
                    if let Some(condition) = condition {
                        self.reader.indices.clone_from(&at.indices);
                        self.reads(condition, statement, &at);
                        for (side, wanted) in [(&mut inside, true), (&mut at, false)] {
                            let constraint = self.reader.condition(condition, wanted);
                            side.is_doubtful |= constraint.is_none();
                            side.constraints.extend(constraint);
                        }
                    }
                    self.block(body, &inside);
                }
            }
            StmtKind::Do(control, body) => {
                control.bounds().into_iter().for_each(|bound| self.reads(bound, statement, &at));
                let index = format!("@{}", at.indices.len());
                match control
                    .step
                    .as_integer()
                    .and_then(|step| self.reader.progression(&index, &control.lower, &control.upper, step))
                {
                    Some((constraint, length)) => {
                        at.constraints.push(constraint);
                        at.lengths.extend((length.contains('p') && !length.contains('@')).then_some(length));
                    }
                    None => at.is_doubtful = true,
                }
                // A jump may end a loop early. The outermost one cannot be left, and its iterations start afresh.
                let jumps = statements(body).iter().any(|inner| !inner.jump_targets().is_empty());
                at.is_doubtful |= jumps && !at.indices.is_empty();
                at.indices.push(control.variable);
                self.block(body, &at);
            }
            StmtKind::Block(locals, body) => {
                at.own.extend(locals.iter().filter(|&&id| self.reader.program.symbols[id].area.is_none()));
                self.block(body, &at);
            }
            StmtKind::Omp(construct) => {
                at.own.extend(privates(construct));
                match construct.leaf {
                    Leaf::Critical => at.guards.push(Guard::Critical(construct.name.clone())),
                    Leaf::Ordered => {
                        // From here on, an iteration comes after what the earlier ones did up to here.
                        self.doubts_the_rest = true;
                        at.guards.push(Guard::Ordered);
                    }
                    Leaf::Atomic => at.guards.push(Guard::Atomic),
                    Leaf::Parallel | Leaf::Do | Leaf::Simd | Leaf::Loop | Leaf::Distribute | Leaf::Taskloop => {}
                    _ => self.doubts_the_rest = true,
                }
                if let Some(atomic) = &construct.atomic {
                    self.access(&atomic.target, atomic.new_value.is_some(), statement, &at);
                }
                self.block(&construct.body, &at);
            }
            kind => {
                at.is_doubtful |= !matches!(kind, StmtKind::Associate(..) | StmtKind::Call(_));
                if let StmtKind::Forall(loops, ..) = kind {
                    at.own.extend(loops.iter().map(|control| control.variable));
                }
                statement.expressions().into_iter().for_each(|part| self.passed(part, statement, &at));
                statement.blocks().into_iter().for_each(|inner| self.block(inner, &at));
            }
        }
        self.doubts_the_rest |= !statement.jump_targets().is_empty();
        for call in calls(statement).into_iter().filter(|call| !is_pure(call)) {
            match self.reader.program.describe(&call.callee).as_str() {
                "omp_set_lock" | "omp_set_nest_lock" => self.locks += 1,
                "omp_unset_lock" | "omp_unset_nest_lock" => self.locks = self.locks.saturating_sub(1),
                name if name.starts_with("omp_get_") => {}
                _ => self.calls += 1,
            }
        }
    }

    /// Who is given a variable may leave it alone.
    fn passed(&mut self, expr: &'a Expr, statement: &'a Stmt, at: &Circumstances) {
        self.reads(
            expr,
            statement,
            &Circumstances { is_doubtful: at.is_doubtful || expr.root().is_some(), ..at.clone() },
        );
    }

    fn reads(&mut self, expr: &'a Expr, statement: &'a Stmt, at: &Circumstances) {
        match &expr.kind {
            _ if expr.root().is_some() => self.access(expr, false, statement, at),
            ExprKind::Intrinsic(intrinsic, _) if intrinsic.category() == Category::Inquiry => {}
            ExprKind::Call(call) => call.args.iter().flatten().for_each(|arg| self.passed(arg, statement, at)),
            kind => {
                let is_lazy = matches!(
                    kind,
                    ExprKind::Binary(Operator::And | Operator::Or, ..)
                        | ExprKind::Intrinsic(Intrinsic::Merge, _)
                        | ExprKind::ImpliedDo(..)
                        | ExprKind::Let(..)
                );
                let doubtful = is_lazy.then(|| Circumstances { is_doubtful: true, ..at.clone() });
                expr.operands()
                    .into_iter()
                    .for_each(|operand| self.reads(operand, statement, doubtful.as_ref().unwrap_or(at)));
            }
        }
    }

    fn subscript(&mut self, subscript: &Subscript) -> Option<String> {
        match subscript {
            Subscript::Value(value) => Some(format!("# = {}", self.reader.integer(value)?)),
            Subscript::Range(parts) => match &**parts {
                [None, None, None] => Some("true".into()),
                [Some(first), Some(last), step] => {
                    Some(self.reader.progression("#", first, last, step.as_ref().map_or(Some(1), Expr::as_integer)?)?.0)
                }
                _ => None,
            },
        }
    }

    fn access(&mut self, expr: &'a Expr, is_write: bool, statement: &'a Stmt, at: &Circumstances) {
        let parts: Vec<&Expr> = std::iter::successors(Some(expr), |part| part.parent()).collect();
        parts
            .iter()
            .flat_map(|part| part.operands().into_iter().skip(1))
            .for_each(|subscript| self.reads(subscript, statement, at));
        let program = self.reader.program;
        let is_ours = |id: &SymbolId| {
            matches!(program.symbols[*id].class, Class::Variable) && !at.own.contains(id) && !at.indices.contains(id)
        };
        if !expr.root().as_ref().is_some_and(is_ours) {
            return;
        }
        let (mut path, mut at) = (Vec::<(SymbolId, Vec<Option<String>>)>::new(), at.clone());
        for part in parts.into_iter().rev() {
            match (&part.kind, part.whole(), path.last_mut()) {
                (_, Some(id), _) => path.push((id, vec![Some("true".into()); program.symbols[id].shape.rank()])),
                (ExprKind::Index(_, subscripts), _, Some(last)) => {
                    last.1 = subscripts.iter().map(|subscript| self.subscript(subscript)).collect()
                }
                _ => at.is_doubtful = true,
            }
        }
        at.is_doubtful |= self.doubts_the_rest;
        at.guards.extend((self.locks > 0).then_some(Guard::Lock));
        self.found.push(Access { expr, statement, is_write, path, at, calls_before: self.calls });
    }
}
