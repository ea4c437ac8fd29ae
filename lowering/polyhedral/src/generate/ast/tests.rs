//! Runs translated ASTs in a small interpreter, and compares what they visit with plain enumeration.

use super::{Client, Names, translate};
use crate::Reason;
use fortile_hir::{Block, Callee, Expr, Function, FunctionSymbols, Label, Op, Site, Stmt, StmtKind, VarId};
use fortile_isl::Context;
use fortile_isl::ast::{self, Node, Operator};
use std::collections::HashMap;

type Visit = (String, Vec<i64>);

#[derive(Default)]
struct Recorder {
    symbols: FunctionSymbols,
    function: Function,
    marks_of_loops: Vec<(String, String)>,
}

impl Client for Recorder {
    fn function(&mut self) -> &mut Function {
        &mut self.function
    }

    fn statement(&mut self, name: &str, args: Vec<Expr>) -> Result<Block, Reason> {
        Ok(vec![StmtKind::Call { result: None, callee: self.symbols.declare(name).into(), args }.at(Site::default())])
    }

    fn counted_loop(
        &mut self,
        marks: &[&str],
        iterator: &str,
        header: fortile_hir::Header,
        body: Block,
        site: Site,
    ) -> Block {
        self.marks_of_loops.push((iterator.into(), marks.join(" ")));
        super::plain_loop(header, body, site)
    }
}

#[derive(Default)]
struct Interpreter {
    symbols: FunctionSymbols,
    vars: HashMap<VarId, i64>,
    visits: Vec<Visit>,
}

impl Interpreter {
    /// Panics on a division by zero, which is how the tests see an operand that should not have been evaluated.
    fn value(&self, expr: &Expr) -> i64 {
        let Expr::Op(op, _, operands) = expr else {
            return expr.as_int().unwrap_or_else(|| self.vars[&expr.as_var().unwrap()]);
        };
        if *op == Op::Conditional {
            return self.value(&operands[if self.value(&operands[0]) != 0 { 1 } else { 2 }]);
        }
        match (op, &operands.iter().map(|operand| self.value(operand)).collect::<Vec<_>>()[..]) {
            (Op::Select, &[test, yes, no]) => {
                if test != 0 {
                    yes
                } else {
                    no
                }
            }
            (Op::ShiftRightSigned, &[value, bits]) => value >> bits,
            (_, &[left, right]) => Expr::from(left).binary(*op, right.into()).as_int().expect("no division by zero"),
            _ => panic!("unexpected {expr:?}"),
        }
    }

    /// Returns the label of a jump that leaves the block.
    fn run(&mut self, block: &[Stmt]) -> Option<Label> {
        let mut jump = None;
        for statement in block {
            match (&statement.kind, jump) {
                (StmtKind::Label(label), Some(wanted)) if *label == wanted => jump = None,
                (_, Some(_)) | (StmtKind::Label(_), _) => {}
                (StmtKind::Goto(label), _) => jump = Some(*label),
                (StmtKind::Assign(target, value), _) => {
                    self.vars.insert(target.as_var().unwrap(), self.value(value));
                }
                (StmtKind::If(test, yes, no), _) => jump = self.run(if self.value(test) != 0 { yes } else { no }),
                (StmtKind::Repeat(body), _) => jump = std::iter::repeat_with(|| self.run(body)).flatten().next(),
                (StmtKind::Do(header, _, body), _) => {
                    for index in (self.value(&header.lower)..=self.value(&header.upper))
                        .step_by(self.value(&header.step) as usize)
                    {
                        self.vars.insert(header.index.as_var().unwrap(), index);
                        self.run(body);
                    }
                }
                (StmtKind::Call { callee: Callee::Function(id), args, .. }, _) => {
                    self.visits
                        .push((self.symbols[*id].link_name().into(), args.iter().map(|arg| self.value(arg)).collect()));
                }
                _ => panic!("unexpected {statement:?}"),
            }
        }
        jump
    }
}

/// The parameter `n` is a variable, so that nothing is folded before it runs.
fn visits(root: &Node, n: i64) -> Vec<Visit> {
    let mut recorder = Recorder::default();
    let parameter = fortile_hir::edit::counter(&mut recorder.function, "n");
    let names = Names::default().with([("n", fortile_hir::edit::value(parameter))]);
    let block = translate(&mut recorder, root, &names, Site::default()).unwrap();
    let mut interpreter =
        Interpreter { symbols: recorder.symbols, vars: HashMap::from([(parameter, n)]), visits: Vec::new() };
    assert_eq!(interpreter.run(&block), None);
    interpreter.visits
}

fn name(text: &str) -> ast::Expr {
    ast::Expr::Name(text.into())
}

fn op<const COUNT: usize>(operator: Operator, operands: [ast::Expr; COUNT]) -> ast::Expr {
    ast::Expr::Op(operator, operands.into())
}

fn visit(argument: ast::Expr) -> Box<Node> {
    Box::new(Node::User { name: "S".into(), arguments: vec![argument] })
}

fn evaluate(expr: &ast::Expr, n: i64) -> i64 {
    visits(&visit(expr.clone()), n)[0].1[0]
}

