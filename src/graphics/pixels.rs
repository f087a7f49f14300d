//! A pixel buffer that kernels write, and the texture that it is drawn from.

use glium::texture::{ClientFormat, MipmapsOption, PixelValue, Texture2d, UncompressedFloatFormat};

use super::{Devices, InteropBuffer, failed};
use crate::Result;
use crate::compute::Compute;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Pixel([u8; 4]);

// SAFETY: a pixel is exactly four bytes.
unsafe impl PixelValue for Pixel {
    fn get_format() -> ClientFormat {
        ClientFormat::U8U8U8U8
    }
}

pub struct Pixels {
    pub buffer: InteropBuffer<Pixel>,
    pub texture: Texture2d,
}

impl Pixels {
    pub fn new(devices: &Devices, [width, height]: [u32; 2]) -> Result<Self> {
        devices.require_size([width, height])?;
        let format = UncompressedFloatFormat::U8U8U8U8;
        Ok(Self {
            buffer: devices.interop_buffer(width as usize * height as usize)?,
            texture: Texture2d::empty_with_format(
                &devices.gl,
                format,
                MipmapsOption::NoMipmap,
                width,
                height,
            )
            .map_err(|cause| failed("allocating an image", cause))?,
        })
    }

    /// Puts finished work in the texture.
    pub fn deliver(&self, on: &Compute) -> Result<()> {
        self.buffer.deliver(on)?;
        let (width, height) = self.texture.dimensions();
        self.texture.main_level().raw_upload_from_pixel_buffer(
            self.buffer.gl.as_slice(),
            0..width,
            0..height,
            0..1,
        );
        Ok(())
    }
}
