//! Procedures, their signatures, generics and statement functions.

use super::{Typer, link_names, variables};
use fortile_names::{Dummy, EntityId, Interface, SPECIFIC_PREFIX, SPECIFICS_MODULE, ScopeId, ScopeKind};
use fortile_source::{Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Heading, Name, Prefix};
use fortile_tree::{Attrs, Class, Expr, ExprKind, Intrinsic, Length, Signature, SymbolId, Type};
use std::rc::Rc;

pub(super) fn program_unit(typer: &mut Typer, id: EntityId, scope: ScopeId) -> SymbolId {
    let symbol = typer.begin(id, Class::Procedure(None));
    let link_name = link_names::of_procedure(typer, scope);
    let own = &mut typer.program.symbols[symbol];
    (own.link_name, own.signature) = (link_name, Some(Rc::default()));
    symbol
}

pub(super) fn procedure(typer: &mut Typer, id: EntityId, interface: Interface) -> Fallible<SymbolId> {
    let (entity, symbol) = (&typer.names[id], typer.begin(id, Class::Procedure(None)));
    let mut binding = entity.declared.binding;
    match interface {
        Interface::Own(scope) => return with_signature(typer, symbol, scope).map(|()| symbol),
        Interface::Implicit if entity.declared.ty.is_some() => typer.result_type(symbol).map(drop)?,
        Interface::Implicit => {}
        Interface::Like(_) if typer.names[entity.scope].kind == ScopeKind::DerivedType => {}
        Interface::Like(model) => {
            let model = typer.symbol(model)?;
            if typer.program.symbols[model].signature.is_none()
                && typer.is_partial(model)
                && !entity.has(Attrs::DUMMY | Attrs::RESULT)
            {
                return fail(entity.span, format!("the interface of '{}' depends on itself", entity.name));
            }
            typer.check_own_convention(model, entity.span)?;
            take_interface(typer, symbol, model);
            let is_for_c =
                typer.program.signature_of(model).is_some_and(|signature| signature.attrs.contains(Attrs::BIND_C));
            if is_for_c && !entity.has(Attrs::DUMMY | Attrs::POINTER) {
                binding = binding.or(Some(&ast::Binding { label: None, is_gfortran: false }));
            }
        }
    }
    let label = link_names::binding_label(typer, entity.scope, binding, &entity.name)?;
    typer.program.symbols[symbol].link_name = label.or_else(|| link_names::if_unusual(typer, &entity.name));
    if typer.saves_all(entity.scope) && entity.has(Attrs::POINTER) && !entity.has(Attrs::DUMMY | Attrs::RESULT) {
        typer.program.symbols[symbol].attrs |= Attrs::SAVE;
    }
    variables::initialise(typer, id, symbol).map(|()| symbol)
}

/// A model with no interface of its own passes on its type.
pub(super) fn take_interface(typer: &mut Typer, symbol: SymbolId, model: SymbolId) {
    let symbols = &mut typer.program.symbols;
    if matches!(symbols[model].class, Class::Procedure(None)) {
        (symbols[symbol].ty, symbols[symbol].length) = (symbols[model].ty, symbols[model].length.clone());
    } else {
        symbols[symbol].class = Class::Procedure(Some(model));
    }
}

pub(crate) fn prefix_attrs(heading: &Heading) -> Attrs {
    let has = |prefix: Prefix| heading.prefixes.contains(&prefix);
    let mut attrs = Attrs::empty();
    attrs.set(Attrs::PURE, (has(Prefix::Pure) || has(Prefix::Elemental)) && !has(Prefix::Impure));
    attrs.set(Attrs::ELEMENTAL, has(Prefix::Elemental));
    attrs.set(Attrs::RECURSIVE, has(Prefix::Recursive));
    attrs.extend(heading.binding.iter().map(|own| if own.is_gfortran { Attrs::GFORTRAN } else { Attrs::BIND_C }));
    attrs
}

