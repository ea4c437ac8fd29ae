"""One C statement for each PTX instruction."""

import json
from collections.abc import Callable

from operands import C_TYPES, Scope, Unsupported, elements, identifier, split_list, untyped, width_of

SPACES = "global shared local const"
# Threads never run at once, so these change nothing.
ORDERINGS = "weak volatile relaxed acquire release acq_rel sc cta gpu gl sys"
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "and": "&", "or": "|", "xor": "^"}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
COMPARISONS |= {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
ROUNDINGS = {"rzi": "trunc", "rni": "rint", "rmi": "floor", "rpi": "ceil"}


class Instruction:
    def __init__(self, text: str, line: int, scope: Scope) -> None:
        self.name, _, rest = text.partition(" ")
        self.opcode, *suffixes = self.name.split(".")
        self.types = [suffix for suffix in suffixes if suffix in C_TYPES]
        self.modifiers = [suffix for suffix in suffixes if suffix not in C_TYPES]
        self.type = self.types[-1] if self.types else ""
        self.is_float = self.type.startswith("f")
        self.is_signed = self.type.startswith("s")
        self.space = next((name.upper() for name in SPACES.split() if name in self.modifiers), "NO_SPACE")
        self.operands = split_list(rest)
        self.scope = scope
        self.site = json.dumps(f"line {line}: {text[:90]}")

    @property
    def width(self) -> int:
        return width_of(self.type)

    def source(self, index: int, ptx_type: str = "") -> str:
        return self.scope.read(ptx_type or self.type, self.operands[index])

    def sources(self, count: int) -> list[str]:
        if len(self.operands) != count + 1:
            raise Unsupported(f"unknown form of {self.name}")
        return [self.source(index + 1) for index in range(count)]

    def result(self, value: str, ptx_type: str = "") -> str:
        return self.scope.write(ptx_type or self.type, self.operands[0], value)

    def math_call(self, name: str, *arguments: str) -> str:
        return f"{name}{'f' if self.type == 'f32' else ''}({', '.join(arguments)})"

    def checked_address(self, index: int, count: int, access: str) -> str:
        code = f"u64 address = {self.scope.address(self.operands[index])};"
        if "param" in self.modifiers:
            return code
        return f"{code} ptx_check(address, {count * self.width // 8}, {self.space}, {access}, {self.site});"


Handler = Callable[[Instruction], str]
HANDLERS: dict[str, tuple[Handler, set[str]]] = {}


def handles(opcodes: str, modifiers: str = "") -> Callable[[Handler], Handler]:
    """A modifier that is not listed is refused, since ignoring one could silently change a result."""

    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(opcodes.split(), (handler, set(modifiers.split()))))
        return handler

    return register


def translate_instruction(text: str, line: int, scope: Scope) -> str:
    op = Instruction(text, line, scope)
    handler, modifiers = HANDLERS.get(op.opcode, (None, set()))
    if handler is None or not modifiers.issuperset(op.modifiers):
        raise Unsupported(f"unknown instruction {op.name}")
    try:
        return handler(op)
    except (IndexError, KeyError, ValueError):
        raise Unsupported(f"unknown form of {op.name}") from None


# Memory


@handles("ld ldu", f"{SPACES} {ORDERINGS} param nc v2 v4")
def load(op: Instruction) -> str:
    kind = untyped(op.type)
    targets = elements(op.operands[0])
    code = op.checked_address(1, len(targets), "CACHED_LOAD" if "nc" in op.modifiers else "LOAD")
    for index, target in enumerate(targets):
        code += op.scope.write(kind, target, f"(({C_TYPES[kind]} *)address)[{index}]")
    return code


@handles("st", f"{SPACES} {ORDERINGS} param v2 v4")
def store(op: Instruction) -> str:
    kind = untyped(op.type)
    values = elements(op.operands[1])
    code = op.checked_address(0, len(values), "STORE")
    for index, value in enumerate(values):
        code += f"(({C_TYPES[kind]} *)address)[{index}] = {op.scope.read(kind, value)};"
    return code


@handles("atom", f"{SPACES} {ORDERINGS} add cas exch")
def atomic(op: Instruction) -> str:
    value = op.source(2)
    if "cas" in op.modifiers:
        new = f"old == {value} ? {op.source(3)} : old"
    elif "exch" in op.modifiers:
        new = value
    elif op.type == "f32":
        # The hardware flushes subnormal numbers, but only in global memory.
        flushed = f"flush_to_zero(flush_to_zero(old) + flush_to_zero({value}))"
        new = f"ptx_space_of(address) == GLOBAL ? {flushed} : old + {value}"
    else:
        new = f"old + {value}"
    update = f"{C_TYPES[op.type]} *cell = (void *)address, old = *cell; *cell = {new};"
    return op.checked_address(1, 1, "ATOMIC") + update + op.result("old")


