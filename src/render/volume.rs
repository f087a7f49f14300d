//! A 3-D grid as a cloud that gives off and absorbs light.

use glium::texture::UncompressedFloatFormat::F16F16F16F16;
use glium::texture::{DepthTexture2d, Texture2d};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter, UniformValue};

use super::blending::BlendMode;
use super::context::{DrawContext, float, vector};
use super::quality::Quality;
use super::textures::{depths, linear, sampler, texture};
use crate::Result;
use crate::graphics::Voxels;
use crate::solver::Volume;

pub struct VolumeRenderer {
    /// What each ray gathers, and how much it hides.
    gathered: Texture2d,
    pub quality: Quality,
}

impl VolumeRenderer {
    pub fn new(context: &DrawContext, quality: Quality) -> Result<Self> {
        let coarseness = if quality == Quality::Fast { 5 } else { 1 };
        let size = (context.size.0 / coarseness, context.size.1 / coarseness);
        Ok(Self { gathered: texture(context.gl(), F16F16F16F16, size)?, quality })
    }

    /// Lays the volume over `light`. Each ray ends at its `depth`.
    pub fn draw(
        &self,
        context: &DrawContext,
        (light, depth): (&Texture2d, &DepthTexture2d),
        volume: &Volume,
        voxels: &Voxels,
    ) -> Result<()> {
        let bounds = context.resolved_view.enter(&volume.bounds);
        let filters = (MinifySamplerFilter::Linear, MagnifySamplerFilter::Linear);
        let own = [
            ("voxels", UniformValue::Texture3d(&voxels.texture, Some(sampler(filters)))),
            ("scene_depth", depths(depth)),
            ("low", vector(bounds.low())),
            ("high", vector(bounds.high())),
            ("samples_per_cell", float(if self.quality == Quality::Fast { 0.75 } else { 2.0 })),
        ];
        context.draw_full_screen(
            &mut context.framebuffer(&self.gathered)?,
            "volume",
            &own,
            BlendMode::Replace,
        )?;
        let own = [("source", linear(&self.gathered))];
        context.draw_full_screen(&mut context.framebuffer(light)?, "overlay", &own, BlendMode::Over)
    }
}
