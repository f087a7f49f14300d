//! Dust in the discs of galaxies. Some of a disc's stars stand for clouds, and each pixel keeps their
//! optical depth with the mean and the spread of their distances, so that nothing needs sorting.

use glium::Surface;
use glium::texture::Texture2d;
use glium::texture::UncompressedFloatFormat::{F16F16F16F16, F32F32F32F32};

use super::blending::{BlendMode, DepthMode, parameters};
use super::context::{DrawContext, Sprite, float};
use super::textures::{nearest, texture};
use crate::Result;
use crate::graphics::PointSet;
use crate::solver::Style;

/// How many stars of each disc are clouds, so that the dust does not depend on the count.
const CLOUDS: usize = 9000;

/// Half a cloud's length, where the scene has radius 1.
const CLOUD_SIZE: f64 = 0.03;

pub struct Dust {
    moments: Texture2d,
    pub layer: Texture2d,
}

impl Dust {
    pub fn is_wanted(context: &DrawContext, style: Style) -> bool {
        let view = context.resolved_view;
        view.view.dust > 0.0
            && !view.look.discs.is_empty()
            && matches!(style, Style::Glow | Style::Trails)
    }

    pub fn new(context: &DrawContext) -> Result<Self> {
        let size = (context.size.0 / 2, context.size.1 / 2);
        let moments = texture(context.gl(), F32F32F32F32, size)?;
        Ok(Self { moments, layer: texture(context.gl(), F16F16F16F16, size)? })
    }

    pub fn draw(&self, context: &DrawContext, set: &PointSet, clouds: f64) -> Result<()> {
        let (mut target, view) = (context.framebuffer(&self.moments)?, context.resolved_view);
        target.clear_color(0.0, 0.0, 0.0, 0.0);
        for disc in &view.look.discs {
            let count = disc.len().min((clouds * CLOUDS as f64) as usize);
            let Some(stars) = set.part(disc.start..disc.start + count) else { continue };
            let pixels = [1.0, self.moments.height() as f32 / 8.0];
            let sprite =
                Sprite { fragment: "dust", pixels, radius_scale: CLOUD_SIZE / view.radius() };
            let depth = (CLOUDS as f64 / count as f64).min(8.0);
            let added = parameters(BlendMode::Add, DepthMode::None);
            context.sprites(
                &mut target,
                stars,
                sprite,
                &[("optical_depth", float(depth))],
                &added,
            )?;
        }
        let source = [("source", nearest(&self.moments))];
        context.draw_full_screen(
            &mut context.framebuffer(&self.layer)?,
            "dust_layer",
            &source,
            BlendMode::Replace,
        )
    }
}
