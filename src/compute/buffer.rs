//! Typed arrays on the device, and copying to and from them.
//!
//! A buffer can change its length, as it must when particles move between the ranks of a run.

use std::marker::PhantomData;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::Pod;
use opencl3::error_codes::ClError;
use opencl3::memory::{CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_mem};
use parking_lot::Mutex;

use super::Compute;
use super::held::Held;
use super::status::During;
use crate::{Error, Result};

pub(super) type Memory = opencl3::memory::Buffer<u8>;

/// Memory on the device, which may have room to spare.
struct Allocation {
    memory: Held<Memory>,
    bytes: usize,
}

struct Slot {
    name: String,
    bytes: AtomicUsize,
    allocation: Mutex<Option<Allocation>>,
}

/// An array on the device. Clones are the same array.
#[derive(Clone)]
pub struct Buffer<T> {
    slot: Arc<Slot>,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub(super) fn new(name: &str, len: usize, memory: Option<Memory>) -> Self {
        let bytes = len * size_of::<T>();
        let allocation =
            memory.map(|memory| Allocation { memory: Held::new(memory), bytes }).into();
        let slot = Arc::new(Slot { name: name.into(), bytes: bytes.into(), allocation });
        Self { slot, element: PhantomData }
    }

    pub fn name(&self) -> &str {
        &self.slot.name
    }

    pub fn len(&self) -> usize {
        self.bytes() / size_of::<T>()
    }

    fn bytes(&self) -> usize {
        self.slot.bytes.load(Ordering::Relaxed)
    }

    /// Gives it another length. The elements that it keeps stay as they are, and the others are
    /// unspecified. Any more memory is allocated when it is next used.
    pub fn resize(&self, len: usize) {
        self.slot.bytes.store(len * size_of::<T>(), Ordering::Relaxed);
    }

    /// Gives it memory of its present length, full of zeros.
    pub(super) fn allocate(&self, on: &Compute) -> Result<()> {
        *self.slot.allocation.lock() = Some(on.zeros(self.bytes())?);
        Ok(())
    }

    /// Frees the memory that it no longer needs since it was shortened.
    pub(super) fn trim(&self, on: &Compute) -> Result<()> {
        self.reallocate_if(on, |allocated, needed| allocated > needed + needed / 8)
    }

    /// Allocates more memory if the buffer has outgrown what it has, with 1/64 to spare so that this
    /// seldom happens.
    pub(super) fn make_room(&self, on: &Compute) -> Result<()> {
        self.reallocate_if(on, |allocated, needed| allocated < needed)
    }

    fn reallocate_if(&self, on: &Compute, is_unfit: fn(usize, usize) -> bool) -> Result<()> {
        let (mut allocation, needed) = (self.slot.allocation.lock(), self.bytes());
        let Some(old) = allocation.as_mut().filter(|it| is_unfit(it.bytes, needed)) else {
            return Ok(());
        };
        let (mut new, kept) = (on.zeros(needed + needed / 64)?, old.bytes.min(needed));
        if kept > 0 {
            // SAFETY: both are at least this large, and OpenCL keeps them until the copy ends.
            unsafe {
                on.queue().enqueue_copy_buffer(&old.memory, &mut new.memory, 0, 0, kept, &[])
            }
            .map(Held::new)
            .during("allocating memory")?;
        }
        *old = new;
        Ok(())
    }

    /// The bytes that it takes on the device, or will take once it is allocated.
    pub(super) fn footprint(&self) -> u64 {
        let allocated = self.slot.allocation.lock().as_ref().map_or(0, |it| it.bytes);
        allocated.max(self.bytes()) as u64
    }

    /// Exchanges the contents of two buffers of one size, without copying.
    pub fn swap(&self, other: &Self) {
        assert_eq!(self.len(), other.len());
        let mine = self.slot.allocation.lock().take();
        let its = std::mem::replace(&mut *other.slot.allocation.lock(), mine);
        *self.slot.allocation.lock() = its;
    }

