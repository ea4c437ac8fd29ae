//! `declare mapper`, and which mappers a clause uses.

use super::*;
use crate::analyser::Analyser;
use fortile_source::{Fallible, fail};
use fortile_syntax::ast::Name;
use fortile_syntax::omp::ItemValue;

const DEFAULT: &str = "mapper(default)";

impl Analyser<'_> {
    pub(super) fn declare_mapper(&mut self, directive: &Directive) -> Fallible {
        let [name, ty, _] = &directive.argument[..] else { unreachable!("the parser reads three parts") };
        let ItemValue::Type(spec) = &ty[0].value else { unreachable!("the parser reads a type here") };
        let (ty, length) = self.type_spec(spec)?;
        if !matches!(ty, Type::Derived(_)) {
            return fail(directive.span, "only a derived type can have a mapper");
        }
        let text = name.first().map_or(DEFAULT.into(), |name| format!("mapper({})", name.text));
        let declared =
            TypedDirective { ty, length, directive: Rc::new(directive.clone()), scope: self.scope.into_raw() };
        let known = [vec![declared.clone()], self.directives_named(&text)].concat();
        let id = self.new_symbol(&Name { text: text.clone(), span: directive.span }, Class::Directives(known));
        self.current().names.insert(text, id);
        self.mapper(&declared).map(drop)
    }

    /// Its number in the program, which it has before its clauses are checked, since they may use it.
    fn mapper(&mut self, declared: &TypedDirective) -> Fallible<usize> {
        if let Some(known) = self.omp.mappers.iter().position(|known| Rc::ptr_eq(known, &declared.directive)) {
            return Ok(known);
        }
        let (number, written) = (self.omp.mappers.len(), &declared.directive.argument[2][0]);
        self.in_construct(|this| {
            let variable =
                this.typed_variable(&Name { text: written.text.clone(), span: written.span }, declared.ty)?;
            this.omp.mappers.push(declared.directive.clone());
            this.program.mappers.push(Mapper { variable, clauses: Vec::new() });
            this.program.mappers[number].clauses = this.checked_clauses(&declared.directive)?;
            Ok(number)
        })
    }

    fn mappers_named(&self, name: &str) -> Vec<usize> {
        let number = |declared: &TypedDirective| {
            self.omp.mappers.iter().position(|known| Rc::ptr_eq(known, &declared.directive))
        };
        self.directives_named(name).iter().filter_map(number).collect()
    }

    pub(super) fn default_mappers(&self) -> Vec<usize> {
        self.mappers_named(DEFAULT)
    }

    /// Those of a `mapper` modifier, of which each item needs one.
    pub(super) fn chosen_mappers(&self, modifier: &Item, items: &[Expr]) -> Fallible<Vec<usize>> {
        let chosen = self.mappers_named(&modifier.text);
        let has_one = |item: &&Expr| chosen.iter().any(|&number| self.program.mapped_type(number) == item.ty);
        match items.iter().find(|item| !has_one(item)).filter(|_| modifier.text != DEFAULT) {
            Some(_) if chosen.is_empty() => fail(modifier.span, "no such mapper is declared"),
            Some(item) => {
                fail(item.span, format!("{} is not for {}", modifier.text, self.program.describe_type(item.ty)))
            }
            None => Ok(chosen),
        }
    }
}
