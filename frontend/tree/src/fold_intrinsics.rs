//! The values of intrinsic functions of constants.

use crate::constant::wrap;
use crate::fold::{MAX_ELEMENTS, apply, compare, elementwise};
use crate::layout::decode;
use crate::*;
use Constant::{Array, Complex, Integer, Text};
use Intrinsic as I;

impl Program {
    /// `None` leaves the call for run time.
    pub fn fold_intrinsic(
        &self,
        intrinsic: Intrinsic,
        args: &[Option<Expr>],
        values: &[Option<Constant>],
        ty: Type,
    ) -> Option<Constant> {
        if intrinsic.category() == Category::Elemental {
            let kind = args[0].as_ref()?.ty.kind();
            return elementwise(values, |values| match values[0]? {
                _ if intrinsic == I::Merge => values[usize::from(!values[2]?.is_true())].cloned(),
                _ if matches!(intrinsic, I::Max | I::Min) => {
                    let longest = values.iter().flatten().filter_map(|value| value.as_text()).map(<[u8]>::len).max();
                    extreme(values.iter().flatten().copied(), intrinsic == I::Max)
                        .map(|best| best.with_length(longest.unwrap_or(0)))
                }
                first if intrinsic == I::Cmplx => Some(Complex(
                    first.converted(Type::Real(8))?.as_real()?,
                    values[1]?.converted(Type::Real(8))?.as_real()?,
                )),
                Integer(first) => {
                    of_integer(intrinsic, *first, |index| values.get(index).copied()??.as_integer(), kind)
                }
                Constant::Real(first) => of_real(intrinsic, *first, values.get(1).copied().flatten(), kind),
                Complex(real, imaginary) => match intrinsic {
                    I::Abs => Some(Constant::Real(real.hypot(*imaginary))),
                    I::Aimag => Some(Constant::Real(*imaginary)),
                    I::Conjg => Some(Complex(*real, -imaginary)),
                    _ => None,
                },
                Text(text) => of_text(intrinsic, text, values),
                _ => None,
            });
        }
        let value = |index: usize| values.get(index)?.as_ref();
        let integer = |index: usize| value(index)?.as_integer();
        let whole = || {
            Some(value(0)?.elements()).filter(|_| {
                intrinsic.position("mask").filter(|&mask| mask > 0).is_none_or(|mask| values[mask].is_none())
                    && (values[1].is_none() || value(0).is_some_and(|array| array.extents().len() == 1))
            })
        };
        let combine = |operator: Operator, start: i64, elements: &[Constant]| {
            elements
                .iter()
                .try_fold(Integer(start).converted(ty)?, |total, element| apply(&operator, &total, element, ty))
        };
        Some(match intrinsic {
            I::SelectedIntKind => Integer(
                [(2, 1), (4, 2), (9, 4), (18, 8), (38, 16)]
                    .into_iter()
                    .find(|entry| Some(entry.0) >= integer(0))
                    .map_or(-1, |entry| entry.1),
            ),
            I::SelectedRealKind => {
                let (precision, range) = (integer(0).unwrap_or(0), integer(1).unwrap_or(0));
                let fits =
                    [(6, 37, 4), (15, 307, 8)].into_iter().find(|entry| entry.0 >= precision && entry.1 >= range);
                Integer(fits.map_or(-i64::from(precision > 15) - 2 * i64::from(range > 307), |entry| entry.2))
            }
            I::SelectedCharKind => Integer(
                if matches!(&value(0)?.as_text()?.trim_ascii().to_ascii_lowercase()[..], b"ascii" | b"default") {
                    1
                } else {
                    -1
                },
            ),
            I::Trim => Text(trimmed(value(0)?.as_text()?).into()),
            I::Repeat => {
                let (text, copies) = (value(0)?.as_text()?, usize::try_from(integer(1)?).ok()?);
                Text((text.len().checked_mul(copies)? <= MAX_ELEMENTS).then(|| text.repeat(copies))?.into())
            }
            I::Sum => combine(Operator::Add, 0, whole()?)?,
            I::Product => combine(Operator::Multiply, 1, whole()?)?,
            I::Maxval | I::Minval => extreme(whole()?.iter(), intrinsic == I::Maxval)?,
            I::All => Constant::Logical(whole()?.iter().all(Constant::is_true)),
            I::Any => Constant::Logical(whole()?.iter().any(Constant::is_true)),
            I::Count => Integer(whole()?.iter().filter(|element| element.is_true()).count() as i64),
            I::DotProduct if !matches!(ty, Type::Complex(_) | Type::Logical(_)) => combine(
                Operator::Add,
                0,
                elementwise(values, |pair| apply(&Operator::Multiply, pair[0]?, pair[1]?, ty))?.elements(),
            )?,
            I::Transpose => {
                let &[rows, columns] = value(0)?.extents() else { return None };
                Array([columns, rows].into(), permuted(value(0)?.elements().iter(), &[columns, rows], &[1, 0])?.into())
            }
            I::Reshape => {
                let integers =
                    |list: &Constant| list.elements().iter().map(Constant::as_integer).collect::<Option<Vec<i64>>>();
                let extents = integers(value(1)?)?;
                let order = value(3).map_or(Some((1..=extents.len() as i64).collect()), integers)?;
                let order: Vec<usize> = order.iter().map(|dimension| (*dimension as usize).wrapping_sub(1)).collect();
                let source =
                    value(0)?.elements().iter().chain(value(2).map_or(&[][..], Constant::elements).iter().cycle());
                Array(extents[..].into(), permuted(source, &extents, &order)?.into())
            }
            I::Spread if value(0)?.extents().is_empty() => {
                Constant::vector(vec![
                    value(0)?.clone();
                    usize::try_from(integer(2)?).ok().filter(|&count| count <= MAX_ELEMENTS)?
                ])
            }
            I::Pack if values[2].is_none() && !value(1)?.extents().is_empty() => Constant::vector(
                value(0)?
                    .elements()
                    .iter()
                    .zip(value(1)?.elements())
                    .filter(|pair| pair.1.is_true())
                    .map(|pair| pair.0.clone())
                    .collect(),
            ),
            I::Transfer => {
                let (mut bytes, mold) = (Vec::new(), args[1].as_ref()?);
                self.encode(value(0)?, args[0].as_ref()?.ty, &mut bytes);
                let size = Some(self.static_length(mold).map_or(self.type_size(ty), |length| length as u64) as usize)
                    .filter(|&size| size > 0)?;
                let count = integer(2)
                    .map_or(if mold.rank > 0 { bytes.len().div_ceil(size) } else { 1 }, |count| count.max(0) as usize);
                bytes.resize(count.checked_mul(size).filter(|&total| total <= MAX_ELEMENTS)?, 0);
                let mut elements: Vec<Constant> =
                    bytes.chunks(size).map(|element| decode(element, ty)).collect::<Option<_>>()?;
                if mold.rank > 0 || values[2].is_some() { Constant::vector(elements) } else { elements.pop()? }
            }
            _ => return None,
        })
    }
}

