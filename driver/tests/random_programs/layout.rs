//! Indents generated source, and continues its long lines.

const WIDTH: usize = 120;
const OPENERS: [&str; 11] =
    ["module", "subroutine", "function", "interface", "type", "do", "block", "associate", "select", "where", "forall"];
const PREFIXES: [&str; 4] = ["pure", "impure", "elemental", "recursive"];

pub fn lay_out(source: &str) -> String {
    let (mut laid_out, mut depth) = (String::new(), 0);
    for line in source.lines() {
        let first = line.split(' ').find(|word| !word.ends_with(':') && !PREFIXES.contains(word)).unwrap_or("");
        let is_guard = ["type is", "class is", "class default"].iter().any(|guard| line.starts_with(guard));
        let divides = is_guard || ["else", "elsewhere", "case", "contains"].contains(&first);
        depth -= usize::from(first == "end" || divides);
        let (indent, mut rest) = ("  ".repeat(depth), line);
        let sentinel = if first == "!$omp" { first } else { "" };
        laid_out += &indent;
        while indent.len() + rest.len() > WIDTH {
            let room = WIDTH - indent.len();
            let (head, tail) = rest.split_at(rest[..room].rfind(' ').filter(|&blank| blank > 0).unwrap_or(room));
            laid_out += &format!("{head}&\n{indent}{sentinel}  &");
            rest = tail;
        }
        laid_out += &format!("{rest}\n");
        let opens = OPENERS.contains(&first) && !line.starts_with("module procedure ") || line.ends_with(" then");
        depth += usize::from(opens || divides);
    }
    laid_out
}
