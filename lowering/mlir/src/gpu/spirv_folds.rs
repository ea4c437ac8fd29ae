//! Canonicalises the `spirv` dialect, round the faults of MLIR 22.
//!
//! It folds `IAddCarry(x, 0)` with the sum and the carry swapped, and never folds `ISubBorrow`. A zero may come to light
//! at any step of canonicalisation, so both ops are first spelled in ones that fold rightly.

use super::{blocks, name_of, ops, run};
use crate::builder::Value;
use crate::llvm;
use melior::ir::attribute::IntegerAttribute;
use melior::ir::operation::{OperationBuilder, OperationLike, OperationRef};
use melior::ir::r#type::IntegerType;
use melior::ir::{BlockLike, Identifier, Module, Type, ValueLike};
use melior::{Context, pass};

fn all_ops<'c>(op: OperationRef<'c, 'c>) -> Vec<OperationRef<'c, 'c>> {
    blocks(op).into_iter().flat_map(ops).flat_map(all_ops).chain([op]).collect()
}

fn spell_out<'c>(context: &'c Context, op: OperationRef<'c, 'c>, is_sum: bool) {
    let [left, right] = [0, 1].map(|position| llvm::lasting_value(op.operand(position).expect("it has two")));
    let (ty, pair, block) = (left.r#type(), op.result(0).expect("it has one"), op.block().expect("it is in a block"));
    let add = |name: &str, operands: &[Value<'c>], value: Option<i64>, ty: Type<'c>| -> Value<'c> {
        let value = value.map(|value| (Identifier::new(context, "value"), IntegerAttribute::new(ty, value).into()));
        let new = OperationBuilder::new(name, op.location()).add_operands(operands);
        let new = new.add_attributes(value.as_slice()).add_results(&[ty]).build().expect("no result type is inferred");
        llvm::lasting_value(block.insert_operation_before(op, new).result(0).expect("it was given one").into())
    };
    let ([zero, one], boolean) =
        ([0, 1].map(|value| add("spirv.Constant", &[], Some(value), ty)), IntegerType::new(context, 1));
    // The dialect folds the addition of a zero, but not its subtraction.
    let addend = if is_sum { right } else { add("spirv.SNegate", &[right], None, ty) };
    let value = add("spirv.IAdd", &[left, addend], None, ty);
    let test = |name: &str, operands: [Value<'c>; 2]| add(name, &operands, None, boolean.into());
    // Either comparison decides a carry, and with both it folds whichever operand is zero.
    let has_wrapped = match is_sum {
        true => test("spirv.LogicalAnd", [left, right].map(|operand| test("spirv.ULessThan", [value, operand]))),
        false => test("spirv.UGreaterThan", [value, left]),
    };
    let carry = add("spirv.Select", &[has_wrapped, one, zero], None, ty);
    llvm::replace_uses(pair.into(), add("spirv.CompositeConstruct", &[value, carry], None, pair.r#type()));
}

/// Nothing if MLIR has reported an error.
pub fn canonicalise(context: &Context, module: &mut Module) -> Option<()> {
    for op in all_ops(llvm::lasting_op(module.as_operation())) {
        if let name @ ("spirv.IAddCarry" | "spirv.ISubBorrow") = &*name_of(op) {
            spell_out(context, op, name == "spirv.IAddCarry");
        }
    }
    run(context, module, None, vec![pass::transform::create_canonicalizer()])
}

#[cfg(test)]
mod tests {
    use super::{all_ops, canonicalise};
    use crate::builder::Value;
    use crate::gpu::{name_of, spirv};
    use crate::llvm;
    use melior::ir::attribute::IntegerAttribute;
    use melior::ir::operation::{OperationLike, OperationResult};
    use melior::ir::{Attribute, Module};

    /// A value as a formula in `x` and unsigned numbers.
    fn formula(value: Value) -> String {
        let Ok(result) = OperationResult::try_from(value) else { return "x".into() };
        let op = llvm::lasting_op(result.owner());
        let number = |attribute: Attribute| (IntegerAttribute::try_from(attribute).unwrap().value() as u32).to_string();
        match name_of(op).trim_start_matches("spirv.") {
            "Constant" => number(op.attribute("value").unwrap()),
            name => format!("{name}({})", spirv::list(op.operands(), |operand| formula(llvm::lasting_value(operand)))),
        }
    }

    /// What the values that `body` names `%first` and `%second` come to.
    fn folded(body: &str) -> [String; 2] {
        let constants = [
            ("m1", -1),
            ("min", i32::MIN),
            ("c0", 0),
            ("c1", 1),
            ("c3", 3),
            ("c4", 4),
            ("c5", 5),
            ("c6", 6),
            ("c32", 32),
        ];
        let constants = constants.map(|(name, value)| format!("%{name} = spirv.Constant {value} : i32\n")).concat();
        let text = format!(
            "spirv.func @use(%a: i32, %b: i32) \"None\" {{ spirv.Return }}
             spirv.func @f(%x: i32) \"None\" {{ {constants} {body}
               spirv.FunctionCall @use(%first, %second) : (i32, i32) -> ()
               spirv.Return }}"
        );
        let context = llvm::gpu_context();
        let mut module = Module::parse(&context, &spirv::wrapped(&text)).unwrap();
        canonicalise(&context, &mut module).unwrap();
        let call = all_ops(llvm::lasting_op(module.as_operation()))
            .into_iter()
            .find(|&op| name_of(op) == "spirv.FunctionCall")
            .unwrap();
        [0, 1].map(|position| formula(llvm::lasting_value(call.operand(position).unwrap())))
    }

    fn pair(before: &str, op: &str) -> [String; 2] {
        folded(&format!(
            "{before} %pair = spirv.{op} : !spirv.struct<(i32, i32)>
             %first = spirv.CompositeExtract %pair[0 : i32] : !spirv.struct<(i32, i32)>
             %second = spirv.CompositeExtract %pair[1 : i32] : !spirv.struct<(i32, i32)>"
        ))
    }

    #[test]
    fn extended_arithmetic_folds_to_the_right_values() {
        for (op, expected) in [
            ("IAddCarry %m1, %c5", ["4", "1"]),
            ("IAddCarry %c3, %c5", ["8", "0"]),
            ("IAddCarry %m1, %c1", ["0", "1"]),
            ("IAddCarry %x, %c0", ["x", "0"]),
            ("IAddCarry %c0, %x", ["x", "0"]),
            ("ISubBorrow %c3, %c5", ["4294967294", "1"]),
            ("ISubBorrow %c5, %c3", ["2", "0"]),
            ("ISubBorrow %c0, %c1", ["4294967295", "1"]),
            ("ISubBorrow %c0, %min", ["2147483648", "1"]),
            ("ISubBorrow %x, %c0", ["x", "0"]),
            ("UMulExtended %m1, %c5", ["4294967291", "4"]),
            ("UMulExtended %x, %c0", ["0", "0"]),
            ("UMulExtended %x, %c1", ["x", "0"]),
            ("SMulExtended %m1, %c5", ["4294967291", "4294967295"]),
            ("SMulExtended %x, %c0", ["0", "0"]),
            ("SMulExtended %m1, %c1", ["4294967295", "4294967295"]),
        ] {
            assert_eq!(pair("", op), expected, "{op}");
        }
    }

    #[test]
    fn a_zero_that_folding_uncovers_adds_nothing() {
        assert_eq!(pair("%zero = spirv.ISub %c5, %c5 : i32\n", "IAddCarry %x, %zero"), ["x", "0"]);
    }

    #[test]
    fn a_signed_product_with_one_keeps_its_sign() {
        assert_ne!(pair("", "SMulExtended %x, %c1")[1], "0");
    }

    #[test]
    fn nested_remainders_merge_only_when_one_modulus_divides_the_other() {
        let nested = |inner: &str, outer: &str| {
            folded(&format!("%first = spirv.UMod %x, %{inner} : i32\n%second = spirv.UMod %first, %{outer} : i32"))[1]
                .clone()
        };
        assert_eq!(nested("c32", "c4"), "UMod(x, 4)");
        assert_eq!(nested("c4", "c32"), "UMod(UMod(x, 4), 32)");
        assert_eq!(nested("c6", "c4"), "UMod(UMod(x, 6), 4)");
    }

    #[test]
    fn a_division_by_zero_or_one_that_overflows_stays() {
        for op in ["SDiv", "SRem", "SMod"] {
            let both = folded(&format!("%first = spirv.{op} %c5, %c0 : i32\n%second = spirv.{op} %min, %m1 : i32"));
            assert_eq!(both, [format!("{op}(5, 0)"), format!("{op}(2147483648, 4294967295)")]);
        }
        assert_eq!(
            folded("%first = spirv.UDiv %c5, %c0 : i32\n%second = spirv.UMod %c5, %c0 : i32"),
            ["UDiv(5, 0)", "UMod(5, 0)"]
        );
    }
}
