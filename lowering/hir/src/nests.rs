//! The outermost loop nests of the source, which are followed through the passes when a record or a profile is wanted.

use crate::{Block, FunctionId};
use fortile_source::Span;
use la_arena::Idx;

pub type NestId = Idx<SourceNest>;

#[derive(Debug, Default)]
pub struct SourceNest {
    /// Nothing if its procedure is not compiled into this object.
    pub function: Option<FunctionId>,
    /// Code that saves each variable of the nest, if it can be captured. It is in no function yet, so that the
    /// optimiser does not see it.
    pub saves: Vec<Block>,
}

/// Where a statement comes from. A pass gives the code that it makes the site of the code that this replaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    /// For messages and debuggers alone.
    pub span: Span,
    pub nest: Option<NestId>,
}

impl Site {
    pub fn outside_nests(span: Span) -> Site {
        Site { span, nest: None }
    }
}
