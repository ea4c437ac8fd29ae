//! Frees what an object of any dynamic type owns, by walking the tables of that type.
//!
//! LLVM 22's runtime could, but it leaks: it goes by the declared type of a polymorphic component, and sees only the first
//! element of an array component.

use super::type_info::{ALLOCATABLE, COMPONENT_BYTES, DATA, DERIVED};
use crate::context::Context;
use crate::emit::dynamic::{NEEDS_NO_DESTRUCTION, constant_at};
use crate::emit::{Flow, Reference};
use fortile_hir::{Expr, FunctionId, Op, Origin, Place, Routine, Ty};

/// Offsets in a type's tables.
const SIZE: i64 = 88;
const COMPONENTS: i64 = 232;
/// Offsets in a component's table.
const GENRE: i64 = 24;
const CATEGORY: i64 = 25;
const RANK: i64 = 27;
const OFFSET: i64 = 32;
const TYPE: i64 = 56;
const BOUNDS: i64 = 160;
/// A lower and an upper bound, each after its genre.
const BOUNDS_BYTES: i64 = 32;
/// Offsets in a descriptor. The tables of its dynamic type follow its dimensions.
const DIMENSIONS: i64 = 24;
const DIMENSION_BYTES: i64 = 24;
const FIRST_EXTENT: i64 = DIMENSIONS + 8;

pub fn destroy(cx: &mut Context, data: &Reference) {
    let ty = cx.code.type_of(data);
    cx.when(ty.lacks(NEEDS_NO_DESTRUCTION), |cx| {
        let walker = walker(cx);
        cx.each(&data.extents(), &mut |cx, indices| {
            cx.code.call(walker.into(), vec![data.element(indices).address(), ty.tables.clone()], None);
        });
    });
}

fn field(table: &Expr, offset: i64, ty: Ty) -> Expr {
    constant_at(table.clone().offset(offset), ty)
}

/// It takes the address of one object and that of its type's tables.
fn walker(cx: &mut Context) -> FunctionId {
    cx.helper("destroy.dynamic".into(), |cx, [object, tables]| {
        cx.times(field(&tables, COMPONENTS + FIRST_EXTENT, Ty::I64), |cx, index| {
            let component = cx.code.freeze(field(&tables, COMPONENTS, Ty::PTR).offset(index * COMPONENT_BYTES));
            let address = cx.code.freeze(object.clone().offset(field(&component, OFFSET, Ty::I64)));
            let is = |genre: u8| field(&component, GENRE, Ty::I8).test(Op::Eq, genre.into());
            cx.when(is(DATA), |cx| destroy_within(cx, &component, address.clone()));
            cx.when(is(ALLOCATABLE), |cx| deallocate(cx, &component, address));
        });
    })
}

fn rank(component: &Expr) -> Expr {
    field(component, RANK, Ty::I8).convert(Ty::I64)
}

fn destroy_within(cx: &mut Context, component: &Expr, address: Expr) {
    destroy_elements(cx, component, address, field(component, TYPE, Ty::PTR), |dimension| {
        let bounds = field(component, BOUNDS, Ty::PTR).offset(dimension * BOUNDS_BYTES);
        field(&bounds, 24, Ty::I64) - field(&bounds, 8, Ty::I64) + 1
    });
}

fn deallocate(cx: &mut Context, component: &Expr, descriptor: Expr) {
    let word = |offset: Expr, ty| Place::at(descriptor.clone().offset(offset), ty, Origin::Unknown);
    let base = word(0.into(), Ty::PTR);
    cx.when(base.load().is_nonzero(), |cx| {
        cx.when(field(component, CATEGORY, Ty::I8).test(Op::Eq, DERIVED.into()), |cx| {
            let tables = word(rank(component) * DIMENSION_BYTES + DIMENSIONS, Ty::PTR).load();
            destroy_elements(cx, component, base.load(), tables, |dimension| {
                word(dimension * DIMENSION_BYTES + FIRST_EXTENT, Ty::I64).load()
            });
        });
        cx.code.run(Routine::Free, [base.load()]);
        cx.code.set(&base, Expr::NULL);
    });
}

/// `tables` is null for an intrinsic type.
fn destroy_elements(cx: &mut Context, component: &Expr, first: Expr, tables: Expr, extent: impl Fn(Expr) -> Expr) {
    let (first, tables) = (cx.code.freeze(first), cx.code.freeze(tables));
    let owns_nothing = field(&tables, NEEDS_NO_DESTRUCTION, Ty::I8);
    cx.when(tables.clone().is_nonzero().conditional(owns_nothing.test(Op::Eq, 0), false.into()), |cx| {
        let (count, walker) = (cx.code.mutable("count", 1.into()), walker(cx));
        cx.times(rank(component), |cx, dimension| cx.code.set(&count, count.load() * extent(dimension).max(0.into())));
        cx.times(count.load(), |cx, index| {
            let element = first.offset(index * field(&tables, SIZE, Ty::I64));
            cx.code.call(walker.into(), vec![element, tables], None);
        });
    });
}
