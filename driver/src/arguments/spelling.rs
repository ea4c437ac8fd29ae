//! Turns the command line as users and build systems write it into what clap reads.

use crate::problem;
use fortile_source::{Diagnostic, Span};
use std::ffi::OsString;

/// The options that take their value with no separator.
const JOINED: &str = "DIJLOUlo";
/// The long options that have two dashes.
const DOUBLE_DASHED: [&str; 4] = ["help", "version", "offload-arch", "offload-device-only"];
/// Long options whose value may follow a prefix, with what clap knows them as.
const PREFIXED: [(&str, &str); 8] = [
    ("module-dir=", "module-dir"),
    ("module-dir", "module-dir"),
    ("Wl,", "Wl"),
    ("MF", "MF"),
    ("MT", "MT"),
    ("ffixed-line-length-", "ffixed-line-length"),
    ("ffree-line-length-", "ffree-line-length"),
    ("ggdb", "g-level"),
];
/// gfortran's flags that change no result of a valid program. A last `*` stands for any ending.
const TUNING: &str = "W* pedantic* pipe ansi param=* funroll* fno-unroll* fpeel-loops ftree-* fno-tree-* finline* \
    fno-inline* fomit-frame-pointer fno-omit-frame-pointer fprefetch-loop-arrays flto* fno-lto fipa-* floop-* \
    fgraphite* fstack-arrays fno-stack-arrays fmax-stack-var-size=* fstack-protector* fno-stack-protector \
    fstack-clash-protection fcf-protection* fbacktrace fno-backtrace fprotect-parens fno-protect-parens \
    fno-math-errno fno-trapping-math fno-signed-zeros ffinite-math-only funsafe-math-optimizations fassociative-math \
    freciprocal-math fcx-* ffloat-store fexternal-blas ffrontend-optimize fno-frontend-optimize falign-* \
    fstrict-aliasing fno-strict-aliasing ffunction-sections fdata-sections fmax-errors=* ffile-prefix-map=* \
    fdebug-prefix-map=* fmacro-prefix-map=* fdiagnostics-color* fcolor-diagnostics fopt-info* ffpe-summary=* \
    fno-range-check fcheck-array-temporaries fopenmp-simd mcmodel=* mfpmath=* mprefer-vector-width=* mavx* mfma msse*";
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

/// The warning for a flag that is accepted and has no effect.
pub fn ignored(word: &OsString) -> Option<Diagnostic> {
    let name = word.to_str()?.strip_prefix('-')?;
    let is_ours =
        name.starts_with("Wl,") || ["Wall", "Wextra", "Werror", "Wrace", "Wno-race", "Werror=race"].contains(&name);
    let fits = |known: &str| known.strip_suffix('*').map_or(known == name, |start| name.starts_with(start));
    (!is_ours && TUNING.split(' ').any(fits)).then(|| has_no_effect(&format!("-{name}")))
}

pub fn has_no_effect(flag: &str) -> Diagnostic {
    Diagnostic::warning(Span::default(), format!("'{flag}' has no effect"))
}

/// clap wants two dashes before a long option, and `=` before its value.
pub fn respelled(word: OsString) -> OsString {
    let Some(name) = word.to_str().and_then(|text| text.strip_prefix('-')) else { return word };
    let prefixed = PREFIXED.iter().find_map(|(start, long)| Some((long, name.strip_prefix(start)?)));
    match (name, prefixed) {
        ("O" | "Og", _) => "-O1".into(),
        ("Werror=race", _) => "--Werror-race".into(),
        ("Os" | "Oz", _) => "-O2".into(),
        ("g" | "ggdb" | "gline-tables-only", _) => "--g-level=1".into(),
        ("g0" | "g1" | "g2" | "g3", _) => format!("--g-level={}", &name[1..]).into(),
        (_, Some((long, value))) if !value.is_empty() => format!("--{long}={value}").into(),
        _ if name.len() > 1 && !name.starts_with(|first| first == '-' || JOINED.contains(first)) => {
            format!("--{name}").into()
        }
        _ => word,
    }
}

/// Undoes `respelled` in what clap says.
pub fn as_typed(text: &str) -> String {
    let text = text
        .replace("--Werror-race", "-Werror=race")
        .replace("--g-level <N>", "-g[N]")
        .replace("--Wl <OPTIONS>", "-Wl,OPTIONS");
    DOUBLE_DASHED.iter().fold(text.replace("--", "-"), |text, name| {
        text.replace(&format!("-{name}"), &format!("--{name}")).replace("openmp--", "openmp-")
    })
}
