"""Finds the compiler and the tools for both lit suites."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LLVM = Path(os.environ.get("LLVM_SYS_221_PREFIX", "/usr/lib/llvm-22"))
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
FORTILE = str(Path(os.environ.get("FORTILE", TARGET / "debug" / "fortile")).resolve())


def configure(config, lit_config, name):
    config.name = name
    config.suffixes = [".f90", ".F90", ".f", ".F", ".test"]
    config.excludes = ["Inputs"]
    config.test_source_root = str(ROOT / name)
    config.test_exec_root = str(TARGET / "lit" / name)
    os.makedirs(config.test_exec_root, exist_ok=True)
    lit_config.maxIndividualTestTime = 600
    config.environment["PATH"] = os.pathsep.join([str(LLVM / "bin"), os.environ["PATH"]])
    # Teams may have more threads than the machine has cores.
    config.environment["OMP_WAIT_POLICY"] = "passive"
