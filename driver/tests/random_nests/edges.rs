//! Loops that treat their first and last iterations apart.

use crate::nest::Writer;

/// Each sets `k` to a subscript near `i`, or at the other end.
const NEIGHBOURS: [&str; 12] = [
    "k = mod(i, int(n, index_kind)) + 1",
    "k = modulo(i - 2, int(n, index_kind)) + 1",
    "k = mod(i + l, int(m + 3, index_kind)) + 1",
    "k = mod(n - i, int(n, index_kind)) + 1",
    "k = i + 1\nif (k > n) k = 1",
    "k = i - 2\nif (k < 1) k = k + n",
    "k = min(i + 2, int(n, index_kind))",
    "k = max(i - 1, 1_index_kind)",
    "k = max(min(n - i, int(l, index_kind)), 2_index_kind)",
    "k = merge(1_index_kind, i + 1, i == n)",
    "if (i == 1) then\nk = n\nelse\nk = i - 1\nend if",
    "k = i\nif (i >= l .and. i /= j) k = j",
];
/// How each starts, and how it ends an iteration.
const WHILE_LOOPS: [(&str, &str); 6] = [
    ("i = 1\ndo while (i <= n)", "i = i + 1"),
    ("i = j\ndo while (i < n)", "i = i + 3"),
    ("i = n\ndo while (i > 1)", "i = i - 1"),
    ("i = n\ndo\nif (i < j) exit", "i = i - 2"),
    ("i = 1\np = n\ndo while (i <= p)", "p = p - 1\ni = i + 1"),
    ("i = 1\ndo while (i <= n)", "if (i == l) i = i + 1\ni = i + 1"),
];
const LIMITS: [&str; 9] = ["1", "2", "n", "n - 1", "l", "j", "20", "huge(1_8)", "-huge(1_8) - min(m, 1)"];

impl Writer {
    pub fn edges(&mut self) {
        let is_parallel = self.one_in(4);
        self.line(if is_parallel { "j = 1" } else { "do j = 1, m" });
        if self.one_in(5) && !is_parallel {
            let [shift, other] = [0, 1].map(|_| self.pick(&["1", "-1", "2", "l", "-l", "j"]));
            let source = self.pick(&["b", "b", "a"]);
            let terms = [format!("cshift({source}(1:n, j), {shift})"), format!("eoshift(c(1:n, j), {other})")];
            let value = self.blend(&terms);
            self.line(format!("a(1:n, j) = {value}"));
            return self.end_loops(1);
        }
        if is_parallel {
            self.parallel_do(1, "private(k, s)");
        }
        let lower = self.pick(&["1", "1", "1", "2", "j"]);
        let (start, advance) = self.pick(&WHILE_LOOPS);
        let is_while = !is_parallel && self.one_in(3);
        if is_while {
            self.line(start)
        } else {
            self.open_loop("i", lower, "n")
        }
        let (neighbour, source) = (self.pick(&NEIGHBOURS), if is_parallel { "b" } else { self.pick(&["b", "b", "a"]) });
        let value = self.blend(&[format!("{source}(k, j)"), "c(i, j)".into()]);
        self.line(format!("{neighbour}\ns = {value}"));
        for _ in 0..self.random.u32(..3) {
            let (moving, limit) = (self.pick(&["i", "i", "i + 1", "n - i", "2*i"]), self.pick(&LIMITS));
            let (test, action) = (
                self.pick(&["==", "/=", "<", "<=", ">", ">="]),
                self.pick(&["s = y(i)", if is_while { "exit" } else { "cycle" }, "r(i, j) = s"]),
            );
            let [left, right] = if self.one_in(4) { [limit, moving] } else { [moving, limit] };
            self.line(format!("if ({left} {test} {right}) {action}"));
        }
        self.line(format!("a(i, j) = s\n{}", if is_while { advance } else { "" }));
        self.end_loops(1);
        if !is_parallel {
            let after = self.pick(&["", "", "out(2) = s", "total = total + int(i)"]);
            self.line(after);
            self.end_loops(1);
        }
    }
}
