//! Affine forms, and the sameness of expressions.

use crate::typed;
use fortile_tree::affine::Affine;
use fortile_tree::{Expr, StmtKind};

fn values<const N: usize>(texts: [&str; N]) -> [Expr; N] {
    let statements: String = texts.iter().map(|text| format!("k = {text}\n")).collect();
    let program = typed(&format!("subroutine s(i, j, a)\ninteger :: a(9)\ninteger(8) :: k\n{statements}end"));
    std::array::from_fn(|position| match &program.procedures[0].body[position].kind {
        StmtKind::Assign(_, value) => value.clone(),
        other => panic!("{other:?}"),
    })
}

#[test]
fn equal_sums_have_one_form() {
    let [one, same, other] = values(["2 * (i + 1) - j", "-(j - i) + (i + j * 0) + 2", "2 * i + 2 + j"])
        .map(|value| Affine::read(&value, &mut Expr::as_symbol).unwrap());
    assert_eq!(one, same);
    assert_ne!(one, other);
    assert_eq!((one.terms().map(|term| term.1).collect::<Vec<_>>(), one.constant_term()), (vec![2, -1], 2));
}

#[test]
fn products_quotients_and_huge_factors_have_none() {
    for value in values(["i * j", "i / 2", "int(real(i))", "4611686018427387904_8 * (4 * k)"]) {
        assert_eq!(Affine::read(&value, &mut Expr::as_symbol), None);
    }
}

#[test]
fn sameness_is_of_structure() {
    let all =
        values(["sum(a(i:))", "SUM( a (i:) )", "sum(a(:i))", "sum(a(j:))", "product(a(i:))", "sum(a(i:), 1) + 1"]);
    assert_eq!(all.each_ref().map(|value| value.is_same_as(&all[0])), [true, true, false, false, false, false]);
}

#[test]
fn one_spelling_may_be_two_variables() {
    let program = typed("subroutine s(i)\nk = i\nblock\ninteger :: i\nk = i\nend block\nend");
    let body = &program.procedures[0].body;
    assert!(!body[0].expressions()[1].is_same_as(body[1].blocks()[0][0].expressions()[1]));
}
