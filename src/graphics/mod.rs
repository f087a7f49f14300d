//! OpenGL contexts, and the buffers that OpenCL shares with them.
#![allow(unsafe_code)]

mod devices;
mod handles;
mod interop_buffer;
mod offscreen;
mod pixels;
mod points;
mod voxels;
mod window;

use std::rc::Rc;

pub use devices::{Devices, Interop};
use glium::glutin::display::GlDisplay;
pub use interop_buffer::{InteropBuffer, with_acquired};
pub use offscreen::Offscreen;
pub use pixels::Pixels;
pub use points::{BYTES_PER_POINT, Point, PointSet, Tint};
pub use voxels::Voxels;
pub use window::Window;

use crate::Error;
use crate::compute::GlHandles;

/// An OpenGL context, as glium and as the window system know it.
#[derive(Clone)]
pub struct Gl {
    context: Rc<glium::backend::Context>,
    handles: GlHandles,
    /// The width in pixels of the largest point that it draws.
    largest_point: f32,
}

/// Asks the current context of `display` for its largest point, which glium does not expose.
fn largest_point(display: &impl GlDisplay) -> f32 {
    const POINT_SIZE_RANGE: u32 = 0x0b12;
    let (address, mut range) = (display.get_proc_address(c"glGetFloatv"), [1.0f32; 2]);
    if !address.is_null() {
        // SAFETY: every OpenGL has this function, with this signature, and the query writes two floats.
        unsafe {
            let get: unsafe extern "system" fn(u32, *mut f32) = std::mem::transmute(address);
            get(POINT_SIZE_RANGE, range.as_mut_ptr());
        }
    }
    range[1]
}

/// An error from OpenGL or the window system.
pub fn failed(action: &str, cause: impl std::fmt::Display) -> Error {
    Error::device(format!("OpenGL failed while {action}: {cause}"))
}
