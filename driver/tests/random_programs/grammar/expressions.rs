//! Expressions of a given type and shape, and the rules that hold for every type.

use super::generator::{Generator, Rule};
use super::memory::{allocated_value, target};
use super::places::{Place, Purpose, place, settled};
use super::routes::{readable, try_routes, visible};
use super::scope::Access;
use super::types::{Extent, Holding, LIMIT, STRING, Type};
use super::{arrays, calls, characters, numbers, polymorphism};
use crate::draft::{mention, replaceable};

pub type ExpressionRule = Rule<fn(&mut Generator, Type, &[Extent]) -> Option<Expression>>;

/// Their operands are always evaluated, so those may count calls.
const STRICT_RULES: [ExpressionRule; 4] = [
    ("variable", 25, variable),
    ("parentheses", 1, parenthesised),
    ("addition", 14, numbers::addition),
    ("structure constructor", 8, structure),
];
const RULES: [ExpressionRule; 2] = [("merge", 3, merge), ("status inquiry", 2, status)];

pub fn rules() -> impl Iterator<Item = ExpressionRule> {
    let others = numbers::RULES.into_iter().chain(arrays::RULES).chain(characters::RULES).chain(calls::FUNCTION_RULES);
    STRICT_RULES.into_iter().chain(RULES).chain(others).chain(polymorphism::EXPRESSION_RULES)
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    Loose,
    Product,
    Primary,
}

pub struct Expression {
    pub text: String,
    pub ty: Type,
    /// On a number's magnitude, on each part of a complex number, or on a string's length.
    pub bound: i64,
    pub binding: Binding,
    /// Where it is a variable.
    pub place: Option<Place>,
}

impl Expression {
    pub fn primary(ty: Type, bound: i64, text: String) -> Self {
        Self { text, ty, bound: bound.max(1), binding: Binding::Primary, place: None }
    }

    pub fn operation(ty: Type, bound: i64, text: String) -> Self {
        Self { binding: Binding::Loose, ..Self::primary(ty, bound, text) }
    }

    /// Another expression with the same elements.
    pub fn rearranged(&self, text: String) -> Self {
        Self::primary(self.ty, self.bound, text)
    }

    pub fn parenthesised(&self) -> Self {
        self.rearranged(format!("({})", self.text))
    }

    pub fn operand(&self) -> String {
        self.binding_as(Binding::Primary)
    }

    pub fn binding_as(&self, binding: Binding) -> String {
        if self.binding >= binding { self.text.clone() } else { self.parenthesised().text }
    }

    pub fn within(self, limit: i64) -> Self {
        let modulus = limit.min(96) + 1;
        let (bound, text) = match self.ty {
            _ if self.bound <= limit => return self,
            Type::Integer(_) | Type::Real(_) => {
                (modulus - 1, format!("mod({}, {})", self.text, self.ty.number(modulus)))
            }
            Type::Complex => (modulus - 1, format!("wrapped({}, {modulus})", self.text)),
            STRING => (5, format!("clipped({})", self.text)),
            _ => return self,
        };
        Self::primary(self.ty, bound, text)
    }
}

pub fn expression(g: &mut Generator, ty: Type, shape: &[Extent]) -> Expression {
    made_by(g, rules(), ty, shape)
}

/// A storable value that only moves elements about, so that a compiler is tempted not to copy them.
pub fn rearrangement(g: &mut Generator, ty: Type, shape: &[Extent]) -> Expression {
    let moves = ["parentheses", "merge", "reshape", "transpose", "spread", "cshift", "eoshift", "array constructor"];
    let rules = rules().filter(|rule| moves.contains(&rule.0));
    g.at_height(g.height.clamp(1, 2), |g| made_by(g, rules, ty, shape)).within(ty.limit())
}

fn made_by(g: &mut Generator, rules: impl Iterator<Item = ExpressionRule>, ty: Type, shape: &[Extent]) -> Expression {
    if g.may_count && shape.iter().any(|extent| extent.least == 0) {
        return g.uncounted(|g| expression(g, ty, shape));
    }
    let mut made = None;
    if g.height > 0 {
        made = g.at_height(if g.fuel > 0 { g.height - 1 } else { 0 }, |g| {
            g.apply(rules, |g, name, rule| {
                let is_strict = STRICT_RULES.iter().any(|strict| strict.0 == name);
                let made = if is_strict { rule(g, ty, shape) } else { g.uncounted(|g| rule(g, ty, shape)) }?;
                Some(Expression { text: mention(name) + &made.text, ..made })
            })
        });
    }
    let made = made.unwrap_or_else(|| leaf(g, ty, shape));
    let text = replaceable((g.scope.id, ty, shape), made.bound, &simplest(ty, shape), &made.text);
    Expression { text, ty, ..made }
}

