//! What each clause says, apart from its list.

use crate::{
    ActionTime, Adjustment, Binding, Category, ClauseKind, DataSharing, DefaultMapping, DependenceType, DeviceModifier,
    DeviceType, Keyword, LastValue, Leaf, LinearModifier, MapModifier, MapType, MemoryOrder, Monotonicity,
    OrderModifier, ProcBind, ReductionModifier, ScheduleKind, Severity, Strictness,
};
use std::convert::Infallible;

/// What an expression in a clause must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Condition,
    Integer,
    PositiveInteger,
    /// A constant integer, at least this large.
    Constant(i64),
    Text,
    /// An array of type `omp_alloctrait`.
    AllocatorTraits,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule<V> {
    pub kind: ScheduleKind,
    pub order: Option<Monotonicity>,
    pub is_for_simd: bool,
    pub chunk: Option<V>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dependence {
    pub kind: DependenceType,
    /// Whether the list has `omp_all_memory`.
    pub on_all_memory: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Doacross<V> {
    Source,
    /// With the indices of the iteration to wait for.
    Sink(Vec<V>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mapping {
    pub map_type: Option<MapType>,
    pub modifiers: Vec<MapModifier>,
}

/// Of `to` and `from`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub must_be_present: bool,
}

/// Where `allocate` puts its items.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement<V> {
    pub allocator: Option<V>,
    pub alignment: Option<V>,
}

impl<V> Schedule<V> {
    pub fn new(kind: ScheduleKind, chunk: Option<V>) -> Schedule<V> {
        Schedule { kind, order: None, is_for_simd: false, chunk }
    }
}

impl Mapping {
    pub fn of(map_type: MapType) -> Mapping {
        Mapping { map_type: Some(map_type), modifiers: Vec::new() }
    }

    /// Moves nothing, and demands that the data is on the device.
    pub fn already_present() -> Mapping {
        Mapping { map_type: Some(MapType::Alloc), modifiers: vec![MapModifier::Present] }
    }
}

/// One traversal, for shared and for exclusive references.
macro_rules! traversal {
    ($(#[$comment:meta])* $name:ident [$($mutable:tt)?] $($plain:ident)*; $($worded:ident($($word:ident)*))*;
     $($valued:ident($expected:expr))*) => {
        $(#[$comment])*
        pub fn $name<'a, W, E>(
            &'a $($mutable)? self,
            mut convert: impl FnMut(Expected, &'a $($mutable)? V) -> Result<W, E>,
        ) -> Result<Terms<W>, E> {
            use Expected::*;
            let mut all = |expected: Expected, values: &'a $($mutable)? Vec<V>| -> Result<Vec<W>, E> {
                values.into_iter().map(|value| convert(expected, value)).collect()
            };
            macro_rules! optional {
                ($wanted:expr, $value:expr) => {
                    $value.into_iter().next().map(|value| convert($wanted, value)).transpose()?
                };
            }
            Ok(match self {
                $(Self::$plain => Terms::$plain,)*
                $(Self::$worded($($word),*) => Terms::$worded($($word.clone()),*),)*
                Self::Doacross(Doacross::Source) => Terms::Doacross(Doacross::Source),
                Self::Doacross(Doacross::Sink(indices)) => Terms::Doacross(Doacross::Sink(all(Integer, indices)?)),
                Self::Sizes(sizes) => Terms::Sizes(all(Constant(1), sizes)?),
                $(Self::$valued(value) => Terms::$valued(convert($expected, value)?),)*
                Self::Aligned(alignment) => Terms::Aligned(optional!(Constant(1), alignment)),
                Self::Allocate(Placement { allocator, alignment }) => Terms::Allocate(Placement {
                    allocator: optional!(Integer, allocator),
                    alignment: optional!(Integer, alignment),
                }),
                Self::Device(modifier, number) => Terms::Device(*modifier, convert(Integer, number)?),
                Self::DistSchedule(chunk) => Terms::DistSchedule(optional!(PositiveInteger, chunk)),
                Self::Grainsize(strict, size) => Terms::Grainsize(*strict, convert(PositiveInteger, size)?),
                Self::If(leaf, condition) => Terms::If(*leaf, convert(Condition, condition)?),
                Self::Indirect(condition) => Terms::Indirect(optional!(Condition, condition)),
                Self::Linear(modifier, step) => Terms::Linear(*modifier, optional!(Integer, step)),
                Self::NumTasks(strict, count) => Terms::NumTasks(*strict, convert(PositiveInteger, count)?),
                Self::NumTeams { lower, upper } => {
                    let lower = optional!(PositiveInteger, lower);
                    Terms::NumTeams { lower, upper: convert(PositiveInteger, upper)? }
                }
                Self::Ordered(depth) => Terms::Ordered(optional!(Constant(1), depth)),
                Self::Partial(factor) => Terms::Partial(optional!(Constant(1), factor)),
                Self::Schedule(Schedule { kind, order, is_for_simd, chunk }) => {
                    let chunk = optional!(PositiveInteger, chunk);
                    Terms::Schedule(Schedule { kind: *kind, order: *order, is_for_simd: *is_for_simd, chunk })
                }
                Self::UsesAllocators { space, traits } => {
                    let space = optional!(Integer, space);
                    Terms::UsesAllocators { space, traits: optional!(AllocatorTraits, traits) }
                }
            })
        }
    };
}

macro_rules! terms {
    (
        plain { $($plain:ident)* }
        words { $($worded:ident($($word:ident: $ty:ty),*))* }
        one_value { $($valued:ident($expected:expr))* }
        mixed { $($(#[$comment:meta])* $mixed:ident $fields:tt,)* }
    ) => {
        /// A clause without its list. `V` is an expression: as parsed, typed or lowered.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Terms<V> {
            $($plain,)*
            $($worded($($ty),*),)*
            $($valued(V),)*
            $($(#[$comment])* $mixed $fields,)*
        }

        impl<V> Terms<V> {
            pub fn kind(&self) -> ClauseKind {
                match self {
                    $(Self::$plain => ClauseKind::$plain,)*
                    $(Self::$worded(..) => ClauseKind::$worded,)*
                    $(Self::$valued(_) => ClauseKind::$valued,)*
                    $(Self::$mixed { .. } => ClauseKind::$mixed,)*
                }
            }

            /// Those of a clause that has neither keywords nor expressions.
            pub fn plain(kind: ClauseKind) -> Option<Self> {
                match kind {
                    $(ClauseKind::$plain => Some(Self::$plain),)*
                    _ => None,
                }
            }

            /// What makes those of a clause that is one expression.
            pub fn of_one_value(kind: ClauseKind) -> Option<fn(V) -> Self> {
                match kind {
                    $(ClauseKind::$valued => Some(Self::$valued),)*
                    _ => None,
                }
            }

            traversal! {
                /// The same clause for the next stage. The expressions are converted from left to right.
                try_map [] $($plain)*; $($worded($($word)*))*; $($valued($expected))*
            }

            traversal! { try_map_mut [mut] $($plain)*; $($worded($($word)*))*; $($valued($expected))* }
        }
    };
}

terms! {
    plain {
        AcqRel Acquire Affinity AppendArgs Bare Capture Compare Copyin Copyprivate Destroy Detach Do DynamicAllocators
        Enter Exclusive Firstprivate Full HasDeviceAddr InReduction Inbranch Inclusive Initializer IsDevicePtr Link
        Match Mergeable NoOpenmp NoOpenmpRoutines NoParallelism Nogroup Nontemporal Notinbranch Nowait Otherwise
        Parallel Private Read Relaxed Release ReverseOffload Sections SeqCst Shared Simd TaskReduction Taskgroup Threads
        UnifiedAddress UnifiedSharedMemory Uniform Untied UseDeviceAddr UseDevicePtr Weak When Write
    }
    words {
        Absent(leaves: Vec<Leaf>)
        AdjustArgs(adjustment: Adjustment)
        At(time: ActionTime)
        AtomicDefaultMemOrder(order: MemoryOrder)
        Bind(binding: Binding)
        Contains(leaves: Vec<Leaf>)
        Default(sharing: DataSharing)
        Defaultmap(mapping: DefaultMapping, category: Category)
        Depend(dependence: Dependence)
        DeviceType(device_type: DeviceType)
        Fail(order: MemoryOrder)
        From(motion: Motion)
        Lastprivate(modifier: Option<LastValue>)
        Map(mapping: Mapping)
        Order(modifier: Option<OrderModifier>)
        ProcBind(policy: ProcBind)
        Reduction(modifier: ReductionModifier)
        Severity(severity: Severity)
        To(motion: Motion)
        Update(of_depend_object: Option<DependenceType>)
    }
    one_value {
        Align(Expected::Constant(1))
        Allocator(Expected::Integer)
        Collapse(Expected::Constant(1))
        Filter(Expected::Integer)
        Final(Expected::Condition)
        Hint(Expected::Constant(0))
        Holds(Expected::Condition)
        Message(Expected::Text)
        Nocontext(Expected::Condition)
        Novariants(Expected::Condition)
        NumThreads(Expected::PositiveInteger)
        Priority(Expected::Integer)
        Safelen(Expected::Constant(1))
        Simdlen(Expected::Constant(1))
        ThreadLimit(Expected::PositiveInteger)
    }
    mixed {
        /// With the alignment in bytes.
        Aligned(Option<V>),
        Allocate(Placement<V>),
        Device(Option<DeviceModifier>, V),
        /// With the size of a chunk; the kind is always `static`.
        DistSchedule(Option<V>),
        Doacross(Doacross<V>),
        Grainsize(Option<Strictness>, V),
        /// With the one leaf that it is for, if it names one.
        If(Option<Leaf>, V),
        Indirect(Option<V>),
        /// With the step.
        Linear(Option<LinearModifier>, Option<V>),
        NumTasks(Option<Strictness>, V),
        NumTeams { lower: Option<V>, upper: V },
        /// With the number of loops that have cross-iteration dependences.
        Ordered(Option<V>),
        /// With the unroll factor.
        Partial(Option<V>),
        Schedule(Schedule<V>),
        Sizes(Vec<V>),
        /// The list is one allocator.
        UsesAllocators { space: Option<V>, traits: Option<V> },
    }
}

impl<V> Terms<V> {
    pub fn map<'a, W>(&'a self, mut convert: impl FnMut(&'a V) -> W) -> Terms<W> {
        let Ok(converted) = self.try_map(|_, value| Ok::<W, Infallible>(convert(value)));
        converted
    }

    pub fn values(&self) -> Vec<&V> {
        let mut values = Vec::new();
        self.map(|value| values.push(value));
        values
    }

    pub fn values_mut(&mut self) -> Vec<&mut V> {
        let mut values = Vec::new();
        let Ok(_) = self.try_map_mut(|_, value| {
            values.push(value);
            Ok::<(), Infallible>(())
        });
        values
    }

    /// The expression of a clause that has at most one.
    pub fn value(&self) -> Option<&V> {
        self.values().pop()
    }

    /// The keywords and modifiers, for printing.
    pub fn keywords(&self) -> Vec<&'static str> {
        fn named<K: Keyword>(word: Option<K>) -> Vec<&'static str> {
            word.into_iter().map(K::name).collect()
        }
        match self {
            Terms::Absent(leaves) | Terms::Contains(leaves) => leaves.iter().map(|leaf| leaf.name()).collect(),
            Terms::AdjustArgs(adjustment) => vec![adjustment.name()],
            Terms::At(time) => vec![time.name()],
            Terms::AtomicDefaultMemOrder(order) | Terms::Fail(order) => vec![order.name()],
            Terms::Bind(binding) => vec![binding.name()],
            Terms::Default(sharing) => vec![sharing.name()],
            Terms::Defaultmap(mapping, category) => vec![mapping.name(), category.name()],
            Terms::Depend(Dependence { kind, on_all_memory: true }) => vec![kind.name(), "omp_all_memory"],
            Terms::Depend(dependence) => vec![dependence.kind.name()],
            Terms::Device(modifier, _) => named(*modifier),
            Terms::DeviceType(device_type) => vec![device_type.name()],
            Terms::DistSchedule(_) => vec![ScheduleKind::Static.name()],
            Terms::Doacross(Doacross::Source) => vec!["source"],
            Terms::Doacross(Doacross::Sink(_)) => vec!["sink"],
            Terms::From(motion) | Terms::To(motion) if motion.must_be_present => vec![MapModifier::Present.name()],
            Terms::Grainsize(strictness, _) | Terms::NumTasks(strictness, _) => named(*strictness),
            Terms::If(Some(leaf), _) => vec![leaf.name()],
            Terms::Lastprivate(modifier) => named(*modifier),
            Terms::Linear(modifier, _) => named(*modifier),
            Terms::Map(Mapping { map_type, modifiers }) => {
                modifiers.iter().map(|modifier| modifier.name()).chain(named(*map_type)).collect()
            }
            Terms::Order(modifier) => [named(*modifier), vec!["concurrent"]].concat(),
            Terms::ProcBind(policy) => vec![policy.name()],
            Terms::Reduction(modifier) if *modifier != ReductionModifier::Default => vec![modifier.name()],
            Terms::Schedule(schedule) => {
                let simd = if schedule.is_for_simd { vec!["simd"] } else { Vec::new() };
                [vec![schedule.kind.name()], named(schedule.order), simd].concat()
            }
            Terms::Severity(severity) => vec![severity.name()],
            Terms::Update(kind) => named(*kind),
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Doacross, Expected, Terms};
    use crate::{ClauseKind, Leaf};

    #[test]
    fn a_conversion_says_what_each_expression_must_be_and_keeps_the_rest() {
        let terms = Terms::If(Some(Leaf::Task), "flag");
        let converted = terms.try_map(|expected, text| Ok::<_, ()>((expected, *text)));
        assert_eq!(converted, Ok(Terms::If(Some(Leaf::Task), (Expected::Condition, "flag"))));
    }

    #[test]
    fn a_conversion_stops_at_the_first_error() {
        assert_eq!(Terms::Sizes(vec![1, 2, 3]).try_map(|_, &size| if size < 2 { Ok(size) } else { Err(size) }), Err(2));
    }

    #[test]
    fn values_come_from_left_to_right_and_can_be_changed() {
        assert_eq!(Terms::NumTeams { lower: Some(1), upper: 2 }.values(), [&1, &2]);
        let mut sink = Terms::Doacross(Doacross::Sink(vec![1, 2]));
        sink.values_mut().into_iter().for_each(|index| *index *= 10);
        assert_eq!(sink, Terms::Doacross(Doacross::Sink(vec![10, 20])));
    }

    #[test]
    fn terms_that_are_made_from_a_kind_have_that_kind() {
        for &kind in ClauseKind::ALL {
            let made = Terms::plain(kind).or(Terms::of_one_value(kind).map(|make| make(0)));
            assert!(made.is_none_or(|terms| terms.kind() == kind), "{kind:?}");
        }
        assert_eq!(Terms::plain(ClauseKind::Nowait), Some(Terms::<i32>::Nowait));
        assert_eq!(Terms::<i32>::plain(ClauseKind::Schedule), None);
    }
}
