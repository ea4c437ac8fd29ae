"""Usage: translate.py PTX [LIBRARY]

Translates the PTX that LLVM writes to C in which every access is checked, and compiles it to LIBRARY. Without LIBRARY
it prints the C. Form feeds separate units that are to be linked.
"""

import hashlib
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from instructions import translate_instruction
from operands import C_TYPES, Scope, Unsupported, identifier, split_list, untyped, width_of

VARIABLE = r"""
    \.(?P<space>global|const|shared|local|param)\s+ (?:\.align\s+(?P<alignment>\d+)\s+)? \.(?P<type>[busf]\d+)\s+
    (?P<name>[\w$]+) (?:\[(?P<count>\d+)\])?
"""
UNIT_VARIABLE = re.compile(
    rf"^(?:\.(?:visible|weak)\s+)? {VARIABLE} (?:\s*=\s*(?P<initial>[^;]*))?;", re.MULTILINE | re.VERBOSE
)
FUNCTION = re.compile(
    r"""
    ^(?:\.(?P<linkage>visible|extern|weak)\s+)? \.(?P<kind>func|entry)\s+ (?:\((?P<result>[^)]*)\)\s*)?
    (?P<name>[\w$]+)\s* (?:\((?P<parameters>[^)]*)\))? (?P<directives>[^{;]*) (?P<end>[{;])
    """,
    re.MULTILINE | re.VERBOSE,
)
STATEMENT = re.compile(r"[{}]|[\w$]+\s*:\s*\.(?:branchtargets|callprototype)[^;]*;|[\w$]+:|[^;\s][^;]*;")
# PTX wraps on overflow, reads memory as any type, and is compared bit for bit with the host.
C_FLAGS = ["-w", "-O0", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-fPIC", "-shared"]


def thread_count(directives: str, name: str) -> int:
    match = re.search(rf"\.{name}\s+([\d,\s]+)", directives)
    return math.prod(int(extent) for extent in split_list(match[1])) if match else 0


def parameter_name(declaration: str) -> str:
    return declaration.split()[-1].partition("[")[0]


def declare_registers(statement: str, scope: Scope) -> str:
    names = []
    for declared in split_list(statement.split(maxsplit=2)[2]):
        stem, _, count = declared.rstrip(">").partition("<")
        names += [f"{stem}{number}" for number in range(int(count))] if count else [stem]
    scope.registers |= {name: f"register_{identifier(name)}" for name in names}
    return " ".join(f"u64 {scope.registers[name]} = POISON_WORD;" for name in names)


def declare_variable(variable: re.Match[str], line: int, scope: Scope) -> str:
    name = scope.symbols[variable["name"]] = f"variable_{identifier(variable['name'])}"
    size = int(variable["count"] or 1) * width_of(variable["type"]) // 8
    declaration = f"char {name}[{size}] __attribute__((aligned({variable['alignment'] or 8})));"
    if variable["space"] == "shared":
        return f'static {declaration} ptx_declare_shared({name}, {size}, "line {line}");'
    if variable["space"] == "local":
        return f"{declaration} memset({name}, POISON_BYTE, {size});"
    if variable["space"] == "param":
        return declaration
    raise Unsupported(f"unknown in a function: .{variable['space']}")


def translate_statement(statement: str, line: int, scope: Scope) -> str:
    if statement in ("{", "}"):
        return statement
    if statement.endswith(":"):
        return f"{identifier(statement[:-1])}:;"
    if statement.startswith(".pragma") or ".callprototype" in statement or ".branchtargets" in statement:
        return ""
    if statement.startswith(".reg "):
        return declare_registers(statement, scope)
    if statement.startswith(".") and (variable := re.fullmatch(VARIABLE, statement, re.VERBOSE)):
        return declare_variable(variable, line, scope)
    if guarded := re.fullmatch(r"@(\S+) (.*)", statement):
        return f"if ({scope.bits(guarded[1])}) {{ {translate_instruction(guarded[2], line, scope)} }}"
    return f"{{ {translate_instruction(statement, line, scope)} }}"


def body_of(text: str, header: re.Match[str]) -> str:
    return text[header.end() : text.index("\n}", header.end())]


def translate_body(text: str, header: re.Match[str], unit: Scope) -> list[str]:
    scope = Scope(symbols=dict(unit.symbols))
    code = ["u64 carry = 0;"]
    if header["result"]:
        scope.symbols[parameter_name(header["result"])] = "result"
    for index, parameter in enumerate(split_list(header["parameters"] or "")):
        scope.symbols[parameter_name(parameter)] = f"parameters[{index}]"
    body = body_of(text, header)
    for table in re.finditer(r"([\w$]+):\s*\.branchtargets([^;]*);", body):
        scope.branch_tables[table[1]] = split_list(table[2])

    line = text.count("\n", 0, header.end()) + 1
    counted = 0
    for match in STATEMENT.finditer(body):
        line += body.count("\n", counted, match.start())
        counted = match.start()
        statement = " ".join(match[0].rstrip(";").split())
        try:
            code.append(translate_statement(statement, line, scope))
        except Unsupported as error:
            raise Unsupported(f"{error}, in {header['name']}, line {line}: {statement}") from None
    return code


class Module:
    def __init__(self) -> None:
        self.code = ['#include "device.h"']
        self.variables: list[str] = []
        self.kernels: dict[str, str] = {}
        # By function: its own local memory, and what it calls.
        self.frames: dict[str, tuple[int, set[str]]] = {}

    def add_variable(self, variable: re.Match[str], prefix: str, scope: Scope) -> None:
        name = scope.symbols[variable["name"]] = prefix + identifier(variable["name"])
        values = ", ".join(scope.bits(value) for value in split_list((variable["initial"] or "0").strip("{}")))
        declaration = f"static {C_TYPES[untyped(variable['type'])]} {name}[{variable['count'] or 1}]"
        self.code.append(f"{declaration} __attribute__((aligned({variable['alignment'] or 8}))) = {{{values}}};")
        self.variables.append(f"{{(u64){name}, sizeof {name}, {variable['space'].upper()}}},")

    def add_unit(self, text: str, prefix: str) -> None:
        # Line numbers survive this, for messages.
        text = re.sub(r"//.*|^[ \t]*\.loc\s.*", "", text, flags=re.MULTILINE)
        scope = Scope()
        headers = list(FUNCTION.finditer(text))
        for header in headers:
            name = ("ptx_function_" if header["linkage"] else prefix) + identifier(header["name"])
            scope.symbols[header["name"]] = name
            self.code.append(f"{'' if header['linkage'] else 'static '}ptx_function {name};")
        for variable in UNIT_VARIABLE.finditer(text):
            self.add_variable(variable, prefix, scope)
        for header in headers:
            if header["end"] == ";":
                continue
            name = scope.symbols[header["name"]]
            self.code += [f"void {name}(char *result, char **parameters) {{", *translate_body(text, header, scope), "}"]
            body = body_of(text, header)
            callees = re.findall(r"\bcall(?:\.uni)?\s+(?:\([^)]*\),\s*)?([\w$]+)", body)
            local_bytes = sum(map(int, re.findall(r"\.local .*\[(\d+)\];", body)))
            self.frames[name] = local_bytes, {scope.symbols[callee] for callee in callees}
            if header["kind"] == "entry":
                most, required = (thread_count(header["directives"], limit) for limit in ("maxntid", "reqntid"))
                self.kernels[name] = f'"{header["name"]}", {name}, {most}, {required}'

    def frame_bytes(self, name: str, callers: tuple[str, ...] = ()) -> int:
        if name in callers:
            sys.exit(f"ptx-on-cpu: not covered: {name} is recursive")
        own, callees = self.frames.get(name, (0, set()))
        return own + max((self.frame_bytes(callee, (*callers, name)) for callee in callees), default=0)

    def source(self) -> str:
        variables = ["const struct variable ptx_variables[] = {", *self.variables, "{0}};"]
        rows = [f"{{{fields}, {self.frame_bytes(name)}}}," for name, fields in self.kernels.items()]
        kernels = ["const struct kernel ptx_kernels[] = {", *rows, "{0}};"]
        return "\n".join(self.code + variables + kernels)


def translate(ptx: str) -> str:
    module = Module()
    try:
        for number, unit in enumerate(ptx.split("\f")):
            module.add_unit(unit, f"unit{number}_")
    except Unsupported as error:
        sys.exit(f"ptx-on-cpu: {error}")
    return module.source()


def compiled(ptx: str) -> Path:
    cache = Path(os.environ["PTX_ON_CPU_CACHE"])
    library = cache / f"{hashlib.sha256(ptx.encode()).hexdigest()[:32]}.so"
    if not library.exists():
        # Built aside and then renamed, so that another run never loads half a file.
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            built = Path(scratch, library.name)
            command = ["gcc", *C_FLAGS, f"-I{Path(__file__).parent}", "-xc", "-", "-o", str(built)]
            command += [f"-L{cache}", "-l:libcuda.so.1", "-lm"]
            if subprocess.run(command, input=translate(ptx), text=True, check=False).returncode:
                sys.exit("ptx-on-cpu: cannot compile the translated PTX")
            built.replace(library)
    return library


def main(arguments: list[str]) -> None:
    if len(arguments) not in (1, 2):
        sys.exit(__doc__.strip())
    ptx = Path(arguments[0]).read_text(errors="replace")
    if len(arguments) == 1:
        print(translate(ptx))
    else:
        shutil.copyfile(compiled(ptx), arguments[1])


if __name__ == "__main__":
    main(sys.argv[1:])
