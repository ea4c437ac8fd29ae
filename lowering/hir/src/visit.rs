//! Walks and rewrites expressions and statements.

use crate::{
    Atomic, Block, Callee, Clause, Construct, Expr, FunctionId, Header, Item, Layout, Memory, Op, Place, Role, Routine,
    Stmt, StmtKind, Subscript, VarId,
};
use std::collections::{BTreeMap, HashSet};

/// Defines the accessors of parts once for shared borrows and once for mutable ones.
macro_rules! accessors {
    ($operands:ident $blocks:ident $targets:ident $expressions:ident $values:ident $iter:ident $($mutable:tt)?) => {
        impl Place {
            pub fn $operands(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                let Place::Memory(memory) = self else { return Vec::new() };
                let Memory { base, subscripts, .. } = &$($mutable)? **memory;
                let parts = subscripts.$iter().flat_map(|Subscript { index, lower, stride }| [index, lower, stride]);
                [base].into_iter().chain(parts).collect()
            }
        }

        impl Expr {
            pub fn $operands(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                match self {
                    Expr::Load(place) | Expr::Address(place) => place.$operands(),
                    Expr::Op(_, _, operands) => operands.$iter().collect(),
                    Expr::Int(..) | Expr::Real(..) | Expr::Global(_) | Expr::Function(_) => Vec::new(),
                }
            }
        }

        impl Item {
            pub fn $expressions(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                let Item { address, role, .. } = self;
                let Role::Mapped(_, layout) = role else { return vec![address] };
                let Layout { offset, element_bytes, dimensions, .. } = &$($mutable)? **layout;
                [address, offset, element_bytes].into_iter().chain(dimensions.$iter().flatten()).collect()
            }
        }

        impl Stmt {
            pub fn $blocks(&$($mutable)? self) -> Vec<&$($mutable)? Block> {
                match &$($mutable)? self.kind {
                    StmtKind::If(_, then, otherwise) => vec![then, otherwise],
                    StmtKind::Do(.., body) | StmtKind::Repeat(body) | StmtKind::Nest(_, body) => vec![body],
                    StmtKind::Omp(construct) => {
                        let Construct { clauses, body, .. } = &$($mutable)? **construct;
                        let code = clauses.$iter().map(|Clause { code, .. }| code);
                        code.filter(|code| !code.is_empty()).chain([body]).collect()
                    }
                    StmtKind::Assign(..) | StmtKind::Call { .. } | StmtKind::Label(_) | StmtKind::Goto(_) => {
                        Vec::new()
                    }
                }
            }

            /// The places that this statement itself sets.
            pub fn $targets(&$($mutable)? self) -> Vec<&$($mutable)? Place> {
                match &$($mutable)? self.kind {
                    StmtKind::Assign(target, _) | StmtKind::Call { result: Some(target), .. } => vec![target],
                    StmtKind::Do(header, ..) => vec![&$($mutable)? header.index],
                    StmtKind::Nest(headers, _) => headers.$iter().map(|Header { index, .. }| index).collect(),
                    StmtKind::Omp(construct) => {
                        construct.atomic.$iter().flat_map(|Atomic { target, old, .. }| [target, old]).collect()
                    }
                    StmtKind::Call { result: None, .. }
                    | StmtKind::If(..)
                    | StmtKind::Repeat(_)
                    | StmtKind::Label(_)
                    | StmtKind::Goto(_) => Vec::new(),
                }
            }

            /// What this statement itself evaluates, the subscripts of its targets included.
            pub fn $expressions(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                match &$($mutable)? self.kind {
                    StmtKind::Assign(target, value) => target.$operands().into_iter().chain([value]).collect(),
                    StmtKind::Call { result, callee, args } => {
                        let pointer = if let Callee::Pointer(pointer) = callee { Some(pointer) } else { None };
                        result.$iter().flat_map(Place::$operands).chain(pointer).chain(args).collect()
                    }
                    StmtKind::If(condition, ..) => vec![condition],
                    StmtKind::Do(header, ..) => {
                        let Header { index, lower, upper, step } = &$($mutable)? **header;
                        index.$operands().into_iter().chain([lower, upper, step]).collect()
                    }
                    StmtKind::Nest(headers, _) => {
                        headers.$iter().flat_map(|Header { lower, upper, step, .. }| [lower, upper, step]).collect()
                    }
                    StmtKind::Omp(construct) => {
                        let Construct { clauses, list, atomic, .. } = &$($mutable)? **construct;
                        let mut all: Vec<_> = list.$iter().flat_map(Item::$expressions).collect();
                        for Clause { terms, items, .. } in clauses {
                            all.extend(terms.$values());
                            all.extend(items.$iter().flat_map(Item::$expressions));
                        }
                        if let Some(Atomic { target, new_value, .. }) = atomic {
                            all.extend(target.$operands().into_iter().chain(new_value));
                        }
                        all
                    }
                    StmtKind::Repeat(_) | StmtKind::Label(_) | StmtKind::Goto(_) => Vec::new(),
                }
            }
        }
    };
}

