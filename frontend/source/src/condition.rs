//! The integer expressions of `#if`, after macro expansion.

const MAX_DEPTH: usize = 200;

/// Longer spellings come first, so that `<=` is not read as `<`.
const OPERATORS: &[(&str, u8)] = &[
    (".or.", 1),
    (".and.", 2),
    (".eq.", 6),
    (".ne.", 6),
    (".le.", 7),
    (".ge.", 7),
    (".lt.", 7),
    (".gt.", 7),
    ("||", 1),
    ("&&", 2),
    ("==", 6),
    ("!=", 6),
    ("<=", 7),
    (">=", 7),
    ("<<", 8),
    (">>", 8),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("<", 7),
    (">", 7),
    ("+", 9),
    ("-", 9),
    ("*", 10),
    ("/", 10),
    ("%", 10),
];

/// `None` if the expression is malformed or divides by zero.
pub(crate) fn evaluate(text: &str) -> Option<i64> {
    let mut reader = Reader { rest: text, depth: 0 };
    let value = reader.conditional()?;
    value.filter(|_| reader.rest.trim().is_empty())
}

/// A value is `None` after a division by zero, which is harmless in an operand that is not needed.
type Value = Option<i64>;

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn conditional(&mut self) -> Option<Value> {
        let test = self.binary(1)?;
        if !self.eat("?") {
            return Some(test);
        }
        let chosen = self.nested(Self::conditional)?;
        self.eat(":").then_some(())?;
        let other = self.nested(Self::conditional)?;
        Some(test.and_then(|test| if test != 0 { chosen } else { other }))
    }

    fn nested(&mut self, read: fn(&mut Self) -> Option<Value>) -> Option<Value> {
        self.depth += 1;
        let value = (self.depth <= MAX_DEPTH).then(|| read(self))?;
        self.depth -= 1;
        value
    }

    fn binary(&mut self, weakest: u8) -> Option<Value> {
        let mut left = self.operand()?;
        loop {
            let next = OPERATORS.iter().find(|(spelling, _)| self.rest.trim_start().starts_with(spelling));
            let Some(&(operator, strength)) = next.filter(|(_, strength)| *strength >= weakest) else {
                return Some(left);
            };
            self.eat(operator);
            left = apply(operator, left, self.binary(strength + 1)?);
        }
    }

    fn operand(&mut self) -> Option<Value> {
        if self.eat("(") {
            let value = self.nested(Self::conditional)?;
            return self.eat(")").then_some(value);
        }
        for operator in ["!", ".not.", "-", "+", "~"] {
            if self.eat(operator) {
                return Some(self.nested(Self::operand)?.map(|value| match operator {
                    "-" => value.wrapping_neg(),
                    "+" => value,
                    "~" => !value,
                    _ => i64::from(value == 0),
                }));
            }
        }
        if let Some(value) = [".false.", ".true."].iter().position(|word| self.eat(word)) {
            return Some(Some(value as i64));
        }
        let text = self.rest.trim_start();
        let (word, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()));
        self.rest = rest;
        if !word.chars().next()?.is_ascii_digit() {
            return Some(Some(0));
        }
        let digits = word.trim_end_matches(['u', 'l']);
        let (digits, radix) =
            digits.strip_prefix("0x").map_or((digits, if digits.starts_with('0') { 8 } else { 10 }), |hex| (hex, 16));
        i64::from_str_radix(digits, radix).ok().map(Some)
    }
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    let a = left?;
    match operator {
        "||" | ".or." => return Some(i64::from(a != 0 || right? != 0)),
        "&&" | ".and." => return Some(i64::from(a != 0 && right? != 0)),
        _ => {}
    }
    let b = right?;
    Some(match operator {
        "==" | ".eq." => i64::from(a == b),
        "!=" | ".ne." => i64::from(a != b),
        "<=" | ".le." => i64::from(a <= b),
        ">=" | ".ge." => i64::from(a >= b),
        "<" | ".lt." => i64::from(a < b),
        ">" | ".gt." => i64::from(a > b),
        "<<" => a.wrapping_shl(b as u32),
        ">>" => a.wrapping_shr(b as u32),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    })
}

#[cfg(test)]
mod tests {
    use super::evaluate;

    #[test]
    fn follows_c_precedence() {
        assert_eq!(evaluate("1 + 2 * 3 == 7 && !(4 >> 2 != 1)"), Some(1));
        assert_eq!(evaluate("0x10 | 010 ? 5 : 6"), Some(5));
        assert_eq!(evaluate("unknown_name"), Some(0));
    }

    #[test]
    fn division_by_zero_matters_only_where_it_is_evaluated() {
        assert_eq!(evaluate("0 && 1 / 0"), Some(0));
        assert_eq!(evaluate("1 / 0"), None);
        assert_eq!(evaluate("1 +"), None);
    }
}
