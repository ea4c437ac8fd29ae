//! A family of types that extend `class0`, with their bindings. A binding touches nothing but its object.

use super::expressions::storable;
use super::generator::{Generator, Unit};
use super::instances::{Form, Instance};
use super::memory::establish;
use super::objects::{component, component_declaration};
use super::procedures::close_unit;
use super::scope::{Access, Scope};
use super::statements::statements;
use super::transfers::show_object;
use super::types::{Component, Holding, INTEGER};
use crate::draft::{definition, removable};

#[derive(Clone)]
pub struct Class {
    parent: Option<usize>,
    is_abstract: bool,
    /// The inherited ones first.
    pub components: Vec<Component>,
    /// It has the component `inner`, of any class.
    has_inner: bool,
}

/// `finals` tells which final procedures have run, and `seen` carries a result out of a team.
const SPECIFICATIONS: &str = "\
integer :: finals = 0, seen
type box
class(class0), allocatable :: item
end type
";

const HELPERS: &str = "\
function joined(self, other)
class(class0), intent(in) :: self, other
class(class0), allocatable :: joined
allocate(joined, source=self)
call joined%change(modulo(other%measure(), 5))
end function
subroutine remake(item, choice)
class(class0), allocatable, intent(out) :: item
integer, value :: choice
item = made(choice)
end subroutine
";

pub fn concrete_classes(g: &Generator) -> Vec<usize> {
    (0..g.classes.len()).filter(|&index| !g.classes[index].is_abstract).collect()
}

/// One definition of a type, and the procedures that it binds.
#[derive(Default)]
struct Source {
    components: String,
    bindings: String,
    procedures: String,
}

impl Source {
    fn bind(&mut self, binding: &str, index: usize, procedure: String) {
        self.bindings += &format!("procedure :: {binding} => {binding}_class{index}\n");
        self.procedures += &procedure;
    }
}

/// Gives all that follows the declarations of the dummies.
fn binding_body(g: &mut Generator, keyword: &str, body: impl FnOnce(&mut Generator) -> String) -> String {
    let name = g.name('m');
    let caller = std::mem::replace(&mut g.unit, Unit { name, depth: 1, ..Unit::default() });
    g.fuel = g.between(0, 2) as i32;
    let body = g.nested(|g| {
        g.scope = Scope { id: g.scope.id, repeats: 10, room: 1, is_pure: keyword == "function", ..Scope::default() };
        g.restrict_all(Access::Hidden);
        body(g)
    });
    close_unit(&std::mem::replace(&mut g.unit, caller), &body, keyword)
}

fn bring_self_into_scope(g: &mut Generator, index: usize, access: Access) {
    let storage = g.storage(access);
    Instance { name: "self".into(), storage, form: Form::Fixed(index) }.bring_parts_into_scope(g);
}

/// A call of the binding that the class overrides.
fn inherited(g: &Generator, index: usize, binding: &str, argument: &str) -> String {
    let Some(parent) = g.classes[index].parent else { return String::new() };
    if g.classes[parent].is_abstract {
        format!("call {binding}_class{parent}(self{}{argument})\n", if argument.is_empty() { "" } else { ", " })
    } else {
        format!("call self%class{parent}%{binding}({argument})\n")
    }
}

/// It defines an object that has just been allocated.
fn start(g: &mut Generator, index: usize, own: &[Component]) -> String {
    let body = binding_body(g, "subroutine", |g| {
        let define = |part: &Component| g.at_height(0, |g| establish(g, &format!("self%{}", part.name), &part.object));
        own.iter().map(define).collect::<String>() + &inherited(g, index, "start", "")
    });
    format!("impure elemental subroutine start_class{index}(self)\nclass(class{index}), intent(inout) :: self\n{body}")
}

fn change(g: &mut Generator, index: usize) -> String {
    let body = binding_body(g, "subroutine", |g| {
        bring_self_into_scope(g, index, Access::Reshape);
        let first = if g.chance(50) { inherited(g, index, "change", "amount") } else { String::new() };
        format!("{first}self%mark = modulo(3 * self%mark + amount + {index}, 97)\n{}", statements(g, 0, 1))
    });
    format!(
        "impure elemental subroutine change_class{index}(self, amount)\nclass(class{index}), intent(inout) :: self\n\
         integer, intent(in) :: amount\n{body}"
    )
}

fn measure(g: &mut Generator, index: usize) -> String {
    let body = binding_body(g, "function", |g| {
        bring_self_into_scope(g, index, Access::Read);
        format!("measure = mod(self%mark + {index} + ({}), 97)\n", g.at_height(1, |g| storable(g, INTEGER, &[])).text)
    });
    format!(
        "elemental function measure_class{index}(self) result(measure)\nclass(class{index}), intent(in) :: self\n\
         integer :: measure\n{body}"
    )
}

