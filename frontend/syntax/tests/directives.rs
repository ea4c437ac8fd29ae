//! What the parser makes of OpenMP directives, and what it says of malformed ones.

use fortile_openmp::{ClauseKind, DependenceType, Doacross, Leaf, LinearModifier, MapType, ScheduleKind, Terms};
use fortile_source::{Diagnostic, Form, ScanOptions, SourceMap, prescan};
use fortile_syntax::ast::{Declaration, Expr, StmtKind, Unit};
use fortile_syntax::omp::{Argument, Details, Directive, Item};

const LOOP: &str = "\n      do i = 1, 2\n      end do";

/// `body` is that of a subroutine.
fn parse(body: &str, form: Form) -> (Vec<Unit>, Vec<Diagnostic>) {
    let mut sources = SourceMap::default();
    let file = sources.add("case", format!("      subroutine s\n{body}\n      end\n").as_bytes());
    let options = ScanOptions { openmp: true, form, fixed_line_length: 72, ..ScanOptions::default() };
    let (statements, problems) = prescan(&mut sources, file, &options);
    assert_eq!(problems, []);
    fortile_syntax::parse(&statements)
}

#[track_caller]
fn directive_in(body: &str, form: Form) -> Directive {
    let (mut units, diagnostics) = parse(body, form);
    assert_eq!(diagnostics, []);
    match units.remove(0).body.remove(0).kind {
        StmtKind::Omp(directive, _) => *directive,
        StmtKind::Declaration(ref declaration) if let Declaration::Directive(directive) = &**declaration => {
            Directive::clone(directive)
        }
        other => panic!("{other:?} is no directive"),
    }
}

#[track_caller]
fn directive(text: &str) -> Directive {
    directive_in(&format!("!$omp {text}"), Form::Free)
}

/// Those of the first clause.
#[track_caller]
fn terms(text: &str) -> Terms<Expr> {
    directive(text).clauses.remove(0).terms
}

fn kinds(directive: &Directive) -> Vec<ClauseKind> {
    directive.clauses.iter().map(|clause| clause.kind).collect()
}

/// `wanted` is part of the first error or of its help.
#[track_caller]
fn refused(body: &str, wanted: &str) {
    let error = parse(body, Form::Free).1.into_iter().next().unwrap_or_else(|| panic!("'{body}' is accepted"));
    let said = format!("{}; {}", error.message, error.help.unwrap_or_default());
    assert!(said.contains(wanted), "'{body}' gets: {said}");
}

#[test]
fn a_compound_directive_lists_its_leaves_from_the_outermost() {
    let found = directive(&format!("target teams distribute parallel do simd nowait, collapse(1){LOOP}"));
    assert_eq!(found.leaves, [Leaf::Target, Leaf::Teams, Leaf::Distribute, Leaf::Parallel, Leaf::Do, Leaf::Simd]);
    assert_eq!(kinds(&found), [ClauseKind::Nowait, ClauseKind::Collapse]);
    assert_eq!(directive("target enter data map(a)").leaves, [Leaf::TargetEnterData]);
}

#[test]
fn fixed_form_needs_no_blanks() {
    let found = directive_in(&format!("C$OMP PARALLELDOORDERED\nC$OMP+PRIVATE(X){LOOP}"), Form::Fixed);
    assert_eq!(found.leaves, [Leaf::Parallel, Leaf::Do]);
    assert_eq!(kinds(&found), [ClauseKind::Ordered, ClauseKind::Private]);
}

#[test]
fn the_end_directive_adds_its_clauses() {
    assert_eq!(
        kinds(&directive("single private(x)\n!$omp end single nowait")),
        [ClauseKind::Private, ClauseKind::Nowait]
    );
}

#[test]
fn modifiers_become_enums() {
    let Terms::Schedule(schedule) = terms(&format!("do schedule(simd, monotonic: guided, n){LOOP}")) else { panic!() };
    assert_eq!(schedule.kind, ScheduleKind::Guided);
    assert!(schedule.is_for_simd && schedule.order.is_some() && schedule.chunk.is_some());
    let Terms::Map(mapping) = terms("target exit data map(always, delete: a)") else { panic!() };
    assert_eq!((mapping.map_type, mapping.modifiers.len()), (Some(MapType::Delete), 1));
    assert!(matches!(terms(&format!("parallel do simd if(simd: x){LOOP}")), Terms::If(Some(Leaf::Simd), _)));
}

