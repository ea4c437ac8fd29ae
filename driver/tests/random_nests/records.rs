//! Loops over cells that each hold a few numbers side by side.

use crate::nest::{ELEMENTS, Writer};

impl Writer {
    /// In the nest's own arrays, or in a callee's views whose columns are as long as a record or a little longer.
    pub fn cells(&mut self) {
        self.element = &ELEMENTS[self.pick(&[2, 3, 3])];
        let fields = self.pick(&[2, 3, 5, 5, 5, 6, 7, 9, 11]);
        let (has_views, is_flat) = (!self.one_in(3), self.one_in(3));
        self.line("do j = 1, min(m, 3)");
        let start = self.lines.len();
        if is_flat {
            self.short_loop_in_cells(fields)
        } else {
            self.fields_in_cells(fields)
        }
        if has_views {
            let rows = self.pick(&["rows", "rows", "FIELDS"]).replace("FIELDS", &fields.to_string());
            let (kind, body) = (self.element.declaration, self.lines.split_off(start).join("\n"));
            self.helpers.push(format!(
                "subroutine on_cells(n, rows, j, a, b, c, x, y, z, out, s, t)\ninteger :: n, rows\n\
                 integer(index_kind) :: i, j, k\n{kind}, dimension({rows}, -2:*) :: a, b, c\n\
                 {kind} :: x(-12:*), y(-12:*), z(-12:*), out(8), s, t\n{body}\nend subroutine"
            ));
            self.line(format!("call on_cells(n, {fields} + mod(l, 4)/3, j, c, r, w, x, y, z, out, s, t)"));
        }
        self.end_loops(1);
    }

    fn open_cells(&mut self) {
        let control = self.pick(&["1, n", "1, n", "1, n", "n, 1, -1", "j, n - 1", "1, 11"]);
        self.line(format!("do i = {control}"));
    }

    fn fields_in_cells(&mut self, fields: i32) {
        self.open_cells();
        let start = self.pick(&["s = half*y(i)", "s = b(1, i)", "s = 1/(1 + abs(b(2, i + 1)))", "s = fourth*a(1, i)"]);
        self.line(start);
        let mut rows: Vec<_> = (1..=fields).filter(|_| !self.one_in(8)).collect();
        if self.one_in(2) {
            self.random.shuffle(&mut rows);
        }
        let (reads_own, stray) = (self.one_in(2), self.random.i32(1..4 * fields));
        let cell = self.pick(&["i - 1", "i + 1", "i + 1", "n + 1 - i", "1 + int(abs(z(i)))"]);
        for row in rows {
            let other = self.random.i32(1..=fields);
            let own = match (row == stray, reads_own) {
                (true, _) => {
                    format!("a({}, {})", self.pick(&["1", "2", "min(j, 2)"]), self.pick(&["i", "i - 1", "i + 2"]))
                }
                (false, true) => format!("a({}, i)", self.pick(&[row, row, other])),
                (false, false) => "y(i + 1)".into(),
            };
            self.line(format!(
                "t = half*(s - fourth*b({row}, {cell})) + eighth*max(b({other}, i), half*y(i)) - fourth*abs(s - z(i))\n\
                 a({row}, i) = half*{own} + fourth*(t - eighth*(s + half*t)) - eighth*min(abs(t + half*s), 1 + abs(s))"
            ));
        }
        let last = self.pick(&["", "", "", "x(i) = half*x(i) + s", "x(i) = s", "y(i) = half*s", "out(2) = out(2) + s"]);
        self.line(last);
        self.end_loops(1);
        let after = self.pick(&["", "", "out(3) = i", "out(3) = i", "out(4) = t"]);
        self.line(after);
    }

    fn short_loop_in_cells(&mut self, fields: i32) {
        self.open_cells();
        let (first, last) = self.pick(&[(1, fields), (1, fields), (1, fields), (2, fields), (1, fields - 1)]);
        let own = match self.random.u32(..8) {
            0 => "a(k, i - 1)",
            1 if first > 1 => "a(k - 1, i)",
            2 => "a(1, i)",
            _ => "a(k, i)",
        };
        let other = self.pick(&["c(k, i)", "c(k, i)", "y(j)", "half", "b(k, i + 2)", "y(i)", "y(k)", "k", "b(k, j)"]);
        self.line(format!("do k = {first}, {last}\ns = b(k, i - 1) - half*b(k, i + 1)"));
        self.line(format!("a(k, i) = half*{own} + fourth*s - eighth*{other}"));
        self.end_loops(2);
        let after = self.pick(&["", "", "", "out(3) = i", "out(4) = s"]);
        self.line(after);
    }
}
