//! Nests of the shapes that the optimiser looks for, disturbed so that they fall on both sides of what is legal.

use crate::nest::{ELEMENTS, Writer};

/// What a team does beside its sweeps. With most, the result depends on how many threads it has.
#[derive(Clone, Copy)]
struct TeamQuirk {
    clauses: &'static str,
    at_start: &'static str,
    in_each_step: &'static str,
    /// To each value that a sweep stores.
    addend: &'static str,
}

const PLAIN_TEAM: TeamQuirk = TeamQuirk { clauses: "", at_start: "", in_each_step: "", addend: "" };
const TEAM_QUIRKS: [TeamQuirk; 8] = [
    PLAIN_TEAM,
    PLAIN_TEAM,
    TeamQuirk { clauses: "reduction(+:total)", at_start: "total = total + 1", ..PLAIN_TEAM },
    TeamQuirk { clauses: "reduction(+:total)", in_each_step: "total = total + 2", ..PLAIN_TEAM },
    TeamQuirk { clauses: "reduction(+:total)", at_start: "!$omp single\ntotal = 5\n!$omp end single", ..PLAIN_TEAM },
    TeamQuirk { clauses: "firstprivate(t)", at_start: "t = t + 1", addend: " + t", ..PLAIN_TEAM },
    TeamQuirk {
        clauses: "firstprivate(t)",
        at_start: "!$omp master\nt = 3\n!$omp end master",
        addend: " + t",
        ..PLAIN_TEAM
    },
    TeamQuirk {
        clauses: "private(t)",
        at_start: "t = 1",
        in_each_step: "!$omp master\nt = 0\n!$omp end master",
        addend: " + t",
    },
];

impl Writer {
    fn either_way(&mut self, array: &str, one: &str, other: &str) -> String {
        let (one, other) = (self.near(one, 8), self.near(other, 8));
        if self.one_in(3) { format!("{array}({other}, {one})") } else { format!("{array}({one}, {other})") }
    }

    /// The range of a loop, which may be cut by the index of one around it.
    fn open_inside(&mut self, index: &str, extent: &str, outer: &[&str]) -> bool {
        let cut = (!outer.is_empty() && self.one_in(5)).then(|| self.pick(outer));
        let (lower, upper) = match cut.map(|outer| self.near(outer, 2)) {
            Some(cut) if self.one_in(2) => (cut, extent.into()),
            Some(cut) => ("1".into(), cut),
            None => (self.near("3", 2), extent.to_string()),
        };
        self.open_loop(index, &lower, &upper);
        cut.is_none()
    }

    pub fn product(&mut self) {
        let is_batched = self.one_in(6);
        (self.has_cubes, self.largest_extent) = (is_batched, if is_batched { 33 } else { 97 });
        let mut order = [("j", "m"), ("i", "n"), ("k", "l")];
        let has_scalar = self.one_in(3);
        let shuffled = if has_scalar { 2 } else { 3 };
        self.random.shuffle(&mut order[..shuffled]);
        let is_parallel = (is_batched || order[0].0 != "k") && self.one_in(2);
        let result =
            if is_batched { "u(i, j, p)".to_string() } else { self.pick(&["a(i, j)", "a(i, j)", "a(j, i)"]).into() };
        // With integers an operand can be the result itself, or a pointer to it.
        let sources: &[&str] = if !self.is_integer() {
            &["r"]
        } else if is_parallel {
            &["b", "r"]
        } else {
            &["a", "b", "b", "r"]
        };
        let (weights, values) = (if self.is_integer() { self.pick(sources) } else { "w" }, self.pick(sources));
        let (mut left, mut right) = (["i", "k"], ["k", "j"]);
        if self.one_in(2) {
            std::mem::swap(&mut left, &mut right);
        }
        let (weight, value) = (self.either_way(weights, left[0], left[1]), self.either_way(values, right[0], right[1]));
        if is_parallel {
            let collapse = if (is_batched && order[0].0 != "k" || !is_batched && order[1].0 != "k") && self.one_in(2) {
                2
            } else {
                1
            };
            self.parallel_do(collapse, "private(s)");
        }
        if is_batched {
            self.line("do p = 1, min(n, 3)");
        }
        let has_ends = order[2].0 == "k" && (has_scalar || self.one_in(2));
        for (depth, (index, extent)) in order.into_iter().enumerate() {
            if depth == 2 && has_ends {
                let start = self.blend(std::slice::from_ref(&result));
                self.line(format!("{} = {start}", if has_scalar { "s" } else { &result }));
            }
            // Collapsed loops with a step must be rectangular.
            let outer: Vec<_> = order[..depth]
                .iter()
                .map(|outer| outer.0)
                .filter(|_| depth == 2 || !self.lines[0].contains("collapse(2)"))
                .collect();
            self.open_inside(index, extent, &outer);
        }
        let step = self.accumulation(if has_scalar { "s" } else { &result }, &weight, &value);
        self.line(step);
        if !is_batched && self.one_in(6) {
            let second = self.accumulation("c(i, j)", "w(k, j)", "r(i, k)");
            self.line(second);
        }
        self.end_loops(1);
        if has_ends {
            let finish = self.blend(&[if has_scalar { "s".into() } else { result.clone() }, "r(i, j)".into()]);
            let target = if !is_parallel && self.one_in(4) { "a(j, i)" } else { &result };
            self.line(format!("{target} = {finish}"));
        }
        self.end_loops(2 + usize::from(is_batched));
    }

