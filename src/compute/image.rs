//! OpenCL's images and samplers, for users' kernels.

use std::ptr;

use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::memory::{self as cl, ClMem};
use opencl3::types::{cl_image_desc, cl_image_format};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::held::Held;
use super::status::During;
use super::{Arg, Buffer, Compute, Device};
use crate::Result;

/// How one channel of an image is stored.
#[derive(Clone, Copy)]
pub enum Channel {
    Float,
    /// Kernels see it as a float from 0 to 1.
    Byte,
    /// 16 bits, which kernels also see as a float from 0 to 1.
    Short,
    Int,
    Uint,
}

pub struct Image {
    handle: Held<cl::Image>,
    size: [usize; 3],
}

impl Arg for Image {
    fn bind(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> Result<()> {
        // SAFETY: the handle is a live memory object, which OpenCL keeps until the launch ends.
        unsafe { kernel.set_arg(index, &self.handle.get()) }.during("passing an image")
    }
}

/// How a kernel reads an image between its pixels and beyond its edges.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sampling {
    /// Whether it takes the nearest pixel, in place of a linear mix of those around.
    pub nearest: bool,
    /// What lies beyond the edges.
    pub edges: Edges,
    /// Whether coordinates run from 0 to 1 across the image, in place of counting pixels.
    pub normalized: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Edges {
    /// The pixel at the edge.
    #[default]
    Clamp,
    /// Zero.
    Zero,
    /// The image again. It needs `normalized`.
    Repeat,
    /// Its mirror image. It needs `normalized`.
    Mirror,
}

pub struct Sampler(Held<cl::Sampler>);

impl Arg for Sampler {
    fn bind(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> Result<()> {
        // SAFETY: the handle is a live sampler, which OpenCL keeps until the launch ends.
        unsafe { kernel.set_arg(index, &self.0.get()) }.during("passing a sampler")
    }
}

impl Device {
    /// Whether it supports images. Some GPUs that are made only for computing do not.
    pub(crate) fn has_images(&self) -> bool {
        self.handle.image_support().unwrap_or(false)
    }
}

impl Compute {
    /// An image of two or three axes, with one, two or four channels. Its contents are undefined.
    pub fn image(&self, size: &[usize], channel: Channel, channels: usize) -> Result<Image> {
        let format = cl_image_format {
            image_channel_order: match channels {
                1 => cl::CL_R,
                2 => cl::CL_RG,
                _ => cl::CL_RGBA,
            },
            image_channel_data_type: match channel {
                Channel::Float => cl::CL_FLOAT,
                Channel::Byte => cl::CL_UNORM_INT8,
                Channel::Short => cl::CL_UNORM_INT16,
                Channel::Int => cl::CL_SIGNED_INT32,
                Channel::Uint => cl::CL_UNSIGNED_INT32,
            },
        };
        let sides = [0, 1, 2].map(|axis| size.get(axis).copied().unwrap_or(1));
        let description = cl_image_desc {
            image_type: match size.len() {
                2 => cl::CL_MEM_OBJECT_IMAGE2D,
                _ => cl::CL_MEM_OBJECT_IMAGE3D,
            },
            image_width: sides[0],
            image_height: sides[1],
            image_depth: sides[2],
            image_array_size: 0,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: ptr::null_mut(),
        };
        let (flags, no_data) = (cl::CL_MEM_READ_WRITE, ptr::null_mut());
        // SAFETY: the format and the description are read during the call, and no data is passed.
        let made =
            unsafe { cl::Image::create(&self.context, flags, &format, &description, no_data) };
        let action = format!("making an image of {size:?} pixels with {channels} channel(s)");
        Ok(Image { handle: Held::new(made.during(&action)?), size: sides })
    }

    /// Submits a copy from a buffer that has the image's size and type.
    pub fn copy_to_image(&self, from: &Buffer<u8>, to: &Image) -> Result<()> {
        // SAFETY: both objects are live, the arrays are read during the call, and the driver checks
        // the region against both.
        let event = unsafe {
            cl3::command_queue::enqueue_copy_buffer_to_image(
                self.queue().get(),
                from.handle()?,
                to.handle.get(),
                0,
                [0; 3].as_ptr(),
                to.size.as_ptr(),
                0,
                ptr::null(),
            )
        };
        event.map(Event::new).map_err(ClError).during("filling an image").map(Held::new).map(drop)
    }

    /// Submits a copy to a buffer that has the image's size and type.
    pub fn copy_from_image(&self, from: &Image, to: &Buffer<u8>) -> Result<()> {
        // SAFETY: as above.
        let event = unsafe {
            cl3::command_queue::enqueue_copy_image_to_buffer(
                self.queue().get(),
                from.handle.get(),
                to.handle()?,
                [0; 3].as_ptr(),
                from.size.as_ptr(),
                0,
                0,
                ptr::null(),
            )
        };
        event.map(Event::new).map_err(ClError).during("reading an image").map(Held::new).map(drop)
    }

    pub fn sampler(&self, Sampling { nearest, edges, normalized }: Sampling) -> Result<Sampler> {
        let addressing = match edges {
            Edges::Clamp => cl::CL_ADDRESS_CLAMP_TO_EDGE,
            Edges::Zero => cl::CL_ADDRESS_CLAMP,
            Edges::Repeat => cl::CL_ADDRESS_REPEAT,
            Edges::Mirror => cl::CL_ADDRESS_MIRRORED_REPEAT,
        };
        let filter = if nearest { cl::CL_FILTER_NEAREST } else { cl::CL_FILTER_LINEAR };
        // The `_with_properties` form would need OpenCL 2.0.
        let made = cl::Sampler::create(&self.context, normalized.into(), addressing, filter);
        Ok(Sampler(Held::new(made.during("making a sampler")?)))
    }
}
