//! Procedures. Each is generated where it is first called, and so does only what may be done there.

use super::assignments::assign_to;
use super::control::local_variable;
use super::generator::{Generator, Unit};
use super::memory::{allocated_value, define, establish};
use super::objects::{bounds, declaration, type_name};
use super::places::{Purpose, any_place};
use super::routes::writable;
use super::scope::{Access, Effects, Origin, Scope, Storage, TARGETS, Variable};
use super::statements::{separately, statements};
use super::transfers::show_variable;
use super::types::{Holding, INTEGER, Object, STRING, list};
use crate::draft::{definition, removable};

#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    In,
    InOut,
    Out,
}

#[derive(Clone, PartialEq)]
pub enum Passing {
    /// A scalar, or an array of assumed or deferred shape, with these further attributes.
    Described(&'static str),
    Value,
    /// It may overlap other targets.
    Target,
    /// With the extents as they are declared.
    Explicit(Vec<String>),
    /// An integer in this range.
    Index(i64, i64),
}

#[derive(Clone)]
pub struct Dummy {
    pub name: String,
    pub object: Object,
    pub intent: Intent,
    pub passing: Passing,
}

impl Dummy {
    pub fn index(name: &str, low: i64, high: i64) -> Self {
        let object = Object::plain(INTEGER, Vec::new());
        Self { name: name.into(), object, intent: Intent::In, passing: Passing::Index(low, high) }
    }

    fn declaration(&self, g: &mut Generator) -> String {
        let Self { name, object, .. } = self;
        let intent = match self.intent {
            Intent::In => ", intent(in)",
            // A defined assignment must state it too.
            Intent::InOut if g.scope.is_pure || object.ty.is_derived() || g.chance(70) => ", intent(inout)",
            Intent::InOut => "",
            Intent::Out => ", intent(out)",
        };
        if object.holding != Holding::Plain {
            return declaration(g, name, object, intent, false) + "\n";
        }
        let mut lowers = object.dimensions.iter().map(|dimension| dimension.lower.unwrap_or(1));
        let dimensions = match &self.passing {
            Passing::Explicit(extents) => list(lowers.zip(extents).map(|(lower, extent)| bounds(lower, extent))),
            _ => list(lowers.by_ref().map(|lower| if lower == 1 { ":".into() } else { format!("{lower}:") })),
        };
        let attributes = match self.passing {
            Passing::Described(attributes) => format!("{attributes}{intent}"),
            Passing::Value => ", value".into(),
            Passing::Target => format!(", target{intent}"),
            _ => intent.into(),
        };
        let ty = if object.ty == STRING {
            "character(*)".into()
        } else {
            type_name(g, object.ty, self.passing != Passing::Value)
        };
        format!("{ty}{attributes}{} :: {name}{dimensions}\n", if object.lapses { ", optional" } else { "" })
    }

