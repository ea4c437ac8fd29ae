//! The sources that the compiler carries, so that an installed compiler needs no files of its own.

macro_rules! carried {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../modules/", $name)))),*]
    };
}

/// The intrinsic modules and headers, by file name.
pub const MODULES: &[(&str, &str)] = carried!(
    "ieee_arithmetic.f90",
    "iso_c_binding.f90",
    "iso_fortran_env.f90",
    "omp_lib.f90",
    "omp_lib.h",
    "omp_lib_kinds.f90",
    "omp_lib_kinds.h",
    "omp_lib_routines.h"
);

/// What is compiled into each OpenMP program: file name, text and level. Every link pays for the optimisation, so only
/// the locks get any.
pub const OPENMP_SUPPORT: &[(&str, &str, &str)] = &[
    ("host_memory.f90", include_str!("../support/host_memory.f90"), "-O0"),
    ("locks.f90", include_str!("../support/locks.f90"), "-O1"),
];
