//! Finds the races of loops that OpenMP shares out. A warning needs a proof; the rest gets a remark.

use crate::accesses::{Access, Guard, collect};
use crate::affine::Reader;
use crate::collisions::{Example, Pair, agree, differ};
use crate::*;
use fortile_source::Severity;

/// The most pairs of accesses to one variable that a loop is searched for.
const MOST_PAIRS: usize = 400;

/// What the constructs around a statement have settled.
#[derive(Clone, Default)]
struct Team {
    /// Absent outside any, where a worksharing loop may be called by a team that is not in sight.
    changed: Option<Symbols>,
    private: Symbols,
    /// The private variables that have the same value on all threads.
    uniform: Symbols,
    /// Whether the program may have made sure that it has one thread.
    may_be_alone: bool,
    /// What the leaves that share the next construct's loop have made private, and how many loops they collapse.
    of_outer_leaves: Symbols,
    collapsed: usize,
}

struct Checker<'a> {
    program: &'a Program,

    races: Vec<Diagnostic>,
}

/// The races, and apart from them the reads of private variables that have no value.
pub fn check(program: &Program) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
    let mut checker = Checker { program, races: Vec::new() };
    procedures(program).for_each(|procedure| checker.block(&procedure.body, &Team::default()));
    // Each leaf of a compound directive finds the same race.
    let mut places = HashSet::new();
    checker.races.retain(|race| places.insert((race.span, race.severity == Severity::Warning)));
    (checker.races, unset::check(program))
}

fn may_be_alone(construct: &Construct) -> bool {
    let is_one = |kind| construct.count(kind) == Some(1);
    construct.clause(ClauseKind::If).is_some() || is_one(ClauseKind::NumThreads) || is_one(ClauseKind::NumTeams)
}

fn are_exclusive(first: &Access, second: &Access) -> bool {
    first.at.guards.iter().any(|guard: &Guard| second.at.guards.contains(guard))
}

/// The size of the chunks, if they are dealt out in a fixed way; zero stands for one chunk for each thread.
fn static_chunk(construct: &Construct) -> Option<i64> {
    let Some(schedule) = construct.clause(ClauseKind::Schedule) else { return Some(0) };
    schedule.values.first().map_or(Some(0), Expr::as_integer).filter(|_| schedule.says("static"))
}

impl<'a> Checker<'a> {
    fn block(&mut self, block: &'a [Stmt], team: &Team) {
        let mut unfinished: Vec<&Construct> = Vec::new();
        for statement in block {
            let mut inner = std::borrow::Cow::Borrowed(team);
            match &statement.kind {
                StmtKind::Omp(construct) => {
                    if construct.is_loop() && !matches!(construct.leaf, Leaf::Tile) {
                        self.shared_loop(construct, team);
                    }
                    if construct.leaf == Leaf::Do {
                        unfinished.iter().for_each(|earlier| self.overlapping_loops([earlier, construct], team));
                    }
                    let goes_on = construct.leaf == Leaf::Do && construct.clause(ClauseKind::Nowait).is_some();
                    unfinished = if goes_on { [unfinished, vec![construct]].concat() } else { Vec::new() };
                    inner = std::borrow::Cow::Owned(self.inside(construct, team));
                }
                StmtKind::Label(_) => {}
                kind => {
                    unfinished.clear();
                    match kind {
                        StmtKind::Block(locals, _) => inner.to_mut().private.extend(locals),
                        StmtKind::Do(control, _) if team.changed.is_some() => {
                            inner.to_mut().uniform.extend([control.variable])
                        }
                        _ => {}
                    }
                }
            }
            statement.blocks().into_iter().for_each(|block| self.block(block, &inner));
        }
    }

    fn inside(&self, construct: &Construct, outer: &Team) -> Team {
        let mut team = outer.clone();
        if matches!(construct.leaf, Leaf::Parallel | Leaf::Teams) {
            team = Team {
                changed: Some(changed(self.program, &construct.body)),
                may_be_alone: may_be_alone(construct),
                ..Team::default()
            };
        }
        team.private.extend(privates(construct));
        (team.of_outer_leaves, team.collapsed) = match construct.wrapped() {
            Some(_) => (
                outer.of_outer_leaves.iter().copied().chain(privates(construct)).collect(),
                outer.collapsed.max(construct.loops().len()),
            ),
            None => Default::default(),
        };
        let copied = construct
            .clauses
            .iter()
            .filter(|clause| clause.kind == ClauseKind::Firstprivate)
            .flat_map(|clause| &clause.items);
        let is_kept = |id: &SymbolId| team.changed.as_ref().is_some_and(|changed| !changed.contains(id));
        let kept: Vec<_> = copied.filter_map(Expr::root).filter(is_kept).collect();
        team.uniform.extend(kept);
        team
    }

