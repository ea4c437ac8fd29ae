//! Binds the copy of isl that ships with LLVM's Polly. MLIR links it too, so a second copy would clash with it.

use std::path::PathBuf;

const HEADERS: [&str; 11] =
    ["aff", "ast", "ast_build", "id", "ilp", "map", "options", "schedule", "set", "val", "version"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    let prefix = std::env::var("LLVM_SYS_221_PREFIX").unwrap_or_else(|_| "/usr/lib/llvm-22".into());
    println!("cargo::rustc-link-search=native={prefix}/lib");
    println!("cargo::rustc-link-lib=static=PollyISL");
    let includes: String = HEADERS.iter().map(|header| format!("#include <isl/{header}.h>\n")).collect();
    bindgen::builder()
        .header_contents("wrapper.h", &includes)
        .clang_arg(format!("-I{prefix}/include/polly"))
        .allowlist_item("(isl|ISL)_.*|free")
        .prepend_enum_name(false)
        .layout_tests(false)
        .generate()?
        .write_to_file(PathBuf::from(std::env::var("OUT_DIR")?).join("bindings.rs"))?;
    Ok(())
}
