//! The characteristics of a procedure: all that a caller may rely on, as one value.

use crate::{ANY_RANK, Attrs, Length, Program, Shape, Signature, Symbol, SymbolId, Type};

/// Dummy procedures that are nested deeper count as having no interface, which ends a recursive one.
const DEEPEST_INTERFACE: usize = 3;

/// The attributes that are characteristics of a dummy argument or a result, apart from the intent.
const CHARACTERISTIC_ATTRS: Attrs = Attrs::INDIRECT
    .union(Attrs::TARGET)
    .union(Attrs::OPTIONAL)
    .union(Attrs::VALUE)
    .union(Attrs::CONTIGUOUS)
    .union(Attrs::ANY_ARGUMENT)
    .union(Attrs::VOLATILE);

#[derive(Clone, Debug)]
pub struct Characteristics {
    pub dummies: Vec<Entity>,
    /// Where in the written list of dummies each `*` stands.
    pub alternate_returns: Vec<usize>,
    /// A subroutine has none.
    pub result: Option<Entity>,
    pub is_pure: bool,
    pub is_elemental: bool,
    pub is_bind_c: bool,
}

/// A dummy argument or a result.
#[derive(Clone, Debug)]
pub struct Entity {
    /// For its keyword and its place in the source, which are not characteristics.
    pub symbol: SymbolId,
    pub form: Form,
    pub intent: Intent,
    pub attrs: Attrs,
}

#[derive(Clone, Debug)]
pub enum Form {
    Data(Data),
    Procedure(Interface),
}

#[derive(Clone, Debug)]
pub struct Data {
    pub ty: DeclaredType,
    /// Only characters have one.
    pub length: Option<LengthClass>,
    pub shape: ShapeClass,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeclaredType {
    Exactly(Type),
    /// `type(*)`.
    Assumed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LengthClass {
    Constant(i64),
    /// Worked out on each call.
    Varying,
    Assumed,
    Deferred,
}

/// The number is the rank.
#[derive(Clone, Debug, PartialEq)]
pub enum ShapeClass {
    Scalar,
    /// With the extents that are constant.
    Explicit(Vec<Option<i64>>),
    AssumedSize(usize),
    AssumedShape(usize),
    Deferred(usize),
    AssumedRank,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    Unspecified,
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug)]
pub enum Interface {
    Explicit(Box<Characteristics>),
    /// With the type of the result, if it is known to be a function.
    Implicit(Option<Type>),
}

/// What is known of a procedure's result.
#[derive(Clone, Copy, Debug)]
pub enum Returns {
    Unknown,
    Nothing,
    Value { ty: Type, rank: usize },
}

impl Characteristics {
    pub fn of(program: &Program, signature: &Signature) -> Characteristics {
        Characteristics::at_depth(program, signature, 0)
    }

    fn at_depth(program: &Program, signature: &Signature, depth: usize) -> Characteristics {
        let entity = |symbol: SymbolId| Entity::at_depth(program, symbol, depth + 1);
        Characteristics {
            dummies: signature.dummies.iter().copied().map(entity).collect(),
            alternate_returns: signature.stars.clone(),
            result: signature.result.map(entity),
            is_pure: signature.attrs.contains(Attrs::PURE),
            is_elemental: signature.attrs.contains(Attrs::ELEMENTAL),
            is_bind_c: signature.attrs.contains(Attrs::BIND_C),
        }
    }

    pub fn is_function(&self) -> bool {
        self.result.is_some()
    }

    pub fn returns(&self) -> Returns {
        match &self.result {
            Some(result) => Returns::Value { ty: result.ty(), rank: result.rank() },
            None => Returns::Nothing,
        }
    }
}

impl Entity {
    fn at_depth(program: &Program, id: SymbolId, depth: usize) -> Entity {
        let symbol = &program.symbols[id];
        let form = if symbol.is_procedure() {
            Form::Procedure(Interface::at_depth(program, id, depth))
        } else {
            Form::Data(Data::of(program, symbol))
        };
        Entity { symbol: id, form, intent: symbol.intent(), attrs: symbol.attrs & CHARACTERISTIC_ATTRS }
    }

    pub fn has(&self, attrs: Attrs) -> bool {
        self.attrs.intersects(attrs)
    }

    pub fn data(&self) -> Option<&Data> {
        match &self.form {
            Form::Data(data) => Some(data),
            Form::Procedure(_) => None,
        }
    }

    /// The type of an expression that names it.
    pub fn ty(&self) -> Type {
        match self.data().map(|data| data.ty) {
            Some(DeclaredType::Exactly(ty)) => ty,
            Some(DeclaredType::Assumed) => Type::Typeless,
            None => Type::Procedure,
        }
    }

