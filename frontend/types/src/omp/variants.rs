//! Context selectors: `metadirective`, `declare variant` and `dispatch`.

use crate::analyser::Analyser;
use crate::scope;
use fortile_openmp::{Association, ClauseKind, Leaf, Pending};
use fortile_source::{Fallible, fail, unsupported};
use fortile_syntax::ast::{self, Name};
use fortile_syntax::omp::{Details, DeviceSet, Directive, Trait, TraitKind};
use fortile_tree::omp::{Clause, Construct, Variant};
use fortile_tree::{Call, Constant, Expr, ExprKind, Intrinsic, Operator, StmtKind, Type};

const VENDORS: [&str; 2] = ["llvm", "unknown"];
const HOST_TRAITS: [&str; 6] = ["host", "cpu", "any", "x86_64", "x86", "sse2"];

/// A selector whose static traits hold.
struct Match {
    score: i64,
    condition: Option<Expr>,
}

fn all_in(properties: &[String], known: &[&str]) -> bool {
    properties.iter().all(|property| known.contains(&property.as_str()))
}

impl Analyser<'_> {
    fn match_selector(&mut self, selector: &[Trait]) -> Fallible<Option<Match>> {
        let mut found = Match { score: 1, condition: None };
        // Whether it holds on the host, and on the devices.
        let mut sides = [true; 2];
        let (context, mut position) = (self.omp.enclosing.clone(), 0);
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
                    let (on_host, devices) = (all_in(properties, &HOST_TRAITS), &self.options.device_traits);
                    let on_device = if devices.is_empty() { on_host } else { all_in(properties, devices) };
                    if *set == DeviceSet::Device {
                        sides = [sides[0] && on_host, sides[1] && on_device];
                    }
                    (*set == DeviceSet::Device || on_device, 1 << (*which as u32) << context.len().min(40))
                }
                TraitKind::DeviceNumber(_) => (true, 0),
                TraitKind::Vendor(vendors) => (all_in(vendors, &VENDORS), 0),
                TraitKind::Requires(wanted) => {
                    (wanted.iter().all(|kind| self.program.requirements.iter().any(|known| known.0 == *kind)), 0)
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

    pub(super) fn metadirective(&mut self, directive: &Directive, body: &[ast::Stmt]) -> Fallible<StmtKind> {
        self.check_clause_list(directive)?;
        let (mut candidates, mut clauses) = (Vec::new(), Pending::new(directive.leaves[0], &directive.clauses));
        let choices = clauses.take_with(|clause| match &clause.details {
            Details::Choice { selector, variant } => Some((selector, variant.as_deref())),
            _ => None,
        });
        clauses.finish()?;
        for (selector, variant) in choices {
            let found = if selector.is_empty() {
                Some(Match { score: 0, condition: None })
            } else {
                self.match_selector(selector)?
            };
            candidates.extend(found.map(|found| (found, variant)));
        }
        candidates.push((Match { score: -1, condition: None }, None));
        candidates.sort_by_key(|candidate| -candidate.0.score);
        let mut branches = Vec::new();
        for (Match { condition, .. }, variant) in candidates {
            let is_last = condition.is_none();
            let mut block = Vec::new();
            let mut rest = body;
            if let Some(variant) = variant {
                let own =
                    if variant.association() == Association::Standalone { &[] } else { std::mem::take(&mut rest) };
                block.push(self.executable_directive(variant, own)?.at(variant.span));
            }
            block.extend(self.block(rest));
            branches.push((condition, block));
            if is_last {
                break;
            }
        }
        Ok(match &mut branches[..] {
            [(_, only)] if only.len() == 1 => only.remove(0).kind,
            _ => StmtKind::If(branches),
        })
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
        let named_base = base.and_then(|base| self.specific_named(base));
        let base = named_base.map_or_else(|| self.own_procedure(directive.span), Ok)?;
        let variant = Variant { name: name.clone(), selector: selectors.concat(), scope: self.scope.into_raw() };
        self.symbol_mut(base).variants.push(variant);
        Ok(())
    }

    /// Redirects a call to the variant that fits the context best.
    pub(crate) fn with_variant(&mut self, mut call: Call) -> Fallible<Call> {
        let variants = call
            .callee
            .as_symbol()
            .filter(|_| !self.omp.variants_are_off)
            .map(|base| self.symbol(base).variants.clone());
        let mut candidates = Vec::new();
        for Variant { name, selector, scope } in variants.unwrap_or_default() {
            let scope = la_arena::Idx::from_raw(scope);
            let Some(found) = self.within(scope, |this| this.match_selector(&selector))? else { continue };
            let is_local = |part: &Expr| {
                part.as_symbol()
                    .is_some_and(|id| self.owners[&id] == scope && self.scopes[scope].kind != scope::ScopeKind::Module)
            };
            if let Some(condition) = found.condition.as_ref().filter(|condition| condition.any(is_local)) {
                return unsupported(
                    condition.span,
                    "a condition of 'declare variant' that uses the procedure's own variables",
                );
            }

            let Some(variant) = self.within(scope, |this| this.specific_named(&name)).or(self.specific_named(&name))
            else {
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

    pub(super) fn dispatch(&mut self, construct: &Construct, body: &[ast::Stmt]) -> Fallible<StmtKind> {
        let mut clauses = Pending::new(construct.leaf, &construct.clauses);
        let dependences: Vec<Clause> = clauses.take(ClauseKind::Depend).into_iter().cloned().collect();
        // The call is made at once, on the host, with its arguments as they are.
        clauses.take_any(&[ClauseKind::Device, ClauseKind::IsDevicePtr, ClauseKind::Nowait]);
        let mut test = |kind: ClauseKind| clauses.take_one(kind)?.terms.value().cloned();
        let (without_variants, without_context) = (test(ClauseKind::Novariants), test(ClauseKind::Nocontext));
        clauses.finish()?;
        let mut branches = Vec::new();
        if let Some(condition) = without_variants {
            self.omp.variants_are_off = true;
            branches.push((Some(condition), self.block(body)));
            self.omp.variants_are_off = false;
        }
        if let Some(condition) = without_context {
            let own = self.omp.enclosing.pop();
            branches.push((Some(condition), self.block(body)));
            self.omp.enclosing.extend(own);
        }
        branches.push((None, self.block(body)));
        let mut block = Vec::new();
        if !dependences.is_empty() {
            block.push(
                Construct { clauses: dependences, ..Construct::new(Leaf::Taskwait, construct.span) }.at_own_span(),
            );
        }
        block.push(StmtKind::If(branches).at(construct.span));
        Ok(StmtKind::Block(Vec::new(), block))
    }
}
