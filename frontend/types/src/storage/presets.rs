//! Gives local variables the values that the flags ask for.

use crate::entities::Typer;
use crate::options::{Presets, RealPreset};
use fortile_names::{Provenance, ScopeId, ScopeKind};
use fortile_tree::constant::{Real, Text, integer_from_bits};
use fortile_tree::{Attrs, Class, Constant, Expr, ExprKind, Intrinsic, Stmt, StmtKind, SymbolId, Type};

/// `body`, after the statements that set the scope's variables on each entry. A saved one gets an initial value.
pub fn with_presets(typer: &mut Typer, scope: ScopeId, variables: &[SymbolId], mut body: Vec<Stmt>) -> Vec<Stmt> {
    let own = &typer.names[scope];
    if own.provenance == Provenance::Source && own.kind != ScopeKind::BlockData {
        let statements: Vec<Stmt> = variables.iter().filter_map(|&id| preset(typer, id)).collect();
        body.splice(..0, statements);
    }
    body
}

fn preset(typer: &mut Typer, id: SymbolId) -> Option<Stmt> {
    let symbol = &typer.program.symbols[id];
    let is_left = symbol.has(Attrs::DUMMY | Attrs::INDIRECT | Attrs::COMMON | Attrs::EQUIVALENCED | Attrs::MODULE)
        || !matches!(symbol.class, Class::Variable)
        || symbol.initial.is_some()
        || typer.in_data.contains(&id);
    let (ty, span) = (symbol.ty.filter(|_| !is_left)?, symbol.span);
    let value = value_of(typer.options.presets, ty)?;
    if symbol.has(Attrs::SAVE | Attrs::THREADPRIVATE) {
        let count = symbol.static_length().unwrap_or(0) as usize;
        let repeated = |bytes: &[u8]| Constant::Text(Text::from_bytes(&bytes.repeat(count), ty.kind()));
        typer.program.symbols[id].initial = Some(value.as_text().map_or(value.clone(), repeated));
        return None;
    }
    let variable = typer.program.whole_variable(id, span);
    let mut value = Expr::scalar(ExprKind::Constant(value), ty, span);
    if ty.is_character() {
        let length =
            Expr::scalar(ExprKind::Intrinsic(Intrinsic::Len, vec![Some(variable.clone()), None]), Type::INDEX, span);
        value = Expr::scalar(ExprKind::Intrinsic(Intrinsic::Repeat, vec![Some(value), Some(length)]), ty, span);
    }
    Some(StmtKind::Assign(variable, value).at(span))
}

fn value_of(presets: Presets, ty: Type) -> Option<Constant> {
    match ty {
        Type::Integer(kind) => presets.integer.map(|value| Constant::Integer(integer_from_bits(value as u128, kind))),
        Type::Real(kind) => presets.real.map(|preset| Constant::Real(real(preset, kind))),
        Type::Complex(kind) => presets.real.map(|preset| Constant::Complex(real(preset, kind), real(preset, kind))),
        Type::Logical(_) => presets.logical.map(Constant::Logical),
        Type::Character(kind) => presets.character.map(|byte| Constant::Text(Text::from_codes([byte.into()], kind))),
        _ => None,
    }
}

fn real(preset: RealPreset, kind: u8) -> Real {
    let (infinity, quiet_bit) = (Real::huge(kind).next_up().bits(), 1 << (Real::digits(kind) - 2));
    let bits = match preset {
        RealPreset::Zero => 0,
        RealPreset::Infinity => infinity,
        RealPreset::MinusInfinity => infinity | 1 << (8 * kind - 1),
        RealPreset::QuietNan => infinity | quiet_bit,
        RealPreset::SignallingNan => infinity | quiet_bit >> 1,
    };
    Real::from_bits(bits, kind)
}
