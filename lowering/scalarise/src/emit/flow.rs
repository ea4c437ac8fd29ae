//! Control flow and scopes, built with closures.

use super::builder::Builder;
use fortile_hir::{self as hir, Block, Expr, Place, StmtKind, Ty};

/// Whatever holds a builder. Each closure gets the holder back, so that it can go on with what its caller was doing.
pub trait Flow<'a>: Sized {
    fn builder(&mut self) -> &mut Builder<'a>;

    /// The statements that `build` emits. What it defers is left to the enclosing scope.
    fn capture(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.builder().draft.block);
        build(self);
        std::mem::replace(&mut self.builder().draft.block, outer)
    }

    fn nested(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        self.capture(|this| this.scoped(build))
    }

    /// Runs `build`, and then what it defers.
    fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let lent = self.builder().draft.pool.lent();
        let (result, cleanup) = self.withholding(build);
        self.builder().draft.block.extend(cleanup);
        self.builder().draft.pool.reclaim(lent);
        result
    }

    /// For code that runs at another time or on another thread, and so shares no temporary with the code around it.
    fn apart<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.builder().draft.pool);
        let result = build(self);
        self.builder().draft.pool = outer;
        result
    }

    /// Runs `build`, and hands over what it defers.
    fn withholding<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (T, Block) {
        self.builder().draft.scopes.push(Vec::new());
        let result = build(self);
        let cleanups = self.builder().draft.scopes.pop().expect("pushed above");
        (result, cleanups.into_iter().rev().flatten().collect())
    }

    /// A value whose temporaries are already gone.
    fn settled(&mut self, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let lent = self.builder().draft.pool.lent();
        let (value, cleanup) = self.withholding(build);
        let code = self.builder();
        let value = if cleanup.is_empty() && code.draft.pool.lent() == lent { value } else { code.freeze(value) };
        code.draft.block.extend(cleanup);
        code.draft.pool.reclaim(lent);
        value
    }

    /// Has `build`'s code run when the current scope is left.
    fn defer(&mut self, build: impl FnOnce(&mut Self)) {
        let cleanup = self.apart(|this| this.nested(build));
        if !cleanup.is_empty() {
            self.builder().draft.scopes.last_mut().expect("a function is a scope").push(cleanup);
        }
    }

    fn branch(&mut self, condition: Expr, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        match condition.as_int() {
            Some(0) => self.scoped(otherwise),
            Some(_) => self.scoped(then),
            None => {
                let (then, otherwise) = (self.nested(then), self.nested(otherwise));
                self.builder().emit(StmtKind::If(condition, then, otherwise));
            }
        }
    }

    fn when(&mut self, condition: Expr, then: impl FnOnce(&mut Self)) {
        self.branch(condition, then, |_| {});
    }

    /// Like `when`, but what `then` defers lasts as long as the enclosing scope.
    fn provided<T>(&mut self, condition: Option<Expr>, then: impl FnOnce(&mut Self) -> T) -> T {
        let Some(condition) = condition else { return then(self) };
        let (condition, outer) = (self.builder().freeze(condition), std::mem::take(&mut self.builder().draft.block));
        let (result, cleanup) = self.withholding(then);
        let block = std::mem::replace(&mut self.builder().draft.block, outer);
        self.builder().emit(StmtKind::If(condition.clone(), block, Vec::new()));
        if !cleanup.is_empty() {
            self.defer(|this| this.builder().emit(StmtKind::If(condition, cleanup, Vec::new())));
        }
        result
    }

    /// What `build` yields if `condition` holds or is absent, and zero if not.
    fn or_zero(&mut self, condition: Option<Expr>, build: impl FnOnce(&mut Self) -> Vec<Expr>) -> Vec<Expr> {
        if condition.is_none() {
            return build(self);
        }
        let start = self.builder().draft.block.len();
        let places: Vec<Place> = self.provided(condition, |this| {
            build(this).into_iter().map(|value| this.builder().mutable("given", value)).collect()
        });
        let site = self.builder().site;
        let clear = places.iter().map(|place| StmtKind::Assign(place.clone(), Expr::number(0, place.ty())).at(site));
        self.builder().draft.block.splice(start..start, clear.collect::<Block>());
        places.iter().map(Place::load).collect()
    }

    /// Loops from 0 to `count - 1`.
    fn times(&mut self, count: Expr, body: impl FnOnce(&mut Self, Expr)) {
        let index = self.builder().variable("i", Ty::I64);
        let body = self.nested(|this| body(this, index.load()));
        let header = hir::Header { index, lower: 0.into(), upper: count - 1, step: 1.into() };
        self.builder().emit(StmtKind::Do(Box::new(header), hir::Unroll::default(), body));
    }

    /// Visits the zero-based indices of an array in the order of its elements.
    fn each(&mut self, extents: &[Expr], body: &mut dyn FnMut(&mut Self, &[Expr])) {
        match extents.split_last() {
            None => self.scoped(|this| body(this, &[])),
            Some((last, inner)) => self.times(last.clone(), |this, index| {
                this.each(inner, &mut |this, indices| body(this, &[indices, std::slice::from_ref(&index)].concat()));
            }),
        }
    }

    fn repeat_while(&mut self, condition: Expr, body: impl FnOnce(&mut Self)) {
        let end = self.builder().function.new_label();
        let body = self.nested(|this| this.branch(condition, body, |this| this.builder().emit(StmtKind::Goto(end))));
        self.builder().emit(StmtKind::Repeat(body));
        self.builder().emit(StmtKind::Label(end));
    }

    fn counted_loop(&mut self, header: hir::Header, body: impl FnOnce(&mut Self)) {
        let body = self.nested(body);
        self.builder().emit(StmtKind::Do(Box::new(header), hir::Unroll::default(), body));
    }
}

