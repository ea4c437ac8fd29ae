//! Turns `omp.target`, the data ops and their `omp.map.info` operands into calls of the offload runtime.

use super::legalise::{Op, segments};
use super::map_flags;
use super::ops::Segment;
use crate::builder::{Builder, Regions, Value};
use crate::declarations::Declarations;
use crate::{arithmetic, globals, llvm};
use fortile_abi::Map;
use fortile_hir::{self as hir, Kind, Routine, Ty};
use melior::ir::attribute::{FlatSymbolRefAttribute, StringAttribute, TypeAttribute};
use melior::ir::operation::{OperationLike, OperationRef, OperationResult};
use melior::ir::{Attribute, Region, RegionLike};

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

fn c_string<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, text: &str) -> Value<'c> {
    let name = format!(".text.{text}");
    if declarations.is_new(&name) {
        let constant = hir::Global::constant(name.clone(), [text.as_bytes(), b"\0"].concat());
        code.at(code.top_level, |code| globals::define_image(code, &constant));
    }
    code.address_of(&name)
}

fn symbol_address<'c>(code: &mut Builder<'c>, attribute: Result<Attribute<'c>, melior::Error>) -> Value<'c> {
    match attribute.and_then(FlatSymbolRefAttribute::try_from) {
        Ok(symbol) => code.address_of(symbol.value()),
        Err(_) => code.constant(0, Ty::PTR),
    }
}

/// The bits of a scalar, in the place of an address.
fn literal<'c>(code: &mut Builder<'c>, info: OperationRef<'c, 'c>) -> Value<'c> {
    let declared = info.attribute("var_type").and_then(TypeAttribute::try_from).expect("each map has one").value();
    let sizes = [1, 2, 4, 8].map(|bytes| Ty::new(Kind::Integer, bytes));
    let mut known = [Ty::BOOL, Ty::F32, Ty::F64, Ty::PTR].into_iter().chain(sizes);
    let ty = known.find(|&ty| code.ty(ty) == declared).expect("only words are passed by value");
    let as_integer = if ty == Ty::BOOL { ty } else { Ty::new(Kind::Integer, ty.bytes) };
    let bits = code.op("llvm.load", &operands(info)[..1], &[], as_integer);
    let word = arithmetic::convert(code, bits, as_integer, Ty::I64, false);
    arithmetic::convert(code, word, Ty::I64, Ty::PTR, false)
}

fn add_map<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, list: Value<'c>, info: OperationRef<'c, 'c>) {
    let (flags, given, zero) = (flags_of(info), operands(info), code.constant(0, Ty::I64));
    let is_copied = info.attribute("map_capture_type").is_ok_and(|kind| kind.to_string().contains("ByCopy"));
    let base = if is_copied { literal(code, info) } else { given[0] };
    let bounds: Vec<Vec<Value>> = given[1..].iter().map(|&bound| operands(definition(bound))).collect();
    let (offset, bytes) = bounds.first().map_or((zero, zero), |first| (first[0], first[2]));
    let (name, mapper) =
        (c_string(code, declarations, text(info.attribute("name"))), symbol_address(code, info.attribute(MAPPER)));
    let flags = code.constant(flags.bits() as i64, Ty::I64);
    declarations.runtime(code, Routine::AddMap, &[list, name, base, offset, bytes, flags, mapper]);
    for dimension in bounds.iter().skip(1) {
        declarations.runtime(code, Routine::AddMapDimension, &[&[list], &dimension[..]].concat());
    }
}

/// The runtime's list of the op's maps.
fn map_list<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, op: &Op<'c>, name: &str) -> Value<'c> {
    let all = segments(op, name);
    let of = |wanted: Segment| all.iter().filter(move |own| own.0 == wanted).flat_map(|own| own.1.clone());
    let mut word = |segment: Segment, ty: Ty, default: i64| match of(segment).next() {
        Some(value) => arithmetic::convert(code, value, ty, Ty::I64, false),
        None => code.constant(default, Ty::I64),
    };
    let (is_enabled, device) = (word(Segment::If, Ty::BOOL, 1), word(Segment::Device, Ty::I32, 0));
    let has_device = code.constant(of(Segment::Device).count() as i64, Ty::I64);
    let place = c_string(code, declarations, text(op.attribute(PLACE)));
    let list = declarations.runtime(code, Routine::NewMapList, &[place, is_enabled, has_device, device]);
    let list = list.expect("it was given a result");
    of(Segment::HasDeviceAddr)
        .chain(of(Segment::Map))
        .for_each(|map| add_map(code, declarations, list, definition(map)));
    list
}

/// Puts the launch at the start of `fallback`, whose own code then runs only if no device did.
pub fn launch<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, op: &Op<'c>, fallback: &Region<'c>) {
    let on_host = llvm::lasting(fallback.first_block().expect("a region has a block"));
    let entry = llvm::lasting(fallback.insert_block_before(on_host, melior::ir::Block::new(&[])));
    code.at(entry, |code| {
        let (list, region) =
            (map_list(code, declarations, op, "omp.target"), symbol_address(code, op.attribute(REGION)));
        let ran = declarations.runtime(code, Routine::RunTarget, &[list, region]).expect("it was given a result");
        let (ran, done) = (arithmetic::convert(code, ran, Ty::I64, Ty::BOOL, false), code.new_block(&[]));
        code.fork(ran, [done, on_host], &[], &[]);
        code.at(done, |code| code.effect("omp.terminator", &[], &[]));
    });
}

/// For `enter data`, `exit data` and `update`.
pub fn move_data<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, op: &Op<'c>, name: &str) {
    let list = map_list(code, declarations, op, name);
    let routine = match name {
        "omp.target_enter_data" => Routine::EnterData,
        "omp.target_exit_data" => Routine::ExitData,
        _ => Routine::UpdateData,
    };
    declarations.runtime(code, routine, &[list]);
}

/// Puts any calls around an `omp.target_data`, which then needs no operands and only runs its region.
pub fn hold_data<'c>(code: &mut Builder<'c>, declarations: &mut Declarations, op: &Op<'c>) {
    let used = segments(op, "omp.target_data")
        .into_iter()
        .filter(|own| matches!(own.0, Segment::UseDeviceAddr | Segment::UseDevicePtr));
    let mut addresses: Vec<Value> = used.flat_map(|own| own.1).map(host_address).collect();
    if op.has_attribute(PLACE) {
        let list = before(code, op, |code| {
            let list = map_list(code, declarations, op, "omp.target_data");
            declarations.runtime(code, Routine::BeginData, &[list]);
            for address in &mut addresses {
                *address = declarations
                    .runtime(code, Routine::DeviceAddress, &[list, *address])
                    .expect("it was given a result");
            }
            list
        });
        let next = op.next_in_block_mut().expect("a block ends with a terminator");
        before(code, &next, |code| declarations.runtime(code, Routine::EndData, &[list]));
    }
    llvm::replace_arguments(
        op.first_region().and_then(|region| region.first_block()).expect("it has a region"),
        &addresses,
    );
}

/// Puts what `build` emits, which does not branch, before `op`.
pub fn before<'c, T>(code: &mut Builder<'c>, op: &Op<'c>, build: impl FnOnce(&mut Builder<'c>) -> T) -> T {
    let mut result = None;
    let scratch = code.region(&[], |code, _| result = Some(build(code)));
    llvm::move_ops(scratch.first_block().expect("a region has a block"), op);
    result.expect("the region was built")
}
