//! Follows the names in expressions, which declares the new ones and tells functions from variables.

use super::{Resolver, associations, statements, units};
use crate::entity::{Declared, EntityId, Interface, Kind, Value};
use crate::intrinsics::{self, SPECIFICS_MODULE, Usage};
use crate::library::Provenance;
use crate::scope::{ScopeId, ScopeKind};
use fortile_source::{Diagnostic, Fallible};
use fortile_syntax::ast::{
    Arg, ArgValue, Binding, DataValue, Expr, ExprKind, Initialiser, LoopControl, Name, Stmt, StmtKind, TypeForm,
    TypeSpec,
};
use fortile_tree::Attrs;

pub(super) struct Walker<'r, 'a, 'l> {
    pub resolver: &'r mut Resolver<'a, 'l>,
    pub scope: ScopeId,
    /// The function whose definition or length is being followed.
    defining: Option<EntityId>,
}

impl<'r, 'a, 'l> Walker<'r, 'a, 'l> {
    pub fn new(resolver: &'r mut Resolver<'a, 'l>, scope: ScopeId) -> Self {
        Walker { resolver, scope, defining: None }
    }

    /// `body` starts with the scope's specification part, which has been declared.
    pub fn whole_scope(&mut self, body: &'a [Stmt]) {
        let scope = &self.resolver.names[self.scope];
        let (entities, specification) = (scope.entities.clone(), scope.specification);
        let rules: Vec<&TypeSpec> = scope.implicit.rules.iter().map(|rule| rule.1).collect();
        let bindings: Vec<&Binding> = scope.commons.values().filter_map(|common| common.binding).collect();
        let shared = scope.equivalences.clone();
        let own_binding = scope.unit.and_then(|unit| unit.heading.binding.as_ref());

        rules.into_iter().for_each(|spec| self.type_spec(spec));
        entities.into_iter().for_each(|id| self.declarations_of(id));
        bindings.into_iter().chain(own_binding).for_each(|binding| self.binding(binding));
        shared.into_iter().flatten().for_each(|object| self.expr(object));
        for declaration in specification.iter().filter_map(Stmt::as_declaration) {
            statements::declaration(self, declaration);
        }
        for statement in specification.iter().filter(|statement| matches!(statement.kind, StmtKind::Omp(..))) {
            statements::statement(self, &statement.kind);
        }
        statements::block(self, &body[specification.len()..]);
    }

    fn declarations_of(&mut self, id: EntityId) {
        let entity = &self.resolver.names[id];
        let Declared { ty, length, dimensions, codimensions, initialiser, binding, .. } = entity.declared;
        let may_be_function =
            matches!(entity.kind, Kind::Undecided | Kind::Procedure(_) | Kind::StatementFunction { .. });
        self.defining = may_be_function.then_some(id);
        ty.into_iter().for_each(|spec| self.type_spec(spec));
        length.into_iter().chain(dimensions.into_iter().chain(codimensions).flatten()).for_each(|arg| self.arg(arg));
        match initialiser {
            Some(Initialiser::Value(value) | Initialiser::Target(value)) => self.expr(value),
            Some(Initialiser::Data(values)) => self.data_values(values),
            None => {}
        }
        match self.resolver.names[id].kind {
            Kind::Constant(Value::Written(value) | Value::Enumerator { written: Some(value), .. }) => self.expr(value),
            Kind::StatementFunction { ref dummies, body } => {
                self.binding_names(&dummies.clone(), |this| this.expr(body))
            }
            Kind::Type(_) if self.resolver.names[id].refusal.is_some() => {}
            Kind::Type(inner) => {
                let components = self.resolver.names[inner].entities.clone();
                let mut inside = Walker::new(self.resolver, inner);
                components.into_iter().for_each(|component| inside.declarations_of(component));
            }
            Kind::Procedure(Interface::Own(inner)) if self.resolver.names[inner].kind == ScopeKind::InterfaceBody => {
                units::refer(self.resolver, inner)
            }
            // The label of a procedure is written in its own scope.
            Kind::Procedure(Interface::Own(_)) => {}
            _ => binding.into_iter().for_each(|binding| self.binding(binding)),
        }
        self.defining = None;
    }

    fn binding(&mut self, binding: &Binding) {
        binding.label.iter().for_each(|label| self.expr(label));
    }

    pub fn data_values(&mut self, values: &[DataValue]) {
        values.iter().flat_map(|value| value.repeat.iter().chain([&value.value])).for_each(|part| self.expr(part));
    }

