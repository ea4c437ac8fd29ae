//! Innermost loops that branch, call, search, or choose their subscripts.

use crate::nest::{ELEMENTS, Writer};

/// `KIND` is the type of the elements. Each is called as the statement beside it does.
const CALLEES: [(&str, &str); 7] = [
    (
        "t = limited(s, b(i - 1, j))",
        "function limited(one, other)\nKIND :: limited, one, other\nlimited = 0\nif (one*other <= 0) return\n\
         limited = sign(min(abs(one), abs(other)), one)\nend function",
    ),
    (
        "call ordered(s, t)",
        "subroutine ordered(one, other)\nKIND :: one, other, kept\nif (one > other) then\nkept = one\none = other\n\
         other = kept\nend if\nend subroutine",
    ),
    (
        "call halved(a(i, j), t)",
        "subroutine halved(value, result)\nKIND, value :: value\nKIND, intent(out) :: result\nvalue = half*value\n\
         result = value\nend subroutine",
    ),
    (
        "call spanned(r(i, j), 3, t)",
        "subroutine spanned(row, count, result)\ninteger :: count, i\nKIND :: row(0:count), result\nresult = 0\n\
         do i = 0, count\nresult = half*result + row(i)\nend do\nend subroutine",
    ),
    (
        "t = ends(r(i, j + 2:j - 2:-2))",
        "function ends(row)\nKIND :: ends, row(:)\nends = row(1) - half*row(size(row))\nend function",
    ),
    (
        "t = shifted(s) - shifted(t, r(j, i))",
        "function shifted(value, by)\nKIND :: shifted, value\nKIND, optional :: by\nshifted = half*value\n\
         if (present(by)) shifted = shifted + by\nend function",
    ),
    (
        "call replaced((c(i, j)), c(i, j), t)",
        "subroutine replaced(old, new, result)\nKIND :: old, new, result\nnew = half*old + 1\nresult = old - new\n\
         end subroutine",
    ),
];
const BRANCHES: [&str; 5] = [
    "if (s > 0) then\nt = sqrt(s)/(1 + abs(t))\nelse\nt = sqrt(1 - s)/(2 + abs(s))\nend if",
    "if (s > t) then\nt = s/2/abs(s - t)\nt = min(t, half)\nend if",
    "if (int(t) /= 0) s = s/int(t)",
    "c(i, j) = s\nif (t > half) c(i, j) = s/t",
    "if (s < -half) cycle",
];
/// Each touches what other iterations do, and all but the extremes depend on their order.
const UPDATES: [&str; 9] = [
    "out(6) = max(out(6), 1 + abs(t))",
    "y(j) = min(y(j), 1 + abs(t))",
    "out(2) = out(2) + t",
    "if (t < out(3)) out(3) = t",
    "if (t > out(4)) then\nout(4) = t\ntotal = i\nend if",
    "p = 1 + int(abs(r(i, j))*2)\nx(p) = half*x(p) + t",
    "y(j) = half*y(j) + t",
    "b(i + 2, j) = half*t",
    "if (t > 1) total = total + 1",
];

impl Writer {
    /// A declared sum of powers of two, which is exact in any order, beside extremes.
    pub fn norms(&mut self) {
        self.element = &ELEMENTS[self.pick(&[2, 3, 3])];
        let extreme = self.pick(&["max", "min"]);
        let clauses = format!("reduction(+: s) reduction({extreme}: t)");
        let is_parallel = self.one_in(2);
        if is_parallel {
            self.parallel_do(1, &clauses);
        }
        self.line("do j = 1, m");
        self.line(if is_parallel { String::new() } else { format!("!$omp simd {clauses}") });
        self.open_loop("i", "1", "n");
        let sum =
            self.pick(&["s = s + w(i, j)", "s = s - w(i, j) + z(i)", "s = z(j) + s", "if (a(i, j) > 0) s = s + z(i)"]);
        let rest = self.pick(&["", "r(i, j) = 1/(1 + abs(b(i, j)))", "s = s + half*w(i + 1, j)"]);
        self.line(format!("{sum}\nt = {extreme}(t, 1 + abs(a(i, j)), 2 + abs(b(i, j)))\n{rest}"));
        self.end_loops(2);
        self.line("out(2) = s\nout(3) = t");
    }

