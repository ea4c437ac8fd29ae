//! Declares an operand twice, as a named constant and as a variable, and reaches it through some designator.

use crate::values::{Domain, Type, pick};
use fastrand::Rng;

pub struct Operand {
    pub declarations: String,
    pub constant: String,
    pub variable: String,
}

/// What the operand must be. `name` is unique in the program.
pub struct Wanted {
    pub name: String,
    pub ty: Type,
    pub domain: Domain,
    pub extents: Vec<i64>,
}

pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Wanted {
    pub fn operand(&self, random: &mut Rng) -> Operand {
        let name = &self.name;
        match (random.u8(..8), self.ty) {
            (0, _) => {
                let value = self.values(self.ty, &self.extents, random);
                let declarations = format!("{} :: v{name}{} = {value}\n", self.ty, bounds(&self.extents, 1));
                Operand { declarations, constant: value, variable: format!("v{name}") }
            }
            (1 | 2, _) => self.section(random),
            (3, _) => self.component_of_scalar(random),
            (4, _) => self.component_of_each(random),
            (5 | 6, Type::Character(length)) => {
                let all = if self.extents.is_empty() { String::new() } else { whole_section(&self.extents) };
                self.part_of(Type::Character(length + 2), &format!("{all}(2:{})", length + 1), random)
            }
            (5, Type::Real(kind)) => self.part_of(Type::Complex(kind), pick(random, &["%re", "%im"]), random),
            _ => self.part_of(self.ty, "", random),
        }
    }

    fn values(&self, ty: Type, extents: &[i64], random: &mut Rng) -> String {
        shaped(&ty.to_string(), extents, || ty.literal(self.domain, random))
    }

    /// `selector` follows the name of an object with this type, these bounds and this value.
    fn declared(&self, ty: &str, bounds: &str, value: &str, selector: &str) -> Operand {
        let name = &self.name;
        Operand {
            declarations: format!("{ty}, parameter :: c{name}{bounds} = {value}\n{ty} :: v{name}{bounds} = c{name}\n"),
            constant: format!("c{name}{selector}"),
            variable: format!("v{name}{selector}"),
        }
    }

    fn part_of(&self, whole: Type, selector: &str, random: &mut Rng) -> Operand {
        let bounds = bounds(&self.extents, random.i64(-2..=2));
        self.declared(&whole.to_string(), &bounds, &self.values(whole, &self.extents, random), selector)
    }

    /// The array has one more dimension, and twice as many rows.
    fn section(&self, random: &mut Rng) -> Operand {
        let lower = random.i64(-2..=2);
        let (mut extents, mut subscripts) = (self.extents.clone(), vec![":".to_string(); self.extents.len()]);
        if let Some(&rows) = self.extents.first() {
            extents[0] = 2 * rows;
            subscripts[0] = match random.u8(..4) {
                0 => "::2".into(),
                1 => format!("{}:", lower + rows),
                2 => format!("{}:{lower}:-2", lower + 2 * rows - 1),
                _ => format!("[integer :: {}]", list((0..rows).map(|_| lower + random.i64(0..2 * rows)))),
            };
        }
        let place = random.usize(..=extents.len());
        extents.insert(place, 2);
        subscripts.insert(place, (lower + random.i64(0..2)).to_string());
        let value = self.values(self.ty, &extents, random);
        self.declared(&self.ty.to_string(), &bounds(&extents, lower), &value, &format!("({})", list(subscripts)))
    }

    fn component_of_scalar(&self, random: &mut Rng) -> Operand {
        let value = format!("t{}(1, {})", self.name, self.values(self.ty, &self.extents, random));
        self.component(&bounds(&self.extents, random.i64(-2..=2)), "", &value)
    }

    fn component_of_each(&self, random: &mut Rng) -> Operand {
        let ty = format!("t{}", self.name);
        let value = shaped(&ty, &self.extents, || format!("{ty}(1, {})", self.ty.literal(self.domain, random)));
        self.component("", &bounds(&self.extents, random.i64(-2..=2)), &value)
    }

    fn component(&self, own_bounds: &str, owner_bounds: &str, value: &str) -> Operand {
        let Wanted { name, ty, .. } = self;
        let operand = self.declared(&format!("type(t{name})"), owner_bounds, value, "%item");
        let definition = format!("type t{name}\n  integer(1) :: first\n  {ty} :: item{own_bounds}\nend type\n");
        Operand { declarations: definition + &operand.declarations, ..operand }
    }
}

fn bounds(extents: &[i64], lower: i64) -> String {
    if extents.is_empty() {
        return String::new();
    }
    format!("({})", list(extents.iter().map(|extent| format!("{lower}:{}", lower + extent - 1))))
}

fn whole_section(extents: &[i64]) -> String {
    format!("({})", list(extents.iter().map(|_| ":")))
}

fn shaped(ty: &str, extents: &[i64], mut element: impl FnMut() -> String) -> String {
    if extents.is_empty() {
        return element();
    }
    let elements: Vec<String> = (0..extents.iter().product()).map(|_| element()).collect();
    let vector = format!("[{ty} :: {}]", elements.chunks(3).map(list).collect::<Vec<_>>().join(", &\n    "));
    if extents.len() == 1 { vector } else { format!("reshape({vector}, [{}])", list(extents)) }
}
