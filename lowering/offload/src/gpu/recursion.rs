//! Recursion, which OpenCL forbids and whose depth CUDA does not check.
//!
//! The procedures of a cycle become the states of one loop, with their variables in frames on the heap. Each keeps its
//! name for those who call it from outside the cycle.

use super::{Builder, Generator, Services, word};
use crate::procedures::Procedures;
use crate::replace_statements;
use fortile_hir::edit::{self, Code};
use fortile_hir::{
    Block, Expr, Function, FunctionId, Header, Label, Op, Origin, Place, Site, Stmt, StmtKind, Ty, VarId, jumps,
};
use std::collections::{BTreeMap, BTreeSet};

/// The words at the start of a frame.
const CALLER: i64 = 0;
const RETURN_STATE: i64 = 1;
const HEADER_BYTES: u64 = 16;
const FINISHED: i64 = -1;

pub fn is_recursive(function: &Function, procedures: &Procedures) -> bool {
    procedures.callees(function).iter().any(|own| own.id == function.id)
}

/// Turns into jumps each loop and branch that a call in the cycle, or a jump from outside, would have to come back to.
fn flattened(function: &mut Function, block: Block, must_open: &impl Fn(&Stmt) -> bool) -> Block {
    let mut all = Vec::new();
    for statement in block {
        if statement.blocks().is_empty() || !statement.any(must_open) {
            all.push(statement);
            continue;
        }
        let (mut code, [first, end]) = (Code::new(statement.site), [(); 2].map(|()| function.new_label()));
        let jump = |label: Label| vec![StmtKind::Goto(label).at(statement.site)];
        match statement.kind {
            StmtKind::If(condition, then, otherwise) => {
                code.branch(condition, jump(first), Vec::new());
                code.block.extend([flattened(function, otherwise, must_open), jump(end)].concat());
                code.push(StmtKind::Label(first));
                code.block.extend(flattened(function, then, must_open));
            }
            StmtKind::Repeat(body) => {
                code.push(StmtKind::Label(first));
                code.block.extend([flattened(function, body, must_open), jump(first)].concat());
            }
            StmtKind::Do(header, _, body) => {
                let header: Header = code.with_saved_bounds(function, &header);
                let (count, done) =
                    (code.save(function, "count", header.trip_count()), function.temporary("done", Ty::I64));
                code.assign(&done, 0.into());
                code.push(StmtKind::Label(first));
                code.assign(&header.index, header.value_at(done.load()));
                code.branch(done.load().binary(Op::Ge, count), jump(end), Vec::new());
                code.block.extend(flattened(function, body, must_open));
                code.assign(&done, done.load() + 1);
                code.block.extend(jump(first));
            }
            _ => unreachable!("no construct is left"),
        }
        code.push(StmtKind::Label(end));
        all.extend(code.block);
    }
    all
}

/// A procedure of the cycle.
struct Member {
    function: Function,
    offsets: BTreeMap<VarId, i64>,
    frame_bytes: i64,
    entry: i64,
}

impl Member {
    fn of(mut function: Function, cycle: &BTreeSet<FunctionId>, entry: i64) -> Member {
        let entrances = jumps::side_entrances(&function.body);
        let body = std::mem::take(&mut function.body);
        let must_open = |statement: &Stmt| {
            statement.called_function().is_some_and(|id| cycle.contains(&id))
                || jumps::as_label(&statement.kind).is_some_and(|label| entrances.contains(&label))
        };
        function.body = flattened(&mut function, body, &must_open);
        let mut used: BTreeSet<VarId> = function.parameters.iter().chain(&function.result).copied().collect();
        function.body.iter().for_each(|statement| statement.walk_places(&mut |place, _| used.extend(place.as_var())));
        let (mut offsets, mut end) = (BTreeMap::new(), HEADER_BYTES);
        for var in used {
            let own = &function.vars[var];
            let offset = end.next_multiple_of(if own.buffer.is_some() { 16 } else { own.ty.alignment().into() });
            offsets.insert(var, offset as i64);
            end = offset + own.buffer.unwrap_or(own.ty.bytes.into());
        }
        Member { function, offsets, frame_bytes: end as i64, entry }
    }

