//! The vector versions of mathematical functions.
//!
//! Ours are within one unit in the last place, and go into each object that uses them, so they add no library to a
//! link or a run. The C library takes the lanes with rare arguments, and so raises the flags that they call for.

mod circular;
mod exponential;
mod lanes;

use super::build::Builder;
use super::ir::{Element, Function, Module, Numeric, Value};
use super::markers::VARIANTS;
use super::prepare;
use crate::{Options, Target};
use fortile_hir::Math;
use lanes::{Bits, Flags, Reals, Writer};
use llvm_sys::LLVMOpcode::LLVMBitCast;

const FUNCTIONS: [Math; 5] = [Math::Exp, Math::Log, Math::Sin, Math::Cos, Math::Pow];
/// The sizes of vectors, each with its letter in the names of glibc's libmvec.
const WIDTHS: [(u32, char); 3] = [(16, 'b'), (32, 'd'), (64, 'e')];

/// A function's value in the lanes whose arguments are not `rare`. It raises no flag in any lane, but that for inexact results.
struct Estimate<'a, 'm> {
    value: Reals<'a, 'm>,
    rare: Flags<'a, 'm>,
}

struct Version {
    function: Math,
    ty: Numeric,
    name: String,
}

impl Version {
    fn intrinsic(&self, ty: Numeric) -> String {
        format!("llvm.{}.{ty}", self.function.name())
    }

    fn declare<'m>(&self, module: Module<'m>) -> Function<'m> {
        module.declare_pure(&self.name, &vec![self.ty; self.function.operand_count()], self.ty)
    }
}

/// Those of one function and kind come together. With fast math they are libmvec's, which is good to four units.
fn versions(options: &Options) -> Vec<Version> {
    let (mut versions, widest) = (Vec::new(), options.target.vector_bytes);
    for (function, element) in
        FUNCTIONS.into_iter().flat_map(|function| [(function, Element::F64), (function, Element::F32)])
    {
        let is_written = function != Math::Pow || element == Element::F32 || widest >= 32;
        for (bytes, letter) in WIDTHS.into_iter().filter(|width| width.0 <= widest) {
            let (ty, plain) = (element.times(8 * bytes / element.bits()), function.name());
            if options.fast_math {
                let suffix = if element == Element::F32 { "f" } else { "" };
                let name = format!("_ZGV{letter}N{}{}_{plain}{suffix}", ty.lanes, "v".repeat(function.operand_count()));
                versions.push(Version { function, ty, name });
            } else if is_written {
                versions.push(Version { function, ty, name: format!("fortile.{plain}.{ty}") });
            }
        }
    }
    versions
}

/// Names the vector versions at each call of a function that has them, and returns them.
pub fn offer<'m>(module: Module<'m>, options: &Options) -> Vec<Function<'m>> {
    let mut offered = Vec::new();
    for group in
        versions(options).chunk_by(|one, next| (one.function, one.ty.element) == (next.function, next.ty.element))
    {
        let Some(scalar) = module.named(&group[0].intrinsic(group[0].ty.element.times(1))) else { continue };
        let arguments = "v".repeat(group[0].function.operand_count());
        let mapping = |version: &Version| {
            format!("_ZGV_LLVM_N{}{arguments}_{}({})", version.ty.lanes, scalar.name(), version.name)
        };
        let mappings = group.iter().map(mapping).collect::<Vec<_>>().join(",");
        scalar.calls().into_iter().for_each(|call| call.add_call_attribute(VARIANTS, &mappings));
        offered.extend(group.iter().map(|version| version.declare(module)));
    }
    offered
}

/// Defines the versions that are called. They also replace vector intrinsics, which the code generator would take apart.
pub fn supply(module: Module, options: &Options) {
    for version in versions(options) {
        if let Some(intrinsic) = module.named(&version.intrinsic(version.ty)) {
            intrinsic.replace_with(version.declare(module));
        }
        if let Some(function) =
            module.named(&version.name).filter(|function| !options.fast_math && !function.calls().is_empty())
        {
            define(module, function, version.function, &options.target);
        }
    }
}

fn define<'m>(module: Module<'m>, function: Function<'m>, math: Math, target: &Target) {
    function.make_internal();
    prepare::set_target(function, target);
    let ([entry, mend, done], arguments) = ([(); 3].map(|()| function.add_block()), function.parameters());
    let (code, fuses) = (Builder::at_end(module, entry), target.vector_bytes >= 32);
    let argument = |position: usize| Reals(Writer { code: &code, fuses }, arguments[position]);
    let Estimate { value, rare } = match math {
        Math::Exp => exponential::exp(argument(0)),
        Math::Log => exponential::log(argument(0)),
        Math::Pow => exponential::pow(argument(0), argument(1)),
        Math::Sin => circular::sin(argument(0)),
        Math::Cos => circular::cos(argument(0)),
        _ => unreachable!("{math:?} has no vector version"),
    };
    let others = Bits(value.0, code.cast(LLVMBitCast, rare.mask(), Element::Integer(value.1.ty().lanes).times(1)));
    code.fork(others.is_nonzero(), mend, done);

    let code = Builder::at_end(module, mend);
    let (partial, left) = (code.phi(value.1, entry), Bits(Writer { code: &code, fuses }, code.phi(others.1, entry)));
    let lane = code.intrinsic("cttz", &[left.1, code.integer(1, Element::Integer(1).times(1))]);
    let scalars: Vec<Value> = arguments.iter().map(|&argument| code.lane(argument, lane)).collect();
    let (mended, later) = (code.with_lane(partial, lane, code.intrinsic(math.name(), &scalars)), left & (left - 1));
    code.add_to_phi(partial, mended, mend);
    code.add_to_phi(left.1, later.1, mend);
    code.fork(later.is_nonzero(), mend, done);

    let code = Builder::at_end(module, done);
    let result = code.phi(value.1, entry);
    code.add_to_phi(result, mended, mend);
    code.give_back(result);
}
