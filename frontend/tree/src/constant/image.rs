//! Constants as bytes in memory.

use super::{Constant, Real, Text, integer_from_bits};
use crate::{Attrs, Program, Symbol, SymbolId, Type, descriptor};

impl Program {
    /// Appends the bytes of a variable or component that holds `value`, or its default if that is `Null`.
    pub fn encode_object(&self, symbol: &Symbol, value: &Constant, image: &mut Vec<u8>) {
        let end = image.len() + self.storage_size(symbol).unwrap_or(0) as usize;
        if symbol.has_descriptor() {
            let header = descriptor::header(symbol.data_type(), symbol.shape.rank(), symbol.attrs);
            let words = [0, self.element_size(symbol).unwrap_or(0) as i64, header];
            image.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        } else {
            let value = symbol.static_length().map_or(value.clone(), |length| value.with_length(length as usize));
            for element in value.elements().iter().cycle().take(symbol.static_count().unwrap_or(0) as usize) {
                self.encode(element, symbol.data_type(), image);
            }
        }
        image.resize(end, 0);
    }

    pub fn encode(&self, value: &Constant, ty: Type, image: &mut Vec<u8>) {
        let mut append = |bits: u128| image.extend(&bits.to_le_bytes()[..ty.kind().into()]);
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
            (Constant::Text(text), _) => image.extend(text.bytes()),
            (Constant::Null | Constant::Record(_), _) => {}
        }
    }

    fn encode_record(&self, record: &Constant, ty: Type, image: &mut Vec<u8>) {
        let start = image.len();
        for (index, &id) in self.components(ty).iter().enumerate() {
            let component = &self.symbols[id];
            let value = match record {
                Constant::Record(values) => &values[index],
                _ => component.initial.as_ref().unwrap_or(&Constant::Null),
            };
            image.resize(start + component.offset as usize, 0);
            self.encode_object(component, value, image);
        }
        image.resize(start + self.type_size(ty) as usize, 0);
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
            Type::Character => Constant::Text(Text::from_bytes(bytes, ty.kind())),
            Type::Derived(_) => self.decode_record(bytes, ty)?,
            Type::Logical(_) | Type::Procedure | Type::Typeless => return None,
        })
    }

    fn decode_record(&self, bytes: &[u8], ty: Type) -> Option<Constant> {
        let values = self.components(ty).iter().map(|&id| self.decode_component(bytes, id));
        let record = Constant::Record(values.collect::<Option<_>>()?);
        let mut image = Vec::new();
        self.encode(&record, ty, &mut image);
        (image == bytes).then_some(record)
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
