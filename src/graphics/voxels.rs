//! A buffer of cells that kernels write, and the 3-D texture that it is drawn from.

use glium::texture::{ClientFormat, MipmapsOption, PixelValue, Texture3d, UncompressedFloatFormat};

use super::{Devices, InteropBuffer, failed};
use crate::Result;
use crate::compute::Compute;
use crate::solver::Voxel;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Texel(Voxel);

// SAFETY: it is exactly four half-precision numbers.
unsafe impl PixelValue for Texel {
    fn get_format() -> ClientFormat {
        ClientFormat::F16F16F16F16
    }
}

pub struct Voxels {
    pub buffer: InteropBuffer<Texel>,
    pub texture: Texture3d,
}

impl Voxels {
    pub fn new(devices: &Devices, cells: [u32; 3]) -> Result<Self> {
        let ([x, y, z], format) = (cells, UncompressedFloatFormat::F16F16F16F16);
        let texture =
            Texture3d::empty_with_format(&devices.gl, format, MipmapsOption::NoMipmap, x, y, z);
        Ok(Self {
            texture: texture.map_err(|cause| failed("allocating a volume", cause))?,
            buffer: devices.interop_buffer(cells.iter().map(|&side| side as usize).product())?,
        })
    }

    /// Puts finished work in the texture.
    pub fn deliver(&self, on: &Compute) -> Result<()> {
        self.buffer.deliver(on)?;
        let (x, y, z) = self.texture.dimensions();
        let cells = self.buffer.gl.as_slice();
        self.texture.main_level().raw_upload_from_pixel_buffer(cells, 0..x, 0..y, 0..z);
        Ok(())
    }
}
