//! Translates isl's AST into HIR.

use crate::Reason;
use fortile_hir::edit::{self, Code};
use fortile_hir::{Block, Expr, Function, Header, Op, Site, StmtKind, Unroll};
use fortile_isl::ast::{self, Node, Operator};
use std::collections::BTreeMap;

/// What the names in an AST stand for.
#[derive(Clone, Default)]
pub struct Names(BTreeMap<String, Expr>);

/// Supplies the code that isl knows nothing of.
pub trait Client {
    fn function(&mut self) -> &mut Function;

    fn statement(&mut self, name: &str, arguments: Vec<Expr>) -> Result<Block, Reason>;

    /// Makes the loop over `iterator`, which stands under the given marks.
    fn counted_loop(&mut self, _marks: &[&str], _iterator: &str, header: Header, body: Block, site: Site) -> Block {
        plain_loop(header, body, site)
    }
}

pub fn plain_loop(header: Header, body: Block, site: Site) -> Block {
    vec![StmtKind::Do(Box::new(header), Unroll::default(), body).at(site)]
}

impl Names {
    pub fn with<Name: Into<String>>(&self, more: impl IntoIterator<Item = (Name, Expr)>) -> Names {
        let mut names = self.clone();
        names.0.extend(more.into_iter().map(|(name, value)| (name.into(), value)));
        names
    }

    pub fn list(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// As in C, isl may use a number as a truth, and a truth as a number.
    pub fn condition(&self, expr: &ast::Expr) -> Result<Expr, Reason> {
        let value = self.any(expr)?;
        Ok(if value.ty() == fortile_hir::Ty::BOOL { value } else { value.is_nonzero() })
    }

    pub fn number(&self, expr: &ast::Expr) -> Result<Expr, Reason> {
        let value = self.any(expr)?;
        Ok(if value.ty() == fortile_hir::Ty::BOOL { value.select(1.into(), 0.into()) } else { value })
    }

    fn any(&self, expr: &ast::Expr) -> Result<Expr, Reason> {
        let (operator, operands) = match expr {
            ast::Expr::Name(name) => return self.0.get(name).cloned().ok_or(Reason::IslFailed),
            ast::Expr::Int(value) => return Ok((*value).into()),
            ast::Expr::Op(operator, operands) => (operator, &operands[..]),
        };
        let fold = |op| {
            let numbers = operands.iter().map(|operand| self.number(operand));
            numbers.reduce(|all, next| Ok(all?.binary(op, next?))).unwrap_or(Err(Reason::IslFailed))
        };
        match (operator, operands) {
            (Operator::And, [left, right]) => Ok(self.condition(left)?.and(self.condition(right)?)),
            (Operator::Or, [left, right]) => Ok(self.condition(left)?.or(self.condition(right)?)),
            (Operator::AndThen, [left, right]) => {
                Ok(self.condition(left)?.conditional(self.condition(right)?, false.into()))
            }
            (Operator::OrElse, [left, right]) => {
                Ok(self.condition(left)?.conditional(true.into(), self.condition(right)?))
            }
            (Operator::Cond, [test, yes, no]) => {
                Ok(self.condition(test)?.conditional(self.number(yes)?, self.number(no)?))
            }
            (Operator::Select, [test, yes, no]) => {
                Ok(self.condition(test)?.select(self.number(yes)?, self.number(no)?))
            }
            (Operator::Minus, [operand]) => Ok(Expr::from(0) - self.number(operand)?),
            (Operator::FloorQuotient, [dividend, ast::Expr::Int(divisor @ 1..)]) => {
                Ok(edit::floor_quotient(self.number(dividend)?, *divisor))
            }
            (Operator::Max, _) => fold(Op::Max),
            (Operator::Min, _) => fold(Op::Min),
            (Operator::Add, [_, _]) => fold(Op::Add),
            (Operator::Sub, [_, _]) => fold(Op::Sub),
            (Operator::Mul, [_, _]) => fold(Op::Mul),
            // In each of these, rounding toward zero gives what isl means.
            (Operator::ExactQuotient | Operator::PositiveQuotient, [_, _]) => fold(Op::Div),
            (Operator::PositiveRemainder | Operator::ZeroRemainder, [_, _]) => fold(Op::Rem),
            (Operator::Eq, [_, _]) => fold(Op::Eq),
            (Operator::Le, [_, _]) => fold(Op::Le),
            (Operator::Lt, [_, _]) => fold(Op::Lt),
            (Operator::Ge, [_, _]) => fold(Op::Ge),
            (Operator::Gt, [_, _]) => fold(Op::Gt),
            _ => Err(Reason::IslFailed),
        }
    }
}

pub fn translate(client: &mut impl Client, node: &Node, names: &Names, site: Site) -> Result<Block, Reason> {
    Translator { client, marks: Vec::new(), site }.node(node, names)
}

struct Translator<'a, C> {
    client: &'a mut C,
    marks: Vec<&'a str>,
    site: Site,
}

impl<'a, C: Client> Translator<'a, C> {
    fn node(&mut self, node: &'a Node, names: &Names) -> Result<Block, Reason> {
        let mut code = Code::new(self.site);
        match node {
            Node::For { iterator, first, condition, step, body } => {
                let counter = edit::counter(self.client.function(), iterator);
                let (index, inside) = (edit::counter_place(counter), names.with([(iterator, edit::value(counter))]));
                let (lower, body) = (names.number(first)?, self.node(body, &inside)?);
                if let Some(upper) = last_value(iterator, condition, names) {
                    let header = Header { index, lower, upper, step: (*step).into() };
                    return Ok(self.client.counted_loop(&self.marks, iterator, header, body, self.site));
                }
                let (done, mut round) = (self.client.function().new_label(), code.inner());
                round.branch(inside.condition(condition)?, body, vec![StmtKind::Goto(done).at(self.site)]);
                round.assign(&index, index.load() + *step);
                code.assign(&index, lower);
                code.push(StmtKind::Repeat(round.block));
                code.push(StmtKind::Label(done));
            }
            Node::Let { iterator, value, body } => {
                return self.node(body, &names.with([(iterator, names.number(value)?)]));
            }
            Node::If { condition, then, otherwise } => {
                code.branch(names.condition(condition)?, self.node(then, names)?, self.node(otherwise, names)?);
            }
            Node::Block(children) => {
                for child in children {
                    code.block.extend(self.node(child, names)?);
                }
            }
            Node::Mark(name, body) => {
                self.marks.push(name);
                code.block = self.node(body, names)?;
                self.marks.pop();
            }
            Node::User { name, arguments } => {
                let arguments = arguments.iter().map(|argument| names.number(argument)).collect::<Result<_, _>>()?;
                return self.client.statement(name, arguments);
            }
        }
        Ok(code.block)
    }
}

/// The upper bound of a loop whose condition compares its iterator with something that does not involve it.
fn last_value(iterator: &str, condition: &ast::Expr, outside: &Names) -> Option<Expr> {
    let ast::Expr::Op(operator @ (Operator::Le | Operator::Lt), operands) = condition else { return None };
    let [ast::Expr::Name(name), limit] = &operands[..] else { return None };
    let limit = outside.number(limit).ok().filter(|_| name == iterator)?;
    Some(limit - i64::from(*operator == Operator::Lt))
}

#[cfg(test)]
mod tests;