    /// The shared accesses of each loop, and the parameters that they have in common.
    fn accesses(&self, loops: &[&'a Construct], team: &Team) -> (Vec<Vec<Access<'a>>>, Vec<String>) {
        let program = self.program;
        // Each thread has its own lanes and its own tasks, which share even what is private to it.
        let is_one_thread = matches!(loops[0].leaf, Leaf::Simd | Leaf::Taskloop);
        let is_own = |id: SymbolId| {
            let symbol = &program.symbols[id];
            let is_static = symbol.area.is_some_and(|area| program.areas[area].linkage != Linkage::Automatic);
            let is_private = team.private.contains(&id) || (team.changed.is_none() && !is_static);
            symbol.has(Attrs::THREADPRIVATE | Attrs::ASSOCIATE)
                || symbol.located_by.is_some()
                || (is_private && !is_one_thread)
                || (is_one_thread && team.of_outer_leaves.contains(&id))
        };
        let varying: Symbols = loops.iter().flat_map(|construct| changed(program, &construct.body)).collect();
        // OpenMP demands that all threads agree on the bounds.
        let in_bounds = |id: SymbolId| {
            loops
                .iter()
                .flat_map(|construct| construct.loops())
                .any(|found| found.0.bounds().iter().any(|bound| bound.mentions(id)))
        };
        let mut mentioned = Symbols::new();
        for part in loops.iter().flat_map(|construct| statements(&construct.body)).flat_map(Stmt::expressions) {
            part.walk(&mut |inner| mentioned.extend(inner.as_symbol()));
        }
        let fixed: Symbols = mentioned
            .iter()
            .copied()
            .filter(|&id| !varying.contains(&id) && (!is_own(id) || team.uniform.contains(&id) || in_bounds(id)))
            .collect();
        let mut reader = Reader {
            program,
            is_fixed: Box::new(move |id| fixed.contains(&id)),
            indices: Vec::new(),
            parameters: Vec::new(),
        };
        let own = |construct: &Construct| {
            mentioned.iter().copied().filter(|&id| is_own(id)).chain(privates(construct)).collect()
        };
        (
            loops.iter().map(|construct| collect(&mut reader, &construct.body, own(construct))).collect(),
            reader.parameters,
        )
    }

    fn shared_loop(&mut self, construct: &'a Construct, team: &Team) {
        let is_ordered_by_hand = |inner: &&Stmt| matches!(&inner.kind, StmtKind::Omp(found) if found.leaf == Leaf::Scan || (found.leaf == Leaf::Ordered && found.body.is_empty()));
        let is_one_thread = matches!(construct.leaf, Leaf::Simd | Leaf::Taskloop);
        let is_transformed = leaves(construct).any(|leaf| matches!(leaf.leaf, Leaf::Tile | Leaf::Unroll));
        if is_transformed
            || statements(&construct.body).iter().any(is_ordered_by_hand)
            || construct.clause(ClauseKind::Bind).is_some_and(|bind| bind.says("thread"))
        {
            return;
        }
        let (mut found, parameters) = self.accesses(&[construct], team);
        let (accesses, depth) =
            (found.remove(0), construct.count(ClauseKind::Collapse).unwrap_or(1).max(team.collapsed));
        let is_simd = construct.leaf == Leaf::Simd;
        let step = construct.loops().first().and_then(|found| found.0.step.as_integer()).unwrap_or(1);
        let apart = match construct.count(ClauseKind::Safelen) {
            _ if !is_simd => differ(depth),
            _ if depth > 1 => return,
            Some(length) => {
                format!("{0}*(b0 - a0) > 0 and {0}*(b0 - a0) < {1}", step.signum(), length as i64 * step.abs())
            }
            None => format!("{}*(b0 - a0) > 0", step.signum()),
        };
        // The program may keep the iterations that collide in one chunk.
        let has_chunks = leaves(construct).flat_map(|leaf| &leaf.clauses).any(|clause| match clause.kind {
            ClauseKind::Schedule | ClauseKind::DistSchedule | ClauseKind::Grainsize | ClauseKind::NumTasks => clause
                .values
                .first()
                .is_some_and(|size| size.as_integer() != Some(1) || clause.kind == ClauseKind::NumTasks),
            _ => false,
        });
        let is_doubtful = (team.may_be_alone && !is_one_thread) || leaves(construct).any(may_be_alone);
        let mut settled = Symbols::new();
        for variable in
            accesses.iter().filter(|access| access.is_write).map(Access::variable).filter(|&id| settled.insert(id))
        {
            let uses: Vec<(usize, &Access)> = accesses
                .iter()
                .enumerate()
                .filter(|entry| entry.1.variable() == variable && entry.1.at.indices.len() >= depth)
                .collect();
            let writes = || uses.iter().filter(|entry| entry.1.is_write);
            let with = |is_write: bool| {
                let others = uses.iter().filter(move |entry| entry.1.is_write == is_write);
                writes().flat_map(move |write| others.clone().map(move |other| (write, other)))
            };
            // Lanes keep the order of statements, so only a read that stands before the write can miss it.
            let counts = |(write, other): &(&(usize, &Access), &(usize, &Access))| {
                !are_exclusive(write.1, other.1)
                    && (!is_simd || (!other.1.is_write && other.0 < write.0 && !mends::is_scratch(&accesses, variable)))
            };
            let pairs = with(false).chain(with(true)).filter(counts).take(MOST_PAIRS);
            let pairs: Vec<Pair> =
                pairs.filter_map(|(write, other)| Pair::of([write.1, other.1], &parameters)).collect();
            let in_other_chunks = format!("{apart} and (a0 - b0 >= 500 or b0 - a0 >= 500)");
            let condition = if has_chunks && !is_simd { &in_other_chunks } else { &apart };
            let mut possible = pairs.iter().filter(|pair| pair.may_collide(&apart)).peekable();
            let first = possible.peek().copied();
            if let Some(pair) = possible.find(|pair| !is_doubtful && pair.must_collide(condition)) {
                let safe_depth =
                    (1..depth).rev().find(|&outer| !pairs.iter().any(|pair| pair.may_collide(&differ(outer))));
                let help = match (safe_depth, mends::clause(self.program, &accesses, variable)) {
                    (Some(outer), _) => Some(format!("use collapse({outer})")),
                    (_, Some(clause)) => Some(format!("add {clause}")),
                    _ => None,
                };
                // The example is easiest to follow if the two iterations are neighbours.
                let neighbours = format!("{condition} and {}", agree(depth - 1));
                let example = pair.example(&neighbours).or_else(|_| pair.example(condition));
                self.races.push(Diagnostic { help, ..self.warning(pair, example.ok(), &parameters, depth) });
            } else if let Some(pair) = first {
                let message =
                    format!("a race on '{}' is neither proven nor ruled out", self.program.symbols[variable].name);
                let remark = Diagnostic::new(Severity::Remark, pair.accesses[0].expr.span, message);
                self.races.push(
                    remark.with_note(pair.accesses[1].expr.span, "another iteration may use the same element here"),
                );
            }
        }
    }

    /// The second loop may start while the first still runs.
    fn overlapping_loops(&mut self, loops: [&'a Construct; 2], team: &Team) {
        let (found, parameters) = self.accesses(&loops, team);
        let condition = match (loops.map(static_chunk), loops.map(|construct| construct.loops())) {
            // Loops that are dealt out alike give the iterations of one number to one thread.
            ([Some(one), Some(other)], [first, second]) if one == other => {
                let start = |found: &[(&LoopControl, &[Stmt])]| {
                    let [(control, _)] = found else { return None };
                    control.lower.as_integer().filter(|_| control.step.as_integer() == Some(1))
                };
                let (Some(first), Some(second), 0 | 1) = (start(&first), start(&second), one) else { return };
                format!("a0 - b0 != {}", first - second)
            }
            _ => "true".into(),
        };
        let mut settled = Symbols::new();
        for (first, second) in found[0].iter().flat_map(|first| found[1].iter().map(move |second| (first, second))) {
            let is_inside = !first.at.indices.is_empty() && !second.at.indices.is_empty();
            let is_open = is_inside
                && !team.may_be_alone
                && !settled.contains(&first.variable())
                && !are_exclusive(first, second);
            if let Some(pair) =
                Pair::of([first, second], &parameters).filter(|pair| is_open && pair.must_collide(&condition))
            {
                let nowait = loops[0].clause(ClauseKind::Nowait).map_or(loops[0].span, |clause| clause.span);
                let warning = self.warning(&pair, pair.example(&condition).ok(), &parameters, 1);
                self.races.push(warning.with_note(nowait, "no thread waits here").with_help("drop 'nowait'"));
                settled.insert(first.variable());
            }
        }
    }

    fn warning(&self, pair: &Pair, example: Option<Example>, parameters: &[String], depth: usize) -> Diagnostic {
        let name = |id: SymbolId| &self.program.symbols[id].name;
        let verb = |access: &Access| if access.is_write { "writes" } else { "reads" };
        let [first, second] = pair.accesses;
        let story = example.map(|Example { parameters: values, indices, element }| {
            let iteration = |access: &Access, values: &[i64]| {
                access
                    .at
                    .indices
                    .iter()
                    .zip(values)
                    .take(depth)
                    .map(|(&id, value)| format!("{} = {value}", name(id)))
                    .collect::<Vec<_>>()
                    .join(", ")
            };
            let mut element = element.iter().map(i64::to_string);
            let part = |(id, subscripts): &(SymbolId, Vec<_>)| match element
                .by_ref()
                .take(subscripts.len())
                .collect::<Vec<_>>()
            {
                values if values.is_empty() => name(*id).clone(),
                values => format!("{}({})", name(*id), values.join(", ")),
            };
            let place = first.path.iter().map(part).collect::<Vec<_>>().join("%");
            let used = parameters.iter().zip(values).enumerate().filter(|entry| pair.uses_parameter(entry.0));
            let given: String = used.map(|(_, (text, value))| format!("with {text} = {value}, ")).collect();
            format!(
                ": {given}{} {} {place}, which {} {}",
                iteration(first, &indices[0]),
                verb(first),
                iteration(second, &indices[1]),
                verb(second)
            )
        });
        let warning = Diagnostic::warning(
            first.expr.span,
            format!("data race on '{}'{}", name(first.variable()), story.unwrap_or_default()),
        );
        warning.with_note(second.expr.span, format!("another iteration {} it here", verb(second)))
    }
}