fn report(g: &Generator, index: usize, own: &[Component], adds_inner: bool) -> String {
    let show = |part: &Component| removable(0, &show_object(&format!("self%{}", part.name), &part.object));
    format!(
        "recursive subroutine report_class{index}(self)\nclass(class{index}), intent(in) :: self\n\
         call show([{index}, self%mark])\n{}{}{}end subroutine\n",
        inherited(g, index, "report", ""),
        own.iter().map(show).collect::<String>(),
        if adds_inner { "if (allocated(self%inner)) call self%inner%report\n" } else { "" },
    )
}

fn adopt(index: usize, action: &str) -> String {
    format!(
        "subroutine adopt_class{index}(self, other)\nclass(class{index}), intent(inout) :: self\n\
         class(class0), intent(in) :: other\n{action}\nend subroutine\n"
    )
}

/// It spoils the object, which shows if that is still in use.
fn finish(index: usize) -> String {
    format!(
        "impure elemental subroutine finish_class{index}(self)\ntype(class{index}), intent(inout) :: self\n\
         !$omp atomic\nfinals = finals + {}\nself%mark = -1\nend subroutine\n",
        1 << (3 * index)
    )
}

fn own_components(g: &mut Generator, source: &mut Source) -> Vec<Component> {
    let mut own = Vec::new();
    for _ in 0..g.between(0, 2) {
        let object = component(g, true);
        if object.holding != Holding::Pointer && !g.has(object.ty, Holding::Pointer) {
            let (component, declaration) = component_declaration(g, object);
            source.components += &declaration;
            own.push(component);
        }
    }
    own
}

/// Adds a class, and gives its definition and its procedures.
fn class(g: &mut Generator) -> (String, String) {
    let (index, mut source) = (g.classes.len(), Source::default());
    let parent = (index > 0).then(|| g.random.usize(..index));
    let own = own_components(g, &mut source);
    let (is_abstract, inherits_inner) = (index == 0 && g.chance(40), parent.is_some_and(|at| g.classes[at].has_inner));
    let adds_inner = index > 0 && !inherits_inner && g.chance(15);
    let components = [parent.map_or(&[][..], |at| &g.classes[at].components), &own].concat();
    g.classes.push(Class { parent, is_abstract, components, has_inner: adds_inner || inherits_inner });
    source.bind("start", index, start(g, index, &own));
    source.bind("report", index, report(g, index, &own, adds_inner));
    if index == 0 || g.chance(60) {
        source.bind("change", index, change(g, index));
    }
    if index == 0 || g.chance(50) {
        source.bind("measure", index, measure(g, index));
    }
    if index == 0 {
        source.components += "integer :: mark = 1\n";
        source.bind("adopt", index, adopt(index, "self%mark = other%measure()"));
        source.bindings += "procedure :: joined\ngeneric :: operator(+) => joined\n";
    } else if adds_inner {
        source.components += "class(class0), allocatable :: inner\n";
        source.bind("adopt", index, adopt(index, "self%inner = other"));
    }
    if !is_abstract && g.chance(35) {
        source.bindings += &format!("final :: finish_class{index}\n");
        source.procedures += &finish(index);
    }
    let attribute = match parent {
        Some(parent) => format!(", extends(class{parent})"),
        None if is_abstract => ", abstract".into(),
        None => String::new(),
    };
    let Source { components, bindings, procedures } = source;
    (format!("type {attribute} :: class{index}\n{components}contains\n{bindings}end type\n"), procedures)
}

/// `made(choice)` gives a new object, for any integer.
fn factory(g: &Generator) -> String {
    let classes = concrete_classes(g);
    let case = |(choice, class)| format!("case ({choice})\nallocate(class{class} :: made)\n");
    format!(
        "function made(choice)\ninteger, intent(in) :: choice\nclass(class0), allocatable :: made\n\
         select case (modulo(choice, {}))\n{}end select\ncall made%start\nmade%mark = choice\nend function\n",
        classes.len(),
        classes.iter().enumerate().map(case).collect::<String>(),
    )
}

/// Gives the specifications of the family, and adds its procedures to the module's.
pub fn family(g: &mut Generator) -> String {
    let (types, procedures): (String, String) = (0..g.between(2, 4)).map(|_| class(g)).unzip();
    g.module_procedures += &definition("class0", &(procedures + &factory(g) + HELPERS));
    definition("class0", &(types + SPECIFICATIONS))
}
