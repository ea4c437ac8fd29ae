//! The grammar of each clause's arguments.

use super::selectors::selector;
use super::words::{among, applied, commas, is, item, items, name, names, not_allowed, whole_leaf};
use super::{Clause, Details, Item, MapperIdentifier, ReductionIdentifier, parse};
use crate::ast::{ArgValue, Expr, LoopControl, Operator, Stmt, StmtKind};
use crate::classify::{Context, Line, statement};
use crate::cursor::Cursor;
use fortile_openmp::{
    Category, ClauseKind, Dependence, DependenceType, Doacross, Keyword, Leaf, LinearModifier, List, MapModifier,
    Mapping, MemoryOrder, Monotonicity, Motion, Placement, ReductionModifier, Schedule, ScheduleKind, Terms,
};
use fortile_source::{Fallible, Span, fail, unsupported};

/// One clause, or for `uses_allocators` one for each allocator.
pub fn clauses(leaves: &[Leaf], kind: ClauseKind, inside: Option<Cursor>, span: Span) -> Fallible<Vec<Clause>> {
    let Some(inside) = inside else {
        let terms = without_arguments(leaves[0], kind).map_or_else(|| malformed(kind, span), Ok)?;
        return Ok(vec![Clause::new(terms, Vec::new(), span)]);
    };
    let mut reader = Reader::new(leaves, kind, inside, span);
    if kind == ClauseKind::UsesAllocators {
        return reader.uses_allocators();
    }
    let terms = reader.terms()?;
    Ok(vec![reader.finish(terms)])
}

/// The `reduce` of `do concurrent`, which is written as OpenMP's `reduction`.
pub fn reduction(inside: Cursor, span: Span) -> Fallible<Clause> {
    let mut reader = Reader::new(&[Leaf::Do], ClauseKind::Reduction, inside, span);
    let terms = reader.terms()?;
    Ok(reader.finish(terms))
}

fn malformed<T>(kind: ClauseKind, span: Span) -> Fallible<T> {
    fail(span, format!("the arguments of '{}' are missing or malformed", kind.name()))
}

fn without_arguments(leaf: Leaf, kind: ClauseKind) -> Option<Terms<Expr>> {
    use ClauseKind::*;
    match kind {
        Ordered => Some(Terms::Ordered(None)),
        Partial => Some(Terms::Partial(None)),
        Indirect => Some(Terms::Indirect(None)),
        Update if leaf != Leaf::Depobj => Some(Terms::Update(None)),
        Destroy => Some(Terms::Destroy),
        AppendArgs | Initializer | Match | When | Otherwise => None,
        _ => Terms::plain(kind).filter(|_| kind.list_on(leaf) == List::None),
    }
}

struct Reader<'a> {
    leaves: &'a [Leaf],
    kind: ClauseKind,
    span: Span,
    inside: Cursor<'a>,
    /// The parts before the last colon that are not read yet.
    modifiers: Vec<Cursor<'a>>,
    /// What follows it.
    last: Cursor<'a>,
    items: Vec<Item>,
    details: Details,
}

impl<'a> Reader<'a> {
    fn new(leaves: &'a [Leaf], kind: ClauseKind, inside: Cursor<'a>, span: Span) -> Self {
        let mut sections = inside.split(":");
        let last = sections.pop().unwrap_or(inside);
        let modifiers = sections.into_iter().flat_map(commas).collect();
        Reader { leaves, kind, span, inside, modifiers, last, items: Vec::new(), details: Details::None }
    }

    fn finish(self, terms: Terms<Expr>) -> Clause {
        Clause { kind: self.kind, terms, items: self.items, details: self.details, span: self.span }
    }

