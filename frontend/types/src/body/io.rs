//! Input and output statements.

use super::Body;
use crate::expressions::expression_of;
use fortile_names::Kind;
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{self, Arg, ArgValue};
use fortile_tree::{Expr, ExprKind, Format, Io, IoVerb, Label, Type};

/// The specifiers besides the unit, the format and the labels: those of type character, integer and logical.
fn specifiers(verb: IoVerb) -> [&'static str; 3] {
    match verb {
        IoVerb::Read | IoVerb::Write => {
            ["iomsg advance asynchronous blank decimal delim pad round sign", "iostat id pos rec size", ""]
        }
        IoVerb::Wait => ["iomsg", "iostat id", ""],
        IoVerb::Open => [
            "iomsg access action asynchronous blank convert decimal delim encoding file form pad position round sign status",
            "iostat newunit recl",
            "",
        ],
        IoVerb::Close => ["iomsg status", "iostat", ""],
        IoVerb::Inquire => [
            "iomsg access action asynchronous blank convert decimal delim direct encoding file form formatted name pad \
             position read readwrite round sequential sign stream unformatted write",
            "iostat id iolength nextrec number pos recl size",
            "exist named opened pending",
        ],
        _ => ["iomsg", "iostat", ""],
    }
}

impl Body<'_, '_> {
    pub fn io(&mut self, verb: IoVerb, control: &[Arg], items: &[ast::Expr], span: Span) -> Fallible<Io> {
        let mut io = Io {
            verb,
            unit: None,
            format: Format::Unformatted,
            specifiers: Vec::new(),
            jumps: Vec::new(),
            items: Vec::new(),
            defined: Vec::new(),
        };
        let transfers = matches!(verb, IoVerb::Read | IoVerb::Write);
        let mut seen = Vec::new();
        for (position, arg) in control.iter().enumerate() {
            let keyword = arg.keyword.as_ref().map_or(["unit", "fmt", ""][position.min(2)], |keyword| &keyword.text);
            if seen.contains(&keyword) {
                return fail(arg.span, format!("'{keyword}=' is given twice"));
            }
            seen.push(keyword);
            match (keyword, &arg.value) {
                ("unit", ArgValue::Star(None)) if transfers => {}
                ("unit", _) => io.unit = Some(self.io_unit(verb, expression_of(arg)?)?),
                ("fmt" | "nml", _) if transfers => io.format = self.format(arg)?,
                ("err" | "end" | "eor", ArgValue::Expr(label))
                    if keyword == "err" || matches!(verb, IoVerb::Read | IoVerb::Wait) =>
                {
                    let name = ["err", "end", "eor"].into_iter().find(|&name| name == keyword).expect("matched above");
                    io.jumps.push((name, self.exprs.constant_integer(label)?.clamp(0, 99_999) as Label));
                }
                _ => io.specifiers.push(self.specifier(verb, keyword, arg)?),
            }
        }
        if !["unit", "newunit"]
            .iter()
            .chain(["file", "iolength"].iter().filter(|_| verb == IoVerb::Inquire))
            .any(|name| seen.contains(name))
        {
            return fail(span, "this statement needs a unit");
        }
        io.items = items.iter().map(|item| self.io_item(item)).collect::<Fallible<_>>()?;
        if let Some(transfer) = io.transfer() {
            io.defined = self.exprs.specifics_named(transfer.generic_name());
        }
        Ok(io)
    }

    fn io_unit(&mut self, verb: IoVerb, written: &ast::Expr) -> Fallible<Expr> {
        let unit = self.exprs.value(written)?;
        match (unit.ty, verb) {
            (Type::Integer(_), _) if unit.rank == 0 => {}
            (Type::Character(_), IoVerb::Read | IoVerb::Write) => {}
            _ => return fail(unit.span, "a unit is a scalar integer or, to read or write, a character variable"),
        }
        Ok(unit)
    }

    fn format(&mut self, arg: &Arg) -> Fallible<Format> {
        if let ArgValue::Star(None) = arg.value {
            return Ok(Format::List);
        }
        if let Some(group) = arg.name().and_then(|name| self.exprs.lookup(&name.text))
            && matches!(self.exprs.names()[group].kind, Kind::Namelist(_))
        {
            let group = self.exprs.symbol_of(group, arg.span)?;
            return Ok(Format::Namelist(group));
        }
        let format = self.exprs.value(expression_of(arg)?)?;
        match (format.ty, format.as_integer()) {
            (Type::TEXT, _) => Ok(Format::Text(format)),
            (_, Some(label)) => match self.flow.formats.get(&(label as Label)) {
                Some(text) => Ok(Format::Text(text.clone())),
                None => fail(arg.span, format!("no format statement has the label {label}")),
            },
            _ => fail(arg.span, "a format is '*', a label or a character expression"),
        }
    }

    fn specifier(&mut self, verb: IoVerb, keyword: &str, arg: &Arg) -> Fallible<(&'static str, Expr)> {
        let known = || {
            specifiers(verb)
                .into_iter()
                .enumerate()
                .flat_map(|(class, names)| names.split_whitespace().map(move |name| (class, name)))
        };
        let Some((class, name)) = known().find(|known| known.1 == keyword) else {
            let error = Diagnostic::error(arg.span, "this is not a specifier of this statement");
            return Err(if keyword.is_empty() {
                error
            } else {
                error.suggesting(keyword, known().map(|known| known.1))
            });
        };
        let value = match class {
            0 => self.exprs.scalar_of(expression_of(arg)?, "default character", |ty| ty == Type::TEXT)?,
            1 => self.exprs.integer(expression_of(arg)?)?,
            _ => self.exprs.condition(expression_of(arg)?)?,
        };
        Ok((name, value))
    }

    fn io_item(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        if let ast::ExprKind::ImpliedDo(items, control) = &written.kind {
            let variable = self.exprs.variable(&control.variable)?;
            let control = self.exprs.loop_control(control, variable)?;
            let items: Vec<Expr> = items.iter().map(|item| self.io_item(item)).collect::<Fallible<_>>()?;
            return Ok(Expr {
                ty: items[0].ty,
                rank: 1,
                span: written.span,
                kind: ExprKind::ImpliedDo(items, Box::new(control)),
            });
        }
        let item = self.exprs.value(written)?;
        if item.ty == Type::Typeless { self.exprs.assignable(item, Type::INDEX) } else { Ok(item) }
    }
}