    /// Does `work` in the scope of a construct that binds these names.
    pub fn binding_names<'n>(&mut self, bound: impl IntoIterator<Item = &'n Name>, work: impl FnOnce(&mut Self)) {
        let (bound, outer): (Vec<&Name>, _) = (bound.into_iter().collect(), self.scope);
        // An index takes its type from a variable of its name.
        let models: Vec<EntityId> =
            bound.iter().filter_map(|name| self.resolver.names.lookup(outer, &name.text)).collect();
        self.resolver.names.mentioned.extend(models);
        let known = self.resolver.names.construct(outer, bound.iter().map(|name| name.text.as_str()));
        self.scope = known.unwrap_or_else(|| {
            let scope = self.resolver.names.add_scope(ScopeKind::Construct, outer);
            for name in &bound {
                let declared = self.resolver.declare(scope, name, Kind::Bound);
                self.resolver.recover(declared);
            }
            self.resolver.names.constructs.insert((outer, bound.iter().map(|name| name.text.clone()).collect()), scope);
            scope
        });
        work(self);
        self.scope = outer;
    }

    pub fn type_spec(&mut self, spec: &TypeSpec) {
        match spec.form() {
            TypeForm::Intrinsic(_, parameters, size) => parameters.iter().chain(size).for_each(|arg| self.arg(arg)),
            TypeForm::Named(name, parameters) => {
                self.mention(&name);
                parameters.iter().for_each(|arg| self.arg(arg));
            }
            TypeForm::Like(model) => self.expr(model),
            TypeForm::Assumed | TypeForm::Unlimited | TypeForm::Absent => {}
        }
    }

    pub fn bounds(&mut self, control: &LoopControl) {
        [&control.lower, &control.upper].into_iter().chain(&control.step).for_each(|bound| self.expr(bound));
    }

    pub fn arg(&mut self, arg: &Arg) {
        match &arg.value {
            ArgValue::Expr(value) => self.actual(value),
            ArgValue::Range(first, last, step) => {
                first.iter().chain(last).chain(step.as_deref()).for_each(|part| self.expr(part))
            }
            ArgValue::Star(lower) => lower.iter().for_each(|lower| self.expr(lower)),
            ArgValue::Label(_) | ArgValue::AnyRank => {}
        }
    }

    /// An expression that may be a procedure. Passing a dummy argument on does not tell what it is.
    pub fn actual(&mut self, value: &Expr) {
        let Some(name) = value.as_name() else { return self.expr(value) };
        let (unit, names) = (self.resolver.names.unit_of(self.scope), &mut self.resolver.names);
        if names.lookup(self.scope, &name.text).is_none()
            && self.resolver.called_intrinsics.contains(&(unit, name.text.clone()))
        {
            names.add(unit, &name, Kind::Intrinsic);
        }
        match self.find(&name).map(|id| &self.resolver.names[id]) {
            Some(entity) if matches!(entity.kind, Kind::Intrinsic) => {
                let outcome = associations::need_module(self.resolver, SPECIFICS_MODULE, &name);
                self.resolver.recover(outcome);
            }
            Some(entity) if entity.has(Attrs::DUMMY) => {}
            _ => self.data(&name),
        }
    }

    /// A name that nothing declares is no target, so it can only be an intrinsic.
    pub fn pointer_target(&mut self, target: &Expr) {
        let names = &self.resolver.names;
        if let Some(name) = target.as_name()
            && intrinsics::is_supported(&name.text, Usage::Function, names[self.scope].provenance)
        {
            self.resolver.called_intrinsics.insert((names.unit_of(self.scope), name.text));
        }
        self.actual(target);
    }

    pub fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Integer(literal) | ExprKind::Real(literal) | ExprKind::Logical(literal) => {
                self.kind(literal.kind.as_ref(), expr)
            }
            ExprKind::Text(_, kind) => self.kind(kind.as_ref(), expr),
            ExprKind::Boz(_) => {}
            ExprKind::Hollerith(_) => self.resolver.names.holleriths.push(expr.span),
            ExprKind::Coindexed(base, image) => {
                self.expr(base);
                image.iter().for_each(|arg| self.arg(arg));
            }
            ExprKind::Conditional(parts) => parts.iter().for_each(|part| self.expr(part)),
            ExprKind::Name(text) => self.data(&Name { text: text.clone(), span: expr.span }),
            ExprKind::Apply(base, args) => {
                match base.as_name() {
                    Some(name) if !Arg::is_substring_range(args) => self.procedure(&name, Usage::Function),
                    _ => self.expr(base),
                }
                args.iter().for_each(|arg| self.arg(arg));
            }
            ExprKind::Component(inner, _) | ExprKind::Unary(_, inner) | ExprKind::Paren(inner) => self.expr(inner),
            ExprKind::Binary(_, left, right) | ExprKind::Complex(left, right) => {
                self.expr(left);
                self.expr(right);
            }
            ExprKind::Constructor(spec, items) => {
                spec.iter().for_each(|spec| self.type_spec(spec));
                items.iter().for_each(|item| self.expr(item));
            }
            ExprKind::ImpliedDo(items, control) => {
                self.bounds(control);
                self.binding_names([&control.variable], |this| items.iter().for_each(|item| this.expr(item)));
            }
        }
    }

    fn kind(&mut self, written: Option<&String>, expr: &Expr) {
        if let Some(text) = written.filter(|kind| kind.starts_with(|first: char| !first.is_ascii_digit())) {
            self.data(&Name { text: text.clone(), span: expr.span });
        }
    }

    /// A name that declares nothing if it is new.
    pub fn mention(&mut self, name: &Name) {
        self.find(name);
    }

    /// What the name stands for in the end, if it is known.
    fn find(&mut self, name: &Name) -> Option<EntityId> {
        let found = associations::find(self.resolver, self.scope, name);
        let id = self.resolver.recover(found)??;
        if let Some(function) = self.defining {
            self.resolver.mentions.entry(function).or_default().push(id);
        }
        let found = self.resolver.names.ultimate(id);
        self.resolver.names.mentioned.insert(found);
        Some(found)
    }

    fn find_or_declare(&mut self, name: &Name) -> Option<EntityId> {
        if self.resolver.names.lookup(self.scope, &name.text).is_none() {
            self.resolver.names.add(self.resolver.names.unit_of(self.scope), name, Kind::Undecided);
        }
        self.find(name)
    }

    /// A name that stands alone, or before a component or a substring.
    pub fn data(&mut self, name: &Name) {
        if let Some(id) = self.find_or_declare(name)
            && let kind @ Kind::Undecided = &mut self.resolver.names[id].kind
        {
            *kind = Kind::Variable;
        }
    }

    /// A name after `call` or before parentheses, which is a procedure unless it is known to be something else.
    pub fn procedure(&mut self, name: &Name, usage: Usage) {
        let outcome = self.classify_procedure(name, usage);
        self.resolver.recover(outcome);
    }

    fn classify_procedure(&mut self, name: &Name, usage: Usage) -> Fallible {
        let found = self.find(name);
        let names = &mut self.resolver.names;
        let provenance = names[self.scope].provenance;
        let mut builtin = name.text.clone();
        match found {
            None if intrinsics::is_supported(&name.text, usage, provenance) || intrinsics::is_refused(&name.text) => {
                self.resolver.called_intrinsics.insert((names.unit_of(self.scope), name.text.clone()));
            }
            Some(id) if matches!(names[id].kind, Kind::Intrinsic | Kind::Generic(_)) => {
                builtin.clone_from(&names[id].name)
            }
            Some(id) if !matches!(names[id].kind, Kind::Undecided) => return Ok(()),
            Some(id) if !names[id].has(Attrs::DUMMY) && intrinsics::is_supported(&name.text, usage, provenance) => {
                names[id].kind = Kind::Intrinsic
            }
            _ => return self.external(name),
        }
        let names = &mut self.resolver.names;
        if provenance == Provenance::Source && found.is_none_or(|id| matches!(names[id].kind, Kind::Intrinsic)) {
            names.intrinsic_calls.push(name.clone());
        }
        if let Some(module) = intrinsics::carrier(&builtin, usage)
            && self.resolver.names.builtin(&builtin, usage, provenance).is_none()
        {
            associations::need_module(self.resolver, module, name)?;
        }
        Ok(())
    }

    fn external(&mut self, name: &Name) -> Fallible {
        let Some(id) = self.find_or_declare(name) else { return Ok(()) };
        let names = &mut self.resolver.names;
        names[id].kind = Kind::Procedure(Interface::Implicit);
        if names.implicit_scopes(self.scope).any(|scope| names[scope].implicit.no_externals) {
            let error = Diagnostic::error(name.span, format!("'{}' is not declared as a procedure", name.text));
            return Err(error
                .with_help("under 'implicit none (external)' it needs an interface, or to be declared 'external'")
                .suggesting(&name.text, names.visible_names(self.scope)));
        }
        Ok(())
    }
}
