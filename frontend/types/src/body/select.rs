//! `select case`.

use super::Body;
use crate::expressions::expression_of;
use fortile_source::Fallible;
use fortile_syntax::ast::{self, Arg, ArgValue};
use fortile_tree::{Case, CaseValue, Expr, ExprKind, StmtKind, Type};
use std::mem::discriminant;

impl Body<'_, '_> {
    pub(super) fn select(
        &mut self,
        selector: &ast::Expr,
        written: &[(Option<Vec<Arg>>, Vec<ast::Stmt>)],
    ) -> Fallible<StmtKind> {
        let selector = self.exprs.scalar_of(selector, "integer, logical or character", |ty| {
            matches!(ty, Type::Integer(_) | Type::Logical(_) | Type::Character(_))
        })?;
        let mut cases = Vec::new();
        for (values, body) in written {
            let mut typed = Vec::new();
            for value in values.iter().flatten() {
                typed.push(self.case_value(value, selector.ty)?);
            }
            cases.push(Case { values: typed, body: self.block(body) });
        }
        cases.sort_by_key(|case| case.values.is_empty());
        // A value may be of a wider kind than the selector.
        let types = cases.iter_mut().flat_map(Case::constants_mut).map(|constant| constant.ty);
        let widest = types.fold(selector.ty, |widest, ty| if ty.kind() > widest.kind() { ty } else { widest });
        for constant in cases.iter_mut().flat_map(Case::constants_mut) {
            *constant = self.exprs.convert(constant.clone(), widest);
        }
        Ok(StmtKind::Select(self.exprs.convert(selector, widest), cases))
    }

    fn case_value(&mut self, value: &Arg, selector: Type) -> Fallible<CaseValue> {
        let mut constant = |written: &ast::Expr| {
            let is_like_selector =
                |ty: Type| discriminant(&ty) == discriminant(&selector) && (ty == selector || !ty.is_character());
            let value = self.exprs.scalar_of(written, "constant of the selector's type", is_like_selector)?;
            Ok(Expr { kind: ExprKind::Constant(self.exprs.constant(&value)?), ..value })
        };
        Ok(match &value.value {
            ArgValue::Range(first, last, None) if first.is_some() || last.is_some() => CaseValue::Range(
                first.as_ref().map(&mut constant).transpose()?,
                last.as_ref().map(&mut constant).transpose()?,
            ),
            _ => CaseValue::Single(constant(expression_of(value)?)?),
        })
    }
}
