//! Generates a product in the manner of Goto and van de Geijn: blocks of the operands are copied into strips that
//! fit the caches, and a tile of results stays in registers while the sum runs. Each sum keeps its order.

use super::Workshop;
use super::ast::{self, Client};
use super::jam::assigned;
use super::kernel::Kernel;
use super::shape::{Box3, COLUMN, ROW, SUM, Shape, point, with_corners};
use super::vector::Vector;
use crate::analysis::strides::is_contiguous;
use crate::{Change, Reason};
use fortile_hir::edit::{self, Code, Heap, Scratch, value};
use fortile_hir::{Block, Expr, Function, Math, Op, Place, StmtKind, VarId};
use std::collections::BTreeMap;

/// `body` is in terms of `indices`, those of the row, the column and the sum.
pub fn generate(
    workshop: &mut Workshop,
    shape: &Shape,
    indices: [VarId; 3],
    body: Block,
) -> Result<(Block, Change), Reason> {
    let (site, machine) = (workshop.site, workshop.machine);
    let unpacked = ast::translate(
        &mut Plain { function: workshop.function, indices, body: &body },
        &shape.scan(false)?,
        &shape.names,
        site,
    )?;
    let kernel = Kernel::recognise(workshop.function, &body, indices, machine, workshop.tile_vectors);
    let Some(kernel) = kernel.filter(|_| shape.is_convex() == Ok(true)) else {
        return Ok((unpacked, Change::Interchanged { innermost: "row".into() }));
    };
    let tile = [kernel.rows() as i64, kernel.columns as i64];
    let bytes =
        |axis: usize| kernel.operands[axis].iter().map(|operand| i64::from(operand.1.ty().bytes)).sum::<i64>().max(1);
    // A strip of columns stays in the first cache, and a block of rows in the second.
    let terms = (machine.l1_bytes as i64 / 3 / (tile[COLUMN] * bytes(COLUMN))).clamp(16, 384) / 16 * 16;
    let strips =
        |bytes_allowed: u64, axis: usize| (bytes_allowed as i64 / (terms * bytes(axis) * tile[axis])).clamp(2, 256);
    let block =
        [strips(machine.l2_bytes / 2, ROW) * tile[ROW], strips(2 * machine.l2_bytes, COLUMN) * tile[COLUMN], terms];
    let mut heap = Heap::new(workshop.function);
    let mut reserve = |elements, ty| heap.reserve(elements, ty, workshop.origins.fresh());
    let panels = [ROW, COLUMN]
        .map(|axis| kernel.operands[axis].iter().map(|operand| reserve(block[axis] * terms, operand.1.ty())).collect());
    let edges = kernel.results.iter().map(|result| reserve(tile[ROW] * tile[COLUMN], result.1.ty)).collect();
    let starts = ["rows", "columns", "terms"].map(|name| edit::counter(workshop.function, name));
    let mut product = Product {
        function: workshop.function,
        shape,
        kernel: &kernel,
        body: &body,
        indices,
        starts,
        tile,
        block,
        panels,
        edges,
    };
    let mut packed = Code::new(site);
    product.blocks(&mut packed)?;
    Ok((heap.lend(packed.block, unpacked, site), Change::Product { rows: kernel.rows(), columns: kernel.columns }))
}

/// Runs the statement as it is.
struct Plain<'a> {
    function: &'a mut Function,
    indices: [VarId; 3],
    body: &'a Block,
}

impl Client for Plain<'_> {
    fn function(&mut self) -> &mut Function {
        self.function
    }

    fn statement(&mut self, _name: &str, arguments: Vec<Expr>) -> Result<Block, Reason> {
        let mut body = self.body.clone();
        edit::substitute(&mut body, &self.indices.into_iter().zip(arguments).collect());
        Ok(body)
    }
}

