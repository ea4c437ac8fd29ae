//! Spells the types of variables as LLVM's metadata. Its C API can make neither strings nor bounds from descriptors.

use fortile_hir::debugging::{DataType, Encoding};
use fortile_tree::descriptor::{DIMENSION_SIZE, DIMENSIONS, ELEMENT_SIZE, EXTENT, LOWER, STRIDE};

pub const LIST: &std::ffi::CStr = c"types";

fn field(offset: i64) -> String {
    format!("!DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, {offset}, DW_OP_deref)")
}

/// Names in Fortran need no escapes.
fn spelled(ty: &DataType) -> String {
    let array = |element: usize, ranges: Vec<String>, rest: &str| {
        format!(
            "!DICompositeType(tag: DW_TAG_array_type, baseType: !{element}, elements: !{{{}}}{rest})",
            ranges.join(", ")
        )
    };
    match ty {
        DataType::Basic { name, encoding, bytes } => {
            let encoding = match encoding {
                Encoding::Integer => "signed",
                Encoding::Real => "float",
                Encoding::Complex => "complex_float",
                Encoding::Logical => "boolean",
            };
            format!("!DIBasicType(name: \"{name}\", size: {}, encoding: DW_ATE_{encoding})", 8 * bytes)
        }
        DataType::Text { bytes: Some(bytes) } => {
            format!("!DIStringType(name: \"character({bytes})\", size: {})", 8 * bytes)
        }
        DataType::Text { bytes: None } => format!(
            "!DIStringType(name: \"character(*)\", stringLocationExpression: {}, \
             stringLengthExpression: !DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, {ELEMENT_SIZE}))",
            field(0)
        ),
        DataType::Array { element, bounds } => {
            let range = |(lower, extent): &(i64, i64)| {
                format!("!DISubrange(lowerBound: {lower}, upperBound: {})", lower + extent - 1)
            };
            array(*element, bounds.iter().map(range).collect(), "")
        }
        // A descriptor starts with the address.
        DataType::Described { element, rank: 0, .. } => {
            format!("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: !{element}, size: 64)")
        }
        DataType::Described { element, rank, is_allocatable } => {
            let range = |dimension: usize| {
                let [lower, extent, stride] =
                    [LOWER, EXTENT, STRIDE].map(|part| field(DIMENSIONS + DIMENSION_SIZE * dimension as i64 + part));
                format!("!DISubrange(lowerBound: {lower}, count: {extent}, stride: {stride})")
            };
            let status = if *is_allocatable { "allocated" } else { "associated" };
            array(*element, (0..*rank).map(range).collect(), &format!(", dataLocation: {0}, {status}: {0}", field(0)))
        }
        DataType::Record { name, bytes, members } => {
            let member = |(name, offset, ty): &(String, u64, usize)| {
                format!("!DIDerivedType(tag: DW_TAG_member, name: \"{name}\", baseType: !{ty}, offset: {})", 8 * offset)
            };
            let members = members.iter().map(member).collect::<Vec<_>>().join(", ");
            format!(
                "distinct !DICompositeType(tag: DW_TAG_structure_type, name: \"{name}\", size: {}, elements: !{{{members}}})",
                8 * bytes
            )
        }
    }
}

/// A module whose named metadata `LIST` has the types in their order.
pub fn module_text(types: &[DataType]) -> String {
    let numbers: Vec<String> = (0..types.len()).map(|number| format!("!{number}")).collect();
    let definitions: String =
        numbers.iter().zip(types).map(|(number, ty)| format!("{number} = {}\n", spelled(ty))).collect();
    format!("!{} = !{{{}}}\n{definitions}", LIST.to_string_lossy(), numbers.join(", "))
}
