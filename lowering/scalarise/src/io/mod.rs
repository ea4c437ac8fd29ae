//! Input and output, through LLVM's Fortran runtime.

mod routines;

use crate::*;
use routines::File;
use sema::{Format, Io, IoVerb};

const STANDARD_INPUT: i64 = 5;
const STANDARD_OUTPUT: i64 = 6;
const END_OF_FILE: i64 = -1;
const END_OF_RECORD: i64 = -2;

fn specifier<'a>(io: &'a Io, name: &str) -> Option<&'a sema::Expr> {
    io.specifiers.iter().find(|specifier| specifier.0 == name).map(|specifier| &specifier.1)
}

/// A number that is out of range stays one that no unit has.
fn unit_number(number: Expr) -> Expr {
    let is_in_range = number.clone().test(Op::Le, i32::MAX.into());
    is_in_range.select(number.max(i64::from(i32::MIN).into()), i64::from(i32::MIN).into()).narrow(Ty::I32)
}

impl<'a> Lowering<'a> {
    pub fn io(&mut self, io: &'a Io) {
        let status = self.settled(|this| {
            let cookie = this.begin_io(io);
            let handles =
                |name: &str| Expr::from(specifier(io, name).is_some() || io.jumps.iter().any(|jump| jump.0 == name));
            let handlers = ["iostat", "err", "end", "eor", "iomsg"].map(handles);
            if handlers.iter().any(|handler| handler.as_int() == Some(1)) {
                this.run(Routine::EnableHandlers, [&[cookie.clone()][..], &handlers].concat());
            }
            io.specifiers.iter().for_each(|(name, value)| this.apply_specifier(io.verb, &cookie, name, value));
            if let Format::Namelist(group) = io.format {
                let group = this.namelist(group);
                this.ask(
                    if io.verb == IoVerb::Read { Routine::InputNamelist } else { Routine::OutputNamelist },
                    [cookie.clone(), group],
                );
            }
            let goes_on = (io.verb == IoVerb::Read).then(|| this.mutable("ok", true.into()));
            this.io_items(&cookie, &io.items, goes_on.as_ref());
            this.fetch_results(io, &cookie);
            this.ask(Routine::EndIoStatement, [cookie])
        });
        specifier(io, "iostat")
            .into_iter()
            .for_each(|variable| self.scoped(&[], |this| this.store_word(variable, status.clone())));
        for &(name, label) in &io.jumps {
            let (op, code) = match name {
                "end" => (Op::Eq, END_OF_FILE),
                "eor" => (Op::Eq, END_OF_RECORD),
                _ => (Op::Gt, 0),
            };
            self.when(status.clone().test(op, code), |this| this.jump(label));
        }
    }

    fn begin_io(&mut self, io: &'a Io) -> Expr {
        let is_read = io.verb == IoVerb::Read;

        let mut args = Vec::new();
        let format = match &io.format {
            Format::Text(text) => {
                let text = self.array(text);
                let text = self.flattened(&text);
                vec![text.address(), text.bytes(), Expr::NULL]
            }
            _ => Vec::new(),
        };
        let routine = match (&io.unit, io.verb) {
            (Some(file), _) if file.ty == Type::Character => {
                let file = self.reference(file);
                args.extend(if file.rank() > 0 { vec![self.descriptor(&file)] } else { file.load().text().into() });
                args.extend(format.into_iter().chain([Expr::NULL, 0.into()]));
                routines::begin_transfer(
                    io.verb,
                    if file.rank() > 0 { File::InternalArray } else { File::InternalScalar },
                    &io.format,
                )
            }
            (None, IoVerb::Open) => Routine::BeginOpenNewUnit,
            (None, IoVerb::Inquire) => {
                args.extend(specifier(io, "file").into_iter().flat_map(|file| self.value(file).text()));
                if args.is_empty() { Routine::BeginInquireIoLength } else { Routine::BeginInquireFile }
            }
            (unit, verb) => {
                let default = int32(if is_read { STANDARD_INPUT } else { STANDARD_OUTPUT });
                args.extend(
                    format.into_iter().chain([unit.as_ref().map_or(default, |unit| unit_number(self.index(unit)))]),
                );
                routines::begin_on_unit(verb, &io.format)
            }
        };
        args.extend(self.position());
        self.ask(routine, args)
    }

