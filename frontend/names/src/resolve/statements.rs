//! Follows the names in statements, and opens the scopes of constructs.

use super::references::Walker;
use super::{associations, directives, specification, units};
use crate::entity::Kind;
use crate::intrinsics::{IMAGES_MODULE, Usage};
use crate::scope::ScopeKind;
use fortile_source::Diagnostic;
use fortile_syntax::ast::{
    Arg, BlockNumber, Declaration, Expr, ExprKind, Guard, IndexHeader, Locality, LoopKind, Name, Stmt, StmtKind,
};
use fortile_tree::Attrs;

pub(super) fn block<'a>(walker: &mut Walker<'_, 'a, '_>, statements: &'a [Stmt]) {
    statements.iter().for_each(|one| statement(walker, &one.kind));
}

pub(super) fn statement<'a>(walker: &mut Walker<'_, 'a, '_>, kind: &'a StmtKind) {
    match kind {
        StmtKind::Declaration(inner) => declaration(walker, inner),
        StmtKind::Assign(target, value) => {
            assigned(walker, target);
            walker.expr(value);
        }
        StmtKind::PointerAssign(pointer, target) => {
            assigned(walker, pointer);
            walker.pointer_target(target);
        }
        StmtKind::Call(written) => call(walker, written),
        StmtKind::If(branches) | StmtKind::Where(branches) => {
            for (condition, body) in branches {
                condition.iter().for_each(|condition| walker.expr(condition));
                block(walker, body);
            }
        }
        StmtKind::Forall(header, body) => indexed(walker, header, |walker| block(walker, body)),
        StmtKind::Do(kind, body) => do_construct(walker, kind, body),
        StmtKind::Select(selector, cases) => {
            walker.expr(selector);
            for (values, body) in cases {
                values.iter().flatten().for_each(|value| walker.arg(value));
                block(walker, body);
            }
        }
        StmtKind::Associate(associations, body) => {
            associations.iter().for_each(|(_, selector)| walker.expr(selector));
            walker.binding_names(associations.iter().map(|(name, _)| name), |walker| block(walker, body));
        }
        StmtKind::SelectType(selection) | StmtKind::SelectRank(selection) => {
            walker.expr(&selection.selector);
            for (guard, body) in &selection.cases {
                match guard {
                    Guard::TypeIs(spec) | Guard::ClassIs(spec) => walker.type_spec(spec),
                    Guard::Rank(rank) => walker.arg(rank),
                    Guard::Default(_) => {}
                }
                walker.binding_names([&selection.name], |walker| block(walker, body));
            }
        }
        StmtKind::Critical(args, body) => {
            image_control(walker, args);
            block(walker, body);
        }
        StmtKind::Block(number, body) => block_construct(walker, *number, body),
        StmtKind::ComputedGoto(_, value) | StmtKind::ArithmeticIf(value, _) => walker.expr(value),
        StmtKind::AssignLabel(_, variable) | StmtKind::AssignedGoto(variable, _) => walker.data(variable),
        StmtKind::Pause(value) | StmtKind::Return(value) => value.iter().for_each(|value| walker.expr(value)),
        StmtKind::Stop { code, quiet, .. } => code.iter().chain(quiet).for_each(|value| walker.expr(value)),
        StmtKind::Allocate(spec, args) => {
            spec.iter().for_each(|spec| walker.type_spec(spec));
            args.iter().for_each(|arg| walker.arg(arg));
        }
        StmtKind::Deallocate(args) | StmtKind::Nullify(args) => args.iter().for_each(|arg| walker.arg(arg)),
        StmtKind::Images(_, args) => image_control(walker, args),
        StmtKind::Io(_, control, items) => {
            control.iter().for_each(|arg| walker.arg(arg));
            items.iter().for_each(|item| io_item(walker, item));
        }
        StmtKind::Omp(directive, body) => {
            directives::refer(walker, directive);
            block(walker, body);
        }
        StmtKind::Format(_)
        | StmtKind::Continue
        | StmtKind::Exit(_)
        | StmtKind::Cycle(_)
        | StmtKind::Goto(_)
        | StmtKind::Entry(_) => {}
    }
}

