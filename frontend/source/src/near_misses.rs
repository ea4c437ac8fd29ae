//! Comments that look as if they were meant to be OpenMP directives.

use crate::{Diagnostic, Form, Text};

const OPENING_WORDS: &str = "atomic barrier critical declare distribute do end loop master ordered parallel section \
    simd single target task teams threadprivate workshare";
const OTHER_WORDS: &str = "capture data enter exit nogroup nowait read sections seq_cst taskgroup taskloop taskwait \
    untied update write";
const MISSPELLINGS: [&str; 6] = ["$omp", "omp", "$opm", "$mop", "$om", "$openmp"];

pub(crate) fn check(line: &Text, form: Form) -> Option<Diagnostic> {
    let start = line.skip_blanks(0);
    let (first, comment) = line.bytes[start..].split_first()?;
    if *first != b'!' && !(form == Form::Fixed && start == 0 && b"cC*".contains(first)) {
        return None;
    }
    let comment = String::from_utf8_lossy(comment).to_ascii_lowercase();
    let is_directive = match form {
        Form::Free => {
            comment.strip_prefix("$omp").is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_alphabetic()))
        }
        Form::Fixed => start == 0 && comment.starts_with("$omp"),
    };
    let opens_directive = |rest: &str| OPENING_WORDS.split(' ').any(|word| rest.trim_start().starts_with(word));
    if comment.strip_prefix("omp").is_some_and(|rest| !is_only_jargon(rest)) {
        return None;
    }
    // Prose may start with "omp", so that spelling counts only right after the comment mark.
    let candidate = |sentinel: &str| if sentinel == "omp" { &comment[..] } else { comment.trim_start() };
    let is_near =
        MISSPELLINGS.iter().any(|sentinel| candidate(sentinel).strip_prefix(sentinel).is_some_and(opens_directive));
    let help = if form == Form::Free {
        "a directive starts with '!$omp '"
    } else {
        "a directive starts with '!$omp' in column 1"
    };
    (is_near && !is_directive).then(|| {
        Diagnostic::warning(line.whole_span(), "this is a comment, and not an OpenMP directive").with_help(help)
    })
}

/// Whether each word outside parentheses is one that a directive has there, or is followed by a list.
fn is_only_jargon(text: &str) -> bool {
    let (mut depth, mut outside) = (0, String::new());
    for letter in text.chars() {
        depth += i32::from(letter == '(');
        outside.extend((depth == 0 || (depth == 1 && letter == '(')).then_some(letter));
        depth -= i32::from(letter == ')');
    }
    let is_known = |word: &str| OPENING_WORDS.split(' ').chain(OTHER_WORDS.split(' ')).any(|known| known == word);
    let outside = outside.replace(" (", "(").replace('(', "( ");
    outside.split([' ', '\t', ',', '&']).all(|word| word.is_empty() || word.ends_with('(') || is_known(word))
}
