//! Asks isl whether two accesses reach one element, and in which iterations.

use crate::accesses::Access;
use fortile_isl::{Context, Result};

const BUDGET: u64 = 300_000;
/// A race is proven if it is there whenever the loops are at least this long.
const LONG: i64 = 1000;
/// The value that an example gives a parameter if it can.
const USUAL: i64 = 10;

/// The first access has the indices `a0`, `a1` and so on, and the second `b0`, `b1`. The element is `e0`, `e1`.
pub struct Pair<'p> {
    pub accesses: [&'p Access<'p>; 2],
    parameters: &'p [String],
    /// When both run.
    running: String,
    same_element: String,
    dimensions: usize,
    is_exact: bool,
}

/// Values of the parameters, of the indices of each access, and of the subscripts.
pub struct Example {
    pub parameters: Vec<i64>,
    pub indices: [Vec<i64>; 2],
    pub element: Vec<i64>,
}

fn all(constraints: impl IntoIterator<Item = String>) -> String {
    constraints.into_iter().fold("true".into(), |all, next| format!("{all} and {next}"))
}

/// That the two accesses differ in one of their first `depth` indices.
pub fn differ(depth: usize) -> String {
    format!("({})", (0..depth).fold("false".into(), |any: String, depth| format!("{any} or a{depth} != b{depth}")))
}

/// That they agree in them.
pub fn agree(depth: usize) -> String {
    all((0..depth).map(|depth| format!("a{depth} = b{depth}")))
}

impl<'p> Pair<'p> {
    /// Nothing if the two are parts of different things, or both read.
    pub fn of(accesses: [&'p Access<'p>; 2], parameters: &'p [String]) -> Option<Pair<'p>> {
        let [first, second] = accesses;
        let common = || first.path.iter().zip(&second.path);
        if !(first.is_write || second.is_write) || common().any(|(one, other)| one.0 != other.0) {
            return None;
        }
        let (mut equal, mut is_exact) = (Vec::new(), !first.at.is_doubtful && !second.at.is_doubtful);
        let subscripts: Vec<_> = common().flat_map(|(one, other)| one.1.iter().zip(&other.1)).collect();
        for (number, (one, other)) in subscripts.iter().enumerate() {
            is_exact &= one.is_some() && other.is_some();
            for (constraint, letter) in [(one, "a"), (other, "b")] {
                equal.extend(
                    constraint.iter().map(|text| text.replace('@', letter).replace('#', &format!("e{number}"))),
                );
            }
        }
        let sides = [(first, "a"), (second, "b")];
        let running = all(sides
            .iter()
            .flat_map(|(access, letter)| access.at.constraints.iter().map(|text| text.replace('@', letter))));
        Some(Pair { accesses, parameters, running, same_element: all(equal), dimensions: subscripts.len(), is_exact })
    }

    fn variables(&self) -> Vec<String> {
        let counts = [
            ("a", self.accesses[0].at.indices.len()),
            ("b", self.accesses[1].at.indices.len()),
            ("e", self.dimensions),
        ];
        counts
            .into_iter()
            .flat_map(|(letter, count)| (0..count).map(move |number| format!("{letter}{number}")))
            .collect()
    }

    fn parameter_names(&self) -> Vec<String> {
        (0..self.parameters.len()).map(|number| format!("p{number}")).collect()
    }

    fn notation(&self, constraints: &str) -> String {
        format!(
            "[{}] -> {{ [{}] : {} and {constraints} }}",
            self.parameter_names().join(", "),
            self.variables().join(", "),
            self.running
        )
    }

    /// In iterations that meet the condition. What cannot be decided is possible.
    pub fn may_collide(&self, condition: &str) -> bool {
        Context::new(BUDGET).set(&self.notation(&format!("{} and {condition}", self.same_element))).is_empty()
            != Ok(true)
    }

    /// Whether they collide for all values of the parameters that make the loops long.
    pub fn must_collide(&self, condition: &str) -> bool {
        let lengths = self.accesses.iter().flat_map(|access| &access.at.lengths);
        let context = Context::new(BUDGET);
        let long = context.set(&self.notation(&all(lengths.map(|length| format!("{length} >= {LONG}"))))).parameters();
        let colliding = context.set(&self.notation(&format!("{} and {condition}", self.same_element))).parameters();
        self.is_exact && long.is_empty() == Ok(false) && long.subtract(&colliding).is_empty() == Ok(true)
    }

    pub fn example(&self, condition: &str) -> Result<Example> {
        let (context, names) = (Context::new(10 * BUDGET), [self.parameter_names(), self.variables()].concat());
        let mut constraints = format!("{} and {} and {condition}", self.running, self.same_element);
        let mut values = Vec::new();
        for (position, name) in names.iter().enumerate() {
            let with =
                |wish: &str| context.set(&format!("{{ [{}] : {constraints} and {name} {wish} }}", names.join(", ")));
            let usual = (position < self.parameters.len()).then(|| format!("= {USUAL}"));
            let wishes = usual.into_iter().chain([">= 1", ">= -1000000000000"].map(String::from));
            let possible = wishes.map(|wish| with(&wish)).find(|set| set.is_empty() == Ok(false));
            let value = possible.ok_or(fortile_isl::Error::Invalid)?.least_value(position as u8)?.unwrap_or(0);
            constraints += &format!(" and {name} = {value}");
            values.push(value);
        }
        let mut take = |count: usize| values.drain(..count).collect();
        let parameters = take(self.parameters.len());
        let indices = self.accesses.map(|access| take(access.at.indices.len()));
        Ok(Example { parameters, indices, element: values })
    }

    /// Whether an example needs this parameter's value to be understood.
    pub fn uses_parameter(&self, number: usize) -> bool {
        self.same_element.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == format!("p{number}"))
    }
}
