//! The state of a program while it is being generated.

use super::classes::Class;
use super::instances::Instance;
use super::procedures::Procedure;
use super::scope::{Access, Effects, Origin, Scope, Storage, THREADS, Variable};
use super::types::{Component, Extent, Holding, INTEGER, Type, plus};
use crate::draft::definition;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The variables `n0` up to this one hold their own numbers, which no compiler can know.
pub const LAST_OPAQUE: i64 = 40;

/// A name, a weight, and a function that gives nothing where the rule does not apply.
pub type Rule<F> = (&'static str, u32, F);

/// The procedure whose body is being generated.
#[derive(Default)]
pub struct Unit {
    pub name: String,
    /// How many calls deep it is.
    pub depth: u32,
    pub declarations: String,
    pub internal_procedures: String,
    /// What an internal procedure would see, once there may be one.
    pub host_variables: Option<Vec<Variable>>,
    pub sees_renames: bool,
    pub effects: Effects,
}

#[derive(Default)]
pub struct Generator {
    pub random: fastrand::Rng,
    number: u64,
    last_id: u32,
    /// A program keeps to a few types and extents, so that its variables fit together.
    pub palette: Vec<Type>,
    pub extents: [i64; 3],
    pub derived_types: Vec<Vec<Component>>,
    pub classes: Vec<Class>,
    pub module_variables: Vec<Variable>,
    pub module_instances: Vec<Instance>,
    pub procedures: Vec<Rc<Procedure>>,
    /// The name of the one procedure for each generic, and each type and rank of its first argument.
    pub specifics: BTreeMap<String, String>,
    pub interfaces: String,
    pub module_procedures: String,
    pub unit: Unit,
    pub scope: Scope,
    /// How many more rules may be applied.
    pub fuel: i32,
    /// How many more levels the current expression may have.
    pub height: u32,
    /// The statement has not yet called `next`, and needs the value that is being generated.
    pub may_count: bool,
    /// The latest to be named. Naming them again makes overlaps and dependences.
    pub recent: [Option<Storage>; 2],
    /// Operands come from here wherever they can.
    pub focus: Option<Storage>,
}

impl Generator {
    pub fn new(number: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(number), number, last_id: THREADS.0, ..Self::default() }
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        self.random.i64(low..=high)
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    pub fn any<T>(&mut self, items: Vec<T>) -> Option<T> {
        self.random.choice(items)
    }

    /// Tries rules in a random order until one applies. Each program shuns some rules and favours others.
    pub fn apply<F, T>(
        &mut self,
        rules: impl Iterator<Item = Rule<F>>,
        mut attempt: impl FnMut(&mut Self, &'static str, F) -> Option<T>,
    ) -> Option<T> {
        let mut tastes = fastrand::Rng::with_seed(!self.number);
        let mut rules: Vec<_> = rules.map(|rule| (rule.1 * [0, 1, 1, 1, 1, 4][tastes.usize(..6)], rule)).collect();
        let mut total: u32 = rules.iter().map(|(weight, _)| weight).sum();
        while total > 0 {
            let mut left = self.random.u32(..total);
            let drawn =
                rules.iter().position(|(weight, _)| left.checked_sub(*weight).map(|rest| left = rest).is_none());
            let (weight, (name, _, rule)) = rules.swap_remove(drawn.expect("the weights add up to the total"));
            total -= weight;
            let before = (self.fuel, self.may_count);
            self.fuel -= 1;
            if let Some(made) = attempt(self, name, rule) {
                return Some(made);
            }
            (self.fuel, self.may_count) = before;
        }
        None
    }

    fn id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    pub fn name(&mut self, initial: char) -> String {
        format!("{initial}{}", self.id())
    }

    pub fn storage(&mut self, access: Access) -> Storage {
        let storage = Storage(self.id());
        self.scope.restrict(storage, access);
        storage
    }

    /// Undoes whatever `inner` does to the scope.
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.scope.id = self.id();
        let made = inner(self);
        self.scope = outer;
        made
    }

    pub fn at_height<T>(&mut self, height: u32, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.height, height);
        let made = inner(self);
        self.height = outer;
        made
    }

    /// For a value that should often overlap a variable which is about to change.
    pub fn overlapping<T>(&mut self, storage: Storage, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.focus;
        self.focus = Some(storage).filter(|_| self.chance(60));
        let made = inner(self);
        self.focus = outer;
        made
    }

    /// For text that is repeated, or that a compiler need not evaluate.
    pub fn uncounted<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.may_count);
        let made = inner(self);
        self.may_count = outer;
        made
    }

    pub fn restrict_all(&mut self, access: Access) {
        for id in 0..=self.last_id {
            self.scope.restrict(Storage(id), access);
        }
    }

    pub fn record(&mut self, storage: Storage, access: Access) {
        let recorded = self.unit.effects.entry(storage).or_insert(access);
        *recorded = access.max(*recorded);
    }

    /// Records the effect if the scope allows it.
    pub fn exercise(&mut self, storage: Storage, access: Access) -> Option<()> {
        (self.scope.access(storage) >= access).then(|| self.record(storage, access))
    }

    pub fn remember(&mut self, storage: Storage) {
        if self.recent[0] != Some(storage) {
            self.recent = [Some(storage), self.recent[0]];
        }
    }

    pub fn bring_into_scope(&mut self, variable: Variable) {
        if !matches!(variable.origin, Origin::Index(..)) {
            self.remember(variable.storage);
        }
        self.record(variable.storage, Access::Read);
        self.scope.variables.push(variable);
    }

    /// Declares an integer and brings it into scope.
    pub fn index(&mut self, low: i64, high: i64) -> String {
        let (name, storage) = (self.name('i'), self.storage(Access::Read));
        self.unit.declarations += &definition(&name, &format!("integer :: {name}\n"));
        self.bring_into_scope(Variable::index(&name, storage, (low, high)));
        name
    }

    /// The number, or a variable that holds it.
    pub fn number(&mut self, value: i64) -> String {
        if (0..=LAST_OPAQUE).contains(&value) && self.chance(25) { format!("n{value}") } else { value.to_string() }
    }

    pub fn extent(&mut self, least: i64, most: i64) -> Extent {
        if least < most && self.chance(25) {
            return self.varying_extent(least, most).unwrap_or(Extent::of(most));
        }
        let usual = self.extents.into_iter().filter(|extent| (least..=most).contains(extent)).collect();
        let count = self.any(usual).filter(|_| self.chance(65)).unwrap_or_else(|| self.between(least, most));
        Extent { text: self.number(count), ..Extent::of(count) }
    }

    fn varying_extent(&mut self, least: i64, most: i64) -> Option<Extent> {
        let mut found = Vec::new();
        for Variable { name, object, storage, origin, .. } in &self.scope.variables {
            if self.scope.access(*storage) == Access::Hidden || *origin != Origin::Declared || object.lapses {
                continue;
            }
            if object.ty == INTEGER && object.dimensions.is_empty() && object.holding == Holding::Plain {
                let text = plus(&format!("modulo({name}, {})", most - least + 1), least);
                found.push((*storage, Extent { text, least, most }));
            }
            let fits = |extent: &Extent| extent.known().is_none() && least <= extent.least && extent.most <= most;
            found.extend(object.shape(name).into_iter().filter(fits).map(|extent| (*storage, extent)));
        }
        let (storage, extent) = self.any(found)?;
        self.record(storage, Access::Read);
        Some(extent)
    }

    /// A shape that some variable is likely to have room for.
    pub fn shape(&mut self, rank: usize) -> Vec<Extent> {
        let most = self.extents[if rank == 1 && self.chance(30) {
            2
        } else if rank < 3 {
            1
        } else {
            0
        }];
        let least = i64::from(self.chance(85));
        (0..rank).map(|_| self.extent(least, most)).collect()
    }

    pub fn rank(&mut self) -> usize {
        self.pick(&[0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3])
    }

    pub fn some_type(&mut self, wanted: impl Fn(Type) -> bool) -> Option<Type> {
        // A pure procedure may not copy a pointer from outside.
        let is_usable = |&ty: &Type| wanted(ty) && !(self.scope.is_pure && self.has(ty, Holding::Pointer));
        self.any(self.palette.iter().copied().filter(is_usable).collect())
    }

    pub fn any_type(&mut self) -> Type {
        self.some_type(|_| true).unwrap_or(INTEGER)
    }

    pub fn components(&self, ty: Type) -> &[Component] {
        if let Type::Derived(index) = ty { &self.derived_types[index] } else { &[] }
    }

    /// Whether a component at any depth is held so.
    pub fn has(&self, ty: Type, holding: Holding) -> bool {
        self.components(ty).iter().any(|part| part.object.holding == holding || self.has(part.object.ty, holding))
    }

    /// What it takes to assign to a variable of this type.
    pub fn access_to_assign(&self, ty: Type) -> Access {
        if self.has(ty, Holding::Allocatable) || self.has(ty, Holding::Pointer) {
            Access::Reshape
        } else {
            Access::Write
        }
    }
}