    fn apply_specifier(&mut self, verb: IoVerb, cookie: &Expr, name: &str, value: &'a sema::Expr) {
        let mut args = vec![cookie.clone()];
        if verb != IoVerb::Inquire
            && let Some(setter) = routines::setter(name)
        {
            match self.value(value) {
                Value::Text(address, length) => args.extend([address, length]),
                number => args.push(number.word().convert(Ty::I64)),
            }
            self.ask(setter, args);
        } else if verb == IoVerb::Inquire && !["iostat", "iomsg", "iolength", "file"].contains(&name) {
            let variable = self.reference(value);
            args.push(
                name.bytes()
                    .fold(1i64, |hash, letter| hash.wrapping_mul(26).wrapping_add((letter - b'a').into()))
                    .into(),
            );
            let flag = self.mutable("answer", Expr::Int(0, Ty::I8));
            let (routine, rest) = match value.ty {
                Type::Character => (Routine::InquireCharacter, variable.load().text().into()),
                Type::Logical(_) => (Routine::InquireLogical, vec![flag.address()]),
                ty => (Routine::InquireInteger, vec![variable.address(), int32(ty.kind().into())]),
            };
            self.ask(routine, [args, rest].concat());
            if value.ty.is_logical() {
                self.store(&variable, Value::Plain(flag.load().is_nonzero()));
            }
        }
    }

    fn fetch_results(&mut self, io: &'a Io, cookie: &Expr) {
        if let Some(unit) = specifier(io, "newunit") {
            let address = self.reference(unit).address();
            self.ask(Routine::GetNewUnit, [cookie.clone(), address, int32(unit.ty.kind().into())]);
        }
        for (name, getter) in [("size", Routine::GetSize), ("iolength", Routine::GetIoLength)] {
            if let Some(variable) = specifier(io, name).filter(|_| (name == "size") != (io.verb == IoVerb::Inquire)) {
                let count = self.ask(getter, [cookie.clone()]);
                self.store_word(variable, count);
            }
        }
        if let Some(message) = specifier(io, "iomsg") {
            let [address, length] = self.value(message).text();
            self.run(Routine::GetIoMsg, [cookie.clone(), address, length]);
        }
    }

    /// Input has `goes_on`, since after a failure the subscripts and bounds of later items may be unset.
    fn io_items(&mut self, cookie: &Expr, items: &'a [sema::Expr], goes_on: Option<&Place>) {
        for item in items {
            self.when(goes_on.map_or(true.into(), Place::load), |this| match &item.kind {
                ExprKind::ImpliedDo(inner, control) => {
                    let (header, end) = (this.header(control), this.frame.function.new_label());
                    this.counted_loop(header, |this| {
                        this.io_items(cookie, inner, goes_on);
                        goes_on
                            .into_iter()
                            .for_each(|goes_on| this.when(!goes_on.load(), |this| this.emit(StmtKind::Goto(end))));
                    });
                    this.emit(StmtKind::Label(end));
                }
                _ => {
                    let mut data = this.reference(item);
                    // A variable whose address is never taken can stay in a register.
                    if goes_on.is_none() && data.place().as_var().is_some() {
                        data = this.materialise(&Array::of(data));
                    }
                    this.transfer(cookie, &data, goes_on);
                }
            });
        }
    }

    fn transfer(&mut self, cookie: &Expr, data: &Reference, goes_on: Option<&Place>) {
        if data.rank() > 0 && (data.has_vector() || matches!(data.ty, Type::Derived(_))) {
            return self
                .each(&data.extents(), &mut |this, indices| this.transfer(cookie, &data.element(indices), goes_on));
        }
        if let Type::Derived(_) = data.ty {
            for &id in self.program.components(data.ty) {
                let component = self.component(data, id).data();
                self.transfer(cookie, &component, goes_on);
            }
            return;
        }
        let descriptor = self.descriptor(data);
        let succeeded = self.ask(
            if goes_on.is_some() { Routine::InputDescriptor } else { Routine::OutputDescriptor },
            [cookie.clone(), descriptor],
        );
        goes_on.into_iter().for_each(|goes_on| self.set(goes_on, succeeded.clone()));
    }

    fn namelist(&mut self, group: SymbolId) -> Expr {
        let sema::Class::Namelist(members) = &self.symbol(group).class else {
            unreachable!("the front end checks the group")
        };
        let mut items = Vec::new();
        for &member in members {
            let data = self.binding(member).data();
            items.extend([self.c_string(&self.symbol(member).name), self.describe(data, Attrs::empty()).address]);
        }
        let words = vec![
            self.c_string(&self.symbol(group).name),
            (members.len() as i64).into(),
            self.table("items", items),
            Expr::NULL,
        ];
        self.table("namelist", words)
    }
}