/// One that a variable may be given.
pub fn storable(g: &mut Generator, ty: Type, shape: &[Extent]) -> Expression {
    expression(g, ty, shape).within(ty.limit())
}

pub fn condition(g: &mut Generator, shape: &[Extent]) -> String {
    expression(g, Type::Logical, shape).text
}

/// Of this shape, or a scalar.
pub fn conformable(g: &mut Generator, ty: Type, shape: &[Extent]) -> Expression {
    let shape = if g.chance(30) { &[] } else { shape };
    expression(g, ty, shape)
}

/// For an elemental operation whose result has this shape.
pub fn operands(g: &mut Generator, ty: Type, shape: &[Extent]) -> [Expression; 2] {
    let (full, other) = (expression(g, ty, shape), conformable(g, ty, shape));
    if g.chance(70) { [full, other] } else { [other, full] }
}

fn simplest(ty: Type, shape: &[Extent]) -> String {
    let scalar = match ty {
        Type::Derived(_) => return String::new(),
        Type::Logical => ".true.".into(),
        Type::Character(length) => format!("'{}'", "x".repeat(length.unwrap_or(1) as usize)),
        _ => ty.number(1),
    };
    shape.iter().rev().fold(scalar, |inner, extent| format!("spread({inner}, 1, {})", extent.text))
}

fn leaf(g: &mut Generator, ty: Type, shape: &[Extent]) -> Expression {
    if (!shape.is_empty() || g.chance(80))
        && let Some(variable) = variable(g, ty, shape)
    {
        return variable;
    }
    if let Some(derived) = g.uncounted(|g| g.at_height(0, |g| numbers::from_another_type(g, ty, shape))) {
        return derived;
    }
    match shape {
        [] => structure(g, ty, shape).unwrap_or_else(|| literal(g, ty)),
        _ => g.uncounted(|g| g.at_height(0, |g| arrays::constructed(g, ty, shape))),
    }
}

pub fn literal(g: &mut Generator, ty: Type) -> Expression {
    match ty {
        Type::Logical => Expression::primary(ty, 1, g.pick(&[".true.", ".false."]).into()),
        Type::Character(length) => {
            let length = length.unwrap_or_else(|| g.between(0, 7));
            let letters: String = (0..length).map(|_| g.pick(b"abcdeqXYZ  ") as char).collect();
            Expression::primary(ty, length, format!("'{letters}'"))
        }
        _ => {
            let value = if g.chance(75) { g.between(-3, 9) } else { g.between(-LIMIT, LIMIT) };
            let make = if value < 0 { Expression::operation } else { Expression::primary };
            make(ty, value.abs(), ty.number(value))
        }
    }
}

pub fn variable(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let place = place(g, readable(g, |_| true), ty, shape, Purpose::Value)?;
    let value = Expression::primary(ty, place.ty.limit(), place.text.clone());
    Some(Expression { place: Some(place), ..value })
}

fn parenthesised(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    Some(expression(g, ty, shape).parenthesised())
}

fn structure(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let (Type::Derived(index), []) = (ty, shape) else { return None };
    let (mut values, mut needs_keywords) = (Vec::new(), g.chance(20));
    for component in g.components(ty).to_vec() {
        let object = &component.object;
        if component.has_default && g.chance(25) {
            needs_keywords = true;
            continue;
        }
        let value = match object.holding {
            Holding::Plain => storable(g, object.ty, &object.shape("")).text,
            Holding::Allocatable => allocated_value(g, object),
            Holding::Pointer => target(g, object).map_or("null()".into(), |place| place.text),
        };
        values.push(if needs_keywords { format!("{}={value}", component.name) } else { value });
    }
    Some(Expression::primary(ty, 1, format!("t{index}({})", values.join(", "))))
}

fn merge(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    if ty == STRING {
        return None;
    }
    let ([one, other], mask) = (operands(g, ty, shape), conformable(g, Type::Logical, shape));
    let text = format!("merge({}, {}, {})", one.text, other.text, mask.text);
    Some(Expression::primary(ty, one.bound.max(other.bound), text))
}

fn status(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let (Type::Logical, []) = (ty, shape) else { return None };
    let lapsing = visible(g).into_iter().filter(|route| route.end().lapses).collect();
    try_routes(g, lapsing, |g, route| {
        let text = format!("{}({})", route.end().inquiry(), settled(g, route, Access::Read)?);
        Some(Expression::primary(ty, 1, text))
    })
}