    /// Light complex arithmetic along rows. One factor of each product is made of powers of two, and so is exact.
    pub fn complex_rows(&mut self) {
        self.element = &ELEMENTS[4];
        self.line("do j = 1, m");
        self.open_loop("i", "1", "n");
        let (own, other) = (self.near("i", 6), self.near("i", 2));
        let value = self.pick(&[
            "b(i, j) - a(i, j)",
            "conjg(b(i, j))",
            "-b(i, j)",
            "z(i)**2",
            "cmplx(aimag(b(i, j)), real(x(i)), 8)",
        ]);
        let factor = self.pick(&["w(i, j)", "z(j)", "conjg(z(i))", "real(w(i, j))"]);
        let carried = self.pick(&["", "", "", "t = half*t + s", "r(i, j) = (s + y(j)) + x(i)"]);
        self.line(format!("s = {value}\n{carried}"));
        self.line(format!("a({own}, j) = (eighth*({factor})*s) + (fourth*c({other}, j - 1))"));
        self.end_loops(2);
        let finish = self.pick(&["out(2) = t", "out(2) = t", "out(2) = t + s"]);
        self.line(finish);
    }

    /// Short loops that are written out, some with a row that is out of step or that feeds the next.
    pub fn written_out(&mut self) {
        self.element = &ELEMENTS[self.pick(&[2, 3, 3])];
        let is_in_loop = self.one_in(2);
        self.line(if is_in_loop { "do j = 1, m\nx(1:n) = half*x(1:n)" } else { "j = 1" });
        for _ in 0..4 {
            let (first, count, odd) = (self.random.i32(-4..0), self.random.i32(4..9), self.random.i32(-4..30));
            let (other, lag) = (self.pick(&["a", "b", "b", "c", "r"]), self.pick(&[0, 0, 0, 1, -1]));
            let factor = self.pick(&["w(1, j)", "z(j)", "w(ROW, 0)", "half"]);
            let last = self.pick(&["y(j)", "y(ROW)", "y(ROW)", "a(0, j)", "c(j, ROW)"]);
            for row in first..first + count {
                let near = row + lag + i32::from(row == odd);
                let text = format!("a(ROW, j) = half*a(ROW, j) - fourth*{factor}*{other}({near}, j) + eighth*{last}");
                self.line(text.replace("ROW", &row.to_string()));
            }
        }
        self.end_loops(is_in_loop.into());
    }

    /// Draws numbers from a sequence that is congruential or nearly so, and perhaps rejects some.
    pub fn sampling(&mut self) {
        self.element = &ELEMENTS[self.pick(&[2, 3, 3])];
        let mask = self.pick(&["65535", "65535", "2147483647", "-1", "65534"]);
        self.line("p = 70001 - 9*l*m\ndo j = 1, m");
        self.open_loop("i", "1", "n");
        for _ in 0..self.random.u32(1..3) {
            let step = self.pick(&["p*69069 + 1", "p*(2*j + 1103515245)", "l - 5*(p + 3)", "p*25173 + l", "p*5 + i"]);
            let (draw, read) = (format!("p = iand({step}, int({mask}, kind(p)))"), "s = iand(p, 255_index_kind)/128.0");
            let guard = self.pick(&["", "", "", "", "", "if (b(i, j) > 0) "]);
            let lines =
                if self.one_in(3) { format!("{read}\n{guard}{draw}") } else { format!("{guard}{draw}\n{read}") };
            self.line(lines + "\na(i, j) = half*a(i, j) + s");
        }
        if !self.one_in(3) {
            let (start, end) = self.pick(&[("if (s > half) then", "end if"), ("if (s < b(i, j)) cycle", "")]);
            let [one, other] = [0, 1].map(|_| self.pick(&UPDATES).replace("p ", "k ").replace("(p)", "(k)"));
            self.line(format!("{start}\nt = sqrt(s)/(1 + abs(b(i, j)))\n{one}\n{other}\n{end}"));
        }
        self.end_loops(2);
        self.line("out(5) = mod(p, 1000_index_kind)");
    }

