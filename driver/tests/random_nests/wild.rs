//! Nests of no particular shape: imperfect, triangular, strided, guarded, with scalars and jumps.

use crate::nest::Writer;

const INDICES: [&str; 3] = ["k", "j", "i"];

#[derive(Clone, Default)]
struct Scope {
    indices: Vec<&'static str>,
    /// The indices of the loops that threads share. Each thread keeps to the elements that they select.
    owners: Vec<&'static str>,
    /// The scalars whose values may be read.
    defined: Vec<&'static str>,
}

impl Writer {
    pub fn wild(&mut self) {
        let depth = self.pick(&[2, 2, 3]);
        self.largest_extent = if depth == 3 { 49 } else { 131 };
        let mut names = INDICES[3 - depth..].to_vec();
        self.random.shuffle(&mut names);
        if !self.one_in(3) {
            let defined = if self.one_in(3) { vec!["s"] } else { Vec::new() };
            self.wild_loop(&Scope { defined, ..Scope::default() }, &names);
            let afterwards = self
                .pick(&["", "", "", "", "", "out(2) = s", "out(3) = t", &format!("out(4) = {}", names[0])])
                .to_string();
            return self.line(afterwards);
        }
        let collapse = self.random.usize(1..=2);
        let owners = names[..collapse].to_vec();
        let last = self.pick(&["private(t)", "private(t)", "lastprivate(t)"]);
        let (simd, schedule) = (if collapse == depth && self.one_in(4) { "simd" } else { "" }, self.schedule());
        self.is_parallel = true;
        self.line(format!(
            "!$omp parallel do {simd} collapse({collapse}) {schedule} private(s) {last} reduction(+: total)"
        ));
        for owner in &owners {
            let (lower, upper) = (self.near("1", 3), self.pick(&["n", "m"]));
            self.open_loop(owner, &lower, upper);
        }
        let mut scope = Scope { indices: owners.clone(), owners, defined: Vec::new() };
        let first = self.value(&scope);
        self.line(format!("t = {first}"));
        scope.defined.push("t");
        self.wild_body(&mut scope, &names[collapse..]);
        if self.one_in(4) {
            self.line(format!("total = total + int(mod({}, 5))", names[0]));
        }
        self.end_loops(collapse);
        if last.starts_with("last") {
            // A loop that runs no iteration leaves the variable undefined.
            self.line("if (min(n, m) >= 3) out(2) = t");
        }
    }

    fn wild_loop(&mut self, outer: &Scope, names: &[&'static str]) {
        let (mut lower, mut upper) =
            (self.near("1", 3), self.pick(&["n", "n", "m", "m", "l", "n - 1", "17", "4"]).to_string());
        if !outer.indices.is_empty() && self.one_in(3) {
            let index = self.pick(&outer.indices);
            match self.random.u32(..6) {
                0 | 1 => lower = self.near(index, 2),
                2 | 3 => upper = self.near(index, 2),
                4 => upper = format!("({index} + {upper})/2"),
                _ => {
                    (lower, upper) =
                        (format!("max(1 + 0*{index}, {index} - 9)"), format!("min(n + 0*{index}, {index} + 2)"))
                }
            }
        }
        self.open_loop(names[0], &lower, &upper);
        let mut scope = outer.clone();
        scope.indices.push(names[0]);
        self.wild_body(&mut scope, &names[1..]);
        self.end_loops(1);
    }

    fn wild_body(&mut self, scope: &mut Scope, names: &[&'static str]) {
        if names.is_empty() {
            if self.one_in(14) {
                let (condition, jump) = (
                    self.condition(scope),
                    if scope.owners.len() == scope.indices.len() { "cycle" } else { self.pick(&["cycle", "exit"]) },
                );
                self.line(format!("if ({condition}) {jump}"));
            }
            return (0..self.pick(&[1, 1, 1, 2, 3])).for_each(|_| self.assignment(scope));
        }
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            if self.one_in(3) {
                self.assignment(scope);
            }
            let guard = self.one_in(8).then(|| self.condition(scope));
            guard.iter().for_each(|guard| self.line(format!("if ({guard}) then")));
            self.wild_loop(scope, names);
            if guard.is_some() && self.one_in(2) {
                self.line("else");
                self.assignment(&mut scope.clone());
            }
            guard.iter().for_each(|_| self.line("end if"));
        }
        if self.one_in(3) {
            self.assignment(scope);
        }
    }

    fn condition(&mut self, scope: &Scope) -> String {
        let (one, other) = (self.pick(&scope.indices), self.pick(&scope.indices));
        match self.random.u32(..5) {
            0 => format!("{one} {} {}", self.pick(&["<", ">=", "/=", "=="]), self.near(other, 2)),
            1 => format!("{one} + {other} <= n .or. {one} == 5"),
            2 => format!("mod({one}, 3) /= 0"),
            3 => format!("{one} > 2 .and. .not. m < 9"),
            _ => format!("real({}) > {}", self.element_of(scope, "r"), if self.is_integer() { 300 } else { 0 }),
        }
    }

    fn subscript(&mut self, index: &str) -> String {
        match self.random.u32(..30) {
            0 => "2".into(),
            1 => format!("top + 1 - {index}"),
            2 if self.one_in(2) => format!("{index}/2"),
            _ => self.near(index, 4),
        }
    }

    fn element_of(&mut self, scope: &Scope, array: &str) -> String {
        let mut indices = scope.indices.clone();
        self.random.shuffle(&mut indices);
        let mut subscripts = [0, 1].map(|position| self.subscript(indices[position % indices.len()])).to_vec();
        if !scope.owners.is_empty() && "abx".contains(array) {
            // `a` and `b` are laid out across each other.
            subscripts.iter_mut().zip(&scope.owners).for_each(|(subscript, owner)| *subscript = owner.to_string());
            subscripts.rotate_left(usize::from(array == "a"));
        }
        subscripts.truncate(if "xyz".contains(array) { 1 } else { 2 });
        format!("{array}({})", subscripts.join(", "))
    }

    fn value(&mut self, scope: &Scope) -> String {
        let arrays: &[&str] = if scope.owners.len() == 2 {
            &["a", "b", "c", "r", "r", "y"]
        } else {
            &["a", "b", "c", "r", "r", "x", "y"]
        };
        let term = |this: &mut Writer| match this.pick(arrays) {
            _ if !scope.defined.is_empty() && this.one_in(3) => this.pick(&scope.defined).to_string(),
            array => this.element_of(scope, array),
        };
        let terms: Vec<_> = (0..self.random.u32(1..=3)).map(|_| term(self)).collect();
        self.blend(&terms)
    }

    fn assignment(&mut self, scope: &mut Scope) {
        let targets: &[&'static str] =
            [&["a", "a", "b", "c", "x", "y", "s", "s", "t"][..], &["a", "b", "x", "s"], &["a", "b", "s"]]
                [scope.owners.len()];
        let (name, is_guarded) = (self.pick(targets), self.one_in(10));
        let is_scalar = "st".contains(name);
        let target = if is_scalar { name.into() } else { self.element_of(scope, name) };
        let assignment = if (!is_scalar || scope.defined.contains(&name)) && self.one_in(2) {
            let weights = self.pick(&["w", "z"]);
            let (weight, value) = (self.element_of(scope, weights), self.element_of(scope, "r"));
            self.accumulation(&target, &weight, &value)
        } else {
            format!("{target} = {}", self.value(scope))
        };
        let guard = if is_guarded { format!("if ({}) ", self.condition(scope)) } else { String::new() };
        self.line(guard + &assignment);
        scope.defined.extend((is_scalar && !is_guarded).then_some(name));
    }
}
