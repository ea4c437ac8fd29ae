"""Writes a module in which each operator gives its own number, and a program that checks them all."""

from pathlib import Path

SIGNS = ["+", "-", "*", "/", "**", "//", ".and.", ".or.", ".eqv.", ".neqv.", "==", "/=", ">", ">=", "<", "<=", ".near."]
WORDS = [".eq.", ".ne.", ".gt.", ".ge.", ".lt.", ".le."]
OPERATORS = [("signs", op, "a, b") for op in SIGNS] + [("words", op, "a, b") for op in WORDS]
OPERATORS += [("signs", op, "b") for op in ["+", "-", ".not."]]

interfaces, functions, checks = "", "", ""
for number, (kind, op, operands) in enumerate(OPERATORS, 1):
    interfaces += f"interface operator({op})\nmodule procedure f{number}\nend interface\n"
    functions += f"integer function f{number}({operands})\ntype({kind}), intent(in) :: {operands}\n"
    functions += f"f{number} = {number}\nend function\n"
    left = f"{kind}(0)" if "a" in operands else ""
    checks += f"if (({left} {op} {kind}(0)) /= {number}) error stop {number}\n"
types = "".join(f"type {kind}\ninteger :: n\nend type\n" for kind in ["signs", "words"])
Path("operators.f90").write_text(f"module operators\n{types}{interfaces}contains\n{functions}end module\n")
Path("checks.f90").write_text(f"use operators\n{checks}print '(a)', 'ok'\nend\n")
