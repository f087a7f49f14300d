//! From gathered light to the screen's colours: bloom and tone mapping.

use glium::Surface;
use glium::texture::{Texture2d, UncompressedFloatFormat};
use glium::uniforms::UniformValue;

use super::blending::{BlendMode, DepthMode, parameters};
use super::context::{DrawContext, SCREEN, float};
use super::quality::{Output, Quality};
use super::textures::{linear, nearest, texture};
use crate::Result;

/// Bloom halves the picture until about this many rows are left, so that it looks as wide in a picture of any
/// size.
const FEWEST_ROWS: u32 = 12;

pub struct ToneMapper {
    halves: Vec<Texture2d>,
}

impl ToneMapper {
    pub fn new(context: &DrawContext) -> Result<Self> {
        let (width, height) = context.size;
        let levels = 1..=(height / FEWEST_ROWS).max(2).ilog2();
        let format = UncompressedFloatFormat::F16F16F16F16;
        let halves =
            levels.map(|level| texture(context.gl(), format, (width >> level, height >> level)));
        Ok(Self { halves: halves.collect::<Result<_>>()? })
    }

    fn blur(&self, context: &DrawContext, light: &Texture2d) -> Result<()> {
        for (finer, coarser) in [light].into_iter().chain(&self.halves).zip(&self.halves) {
            context.draw_full_screen(
                &mut context.framebuffer(coarser)?,
                "bloom_down",
                &[("source", linear(finer))],
                BlendMode::Replace,
            )?;
        }
        self.halves.windows(2).rev().try_for_each(|pair| {
            context.draw_full_screen(
                &mut context.framebuffer(&pair[0])?,
                "bloom_up",
                &[("source", linear(&pair[1]))],
                BlendMode::Over,
            )
        })
    }

    /// Draws `light` on `target` in the screen's colours. `has_edges` says that something opaque was drawn,
    /// whose outline needs smoothing.
    pub fn apply(
        &self,
        context: &DrawContext,
        light: &Texture2d,
        target: &mut impl Surface,
        (quality, output): (Quality, Output),
        has_edges: bool,
    ) -> Result<()> {
        let resolved_view = context.resolved_view;
        let look = &resolved_view.look;
        let knee = match () {
            // The colours of an image or a volume must stay those of its colour bar.
            () if look.image.is_some() || look.volume.is_some() => 1.0,
            () if resolved_view.style.is_luminous() && look.triangles == 0 => 0.0,
            () => 0.6,
        };
        if quality == Quality::Fast {
            return context.draw_full_screen(
                target,
                "tone",
                &[("source", nearest(light)), ("knee", float(knee))],
                BlendMode::Replace,
            );
        }
        if resolved_view.bloom > 0.0 {
            self.blur(context, light)?;
        }
        let own = [
            ("source", linear(light)),
            ("knee", float(knee)),
            ("bloom", linear(if resolved_view.bloom > 0.0 { &self.halves[0] } else { light })),
            ("bloom_share", float(resolved_view.bloom)),
            ("is_linear", UniformValue::Bool(output.is_linear)),
            ("has_edges", UniformValue::Bool(has_edges)),
        ];
        context.draw(
            target,
            ["screen", "tone", "FINE"],
            SCREEN,
            &own,
            &parameters(BlendMode::Replace, DepthMode::None),
        )
    }
}
