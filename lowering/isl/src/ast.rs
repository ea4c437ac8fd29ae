//! Runs isl's AST builder, and copies what it builds into plain data.

use crate::context::c_string;
use crate::{Context, Error, Result, Set, sys};
use std::ffi::CStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// May evaluate both operands.
    And,
    /// Evaluates the second operand only if the first holds.
    AndThen,
    Or,
    OrElse,
    /// Of two operands or more.
    Max,
    Min,
    Minus,
    Add,
    Sub,
    Mul,
    /// Known to leave no remainder.
    ExactQuotient,
    /// Rounds down. The divisor is a positive constant.
    FloorQuotient,
    /// The dividend is known not to be negative.
    PositiveQuotient,
    PositiveRemainder,
    /// Only ever compared with zero.
    ZeroRemainder,
    /// Evaluates only the chosen operand.
    Cond,
    /// May evaluate both choices.
    Select,
    Eq,
    Le,
    Lt,
    Ge,
    Gt,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Name(String),
    Int(i64),
    Op(Operator, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// Runs from `first` for as long as `condition` holds.
    For {
        iterator: String,
        first: Expr,
        condition: Expr,
        step: i64,
        body: Box<Node>,
    },
    /// A loop that is known to run exactly once.
    Let {
        iterator: String,
        value: Expr,
        body: Box<Node>,
    },
    If {
        condition: Expr,
        then: Box<Node>,
        otherwise: Box<Node>,
    },
    Block(Vec<Node>),
    Mark(String, Box<Node>),
    /// One instance of a statement.
    User {
        name: String,
        arguments: Vec<Expr>,
    },
}

/// The code for a schedule, with the text of both for dumps.
#[derive(Clone, Debug)]
pub struct Generated {
    pub root: Node,
    pub schedule: String,
    pub as_c: String,
}

/// Frees one reference when it goes out of scope.
struct Owned<T>(*mut T, unsafe extern "C" fn(*mut T) -> *mut T);

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the pointer is null or an owned reference, and is paired with its type's `free`.
        unsafe { self.1(self.0) };
    }
}

impl Context {
    /// Generates the loops for a schedule tree in isl's notation, given facts about the parameters.
    pub fn generate(&self, schedule: &str, known: &Set) -> Result<Generated> {
        assert!(std::ptr::eq(self, known.context), "objects of different contexts");
        // SAFETY: every pointer is null or live; each consuming call gets a reference of its own.
        unsafe {
            let schedule = sys::isl_schedule_read_from_str(self.raw, c_string(schedule).as_ptr());
            let schedule = Owned(schedule, sys::isl_schedule_free);
            let build = Owned(sys::isl_ast_build_from_context(known.owned()), sys::isl_ast_build_free);
            let root = sys::isl_ast_build_node_from_schedule(build.0, sys::isl_schedule_copy(schedule.0));
            let root = Owned(root, sys::isl_ast_node_free);
            self.checked((!root.0.is_null()).then_some(()))?;
            Ok(Generated {
                schedule: self.spelled(schedule.0)?,
                as_c: self.take_text(sys::isl_ast_node_to_C_str(root.0))?,
                root: self.take_node(sys::isl_ast_node_copy(root.0))?,
            })
        }
    }

    /// A schedule tree as isl lays it out, with no loops generated for it.
    pub fn spelled_schedule(&self, schedule: &str) -> Result<String> {
        // SAFETY: the schedule is null or live until it has been printed.
        unsafe {
            let schedule = sys::isl_schedule_read_from_str(self.raw, c_string(schedule).as_ptr());
            let schedule = Owned(schedule, sys::isl_schedule_free);
            self.spelled(schedule.0)
        }
    }

    /// # Safety
    /// `schedule` is null or live.
    unsafe fn spelled(&self, schedule: *mut sys::isl_schedule) -> Result<String> {
        // SAFETY: printing keeps the schedule, and the text goes straight to its taker.
        unsafe {
            let printer =
                sys::isl_printer_set_yaml_style(sys::isl_printer_to_str(self.raw), sys::ISL_YAML_STYLE_BLOCK as i32);
            let printer = Owned(sys::isl_printer_print_schedule(printer, schedule), sys::isl_printer_free);
            self.take_text(sys::isl_printer_get_str(printer.0))
        }
    }

