//! Loops over columns, whose bodies are recurrences through work arrays. Some columns depend on their neighbours.

use crate::nest::{ELEMENTS, Writer};

impl Writer {
    /// A value that costs a division, and stays bounded.
    pub fn damped(&mut self, terms: &[String]) -> String {
        let divisor = self.pick(terms);
        format!("({})/(1 + abs({divisor}))", self.blend(terms))
    }

    pub fn columns(&mut self) {
        self.element = &ELEMENTS[self.pick(&[2, 3, 3])];
        (self.largest_extent, self.is_for_host) = (97, true);
        let (is_parallel, is_called, lie_side_by_side) = (self.one_in(2), self.one_in(3), !self.one_in(3));
        // The caller sees what is left in `x` and `y`.
        let [upper, lower] = if is_parallel || self.one_in(2) { ["e", "h"] } else { ["x", "y"] };
        let at = |array: &str, column: &str, level: &str| match lie_side_by_side {
            true => format!("{array}({column}, {level})"),
            false => format!("{array}({level}, {column})"),
        };
        let rarity = if is_parallel { u32::MAX } else { 12 };
        self.line("e = 1\nh = 2");
        if is_parallel {
            let clauses = self.pick(&["private(s, t, e, h)", "private(s, t) firstprivate(e, h)"]);
            self.parallel_do(1, clauses);
        }
        self.open_loop("i", "1", "n");
        let start = self.lines.len();
        let is_guarded = self.one_in(4);
        if is_guarded {
            self.line(format!("if ({} > 0) then", at("r", "i", "0")));
        }
        if !self.one_in(rarity) {
            self.line(format!("s = {}\n{upper}(0) = s\n{lower}(0) = 1", at("b", "i", "0")));
        }
        let levels = self.pick(&["m", "m", "m", "17", "min(m, i)"]);
        self.line(format!("do k = 1, {levels}"));
        let (neighbour, below) = (self.near("i", rarity), self.near("k - 1", rarity));
        let terms = [at("a", &neighbour, "k"), format!("{upper}({below})"), "s".into(), at("r", "i", "k")];
        let value = self.damped(&terms);
        self.line(format!("t = {value}\n{upper}(k) = t"));
        let second = self.blend(&["t".into(), format!("{lower}(k - 1)")]);
        let sometimes = format!("if (t > 1) {lower}(k) = {second}");
        let always = format!("if (t > 1) then\n{lower}(k) = {second}\nelse\n{lower}(k) = sqrt(abs(s))\nend if");
        let chosen =
            if self.one_in(rarity) { sometimes } else { self.pick(&[always, format!("{lower}(k) = {second}")]) };
        self.line(chosen);
        let carried = self.pick(&["", "s = half*s + t", "if (t > s) s = t - 1", "if (int(t) /= 0) s = half*s/int(t)"]);
        self.line(carried);
        self.end_loops(1);
        self.line(format!("do k = {levels}, 1, -1"));
        let value = self.blend(&[format!("{upper}(k)"), at("a", "i", "k + 1"), format!("{lower}(k - 1)")]);
        self.line(format!("{} = {value}", at("a", "i", "k")));
        self.end_loops(1);
        let in_order = ["out(2) = half*out(2) + s", "total = total + 1", "if (s > out(3)) out(3) = s"];
        let finish = if is_parallel || self.one_in(2) { "z(i) = s" } else { self.pick(&in_order) };
        self.line(finish);
        if is_guarded {
            self.line("end if");
        }
        if is_called {
            self.move_to_helper(start, "i", if is_parallel { "e, h" } else { "" });
        }
        self.end_loops(1);
        if !is_parallel && self.one_in(2) {
            self.line("out(4) = e(3) + h(5)\nout(5) = s");
        }
    }

    /// Elimination in place, on columns that lie apart and may have several fields. Some leave elements untouched.
    pub fn banded_solver(&mut self) {
        self.element = &ELEMENTS[self.pick(&[2, 3, 3])];
        let (has_fields, is_parallel) = (self.one_in(2), self.one_in(2));
        (self.largest_extent, self.is_for_host, self.has_cubes) = (if has_fields { 33 } else { 97 }, true, has_fields);
        let (lie_along_rows, fields) = (self.one_in(2), self.pick(&["1, 3", "1, 2", "3, 1, -1", "1, 3, 2"]));
        let at = |level: &str| match (has_fields, lie_along_rows) {
            (false, _) => format!("a({level}, i)"),
            (true, false) => format!("u(p, i, {level})"),
            (true, true) => format!("u(p, {level}, i)"),
        };
        let each = |line: String| if has_fields { format!("do p = {fields}\n{line}\nend do") } else { line };
        let last = self.pick(&["m", "m", "int(abs(w(1, 1))*4) + l"]);
        self.line("e = 1");
        if is_parallel {
            self.parallel_do(1, "private(s, t, e, j, p)");
        }
        self.open_loop("i", "1", "n");
        self.line(format!("e(0) = b(i, 0)\ndo k = 1, {last}\nj = k + 1"));
        let pivot = self.damped(&["e(k - 1)".into(), "r(i, k)".into()]);
        self.line(format!("s = {pivot}\ne(k) = s\nt = 1/(2 + abs(s))"));
        let guard = if self.one_in(8) { "if (s > half) " } else { "" };
        self.line(each(format!("{guard}{0} = ({0} + s)/(2 + abs(t))", at("k"))));
        for level in &["j", "j + 1"][..self.pick(&[1, 2, 2])] {
            let value = self.blend(&[at(level), at("k"), "t".into()]);
            self.line(each(format!("{} = {value}", at(level))));
        }
        self.end_loops(1);
        self.line(format!("do k = {last}, 1, -1"));
        let above = self.near("k + 1", 6);
        let value = self.blend(&[at("k"), at(&above), "e(k)".into()]);
        self.line(each(format!("{} = {value}", at("k"))));
        self.end_loops(2);
    }

    /// Sums over rows of different lengths.
    pub fn ragged_rows(&mut self) {
        self.element = &ELEMENTS[self.pick(&[2, 3, 3])];
        let is_parallel = self.one_in(2);
        if is_parallel {
            self.parallel_do(1, "private(s, p)");
        }
        self.open_loop("j", "1", "m");
        let (first, last) = (self.pick(&["1", "int(abs(r(0, j))*3)"]), self.pick(&["n - mod(j*j, 7)", "n - p"]));
        let sources: &[&str] = if is_parallel { &["y"] } else { &["y", "y", "y", "x"] };
        let (source, start) = (self.pick(sources), if !is_parallel && self.one_in(8) { "half*s" } else { "y(j)" });
        self.line(format!("p = int(abs(r(1, j))*5)\ns = {start}\ndo k = {first}, {last}"));
        self.line(format!("s = s + w(k, j)*{source}(mod(k*7, top) + 1)"));
        self.end_loops(1);
        let finish = self.pick(&["x(j) = s/256", "x(j) = (s + k)/512", "if (s > 0) x(j) = s/256"]);
        self.line(finish);
        self.end_loops(1);
    }
}
