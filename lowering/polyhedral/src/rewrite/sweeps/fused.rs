//! The loops that run the stages of a run together.

use super::Member;
use super::stage::Runner;
use super::windows::Window;
use crate::rewrite::in_turn;
use fortile_hir::edit::{self, Code, value};
use fortile_hir::{
    Block, ClauseKind, Construct, Expr, Function, Header, Leaf, Op, Routine, Stmt, StmtKind, Ty, Unroll,
};
use std::collections::BTreeMap;

/// Beyond any row.
const FAR: i64 = 1 << 60;

/// One loop with all the bodies. In a team each iteration keeps its thread.
pub fn aligned(function: &mut Function, members: Vec<Member>) -> Stmt {
    let (first, waits) = (&members[0].stage, !members.iter().all(|member| member.stage.has_nowait()));
    let (runner, site, name) =
        (first.runner, first.site, first.header.index.as_var().map(|index| function.vars[index].name.clone()));
    let index = edit::counter(function, &name.unwrap_or_default());
    let header = Header { index: edit::counter_place(index), ..first.header.clone() };
    let (mut body, mut clauses) = (Vec::new(), Vec::new());
    for (position, Member { mut stage, .. }) in members.into_iter().enumerate() {
        let own = stage.header.index.as_var().map(|own| (own, value(index).narrow(stage.header.index.ty())));
        edit::substitute(&mut stage.body, &BTreeMap::from_iter(own));
        body.extend(stage.body);
        clauses.extend(
            stage.clauses.into_iter().filter(|clause| clause.kind() != ClauseKind::Nowait || (position == 0 && !waits)),
        );
    }
    if runner == Runner::OneThread {
        return StmtKind::Do(Box::new(header), Unroll::default(), body).at(site);
    }
    Construct {
        locals: vec![index],
        ..Construct::new(Leaf::Do, clauses, vec![StmtKind::Nest(vec![header], body).at(site)])
    }
    .at(site)
}

/// The first and the last row of each stage, which are far apart the wrong way if it does not run.
fn ranges(function: &mut Function, code: &mut Code, members: &[Member]) -> Vec<[Expr; 2]> {
    let range = |Member { stage, .. }: &Member| {
        let conditions = stage.path.conditions.iter().cloned().chain([stage
            .header
            .lower
            .clone()
            .binary(Op::Le, stage.header.upper.clone())]);
        let runs = code.save(function, "runs", in_turn(conditions.collect()));
        [(&stage.header.lower, FAR), (&stage.header.upper, -FAR)]
            .map(|(bound, far)| code.save(function, "row", runs.clone().conditional(bound.clone(), far.into())))
    };
    members.iter().map(range).collect()
}

fn hull(ranges: impl Iterator<Item = [Expr; 2]>) -> [Expr; 2] {
    ranges
        .fold([FAR.into(), (-FAR).into()], |[least, most]: [Expr; 2], [first, last]| [least.min(first), most.max(last)])
}

/// Runs each stage over its range, `strip` iterations at a turn.
fn in_turns(function: &mut Function, code: &mut Code, members: Vec<Member>, ranges: &[[Expr; 2]], strip: i64) {
    let [first, last] =
        hull(members.iter().zip(ranges).map(|(member, range)| range.clone().map(|end| end + member.lag)));
    let (turn, mut body) = (edit::counter(function, "row"), Vec::new());
    for (Member { stage, lag, .. }, [from, to]) in members.into_iter().zip(ranges.iter().cloned()) {
        let (mut own, row) = (Code::new(stage.site), value(turn) - lag);
        if strip == 1 {
            let mut once = own.inner();
            once.assign(&stage.header.index, row.clone().narrow(stage.header.index.ty()));
            once.block.extend(stage.body);
            own.branch(from.binary(Op::Le, row.clone()).and(row.binary(Op::Le, to)), once.block, Vec::new());
        } else {
            let header = Header { lower: from.max(row.clone()), upper: to.min(row + (strip - 1)), ..stage.header };
            own.push(StmtKind::Do(Box::new(header), Unroll::default(), stage.body));
        }
        body.extend(own.block);
    }
    code.count(turn, first, last, strip, body);
}

