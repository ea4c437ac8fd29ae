//! The context that owns isl's objects and meters its work.

use crate::sys;
use std::ffi::{CStr, CString, c_char};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The context has used up its operations.
    OverBudget,
    /// The input was malformed or unbounded, or a number does not fit in 64 bits.
    Invalid,
}

pub type Result<T> = std::result::Result<T, Error>;

pub fn version() -> String {
    // SAFETY: isl returns a static string that ends in a zero.
    unsafe { CStr::from_ptr(sys::isl_version()) }.to_string_lossy().trim().into()
}

/// After its first error a context answers no more questions.
pub struct Context {
    pub(crate) raw: *mut sys::isl_ctx,
}

impl Context {
    /// The budget counts isl's operations, so the same input succeeds or fails alike on every machine.
    pub fn new(budget: u64) -> Context {
        // SAFETY: allocation has no precondition.
        let raw = unsafe { sys::isl_ctx_alloc() };
        assert!(!raw.is_null(), "out of memory");
        // SAFETY: `raw` is a live context.
        unsafe {
            sys::isl_options_set_on_error(raw, sys::ISL_ON_ERROR_CONTINUE as i32);
            // Iterators then hold the schedule's own values.
            sys::isl_options_set_ast_build_scale_strides(raw, 0);
            sys::isl_options_set_ast_build_detect_min_max(raw, 1);
            sys::isl_options_set_ast_print_macro_once(raw, 1);
            sys::isl_ctx_set_max_operations(raw, budget);
        }
        Context { raw }
    }

    /// How many operations it has made, up to `most`. isl tells only whether a limit is reached.
    pub fn spent(self, most: u64) -> u64 {
        let (mut least, mut most) = (0, most);
        while least + 64 < most {
            let middle = least + (most - least) / 2;
            // SAFETY: the context is live.
            unsafe { sys::isl_ctx_set_max_operations(self.raw, middle) };
            *(if self.is_exhausted() { &mut least } else { &mut most }) = middle;
        }
        most
    }

    /// Passes on `answer` only if no operation has failed so far.
    pub(crate) fn checked<T>(&self, answer: Option<T>) -> Result<T> {
        // SAFETY: the context is live.
        match unsafe { sys::isl_ctx_last_error(self.raw) } {
            sys::isl_error_none => answer.ok_or(Error::Invalid),
            sys::isl_error_quota => Err(Error::OverBudget),
            // Running out in the middle of parsing is reported as bad syntax.
            _ if self.is_exhausted() => Err(Error::OverBudget),
            _ => Err(Error::Invalid),
        }
    }

    fn is_exhausted(&self) -> bool {
        // SAFETY: the context is live. Allocating counts as an operation, and the value is freed at once.
        unsafe {
            let probe = sys::isl_val_zero(self.raw);
            sys::isl_val_free(probe);
            probe.is_null()
        }
    }

    pub(crate) fn truth(&self, answer: sys::isl_bool) -> Result<bool> {
        self.checked((answer != sys::isl_bool_error).then_some(answer == sys::isl_bool_true))
    }

    /// # Safety
    /// `text` is null or a string from `malloc`, which this frees.
    pub(crate) unsafe fn take_text(&self, text: *mut c_char) -> Result<String> {
        // SAFETY: as the caller promises.
        unsafe {
            let copy = (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned());
            sys::free(text.cast());
            self.checked(copy)
        }
    }

    /// An infinite or undefined value gives `None`.
    ///
    /// # Safety
    /// `value` is null or an owned reference, which this frees.
    pub(crate) unsafe fn take_integer(&self, value: *mut sys::isl_val) -> Result<Option<i64>> {
        // SAFETY: as the caller promises; isl's functions accept null.
        let (is_integer, text) = unsafe {
            let parts = (sys::isl_val_is_int(value), self.take_text(sys::isl_val_to_str(value)));
            sys::isl_val_free(value);
            parts
        };
        if self.truth(is_integer)? { text?.parse().map(Some).map_err(|_| Error::Invalid) } else { Ok(None) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: every object borrows the context, so none is left.
        unsafe { sys::isl_ctx_free(self.raw) }
    }
}

/// Text with a zero byte becomes empty, which isl rejects.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}
