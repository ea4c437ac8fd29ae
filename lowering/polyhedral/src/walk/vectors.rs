//! Offers innermost loops, and short ones that were written out, to the rewrites that put them in vectors.

use super::Walker;
use crate::analysis::liveness::Live;
use crate::rewrite::{calls, flattening, innermost, interior, pairs, records, recurrences, unrolled};
use crate::{Change, NestReport, Options, Outcome, Strategy};
use fortile_hir::edit::Code;
use fortile_hir::{Block, Stmt, StmtKind, Unroll};
use std::slice;

impl Walker<'_, '_> {
    pub(super) fn with_unrolled_packed(&mut self, block: Block, after: &Live) -> Block {
        let (mut rest, mut code) = (block.into_iter(), Vec::new());
        loop {
            if let Some((packed, length)) = self.packed(rest.as_slice()) {
                code.extend(packed);
                rest.nth(length - 1);
                continue;
            }
            let Some(statement) = rest.next() else { return code };
            // LLVM may vectorise an innermost loop as a whole.
            let is_innermost = !matches!(statement.kind, StmtKind::If(..)) && statement.loop_depth() == 1;
            let is_left = is_innermost || statement.blocks().is_empty();
            code.extend(if is_left { vec![statement] } else { self.descend(statement, after) });
        }
    }

    fn packed(&mut self, block: &[Stmt]) -> Option<(Block, usize)> {
        let (nest, length) = unrolled::rolled(self.function, block, innermost::SHORT_LOOP as usize)?;
        let (options, origins) = (self.options_for(&nest, Strategy::Vectorise)?, &mut self.setting.origins);
        let (code, _) = innermost::vectorise(self.function, origins, &options, &nest, &Live::default())?;
        let change = Change::Packed { statements: length };
        self.reports.push(NestReport::new(nest.site, Outcome::Transformed(vec![change])));
        Some((code, length))
    }

    pub(super) fn vectorised(&mut self, nest: &Stmt, after: &Live) -> Option<Block> {
        if nest.loop_depth() > 2 || !self.is_entered_from_above(slice::from_ref(nest)) {
            return None;
        }
        let options = self.options_for(nest, Strategy::Vectorise)?;
        let live = after.clone().with(&self.always);
        if nest.loop_depth() == 2 {
            let flat = flattening::flatten(self.function, options.machine.vector_bytes, nest, &live)?;
            self.reports.push(NestReport::new(nest.site, Outcome::Transformed(vec![flat.change])));
            let mut code = Code { block: flat.before, site: nest.site };
            let is_needed = flat.holds.as_int().is_none();
            let general = if is_needed { self.descend(nest.clone(), after) } else { Vec::new() };
            code.branch(flat.holds, flat.block, general);
            return Some(code.block);
        }
        if let Some((block, changes)) = calls::in_strips(self.function, self.setting, nest, &live) {
            self.reports.push(NestReport::new(nest.site, Outcome::Transformed(changes)));
            return Some(block);
        }
        if let Some(split) = interior::split(self.function, nest, &live) {
            self.reports.push(NestReport::new(nest.site, Outcome::Transformed(vec![Change::EndsApart])));
            let between = split.live.clone().with(&live);
            let [edges, interior] = [&split.edges, &split.interior].map(|part| {
                self.liveness.learn(slice::from_ref(part), &between);
                let is_short = matches!(part.kind, StmtKind::Do(_, Unroll::NorVectorise, _));
                (!is_short).then(|| self.in_vectors(part, &options, &between)).flatten().unwrap_or(vec![part.clone()])
            });
            return Some(split.joined(edges, interior));
        }
        self.in_vectors(nest, &options, after)
    }

    fn in_vectors(&mut self, nest: &Stmt, options: &Options, after: &Live) -> Option<Block> {
        let live = after.clone().with(&self.always);
        let (bytes, alone) = (options.machine.vector_bytes, |(block, change)| (block, vec![change]));
        let in_vectors = (records::vectorise(self.function, bytes, nest, &live).map(alone))
            .or_else(|| innermost::vectorise(self.function, &mut self.setting.origins, options, nest, &live))
            .or_else(|| pairs::vectorise(self.function, bytes, nest, &live).map(alone));
        let Some((block, changes)) = in_vectors else { return recurrences::carry(self.function, nest, &live) };
        self.reports.push(NestReport::new(nest.site, Outcome::Transformed(changes)));
        Some(block)
    }
}
