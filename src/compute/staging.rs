//! Page-locked memory on the host, through which large messages go to and from a device.
//!
//! A GPU copies to such memory at the full speed of its bus, and since it is kept, its pages are faulted in only once.

use std::ptr;
use std::sync::atomic::AtomicPtr;

use bytemuck::Pod;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, ClMem};
use opencl3::types::CL_BLOCKING;

use super::buffer::Memory;
use super::held::Held;
use super::status::During;
use super::{Buffer, Compute};
use crate::Result;

/// A buffer that stays mapped for as long as it exists.
pub(super) struct Staging {
    memory: Held<Memory>,
    start: AtomicPtr<u8>,
    bytes: usize,
}

impl Compute {
    /// Copies `buffer` to the host, lets `fill` make `len` new elements from it, and copies those back in its place.
    pub fn rewrite<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        len: usize,
        fill: impl FnOnce(&[T], &mut [T]),
    ) -> Result<()> {
        let (mut kept, needed) = (self.staging.lock(), (buffer.len() + len) * size_of::<T>());
        self.unmap(kept.take_if(|it| it.bytes < needed));
        let staging = match kept.take() {
            Some(staging) => kept.insert(staging),
            None => kept.insert(self.map(needed + needed / 8 + 4)?),
        };
        // SAFETY: this many bytes are mapped and initialised, and the lock keeps any other use away.
        let bytes = unsafe { std::slice::from_raw_parts_mut(*staging.start.get_mut(), needed) };
        let (old, new) = bytemuck::cast_slice_mut(bytes).split_at_mut(buffer.len());
        self.read_into(buffer, old)?;
        fill(old, new);
        self.replace(buffer, new)
    }

    fn map(&self, bytes: usize) -> Result<Staging> {
        let (action, mut start) = ("allocating memory for messages", ptr::null_mut());
        // SAFETY: no host pointer is passed.
        let memory =
            unsafe { Memory::create(&self.context, CL_MEM_ALLOC_HOST_PTR, bytes, ptr::null_mut()) };
        let (memory, access) = (Held::new(memory.during(action)?), CL_MAP_READ | CL_MAP_WRITE);
        // SAFETY: the range is the whole buffer, and the call blocks until it is mapped.
        unsafe {
            self.queue().enqueue_map_buffer(&memory, CL_BLOCKING, access, 0, bytes, &mut start, &[])
        }
        .map(Held::new)
        .during(action)?;
        // SAFETY: that range has just been mapped for writing.
        unsafe { start.cast::<u8>().write_bytes(0, bytes) };
        Ok(Staging { memory, start: AtomicPtr::new(start.cast()), bytes })
    }

    /// Releases the staging memory. A failure is ignored, since it means that the device is lost, which its
    /// next use will report.
    pub(super) fn unmap(&self, staging: Option<Staging>) {
        let Some(Staging { memory, start, .. }) = staging else { return };
        // SAFETY: `map` got this pointer from this buffer, and nothing else holds it.
        let _ = unsafe {
            self.queue().enqueue_unmap_mem_object(memory.get(), start.into_inner().cast(), &[])
        }
        .map(Held::new);
    }
}
