//! Default kinds, and calls from code whose defaults are wide to libraries whose defaults are not.

use super::{Actual, Expressions};
use crate::entities::Typer;
use crate::options::DefaultKinds;
use fortile_names::{EntityId, Provenance, SPECIFICS_MODULE, ScopeId, ScopeKind};
use fortile_source::{Fallible, Span};
use fortile_tree::{Attrs, Call, Expr, Intrinsic, Shape, StmtKind, SymbolId, Type};

impl Typer<'_> {
    /// The procedures and types of an intrinsic module keep the kinds of the C that they work with.
    pub fn default_kinds(&self, scope: ScopeId) -> DefaultKinds {
        let is_library = self.names[scope].kind != ScopeKind::Module && self.is_in_library(scope);
        if is_library { DefaultKinds::default() } else { self.options.default_kinds }
    }

    fn is_in_library(&self, scope: ScopeId) -> bool {
        let names = self.names;
        names[scope].provenance == Provenance::Intrinsic
            && names.module_of(scope).is_some_and(|module| names.name_of(module) != SPECIFICS_MODULE)
    }
}

/// OpenMP keeps these names for its library, whose header is included as any other source is.
fn is_openmp_routine(name: &str) -> bool {
    name.starts_with("omp_")
}

impl Expressions<'_, '_> {
    pub fn defaults(&self) -> DefaultKinds {
        self.typer.default_kinds(self.scope)
    }

    fn is_library_procedure(&self, procedure: SymbolId) -> bool {
        let is_carried = |entity: EntityId| self.typer.is_in_library(self.names()[entity].scope);
        is_openmp_routine(&self.symbol(procedure).name) || self.typer.table.entity(procedure).is_some_and(is_carried)
    }

    /// The type that a library means by default, if `ty` is a default that the flags have widened.
    fn narrowed(&self, ty: Type) -> Option<Type> {
        let (wide, usual) = (self.typer.options.default_kinds, DefaultKinds::default());
        let pairs = [DefaultKinds::integer, DefaultKinds::logical, DefaultKinds::real].map(|of| (of(wide), of(usual)));
        pairs.into_iter().find(|&(wide, usual)| ty == wide && wide != usual).map(|pair| pair.1)
    }

    /// The arguments by which to choose among `specifics`, if those of the program fit none and these are a library's.
    pub(super) fn actuals_for_library(&mut self, specifics: &[SymbolId], actuals: &[Actual]) -> Option<Vec<Actual>> {
        if !specifics.iter().all(|&specific| self.is_library_procedure(specific)) {
            return None;
        }
        let narrow = |Actual { keyword, value, is_hollerith }: &Actual| {
            let ty = self.narrowed(value.ty).filter(|ty| !matches!(ty, Type::Real(_))).unwrap_or(value.ty);
            Actual { keyword: keyword.clone(), value: self.convert(value.clone(), ty), is_hollerith: *is_hollerith }
        };
        Some(actuals.iter().map(narrow).collect())
    }

    /// The arguments that are wider than their dummies only because of the flags.
    fn wide_arguments<'c>(&self, call: &'c mut Call) -> Vec<(&'c mut Expr, SymbolId)> {
        let (Some(signature), Some(callee)) = (&call.signature, call.callee.whole()) else { return Vec::new() };
        let is_library = self.is_library_procedure(callee);
        // A module may have been compiled with other defaults, which the intrinsics in its declarations had then.
        let is_stored = self.names()[self.scope].provenance == Provenance::ModuleFile;
        let is_wide = |(actual, dummy): &(&mut Expr, SymbolId)| {
            let (dummy, given) = (self.symbol(*dummy), self.program().entity(actual));
            let may_be_absent = dummy.has(Attrs::OPTIONAL) && given.is_some_and(|given| given.has(Attrs::OPTIONAL));
            let is_default = is_library && self.narrowed(actual.ty).is_some_and(|ty| dummy.ty == Some(ty));
            let is_stale =
                is_stored && actual.ty.is_integer() && dummy.ty.is_some_and(|ty| ty.is_integer() && ty != actual.ty);
            (is_default || is_stale) && !may_be_absent
        };
        let pairs = call.args.iter_mut().zip(&signature.dummies);
        pairs.filter_map(|(actual, &dummy)| Some((actual.as_mut()?, dummy))).filter(is_wide).collect()
    }

    pub(super) fn narrow_inputs(&mut self, call: &mut Call) {
        for (actual, dummy) in self.wide_arguments(call) {
            if !self.symbol(dummy).has(Attrs::OUT) {
                *actual = self.convert(actual.clone(), self.symbol(dummy).data_type());
            }
        }
    }

    /// The subroutine sets a narrow variable, which is then assigned to the program's.
    pub(super) fn with_narrow_outputs(&mut self, mut call: Call, span: Span) -> Fallible<StmtKind> {
        let (mut named, mut variables, mut before, mut after) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (actual, dummy) in self.wide_arguments(&mut call) {
            self.check_definable(actual)?;
            let one = Expr::integer(1, Type::INDEX, span);
            let name = self.typer.new_variable("argument", actual.ty, span);
            self.symbol_mut(name).attrs |= Attrs::ASSOCIATE;
            if actual.rank > 0 {
                self.symbol_mut(name).shape = Shape::Open(vec![one.clone(); actual.rank]);
            }
            let wide = self.symbol_expr(name, span);
            let variable = self.typer.new_variable("argument", self.symbol(dummy).data_type(), span);
            let mut bounds = Vec::new();
            for dimension in 1..=actual.rank as i64 {
                let args = vec![wide.clone().into(), Expr::integer(dimension, Type::INDEX, span).into()];
                let extent = self.intrinsic_function(Intrinsic::Size, "size", args, span)?;
                bounds.push((one.clone(), Some(self.convert(extent, Type::INDEX))));
            }
            if actual.rank > 0 {
                self.symbol_mut(variable).shape = Shape::Explicit(bounds);
            }
            let narrow = self.symbol_expr(variable, span);
            // The routine may set only a part of an array.
            if actual.rank > 0 || self.symbol(dummy).has(Attrs::IN) {
                before.push(StmtKind::Assign(narrow.clone(), self.convert(wide.clone(), narrow.ty)).at(span));
            }
            after.push(StmtKind::Assign(wide.clone(), self.convert(narrow.clone(), wide.ty)).at(span));
            named.push((name, std::mem::replace(actual, narrow)));
            variables.push(variable);
        }
        if named.is_empty() {
            return Ok(StmtKind::Call(call));
        }
        let body = before.into_iter().chain([StmtKind::Call(call).at(span)]).chain(after).collect();
        Ok(StmtKind::Associate(named, vec![StmtKind::Block(variables, body).at(span)]))
    }

    /// An intrinsic gives a default integer or logical. OpenMP's routines keep their kinds, as with other compilers.
    pub(super) fn widened_result(&mut self, procedure: SymbolId, result: Expr) -> Expr {
        let is_intrinsic = self.is_library_procedure(procedure) && !is_openmp_routine(&self.symbol(procedure).name);
        match result.ty {
            Type::INTEGER if is_intrinsic => self.convert(result, self.defaults().integer()),
            Type::LOGICAL if is_intrinsic => self.convert(result, self.defaults().logical()),
            _ => result,
        }
    }
}
