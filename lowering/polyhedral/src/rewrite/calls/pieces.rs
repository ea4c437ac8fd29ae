//! Cuts a body at its calls, and runs the pieces one after another for a whole strip.

use super::stand_ins::Call;
use crate::analysis::liveness::{Live, Liveness};
use crate::rewrite::stack_row::Row;
use fortile_hir::edit::{self, Code, Origins, value};
use fortile_hir::effects::Effects;
use fortile_hir::{Block, Expr, Function, Passing, Place, Stmt, StmtKind, Ty, VarId, jumps};
use std::collections::{BTreeMap, BTreeSet};

/// Each piece but the last ends with the mark of a call, and the next starts with that mark again.
pub struct Pieces<'c> {
    pub blocks: Vec<Block>,
    cuts: Vec<Cut<'c>>,
}

struct Cut<'c> {
    call: &'c Call,
    /// Then only the iterations that make the call have a place in its rows.
    is_conditional: bool,
}

pub struct Strip {
    /// The number of the iteration, in the loop around each piece.
    pub counter: VarId,
    pub first: Expr,
    pub length: Expr,
    pub longest: i64,
}

fn mentioned(block: &[Stmt]) -> BTreeSet<VarId> {
    let mut vars = BTreeSet::new();
    block.iter().for_each(|statement| statement.walk_places(&mut |place, _| vars.extend(place.as_var())));
    vars
}

fn replace_mark(block: &mut Block, mark: VarId, code: &Block) {
    let is_mark = |statement: &Stmt| matches!(statement.kind, StmtKind::Assign(Place::Var(var, _), _) if var == mark);
    match block.iter().position(is_mark) {
        Some(position) => drop(block.splice(position..=position, code.iter().cloned())),
        None => block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| replace_mark(inner, mark, code)),
    }
}

