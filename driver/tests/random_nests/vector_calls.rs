//! Loops that call `declare simd` procedures, among statements that may forbid putting the calls off.

use crate::nest::Writer;

const CONDITIONS: [&str; 5] = ["mod(i, 3) /= 1", "real(b(i, j)) > real(c(i, j))", "i > l", "real(s) > 1", "l > 20"];

impl Writer {
    pub fn vector_calls(&mut self) {
        self.vector_procedures();
        self.line("shift = 1\ndo j = 1, min(m, 4)");
        let team = self.random.u32(..8);
        match team {
            0 => self.parallel_do(1, "firstprivate(s, t) private(k)"),
            1 => self.line("!$omp simd private(k)"),
            _ => {}
        }
        if team > 1 && self.one_in(3) {
            // It takes several strips.
            self.line("do p = 1, 3*n\ni = mod(p, int(n, index_kind)) + 1");
        } else {
            self.open_loop("i", "1", "n");
        }
        if team < 2 || !self.one_in(4) {
            self.line("s = b(i, j)\nt = c(i, j)");
        }
        self.line("k = i");
        (0..self.random.u32(1..4)).for_each(|_| self.step_with_calls(team < 2, 2));
        let last = self.blend(&["s".into(), "t".into()]);
        self.line(format!("r(i, j) = {last}\nend do"));
        if team > 1 {
            let after = self.pick(&["", "out(2) = s", "out(3) = t", "total = total + int(i)"]);
            self.line(format!("if (n > 0) then\n{after}\nend if"));
        }
        self.end_loops(1);
    }

    /// `mixed` may read a variable of its module, and `scaled` may set an argument that has no intent.
    fn vector_procedures(&mut self) {
        let kind = self.element.declaration;
        let (third, by_value) = (self.pick(&["g", "g", "g", "g", "shift"]), self.pick(&["", "", ", value"]));
        let (mixed, other) = (self.blend(&["p", "q", third].map(String::from)), self.blend(&["q".into()]));
        let uniform = self.pick(&["", "uniform(g)", "uniform(q, g)", "simdlen(4) notinbranch"]);
        let repeats = self.pick(&["", "", "do times = 1, min(int(abs(real(p))), 3)\nmixed = mixed + 1\nend do"]);
        self.helpers.push(format!(
            "{kind} function mixed(p, q, g)\n!$omp declare simd {uniform}\n{kind}{by_value} :: p, q, g\n\
             integer :: times\nmixed = {mixed}\n{repeats}\nif (real(p) < 1) return\n\
             if (real(q) > 1) mixed = {other}\nend function"
        ));
        let looked_up = self.blend(&["table(at)".into(), "table(at + 1)".into()]);
        self.helpers.push(format!(
            "pure {kind} function looked_up(table, at)\n!$omp declare simd uniform(table) linear(at)\n\
             {kind}, intent(in) :: table(*)\ninteger(index_kind), intent(in) :: at\n\
             looked_up = {looked_up}\nend function"
        ));
        let (intent, new) =
            (self.pick(&[", intent(inout)", ", intent(inout)", ""]), self.blend(&["p".into(), "q".into()]));
        self.helpers.push(format!(
            "subroutine scaled(p, q)\n!$omp declare simd\n{kind}{intent} :: p\n{kind}, intent(in) :: q\n\
             if (real(q) < 700) p = {new}\nend subroutine"
        ));
    }

    fn step_with_calls(&mut self, is_shared: bool, depth: u32) {
        let own =
            if is_shared { "a(i, j)".into() } else { format!("{}({}, j)", self.pick(&["a", "r"]), self.near("k", 2)) };
        let target = self.pick(&["s", "s", "t", "a(i, j)"]);
        let first = self.pick(&["s", "t", "(s)", "b(i, j)", &own, &own]).to_string();
        let [second, third] = [0, 1].map(|_| self.pick(&["z(j)", "z(j)", "w(1, 2)", "-z(2)", "c(i, j)", "y(j)", "t"]));
        let statement = match self.random.u32(..12) {
            0 | 1 if depth > 0 => {
                let condition = self.pick(&CONDITIONS);
                self.line(format!("if ({condition}) then"));
                self.step_with_calls(is_shared, depth - 1);
                self.line("else");
                self.step_with_calls(is_shared, depth - 1);
                "end if".into()
            }
            2 if depth > 0 => {
                let condition = self.pick(&CONDITIONS);
                self.line(format!("if ({condition}) then"));
                self.step_with_calls(is_shared, depth - 1);
                "end if".into()
            }
            3 => {
                let written = if is_shared { "y(1)" } else { "r(1, j)" };
                format!("{target} = looked_up({}, k)", self.pick(&["y(1)", "x(1)", written, "c(1, j)", "c(1, i)"]))
            }
            4 => format!("call scaled({target}, {})", self.pick(&["b(i, j)", "y(j)", "(t)"])),
            5 if !is_shared => {
                let updates =
                    ["out(4) = out(4) + 1", "x(i + 1) = s", "y(j) = t", "shift = s", "k = i + 1", "if (i == l) cycle"];
                self.pick(&updates).into()
            }
            6 => format!("{target} = mixed(mixed({first}, {second}, {third}), z(1), w(j, 1))"),
            _ => format!("{target} = mixed({first}, {second}, {third})"),
        };
        self.line(statement);
    }
}
