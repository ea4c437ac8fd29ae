"""Finds the compiler and the tools for both lit suites."""

import os
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LLVM = Path(os.environ.get("LLVM_SYS_221_PREFIX", "/usr/lib/llvm-22"))
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "fortile")
FORTILE = str(Path(os.environ.get("FORTILE", TARGET / "debug" / "fortile")).resolve())
INTEL_VENDORS = TOOLS / "intel-opencl/etc/OpenCL/vendors"
PTX_ON_CPU = [sys.executable, str(ROOT / "tests/ptx-on-cpu/run.py")]

PROGRAMS = ["spirv-val", "ptxas", "gdb", "make", "cmake", "ninja", "fpm"]
PROGRAMS += ["flang-22", "gfortran", "mpif90.mpich", "nf-config"]


def configure(config, lit_config, name):
    config.name = name
    config.suffixes = [".f90", ".F90", ".f", ".F", ".test"]
    config.excludes = ["Inputs"]
    config.test_source_root = str(ROOT / name)
    config.test_exec_root = str(TARGET / "lit" / name)
    os.makedirs(config.test_exec_root, exist_ok=True)
    lit_config.maxIndividualTestTime = 600
    nvidia_tools = map(str, TOOLS.glob("python/lib/*/site-packages/nvidia/cuda_nvcc/bin"))
    folders = [str(LLVM / "bin"), *nvidia_tools, os.environ["PATH"], str(TOOLS / "fpm" / "bin")]
    config.environment["PATH"] = os.pathsep.join(folders)
    # Teams may have more threads than the machine has cores.
    config.environment["OMP_WAIT_POLICY"] = "passive"
    find_tools(config, lit_config)


def find_tools(config, lit_config):
    """A test that lacks one is reported as unsupported, unless FORTILE_REQUIRE_TOOLS makes that an error."""
    vendors = Path(os.environ.get("OCL_ICD_VENDORS", TOOLS / "pocl/etc/OpenCL/vendors"))
    config.environment |= {"OCL_ICD_VENDORS": str(vendors), "POCL_CACHE_DIR": str(TARGET / "lit" / "pocl")}
    found = {tool: shutil.which(tool, path=config.environment["PATH"]) for tool in PROGRAMS}
    for feature, is_there in (found | {"opencl": vendors.exists(), "intel-opencl": INTEL_VENDORS.exists()}).items():
        if is_there:
            config.available_features.add(feature)
        elif os.environ.get("FORTILE_REQUIRE_TOOLS"):
            lit_config.fatal(f"{feature} is missing: run ./setup, with micromamba installed")