    fn terms(&mut self) -> Fallible<Terms<Expr>> {
        use ClauseKind::*;
        let is_metadirective = matches!(self.leaves[0], Leaf::Metadirective | Leaf::BeginMetadirective);
        Ok(match self.kind {
            Absent => Terms::Absent(self.directive_names()?),
            AdjustArgs => Terms::AdjustArgs(self.listing(Self::needed_modifier)?),
            Affinity => self.locators(|this| this.no_modifier().map(|()| Terms::Affinity))?,
            Aligned => self.aligned()?,
            Allocate => Terms::Allocate(self.listing(Self::placement)?),
            AppendArgs => Terms::AppendArgs,
            At => Terms::At(self.only_keyword(Keyword::ALL)?),
            AtomicDefaultMemOrder => Terms::AtomicDefaultMemOrder(self.only_keyword(Keyword::ALL)?),
            Bind => Terms::Bind(self.only_keyword(Keyword::ALL)?),
            Contains => Terms::Contains(self.directive_names()?),
            Default | Otherwise if is_metadirective || self.kind == Otherwise => {
                self.details = Details::Choice { selector: Vec::new(), variant: variant(self.inside)? };
                Terms::Otherwise
            }
            Default => Terms::Default(self.only_keyword(Keyword::ALL)?),
            Defaultmap if self.modifiers.is_empty() => Terms::Defaultmap(self.keyword(Keyword::ALL)?, Category::All),
            Defaultmap => Terms::Defaultmap(self.needed_modifier()?, self.keyword(Keyword::ALL)?),
            Depend if self.leaves != [Leaf::Ordered] => Terms::Depend(self.dependence()?),
            Depend | Doacross => Terms::Doacross(self.doacross()?),
            Device => Terms::Device(self.modifier()?, self.value()?),
            DeviceType => Terms::DeviceType(self.only_keyword(Keyword::ALL)?),
            DistSchedule => self
                .no_modifier()
                .and(self.kind_and_chunk(&[ScheduleKind::Static]))
                .map(|given| Terms::DistSchedule(given.1))?,
            Fail => {
                Terms::Fail(self.only_keyword(&[MemoryOrder::SeqCst, MemoryOrder::Acquire, MemoryOrder::Relaxed])?)
            }
            From => Terms::From(self.locators(Self::motion)?),
            Grainsize => Terms::Grainsize(self.modifier()?, self.value()?),
            If => Terms::If(self.named_leaf()?, self.value()?),
            InReduction => self.reducing(Self::no_modifier).map(|()| Terms::InReduction)?,
            Indirect => Terms::Indirect(Some(self.only_value()?)),
            Initializer => {
                self.details = Details::Initialiser(Box::new(statement_without_call(self.inside)?));
                Terms::Initializer
            }
            Lastprivate => Terms::Lastprivate(self.listing(Self::modifier)?),
            Linear => self.linear()?,
            Map => Terms::Map(self.locators(Self::mapping)?),
            Match => {
                self.details = Details::Match(selector(self.inside)?);
                Terms::Match
            }
            NumTasks => Terms::NumTasks(self.modifier()?, self.value()?),
            NumTeams => Terms::NumTeams {
                lower: self.only_modifier()?.map(|lower| lower.expr()).transpose()?,
                upper: self.value()?,
            },
            Order if is(self.last, "concurrent") => Terms::Order(self.modifier()?),
            Order => return not_allowed(self.last, Order, &["concurrent"]),
            Ordered => Terms::Ordered(Some(self.only_value()?)),
            Partial => Terms::Partial(Some(self.only_value()?)),
            ProcBind => Terms::ProcBind(self.only_keyword(Keyword::ALL)?),
            Reduction => Terms::Reduction(self.reducing(Self::modifier)?.unwrap_or(ReductionModifier::Default)),
            Schedule => Terms::Schedule(self.schedule()?),
            Severity => Terms::Severity(self.only_keyword(Keyword::ALL)?),
            Sizes => Terms::Sizes(self.inside.split(",").iter().map(Cursor::expr).collect::<Fallible<_>>()?),
            TaskReduction => self.reducing(Self::no_modifier).map(|()| Terms::TaskReduction)?,
            To if self.leaves == [Leaf::DeclareTarget] => {
                self.listing(Self::no_modifier).map(|()| Terms::To(Motion::default()))?
            }
            To => Terms::To(self.locators(Self::motion)?),
            Update if self.leaves == [Leaf::Depobj] => Terms::Update(Some(self.only_keyword(Keyword::ALL)?)),
            When => {
                let Some((context, chosen)) = self.inside.split_once(":") else {
                    return fail(self.inside.span(), "expected 'selector: directive'");
                };
                self.details = Details::Choice { selector: selector(context)?, variant: variant(chosen)? };
                Terms::When
            }
            kind if let Some(make) = Terms::of_one_value(kind) => make(self.only_value()?),
            kind => match Terms::plain(kind) {
                Some(terms) if kind.list_on(self.leaves[0]) != List::None => {
                    self.listing(Self::no_modifier).map(|()| terms)?
                }
                _ => return fail(self.span, format!("'{}' takes no arguments here", kind.name())),
            },
        })
    }

