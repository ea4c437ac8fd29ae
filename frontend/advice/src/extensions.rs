//! What no standard has, and what the standards have deleted.

use crate::Subject;
use fortile_names::{Kind, Provenance};
use fortile_source::{Diagnostic, Span};
use fortile_syntax::ast::TypeKeyword;
use fortile_tree::{ExprKind, Intrinsic, StmtKind};

const INTRINSICS: &str = "abort algama and cdabs cdcos cdexp cdlog cdsin cdsqrt chdir complex dacosh dasinh datanh \
    dcmplx dconjg dcosd derf derfc dfloat dgamma dimag dlgama dreal dsind dtand etime exit flush free fseek ftell \
    getarg getcwd getenv getpid hostnm iargc imag imagpart int2 int8 irand isnan lgamma lnblnk loc lshift malloc or \
    rand realpart rename rshift second sizeof sleep srand system time unlink xor zabs zcos zexp zlog zsin zsqrt";

pub fn all(subject: &Subject) -> Vec<Diagnostic> {
    let (names, mut found) = (subject.names, Vec::<(Span, String)>::new());
    let is_own = |scope: fortile_names::ScopeId| names[scope].provenance == Provenance::Source;
    for (_, entity) in names.entities().filter(|(_, entity)| is_own(entity.scope) && entity.origin().is_none()) {
        let ty = entity.declared.ty.and_then(|spec| {
            Some((
                spec.span,
                match spec.keyword {
                    TypeKeyword::Byte => "'byte'",
                    TypeKeyword::DoubleComplex => "'double complex'",
                    keyword if spec.star.is_some() && keyword != TypeKeyword::Character => "a size after '*'",
                    _ => return None,
                },
            ))
        });
        let is_declared = !matches!(entity.kind, Kind::Intrinsic);
        let own = [
            (entity.declared.is_cray_pointer, "a Cray pointer"),
            (is_declared && entity.name.contains('$'), "'$' in a name"),
        ];
        let own = own.into_iter().filter(|case| case.0).map(|case| (entity.span, case.1));
        found.extend(own.chain(ty).map(|(span, what)| (span, what.into())));
    }
    let called = names.intrinsic_calls.iter().filter(|name| INTRINSICS.split(' ').any(|known| known == name.text));
    found.extend(called.map(|name| (name.span, format!("the intrinsic '{}'", name.text))));
    found.extend(names.holleriths.iter().map(|&span| (span, "a Hollerith constant".into())));
    for statement in subject.statements() {
        match &statement.kind {
            StmtKind::Intrinsic(Intrinsic::Pause, _) => found.push((statement.span, "'pause'".into())),
            StmtKind::Do(control, _) if subject.program.real_loops.contains_key(&control.variable) => {
                found.push((statement.span, "a real loop variable".into()))
            }
            _ => {}
        }
        for expression in statement.expressions() {
            expression.walk(&mut |part| {
                found.extend(
                    matches!(part.kind, ExprKind::Intrinsic(Intrinsic::PercentVal, _))
                        .then(|| (part.span, "'%val'".into())),
                )
            });
        }
    }
    found.into_iter().map(|(span, what)| Diagnostic::warning(span, format!("{what} is not standard Fortran"))).collect()
}