    fn variable(&self, g: &mut Generator) -> Variable {
        let is_changeable = self.intent != Intent::In || self.passing == Passing::Value && !g.scope.is_pure;
        let storage = g.storage(if is_changeable { Access::Reshape } else { Access::Read });
        match self.passing {
            Passing::Index(low, high) => Variable::index(&self.name, storage, (low, high)),
            Passing::Target => Variable::new(&self.name, self.object.clone(), TARGETS, Origin::Alias),
            _ => Variable::new(&self.name, self.object.clone(), storage, Origin::Declared),
        }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Purity {
    Impure,
    Pure,
    Elemental,
}

pub struct Signature {
    pub dummies: Vec<Dummy>,
    /// A plain result whose shape or length varies takes it from the first dummy.
    pub result: Option<Object>,
    pub purity: Purity,
    /// The last dummy counts down the calls that are left.
    pub is_recursive: bool,
}

pub struct Procedure {
    pub name: String,
    pub signature: Signature,
    /// On what exists outside it, other than through its dummies.
    pub effects: Effects,
    pub depth: u32,
    /// For an internal procedure.
    pub host: Option<String>,
}

/// Brings new local variables into scope, and gives the statements that establish them.
pub fn local_variables(g: &mut Generator, count: i64) -> String {
    let mut text = String::new();
    for _ in 0..count {
        let name = g.name('v');
        let (declaration, start) = local_variable(g, &name);
        g.unit.declarations += &declaration;
        text += &start;
    }
    text
}

/// Gives all that follows the first line.
pub fn close_unit(unit: &Unit, body: &str, keyword: &str) -> String {
    format!("{}{body}contains\n{}end {keyword}\n", unit.declarations, unit.internal_procedures)
}

fn result_declaration(g: &mut Generator, name: &str, result: &Object, first: &str) -> String {
    let varies = result.ty == STRING || result.dimensions.iter().any(|dimension| !dimension.is_steady());
    if result.holding != Holding::Plain || !varies {
        return declaration(g, name, result, "", true) + "\n";
    }
    let ty = if result.ty == STRING { format!("character(len({first}))") } else { result.ty.name() };
    format!("{ty} :: {name}{}\n", list(result.shape(first).into_iter().map(|extent| extent.text)))
}

/// Declares the dummies and the result, and defines those that start undefined.
fn prologue(g: &mut Generator, signature: &Signature) -> String {
    let mut dummies: Vec<&Dummy> = signature.dummies.iter().collect();
    dummies.sort_by_key(|dummy| (!matches!(dummy.passing, Passing::Index(..)), dummy.intent == Intent::Out));
    let mut text = String::new();
    for dummy in dummies {
        let declaration = dummy.declaration(g);
        g.unit.declarations += &declaration;
        if dummy.intent == Intent::Out {
            text += &g.at_height(1, |g| establish(g, &dummy.name, &dummy.object));
        }
        let variable = dummy.variable(g);
        g.bring_into_scope(variable);
    }
    if let Some(result) = &signature.result {
        let (name, storage) = (format!("{}_result", g.unit.name), g.storage(Access::Reshape));
        let declaration = result_declaration(g, &name, result, &signature.dummies[0].name);
        g.unit.declarations += &declaration;
        text += &g.at_height(2, |g| match result.holding {
            Holding::Plain => define(g, &name, result),
            _ => format!("{name} = {}\n", allocated_value(g, result)),
        });
        g.bring_into_scope(Variable::new(&name, result.clone(), storage, Origin::Declared));
    }
    text
}

/// Changes a dummy, and then looks at those that must not have changed.
fn use_of_dummies(g: &mut Generator, signature: &Signature) -> String {
    let routes = writable(g, |route| signature.dummies.iter().any(|dummy| dummy.name == route.variable.name));
    let mut text = separately(g, |g| any_place(g, routes, Purpose::Assigned).map(|place| assign_to(g, &place)));
    let is_input = |dummy: &&Dummy| dummy.intent == Intent::In && !matches!(dummy.passing, Passing::Index(..));
    for input in signature.dummies.iter().filter(is_input) {
        text += &show_variable(g, &input.name, &input.object);
    }
    text
}

fn recursion(g: &mut Generator, signature: &Signature) -> String {
    let names: Vec<&str> = signature.dummies.iter().map(|dummy| dummy.name.as_str()).collect();
    let call = format!("if ({} > 0) call {}({} - 1)\n", names[names.len() - 1], g.unit.name, names.join(", "));
    removable(g.scope.id, &call) + &statements(g, 0, 1)
}

/// `special` adds to the scope, and gives statements that the body must have.
pub fn procedure(g: &mut Generator, signature: Signature, special: impl FnOnce(&mut Generator) -> String) -> Procedure {
    let is_function = signature.result.is_some();
    let (name, first_own) = (g.name(if is_function { 'f' } else { 's' }), g.storage(Access::Read));
    let host_variables = g.unit.host_variables.clone().filter(|_| g.chance(25));
    let host = host_variables.as_ref().map(|_| g.unit.name.clone());
    let (depth, sees_renames) = (g.unit.depth + 1, g.unit.sees_renames && host.is_some());
    let caller = std::mem::replace(&mut g.unit, Unit { name: name.clone(), depth, sees_renames, ..Unit::default() });
    let (recent, focus) = (g.recent, g.focus.take());
    let body = g.nested(|g| {
        let variables = host_variables.unwrap_or_else(|| g.module_variables.clone());
        let (limits, is_pure) = (g.scope.limits.clone(), signature.purity > Purity::Impure);
        g.scope = Scope { id: g.scope.id, variables, limits, is_pure, repeats: 10, room: 1, ..Scope::default() };
        g.scope.instances = g.module_instances.clone();
        if is_pure {
            g.restrict_all(Access::Read);
        }
        let count = g.chance(30).into();
        let mut body = g.uncounted(|g| prologue(g, &signature)) + &local_variables(g, count);
        if host.is_none() {
            g.unit.host_variables = Some(g.scope.variables.clone());
        }
        g.scope.jumps.push("return".into());
        body += &special(g);
        if !is_function {
            body += &use_of_dummies(g, &signature);
        }
        body += &statements(g, 0, 1);
        if signature.is_recursive { body + &recursion(g, &signature) } else { body }
    });
    (g.recent, g.focus) = (recent, focus);
    let unit = std::mem::replace(&mut g.unit, caller);
    let prefix = match signature.purity {
        _ if signature.is_recursive => "recursive ",
        Purity::Impure => "",
        Purity::Pure => "pure ",
        Purity::Elemental => "elemental ",
    };
    let (keyword, suffix) =
        if is_function { ("function", format!(" result({name}_result)")) } else { ("subroutine", String::new()) };
    let dummies = list(signature.dummies.iter().map(|dummy| dummy.name.clone()));
    let mut text = format!("{prefix}{keyword} {name}{dummies}{suffix}\n");
    text += &if host.is_some() {
        format!("{}{body}end {keyword}\n", unit.declarations)
    } else {
        close_unit(&unit, &body, keyword)
    };
    *if host.is_some() { &mut g.unit.internal_procedures } else { &mut g.module_procedures } +=
        &definition(&name, &text);
    let effects = unit.effects.into_iter().filter(|&(storage, _): &(Storage, Access)| storage < first_own).collect();
    Procedure { name, signature, effects, depth, host }
}
