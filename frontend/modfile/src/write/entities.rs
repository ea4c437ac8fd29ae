//! The statement that declares one variable, constant, component or procedure pointer.

use super::spelling::Spelling;
use fortile_tree::printer::{Names, Printer, join};
use fortile_tree::{Attrs, Class, Constant, Length, Shape, Symbol};

const ATTRIBUTES: &[(&str, Attrs)] = &[
    ("allocatable", Attrs::ALLOCATABLE),
    ("contiguous", Attrs::CONTIGUOUS),
    ("deferred", Attrs::DEFERRED),
    ("non_overridable", Attrs::NON_OVERRIDABLE),
    ("nopass", Attrs::NOPASS),
    ("optional", Attrs::OPTIONAL),
    ("pointer", Attrs::POINTER),
    ("private", Attrs::PRIVATE),
    ("protected", Attrs::PROTECTED),
    ("save", Attrs::SAVE),
    ("target", Attrs::TARGET),
    ("value", Attrs::VALUE),
    ("volatile", Attrs::VOLATILE),
];

pub fn attribute_words(mut attrs: Attrs) -> Vec<&'static str> {
    if attrs.contains(Attrs::COMMON) {
        attrs -= Attrs::SAVE;
    }
    let mut words: Vec<&str> = ATTRIBUTES.iter().filter(|known| attrs.contains(known.1)).map(|known| known.0).collect();
    match (attrs.contains(Attrs::IN), attrs.contains(Attrs::OUT)) {
        (true, true) => words.push("intent(inout)"),
        (true, false) => words.push("intent(in)"),
        (false, true) => words.push("intent(out)"),
        (false, false) => {}
    }
    words
}

/// `attrs` are those that its own scope declares. A variable's initial value is in the object file.
pub fn declaration(spelling: &Spelling, symbol: &Symbol, attrs: Attrs, default: Option<&Constant>) -> String {
    let printer = spelling.printer();
    let ty = symbol.ty.map_or(String::new(), |ty| match (ty.derived(), &symbol.length) {
        (_, Length::None) => printer.ty(ty),
        (Some(id), length) => {
            format!("{}({})", if ty.is_polymorphic() { "class" } else { "type" }, printer.type_name(id, length.all()))
        }
        (None, length) => format!("character({},{})", printer.length(length), ty.kind()),
    });
    let mut words = vec![match symbol.class {
        Class::Procedure(Some(interface)) => format!("procedure({})", spelling.symbol(interface)),
        Class::Procedure(None) => format!("procedure({ty})"),
        _ => ty,
    }];
    words.extend(attribute_words(attrs).into_iter().map(String::from));
    words.extend(pass(spelling, symbol));
    if symbol.has(Attrs::BIND_C) {
        words.push(binding(spelling, symbol));
    }
    let mut value = default;
    if let Class::Constant(constant) = &symbol.class {
        words.push("parameter".into());
        value = Some(constant);
    }
    let mark = if symbol.has(Attrs::POINTER) { "=>" } else { "=" };
    let value = value.map_or(String::new(), |value| format!("{mark}{}", printer.constant(value, symbol.data_type())));
    let [bounds, cobounds] = [(&symbol.shape, "()"), (&symbol.cobounds, "[]")].map(|(shape, marks)| {
        bounds(&printer, symbol, shape).map_or(String::new(), |list| format!("{}{list}{}", &marks[..1], &marks[1..]))
    });
    format!("{}::{}{bounds}{cobounds}{value}", words.join(","), symbol.name)
}

/// Nothing unless the object goes to another argument than the first.
pub fn pass(spelling: &Spelling, symbol: &Symbol) -> Option<String> {
    let (Class::Procedure(Some(interface)), Some(position @ 1..)) = (&symbol.class, symbol.passed_object) else {
        return None;
    };
    let program = spelling.printer().program;
    Some(format!("pass({})", program.symbols[program.signature_of(*interface)?.dummies[position]].name))
}

pub fn binding(spelling: &Spelling, symbol: &Symbol) -> String {
    if symbol.has(Attrs::ABSTRACT | Attrs::DUMMY) || (symbol.is_procedure() && symbol.has(Attrs::POINTER)) {
        return "bind(c)".into();
    }
    let label = symbol.link_name.as_deref().unwrap_or_default();
    format!("bind(c,name={})", spelling.text(label.as_bytes()))
}

fn bounds(printer: &Printer, symbol: &Symbol, shape: &Shape) -> Option<String> {
    Some(match shape {
        Shape::Scalar => return None,
        Shape::AssumedRank => "..".into(),
        Shape::Open(lower) if symbol.has(Attrs::INDIRECT) => join(lower, |_| ":".into()),
        Shape::Open(lower) => join(lower, |lower| printer.index(lower) + ":"),
        Shape::Explicit(bounds) => join(bounds, |(lower, upper)| {
            format!("{}:{}", printer.index(lower), upper.as_ref().map_or("*".into(), |upper| printer.index(upper)))
        }),
    })
}
