//! Static data.

use crate::builder::{Builder, Regions, Value};
use crate::declarations::Declarations;
use crate::{arithmetic, llvm};
use fortile_hir::{self as hir, Expr, Linkage, Ty};
use melior::ir::attribute::TypeAttribute;
use melior::ir::{Region, Type, ValueLike};

pub fn define<'c>(
    code: &mut Builder<'c>,
    declarations: &mut Declarations,
    program: &hir::Module,
    global: &hir::Global,
) {
    if global.words.is_empty() {
        return define_image(code, global);
    }
    let ty = code.parsed_type(format!("!llvm.array<{} x i64>", global.words.len()));
    global_op(code, global, ty, |code, mut value| {
        for (position, word) in global.words.iter().enumerate() {
            let word = match *word {
                Expr::Int(number, _) => code.constant(number, Ty::I64),
                Expr::Global(id) => {
                    let address = code.address_of(&program.globals[id].name);
                    arithmetic::convert(code, address, Ty::PTR, Ty::I64, false)
                }
                Expr::Function(id) => {
                    let address = declarations.function_address(code, program.link_name(id));
                    arithmetic::convert(code, address, Ty::PTR, Ty::I64, false)
                }
                _ => unreachable!("the verifier allows no other word"),
            };
            value = with_member(code, value, position, word);
        }
        value
    });
}

/// For a global that has no words.
pub fn define_image(code: &mut Builder, global: &hir::Global) {
    let used = global.image.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let rest = global.size.max(1) - used as u64;
    let ty = code.parsed_type(format!("!llvm.struct<packed (array<{used} x i8>, array<{rest} x i8>)>"));
    global_op(code, global, ty, |code, zero| {
        if used == 0 {
            return zero;
        }
        let array = code.parsed_type(format!("!llvm.array<{used} x i8>"));
        let image = llvm::byte_string(code.context, &global.image[..used]);
        let bytes = code.typed("llvm.mlir.constant", &[], &[("value", image)], array);
        with_member(code, zero, 0, bytes)
    });
}

fn with_member<'c>(code: &mut Builder<'c>, whole: Value<'c>, position: usize, member: Value<'c>) -> Value<'c> {
    let position = code.parsed(format!("array<i64: {position}>"));
    code.typed("llvm.insertvalue", &[whole, member], &[("position", position)], whole.r#type())
}

/// `fill` makes the initial value out of zero.
fn global_op<'c>(
    code: &mut Builder<'c>,
    global: &hir::Global,
    ty: Type<'c>,
    fill: impl FnOnce(&mut Builder<'c>, Value<'c>) -> Value<'c>,
) {
    let linkage = match global.linkage {
        // LLVM would drop an internal one that nothing uses.
        Linkage::Internal if global.section.is_some() => "weak",
        Linkage::Internal => "internal",
        Linkage::Common => "common",
        Linkage::Exported | Linkage::Imported => "external",
    };
    let mut attributes = vec![
        ("sym_name", code.string(&global.name)),
        ("global_type", TypeAttribute::new(ty).into()),
        ("linkage", code.parsed(format!("#llvm.linkage<{linkage}>"))),
        ("alignment", code.number(global.alignment as i64, Ty::I64)),
    ];
    if global.is_constant {
        attributes.push(("constant", code.unit()));
    }
    attributes.extend(global.section.map(|section| ("section", code.string(section))));
    let initialiser = |code: &mut Builder<'c>, _| {
        let zero = code.typed("llvm.mlir.zero", &[], &[], ty);
        let value = fill(code, zero);
        code.effect("llvm.return", &[value], &[]);
    };
    let region = if global.linkage == Linkage::Imported { Region::new() } else { code.region(&[], initialiser) };
    code.append(code.start("llvm.mlir.global", &[], &attributes).add_regions([region]));
}
