//! Static data.

use crate::builder::type_text;
use crate::*;
use hir::Linkage;
use melior::ir::attribute::TypeAttribute;

impl<'c, 'm> Emitter<'c, 'm> {
    pub fn global(&mut self, global: &hir::Global) {
        let used = global.image.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let rest = global.size.max(1) - used as u64;
        let ty = self.parsed_type(match global.words.len() {
            0 => format!("!llvm.struct<packed (array<{used} x i8>, array<{rest} x i8>)>"),
            count => format!("!llvm.array<{count} x i64>"),
        });
        let linkage = match global.linkage {
            // LLVM would drop an internal one that nothing uses.
            Linkage::Internal if global.section.is_some() => "weak",
            Linkage::Internal => "internal",
            Linkage::Common => "common",
            Linkage::Exported | Linkage::Imported => "external",
        };
        let mut attributes = vec![
            ("sym_name", self.string(&global.name)),
            ("global_type", TypeAttribute::new(ty).into()),
            ("linkage", self.parsed(format!("#llvm.linkage<{linkage}>"))),
            ("alignment", self.number(global.alignment as i64, Ty::I64)),
        ];
        attributes.extend(global.is_constant.then(|| ("constant", self.unit())));
        attributes.extend(global.section.map(|section| ("section", self.string(section))));
        let initialiser = |this: &mut Self, _| {
            let mut value = this.typed("llvm.mlir.zero", &[], &[], ty);
            if used > 0 {
                let array = this.parsed_type(format!("!llvm.array<{used} x {}>", type_text(Ty::I8)));
                let bytes = this.typed(
                    "llvm.mlir.constant",
                    &[],
                    &[("value", llvm::byte_string(this.context, &global.image[..used]))],
                    array,
                );
                let position = this.parsed("array<i64: 0>");
                value = this.typed("llvm.insertvalue", &[value, bytes], &[("position", position)], ty);
            }
            for (position, word) in global.words.iter().enumerate() {
                let (word, position) =
                    (this.expr(&word.clone().convert(Ty::I64)), this.parsed(format!("array<i64: {position}>")));
                value = this.typed("llvm.insertvalue", &[value, word], &[("position", position)], ty);
            }
            this.effect("llvm.return", &[value], &[]);
        };
        let region = if global.linkage == Linkage::Imported { Region::new() } else { self.region(&[], initialiser) };
        self.append(self.start("llvm.mlir.global", &[], &attributes).add_regions([region]));
    }

    pub fn address_of(&mut self, name: &str) -> Value<'c> {
        self.op("llvm.mlir.addressof", &[], &[("global_name", self.symbol(name))], Ty::PTR)
    }

    /// A thread looks its own copy up once, at the start of the function or the outlined region.
    pub fn global_address(&mut self, id: hir::GlobalId) -> Value<'c> {
        let (global, scope) = (&self.program.globals[id], self.frame.scopes.len().saturating_sub(1));
        if !global.is_threadprivate {
            return self.address_of(&global.name);
        }
        if let Some(&known) = self.frame.scopes[scope].threadprivates.get(&id) {
            return known;
        }
        let own = self.at(self.frame.scopes[scope].entry, |this| {
            let original = this.address_of(&global.name);
            this.op("omp.threadprivate", &[original], &[], Ty::PTR)
        });
        *self.frame.scopes[scope].threadprivates.entry(id).or_insert(own)
    }
}
