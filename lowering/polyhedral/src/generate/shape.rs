//! The geometry of the instances that one run of a packed product covers.

use super::ast::Names;
use crate::Reason;
use crate::recipe::Axes;
use fortile_hir::Expr;
use fortile_isl::ast::{self, Node};
use fortile_isl::{Context, Set};

pub const ROW: usize = 0;
pub const COLUMN: usize = 1;
pub const SUM: usize = 2;
const AXES: [&str; 3] = ["row", "column", "sum"];

/// A set of points `[row, column, sum]`, which is not empty where its code runs.
pub struct Shape<'a> {
    context: &'a Context,
    pub names: Names,
    points: Set<'a>,
}

/// An expression in the corners of a box.
pub struct Formula(ast::Expr, Names);

/// The first and last value along each axis.
pub type Box3 = [(Expr, Expr); 3];

fn corner_names() -> impl Iterator<Item = String> {
    AXES.into_iter().flat_map(|axis| [format!("{axis}0"), format!("{axis}1")])
}

pub fn with_corners(names: &Names, corners: &Box3) -> Names {
    names.with(corner_names().zip(corners.iter().cloned().flat_map(<[Expr; 2]>::from)))
}

pub fn point(at: [Expr; 3]) -> Box3 {
    at.map(|value| (value.clone(), value))
}

impl Formula {
    pub fn holds(&self, corners: &Box3) -> Result<Expr, Reason> {
        with_corners(&self.1, corners).condition(&self.0)
    }

    pub fn value(&self, corners: &Box3) -> Result<Expr, Reason> {
        with_corners(&self.1, corners).number(&self.0)
    }
}

impl<'a> Shape<'a> {
    pub fn new(context: &'a Context, names: Names, axes: Axes, constraints: &str) -> Shape<'a> {
        let parameters = names.list().collect::<Vec<_>>().join(", ");
        let points = context
            .set(&format!("[{parameters}] -> {{ [i{}, i{}, i{}] : {constraints} }}", axes.row, axes.column, axes.sum));
        Shape { context, names, points: points.coalesce() }
    }

    fn restricted(&self, axes: &[usize], condition: impl Fn(&str) -> String) -> Set<'a> {
        let conditions = crate::model::conjunction(axes.iter().map(|&axis| condition(AXES[axis])));
        let corners = corner_names().collect::<Vec<_>>().join(", ");
        self.points.intersect(&self.context.set(&format!("[{corners}] -> {{ [row, column, sum] : {conditions} }}")))
    }

    fn in_box(&self, axes: &[usize]) -> Set<'a> {
        self.restricted(axes, |axis| format!("{axis}0 <= {axis} <= {axis}1"))
    }

    fn at_corner(&self, axes: &[usize]) -> Set<'a> {
        self.restricted(axes, |axis| format!("{axis} = {axis}0"))
    }

    /// The points that agree with one of its own along the given axes.
    fn shadow(&self, axes: &[usize]) -> Set<'a> {
        let kept = crate::model::conjunction(axes.iter().map(|&axis| format!("{0} = {0}2", AXES[axis])));
        self.points
            .apply(&self.context.map(&format!("{{ [row, column, sum] -> [row2, column2, sum2] : {kept} }}")))
            .coalesce()
    }

    /// Whether it and its shadows hold all that lies between their points, so that corners speak for boxes.
    pub fn is_convex(&self) -> Result<bool, Reason> {
        let views: [&[usize]; 5] = [&[ROW, COLUMN, SUM], &[ROW, COLUMN], &[ROW, SUM], &[COLUMN, SUM], &[SUM]];
        views.into_iter().try_fold(true, |so_far, axes| Ok(so_far && self.shadow(axes).is_convex()?))
    }

    /// Whether every element sums over the same range.
    pub fn has_even_sums(&self) -> Result<bool, Reason> {
        Ok(self.shadow(&[ROW, COLUMN]).intersect(&self.shadow(&[SUM])).subtract(&self.points).is_empty()?)
    }

    pub fn range(&self, axis: usize) -> Result<(Expr, Expr), Reason> {
        Ok((
            self.names.number(&self.points.least(axis as u8)?)?,
            self.names.number(&self.points.greatest(axis as u8)?)?,
        ))
    }

    /// Whether one of its points agrees with the first corner along the given axes.
    pub fn covers(&self, axes: &[usize]) -> Result<Formula, Reason> {
        Ok(Formula(self.at_corner(axes).condition(&self.points)?, self.names.clone()))
    }

    /// Whether one of its points lies between the corners along the given axes.
    pub fn meets(&self, axes: &[usize]) -> Result<Formula, Reason> {
        Ok(Formula(self.in_box(axes).condition(&self.points)?, self.names.clone()))
    }

    /// Where the sum of the element at the first corner starts and ends, if it has one.
    pub fn sum_range(&self) -> Result<(Formula, Formula), Reason> {
        let terms = self.at_corner(&[ROW, COLUMN]);
        Ok((
            Formula(terms.least(SUM as u8)?, self.names.clone()),
            Formula(terms.greatest(SUM as u8)?, self.names.clone()),
        ))
    }

    /// Loops over all its points, or those in a box, with rows innermost.
    pub fn scan(&self, is_boxed: bool) -> Result<Node, Reason> {
        let points = if is_boxed { self.in_box(&[ROW, COLUMN, SUM]) } else { self.points.clone() };
        let domain = points.apply(&self.context.map("{ [row, column, sum] -> S[row, column, sum] }")).text()?;
        let band = ["column", "sum", "row"].map(|axis| format!("{{ S[row, column, sum] -> [({axis})] }}")).join(", ");
        let tree =
            format!("{{ domain: \"{domain}\", child: {{ schedule: \"[{band}]\", options: \"{{ atomic[x] }}\" }} }}");
        Ok(self.context.generate(&tree, &self.points.parameters())?.root)
    }
}
