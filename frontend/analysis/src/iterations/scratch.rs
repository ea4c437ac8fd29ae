//! Variables that carry no value from one iteration to the next.

use super::accesses::Access;
use super::conditions::Unknown;
use fortile_tree::SymbolId;

/// Whether every iteration that makes the later access has made the earlier one, which set the same elements.
fn covers(earlier: &Access, later: &Access) -> bool {
    let mut subscripts = earlier.path.iter().flat_map(|step| &step.subscripts);
    let is_same_in_each_iteration = subscripts
        .all(|reach| reach.contains(Unknown::Element(0)).is_some_and(|values| !values.mentions(Unknown::Index(0))));
    earlier.is_write
        && is_same_in_each_iteration
        && earlier.path == later.path
        && later.at.constraints.starts_with(&earlier.at.constraints)
        && (!earlier.at.is_doubtful || later.at.is_doubtful)
}

/// Whether each iteration sets the scalar, or the same element of the array, before it uses it.
pub fn is_scratch(accesses: &[Access], variable: SymbolId) -> bool {
    let uses: Vec<&Access> = accesses.iter().filter(|access| access.variable() == variable).collect();
    let is_covered = |position: usize| uses[..=position].iter().any(|earlier| covers(earlier, uses[position]));
    uses.iter().any(|access| !access.is_write) && (0..uses.len()).all(is_covered)
}
