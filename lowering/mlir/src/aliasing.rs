//! Tells LLVM which accesses cannot overlap, in a form that survives outlining and inlining.

use crate::*;
use hir::Origin;
use std::collections::BTreeMap;

/// Each access lists every other class, so the cost grows with the square of this.
const MOST_CLASSES: usize = 48;
const VARIABLES: usize = 0;
const READ_ONLY: usize = 1;

#[derive(Default)]
pub struct Classes<'c> {
    by_origin: HashMap<Origin, usize>,
    scopes: Vec<Attribute<'c>>,
    tags: Vec<[(&'static str, Attribute<'c>); 2]>,
}

impl<'c> Emitter<'c, '_> {
    pub fn alias_classes(&mut self, function: &hir::Function) -> Classes<'c> {
        if self.options.level == 0 {
            return Classes::default();
        }
        let mut is_written = BTreeMap::new();
        for statement in &function.body {
            statement.walk_places(&mut |place, is_set| {
                place
                    .as_memory()
                    .into_iter()
                    .for_each(|memory| *is_written.entry(memory.origin).or_insert(false) |= is_set)
            });
        }
        is_written.remove(&Origin::Unknown);
        let mut written = (READ_ONLY + 1..MOST_CLASSES).cycle();
        let by_origin: HashMap<_, _> = is_written
            .into_iter()
            .map(|(origin, is_set)| (origin, if is_set { written.next().expect("endless") } else { READ_ONLY }))
            .collect();
        let name = self.string(&function.name).to_string();
        let scope = |class: usize| {
            format!(
                "#llvm.alias_scope<id = {}, domain = <id = {name}>>",
                self.string(&format!("{}.{class}", function.name))
            )
        };
        let texts: Vec<String> = (0..=by_origin.values().copied().max().unwrap_or(READ_ONLY)).map(scope).collect();
        let scopes: Vec<Attribute> = texts.into_iter().map(|text| self.parsed(text)).collect();
        let list = |keep: &dyn Fn(&Attribute) -> bool| {
            melior::ir::attribute::ArrayAttribute::new(
                self.context,
                &scopes.iter().copied().filter(keep).collect::<Vec<_>>(),
            )
            .into()
        };
        let tags = scopes
            .iter()
            .map(|own| [("alias_scopes", list(&|scope| scope == own)), ("noalias_scopes", list(&|scope| scope != own))])
            .collect();
        Classes { by_origin, scopes, tags }
    }

    /// The facts hold for one call, even when the function is inlined into a loop.
    pub fn declare_alias_scopes(&self) {
        self.frame
            .aliasing
            .scopes
            .iter()
            .for_each(|&scope| self.effect("llvm.intr.experimental.noalias.scope.decl", &[], &[("scope", scope)]));
    }

    pub fn alias_tags(&self, place: &Place) -> Vec<(&'static str, Attribute<'c>)> {
        let class = match place {
            Place::Memory(memory) => self.frame.aliasing.by_origin.get(&memory.origin).copied(),
            Place::Var(var, _) => {
                let is_shared = self.frame.slots.get(var).map_or(0, |slot| slot.depth) + 1 < self.frame.scopes.len();
                (is_shared || !self.var(*var).is_temporary).then_some(VARIABLES)
            }
        };
        class.and_then(|class| self.frame.aliasing.tags.get(class)).map_or(Vec::new(), |tags| tags.to_vec())
    }
}
