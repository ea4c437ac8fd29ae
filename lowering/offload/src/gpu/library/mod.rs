//! The functions that generated code needs and a GPU lacks. Each module defines those that it calls.

mod arena;
mod bytes;
mod column;
mod complex;
mod formula;
mod gamma;
mod model;
mod records;

pub use model::Model;

use super::{Builder, Generator};
use crate::statements;
use fortile_hir::edit::{self, Code};
use fortile_hir::{
    Expr, Function, FunctionId, Header, Math, Op, Origin, Place, Routine, Site, Stmt, StmtKind, Ty, Unroll,
};

/// Before each block of the heap.
pub const BLOCK_HEADER_BYTES: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Helper {
    Malloc,
    Free,
    StartArena,
    LastInUse,
    TakeColumn,
    DropColumn,
    ResetColumn,
    Memmove,
    Memset,
    TrimmedLength,
    CompareText,
    Search(Routine),
    Model(Model, Ty),
    RecordText,
    RecordItems,
    /// The emitter calls it for the operation.
    Math(Math, Ty),
}

fn define<const N: usize>(
    id: FunctionId,
    types: [Ty; N],
    build: impl FnOnce(&mut Function, &mut Code, [Expr; N]) -> Option<Expr>,
) -> Function {
    let (mut function, mut code) = (Function { id, ..Function::default() }, Code::new(Site::default()));
    let parameters = types.map(|ty| function.parameter("argument", ty));
    if let Some(value) = build(&mut function, &mut code, parameters) {
        let result = function.temporary("result", value.ty());
        code.assign(&result, value);
        function.result = result.as_var();
    }
    Function { body: code.block, ..function }
}

fn element(address: &Expr, position: Expr, ty: Ty) -> Place {
    edit::Scratch { base: address.clone(), ty, origin: Origin::Unknown }.at([(position, 1)]).into()
}

fn times(function: &mut Function, code: &mut Code, count: Expr, body: impl FnOnce(&mut Function, &mut Code, Expr)) {
    let (index, mut step) = (function.temporary("i", Ty::I64), code.inner());
    body(function, &mut step, index.load());
    let header = Header { index, lower: 0.into(), upper: count - 1, step: 1.into() };
    code.push(StmtKind::Do(Box::new(header), Unroll::default(), step.block));
}

fn ask(function: &mut Function, code: &mut Code, query: Routine) -> Expr {
    let answer = function.temporary(query.name(), Ty::I64);
    code.call(Some(answer.clone()), query, Vec::new());
    answer.load()
}

impl Helper {
    fn link_name(self) -> String {
        match self {
            Helper::Math(function, ty) => function.own_gpu_name(ty).expect("only those are helpers"),
            Helper::Search(routine) => format!("fortile_{routine:?}").to_lowercase(),
            Helper::Model(model, ty) => format!("fortile_{model:?}{}", ty.bytes).to_lowercase(),
            _ => format!("fortile_{self:?}").to_lowercase(),
        }
    }

    fn definition(self, id: FunctionId) -> Function {
        match self {
            Helper::Malloc => define(id, [Ty::PTR, Ty::I64], arena::malloc),
            Helper::Free => define(id, [Ty::PTR], arena::free),
            Helper::StartArena => define(id, [Ty::PTR, Ty::I64], arena::start_arena),
            Helper::LastInUse => {
                define(id, [Ty::PTR], |function, code, [arena]| Some(arena::last_in_use(function, code, &arena)))
            }
            Helper::TakeColumn => define(id, [Ty::PTR, Ty::I64], column::take),
            Helper::DropColumn => define(id, [Ty::PTR; 2], column::drop),
            Helper::ResetColumn => define(id, [Ty::PTR; 2], column::reset),
            Helper::Memmove => define(id, [Ty::PTR, Ty::PTR, Ty::I64], bytes::memmove),
            Helper::Memset => define(id, [Ty::PTR, Ty::I32, Ty::I64], bytes::memset),
            Helper::TrimmedLength => define(id, [Ty::PTR, Ty::I64], bytes::trimmed_length),
            Helper::CompareText => define(id, [Ty::PTR, Ty::PTR, Ty::I64, Ty::I64], bytes::compare_text),
            Helper::Search(routine) => {
                define(id, [Ty::PTR, Ty::I64, Ty::PTR, Ty::I64, Ty::BOOL], |function, code, operands| {
                    bytes::search(function, code, routine, operands)
                })
            }
            Helper::Model(model, ty) => model::definition(id, model, ty),
            Helper::RecordText => define(id, [Ty::PTR, Ty::I64, Ty::I64, Ty::PTR, Ty::I64], records::text),
            Helper::RecordItems => define(id, [Ty::PTR; 2], records::items),
            Helper::Math(function, ty) => formula::definition(id, function, ty),
        }
    }
}

impl Generator<'_> {
    fn want(&mut self, helper: Helper) -> FunctionId {
        let id = self.host.symbols.declare(&helper.link_name());
        if self.library.iter().all(|known| known.1 != id) {
            self.library.push((helper, id));
        }
        id
    }

    pub(super) fn helper_of(&self, statement: &Stmt) -> Option<Helper> {
        let id = statement.called_function()?;
        self.library.iter().find(|known| known.1 == id).map(|known| known.0)
    }

    /// The mathematical functions may need each other.
    pub(super) fn add_library(&mut self, functions: &mut Vec<Function>) {
        let (mut searched, mut defined) = (0, 0);
        while let Some(function) = functions.get(searched) {
            for expression in statements(&function.body).into_iter().flat_map(Stmt::expressions) {
                expression.walk(&mut |part| match part {
                    Expr::Op(Op::Math(own), ty, _) if own.own_gpu_name(*ty).is_some() => {
                        _ = self.want(Helper::Math(*own, *ty))
                    }
                    _ => {}
                });
            }
            functions.extend(self.library[defined..].iter().map(|&(helper, id)| helper.definition(id)));
            (searched, defined) = (searched + 1, self.library.len());
        }
    }
}

impl Builder<'_, '_> {
    pub(super) fn library(&mut self, code: &mut Code, result: Option<Place>, helper: Helper, args: Vec<Expr>) {
        let id = self.generator.want(helper);
        code.call(result, id, args);
    }
}
