//! The declaration of each sort of entity, or the reason why it cannot be used.

use super::constants::literal;
use super::nodes::Node;
use super::symbols::{Contents, Symbol};
use fortile_tree::printer::join;
use std::collections::HashMap;

/// The word by which the parser knows why.
pub type Refusal = &'static str;
const ALLOCATABLE: Refusal = "allocatable";
const ARGUMENT: Refusal = "argument";
const OBJECT: Refusal = "object";
const OTHER: Refusal = "other";
const RESULT: Refusal = "result";

const NO_ARG_CHECK: u32 = 1 << 5;
/// Interfaces of callbacks are followed only so far, since one may take its like.
const DEEPEST_CALLBACK: usize = 4;

pub struct Declarer<'c, 'n> {
    pub contents: &'c Contents<'n>,
    /// The name under which each type is declared or used.
    pub type_names: &'c HashMap<&'n str, String>,
}

fn check_storage(attributes: &Node) -> Result<(), Refusal> {
    match () {
        () if ["ALLOCATABLE", "POINTER", "PROC_POINTER"].iter().any(|word| attributes.has(word)) => Err(ALLOCATABLE),
        () if ["CODIMENSION", "THREADPRIVATE", "CRAY_POINTEE"].iter().any(|word| attributes.has(word)) => Err(OTHER),
        () => Ok(()),
    }
}

fn words(attributes: &Node, known: &[&str]) -> String {
    known.iter().filter(|word| attributes.has(word)).map(|word| format!(",{}", word.to_ascii_lowercase())).collect()
}

fn constant_bounds(bounds: &Node) -> Option<String> {
    let [_, _, Node::Atom("EXPLICIT"), ends @ ..] = bounds.items() else {
        return bounds.items().is_empty().then(String::new);
    };
    let dimension = |[lower, upper]: &[Node; 2]| Some(format!("{}:{}", literal(lower)?, literal(upper)?));
    Some(format!("({})", ends.as_chunks().0.iter().map(dimension).collect::<Option<Vec<_>>>()?.join(",")))
}

fn is_described(dummy: &Symbol) -> bool {
    matches!(dummy.bounds.at(2).text(), "ASSUMED_SHAPE" | "ASSUMED_RANK")
}

