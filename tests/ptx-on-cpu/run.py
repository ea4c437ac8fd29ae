#!/usr/bin/env python3
"""Usage: run.py PROGRAM [ARGS...]

Runs a program that was built with --offload-arch=sm_90 against a mock of NVIDIA's driver. See README.md.
"""

import hashlib
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
LIBRARY = "libcuda.so.1"
SOURCES = ["driver.c", "launch.c", "memory.c", "print.c", "stale.c"]


def cache_folder() -> Path:
    """Is named after the tool's text, so that an edit never meets a stale build."""
    root = Path(tempfile.gettempdir(), f"ptx-on-cpu-{os.getuid()}")
    root.mkdir(mode=0o700, exist_ok=True)
    if root.lstat().st_uid != os.getuid():
        sys.exit(f"ptx-on-cpu: {root} belongs to another user")
    files = sorted(path for pattern in ("*.[ch]", "*.py") for path in HERE.glob(pattern))
    folder = root / hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]
    folder.mkdir(exist_ok=True)
    return folder


def build_library(cache: Path) -> None:
    # Built aside and then renamed, so that another run never loads half a file.
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        built = Path(scratch, LIBRARY)
        flags = ["-O2", "-Wall", "-fPIC", "-shared", "-pthread", f"-Wl,-soname,{LIBRARY},-z,nodelete"]
        if subprocess.run(["gcc", *flags, *SOURCES, "-o", built, "-ldl"], cwd=HERE, check=False).returncode:
            sys.exit("ptx-on-cpu: cannot build the mock library")
        built.replace(cache / LIBRARY)


def main(command: list[str]) -> None:
    if not command:
        sys.exit(__doc__.strip())
    cache = cache_folder()
    if not (cache / LIBRARY).exists():
        build_library(cache)
    environment = os.environ | {
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(cache), os.environ.get("LD_LIBRARY_PATH")])),
        "OMP_TARGET_OFFLOAD": "mandatory",
        "PTX_ON_CPU_CACHE": str(cache),
        "PTX_ON_CPU_PYTHON": sys.executable,
        "PTX_ON_CPU_TRANSLATOR": str(HERE / "translate.py"),
    }
    program = os.path.abspath(command[0]) if os.path.isfile(command[0]) else command[0]
    # Python ignores these, and the program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(program, command, environment)
    except OSError as error:
        print(f"ptx-on-cpu: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127)


if __name__ == "__main__":
    main(sys.argv[1:])