impl<'a> Flow<'a> for Builder<'a> {
    fn builder(&mut self) -> &mut Builder<'a> {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::Flow;
    use crate::emit::Builder;
    use fortile_hir::{Block, Label, StmtKind, Ty};
    use fortile_source::SourceMap;

    fn mark(code: &mut Builder, number: Label) {
        code.emit(StmtKind::Label(number));
    }

    fn shown(block: &Block) -> String {
        let words = block.iter().filter_map(|statement| match &statement.kind {
            StmtKind::Label(number) => Some(number.to_string()),
            StmtKind::Goto(_) => Some("goto".into()),
            StmtKind::If(_, then, _) => Some(format!("if({})", shown(then))),
            _ => None,
        });
        words.collect::<Vec<_>>().join(" ")
    }

    fn built(build: impl FnOnce(&mut Builder)) -> String {
        shown(&Builder::new(&SourceMap::default()).nested(build))
    }

    #[test]
    fn a_scope_is_cleaned_up_last_first() {
        let code = built(|code| {
            code.defer(|code| mark(code, 3));
            code.defer(|code| mark(code, 2));
            mark(code, 1);
        });
        assert_eq!(code, "1 2 3");
    }

    #[test]
    fn a_jump_cleans_up_only_the_scopes_that_it_leaves() {
        let code = built(|code| {
            code.defer(|code| mark(code, 3));
            let depth = code.depth();
            code.scoped(|code| {
                code.defer(|code| mark(code, 2));
                code.scoped(|code| {
                    code.defer(|code| mark(code, 1));
                    code.jump_out(depth, 0);
                });
            });
        });
        assert_eq!(code, "1 2 goto 1 2 3");
    }

    #[test]
    fn what_is_provided_on_a_condition_lasts_until_the_enclosing_scope_ends() {
        let code = built(|code| {
            let condition = code.variable("given", Ty::BOOL).load();
            code.provided(Some(condition), |code| {
                mark(code, 1);
                code.defer(|code| mark(code, 3));
            });
            mark(code, 2);
        });
        assert_eq!(code, "if(1) 2 if(3)");
    }
}
