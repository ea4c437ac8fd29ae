//! From bytes to logical statements, in both forms and through the preprocessor.

use fortile_source::{Form, ScanOptions, SourceMap, Statement, closest, prescan};

fn free() -> ScanOptions {
    ScanOptions { openmp: true, ..ScanOptions::default() }
}

fn fixed() -> ScanOptions {
    ScanOptions { form: Form::Fixed, fixed_line_length: 72, ..free() }
}

fn preprocessed() -> ScanOptions {
    ScanOptions { preprocess: true, ..free() }
}

fn shown(statement: &Statement) -> String {
    let label = statement.label.map(|label| format!("{label}: ")).unwrap_or_default();
    let sentinel = if statement.is_directive { "omp: " } else { "" };
    format!("{label}{sentinel}{}", String::from_utf8_lossy(&statement.text.bytes))
}

/// The statements, and each diagnostic after the number of its line.
fn scan(text: &str, options: &ScanOptions) -> (Vec<String>, Vec<String>) {
    let mut sources = SourceMap::default();
    let file = sources.add("case", text.as_bytes());
    let (statements, diagnostics) = prescan(&mut sources, file, options);
    let line = |span| sources.position(span).map_or(0, |position| position.line);
    let messages = diagnostics.iter().map(|found| format!("{}: {}", line(found.span), found.message));
    (statements.iter().map(shown).collect(), messages.collect())
}

#[track_caller]
fn statements(text: &str, options: &ScanOptions) -> Vec<String> {
    let (statements, messages) = scan(text, options);
    assert!(messages.is_empty(), "{messages:?}");
    statements
}

fn messages(text: &str, options: &ScanOptions) -> Vec<String> {
    scan(text, options).1
}

#[test]
fn only_constants_keep_their_case_and_their_punctuation() {
    assert_eq!(statements("X = 'A;!''b' ! Gone\n10 Y = 1; Z = 2", &free()), ["x = 'A;!''b'", "10: y = 1", "z = 2"]);
    assert_eq!(statements("1 FORMAT(3HA!'B)", &free()), ["1: format(3hA!'b)"]);
}

#[test]
fn a_leading_ampersand_continues_a_word_or_a_constant() {
    assert_eq!(statements("ab& ! note\n\n! more\n  &c = 'd &\n &e'", &free()), ["abc = 'd e'"]);
    assert_eq!(statements("call&\nf", &free()), ["call f"]);
}

#[test]
fn any_line_ending_and_a_byte_order_mark_are_read() {
    for text in ["a\r\nb\r\n", "a\rb\r", "\u{feff}a\nb"] {
        assert_eq!(statements(text, &free()), ["a", "b"]);
    }
}

#[test]
fn sentinels_are_comments_without_openmp() {
    let text = "!$OMP do &\n!$omp& nowait\n!$ n = 1";
    assert_eq!(statements(text, &free()), ["omp: do  nowait", "n = 1"]);
    assert_eq!(statements(text, &ScanOptions::default()), [""; 0]);
}

#[test]
fn a_near_miss_of_a_sentinel_draws_a_warning() {
    assert_eq!(messages("! $omp parallel", &free()), ["1: this is a comment, and not an OpenMP directive"]);
    assert_eq!(messages("!omp parallel do private (i, j) nowait", &free()).len(), 1);
    for prose in ["! omp parallel is not needed", "!OMP parallel regions start here", "!omp does the rest"] {
        assert_eq!(messages(prose, &free()), [""; 0]);
    }
}

#[test]
fn unfinished_free_form_is_an_error_at_its_line() {
    assert_eq!(messages("a\nb = 'c", &free()), ["2: character constant has no closing quote"]);
    assert_eq!(messages("a &\n", &free()), ["1: the file ends where a continuation line is due"]);
    assert_eq!(messages("!$omp do &\nnowait", &free()), ["2: this continuation line must start with !$omp"]);
    assert_eq!(messages("10", &free()), ["1: a label needs a statement"]);
}

