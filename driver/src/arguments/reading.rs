//! Reads the command line, and warns of the flags that have no effect.

use super::{Arguments, Language, LinkItem, foreign, spelling};
use crate::{messages, output};
use clap::CommandFactory;
use clap::error::ErrorKind;
use fortile_source::Diagnostic;
use std::ffi::OsString;
use std::process::ExitCode;

/// Puts the values of several options, listed one option after another, in the order of the command line.
fn as_given<T>(matches: &clap::ArgMatches, options: &[&str], values: impl Iterator<Item = T>) -> Vec<T> {
    let positions = options.iter().flat_map(|id| matches.indices_of(id).into_iter().flatten());
    positions.zip(values).collect::<std::collections::BTreeMap<_, _>>().into_values().collect()
}

/// For each file, the last `-x` before it.
fn languages(matches: &clap::ArgMatches, named: &[Language]) -> Vec<Language> {
    let places = |id| matches.indices_of(id).into_iter().flatten();
    let before = |file| places("named_languages").zip(named).take_while(|&(place, _)| place < file).last();
    places("files").map(|file| before(file).map_or(Language::None, |(_, &language)| language)).collect()
}

/// Shows what clap has to say, which may be the help that was asked for, and gives the status to exit with.
pub fn shown(error: &clap::Error, text: &str) -> ExitCode {
    if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) {
        return messages::status(output::write(None, text.as_bytes()));
    }
    messages::say(&format!("fortile: {text}"));
    ExitCode::FAILURE
}

impl Arguments {
    /// The error is the status to exit with, once the message is shown.
    pub fn read() -> Result<Arguments, ExitCode> {
        let failed = |error| messages::status(Err(error));
        let words = spelling::with_response_files(std::env::args_os().collect(), 0).map_err(failed)?;
        let flags: Vec<_> =
            words.iter().filter_map(|word| word.to_str()).filter(|word| word.starts_with('-')).collect();
        let flags = flags.join(" ");
        let (words, warnings) = spelling::translated(words, &Self::command()).map_err(failed)?;
        let mut arguments = Self::from_words(words).map_err(|mut error| {
            error.remove(clap::error::ContextKind::Suggested);
            error.remove(clap::error::ContextKind::Usage);
            shown(&error, &spelling::as_typed(&error.to_string()))
        })?;
        arguments.warnings.splice(..0, warnings);
        Ok(Arguments { flags, ..arguments })
    }

    /// The words are spelled as clap reads them.
    pub fn from_words(words: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Arguments, clap::Error> {
        let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
        let matches = Self::command().try_get_matches_from(&words)?;
        let mut arguments = <Self as clap::FromArgMatches>::from_arg_matches(&matches)?;
        let mut warnings = Vec::new();
        arguments.include_dirs.append(&mut arguments.isystem);
        arguments.languages = languages(&matches, &arguments.named_languages);
        let define = |text: &String| {
            text.split_once('=')
                .map_or((text.clone(), Some("1".into())), |(name, value)| (name.into(), Some(value.into())))
        };

        let changes =
            arguments.defined.iter().map(define).chain(arguments.undefined.iter().map(|name| (name.clone(), None)));
        arguments.macros = as_given(&matches, &["defined", "undefined"], changes);
        let joined = |start: &str, value: &OsString| {
            LinkItem::Words(vec![[OsString::from(start), value.clone()].into_iter().collect()])
        };
        let items = (0..arguments.files.len())
            .map(LinkItem::File)
            .chain(arguments.libraries.iter().map(|name| joined("-l", name)))
            .chain(arguments.linker_options.iter().map(|options| joined("-Wl,", options)))
            .chain(arguments.linker_words.iter().map(|word| LinkItem::Words(vec!["-Xlinker".into(), word.clone()])));
        arguments.link_line = as_given(&matches, &["files", "libraries", "linker_options", "linker_words"], items);
        let unchecked = arguments
            .fcheck
            .iter()
            .filter(|kind| !["all", "bounds", "do", "pointer", "no-array-temps"].contains(&kind.as_str()));
        warnings.extend(unchecked.map(|kind| foreign::has_no_effect(&format!("-fcheck={kind}"))));
        if arguments.traps() != 0 && (arguments.ffast_math || arguments.level == "fast") {
            let help = "with it, code could trap where the program does not, so -ffpe-trap turns it off";
            warnings.push(foreign::has_no_effect("-ffast-math").with_help(help));
        }
        let tunings =
            arguments.fschedule_db.as_deref().map_or(Ok(Vec::new()), crate::database::read).unwrap_or_else(|error| {
                warnings.push(
                    Diagnostic::warning(error.span, error.message).with_help("the cost model chooses every recipe"),
                );
                Vec::new()
            });
        Ok(Arguments { words, warnings, tunings, ..arguments })
    }
}
