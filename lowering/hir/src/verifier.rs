//! Checks the invariants of HIR, so that a faulty pass is caught before its output is emitted.

use crate::{Callee, Expr, Function, Header, Kind, Label, Module, Op, Place, Stmt, StmtKind, Ty};
use fortile_source::{Diagnostic, Fallible, Span};
use std::collections::HashSet;

pub fn verify(module: &Module) -> Fallible {
    let is_constant = |(_, address): &(u64, Expr)| match address {
        Expr::Op(Op::Offset, _, operands) => matches!(operands[..], [Expr::Global(_), Expr::Int(..)]),
        _ => matches!(address, Expr::Global(_) | Expr::Function(_)),
    };
    if let Some(global) = module.globals.values().find(|global| !global.addresses.iter().all(is_constant)) {
        return Err(Diagnostic::error(
            Span::default(),
            format!("internal error: a word of '{}' is not constant", global.name),
        ));
    }
    let mut defined = HashSet::new();
    for function in &module.functions {
        if !module.symbols.contains(function.id) {
            return Err(internal_error(function.span, "a function has no symbol"));
        }
        if !defined.insert(function.id) {
            return Err(internal_error(function.span, "a function is defined twice"));
        }
        verify_function(module, function)?;
    }
    Ok(())
}

fn internal_error(span: Span, fault: &str) -> Diagnostic {
    Diagnostic::error(span, format!("internal error: {fault} in the code for this statement"))
}

fn verify_function(module: &Module, function: &Function) -> Fallible {
    let mut statements = Vec::new();
    function.body.iter().for_each(|statement| statement.walk(&mut |inner| statements.push(inner)));
    let mut verifier = Verifier { module, function, labels: HashSet::new() };
    for statement in &statements {
        if let StmtKind::Label(label) = statement.kind
            && !verifier.labels.insert(label)
        {
            return Err(internal_error(statement.site.span, "a label is defined twice"));
        }
    }
    for statement in statements {
        if let Some(fault) = verifier.fault_in(statement) {
            return Err(internal_error(statement.site.span, fault));
        }
    }
    Ok(())
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    labels: HashSet<Label>,
}

impl Verifier<'_> {
    fn fault_in(&self, statement: &Stmt) -> Option<&'static str> {
        let own = match &statement.kind {
            StmtKind::Assign(target, value) if target.ty() != value.ty() => Some("an assignment changes type"),
            StmtKind::Call { result, callee, args } => self.fault_in_call(result.as_ref(), callee, args),
            StmtKind::If(..) if statement.as_masked_store().is_some() => None,
            StmtKind::If(condition, ..) if condition.ty() != Ty::BOOL => Some("a condition is not boolean"),
            StmtKind::Goto(label) if !self.labels.contains(label) => Some("a jump has no label"),
            StmtKind::Do(header, ..) if !is_wide(header) => Some("a loop bound is not 64-bit"),
            StmtKind::Nest(headers, _) if !headers.iter().all(is_wide) => Some("a loop bound is not 64-bit"),
            _ => None,
        };
        if own.is_some() {
            own
        } else if !statement.targets().into_iter().all(|target| self.is_sound(target)) {
            Some("a target is ill-typed")
        } else if statement.expressions().iter().any(|expression| expression.any(|part| self.is_faulty(part))) {
            Some("an expression is ill-typed")
        } else {
            None
        }
    }

    /// A function's arguments are not checked, since old programs call one procedure with different ones.
    fn fault_in_call(&self, result: Option<&Place>, callee: &Callee, args: &[Expr]) -> Option<&'static str> {
        match callee {
            Callee::Routine(routine) if !routine.accepts(&types(args), result.map(Place::ty)) => {
                Some("a call does not match its routine")
            }
            Callee::Function(id) if !self.module.symbols.contains(*id) => Some("a callee has no symbol"),
            Callee::Pointer(address) if address.ty() != Ty::PTR => Some("a callee is not an address"),
            _ => None,
        }
    }

    fn is_sound(&self, place: &Place) -> bool {
        match place {
            Place::Var(var, ty) => self.function.vars[*var].ty == *ty,
            Place::Memory(memory) => {
                memory.base.ty() == Ty::PTR && place.operands()[1..].iter().all(|part| part.ty() == Ty::I64)
            }
        }
    }

    fn is_faulty(&self, part: &Expr) -> bool {
        match part {
            Expr::Op(op, ty, operands) => !operands_agree(*op, *ty, &types(operands)),
            Expr::Function(id) => !self.module.symbols.contains(*id),
            _ => part.place().is_some_and(|place| !self.is_sound(place)),
        }
    }
}

