//! The procedures of intrinsic modules, which go into each object that uses them.

use crate::*;

const ENVIRONMENT_BYTES: i64 = 32;
const ALL_EXCEPTIONS: i64 = 0x3f;

impl Lowering<'_> {
    pub fn procedure_address(&mut self, id: SymbolId) -> Expr {
        let symbol = self.symbol(id);
        if self.is_carried(id) {
            self.wanted.extend((!self.wanted.contains(&id)).then_some(id));
            self.frame.function.is_strict |=
                symbol.name.starts_with("ieee_get_") || symbol.name.starts_with("ieee_set_");
        }
        Expr::Function(self.function_id(id))
    }

    pub fn is_carried(&self, id: SymbolId) -> bool {
        self.program.carried.iter().any(|procedure| procedure.symbol == id)
    }

    /// One may call another, so the list grows as it is read.
    pub fn carried_procedures(&mut self) {
        let (program, mut done) = (self.program, 0);
        while let Some(&id) = self.wanted.get(done) {
            program
                .carried
                .iter()
                .filter(|procedure| procedure.symbol == id)
                .for_each(|procedure| self.procedure(procedure, None));
            done += 1;
        }
    }

    /// A procedure starts with quiet flags, and leaves its caller's modes as they were.
    pub fn keep_floating_point_state(&mut self) {
        let saved = self.buffer("environment", ENVIRONMENT_BYTES);
        let start = self.capture(|this| {
            this.ask(Routine::GetFloatEnvironment, [saved.clone()]);
            this.ask(Routine::ClearExceptions, [int32(ALL_EXCEPTIONS)]);
        });
        self.frame.block.splice(0..0, start);
        self.ask(Routine::UpdateFloatEnvironment, [saved]);
    }
}
