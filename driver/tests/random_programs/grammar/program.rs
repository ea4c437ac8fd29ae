//! A whole program: a module of data, a module of procedures, and a subroutine that uses both.

use super::classes::family;
use super::generator::{Generator, LAST_OPAQUE};
use super::instances::Instance;
use super::memory::establish;
use super::objects::{declaration, derived_type, object, plain_object};
use super::procedures::{close_unit, local_variables};
use super::routes::Route;
use super::scope::{Access, Origin, TARGETS, Variable};
use super::statements::statement;
use super::transfers::{show_object, show_procedure};
use super::types::{INTEGER, Object, Type};
use crate::draft::{definition, removable};
use crate::support;

/// How many rules make a program. Compile time grows with it, so most programs are small.
const FUEL: [i32; 8] = [4, 5, 6, 6, 7, 8, 10, 18];

const COUNTER: &str = "\
function next(choices)
integer, intent(in) :: choices
integer :: next
calls = calls + 1
next = mod(calls, choices)
end function
";

fn choose_palette(g: &mut Generator) {
    g.extents = [g.between(2, 3), g.between(4, 7), g.pick(&[8, 9, 12, 17, 20, 35])];
    let string = Type::Character(Some(g.between(2, 6)));
    let others =
        [Type::Integer(2), Type::Integer(8), Type::Real(4), Type::Real(8), Type::Real(8), Type::Complex, Type::Logical];
    g.palette = vec![INTEGER, g.pick(&others)];
    if g.chance(45) {
        g.palette.extend([string; 2]);
    }
}

/// Targets and plain arrays come first, so that the others can be established from them.
fn module_objects(g: &mut Generator) -> Vec<(Object, Origin)> {
    let mut types = g.palette.clone();
    types.dedup();
    let mut objects = Vec::new();
    for ty in types {
        for rank in [1, if ty.is_derived() { 0 } else { 2 }] {
            let mut object = plain_object(g, ty, rank);
            // Most sections then have a variable to come from.
            for dimension in object.dimensions.iter_mut().filter(|own| own.most < g.extents[1] && !ty.is_derived()) {
                (dimension.least, dimension.most) = (g.extents[1], g.extents[1]);
            }
            objects.push((object, if g.chance(35) { Origin::Target } else { Origin::Declared }));
        }
    }
    objects.extend((0..5).map(|_| (object(g), Origin::Declared)));
    objects
}

/// The parts of the source that each module variable adds to.
#[derive(Default)]
struct Globals {
    declarations: String,
    renames: String,
    start: String,
}

fn module_variables(g: &mut Generator, module: &str) -> Globals {
    let mut globals = Globals::default();
    for (object, origin) in module_objects(g) {
        let is_target = origin == Origin::Target;
        let (name, storage) = (g.name('v'), if is_target { TARGETS } else { g.storage(Access::Reshape) });
        let declaration = declaration(g, &name, &object, if is_target { ", target" } else { "" }, false);
        globals.declarations += &definition(&name, &(declaration + "\n"));
        let mut variable = Variable::new(&name, object, storage, origin);
        g.module_variables.push(variable.clone());
        if g.chance(20) {
            variable.name = g.name('r');
            globals.renames +=
                &definition(&variable.name, &format!("use {module}, only: {} => {name}\n", variable.name));
        }
        globals.start += &definition(&name, &establish(g, &variable.name, &variable.object));
        g.scope.variables.push(variable);
    }
    globals
}

/// Gives the specifications of some classes and their objects, and the statements that establish those.
fn module_instances(g: &mut Generator) -> (String, String) {
    let (mut specifications, mut start) = (family(g), String::new());
    for _ in 0..3 {
        let instance = Instance::random(g);
        specifications += &definition(&instance.name, &instance.declaration());
        start += &definition(&instance.name, &instance.establish(g));
        let parts = instance.parts(g);
        g.module_variables.extend(parts.clone());
        g.scope.variables.extend(parts);
        g.module_instances.push(instance);
    }
    g.scope.instances = g.module_instances.clone();
    (specifications, start)
}

/// Prints the variables that may have changed since the last time, as far as the program mentions them.
fn snapshot(g: &mut Generator) -> String {
    let mut text = String::new();
    for (position, variable) in g.scope.variables.iter().enumerate() {
        let is_changed = |storage| g.unit.effects.get(&storage) > Some(&Access::Read);
        if is_changed(variable.storage) || is_changed(Route::to(variable).storage) {
            let declared = g.module_variables.get(position).unwrap_or(variable);
            text += &definition(&declared.name, &removable(0, &show_object(&variable.name, &variable.object)));
        }
    }
    for instance in &g.module_instances {
        if g.unit.effects.get(&instance.storage) > Some(&Access::Read) {
            text += &definition(&instance.name, &removable(0, &instance.report()));
        }
    }
    g.unit.effects.values_mut().for_each(|access| *access = Access::Read);
    text
}

/// The marked text of the program with this number.
pub fn program(number: u64) -> String {
    let g = &mut Generator::new(number);
    let [data, procedures] = ["data", "procedures"].map(|role| format!("{role}_{number}"));
    (g.unit.name, g.unit.sees_renames) = (format!("p{number}"), true);
    (g.scope.repeats, g.scope.room) = (1, 3);
    choose_palette(g);
    let mut specifications = definition("calls", "integer :: calls = 0\n");
    specifications.extend((0..=LAST_OPAQUE).map(|n| definition(&format!("n{n}"), &format!("integer :: n{n} = {n}\n"))));
    let mut helpers = definition("next", COUNTER);
    for index in 0..g.pick(&[0, 0, 0, 1, 1, 2]) {
        specifications += &definition(&format!("t{index}"), &derived_type(g));
        helpers += &definition(&format!("show_t{index}"), &show_procedure(g, index));
    }
    let Globals { declarations, renames, start } = module_variables(g, &data);
    let (classes, objects) = if g.chance(50) { module_instances(g) } else { Default::default() };
    let mut body = start + &objects + &local_variables(g, 3);
    g.unit.host_variables = Some(g.scope.variables.clone());
    g.unit.effects.clear();
    g.fuel = g.pick(&FUEL);
    while g.fuel > 0 {
        g.fuel -= 1;
        body += &statement(g);
        if g.fuel <= 0 || g.chance(50) {
            body += &snapshot(g);
        }
    }
    body += &definition("next", &removable(0, "call show(calls)\n"));
    let support = support::uses(&g.palette[1].name());
    let generic = "renamed_generic_subroutine";
    let renamed_generic = definition(generic, &format!(", {generic} => generic_subroutine"));
    format!(
        "module {data}\n{support}implicit none\n{specifications}{declarations}contains\n{helpers}end module\n\
         module {procedures}\nuse {data}\nimplicit none\n{classes}{}contains\n{}end module\n\
         subroutine p{number}\nuse {procedures}{renamed_generic}\n{renames}implicit none\n{}",
        g.interfaces,
        g.module_procedures,
        close_unit(&g.unit, &body, "subroutine"),
    )
}
