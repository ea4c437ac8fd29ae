//! Elemental operations on numbers and logical values.

use super::expressions::{Binding, Expression, ExpressionRule, expression, operands, variable};
use super::generator::Generator;
use super::types::{Extent, INTEGER, Type};

pub const RULES: [ExpressionRule; 9] = [
    ("multiplication", 7, multiplication),
    ("division", 3, division),
    ("unary operation", 3, unary),
    ("extreme", 4, extreme),
    ("bit operation", 2, bits),
    ("conversion", 5, conversion),
    ("comparison", 30, comparison),
    ("logical operation", 8, logical),
    ("square", 1, square),
];

pub fn addition(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let [left, right] = ty.is_numeric().then(|| operands(g, ty, shape))?.map(|term| term.within(ty.capacity() / 2));
    let [one, other] = [&left, &right].map(|term| term.binding_as(Binding::Product));
    Some(Expression::operation(ty, left.bound + right.bound, format!("{one} {} {other}", g.pick(&["+", "+", "-"]))))
}

/// Reduces two factors so that a sum of this many of their products is exact, and gives the bound on that.
pub fn factors(factors: [Expression; 2], terms: i64) -> ([Expression; 2], i64) {
    let ty = factors[0].ty;
    let terms = terms.max(1) * if ty == Type::Complex { 2 } else { 1 };
    let factors = factors.map(|factor| factor.within((ty.capacity() / terms).isqrt()));
    let bound = factors[0].bound * factors[1].bound * terms;
    (factors, bound)
}

fn multiplication(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let ([left, right], bound) = factors(ty.is_numeric().then(|| operands(g, ty, shape))?, 1);
    let text = format!("{} * {}", left.operand(), right.operand());
    Some(Expression { binding: Binding::Product, ..Expression::operation(ty, bound, text) })
}

fn square(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let base = ty.is_ordered().then(|| expression(g, ty, shape))?.within(ty.capacity().isqrt());
    let two = if ty.is_integer() { ty } else { INTEGER }.number(2);
    Some(Expression::operation(ty, base.bound * base.bound, format!("{}**{two}", base.operand())))
}

fn division(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    if let Type::Real(_) = ty {
        let (value, rounding) = (expression(g, ty, shape), g.pick(&["aint", "anint"]));
        return Some(value.rearranged(format!("{rounding}({} / {})", value.operand(), g.pick(&[2, 4, 8]))));
    }
    let [left, right] = ty.is_integer().then(|| operands(g, ty, shape))?;
    let right = right.within(9);
    let divisor = format!("{}(abs({}) + {})", g.pick(&["", "", "-"]), right.text, ty.number(1));
    Some(match g.pick(&["mod", "modulo", "/"]) {
        "/" => Expression::operation(ty, left.bound, format!("{} / ({divisor})", left.operand())),
        function => Expression::primary(ty, right.bound, format!("{function}({}, {divisor})", left.text)),
    })
}

fn unary(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let value = ty.is_numeric().then(|| expression(g, ty, shape))?;
    if g.chance(50) {
        return Some(Expression::operation(ty, value.bound, format!("-{}", value.operand())));
    }
    Some(value.rearranged(format!("{}({})", if ty == Type::Complex { "conjg" } else { "abs" }, value.text)))
}

fn extreme(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let [left, right] = ty.is_ordered().then(|| operands(g, ty, shape))?.map(|value| value.within(ty.capacity() / 2));
    // `sign` would tell the real zeros apart.
    let function = g.pick(&["max", "min", "dim", if ty.is_integer() { "sign" } else { "max" }]);
    let bound = if function == "dim" { left.bound + right.bound } else { left.bound.max(right.bound) };
    Some(Expression::primary(ty, bound, format!("{function}({}, {})", left.text, right.text)))
}

fn bits(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let [left, right] = ty.is_integer().then(|| operands(g, ty, shape))?.map(|value| value.within(ty.capacity() / 2));
    let text = format!("{}({}, {})", g.pick(&["iand", "ior", "ieor"]), left.text, right.text);
    Some(Expression::primary(ty, 2 * left.bound.max(right.bound), text))
}

fn conversion(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let from = g.some_type(|from| from.is_numeric() && from != ty && ty.is_numeric())?;
    let value = expression(g, from, shape);
    Some(convert(g, value, ty))
}

/// Stands in where no variable has the type, since a constant would test little.
pub fn from_another_type(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let is_wanted = ty == Type::Logical || ty.is_numeric() && !shape.is_empty();
    let from = g.some_type(|from| is_wanted && from.is_ordered() && from != ty)?;
    let value = variable(g, from, shape)?;
    if ty == Type::Logical {
        let threshold = g.between(0, 20);
        return Some(Expression::operation(ty, 1, format!("{} > {}", value.text, from.number(threshold))));
    }
    Some(convert(g, value, ty))
}

fn convert(g: &mut Generator, value: Expression, ty: Type) -> Expression {
    let value = value.within(ty.capacity());
    let text = match (ty, value.ty) {
        (Type::Integer(kind), Type::Real(_)) => {
            format!("{}({}, {kind})", g.pick(&["int", "nint", "floor"]), value.text)
        }
        (Type::Integer(kind), _) => format!("int({}, {kind})", value.text),
        (Type::Real(kind), Type::Complex) if g.chance(50) => format!("real(aimag({}), {kind})", value.text),
        (Type::Real(kind), _) => format!("real({}, {kind})", value.text),
        _ => format!("cmplx({}, 1, 8)", value.text),
    };
    Expression::primary(ty, value.bound, text)
}

fn comparison(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let compared = g.some_type(|compared| ty == Type::Logical && (compared.is_numeric() || compared.is_character()))?;
    let compared = if g.chance(20) { INTEGER } else { compared.of_any_length() };
    let [left, right] = operands(g, compared, shape).map(|value| value.binding_as(Binding::Product));
    let operators: &[&str] =
        if compared == Type::Complex { &["==", "/="] } else { &["<", "<=", ">", ">=", "==", "/="] };
    Some(Expression::operation(ty, 1, format!("{left} {} {right}", g.pick(operators))))
}

fn logical(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let [left, right] = (ty == Type::Logical).then(|| operands(g, ty, shape))?.map(|value| value.operand());
    let operator = g.pick(&[".and.", ".or.", ".eqv.", ".neqv.", ".and. .not.", ".or. .not."]);
    Some(Expression::operation(ty, 1, format!("{left} {operator} {right}")))
}