    /// Stencils, in a time loop or one after another.
    pub fn sweeps(&mut self) {
        let rank = self.pick(&[1, 2, 2, 2, 3]);
        (self.has_cubes, self.largest_extent) = (rank == 3, [131, 97, 25][rank - 1]);
        let (arrays, indices) = ([&["x", "y"][..], &["a", "b", "c"], &["u", "v"]][rank - 1], &["i", "j", "k"][..rank]);
        let has_time = !self.one_in(4);
        let directive = if has_time { self.pick(&["", "", "!$omp parallel do", "!$omp do", "!$omp do"]) } else { "" };
        self.is_parallel = !directive.is_empty();
        let quirk = if directive == "!$omp do" { self.pick(&TEAM_QUIRKS) } else { PLAIN_TEAM };
        if directive == "!$omp do" {
            self.line(format!("!$omp parallel {}", quirk.clauses));
            self.line(quirk.at_start);
        }
        if has_time {
            let steps = self.pick(&["5", "19", "min(l, 35)"]);
            self.open_loop("step", "1", steps);
            self.line(quirk.in_each_step);
        }
        for _ in 0..self.random.u32(1..=2) + u32::from(!has_time) {
            let target = self.pick(arrays);
            let others: Vec<_> = arrays.iter().copied().filter(|&array| array != target).collect();
            let mut terms = vec![format!("{target}({})", indices.join(", "))];
            for _ in 0..self.random.u32(1..=3) {
                let array = if !self.is_parallel && self.one_in(8) { target } else { self.pick(&others) };
                let mut subscripts: Vec<_> = indices.iter().map(|index| self.near(index, 2)).collect();
                if self.one_in(25) {
                    subscripts[0] = "n + 1 - i".into();
                }
                terms.push(format!("{array}({})", subscripts.join(", ")));
            }
            let assignment = format!("{} = {}", terms[0], self.blend(&terms)) + quirk.addend;
            if rank == 2 && directive != "!$omp do" && self.one_in(5) {
                let edge = self.pick(&["(1, 1:m) = x(1:m)", "(1:n, 1) = y(1:n)", "(1:n, 0) = c(1:n, m)"]);
                self.line(format!("{target}{edge}"));
            }
            if self.is_parallel {
                let collapse = self.random.usize(1..=rank);
                self.line(format!("{directive} collapse({collapse})"));
            }
            for (index, extent) in indices.iter().zip(["n", "m", "l"]).rev() {
                let (lower, upper) = (self.near("1", 3), self.near(extent, 3));
                if self.one_in(3) {
                    self.open_loop(index, &lower, &upper)
                } else {
                    self.line(format!("do {index} = {lower}, {upper}"))
                }
            }
            self.line(assignment);
            self.end_loops(rank);
        }
        self.end_loops(has_time.into());
        if directive == "!$omp do" {
            self.line("!$omp end parallel");
        }
    }

