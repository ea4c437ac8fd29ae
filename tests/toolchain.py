"""Finds the compiler and the tools for both lit suites."""

import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LLVM = Path(os.environ.get("LLVM_SYS_221_PREFIX", "/usr/lib/llvm-22"))
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
FORTILE = str(Path(os.environ.get("FORTILE", TARGET / "debug" / "fortile")).resolve())
TOOLS = Path(os.environ.get("FORTILE_TOOLS", ""))
OPENCL_VENDORS = TOOLS / "pocl/etc/OpenCL/vendors"


def configure(config, lit_config, name):
    config.name = name
    config.suffixes = [".f90", ".F90", ".f", ".F", ".test"]
    config.excludes = ["Inputs"]
    config.test_source_root = str(ROOT / name)
    config.test_exec_root = str(TARGET / "lit" / name)
    os.makedirs(config.test_exec_root, exist_ok=True)
    lit_config.maxIndividualTestTime = 600
    path = config.environment["PATH"] = os.pathsep.join(
        [str(LLVM / "bin"), os.environ["PATH"], str(TOOLS / "python/bin")]
    )
    # Teams may have more threads than the machine has cores.
    config.environment["OMP_WAIT_POLICY"] = "passive"
    config.environment["OCL_ICD_VENDORS"] = str(OPENCL_VENDORS)
    config.environment["POCL_CACHE_DIR"] = str(TARGET / "lit" / "pocl")
    found = {tool: shutil.which(tool, path=path) for tool in ["ptxas", "spirv-val"]} | {
        "opencl": OPENCL_VENDORS.is_dir()
    }
    config.available_features.update(tool for tool in found if found[tool])
    missing = [tool for tool in found if not found[tool]]
    if missing and os.environ.get("FORTILE_REQUIRE_TOOLS"):
        lit_config.fatal(f"missing {', '.join(missing)}: run ./setup --devices")