#[test]
fn fixed_form_goes_by_columns_and_drops_blanks() {
    let text = "C comment\n 1 0  GO TO\n     +2 0\n\tA =\n\t1B\nC$OMP END DO\nC$    N = 1";
    assert_eq!(statements(text, &fixed()), ["10: goto20", "a=b", "omp: enddo", "n=1"]);
    assert_eq!(statements(&format!("{:72}IGNORED", "      A = 1"), &fixed()), ["a=1"]);
    assert_eq!(messages("program p", &fixed()), ["1: in fixed form, columns 1 to 5 hold only a label"]);
}

#[test]
fn a_conditional_continuation_line_with_a_label_is_a_comment() {
    assert_eq!(statements("c$ 10 n = 1\nc$   +2\nc$ 10+3", &fixed()), ["10: n=12"]);
}

#[test]
fn a_continued_constant_runs_to_the_last_column() {
    let options = ScanOptions { fixed_line_length: 12, ..fixed() };
    assert_eq!(statements("      a='b\n     &c'", &options), ["a='b  c'"]);
}

#[test]
fn macros_expand_outside_constants_and_not_within_themselves() {
    let text = "#define N N + 1\n#define TWICE(x) 2*(x)\na = TWICE(f(N, 1)) // 'N'";
    assert_eq!(statements(text, &preprocessed()), ["a = 2*(f(n + 1, 1)) // 'N'"]);
    let text = "#define size(x) size(x,8)\nn = size(a(size(b)))";
    assert_eq!(statements(text, &preprocessed()), ["n = size(a(size(b,8)),8)"]);
}

#[track_caller]
fn expands_to(text: &str, expected: &[&str]) {
    assert_eq!(statements(text, &preprocessed()), expected);
}

#[test]
fn a_constant_is_left_alone_on_each_of_its_lines() {
    expands_to("#define N 3\ns = 'a &\n! it's N\n &N &\n &N' // f(N)\nt = N", &["s = 'a N N' // f(3)", "t = 3"]);
    let options = ScanOptions { preprocess: true, fixed_line_length: 14, ..fixed() };
    assert_eq!(statements("#define N 3\n      s='a   N\nC it's\n     &N'//f(N)", &options), ["s='a   NN'//f(3)"]);
}

#[test]
fn a_c_comment_pastes_what_stands_on_either_side() {
    expands_to("#define A n\nA/**/_b = A/* why */A", &["n_b = nn"]);
    expands_to("#define JOIN(a, b) a/**/b\n#define xy 1\n#define x 2\nz = JOIN(x, y) + JOIN(p, q)", &["z = 1 + pq"]);
    expands_to("#define SAME(a) a\n#define JOIN(a, b) SAME(a)b\nJOIN(p, q) = 1", &["pq = 1"]);
}

#[test]
fn a_c_comment_may_start_anywhere_and_span_lines() {
    expands_to("a = 1 /* it's\n#error no\n */ + 2\n#define B 3 /* and\n more */\nb = B ! */", &["a = 1  + 2", "b = 3"]);
    expands_to("a = '/*' ! /*\n1 format(/*(i2))\nb = '*/'", &["a = '/*'", "1: format(/*(i2))", "b = '*/'"]);
}

#[test]
fn parameters_are_replaced_in_constants_unless_the_macro_is_written_for_c() {
    expands_to("#define SHOW(x) f('x is', x)\nSHOW(g('A'))", &["f('g(''A'') is', g('A'))"]);
    expands_to("#define SHOW(x) f('x is', #x)\nSHOW(B)", &["f('x is', \"B\")"]);
}

#[test]
fn a_macro_takes_arguments_from_after_the_one_that_names_it() {
    expands_to("#define NEXT(x) x + 1\n#define ALIAS NEXT\na = ALIAS (2) * ALIAS", &["a = 2 + 1 * next"]);
}

#[test]
fn arguments_and_backslashes_run_over_lines() {
    expands_to("#define F(a, b) a - b\nx = F(1, & ! one, (\n\n! two\n & 2)", &["x = 1 - 2"]);
    expands_to("y = 1 \\\n+ 2 ! \\\nz", &["y = 1 + 2", "z"]);
}

