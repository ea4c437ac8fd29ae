//! Writes types, constants and expressions back as Fortran.

use crate::intrinsics::Yields;
use crate::{
    Attrs, Constant, Expr, ExprKind, Intrinsic, Length, Operator, Program, Subscript, SymbolId, Type, TypeId, constant,
};

/// Says how to spell what has a name.
pub trait Names {
    fn symbol(&self, id: SymbolId) -> String;
    fn derived_type(&self, id: TypeId) -> String;

    fn text(&self, text: &[u8]) -> String {
        quote(text)
    }
}

impl Names for Program {
    fn symbol(&self, id: SymbolId) -> String {
        self.symbols[id].name.clone()
    }

    fn derived_type(&self, id: TypeId) -> String {
        self.types[id].name.clone()
    }
}

pub struct Printer<'a> {
    pub program: &'a Program,
    pub names: &'a dyn Names,
}

pub fn join<T>(items: impl IntoIterator<Item = T>, print: impl FnMut(T) -> String) -> String {
    items.into_iter().map(print).collect::<Vec<_>>().join(",")
}

impl Program {
    pub fn describe_type(&self, ty: Type) -> String {
        Printer { program: self, names: self }.ty(ty)
    }

    pub fn describe_constant(&self, value: &Constant, ty: Type) -> String {
        Printer { program: self, names: self }.constant(value, ty)
    }

    pub fn describe(&self, expr: &Expr) -> String {
        Printer { program: self, names: self }.expr(expr)
    }
}

