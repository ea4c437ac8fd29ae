//! Only the unit tests link, and they need the libraries that users' programs have.

fn main() {
    let llvm = std::env::var("LLVM_SYS_221_PREFIX").unwrap_or("/usr/lib/llvm-22".into());
    println!("cargo::rustc-link-arg={llvm}/lib/libomp.so\ncargo::rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    println!("cargo::rustc-link-arg={llvm}/lib/clang/22/lib/x86_64-pc-linux-gnu/libflang_rt.runtime.a");
    println!("cargo::rustc-link-arg=-lm\ncargo::rustc-link-arg=-lc");
}
