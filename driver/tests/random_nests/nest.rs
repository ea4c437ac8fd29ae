//! One random nest in a subroutine of its own, and the phrases that all families of nests are written in.
//!
//! Integers stay between 0 and 1023. Reals are multiplied only by powers of two, so fused multiply-add changes
//! nothing, while their sums do round, so a sum taken in another order shows.

use crate::program::{ARGUMENTS, MARGIN};
use crate::{NESTS_PER_FILE, keeps_calls};

pub struct Element {
    pub name: &'static str,
    pub declaration: &'static str,
    /// In terms of `draw`, which is from 0 to 1023.
    pub any_value: &'static str,
    pub weight: &'static str,
}

const WEIGHT: &str = "weights(mod(draw, 8))";
pub const ELEMENTS: [Element; 5] = [
    Element { name: "i4", declaration: "integer(4)", any_value: "draw", weight: "mod(draw, 7)" },
    Element { name: "i8", declaration: "integer(8)", any_value: "draw", weight: "mod(draw, 7)" },
    Element { name: "r4", declaration: "real(4)", any_value: "(draw - 400)/301.0", weight: WEIGHT },
    Element { name: "r8", declaration: "real(8)", any_value: "(draw - 400)/301d0", weight: WEIGHT },
    Element {
        name: "c8",
        declaration: "complex(8)",
        any_value: "cmplx((draw - 400)/301d0, mod(draw, 37)/7d0, 8)",
        weight: "cmplx(weights(mod(draw, 8)), weights(draw/128), 8)",
    },
];

pub struct Nest {
    pub number: u64,
    pub element: &'static Element,
    pub text: String,
    /// The values of `n`, `m` and `l` that it is run with.
    pub extents: Vec<[u32; 3]>,
    pub largest_extent: u32,
    pub has_cubes: bool,
    pub is_for_host: bool,
}

/// Around the sizes of vectors, register tiles, panels and cache tiles.
const EXTENTS: [u32; 21] = [3, 5, 7, 8, 9, 15, 16, 17, 23, 24, 25, 31, 32, 33, 47, 48, 49, 64, 65, 97, 131];

pub struct Writer {
    pub random: fastrand::Rng,
    pub element: &'static Element,
    pub lines: Vec<String>,
    pub largest_extent: u32,
    pub has_cubes: bool,
    /// Whether threads rely on `a` and `b` being apart.
    pub is_parallel: bool,
    may_copy_arguments: bool,
    /// Whether it may use the automatic arrays `e`, `h`, `f` and `g`.
    pub is_for_host: bool,
    /// The procedures that it calls.
    pub helpers: Vec<String>,
}

pub fn generate(number: u64) -> Nest {
    let mut random = fastrand::Rng::with_seed(number);
    let element = &ELEMENTS[[0, 0, 0, 1, 2, 3, 3, 3, 3, 4][random.usize(..10)]];
    let mut writer = Writer {
        random,
        element,
        lines: Vec::new(),
        largest_extent: 131,
        has_cubes: false,
        is_parallel: false,
        may_copy_arguments: false,
        is_for_host: false,
        helpers: Vec::new(),
    };
    match number % 17 {
        6 | 8 | 10 | 13 | 15 if keeps_calls(number / NESTS_PER_FILE) => writer.vector_calls(),
        0 | 1 => writer.product(),
        2 | 3 => writer.sweeps(),
        4 if number % 34 == 4 => writer.factorisation(),
        4 => writer.search(),
        5 => writer.recurrence(),
        7 if number % 34 == 7 => writer.edges(),
        6 | 7 => writer.columns(),
        9 if number % 34 == 9 => writer.extremes(),
        8 | 9 => writer.pipeline(),
        11 if number % 34 == 11 => writer.cells(),
        10 | 11 => writer.busy_body(),
        12 if number % 34 == 12 => writer.ragged_rows(),
        12 => writer.sampling(),
        13 if number % 34 == 13 => writer.banded_solver(),
        14 if number % 34 == 14 => writer.complex_rows(),
        15 if number % 68 == 15 => writer.norms(),
        15 if number % 68 == 49 => writer.written_out(),
        16 if number % 34 == 16 => writer.cells(),
        _ => writer.wild(),
    }
    let text = writer.subroutine(number);
    let allowed: Vec<_> = EXTENTS.into_iter().filter(|&extent| extent <= writer.largest_extent).collect();
    let mut extents = vec![
        [0, 1, 2].map(|_| writer.pick(&[0, 1, 1, 2, 9])),
        [allowed[allowed.len() - 1 - writer.random.usize(..2)]; 3],
    ];
    extents.extend(
        [0, allowed.len() / 2, allowed.len() / 2].map(|least| [0, 1, 2].map(|_| writer.pick(&allowed[least..]))),
    );
    let Writer { element, largest_extent, has_cubes, is_for_host, .. } = writer;
    Nest { number, element, text, extents, largest_extent, has_cubes, is_for_host }
}

