//! Finds the code of a nest in its function.

use fortile_hir::{Block, Function, Module, NestId, Stmt};
use std::ops::Range;

pub fn function_of(module: &mut Module, nest: NestId) -> Option<&mut Function> {
    let id = module.nests[nest].function?;
    module.functions.iter_mut().find(|function| function.id == id)
}

pub fn has_code_of(statement: &Stmt, nest: NestId) -> bool {
    statement.any(|inner| inner.site.nest == Some(nest))
}

/// Calls `change` with the block that has a nest's code, and the stretch that it takes there.
pub fn with_code<T>(
    block: &mut Block,
    nest: NestId,
    change: &mut impl FnMut(&mut Block, Range<usize>) -> T,
) -> Option<T> {
    let Some(start) = block.iter().position(|statement| statement.site.nest == Some(nest)) else {
        return block.iter_mut().flat_map(Stmt::blocks_mut).find_map(|inner| with_code(inner, nest, change));
    };
    let last = block.iter().rposition(|statement| has_code_of(statement, nest)).unwrap_or(start);
    Some(change(block, start..last + 1))
}

#[cfg(test)]
mod tests {
    use super::with_code;
    use fortile_hir::{Block, Module, NestId, Site, SourceNest, Stmt, StmtKind};

    fn two_nests() -> [NestId; 2] {
        let mut module = Module::default();
        [(); 2].map(|()| module.nests.alloc(SourceNest::default()))
    }

    /// All have one span, as the statements of a macro may.
    fn holding(nest: Option<NestId>, body: Block) -> Stmt {
        StmtKind::Repeat(body).at(Site { nest, ..Site::default() })
    }

    #[test]
    fn nests_at_one_place_in_the_source_are_told_apart() {
        let [first, second] = two_nests();
        let inner = [None, Some(first), Some(first), Some(second)].map(|nest| holding(nest, Vec::new()));
        let mut body = vec![holding(None, inner.into())];
        assert_eq!(with_code(&mut body, first, &mut |_, stretch| stretch), Some(1..3));
        assert_eq!(with_code(&mut body, second, &mut |_, stretch| stretch), Some(3..4));
    }

    #[test]
    fn a_stretch_reaches_the_last_statement_that_hides_some_of_the_nest() {
        let [nest, other] = two_nests();
        let leaf = |nest| holding(Some(nest), Vec::new());
        let mut body = vec![leaf(nest), holding(Some(other), vec![leaf(nest)]), leaf(other)];
        assert_eq!(with_code(&mut body, nest, &mut |_, stretch| stretch), Some(0..2));
    }
}
