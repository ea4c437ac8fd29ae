//! Scopes, and what each name in them stands for.
//!
//! Every name of a file is settled here, implicitly declared ones included, before anything is typed. Nothing here
//! evaluates an expression: an entity only points at the parts of the parse tree that declare it.

mod constraints;
mod dump;
mod entity;
mod intrinsics;
mod library;
mod names;
mod resolve;
mod scope;

pub use entity::{Declared, Entity, EntityId, Generic, Interface, Kind, Value};
pub use intrinsics::{Builtin, IMAGES_MODULE, SPECIFIC_PREFIX, SPECIFICS_MODULE, Usage};
pub use library::{Library, ModuleSource, Provenance};
pub use names::{Module, Names};
pub use resolve::resolve;
pub use scope::{Common, Dummy, ImplicitRule, Scope, ScopeId, ScopeKind, ScopedDirective, UsedModule};
