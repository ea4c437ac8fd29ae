//! Builds and runs programs. Linking costs more than compiling, so many share an executable, and each gets a process.

use crate::grammar::{LEAK_BY_DESIGN, SERIAL_ONLY};
use crate::support;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use tempfile::TempDir;

/// More would save start-up time, but a file that fails is compiled again in parts.
const PROGRAMS_PER_FILE: usize = 5;
/// Only so that a hang ends.
const COMPILE_SECONDS: &str = "900";
/// gfortran does hang on some programs.
const PEER_COMPILE_SECONDS: &str = "60";
const RUN_SECONDS: &str = "60";

/// Its source defines the subroutine `p{number}`.
#[derive(Clone)]
pub struct Program {
    pub number: u64,
    pub source: String,
}

#[derive(Clone, PartialEq)]
pub enum Outcome {
    Printed(String),
    NotBuilt(String),
    Crashed(String),
}

pub struct Compiler {
    command: String,
    flags: &'static [&'static str],
    threads: &'static str,
    seeks_leaks: bool,
    support: OnceLock<TempDir>,
}

fn write(folder: &Path, name: &str, text: &str) {
    std::fs::write(folder.join(name), text).expect("a writable folder");
}

fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().expect("coreutils' timeout");
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() { Ok(out) } else { Err(format!("{}\n{errors}", output.status)) }
}

fn dispatcher(programs: &[&Program]) -> String {
    let call = |Program { number, .. }: &&Program| format!("if (chosen == '{number}') call p{number}\n");
    let calls: String = programs.iter().map(call).collect();
    format!("character(20) :: chosen\ncall get_command_argument(1, chosen)\n{calls}end\n")
}

impl Compiler {
    /// Its programs will run on this many threads.
    pub fn new(command: &str, flags: &'static [&'static str], threads: &'static str) -> Self {
        Self { command: command.into(), flags, threads, seeks_leaks: false, support: OnceLock::new() }
    }

    /// Its programs also run under GCC's LeakSanitizer, which makes a leak a crash.
    pub fn seeking_leaks(self) -> Self {
        Self { seeks_leaks: true, ..self }
    }

    pub fn is_installed(&self) -> bool {
        Command::new(&self.command).arg("--version").output().is_ok()
    }

    pub fn name(&self) -> String {
        format!("{} {}", self.command, self.flags.join(" "))
    }

    fn obeys_directives(&self) -> bool {
        self.flags.contains(&"-fopenmp")
    }

    fn invocation(&self, folder: &Path) -> Command {
        let mut command = Command::new("timeout");
        let seconds = if self.obeys_directives() { COMPILE_SECONDS } else { PEER_COMPILE_SECONDS };
        command.current_dir(folder).args([seconds, &self.command, "-w"]).args(self.flags);
        command
    }

    fn support(&self) -> &Path {
        let build = || {
            let folder = tempfile::tempdir().expect("a temporary folder");
            write(folder.path(), "support.f90", &support::modules());
            if let Err(message) = output_of(self.invocation(folder.path()).args(["-O0", "-c", "support.f90"])) {
                panic!("{} cannot compile the support module: {message}", self.command);
            }
            folder
        };
        self.support.get_or_init(build).path()
    }

    /// Gives the object's name.
    fn compile(&self, folder: &Path, programs: &[&Program]) -> Result<String, String> {
        let stem = format!("p{}", programs[0].number);
        let source: String = programs.iter().map(|program| program.source.as_str()).collect();
        let source = if self.obeys_directives() { source } else { source.replace(SERIAL_ONLY, "") };
        write(folder, &format!("{stem}.f90"), &source);
        output_of(self.invocation(folder).arg("-I").arg(self.support()).args(["-c", &format!("{stem}.f90")]))?;
        Ok(format!("{stem}.o"))
    }

    fn link(&self, folder: &Path, programs: &[&Program], objects: &[String]) -> Result<String, String> {
        write(folder, "main.f90", &dispatcher(programs));
        let support = self.support().join("support.o");
        output_of(self.invocation(folder).args(["-O0", "main.f90", "-o", "programs"]).args(objects).arg(support))
    }

    fn run(&self, folder: &Path, program: &Program) -> Outcome {
        let run_with = |setting: &str| {
            let mut command = Command::new("timeout");
            command.current_dir(folder).args([RUN_SECONDS, "env", setting, "./programs", &program.number.to_string()]);
            output_of(command.env("OMP_NUM_THREADS", self.threads).env("OMP_WAIT_POLICY", "passive"))
        };
        // glibc then scribbles on memory that is fresh or freed.
        let mut output = run_with("MALLOC_PERTURB_=165");
        if self.seeks_leaks && !program.source.contains(LEAK_BY_DESIGN) {
            output = output.and_then(|output| run_with("LD_PRELOAD=liblsan.so.0").map(|_| output));
        }
        output.map_or_else(Outcome::Crashed, Outcome::Printed)
    }

    pub fn outcomes(&self, programs: &[&Program]) -> Vec<Outcome> {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let (folder, mut objects, mut refusals) = (folder.path(), Vec::new(), BTreeMap::new());
        let mut files: Vec<&[&Program]> = programs.chunks(PROGRAMS_PER_FILE).collect();
        while let Some(file) = files.pop() {
            match (self.compile(folder, file), file) {
                (Ok(object), _) => objects.push(object),
                (Err(message), [culprit]) => refusals.extend([(culprit.number, Outcome::NotBuilt(message))]),
                (Err(_), _) => files.extend(file.chunks(1)),
            }
        }
        let compiled: Vec<&Program> =
            programs.iter().copied().filter(|program| !refusals.contains_key(&program.number)).collect();
        let link_failure = if compiled.is_empty() { None } else { self.link(folder, &compiled, &objects).err() };
        let outcome = |program: &&Program| match (refusals.remove(&program.number), &link_failure) {
            (Some(refusal), _) => refusal,
            (None, None) => self.run(folder, program),
            (None, Some(message)) if compiled.len() == 1 => Outcome::NotBuilt(message.clone()),
            (None, Some(_)) => self.outcome(program),
        };
        programs.iter().map(outcome).collect()
    }

    pub fn outcome(&self, program: &Program) -> Outcome {
        self.outcomes(&[program]).remove(0)
    }
}
