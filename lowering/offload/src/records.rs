//! The records that tell the runtime of a unit's device code, word by word as `fortile_abi` declares them.

use crate::{outline, procedures, statics};
use fortile_abi::{Footprint, Kinds, Needs, SlotKind};
use fortile_hir::edit::Code;
use fortile_hir::{Expr, Function, FunctionId, Global, GlobalId, Linkage, Module, Routine, Site};

/// A unit's compiled GPU code.
#[derive(Default)]
pub struct Images {
    pub spirv: Vec<u8>,
    pub ptx: Vec<u8>,
    pub capability: u32,
}

pub struct Unit {
    record: GlobalId,
    file: Expr,
    kinds: Kinds,
    shares_memory: bool,
    /// These two are of the procedures that other units may call.
    pub(crate) needs: Needs,
    pub(crate) footprint: Footprint,
    /// The slots, their number, and the CPU device's table.
    statics: [Expr; 3],
}

fn number(value: impl TryInto<i64>) -> Expr {
    value.try_into().unwrap_or(i64::MAX).into()
}

/// A constant that ends in an extra zero byte.
pub fn bytes(module: &mut Module, image: &[u8]) -> Expr {
    let name = format!(".unit.{}", module.globals.len());
    Expr::Global(module.globals.alloc(Global::constant(name, [image, b"\0"].concat())))
}

fn fill(module: &mut Module, record: GlobalId, words: Vec<Expr>) {
    module.globals[record] = Global::of_words(module.globals[record].name.clone(), words);
}

fn words_of(Footprint { frame, arena, column }: Footprint) -> [Expr; 3] {
    [frame, arena, column].map(number)
}

/// The runtime's section has only the units that were linked with it, and not those of other shared objects.
fn register_when_loaded(module: &mut Module, record: GlobalId) {
    let (id, mut code) = (module.symbols.declare(".unit.register"), Code::new(Site::default()));
    code.call(None, Routine::Register, vec![Expr::Global(record)]);
    module.functions.push(Function { id, body: code.block, ..Function::default() });
    let start = Global::of_words(".unit.start".into(), vec![Expr::Function(id)]);
    // Before the constructors of C++, which may already offload.
    module.globals.alloc(Global { section: Some(".init_array.00101"), ..start });
}

impl Unit {
    pub(crate) fn new(module: &mut Module, file: &str, kinds: Kinds, shares_memory: bool) -> Unit {
        let record = module.globals.alloc(Global { name: ".unit".into(), ..Global::default() });
        let pointer = Global::of_words(".unit.pointer".into(), vec![Expr::Global(record)]);
        module.globals.alloc(Global { section: Some(fortile_abi::UNITS_SECTION), ..pointer });
        if !kinds.is_empty() {
            register_when_loaded(module, record);
        }
        let (file, statics) = (bytes(module, file.as_bytes()), [0, 0, 0].map(Expr::from));
        Unit { record, file, kinds, shares_memory, needs: Needs::empty(), footprint: Footprint::default(), statics }
    }

    pub(crate) fn describe(
        &mut self,
        module: &mut Module,
        regions: &[outline::Region],
        procedures: &procedures::Procedures,
        statics: &statics::Table,
    ) {
        let unit = Expr::Global(self.record);
        let function = |id: Option<FunctionId>| id.map_or(0.into(), Expr::Function);
        for region in regions {
            let name = module.link_name(region.function.id).to_string();
            let (name, kernel) = (bytes(module, name.as_bytes()), region.kernel.clone().unwrap_or_default());
            let sizes = [kernel.needs.bits(), kernel.most_threads, kernel.shared_bytes].map(number);
            let start = [&[unit.clone(), function(region.cpu), name][..], &sizes, &[function(kernel.groups)]].concat();
            let end = [function(kernel.add_footprint), number(kernel.partials)];
            let words = [&start[..], &words_of(kernel.footprint), &end].concat();
            fill(module, region.record, words);
        }
        for exported in procedures.functions.iter().filter(|function| function.is_exported) {
            let (name, imports) =
                (module.symbols[exported.id].shown_name().to_owned(), procedures.imports_of(exported));
            let mut words = vec![unit.clone(), bytes(module, name.as_bytes()), number(imports.len())];
            words.extend(imports.iter().map(|id| Expr::Global(statics.units[id])));
            let record = Global::of_words(procedures::unit_symbol(module.link_name(exported.id)), words);
            module.globals.alloc(Global { linkage: Linkage::Exported, ..record });
        }
        let mut words = Vec::new();
        for &(kind, id) in &statics.slots {
            let Global { size, variable, image, .. } = &module.globals[id];
            let used =
                image.iter().rposition(|&byte| byte != 0 && kind == SlotKind::Resident).map_or(0, |last| last + 1);
            let (size, name, image) = (number(*size), variable.clone(), image[..used].to_vec());
            words.extend([
                number(kind as u64),
                Expr::Global(id),
                size,
                bytes(module, name.as_bytes()),
                bytes(module, &image),
                number(used),
            ]);
        }
        statics.for_cpu.into_iter().for_each(|table| module.globals[table].size = 8 * statics.slots.len() as u64);
        let slots = Expr::Global(module.globals.alloc(Global::of_words(".unit.slots".into(), words)));
        self.statics = [slots, number(statics.slots.len()), statics.for_cpu.map_or(0.into(), Expr::Global)];
    }

    pub fn complete(self, module: &mut Module, images: &Images) {
        let start = [
            number(fortile_abi::VERSION),
            self.file,
            number(self.kinds.bits()),
            number(self.shares_memory),
            number(self.needs.bits()),
        ];
        let code = [
            bytes(module, &images.spirv),
            number(images.spirv.len()),
            bytes(module, &images.ptx),
            number(images.capability),
        ];
        fill(module, self.record, [&start[..], &self.statics, &code, &words_of(self.footprint)].concat());
    }
}
