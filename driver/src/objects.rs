//! Joins the parts of an object that were compiled at the same time.

use crate::{Arguments, output, problem, scratch, tools};
use fortile_source::Fallible;
use std::process::Command;

pub fn joined(mut parts: Vec<Vec<u8>>, arguments: &Arguments) -> Fallible<Vec<u8>> {
    if parts.len() == 1 {
        return Ok(parts.remove(0));
    }
    let failed = |error| problem(format!("cannot join the parts of an object: {error}"));
    let folder = scratch::folder().map_err(failed)?;
    let (whole, mut linker, mut editor) = (folder.path().join("whole.o"), Command::new("ld"), Command::new("objcopy"));
    linker.arg("-r").arg("-o").arg(&whole);
    for (number, part) in parts.iter().enumerate() {
        let path = folder.path().join(format!("{number}.o"));
        output::write(Some(&path), part)?;
        linker.arg(path);
    }
    tools::run(&mut linker, "the linker", "the parts of an object could not be joined", arguments)?;
    tools::run(
        editor.arg("--localize-hidden").arg(&whole),
        "the object editor",
        "the parts of an object could not be joined",
        arguments,
    )?;
    std::fs::read(whole).map_err(failed)
}