impl Printer<'_> {
    pub fn ty(&self, ty: Type) -> String {
        match ty {
            Type::Integer(kind) => format!("integer({kind})"),
            Type::Real(kind) => format!("real({kind})"),
            Type::Complex(kind) => format!("complex({kind})"),
            Type::Logical(kind) => format!("logical({kind})"),
            Type::TEXT => "character".into(),
            Type::Character(kind) => format!("character(kind={kind})"),
            Type::Derived(id) => format!("type({})", self.type_name(id, &[])),
            Type::Class(Some(id)) => format!("class({})", self.type_name(id, &[])),
            Type::Class(None) => "class(*)".into(),
            Type::Procedure => "procedure".into(),
            Type::Typeless => "type(*)".into(),
        }
    }

    /// With its kind parameters, and these length parameters.
    pub fn type_name(&self, id: TypeId, lengths: &[Length]) -> String {
        let (ty, name) = (&self.program.types[id], self.names.derived_type(id));
        let kinds = ty.kinds.iter().map(|(name, value)| format!("{name}={value}"));
        let lengths = ty.lengths.iter().zip(lengths);
        let lengths =
            lengths.map(|(&own, length)| format!("{}={}", self.program.symbols[own].name, self.length(length)));
        let parameters = join(kinds.chain(lengths), |parameter| parameter);
        if parameters.is_empty() { name } else { format!("{name}({parameters})") }
    }

    pub fn length(&self, length: &Length) -> String {
        match length {
            Length::None => String::new(),
            Length::Given(length) => self.index(length),
            Length::Assumed => "*".into(),
            Length::Deferred => ":".into(),
            Length::Parameters(each) => join(each, |length| self.length(length)),
        }
    }

    fn constructor_type(&self, ty: Type, length: impl FnOnce() -> String) -> String {
        match ty {
            Type::Derived(id) => self.type_name(id, &[]),
            Type::TEXT => format!("character({})", length()),
            Type::Character(kind) => format!("character({},{kind})", length()),
            _ => self.ty(ty),
        }
    }

    pub fn constant(&self, value: &Constant, ty: Type) -> String {
        let kind = ty.kind();
        match value {
            Constant::Integer(value) if *value < -constant::largest_integer(kind) => {
                format!("({}_{kind}-1_{kind})", value + 1)
            }
            Constant::Integer(value) => format!("{value}_{kind}"),
            Constant::Real(value) => value.to_string(),
            Constant::Complex(real, imaginary) => format!("({real},{imaginary})"),
            Constant::Logical(value) => format!(".{value}._{kind}"),
            Constant::Text(text) if text.kind() == 1 => self.names.text(text.bytes()),
            Constant::Text(text) => self.wide_text(text),
            Constant::Null => "null()".into(),
            Constant::Target(target) => self.expr(&target.designator),
            Constant::Record(values) => self.structure(ty, self.component_constants(values, ty)),
            Constant::Array(extents, elements) => {
                let length = || value.length().unwrap_or(0).to_string();
                let vector = format!(
                    "[{}::{}]",
                    self.constructor_type(ty, length),
                    join(elements.iter(), |element| self.constant(element, ty))
                );
                if extents.len() == 1 {
                    vector
                } else {
                    format!("reshape({vector},shape=[{}])", join(extents.iter(), i64::to_string))
                }
            }
        }
    }

    fn wide_text(&self, text: &constant::Text) -> String {
        let (codes, kind): (Vec<u32>, _) = (text.codes().collect(), text.kind());
        let is_ascii = |code: &u32| *code < 0x80;
        let piece = |codes: &[u32]| match codes {
            [code] if !is_ascii(code) => format!("achar({code}_8,{kind})"),
            _ => format!("{kind}_{}", self.names.text(&codes.iter().map(|&code| code as u8).collect::<Vec<_>>())),
        };
        let pieces: Vec<String> = codes.chunk_by(|a, b| is_ascii(a) && is_ascii(b)).map(piece).collect();
        if pieces.is_empty() { piece(&[]) } else { pieces.join("//") }
    }

    /// The components that have values, with those of the parent in its place.
    fn component_constants(&self, values: &[Constant], ty: Type) -> Vec<(SymbolId, String)> {
        let listed = |(&id, value): (&SymbolId, &Constant)| match (&self.program.symbols[id], value) {
            (parent, Constant::Record(inner)) if parent.has(Attrs::PARENT) => {
                self.component_constants(inner, parent.data_type())
            }
            (component, Constant::Null) if !component.has(Attrs::INDIRECT) => Vec::new(),
            (component, _) => vec![(id, self.constant(value, component.data_type()))],
        };
        self.program.components(ty).iter().zip(values).flat_map(listed).collect()
    }

    fn structure(&self, ty: Type, values: Vec<(SymbolId, String)>) -> String {
        // Each compiler has its own name for the one component of a C address.
        let given = |(id, value): (SymbolId, String)| {
            if self.program.is_c_address(ty) { value } else { format!("{}={value}", self.program.symbols[id].name) }
        };
        format!("{}({})", self.constructor_type(ty, String::new), join(values, given))
    }

    /// What stands before `%`, without the parent components that lead to an inherited one.
    fn holder(&self, base: &Expr) -> String {
        match &base.kind {
            ExprKind::Component(child, id) if self.program.symbols[*id].has(Attrs::PARENT) => self.holder(child),
            _ => self.expr(base),
        }
    }

    fn optional(&self, expr: Option<&Expr>) -> String {
        expr.map(|expr| self.index(expr)).unwrap_or_default()
    }

    /// A bound, a length or a subscript.
    pub fn index(&self, expr: &Expr) -> String {
        self.expr(unwidened(expr))
    }

    fn operand(&self, expr: &Expr) -> String {
        let expr = unwidened(expr);
        let text = self.expr(expr);
        if matches!(expr.kind, ExprKind::Unary(..) | ExprKind::Binary(..)) || text.starts_with('-') {
            format!("({text})")
        } else {
            text
        }
    }

    pub fn expr(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Constant(value) => self.constant(value, expr.ty),
            ExprKind::Symbol(id) => self.names.symbol(*id),
            ExprKind::Component(base, id) => format!("{}%{}", self.holder(base), self.program.symbols[*id].name),
            ExprKind::Selected(id) => self.program.symbols[*id].name.clone(),
            ExprKind::Conditional(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                format!("({condition}?{then}:{otherwise})")
            }
            ExprKind::ComplexPart(base, imaginary) => {
                format!("{}%{}", self.expr(base), if *imaginary { "im" } else { "re" })
            }
            ExprKind::Index(base, subscripts) => {
                let subscript = |subscript: &Subscript| match subscript {
                    Subscript::Value(value) => self.index(value),
                    Subscript::Range(parts) => {
                        let step = parts[2].as_ref().map(|step| format!(":{}", self.index(step))).unwrap_or_default();
                        format!("{}:{}{step}", self.optional(parts[0].as_ref()), self.optional(parts[1].as_ref()))
                    }
                };
                format!("{}({})", self.expr(base), join(subscripts, subscript))
            }
            ExprKind::Substring(base, first, last) => {
                format!("{}({}:{})", self.expr(base), self.optional(first.as_deref()), self.optional(last.as_deref()))
            }
            // A conversion that the program wrote is typed with parentheses around it.
            ExprKind::Paren(inner) if matches!(inner.kind, ExprKind::Convert(_)) => self.expr(inner),
            ExprKind::Paren(inner) => format!("({})", self.expr(inner)),
            ExprKind::IsOnHost => "omp_is_initial_device()".into(),
            ExprKind::Let(_, body) => self.expr(body),
            ExprKind::Convert(inner) if expr.ty.is_character() => self.expr(inner),
            ExprKind::Convert(inner) => {
                let name = match expr.ty {
                    Type::Integer(_) => "int",
                    Type::Real(_) => "real",
                    Type::Complex(_) => "cmplx",
                    _ => "logical",
                };
                format!("{name}({},kind={})", self.expr(inner), expr.ty.kind())
            }
            ExprKind::Unary(operator, operand) => format!("{}{}", operator.spelling(), self.operand(operand)),
            // Parentheses that the program does not have would keep reals from being fused.
            ExprKind::Binary(operator, left, right) if !left.ty.is_integer() && binding(operator) > 0 => {
                let side = |side: &Expr, least: u8| match &side.kind {
                    ExprKind::Binary(inner, ..) if binding(inner) >= least => self.expr(side),
                    _ => self.operand(side),
                };
                let own = binding(operator);
                format!(
                    "{}{}{}",
                    side(left, own + u8::from(*operator == Operator::Power)),
                    operator.spelling(),
                    side(right, own + 1)
                )
            }
            ExprKind::Binary(operator, left, right) => {
                format!("{}{}{}", self.operand(left), operator.spelling(), self.operand(right))
            }
            ExprKind::Intrinsic(Intrinsic::LengthParameter, args) => self.optional(args[0].as_ref()),
            ExprKind::Intrinsic(intrinsic, args) => {
                let (dummies, widens) = (intrinsic.dummies(), intrinsic.yields() == Yields::Common);
                let given = args.iter().enumerate().filter_map(|(index, arg)| Some((index, arg.as_ref()?)));
                let given = given.map(|(index, arg)| (index, if widens { unwidened(arg) } else { arg }));
                let keyword = |index: usize| {
                    dummies
                        .get(index)
                        .filter(|_| args[..index].iter().any(Option::is_none))
                        .map(|dummy| format!("{}=", dummy.name))
                };
                format!(
                    "{}({})",
                    intrinsic.name(),
                    join(given, |(index, arg)| keyword(index).unwrap_or_default() + &self.expr(arg))
                )
            }
            ExprKind::Call(call) => {
                let passed = match call.callee.kind {
                    ExprKind::Selected(id) => self.program.symbols[id].passed_object,
                    _ => None,
                };
                let object = passed.and_then(|position| call.args[position].as_ref());
                let given = call.args.iter().enumerate().filter(|&(index, _)| Some(index) != passed);
                let given = given.filter_map(|(index, arg)| Some((index, arg.as_ref()?)));
                let keyword = |index: usize| {
                    call.signature
                        .as_ref()
                        .map(|signature| format!("{}=", self.program.symbols[signature.dummies[index]].name))
                };
                format!(
                    "{}{}({})",
                    object.map_or(String::new(), |object| self.holder(object) + "%"),
                    self.expr(&call.callee),
                    join(given, |(index, arg)| keyword(index).unwrap_or_default() + &self.expr(arg))
                )
            }
            ExprKind::Constructor(items, length) => {
                let ty = length.as_ref().map(|length| self.constructor_type(expr.ty, || self.expr(length)) + "::");
                format!("[{}{}]", ty.unwrap_or_default(), join(items, |item| self.expr(item)))
            }
            ExprKind::ImpliedDo(items, control) => {
                let variable = &self.program.symbols[control.variable].name;
                format!(
                    "({},{variable}={})",
                    join(items, |item| self.expr(item)),
                    join(control.bounds(), |bound| self.expr(bound))
                )
            }
            ExprKind::Structure(values) => {
                let components = self.program.components(expr.ty).iter().copied();
                self.structure(expr.ty, components.zip(values.iter().map(|value| self.expr(value))).collect())
            }
        }
    }
}

/// How tightly an arithmetic operator binds; zero for any other.
fn binding(operator: &Operator) -> u8 {
    match operator {
        Operator::Add | Operator::Subtract => 1,
        Operator::Multiply | Operator::Divide => 2,
        Operator::Power => 3,
        _ => 0,
    }
}

/// For a place that widens an integer by itself. To spell that out would take `int`, which may name something else.
fn unwidened(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Convert(inner) if expr.ty.is_integer() && inner.ty.is_integer() => inner,
        _ => expr,
    }
}

/// Bytes that are not printable ASCII are written with `char`, so that the text survives any editor.
fn quote(text: &[u8]) -> String {
    let is_plain = |byte: &u8| (b' '..=b'~').contains(byte) && *byte != b'\\';
    let piece = |bytes: &[u8]| match is_plain(&bytes[0]) {
        true => format!("\"{}\"", String::from_utf8_lossy(bytes).replace('"', "\"\"")),
        false => format!("char({})", bytes[0]),
    };
    let pieces: Vec<String> = text.chunk_by(|a, b| is_plain(a) && is_plain(b)).map(piece).collect();
    if pieces.is_empty() { "\"\"".into() } else { pieces.join("//") }
}
