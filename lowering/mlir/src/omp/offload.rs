//! Turns `omp.target`, the data ops and their `omp.map.info` operands into calls of the offload runtime.

use super::legalise::{Op, segments};
use super::*;
use fortile_abi::Map;
use hir::Routine;
use melior::ir::attribute::{FlatSymbolRefAttribute, StringAttribute, TypeAttribute};
use melior::ir::operation::{OperationRef, OperationResult};

/// The attribute that says where an op is in the source. Without it, the op is for the host alone.
pub const PLACE: &str = "fortile.place";
pub const REGION: &str = "fortile.region";
pub const MAPPER: &str = "fortile.mapper";

fn definition<'c>(value: Value<'c>) -> OperationRef<'c, 'c> {
    llvm::lasting_op(OperationResult::try_from(value).expect("maps and bounds are results").owner())
}

fn operands<'c>(op: OperationRef<'c, 'c>) -> Vec<Value<'c>> {
    op.operands().map(llvm::lasting_value).collect()
}

/// The address that an `omp.map.info` starts from.
pub fn host_address(map: Value<'_>) -> Value<'_> {
    operands(definition(map))[0]
}

fn text<'c>(attribute: Result<Attribute<'c>, melior::Error>) -> &'c str {
    attribute.and_then(StringAttribute::try_from).expect("the emitter gives the op this string").value()
}

fn flags_of(info: OperationRef) -> Map {
    let spelled = info.attribute("map_type").expect("each map has a type").to_string();
    let is_partial = info.attribute("partial_map").is_ok_and(|partial| partial.to_string() == "true");
    map_flags::read(&spelled) | if is_partial { Map::PARTIAL } else { Map::empty() }
}

