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
pub struct Carried {
    wanted: Vec<SymbolId>,
    lowered: usize,
}

impl Carried {
    pub fn want(&mut self, id: SymbolId) {
        if !self.wanted.contains(&id) {
            self.wanted.push(id);
        }
    }
}

pub fn is_carried(program: &Program, id: SymbolId) -> bool {
    program.carried.iter().any(|procedure| procedure.symbol == id)
}

/// Says whether any was waiting.
pub fn lower_next(cx: &mut Context) -> bool {
    let Some(&id) = cx.carried.wanted.get(cx.carried.lowered) else { return false };
    cx.carried.lowered += 1;
    let procedure = cx.program.carried.iter().find(|procedure| procedure.symbol == id);
    procedures::lower(cx, procedure.expect("only those that are carried are wanted"), None);
    true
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