#[test]
fn arithmetic_has_the_meaning_that_isl_gives_it() {
    use ast::Expr::Int;
    for n in -13..=13_i64 {
        let with = |operator, number| evaluate(&op(operator, [name("n"), Int(number)]), n);
        for divisor in 1..=8 {
            assert_eq!(with(Operator::FloorQuotient, divisor), n.div_euclid(divisor));
            assert_eq!(with(Operator::ZeroRemainder, divisor) == 0, n % divisor == 0);
            if n % divisor == 0 {
                assert_eq!(with(Operator::ExactQuotient, divisor) * divisor, n);
            }
            if n >= 0 {
                assert_eq!(with(Operator::PositiveQuotient, divisor), n.div_euclid(divisor));
                assert_eq!(with(Operator::PositiveRemainder, divisor), n.rem_euclid(divisor));
            }
        }
        assert_eq!(
            [Operator::Add, Operator::Sub, Operator::Mul].map(|operator| with(operator, 3)),
            [n + 3, n - 3, n * 3]
        );
        let comparisons = [Operator::Eq, Operator::Le, Operator::Lt, Operator::Ge, Operator::Gt];
        assert_eq!(comparisons.map(|operator| with(operator, 2) == 1), [n == 2, n <= 2, n < 2, n >= 2, n > 2]);
        let three = [name("n"), Int(4), op(Operator::Minus, [name("n")])];
        assert_eq!(evaluate(&op(Operator::Max, three.clone()), n), n.abs().max(4));
        assert_eq!(evaluate(&op(Operator::Min, three), n), -n.abs());
    }
}

#[test]
fn lazy_operators_leave_the_other_operand_alone() {
    use ast::Expr::Int;
    let quotient = || op(Operator::ExactQuotient, [Int(6), name("n")]);
    let (is_zero, is_large) = (|| op(Operator::Eq, [name("n"), Int(0)]), || op(Operator::Gt, [quotient(), Int(2)]));
    let results = |expr: ast::Expr| [0, 1, 3].map(|n| evaluate(&expr, n));
    assert_eq!(results(op(Operator::Cond, [is_zero(), Int(-1), quotient()])), [-1, 6, 2]);
    assert_eq!(results(op(Operator::OrElse, [is_zero(), is_large()])), [1, 1, 0]);
    assert_eq!(results(op(Operator::AndThen, [name("n"), is_large()])), [0, 1, 0]);
    let is_three = || op(Operator::Eq, [name("n"), Int(3)]);
    assert_eq!(results(op(Operator::Select, [is_zero(), Int(-1), name("n")])), [-1, 1, 3]);
    assert_eq!(results(op(Operator::Or, [is_zero(), is_three()])), [1, 0, 1]);
    assert_eq!(results(op(Operator::And, [name("n"), is_three()])), [0, 0, 1]);
}

#[test]
fn loops_may_have_any_condition_and_may_run_just_once() {
    let square_fits = op(Operator::Le, [op(Operator::Mul, [name("c"), name("c")]), name("n")]);
    let general = Node::For {
        iterator: "c".into(),
        first: ast::Expr::Int(1),
        condition: square_fits,
        step: 2,
        body: visit(name("c")),
    };
    let once = Node::Let { iterator: "c".into(), value: op(Operator::Minus, [name("n")]), body: visit(name("c")) };
    let either = Node::If { condition: name("n"), then: Box::new(once), otherwise: visit(ast::Expr::Int(99)) };
    let root = Node::Mark("note".into(), Box::new(Node::Block(vec![general, either])));
    let values = |n| visits(&root, n).into_iter().map(|visit| visit.1[0]).collect::<Vec<_>>();
    assert_eq!(values(30), [1, 3, 5, -30]);
    assert_eq!(values(0), [99]);
}

#[test]
fn every_loop_type_visits_each_instance_in_the_order_of_the_schedule() {
    let schedule = |loop_type: &str| {
        format!(
            r#"{{ domain: "[n] -> {{ A[i, j] : -5 <= i < n and 0 <= j < 3; B[i, j] : -n <= i <= 7 and i mod 3 = 1 and 1 <= j < 5 }}",
              child: {{ schedule: "[{{ A[i, j] -> [(floor(i/5))]; B[i, j] -> [(floor(i/5))] }}, {{ A[i, j] -> [(i)]; B[i, j] -> [(i)] }}]",
                child: {{ schedule: "[{{ A[i, j] -> [(j)]; B[i, j] -> [(j)] }}]", options: "{{ {loop_type}[0] }}",
                  child: {{ sequence: [{{ filter: "{{ A[i, j] }}" }}, {{ filter: "{{ B[i, j] }}" }}] }} }} }} }}"#
        )
    };
    let mut texts = Vec::new();
    for loop_type in ["atomic", "separate", "unroll"] {
        let context = Context::new(10_000_000);
        let generated = context.generate(&schedule(loop_type), &context.set("{ : }")).unwrap();
        for n in -8..=14_i64 {
            let mut expected = Vec::new();
            for (i, j) in (-20..20_i64).flat_map(|i| (0..5).map(move |j| (i, j))) {
                expected.extend(((-5..n).contains(&i) && j < 3).then(|| ("A".to_string(), vec![i, j])));
                expected.extend(
                    ((-n..=7).contains(&i) && i.rem_euclid(3) == 1 && j >= 1).then(|| ("B".to_string(), vec![i, j])),
                );
            }
            assert_eq!(visits(&generated.root, n), expected, "{loop_type} with n = {n}");
        }
        assert!(!texts.contains(&generated.as_c), "{loop_type} changes nothing");
        texts.push(generated.as_c);
    }
}

#[test]
fn a_loop_knows_the_marks_above_it() {
    let tree = r#"{ domain: "{ S[i, j] : 0 <= i, j < 9 }", child: { schedule: "[{ S[i, j] -> [(i)] }]",
        child: { mark: "inner", child: { schedule: "[{ S[i, j] -> [(j)] }]" } } } }"#;
    let (context, mut recorder) = (Context::new(1_000_000), Recorder::default());
    let root = context.generate(tree, &context.set("{ : }")).unwrap().root;
    translate(&mut recorder, &root, &Names::default(), Site::default()).unwrap();
    assert_eq!(recorder.marks_of_loops, [("c1".into(), "inner".into()), ("c0".into(), String::new())]);
}