impl<'c> Emitter<'c, '_> {
    fn c_string(&mut self, text: &str) -> Value<'c> {
        let name = format!(".text.{text}");
        if !self.declared.contains(&name) {
            self.declared.push(name.clone());
            let constant = hir::Global::constant(name.clone(), [text.as_bytes(), b"\0"].concat());
            self.at(self.top_level, |this| this.global(&constant));
        }
        self.address_of(&name)
    }

    fn symbol_address(&mut self, attribute: Result<Attribute<'c>, melior::Error>) -> Value<'c> {
        match attribute.and_then(FlatSymbolRefAttribute::try_from) {
            Ok(symbol) => self.address_of(symbol.value()),
            Err(_) => self.constant(0, Ty::PTR),
        }
    }

    /// The bits of a scalar, in the place of an address.
    fn literal(&mut self, info: OperationRef<'c, 'c>) -> Value<'c> {
        let declared = info.attribute("var_type").and_then(TypeAttribute::try_from).expect("each map has one").value();
        let sizes = [1, 2, 4, 8].map(|bytes| Ty::new(Kind::Integer, bytes));
        let mut known = [Ty::BOOL, Ty::F32, Ty::F64, Ty::PTR].into_iter().chain(sizes);
        let ty = known.find(|&ty| self.ty(ty) == declared).expect("only words are passed by value");
        let as_integer = if ty == Ty::BOOL { ty } else { Ty::new(Kind::Integer, ty.bytes) };
        let bits = self.op("llvm.load", &operands(info)[..1], &[], as_integer);
        let word = self.convert(bits, as_integer, Ty::I64, false);
        self.convert(word, Ty::I64, Ty::PTR, false)
    }

    fn add_map(&mut self, list: Value<'c>, info: OperationRef<'c, 'c>) {
        let (flags, given, zero) = (flags_of(info), operands(info), self.constant(0, Ty::I64));
        let is_copied = info.attribute("map_capture_type").is_ok_and(|kind| kind.to_string().contains("ByCopy"));
        let base = if is_copied { self.literal(info) } else { given[0] };
        let bounds: Vec<Vec<Value>> = given[1..].iter().map(|&bound| operands(definition(bound))).collect();
        let (offset, bytes) = bounds.first().map_or((zero, zero), |first| (first[0], first[2]));
        let (name, mapper) = (self.c_string(text(info.attribute("name"))), self.symbol_address(info.attribute(MAPPER)));
        let flags = self.constant(flags.bits() as i64, Ty::I64);
        self.runtime(Routine::AddMap, &[list, name, base, offset, bytes, flags, mapper]);
        for dimension in bounds.iter().skip(1) {
            self.runtime(Routine::AddMapDimension, &[&[list], &dimension[..]].concat());
        }
    }

    /// The runtime's list of the op's maps.
    fn map_list(&mut self, op: &Op<'c>, name: &str) -> Value<'c> {
        let all = segments(op, name);
        let of = |wanted: Segment| all.iter().filter(move |own| own.0 == wanted).flat_map(|own| own.1.clone());
        let mut word = |segment: Segment, ty: Ty, default: i64| match of(segment).next() {
            Some(value) => self.convert(value, ty, Ty::I64, false),
            None => self.constant(default, Ty::I64),
        };
        let (is_enabled, device) = (word(Segment::If, Ty::BOOL, 1), word(Segment::Device, Ty::I32, 0));
        let has_device = self.constant(of(Segment::Device).count() as i64, Ty::I64);
        let place = self.c_string(text(op.attribute(PLACE)));
        let list = self.runtime(Routine::NewMapList, &[place, is_enabled, has_device, device]);
        let list = list.expect("it was given a result");
        of(Segment::HasDeviceAddr).chain(of(Segment::Map)).for_each(|map| self.add_map(list, definition(map)));
        list
    }

    /// Puts the launch at the start of `fallback`, whose own code then runs only if no device did.
    pub(super) fn launch(&mut self, op: &Op<'c>, fallback: &Region<'c>) {
        let on_host = llvm::lasting(fallback.first_block().expect("a region has a block"));
        let entry = llvm::lasting(fallback.insert_block_before(on_host, melior::ir::Block::new(&[])));
        self.at(entry, |this| {
            let (list, region) = (this.map_list(op, "omp.target"), this.symbol_address(op.attribute(REGION)));
            let ran = this.runtime(Routine::RunTarget, &[list, region]).expect("it was given a result");
            let (ran, done) = (this.convert(ran, Ty::I64, Ty::BOOL, false), this.new_block(&[]));
            this.fork(ran, [done, on_host], &[], &[]);
            this.at(done, |this| this.effect("omp.terminator", &[], &[]));
        });
    }

    /// For `enter data`, `exit data` and `update`.
    pub(super) fn move_data(&mut self, op: &Op<'c>, name: &str) {
        let list = self.map_list(op, name);
        let routine = match name {
            "omp.target_enter_data" => Routine::EnterData,
            "omp.target_exit_data" => Routine::ExitData,
            _ => Routine::UpdateData,
        };
        self.runtime(routine, &[list]);
    }

    /// Puts any calls around an `omp.target_data`, which then needs no operands and only runs its region.
    pub(super) fn hold_data(&mut self, op: &Op<'c>) {
        let used = segments(op, "omp.target_data")
            .into_iter()
            .filter(|own| matches!(own.0, Segment::UseDeviceAddr | Segment::UseDevicePtr));
        let mut addresses: Vec<Value> = used.flat_map(|own| own.1).map(host_address).collect();
        if op.has_attribute(PLACE) {
            let list = self.before(op, |this| {
                let list = this.map_list(op, "omp.target_data");
                this.runtime(Routine::BeginData, &[list]);
                for address in &mut addresses {
                    *address = this.runtime(Routine::DeviceAddress, &[list, *address]).expect("it was given a result");
                }
                list
            });
            let next = op.next_in_block_mut().expect("a block ends with a terminator");
            self.before(&next, |this| this.runtime(Routine::EndData, &[list]));
        }
        llvm::replace_arguments(
            op.first_region().and_then(|region| region.first_block()).expect("it has a region"),
            &addresses,
        );
    }

    /// Puts what `build` emits, which does not branch, before `op`.
    pub(super) fn before<T>(&mut self, op: &Op<'c>, build: impl FnOnce(&mut Self) -> T) -> T {
        let mut result = None;
        let scratch = self.region(&[], |this, _| result = Some(build(this)));
        llvm::move_ops(scratch.first_block().expect("a region has a block"), op);
        result.expect("the region was built")
    }
}