    fn no_modifier(&mut self) -> Fallible {
        self.modifiers.first().map_or(Ok(()), |&first| not_allowed(first, self.kind, &[]))
    }

    fn only_modifier(&self) -> Fallible<Option<Cursor<'a>>> {
        match self.modifiers[..] {
            [_, second, ..] => fail(second.span(), format!("'{}' takes only one such modifier", self.kind.name())),
            _ => Ok(self.modifiers.first().copied()),
        }
    }

    fn word<K: Keyword>(&self, text: Cursor, allowed: &[K]) -> Fallible<K> {
        among(text, allowed).map_or_else(|| not_allowed(text, self.kind, &names(allowed)), Ok)
    }

    fn modifier<K: Keyword>(&mut self) -> Fallible<Option<K>> {
        self.only_modifier()?.map(|text| self.word(text, K::ALL)).transpose()
    }

    fn needed_modifier<K: Keyword>(&mut self) -> Fallible<K> {
        let missing = format!("'{}' needs one of {}", self.kind.name(), names(K::ALL).join(", "));
        self.modifier()?.map_or_else(|| fail(self.span, missing), Ok)
    }

    fn only_argument(&self) -> Fallible<Cursor<'a>> {
        match commas(self.last)[..] {
            [] => malformed(self.kind, self.span),
            [only] => Ok(only),
            _ => fail(self.span, format!("'{}' takes one argument", self.kind.name())),
        }
    }

    fn keyword<K: Keyword>(&self, allowed: &[K]) -> Fallible<K> {
        self.word(self.only_argument()?, allowed)
    }

    fn only_keyword<K: Keyword>(&mut self, allowed: &[K]) -> Fallible<K> {
        self.no_modifier().and_then(|()| self.keyword(allowed))
    }

    fn value(&self) -> Fallible<Expr> {
        self.only_argument()?.expr()
    }

    fn only_value(&mut self) -> Fallible<Expr> {
        self.no_modifier().and_then(|()| self.value())
    }

    fn set_list(&mut self, text: Cursor) -> Fallible {
        self.items = items(text)?;
        if self.items.is_empty() { malformed(self.kind, self.span) } else { Ok(()) }
    }

    /// Modifiers, which `read` reads, and a list.
    fn listing<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let modifiers = read(self)?;
        self.set_list(self.last).map(|()| modifiers)
    }

    /// The same, where the last modifier says how to reduce.
    fn reducing<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let identifier = self.modifiers.pop().map_or_else(|| malformed(self.kind, self.span), reduction_identifier)?;
        self.details = Details::Reduction(identifier);
        self.listing(read)
    }

    /// The same, where `iterator` and `mapper` may be among the modifiers.
    fn locators<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let (mut iterators, mut mapper) = (Vec::new(), None);
        let takes_mapper = matches!(self.kind, ClauseKind::Map | ClauseKind::To | ClauseKind::From);
        for modifier in std::mem::take(&mut self.modifiers) {
            if let Some(ranges) = applied(modifier, "iterator") {
                for range in ranges.split(",") {
                    iterators.push(iterator(range)?);
                }
            } else if let Some(identifier) = applied(modifier, "mapper").filter(|_| takes_mapper) {
                mapper = Some(mapper_identifier(identifier)?);
            } else {
                self.modifiers.push(modifier);
            }
        }
        self.details = Details::Locators { iterators, mapper };
        self.listing(read)
    }

    fn dependence(&mut self) -> Fallible<Dependence> {
        let kind: DependenceType = self.locators(Self::needed_modifier)?;
        let is_everything =
            |item: &mut Item| item.expr().and_then(Expr::as_name).is_some_and(|name| name.text == "omp_all_memory");
        Ok(Dependence { kind, on_all_memory: self.items.extract_if(.., is_everything).count() > 0 })
    }

    fn doacross(&self) -> Fallible<Doacross<Expr>> {
        let (word, list) = match self.inside.split_once(":") {
            Some((word, list)) => (word, commas(list)),
            None => (self.inside, Vec::new()),
        };
        let mut indices = Vec::new();
        for mut index in list {
            match index.keyword("omp_cur_iteration") {
                true if index.is_empty() => {}
                true => return unsupported(self.span, "'omp_cur_iteration - 1'"),
                false => indices.push(index.expr()?),
            }
        }
        match indices.first() {
            _ if is(word, "sink") => Ok(Doacross::Sink(indices)),
            None if is(word, "source") => Ok(Doacross::Source),
            Some(index) if is(word, "source") => fail(index.span, "'source' takes only 'omp_cur_iteration'"),
            _ => not_allowed(word, self.kind, &["source", "sink"]),
        }
    }

    fn mapping(&mut self) -> Fallible<Mapping> {
        let (map_types, mut mapping) = (self.leaves[0].map_types(), Mapping::default());
        for &text in &self.modifiers {
            if let Some(modifier) = among(text, MapModifier::ALL) {
                mapping.modifiers.push(modifier);
                continue;
            }
            let Some(map_type) = among(text, Keyword::ALL) else {
                return not_allowed(text, self.kind, &[names(map_types), names(MapModifier::ALL)].concat());
            };
            if !map_types.contains(&map_type) {
                let (leaf, allowed) = (self.leaves[0].name(), names(map_types).join(", "));
                return fail(
                    text.span(),
                    format!("'{}' is not a map type of '{leaf}', which takes {allowed}", map_type.name()),
                );
            }
            if mapping.map_type.replace(map_type).is_some() {
                return fail(text.span(), "'map' takes only one map type");
            }
        }
        Ok(mapping)
    }

    fn motion(&mut self) -> Fallible<Motion> {
        let present = self.only_modifier()?.map(|text| self.word(text, &[MapModifier::Present])).transpose()?;
        Ok(Motion { must_be_present: present.is_some() })
    }

    fn placement(&mut self) -> Fallible<Placement<Expr>> {
        let mut placement = Placement { allocator: None, alignment: None };
        for &modifier in &self.modifiers {
            match applied(modifier, "align") {
                Some(alignment) => placement.alignment = Some(alignment.expr()?),
                None => placement.allocator = Some(applied(modifier, "allocator").unwrap_or(modifier).expr()?),
            }
        }
        Ok(placement)
    }

    fn named_leaf(&self) -> Fallible<Option<Leaf>> {
        let Some(text) = self.only_modifier()? else { return Ok(None) };
        match whole_leaf(text, self.leaves).filter(|leaf| leaf.clauses().contains(&ClauseKind::If)) {
            None => fail(text.span(), "this does not name a part of the directive that takes 'if'"),
            named => Ok(named),
        }
    }

    fn kind_and_chunk(&self, kinds: &[ScheduleKind]) -> Fallible<(ScheduleKind, Option<Expr>)> {
        match commas(self.last)[..] {
            [kind] => Ok((self.word(kind, kinds)?, None)),
            [kind, chunk] => match self.word(kind, kinds)? {
                ScheduleKind::Auto | ScheduleKind::Runtime => {
                    fail(chunk.span(), "this kind of schedule takes no chunk size")
                }
                kind => Ok((kind, Some(chunk.expr()?))),
            },
            _ => malformed(self.kind, self.span),
        }
    }

    fn schedule(&self) -> Fallible<Schedule<Expr>> {
        let (kind, chunk) = self.kind_and_chunk(ScheduleKind::ALL)?;
        let mut schedule = Schedule::new(kind, chunk);
        for &text in &self.modifiers {
            match among(text, Monotonicity::ALL) {
                Some(order) if schedule.order.is_some_and(|earlier| earlier != order) => {
                    return fail(text.span(), "'monotonic' cannot go with 'nonmonotonic'");
                }
                Some(order) => schedule.order = Some(order),
                None if is(text, "simd") => schedule.is_for_simd = true,
                None => return not_allowed(text, self.kind, &[names(Monotonicity::ALL), vec!["simd"]].concat()),
            }
        }
        Ok(schedule)
    }

    /// The list stands first in `aligned` and `linear`.
    fn list_and_rest(&self) -> (Cursor<'a>, Vec<Cursor<'a>>) {
        self.inside.split_once(":").map_or((self.inside, Vec::new()), |(list, rest)| (list, commas(rest)))
    }

    fn aligned(&mut self) -> Fallible<Terms<Expr>> {
        let (list, rest) = self.list_and_rest();
        self.set_list(list)?;
        Ok(Terms::Aligned(if rest.is_empty() { None } else { Some(self.value()?) }))
    }

    fn linear(&mut self) -> Fallible<Terms<Expr>> {
        let (mut list, rest) = self.list_and_rest();
        let (mut modifier, mut step) = (None, None);
        // Before OpenMP 5.2 the modifier stood around the list.
        for &around in LinearModifier::ALL {
            if let Some(inner) = applied(list, around.name()) {
                (modifier, list) = (Some(around), inner);
            }
        }
        for text in rest {
            match among(text, LinearModifier::ALL) {
                Some(word) if modifier.is_none() => modifier = Some(word),
                _ => step = Some(applied(text, "step").unwrap_or(text).expr()?),
            }
        }
        self.set_list(list).map(|()| Terms::Linear(modifier, step))
    }

    fn directive_names(&self) -> Fallible<Vec<Leaf>> {
        let mut all = Vec::new();
        // A directive that is refused is absent from every program.
        for mut text in commas(self.inside).into_iter().filter(|&text| parse::refused_directive(text).is_none()) {
            all.extend(parse::leaves(&mut text)?);
            text.finish()?;
        }
        Ok(all)
    }

    fn uses_allocators(&self) -> Fallible<Vec<Clause>> {
        let (mut space, mut traits) = (None, None);
        for &modifier in &self.modifiers {
            match (applied(modifier, "memspace"), applied(modifier, "traits")) {
                (Some(given), _) => space = Some(given.expr()?),
                (_, Some(given)) => traits = Some(given.expr()?),
                _ => return fail(modifier.span(), "expected 'memspace(space)' or 'traits(array)'"),
            }
        }
        let clause = |text: Cursor| {
            // Before OpenMP 5.2 the traits followed the allocator.
            let mut rest = text;
            let (handle, traits) = match (rest.name(), rest.brackets(b'(')) {
                (Some(handle), Some(own)) if rest.is_empty() => (Item::Expr(handle.into()), Some(own.expr()?)),
                _ => (item(text)?, traits.clone()),
            };
            Ok(Clause::new(Terms::UsesAllocators { space: space.clone(), traits }, vec![handle], self.span))
        };
        if self.last.is_empty() {
            malformed(self.kind, self.span)
        } else {
            commas(self.last).into_iter().map(clause).collect()
        }
    }
}