fn with_signature(typer: &mut Typer, symbol: SymbolId, id: ScopeId) -> Fallible {
    let scope = &typer.names[id];
    let heading = typer.names.heading(id).expect("a procedure has a unit");
    typer.program.symbols[symbol].class = Class::Procedure(Some(symbol));
    let mut signature = Signature { attrs: prefix_attrs(heading), ..Signature::default() };
    for (position, dummy) in scope.dummies.iter().enumerate() {
        match *dummy {
            Dummy::Named(dummy) => signature.dummies.push(typer.symbol(dummy)?),
            Dummy::AlternateReturn => signature.stars.push(position),
        }
    }
    signature.result = scope.result.map(|result| typer.symbol(result)).transpose()?;
    if !signature.stars.is_empty() {
        signature.alternate_return = Some(typer.new_variable("alternate return", Type::INDEX, heading.name.span));
    }
    let written_in = scope.interface.filter(|_| scope.unit.is_some_and(|own| own.heading.binding.is_none()));
    let label =
        link_names::binding_label(typer, written_in.unwrap_or(id), heading.binding.as_ref(), &heading.name.text)?;
    let usual = link_names::of_procedure(typer, id).or_else(|| link_names::if_unusual(typer, &heading.name.text));
    let own = &mut typer.program.symbols[symbol];
    own.link_name = label.filter(|_| !own.has(Attrs::INTERNAL)).or(usual);
    own.signature = Some(Rc::new(signature));
    if let Some(interface) = scope.interface.and_then(|interface| typer.names[interface].owner) {
        let interface = typer.symbol(interface)?;
        typer.program.separate.push((symbol, interface));
    }
    let own = &mut typer.program.symbols[symbol];
    if own.module.as_deref() == Some(SPECIFICS_MODULE) {
        own.name = own.name.trim_start_matches(SPECIFIC_PREFIX).into();
    }
    Ok(())
}

/// It has those of its procedures that can be used.
pub(super) fn generic(typer: &mut Typer, id: EntityId) -> SymbolId {
    let specifics = typer.names.specifics(id).into_iter().filter_map(|specific| typer.symbol(specific).ok()).collect();
    typer.begin(id, Class::Generic(specifics))
}

pub(super) fn statement_function(
    typer: &mut Typer,
    id: EntityId,
    dummies: &[Name],
    body: &ast::Expr,
) -> Fallible<SymbolId> {
    let (entity, (ty, length)) = (&typer.names[id], typer.type_of_entity(id)?);
    let mut expressions = typer.within(entity.scope);
    let variables: Vec<SymbolId> =
        dummies.iter().map(|name| expressions.statement_entity(name)).collect::<Fallible<_>>()?;
    let body = expressions.binding(&variables, |this| this.expr(body))?;
    let body = expressions.assignable(body, ty)?;
    let symbol = typer.begin(id, Class::StatementFunction(variables, body));
    let own = &mut typer.program.symbols[symbol];
    (own.ty, own.length) = (Some(ty), length);
    Ok(symbol)
}

impl Typer<'_> {
    /// Only a direct call makes gfortran's descriptors.
    pub fn check_own_convention(&self, procedure: SymbolId, span: Span) -> Fallible {
        let signature = self.program.signature_of(procedure).filter(|own| own.attrs.contains(Attrs::GFORTRAN));
        if signature.is_some_and(|own| own.dummies.iter().any(|&id| self.program.symbols[id].has_descriptor())) {
            return unsupported(
                span,
                "anything but a call of a procedure with assumed shapes that gfortran has compiled",
            );
        }
        Ok(())
    }

    /// A length keeps the value that it had when the scope began. A function has no storage to keep it, so a variable
    /// of the compiler's own is declared with it.
    fn length_on_entry(&mut self, function: EntityId, length: Length) -> Expr {
        let entity = &self.names[function];
        let keeper = self.new_variable(&entity.name, Type::TEXT, entity.span);
        let own = &mut self.program.symbols[keeper];
        (own.length, own.attrs) = (length, entity.attrs & Attrs::CAPTURED);
        self.length_keepers.insert(function, keeper);
        let args = vec![Some(self.program.whole_variable(keeper, entity.span)), None];
        Expr::scalar(ExprKind::Intrinsic(Intrinsic::Len, args), Type::INDEX, entity.span)
    }

    /// Of a procedure with no interface, which has one only if it is declared so or is used as a function.
    pub fn result_type(&mut self, procedure: SymbolId) -> Fallible<Type> {
        if let Some(ty) = self.program.symbols[procedure].ty {
            return Ok(ty);
        }
        let id = self.table.entity(procedure).expect("a procedure has a name");
        let (ty, mut length) = self.type_of_entity(id)?;
        let (entity, varies) =
            (&self.names[id], matches!(&length, Length::Given(given) if given.as_constant().is_none()));
        if varies && !entity.has(Attrs::DUMMY) && self.names[entity.scope].kind != ScopeKind::DerivedType {
            length = Length::Given(self.length_on_entry(id, length));
        }
        let own = &mut self.program.symbols[procedure];
        (own.ty, own.length) = (Some(ty), length);
        Ok(ty)
    }
}
