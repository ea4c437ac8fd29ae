//! The flags that change what a source means.

use fortile_source::{DebugLines, Form};
use fortile_types::{DefaultKinds, Presets, RealPreset, Underscores};

const REAL_PRESETS: [(&str, RealPreset); 5] = [
    ("zero", RealPreset::Zero),
    ("inf", RealPreset::Infinity),
    ("-inf", RealPreset::MinusInfinity),
    ("nan", RealPreset::QuietNan),
    ("snan", RealPreset::SignallingNan),
];
/// With the runtime's names for them.
const BYTE_ORDERS: [(&str, &str); 5] = [
    ("big-endian", "BIG_ENDIAN"),
    ("little-endian", "LITTLE_ENDIAN"),
    ("native", "NATIVE"),
    ("swap", "SWAP"),
    ("unknown", "UNKNOWN"),
];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Language {
    None,
    #[value(alias = "f90")]
    F95,
    F95CppInput,
    F77,
    F77CppInput,
}

#[derive(clap::Args, Debug)]
pub struct Dialect {
    /// Read fixed form, whatever the file's extension
    #[arg(long, overrides_with = "ffree_form")]
    ffixed_form: bool,
    /// Read free form, whatever the file's extension
    #[arg(long)]
    ffree_form: bool,
    /// The last column of fixed form
    #[arg(long, value_name = "N", default_value = "72", value_parser = line_length)]
    pub ffixed_line_length: usize,
    /// Accepted; free form has no last column
    #[arg(long = "ffree-line-length", value_name = "N", value_parser = line_length)]
    _free_line_length: Option<usize>,
    /// In fixed form, take a 'D' in column 1 for a blank
    #[arg(long, overrides_with = "fd_lines_as_comments")]
    fd_lines_as_code: bool,
    /// In fixed form, take such a line for a comment
    #[arg(long)]
    fd_lines_as_comments: bool,
    /// Let a backslash in a character constant start an escape, as in C
    #[arg(long)]
    pub fbackslash: bool,
    /// Let it stand for itself, as is the default
    #[arg(long = "fno-backslash", overrides_with = "fbackslash")]
    _no_backslash: bool,
    /// Warn of extensions, unless STANDARD is 'gnu' or 'legacy'
    #[arg(long = "std", value_name = "STANDARD", value_parser = ["f95", "f2003", "f2008", "f2008ts", "f2018", "f2023", "gnu", "legacy"])]
    standard: Option<String>,

    /// Give 'integer' and 'logical' 8 bytes
    #[arg(long)]
    fdefault_integer_8: bool,
    /// Give them 4, as is the default
    #[arg(long = "fdefault-integer-4", overrides_with = "fdefault_integer_8")]
    _default_integer_4: bool,
    /// Give 'real' 8 bytes; 'double precision' keeps its 8
    #[arg(long)]
    fdefault_real_8: bool,
    /// Give it 4, as is the default
    #[arg(long = "fdefault-real-4", overrides_with = "fdefault_real_8")]
    _default_real_4: bool,
    /// Keep the low bits of an integer literal that is too large for its kind
    #[arg(long)]
    pub fno_range_check: bool,
    /// Refuse such a literal, as is the default
    #[arg(long = "frange-check", overrides_with = "fno_range_check")]
    _range_check: bool,
    /// Give no name a type by its first letter, unless an implicit statement does
    #[arg(long)]
    pub fimplicit_none: bool,
    /// Undo an earlier -fimplicit-none
    #[arg(long = "fno-implicit-none", overrides_with = "fimplicit_none")]
    _no_implicit_none: bool,