fn variant(text: Cursor) -> Fallible<Option<Box<super::Directive>>> {
    if text.is_empty() { Ok(None) } else { Ok(Some(Box::new(parse::parse(text)?))) }
}

/// An iterator takes the kind of its bounds, whatever type it names.
fn iterator(text: Cursor) -> Fallible<LoopControl> {
    let range = text.split_once("::").map_or(text, |(_, range)| range);
    match range.args()?.pop().map(|arg| (arg.keyword, arg.value)) {
        Some((Some(variable), ArgValue::Range(Some(lower), Some(upper), step))) => {
            Ok(LoopControl { variable, lower, upper, step: step.map(|step| *step) })
        }
        _ => fail(text.span(), "expected 'name = first:last[:step]'"),
    }
}

pub fn mapper_identifier(text: Cursor) -> Fallible<MapperIdentifier> {
    if is(text, "default") {
        Ok(MapperIdentifier::Default(text.span()))
    } else {
        name(text).map(MapperIdentifier::Name)
    }
}

pub fn reduction_identifier(text: Cursor) -> Fallible<ReductionIdentifier> {
    use Operator::*;
    let intrinsic = [Add, Subtract, Multiply, And, Or, Eqv, Neqv].into_iter().find(|known| is(text, known.spelling()));
    match (intrinsic, text.bytes()) {
        (Some(operator), _) => Ok(ReductionIdentifier::Operator(operator, text.span())),
        (None, [b'.', .., b'.']) => Ok(ReductionIdentifier::Operator(Defined(text.spelling()), text.span())),
        _ => match name(text) {
            Ok(name) => Ok(ReductionIdentifier::Name(name)),
            Err(_) => fail(text.span(), "expected +, -, *, .and., .or., .eqv., .neqv., a defined operator or a name"),
        },
    }
}

/// An assignment, or a subroutine call without `call`.
pub fn statement_without_call(text: Cursor) -> Fallible<Stmt> {
    let kind = match text.split_once("=").map(|_| statement(text, Context::Body)).transpose()? {
        Some(Line::Simple(kind)) => kind,
        _ => StmtKind::Call(text.expr()?),
    };
    Ok(Stmt { label: None, name: None, kind, span: text.span() })
}
