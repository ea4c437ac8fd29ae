//! Constants as bytes in memory.

use super::{Constant, Real, Target, Text, integer_from_bits};
use crate::{Attrs, Program, Symbol, SymbolId, Type, TypeId, descriptor};

/// Bytes, some of which the linker must fill in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    pub bytes: Vec<u8>,
    /// Each with the offset of its eight bytes, which are zero here.
    pub addresses: Vec<(u64, Address)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    /// So many bytes into a variable.
    Data(SymbolId, i64),
    Procedure(SymbolId),
    /// What the runtime knows of a type.
    TypeInfo(TypeId),
}

impl Image {
    pub fn is_zero(&self) -> bool {
        self.addresses.is_empty() && self.bytes.iter().all(|&byte| byte == 0)
    }

    fn add_words(&mut self, words: &[i64]) {
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn add_address(&mut self, address: Option<Address>) {
        self.addresses.extend(address.map(|address| (self.bytes.len() as u64, address)));
        self.add_words(&[0]);
    }
}

impl Program {
    pub fn image(&self, value: &Constant, ty: Type) -> Image {
        let mut image = Image::default();
        self.encode(value, ty, &mut image);
        image
    }

    /// A variable or component that holds `value`, or its default if that is `Null`.
    pub fn object_image(&self, symbol: &Symbol, value: &Constant) -> Image {
        let mut image = Image::default();
        self.encode_object(symbol, value, &mut image);
        image
    }

    fn encode_object(&self, symbol: &Symbol, value: &Constant, image: &mut Image) {
        let end = image.bytes.len() + self.storage_size(symbol).unwrap_or(0) as usize;
        if symbol.has_descriptor() {
            self.encode_descriptor(
                symbol,
                if let Constant::Target(target) = value { Some(target) } else { None },
                image,
            );
        } else {
            let value = symbol.static_length().map_or(value.clone(), |length| value.with_length(length as usize));
            for element in value.elements().iter().cycle().take(symbol.static_count().unwrap_or(0) as usize) {
                self.encode(element, symbol.data_type(), image);
            }
        }
        image.bytes.resize(end, 0);
    }

    fn encode_descriptor(&self, pointer: &Symbol, target: Option<&Target>, image: &mut Image) {
        let (ty, rank, start) = (pointer.data_type(), pointer.shape.rank(), image.bytes.len());
        let dynamic = target.filter(|_| ty.is_polymorphic()).map_or(ty, |target| target.designator.ty);
        let size = target.map_or(self.element_size(pointer).unwrap_or(0) as i64, |target| target.size);
        image.add_address(target.map(|target| Address::Data(target.root, target.offset)));
        image.add_words(&[size, descriptor::header(ty, rank, pointer.attrs)]);
        image.bytes[start + descriptor::TYPE_CODE as usize] = descriptor::type_code(dynamic).cast_unsigned();
        target.iter().flat_map(|target| &target.dimensions).for_each(|dimension| image.add_words(dimension));
        if let Some(id) = dynamic.derived() {
            image.bytes.resize(start + descriptor::addendum(rank) as usize, 0);
            image.add_address(Some(Address::TypeInfo(id)));
        }
    }

    fn encode(&self, value: &Constant, ty: Type, image: &mut Image) {
        let mut append = |bits: u128| image.bytes.extend(&bits.to_le_bytes()[..ty.width().into()]);
        match (value, ty) {
            (Constant::Array(_, elements), _) => elements.iter().for_each(|element| self.encode(element, ty, image)),
            (_, Type::Derived(_)) => self.encode_record(value, ty, image),
            (Constant::Integer(value), _) => append(value.cast_unsigned()),
            (Constant::Logical(value), _) => append((*value).into()),
            (Constant::Real(value), _) => append(value.bits()),
            (Constant::Complex(real, imaginary), _) => {
                append(real.bits());
                append(imaginary.bits());
            }
            (Constant::Text(text), _) => image.bytes.extend(text.bytes()),
            (Constant::Target(procedure), _) => image.add_address(Some(Address::Procedure(procedure.root))),
            (Constant::Null | Constant::Record(_), _) => {}
        }
    }

    /// Each component with the value that it has in `record`, which is its default if that is `Null`.
    pub(super) fn component_values<'a>(
        &'a self,
        record: &'a Constant,
        ty: Type,
    ) -> impl Iterator<Item = (&'a Symbol, &'a Constant)> {
        self.components(ty).iter().enumerate().map(move |(index, &id)| match (record, &self.symbols[id]) {
            (Constant::Record(values), component) => (component, &values[index]),
            (_, component) => (component, component.initial.as_ref().unwrap_or(&Constant::Null)),
        })
    }

    fn encode_record(&self, record: &Constant, ty: Type, image: &mut Image) {
        let start = image.bytes.len();
        for (component, value) in self.component_values(record, ty) {
            image.bytes.resize(start + component.offset as usize, 0);
            self.encode_object(component, value, image);
        }
        image.bytes.resize(start + self.type_size(ty) as usize, 0);
    }

    /// The scalar that `bytes` hold. Nothing if no constant has just these bytes: an address, a logical that is
    /// neither 0 nor 1, or a structure with something in its padding.
    pub fn decode(&self, bytes: &[u8], ty: Type) -> Option<Constant> {
        let bits = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        Some(match ty {
            Type::Integer(kind) => Constant::Integer(integer_from_bits(bits(bytes), kind)),
            Type::Logical(_) if bits(bytes) <= 1 => Constant::Logical(bits(bytes) == 1),
            Type::Real(kind) => Constant::Real(Real::from_bits(bits(bytes), kind)),
            Type::Complex(kind) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                Constant::Complex(Real::from_bits(bits(real), kind), Real::from_bits(bits(imaginary), kind))
            }
            Type::Character(_) => Constant::Text(Text::from_bytes(bytes, ty.kind())),
            Type::Derived(_) => self.decode_record(bytes, ty)?,
            Type::Logical(_) | Type::Class(_) | Type::Procedure | Type::Typeless => return None,
        })
    }

    fn decode_record(&self, bytes: &[u8], ty: Type) -> Option<Constant> {
        let values = self.components(ty).iter().map(|&id| self.decode_component(bytes, id));
        let record = Constant::Record(values.collect::<Option<_>>()?);
        (self.image(&record, ty).bytes == bytes).then_some(record)
    }

    fn decode_component(&self, record: &[u8], id: SymbolId) -> Option<Constant> {
        let component = &self.symbols[id];
        if component.has(Attrs::INDIRECT) {
            return None;
        }
        let size = self.element_size(component)? as usize;
        let element = |index: u64| {
            let start = component.offset as usize + index as usize * size;
            self.decode(record.get(start..start + size)?, component.data_type())
        };
        if component.shape.rank() == 0 {
            return element(0);
        }
        let extents = component.static_bounds()?.iter().map(|&(_, extent)| extent).collect();
        Some(Constant::Array(extents, (0..component.static_count()?).map(element).collect::<Option<_>>()?))
    }
}