    /// The same memory, as elements of another type.
    pub fn cast<U>(&self) -> Buffer<U> {
        Buffer { slot: self.slot.clone(), element: PhantomData }
    }

    pub(super) fn handle(&self) -> Result<cl_mem> {
        let allocation = self.slot.allocation.lock();
        let missing = || Error::device(format!("the buffer `{}` was never allocated", self.name()));
        allocation.as_ref().map(|it| it.memory.get()).ok_or_else(missing)
    }
}

/// OpenCL has no empty buffers, and fills whole words.
fn padded(bytes: usize) -> usize {
    bytes.max(1).next_multiple_of(4)
}

impl Compute {
    fn zeros(&self, bytes: usize) -> Result<Allocation> {
        // SAFETY: no host pointer is passed.
        let memory = unsafe {
            Memory::create(&self.context, CL_MEM_READ_WRITE, padded(bytes), ptr::null_mut())
        };
        let mut memory = Held::new(memory.during("allocating memory")?);
        // Drivers allocate on first use, so filling also brings a shortage to light now.
        self.fill_with_zeros(&mut memory, bytes).during("allocating memory")?;
        Ok(Allocation { memory, bytes })
    }

    fn fill_with_zeros(&self, memory: &mut Memory, bytes: usize) -> Result<(), ClError> {
        // SAFETY: every allocation is padded like this, and the pattern is copied during the call.
        unsafe { self.queue().enqueue_fill_buffer(memory, &[0; 4], 0, padded(bytes), &[]) }
            .map(|event| drop(Held::new(event)))
    }

    /// Submits the filling of `buffer` with zeros, and does not wait.
    pub fn clear<T: Pod>(&self, buffer: &Buffer<T>) -> Result<()> {
        buffer.make_room(self)?;
        if let Some(Allocation { memory, .. }) = buffer.slot.allocation.lock().as_mut() {
            self.fill_with_zeros(memory, buffer.bytes()).during("writing to the device")?;
        }
        buffer.handle().map(drop)
    }

    /// Makes `buffer` a copy of `data`, whatever its length was.
    pub fn replace<T: Pod>(&self, buffer: &Buffer<T>, data: &[T]) -> Result<()> {
        buffer.resize(data.len());
        self.write(buffer, data)
    }

    /// Copies `data` over the whole of `buffer`.
    pub fn write<T: Pod>(&self, buffer: &Buffer<T>, data: &[T]) -> Result<()> {
        assert_eq!(data.len(), buffer.len(), "writing `{}`", buffer.name());
        buffer.make_room(self)?;
        if let Some(Allocation { memory, .. }) =
            buffer.slot.allocation.lock().as_mut().filter(|_| !data.is_empty())
        {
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

    /// Waits likewise, and copies only the first `count` elements.
    pub fn read_start<T: Pod>(&self, buffer: &Buffer<T>, count: usize) -> Result<Vec<T>> {
        let mut data = vec![T::zeroed(); count.min(buffer.len())];
        self.read_into(buffer, &mut data).map(|()| data)
    }

    /// Fills `data` from the start of a buffer that is at least as long.
    pub(super) fn read_into<T: Pod>(&self, buffer: &Buffer<T>, data: &mut [T]) -> Result<()> {
        assert!(data.len() <= buffer.len(), "reading `{}`", buffer.name());
        buffer.make_room(self)?;
        if let Some(Allocation { memory, .. }) =
            buffer.slot.allocation.lock().as_ref().filter(|_| !data.is_empty())
        {
            let bytes = bytemuck::cast_slice_mut(data);
            // SAFETY: the read blocks, so `data` outlives it, and it is no larger than the buffer.
            unsafe { self.queue().enqueue_read_buffer(memory, CL_BLOCKING, 0, bytes, &[]) }
                .map(Held::new)
                .during("reading from the device")?;
        }
        buffer.handle().map(drop)
    }
}
