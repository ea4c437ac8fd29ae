//! The constructs that have names of their own: `associate`, `block`, and those with an index header.

use super::Body;
use crate::entities::link_names;
use crate::storage::{self, Frame};
use crate::units;
use fortile_source::{Fallible, Span};
use fortile_syntax::ast::{self, BlockNumber, IndexHeader, Name};
use fortile_tree::{ANY_RANK, Attrs, Expr, Length, LoopControl, Shape, StmtKind, SymbolId, Type};

impl Body<'_, '_> {
    /// Does `work` in the scope of the construct that binds the names of these variables.
    pub fn binding<T>(&mut self, variables: &[SymbolId], work: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.exprs.bind(variables);
        let result = work(self);
        self.exprs.unbind(outside);
        result
    }

    pub(super) fn associate(&mut self, associations: &[(Name, ast::Expr)], body: &[ast::Stmt]) -> Fallible<StmtKind> {
        let mut bound = Vec::new();
        for (name, selector) in associations {
            let selector = self.exprs.value(selector)?;
            bound.push(self.associate_name(&name.text, selector, name.span));
        }
        let variables: Vec<SymbolId> = bound.iter().map(|association| association.0).collect();
        Ok(StmtKind::Associate(bound, self.binding(&variables, |this| this.block(body))))
    }

    pub(super) fn associate_name(&mut self, name: &str, selector: Expr, span: Span) -> (SymbolId, Expr) {
        let id = self.exprs.typer.new_variable(name, selector.ty, span);
        let is_variable = self.program().is_variable(&selector) && !selector.has_vector_subscript();
        let is_target = selector.path().any(|part| self.symbol(part).has(Attrs::TARGET | Attrs::POINTER));
        let length = self.program().static_length(&selector).map(|length| Expr::integer(length, Type::INDEX, span));
        if let Ok(coarray) = self.exprs.coarray(&selector) {
            self.exprs.typer.selected_coarrays.insert(id, coarray);
        }
        let symbol = self.exprs.symbol_mut(id);
        symbol.attrs |= Attrs::ASSOCIATE;
        symbol.attrs.set(Attrs::READ_ONLY, !is_variable);
        symbol.attrs.set(Attrs::TARGET, is_target);
        if selector.ty.is_character() {
            symbol.length = length.map_or(Length::Assumed, Length::Given);
        }
        symbol.shape = match selector.rank {
            0 => Shape::Scalar,
            ANY_RANK => Shape::AssumedRank,
            rank => Shape::Open(vec![Expr::integer(1, Type::INDEX, span); rank]),
        };
        (id, selector)
    }

    /// A nameless variable that holds what `value` was when its construct began.
    pub fn frozen(&mut self, value: Expr) -> (SymbolId, Expr) {
        let (span, value) = (value.span, self.exprs.parenthesised(value));
        self.associate_name("value", value, span)
    }

    pub(super) fn block_construct(&mut self, number: BlockNumber, body: &[ast::Stmt]) -> StmtKind {
        let (names, outer) = (self.exprs.names(), self.exprs.scope);
        let scope = names.block(outer, number).expect("each block has been given its scope");
        self.exprs.typer.forget(scope);
        units::specify(self.exprs.typer, scope);
        self.exprs.scope = scope;
        let statements = self.block(&body[names[scope].specification.len()..]);
        self.exprs.scope = outer;
        let frame = Frame::of(self.exprs.typer, scope, format!("{}B{}", link_names::prefix(names, scope), number.0));
        let variables = frame.variables.clone();
        self.exprs.typer.frames.push(frame);
        let statements = storage::with_presets(self.exprs.typer, scope, &variables, statements);
        StmtKind::Block(variables, statements)
    }

    /// A new variable for each index, in the order written.
    pub(super) fn indices(&mut self, header: &IndexHeader) -> Fallible<Vec<SymbolId>> {
        let ty = header.ty.as_ref().map(|spec| self.exprs.type_spec(spec)).transpose()?;
        let mut indices = Vec::new();
        for name in header.indices.iter().map(|control| &control.variable) {
            let index = match ty {
                Some((ty, _)) => self.exprs.typer.new_variable(&name.text, ty, name.span),
                None => self.exprs.statement_entity(name)?,
            };
            self.exprs.symbol_mut(index).attrs |= Attrs::CONCURRENT_INDEX;
            indices.push(index);
        }
        Ok(indices)
    }

    /// The loops and the mask, where `indices` are bound. The first index comes last, as the innermost loop.
    pub(super) fn index_loops(
        &mut self,
        header: &IndexHeader,
        indices: &[SymbolId],
    ) -> Fallible<(Vec<LoopControl>, Option<Expr>)> {
        let mut loops = Vec::new();
        for (control, &index) in header.indices.iter().zip(indices) {
            loops.insert(0, self.exprs.loop_control(control, index)?);
        }
        Ok((loops, header.mask.as_ref().map(|mask| self.exprs.condition(mask)).transpose()?))
    }
}
