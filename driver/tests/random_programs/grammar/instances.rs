//! The variables of the family of classes. Each is allocated between any two statements.

use super::classes::concrete_classes;
use super::generator::Generator;
use super::scope::{Access, Origin, Storage, Variable};
use super::subscripts::integer_in;
use crate::draft::mention;

/// How many objects an array has.
pub const ROW: i64 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Polymorphic and allocatable.
    Scalar,
    /// Likewise, with elements of one dynamic type.
    Array,
    /// An array whose elements have a polymorphic component.
    Boxes,
    /// A scalar of this class.
    Fixed(usize),
}

#[derive(Clone)]
pub struct Instance {
    pub name: String,
    pub storage: Storage,
    pub form: Form,
}

impl Instance {
    pub fn random(g: &mut Generator) -> Self {
        let class = g.pick(&concrete_classes(g));
        let form = g.pick(&[Form::Scalar, Form::Scalar, Form::Array, Form::Boxes, Form::Fixed(class)]);
        Self { name: g.name('o'), storage: g.storage(Access::Reshape), form }
    }

    pub fn declaration(&self) -> String {
        let name = &self.name;
        mention("class0")
            + &match self.form {
                Form::Scalar => format!("class(class0), allocatable :: {name}\n"),
                Form::Array => format!("class(class0), allocatable :: {name}(:)\n"),
                Form::Boxes => format!("type(box) :: {name}({ROW})\n"),
                Form::Fixed(class) => format!("type(class{class}) :: {name}\n"),
            }
    }

    pub fn establish(&self, g: &mut Generator) -> String {
        let name = &self.name;
        let mut made = || format!("made({})", integer_in(g, 0, 9));
        match self.form {
            Form::Scalar => format!("{name} = {}\n", made()),
            Form::Array => format!("allocate({name}({ROW}), source={})\n", made()),
            Form::Boxes => (1..=ROW).map(|at| format!("allocate({name}({at})%item, source={})\n", made())).collect(),
            Form::Fixed(_) => format!("call {name}%start\n"),
        }
    }

    fn object_at(&self, subscript: &str) -> String {
        match self.form {
            Form::Scalar | Form::Fixed(_) => self.name.clone(),
            Form::Array => format!("{}({subscript})", self.name),
            Form::Boxes => format!("{}({subscript})%item", self.name),
        }
    }

    /// One of its objects, whose name depends on no variable that may change.
    pub fn object(&self, g: &mut Generator) -> String {
        self.object_at(&g.uncounted(|g| g.at_height(0, |g| integer_in(g, 1, ROW))))
    }

    pub fn report(&self) -> String {
        let count = if matches!(self.form, Form::Array | Form::Boxes) { ROW } else { 1 };
        (1..=count).map(|at| format!("call {}%report\n", self.object_at(&at.to_string()))).collect()
    }

    /// The components of one object, as variables that the rest of the grammar can use.
    pub fn parts(&self, g: &mut Generator) -> Vec<Variable> {
        let class = if let Form::Fixed(class) = self.form { class } else { 0 };
        let object = self.object_at(&g.between(1, ROW).to_string());
        let parts = g.classes[class].components.iter();
        parts
            .map(|part| {
                Variable::new(&format!("{object}%{}", part.name), part.object.clone(), self.storage, Origin::Alias)
            })
            .collect()
    }

    pub fn bring_parts_into_scope(&self, g: &mut Generator) {
        self.parts(g).into_iter().for_each(|part| g.bring_into_scope(part));
    }

    pub fn bring_into_scope(&self, g: &mut Generator) {
        self.bring_parts_into_scope(g);
        g.scope.instances.push(self.clone());
    }
}

/// One that allows this access, which is recorded. Only impure code may change an object, since that may finalise.
pub fn instance(g: &mut Generator, access: Access, wanted: impl Fn(&Instance) -> bool) -> Option<Instance> {
    let is_usable = |instance: &&Instance| wanted(instance) && g.scope.access(instance.storage) >= access;
    let usable = g.scope.instances.iter().filter(is_usable).cloned().collect();
    let chosen = g.any(usable).filter(|_| access == Access::Read || !g.scope.is_pure)?;
    g.record(chosen.storage, access);
    g.remember(chosen.storage);
    Some(chosen)
}
