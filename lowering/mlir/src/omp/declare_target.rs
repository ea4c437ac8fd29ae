//! `declare target`, which marks globals and functions and has no op of its own.

use crate::builder::Builder;
use fortile_hir::{self as hir, Clause, ClauseKind, Construct, Expr, Terms};
use fortile_openmp::{DeviceType, Keyword, Pending};
use fortile_source::Fallible;
use melior::ir::BlockLike;
use melior::ir::operation::{OperationLike, OperationMutLike};

struct Clauses<'m>(Pending<'m, Clause>);

impl<'m> Clauses<'m> {
    /// Globals and functions, each with the kind of clause that names it.
    fn entities(&mut self, kind: ClauseKind) -> Vec<(&'m Expr, ClauseKind)> {
        self.0.take(kind).into_iter().flat_map(|clause| &clause.items).map(|item| (&item.address, kind)).collect()
    }

    fn process_device_type(&mut self) -> DeviceType {
        match self.0.take(ClauseKind::DeviceType).pop().map(|clause| &clause.terms) {
            Some(Terms::DeviceType(given)) => *given,
            _ => DeviceType::Any,
        }
    }

    fn process_enter(&mut self) -> Vec<(&'m Expr, ClauseKind)> {
        self.entities(ClauseKind::Enter)
    }

    /// The host and the CPU device can call any procedure through a pointer, and a GPU refuses such a call.
    fn process_indirect(&mut self) {
        self.0.take(ClauseKind::Indirect);
    }

    fn process_link(&mut self) -> Vec<(&'m Expr, ClauseKind)> {
        self.entities(ClauseKind::Link)
    }

    fn process_to(&mut self) -> Vec<(&'m Expr, ClauseKind)> {
        self.entities(ClauseKind::To)
    }
}

pub fn declare_target(code: &mut Builder, program: &hir::Module, directive: &Construct) -> Fallible {
    let mut clauses = Clauses(Pending::new(directive.leaf, &directive.clauses));
    let device_type = clauses.process_device_type();
    clauses.process_indirect();
    for (entity, clause) in [clauses.process_enter(), clauses.process_link(), clauses.process_to()].concat() {
        let name = code.string(match entity {
            Expr::Global(id) => &program.globals[*id].name,
            Expr::Function(id) => program.link_name(*id),
            _ => unreachable!("only globals and functions are declared"),
        });
        let marker = code.parsed(format!(
            "#omp.declaretarget<device_type = ({}), capture_clause = ({})>",
            device_type.name(),
            clause.name()
        ));
        let declarations = std::iter::successors(code.top_level.first_operation_mut(), |op| op.next_in_block_mut());
        declarations
            .filter(|op| op.attribute("sym_name").is_ok_and(|own| own == name))
            .for_each(|mut op| op.set_attribute("omp.declare_target", marker));
    }
    clauses.0.finish()
}
