"""Compares each constant of the intrinsic modules with its source of truth, and looks for those that are missing.

That is the C compiler for the kinds of iso_c_binding, and otherwise flang, whose modules are built from the headers of
the runtime libraries that programs link.
"""

import re
import subprocess
import sys
from pathlib import Path

FORTILE, OUR_MODULES, FLANG_MODULES = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
# With the files of each compiler that declare its constants.
MODULES = {
    "iso_fortran_env": (["iso_fortran_env.f90"], ["iso_fortran_env.mod"]),
    "iso_c_binding": (["iso_c_binding.f90"], ["iso_c_binding.mod"]),
    "omp_lib": (["omp_lib_kinds.h", "omp_lib.f90"], ["omp_lib_kinds.mod", "omp_lib.mod"]),
    "ieee_exceptions": (["ieee_exceptions.f90"], ["__fortran_ieee_exceptions.mod"]),
    "ieee_arithmetic": (["ieee_arithmetic.f90", "fortile_ieee_types.f90"], ["ieee_arithmetic.mod"]),
    "ieee_features": (["ieee_features.f90"], ["ieee_features.mod"]),
}
# Where fortile has other kinds than flang, or flang's modules are older than OpenMP 5.2. The standards give these.
OWN_VALUES = {
    "real_kinds": "4 8 10 16",
    "real16": "-2",
    "real128": "16",
    "c_float128": "16",
    "c_float128_complex": "16",
    "c_long_double": "10",
    "c_long_double_complex": "10",
    "openmp_version": "202111",
    "omp_initial_device": "-1",
    "omp_invalid_device": "-2",
    "omp_proc_bind_primary": "2",
}
# Extensions, unsigned kinds, and the constants of `interop`, which it refuses.
LEFT_OUT = re.compile(r"kmp_|llvm_|c_u|omp_interop|omp_ifr")
C_TYPES = {"c_bool": "_Bool", "c_float_complex": "float", "c_double_complex": "double"}
C_TYPES |= {f"c_int{sort}128_t": "__int128" for sort in ["", "_least", "_fast"]}


def constants(folder: Path, files: list[str]) -> dict[str, bool]:
    """Says of each whether it is an integer."""
    text = "".join((folder / name).read_text() for name in files).replace("&\n", "")
    declarations = re.findall(r"^ *(\S+?), ?parameter ?::(.*)", text, re.MULTILINE)
    found = {}
    for kind, entities in declarations:
        while (outer := re.sub(r"\([^()]*\)", "", entities)) != entities:
            entities = outer
        found |= {name: kind.startswith("integer") for name in re.findall(r"(\w+) *=", entities)}
    return found


def printed(compiler: list[str], file: str, source: str) -> dict[str, str]:
    Path(file).write_text(source)
    subprocess.run([*compiler, file], check=True)
    lines = subprocess.run(["./a.out"], check=True, capture_output=True, text=True).stdout.splitlines()
    return dict(line.strip().split(" ", 1) for line in lines)


def in_fortran(compiler: str, openings: list[str], names: dict[str, bool]) -> dict[str, str]:
    values = {name: name if is_integer else f"transfer({name}, [0_1])" for name, is_integer in names.items()}
    prints = [f"print '(a, *(1x, i0))', '{name}', &\n{value}" for name, value in values.items()]
    return printed([compiler, "-fopenmp"], "constants.f90", "\n".join([*openings, "implicit none", *prints, "end\n"]))


def in_c(kinds: list[str]) -> dict[str, str]:
    types = {name: C_TYPES.get(name, name[2:] if name.endswith("_t") else name[2:].replace("_", " ")) for name in kinds}
    prints = "".join(f'printf("{name} %zu\\n", sizeof({own}));\n' for name, own in types.items())
    headers = "".join(f"#include <{header}.h>\n" for header in ["stddef", "stdint", "stdio"])
    return printed(["cc"], "kinds.c", f"{headers}int main(void) {{\n{prints}}}\n")


def main() -> None:
    ours, theirs = {}, {}
    for our_files, their_files in MODULES.values():
        ours |= constants(OUR_MODULES, our_files)
        theirs |= constants(FLANG_MODULES, their_files)
    uses = [f"use {module}" for module in MODULES]
    found = in_fortran(FORTILE, uses, ours)
    others = {name: is_integer for name, is_integer in ours.items() if name not in OWN_VALUES}
    c_kinds = [name for name, is_integer in others.items() if is_integer and name.startswith("c_")]
    wanted = in_fortran("flang-22", uses, others) | in_c(c_kinds) | OWN_VALUES
    for name in ours:
        if found[name] != wanted[name]:
            print(f"wrong: {name} is {found[name]}, and not {wanted[name]}")
    for name in sorted(theirs.keys() - ours.keys()):
        if not LEFT_OUT.match(name):
            print(f"missing: {name}")
    print(f"{len(ours)} compared")


main()