accessors!(operands blocks targets expressions values iter);
accessors!(operands_mut blocks_mut targets_mut expressions_mut values_mut iter_mut mut);

impl Expr {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| operand.walk(visit));
    }

    pub fn any(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found = found || test(part));
        found
    }

    /// The place that this node reads or takes the address of.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Expr::Load(place) | Expr::Address(place) => Some(place),
            _ => None,
        }
    }

    pub fn mentions(&self, var: VarId) -> bool {
        self.any(|part| part.place().and_then(Place::as_var) == Some(var))
    }

    pub fn size(&self) -> usize {
        1 + self.operands().into_iter().map(Expr::size).sum::<usize>()
    }

    /// Replaces each outermost part for which `replacement` has one, and folds what that uncovers.
    pub fn rewrite(&mut self, replacement: &mut impl FnMut(&Expr) -> Option<Expr>) {
        if let Some(new) = replacement(self) {
            *self = new;
            return;
        }
        self.operands_mut().into_iter().for_each(|operand| operand.rewrite(replacement));
        *self = match std::mem::replace(self, Expr::NULL) {
            Expr::Op(Op::Convert, ty, mut operands) => operands.remove(0).convert(ty),
            Expr::Op(op @ (Op::Add | Op::Sub | Op::Mul), _, mut operands) => {
                operands.remove(0).binary(op, operands.remove(0))
            }
            other => other,
        };
    }
}

impl Stmt {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|inner| inner.walk(visit));
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Stmt)) {
        visit(self);
        self.blocks_mut().into_iter().flatten().for_each(|inner| inner.walk_mut(visit));
    }

    pub fn any(&self, mut test: impl FnMut(&Stmt) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |inner| found = found || test(inner));
        found
    }

    pub fn rewrite(&mut self, replacement: &mut impl FnMut(&Expr) -> Option<Expr>) {
        self.walk_mut(&mut |inner| {
            inner.expressions_mut().into_iter().for_each(|expression| expression.rewrite(replacement))
        });
    }

    /// Of the deepest nest in it, or that it is.
    pub fn loop_depth(&self) -> usize {
        let own = match &self.kind {
            StmtKind::Do(..) | StmtKind::Repeat(_) => 1,
            StmtKind::Nest(headers, _) => headers.len(),
            _ => 0,
        };
        own + self.blocks().into_iter().flatten().map(Stmt::loop_depth).max().unwrap_or(0)
    }

    pub fn called_routine(&self) -> Option<Routine> {
        match self.kind {
            StmtKind::Call { callee: Callee::Routine(routine), .. } => Some(routine),
            _ => None,
        }
    }

    pub fn called_function(&self) -> Option<FunctionId> {
        match self.kind {
            StmtKind::Call { callee: Callee::Function(id), .. } => Some(id),
            _ => None,
        }
    }

    /// The mask, the place and the value.
    pub fn as_masked_store(&self) -> Option<(&Expr, &Place, &Expr)> {
        let StmtKind::If(mask, then, otherwise) = &self.kind else { return None };
        let ([Stmt { kind: StmtKind::Assign(place @ Place::Memory(_), value), .. }], []) = (&then[..], &otherwise[..])
        else {
            return None;
        };
        (place.ty().lanes > 1 && mask.ty() == crate::Ty::BOOL.with_lanes(place.ty().lanes))
            .then_some((mask, place, value))
    }

    pub fn as_construct(&self) -> Option<&Construct> {
        match &self.kind {
            StmtKind::Omp(construct) => Some(construct),
            _ => None,
        }
    }
}

impl crate::Function {
    /// The time that optimisers take grows with the cube of the depth of a nest, or faster.
    pub fn is_too_deep_to_optimise(&self) -> bool {
        const DEEPEST_OPTIMISED: usize = 48;
        self.body.iter().any(|statement| statement.loop_depth() > DEEPEST_OPTIMISED)
    }
}

impl Construct {
    /// The variables from outside that the body uses, in the order of their creation.
    pub fn captured(&self) -> Vec<Place> {
        let mut own: HashSet<VarId> = self.locals.iter().copied().chain(self.private_copies()).collect();
        let mut used = BTreeMap::new();
        for statement in &self.body {
            statement.walk_places(&mut |place, _| used.extend(place.as_var().map(|var| (var, place.clone()))));
            statement.walk(&mut |inner| {
                if let Some(construct) = inner.as_construct() {
                    // A copy that keeps its variable's name also reads the original.
                    let renamed = construct
                        .clauses
                        .iter()
                        .flat_map(|clause| &clause.items)
                        .filter_map(|item| item.private_copy().filter(|&copy| !item.address.mentions(copy)));
                    own.extend(construct.locals.iter().copied().chain(renamed));
                }
            });
        }
        used.into_iter().filter(|(var, _)| !own.contains(var)).map(|entry| entry.1).collect()
    }
}
