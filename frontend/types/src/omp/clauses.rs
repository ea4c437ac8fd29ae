//! Checks the arguments of each clause.

use super::*;
use crate::analyser::Analyser;
use fortile_source::{Diagnostic, Fallible, fail, unsupported};
use fortile_syntax::ast::{self, Name};
use fortile_syntax::omp as written;

/// What follows a clause's modifiers.
#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Nothing,
    Keyword(&'static str),
    Condition,
    Integer,
    /// A constant integer, at least this large.
    Constant(i64),
    /// Whole variables and common blocks.
    Variables,
    /// Variables, elements, sections and components.
    Locators,
    Text,
}

const DEPENDENCES: &str = "in out inout mutexinoutset inoutset depobj";

/// The modifiers that may stand before a colon, and what comes after it.
fn form(kind: ClauseKind) -> (&'static str, Argument) {
    use {Argument::*, ClauseKind::*};
    match kind {
        Default => ("", Keyword("shared private firstprivate none")),
        ProcBind => ("", Keyword("primary master close spread")),
        Bind => ("", Keyword("teams parallel thread")),
        Order => ("reproducible unconstrained", Keyword("concurrent")),
        DeviceType => ("", Keyword("host nohost any")),
        At => ("", Keyword("compilation execution")),
        Severity => ("", Keyword("fatal warning")),
        Fail => ("", Keyword("seq_cst acquire relaxed")),
        AtomicDefaultMemOrder => ("", Keyword("seq_cst acq_rel relaxed")),
        Defaultmap => (
            "alloc to from tofrom firstprivate none default present",
            Keyword("scalar aggregate allocatable pointer all"),
        ),
        Final | Holds | Novariants | Nocontext | Indirect => ("", Condition),
        NumThreads | ThreadLimit | Priority | Filter | Allocator => ("", Integer),
        Grainsize | NumTasks => ("strict", Integer),
        Device => ("ancestor device_num", Integer),
        Collapse | Ordered | Safelen | Simdlen | Partial | Sizes | Align => ("", Constant(1)),
        Hint => ("", Constant(0)),
        Private | Firstprivate | Shared | Copyin | Copyprivate | Nontemporal | Uniform | Inclusive | Exclusive
        | IsDevicePtr | UseDevicePtr => ("", Variables),
        Lastprivate => ("conditional", Variables),
        Map => ("to from tofrom alloc release delete always close present", Locators),
        To | From => ("present", Locators),
        Depend => (DEPENDENCES, Locators),
        Affinity | HasDeviceAddr | UseDeviceAddr | Detach | Enter | Link => ("", Locators),
        Message => ("", Text),
        _ => ("", Nothing),
    }
}

pub(super) fn expression(item: &Item) -> Fallible<&ast::Expr> {
    item.expr().map_or_else(|| fail(item.span, "expected an expression"), Ok)
}

fn keyword(item: &Item, allowed: &str, clause: ClauseKind) -> Fallible<String> {
    if allowed.split(' ').any(|word| word == item.text) {
        return Ok(item.text.clone());
    }
    let choices = if allowed.is_empty() { "no modifier".into() } else { allowed.replace(' ', ", ") };
    Err(Diagnostic::error(
        item.span,
        format!("'{}' is not allowed here: '{}' takes {choices}", item.text, clause.name()),
    )
    .suggesting(&item.text, allowed.split(' ')))
}