impl<'n> Declarer<'_, 'n> {
    pub fn declaration(&self, name: &str, symbol: Symbol<'n>) -> Result<String, Refusal> {
        match symbol.flavour() {
            "DERIVED" => self.derived_type(name, symbol),
            "PARAMETER" => {
                Ok(format!("{},parameter::{}", self.ty(symbol.ty)?, self.data(name, symbol.bounds, symbol.value)?))
            }
            "VARIABLE" if !symbol.has("EQUIVALENCE") => {
                check_storage(symbol.attributes)?;
                let place = if symbol.has("IN_COMMON") {
                    String::new()
                } else {
                    format!(",bind(c,name=\"{}\")", symbol.link_name())
                };
                let attributes = words(symbol.attributes, &["PROTECTED", "TARGET", "VOLATILE"]);
                Ok(format!(
                    "{}{place}{attributes}::{}",
                    self.ty(symbol.ty)?,
                    self.data(name, symbol.bounds, &Node::Atom(""))?
                ))
            }
            "PROCEDURE" if symbol.has("INTRINSIC") => Ok(format!("intrinsic::{name}")),
            "PROCEDURE" => self.procedure(name, symbol),
            _ => Err(OTHER),
        }
    }

    fn symbol(&self, id: &str) -> Result<Symbol<'n>, Refusal> {
        self.contents.symbols.get(id).copied().ok_or(OTHER)
    }

    fn type_name(&self, ty: &Node) -> Result<&str, Refusal> {
        self.type_names.get(ty.at(1).text()).map(String::as_str).ok_or(OTHER)
    }

    /// A length that is not constant is taken from the argument.
    fn ty(&self, ty: &Node) -> Result<String, Refusal> {
        Ok(match (ty.at(0).text(), ty.at(1).text()) {
            ("CHARACTER", kind) => format!("character({},{kind})", literal(ty.at(6).at(0)).unwrap_or("*".into())),
            (category @ ("INTEGER" | "REAL" | "COMPLEX" | "LOGICAL"), kind) => {
                format!("{}({kind})", category.to_ascii_lowercase())
            }
            ("DERIVED", _) => format!("type({})", self.type_name(ty)?),
            ("ASSUMED", _) => "type(*)".into(),
            ("CLASS", _) => return Err(OBJECT),
            _ => return Err(OTHER),
        })
    }

    /// What follows `::`.
    fn data(&self, name: &str, bounds: &Node, value: &Node) -> Result<String, Refusal> {
        let value = if value.items().is_empty() { String::new() } else { format!("={}", self.value(value)?) };
        Ok(format!("{name}{}{value}", constant_bounds(bounds).ok_or(OTHER)?))
    }

    fn value(&self, value: &Node) -> Result<String, Refusal> {
        let parts = || value.at(3).items().iter().map(|part| self.value(part.at(0))).collect::<Result<Vec<_>, _>>();
        Ok(match value.at(0).text() {
            "STRUCTURE" => format!("{}({})", self.type_name(value.at(1))?, parts()?.join(",")),
            "ARRAY" if value.at(3).items().is_empty() => return Err(OTHER),
            "ARRAY" if value.at(2).text() == "1" => format!("[{}]", parts()?.join(",")),
            "ARRAY" => format!(
                "reshape([{}],[{}])",
                parts()?.join(","),
                join(value.at(4).items(), |extent| extent.text().into())
            ),
            // That is how a null address is kept.
            "CONSTANT" | "NULL" if value.at(1).at(0).text() == "DERIVED" => {
                format!("{}(0)", self.type_name(value.at(1))?)
            }
            _ => literal(value).ok_or(OTHER)?,
        })
    }

    fn derived_type(&self, name: &str, symbol: Symbol) -> Result<String, Refusal> {
        let is_extension = symbol.attributes.at(6).text() != "0";
        if is_extension || symbol.has("ABSTRACT") || symbol.bound.items().iter().any(|list| !list.items().is_empty()) {
            return Err(OBJECT);
        }
        let mut lines = vec![format!("type{}::{name}", if symbol.has("IS_BIND_C") { ",bind(c)" } else { "" })];
        lines.extend(symbol.has("SEQUENCE").then(|| "sequence".into()));
        for component in symbol.components {
            check_storage(component.at(6))?;
            let access = if component.at(7).text() == "PRIVATE" { ",private" } else { "" };
            let data = self.data(component.at(1).text(), component.at(3), component.at(8))?;
            lines.push(format!("{}{access}::{data}", self.ty(component.at(2))?));
        }
        Ok(lines.join("\n") + "\nend type")
    }

    fn is_c_address(&self, ty: &Node) -> bool {
        ty.at(0).text() == "DERIVED" && self.symbol(ty.at(1).text()).is_ok_and(|own| own.module == "__iso_c_binding")
    }

    /// The symbol that has the dummy arguments and the result.
    fn interface_of(&self, procedure: Symbol<'n>) -> Symbol<'n> {
        self.symbol(procedure.ty.at(2).text()).unwrap_or(procedure)
    }

    fn result_type(&self, function: Symbol<'n>) -> Result<String, Refusal> {
        let result = self.symbol(function.result).unwrap_or(function);
        check_storage(result.attributes)?;
        let is_in_memory =
            result.ty.at(0).text() == "DERIVED" && !function.has("IS_BIND_C") && !self.is_c_address(result.ty);
        let ty = self.ty(result.ty)?;
        if is_in_memory || !result.bounds.items().is_empty() || ty.contains('*') { Err(RESULT) } else { Ok(ty) }
    }

    fn procedure(&self, name: &str, symbol: Symbol<'n>) -> Result<String, Refusal> {
        check_storage(symbol.attributes)?;
        let model = self.interface_of(symbol);
        let result = (model.has("FUNCTION") || model.ty.at(0).text() != "UNKNOWN")
            .then(|| self.result_type(model))
            .transpose()?;
        if model.attributes.at(3).text() == "UNKNOWN" && name == symbol.name {
            return Ok(format!("procedure({})::{name}", result.unwrap_or_default()));
        }
        let is_abstract = symbol.has("ABSTRACT");
        let dummies = self.dummies(model, usize::from(is_abstract))?;
        let binding = match (model.has("IS_BIND_C"), is_abstract) {
            (true, true) => " bind(c)".into(),
            (false, true) => String::new(),
            (is_for_c, false) => {
                format!(" bind({},name=\"{}\")", if is_for_c { "c" } else { "gfortran" }, symbol.link_name())
            }
        };
        let prefix = match (model.has("PURE"), model.has("ELEMENTAL")) {
            (true, true) => "elemental ",
            (false, true) => "impure elemental ",
            (true, false) => "pure ",
            (false, false) => "",
        };
        let list = join(&dummies, |dummy| dummy.0.into());
        let heading = match result {
            Some(ty) => format!("function {name}({list}){binding} result(result$)\n{ty}::result$"),
            None => format!("subroutine {name}({list}){binding}"),
        };
        let declarations: String = dummies.into_iter().map(|dummy| dummy.1 + "\n").collect();
        let sort = if is_abstract { "abstract " } else { "" };
        Ok(format!("{sort}interface\n{prefix}{heading}\n{declarations}end\nend interface"))
    }

    /// Each with its declaration. With a `depth`, the procedure may be one that fortile compiles.
    fn dummies(&self, procedure: Symbol<'n>, depth: usize) -> Result<Vec<(&'n str, String)>, Refusal> {
        let declare = |id: &Node| {
            let dummy = self.symbol(id.text())?;
            let is_odd_value = dummy.has("VALUE")
                && !procedure.has("IS_BIND_C")
                && (dummy.has("OPTIONAL")
                    || matches!(dummy.ty.at(0).text(), "CHARACTER" | "DERIVED") && !self.is_c_address(dummy.ty));
            let declaration = self.dummy(dummy, depth)?;
            let has_c_descriptor =
                procedure.has("IS_BIND_C") && (is_described(&dummy) || declaration.starts_with("character(*"));
            if is_odd_value || has_c_descriptor || (depth > 0 && is_described(&dummy)) {
                return Err(ARGUMENT);
            }
            Ok((dummy.name, declaration))
        };
        procedure.dummies.iter().map(declare).collect()
    }

    fn dummy(&self, dummy: Symbol<'n>, depth: usize) -> Result<String, Refusal> {
        check_storage(dummy.attributes)?;
        let mut attributes = words(dummy.attributes, &["OPTIONAL", "VALUE", "TARGET", "CONTIGUOUS"]);
        if dummy.flavour() == "PROCEDURE" {
            let model = self.interface_of(dummy);
            let result = model.has("FUNCTION").then(|| self.result_type(model)).transpose()?.unwrap_or_default();
            if depth == DEEPEST_CALLBACK || result.starts_with("character") {
                return Err(ARGUMENT);
            }
            return self.dummies(model, depth + 1).map(|_| format!("procedure({result}){attributes}::{}", dummy.name));
        }
        if let intent @ ("IN" | "OUT" | "INOUT") = dummy.attributes.at(1).text() {
            attributes += &format!(",intent({})", intent.to_ascii_lowercase());
        }
        if dummy.attributes.at(5).text().parse::<u32>().is_ok_and(|extras| extras & NO_ARG_CHECK != 0) {
            return Ok(format!("type(*),no_arg_check{attributes}::{}(*)", dummy.name));
        }
        let rank = dummy.bounds.at(0).text().parse::<usize>().unwrap_or(0).clamp(1, 15);
        let bounds = match dummy.bounds.at(2).text() {
            "ASSUMED_RANK" => "(..)".into(),
            "ASSUMED_SHAPE" => format!("({})", vec![":"; rank].join(",")),
            // A caller needs no more than the rank.
            _ => constant_bounds(dummy.bounds).unwrap_or_else(|| format!("({}*)", "1,".repeat(rank - 1))),
        };
        if is_described(&dummy) {
            attributes += &words(dummy.attributes, &["ASYNCHRONOUS"]);
        }
        Ok(format!("{}{attributes}::{}{bounds}", self.ty(dummy.ty)?, dummy.name))
    }
}
