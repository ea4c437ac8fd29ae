//! Expressions that are yet to be evaluated.
//!
//! Whatever evaluates an expression consumes an `Operand`, which cannot be copied, and which gives out its parts only
//! by giving up itself. Looking at one yields a borrow that is too short to make another from. So only the code that
//! holds a statement or a declaration can start an evaluation, and nothing below it can call a function twice.

use fortile_tree::{self as tree, Category, Constant, ExprKind, Intrinsic, LoopControl, Operator, Signature, SymbolId};
use std::ops::Deref;

pub struct Operand<'a>(&'a tree::Expr);

/// What `ExprKind` says, with operands for its parts.
pub enum Form<'a> {
    Constant(&'a Constant),
    Symbol(SymbolId),
    Component(Operand<'a>, SymbolId),
    ComplexPart(Operand<'a>, bool),
    Conditional([Operand<'a>; 3]),
    Index(Operand<'a>, Vec<Subscript<'a>>),
    Substring(Operand<'a>, [Option<Operand<'a>>; 2]),
    Elemental(Operation<'a>, Vec<Option<Operand<'a>>>),
    /// Any that is not elemental.
    Intrinsic(Arguments<'a>),
    Call(Invocation<'a>),
    Constructor(Vec<Item<'a>>, Option<Operand<'a>>),
    Structure(Vec<Operand<'a>>),
    IsOnHost,
    Let(Vec<(SymbolId, Operand<'a>)>, Operand<'a>),
}

/// What is done to each element.
#[derive(Clone, Copy)]
pub enum Operation<'a> {
    Parentheses,
    Convert,
    Unary(&'a Operator),
    Binary(&'a Operator),
    Intrinsic(Intrinsic),
}

pub enum Subscript<'a> {
    Value(Operand<'a>),
    Range([Option<Operand<'a>>; 3]),
}

/// Of an array constructor or an I/O list.
pub enum Item<'a> {
    Value(Operand<'a>),
    Loop(Control<'a>, Vec<Item<'a>>),
}

pub struct Control<'a> {
    pub variable: SymbolId,
    pub bounds: [Operand<'a>; 3],
}

pub struct Invocation<'a> {
    pub callee: Operand<'a>,
    pub signature: Option<&'a Signature>,
    pub args: Vec<Option<Operand<'a>>>,
}

/// Of an intrinsic procedure, in the order of its dummies. Each can be taken once.
pub struct Arguments<'a> {
    pub intrinsic: Intrinsic,
    left: Vec<Option<Operand<'a>>>,
}

impl Deref for Operand<'_> {
    type Target = tree::Expr;

    fn deref(&self) -> &tree::Expr {
        self.0
    }
}

fn optional(args: &[Option<tree::Expr>]) -> Vec<Option<Operand<'_>>> {
    args.iter().map(|arg| arg.as_ref().map(Operand)).collect()
}

impl<'a> Operand<'a> {
    pub fn of(expr: &'a tree::Expr) -> Operand<'a> {
        Operand(expr)
    }

    pub fn open(self) -> Form<'a> {
        match &self.0.kind {
            ExprKind::Constant(value) => Form::Constant(value),
            ExprKind::Symbol(id) => Form::Symbol(*id),
            ExprKind::Component(owner, id) => Form::Component(Operand(owner), *id),
            ExprKind::ComplexPart(whole, is_imaginary) => Form::ComplexPart(Operand(whole), *is_imaginary),
            ExprKind::Index(array, subscripts) => {
                Form::Index(Operand(array), subscripts.iter().map(Subscript::of).collect())
            }
            ExprKind::Substring(text, first, last) => {
                Form::Substring(Operand(text), [first, last].map(|end| end.as_deref().map(Operand)))
            }
            ExprKind::Paren(inner) => Form::Elemental(Operation::Parentheses, vec![Some(Operand(inner))]),
            ExprKind::Convert(inner) => Form::Elemental(Operation::Convert, vec![Some(Operand(inner))]),
            ExprKind::Unary(operator, inner) => Form::Elemental(Operation::Unary(operator), vec![Some(Operand(inner))]),
            ExprKind::Binary(operator, left, right) => {
                Form::Elemental(Operation::Binary(operator), vec![Some(Operand(left)), Some(Operand(right))])
            }
            ExprKind::Intrinsic(intrinsic, args) if intrinsic.category() == Category::Elemental => {
                Form::Elemental(Operation::Intrinsic(*intrinsic), optional(args))
            }
            ExprKind::Intrinsic(intrinsic, args) => Form::Intrinsic(Arguments::of(*intrinsic, args)),
            ExprKind::Call(call) => Form::Call(Invocation::of(call)),
            ExprKind::Constructor(items, length) => {
                Form::Constructor(Item::list(items), length.as_deref().map(Operand))
            }
            ExprKind::Conditional(parts) => Form::Conditional(parts.each_ref().map(Operand)),
            ExprKind::Selected(_) => unreachable!("it stands only as a callee"),
            ExprKind::ImpliedDo(..) => unreachable!("it stands only in a list"),
            ExprKind::Structure(values) => Form::Structure(values.iter().map(Operand).collect()),
            ExprKind::IsOnHost => Form::IsOnHost,
            ExprKind::Let(bindings, body) => {
                Form::Let(bindings.iter().map(|(id, value)| (*id, Operand(value))).collect(), Operand(body))
            }
        }
    }

    /// For a caller that converts the value itself.
    pub fn unconverted(self) -> Operand<'a> {
        if let ExprKind::Convert(inner) = &self.0.kind { Operand(inner) } else { self }
    }

    /// For a caller that knows that nothing can tell the value from a copy.
    pub fn unparenthesised(self) -> Operand<'a> {
        if let ExprKind::Paren(inner) = &self.0.kind { Operand(inner) } else { self }
    }

    /// The operator and the two sides of `.and.` or `.or.`, or any other operand as it is.
    pub fn into_connective(self) -> Result<(&'a Operator, [Operand<'a>; 2]), Operand<'a>> {
        match &self.0.kind {
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                Ok((operator, [Operand(left), Operand(right)]))
            }
            _ => Err(self),
        }
    }
}

impl<'a> Subscript<'a> {
    fn of(subscript: &'a tree::Subscript) -> Subscript<'a> {
        match subscript {
            tree::Subscript::Value(value) => Subscript::Value(Operand(value)),
            tree::Subscript::Range(parts) => Subscript::Range(parts.each_ref().map(|part| part.as_ref().map(Operand))),
        }
    }
}

impl<'a> Item<'a> {
    pub fn list(items: &'a [tree::Expr]) -> Vec<Item<'a>> {
        let item = |item: &'a tree::Expr| match &item.kind {
            ExprKind::ImpliedDo(inner, control) => Item::Loop(Control::of(control), Item::list(inner)),
            _ => Item::Value(Operand(item)),
        };
        items.iter().map(item).collect()
    }
}

impl<'a> Control<'a> {
    pub fn of(control: &'a LoopControl) -> Control<'a> {
        Control { variable: control.variable, bounds: control.bounds().map(Operand) }
    }
}

impl<'a> Invocation<'a> {
    pub fn of(call: &'a tree::Call) -> Invocation<'a> {
        Invocation { callee: Operand(&call.callee), signature: call.signature.as_deref(), args: optional(&call.args) }
    }
}

impl<'a> Arguments<'a> {
    pub fn of(intrinsic: Intrinsic, args: &'a [Option<tree::Expr>]) -> Arguments<'a> {
        Arguments { intrinsic, left: optional(args) }
    }

    pub fn take(&mut self, position: usize) -> Option<Operand<'a>> {
        self.left.get_mut(position)?.take()
    }

    pub fn required(&mut self, position: usize) -> Operand<'a> {
        self.take(position).expect("the front end checks that it is given")
    }

    pub fn named(&mut self, name: &str) -> Option<Operand<'a>> {
        self.take(self.intrinsic.position(name)?)
    }

    /// Those that are given, and not yet taken.
    pub fn peek(&self) -> impl Iterator<Item = &tree::Expr> {
        self.left.iter().flatten().map(Deref::deref)
    }
}
