//! Builds ops, blocks, regions, types and attributes.

use crate::{Options, llvm};
use fortile_hir::{Kind, Ty};
use melior::Context;
use melior::ir::attribute::{
    DenseI32ArrayAttribute, FlatSymbolRefAttribute, FloatAttribute, IntegerAttribute, StringAttribute, TypeAttribute,
};
use melior::ir::operation::{Operation, OperationBuilder, OperationLike, OperationMutLike, OperationRef};
use melior::ir::{Attribute, Block, BlockLike, BlockRef, Identifier, Location, Module, Region, RegionLike, Type};
use std::collections::HashMap;

pub type Value<'c> = melior::ir::Value<'c, 'c>;
pub type Attributes<'c> = [(&'static str, Attribute<'c>)];

pub fn type_text(ty: Ty) -> String {
    let scalar = match ty.kind {
        Kind::Bool => "i1".into(),
        Kind::Integer => format!("i{}", 8 * ty.bytes),
        Kind::Real => format!("f{}", ty.bits()),
        Kind::Complex => format!("!llvm.struct<(f{0}, f{0})>", ty.part().bits()),
        Kind::Pointer => "!llvm.ptr".into(),
        Kind::Pair(are_real) => {
            format!("!llvm.struct<({})>", are_real.map(|is_real| if is_real { "f64" } else { "i64" }).join(", "))
        }
    };
    if ty.lanes == 1 { scalar } else { format!("vector<{}x{scalar}>", ty.lanes) }
}

/// Knows where ops go, and nothing of the program.
pub struct Builder<'c> {
    pub context: &'c Context,
    pub top_level: BlockRef<'c, 'c>,
    /// Where ops go.
    pub block: BlockRef<'c, 'c>,
    pub location: Location<'c>,
    fast_math: bool,
    contracts: bool,
    parsed_attributes: HashMap<String, Attribute<'c>>,
    parsed_types: HashMap<String, Type<'c>>,
    parsed_models: HashMap<String, Module<'c>>,
}

/// Whatever holds a builder. Each closure gets the holder back, so that it can go on with what its caller was doing.
pub trait Regions<'c>: Sized {
    fn builder(&mut self) -> &mut Builder<'c>;

    fn region(&mut self, types: &[Type<'c>], build: impl FnOnce(&mut Self, Vec<Value<'c>>)) -> Region<'c> {
        let region = Region::new();
        let entry = llvm::lasting(region.append_block(self.builder().unplaced_block(types)));
        self.at(entry, |this| {
            let arguments = this.builder().arguments();
            build(this, arguments)
        });
        region
    }

    fn at<T>(&mut self, block: BlockRef<'c, 'c>, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.builder().block, block), self.builder().location);
        let result = build(self);
        let builder = self.builder();
        (builder.block, builder.location) = outer;
        result
    }
}

impl<'c> Regions<'c> for Builder<'c> {
    fn builder(&mut self) -> &mut Builder<'c> {
        self
    }
}

impl<'c> Builder<'c> {
    pub fn new(context: &'c Context, top_level: BlockRef<'c, '_>, options: &Options) -> Builder<'c> {
        let top_level = llvm::lasting(top_level);
        Builder {
            context,
            top_level,
            block: top_level,
            location: Location::unknown(context),
            fast_math: options.fast_math,
            contracts: options.contracts,
            parsed_attributes: HashMap::new(),
            parsed_types: HashMap::new(),
            parsed_models: HashMap::new(),
        }
    }

    pub fn parsed_type(&mut self, text: String) -> Type<'c> {
        *self
            .parsed_types
            .entry(text)
            .or_insert_with_key(|text| Type::parse(self.context, text).expect("the emitter spells types rightly"))
    }

