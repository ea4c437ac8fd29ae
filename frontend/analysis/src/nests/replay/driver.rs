//! The parts of a replay that declare, load and compare its data. No name of the user's has a `$`.

use super::Datum;
use fortile_tree::{Program, Symbol, Type};

/// The first bytes of a capture. The digit is the version of its format.
const MAGIC: &str = "FORTCAP1";

fn bounds_text(symbol: &Symbol) -> String {
    let dimension = |number| format!("{0}$(1, {number}):{0}$(1, {number}) + {0}$(2, {number}) - 1", symbol.name);
    let dimensions: Vec<String> = (1..=symbol.shape.rank()).map(dimension).collect();
    if dimensions.is_empty() { String::new() } else { format!("({})", dimensions.join(", ")) }
}

fn argument_list(program: &Program, inputs: &[Datum]) -> String {
    inputs.iter().map(|datum| format!("{0}, {0}$", datum.symbol(program).name)).collect::<Vec<_>>().join(", ")
}

fn declaration(program: &Program, symbol: &Symbol, rest: &str) -> String {
    let (name, rank) = (&symbol.name, symbol.shape.rank());
    format!("integer(8) :: {name}$(2, {rank})\n{}{rest}\n", program.describe_type(symbol.data_type()))
}

pub fn subroutine_text(program: &Program, inputs: &[Datum], scratch: &[Datum], nest: &str) -> String {
    let mut text = format!("subroutine nest$({})\n", argument_list(program, inputs));
    for symbol in &Vec::from_iter(inputs.iter().chain(scratch).map(|datum| datum.symbol(program))) {
        text += &declaration(program, symbol, &format!(" :: {}{}", symbol.name, bounds_text(symbol)));
    }
    text + nest + "end subroutine\n"
}

/// It names the variables by number, so that none of them hides an intrinsic.
pub fn driver_text(program: &Program, inputs: &[Datum], outputs: &[Datum]) -> String {
    let (mut declarations, mut load, mut compare, mut arguments) =
        (String::new(), String::new(), String::new(), Vec::new());
    for (number, datum) in inputs.iter().enumerate() {
        let symbol = Symbol { name: format!("v{number}"), ..datum.symbol(program) };
        let (name, bounds) = (&symbol.name, bounds_text(&symbol));
        let shape =
            if bounds.is_empty() { String::new() } else { format!("({})", vec![":"; symbol.shape.rank()].join(", ")) };
        declarations +=
            &declaration(program, &symbol, &format!(", allocatable :: {name}{shape}, {name}_wanted{shape}"));
        load += &format!("read (10) {name}$\nif (run == 1) allocate ({name}{bounds})\nread (10) {name}\n");
        arguments.push(format!("{name}, {name}$"));
        let differs = match symbol.data_type() {
            Type::Integer(_) => format!("any([{name} /= {name}_wanted])"),
            Type::Logical(_) => format!("any([{name} .neqv. {name}_wanted])"),
            // Fused and regrouped operations round differently, by a few of the largest element's last digits.
            _ => {
                let both_nan = format!("{name} /= {name} .and. {name}_wanted /= {name}_wanted");
                let is_near = format!("abs({name} - {name}_wanted) <= 1000 * spacing(maxval([abs({name}_wanted)]))");
                format!("any([.not. ({name} == {name}_wanted .or. &\n{both_nan} .or. &\n{is_near})])")
            }
        };
        if outputs.contains(datum) {
            compare += &format!(
                "read (11) {name}$\nallocate ({name}_wanted{bounds})\nread (11) {name}_wanted\nif ({differs}) error stop 'its output differs'\n"
            );
        }
    }
    format!(
        "program replay\n{declarations}character(4096) :: path\ncharacter(8) :: magic\ninteger(8) :: start, finish, rate\n\
         integer :: run\nreal(8) :: best = huge(1d0), total = 0, hopeless\n\
         call get_command_argument(3, path)\nread (path, *) hopeless\n\
         do run = 1, 2\ncall get_command_argument(run, path)\n\
         open (9 + run, file=path, access='stream', status='old', action='read')\nread (9 + run) magic\n\
         if (magic /= '{MAGIC}') error stop 'this is not a capture in version 1 of the format'\nend do\n\
         do run = 1, 100\nread (10, pos=9)\n{load}\
         call system_clock(start, rate)\ncall nest$({})\ncall system_clock(finish)\n\
         best = min(best, real(finish - start, 8) / rate)\ntotal = total + real(finish - start, 8) / rate\n\
         if (run >= 3 .and. total > 0.1d0 .or. best > hopeless + 0.01d0) exit\nend do\n{compare}print '(es14.6)', best\nend program\n\n",
        arguments.join(", ")
    )
}
