//! Array constructors, inquiries and transformational functions.

use super::expressions::{Expression, ExpressionRule, condition, conformable, expression};
use super::generator::Generator;
use super::numbers::factors;
use super::places::{Place, Purpose, any_place, settled};
use super::routes::{readable, try_routes};
use super::scope::Access;
use super::subscripts::integer_in;
use super::types::{Extent, INTEGER, LIMIT, MOST_ELEMENTS, STRING, Type};

pub const RULES: [ExpressionRule; 14] = [
    ("array constructor", 4, constructor),
    ("implied do", 3, implied_do),
    ("reshape", 7, reshape),
    ("transpose", 8, transpose),
    ("spread", 3, spread),
    ("cshift", 4, cshift),
    ("eoshift", 3, eoshift),
    ("pack into a vector", 2, pack),
    ("unpack", 2, unpack),
    ("sum of products", 4, sum_of_products),
    ("numeric reduction", 7, numeric_reduction),
    ("logical reduction", 3, logical_reduction),
    ("location", 3, location),
    ("bounds inquiry", 3, inquiry),
];

fn extents(shape: &[Extent]) -> String {
    format!("[{}]", shape.iter().map(|extent| extent.text.as_str()).collect::<Vec<_>>().join(", "))
}

/// Needs no variable, and so always succeeds.
pub fn constructed(g: &mut Generator, ty: Type, shape: &[Extent]) -> Expression {
    if shape.len() == 3 {
        return spread(g, ty, shape).expect("an array can be spread");
    }
    let ty = if ty == STRING { Type::Character(Some(g.between(1, 4))) } else { ty };
    let count = Extent::product(shape);
    let elements = match count.known() {
        Some(count @ 1..=3) => listed(g, ty, &vec![Vec::new(); count as usize]),
        _ => looped(g, ty, &count),
    };
    if shape.len() == 1 {
        elements
    } else {
        elements.rearranged(format!("reshape({}, {})", elements.text, extents(shape)))
    }
}

fn type_spec(g: &mut Generator, ty: Type) -> String {
    if ty.is_character() || !ty.is_derived() && g.chance(15) { format!("{} :: ", ty.name()) } else { String::new() }
}

fn listed(g: &mut Generator, ty: Type, shapes: &[Vec<Extent>]) -> Expression {
    let items: Vec<Expression> = shapes.iter().map(|shape| expression(g, ty, shape)).collect();
    let bound = items.iter().map(|item| item.bound).max().unwrap_or(1);
    let items: Vec<String> = items.into_iter().map(|item| item.text).collect();
    Expression::primary(ty, bound, format!("[{}{}]", type_spec(g, ty), items.join(", ")))
}

fn looped(g: &mut Generator, ty: Type, count: &Extent) -> Expression {
    g.nested(|g| {
        let index = g.index(1, count.most.max(1));
        if count.most > LIMIT {
            g.scope.variables.pop();
        }
        let item = expression(g, ty, &[]);
        item.rearranged(format!("[{}({}, {index} = 1, {})]", type_spec(g, ty), item.text, count.text))
    })
}

fn constructor(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let [extent] = shape else { return None };
    let mut left = extent.known().filter(|&count| count > 0 && ty != STRING)?;
    let mut shapes = Vec::new();
    while left > 0 {
        let count = if shapes.len() == 2 { left } else { g.between(1, left) };
        shapes.push(if count == 1 { Vec::new() } else { vec![Extent::of(count)] });
        left -= count;
    }
    Some(listed(g, ty, &shapes))
}

fn implied_do(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let [extent] = shape else { return None };
    (ty != STRING).then(|| looped(g, ty, extent))
}

fn long_enough(g: &mut Generator, ty: Type, count: &Extent) -> Option<Place> {
    let routes = readable(g, |route| route.end().ty == ty && !ty.is_character());
    try_routes(g, routes, |g, route| {
        any_place(g, vec![route.clone()], Purpose::Value)
            .filter(|place| !place.shape.is_empty() && Extent::product(&place.shape).least >= count.most)
    })
}

