//! Shares the iterations of a nest among teams and threads.

use super::{Builder, Level, Team};
use crate::statements;
use fortile_hir::edit::Code;
use fortile_hir::{Block, ClauseKind, Construct, Expr, Header, Leaf, Op, Place, Stmt, StmtKind, Ty};
use fortile_openmp::{Binding, ScheduleKind};
use fortile_polyhedral::gpu::{Band, Group};

enum Schedule {
    /// One iteration each in turn, so that adjacent threads touch adjacent elements.
    Cyclic,
    /// One stretch each.
    Even,
    Chunks(Expr),
}

pub fn is_among_teams(construct: &Construct) -> bool {
    construct.leaf == Leaf::Distribute || construct.binding() == Some(Binding::Teams)
}

fn schedule(construct: &Construct) -> Schedule {
    let is_static = construct.clause(ClauseKind::DistSchedule).is_some()
        || construct.schedule().is_some_and(|schedule| schedule.kind == ScheduleKind::Static);
    match construct.value(ClauseKind::Schedule).or(construct.value(ClauseKind::DistSchedule)) {
        Some(chunk) if chunk.as_int() == Some(1) => Schedule::Cyclic,
        Some(chunk) => Schedule::Chunks(chunk.clone().convert(Ty::I64)),
        None if is_static => Schedule::Even,
        None => Schedule::Cyclic,
    }
}

fn divided_up(count: Expr, parts: Expr) -> Expr {
    (count + parts.clone() - 1).binary(Op::Div, parts)
}

/// Whether a `distribute parallel do` leaves it open which thread of which team runs an iteration.
fn is_unconstrained(distribute: &Construct) -> bool {
    let mut inner = statements(&distribute.body).into_iter().filter_map(Stmt::as_construct);
    distribute.has_even_shares
        && inner.find(|inner| inner.leaf == Leaf::Do).is_some_and(|inner| matches!(schedule(inner), Schedule::Cyclic))
}

impl Builder<'_, '_> {
    pub(super) fn loop_construct(&mut self, code: &mut Code, construct: &Construct, team: &Team) {
        let chain: Vec<&Construct> =
            std::iter::successors(Some(construct), |outer| outer.body.first()?.as_construct()).collect();
        chain[1..].iter().for_each(|inner| self.check_clauses(inner));
        let [Stmt { kind: StmtKind::Nest(headers, body), site }] = &chain[chain.len() - 1].body[..] else {
            unreachable!("a loop construct holds its nest")
        };
        if is_unconstrained(construct) && team.level == Level::Lead {
            // There is one share, and every team works on it.
            code.assign(&headers[0].index, 0.into());
            code.assign(body[0].targets()[0], Expr::Int(1, Ty::I32));
            return code.block.extend(self.block(&body[1..], &Team { spans_teams: true, ..team.clone() }));
        }
        let is_among_threads = construct.leaf == Leaf::Do || construct.binding() == Some(Binding::Parallel);
        let spans_grid =
            if is_among_threads { team.spans_teams } else { is_among_teams(construct) && team.level == Level::Flat };
        let Team { thread, threads, number, count, .. } = team.clone();
        let (own, all) = match (is_among_threads, team.spans_teams) {
            (true, true) => (number * threads.clone() + thread, count * threads),
            (true, false) => (thread, threads),
            _ if is_among_teams(construct) => (number, count),
            _ => (0.into(), 1.into()),
        };
        let level = if team.level == Level::Flat { Level::Alone } else { team.level };
        self.with_copies(code, construct, team, |this, code| {
            let inner = this.block(body, &Team { level, spans_teams: false, ..team.in_branch() });
            let mut band = Band { headers: headers.clone(), body: inner, site: *site };
            let is_free =
                construct.clause(ClauseKind::Schedule).or(construct.clause(ClauseKind::DistSchedule)).is_none();
            if spans_grid && is_free && this.improve(code, &mut band, body, team) {
                return;
            }
            band.headers =
                band.headers.iter().map(|header| code.with_saved_bounds(&mut this.function, header)).collect();
            if all.as_int() == Some(1) || construct.clause(ClauseKind::Ordered).is_some() {
                return code.branch(own.test(Op::Eq, 0), band.serial(), Vec::new());
            }
            let (total, schedule) = (product(&band.headers), schedule(construct));
            if let Some(grid) = this.grid.as_mut().filter(|_| spans_grid || is_among_teams(construct)) {
                let each = if spans_grid { grid.threads.clone() } else { 1.into() };
                grid.busy_groups.get_or_insert(divided_up(total, each));
            }
            this.share(code, band, [own, all], schedule);
        });
        if is_among_threads && !team.spans_teams {
            self.closing_barrier(code, construct, team);
        }
    }

