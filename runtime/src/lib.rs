//! The sources that the compiler carries, so that an installed compiler needs no files of its own.

macro_rules! carried {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../", $folder, "/", $name)))),*]
    };
}

/// The intrinsic modules and headers, by file name.
pub const MODULES: &[(&str, &str)] = carried!("modules":
    "ieee_arithmetic.f90",
    "iso_c_binding.f90",
    "iso_fortran_env.f90",
    "omp_lib.f90",
    "omp_lib.h",
    "omp_lib_kinds.f90",
    "omp_lib_kinds.h",
    "omp_lib_routines.h"
);

/// What is compiled into each OpenMP program, by file name.
pub const OPENMP_SUPPORT: &[(&str, &str)] = carried!("support": "host_memory.f90", "locks.f90");