fn reshape(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let count = shape.first().map(|_| Extent::product(shape))?;
    if g.chance(50)
        && let Some(source) = long_enough(g, ty, &count)
    {
        return Some(Expression::primary(
            ty,
            source.ty.limit(),
            format!("reshape({}, {})", source.text, extents(shape)),
        ));
    }
    let from = match g.between(0, 2) {
        0 => shape.iter().rev().cloned().collect(),
        1 => vec![count.clone()],
        _ => vec![Extent::of(g.extents[1]); g.between(1, 2) as usize],
    };
    let mut rest = String::new();
    let mut bound = 1;

    let available = Extent::product(&from);
    if available.least < count.most && !available.equals(&count) {
        let pad = (ty != STRING).then(|| expression(g, ty, &[Extent::of(2)]))?;
        (rest, bound) = (format!(", pad={}", pad.text), pad.bound);
    }
    if shape.len() > 1 && g.chance(20) {
        let mut order: Vec<usize> = (1..=shape.len()).collect();
        g.random.shuffle(&mut order);
        rest += &format!(", order={order:?}");
    }
    let source = expression(g, ty, &from);
    Some(Expression::primary(
        ty,
        bound.max(source.bound),
        format!("reshape({}, {}{rest})", source.text, extents(shape)),
    ))
}

fn transpose(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let [rows, columns] = shape else { return None };
    let source = expression(g, ty, &[columns.clone(), rows.clone()]);
    Some(source.rearranged(format!("transpose({})", source.text)))
}

/// A dimension, counted from 1, and the shape without it.
fn without_one(g: &mut Generator, shape: &[Extent]) -> Option<(usize, Vec<Extent>)> {
    let position = g.random.choice(0..shape.len())?;
    Some((position + 1, [&shape[..position], &shape[position + 1..]].concat()))
}

fn spread(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let (dimension, rest) = without_one(g, shape)?;
    let source = expression(g, ty, &rest);
    Some(source.rearranged(format!("spread({}, {dimension}, {})", source.text, shape[dimension - 1].text)))
}

fn cshift(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let (dimension, rest) = without_one(g, shape)?;
    let source = expression(g, ty, shape);
    let shift = if g.chance(70) { integer_in(g, -3, 7) } else { conformable(g, INTEGER, &rest).within(LIMIT).text };
    Some(source.rearranged(format!("cshift({}, {shift}, {dimension})", source.text)))
}

fn eoshift(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let (dimension, rest) = without_one(g, shape)?;
    let source = expression(g, ty, shape);
    let shift = if g.chance(70) { integer_in(g, -3, 7) } else { conformable(g, INTEGER, &rest).within(3).text };
    if ty == STRING || !ty.is_derived() && g.chance(50) {
        return Some(source.rearranged(format!("eoshift({}, {shift}, dim={dimension})", source.text)));
    }
    let boundary = conformable(g, ty, &rest);
    let text = format!("eoshift({}, {shift}, {}, {dimension})", source.text, boundary.text);
    Some(Expression::primary(ty, source.bound.max(boundary.bound), text))
}

fn pack(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let [extent] = shape else { return None };
    let from = (ty != STRING).then(|| [g.extent(extent.least.min(1), extent.least)])?;
    let (source, mask, vector) = (expression(g, ty, &from), condition(g, &from), expression(g, ty, shape));
    Some(Expression::primary(
        ty,
        source.bound.max(vector.bound),
        format!("pack({}, {mask}, {})", source.text, vector.text),
    ))
}

fn unpack(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let count = Some(Extent::product(shape).most)
        .filter(|&count| !shape.is_empty() && ty != STRING && count <= g.extents[2])?;
    let (vector, mask, field) =
        (expression(g, ty, &[Extent::of(count)]), condition(g, shape), conformable(g, ty, shape));
    Some(Expression::primary(
        ty,
        vector.bound.max(field.bound),
        format!("unpack({}, {mask}, {})", vector.text, field.text),
    ))
}

fn sum_of_products(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let inner = ty.is_numeric().then(|| g.extent(1, g.extents[1]))?;
    let (function, left, right) = match shape {
        [] => ("dot_product", vec![&inner], vec![&inner]),
        [rows] if g.chance(50) => ("matmul", vec![rows, &inner], vec![&inner]),
        [columns] => ("matmul", vec![&inner], vec![&inner, columns]),
        [rows, columns] => ("matmul", vec![rows, &inner], vec![&inner, columns]),
        _ => return None,
    };
    let shapes = [left, right].map(|shape| shape.into_iter().cloned().collect::<Vec<_>>());
    if shapes.iter().any(|shape| Extent::product(shape).most > MOST_ELEMENTS) {
        return None;
    }
    let ([left, right], bound) = factors(shapes.map(|shape| expression(g, ty, &shape)), inner.most);
    Some(Expression::primary(ty, bound, format!("{function}({}, {})", left.text, right.text)))
}

