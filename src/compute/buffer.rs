//! Typed device buffers, declared first and allocated together.
//!
//! Declaring costs nothing, so a solver's memory is known, and can be refused, before any of it
//! exists.

use std::marker::PhantomData;
use std::ptr;
use std::sync::Arc;

use bytemuck::Pod;
use opencl3::memory::{CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_mem};
use parking_lot::Mutex;

use super::Compute;
use super::status::{During, Held};
use crate::{Error, Result};

pub(super) type Memory = opencl3::memory::Buffer<u8>;

struct Slot {
    name: String,
    bytes: usize,
    memory: Mutex<Option<Held<Memory>>>,
}

/// An array on the device. Clones are the same array.
#[derive(Clone)]
pub struct Buffer<T> {
    slot: Arc<Slot>,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub(super) fn new(name: &str, len: usize, memory: Option<Memory>) -> Self {
        let memory = Mutex::new(memory.map(Held::new));
        let slot = Arc::new(Slot { name: name.into(), bytes: len * size_of::<T>(), memory });
        Self { slot, element: PhantomData }
    }

    pub fn name(&self) -> &str {
        &self.slot.name
    }

    pub fn len(&self) -> usize {
        self.slot.bytes / size_of::<T>()
    }

    /// Exchanges the contents of two buffers of one size, without copying.
    pub fn swap(&self, other: &Self) {
        assert_eq!(self.len(), other.len());
        let mine = self.slot.memory.lock().take();
        let its = std::mem::replace(&mut *other.slot.memory.lock(), mine);
        *self.slot.memory.lock() = its;
    }

    /// The same memory, as elements of another type.
    pub fn cast<U>(&self) -> Buffer<U> {
        Buffer { slot: self.slot.clone(), element: PhantomData }
    }

    pub(super) fn handle(&self) -> Result<cl_mem> {
        let memory = self.slot.memory.lock();
        let missing = || Error::device(format!("the buffer `{}` was never allocated", self.name()));
        memory.as_ref().map(|memory| memory.get()).ok_or_else(missing)
    }
}

/// The buffers that a simulation declares.
#[derive(Default)]
pub struct Layout {
    state: Vec<Buffer<u8>>,
    scratch: Vec<Buffer<u8>>,
}

impl Layout {
    /// Declares a buffer whose contents decide the next sub-interval.
    pub fn state<T: Pod>(&mut self, name: &str, len: usize) -> Buffer<T> {
        let buffer = Buffer::new(name, len, None);
        self.state.push(buffer.cast());
        buffer
    }

    /// Declares a buffer that can be made again from the state and the scene.
    pub fn scratch<T: Pod>(&mut self, name: &str, len: usize) -> Buffer<T> {
        let buffer = Buffer::new(name, len, None);
        self.scratch.push(buffer.cast());
        buffer
    }

    /// The buffers that a checkpoint holds.
    pub fn saved(&self) -> &[Buffer<u8>] {
        &self.state
    }

    fn buffers(&self) -> impl Iterator<Item = &Buffer<u8>> {
        self.state.iter().chain(&self.scratch)
    }

    /// The size of all the buffers together.
    pub fn bytes(&self) -> u64 {
        self.buffers().map(|buffer| buffer.len() as u64).sum()
    }

    /// The size of the largest buffer, which devices limit separately.
    pub fn largest(&self) -> u64 {
        self.buffers().map(|buffer| buffer.len() as u64).max().unwrap_or(0)
    }

    pub fn largest_name(&self) -> Option<&str> {
        self.buffers().max_by_key(|buffer| buffer.len()).map(Buffer::name)
    }

    /// Allocates every buffer, full of zeros.
    pub fn allocate(&self, on: &Compute) -> Result<()> {
        Self::allocate_each(self.buffers(), on)
    }

    /// Whether the two have the same state buffers.
    pub fn has_state_of(&self, other: &Self) -> bool {
        let shape = |buffer: &Buffer<u8>| (buffer.slot.name.clone(), buffer.len());
        self.state.iter().map(shape).eq(other.state.iter().map(shape))
    }

