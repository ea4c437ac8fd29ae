//! Compares expressions by their symbols and their structure, wherever they stand and however they are spelled.

use crate::{Expr, ExprKind, Subscript};

/// Whether the same ones of some optional operands are given.
fn are_given_alike<T>(ours: &[Option<T>], theirs: &[Option<T>]) -> bool {
    ours.iter().map(Option::is_some).eq(theirs.iter().map(Option::is_some))
}

fn have_one_form(ours: &Subscript, theirs: &Subscript) -> bool {
    match (ours, theirs) {
        (Subscript::Value(_), Subscript::Value(_)) => true,
        (Subscript::Range(ours), Subscript::Range(theirs)) => are_given_alike(&ours[..], &theirs[..]),
        (Subscript::Value(_), Subscript::Range(_)) | (Subscript::Range(_), Subscript::Value(_)) => false,
    }
}

/// Whether two nodes agree in all but their operands. A kind that is not listed is like no other.
fn are_alike(ours: &ExprKind, theirs: &ExprKind) -> bool {
    use ExprKind::*;
    match (ours, theirs) {
        (Constant(ours), Constant(theirs)) => ours == theirs,
        (Symbol(ours), Symbol(theirs))
        | (Selected(ours), Selected(theirs))
        | (Component(_, ours), Component(_, theirs)) => ours == theirs,
        (ComplexPart(_, ours), ComplexPart(_, theirs)) => ours == theirs,
        (Index(_, ours), Index(_, theirs)) => ours.iter().zip(theirs).all(|pair| have_one_form(pair.0, pair.1)),
        (Substring(_, ours, _), Substring(_, theirs, _)) => ours.is_some() == theirs.is_some(),
        (Unary(ours, _), Unary(theirs, _)) | (Binary(ours, ..), Binary(theirs, ..)) => ours == theirs,
        (Intrinsic(ours, our_args), Intrinsic(theirs, their_args)) => {
            ours == theirs && are_given_alike(our_args, their_args)
        }
        (Call(ours), Call(theirs)) => are_given_alike(&ours.args, &theirs.args),
        (Constructor(ours, _), Constructor(theirs, _)) => ours.len() == theirs.len(),
        (ImpliedDo(_, ours), ImpliedDo(_, theirs)) => ours.variable == theirs.variable,
        (Let(ours, _), Let(theirs, _)) => ours.iter().map(|bound| bound.0).eq(theirs.iter().map(|bound| bound.0)),
        (Conditional(_), Conditional(_))
        | (Paren(_), Paren(_))
        | (Convert(_), Convert(_))
        | (Structure(_), Structure(_))
        | (IsOnHost, IsOnHost) => true,
        _ => false,
    }
}

impl Expr {
    /// Two calls are the same if their callees and arguments are, whatever they return.
    pub fn is_same_as(&self, other: &Expr) -> bool {
        if self.ty != other.ty || self.rank != other.rank || !are_alike(&self.kind, &other.kind) {
            return false;
        }
        let (ours, theirs) = (self.operands(), other.operands());
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| ours.is_same_as(theirs))
    }
}
