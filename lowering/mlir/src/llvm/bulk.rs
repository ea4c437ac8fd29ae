//! Keeps the time that LLVM takes in proportion to the size of a function.
//!
//! Many of its passes take quadratic time or worse. So a bulky function hands its loops, which hold the time of a
//! program, to functions of their own, and what is then still bulky is not optimised further.

use super::build::Builder;
use super::ir::{Function, Module};
use fortile_hir as hir;
use llvm_sys::LLVMOpcode::{LLVMCall, LLVMPHI};
use std::collections::{BTreeSet, HashMap, HashSet};

/// The most instructions in a function that is optimised, once its variables are in registers.
const MOST_OPTIMISED: usize = 30_000;
/// The optimising code generator cannot be told to skip its register allocator, which is too slow beyond this.
const MOST_ALLOCATED: usize = 45_000;
/// A bulky loop may hold the hot ones, and so on.
const EXTRACTION_ROUNDS: usize = 3;
/// The code generator searches its list of a function's real constants once for each.
const MOST_POOLED_CONSTANTS: usize = 4000;

/// What has been given up, to save time.
#[derive(Default)]
pub struct Savings {
    /// By their link names in the program.
    pub unoptimised: BTreeSet<String>,
    /// Whether the whole module needs the code generator of `-O0`.
    pub needs_quick_code: bool,
}

/// LLVM names what it outlines after the function that it came from, and a dot.
pub fn owner(function: Function<'_>) -> &str {
    function.name().split('.').next().unwrap_or_default()
}

/// Gives each real constant of a function that has very many a global of its own.
pub fn unpool_constants(module: Module) {
    for function in module.definitions() {
        // An intrinsic may need an operand to be a constant.
        let users = function.instructions().into_iter().filter(|user| !user.is(LLVMPHI) && !user.is(LLVMCall));
        let uses = users.flat_map(|user| user.operands().into_iter().enumerate().map(move |operand| (user, operand)));
        let uses: Vec<_> = uses.filter(|(_, (_, operand))| operand.is_constant() && operand.is_real()).collect();
        if uses.iter().map(|(_, (_, constant))| constant).collect::<HashSet<_>>().len() <= MOST_POOLED_CONSTANTS {
            continue;
        }
        let mut globals = HashMap::new();
        for (user, (position, constant)) in uses {
            let global = *globals.entry(constant).or_insert_with(|| module.opaque_constant(constant));
            user.set_operand(position, Builder::before(module, user).load(global, constant.ty()));
        }
    }
}

/// `extract_loops` runs LLVM's pass of that name, which leaves the functions alone that are marked `optnone`.
pub fn limit(
    module: Module,
    program: &hir::Module,
    extract_loops: impl Fn() -> Result<(), String>,
) -> Result<Savings, String> {
    let deep = program.functions.iter().filter(|function| function.is_too_deep_to_optimise());
    let deep: HashSet<&str> = deep.map(|function| program.link_name(function.id)).collect();
    let is_bulky = |function: Function| function.instructions().len() > MOST_OPTIMISED;
    for _ in 0..EXTRACTION_ROUNDS {
        // The pass erases no function, so these outlast it.
        let known = module.definitions();
        let is_spared = |&function: &Function| !is_bulky(function) || deep.contains(owner(function));
        let mut spared: Vec<Function> = known.iter().copied().filter(is_spared).collect();
        if spared.len() == known.len() {
            break;
        }
        // One that uses the IEEE flags has the mark for good.
        spared.retain(|function| !function.has_known_attribute("optnone"));
        spared.iter().for_each(|function| function.add_known_attribute("optnone", 0));
        extract_loops()?;
        spared.iter().for_each(|function| function.remove_known_attribute("optnone"));
        module.definitions()[known.len()..].iter().for_each(|function| function.add_known_attribute("noinline", 0));
    }
    let mut savings = Savings::default();
    for function in module.definitions() {
        let (size, is_deep) = (function.instructions().len(), deep.contains(owner(function)));
        if size > MOST_OPTIMISED || is_deep {
            ["optnone", "noinline"].into_iter().for_each(|key| function.add_known_attribute(key, 0));
            savings.unoptimised.insert(owner(function).into());
            savings.needs_quick_code |= size > MOST_ALLOCATED || is_deep;
        }
    }
    Ok(savings)
}
