//! Elemental procedures that are applied to arrays.

use super::arguments::Actual;
use super::convention::{self, Manner, Passed};
use super::{Called, invoke, results};
use crate::arrays::{self, Array, Given, conformance};
use crate::context::Context;
use crate::emit::{Flow, text};
use crate::operand::{Invocation, Operand};
use crate::storage::{Binding, designators, variables};
use fortile_hir::{Expr, Origin};
use fortile_tree::{Attrs, Signature, Type};

/// When the elements of an argument that is an expression are worked out.
#[derive(Clone, Copy, PartialEq)]
enum Evaluation {
    /// Before any call, since a call may change what they read.
    First,
    ForEachCall,
}

struct Application<'a> {
    called: Called<'a>,
    signature: &'a Signature,
    args: Vec<Option<Given<'a>>>,
}

pub fn subroutine<'a>(cx: &mut Context<'a>, call: Invocation<'a>) {
    let application = Application::new(cx, call, Evaluation::First);
    cx.each(&application.extents(), &mut |cx, indices| drop(application.at(cx, indices, None)));
}

pub fn function<'a>(cx: &mut Context<'a>, call: Invocation<'a>, ty: Type) -> Array<'a> {
    let application = Application::new(cx, call, Evaluation::ForEachCall);
    let size = if ty.is_character() { application.length(cx) } else { cx.type_size(ty) };
    Array::new(application.extents(), ty, size, move |cx, indices| {
        application.at(cx, indices, Some(ty)).expect("a function has a result").data().load()
    })
}

fn argument<'a>(cx: &mut Context<'a>, arg: Operand<'a>, is_optional: bool, evaluation: Evaluation) -> Given<'a> {
    if evaluation == Evaluation::ForEachCall && arg.rank > 0 && !cx.program.is_variable(&arg) {
        return Given { array: arrays::evaluate(cx, arg), presence: None };
    }
    let (data, presence) = designators::optional(cx, arg);
    let presence = presence.filter(|_| is_optional);
    // The calls may change the variables in a subscript.
    let data = if evaluation == Evaluation::First && presence.is_none() { cx.code.pin(data) } else { data };
    Given { array: Array::of(data), presence }
}

impl<'a> Application<'a> {
    fn new(
        cx: &mut Context<'a>,
        Invocation { callee, signature, args }: Invocation<'a>,
        evaluation: Evaluation,
    ) -> Self {
        let (called, signature) =
            (Called::new(cx, callee, signature), signature.expect("an elemental procedure has an interface"));
        let mut given = Vec::new();
        for (arg, &dummy) in args.into_iter().zip(&signature.dummies) {
            let is_optional = cx.symbol(dummy).has(Attrs::OPTIONAL);
            given.push(arg.filter(|arg| !arg.is_null()).map(|arg| argument(cx, arg, is_optional, evaluation)));
        }
        let application = Application { called, signature, args: given };
        for array in application.args.iter().flatten().filter(|given| given.presence.is_none()) {
            conformance::check(
                cx,
                "the arguments of this elemental call",
                &application.extents(),
                &array.array.extents,
            );
        }
        application
    }

    /// Those of an array that is sure to be present, if there is one.
    fn extents(&self) -> Vec<Expr> {
        let arrays = self.args.iter().flatten().filter(|given| !given.array.extents.is_empty());
        arrays.min_by_key(|given| given.presence.is_some()).map_or(Vec::new(), |given| given.array.extents.clone())
    }

    /// Of the result. It may depend on the lengths of the arguments, but not on an array's values.
    fn length(&self, cx: &mut Context<'a>) -> Expr {
        let result = self.called.result(cx.program).expect("a function has a result");
        let mut stand_in = |(arg, &dummy): (&Option<Given>, _)| {
            let scalar = arg.as_ref().and_then(|arg| arg.array.memory.as_ref()).filter(|data| data.rank() == 0);
            let word = match convention::manner(cx.program, cx.symbol(dummy), self.called.language()) {
                _ if let Some(arg) = arg.as_ref().filter(|_| cx.symbol(dummy).has_descriptor()) => {
                    let element =
                        arg.array.element_at(scalar.map_or(Expr::NULL, |data| data.address()), Origin::Unknown);
                    cx.code.describe_as(cx.symbol(dummy).data_type(), element, Attrs::empty()).address
                }
                Manner::Word(ty) => Expr::number(0, ty),
                _ => scalar.map_or(Expr::NULL, |data| data.address()),
            };
            let length = arg
                .as_ref()
                .filter(|arg| arg.array.ty.is_character())
                .map(|arg| text::length_of(arg.array.size.clone(), arg.array.ty.kind()));
            Passed { word, length }
        };
        let passed: Vec<Passed> = self.args.iter().zip(&self.signature.dummies).map(&mut stand_in).collect();
        results::with_dummies(cx, &self.called, &passed, result, |cx| {
            variables::laid_over(cx, result, Expr::NULL, None, Origin::Unknown).data().size
        })
    }

    fn at(&self, cx: &mut Context<'a>, indices: &[Expr], result: Option<Type>) -> Option<Binding> {
        let mut element = |Given { array, presence }: &Given<'a>| {
            let data = array.memory.as_ref().map(|memory| memory.element(indices)).unwrap_or_else(|| {
                let value = array.at(cx, indices);
                let scalar = arrays::broadcast(cx, value, array.ty);
                arrays::materialise(cx, &scalar)
            });
            Actual::Located(Box::new(Binding::Direct(data)), presence.clone())
        };
        let actuals = self.args.iter().map(|arg| arg.as_ref().map_or(Actual::Absent, &mut element)).collect();
        invoke(cx, &self.called, actuals, result)
    }
}