    /// Eliminations and triangular solves. Only integers can multiply the array by itself exactly.
    pub fn factorisation(&mut self) {
        self.element = &ELEMENTS[self.random.usize(..2)];
        let is_parallel = self.one_in(3);
        let rarity = if is_parallel { u32::MAX } else { 7 };
        self.line("do k = 1, n - 1");
        if !self.one_in(4) {
            let scaling = self.pick(&[
                "a(k + 1:n, k) = iand(a(k + 1:n, k) + a(k, k), mask)",
                "a(k, k + 1:n) = ieor(a(k, k + 1:n), a(k, k))",
            ]);
            self.line(scaling);
        }
        if is_parallel {
            self.is_parallel = true;
            self.line("!$omp parallel do");
        }
        let (columns, is_solve) = (self.near("k + 1", rarity), self.one_in(4));
        self.line(if is_solve { "do j = 1, m".into() } else { format!("do j = {columns}, n") });
        let rows = if !is_solve && self.one_in(4) { "j".into() } else { self.near("k + 1", rarity) };
        self.line(format!("do i = {rows}, n"));
        let left =
            format!("{}({}, {})", if is_solve { "r" } else { "a" }, self.near("i", rarity), self.near("k", rarity));
        let right = if rows == "j" {
            "a(j, k)".into()
        } else {
            format!("a({}, {})", self.near("k", rarity), self.near("j", rarity))
        };
        let step = self.accumulation("a(i, j)", &left, &right);
        self.line(step);
        self.end_loops(3);
    }

    /// Sums and recurrences in the inner loops of one or two outer ones.
    pub fn recurrence(&mut self) {
        self.element = &ELEMENTS[self.pick(&[2, 3, 3, 4])];
        let shape = self.random.u32(..4);
        if shape != 3 && self.one_in(2) {
            self.parallel_do(1, "private(s)");
        }
        self.open_loop("j", "1", "m");
        match shape {
            0 => {
                self.largest_extent = 65;
                self.open_loop("i", "1", "n");
                let (start, step) =
                    (self.pick(&["s = 0", "s = b(i, j)"]), self.accumulation("s", "w(p, k)", "r(i + p, j + k)"));
                let finish = self.pick(&["a(i, j) = s", "a(j, i) = s", "if (real(s) > 0) a(i, j) = s"]);
                self.lines.extend(
                    [start, "do k = -1, 1", "do p = -mod(l, 6), 4", &step, "end do", "end do", finish, "end do"]
                        .map(String::from),
                );
            }
            1 => {
                let (total, value) = (self.pick(&["s", "x(j)"]), self.either_way("r", "i", "j"));
                self.line(format!("{total} = y(j)"));
                self.open_inside("i", "n", &["j"]);
                let step = self.accumulation(total, "z(i)", &value);
                self.line(step);
                if !self.is_parallel && self.one_in(2) {
                    let other = self.near("i", 2);
                    let step = self.accumulation(&format!("y({other})"), "z(j)", &value);
                    self.line(step);
                }
                self.end_loops(1);
                self.line(format!("c(j, 1) = {total}"));
            }
            _ => {
                self.line("do i = 1, n");
                let mut terms = vec!["a(i - 1, j)".to_string(), "r(i, j)".into()];
                if shape == 3 {
                    terms.extend(["j - 1", "j + 1"].map(|column| format!("a({}, {column})", self.near("i", 2))));
                }
                let value = self.blend(&terms);
                self.line(format!("a(i, j) = {value}"));
                self.end_loops(1);
            }
        }
        self.end_loops(1);
    }

    /// An inner loop whose length depends on the data.
    pub fn search(&mut self) {
        self.element = &ELEMENTS[self.random.usize(2..5)];
        if self.one_in(2) {
            let collapse = self.random.usize(1..=2);
            self.parallel_do(collapse, "private(s, t, p)");
        }
        self.open_loop("j", "1", "m");
        self.open_loop("i", "1", "n");
        let inner: &[&str] = self.pick(&[
            &["p = 0", "do while (p < 12 .and. real(s) < 9)", "s = 2*s + t", "p = p + 1", "end do"][..],
            &[
                "do p = 1, 9",
                "if (real(s) > 20) exit",
                "if (real(s) < 0) then",
                "s = t - 2*s",
                "cycle",
                "end if",
                "s = s + s",
                "end do",
            ],
            &["do p = 1, 4", "t = int(real(s))", "if (real(t) == 0) exit", "s = s/real(t) + half", "end do"],
            &["do p = 1, mod(i + j, 5)", "s = half*s + t", "end do"],
            &["p = 3", "if (real(t) > 0) then", "do k = 1, mod(l, 4)", "s = half*s - t", "end do", "p = k", "end if"],
        ]);
        let finish = self.pick(&["a(i, j) = s + p", "if (p > 2) a(i, j) = s + c(j, i)"]);
        self.lines.extend([&["s = b(i, j)", "t = r(i, j)"], inner, &[finish]].concat().into_iter().map(String::from));
        self.end_loops(2);
    }
}