/// The other declarations are followed from the entities that they declare.
pub(super) fn declaration<'a>(walker: &mut Walker<'_, 'a, '_>, declaration: &'a Declaration) {
    match declaration {
        Declaration::Data(sets) => {
            for (objects, values) in sets {
                for object in objects {
                    walker.expr(object);
                    save_initialised(walker, object);
                }
                walker.data_values(values);
            }
        }
        Declaration::Directive(directive) => directives::refer(walker, directive),
        _ => {}
    }
}

fn save_initialised(walker: &mut Walker, object: &Expr) {
    if let ExprKind::ImpliedDo(items, _) = &object.kind {
        return items.iter().for_each(|item| save_initialised(walker, item));
    }
    let names = &mut walker.resolver.names;
    if let Some(id) = object.root_name().and_then(|name| names.lookup(walker.scope, &name))
        && matches!(names[id].kind, Kind::Variable)
        && !names[id].has(Attrs::DUMMY | Attrs::RESULT)
    {
        names[id].attrs |= Attrs::SAVE;
    }
}

/// Only a function with an explicit interface can give a pointer to assign to, so any other name must be an array's.
fn assigned(walker: &mut Walker, target: &Expr) {
    let names = &walker.resolver.names;
    if let Some((name, _)) = target.as_call().filter(|(_, args)| !Arg::is_substring_range(args))
        && names
            .lookup(walker.scope, &name.text)
            .is_none_or(|id| matches!(names[names.ultimate(id)].kind, Kind::Undecided))
    {
        let error = Diagnostic::error(name.span, format!("'{}' is not a declared array", name.text));
        return walker.resolver.diagnostics.push(error.suggesting(&name.text, names.visible_names(walker.scope)));
    }
    walker.expr(target);
}

fn image_control(walker: &mut Walker, args: &[Arg]) {
    args.iter().for_each(|arg| walker.arg(arg));
    if let Some(first) = args.first() {
        let user = Name { text: String::new(), span: first.span };
        let outcome = associations::need_module(walker.resolver, IMAGES_MODULE, &user);
        walker.resolver.recover(outcome);
    }
}

fn call(walker: &mut Walker, written: &Expr) {
    let (head, args) = written.split_arguments();
    match head.as_name() {
        Some(name) => walker.procedure(&name, Usage::Subroutine),
        None => walker.expr(head),
    }
    args.iter().for_each(|arg| walker.arg(arg));
}

/// Here the variable of an implied do is an ordinary one.
fn io_item(walker: &mut Walker, item: &Expr) {
    let ExprKind::ImpliedDo(items, control) = &item.kind else { return walker.expr(item) };
    walker.data(&control.variable);
    walker.bounds(control);
    items.iter().for_each(|item| io_item(walker, item));
}

fn do_construct<'a>(walker: &mut Walker<'_, 'a, '_>, kind: &LoopKind, body: &'a [Stmt]) {
    match kind {
        LoopKind::Forever => {}
        LoopKind::While(condition) => walker.expr(condition),
        LoopKind::Counted(control) => {
            walker.data(&control.variable);
            walker.bounds(control);
        }
        LoopKind::Concurrent { header, locality } => {
            return indexed(walker, header, |walker| {
                locality.iter().flat_map(Locality::variables).for_each(|name| walker.data(name));
                let own: Vec<&Name> = locality.iter().flat_map(Locality::own_variables).collect();
                walker.binding_names(own, |walker| block(walker, body));
            });
        }
    }
    block(walker, body);
}

fn indexed<'r, 'a, 'l>(
    walker: &mut Walker<'r, 'a, 'l>,
    header: &IndexHeader,
    body: impl FnOnce(&mut Walker<'r, 'a, 'l>),
) {
    header.ty.iter().for_each(|spec| walker.type_spec(spec));
    walker.binding_names(header.indices.iter().map(|control| &control.variable), |walker| {
        header.indices.iter().for_each(|control| walker.bounds(control));
        header.mask.iter().for_each(|mask| walker.expr(mask));
        body(walker);
    });
}

fn block_construct<'a>(walker: &mut Walker<'_, 'a, '_>, number: BlockNumber, body: &'a [Stmt]) {
    let resolver = &mut *walker.resolver;
    let scope = resolver.names.add_scope(ScopeKind::Block, walker.scope);
    resolver.names.blocks.insert((walker.scope, number), scope);
    specification::declare(resolver, scope, body);
    Walker::new(resolver, scope).whole_scope(body);
    units::settle(resolver, scope);
}