    /// # Safety
    /// `node` is null or an owned reference, which this frees.
    unsafe fn take_node(&self, node: *mut sys::isl_ast_node) -> Result<Node> {
        let _owner = Owned(node, sys::isl_ast_node_free);
        self.checked((!node.is_null()).then_some(()))?;
        // SAFETY: the node is live, each getter matches its type, and each owned result goes straight to a taker.
        unsafe {
            Ok(match sys::isl_ast_node_get_type(node) {
                sys::isl_ast_node_for => {
                    let Expr::Name(iterator) = self.take_expr(sys::isl_ast_node_for_get_iterator(node))? else {
                        return Err(Error::Invalid);
                    };
                    let first = self.take_expr(sys::isl_ast_node_for_get_init(node))?;
                    let body = Box::new(self.take_node(sys::isl_ast_node_for_get_body(node))?);
                    if self.truth(sys::isl_ast_node_for_is_degenerate(node))? {
                        return Ok(Node::Let { iterator, value: first, body });
                    }
                    let Expr::Int(step) = self.take_expr(sys::isl_ast_node_for_get_inc(node))? else {
                        return Err(Error::Invalid);
                    };
                    let condition = self.take_expr(sys::isl_ast_node_for_get_cond(node))?;
                    Node::For { iterator, first, condition, step, body }
                }
                sys::isl_ast_node_if => Node::If {
                    condition: self.take_expr(sys::isl_ast_node_if_get_cond(node))?,
                    then: Box::new(self.take_node(sys::isl_ast_node_if_get_then_node(node))?),
                    otherwise: Box::new(match self.truth(sys::isl_ast_node_if_has_else_node(node))? {
                        true => self.take_node(sys::isl_ast_node_if_get_else_node(node))?,
                        false => Node::Block(Vec::new()),
                    }),
                },
                sys::isl_ast_node_block => {
                    let list = Owned(sys::isl_ast_node_block_get_children(node), sys::isl_ast_node_list_free);
                    let children = 0..sys::isl_ast_node_list_size(list.0);
                    let children = children.map(|at| self.take_node(sys::isl_ast_node_list_get_at(list.0, at)));
                    Node::Block(children.collect::<Result<_>>()?)
                }
                sys::isl_ast_node_mark => Node::Mark(
                    self.take_name(sys::isl_ast_node_mark_get_id(node))?,
                    Box::new(self.take_node(sys::isl_ast_node_mark_get_node(node))?),
                ),
                sys::isl_ast_node_user => {
                    let call = Owned(sys::isl_ast_node_user_get_expr(node), sys::isl_ast_expr_free);
                    let mut parts = self.operands(&call)?.into_iter();
                    let Some(Expr::Name(name)) = parts.next() else { return Err(Error::Invalid) };
                    Node::User { name, arguments: parts.collect() }
                }
                _ => return Err(Error::Invalid),
            })
        }
    }

    /// # Safety
    /// `expr` is null or an owned reference, which this frees.
    unsafe fn take_expr(&self, expr: *mut sys::isl_ast_expr) -> Result<Expr> {
        let owner = Owned(expr, sys::isl_ast_expr_free);
        self.checked((!expr.is_null()).then_some(()))?;
        // SAFETY: the expression is live, each getter matches its type, and each owned result goes to a taker.
        unsafe {
            match sys::isl_ast_expr_get_type(expr) {
                sys::isl_ast_expr_id => self.take_name(sys::isl_ast_expr_id_get_id(expr)).map(Expr::Name),
                sys::isl_ast_expr_int => {
                    self.take_integer(sys::isl_ast_expr_int_get_val(expr))?.map(Expr::Int).ok_or(Error::Invalid)
                }
                _ => Ok(Expr::Op(operator(sys::isl_ast_expr_op_get_type(expr))?, self.operands(&owner)?)),
            }
        }
    }

    fn operands(&self, expr: &Owned<sys::isl_ast_expr>) -> Result<Vec<Expr>> {
        // SAFETY: the pointer is null or live, isl checks its type, and each owned operand goes to a taker.
        let operands = unsafe {
            let positions = 0..sys::isl_ast_expr_op_get_n_arg(expr.0);
            positions.map(|at| self.take_expr(sys::isl_ast_expr_op_get_arg(expr.0, at))).collect::<Result<_>>()
        };
        self.checked(Some(operands?))
    }

