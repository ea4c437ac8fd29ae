//! The modules that programs use to fill and print their variables. They are compiled once for each compiler.

use crate::layout::lay_out;
use std::ops::Range;

/// A type, an element made from the integer `k`, and the edit descriptor and item that print `x`.
const TYPES: [(&str, &str, &str, &str); 8] = [
    ("integer", "k", "i0", "x"),
    ("logical", "mod(k, 3) /= 0", "l1", "x"),
    ("character(*)", "letters(1 + modulo(k, 23):)", "a, \"|\"", "x"),
    ("integer(2)", "int(k, 2)", "i0", "x"),
    ("integer(8)", "k", "i0", "x"),
    // Reals hold whole numbers, and the sign of a zero is not the same everywhere.
    ("real(4)", "k", "i0", "int(x, 8)"),
    ("real(8)", "k", "i0", "int(x, 8)"),
    ("complex(8)", "cmplx(k, mod(7 * k, 31), 8)", "i0", "int(real(x), 8), int(aimag(x), 8)"),
];
/// Every program may use the first so many.
const COMMON_TYPES: usize = 3;

const FUNCTIONS: &str = "\
elemental function wrapped(z, modulus)
complex(8), intent(in) :: z
integer, intent(in) :: modulus
complex(8) :: wrapped
wrapped = cmplx(mod(real(z), real(modulus, 8)), mod(aimag(z), real(modulus, 8)), 8)
end function
elemental function clipped(text)
character(*), intent(in) :: text
character(5) :: clipped
clipped = text(len(text) / 3 + 1:)
end function
";

/// The `use` statements for a program with this type beside the common ones. Reading all the modules would be slow.
pub fn uses(type_name: &str) -> String {
    let extra = TYPES.iter().position(|ty| ty.0 == type_name).filter(|&number| number >= COMMON_TYPES);
    format!("use support_0\n{}", extra.map_or(String::new(), |number| format!("use support_{number}\n")))
}

pub fn modules() -> String {
    let mut text = module(0..COMMON_TYPES, "public :: wrapped, clipped\n", FUNCTIONS);
    text.extend((COMMON_TYPES..TYPES.len()).map(|number| module(number..number + 1, "", "")));
    lay_out(&text)
}

fn module(types: Range<usize>, exports: &str, functions: &str) -> String {
    let (mut interfaces, mut procedures) = (String::new(), String::new());
    for number in types.clone() {
        let (ty, element, descriptor, item) = TYPES[number];
        for (rank, shape) in ["", "(:)", "(:, :)", "(:, :, :)"].iter().enumerate() {
            let suffix = format!("{number}_{rank}");
            for generic in ["fill", "show"] {
                interfaces += &format!("interface {generic}\nmodule procedure {generic}_{suffix}\nend interface\n");
            }
            let loops: String = (1..=rank).map(|d| format!("do i{d} = 1, size(x, {d})\n")).collect();
            let (subscripts, ends) = (["", "(i1)", "(i1, i2)", "(i1, i2, i3)"][rank], "end do\n".repeat(rank));
            procedures += &format!(
                "pure subroutine fill_{suffix}(x, seed)\n{ty}, intent(out) :: x{shape}\ninteger, intent(in) :: seed\n\
                 integer :: k, i1, i2, i3\nk = seed\n{loops}k = modulo(37 * k + 11, 197) - 98\n\
                 x{subscripts} = {element}\n{ends}end subroutine\n\
                 subroutine show_{suffix}(x)\n{ty}, intent(in) :: x{shape}\n\
                 print '(\"[\", {}\"]\", *(1x, {descriptor}))', {}{item}\nend subroutine\n",
                "i0, 1x, ".repeat(rank),
                if rank == 0 { "" } else { "shape(x), " },
            );
        }
    }
    format!(
        "module support_{}\nimplicit none\nprivate\npublic :: fill, show\n{exports}\
         character(*), parameter :: letters = 'the quick  brown fox jumps over a lazy dog'\n\
         {interfaces}contains\n{procedures}{functions}end module\n",
        types.start
    )
}
