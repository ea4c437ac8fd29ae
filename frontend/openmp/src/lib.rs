//! OpenMP's directives, clauses and modifiers, and the one table of what is allowed where. The parser, the checker and
//! lowering share these types, and differ only in what an expression is to them.

mod clause_list;
mod clauses;
mod compound;
mod keywords;
mod leaves;
mod pending;
mod terms;

pub use clause_list::{check_clause_list, check_version};
pub use clauses::{AnyClause, ClauseKind, List};
pub use compound::{Compound, directive_name};
pub use keywords::{
    ActionTime, Adjustment, Binding, Category, DataSharing, DefaultMapping, DependenceType, DeviceModifier, DeviceType,
    Keyword, LastValue, LinearModifier, MapModifier, MapType, MemoryOrder, Monotonicity, OrderModifier, ProcBind,
    ReductionModifier, ScheduleKind, Severity, Strictness,
};
pub use leaves::{Association, Leaf};
pub use pending::Pending;
pub use terms::{Dependence, Doacross, Expected, Mapping, Motion, Placement, Schedule, Terms};