impl Analyser<'_> {
    pub(super) fn clause(&mut self, source: &written::Clause, leaves: &[Leaf]) -> Fallible<Clause> {
        let (kind, span) = (source.kind, source.span);
        let mut clause = Clause::new(kind, span);
        let sections: Vec<&[Item]> = source.sections.iter().map(Vec::as_slice).collect();
        let is_doacross = kind == ClauseKind::Doacross || (kind == ClauseKind::Depend && leaves == [Leaf::Ordered]);
        match (kind, &sections[..]) {
            (ClauseKind::Ordered | ClauseKind::Partial | ClauseKind::Indirect, []) => {}
            (_, [[word], rest @ ..]) if is_doacross => {
                (clause.kind, clause.words) = (ClauseKind::Doacross, vec![keyword(word, "source sink", kind)?]);
                for item in rest.concat().iter().filter(|item| item.text != "omp_cur_iteration") {
                    if item.text.starts_with("omp_cur_iteration") {
                        return unsupported(item.span, "'omp_cur_iteration - 1'");
                    }
                    clause.values.push(self.index(expression(item)?)?);
                }
            }
            (ClauseKind::If, [name @ .., [condition]]) => {
                for name in name.concat() {
                    let named = leaves.iter().find(|leaf| {
                        leaf.clauses().contains(&kind) && leaf.name().replace(' ', "") == name.text.replace('_', "")
                    });
                    clause.words.push(
                        named
                            .map_or_else(
                                || fail(name.span, "this does not name a part of the directive that takes 'if'"),
                                Ok,
                            )?
                            .name()
                            .into(),
                    );
                }
                clause.values.push(self.condition(expression(condition)?)?);
            }
            (ClauseKind::Schedule | ClauseKind::DistSchedule, [modifiers @ .., [word, chunk @ ..]])
                if chunk.len() <= 1 =>
            {
                clause.words.push(keyword(
                    word,
                    if kind == ClauseKind::Schedule { "static dynamic guided auto runtime" } else { "static" },
                    kind,
                )?);
                for modifier in modifiers.concat() {
                    clause.words.push(keyword(&modifier, "monotonic nonmonotonic simd", kind)?);
                }
                if let [chunk] = chunk {
                    if clause.says("auto") || clause.says("runtime") {
                        return fail(chunk.span, "this kind of schedule takes no chunk size");
                    }
                    clause.values.push(self.positive(chunk)?);
                }
            }
            (ClauseKind::NumTeams, [_] | [_, _]) => {
                clause.values = sections.concat().iter().map(|bound| self.positive(bound)).collect::<Fallible<_>>()?
            }
            (ClauseKind::Defaultmap, [[behaviour]]) => {
                clause.words = vec![keyword(behaviour, form(kind).0, kind)?, "all".into()]
            }
            (ClauseKind::Update, [[word]]) if leaves == [Leaf::Depobj] => {
                clause.words.push(keyword(word, DEPENDENCES, kind)?)
            }
            (ClauseKind::Destroy, [list]) => clause.items = self.locators(list)?,
            (ClauseKind::Absent | ClauseKind::Contains, [list]) => {
                clause.words = list.iter().map(|item| item.text.clone()).collect()
            }
            (ClauseKind::UsesAllocators, [modifiers @ .., list]) => {
                self.uses_allocators(&mut clause, &modifiers.concat(), list)?
            }
            (
                ClauseKind::Reduction | ClauseKind::InReduction | ClauseKind::TaskReduction,
                [[modifiers @ .., operator], list],
            ) => {
                let allowed = if kind == ClauseKind::Reduction { "task inscan default" } else { "" };
                clause.words =
                    modifiers.iter().map(|modifier| keyword(modifier, allowed, kind)).collect::<Fallible<_>>()?;
                clause.items = self.locators(list)?;
                clause.reducers =
                    clause.items.iter().map(|item| self.reducer(operator, item)).collect::<Fallible<_>>()?;
            }
            (ClauseKind::Linear, [list, after @ ..]) => self.linear(&mut clause, list, &after.concat())?,
            (ClauseKind::Aligned, [list, alignment @ ..]) => {
                clause.items = self.variables(list)?;
                clause.values =
                    alignment.concat().iter().map(|item| self.at_least(item, 1)).collect::<Fallible<_>>()?;
            }
            (ClauseKind::Allocate, [modifiers @ .., list]) => {
                clause.items = self.locators(list)?;
                clause.values = vec![Expr::integer(0, Type::INDEX, span), Expr::integer(1, Type::INDEX, span)];
                for modifier in modifiers.concat() {
                    let written = expression(&modifier)?;
                    match written.as_call().map(|(name, args)| (name.text, args.first().and_then(ast::Arg::expr))) {
                        Some((name, Some(value))) if name == "align" || name == "allocator" => {
                            clause.values[usize::from(name == "align")] = self.index(value)?
                        }
                        _ => clause.values[0] = self.index(written)?,
                    }
                }
            }
            (_, []) if form(kind).1 == Argument::Nothing => {}
            (_, [modifiers @ .., last]) if form(kind).1 != Argument::Nothing && !last.is_empty() => {
                self.in_construct(|this| this.regular(&mut clause, &modifiers.concat(), last))?
            }
            _ => return fail(span, format!("the arguments of '{}' are missing or malformed", kind.name())),
        }
        Ok(clause)
    }

    fn regular(&mut self, clause: &mut Clause, modifiers: &[Item], last: &[Item]) -> Fallible {
        let ((allowed, argument), mut iterators, mut mapper) = (form(clause.kind), Vec::new(), None);
        for modifier in modifiers {
            match modifier.expr().and_then(ast::Expr::as_call) {
                Some((name, ranges)) if name.text == "iterator" && argument == Argument::Locators => {
                    for range in ranges {
                        iterators.push(self.iterator(range)?);
                    }
                    clause.words.push("iterator".into());
                }
                Some((name, _)) if name.text == "mapper" && argument == Argument::Locators => mapper = Some(modifier),
                _ => clause.words.push(keyword(modifier, allowed, clause.kind)?),
            }
        }
        match (argument, last) {
            (Argument::Variables, _) => clause.items = self.variables(last)?,
            (Argument::Locators, _) => {
                let (everything, listed): (Vec<Item>, Vec<Item>) =
                    last.iter().cloned().partition(|item| item.text == "omp_all_memory");
                clause.items = self.locators(&listed)?;
                let chosen = mapper.map(|modifier| self.chosen_mappers(modifier, &clause.items)).transpose()?;
                clause.mappers = [chosen.unwrap_or_default(), self.default_mappers()].concat();
                clause.words.extend(everything.into_iter().map(|item| item.text));
                if let Some(wrong) = clause.items.iter().find(|item| clause.says("depobj") && item.ty != Type::INDEX) {
                    return fail(wrong.span, "expected a variable of kind omp_depend_kind");
                }
                for control in iterators.into_iter().rev() {
                    let each = ExprKind::ImpliedDo(std::mem::take(&mut clause.items), Box::new(control));
                    clause.items.push(Expr { kind: each, ty: Type::Typeless, rank: 1, span: clause.span });
                }
            }
            (Argument::Constant(least), _) if last.len() == 1 || clause.kind == ClauseKind::Sizes => {
                clause.values = last.iter().map(|item| self.at_least(item, least)).collect::<Fallible<_>>()?;
            }
            (Argument::Keyword(words), [word]) => clause.words.push(keyword(word, words, clause.kind)?),
            (Argument::Condition, [value]) => clause.values.push(self.condition(expression(value)?)?),
            (Argument::Integer, [value])
                if matches!(
                    clause.kind,
                    ClauseKind::NumThreads | ClauseKind::ThreadLimit | ClauseKind::Grainsize | ClauseKind::NumTasks
                ) =>
            {
                clause.values.push(self.positive(value)?);
            }
            (Argument::Integer, [value]) => clause.values.push(self.index(expression(value)?)?),
            (Argument::Text, [value]) => {
                clause.values.push(self.scalar_of(expression(value)?, "character", |ty| ty == Type::Character)?)
            }
            _ => return fail(clause.span, format!("'{}' takes one argument", clause.kind.name())),
        }
        if clause.kind == ClauseKind::Depend
            && !clause.words.iter().any(|word| DEPENDENCES.split(' ').any(|known| known == word))
        {
            return fail(clause.span, format!("'depend' needs one of {}", DEPENDENCES.replace(' ', ", ")));
        }
        Ok(())
    }

    /// Declares the variable of `name = first:last[:step]`, with a kind that holds its bounds.
    fn iterator(&mut self, range: &ast::Arg) -> Fallible<LoopControl> {
        let (Some(name), ast::ArgValue::Range(Some(lower), Some(upper), step)) = (&range.keyword, &range.value) else {
            return fail(range.span, "expected 'name = first:last[:step]'");
        };
        let kind = self.integer(lower)?.ty.kind().max(self.integer(upper)?.ty.kind()).max(Type::INTEGER.kind());
        let control = ast::LoopControl {
            variable: name.clone(),
            lower: lower.clone(),
            upper: upper.clone(),
            step: step.as_deref().cloned(),
        };
        let variable = self.typed_variable(name, Type::Integer(kind))?;
        self.loop_control(&control, variable)
    }

    fn linear(&mut self, clause: &mut Clause, list: &[Item], after: &[Item]) -> Fallible {
        clause.values = vec![Expr::integer(1, Type::INDEX, clause.span)];
        for item in after {
            match expression(item)?.as_call() {
                _ if matches!(item.text.as_str(), "val" | "ref" | "uval") => clause.words.push(item.text.clone()),
                Some((name, [step])) if name.text == "step" && self.lookup("step").is_none() => {
                    clause.values[0] = self.index(type_specs::expression_of(step)?)?
                }
                _ => clause.values[0] = self.index(expression(item)?)?,
            }
        }
        match list.first().and_then(|first| first.expr()?.as_call()) {
            Some((modifier, names)) if matches!(modifier.text.as_str(), "val" | "ref" | "uval") => {
                clause.words.push(modifier.text);
                clause.items =
                    names.iter().map(|name| self.expr(type_specs::expression_of(name)?)).collect::<Fallible<_>>()?;
            }
            _ => clause.items = self.variables(list)?,
        }
        match clause.items.iter().find(|item| item.rank > 0 || !item.ty.is_integer()) {
            Some(wrong) if !clause.says("ref") => fail(wrong.span, "a linear variable is a scalar integer"),
            _ => Ok(()),
        }
    }

    fn positive(&mut self, item: &Item) -> Fallible<Expr> {
        let value = self.index(expression(item)?)?;
        if value.as_integer().is_some_and(|value| value < 1) {
            fail(item.span, "this must be positive")
        } else {
            Ok(value)
        }
    }

    fn at_least(&mut self, item: &Item, least: i64) -> Fallible<Expr> {
        match self.constant_integer(expression(item)?)? {
            value if (least..=i64::from(i32::MAX)).contains(&value) => Ok(Expr::integer(value, Type::INDEX, item.span)),
            _ => fail(item.span, format!("this must lie between {least} and {}", i32::MAX)),
        }
    }

    pub(super) fn variables(&mut self, list: &[Item]) -> Fallible<Vec<Expr>> {
        let items = self.locators(list)?;
        match items.iter().find(|item| item.as_symbol().is_none()) {
            Some(part) => fail(part.span, "expected a whole variable, and not a part of one"),
            None => Ok(items),
        }
    }

    pub(super) fn locators(&mut self, list: &[Item]) -> Fallible<Vec<Expr>> {
        let mut items = Vec::new();
        for item in list {
            if item.text.starts_with('/') {
                let block = self.lookup(&item.text).map(|id| self.symbol(id).class.clone());
                let Some(Class::Common(members)) = block else {
                    return fail(item.span, format!("there is no common block {} here", item.text));
                };
                for member in members {
                    self.variable(&Name { text: self.symbol(member).name.clone(), span: item.span }).ok();
                    items.push(self.symbol_expr(member, item.span));
                }
                continue;
            }
            let found = self.expr(expression(item)?)?;
            let is_plain_procedure = found.ty == Type::Procedure
                && !self.program.entity(&found).is_some_and(|symbol| symbol.has(Attrs::POINTER | Attrs::DUMMY));
            if !self.program.is_variable(&found) || is_plain_procedure {
                // A named constant is shared, and may be listed as such.
                if expression(item)?.as_name().is_some() && !is_plain_procedure {
                    continue;
                }
                return fail(item.span, "expected a variable");
            }
            items.push(found);
        }
        Ok(items)
    }
}
