"""Prints a program whose 60 procedures each add 100 to a private variable of their module."""

print("module counts\ninteger, private :: total = 0\ncontains")
for number in range(60):
    print(f"subroutine add_{number}(one)\ninteger :: one")
    print("total = total + one*one*one\n" * 100 + "end subroutine")
print("subroutine show\nprint '(i0)', total\nend subroutine\nend module\nuse counts")
print("".join(f"call add_{number}(1)\n" for number in range(60)) + "call show\nend")
