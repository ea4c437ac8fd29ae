//! Context selectors, and the variants of procedures that they choose.

use crate::expressions::Expressions;
use fortile_names::{ScopeId, ScopeKind};
use fortile_openmp::{ClauseKind, Leaf, Pending};
use fortile_source::{Fallible, fail, unsupported};
use fortile_syntax::ast::Name;
use fortile_syntax::omp::{Details, DeviceSet, Directive, Trait, TraitKind};
use fortile_tree::{Call, Constant, Expr, ExprKind, Intrinsic, Operator, Type};

const VENDORS: [&str; 2] = ["llvm", "unknown"];
const HOST_TRAITS: [&str; 6] = ["host", "cpu", "any", "x86_64", "x86", "sse2"];

/// A selector whose static traits hold.
pub(super) struct Match {
    pub score: i64,
    pub condition: Option<Expr>,
}

/// A `declare variant`, with the scope in which its names have their meanings.
#[derive(Clone)]
pub(super) struct Variant {
    name: Name,
    selector: Vec<Trait>,
    scope: ScopeId,
}

fn all_in(properties: &[String], known: &[&str]) -> bool {
    properties.iter().all(|property| known.contains(&property.as_str()))
}

impl Expressions<'_, '_> {
    pub(super) fn match_selector(&mut self, selector: &[Trait]) -> Fallible<Option<Match>> {
        let mut found = Match { score: 1, condition: None };
        // Whether it holds on the host, and on the devices.
        let mut sides = [true; 2];
        let (context, mut position) = (self.constructs.clone(), 0);
        for Trait { kind, score, .. } in selector {
            found.score += score.as_ref().map_or(Ok(0), |score| self.constant_integer(score))?;
            let (holds, weight) = match kind {
                TraitKind::Construct(leaf) => match context[position..].iter().position(|outer| outer == leaf) {
                    Some(offset) => {
                        position += offset + 1;
                        (true, 1 << (position - 1).min(40))
                    }
                    None => (false, 0),
                },
                TraitKind::Device(set, which, properties) => {
                    let (on_host, devices) = (all_in(properties, &HOST_TRAITS), &self.typer.options.device_traits);
                    let on_device = if devices.is_empty() { on_host } else { all_in(properties, devices) };
                    if *set == DeviceSet::Device {
                        sides = [sides[0] && on_host, sides[1] && on_device];
                    }
                    (*set == DeviceSet::Device || on_device, 1 << (*which as u32) << context.len().min(40))
                }
                TraitKind::DeviceNumber(_) => (true, 0),
                TraitKind::Vendor(vendors) => (all_in(vendors, &VENDORS), 0),
                TraitKind::Requires(wanted) => {
                    (wanted.iter().all(|kind| self.program().requirements.iter().any(|known| known.0 == *kind)), 0)
                }
                TraitKind::Condition(written) => {
                    let condition = self.condition(written)?;
                    let value = condition.as_constant().map(Constant::is_true);
                    found.condition = Some(condition).filter(|_| value.is_none());
                    (value.unwrap_or(true), 0)
                }
                TraitKind::Foreign => (false, 0),
            };
            if !holds {
                return Ok(None);
            }
            found.score += weight;
        }
        if sides[0] != sides[1] {
            let logical = |kind: ExprKind| Expr::scalar(kind, Type::LOGICAL, selector[0].span);
            let is_on_host = logical(ExprKind::IsOnHost);
            let side =
                if sides[0] { is_on_host } else { logical(ExprKind::Unary(Operator::Not, Box::new(is_on_host))) };
            let both = |given: Expr| logical(ExprKind::Binary(Operator::And, Box::new(side.clone()), Box::new(given)));
            found.condition = Some(found.condition.map_or(side.clone(), both));
        }
        Ok(Some(found).filter(|_| sides.contains(&true)))
    }

    pub(super) fn declare_variant(&mut self, directive: &Directive, base: Option<&Name>, name: &Name) -> Fallible {
        let mut clauses = Pending::new(Leaf::DeclareVariant, &directive.clauses);
        let selectors = clauses.take_with(|clause| match &clause.details {
            Details::Match(selector) => Some(selector.clone()),
            _ => None,
        });
        // `dispatch` runs on the host, where a pointer needs no adjusting.
        clauses.take(ClauseKind::AdjustArgs);
        clauses.finish()?;
        let named_base = base.map(|base| self.specific_named(base)).transpose()?.flatten();
        let base = named_base.map_or_else(|| self.own_procedure(directive.span), Ok)?;
        let variant = Variant { name: name.clone(), selector: selectors.concat(), scope: self.scope };
        self.typer.omp.variants.entry(base).or_default().push(variant);
        Ok(())
    }

    /// Redirects a call to the variant that fits the context best.
    pub(crate) fn with_variant(&mut self, mut call: Call) -> Fallible<Call> {
        let base = call.callee.as_symbol().filter(|_| self.calls_variants);
        let mut candidates = Vec::new();
        for Variant { name, selector, scope } in
            base.and_then(|base| self.typer.omp.variants.get(&base)).cloned().unwrap_or_default()
        {
            let mut inside = Expressions { constructs: self.constructs.clone(), ..self.typer.within(scope) };
            let Some(found) = inside.match_selector(&selector)? else { continue };
            let is_local = |part: &Expr| {
                part.as_symbol()
                    .is_some_and(|id| inside.declares(id) && inside.names()[scope].kind != ScopeKind::Module)
            };
            if let Some(condition) = found.condition.as_ref().filter(|condition| condition.any(is_local)) {
                return unsupported(
                    condition.span,
                    "a condition of 'declare variant' that uses the procedure's own variables",
                );
            }

            let Some(variant) = inside.specific_named(&name)?.or(self.specific_named(&name)?) else {
                return fail(name.span, format!("'{}' is not a known procedure", name.text));
            };
            candidates.push((found, self.procedure_expr(variant, call.callee.span)));
        }
        candidates.sort_by_key(|candidate| -candidate.0.score);
        for (found, variant) in candidates.into_iter().rev() {
            call.callee.kind = match found.condition {
                Some(condition) => {
                    ExprKind::Intrinsic(Intrinsic::Merge, [variant, call.callee.clone(), condition].map(Some).into())
                }
                None => variant.kind,
            };
        }
        Ok(call)
    }
}