impl Writer {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    pub fn line(&mut self, text: impl Into<String>) {
        self.lines.push(text.into());
    }

    pub fn end_loops(&mut self, count: usize) {
        (0..count).for_each(|_| self.line("end do"));
    }

    pub fn is_integer(&self) -> bool {
        self.element.name.starts_with('i')
    }

    pub fn is_ordered(&self) -> bool {
        !self.element.name.starts_with('c')
    }

    /// The index plus a small offset, which is zero in all but one case in `rarity`.
    pub fn near(&mut self, index: &str, rarity: u32) -> String {
        if self.one_in(rarity) {
            format!("{index} {}", self.pick(&["- 2", "- 1", "- 1", "+ 1", "+ 1", "+ 2"]))
        } else {
            index.into()
        }
    }

    /// A value that depends on each term, and stays bounded however often it is fed back.
    pub fn blend(&mut self, terms: &[String]) -> String {
        let factors = if self.is_integer() {
            ["3*", "", "5*", "7*", ""]
        } else {
            ["half*", "fourth*", "eighth*", "fourth*fourth*", "eighth*fourth*"]
        };
        let sum: Vec<_> = terms.iter().zip(factors).map(|(term, factor)| format!("{factor}{term}")).collect();
        if self.is_integer() {
            format!("iand({} + 1, mask)", sum.join(" + "))
        } else {
            format!("{} + 1", sum.join(" - "))
        }
    }

    /// One step of a sum. For reals, `weight` must be an element of `w` or `z`, and `value` must be bounded.
    pub fn accumulation(&mut self, total: &str, weight: &str, value: &str) -> String {
        let step = match (self.is_integer(), self.random.u32(..5)) {
            (true, 0) => format!("min({total}, {weight} + {value})"),
            (true, 1) => format!("ieor({total}, iand({weight} + 5, {value}))"),
            (true, _) => format!("iand(3*{total} + {weight}*{value}, mask)"),
            (false, 0) if self.is_ordered() => format!("max({total}, {weight} + {value})"),
            (false, 1) => format!("{total} - half*{weight}*{value}"),
            (false, _) => format!("{total} + {weight}*{value}"),
        };
        format!("{total} = {step}")
    }

    /// Opens a loop over a range, mostly upward by one.
    pub fn open_loop(&mut self, index: &str, lower: &str, upper: &str) {
        let control = match self.random.u32(..24) {
            0 | 1 => format!("{upper}, {lower}, -1"),
            2 => format!("{lower}, {upper}, 2"),
            3 => format!("{upper}, {lower}, -3"),
            4 if self.one_in(2) => format!("{lower}, {upper}, 1 + mod(n, 2)"),
            _ => format!("{lower}, {upper}"),
        };
        self.line(format!("do {index} = {control}"));
    }

