//! OpenGL contexts, and the buffers that OpenCL shares with them.
#![allow(unsafe_code)]

mod handles;
mod link;
mod offscreen;
mod pixels;
mod points;
mod twin;
mod window;

use std::rc::Rc;

pub use link::{Interop, Link};
pub use offscreen::Offscreen;
pub use pixels::Pixels;
pub use points::{BYTES_PER_POINT, Point, PointSet, Tint};
pub use twin::{Twin, with_acquired};
pub use window::Window;

use crate::Error;
use crate::compute::GlHandles;

/// An OpenGL context, as glium and as the window system know it.
#[derive(Clone)]
pub struct Gl {
    context: Rc<glium::backend::Context>,
    handles: GlHandles,
}

/// An error from OpenGL or the window system.
pub fn failed(action: &str, cause: impl std::fmt::Display) -> Error {
    Error::device(format!("OpenGL failed while {action}: {cause}"))
}
