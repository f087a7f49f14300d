//! NumPy's `.npy` arrays and `.npz` archives.

mod array;
mod particles;
mod writer;

pub use array::{LARGEST_ARRAY, MAGIC, read_array};
pub use particles::{read_npy, read_npz};
pub use writer::write_npz;
