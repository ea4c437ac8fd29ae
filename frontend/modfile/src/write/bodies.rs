//! The statements of procedures that only compute, for other files to inline.
//!
//! Each is written as a private twin of its procedure, in lines that other readers take for comments.

use super::Module;
use super::spelling::Spelling;
use fortile_names::{Kind, ScopeId};
use fortile_tree::printer::{Printer, join};
use fortile_tree::{Attrs, Branch, Class, Expr, ExprKind, Intrinsic, Label, Procedure, Stmt, StmtKind, SymbolId, Type};
use indexmap::IndexSet;

pub const COMMENT: &str = "!body$ ";
/// In nodes of expressions.
const LARGEST_BODY: usize = 2500;

/// Nothing if the procedure has what a twin cannot have, or what no caller would inline.
pub fn statements(module: Module, spelling: &Spelling, scope: ScopeId, procedure: &Procedure) -> Option<Vec<String>> {
    let is_nameable = |id: SymbolId| module.table.entity(id).is_some();
    let is_automatic = |id: SymbolId| {
        let variable = &module.program.symbols[id];
        let is_special = variable.has(Attrs::INDIRECT | Attrs::OPTIONAL | Attrs::TARGET | Attrs::VOLATILE)
            || variable.allocator.is_some();
        let has_plain_type = variable.data_type().is_plain()
            || (variable.has(Attrs::DUMMY) && matches!(variable.ty, Some(Type::Derived(_))));
        is_nameable(id)
            && (variable.area.is_none() || variable.attrs & (Attrs::COMMON | Attrs::EQUIVALENCED) == Attrs::COMMON)
            && has_plain_type
            && !is_special
            && variable.specification().into_iter().all(|part| is_writable(module, part))
    };
    let declares_only_data = module.names[scope].entities.iter().all(|&id| {
        matches!(
            module.names[id].kind,
            Kind::Variable | Kind::Constant(_) | Kind::Used(_) | Kind::Hosted(_) | Kind::Intrinsic
        )
    });
    let (mut size, mut is_plain) = (0, procedure.internal.is_empty() && declares_only_data);
    for statement in &procedure.body {
        statement.walk(&mut |inner| {
            is_plain &= match &inner.kind {
                StmtKind::Call(call) => {
                    !call.is_assignment && has_interface(module, &call.callee) && call.args.iter().all(Option::is_some)
                }
                StmtKind::Do(control, _) => is_nameable(control.variable),
                StmtKind::Assign(target, value) => target.ty.is_plain() && value.ty == target.ty,
                kind => matches!(
                    kind,
                    StmtKind::If(_) | StmtKind::Where(_) | StmtKind::Repeat(_) | StmtKind::Label(_) | StmtKind::Goto(_)
                ),
            };
            for expression in inner.expressions() {
                expression.walk(&mut |_| size += 1);
                is_plain &= is_writable(module, expression);
            }
        });
    }
    (is_plain && (1..=LARGEST_BODY).contains(&size) && procedure.variables.iter().copied().all(is_automatic)).then(
        || {
            let mut writer = Writer { printer: spelling.printer(), labels: IndexSet::new(), lines: Vec::new() };
            writer.block(&procedure.body);
            writer.lines
        },
    )
}

fn has_interface(module: Module, callee: &Expr) -> bool {
    callee
        .as_symbol()
        .map(|id| &module.program.symbols[id])
        .is_some_and(|own| own.module.is_some() && own.signature.is_some() && !own.has(Attrs::POINTER))
}

/// Whether its text would be read back as the same expression.
fn is_writable(module: Module, expr: &Expr) -> bool {
    !expr.any(|part| match &part.kind {
        _ if part.ty.is_character() || part.ty.is_polymorphic() || part.ty == Type::Typeless => true,
        ExprKind::Symbol(id) => {
            module.table.entity(*id).is_none()
                || module.program.symbols[*id].located_by.is_some()
                || matches!(module.program.symbols[*id].class, Class::Generic(_))
        }
        ExprKind::Call(call) => !has_interface(module, &call.callee) || call.args.iter().any(Option::is_none),
        ExprKind::Convert(inner) => inner.ty.is_logical() != part.ty.is_logical(),
        ExprKind::Intrinsic(intrinsic, _) => Intrinsic::named(intrinsic.name(), false) != Some(*intrinsic),
        ExprKind::Constant(_) => !part.ty.is_plain(),
        kind => !matches!(
            kind,
            ExprKind::Component(..)
                | ExprKind::ComplexPart(..)
                | ExprKind::Index(..)
                | ExprKind::Paren(_)
                | ExprKind::Unary(..)
                | ExprKind::Binary(..)
        ),
    })
}

struct Writer<'a> {
    printer: Printer<'a>,
    /// Those that typing makes are too large for the source.
    labels: IndexSet<Label>,
    lines: Vec<String>,
}

impl Writer<'_> {
    fn label(&mut self, label: Label) -> usize {
        self.labels.insert_full(label).0 + 1
    }

    fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            let line = match &statement.kind {
                StmtKind::Assign(target, value) => {
                    format!("{}={}", self.printer.expr(target), self.printer.expr(value))
                }
                StmtKind::Call(call) => {
                    let arguments = join(call.args.iter().flatten(), |argument| self.printer.expr(argument));
                    format!("call {}({arguments})", self.printer.expr(&call.callee))
                }
                StmtKind::If(branches) => self.branches(branches, "if", "then"),
                StmtKind::Where(branches) => self.branches(branches, "where", ""),
                StmtKind::Do(control, body) => {
                    let bounds = join(control.bounds(), |bound| self.printer.index(bound));
                    self.counted(format!("do {}={bounds}", self.printer.names.symbol(control.variable)), body)
                }
                StmtKind::Repeat(body) => self.counted("do".into(), body),
                StmtKind::Label(label) => format!("{} continue", self.label(*label)),
                StmtKind::Goto(label) => format!("goto {}", self.label(*label)),
                _ => unreachable!("no such body is written"),
            };
            self.lines.push(line);
        }
    }

    /// Both return the line that ends the construct.
    fn counted(&mut self, first: String, body: &[Stmt]) -> String {
        self.lines.push(first);
        self.block(body);
        "end do".into()
    }

    fn branches(&mut self, branches: &[Branch], keyword: &str, last_word: &str) -> String {
        for (position, (condition, body)) in branches.iter().enumerate() {
            let start = if position == 0 { "" } else { "else" };
            self.lines.push(match condition {
                Some(condition) => format!("{start}{keyword}({}){last_word}", self.printer.expr(condition)),
                None if keyword == "where" => "elsewhere".into(),
                None if position == 0 => "if(.true.)then".into(),
                None => "else".into(),
            });
            self.block(body);
        }
        format!("end {keyword}")
    }
}
