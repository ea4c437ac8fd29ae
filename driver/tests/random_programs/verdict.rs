//! Decides whether fortile is at fault. Both peers have faults of their own, so agreeing with either is enough.
//!
//! The peers ignore the directives: a program means the same without them, and then trips a peer far less often.

use crate::compilers::{Compiler, Outcome, Program};

pub struct Panel {
    levels: [Compiler; 2],
    gfortran: Compiler,
    /// It is slow, so it is asked only where gfortran disagrees.
    flang: Compiler,
}

pub enum Verdict {
    AgreesWithGfortran,
    AgreesWithFlang,
    /// Each peer is wrong somewhere, but never both on the same line.
    AgreesLineByLine,
    /// The levels agree, and neither peer can build and run the program.
    Unopposed,
    Mismatch(Mismatch),
}

pub struct Mismatch {
    pub fault: Fault,
    pub evidence: String,
}

/// What must stay the same while a program shrinks.
#[derive(Debug, PartialEq)]
pub enum Fault {
    NotBuilt { level: usize, complaint: String },
    Crashed { level: usize },
    LevelsDiffer,
    PeersDiffer { peers_agree: bool },
}

/// The first error, without the numbers of its line and its names.
fn complaint(message: &str) -> String {
    let line = message.lines().find(|line| line.to_lowercase().contains("error")).unwrap_or_default();
    line.chars().filter(|c| !c.is_ascii_digit()).take(80).collect()
}

fn difference(outputs: [(&Compiler, &str); 2]) -> String {
    let line = outputs[0].1.lines().zip(outputs[1].1.lines()).take_while(|(one, other)| one == other).count();
    let quote = |(compiler, output): (&Compiler, &str)| {
        format!("line {} from {}: {:.200}\n", line + 1, compiler.name(), output.lines().nth(line).unwrap_or("none"))
    };
    outputs.map(quote).concat()
}

impl Panel {
    pub fn new(fortile: &str) -> Self {
        Self {
            levels: [
                Compiler::new(fortile, &["-fopenmp", "-O0"], "2").seeking_leaks(),
                Compiler::new(fortile, &["-fopenmp", "-O3", "-march=native"], "3"),
            ],
            gfortran: Compiler::new("gfortran", &["-O0"], "1"),
            flang: Compiler::new("flang-22", &["-O0"], "1"),
        }
    }

    pub fn has_peers(&self) -> bool {
        self.gfortran.is_installed() && self.flang.is_installed()
    }

    pub fn judge(&self, programs: &[Program]) -> Vec<Verdict> {
        let programs: Vec<&Program> = programs.iter().collect();
        let [plain, optimised, peer] =
            [&self.levels[0], &self.levels[1], &self.gfortran].map(|compiler| compiler.outcomes(&programs));
        let outputs: Vec<_> =
            plain.into_iter().zip(optimised).map(|(plain, optimised)| self.agreed(plain, optimised)).collect();
        let is_disputed = |&at: &usize| outputs[at].as_ref().is_ok_and(|output| !prints(&peer[at], output));
        let disputed: Vec<&Program> = (0..programs.len()).filter(is_disputed).map(|at| programs[at]).collect();
        let mut appeals = self.flang.outcomes(&disputed).into_iter();
        let verdict = |(output, peer): (Result<String, Mismatch>, Outcome)| match output {
            Ok(output) => self.against_peers(&output, &peer, || appeals.next().expect("an outcome for each dispute")),
            Err(mismatch) => Verdict::Mismatch(mismatch),
        };
        outputs.into_iter().zip(peer).map(verdict).collect()
    }

    /// Builds the program with no more compilers than it takes to tell.
    pub fn shows(&self, program: &Program, fault: &Fault) -> Option<Mismatch> {
        let outcome = |level: usize| self.levels[level].outcome(program);
        let mismatch = match *fault {
            Fault::NotBuilt { level, .. } | Fault::Crashed { level } => self.output(level, outcome(level)).err()?,
            Fault::LevelsDiffer => self.agreed(outcome(0), outcome(1)).err()?,
            Fault::PeersDiffer { .. } => {
                let output = self.output(0, outcome(0)).ok()?;
                match self.against_peers(&output, &self.gfortran.outcome(program), || self.flang.outcome(program)) {
                    Verdict::Mismatch(mismatch) => mismatch,
                    _ => return None,
                }
            }
        };
        (mismatch.fault == *fault).then_some(mismatch)
    }

    fn output(&self, level: usize, outcome: Outcome) -> Result<String, Mismatch> {
        let (fault, message) = match outcome {
            Outcome::Printed(output) => return Ok(output),
            Outcome::NotBuilt(message) => (Fault::NotBuilt { level, complaint: complaint(&message) }, message),
            Outcome::Crashed(message) => (Fault::Crashed { level }, message),
        };
        Err(Mismatch { fault, evidence: format!("{}: {message:.600}\n", self.levels[level].name()) })
    }

    fn agreed(&self, plain: Outcome, optimised: Outcome) -> Result<String, Mismatch> {
        let (plain, optimised) = (self.output(0, plain)?, self.output(1, optimised)?);
        if plain == optimised {
            return Ok(plain);
        }
        let evidence = difference([(&self.levels[0], &plain), (&self.levels[1], &optimised)]);
        Err(Mismatch { fault: Fault::LevelsDiffer, evidence })
    }

    fn against_peers(&self, output: &str, gfortran: &Outcome, flang: impl FnOnce() -> Outcome) -> Verdict {
        if prints(gfortran, output) {
            return Verdict::AgreesWithGfortran;
        }
        let flang = flang();
        if prints(&flang, output) {
            return Verdict::AgreesWithFlang;
        }
        if let (Outcome::Printed(one), Outcome::Printed(other)) = (gfortran, &flang)
            && is_made_of(output, [one, other])
        {
            return Verdict::AgreesLineByLine;
        }
        let mut evidence = String::new();
        for (peer, outcome) in [(&self.gfortran, gfortran), (&self.flang, &flang)] {
            if let Outcome::Printed(theirs) = outcome {
                evidence += &difference([(&self.levels[0], output), (peer, theirs)]);
            }
        }
        if evidence.is_empty() {
            return Verdict::Unopposed;
        }
        Verdict::Mismatch(Mismatch { fault: Fault::PeersDiffer { peers_agree: *gfortran == flang }, evidence })
    }
}

fn prints(outcome: &Outcome, output: &str) -> bool {
    matches!(outcome, Outcome::Printed(printed) if printed == output)
}

fn is_made_of(output: &str, theirs: [&str; 2]) -> bool {
    let [one, other] = theirs.map(str::lines);
    theirs.iter().all(|text| text.lines().count() == output.lines().count())
        && output.lines().zip(one.zip(other)).all(|(line, (one, other))| line == one || line == other)
}