#[test]
fn older_spellings_have_the_terms_of_the_newest() {
    assert!(matches!(terms("ordered depend(source)"), Terms::Doacross(Doacross::Source)));
    assert!(matches!(terms("metadirective default(barrier)"), Terms::Otherwise));
    for clause in ["linear(ref(x): 2)", "linear(x: ref, step(2))"] {
        assert!(matches!(terms(&format!("declare simd {clause}")), Terms::Linear(Some(LinearModifier::Ref), Some(_))));
    }
}

#[test]
fn colons_inside_an_item_end_no_modifier() {
    let clause = directive("taskwait depend(iterator(integer :: k = 1:n), in: a(k:k + 1), b(:, 1))").clauses.remove(0);
    assert!(matches!(clause.terms, Terms::Depend(dependence) if dependence.kind == DependenceType::In));
    assert!(matches!(clause.details, Details::Locators { iterators, .. } if iterators.len() == 1));
    assert_eq!(clause.items.len(), 2);
}

#[test]
fn a_list_after_the_name_is_the_directives_own() {
    assert!(matches!(directive("threadprivate(x, /block/)").list(), [Item::Expr(_), Item::Common(_)]));
    assert_eq!(directive("flush release (x)").list().len(), 1);
    assert!(matches!(directive("critical(lock)\n!$omp end critical(lock)").argument, Argument::Lock(_)));
}

#[test]
fn a_misspelling_gets_a_suggestion() {
    refused("!$omp barier", "unknown OpenMP directive; did you mean 'barrier'?");
    refused("!$omp taskwait depnd(in: x)", "unknown clause 'depnd'; did you mean 'depend'?");
    refused("!$omp taskwait depend(inot: x)", "did you mean 'inout'?");
}

#[test]
fn malformed_arguments_are_errors() {
    for (text, wanted) in [
        ("target update to", "the arguments of 'to' are missing or malformed"),
        ("target update to(a) device(1, 2)", "'device' takes one argument"),
        ("target update to(a) nowait(1)", "'nowait' takes no arguments here"),
        ("target update to(a) if(parallel: x)", "does not name a part of the directive"),
        ("target enter data map(from: a)", "'from' is not a map type of 'target enter data', which takes to, alloc"),
        ("target enter data map(to, alloc: a)", "'map' takes only one map type"),
        ("taskwait depend(x)", "'depend' needs one of in, out"),
        ("taskwait depend(iterator(k), in: x)", "expected 'name = first:last[:step]'"),
        ("do schedule(auto, 2)", "this kind of schedule takes no chunk size"),
        ("do schedule(monotonic, nonmonotonic: dynamic)", "'monotonic' cannot go with 'nonmonotonic'"),
        ("do reduction(/: x)", "expected +, -, *, .and."),
        ("ordered doacross(source: i)", "'source' takes only 'omp_cur_iteration'"),
        ("threadprivate", "'threadprivate' needs an argument in parentheses"),
        ("barrier(x)", "'barrier' takes no such argument"),
        ("declare reduction(plus : integer)", "this needs a combiner"),
        ("declare mapper(x)", "expected '[identifier :] type :: variable'"),
        ("declare variant(v) match(device)", "expected a selector such as"),
        ("declare variant(v) match(user={kind(cpu)})", "'kind' is not a trait of the set 'user'"),
        ("metadirective when(barrier)", "expected 'selector: directive'"),
        ("interop init(target: x)", "not supported: the 'interop' directive"),
    ] {
        refused(&format!("!$omp {text}"), wanted);
    }
}

#[test]
fn a_construct_needs_its_body_and_its_end() {
    refused("!$omp parallel", "this has no '!$omp end parallel'");
    refused("!$omp end parallel", "this statement matches nothing that is open");
    refused("!$omp critical(a)\n!$omp end critical(b)", "the name differs from that of the opening directive");
    refused("if (x) then", "this has no 'end if'");
    refused("a: do\nend do b", "'b' is not the name of this do");
}

#[test]
fn each_statement_with_a_syntax_error_is_reported() {
    let messages: Vec<String> = parse("x = (1\ny = 1 +", Form::Free).1.into_iter().map(|error| error.message).collect();
    assert_eq!(
        messages,
        ["the statement ends too soon: expected ',' or ')'", "the statement ends too soon: expected an expression"]
    );
}
