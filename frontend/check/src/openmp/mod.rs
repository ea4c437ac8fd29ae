//! The rules of OpenMP that hold between a construct, its variables and the constructs around it.

mod items;
mod loops;
mod nesting;
mod sharing;

use crate::place::Place;
use fortile_source::Diagnostic;
use fortile_tree::StmtKind;
use fortile_tree::omp::Construct;

pub fn check(place: &Place, construct: &Construct, diagnostics: &mut Vec<Diagnostic>) {
    let enclosing = place.enclosing.iter().filter_map(|outer| match &outer.kind {
        StmtKind::Omp(outer) => Some(&**outer),
        _ => None,
    });
    diagnostics.extend(nesting::check(construct, &enclosing.collect::<Vec<_>>()).err());
    diagnostics.extend(loops::check(place.program, construct).err());
    diagnostics.extend(items::check(place.program, construct).and_then(|()| sharing::check(place, construct)).err());
}