/// Fills an array of `extents` from `source`, varying the dimensions in `order`.
fn permuted<'a>(
    mut source: impl Iterator<Item = &'a Constant>,
    extents: &[i64],
    order: &[usize],
) -> Option<Vec<Constant>> {
    let count = extents
        .iter()
        .try_fold(1usize, |count, &extent| count.checked_mul(extent.try_into().ok()?))
        .filter(|&count| count <= MAX_ELEMENTS)?;
    let mut elements = vec![Constant::Null; count];
    for position in 0..count as i64 {
        let (mut rest, mut offset) = (position, 0);
        for &dimension in order {
            offset += rest % extents.get(dimension)? * extents[..dimension].iter().product::<i64>();
            rest /= extents[dimension];
        }
        *elements.get_mut(offset as usize)? = source.next()?.clone();
    }
    Some(elements)
}

fn extreme<'a>(values: impl Iterator<Item = &'a Constant>, greatest: bool) -> Option<Constant> {
    let better = |best: Option<&'a Constant>, other: Option<&'a Constant>| {
        if compare(other?, best?)?.is_gt() == greatest { other } else { best }
    };
    values.map(Some).reduce(better)?.cloned()
}

fn trimmed(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)]
}

fn of_integer(intrinsic: Intrinsic, a: i64, operand: impl Fn(usize) -> Option<i64>, kind: u8) -> Option<Constant> {
    let width = 8 * i64::from(kind);
    let bits = a as u64 as u128 & ((1 << width) - 1);
    let count = |index: usize| operand(index).filter(|count| (0..=width).contains(count));
    let from_bits = |bits: u128| wrap(bits as i64, kind);
    Some(Integer(match intrinsic {
        I::Achar => return Some(Text([a as u8].into())),
        I::Btest => return Some(Constant::Logical(bits >> count(1)? & 1 == 1)),
        I::Abs => a.checked_abs()?,
        I::Dim => a.checked_sub(operand(1)?)?.max(0),
        I::Mod => a.checked_rem(operand(1)?)?,
        I::Modulo => a.checked_rem(operand(1)?)?.checked_add(operand(1)?)?.checked_rem(operand(1)?)?,
        I::Sign => a.checked_abs()? * if operand(1)? < 0 { -1 } else { 1 },
        I::Iand => a & operand(1)?,
        I::Ior => a | operand(1)?,
        I::Ieor => a ^ operand(1)?,
        I::Not => !a,
        I::Ibset => from_bits(bits | 1 << count(1)?),
        I::Ibclr => from_bits(bits & !(1 << count(1)?)),
        I::Ibits => from_bits(bits >> count(1)? & ((1 << count(2)?) - 1)),
        I::Ishft if (-width..0).contains(&operand(1)?) => from_bits(bits >> -operand(1)?),
        I::Ishft | I::Shiftl => from_bits(bits << count(1)?),
        I::Shiftr => from_bits(bits >> count(1)?),
        I::Shifta => a >> count(1)?.min(63),
        I::Popcnt => bits.count_ones().into(),
        I::Poppar => (bits.count_ones() % 2).into(),
        I::Leadz => i64::from(bits.leading_zeros()) - (128 - width),
        I::Trailz => i64::from(bits.trailing_zeros()).min(width),
        _ => return None,
    }))
}

