//! The sources that the compiler carries, so that an installed compiler needs no files of its own.

macro_rules! carried {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../modules/", $name)))),*]
    };
}

/// The intrinsic modules and headers, by file name.
pub const MODULES: &[(&str, &str)] = carried!(
    "__fortran_builtins.f90",
    "fortile_ieee.h",
    "fortile_ieee_4.f90",
    "fortile_ieee_8.f90",
    "fortile_ieee_10.f90",
    "fortile_ieee_16.f90",
    "fortile_ieee_types.f90",
    "fortile_images.f90",
    "fortile_intrinsics.f90",
    "fortile_tokens.f90",
    "ieee_arithmetic.f90",
    "ieee_exceptions.f90",
    "ieee_features.f90",
    "iso_c_binding.f90",
    "iso_fortran_env.f90",
    "mpi.f90",
    "omp_lib.f90",
    "omp_lib.h",
    "omp_lib_kinds.f90",
    "omp_lib_kinds.h",
    "omp_lib_routines.h"
);

/// What is compiled into each OpenMP program: its file name and its text.
pub const OPENMP: (&str, &str) =
    ("openmp.F90", concat!(include_str!("../support/locks.f90"), include_str!("../support/memory_spaces.f90")));

/// What is compiled into every program: its file name and its text.
pub const CLOSING: (&str, &str) = ("closing.f90", include_str!("../support/closing.f90"));

/// What is compiled into a program that is linked with `-g`.
pub const BACKTRACES: (&str, &str) = ("backtraces.f90", include_str!("../support/backtraces.f90"));

/// What is compiled into a program that is linked with a sanitizer.
pub const SANITIZERS: (&str, &str) = ("sanitizers.f90", include_str!("../support/sanitizers.f90"));

/// The functions of LLVM's runtime that one of these texts wraps.
pub fn wrapped_functions(text: &str) -> impl Iterator<Item = &str> {
    text.split('\'').filter_map(|label| label.strip_prefix("__wrap_"))
}

/// The static library that `offload` builds to.
pub const OFFLOAD_LIBRARY: &[u8] = include_bytes!(env!("OFFLOAD_RUNTIME"));
