//! Counts the work of a nest as it is written. The counts are estimates, and nothing is decided by them.

use crate::analysis::liveness::Live;
use crate::analysis::measures::has_loop;
use crate::model::{self, Access, Model, SerialForm, Statement};
use crate::plan::cost::{self, Motion};
use crate::{Change, Machine};
use fortile_hir::effects::mentions_any;
use fortile_hir::{Block, Expr, Function, Kind, Op, Stmt, StmtKind, Ty, Unroll, VarId};
use std::collections::{BTreeMap, BTreeSet};

/// For a loop whose length is not known at compile time.
const NOMINAL_TRIPS: f64 = 1000.0;
const CACHE_LINE: f64 = 64.0;
/// From beyond the second-level cache.
const BYTES_PER_CYCLE: f64 = 8.0;

pub struct Survey {
    pub model: String,
    pub features: [f64; crate::FEATURES],
    /// Operations on reals, and the bytes that must be read and written at least once, at the nominal size.
    pub operations: f64,
    pub bytes: f64,
    /// The same two at run time, if they can be worked out before the nest.
    pub counts: Option<[Expr; 2]>,
    /// The bytes that move if the innermost loops find nothing in the cache, as written and with the best strides.
    traffic: [f64; 2],
    widest_bytes: f64,
}

pub(crate) fn operations(statement: &Statement) -> usize {
    let mut total = 0;
    cost::any_expression(statement, |part| {
        total += match part {
            Expr::Op(Op::Mul | Op::Div, ty, _) if ty.kind == Kind::Complex => 6,
            Expr::Op(Op::Add | Op::Sub, ty, _) if ty.kind == Kind::Complex => 2,
            Expr::Op(Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Min | Op::Max | Op::Power | Op::Math(_), ty, _) => {
                usize::from(ty.kind == Kind::Real)
            }
            _ => 0,
        };
        false
    });
    total
}

/// Also lists the variables that exist only inside the directives.
fn without_directives(block: &[Stmt], own: &mut BTreeSet<VarId>) -> Block {
    let mut plain = Vec::new();
    for statement in block {
        match &statement.kind {
            StmtKind::Omp(construct) => {
                let items = construct.clauses.iter().flat_map(|clause| &clause.items);
                own.extend(items.filter_map(|item| item.private_copy().filter(|&copy| !item.address.mentions(copy))));
                own.extend(&construct.locals);
                plain.extend(without_directives(&construct.body, own));
            }
            StmtKind::Nest(headers, body) => {
                plain.extend(headers.iter().rfold(without_directives(body, own), |inner, header| {
                    vec![StmtKind::Do(Box::new(header.clone()), Unroll::default(), inner).at(statement.site)]
                }))
            }
            _ => {
                let mut copy = statement.clone();
                copy.blocks_mut().into_iter().for_each(|inner| *inner = without_directives(inner, own));
                plain.push(copy);
            }
        }
    }
    plain
}

/// A factor times the trip counts of some of a statement's loops.
#[derive(Clone)]
struct Product(f64, Vec<Expr>);

impl Product {
    fn over(model: &Model, statement: usize, factor: f64, counts: impl Fn(usize) -> bool) -> Product {
        let depths = (0..model.statements[statement].depth()).filter(|&depth| counts(depth));
        Product(factor, depths.map(|depth| model.mean_trips(statement, depth)).collect())
    }

    fn nominal(&self) -> f64 {
        self.1
            .iter()
            .fold(self.0, |product, trips| product * trips.as_int().map_or(NOMINAL_TRIPS, |known| known as f64))
    }

    fn actual(&self) -> Expr {
        self.1.iter().fold(Expr::real(self.0, Ty::F64), |product, trips| product * trips.clone().convert(Ty::F64))
    }
}

/// Nothing unless the model has every loop of the nest.
pub fn survey(function: &mut Function, nest: &[Stmt]) -> Option<Survey> {
    let mut own = BTreeSet::new();
    let form = SerialForm { body: without_directives(nest, &mut own), shared_indices: BTreeSet::new() };
    let model = model::extract(function, form, &Live::default()).ok()?;
    if model.statements.iter().any(|statement| has_loop(&statement.body)) {
        return None;
    }
    let (mut work, mut touched, mut traffic) = (Vec::new(), BTreeMap::new(), [0.0; 2]);
    for (number, statement) in model.statements.iter().enumerate() {
        work.push(Product::over(&model, number, operations(statement) as f64, |_| true));
        let instances = Product::over(&model, number, 1.0, |_| true).nominal();
        for access in
            statement.accesses.iter().filter(|access| access.place.as_memory().is_some() && statement.depth() > 0)
        {
            let (bytes, motion) = (f64::from(access.ty().bytes), |depth| cost::motion(&model, access, depth));
            let elements = Product::over(&model, number, bytes, |depth| motion(depth) != Motion::Still);
            let largest = touched.entry(key(access)).or_insert(elements.clone());
            if elements.nominal() > largest.nominal() {
                *largest = elements;
            }
            let moved = match motion(statement.depth() - 1) {
                Motion::Still => [0.0; 2],
                Motion::Contiguous => [bytes; 2],
                Motion::Strided => [CACHE_LINE, bytes],
            };
            traffic = [0, 1].map(|case| traffic[case] + instances * moved[case]);
        }
    }
    let touched: Vec<Product> = touched.into_values().collect();
    let counts =
        [&work, &touched].map(|terms| terms.iter().fold(Expr::real(0.0, Ty::F64), |sum, term| sum + term.actual()));
    Some(Survey {
        model: model.to_string(),
        features: crate::tuning::features(&model),
        operations: work.iter().map(Product::nominal).sum(),
        bytes: touched.iter().map(Product::nominal).sum(),
        counts: (!counts.iter().any(|count| mentions_any(count, &own))).then_some(counts),
        traffic,
        widest_bytes: model.statements.iter().map(cost::widest_bytes).max().unwrap_or(8) as f64,
    })
}

fn key(access: &Access) -> (usize, bool) {
    (access.array, access.is_write)
}

/// A nest is taken to wait for its arithmetic or for its memory, whichever is slower.
pub fn predicted_speed_up(survey: &Survey, changes: &[Change], machine: Machine) -> f64 {
    let has = |test: fn(&Change) -> bool| changes.iter().any(test);
    let keeps_data = has(|change| {
        matches!(change, Change::Product { .. } | Change::Tiled | Change::TimeTiled { .. } | Change::Blocked { .. })
    });
    let is_reordered = has(|change| matches!(change, Change::Interchanged { .. } | Change::Vectorised { .. }));
    let cycles = |bytes: f64, in_vectors: bool| {
        let lanes = if in_vectors { f64::from(machine.vector_bytes) / survey.widest_bytes } else { 1.0 };
        (survey.operations / (2.0 * lanes)).max(bytes / BYTES_PER_CYCLE).max(1.0)
    };
    let is_contiguous = survey.traffic[0] == survey.traffic[1];
    let after = if keeps_data { survey.bytes } else { survey.traffic[usize::from(is_reordered)] };
    cycles(survey.traffic[0], is_contiguous) / cycles(after, is_contiguous || is_reordered || keeps_data)
}