fn of_real(intrinsic: Intrinsic, x: f64, second: Option<&Constant>, kind: u8) -> Option<Constant> {
    let y = second.and_then(Constant::as_real);
    Some(Constant::Real(match intrinsic {
        I::Isnan => return Some(Constant::Logical(x.is_nan())),
        I::Abs => x.abs(),
        I::Acos => x.acos(),
        I::Acosh => libm::acosh(x),
        I::Aint => x.trunc(),
        I::Anint | I::Nint => x.round(),
        I::Asin => x.asin(),
        I::Asinh => libm::asinh(x),
        I::Atan => x.atan(),
        I::Atan2 => x.atan2(y?),
        I::Atanh => libm::atanh(x),
        I::Ceiling => x.ceil(),
        I::Cos => x.cos(),
        I::Cosh => x.cosh(),
        I::Dim => (x - y?).max(0.0),
        I::Erf => libm::erf(x),
        I::Erfc => libm::erfc(x),
        I::Exp => x.exp(),
        I::Exponent if x.is_finite() => libm::frexp(x).1.into(),
        I::Floor => x.floor(),
        I::Fraction if x.is_finite() => libm::frexp(x).0,
        I::Gamma => libm::tgamma(x),
        I::Hypot => x.hypot(y?),
        I::Log => x.ln(),
        I::Log10 => x.log10(),
        I::LogGamma => libm::lgamma(x),
        I::Mod => x % y?,
        I::Modulo if x % y? != 0.0 && (x < 0.0) != (y? < 0.0) => x % y? + y?,
        I::Modulo => (x % y?).copysign(y?),
        I::Nearest if kind == 4 => libm::nextafterf(x as f32, f32::INFINITY.copysign(y? as f32)).into(),
        I::Nearest => libm::nextafter(x, f64::INFINITY.copysign(y?)),
        I::Scale => libm::ldexp(x, second?.as_integer()?.try_into().ok()?),
        I::Sign => x.copysign(y?),
        I::Sin => x.sin(),
        I::Sinh => x.sinh(),
        I::Sqrt => x.sqrt(),
        I::Tan => x.tan(),
        I::Tanh => x.tanh(),
        _ => return None,
    }))
}

fn of_text(intrinsic: Intrinsic, text: &[u8], values: &[Option<&Constant>]) -> Option<Constant> {
    let leading = text.iter().take_while(|&&byte| byte == b' ').count();
    let search = |candidates: usize, matches: &dyn Fn(&usize) -> bool| {
        let found = if values[2].is_some_and(Constant::is_true) {
            (0..candidates).rfind(matches)
        } else {
            (0..candidates).find(matches)
        };
        Integer(found.map_or(0, |at| at as i64 + 1))
    };
    Some(match intrinsic {
        I::Iachar => Integer((*text.first()?).into()),
        I::LenTrim => Integer(trimmed(text).len() as i64),
        I::Adjustl => Text([&text[leading..], &text[..leading]].concat().into()),
        I::Adjustr => Text([&text[trimmed(text).len()..], trimmed(text)].concat().into()),
        I::Index => values[1]?.as_text().map(|wanted| search(text.len() + 1, &|&at| text[at..].starts_with(wanted)))?,
        I::Scan | I::Verify => values[1]?
            .as_text()
            .map(|set| search(text.len(), &|&at| set.contains(&text[at]) == (intrinsic == I::Scan)))?,
        _ => return None,
    })
}
