//! Which elements the iterations of a loop, the threads of a team or tasks touch, and whether two touch the same one.

mod accesses;
mod branches;
mod calls;
mod collector;
mod collisions;
mod conditions;
mod constructs;
mod deeds;
mod foreign;
mod loops;
mod paths;
mod reach;
mod reader;
mod scratch;
mod subscripts;
mod uses;

pub use accesses::{Access, Step, Unit};
pub use branches::as_search;
pub use collector::{Dependence, Event, Outlook, View, collect, events};
pub use collisions::{Example, Pair, SHORT};
pub use conditions::{Condition, Form, Progression, Unknown};
pub use deeds::{Deeds, is_automatic, is_elusive};
pub use foreign::exported_deeds;
pub use reader::Reader;
pub use scratch::is_scratch;
