//! Operations on strings.

use super::expressions::{Expression, ExpressionRule, conformable, expression, operands};
use super::generator::Generator;
use super::subscripts::integer_in;
use super::types::{Extent, INTEGER, STRING, Type};

pub const RULES: [ExpressionRule; 7] = [
    ("concatenation", 18, concatenation),
    ("string of known length", 12, of_known_length),
    ("trim", 8, trim),
    ("repeat", 4, repeat),
    ("adjustment", 4, adjustment),
    ("character from a code", 6, from_code),
    ("string inquiry", 5, inquiry),
];

fn concatenation(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let [left, right] = match ty {
        STRING => operands(g, ty, shape),
        Type::Character(Some(length @ 2..)) => {
            let split = g.between(1, length - 1);
            let left = expression(g, Type::Character(Some(split)), shape);
            [left, conformable(g, Type::Character(Some(length - split)), shape)]
        }
        _ => return None,
    };
    Some(Expression::operation(ty, left.bound + right.bound, format!("{} // {}", left.operand(), right.operand())))
}

fn of_known_length(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let length = (ty == STRING).then(|| g.between(1, 6))?;
    Some(g.at_height(g.height + 1, |g| expression(g, Type::Character(Some(length)), shape)))
}

fn trim(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let string = (ty == STRING && shape.is_empty()).then(|| expression(g, ty, shape))?;
    Some(string.rearranged(format!("trim({})", string.text)))
}

fn repeat(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let string = (ty == STRING && shape.is_empty()).then(|| expression(g, ty, shape))?;
    Some(Expression::primary(ty, 2 * string.bound, format!("repeat({}, {})", string.text, integer_in(g, 0, 3))))
}

fn adjustment(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let string = ty.is_character().then(|| expression(g, ty, shape))?;
    Some(string.rearranged(format!("{}({})", g.pick(&["adjustl", "adjustr"]), string.text)))
}

fn from_code(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let code = (ty == Type::Character(Some(1))).then(|| expression(g, INTEGER, shape))?;
    Some(Expression::primary(ty, 1, format!("achar(97 + modulo({}, 26))", code.text)))
}

fn inquiry(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    g.some_type(|other| ty == INTEGER && other.is_character())?;
    let function = g.pick(&["len", "len_trim", "iachar", "index", "scan", "verify"]);
    if function == "iachar" {
        let letter = expression(g, Type::Character(Some(1)), shape);
        return Some(Expression::primary(ty, 127, format!("iachar({})", letter.text)));
    }
    let string = (function != "len" || shape.is_empty()).then(|| expression(g, STRING, shape))?;
    let rest = match function {
        "len" | "len_trim" => String::new(),
        _ => format!(", {}{}", conformable(g, STRING, shape).text, g.pick(&["", ", back=.true."])),
    };
    Some(Expression::primary(ty, string.bound + 1, format!("{function}({}{rest})", string.text)))
}