    /// # Safety
    /// `id` is null or an owned reference, which this frees.
    unsafe fn take_name(&self, id: *mut sys::isl_id) -> Result<String> {
        let _owner = Owned(id, sys::isl_id_free);
        // SAFETY: the name is null or lives as long as the identifier.
        unsafe {
            let name = sys::isl_id_get_name(id);
            self.checked((!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned()))
        }
    }
}

/// Calls, accesses, members and addresses are not values: the builder makes none inside an expression.
fn operator(code: sys::isl_ast_expr_op_type) -> Result<Operator> {
    Ok(match code {
        sys::isl_ast_expr_op_and => Operator::And,
        sys::isl_ast_expr_op_and_then => Operator::AndThen,
        sys::isl_ast_expr_op_or => Operator::Or,
        sys::isl_ast_expr_op_or_else => Operator::OrElse,
        sys::isl_ast_expr_op_max => Operator::Max,
        sys::isl_ast_expr_op_min => Operator::Min,
        sys::isl_ast_expr_op_minus => Operator::Minus,
        sys::isl_ast_expr_op_add => Operator::Add,
        sys::isl_ast_expr_op_sub => Operator::Sub,
        sys::isl_ast_expr_op_mul => Operator::Mul,
        sys::isl_ast_expr_op_div => Operator::ExactQuotient,
        sys::isl_ast_expr_op_fdiv_q => Operator::FloorQuotient,
        sys::isl_ast_expr_op_pdiv_q => Operator::PositiveQuotient,
        sys::isl_ast_expr_op_pdiv_r => Operator::PositiveRemainder,
        sys::isl_ast_expr_op_zdiv_r => Operator::ZeroRemainder,
        sys::isl_ast_expr_op_cond => Operator::Cond,
        sys::isl_ast_expr_op_select => Operator::Select,
        sys::isl_ast_expr_op_eq => Operator::Eq,
        sys::isl_ast_expr_op_le => Operator::Le,
        sys::isl_ast_expr_op_lt => Operator::Lt,
        sys::isl_ast_expr_op_ge => Operator::Ge,
        sys::isl_ast_expr_op_gt => Operator::Gt,
        _ => return Err(Error::Invalid),
    })
}

impl Set<'_> {
    /// A test of whether the set has a point, in terms of the parameters, given that `known` has one.
    pub fn condition(&self, known: &Set) -> Result<Expr> {
        assert!(std::ptr::eq(self.context, known.context), "objects of different contexts");
        let (wanted, known) = (self.parameters().coalesce(), known.parameters().coalesce());
        // SAFETY: every pointer is null or live; each consuming call gets a reference of its own.
        unsafe {
            let known = sys::isl_set_align_params(known.owned(), sys::isl_set_get_space(wanted.raw));
            let wanted = sys::isl_set_align_params(wanted.owned(), sys::isl_set_get_space(known));
            let build = Owned(sys::isl_ast_build_from_context(known), sys::isl_ast_build_free);
            self.context.take_expr(sys::isl_ast_build_expr_from_set(build.0, wanted))
        }
    }

    /// The least value of a dimension in terms of the parameters. It means nothing where the set is empty.
    pub fn least(&self, dimension: u8) -> Result<Expr> {
        self.extreme(dimension, sys::isl_set_dim_min)
    }

    pub fn greatest(&self, dimension: u8) -> Result<Expr> {
        self.extreme(dimension, sys::isl_set_dim_max)
    }

    fn extreme(
        &self,
        dimension: u8,
        optimise: unsafe extern "C" fn(*mut sys::isl_set, i32) -> *mut sys::isl_pw_aff,
    ) -> Result<Expr> {
        // SAFETY: every pointer is null or live; each consuming call gets a reference of its own.
        unsafe {
            let value = sys::isl_pw_aff_coalesce(optimise(self.owned(), dimension.into()));
            let defined = sys::isl_set_coalesce(sys::isl_pw_aff_params(sys::isl_pw_aff_copy(value)));
            let build = Owned(sys::isl_ast_build_from_context(defined), sys::isl_ast_build_free);
            self.context.take_expr(sys::isl_ast_build_expr_from_pw_aff(build.0, value))
        }
    }
}
