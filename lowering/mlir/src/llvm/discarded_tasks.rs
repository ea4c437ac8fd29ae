//! Lets a task that is cancelled before it starts free its memory. `discarded_tasks.ll` says how.

use super::c_string;
use super::unit::Unit;
use fortile_hir::Routine;
use llvm_sys::core::{LLVMGetDataLayoutStr, LLVMSetDataLayout, LLVMSetValueName2};

const SUPPORT: &str = include_str!("discarded_tasks.ll");
/// libomp's entry points, and what is called in the place of each.
const WRAPPED: [(&str, &str); 2] = [
    ("__kmpc_omp_task_alloc", "fortile.task.allocate"),
    ("__kmpc_omp_task_begin_if0", "fortile.task.begin_undeferred"),
];

pub fn add_support(unit: &Unit) {
    let question = Routine::TaskIsDiscarded.name();
    if unit.ir().named(question).is_none() {
        return;
    }
    // SAFETY: only declarations are renamed. Linking consumes its module.
    let failed = unsafe {
        for (declaration, wrapper) in
            WRAPPED.iter().filter_map(|&(own, wrapper)| Some((unit.ir().named(own)?, wrapper)))
        {
            LLVMSetValueName2(declaration.0, c_string(wrapper).as_ptr(), wrapper.len());
        }
        let support = unit.parse(SUPPORT);
        LLVMSetDataLayout(support, LLVMGetDataLayoutStr(unit.module));
        llvm_sys::linker::LLVMLinkModules2(unit.module, support)
    };
    assert_eq!(failed, 0, "no name of the program has a dot");
    let added = WRAPPED.iter().map(|pair| pair.1).chain([question]);
    added.filter_map(|name| unit.ir().named(name)).for_each(|function| function.make_internal());
}