    pub fn ty(&mut self, ty: Ty) -> Type<'c> {
        self.parsed_type(type_text(ty))
    }

    /// For the enumerations of the dialects, which the C API has no constructors for.
    pub fn parsed(&mut self, text: impl Into<String>) -> Attribute<'c> {
        *self.parsed_attributes.entry(text.into()).or_insert_with_key(|text| {
            Attribute::parse(self.context, text).expect("the emitter spells attributes rightly")
        })
    }

    pub fn string(&self, text: &str) -> Attribute<'c> {
        StringAttribute::new(self.context, text).into()
    }

    pub fn symbol(&self, name: &str) -> Attribute<'c> {
        FlatSymbolRefAttribute::new(self.context, name).into()
    }

    pub fn number(&mut self, value: i64, ty: Ty) -> Attribute<'c> {
        IntegerAttribute::new(self.ty(ty), value).into()
    }

    pub fn hidden(&mut self) -> (&'static str, Attribute<'c>) {
        ("visibility_", self.number(1, Ty::I64))
    }

    pub fn unit(&self) -> Attribute<'c> {
        Attribute::unit(self.context)
    }

    pub fn type_attribute(&mut self, ty: Ty) -> Attribute<'c> {
        TypeAttribute::new(self.ty(ty)).into()
    }

    pub fn segments(&self, sizes: &[usize]) -> (&'static str, Attribute<'c>) {
        (
            "operandSegmentSizes",
            DenseI32ArrayAttribute::new(self.context, &sizes.iter().map(|&size| size as i32).collect::<Vec<_>>())
                .into(),
        )
    }

    /// Even fast math keeps NaNs and infinities, which programs test for.
    pub fn real_flags(&mut self, may_regroup: bool) -> (&'static str, Attribute<'c>) {
        let flags = match (self.fast_math, may_regroup) {
            _ if !self.contracts => "none",
            (true, _) => "nsz, arcp, contract, afn, reassoc",
            (false, true) => "nsz, contract, reassoc",
            (false, false) => "contract",
        };
        ("fastmathFlags", self.parsed(format!("#llvm.fastmath<{flags}>")))
    }

    pub fn start(&self, name: &str, operands: &[Value<'c>], attributes: &Attributes<'c>) -> OperationBuilder<'c> {
        let attributes: Vec<_> =
            attributes.iter().map(|&(name, value)| (Identifier::new(self.context, name), value)).collect();
        OperationBuilder::new(name, self.location).add_operands(operands).add_attributes(&attributes)
    }

    pub fn append(&self, builder: OperationBuilder<'c>) -> OperationRef<'c, 'c> {
        self.block.append_operation(builder.build().expect("no result type is inferred"))
    }

    pub fn effect(&self, name: &str, operands: &[Value<'c>], attributes: &Attributes<'c>) {
        self.append(self.start(name, operands, attributes));
    }

    pub fn typed(&self, name: &str, operands: &[Value<'c>], attributes: &Attributes<'c>, ty: Type<'c>) -> Value<'c> {
        self.append(self.start(name, operands, attributes).add_results(&[ty]))
            .result(0)
            .expect("it was given a result")
            .into()
    }

    pub fn op(&mut self, name: &str, operands: &[Value<'c>], attributes: &Attributes<'c>, ty: Ty) -> Value<'c> {
        let ty = self.ty(ty);
        self.typed(name, operands, attributes, ty)
    }

    /// For an op with overflow flags. MLIR keeps those in properties, which its C API cannot set, so
    /// the op is a clone of a parsed one.
    pub fn flagged(&mut self, signature: &str, text: &str, operands: &[Value<'c>]) -> Value<'c> {
        let source = format!("llvm.func @model({signature}) {{ %0 = {text} llvm.return }}");
        let model = self
            .parsed_models
            .entry(source)
            .or_insert_with_key(|source| Module::parse(self.context, source).expect("the emitter spells ops rightly"));
        let body = model.body().first_operation().and_then(|function| function.region(0).ok()?.first_block());
        let mut op = Operation::clone(&body.and_then(|body| body.first_operation()).expect("the model holds the op"));
        op.set_operands(operands);
        op.set_location(self.location);
        self.block.append_operation(op).result(0).expect("the model has a result").into()
    }

    pub fn address_of(&mut self, name: &str) -> Value<'c> {
        self.op("llvm.mlir.addressof", &[], &[("global_name", self.symbol(name))], Ty::PTR)
    }

    pub fn offset(&mut self, address: Value<'c>, bytes: Value<'c>) -> Value<'c> {
        let attributes = [
            ("elem_type", self.type_attribute(Ty::I8)),
            ("rawConstantIndices", self.parsed("array<i32: -2147483648>")),
        ];
        self.op("llvm.getelementptr", &[address, bytes], &attributes, Ty::PTR)
    }

    pub fn constant(&mut self, value: i64, ty: Ty) -> Value<'c> {
        match ty.kind {
            Kind::Pointer => self.op("llvm.mlir.zero", &[], &[], ty),
            Kind::Real => self.real(value as f64, ty),
            // An attribute would not keep the sign.
            _ if ty.is_wide() => {
                let narrow = self.constant(value, Ty::I64);
                self.op("llvm.sext", &[narrow], &[], ty)
            }
            _ => {
                let value = self.number(value, ty.with_lanes(1));
                let scalar = self.op("llvm.mlir.constant", &[], &[("value", value)], ty.with_lanes(1));
                self.pack(&[scalar], ty)
            }
        }
    }

    pub fn real(&mut self, value: f64, ty: Ty) -> Value<'c> {
        let value = FloatAttribute::new(self.context, self.ty(ty.with_lanes(1)), value).into();
        let scalar = self.op("llvm.mlir.constant", &[], &[("value", value)], ty.with_lanes(1));
        self.pack(&[scalar], ty)
    }

    /// One value for each lane, or one for all.
    pub fn pack(&mut self, lanes: &[Value<'c>], ty: Ty) -> Value<'c> {
        if ty.lanes == 1 {
            return lanes[0];
        }
        let mut vector = self.op("llvm.mlir.poison", &[], &[], ty);
        for (position, &lane) in (0..).zip(lanes) {
            let position = self.constant(position, Ty::I32);
            vector = self.op("llvm.insertelement", &[vector, lane, position], &[], ty);
        }
        if lanes.len() > 1 {
            return vector;
        }
        self.shuffle([vector, vector], &vec![0; ty.lanes.into()], ty)
    }

    pub fn shuffle(&mut self, vectors: [Value<'c>; 2], sources: &[i32], ty: Ty) -> Value<'c> {
        let mask = DenseI32ArrayAttribute::new(self.context, sources).into();
        self.op("llvm.shufflevector", &vectors, &[("mask", mask)], ty)
    }

    pub fn lane(&mut self, vector: Value<'c>, position: i64, ty: Ty) -> Value<'c> {
        let position = self.constant(position, Ty::I32);
        self.op("llvm.extractelement", &[vector, position], &[], ty)
    }

    fn unplaced_block(&self, types: &[Type<'c>]) -> Block<'c> {
        Block::new(&types.iter().map(|&ty| (ty, self.location)).collect::<Vec<_>>())
    }

    /// A block at the end of the current region.
    pub fn new_block(&self, types: &[Type<'c>]) -> BlockRef<'c, 'c> {
        self.block.parent_region().expect("ops are emitted into regions").append_block(self.unplaced_block(types))
    }

    pub fn arguments(&self) -> Vec<Value<'c>> {
        (0..self.block.argument_count())
            .filter_map(|position| self.block.argument(position).ok())
            .map(Value::from)
            .collect()
    }

    pub fn jump(&self, to: BlockRef<'c, 'c>, values: &[Value<'c>]) {
        self.append(self.start("llvm.br", values, &[]).add_successors(&[&to]));
    }

    /// `values` go to the first of the two.
    pub fn fork(
        &self,
        condition: Value<'c>,
        [then, otherwise]: [BlockRef<'c, 'c>; 2],
        values: &[Value<'c>],
        attributes: &Attributes<'c>,
    ) {
        let attributes = [attributes, &[self.segments(&[1, values.len(), 0])]].concat();
        self.append(
            self.start("llvm.cond_br", &[&[condition], values].concat(), &attributes)
                .add_successors(&[&then, &otherwise]),
        );
    }
}