    /// Let any procedure be entered again while it runs
    #[arg(long)]
    pub frecursive: bool,
    /// Save the local variables of each procedure that is neither recursive nor pure
    #[arg(long)]
    pub fno_automatic: bool,
    /// Save only what the source saves, as is the default
    #[arg(long = "fautomatic", overrides_with = "fno_automatic")]
    _automatic: bool,
    /// Start local variables of intrinsic types from zero
    #[arg(long)]
    finit_local_zero: bool,
    /// Start local integers from N
    #[arg(long, value_name = "N")]
    finit_integer: Option<i64>,
    /// Start local reals, and the parts of complex variables, from VALUE
    #[arg(long, value_name = "VALUE", ignore_case = true, value_parser = REAL_PRESETS.map(|preset| preset.0))]
    finit_real: Option<String>,
    /// Start local logicals from VALUE
    #[arg(long, value_name = "VALUE")]
    finit_logical: Option<bool>,
    /// Fill local strings with the character of this code
    #[arg(long, value_name = "N")]
    finit_character: Option<u8>,

    /// The byte order of unformatted files, where the main program is compiled
    #[arg(long, value_name = "ORDER", value_parser = BYTE_ORDERS.map(|order| order.0))]
    fconvert: Option<String>,
    /// Add no underscore to the link names of external procedures and common blocks
    #[arg(long)]
    fno_underscoring: bool,
    /// Add one, as is the default
    #[arg(long = "funderscoring", overrides_with = "fno_underscoring")]
    _underscoring: bool,
    /// Add two to a name that has one in it
    #[arg(long)]
    fsecond_underscore: bool,
    /// Undo an earlier -fsecond-underscore
    #[arg(long = "fno-second-underscore", overrides_with = "fsecond_underscore")]
    _no_second_underscore: bool,
}

fn line_length(text: &str) -> Result<usize, &'static str> {
    match text {
        "none" | "0" => Ok(u32::MAX as usize),
        _ => text
            .parse::<u16>()
            .ok()
            .filter(|&last| last >= 7)
            .map(usize::from)
            .ok_or("expected 'none', or a column from 7 on"),
    }
}

impl Dialect {
    /// The year of the standard. The specification of 2012 on C and Fortran became a part of 2018.
    pub fn revision(&self) -> Option<u16> {
        match self.standard.as_deref()? {
            "f95" => Some(1995),
            "f2008ts" => Some(2018),
            name => name.strip_prefix('f')?.parse().ok(),
        }
    }

    /// Nothing leaves it to the file's name.
    pub fn form(&self) -> Option<Form> {
        if self.ffixed_form { Some(Form::Fixed) } else { self.ffree_form.then_some(Form::Free) }
    }

    pub fn debug_lines(&self) -> DebugLines {
        match (self.fd_lines_as_code, self.fd_lines_as_comments) {
            (true, _) => DebugLines::Code,
            (_, true) => DebugLines::Comments,
            _ => DebugLines::Unsettled,
        }
    }

    pub fn default_kinds(&self) -> DefaultKinds {
        let kind = |is_wide: bool| if is_wide { 8 } else { 4 };
        DefaultKinds { integer: kind(self.fdefault_integer_8), real: kind(self.fdefault_real_8) }
    }

    pub fn underscores(&self) -> Underscores {
        match (self.fno_underscoring, self.fsecond_underscore) {
            (true, _) => Underscores::None,
            (_, true) => Underscores::OneOrTwo,
            _ => Underscores::One,
        }
    }

    pub fn presets(&self) -> Presets {
        let is_named = |name: &str| self.finit_real.as_ref().is_some_and(|given| given.eq_ignore_ascii_case(name));
        let real = REAL_PRESETS.into_iter().find(|preset| is_named(preset.0)).map(|preset| preset.1);
        Presets {
            integer: self.finit_integer.or(self.finit_local_zero.then_some(0)),
            real: real.or(self.finit_local_zero.then_some(RealPreset::Zero)),
            logical: self.finit_logical.or(self.finit_local_zero.then_some(false)),
            character: self.finit_character.or(self.finit_local_zero.then_some(0)),
        }
    }

    pub fn byte_order(&self) -> Option<&'static str> {
        BYTE_ORDERS.into_iter().find(|order| self.fconvert.as_deref() == Some(order.0)).map(|order| order.1)
    }
}