impl<'c> Pieces<'c> {
    /// Nothing if a jump would cross a cut.
    pub fn of(function: &mut Function, body: &[Stmt], calls: &'c [Call]) -> Option<Pieces<'c>> {
        let pieces = Pieces::cut(function, body, calls, false)?;
        pieces.blocks.iter().all(|piece| jumps::is_closed(piece)).then_some(pieces)
    }

    fn cut(function: &mut Function, block: &[Stmt], calls: &'c [Call], is_conditional: bool) -> Option<Pieces<'c>> {
        let mut pieces = Pieces { blocks: vec![Vec::new()], cuts: Vec::new() };
        for statement in block {
            if let Some(call) = Call::marked_by(calls, statement) {
                let (blocks, cuts) = (vec![vec![statement.clone()]; 2], vec![Cut { call, is_conditional }]);
                pieces.append(Pieces { blocks, cuts });
            } else if statement.any(|inner| Call::marked_by(calls, inner).is_some()) {
                let StmtKind::If(condition, then, otherwise) = &statement.kind else { return None };
                let holds = function.temporary("holds", Ty::BOOL);
                pieces.blocks.last_mut()?.push(StmtKind::Assign(holds.clone(), condition.clone()).at(statement.site));
                for (arm, is_taken) in [(then, holds.load()), (otherwise, !holds.load())] {
                    let mut inner = Pieces::cut(function, arm, calls, true)?;
                    for piece in inner.blocks.iter_mut().filter(|piece| !piece.is_empty()) {
                        *piece =
                            vec![StmtKind::If(is_taken.clone(), std::mem::take(piece), Vec::new()).at(statement.site)];
                    }
                    pieces.append(inner);
                }
            } else {
                pieces.blocks.last_mut()?.push(statement.clone());
            }
        }
        Some(pieces)
    }

    /// The first of the others continues the last of these.
    fn append(&mut self, mut others: Pieces<'c>) {
        self.blocks.last_mut().expect("there is always one").extend(others.blocks.remove(0));
        self.blocks.extend(others.blocks);
        self.cuts.extend(others.cuts);
    }

    /// Whether each variable that passes a value from one iteration to the next stays within one piece.
    pub fn keep_apart(&self, at_start: &Live) -> bool {
        let used: Vec<_> = self.blocks.iter().map(|piece| mentioned(piece)).collect();
        let changed: BTreeSet<VarId> = self.blocks.iter().flat_map(|piece| Effects::of(piece).vars).collect();
        let mut carried = changed.iter().filter(|&&var| at_start.contains(var));
        carried.all(|var| used.iter().filter(|own| own.contains(var)).count() <= 1)
    }

    /// `live` is what is read after an iteration, and `around` makes the loop over the strip.
    pub fn run(
        mut self,
        function: &mut Function,
        origins: &mut Origins,
        code: &mut Code,
        strip: &Strip,
        live: &Live,
        around: impl Fn(Block) -> Stmt,
    ) {
        let (mut starts, mut between) = (code.inner(), Vec::new());
        for (number, cut) in self.cuts.iter().enumerate() {
            let [sending, call, receiving] = cut.through_rows(function, origins, &mut starts, strip);
            replace_mark(&mut self.blocks[number], cut.call.mark, &sending);
            replace_mark(&mut self.blocks[number + 1], cut.call.mark, &receiving);
            between.push(call);
        }
        code.block.extend(starts.block);
        let wanted: Vec<Live> =
            (0..=self.blocks.len()).map(|number| Liveness::at_start(&self.blocks[number..].concat(), live)).collect();
        let (mut rows, mut between) = (BTreeMap::<VarId, Place>::new(), between.into_iter());
        for (number, piece) in self.blocks.iter().enumerate() {
            let (mut body, later) = (code.inner(), mentioned(&self.blocks[number + 1..].concat()));
            for var in mentioned(piece).into_iter().filter(|&var| wanted[number].contains(var)) {
                let own = Place::Var(var, function.vars[var].ty);
                rows.get(&var).into_iter().for_each(|kept| body.assign(&own, as_type(kept.load(), own.ty())));
            }
            body.block.extend(piece.iter().cloned());
            for &var in Effects::of(piece).vars.intersection(&later).filter(|&&var| wanted[number + 1].contains(var)) {
                let own = Place::Var(var, function.vars[var].ty);
                let new = || Row::new(function, origins, own.ty(), strip.longest).of(strip.counter, &strip.first);
                let kept = rows.entry(var).or_insert_with(new);
                body.assign(kept, own.load().convert(kept.ty()));
            }
            code.block.push(around(body.block));
            code.block.extend(between.next().into_iter().flatten());
        }
    }
}

fn as_type(kept: Expr, ty: Ty) -> Expr {
    if ty == Ty::BOOL { kept.is_nonzero() } else { kept }
}

impl Cut<'_> {
    /// What an iteration does before the call, the call for the whole strip, and what an iteration does after it.
    fn through_rows(
        &self,
        function: &mut Function,
        origins: &mut Origins,
        starts: &mut Code,
        strip: &Strip,
    ) -> [Block; 3] {
        let [mut sending, mut call, mut receiving] = [(); 3].map(|()| starts.inner());
        let counts = self.is_conditional.then(|| ["listed", "taken"].map(|name| edit::counter(function, name)));
        let element = |row: &Row, side: usize| match counts {
            Some(counts) => row.at(value(counts[side])),
            None => row.of(strip.counter, &strip.first),
        };
        let mut args = vec![counts.map_or(strip.length.clone(), |[listed, _]| value(listed))];
        for word in &self.call.words {
            let own = word.sent.as_ref().or(word.returned.as_ref()).expect("it goes one way or the other");
            if matches!(word.passing, Passing::Uniform | Passing::Array) {
                starts.assign(own, Expr::number(0, own.ty()));
                args.push(own.load());
                continue;
            }
            let row = Row::new(function, origins, own.ty(), strip.longest);
            word.sent.iter().for_each(|sent| sending.assign(&element(&row, 0), sent.load()));
            word.returned.iter().for_each(|returned| receiving.assign(returned, element(&row, 1).load()));
            args.push(row.at(0.into()).address());
        }
        for (count, side) in counts.into_iter().flatten().zip([&mut sending, &mut receiving]) {
            starts.assign(&edit::counter_place(count), 0.into());
            side.assign(&edit::counter_place(count), value(count) + 1);
        }
        call.call(None, self.call.version, args);
        [sending.block, call.block, receiving.block]
    }
}
