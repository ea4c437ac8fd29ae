//! Visits the parts of checked expressions and statements.

use crate::{
    Call, Case, CaseValue, Expr, ExprKind, Format, Label, Length, LoopControl, Shape, Stmt, StmtKind, Subscript,
    Symbol, SymbolId,
};

impl Call {
    fn operands(&self) -> impl Iterator<Item = &Expr> {
        [&self.callee].into_iter().chain(self.args.iter().flatten())
    }
}

impl Case {
    pub fn constants_mut(&mut self) -> Vec<&mut Expr> {
        let mut constants = Vec::new();
        for value in &mut self.values {
            match value {
                CaseValue::Single(only) => constants.push(only),
                CaseValue::Range(first, last) => constants.extend(first.iter_mut().chain(last)),
            }
        }
        constants
    }
}

impl LoopControl {
    pub fn bounds(&self) -> [&Expr; 3] {
        [&self.lower, &self.upper, &self.step]
    }
}

impl Expr {
    pub fn operands(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Constant(_) | Symbol(_) | Selected(_) | IsOnHost => Vec::new(),
            Conditional(parts) => parts.iter().collect(),
            Component(base, _) | ComplexPart(base, _) | Paren(base) | Convert(base) | Unary(_, base) => vec![base],
            Index(base, subscripts) => {
                let parts = subscripts.iter().flat_map(|subscript| match subscript {
                    Subscript::Value(value) => vec![value],
                    Subscript::Range(parts) => parts.iter().flatten().collect(),
                });
                [&**base].into_iter().chain(parts).collect()
            }
            Substring(base, lower, upper) => [base].into_iter().chain(lower).chain(upper).map(|part| &**part).collect(),
            Binary(_, left, right) => vec![left, right],
            Intrinsic(_, args) => args.iter().flatten().collect(),
            Call(call) => call.operands().collect(),
            Constructor(items, length) => items.iter().chain(length.as_deref()).collect(),
            ImpliedDo(items, control) => items.iter().chain(control.bounds()).collect(),
            Structure(items) => items.iter().collect(),
            Let(bindings, body) => bindings.iter().map(|binding| &binding.1).chain([&**body]).collect(),
        }
    }

    /// Visits this expression and all inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| operand.walk(visit));
    }

    pub fn any(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found = found || test(part));
        found
    }

    pub fn mentions(&self, symbol: SymbolId) -> bool {
        self.any(|part| part.as_symbol() == Some(symbol))
    }
}

impl Length {
    /// The parameters of a derived type, or else just this.
    pub fn all(&self) -> &[Length] {
        if let Length::Parameters(each) = self { each } else { std::slice::from_ref(self) }
    }

    pub fn given(&self) -> Option<&Expr> {
        if let Length::Given(value) = self { Some(value) } else { None }
    }
}

impl Symbol {
    /// Its bounds and its length.
    pub fn specification(&self) -> Vec<&Expr> {
        let mut parts: Vec<&Expr> = match &self.shape {
            Shape::Scalar | Shape::AssumedRank => Vec::new(),
            Shape::Explicit(bounds) => {
                bounds.iter().flat_map(|(lower, upper)| [lower].into_iter().chain(upper)).collect()
            }
            Shape::Open(lower) => lower.iter().collect(),
        };
        parts.extend(self.length.all().iter().filter_map(Length::given));
        parts
    }
}

impl Stmt {
    /// The expressions of this statement itself, and not those of its blocks.
    pub fn expressions(&self) -> Vec<&Expr> {
        use StmtKind::*;
        match &self.kind {
            Assign(target, value) => vec![target, value],
            PointerAssign(pointer, bounds, target) => bounds
                .iter()
                .flat_map(|(lower, upper)| [lower].into_iter().chain(upper))
                .chain([pointer, target])
                .collect(),
            Call(call) => call.operands().collect(),
            Intrinsic(_, args) => args.iter().flatten().collect(),
            If(branches) | Where(branches) => branches.iter().filter_map(|branch| branch.0.as_ref()).collect(),
            Select(selector, _) => vec![selector],
            Forall(loops, mask, _) => loops.iter().flat_map(LoopControl::bounds).chain(mask).collect(),
            Do(control, _) => control.bounds().to_vec(),
            Associate(names, _) => names.iter().map(|name| &name.1).collect(),
            Stop { code, quiet, .. } => code.iter().chain(quiet).collect(),
            Allocate(allocate) => {
                let objects = allocate
                    .objects
                    .iter()
                    .flat_map(|(object, bounds)| bounds.iter().flat_map(|(a, b)| [a, b]).chain([object]));
                let options = [&allocate.length, &allocate.model, &allocate.status.code, &allocate.status.message];
                objects
                    .chain(options.into_iter().flatten())
                    .chain(allocate.allocators.iter().flatten().flatten())
                    .collect()
            }
            Deallocate(objects, status) => objects.iter().chain(&status.code).chain(&status.message).collect(),
            Io(io) => {
                let format = if let Format::Text(text) = &io.format { Some(text) } else { None };
                io.unit
                    .iter()
                    .chain(format)
                    .chain(io.specifiers.iter().map(|specifier| &specifier.1))
                    .chain(&io.items)
                    .collect()
            }
            Omp(construct) => construct.expressions(),
            Repeat(_) | Block(..) | Label(_) | Goto(_) => Vec::new(),
        }
    }

    pub fn blocks(&self) -> Vec<&[Stmt]> {
        use StmtKind::*;
        match &self.kind {
            If(branches) | Where(branches) => branches.iter().map(|branch| &branch.1[..]).collect(),
            Select(_, cases) => cases.iter().map(|case| &case.body[..]).collect(),
            Forall(.., body) | Do(_, body) | Repeat(body) | Associate(_, body) | Block(_, body) => vec![body],
            Omp(construct) => vec![&construct.body],
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        use StmtKind::*;
        match &mut self.kind {
            If(branches) | Where(branches) => branches.iter_mut().map(|branch| &mut branch.1).collect(),
            Select(_, cases) => cases.iter_mut().map(|case| &mut case.body).collect(),
            Forall(.., body) | Do(_, body) | Repeat(body) | Associate(_, body) | Block(_, body) => vec![body],
            Omp(construct) => vec![&mut construct.body],
            _ => Vec::new(),
        }
    }

    /// Visits this statement and all inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|inner| inner.walk(visit));
    }

    pub fn jump_targets(&self) -> Vec<Label> {
        match &self.kind {
            StmtKind::Goto(label) => vec![*label],
            StmtKind::Io(io) => io.jumps.iter().map(|jump| jump.1).collect(),
            _ => Vec::new(),
        }
    }
}
