//! Sweeps that hand their results on to the next, through work arrays, across calls and within teams.

use crate::nest::Writer;

impl Writer {
    pub fn pipeline(&mut self) {
        let directive = self.pick(&["", "", "!$omp parallel do private(s)", "!$omp do", "!$omp do"]);
        (self.is_parallel, self.is_for_host, self.largest_extent) = (!directive.is_empty(), true, 97);
        let (stages, is_aligned) = (self.random.usize(2..=4), self.one_in(3));
        let (is_repeated, is_summed) = (self.one_in(6), self.one_in(5));
        if directive == "!$omp do" {
            self.line("!$omp parallel private(s)");
        }
        if is_repeated {
            self.line("do step = 1, 2");
        }
        let mut sources = vec!["a", "b", "c", "r"];
        for stage in 0..stages {
            let is_last = stage + 1 == stages;
            let fresh = ["f", "g"].into_iter().find(|array| !is_last && !sources.contains(array) && !self.one_in(3));
            let target = fresh.unwrap_or_else(|| self.pick(&["a", "b", "c"]));
            // Each stage covers what the later ones read of a work array.
            let border = if is_aligned { 0 } else { 2 * (stages - 1 - stage) };
            let mut terms = Vec::new();
            for position in 0..self.random.usize(1..=3) {
                let array = if position == 0 { sources[sources.len() - 1] } else { self.pick(&sources) };
                let stays = is_aligned || (array == target && (self.is_parallel || !self.one_in(6)));
                let [i, j] = ["i", "j"].map(|index| if stays { index.into() } else { self.near(index, 2) });
                terms.push(format!("{array}({i}, {j})"));
            }
            let (start, is_guarded) = (self.lines.len(), fresh.is_none() && self.one_in(6));
            if is_guarded {
                self.line("if (l > 20) then");
            }
            let sums = is_summed && is_last;
            self.line(if sums && !directive.is_empty() {
                format!("{directive} reduction(+: total)")
            } else {
                directive.into()
            });
            let lower = if fresh.is_none() && !is_aligned && self.one_in(4) { 2 } else { 1 - border as i64 };
            self.line(format!("do j = {lower}, m + {border}\ndo i = 1 - {border}, n + {border}"));
            let value = self.blend(&terms);
            self.line(format!("s = {value}\n{target}(i, j) = s"));
            if sums {
                self.line("if (real(s) > 1) total = total + 1");
            }
            self.end_loops(2);
            // Loops over one range give each row to the same thread.
            if directive == "!$omp do" && is_aligned && !sums && self.one_in(2) {
                self.line("!$omp end do nowait");
            }
            if is_guarded {
                self.line("end if");
            }
            if directive != "!$omp do" && self.one_in(4) {
                self.move_to_helper(start, "", "");
            }
            sources.retain(|&array| array != target);
            sources.push(target);
        }
        self.end_loops(is_repeated.into());
        if directive == "!$omp do" {
            self.line("!$omp end parallel");
        }
        if sources.contains(&"f") && self.one_in(6) {
            self.line("if (min(n, m) > 0) out(2) = f(1, 1)");
        }
    }
}
