//! The text form of HIR.

use crate::{Callee, Clause, Expr, Function, Header, Kind, Module, Op, Place, Stmt, StmtKind, Ty, VarId};
use std::fmt::{self, Display, Formatter};

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let bits = if self.kind == Kind::Complex { 2 * self.part().bits() } else { self.bits() };
        match self.kind {
            Kind::Bool => write!(f, "bool"),
            Kind::Pointer => write!(f, "ptr"),
            Kind::Pair(_) => write!(f, "pair"),
            Kind::Integer => write!(f, "i{bits}"),
            Kind::Real => write!(f, "f{bits}"),
            Kind::Complex => write!(f, "c{bits}"),
        }?;
        if self.lanes > 1 { write!(f, "x{}", self.lanes) } else { Ok(()) }
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for global in self.globals.values().filter(|global| !global.is_constant) {
            let kind = if global.is_threadprivate { "threadprivate" } else { "global" };
            writeln!(f, "{kind} @{}: {} bytes, {:?}", global.name, global.size, global.linkage)?;
        }
        for function in &self.functions {
            let printer = Printer { module: self, function };
            let parameters =
                join(&function.parameters, |&var| format!("{}: {}", printer.var(var), function.vars[var].ty));
            let result = function.result.map(|var| format!(" -> {}", printer.var(var))).unwrap_or_default();
            writeln!(f, "function {}({parameters}){result}", self.link_name(function.id))?;
            printer.block(f, &function.body, 1)?;
        }
        Ok(())
    }
}

fn join<T>(items: impl IntoIterator<Item = T>, print: impl FnMut(T) -> String) -> String {
    items.into_iter().map(print).collect::<Vec<_>>().join(", ")
}

struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Printer<'_> {
    fn var(&self, var: VarId) -> String {
        format!("{}.{}", self.function.vars[var].name, var.into_raw().into_u32())
    }

    fn place(&self, place: &Place) -> String {
        match place {
            Place::Var(var, _) => self.var(*var),
            Place::Memory(memory) => format!(
                "{}[{}]:{}",
                self.expr(&memory.base),
                join(&memory.subscripts, |subscript| self.expr(&subscript.index)),
                memory.ty
            ),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Int(value, _) => value.to_string(),
            Expr::Real(bits, _) => format!("{:?}", f64::from_bits(*bits)),
            Expr::Load(place) => self.place(place),
            Expr::Address(place) => format!("&{}", self.place(place)),
            Expr::Global(id) => format!("@{}", self.module.globals[*id].name),
            Expr::Function(id) => format!("@{}", self.module.link_name(*id)),
            Expr::Op(op, ty, operands) => {
                let name = match op {
                    Op::Add | Op::Offset => return self.infix("+", operands),
                    Op::Sub => return self.infix("-", operands),
                    Op::Mul => return self.infix("*", operands),
                    Op::Div => return self.infix("/", operands),
                    Op::Convert | Op::Narrow => ty.to_string(),
                    Op::Math(function) => function.name_for(ty.kind),
                    _ => format!("{op:?}").to_lowercase(),
                };
                format!("{name}({})", join(operands, |operand| self.expr(operand)))
            }
        }
    }

    fn callee(&self, callee: &Callee) -> String {
        match callee {
            Callee::Routine(routine) => format!("@{}", routine.name()),
            Callee::Function(id) => self.expr(&Expr::Function(*id)),
            Callee::Pointer(address) => self.expr(address),
        }
    }

    fn infix(&self, sign: &str, operands: &[Expr]) -> String {
        format!("({} {sign} {})", self.expr(&operands[0]), self.expr(&operands[1]))
    }

    fn header(&self, header: &Header) -> String {
        format!(
            "{} = {}",
            self.place(&header.index),
            join([&header.lower, &header.upper, &header.step], |bound| self.expr(bound))
        )
    }

    fn clause(&self, clause: &Clause) -> String {
        let items =
            clause.items.iter().map(|item| item.private_copy().map_or(item.name.clone(), |copy| self.var(copy)));
        let keywords = clause.terms.keywords().into_iter().map(String::from);
        let parts = keywords.chain(clause.terms.values().into_iter().map(|value| self.expr(value))).chain(items);
        format!(" {}({})", clause.kind().name(), join(parts, |part| part))
    }

    fn block(&self, f: &mut Formatter, block: &[Stmt], depth: usize) -> fmt::Result {
        for statement in block {
            let line = match &statement.kind {
                StmtKind::Assign(target, value) => format!("{} = {}", self.place(target), self.expr(value)),
                StmtKind::Call { result, callee, args } => {
                    let result = result.as_ref().map(|result| self.place(result) + " = ").unwrap_or_default();
                    format!("{result}call {}({})", self.callee(callee), join(args, |arg| self.expr(arg)))
                }
                StmtKind::If(condition, ..) => format!("if {}", self.expr(condition)),
                StmtKind::Do(header, ..) => format!("do {}", self.header(header)),
                StmtKind::Repeat(_) => "repeat".into(),
                StmtKind::Label(label) => format!("label {label}"),
                StmtKind::Goto(label) => format!("goto {label}"),
                StmtKind::Nest(headers, _) => {
                    format!("nest {}", headers.iter().map(|header| self.header(header)).collect::<Vec<_>>().join("; "))
                }
                StmtKind::Omp(construct) => {
                    let atomic = construct.atomic.iter().map(|atomic| {
                        format!(
                            " {} <- {}",
                            self.place(&atomic.target),
                            join(&atomic.new_value, |value| self.expr(value))
                        )
                    });
                    format!(
                        "omp {}{}",
                        construct.leaf.name(),
                        construct.clauses.iter().map(|clause| self.clause(clause)).chain(atomic).collect::<String>()
                    )
                }
            };
            writeln!(f, "{:1$}{line}", "", 2 * depth)?;
            for (position, inner) in statement.blocks().into_iter().enumerate() {
                if position == 1 && !inner.is_empty() && matches!(statement.kind, StmtKind::If(..)) {
                    writeln!(f, "{:1$}else", "", 2 * depth)?;
                }
                self.block(f, inner, depth + 1)?;
            }
        }
        Ok(())
    }
}
