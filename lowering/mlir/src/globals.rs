//! Static data.

use crate::builder::{Builder, Regions, Value};
use crate::declarations::Declarations;
use crate::llvm;
use crate::module::Input;
use crate::parts::Presence;
use fortile_hir::{self as hir, Expr, Linkage, Op, Ty};
use melior::ir::attribute::TypeAttribute;
use melior::ir::{Region, ValueLike};

/// LLVM copies a constant structure each time that a member is put in, so a long one is nested.
const MOST_MEMBERS: usize = 32;

/// A stretch of a global's initial value.
enum Part<'g> {
    Bytes(&'g [u8]),
    Zeros(u64),
    Address(&'g Expr),
    Group(Vec<Part<'g>>),
}

impl<'g> Part<'g> {
    fn of(global: &'g hir::Global) -> Part<'g> {
        let (mut parts, mut start) = (Vec::new(), 0);
        let mut addresses: Vec<_> = global.addresses.iter().collect();
        addresses.sort_by_key(|address| address.0);
        for (offset, address) in addresses {
            parts.extend([Part::Bytes(&global.image[start..*offset as usize]), Part::Address(address)]);
            start = *offset as usize + 8;
        }
        let end = global.image.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1).max(start);
        parts.extend([Part::Bytes(&global.image[start..end]), Part::Zeros(global.size.max(1) - end as u64)]);
        while parts.len() > MOST_MEMBERS {
            let mut rest = parts.into_iter().peekable();
            let group = || rest.peek().is_some().then(|| Part::Group(rest.by_ref().take(MOST_MEMBERS).collect()));
            parts = std::iter::from_fn(group).collect();
        }
        Part::Group(parts)
    }

    fn type_text(&self) -> String {
        match self {
            Part::Bytes(bytes) => format!("!llvm.array<{} x i8>", bytes.len()),
            Part::Zeros(count) => format!("!llvm.array<{count} x i8>"),
            Part::Address(_) => "!llvm.ptr".into(),
            Part::Group(parts) => {
                format!("!llvm.struct<packed ({})>", parts.iter().map(Part::type_text).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// Nothing if it is all zero.
    fn value<'c>(&self, code: &mut Builder<'c>, address: &mut Addresses<'_, 'c>) -> Option<Value<'c>> {
        let ty = code.parsed_type(self.type_text());
        match self {
            Part::Bytes([]) | Part::Zeros(_) => None,
            Part::Bytes(bytes) => {
                Some(code.typed("llvm.mlir.constant", &[], &[("value", llvm::byte_string(code.context, bytes))], ty))
            }
            Part::Address(target) => Some(address(code, target)),
            Part::Group(parts) => {
                let mut whole = code.typed("llvm.mlir.zero", &[], &[], ty);
                for (position, part) in parts.iter().enumerate() {
                    let Some(member) = part.value(code, address) else { continue };
                    let position = code.parsed(format!("array<i64: {position}>"));
                    whole = code.typed("llvm.insertvalue", &[whole, member], &[("position", position)], whole.r#type());
                }
                Some(whole)
            }
        }
    }
}

type Addresses<'a, 'c> = dyn FnMut(&mut Builder<'c>, &Expr) -> Value<'c> + 'a;

fn address<'c>(
    code: &mut Builder<'c>,
    declarations: &mut Declarations,
    program: &hir::Module,
    target: &Expr,
) -> Value<'c> {
    match target {
        Expr::Global(id) => code.address_of(&program.globals[*id].name),
        Expr::Function(id) => declarations.function_address(code, program.link_name(*id)),
        Expr::Op(Op::Offset, _, operands) if let Some(offset) = operands[1].as_int() => {
            let (base, offset) = (address(code, declarations, program, &operands[0]), code.constant(offset, Ty::I64));
            code.offset(base, offset)
        }
        _ => unreachable!("the verifier allows no other address"),
    }
}

pub fn define(code: &mut Builder, declarations: &mut Declarations, input: Input, global: &hir::Global) {
    let is_hidden = global.linkage == Linkage::Internal && global.section.is_none() && !input.part.is_whole();
    global_op(code, global, input.part.has_global(global), is_hidden, &mut |code, target| {
        address(code, declarations, input.program, target)
    });
}

/// For a global that holds no address.
pub fn define_image(code: &mut Builder, global: &hir::Global) {
    global_op(code, global, Presence::Defined, false, &mut |_, _| unreachable!("it holds none"));
}

fn global_op<'c>(
    code: &mut Builder<'c>,
    global: &hir::Global,
    presence: Presence,
    is_hidden: bool,
    address: &mut Addresses<'_, 'c>,
) {
    let linkage = match global.linkage {
        _ if presence == Presence::Borrowed => "available_externally",
        _ if presence == Presence::Declared || is_hidden => "external",
        // LLVM would drop an internal one that nothing uses.
        Linkage::Internal if global.section.is_some() => "weak",
        Linkage::Internal => "internal",
        Linkage::Common => "common",
        Linkage::Merged => "linkonce_odr",
        Linkage::Exported | Linkage::Imported => "external",
    };
    let contents = Part::of(global);
    let mut attributes = vec![
        ("sym_name", code.string(&global.name)),
        ("global_type", TypeAttribute::new(code.parsed_type(contents.type_text())).into()),
        ("linkage", code.parsed(format!("#llvm.linkage<{linkage}>"))),
        ("alignment", code.number(global.alignment as i64, Ty::I64)),
    ];
    if global.is_constant {
        attributes.push(("constant", code.unit()));
    }
    if global.is_thread_local {
        attributes.push(("thread_local_", code.unit()));
    }
    attributes.extend(is_hidden.then(|| code.hidden()));
    attributes.extend(global.section.map(|section| ("section", code.string(section))));
    let initialiser = |code: &mut Builder<'c>, _| {
        let value = contents.value(code, address).expect("a group has a value");
        code.effect("llvm.return", &[value], &[]);
    };
    let region = if presence == Presence::Declared { Region::new() } else { code.region(&[], initialiser) };
    code.append(code.start("llvm.mlir.global", &[], &attributes).add_regions([region]));
}
