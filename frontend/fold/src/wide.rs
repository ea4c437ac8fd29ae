//! Calls functions of the C library in extended and quad precision, for which Rust has no types.

use fortile_tree::constant::Real;
use std::arch::asm;

/// The versions of one function, which take one or two real or complex numbers and have no other effect.
#[derive(Clone, Copy)]
pub struct Wide {
    pub extended: unsafe extern "C" fn(),
    pub quad: unsafe extern "C" fn(),
}

macro_rules! wide {
    ($name:ident $(, $suffix:literal)?) => {{
        // SAFETY: the functions are called only by `Wide::of`, as their real signatures demand.
        unsafe extern "C" {
            #[link_name = concat!(stringify!($name), "l" $(, $suffix)?)]
            fn extended();
            #[link_name = concat!(stringify!($name), "f128" $(, $suffix)?)]
            fn quad();
        }
        $crate::wide::Wide { extended, quad }
    }};
}
pub(crate) use wide;

impl Wide {
    /// `parts` are the arguments, or their real and imaginary parts. The result has `N` such.
    pub fn of<const N: usize>(self, parts: &[Real]) -> [Real; N] {
        self.call(None, parts)
    }

    /// For a function whose first argument is an integer.
    pub fn of_order(self, order: i32, x: Real) -> Real {
        self.call::<1>(Some(order), &[x])[0]
    }

    fn call<const N: usize>(self, order: Option<i32>, parts: &[Real]) -> [Real; N] {
        let (kind, mut words, mut result) = (parts[0].kind(), [0_u128; 4], [0_u128; 2]);
        words.iter_mut().zip(parts).for_each(|(word, part)| *word = part.bits());
        // The arguments go both on the stack and into vector registers, since a function looks in only one place.
        // Without an order, the first integer register points at the result, for a function that takes an address.
        let address = result.as_mut_ptr();
        let first = order.map_or(address as usize, |order| order as usize);
        macro_rules! call {
            ($function:expr $(, $collect:literal)*) => {
                // SAFETY: this follows the x86-64 System V convention, and leaves both stacks as they were.
                unsafe {
                    asm!(
                        "sub rsp, 64",
                        "movups xmm0, [rsi + 48]", "movups [rsp + 48], xmm0",
                        "movups xmm0, [rsi + 32]", "movups [rsp + 32], xmm0",
                        "movups xmm1, [rsi + 16]", "movups [rsp + 16], xmm1",
                        "movups xmm0, [rsi]", "movups [rsp], xmm0",
                        "call rax",
                        "add rsp, 64",
                        $($collect,)*
                        in("rax") $function, in("rsi") words.as_ptr(), in("r12") address, in("rdi") first,
                        clobber_abi("C"),
                    )
                }
            };
        }
        match (kind, N) {
            (10, 1) => call!(self.extended, "fstp tbyte ptr [r12]"),
            (10, _) => call!(self.extended, "fstp tbyte ptr [r12]", "fstp tbyte ptr [r12 + 16]"),
            (_, 1) => call!(self.quad, "movups [r12], xmm0"),
            _ => call!(self.quad),
        }
        std::array::from_fn(|part| Real::from_bits(result[part], kind))
    }
}
