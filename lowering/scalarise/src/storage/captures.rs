//! Saves the variables of a nest: for each dimension its lower bound and its extent, and then the elements.

use crate::*;

impl Lowering<'_> {
    pub fn prepare_capture(&mut self, span: Span) {
        let nest = self.nests.iter().find(|nest| self.options.captures && nest.statement.span == span);
        let Some(replay) = nest.and_then(|nest| nest.replay.as_ref()) else { return };
        if self.module.captures.iter().any(|known| known.0 == span) {
            return;
        }
        let code = [&replay.inputs, &replay.outputs]
            .map(|variables| self.nested(|this| variables.iter().for_each(|&id| this.save(id))));
        self.module.captures.push((span, code));
    }

    fn save(&mut self, id: SymbolId) {
        let binding = self.binding(id);
        let (data, exists) =
            (binding.data(), if let Binding::Indirect(slot) = &binding { slot.is_set() } else { true.into() });
        let bounds =
            data.bounds().into_iter().flat_map(|(lower, extent)| [lower, exists.clone().select(extent, 0.into())]);
        let table = self.table("bounds", bounds.collect());
        self.run(Routine::CaptureBytes, [table, (16 * data.rank() as i64).into()]);
        let write = |this: &mut Self| {
            let source = Array::of(data.clone());
            let packed = if data.rank() > 0 { this.flattened(&source) } else { this.materialise(&source) };
            this.run(Routine::CaptureBytes, [packed.address(), packed.bytes()]);
        };
        self.branch(exists, write, |this| {
            let nothing = this.constant_bytes(vec![0; 16]);
            this.run(Routine::CaptureBytes, [nothing, if data.rank() > 0 { 0.into() } else { data.size.clone() }]);
        });
    }
}
