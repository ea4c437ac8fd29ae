//! Source files, diagnostics, and the way from bytes to logical statements.

mod condition;
mod diagnostic;
mod files;
mod fixed_form;
mod free_form;
mod macros;
mod near_misses;
mod preprocess;
mod prescan;
mod text;

pub use diagnostic::{Diagnostic, Fallible, Lack, Severity, closest, fail, unsupported};
pub use files::{FileId, Position, SourceMap, Span};
pub use preprocess::preprocess;
pub use prescan::{Form, ScanOptions, Statement, prescan};
pub use text::Text;