    pub fn schedule(&mut self) -> &'static str {
        self.pick(&[
            "",
            "",
            "",
            "",
            "schedule(static)",
            "schedule(dynamic)",
            "schedule(static, 37)",
            "schedule(dynamic, 300)",
            "schedule(guided)",
        ])
    }

    pub fn parallel_do(&mut self, collapse: usize, clauses: &str) {
        self.is_parallel = true;
        let schedule = self.schedule();
        self.line(format!("!$omp parallel do collapse({collapse}) {schedule} {clauses}"));
    }

    /// Puts a call in the place of the lines from `start` on. The callee is passed `index`, and has the arrays in `own`
    /// for itself.
    pub fn move_to_helper(&mut self, start: usize, index: &str, own: &str) {
        let (kind, name) = (self.element.declaration, format!("part_{}", self.helpers.len()));
        let (line, body) = (format!("-{MARGIN}:top + {MARGIN}"), self.lines.split_off(start).join("\n"));
        let is_open = self.one_in(2);
        let shape = if is_open { format!("-{MARGIN}:, -{MARGIN}:") } else { format!("{line}, {line}") };
        self.may_copy_arguments |= !is_open;
        // A callee may take its dummies to be apart.
        self.is_parallel = true;
        let passed =
            ["n, m, l, top, a, b, c, r, f, g, x, y, z, out, s, total", index, if own.is_empty() { "e, h" } else { "" }];
        let passed = passed.into_iter().filter(|names| !names.is_empty()).collect::<Vec<_>>().join(", ");
        self.helpers.push(format!(
            "subroutine {name}({passed})\ninteger :: n, m, l, top, total\ninteger(index_kind) :: i, j, k\n\
             {kind}, dimension({shape}) :: a, b, c, r, f, g\n{kind}, dimension({line}) :: x, y, z, e, h\n\
             {kind} :: out(8), s, t\n{body}\nend subroutine"
        ));
        self.line(format!("call {name}({passed})"));
    }

    /// The nest sees `a` and `b` directly, through descriptors, or through pointers that may overlap.
    fn subroutine(&mut self, number: u64) -> String {
        let (kind, line) = (self.element.declaration, format!("-{MARGIN}:top + {MARGIN}"));
        let (square, cube, open) = (
            format!("{line}, {line}"),
            vec![format!("-{MARGIN}:deep + {MARGIN}"); 3].join(", "),
            format!("-{MARGIN}:, -{MARGIN}:"),
        );
        let constants = if self.is_integer() { "mask = 1023" } else { "half = 0.5, fourth = 0.25, eighth = 0.125" };
        let index_kind = if self.one_in(6) { 8 } else { 4 };
        let common = format!(
            "integer :: n, m, l, top, deep\n{kind} :: c({square}), w({square}), r({square}), x({line}), y({line}), z({line}), u({cube}), v({cube}), out(8)\n"
        );
        // Threads that each copy a strided array in and out would race.
        let is_copied_by_team = self.may_copy_arguments && self.lines.iter().any(|line| line.starts_with("!$omp"));
        let strided = if is_copied_by_team { "a, b" } else { "a(top + 12:-12:-1, :), b" };
        let (views, set_up, actuals) = match self.random.u32(..8) {
            0 => (format!("{kind} :: a({open}), b({open})"), String::new(), self.pick(&["a, b", "a, b", strided])),
            1 => {
                let second =
                    if self.is_parallel { "b0" } else { self.pick(&["b0", "b0", "a0", "a0(:, top + 12:-12:-1)"]) };
                (
                    format!("{kind}, target :: a0({square}), b0({square})\n{kind}, pointer :: a(:, :), b(:, :)"),
                    format!("a => a0\nb({open}) => {second}\n"),
                    "a, b",
                )
            }
            _ => (format!("{kind} :: a({square}), b({square})"), String::new(), "a, b"),
        };
        let dummies = if set_up.is_empty() { ARGUMENTS.into() } else { ARGUMENTS.replace("a, b", "a0, b0") };
        let (actuals, body) = (ARGUMENTS.replace("a, b", actuals), self.lines.join("\n"));
        let automatic = format!("{kind} :: e({line}), h({line}), f({square}), g({square})");
        let (automatic, helpers) = (if self.is_for_host { &automatic } else { "" }, self.helpers.join("\n"));
        format!(
            "module helpers_{number}\nimplicit none\n{kind}, parameter :: {constants}\n\
             integer, parameter :: index_kind = {index_kind}\n{kind} :: shift\ncontains\n{helpers}\nend module\n\
             subroutine nest_{number}({ARGUMENTS})\nuse helpers_{number}\nimplicit none\n\
             {common}{kind} :: a({square}), b({square})\ncall loops({actuals})\ncontains\n\
             subroutine loops({dummies})\n{common}{views}\n{automatic}\n{kind} :: s, t\ninteger :: total\n\
             integer(index_kind) :: i, j, k, p, step\n{set_up}s = 1\nt = 2\ntotal = 0\n{body}\nout(1) = total\n\
             end subroutine\nend subroutine\n\n"
        )
    }
}
