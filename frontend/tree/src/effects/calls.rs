//! What procedures and intrinsics do to their arguments.

use super::{Actions, Conduct, Effect, Lister, Object, Use};
use crate::{Attrs, Call, Category, Expr, Intrinsic, Program, Shape, Signature, Symbol};

/// What is known of the procedures that are called.
pub trait Callees {
    /// What the call may do to a variable that is its argument in this position.
    fn argument(&self, program: &Program, call: &Call, position: usize) -> Actions;
}

/// Takes a callee to do all that its interface allows.
pub struct Interfaces;

impl Callees for Interfaces {
    fn argument(&self, program: &Program, call: &Call, position: usize) -> Actions {
        match &call.signature {
            Some(signature) => Interfaces::allowed(program, signature, position),
            None => Actions::UPDATE,
        }
    }
}

impl Interfaces {
    /// All that a procedure with this signature may do to an argument.
    pub fn allowed(program: &Program, signature: &Signature, position: usize) -> Actions {
        let dummy = &program.symbols[signature.dummies[position]];
        let is_pure = signature.attrs.contains(Attrs::PURE);
        let is_input = dummy.has(Attrs::IN) && !dummy.has(Attrs::OUT);
        let looking = Actions::READ | Actions::INQUIRE;
        if dummy.has(Attrs::VALUE) || (is_pure && signature.result.is_some()) {
            looking
        } else if is_input {
            // The intent of a pointer is that of its association.
            if dummy.has(Attrs::POINTER) && !is_pure { looking | Actions::WRITE } else { looking }
        } else if dummy.has(Attrs::INDIRECT) {
            looking | Actions::CHANGES
        } else {
            looking | Actions::WRITE
        }
    }
}

/// Whether the dummy may reach past the element that it is given.
fn takes_sequence(dummy: Option<&Symbol>) -> bool {
    dummy.is_none_or(|dummy| matches!(dummy.shape, Shape::Explicit(_)))
}

fn conduct_of(intrinsic: Intrinsic) -> Conduct {
    use Intrinsic::*;
    if intrinsic.category() != Category::Subroutine {
        return Conduct::empty();
    }
    match intrinsic {
        Mvbits | MoveAlloc | CFPointer | CFProcpointer | SetCobounds | SetLengths => Conduct::empty(),
        Abort | Exit => Conduct::STOP,
        Pause | ExecuteCommandLine => Conduct::IO | Conduct::ENVIRONMENT,
        _ => Conduct::ENVIRONMENT,
    }
}

fn is_set(subroutine: Intrinsic, position: usize) -> bool {
    subroutine.dummies()[position].accepts.contains('!')
}

fn actions_of(intrinsic: Intrinsic, position: usize) -> Actions {
    use Intrinsic::*;
    match (intrinsic, position) {
        (MoveAlloc, 0) => Actions::READ | Actions::RESEAT,
        (MoveAlloc | CFPointer | CFProcpointer, 1) => Actions::RESEAT,
        (SetCobounds | SetLengths, 0) => Actions::RESEAT,
        (Mvbits, 3) => Actions::UPDATE,
        (Loc | CLoc | CFunloc, _) => Actions::EXPOSE | Actions::INQUIRE,
        (CAssociated, _) => Actions::READ,
        (Associated | ExtendsTypeOf | SameTypeAs, _) => Actions::INQUIRE,
        (_, 0) if intrinsic.category() == Category::Inquiry => Actions::INQUIRE,
        _ if intrinsic.category() == Category::Subroutine && is_set(intrinsic, position) => Actions::WRITE,
        _ => Actions::READ,
    }
}

fn given(args: &[Option<Expr>]) -> impl Iterator<Item = (usize, &Expr)> {
    args.iter().enumerate().filter_map(|(position, arg)| Some((position, arg.as_ref()?)))
}

impl<'a> Lister<'a, '_> {
    pub(super) fn call(&mut self, call: &'a Call) {
        let program = self.program;
        self.value(&call.callee);
        // With no interface, it is the caller who says how long the result is.
        self.values(call.callee.whole().into_iter().flat_map(|callee| program.symbols[callee].specification()));
        let variables: Vec<_> = given(&call.args).filter(|(_, arg)| self.locate(arg)).collect();
        for (position, arg) in variables {
            let dummy = call.signature.as_ref().map(|signature| &program.symbols[signature.dummies[position]]);
            let mut actions = self.callees.argument(program, call, position);
            if dummy.is_some_and(|dummy| dummy.has(Attrs::INDIRECT)) {
                actions |= Actions::HAND_ON;
            }
            let starts_sequence = arg.rank == 0 && takes_sequence(dummy);
            self.note(Use { object: Object::Designator(arg), actions, is_certain: false, starts_sequence });
        }
        self.found.push(Effect::Calls(call));
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, args: &'a [Option<Expr>]) {
        for (position, arg) in given(args) {
            let actions = actions_of(intrinsic, position);
            let may_be_skipped = intrinsic == Intrinsic::Merge || intrinsic.category() == Category::Inquiry;
            let sets_all = matches!(
                intrinsic,
                Intrinsic::RandomNumber | Intrinsic::CpuTime | Intrinsic::SystemClock | Intrinsic::Mvbits
            );
            if may_be_skipped || (actions != Actions::READ && !sets_all) {
                self.perhaps(|this| this.act_on(arg, actions));
            } else {
                self.act_on(arg, actions);
            }
        }
        if let (Intrinsic::MoveAlloc, [_, Some(to), ..]) = (intrinsic, args) {
            self.may_finalise(to.ty);
        }
        self.does(conduct_of(intrinsic));
    }
}
