//! Context selectors: `metadirective`, `declare variant` and `dispatch`.

use super::*;
use crate::analyser::Analyser;
use fortile_source::{Fallible, fail, unsupported};
use fortile_syntax::ast::{self, Name};
use fortile_syntax::omp::{ItemValue, Trait};

const HOST_TRAITS: [&str; 6] = ["host", "cpu", "any", "x86_64", "x86", "sse2"];

/// A selector whose static traits hold.
struct Match {
    score: i64,
    condition: Option<Expr>,
}

impl Analyser<'_> {
    fn match_selector(&mut self, selector: &[Item]) -> Fallible<Option<Match>> {
        let mut found = Match { score: 1, condition: None };
        // Whether it holds on the host, and on the devices.
        let mut sides = [true; 2];
        let context: Vec<&str> = self.omp.enclosing.iter().map(|outer| outer.leaf.name()).collect();
        for item in selector {
            let ItemValue::Traits(set, traits) = &item.value else { unreachable!("the parser reads traits here") };
            let mut position = 0;
            for Trait { name, score, properties } in traits {
                found.score += score.as_ref().map_or(Ok(0), |score| self.constant_integer(score))?;
                let all_in = |known: &[&str]| {
                    properties.iter().all(|property| known.contains(&property.text.trim_matches(['"', '\''])))
                };
                let requires = |wanted: &str| self.program.requirements.iter().any(|known| known.0.name() == wanted);
                let (holds, weight) = match (set.as_str(), name.as_str()) {
                    ("construct", _) => match context[position..].iter().position(|leaf| leaf == name) {
                        Some(offset) => {
                            position += offset + 1;
                            (true, 1 << (position - 1).min(40))
                        }
                        None => (false, 0),
                    },
                    ("device" | "target_device", kind)
                        if let Some(rank) = ["kind", "arch", "isa"].iter().position(|&own| own == kind) =>
                    {
                        let (on_host, devices) = (all_in(&HOST_TRAITS), &self.options.device_traits);
                        let on_device = if devices.is_empty() { on_host } else { all_in(devices) };
                        if set == "device" {
                            sides = [sides[0] && on_host, sides[1] && on_device];
                        }
                        (set == "device" || on_device, 1 << rank << context.len().min(40))
                    }
                    ("target_device", "device_num") => (true, 0),
                    ("implementation", "vendor") => (all_in(&["llvm", "unknown"]), 0),
                    ("implementation", "requires") => (properties.iter().all(|property| requires(&property.text)), 0),
                    ("implementation", other) => (requires(other), 0),
                    ("user", "condition") => {
                        let Some(written) = properties.first().and_then(Item::expr) else {
                            return fail(item.span, "expected a condition");
                        };
                        let condition = self.condition(written)?;
                        let value = condition.as_constant().map(Constant::is_true);
                        found.condition = Some(condition).filter(|_| value.is_none());
                        (value.unwrap_or(true), 0)
                    }
                    _ => return fail(item.span, format!("'{name}' is not a trait of the set '{set}'")),
                };
                if !holds {
                    return Ok(None);
                }
                found.score += weight;
            }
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
        let mut candidates = Vec::new();
        for clause in &directive.clauses {
            let (found, variant) = match &clause.sections[..] {
                [selector, variant] => (self.match_selector(selector)?, variant.first()),
                other => (Some(Match { score: 0, condition: None }), other.first().and_then(|variant| variant.first())),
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
            if let Some(Item { value: ItemValue::Directive(variant), span, .. }) = variant {
                let own =
                    if variant.association() == Association::Standalone { &[] } else { std::mem::take(&mut rest) };
                block.push(self.executable_directive(variant, own)?.at(*span));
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

    pub(super) fn declare_variant(&mut self, directive: &Directive) -> Fallible {
        if let Some(clause) = directive.clauses.iter().find(|clause| clause.kind == ClauseKind::AppendArgs) {
            return unsupported(clause.span, "'append_args'");
        }
        let Some(selector) = directive.clauses.iter().find(|clause| clause.kind == ClauseKind::Match) else {
            return fail(directive.span, "this needs a 'match' clause");
        };
        let names = directive.argument.concat();
        let named_base = names
            .first()
            .filter(|_| names.len() > 1)
            .and_then(|base| self.specific_named(&Name { text: base.text.clone(), span: base.span }));
        let base = named_base.map_or_else(|| self.own_procedure(directive.span), Ok)?;
        let variant = Variant {
            name: names[names.len() - 1].clone(),
            selector: selector.sections.concat(),
            scope: self.scope.into_raw(),
        };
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
            let name = Name { text: name.text, span: name.span };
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
        let test = |kind: ClauseKind| construct.clause(kind).map(|clause| clause.values[0].clone());
        let mut branches = Vec::new();
        if let Some(condition) = test(ClauseKind::Novariants) {
            self.omp.variants_are_off = true;
            branches.push((Some(condition), self.block(body)));
            self.omp.variants_are_off = false;
        }
        if let Some(condition) = test(ClauseKind::Nocontext) {
            let own = self.omp.enclosing.pop();
            branches.push((Some(condition), self.block(body)));
            self.omp.enclosing.extend(own);
        }
        branches.push((None, self.block(body)));
        let clauses: Vec<Clause> =
            construct.clauses.iter().filter(|clause| clause.kind == ClauseKind::Depend).cloned().collect();
        let wait = (!clauses.is_empty())
            .then(|| Construct { clauses, ..Construct::new(Leaf::Taskwait, construct.span) }.at_own_span());
        Ok(StmtKind::Block(Vec::new(), wait.into_iter().chain([StmtKind::If(branches).at(construct.span)]).collect()))
    }
}
