//! Calls that stand for their argument while LLVM optimises, so that it can neither see nor move past them.
//!
//! LLVM's own fence would stop its vectorisers. These come with vector versions, and cost it little more than nothing.

use super::build::Builder;
use super::ir::{Element, Function, Module, Numeric, Value};
use llvm_sys::LLVMOpcode::{LLVMBitCast, LLVMFMul, LLVMFNeg, LLVMSelect};

const LANES: [u32; 5] = [2, 4, 8, 16, 32];
pub const VARIANTS: &str = "vector-function-abi-variant";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Marker {
    /// May be moved anywhere.
    Fence,
    /// Stays under its condition. If that becomes a mask, the idle lanes get a quiet NaN.
    NanWhereIdle,
    /// Likewise, and the idle lanes get the number one.
    OneWhereIdle,
}

impl Marker {
    const ALL: [Marker; 3] = [Marker::Fence, Marker::NanWhereIdle, Marker::OneWhereIdle];

    fn prefix(self) -> &'static str {
        match self {
            Marker::Fence => "fortile.fence.",
            Marker::NanWhereIdle => "fortile.nan_where_idle.",
            Marker::OneWhereIdle => "fortile.one_where_idle.",
        }
    }

    pub fn of(function: Function) -> Option<Marker> {
        Marker::ALL.into_iter().find(|marker| function.name().starts_with(marker.prefix()))
    }

    /// A number for its place tells a marker from one on the same value under fewer conditions, which would replace it.
    fn parameters(self, ty: Numeric) -> Vec<Numeric> {
        if self == Marker::Fence { vec![ty] } else { vec![ty, Element::Integer(32).times(ty.lanes)] }
    }

    fn declare(self, module: Module, ty: Numeric) -> Function {
        let name = format!("{}{ty}", self.prefix());
        module.named(&name).unwrap_or_else(|| {
            let function = module.declare_pure(&name, &self.parameters(ty), ty);
            // A marker is no reason not to inline.
            function.add_attribute("call-inline-cost", "0");
            if self == Marker::Fence {
                function.add_known_attribute("speculatable", 0);
            }
            function
        })
    }

    pub fn on<'m>(self, code: &Builder<'m>, value: Value<'m>, place: u64) -> Value<'m> {
        let place = self.parameters(value.ty()).get(1).map(|&ty| code.integer(place, ty));
        code.call(self.declare(code.module, value.ty()), &[&[value], place.as_slice()].concat())
    }
}

pub fn fenced<'m>(code: &Builder<'m>, value: Value<'m>) -> Value<'m> {
    Marker::Fence.on(code, value, 0)
}

pub fn replace_fences(module: Module) {
    let fences = module.functions().into_iter().filter(|function| function.intrinsic() == Some("arithmetic"));
    // Wider reals are never vectorised, so LLVM's own fence costs them nothing.
    for fence in fences.flat_map(Function::calls).filter(|fence| fence.numeric().is_some()) {
        fence.give_way_to(fenced(&Builder::before(module, fence), fence.operands()[0]));
    }
}

/// Declares the vector versions of the markers that are used, and returns them.
pub fn offer_vector_versions(module: Module) -> Vec<Function> {
    let mut versions = Vec::new();
    for (marker, element) in Marker::ALL.into_iter().flat_map(|marker| [(marker, Element::F32), (marker, Element::F64)])
    {
        let Some(scalar) = module.named(&format!("{}{}", marker.prefix(), element.times(1))) else { continue };
        let mut offers = Vec::new();
        for ty in LANES.map(|lanes| element.times(lanes)) {
            let parameters = marker.parameters(ty);
            let masked = (marker != Marker::Fence).then(|| {
                (
                    'M',
                    module.declare_pure(
                        &format!("{}{ty}.masked", marker.prefix()),
                        &[&parameters[..], &[ty.mask()]].concat(),
                        ty,
                    ),
                )
            });
            for (letter, version) in [('N', marker.declare(module, ty))].into_iter().chain(masked) {
                offers.push(format!(
                    "_ZGV_LLVM_{letter}{}{}_{}({})",
                    ty.lanes,
                    "v".repeat(parameters.len()),
                    scalar.name(),
                    version.name()
                ));
                versions.push(version);
            }
        }
        scalar.add_attribute(VARIANTS, &offers.join(","));
    }
    versions
}

/// Puts in the place of each marker what holds the code generator to it. `register_bytes` is the size of its vectors.
pub fn resolve(module: Module, register_bytes: u32) {
    for (marker, function) in
        module.functions().into_iter().filter_map(|function| Some((Marker::of(function)?, function)))
    {
        for call in function.calls() {
            let (code, operands, ty) = (Builder::before(module, call), call.operands(), call.ty());
            // The code generator too would apply an operation to the choices of a selection.
            let is_selected = marker != Marker::Fence && operands[0].is(LLVMSelect);
            let value = if is_selected { final_fence(&code, operands[0]) } else { operands[0] };
            let fits_register =
                ty.lanes == 1 || (16..=register_bytes).contains(&ty.bytes()) && ty.lanes.is_power_of_two();
            call.give_way_to(match (marker, operands.get(2)) {
                (Marker::Fence, _) => final_fence(&code, value),
                (_, Some(&mask)) => code.select(mask, value, idle(&code, marker, ty)),
                // The code generator too moves out of a loop what does not change in it, however it is guarded.
                _ if value.block() != call.block() && !value.is_constant() && fits_register => {
                    code.held_in_place(value)
                }
                _ => value,
            });
        }
    }
}

fn idle<'m>(code: &Builder<'m>, marker: Marker, ty: Numeric) -> Value<'m> {
    // A NaN with all bits set takes one instruction to select.
    if marker == Marker::NanWhereIdle {
        code.cast(LLVMBitCast, code.integer(u64::MAX, ty), ty)
    } else {
        code.real(1.0, ty)
    }
}

fn final_fence<'m>(code: &Builder<'m>, value: Value<'m>) -> Value<'m> {
    match (value.opcode(), &value.operands()[..]) {
        _ if value.is_constant() => value,
        (Some(LLVMFNeg), &[negated]) => code.negated(final_fence(code, negated)),
        // NVIDIA's assembler sees no fence, and fuses any product that is not spelled as rounded.
        (Some(LLVMFMul), &[left, right]) => {
            let rounded = Builder::before(code.module, value).binary(LLVMFMul, left, right);
            value.give_way_to(rounded);
            code.intrinsic("arithmetic.fence", &[rounded])
        }
        _ => code.intrinsic("arithmetic.fence", &[value]),
    }
}
