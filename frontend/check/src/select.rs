//! `select case`: at most one case fits any value of the selector.

use fortile_source::{Diagnostic, Span};
use fortile_tree::{Case, CaseValue, Constant, Expr};
use std::cmp::Ordering;

pub fn check(selector: &Expr, cases: &[Case], span: Span, diagnostics: &mut Vec<Diagnostic>) {
    if cases.iter().filter(|case| case.values.is_empty()).count() > 1 {
        diagnostics.push(Diagnostic::error(span, "a 'select case' may have only one 'case default'"));
    }
    let mut intervals = Vec::new();
    for value in cases.iter().flat_map(|case| &case.values) {
        let interval = Interval::of(value);
        if selector.ty.is_logical() && matches!(value, CaseValue::Range(..)) {
            diagnostics.push(Diagnostic::error(interval.span, "a logical case is a single value, not a range"));
        } else if !interval.is_empty() {
            intervals.push(interval);
        }
    }
    check_overlaps(intervals, diagnostics);
}

fn check_overlaps(mut intervals: Vec<Interval>, diagnostics: &mut Vec<Diagnostic>) {
    intervals.sort_by_key(|interval| interval.first);
    let mut intervals = intervals.into_iter();
    let Some(mut highest) = intervals.next() else { return };
    for interval in intervals {
        if interval.first <= highest.last {
            let (earlier, later) = (interval.span.min(highest.span), interval.span.max(highest.span));
            let error = Diagnostic::error(later, "this case overlaps another, but a value may fit only one");
            diagnostics.push(error.with_note(earlier, "the other case"));
        }
        if interval.last > highest.last {
            highest = interval;
        }
    }
}

/// The values from `first` to `last`.
struct Interval<'a> {
    first: End<'a>,
    last: End<'a>,
    span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum End<'a> {
    BelowAll,
    Number(i64),
    Text(Padded<'a>),
    AboveAll,
}

impl<'a> Interval<'a> {
    fn of(value: &'a CaseValue) -> Interval<'a> {
        match value {
            CaseValue::Single(only) => Interval { first: End::of(only), last: End::of(only), span: only.span },
            CaseValue::Range(first, last) => Interval {
                first: first.as_ref().map_or(End::BelowAll, End::of),
                last: last.as_ref().map_or(End::AboveAll, End::of),
                span: first.iter().chain(last).map(|end| end.span).reduce(Span::to).expect("a range has an end"),
            },
        }
    }

    fn is_empty(&self) -> bool {
        self.first > self.last
    }
}

impl<'a> End<'a> {
    fn of(value: &'a Expr) -> End<'a> {
        match value.as_constant() {
            Some(Constant::Text(text)) => End::Text(Padded(text.bytes())),
            Some(Constant::Logical(truth)) => End::Number(i64::from(*truth)),
            _ => End::Number(value.as_integer().expect("the value of a case is a constant of the selector's type")),
        }
    }
}

/// Text that compares as if blanks followed it.
#[derive(Clone, Copy, Eq)]
struct Padded<'a>(&'a [u8]);

impl Ord for Padded<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let length = self.0.len().max(other.0.len());
        let [own, others] = [self.0, other.0].map(|text| (0..length).map(|at| text.get(at).unwrap_or(&b' ')));
        own.cmp(others)
    }
}

impl PartialOrd for Padded<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Padded<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}
