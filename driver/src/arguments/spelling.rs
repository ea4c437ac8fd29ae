//! Turns the command line as users and build systems write it into what clap reads.

use super::foreign::{self, Verdict};
use crate::problem;
use fortile_source::{Diagnostic, Fallible};
use std::ffi::OsString;

/// The options that take their value with no separator.
const JOINED: &str = "DIJLOUlox";
/// The long options that have two dashes.
const DOUBLE_DASHED: [&str; 4] = ["help", "version", "offload-arch", "offload-device-only"];
/// Long options whose value may follow a prefix, with what clap knows them as.
const PREFIXED: [(&str, &str); 12] = [
    ("module-dir=", "module-dir"),
    ("module-dir", "module-dir"),
    ("isystem", "isystem"),
    ("Wl,", "Wl"),
    ("MF", "MF"),
    ("MT", "MT"),
    ("MQ", "MQ"),
    ("ffixed-line-length-", "ffixed-line-length"),
    ("ffree-line-length-", "ffree-line-length"),
    ("ggdb", "g-level"),
    ("gdwarf-", "g-dwarf"),
    ("B", "B"),
];
/// Other names for flags.
const SYNONYMS: [(&str, &str); 13] = [
    ("O Og", "-O1"),
    ("Os Oz", "-O2"),
    ("O4 O5", "-O3"),
    ("gline-tables-only gline-directives-only g1", "--g-level=1"),
    ("g ggdb gdwarf g2 g3", "--g-level=2"),
    ("g0", "--g-level=0"),
    ("Werror=race", "--Werror-race"),
    ("Wfatal-errors", "--fmax-errors=1"),
    ("fopenmp=libomp", "--fopenmp"),
    ("fpreprocessed", "--nocpp"),
    ("fdiagnostics-color fcolor-diagnostics", "--fdiagnostics-color=always"),
    ("fno-diagnostics-color fno-color-diagnostics", "--fdiagnostics-color=never"),
    ("traditional-cpp", "--cpp"),
];
/// Foreign flags whose value is the next word.
const FOREIGN_WITH_VALUE: [&str; 3] = ["--param", "-mllvm", "-mmlir"];
const DEEPEST_RESPONSE_FILE: usize = 20;

/// Puts the words of each `@file` in its place.
pub fn with_response_files(words: Vec<OsString>, depth: usize) -> Result<Vec<OsString>, Diagnostic> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(path) = word.to_str().and_then(|text| text.strip_prefix('@')) else {
            expanded.push(word);
            continue;
        };
        let bad = |why: String| problem(format!("cannot read the response file '{path}': {why}"));
        if depth >= DEEPEST_RESPONSE_FILE {
            return Err(bad(format!("they may nest at most {DEEPEST_RESPONSE_FILE} deep")));
        }
        let text = std::fs::read_to_string(path).map_err(|error| bad(error.to_string()))?;
        let inner = shlex::split(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        let inner = inner.ok_or_else(|| bad("a quotation is not closed".into()))?;
        expanded.extend(with_response_files(inner.into_iter().map(OsString::from).collect(), depth + 1)?);
    }
    Ok(expanded)
}

/// The words for `command`, and the warnings about those that are left out.
pub fn translated(words: Vec<OsString>, command: &clap::Command) -> Fallible<(Vec<OsString>, Vec<Diagnostic>)> {
    let (mut kept, mut warnings) = (Vec::new(), Vec::new());
    let mut words = words.into_iter().flat_map(without_wrapper);
    while let Some(word) = words.next() {
        let Some(flag) = word.to_str().filter(|text| text.starts_with('-')) else {
            kept.push(word);
            continue;
        };
        let flag = match FOREIGN_WITH_VALUE.contains(&flag).then(|| words.next()).flatten() {
            Some(value) => format!("{flag}={}", value.display()),
            None => flag.into(),
        };
        let spelled = respelled(&flag);
        match (option(command, &spelled), foreign::verdict(&flag)) {
            (Some(option), _) if flag.starts_with("-Rpass") && !is_known_value(option, &flag) => {
                warnings.push(foreign::has_no_effect(&flag));
            }
            (Some(option), _) => {
                let is_bare = !spelled.contains('=') && (spelled.starts_with("--") || spelled.len() == 2);
                kept.push(spelled.into());
                // A value is taken as it is, though it may look like a flag.
                if is_bare && option.get_action().takes_values() {
                    kept.extend(words.next());
                }
            }
            (None, None) => kept.push(spelled.into()),
            (None, Some(Verdict::Accepted)) => {}
            (None, Some(Verdict::Warned(warning))) => warnings.push(warning),
            (None, Some(Verdict::Refused(error))) => return Err(error),
        }
    }
    Ok((kept, warnings))
}

/// The flags that `-Wp,` and `-Xpreprocessor` hand on are ours too.
fn without_wrapper(word: OsString) -> Vec<OsString> {
    match word.to_str() {
        Some("-Xpreprocessor") => Vec::new(),
        Some(text) if let Some(list) = text.strip_prefix("-Wp,") => {
            list.replace("MD,", "MD,-MF,").split(',').map(OsString::from).collect()
        }
        _ => vec![word],
    }
}

fn option<'c>(command: &'c clap::Command, spelled: &str) -> Option<&'c clap::Arg> {
    command.get_arguments().find(|option| match spelled.strip_prefix("--") {
        Some(long) => {
            let mut names = option.get_all_aliases().into_iter().flatten().chain(option.get_long());
            names.any(|name| Some(name) == long.split('=').next())
        }
        None => option.get_short().is_some_and(|short| spelled[1..].starts_with(short)),
    })
}

fn is_known_value(option: &clap::Arg, flag: &str) -> bool {
    let is_known = |value| option.get_possible_values().iter().any(|known| known.matches(value, false));
    flag.split_once('=').is_none_or(|(_, value)| is_known(value))
}

/// clap wants two dashes before a long option, and `=` before its value.
fn respelled(flag: &str) -> String {
    let name = &flag[1..];
    if let Some((_, meant)) = SYNONYMS.iter().find(|synonyms| synonyms.0.split(' ').any(|known| known == name)) {
        return meant.to_string();
    }
    // The value chooses among the ways and the numbers of jobs that other compilers have.
    if name.starts_with("flto=") {
        return "--flto".into();
    }
    let is_topic =
        |topic: &&str| *topic == "all" || fortile_advice::is_topic(topic.strip_prefix("no-").unwrap_or(topic));
    if let Some(topic) = name.strip_prefix('W').filter(is_topic) {
        return format!("--W-topic={topic}");
    }
    let is_short = name.starts_with(|first| JOINED.contains(first));
    match PREFIXED.iter().find_map(|(start, long)| Some((long, name.strip_prefix(start)?))) {
        Some((long, value)) if !value.is_empty() => format!("--{long}={value}"),
        Some(_) => format!("--{name}"),
        None if name.len() > 1 && !name.starts_with('-') && !is_short => format!("--{name}"),
        None => flag.into(),
    }
}

/// Undoes `respelled` in what clap says.
pub fn as_typed(text: &str) -> String {
    let text = text
        .replace("--Werror-race", "-Werror=race")
        .replace("--W-topic <TOPIC>", "-WTOPIC")
        .replace("--g-level <N>", "-g[N]")
        .replace("--g-dwarf <N>", "-gdwarf-N")
        .replace("--Wl <OPTIONS>", "-Wl,OPTIONS");
    DOUBLE_DASHED.iter().fold(text.replace("--", "-"), |text, name| {
        text.replace(&format!("-{name}"), &format!("--{name}")).replace("openmp--", "openmp-")
    })
}