    /// Takes each state buffer from a layout that declared the same ones, unless its size has changed,
    /// and allocates the rest.
    pub fn inherit(&self, former: &Self, on: &Compute) -> Result<()> {
        let pairs = self.state.iter().zip(&former.state);
        let (kept, resized): (Vec<_>, Vec<_>) =
            pairs.partition(|(mine, its)| mine.len() == its.len());
        Self::allocate_each(self.scratch.iter().chain(resized.iter().map(|(mine, _)| *mine)), on)?;
        kept.iter().for_each(|(mine, its)| mine.swap(its));
        Ok(())
    }

    fn allocate_each<'a>(
        buffers: impl Iterator<Item = &'a Buffer<u8>>,
        on: &Compute,
    ) -> Result<()> {
        for buffer in buffers {
            // OpenCL has no empty buffers, and fills whole words.
            let bytes = buffer.len().max(1).next_multiple_of(4);
            // SAFETY: no host pointer is passed.
            let memory =
                unsafe { Memory::create(&on.context, CL_MEM_READ_WRITE, bytes, ptr::null_mut()) };
            let mut memory = Held::new(memory.during("allocating memory")?);
            // Drivers allocate on first use, so filling also brings a shortage to light now.
            // SAFETY: the range is the whole buffer, and the pattern is copied during the call.
            unsafe { on.queue().enqueue_fill_buffer(&mut memory, &[0; 4], 0, bytes, &[]) }
                .map(Held::new)
                .during("allocating memory")?;
            *buffer.slot.memory.lock() = Some(memory);
        }
        on.finish()
    }
}

impl Compute {
    /// Copies `data` over the whole of `buffer`.
    pub fn write<T: Pod>(&self, buffer: &Buffer<T>, data: &[T]) -> Result<()> {
        assert_eq!(data.len(), buffer.len(), "writing `{}`", buffer.name());
        if let Some(memory) = buffer.slot.memory.lock().as_mut().filter(|_| !data.is_empty()) {
            let bytes = bytemuck::cast_slice(data);
            // SAFETY: the write blocks, so `data` outlives it, and the sizes are equal.
            unsafe { self.queue().enqueue_write_buffer(memory, CL_BLOCKING, 0, bytes, &[]) }
                .map(Held::new)
                .during("writing to the device")?;
        }
        buffer.handle().map(drop)
    }

    /// Waits for the work submitted so far, and copies `buffer` to the host.
    pub fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        self.read_start(buffer, buffer.len())
    }

    /// The same for only its first `count` elements.
    pub fn read_start<T: Pod>(&self, buffer: &Buffer<T>, count: usize) -> Result<Vec<T>> {
        let mut data = vec![T::zeroed(); count.min(buffer.len())];
        if let Some(memory) = buffer.slot.memory.lock().as_ref().filter(|_| !data.is_empty()) {
            let bytes = bytemuck::cast_slice_mut(&mut data);
            // SAFETY: the read blocks, so `data` outlives it, and it is no larger than the buffer.
            unsafe { self.queue().enqueue_read_buffer(memory, CL_BLOCKING, 0, bytes, &[]) }
                .map(Held::new)
                .during("reading from the device")?;
        }
        buffer.handle().map(|_| data)
    }

    /// Allocates a buffer of its own that holds `data`.
    pub fn upload<T: Pod>(&self, name: &str, data: &[T]) -> Result<Buffer<T>> {
        let buffer = self.allocate(|layout| layout.scratch(name, data.len()))?;
        self.write(&buffer, data)?;
        Ok(buffer)
    }

    /// Allocates at once whatever `declare` declares.
    pub fn allocate<T>(&self, declare: impl FnOnce(&mut Layout) -> T) -> Result<T> {
        let mut layout = Layout::default();
        let declared = declare(&mut layout);
        layout.allocate(self)?;
        Ok(declared)
    }
}