pub fn shifted(function: &mut Function, mut members: Vec<Member>, windows: &[Window], strip: i64) -> Block {
    let (mut code, strip) = (Code::new(members[0].stage.site), if members[0].stage.depth() > 1 { 1 } else { strip });
    let ranges = ranges(function, &mut code, &members);
    windows.iter().for_each(|window| window.apply(&mut members, None));
    in_turns(function, &mut code, members, &ranges, strip);
    code.block
}

/// Shifts and peels, after Manjikian and Abdelrahman. Each thread first runs what needs only its own share of the rows,
/// and after a barrier the rest around the end of that share. Shares that are too short for that run the stages one
/// after another, in the same code.
pub fn shifted_in_team(function: &mut Function, mut members: Vec<Member>, windows: &[Window]) -> Block {
    let mut code = Code::new(members[0].stage.site);
    let barrier = Construct::new(Leaf::Barrier, Vec::new(), Vec::new()).at(code.site);
    let whole = ranges(function, &mut code, &members);
    let [least, most] = hull(whole.iter().cloned()).map(|end| code.save(function, "row", end));
    let (threads, thread) =
        (code.query(function, Routine::OmpGetNumThreads), code.query(function, Routine::OmpGetThreadNum));
    let count = code.save(function, "count", (most - least.clone() + 1).max(0.into()));
    let [size, longer] =
        [Op::Div, Op::Rem].map(|op| code.save(function, "size", count.clone().binary(op, threads.clone())));
    let start_of = |thread: Expr| least.clone() + thread.clone() * size.clone() + thread.min(longer.clone());
    let [start, end] =
        [start_of(thread.clone()), start_of(thread.clone() + 1) - 1].map(|row| code.save(function, "row", row));
    let widest = |measure: fn(&Member) -> i64| members.iter().map(measure).max().unwrap_or(0);
    let (border, reach) = (widest(|member| member.lag) + widest(|member| member.margin), widest(|member| member.reach));
    let is_fused = code.save(
        function,
        "is_fused",
        size.clone().test(Op::Gt, 4 * border + reach).or(threads.clone().test(Op::Eq, 1)),
    );
    let (is_first, is_last) = (thread.clone().test(Op::Eq, 0), (thread + 1).binary(Op::Eq, threads));

    let (phase, mut round, mut own) = (edit::counter(function, "phase"), code.inner(), Vec::new());
    for (number, (member, [first, last])) in (0..).zip(members.iter().zip(whole)) {
        let inner_end = is_last.clone().select(FAR.into(), end.clone() - member.lag);
        let inside = [is_first.clone().select((-FAR).into(), start.clone() + member.margin), inner_end.clone()];
        let around_end = [inner_end + 1, end.clone() + member.margin];
        let alone = [start.clone(), value(phase).test(Op::Eq, number).select(end.clone(), (-FAR).into())];
        let chosen = |side: usize| {
            is_fused.clone().select(
                value(phase).test(Op::Eq, 0).select(inside[side].clone(), around_end[side].clone()),
                alone[side].clone(),
            )
        };
        let [from, to] = [first.max(chosen(0)), last.min(chosen(1))].map(|row| round.save(function, "row", row));
        let runs = from.clone().binary(Op::Le, to.clone());
        own.push(
            [(from, FAR), (to, -FAR)]
                .map(|(row, far)| round.save(function, "row", runs.clone().select(row, far.into()))),
        );
    }
    if !windows.is_empty() {
        let first = code.save(function, "row", is_fused.clone().select(start + (border + reach), FAR.into()));
        let interior = [first, code.save(function, "row", end - (border + reach))];
        windows.iter().for_each(|window| window.apply(&mut members, Some(&interior)));
    }
    let phases = is_fused.select((1 + i64::from(border > 0)).into(), Expr::Int(members.len() as i64, Ty::I64));
    in_turns(function, &mut round, members, &own, 1);
    round.block.push(barrier);
    code.count(phase, 0.into(), phases - 1, 1, round.block);
    code.block
}