fn types(values: &[Expr]) -> Vec<Ty> {
    values.iter().map(Expr::ty).collect()
}

fn is_wide(header: &Header) -> bool {
    [&header.lower, &header.upper, &header.step].iter().all(|bound| bound.ty() == Ty::I64)
}

fn operands_agree(op: Op, ty: Ty, operands: &[Ty]) -> bool {
    match (op, operands) {
        (Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge, [a, b]) => a == b && ty.kind == Kind::Bool,
        (Op::Select | Op::Conditional | Op::Masked, [test, a, b]) => test.kind == Kind::Bool && [*a, *b] == [ty, ty],
        (Op::IsOnHost, _) => operands.is_empty() && ty == Ty::BOOL,
        (Op::Offset, _) => operands == [Ty::PTR, Ty::I64],
        (Op::MakeComplex, _) => operands == [ty.part(); 2],
        (Op::Power, [base, _]) => *base == ty,
        (Op::Convert | Op::Bits | Op::Narrow | Op::RealPart | Op::ImaginaryPart, [operand]) => {
            operand.lanes == ty.lanes
        }
        (Op::Math(function), _) => operands.len() == function.operand_count(),
        (Op::Shuffle(_), [a, b]) => a == b && a.with_lanes(ty.lanes) == ty,
        (Op::Pack | Op::Lane(_), [_, ..]) => true,
        (Op::Neg | Op::Regroup | Op::Parenthesised, _) => operands == [ty],
        _ => operands == [ty, ty],
    }
}

#[cfg(test)]
mod tests {
    use super::verify;
    use crate::edit::Code;
    use crate::{Expr, Function, Global, Module, Op, Routine, Site, StmtKind, Ty};

    fn fault(build: impl FnOnce(&mut Function, &mut Code)) -> String {
        let mut module = Module::default();
        let mut function = Function { id: module.symbols.declare("f"), ..Function::default() };
        let mut code = Code::new(Site::default());
        build(&mut function, &mut code);
        module.functions.push(Function { body: code.block, ..function });
        verify(&module).err().map(|fault| fault.message).unwrap_or_default()
    }

    #[test]
    fn types_must_agree() {
        let assigning = |ty: Ty, value: Expr| fault(|function, code| code.assign(&function.temporary("x", ty), value));
        assert_eq!(assigning(Ty::BOOL, Expr::Op(Op::IsOnHost, Ty::BOOL, Vec::new())), "");
        assert!(assigning(Ty::I32, 1.into()).contains("changes type"));
        assert!(
            assigning(Ty::I64, Expr::Op(Op::Add, Ty::I64, vec![1.into(), Expr::Int(1, Ty::I32)])).contains("ill-typed")
        );
        assert!(fault(|_, code| code.call(None, Routine::Free, vec![1.into()])).contains("does not match"));
    }

    #[test]
    fn a_jump_has_just_one_label() {
        let with_labels = |count: usize| {
            fault(|_, code| {
                code.push(StmtKind::Goto(0));
                (0..count).for_each(|_| code.push(StmtKind::Label(0)));
            })
        };
        assert!(with_labels(0).contains("no label"));
        assert_eq!(with_labels(1), "");
        assert!(with_labels(2).contains("twice"));
    }

    #[test]
    fn the_words_of_a_global_are_constant() {
        let mut module = Module::default();
        module.globals.alloc(Global::of_words("table".into(), vec![Expr::Op(Op::Neg, Ty::I64, vec![1.into()])]));
        assert!(verify(&module).is_err());
    }
}