    /// Whether the nest became tiles, which are then in `code`.
    fn improve(&mut self, code: &mut Code, band: &mut Band, written: &[Stmt], team: &Team) -> bool {
        let Some(grid) = self.grid.as_mut().filter(|grid| grid.has_one_loop && self.generator.optimises) else {
            return false;
        };
        let group = Group {
            thread: grid.thread.clone(),
            number: grid.group.clone(),
            count: grid.groups.clone(),
            scratch: grid.scratch.load(),
        };
        let may_tile = grid.may_tile && matches!(team.level, Level::Whole | Level::Flat);
        let (tiled, report) =
            band.improve(&mut self.function, &grid.around(written), Some(&group).filter(|_| may_tile));
        self.generator.reports.push(report);
        let Some(tiled) = tiled else { return false };
        (grid.is_tiled, grid.scratch_bytes) = (true, grid.scratch_bytes.max(tiled.shared_bytes));
        grid.busy_groups = Some(tiled.tiles);
        code.block.extend(tiled.block);
        true
    }

    /// Sets the indices from the number of an iteration. Multiplying by a reciprocal, which `before` computes, gives
    /// the quotient or one less for any number below 2^62.
    fn recover_indices(&mut self, before: &mut Code, iteration: &mut Code, headers: &[Header], number: Expr) {
        let mut rest = number;
        for header in headers[1..].iter().rev() {
            let count = before.save(&mut self.function, "count", header.trip_count().max(1.into()));
            let half = Expr::from(i64::MAX).binary(Op::Div, count.clone());
            let reciprocal = before.save(&mut self.function, "reciprocal", half.binary(Op::ShiftLeft, 1.into()));
            let estimate = iteration.save(&mut self.function, "estimate", rest.clone().binary(Op::MulHigh, reciprocal));
            let left = iteration.save(&mut self.function, "left", rest - estimate.clone() * count.clone());
            let is_short = left.clone().binary(Op::Ge, count.clone());
            iteration.assign(&header.index, header.value_at(is_short.clone().select(left.clone() - count, left)));
            rest = iteration.save(&mut self.function, "rest", estimate + is_short.convert(Ty::I64));
        }
        iteration.assign(&headers[0].index, headers[0].value_at(rest));
    }

    /// Unlike a counted loop, this one divides nothing.
    fn stride(&mut self, code: &mut Code, counter: &Place, [first, end, step]: [Expr; 3], body: Block) {
        code.assign(counter, first);
        let (done, mut round) = (self.function.new_label(), code.inner());
        round.branch(counter.load().binary(Op::Ge, end), vec![StmtKind::Goto(done).at(code.site)], Vec::new());
        round.block.extend(body);
        round.assign(counter, counter.load() + step);
        code.push(StmtKind::Repeat(round.block));
        code.push(StmtKind::Label(done));
    }

    fn share(&mut self, code: &mut Code, band: Band, [own, all]: [Expr; 2], schedule: Schedule) {
        let total = code.save(&mut self.function, "total", product(&band.headers));
        let (number, mut iteration) = (self.function.temporary("number", Ty::I64), code.inner());
        self.recover_indices(code, &mut iteration, &band.headers, number.load());
        iteration.block.extend(band.body);
        let chunk = match schedule {
            Schedule::Cyclic => return self.stride(code, &number, [own, total, all], iteration.block),
            Schedule::Even => divided_up(total.clone(), all.clone()),
            Schedule::Chunks(chunk) => chunk.min(total.clone()),
        };
        let (chunk, start) =
            (code.save(&mut self.function, "chunk", chunk.max(1.into())), self.function.temporary("start", Ty::I64));
        let (end, mut one) = ((start.load() + chunk.clone()).min(total.clone()), code.inner());
        self.stride(&mut one, &number, [start.load(), end, 1.into()], iteration.block);
        self.stride(code, &start, [own * chunk.clone(), total, all * chunk], one.block);
    }
}

fn product(headers: &[Header]) -> Expr {
    headers.iter().fold(1.into(), |total: Expr, header| total * header.trip_count())
}