@handles("cvta", f"{SPACES} to")
def convert_address(op: Instruction) -> str:
    """All state spaces share the host's addresses."""
    return op.result(op.source(1))


@handles("isspacep", SPACES)
def is_in_space(op: Instruction) -> str:
    return op.result(f"ptx_space_of({op.source(1, 'u64')}) == {op.space}", "pred")


@handles("fence membar", ORDERINGS)
def fence(op: Instruction) -> str:
    return ""


# Control


@handles("bra", "uni")
def branch(op: Instruction) -> str:
    return f"goto {identifier(op.operands[0])};"


@handles("brx", "idx uni")
def indexed_branch(op: Instruction) -> str:
    labels = op.scope.branch_tables[op.operands[1]]
    cases = " ".join(f"case {index}: goto {identifier(label)};" for index, label in enumerate(labels))
    return f"switch ({op.source(0, 'u32')}) {{ {cases} }}"


@handles("call", "uni")
def call(op: Instruction) -> str:
    operands = list(op.operands)
    result = op.scope.symbol(elements(operands.pop(0))[0]) if operands[0].startswith("(") else "0"
    arguments = [op.scope.symbol(name) for name in elements(operands[1])] if len(operands) > 1 else []
    return f"((ptx_function *){op.scope.bits(operands[0])})({result}, (char *[]){{{', '.join([*arguments, '0'])}}});"


@handles("ret exit trap", "uni")
def leave(op: Instruction) -> str:
    return {"ret": "return;", "exit": "ptx_exit();", "trap": f'ptx_fault({op.site}, "trap");'}[op.opcode]


@handles("bar barrier", "sync aligned cta")
def barrier(op: Instruction) -> str:
    if len(op.operands) != 1:
        raise Unsupported(f"unknown form of {op.name}")
    return f"ptx_barrier({op.site});"


@handles("shfl", "sync up down bfly idx")
def shuffle(op: Instruction) -> str:
    target, _, predicate = op.operands[0].replace(" ", "").partition("|")
    value = f"ptx_shuffle({op.modifiers[1].upper()}, {', '.join(op.sources(4))}, &in_range, {op.site})"
    code = f"bool in_range; {op.scope.write('b32', target, value)}"
    return code + op.scope.write("pred", predicate or "_", "in_range")


# Moves, conversions and comparisons


@handles("mov")
def move(op: Instruction) -> str:
    kind = untyped(op.type)
    targets, values = (elements(operand) for operand in op.operands)
    if len(targets) > 1:
        width = op.width // len(targets)
        parts = [op.scope.write(f"u{width}", name, f"whole >> {index * width}") for index, name in enumerate(targets)]
        return f"u64 whole = {op.source(1, kind)}; {' '.join(parts)}"
    if len(values) > 1:
        width = op.width // len(values)
        parts = [f"(u64){op.scope.read(f'u{width}', name)} << {index * width}" for index, name in enumerate(values)]
        return op.result(" | ".join(parts), kind)
    return op.result(op.source(1, kind), kind)


@handles("cvt", f"rn {' '.join(ROUNDINGS)}")
def convert(op: Instruction) -> str:
    target, origin = op.types
    value = op.source(1)
    for modifier in ROUNDINGS.keys() & op.modifiers:
        value = f"{ROUNDINGS[modifier]}({value})"
    if not op.is_float or target.startswith("f"):
        return op.result(value, target)
    # PTX saturates and gives NaN a value, where C leaves both undefined.
    width = width_of(target)
    least, most = (-(2 ** (width - 1)), 2 ** (width - 1) - 1) if target.startswith("s") else (0, 2**width - 1)
    of_nan = 2 ** (width - 1) if origin == "f64" or width == 64 else 0
    limits = f"x != x ? {of_nan}ULL : x <= {least}.0 ? {least % 2**64}ULL : x >= {most}.0 ? {most}ULL"
    return f"double x = {value};" + op.result(f"{limits} : ({C_TYPES[target]})x", target)


@handles("selp")
def select(op: Instruction) -> str:
    kind = untyped(op.type)
    return op.result(f"{op.source(3, 'pred')} ? {op.source(1, kind)} : {op.source(2, kind)}", kind)


@handles("setp", f"{' '.join(COMPARISONS)} equ neu ltu leu gtu geu nan num")
def compare(op: Instruction) -> str:
    left, right = op.sources(2)
    (relation,) = op.modifiers
    unordered = f"__builtin_isunordered({left}, {right})" if op.is_float else "0"
    if relation in ("nan", "num"):
        return op.result(unordered if relation == "nan" else f"!{unordered}", "pred")
    holds = f"{left} {COMPARISONS[relation[:2]]} {right}"
    return op.result(f"{unordered} || {holds}" if relation.endswith("u") else f"!{unordered} && {holds}", "pred")


