//! Only the unit tests link, and they need the libomp that users' programs have.

fn main() {
    let llvm = std::env::var("LLVM_SYS_221_PREFIX").unwrap_or("/usr/lib/llvm-22".into());
    println!("cargo::rustc-link-arg={llvm}/lib/libomp.so\ncargo::rerun-if-env-changed=LLVM_SYS_221_PREFIX");
}
