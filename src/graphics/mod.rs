//! OpenGL contexts, and the vertex buffers that OpenCL shares.
#![allow(unsafe_code)]

mod handles;
mod link;
mod points;
mod window;

pub use link::{Interop, Link};
pub use points::{BYTES_PER_POINT, PointSet, Points};
pub use window::Window;

use crate::Error;

/// An error from OpenGL or the window system.
pub fn failed(action: &str, cause: impl std::fmt::Display) -> Error {
    Error::device(format!("OpenGL failed while {action}: {cause}"))
}