    pub fn rank(&self) -> usize {
        self.data().map_or(0, |data| data.shape.rank())
    }
}

impl Data {
    fn of(program: &Program, symbol: &Symbol) -> Data {
        let ty = match symbol.data_type() {
            Type::Typeless => DeclaredType::Assumed,
            ty => DeclaredType::Exactly(ty),
        };
        let length = match symbol.length {
            Length::None | Length::Parameters(_) => None,
            Length::Given(_) => Some(symbol.static_length().map_or(LengthClass::Varying, LengthClass::Constant)),
            Length::Assumed => Some(LengthClass::Assumed),
            Length::Deferred => Some(LengthClass::Deferred),
        };
        let rank = symbol.shape.rank();
        let shape = match symbol.shape {
            Shape::Scalar => ShapeClass::Scalar,
            Shape::Explicit(_) if symbol.shape.is_assumed_size() => ShapeClass::AssumedSize(rank),
            Shape::Explicit(_) => {
                ShapeClass::Explicit((0..rank).map(|dimension| program.declared_bounds(symbol, dimension).1).collect())
            }
            Shape::AssumedRank => ShapeClass::AssumedRank,
            Shape::Open(_) if symbol.has(Attrs::INDIRECT) => ShapeClass::Deferred(rank),
            Shape::Open(_) => ShapeClass::AssumedShape(rank),
        };
        Data { ty, length, shape }
    }
}

impl DeclaredType {
    /// Whether an entity of this type may be associated with one of type `actual`.
    pub fn accepts(self, program: &Program, actual: Type) -> bool {
        match self {
            DeclaredType::Exactly(ty) => program.is_compatible(ty, actual),
            DeclaredType::Assumed => true,
        }
    }
}

impl ShapeClass {
    pub fn rank(&self) -> usize {
        match self {
            ShapeClass::Scalar => 0,
            ShapeClass::AssumedRank => ANY_RANK,
            ShapeClass::Explicit(extents) => extents.len(),
            ShapeClass::AssumedSize(rank) | ShapeClass::AssumedShape(rank) | ShapeClass::Deferred(rank) => *rank,
        }
    }

    /// Whether only the address of the first element is passed, so that any sequence of elements will do.
    pub fn is_sequence(&self) -> bool {
        matches!(self, ShapeClass::Explicit(_) | ShapeClass::AssumedSize(_))
    }
}

impl Intent {
    /// Whether the procedure may set the argument, and says so.
    pub fn sets(self) -> bool {
        matches!(self, Intent::Out | Intent::InOut)
    }
}

impl Interface {
    pub fn of(program: &Program, procedure: SymbolId) -> Interface {
        Interface::at_depth(program, procedure, 0)
    }

    fn at_depth(program: &Program, procedure: SymbolId, depth: usize) -> Interface {
        match program.signature_of(procedure) {
            Some(_) if depth > DEEPEST_INTERFACE => Interface::Implicit(None),
            Some(signature) => Interface::Explicit(Box::new(Characteristics::at_depth(program, signature, depth))),
            None => Interface::Implicit(program.symbols[procedure].ty),
        }
    }

    pub fn returns(&self) -> Returns {
        match self {
            Interface::Implicit(None) => Returns::Unknown,
            Interface::Implicit(Some(ty)) => Returns::Value { ty: *ty, rank: 0 },
            Interface::Explicit(characteristics) => characteristics.returns(),
        }
    }
}

impl Returns {
    /// Whether one procedure could be both.
    pub fn agrees_with(self, program: &Program, other: Returns) -> bool {
        match (self, other) {
            (Returns::Value { ty, rank }, Returns::Value { ty: other_type, rank: other_rank }) => {
                program.same_type(ty, other_type) && rank == other_rank
            }
            // A function that returns an array has an explicit interface.
            (Returns::Unknown, Returns::Value { rank, .. }) | (Returns::Value { rank, .. }, Returns::Unknown) => {
                rank == 0
            }
            (Returns::Nothing, Returns::Value { .. }) | (Returns::Value { .. }, Returns::Nothing) => false,
            (Returns::Unknown | Returns::Nothing, Returns::Unknown | Returns::Nothing) => true,
        }
    }

    pub fn describe(self, program: &Program) -> String {
        match self {
            Returns::Unknown => "a procedure with an implicit interface".into(),
            Returns::Nothing => "a subroutine".into(),
            Returns::Value { ty, rank: 0 } => format!("a function that returns {}", program.describe_type(ty)),
            Returns::Value { ty, rank } => {
                format!("a function that returns {} of rank {rank}", program.describe_type(ty))
            }
        }
    }
}

impl Symbol {
    pub fn intent(&self) -> Intent {
        match (self.has(Attrs::IN), self.has(Attrs::OUT)) {
            (false, false) => Intent::Unspecified,
            (true, false) => Intent::In,
            (false, true) => Intent::Out,
            (true, true) => Intent::InOut,
        }
    }
}

impl Program {
    /// The name by which the linker knows a procedure that is neither a dummy nor a pointer.
    pub fn linked_name(&self, procedure: SymbolId) -> Option<String> {
        let symbol = &self.symbols[procedure];
        if symbol.has(Attrs::DUMMY | Attrs::POINTER | Attrs::ABSTRACT) {
            return None;
        }
        Some(symbol.procedure_link_name())
    }

    /// An external procedure has a symbol in each scope that declares it.
    pub fn same_procedure(&self, a: SymbolId, b: SymbolId) -> bool {
        a == b || self.linked_name(a).is_some_and(|name| Some(name) == self.linked_name(b))
    }

    /// Sequence types that are declared alike in two places are one type.
    pub fn same_type(&self, a: Type, b: Type) -> bool {
        self.same_type_assuming(a, b, &mut Vec::new())
    }

    /// `assumed` has the pairs that are being compared already, since a type may point at itself.
    fn same_type_assuming(&self, a: Type, b: Type, assumed: &mut Vec<(Type, Type)>) -> bool {
        let (Type::Derived(first), Type::Derived(second)) = (a, b) else { return a == b };
        if first == second || assumed.contains(&(a, b)) {
            return true;
        }
        let (first, second) = (&self.types[first], &self.types[second]);
        if !first.is_sequence
            || !second.is_sequence
            || (&first.name, first.size, first.components.len()) != (&second.name, second.size, second.components.len())
        {
            return false;
        }
        assumed.push((a, b));
        first.components.iter().zip(&second.components).all(|(&ours, &theirs)| {
            let (ours, theirs) = (&self.symbols[ours], &self.symbols[theirs]);
            (&ours.name, ours.offset) == (&theirs.name, theirs.offset)
                && self.same_type_assuming(ours.data_type(), theirs.data_type(), assumed)
        })
    }
}
