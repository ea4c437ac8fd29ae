use crate::ast::{Expr, Node, Operator};
use crate::{Context, Error, version};

const TRIANGLE: &str = r#"{ domain: "[n] -> { S[i, j] : 0 <= j <= i < n }",
    child: { schedule: "[n] -> [{ S[i, j] -> [(j)] }, { S[i, j] -> [(i)] }]" } }"#;

#[test]
fn links_the_copy_that_ships_with_polly() {
    assert!(version().contains("IMath"), "{}", version());
}

#[test]
fn answers_questions_about_sets_and_maps() {
    let context = Context::new(1_000_000);
    let shift = context.map("[n] -> { [i] -> [j] : 0 <= i < n and j >= i - 3 }");
    assert_eq!(shift.deltas().least_value(0), Ok(Some(-3)));
    assert_eq!(shift.reverse().deltas().least_value(0), Ok(None));
    assert_eq!(context.set("{ [i] : 0 < 2i < 2 }").is_empty(), Ok(true));
    assert_eq!(context.set("{ [i] : 0 < i < 9 }").is_convex(), Ok(true));
    assert_eq!(context.set("{ [i] : 0 < i < 9 and i mod 2 = 0 }").is_convex(), Ok(false));
    assert_eq!(context.set("{ [i] : i < 0 or i > 9 }").is_convex(), Ok(false));
}

#[test]
fn gives_bounds_and_conditions_as_expressions() {
    let context = Context::new(1_000_000);
    let range = context.set("[n] -> { [i] : 2 <= i <= n }");
    assert_eq!(range.least(0), Ok(Expr::Int(2)));
    assert_eq!(range.greatest(0), Ok(Expr::Name("n".into())));
    let is_inhabited = Expr::Op(Operator::Ge, vec![Expr::Name("n".into()), Expr::Int(2)]);
    assert_eq!(range.condition(&context.set("{ : }")), Ok(is_inhabited));
}

#[test]
fn generates_loops() {
    let context = Context::new(1_000_000);
    let generated = context.generate(TRIANGLE, &context.set("{ : }")).unwrap();
    assert!(matches!(generated.root, Node::For { step: 1, .. }));
    assert!(generated.as_c.contains("S(c1, c0)"), "{}", generated.as_c);
}

#[test]
fn every_budget_gives_the_right_answer_or_says_that_it_ran_out() {
    let generate = |budget| {
        let context = Context::new(budget);
        context.generate(TRIANGLE, &context.set("{ : }")).map(|generated| generated.root)
    };
    let whole = generate(1_000_000);
    assert_eq!(generate(100), Err(Error::OverBudget));
    for budget in (1..20_000).step_by(397) {
        let answer = generate(budget);
        assert!(answer == whole || answer == Err(Error::OverBudget), "{budget}: {answer:?}");
    }
}

#[test]
fn a_failure_poisons_what_is_built_on_it() {
    let context = Context::new(1_000_000);
    let mismatched = context.set("{ [i] }").intersect(&context.set("{ [i, j] }"));
    assert_eq!(mismatched.coalesce().is_empty(), Err(Error::Invalid));
}
