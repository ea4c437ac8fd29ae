//! A specification part: where it ends, and the order in which its parts are entered.

use super::declarations::Declarer;
use super::{Resolver, associations, units, uses};
use crate::entity::Kind;
use crate::library::Provenance;
use crate::scope::{ScopeId, ScopeKind};
use fortile_source::Fallible;
use fortile_syntax::ast::{Declaration, Expr, Name, Stmt, StmtKind, Use};
use fortile_tree::Attrs;

/// `body` holds the executable statements too.
pub(super) fn declare<'a>(resolver: &mut Resolver<'a, '_>, scope: ScopeId, body: &'a [Stmt]) {
    let leading = body.iter().take_while(|statement| may_specify(statement));
    let use_statements: Vec<&Use> = leading
        .filter_map(
            |statement| if let Some(Declaration::Use(used)) = statement.as_declaration() { Some(used) } else { None },
        )
        .collect();
    uses::bring_in_all(resolver, scope, &use_statements);

    let mut declarer = Declarer::new(resolver, scope);
    let last_declaration = body.iter().rposition(|statement| statement.as_declaration().is_some());
    let mut length = 0;
    for (position, statement) in body.iter().enumerate() {
        let outcome = match &statement.kind {
            StmtKind::Declaration(declaration) => declarer.declaration(declaration, statement.span),
            StmtKind::Format(_) | StmtKind::Entry(_) => Ok(()),
            StmtKind::Assign(head, value) if let Some(heading) = function_heading(declarer.resolver, scope, head) => {
                statement_function(declarer.resolver, scope, heading, value)
            }
            StmtKind::Omp(directive, _) if directive.is_utility() && Some(position) < last_declaration => Ok(()),
            _ => break,
        };
        declarer.resolver.recover(outcome);
        length = position + 1;
    }
    let (links, interface_bodies) = (declarer.links, declarer.interface_bodies);
    resolver.names[scope].specification = &body[..length];

    let outcome = units::name_itself(resolver, scope);
    resolver.recover(outcome);
    for link in links {
        let outcome = associations::link(resolver, scope, link);
        resolver.recover(outcome);
    }
    declare_by_access(resolver, scope);
    settle_data(resolver, scope);
    for inner in interface_bodies {
        units::declare(resolver, inner);
    }
}

fn may_specify(statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Declaration(_) | StmtKind::Format(_) | StmtKind::Entry(_) => true,
        StmtKind::Omp(directive, _) => directive.is_utility(),
        _ => false,
    }
}

/// The name and the dummies, if an assignment to `head` defines a statement function and sets no element.
fn function_heading(resolver: &Resolver, scope: ScopeId, head: &Expr) -> Option<(Name, Vec<Name>)> {
    let names = &resolver.names;
    let (name, args) = head.as_call().filter(|_| names[scope].kind != ScopeKind::Block)?;
    let dummies = args.iter().map(|arg| arg.name()).collect::<Option<_>>()?;
    let is_free = names.lookup(scope, &name.text).is_none_or(|id| {
        let ultimate = &names[names.ultimate(id)];
        match ultimate.kind {
            Kind::Undecided | Kind::Variable if names[id].scope != scope => !ultimate.is_array(),
            Kind::Undecided => !ultimate.has(Attrs::DUMMY | Attrs::RESULT),
            _ => false,
        }
    });
    is_free.then_some((name, dummies))
}

fn statement_function<'a>(
    resolver: &mut Resolver<'a, '_>,
    scope: ScopeId,
    (name, dummies): (Name, Vec<Name>),
    body: &'a Expr,
) -> Fallible {
    let id = resolver.local(scope, &name)?;
    resolver.names[id].kind = Kind::StatementFunction { dummies, body };
    Ok(())
}

/// A name that only `public` or `private` mentions is a variable of the module.
fn declare_by_access(resolver: &mut Resolver, scope: ScopeId) {
    let module = &resolver.names[scope];
    if module.kind != ScopeKind::Module || module.provenance != Provenance::Source {
        return;
    }
    let is_new = |name: &String| {
        let is_identifier = !name.ends_with(')');
        is_identifier
            && module.get(name).is_none()
            && !module.reductions.contains_key(name)
            && !module.mappers.contains_key(name)
    };
    let listed = module.access.iter().filter(|(name, _)| is_new(name));
    let new: Vec<Name> = listed.map(|(text, (_, span))| Name { text: text.clone(), span: *span }).collect();
    for name in new {
        resolver.names.add(scope, &name, Kind::Variable);
    }
}

/// Only a dummy argument or a name with nothing but a type may yet prove to be a function. A module file says which do.
fn settle_data(resolver: &mut Resolver, scope: ScopeId) {
    let is_explicit = resolver.names[scope].provenance == Provenance::ModuleFile;
    for id in resolver.names[scope].entities.clone() {
        let entity = &mut resolver.names[id];
        let is_data = !(entity.attrs - Attrs::DUMMY - Attrs::OPTIONAL - Attrs::MODULE).is_empty();
        if matches!(entity.kind, Kind::Undecided) && (is_data || is_explicit) {
            entity.kind = Kind::Variable;
        }
    }
}
