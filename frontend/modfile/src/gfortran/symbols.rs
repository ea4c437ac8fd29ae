//! The symbols of a module file of gfortran, and where their properties stand.

use super::nodes::Node;
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub struct Symbol<'n> {
    pub id: &'n str,
    /// That of a type starts with a capital.
    pub name: &'n str,
    pub module: &'n str,
    pub label: &'n str,
    pub attributes: &'n Node<'n>,
    pub components: &'n [Node<'n>],
    pub ty: &'n Node<'n>,
    pub next_in_common: &'n str,
    pub dummies: &'n [Node<'n>],
    pub value: &'n Node<'n>,
    pub bounds: &'n Node<'n>,
    pub result: &'n str,
    /// Four lists: final subroutines, bindings, and two of operators.
    pub bound: &'n Node<'n>,
}

pub struct Contents<'n> {
    /// For each intrinsic operator, in gfortran's order, its procedures.
    pub operators: &'n [Node<'n>],
    /// Each has a name, a module, and its procedures.
    pub defined_operators: &'n [Node<'n>],
    pub generics: &'n [Node<'n>],
    pub commons: &'n [Node<'n>],
    pub symbols: HashMap<&'n str, Symbol<'n>>,
    /// The public names.
    pub names: Vec<(String, Symbol<'n>)>,
}

impl<'n> Symbol<'n> {
    fn read([id, name, module, label, _, body]: &'n [Node<'n>; 6]) -> Symbol<'n> {
        let (attributes, components) = (body.at(0), body.at(1).items());
        let ty = if components.is_empty() { 2 } else { 3 };
        let bounds = ty + 4 + usize::from(attributes.at(0).text() == "PARAMETER");
        Symbol {
            id: id.text(),
            name: name.text(),
            module: module.text(),
            label: label.text(),
            attributes,
            components,
            ty: body.at(ty),
            next_in_common: body.at(ty + 2).text(),
            dummies: body.at(ty + 3).items(),
            value: body.at(ty + 4),
            bounds: body.at(bounds),
            result: body.at(bounds + 1).text(),
            bound: body.at(bounds + 2),
        }
    }

    pub fn flavour(&self) -> &'n str {
        self.attributes.at(0).text()
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.has(attribute)
    }

    pub fn link_name(&self) -> String {
        let is_external = (self.has("EXTERNAL") || self.has("BODY")) && !self.has("MODULE_PROCEDURE");
        match self.label {
            "" if is_external => format!("{}_", self.name),
            "" => format!("__{}_MOD_{}", self.module, self.name),
            label => label.into(),
        }
    }
}

impl<'n> Contents<'n> {
    pub fn read(sections: &'n [Node<'n>]) -> Option<Contents<'n>> {
        let [operators, defined_operators, generics, commons, .., symbols, names] = sections else { return None };
        let symbols = symbols.items().as_chunks().0.iter().map(Symbol::read);
        let symbols: HashMap<&str, Symbol> = symbols.map(|symbol| (symbol.id, symbol)).collect();
        let named = |[name, _, id]: &[Node; 3]| Some((name.text().to_ascii_lowercase(), *symbols.get(id.text())?));
        let mut names: Vec<_> = names.items().as_chunks().0.iter().map(named).collect::<Option<_>>()?;
        names.retain(|(name, symbol)| !name.starts_with(['_', '@']) && symbol.flavour() != "MODULE");
        let [operators, defined_operators, generics, commons] =
            [operators, defined_operators, generics, commons].map(Node::items);
        Some(Contents { operators, defined_operators, generics, commons, symbols, names })
    }
}
