//! Sets of integer tuples, and relations between them.

use crate::context::c_string;
use crate::{Context, Result, sys};

/// Defines an owner of one reference to an isl object. The pointer is null if the object is invalid.
macro_rules! object {
    ($name:ident $raw:ident: $parse:ident = $read:ident, $copy:ident, $free:ident, $is_empty:ident) => {
        pub struct $name<'c> {
            pub(crate) raw: *mut sys::$raw,
            pub(crate) context: &'c Context,
        }

        impl Context {
            pub fn $parse(&self, text: &str) -> $name<'_> {
                // SAFETY: the context is live and the string outlives the call.
                $name { raw: unsafe { sys::$read(self.raw, c_string(text).as_ptr()) }, context: self }
            }
        }

        impl $name<'_> {
            /// A further reference, for a function that consumes one.
            pub(crate) fn owned(&self) -> *mut sys::$raw {
                // SAFETY: the pointer is null or live.
                unsafe { sys::$copy(self.raw) }
            }

            pub fn is_empty(&self) -> Result<bool> {
                // SAFETY: the pointer is null or live, and is only borrowed.
                self.context.truth(unsafe { sys::$is_empty(self.raw) })
            }
        }

        impl Clone for $name<'_> {
            fn clone(&self) -> Self {
                $name { raw: self.owned(), context: self.context }
            }
        }

        impl Drop for $name<'_> {
            fn drop(&mut self) {
                // SAFETY: the pointer is null or an owned reference.
                unsafe { sys::$free(self.raw) };
            }
        }
    };
}

object!(Set isl_set: set = isl_set_read_from_str, isl_set_copy, isl_set_free, isl_set_is_empty);
object!(Map isl_map: map = isl_map_read_from_str, isl_map_copy, isl_map_free, isl_map_is_empty);

/// Defines methods for isl functions that consume all their arguments.
macro_rules! operations {
    ($owner:ident { $($method:ident($($other:ident: $kind:ident)?) -> $result:ident = $function:ident;)* }) => {
        impl<'c> $owner<'c> {$(
            pub fn $method(&self $(, $other: &$kind<'c>)?) -> $result<'c> {
                $(assert!(std::ptr::eq(self.context, $other.context), "objects of different contexts");)?
                // SAFETY: each argument is null or a fresh reference from one context, which the function consumes.
                $result { raw: unsafe { sys::$function(self.owned() $(, $other.owned())?) }, context: self.context }
            }
        )*}
    };
}

operations!(Set {
    intersect(other: Set) -> Set = isl_set_intersect;
    union(other: Set) -> Set = isl_set_union;
    subtract(other: Set) -> Set = isl_set_subtract;
    coalesce() -> Set = isl_set_coalesce;
    parameters() -> Set = isl_set_params;
    apply(map: Map) -> Set = isl_set_apply;
});

operations!(Map {
    intersect(other: Map) -> Map = isl_map_intersect;
    intersect_domain(set: Set) -> Map = isl_map_intersect_domain;
    intersect_range(set: Set) -> Map = isl_map_intersect_range;
    union(other: Map) -> Map = isl_map_union;
    coalesce() -> Map = isl_map_coalesce;
    reverse() -> Map = isl_map_reverse;
    apply_domain(other: Map) -> Map = isl_map_apply_domain;
    apply_range(other: Map) -> Map = isl_map_apply_range;
    deltas() -> Set = isl_map_deltas;
});

impl Set<'_> {
    /// Whether it is one conjunction of affine constraints, with no stride: then it holds all between its points.
    pub fn is_convex(&self) -> Result<bool> {
        // SAFETY: the pointer is null or live, and is only borrowed.
        let (pieces, has_strides) =
            unsafe { (sys::isl_set_n_basic_set(self.raw), sys::isl_set_involves_locals(self.raw)) };
        Ok(!self.context.truth(has_strides)? && pieces == 1)
    }

    /// The least value of a dimension for any values of the parameters, if there is one.
    pub fn least_value(&self, dimension: u8) -> Result<Option<i64>> {
        // SAFETY: the function consumes a fresh reference, checks the position and returns an owned value.
        unsafe { self.context.take_integer(sys::isl_set_dim_min_val(self.owned(), dimension.into())) }
    }

    pub fn text(&self) -> Result<String> {
        // SAFETY: the set is only borrowed, and the string comes from `malloc`.
        unsafe { self.context.take_text(sys::isl_set_to_str(self.raw)) }
    }
}
