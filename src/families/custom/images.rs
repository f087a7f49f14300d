//! Buffers as the `image2d_t` and `image3d_t` that kernels take.
//!
//! The buffer stays the state, so checkpoints and exports know nothing of images. An image is a copy
//! on the device, which is refreshed when its buffer has changed, and copied back when it is written.

use std::cell::Cell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::element::Element;
use super::plan::{ArrayId, PlannedBuffer};
use crate::Result;
use crate::compute::{Buffer, Channel, Compute, Image};
use crate::particles::Scalar;

/// How an image holds elements of this type, if one can.
pub fn channel_of(element: Element) -> Option<Channel> {
    let channel = match element.scalar {
        Scalar::Float => Channel::Float,
        Scalar::Uchar => Channel::Byte,
        Scalar::Ushort => Channel::Short,
        Scalar::Int => Channel::Int,
        Scalar::Uint => Channel::Uint,
        _ => return None,
    };
    [1, 2, 4].contains(&element.lanes).then_some(channel)
}

/// Each image, and whether it holds what its buffer does.
#[derive(Default)]
pub struct Images(HashMap<ArrayId, (Image, Cell<bool>)>);

impl Images {
    pub fn add(&mut self, on: &Compute, id: ArrayId, buffer: &PlannedBuffer) -> Result<()> {
        if let (Entry::Vacant(entry), Some(channel)) =
            (self.0.entry(id), channel_of(buffer.element))
        {
            entry
                .insert((on.image(&buffer.size, channel, buffer.element.lanes)?, Cell::new(false)));
        }
        Ok(())
    }

    /// Notes that a buffer and its `_next` may have changed.
    pub fn outdate(&self, index: usize) {
        let both = [ArrayId::current(index), ArrayId::next(index)].map(|id| self.0.get(&id));
        both.into_iter().flatten().for_each(|(_, is_current)| is_current.set(false));
    }

    pub fn outdate_all(&self) {
        self.0.values().for_each(|(_, is_current)| is_current.set(false));
    }

    /// The image of `buffer`, up to date.
    pub fn current(&self, on: &Compute, id: ArrayId, buffer: &Buffer<u8>) -> Result<&Image> {
        let (image, is_current) = &self.0[&id];
        if !is_current.replace(true) {
            on.copy_to_image(buffer, image)?;
        }
        Ok(image)
    }

    /// Puts in `buffer` what a kernel wrote to its image.
    pub fn copy_back(&self, on: &Compute, id: ArrayId, buffer: &Buffer<u8>) -> Result<()> {
        on.copy_from_image(&self.0[&id].0, buffer)
    }
}
