//! Runs the system's own programs.

use crate::{Arguments, messages, problem};
use fortile_source::Fallible;
use std::process::Command;

/// `role` says what the program is, and `failure` what it means when that fails.
pub fn run(command: &mut Command, role: &str, failure: &str, arguments: &Arguments) -> Fallible {
    if arguments.verbose {
        messages::say(&format!("{command:?}\n"));
    }
    let name = command.get_program().display().to_string();
    let status = command.status().map_err(|error| problem(format!("cannot run {role}, '{name}': {error}")))?;
    if status.success() { Ok(()) } else { Err(problem(failure)) }
}
