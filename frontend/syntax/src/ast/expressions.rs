//! Expressions. `Apply` stands for subscripts, calls and substrings alike.

use super::{Label, Name, TypeSpec};
use fortile_source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Concat,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Not,
    And,
    Or,
    Eqv,
    Neqv,
    Defined(String),
}

impl Operator {
    pub fn spelling(&self) -> &str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Power => "**",
            Self::Concat => "//",
            Self::Eq => "==",
            Self::Ne => "/=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::Not => ".not.",
            Self::And => ".and.",
            Self::Or => ".or.",
            Self::Eqv => ".eqv.",
            Self::Neqv => ".neqv.",
            Self::Defined(name) => name,
        }
    }

    /// The name of the generic interface that extends this operator.
    pub fn generic_name(&self) -> String {
        format!("operator({})", self.spelling())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    pub digits: String,
    pub kind: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Integer(Literal),
    Real(Literal),
    Logical(Literal),
    Boz(u128),
    Hollerith(Vec<u8>),
    /// With the kind that is written before it.
    Text(Vec<u8>, Option<String>),
    Name(String),
    Apply(Box<Expr>, Vec<Arg>),
    Component(Box<Expr>, Name),
    /// With what stands in square brackets.
    Coindexed(Box<Expr>, Vec<Arg>),
    /// `(condition ? then : otherwise)`.
    Conditional(Box<[Expr; 3]>),
    Unary(Operator, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Paren(Box<Expr>),
    Complex(Box<Expr>, Box<Expr>),
    Constructor(Option<TypeSpec>, Vec<Expr>),
    ImpliedDo(Vec<Expr>, Box<LoopControl>),
}

impl Expr {
    pub fn as_name(&self) -> Option<Name> {
        match &self.kind {
            ExprKind::Name(text) => Some(Name { text: text.clone(), span: self.span }),
            _ => None,
        }
    }

    /// The name that a designator starts with.
    pub fn root_name(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Apply(base, _) | ExprKind::Component(base, _) | ExprKind::Coindexed(base, _) => base.root_name(),
            _ => self.as_name().map(|name| name.text),
        }
    }

    /// What stands before the last parentheses, and what in them.
    pub fn split_arguments(&self) -> (&Expr, &[Arg]) {
        match &self.kind {
            ExprKind::Apply(head, args) => (head, args),
            _ => (self, &[]),
        }
    }

    /// The name and arguments of `name(arguments)`.
    pub fn as_call(&self) -> Option<(Name, &[Arg])> {
        match &self.kind {
            ExprKind::Apply(base, args) => Some((base.as_name()?, args)),
            _ => None,
        }
    }
}

impl From<Name> for Expr {
    fn from(name: Name) -> Expr {
        Expr { kind: ExprKind::Name(name.text), span: name.span }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arg {
    pub keyword: Option<Name>,
    pub value: ArgValue,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ArgValue {
    Expr(Expr),
    Range(Option<Expr>, Option<Expr>, Option<Box<Expr>>),
    /// `*`, or `lower:*`.
    Star(Option<Expr>),
    /// `..`.
    AnyRank,
    /// An alternate return, `*10`.
    Label(Label),
}

impl Arg {
    /// Whether these are `first:last` alone, which no function takes.
    pub fn is_substring_range(args: &[Arg]) -> bool {
        matches!(args, [Arg { value: ArgValue::Range(.., None), keyword: None, .. }])
    }

    pub fn expr(&self) -> Option<&Expr> {
        match &self.value {
            ArgValue::Expr(expr) => Some(expr),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<Name> {
        self.expr()?.as_name()
    }
}

impl From<Expr> for Arg {
    fn from(expr: Expr) -> Arg {
        Arg { keyword: None, span: expr.span, value: ArgValue::Expr(expr) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoopControl {
    pub variable: Name,
    pub lower: Expr,
    pub upper: Expr,
    pub step: Option<Expr>,
}