    /// Light bodies that find an extreme, or where it is.
    pub fn extremes(&mut self) {
        self.element = &ELEMENTS[self.pick(&[2, 3, 3])];
        self.line("do j = 1, m");
        if self.one_in(4) {
            let (name, options) =
                (self.pick(&["maxloc", "minloc"]), self.pick(&["", "", ", back=.true.", ", b(1:n, j) > 0"]));
            self.line(format!("total = total + {name}(w(1:n, j), 1{options})\ny(j) = norm2(a(1:n, j))"));
            return self.end_loops(1);
        }
        self.open_loop("i", "1", "n");
        let store =
            self.pick(&["", "a(i, j) = s", "a(i, j) = s", "a(i, j) = half*a(i, j) + s", "if (s > 0) r(i, j) = s"]);
        let update = self.pick(&[
            "t = max(t, 1 + abs(s))",
            "out(2) = min(out(2), 1 + abs(s))",
            "x(j) = max(x(j), 1 + abs(s))",
            "a(1, j) = max(a(1, j), 1 + abs(s))",
            "if (s > t) t = s",
            "if (s < out(3) .or. out(3) == 0) then\nout(3) = s\ntotal = i\nend if",
        ]);
        self.line(format!("s = half*b(i - 1, j) - fourth*b(i + 1, j)\n{store}\n{update}"));
        self.end_loops(2);
        self.line("out(4) = t");
    }

    pub fn busy_body(&mut self) {
        self.element = &ELEMENTS[self.pick(&[2, 3, 3])];
        let is_parallel = self.one_in(3);
        if is_parallel {
            self.parallel_do(1, "private(s, t, k, p)");
        }
        self.open_loop("j", "1", "m");
        let upper = self.pick(&["n", "n", "n", "n", "5", "9"]);
        self.open_loop("i", "1", upper);
        let first = if self.one_in(3) { self.upwind() } else { "b(i, j)".into() };
        let value = self.damped(&[first, "a(i, j)".into(), "r(i, j)".into()]);
        self.line(format!("s = {value}\nt = r(i + 1, j)"));
        let mut callees = CALLEES.to_vec();
        self.random.shuffle(&mut callees);
        for _ in 0..self.random.u32(..4) {
            if self.one_in(2) {
                let branch = self.pick(&BRANCHES);
                self.line(branch);
            } else if let Some((call, callee)) = callees.pop() {
                self.line(call);
                self.helpers.push(callee.replace("KIND", self.element.declaration));
            }
        }
        self.line("a(i, j) = half*s + fourth*t");
        for _ in 0..if is_parallel { 0 } else { self.random.u32(..3) } {
            let update = self.pick(&UPDATES);
            self.line(update);
        }
        self.end_loops(2);
    }

    /// Sets subscripts by the sign of a flow, and returns a value that is read with them.
    fn upwind(&mut self) -> String {
        // The first keeps its sign for many iterations.
        let flow = self.pick(&["y(j) + z(i/16)", "r(i, j)", "a(i - 1, j)"]);
        let far = self.pick(&["i + 1", "min(i + 2, n)", "max(i - 2, 3)"]);
        self.line(format!("if ({flow} > 0) then\nk = i - 1\np = i - 2\nelse\nk = i\np = {far}\nend if"));
        format!("(b(k, j) - {}(p, j))", self.pick(&["b", "b", "r", "a"]))
    }
}