# Arithmetic. Approximate forms are computed exactly.


@handles("and or xor")
def binary(op: Instruction) -> str:
    left, right = op.sources(2)
    return op.result(f"{left} {OPERATORS[op.opcode]} {right}")


@handles("add sub addc subc", "rn cc")
def add(op: Instruction) -> str:
    sets_carry = "cc" in op.modifiers
    takes_carry = op.opcode.endswith("c")
    if not sets_carry and not takes_carry:
        return binary(op)
    kind = f"u{op.width}"
    terms = [f"(u128){op.source(1, kind)}", op.source(2, kind), "carry" if takes_carry else "0"]
    code = f"u128 sum = {f' {OPERATORS[op.opcode[:3]]} '.join(terms)};" + op.result("sum", kind)
    return f"{code} carry = sum >> {op.width} & 1;" if sets_carry else code


@handles("mul mad fma", "rn lo hi wide")
def multiply(op: Instruction) -> str:
    if op.is_float:
        return binary(op) if op.opcode == "mul" else op.result(op.math_call("fma", *op.sources(3)))
    value = f"(({'s128' if op.is_signed else 'u128'}){op.source(1)} * {op.source(2)})"
    if "hi" in op.modifiers:
        value = f"({value} >> {op.width})"
    kind = f"{op.type[0]}{2 * op.width}" if "wide" in op.modifiers else op.type
    return op.result(f"{value} + {op.source(3, kind)}" if op.opcode == "mad" else value, kind)


@handles("div rem", "rn approx full")
def divide(op: Instruction) -> str:
    if op.is_float:
        return binary(op)
    # A GPU does not trap, on zero or on overflow.
    left, right = op.sources(2)
    return op.result(f"{right} == 0 ? -1 : (s128){left} {OPERATORS[op.opcode]} {right}")


@handles("neg not abs sqrt rcp rsqrt", "rn approx")
def unary(op: Instruction) -> str:
    (value,) = op.sources(1)
    expressions = {
        "neg": f"-{value}",
        "not": f"!{value}" if op.type == "pred" else f"~{value}",
        "abs": op.math_call("fabs", value) if op.is_float else f"{value} < 0 ? -{value} : {value}",
        "sqrt": op.math_call("sqrt", value),
        "rcp": f"1 / {value}",
        "rsqrt": f"1 / sqrt({value})",
    }
    return op.result(expressions[op.opcode])


@handles("min max")
def extreme(op: Instruction) -> str:
    left, right = op.sources(2)
    if op.is_float:
        return op.result(op.math_call(f"f{op.opcode}", left, right))
    return op.result(f"{left} {'<' if op.opcode == 'min' else '>'} {right} ? {left} : {right}")


@handles("copysign")
def copy_sign(op: Instruction) -> str:
    sign, magnitude = op.sources(2)
    return op.result(op.math_call("copysign", magnitude, sign))


# Bits


@handles("shl shr")
def shift(op: Instruction) -> str:
    value = op.source(1)
    count = op.source(2, "u32")
    all_shifted_out = f"{value} >> {op.width - 1}" if op.is_signed else "0"
    operator = "<<" if op.opcode == "shl" else ">>"
    return op.result(f"{count} >= {op.width} ? {all_shifted_out} : {value} {operator} {count}")


@handles("shf", "l r wrap clamp")
def funnel_shift(op: Instruction) -> str:
    low, high, count = op.sources(3)
    count = f"({count} & 31)" if "wrap" in op.modifiers else f"({count} > 32 ? 32 : {count})"
    both = f"((u64){high} << 32 | {low})"
    return op.result(f"{both} << {count} >> 32" if "l" in op.modifiers else f"{both} >> {count}")


@handles("popc clz brev")
def whole_word(op: Instruction) -> str:
    (value,) = op.sources(1)
    expressions = {
        "popc": f"__builtin_popcountll({value})",
        "clz": f"{value} ? __builtin_clzll({value}) - {64 - op.width} : {op.width}",
        "brev": f"reverse_bits({value}) >> {64 - op.width}",
    }
    return op.result(expressions[op.opcode])


@handles("bfe")
def extract_field(op: Instruction) -> str:
    place = f"{op.source(2, 'u8')}, {op.source(3, 'u8')}"
    return op.result(f"extract_field({op.source(1)}, {place}, {op.width}, {int(op.is_signed)})")


@handles("bfi")
def insert_field(op: Instruction) -> str:
    return op.result(f"insert_field({op.source(1)}, {op.source(2)}, {op.source(3, 'u8')}, {op.source(4, 'u8')})")


@handles("prmt")
def permute(op: Instruction) -> str:
    return op.result(f"permute_bytes({', '.join(op.sources(3))})")
