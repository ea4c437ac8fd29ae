//! The time that each stage and pass of the compiler takes, for `-ftime-report`.

use std::fmt::{self, Display, Formatter};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Adds up wall-clock time under names. Threads may share one.
#[derive(Default)]
pub struct Timer {
    /// In the order in which the names were first used.
    lines: Mutex<Vec<(&'static str, Duration)>>,
}

impl Timer {
    /// `work` must time nothing itself, or the total would count that twice.
    pub fn time<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(name, start.elapsed());
        result
    }

    fn add(&self, name: &'static str, time: Duration) {
        let mut lines = self.lines.lock().expect("nothing panics while it holds the lock");
        match lines.iter_mut().find(|line| line.0 == name) {
            Some(line) => line.1 += time,
            None => lines.push((name, time)),
        }
    }
}

impl Display for Timer {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let lines = self.lines.lock().expect("nothing panics while it holds the lock");
        let total: Duration = lines.iter().map(|line| line.1).sum();
        for (name, time) in lines.iter().chain(&[("total", total)]) {
            let share = time.div_duration_f64(total.max(Duration::from_nanos(1)));
            writeln!(f, "{:>10.4} s {:>5.1}%  {name}", time.as_secs_f64(), 100.0 * share)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Timer;
    use std::time::Duration;

    #[test]
    fn a_pass_that_runs_twice_has_one_line_in_the_place_of_its_first_run() {
        let timer = Timer::default();
        for (name, milliseconds) in [("verify", 250), ("emit", 500), ("verify", 1250)] {
            timer.add(name, Duration::from_millis(milliseconds));
        }
        let expected = ["    1.5000 s  75.0%  verify", "    0.5000 s  25.0%  emit", "    2.0000 s 100.0%  total"];
        assert_eq!(timer.to_string().lines().collect::<Vec<_>>(), expected);
    }
}
