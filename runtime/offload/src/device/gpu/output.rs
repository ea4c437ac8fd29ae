//! Runs the output statements that a kernel has recorded, through the Fortran runtime. So they print as the host's do.

use crate::device::Device;
use crate::{Outcome, Text};
use fortile_abi::{OUTPUT_BYTES, Record, Step};
use std::collections::HashMap;
use std::ffi::c_char;

/// Of rank one, as LLVM's runtime lays it out.
#[repr(C)]
struct Descriptor {
    base: *const u8,
    element_bytes: usize,
    version: i32,
    rank: u8,
    type_code: u8,
    attributes: [u8; 2],
    lower: usize,
    extent: usize,
    stride: usize,
}

const DESCRIPTOR_VERSION: i32 = 20240719;

unsafe extern "C" {
    fn _FortranAioBeginExternalListOutput(unit: i32, file: *const c_char, line: i32) -> usize;
    fn _FortranAioBeginExternalFormattedOutput(
        format: *const u8,
        bytes: usize,
        descriptor: usize,
        unit: i32,
        file: *const c_char,
        line: i32,
    ) -> usize;
    fn _FortranAioBeginFlush(unit: i32, file: *const c_char, line: i32) -> usize;
    fn _FortranAioSetAdvance(cookie: usize, word: *const u8, bytes: usize) -> bool;
    fn _FortranAioOutputDescriptor(cookie: usize, items: &Descriptor) -> bool;
    fn _FortranAioEndIoStatement(cookie: usize) -> i32;
}

type Taken<'b> = (Step, i64, &'b [u8]);

fn run_statement(steps: &[Taken], place: Text) {
    let (mut cookie, file) = (0, place.0.as_ptr());
    for &(step, number, bytes) in steps {
        let (start, length, unit) = (bytes.as_ptr(), bytes.len(), number as i32);
        // SAFETY: the compiler makes a statement's first step begin it and its last end it, and the bytes outlive both.
        unsafe {
            match step {
                Step::Listed => cookie = _FortranAioBeginExternalListOutput(unit, file, 0),
                Step::Formatted => cookie = _FortranAioBeginExternalFormattedOutput(start, length, 0, unit, file, 0),
                Step::Flush => cookie = _FortranAioBeginFlush(unit, file, 0),
                Step::Advance => _ = _FortranAioSetAdvance(cookie, start, length),
                Step::Items => {
                    let element_bytes = (number >> 8) as usize;
                    let items = Descriptor {
                        base: start,
                        element_bytes,
                        version: DESCRIPTOR_VERSION,
                        rank: 1,
                        type_code: number as u8,
                        attributes: [0; 2],
                        lower: 1,
                        extent: length.checked_div(element_bytes).unwrap_or(1),
                        stride: element_bytes,
                    };
                    _FortranAioOutputDescriptor(cookie, &items);
                }
                Step::End => _ = _FortranAioEndIoStatement(cookie),
            }
        }
    }
}

/// The steps of different threads are mixed, so each statement is run when its last one comes.
pub fn print(device: &dyn Device, address: usize, place: Text) -> Outcome {
    let mut count = [0; 8];
    device.read(address, &mut count)?;
    let wanted = usize::from_ne_bytes(count);
    if wanted == 0 {
        return Ok(());
    }
    let mut words = vec![0u64; wanted.min(OUTPUT_BYTES) / 8];
    // SAFETY: any bytes are words, which are what aligns the items.
    let all = unsafe { words.align_to_mut::<u8>().1 };
    device.read(address + 8, all)?;
    device.write(address, &[0; 8])?;
    let (mut rest, mut open) = (&*all, HashMap::<u64, Vec<Taken>>::new());
    while let Some((head, after)) = rest.split_first_chunk::<{ size_of::<Record>() }>() {
        // SAFETY: it is all words.
        let record: Record = unsafe { std::mem::transmute(*head) };
        let steps = [Step::Listed, Step::Formatted, Step::Flush, Step::Advance, Step::Items, Step::End];
        let step = steps.into_iter().find(|&step| step as u64 == record.step);
        // The first record that found no room still has its head.
        let Some(step) = step.filter(|_| record.bytes <= after.len()) else { break };
        open.entry(record.statement).or_default().push((step, record.number, &after[..record.bytes]));
        if step == Step::End {
            run_statement(&open.remove(&record.statement).unwrap_or_default(), place);
        }
        rest = &after[record.bytes.next_multiple_of(8)..];
    }
    if wanted > OUTPUT_BYTES {
        return Err(format!("a kernel can hold {} MiB of output, and this one made more", OUTPUT_BYTES >> 20));
    }
    Ok(())
}
