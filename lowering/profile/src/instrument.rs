//! Puts calls of the runtime around each region, once the optimiser is done with it.

use crate::Region;
use crate::stretches::{function_of, with_code};
use fortile_analysis::{Datum, Runner};
use fortile_hir::edit::Code;
use fortile_hir::{self as hir, Block, Expr, Global, Leaf, Op, Routine, Site, Stmt, StmtKind, Ty, jumps};
use serde_json::Value;

fn add_global(module: &mut hir::Module, global: Global) -> Expr {
    Expr::Global(module.globals.alloc(Global { name: format!(".nest.{}", module.globals.len()), ..global }))
}

/// Word by word as `fortile_abi::Nest` declares it.
fn record(module: &mut hir::Module, fields: &Value, replay: Option<&str>) -> Expr {
    let text = |key: &str| fields[key].as_str().unwrap_or_default();
    let place = format!("{}:{}", text("file_name"), fields["line_begin"]);
    let name = Value::from(format!("{} {place}", text("function_name")));
    let replay = replay.map(|source| format!("! {}\n{source}", place.replace(char::is_control, " ")));
    let strings = [Some(name.to_string()), Some(fields.to_string()), Some(text("region_uuid").into()), replay];
    let mut string =
        |text: String| add_global(module, Global::constant(String::new(), [text.as_bytes(), b"\0"].concat()));
    let addresses = strings.map(|text| text.map_or(0.into(), &mut string));
    add_global(
        module,
        Global::of_words(
            String::new(),
            [&[(fortile_abi::NEST_VERSION as i64).into()], &addresses[..], &[0.into()]].concat(),
        ),
    )
}

/// Has `leave` run before each jump out of the block.
fn before_exits(block: &mut Block, inside: &std::collections::BTreeSet<hir::Label>, leave: &Block) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().into_iter().for_each(|inner| before_exits(inner, inside, leave));
        if matches!(statement.kind, StmtKind::Goto(label) if !inside.contains(&label)) {
            block.extend(leave.iter().cloned());
        }
        block.push(statement);
    }
}

/// The first thread runs the code while the others wait, and only in a run that captures.
fn for_team(function: &mut hir::Function, alone: Code) -> Block {
    let (mut code, mut waiting) = (alone.inner(), alone.inner());
    let barrier = hir::Construct::new(Leaf::Barrier, Vec::new(), Vec::new()).at(alone.site);
    waiting.block.push(barrier.clone());
    let thread = waiting.query(function, Routine::OmpGetThreadNum);
    waiting.branch(thread.is_nonzero(), Vec::new(), alone.block);
    waiting.block.push(barrier);
    let is_capturing = function.temporary("captures", Ty::I64);
    code.call(Some(is_capturing.clone()), Routine::IsCapturing, Vec::new());
    code.branch(is_capturing.load().is_nonzero(), waiting.block, Vec::new());
    code.block
}

pub fn instrument(module: &mut hir::Module, regions: &[Region], records: &[Option<(Value, Value)>]) {
    for (region, (fields, _)) in
        regions.iter().zip(records).filter_map(|(region, record)| Some((region, record.as_ref()?)))
    {
        let (nest, site) = (&region.nest, Site { span: region.nest.statement.span, nest: Some(region.id) });
        let save = |datum: &Datum| {
            region.with_members(regions).find_map(|member| {
                let position = member.nest.replay.as_ref()?.data.iter().position(|own| own == datum)?;
                module.nests[member.id].saves.get(position).cloned()
            })
        };
        let saves = |data: &[Datum]| Some(data.iter().map(save).collect::<Option<Vec<Block>>>()?.concat());
        let capture = region.replay.as_ref().and_then(|replay| saves(&replay.inputs).zip(saves(&replay.outputs)));
        let record =
            record(module, fields, capture.as_ref().and(region.replay.as_ref()).map(|replay| &replay.source[..]));
        let Some(function) = function_of(module, region.id) else { continue };
        let (mut before, mut after, known_vars) = (Code::new(site), Code::new(site), function.vars.len());

        // The nests that were fused into it may have bounds that are set only after its start.
        let counts =
            region.survey.as_ref().and_then(|survey| survey.counts.clone()).filter(|_| region.members.is_empty());
        let mut counts = counts.unwrap_or([0.0; 2].map(|zero| Expr::real(zero, Ty::F64)));
        if nest.runner == Runner::EnclosingTeam {
            let threads = before.query(function, Routine::OmpGetNumThreads).convert(Ty::F64);
            counts = counts.map(|count| count.binary(Op::Div, threads.clone()));
        }
        after.call(None, Routine::EndNest, vec![record.clone()]);
        let leave = after.block.clone();
        if let Some((inputs, outputs)) = capture {
            let (is_wanted, mut first, mut last) =
                (function.temporary("captures", Ty::I64), before.inner(), after.inner());
            first.call(Some(is_wanted.clone()), Routine::CaptureInputs, vec![record]);
            first.branch(is_wanted.load().is_nonzero(), inputs, Vec::new());
            let mut saving = last.inner();
            saving.call(Some(is_wanted.clone()), Routine::CaptureOutputs, Vec::new());
            saving.block.extend(jumps::duplicate(function, &outputs));
            saving.call(None, Routine::EndCapture, Vec::new());
            last.branch(is_wanted.load().is_nonzero(), saving.block, Vec::new());
            for (code, own) in [(&mut before, first), (&mut after, last)] {
                code.block.extend(if nest.runner == Runner::EnclosingTeam {
                    for_team(function, own)
                } else {
                    own.block
                });
            }
        }
        before.call(None, Routine::BeginNest, counts.into());

        with_code(&mut function.body, region.id, &mut |block, stretch| {
            let mut code = block[stretch.clone()].to_vec();
            before_exits(&mut code, &jumps::labels(&block[stretch.clone()]), &leave);
            block.splice(stretch, [&before.block[..], &code, &after.block].concat());
        });
        let added: Vec<_> = function.vars.iter().skip(known_vars).map(|entry| entry.0).collect();
        function.body.iter_mut().for_each(|statement| give_to_team(statement, &added));
    }
    let start =
        Global::of_words(String::new(), vec![Expr::Function(module.symbols.declare(Routine::StartProfile.name()))]);
    add_global(module, Global { section: Some(".init_array"), ..start });
}

/// Makes new variables the own of each thread of the innermost team that uses them.
fn give_to_team(statement: &mut Stmt, added: &[hir::VarId]) {
    statement.blocks_mut().into_iter().flatten().for_each(|inner| give_to_team(inner, added));
    if let StmtKind::Omp(construct) = &mut statement.kind
        && (construct.is_outlined() || construct.leaf == Leaf::Taskloop)
        && !added.is_empty()
    {
        let used = construct.captured().into_iter().filter_map(|place| place.as_var());
        construct.locals.extend(used.filter(|var| added.contains(var)));
    }
}
