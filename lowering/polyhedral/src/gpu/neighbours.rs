//! Gives each thread several successive rows of a stencil, so that it reads once what they have in common.

use super::Band;
use crate::Change;
use crate::analysis::measures::{has_loop, size};
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::Effects;
use fortile_hir::{Expr, Function, Header, Op, Place, Stmt, StmtKind, Ty, VarId, jumps};
use std::collections::{BTreeMap, HashSet};

const ROWS: i64 = 4;
/// More code than this, times the rows, would cost more in registers than it saves.
const LARGEST_BODY: usize = 250;

/// The reads of `ROWS` successive iterations that repeat another's, among those of data that the nest does not set.
fn repeated_reads(band: &Band, index: VarId, ty: Ty) -> usize {
    let (effects, mut own, mut all) = (Effects::of(&band.body), HashSet::new(), HashSet::new());
    for statement in band.body.iter().filter(|statement| matches!(statement.kind, StmtKind::Assign(..))) {
        statement.walk_places(&mut |place, _| {
            if place.as_memory().is_some() && place.load().mentions(index) && effects.spares(&place.load()) {
                own.insert(place);
            }
        });
    }
    for row in 0..ROWS {
        let values = BTreeMap::from([(index, (edit::value(index) + row).narrow(ty))]);
        all.extend(own.iter().map(|place| edit::substituted_place(place, &values)));
    }
    own.len() * ROWS as usize - all.len()
}

/// The band's iterations are independent, and its last loop is left to adjacent threads.
pub fn keep_in_registers(function: &mut Function, band: &mut Band) -> Option<Change> {
    if has_loop(&band.body) || size(&band.body) > LARGEST_BODY || !jumps::is_closed(&band.body) {
        return None;
    }
    let gain = |(position, header): (usize, &Header)| {
        let index = header.index.as_var().filter(|_| header.step.as_int() == Some(1))?;
        Some((repeated_reads(band, index, header.index.ty()), position, index)).filter(|found| found.0 > 0)
    };
    let (_, position, index) = band.headers[..band.headers.len() - 1].iter().enumerate().filter_map(gain).max()?;
    let (original, first, last) =
        (band.headers[position].clone(), edit::counter(function, "first"), edit::counter(function, "row"));
    let mut instance = |value: Expr| -> Vec<Stmt> {
        let (value, mut code) = (value.narrow(original.index.ty()), Code::new(band.site));
        code.assign(&original.index, value.clone());
        let mut copy = jumps::duplicate(function, &band.body);
        edit::substitute(&mut copy, &BTreeMap::from([(index, value)]));
        [code.block, copy].concat()
    };
    let whole = (0..ROWS).flat_map(|row| instance(edit::value(first) + row)).collect();
    let [mut code, mut rest] = [band.site; 2].map(Code::new);
    rest.count(last, edit::value(first), original.upper.clone(), 1, instance(edit::value(last)));
    code.branch((edit::value(first) + (ROWS - 1)).binary(Op::Le, original.upper.clone()), whole, rest.block);
    band.body = code.block;
    band.headers[position] = Header { index: Place::Var(first, Ty::I64), step: ROWS.into(), ..original };
    Some(Change::Jammed { index: function.vars[index].name.clone(), copies: ROWS as usize })
}
