//! Particles as a liquid surface, worked out in the picture itself.

use glium::Surface;
use glium::framebuffer::DepthRenderBuffer;
use glium::texture::UncompressedFloatFormat::{F16, F16F16F16F16, F32};
use glium::texture::{DepthFormat, DepthTexture2d, Texture2d};
use glium::uniforms::UniformValue;

use super::blending::{BlendMode, DepthMode, parameters};
use super::context::{DrawContext, Sprite};
use super::textures::{self, linear, nearest, texture};
use crate::Result;
use crate::graphics::{PointSet, failed};

/// Steps of curvature flow: an even number with samples a particle's radius apart, and then with
/// neighbouring ones.
const COARSE_STEPS: usize = 12;
const FINE_STEPS: usize = 8;

pub struct Water {
    depths: [Texture2d; 2],
    depth_buffer: DepthRenderBuffer,
    normals: Texture2d,
    thickness: Texture2d,
    foam: Texture2d,
    pub result: Texture2d,
    coarseness: u32,
}

impl Water {
    /// The surface is found in a smaller picture, in which a particle is still a few pixels wide.
    fn coarseness(context: &DrawContext) -> u32 {
        ((context.radius_pixels() / 1.6) as u32).clamp(1, (context.size.1 / 540).max(1))
    }

    pub fn suits(&self, context: &DrawContext) -> bool {
        self.coarseness == Self::coarseness(context)
    }

    pub fn new(context: &DrawContext) -> Result<Self> {
        let (gl, coarseness) = (context.gl(), Self::coarseness(context));
        let (width, height) =
            (context.size.0.div_ceil(coarseness), context.size.1.div_ceil(coarseness));
        Ok(Self {
            depths: [texture(gl, F32, (width, height))?, texture(gl, F32, (width, height))?],
            depth_buffer: DepthRenderBuffer::new(gl, DepthFormat::I24, width, height)
                .map_err(|cause| failed("allocating the picture", cause))?,
            normals: texture(gl, F16F16F16F16, (width, height))?,
            thickness: texture(gl, F16F16F16F16, (width / 2, height / 2))?,
            foam: texture(gl, F16, context.size)?,
            result: texture(gl, F16F16F16F16, context.size)?,
            coarseness,
        })
    }

    /// Draws the scenery, with the water over it, into `result`.
    pub fn draw(
        &self,
        context: &DrawContext,
        set: &PointSet,
        (scenery, scenery_depth): (&Texture2d, &DepthTexture2d),
        ground: UniformValue,
    ) -> Result<()> {
        let (Some(balls), Some(spots)) = (set.sources(), set.sources()) else { return Ok(()) };
        let Self { depths, depth_buffer, normals, thickness, foam, result, coarseness } = self;
        let scenery_depth = ("scenery_depth", textures::depths(scenery_depth));
        let has_foam = ("has_foam", UniformValue::Bool(context.resolved_view.coloring.has_foam));
        let widest = depths[0].height() as f32 / 4.0;

        let mut target = context.framebuffer_with_depth(&depths[0], depth_buffer)?;
        target.clear_color_and_depth((0.0, 0.0, 0.0, 0.0), 1.0);
        let sprite = Sprite { fragment: "water_depth", pixels: [1.5, widest], radius_scale: 1.35 };
        context.sprites(
            &mut target,
            balls,
            sprite,
            &[has_foam],
            &parameters(BlendMode::Replace, DepthMode::TestAndWrite),
        )?;

        let mut target = context.framebuffer(thickness)?;
        target.clear_color(0.0, 0.0, 0.0, 0.0);
        let sprite =
            Sprite { fragment: "water_thickness", pixels: [2.5, widest], radius_scale: 2.2 };
        context.sprites(
            &mut target,
            spots,
            sprite,
            &[has_foam, scenery_depth],
            &parameters(BlendMode::Add, DepthMode::None),
        )?;

        let coarse = (context.radius_pixels() / f64::from(*coarseness)).clamp(1.0, 32.0);
        let strides =
            (0..COARSE_STEPS).map(|k| coarse * (1.3 - 0.8 * k as f64 / COARSE_STEPS as f64));
        for (step, stride) in strides.chain([1.0; FINE_STEPS]).enumerate() {
            let own = [
                ("source", nearest(&depths[step % 2])),
                ("stride", UniformValue::SignedInt(stride.round().max(1.0) as i32)),
            ];
            context.draw_full_screen(
                &mut context.framebuffer(&depths[1 - step % 2])?,
                "water_flow",
                &own,
                BlendMode::Replace,
            )?;
        }
        context.draw_full_screen(
            &mut context.framebuffer(normals)?,
            "water_normals",
            &[("source", nearest(&depths[0]))],
            BlendMode::Replace,
        )?;
        let mut target = context.framebuffer(foam)?;
        target.clear_color(0.0, 0.0, 0.0, 0.0);
        if let Some(bubbles) = set.sources().filter(|_| context.resolved_view.coloring.has_foam) {
            let sprite =
                Sprite { fragment: "water_foam", pixels: [3.0, widest], radius_scale: 2.6 };
            let own = [
                ("is_foam", UniformValue::Bool(true)),
                scenery_depth,
                ("water_depth", nearest(&depths[0])),
            ];
            let added = parameters(BlendMode::Add, DepthMode::None);
            context.sprites(&mut target, bubbles, sprite, &own, &added)?;
        }
        let own = [
            ("source", linear(scenery)),
            ("foam", nearest(foam)),
            ("ground", ground),
            ("is_clear", UniformValue::Bool(context.resolved_view.is_clear_water)),
            scenery_depth,
            ("water_depth", nearest(&depths[0])),
            ("normals", linear(normals)),
            ("thickness", linear(thickness)),
        ];
        context.draw_full_screen(
            &mut context.framebuffer(result)?,
            "water",
            &own,
            BlendMode::Replace,
        )
    }
}
