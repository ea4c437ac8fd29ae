//! The procedures of intrinsic modules, which go into each object that uses them.

use super::procedures;
use crate::context::Context;
use crate::emit::{Builder, Flow, int32};
use fortile_hir::Routine;
use fortile_tree::{Program, SymbolId};

const ENVIRONMENT_BYTES: i64 = 32;
const ALL_EXCEPTIONS: i64 = 0x3f;

/// Those whose addresses the code so far needs, in the order of their first use.
#[derive(Default)]
pub struct Carried(Vec<SymbolId>);

impl Carried {
    pub fn want(&mut self, id: SymbolId) {
        if !self.0.contains(&id) {
            self.0.push(id);
        }
    }
}

pub fn is_carried(program: &Program, id: SymbolId) -> bool {
    program.carried.iter().any(|procedure| procedure.symbol == id)
}

/// One may call another, so the list grows as it is read.
pub fn lower_wanted(cx: &mut Context) {
    let (program, mut done) = (cx.program, 0);
    while let Some(&id) = cx.carried.0.get(done) {
        program
            .carried
            .iter()
            .filter(|procedure| procedure.symbol == id)
            .for_each(|procedure| procedures::lower(cx, procedure, None));
        done += 1;
    }
}

/// A procedure starts with quiet flags, and leaves its caller's modes as they were.
pub fn keep_floating_point_state(code: &mut Builder) {
    let saved = code.buffer("environment", ENVIRONMENT_BYTES);
    let start = code.capture(|code| {
        code.ask(Routine::GetFloatEnvironment, [saved.clone()]);
        code.ask(Routine::ClearExceptions, [int32(ALL_EXCEPTIONS)]);
    });
    code.prepend(start);
    code.ask(Routine::UpdateFloatEnvironment, [saved]);
}
