//! A buffer that OpenCL writes and OpenGL reads. Where the two share memory it is one buffer, and otherwise
//! it is two, with a copy through the host.

use std::rc::Rc;

use bytemuck::Pod;
use glium::GlObject;
use glium::backend::Context;
use glium::buffer::{Buffer as GlBuffer, BufferMode, BufferType};

use super::failed;
use crate::Result;
use crate::compute::{Buffer, Compute};

pub struct InteropBuffer<T: Pod> {
    /// First, since OpenCL's wrapper must go before the buffer that it wraps.
    pub device: Buffer<T>,
    pub gl: GlBuffer<[T]>,
    is_shared: bool,
}

impl<T: Pod> InteropBuffer<T> {
    /// If `is_shared`, `on` must share with `gl`.
    pub(super) fn new(gl: &Rc<Context>, on: &Compute, len: usize, is_shared: bool) -> Result<Self> {
        // OpenCL has no empty buffers.
        let (len, kind) = (len.max(1), BufferType::ArrayBuffer);
        // Mesa keeps a buffer that the host can map in system memory, even for a GPU with its own.
        let mode = if is_shared { BufferMode::Immutable } else { BufferMode::Default };
        let buffer = GlBuffer::empty_array(gl, kind, len, mode)
            .map_err(|cause| failed("allocating a buffer", cause))?;
        let device = if is_shared {
            gl.finish();
            // SAFETY: the buffer has this size and outlives the wrapper. glium replaces a buffer's
            // storage only when it writes, which `deliver` never asks of a shared one.
            unsafe { on.wrap_gl_buffer(buffer.get_id(), len)? }
        } else {
            on.allocate(|layout| layout.scratch("interop", len))?
        };
        Ok(Self { device, gl: buffer, is_shared })
    }

    /// What must be acquired before a kernel writes it.
    pub fn shared(&self) -> Option<Buffer<u8>> {
        self.is_shared.then(|| self.device.cast())
    }

    /// Makes finished work visible to OpenGL. A shared buffer needs nothing.
    pub fn deliver(&self, on: &Compute) -> Result<()> {
        if !self.is_shared {
            self.gl.write(&on.read(&self.device)?);
        }
        Ok(())
    }

    /// What OpenGL holds.
    pub fn read_back<U: Pod>(&self) -> Result<Vec<U>> {
        let held = self.gl.read().map_err(|cause| failed("reading a buffer", cause))?;
        Ok(bytemuck::pod_collect_to_vec(&held))
    }
}

/// Acquires the `shared` buffers from OpenGL, submits `work`, and releases them.
pub fn with_acquired(
    gl: &Context,
    on: &Compute,
    shared: &[Buffer<u8>],
    work: impl FnOnce() -> Result<()>,
) -> Result<()> {
    if shared.is_empty() {
        return work();
    }
    gl.finish();
    let acquired = on.acquire(shared)?;
    work()?;
    acquired.release()
}