#[test]
fn the_kind_of_a_literal_may_be_a_macro() {
    expands_to(
        "#define WP 8\n#define _SP _4\nx = 1.0_WP + 2._WP + 1e0_SP + a1_WP",
        &["x = 1.0_8 + 2._8 + 1e0_4 + a1_wp"],
    );
}

#[test]
fn a_condition_sees_through_macros() {
    expands_to(
        "#define A 1\n#define NO !A\n#define HAS defined(A)\n#if HAS && !(NO) && A .eq. 1\nyes\n#endif",
        &["yes"],
    );
    expands_to("#define A\n#undef A /* gone */\n#ifdef A\nno\n#elifdef __LINE__\nyes\n#endif ! A", &["yes"]);
}

#[test]
fn fixed_form_is_cut_as_its_writer_counted() {
    let options = ScanOptions { preprocess: true, fixed_line_length: 20, ..fixed() };
    let cut = |line| statements(&format!("#define LONG_NAME k\n#define S a+b+c+d+e+f+g+h\n      {line}"), &options);
    assert_eq!(cut("x=LONG_NAME+2+3+4"), ["x=k+2+3+4"]);
    assert_eq!(cut("x=LONG_NAME   AB010"), ["x=k"]);
    assert_eq!(cut("x=S+1         AB020"), ["x=a+b+c+d+e+f+g+h+1"]);
}

#[test]
fn a_line_marker_renumbers_what_follows() {
    expands_to("#line 70 \"a.fypp\"\n\nf(__FILE__, __LINE__)", &["f(\"a.fypp\", 71)"]);
}

#[test]
fn escapes_are_read_only_when_asked_for() {
    let options = ScanOptions { has_escapes: true, ..preprocessed() };
    assert_eq!(statements("#define N 1\ns = '\\'N\\t\\101\\x42\\q\\\\', N", &options), ["s = '''N\tAB\\q\\', 1"]);
    expands_to("#define N 1\ns = '\\', N", &["s = '\\', 1"]);
}

#[test]
fn conditions_see_the_command_line_in_its_order() {
    let macros = vec![("A".into(), Some("2".into())), ("B".into(), Some("1".into())), ("B".into(), None)];
    let text = "#if defined(B)\none\n#elif A > 1\ntwo\n#else\nthree\n#endif";
    assert_eq!(statements(text, &ScanOptions { macros, ..preprocessed() }), ["two"]);
}

#[test]
fn the_preprocessor_says_what_is_wrong_and_where() {
    assert_eq!(messages("a\n#if 1", &preprocessed()), ["2: this #if has no #endif"]);
    assert_eq!(messages("#endif", &preprocessed()), ["1: #endif without #if"]);
    assert_eq!(messages("#define F(a, b) a\nF(1)", &preprocessed()), ["2: macro 'F' takes 2 arguments"]);
    assert_eq!(messages("#define A", &free()), ["1: preprocessor directive in a file that is not preprocessed"]);
}

#[test]
fn include_finds_a_builtin_file_or_is_an_error() {
    let options = ScanOptions { builtin_includes: &[("known.h", "inner")], ..free() };
    assert_eq!(statements("before\ninclude 'known.h'\nafter", &options), ["before", "inner", "after"]);
    assert_eq!(messages("include 'unknown.h'", &options), ["1: cannot find 'unknown.h'"]);
}

#[test]
fn a_span_finds_its_place_across_a_continuation() {
    let mut sources = SourceMap::default();
    sources.add("earlier", b"other\n");
    let file = sources.add("case", b"a = &\n  & b");
    let text = prescan(&mut sources, file, &free()).0.remove(0).text;
    let place = sources.position(text.span(text.bytes.len() - 1..text.bytes.len())).unwrap();
    assert_eq!((place.path.to_str(), place.line, place.column), (Some("case"), 2, 5));
}

#[test]
fn only_a_likely_misspelling_is_suggested() {
    assert_eq!(closest("dinamic", ["static", "dynamic"]), Some("dynamic"));
    assert_eq!(closest("x", ["y"]), None);
    assert_eq!(closest("guided", ["static", "dynamic"]), None);
}