    fn place(&self, frame: &Expr, var: VarId) -> Place {
        Place::at(frame.clone().offset(self.offsets[&var]), self.function.vars[var].ty, Origin::Unknown)
    }
}

impl Builder<'_, '_> {
    fn new_frame(&mut self, code: &mut Code, callee: &Member, args: &[Expr], caller: Expr, return_state: i64) -> Expr {
        let frame = self.function.temporary("frame", Ty::PTR);
        self.allocate(code, frame.clone(), callee.frame_bytes.into());
        code.assign(&word(&frame.load(), CALLER, Ty::PTR), caller);
        code.assign(&word(&frame.load(), RETURN_STATE, Ty::I64), return_state.into());
        for (&parameter, arg) in callee.function.parameters.iter().zip(args) {
            code.assign(&callee.place(&frame.load(), parameter), arg.clone());
        }
        frame.load()
    }

    fn end_frame(&mut self, code: &mut Code, callee: &Member, frame: &Expr, result: Option<&Place>) {
        for (result, var) in result.into_iter().zip(callee.function.result) {
            code.assign(result, callee.place(frame, var).load());
        }
        self.free(code, frame.clone());
    }
}

/// The loop that runs a cycle.
struct Machine<'m> {
    members: &'m BTreeMap<FunctionId, Member>,
    frame: Place,
    /// That of the callee which has just ended.
    ended: Place,
    state: Place,
    next_round: Label,
    /// The code of each state.
    states: Vec<Block>,
}

impl Machine<'_> {
    fn new_state(&mut self) -> i64 {
        self.states.push(Vec::new());
        self.states.len() as i64 - 1
    }

    fn go_to(&self, state: Expr, site: Site) -> Block {
        vec![StmtKind::Assign(self.state.clone(), state).at(site), StmtKind::Goto(self.next_round).at(site)]
    }

    fn add(&mut self, builder: &mut Builder, member: &Member) {
        let (frame, mut body) = (self.frame.load(), jumps::duplicate(&mut builder.function, &member.function.body));
        // The origins of one call do not speak of those of another.
        edit::change_places(&mut body, &mut |place| match place {
            Place::Var(var, _) => *place = member.place(&frame, *var),
            Place::Memory(memory) => memory.origin = Origin::Unknown,
        });
        let labels: Vec<Label> = body.iter().filter_map(|statement| jumps::as_label(&statement.kind)).collect();
        let states: BTreeMap<Label, i64> = labels.into_iter().map(|label| (label, self.new_state())).collect();
        replace_statements(&mut body, &mut |statement| match statement.kind {
            StmtKind::Goto(label) if let Some(&state) = states.get(&label) => self.go_to(state.into(), statement.site),
            _ => vec![statement],
        });
        let (mut current, members) = (member.entry, self.members);
        for statement in body {
            let (mut code, mut next) = (Code::new(statement.site), current);
            match (&statement.kind, statement.called_function().and_then(|id| members.get(&id))) {
                (StmtKind::Label(label), _) => {
                    next = states[label];
                    code.block = self.go_to(next.into(), code.site);
                }
                (StmtKind::Call { result, args, .. }, Some(callee)) => {
                    next = self.new_state();
                    let new = builder.new_frame(&mut code, callee, args, frame.clone(), next);
                    code.assign(&self.frame, new);
                    code.block.extend(self.go_to(callee.entry.into(), code.site));
                    let mut back = code.inner();
                    builder.end_frame(&mut back, callee, &self.ended.load(), result.as_ref());
                    self.states[next as usize] = back.block;
                }
                _ => code.block.push(statement),
            }
            self.states[current as usize].extend(code.block);
            current = next;
        }
        let mut end = Code::new(member.function.site());
        end.assign(&self.ended, frame.clone());
        end.assign(&self.frame, word(&frame, CALLER, Ty::PTR).load());
        end.block.extend(self.go_to(word(&self.ended.load(), RETURN_STATE, Ty::I64).load(), end.site));
        self.states[current as usize].extend(end.block);
    }
}

