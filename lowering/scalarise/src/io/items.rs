//! Transfers the items of a list or of a namelist group.

use super::defined;
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Builder, Flow, Reference};
use crate::headers;
use crate::operand::{Control, Item};
use crate::storage::{designators, variables};
use fortile_hir::{Expr, Place, Routine, StmtKind};
use fortile_tree::{self as tree, Attrs, Format, Io, IoVerb, SymbolId, Type, formats};

/// The data transfer of one statement.
pub struct Transfer<'a> {
    io: &'a Io,
    cookie: Expr,
    /// Input has this flag, since after a failure the subscripts and bounds of later items may be unset.
    goes_on: Option<Place>,
    sends_logicals_as_integers: bool,
}

/// Old programs keep characters in logicals, whose bytes the runtime edits with `A` only if it is told of integers.
/// It writes an integer with `L`, but does not read one so, and `G` would show a number.
fn may_edit_logicals_as_text(io: &Io) -> bool {
    let Format::Text(format) = &io.format else { return false };
    let Ok(Some(edits)) = formats::read(format) else { return false };
    let has = |letter: u8| edits.letters.contains(&letter);
    has(b'A') && !has(b'G') && !(has(b'L') && io.verb == IoVerb::Read)
}

impl<'a> Transfer<'a> {
    pub fn begin(code: &mut Builder, io: &'a Io, cookie: Expr) -> Transfer<'a> {
        let goes_on = (io.verb == IoVerb::Read).then(|| code.mutable("ok", true.into()));
        Transfer { io, cookie, goes_on, sends_logicals_as_integers: may_edit_logicals_as_text(io) }
    }

    pub fn items(&self, cx: &mut Context<'a>, items: Vec<Item<'a>>) {
        for item in items {
            cx.when(self.goes_on.as_ref().map_or(true.into(), Place::load), |cx| self.item(cx, item));
        }
    }

    fn item(&self, cx: &mut Context<'a>, item: Item<'a>) {
        let mut data = match item {
            Item::Value(value) => designators::reference(cx, value),
            Item::Loop(control, inner) => return self.implied_do(cx, control, inner),
        };
        // A variable whose address is never taken can stay in a register.
        if self.goes_on.is_none() && data.place().as_var().is_some() {
            data = arrays::materialise(cx, &Array::of(data));
        }
        self.data(cx, &data);
    }

    fn implied_do(&self, cx: &mut Context<'a>, control: Control<'a>, items: Vec<Item<'a>>) {
        let (header, end) = (headers::header(cx, control), cx.code.function.new_label());
        cx.counted_loop(header, |cx| {
            self.items(cx, items);
            if let Some(goes_on) = &self.goes_on {
                cx.code.when(!goes_on.load(), |code| code.emit(StmtKind::Goto(end)));
            }
        });
        cx.code.emit(StmtKind::Label(end));
    }

    fn data(&self, cx: &mut Context, data: &Reference) {
        if data.rank() > 0 && (data.has_vector() || data.ty.is_object()) {
            return cx.each(&data.extents(), &mut |cx, indices| self.data(cx, &data.element(indices)));
        }
        if cx.program.has_defined_transfer(self.io, data.ty) {
            let args = vec![self.cookie.clone(), cx.code.descriptor(data), defined::table(cx, self.io)];
            return self.send(cx, [Routine::InputDefined, Routine::OutputDefined], args);
        }
        if data.ty.is_object() {
            let program = cx.program;
            for &id in
                program.components(data.ty).iter().filter(|&&id| !program.symbols[id].has(Attrs::LENGTH_PARAMETER))
            {
                let component = designators::component(cx, data, id).data();
                cx.scoped(|cx| self.data(cx, &component));
            }
            return;
        }
        let ty = match data.ty {
            Type::Logical(kind) if self.sends_logicals_as_integers => Type::Integer(kind),
            ty => ty,
        };
        let args = vec![self.cookie.clone(), cx.code.descriptor(&Reference { ty, ..data.clone() })];
        self.send(cx, [Routine::InputDescriptor, Routine::OutputDescriptor], args);
    }

    fn send(&self, cx: &mut Context, [input, output]: [Routine; 2], args: Vec<Expr>) {
        match &self.goes_on {
            Some(goes_on) => {
                let succeeded = cx.code.ask(input, args);
                cx.code.set(goes_on, succeeded);
            }
            None => cx.code.run(output, args),
        }
    }
}

pub fn namelist(cx: &mut Context, io: &Io, group: SymbolId) -> Expr {
    let tree::Class::Namelist(members) = &cx.symbol(group).class else {
        unreachable!("the front end checks the group")
    };
    let mut items = Vec::new();
    for member in members {
        let data = variables::lookup(cx, member.variable).data();
        items.extend([cx.code.c_string(&member.name), cx.code.describe(data, Attrs::empty()).address]);
    }
    let words = vec![
        cx.code.c_string(&cx.symbol(group).name),
        (members.len() as i64).into(),
        cx.code.table("items", items),
        if io.defined.is_empty() { Expr::NULL } else { defined::table(cx, io) },
    ];
    cx.code.table("namelist", words)
}