struct Product<'a> {
    function: &'a mut Function,
    shape: &'a Shape<'a>,
    kernel: &'a Kernel,
    body: &'a Block,
    /// Along rows and columns, these hold the first index of the tile at hand.
    indices: [VarId; 3],
    /// The first indices of the block at hand.
    starts: [VarId; 3],
    tile: [i64; 2],
    block: [i64; 3],
    /// For each operand its packed block: strip after strip, and in a strip term after term.
    panels: [Vec<Scratch>; 2],
    /// For each result a tile, which stands in for one that has elements outside the shape.
    edges: Vec<Scratch>,
}

impl Product<'_> {
    fn blocks(&mut self, code: &mut Code) -> Result<(), Reason> {
        let mut loops = Vec::new();
        for axis in [ROW, COLUMN, SUM] {
            let (first, last) = self.shape.range(axis)?;
            let (first, last) = (code.save(self.function, "first", first), code.save(self.function, "last", last));
            // Blocks of one size, so that the last is no sliver.
            let (beyond_first, unit) = (last.clone() - first.clone(), self.tile.get(axis).copied().unwrap_or(1));
            let count = beyond_first.clone().max(0.into()).binary(Op::Div, self.block[axis].into()) + 1;
            let size =
                code.save(self.function, "size", (beyond_first.max(0.into()).binary(Op::Div, count * unit) + 1) * unit);
            loops.push((first, last, size));
        }
        let block: Box3 = [ROW, COLUMN, SUM].map(|axis| {
            let (start, (_, last, size)) = (value(self.starts[axis]), loops[axis].clone());
            (start.clone(), (start + size - 1).min(last))
        });
        let mut body = code.inner();
        self.tiles(&mut body, &block)?;
        for (axis, packed) in [(ROW, Some(ROW)), (SUM, Some(COLUMN)), (COLUMN, None)] {
            let (mut round, mut wanted) = (code.inner(), code.inner());
            if let Some(packed) = packed {
                self.pack(&mut wanted, packed, &block)?;
            }
            wanted.block.append(&mut body.block);
            let is_wanted =
                if axis == ROW { self.shape.meets(&[ROW, COLUMN, SUM])?.holds(&block)? } else { true.into() };
            round.branch(is_wanted, wanted.block, Vec::new());
            let (first, last, size) = loops[axis].clone();
            body.count(self.starts[axis], first, last, size, round.block);
        }
        code.block.append(&mut body.block);
        Ok(())
    }

    /// The element of a panel for the current term, `lane` past the start of the current strip.
    fn packed(&self, axis: usize, operand: usize, lane: Expr) -> fortile_hir::Memory {
        let within = |axis: usize| value(self.indices[axis]) - value(self.starts[axis]);
        self.panels[axis][operand].at([(lane, 1), (within(SUM), self.tile[axis]), (within(axis), self.block[SUM])])
    }

    fn here(&self, axis: usize, offset: Expr) -> Box3 {
        let mut at = self.indices.map(value);
        at[axis] = at[axis].clone() + offset;
        point(at)
    }

    fn pack(&mut self, code: &mut Code, axis: usize, block: &Box3) -> Result<(), Reason> {
        let (index, width, operands) = (self.indices[axis], self.tile[axis], &self.kernel.operands[axis]);
        let (is_read, lane) = (self.shape.covers(&[axis, SUM])?, edit::counter(self.function, "lane"));
        let (mut whole, mut one, mut partial) = (code.inner(), code.inner(), code.inner());
        let lanes = self.kernel.lanes.min(1 << width.trailing_zeros());
        for (number, (_, operand)) in operands.iter().enumerate() {
            for vector in Vector::several(self.function, width as usize / usize::from(lanes), lanes, index, &[]) {
                let mut target = self.packed(axis, number, vector.offset.into());
                target.ty.lanes = lanes;
                let shifted = || edit::substituted(operand, &BTreeMap::from([(index, value(index) + vector.offset)]));
                whole.assign(&target.into(), if lanes == 1 { shifted() } else { vector.value(operand, None) });
            }
            // Only what the source reads is read.
            let element = edit::substituted(operand, &BTreeMap::from([(index, value(index) + value(lane))]));
            let padded =
                is_read.holds(&self.here(axis, value(lane)))?.conditional(element, self.kernel.padding(operand.ty()));
            one.assign(&self.packed(axis, number, value(lane)).into(), padded);
        }
        partial.count(lane, 0.into(), (width - 1).into(), 1, one.block);
        let is_whole =
            is_read.holds(&self.here(axis, 0.into()))?.and(is_read.holds(&self.here(axis, (width - 1).into()))?);
        let mut body = code.inner();
        body.branch(is_whole, whole.block, partial.block);
        let walks_memory =
            |part: &Expr| part.place().and_then(Place::as_memory).is_some_and(|memory| is_contiguous(memory, index));
        let inner_first =
            if operands.iter().any(|operand| operand.1.any(walks_memory)) { [axis, SUM] } else { [SUM, axis] };
        for along in inner_first {
            let (round, (first, last)) = (std::mem::take(&mut body.block), block[along].clone());
            body.count(self.indices[along], first, last, if along == SUM { 1 } else { width }, round);
        }
        code.block.append(&mut body.block);
        Ok(())
    }

    fn tiles(&mut self, code: &mut Code, block: &Box3) -> Result<(), Reason> {
        let mut tile = block.clone();
        for axis in [ROW, COLUMN] {
            tile[axis] = (value(self.indices[axis]), value(self.indices[axis]) + (self.tile[axis] - 1));
        }
        let corners = [&tile[ROW].0, &tile[ROW].1]
            .map(|row| [&tile[COLUMN].0, &tile[COLUMN].1].map(|column| point([row.clone(), column.clone(), 0.into()])));
        let at_corners = |each: &dyn Fn(&Box3) -> Result<Expr, Reason>| {
            corners.iter().flatten().map(each).collect::<Result<Vec<_>, _>>()
        };
        let (mut work, is_element) = (code.inner(), self.shape.covers(&[ROW, COLUMN])?);
        let is_full = work.save(self.function, "is_full", edit::all(at_corners(&|corner| is_element.holds(corner))?));
        if self.shape.has_even_sums()? {
            self.registers(&mut work, is_full, tile[SUM].clone())?;
        } else {
            // The kernel takes the terms that all the tile's elements have, and plain loops those before and after.
            let ((start, end), (first, last)) = (self.shape.sum_range()?, tile[SUM].clone());
            let from = at_corners(&|corner| start.value(corner))?.into_iter().fold(first.clone(), Expr::max);
            let to = at_corners(&|corner| end.value(corner))?.into_iter().fold(last.clone(), Expr::min);
            let (from, to) = (work.save(self.function, "from", from), work.save(self.function, "to", to));
            let has_common = is_full.and(from.clone().binary(Op::Le, to.clone()));
            let (scan, mut common) = (self.shape.scan(true)?, code.inner());
            let plain = |function: &mut Function, terms| {
                let names = with_corners(&self.shape.names, &[tile[ROW].clone(), tile[COLUMN].clone(), terms]);
                ast::translate(
                    &mut Plain { function, indices: self.indices, body: self.body },
                    &scan,
                    &names,
                    code.site,
                )
            };
            work.block
                .extend(plain(self.function, (first, has_common.clone().select(from.clone() - 1, last.clone())))?);
            let after = plain(self.function, (to.clone() + 1, last))?;
            self.registers(&mut common, true.into(), (from, to))?;
            work.branch(has_common, [common.block, after].concat(), Vec::new());
        }
        let mut body = code.inner();
        body.branch(self.shape.meets(&[ROW, COLUMN])?.holds(&tile)?, work.block, Vec::new());
        for axis in [ROW, COLUMN] {
            let (round, (first, last)) = (std::mem::take(&mut body.block), block[axis].clone());
            body.count(self.indices[axis], first, last, self.tile[axis], round);
        }
        code.block.append(&mut body.block);
        Ok(())
    }

    /// Loads a tile of results, adds the given terms to them, and stores them.
    fn registers(&mut self, code: &mut Code, is_full: Expr, (first, last): (Expr, Expr)) -> Result<(), Reason> {
        let (kernel, [row, column, sum]) = (self.kernel, self.indices);
        let own: Vec<_> = assigned(&kernel.arithmetic).into_iter().collect();
        let (mut load, mut store, mut term) = (code.inner(), code.inner(), code.inner());
        let (mut load_edge, mut store_edge) = (self.copy_edge(code, true)?, code.inner());
        let mut row_operands = Vector::several(self.function, kernel.vectors, kernel.lanes, row, &[]);
        for (number, (var, _)) in kernel.operands[ROW].iter().enumerate() {
            for vector in &mut row_operands {
                vector.add(self.function, *var);
                let mut source = self.packed(ROW, number, vector.offset.into());
                source.ty.lanes = kernel.lanes;
                term.assign(&vector.vars[var], Place::from(source).load());
            }
        }
        for offset in 0..self.tile[COLUMN] {
            let shift = BTreeMap::from([(column, value(column) + offset)]);
            let column_operands = kernel.operands[COLUMN].iter().enumerate();
            let mut values: BTreeMap<_, _> = column_operands
                .map(|(number, (var, _))| (*var, Place::from(self.packed(COLUMN, number, offset.into())).load()))
                .collect();
            values.extend(shift.clone());
            for mut vector in row_operands.clone() {
                own.iter().for_each(|&var| vector.add(self.function, var));
                for statement in &kernel.arithmetic {
                    let StmtKind::Assign(Place::Var(var, _), new) = &statement.kind else { return Err(Reason::NoGain) };
                    term.assign(&vector.vars[var], vector.value(&edit::substituted(new, &values), None));
                }
                for ((var, memory), edge) in kernel.results.iter().zip(&self.edges) {
                    let (register, element) =
                        (&vector.vars[var], edit::substituted_place(&memory.clone().into(), &shift));
                    load.assign(register, vector.value(&element.load(), None));
                    vector.store(
                        self.function,
                        &mut store,
                        element.as_memory().ok_or(Reason::NoGain)?,
                        register.load(),
                        None,
                    );
                    let mut stand_in = edge.at([(vector.offset.into(), 1), (offset.into(), self.tile[ROW])]);
                    stand_in.ty.lanes = kernel.lanes;
                    load_edge.assign(register, Place::from(stand_in.clone()).load());
                    store_edge.assign(&stand_in.into(), register.load());
                }
            }
        }
        store_edge.block.extend(self.copy_edge(code, false)?.block);
        // Unless told that edges are rare, LLVM gives their loops the registers that the results need.
        let is_full = Expr::math(Math::Expect, [is_full, true.into()]);
        code.branch(is_full.clone(), load.block, load_edge.block);
        code.count(sum, first, last, 1, term.block);
        code.branch(is_full, store.block, store_edge.block);
        Ok(())
    }

    /// Copies the elements of the tile that lie in the shape to the stand-in, or back.
    fn copy_edge(&mut self, code: &Code, is_inward: bool) -> Result<Code, Reason> {
        let offsets = ["down", "across"].map(|name| edit::counter(self.function, name));
        let at = [ROW, COLUMN].map(|axis| value(self.indices[axis]) + value(offsets[axis]));
        let (shift, mut body) = (self.indices.into_iter().zip(at.clone()).collect(), code.inner());
        let is_element =
            self.shape.covers(&[ROW, COLUMN])?.holds(&point([at[ROW].clone(), at[COLUMN].clone(), 0.into()]))?;
        for ((_, memory), edge) in self.kernel.results.iter().zip(&self.edges) {
            let element = edit::substituted_place(&memory.clone().into(), &shift);
            let stand_in = Place::from(edge.at([(value(offsets[ROW]), 1), (value(offsets[COLUMN]), self.tile[ROW])]));
            if is_inward {
                body.assign(&stand_in, is_element.clone().conditional(element.load(), self.kernel.padding(memory.ty)));
            } else {
                body.branch(
                    is_element.clone(),
                    vec![StmtKind::Assign(element, stand_in.load()).at(code.site)],
                    Vec::new(),
                );
            }
        }
        for axis in [ROW, COLUMN] {
            let round = std::mem::take(&mut body.block);
            body.count(offsets[axis], 0.into(), (self.tile[axis] - 1).into(), 1, round);
        }
        Ok(body)
    }
}
