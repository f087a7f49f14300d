//! The list of a solver's buffers, which are declared first and allocated together.
//!
//! Declaring costs nothing, so a scene that is too large can be refused before it takes any memory.

use bytemuck::Pod;

use super::{Buffer, Compute};
use crate::Result;

/// The buffers that a simulation declares.
#[derive(Clone, Default)]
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
        self.buffers().map(Buffer::footprint).sum()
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

    /// Frees the memory that buffers no longer need since they were shortened.
    pub fn trim(&self, on: &Compute) -> Result<()> {
        self.buffers().try_for_each(|buffer| buffer.trim(on))
    }

    /// Resizes the state buffers to the sizes in `shapes`, provided that the names match, and returns whether
    /// they do. A rank's buffers change size as it runs, so a new solver must catch up with them.
    pub fn resize_state(&self, shapes: &[(String, usize)]) -> bool {
        let are_alike = self.state.iter().map(Buffer::name).eq(shapes.iter().map(|(name, _)| name));
        let pairs = self.state.iter().zip(shapes).filter(|_| are_alike);
        pairs.for_each(|(buffer, (_, len))| buffer.resize(*len));
        are_alike
    }

    /// The name and the size of each state buffer.
    pub fn state_shapes(&self) -> Vec<(String, usize)> {
        self.state.iter().map(|buffer| (buffer.name().into(), buffer.len())).collect()
    }

    /// Whether the two have the same state buffers.
    pub fn has_state_of(&self, other: &Self) -> bool {
        self.state_shapes() == other.state_shapes()
    }

    /// Takes over the memory of each state buffer of `former`, which must have declared the same ones.
    /// Scratch buffers, and state buffers whose size has changed, are allocated afresh.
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
            buffer.allocate(on)?;
        }
        on.finish()
    }
}

impl Compute {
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
