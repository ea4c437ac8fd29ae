//! Builds the offload runtime as a static library, for the compiler to carry.

use std::path::PathBuf;
use std::process::Command;

fn main() {
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    let mut cargo = Command::new(std::env::var_os("CARGO").expect("cargo sets it"));
    cargo.args([
        "rustc",
        "--locked",
        "--profile=carried",
        "--package=fortile-offload-runtime",
        "--crate-type=staticlib",
    ]);
    // Users' programs run on any x86-64, whatever this build is tuned for or checked with.
    cargo.arg("--target-dir").arg(&folder).env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTFLAGS");
    assert!(cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").status().expect("cargo runs").success());
    println!("cargo::rustc-env=OFFLOAD_RUNTIME={}", folder.join("carried/libfortile_offload_runtime.a").display());
    println!("cargo::rerun-if-changed=abi\ncargo::rerun-if-changed=offload");
}
