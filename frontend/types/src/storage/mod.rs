//! Where each variable lives, and what it holds when the program starts.

mod data;
mod frames;
mod layout;
mod presets;

pub use data::data_set;
pub use frames::{Frame, add_borrowed_frames, type_shared_storage};
pub use layout::lay_out;
pub use presets::with_presets;
