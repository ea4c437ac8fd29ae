//! Integers, strings and arrays as constants, and their bytes in memory.

use fortile_tree::constant::{Real, Text, fits_integer, integer_from_bits, largest_integer};
use fortile_tree::{Constant, Intrinsic, Program, Type};

fn text(letters: &str) -> Constant {
    Constant::Text(letters.as_bytes().into())
}

fn image(value: &Constant, ty: Type) -> Vec<u8> {
    Program::default().image(value, ty).bytes
}

#[test]
fn an_integer_kind_holds_one_more_negative_number() {
    for kind in [1, 2, 4, 8] {
        let largest = largest_integer(kind);
        assert!(fits_integer(largest, kind) && fits_integer(-largest - 1, kind));
        assert!(!fits_integer(largest + 1, kind) && !fits_integer(-largest - 2, kind));
    }
    assert_eq!(integer_from_bits(0x1_80, 1), -128);
    assert_eq!(Constant::Integer(1 << 63).as_integer(), None);
}

#[test]
fn constants_are_equal_by_their_bits() {
    let real = |value: f64| Constant::Real(value.into());
    assert_eq!(real(f64::NAN), real(f64::NAN));
    assert_ne!(real(0.0), real(-0.0));
    assert_ne!(real(1.0), Constant::Real(Real::one(4)));
}

#[test]
fn strings_are_cut_or_padded_with_blanks() {
    let strings = Constant::vector(vec![text("a"), text("bcd")]);
    assert_eq!(strings.with_length(2), Constant::vector(vec![text("a "), text("bc")]));
    assert_eq!(Constant::Integer(1).with_length(2), Constant::Integer(1));
}

#[test]
fn a_wide_string_counts_characters_and_not_bytes() {
    let wide = Text::from_codes([0x41, 0x1_0203], 4).with_length(3);
    assert_eq!(wide.codes().collect::<Vec<_>>(), [0x41, 0x1_0203, Text::BLANK]);
    assert_eq!(wide.slice(1..2).bytes(), [3, 2, 1, 0]);
}

#[test]
fn scalars_read_back_from_their_little_endian_bytes() {
    let cases: [(Constant, Type, &[u8]); 5] = [
        (Constant::Integer(-2), Type::Integer(2), &[0xfe, 0xff]),
        (Constant::Logical(true), Type::Logical(4), &[1, 0, 0, 0]),
        (Constant::Real(Real::one(4)), Type::Real(4), &[0, 0, 0x80, 0x3f]),
        (Constant::Complex(Real::zero(4), -Real::zero(4)), Type::Complex(4), &[0, 0, 0, 0, 0, 0, 0, 0x80]),
        (text("ab"), Type::TEXT, b"ab"),
    ];
    for (value, ty, bytes) in cases {
        assert_eq!(image(&value, ty), bytes);
        assert_eq!(Program::default().decode(bytes, ty), Some(value));
    }
}

#[test]
fn an_array_lies_element_after_element() {
    let vector = Constant::vector(vec![Constant::Integer(1), Constant::Integer(0x203)]);
    assert_eq!(image(&vector, Type::Integer(2)), [1, 0, 3, 2]);
}

#[test]
fn no_logical_has_other_bits_than_zero_and_one() {
    assert_eq!(Program::default().decode(&[2], Type::Logical(1)), None);
}

#[test]
fn an_intrinsic_is_found_by_its_name_or_an_old_one() {
    for &intrinsic in Intrinsic::ALL {
        assert_eq!(Intrinsic::named(intrinsic.name(), true), Some(intrinsic));
    }
    assert_eq!(Intrinsic::named("dsqrt", false), Some(Intrinsic::Sqrt));
    assert_eq!(Intrinsic::named("c_loc", false), None);
}
