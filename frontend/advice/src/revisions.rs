//! What came with a later revision of the standard than the one that is asked for.

use crate::Subject;
use fortile_names::{Entity, Kind, Provenance, ScopeKind};
use fortile_source::{Diagnostic, Span};
use fortile_syntax::ast::{LoopKind, Stmt, StmtKind, TypeKeyword, UnitKind};
use fortile_tree::{self as tree, Attrs, ExprKind, Shape, Symbol};

/// The year of its revision, and its name.
type Feature = (u16, &'static str);

const INTRINSICS: [(u16, &str); 4] = [
    (
        2003,
        "command_argument_count extends_type_of get_command get_command_argument get_environment_variable is_iostat_end \
         is_iostat_eor move_alloc new_line same_type_as selected_char_kind",
    ),
    (
        2008,
        "acosh asinh atanh bessel_j0 bessel_j1 bessel_jn bessel_y0 bessel_y1 bessel_yn bge bgt ble blt dshiftl dshiftr erf \
         erfc erfc_scaled execute_command_line findloc gamma hypot iall iany image_index iparity is_contiguous lcobound \
         leadz log_gamma maskl maskr merge_bits norm2 num_images parity popcnt poppar shifta shiftl shiftr storage_size \
         this_image trailz ucobound",
    ),
    (2018, "co_broadcast co_max co_min co_reduce co_sum coshape out_of_range random_init rank reduce"),
    (
        2023,
        "acosd acospi asind asinpi atan2d atan2pi atand atanpi cosd cospi selected_logical_kind sind sinpi split tand \
         tanpi tokenize",
    ),
];

const ATTRIBUTES: [(Attrs, Feature); 5] = [
    (Attrs::VALUE, (2003, "'value'")),
    (Attrs::VOLATILE, (2003, "'volatile'")),
    (Attrs::PROTECTED, (2003, "'protected'")),
    (Attrs::BIND_C, (2003, "'bind(c)'")),
    (Attrs::CONTIGUOUS, (2008, "'contiguous'")),
];

fn of_statement(statement: &Stmt) -> Option<Feature> {
    Some(match &statement.kind {
        StmtKind::Associate(..) => (2003, "'associate'"),
        StmtKind::SelectType(_) => (2003, "'select type'"),
        StmtKind::Allocate(Some(_), _) => (2003, "a type in 'allocate'"),
        StmtKind::Block(..) => (2008, "'block'"),
        StmtKind::Critical(..) | StmtKind::Images(..) => (2008, "a statement for images"),
        StmtKind::Do(LoopKind::Concurrent { locality, .. }, _) if locality.is_empty() => (2008, "'do concurrent'"),
        StmtKind::Do(LoopKind::Concurrent { .. }, _) => (2018, "locality in 'do concurrent'"),
        StmtKind::Stop { quiet: Some(_), .. } => (2018, "'quiet='"),
        StmtKind::Stop { is_error: true, .. } => (2008, "'error stop'"),
        StmtKind::SelectRank(_) => (2018, "'select rank'"),
        _ => return None,
    })
}

fn of_entity(subject: &Subject, entity: &Entity, symbol: &Symbol) -> Vec<Feature> {
    let is_component = subject.names[entity.scope].kind == ScopeKind::DerivedType;
    let keyword = entity.declared.ty.map(|spec| spec.keyword);
    let is_handed_over = is_component || symbol.has(Attrs::DUMMY | Attrs::RESULT);
    let cases = [
        (keyword == Some(TypeKeyword::Class), (2003, "'class'")),
        (symbol.has(Attrs::BINDING), (2003, "a type-bound procedure")),
        (symbol.is_procedure() && symbol.has(Attrs::POINTER), (2003, "a procedure pointer")),
        (
            symbol.has(Attrs::ALLOCATABLE) && symbol.shape.rank() == 0 && !matches!(symbol.shape, Shape::AssumedRank),
            (2003, "an allocatable scalar"),
        ),
        (symbol.has(Attrs::ALLOCATABLE) && is_handed_over, (2003, "an allocatable component, argument or result")),
        (entity.declared.codimensions.is_some(), (2008, "a coarray")),
        (matches!(symbol.shape, Shape::AssumedRank), (2018, "an assumed rank")),
        (matches!(keyword, Some(TypeKeyword::TypeOf | TypeKeyword::ClassOf)), (2023, "'typeof' or 'classof'")),
    ];
    let attributes = ATTRIBUTES.map(|(attribute, feature)| (entity.has(attribute), feature));
    cases.into_iter().chain(attributes).filter(|case| case.0).map(|case| case.1).collect()
}

fn in_block(block: &[Stmt], found: &mut Vec<(Span, Feature)>) {
    for statement in block {
        found.extend(of_statement(statement).map(|feature| (statement.span, feature)));
        statement.kind.blocks().into_iter().for_each(|inner| in_block(inner, found));
    }
}

pub fn later_than(subject: &Subject, year: u16) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let scopes = subject.names.scopes().filter(|(_, scope)| scope.provenance == Provenance::Source);
    for unit in scopes.filter_map(|(_, scope)| scope.unit) {
        found.extend(
            (unit.heading.kind == UnitKind::Submodule).then_some((unit.heading.name.span, (2008, "a submodule"))),
        );
        in_block(&unit.body, &mut found);
    }
    for (_, entity, symbol) in subject.entities().filter(|(_, entity, _)| !matches!(entity.kind, Kind::Intrinsic)) {
        let span = entity.declared.ty.map_or(entity.span, |spec| spec.span);
        found.extend(of_entity(subject, entity, symbol).into_iter().map(|feature| (span, feature)));
    }
    for statement in subject.statements() {
        let opens_new = matches!(&statement.kind, tree::StmtKind::Io(io) if io.specifier("newunit").is_some());
        found.extend(opens_new.then_some((statement.span, (2008, "'newunit='"))));
        for whole in statement.expressions() {
            whole.walk(&mut |part| match part.kind {
                ExprKind::ComplexPart(..) => found.push((part.span, (2008, "'%re' or '%im'"))),
                ExprKind::Conditional(_) => found.push((part.span, (2023, "a conditional expression"))),
                _ => {}
            });
        }
    }
    let called = subject.names.intrinsic_calls.iter().filter_map(|name| {
        let (since, _) = INTRINSICS.iter().find(|(_, names)| names.split(' ').any(|known| known == name.text))?;
        Some((name.span, *since, format!("the intrinsic '{}'", name.text)))
    });
    let all = found.into_iter().map(|(span, (since, what))| (span, since, what.into())).chain(called);
    let later = all.filter(|(_, since, _)| *since > year);
    later.map(|(span, since, what)| Diagnostic::warning(span, format!("{what} needs Fortran {since}"))).collect()
}
