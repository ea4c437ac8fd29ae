//! Source files, diagnostics, and the way from bytes to logical statements.

mod code_lines;
mod condition;
mod diagnostic;
mod escapes;
mod excerpt;
mod files;
mod fixed_form;
mod free_form;
mod listing;
mod macros;
mod near_misses;
mod preprocess;
mod prescan;
mod text;
mod tokens;

pub use diagnostic::{Diagnostic, Fallible, Lack, Severity, closest, fail, unsupported};
pub use files::{FileId, Position, SourceMap, Span};
pub use listing::{Listing, list};
pub use prescan::{DebugLines, Form, ScanOptions, Statement, prescan};
pub use text::Text;