/// An array that reduces to a given shape.
struct Reduced {
    shape: Vec<Extent>,
    /// The argument that names the dimension, if there is one.
    dimension: String,
    /// The most elements that go into one result.
    terms: i64,
}

fn along_one_dimension(g: &mut Generator, result: &[Extent]) -> Option<Reduced> {
    let (position, extent, mut shape) = (g.random.usize(..=result.len()), g.shape(1).remove(0), result.to_vec());
    let terms = extent.most.max(1);
    shape.insert(position, extent);
    let is_small = shape.len() <= 3 && Extent::product(&shape).most <= MOST_ELEMENTS;
    is_small.then(|| Reduced { shape, dimension: format!(", dim={}", position + 1), terms })
}

fn reduced(g: &mut Generator, result: &[Extent]) -> Option<Reduced> {
    if !result.is_empty() || g.chance(15) {
        return along_one_dimension(g, result);
    }
    let rank = g.rank().max(1);
    let shape = g.shape(rank);
    Some(Reduced { terms: Extent::product(&shape).most.max(1), shape, dimension: String::new() })
}

fn some_mask(g: &mut Generator, shape: &[Extent]) -> String {
    if g.chance(25) { format!(", mask={}", condition(g, shape)) } else { String::new() }
}

fn numeric_reduction(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let Reduced { shape, dimension, terms } = reduced(g, shape).filter(|_| ty.is_numeric())?;
    let (source, mask) = (expression(g, ty, &shape).within(ty.capacity() / terms), some_mask(g, &shape));
    let arguments = format!("{}{dimension}{mask}", source.text);
    if ty == Type::Complex || g.chance(60) {
        return Some(Expression::primary(ty, source.bound * terms, format!("sum({arguments})")));
    }
    let (function, empty) = g.pick(&[("max", -LIMIT), ("min", LIMIT)]);
    let mut text = format!("{function}val({arguments})");
    if !mask.is_empty() || Extent::product(&shape).least == 0 {
        text = format!("{function}({text}, {})", ty.number(empty));
    }
    Some(Expression::primary(ty, source.bound.max(LIMIT), text))
}

fn logical_reduction(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let function = match ty {
        INTEGER => "count",
        Type::Logical => g.pick(&["any", "all", "parity"]),
        _ => return None,
    };
    let Reduced { shape, dimension, terms } = reduced(g, shape)?;
    Some(Expression::primary(ty, terms, format!("{function}({}{dimension})", condition(g, &shape))))
}

fn location(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let searched = g.some_type(|searched| ty == INTEGER && searched.is_ordered())?;
    let (shape, dimension) = match shape.first().and_then(Extent::known) {
        Some(rank @ 1..=3) if shape.len() == 1 => (g.shape(rank as usize), String::new()),
        _ => along_one_dimension(g, shape).map(|reduced| (reduced.shape, reduced.dimension))?,
    };
    let (function, source) = (g.pick(&["maxloc", "minloc", "findloc"]), expression(g, searched, &shape));
    let arguments = match function {
        "findloc" => format!("{}, {}", source.within(2).text, searched.number(1)),
        _ => source.text,
    };
    let (mask, back) = (some_mask(g, &shape), g.pick(&["", "", ", back=.true."]));
    let bound = shape.iter().map(|extent| extent.most).max()?;
    Some(Expression::primary(ty, bound, format!("{function}({arguments}{dimension}{mask}{back})")))
}

fn inquiry(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let rank = match (ty, shape) {
        (INTEGER, []) => None,
        (INTEGER, [extent]) => Some(extent.known()? as usize),
        _ => return None,
    };
    let has_rank = |own: usize| own > 0 && rank.is_none_or(|rank| rank == own);
    try_routes(g, readable(g, |route| has_rank(route.end().dimensions.len())), |g, route| {
        let (array, dimension) = (settled(g, route, Access::Read)?, g.random.usize(1..=route.end().dimensions.len()));
        let text = match rank {
            Some(_) => format!("{}({array})", g.pick(&["lbound", "ubound", "shape"])),
            None => format!("{}({array}, {dimension})", g.pick(&["lbound", "ubound", "size"])),
        };
        Some(Expression::primary(ty, MOST_ELEMENTS + LIMIT, text))
    })
}