impl Generator<'_> {
    /// It takes a frame, a state and the services.
    fn machine(&mut self, members: &BTreeMap<FunctionId, Member>) -> Function {
        let first = &members.values().next().expect("a cycle has a member").function;
        let id = self.host.symbols.declare(&format!("{}_cycle", self.host.link_name(first.id)));
        let mut function = Function { id, span: first.span, ..Function::default() };
        let [frame, state, ended] =
            [("frame", Ty::PTR), ("state", Ty::I64), ("ended", Ty::PTR)].map(|(name, ty)| function.temporary(name, ty));
        function.parameters.extend([&frame, &state].into_iter().filter_map(Place::as_var));
        let (services, [next_round, end]) =
            (Services::received_by(&mut function), [(); 2].map(|()| function.new_label()));
        let mut machine = Machine { members, frame, ended, state, next_round, states: vec![Vec::new(); members.len()] };
        let [mut code, mut round] = [function.site(); 2].map(Code::new);
        let mut builder = Builder { generator: self, function, services, grid: None };
        members.values().for_each(|member| machine.add(&mut builder, member));
        let finish = vec![StmtKind::Goto(end).at(code.site)];
        for (number, block) in [(FINISHED, finish)].into_iter().chain((0..).zip(machine.states)) {
            round.branch(machine.state.load().test(Op::Eq, number), block, Vec::new());
        }
        round.push(StmtKind::Label(next_round));
        code.push(StmtKind::Repeat(round.block));
        code.push(StmtKind::Label(end));
        builder.finish(code.block)
    }

    fn way_in(&mut self, member: &Member, machine: FunctionId) -> Function {
        let function = Function { body: Vec::new(), ..member.function.clone() };
        let place = |&var: &VarId| Place::Var(var, function.vars[var].ty);
        let (args, result): (Vec<Expr>, _) =
            (function.parameters.iter().map(|var| place(var).load()).collect(), function.result.as_ref().map(place));
        // After them come the four numbers of the team.
        let [table, control, arena, ..] = args.last_chunk::<7>().expect("every procedure has them").clone();
        let (mut code, passed) = (Code::new(function.site()), [table.clone(), control.clone(), arena.clone()]);
        let mut builder =
            Builder { generator: self, function, services: Services { table, control, arena }, grid: None };
        let frame = builder.new_frame(&mut code, member, &args, Expr::NULL, FINISHED);
        code.call(None, machine, [&[frame.clone(), member.entry.into()][..], &passed].concat());
        builder.end_frame(&mut code, member, &frame, result.as_ref());
        builder.finish(code.block)
    }

    /// `functions` are the procedures as they were built.
    pub(super) fn remove_recursion(&mut self, functions: &mut Vec<Function>) {
        let procedures = self.procedures;
        let cycle_of = |source: &Function| -> BTreeSet<FunctionId> {
            let leads_back = |callee: &&Function| procedures.callees(callee).iter().any(|own| own.id == source.id);
            procedures.callees(source).into_iter().filter(leads_back).map(|callee| callee.id).collect()
        };
        let recursive = procedures.functions.iter().filter(|source| is_recursive(source, procedures));
        for cycle in recursive.map(cycle_of).collect::<BTreeSet<_>>() {
            let built = functions.extract_if(.., |function| cycle.contains(&function.id));
            let members: BTreeMap<_, _> =
                built.zip(0..).map(|(own, entry)| (own.id, Member::of(own, &cycle, entry))).collect();
            let machine = self.machine(&members);
            functions.extend(members.values().map(|member| self.way_in(member, machine.id)));
            functions.push(machine);
        }
    }
}
