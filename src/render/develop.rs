//! From gathered light to the screen's colours: bloom and tone mapping.

use glium::Surface;
use glium::texture::{Texture2d, UncompressedFloatFormat};
use glium::uniforms::UniformValue;

use super::Quality;
use super::passes::{Hiding, Mix, SCREEN, Shot, float, linear, nearest, parameters, texture};
use crate::Result;

/// Bloom's halves go down to about this many rows, so that it is as wide in a picture of any size.
const FEWEST_ROWS: u32 = 12;

pub struct Developer {
    halves: Vec<Texture2d>,
}

impl Developer {
    pub fn new(shot: &Shot) -> Result<Self> {
        let (width, height) = shot.size;
        let levels = 1..=(height / FEWEST_ROWS).max(2).ilog2();
        let format = UncompressedFloatFormat::F16F16F16F16;
        let halves =
            levels.map(|level| texture(shot.gl(), format, (width >> level, height >> level)));
        Ok(Self { halves: halves.collect::<Result<_>>()? })
    }

    fn spread(&self, shot: &Shot, light: &Texture2d) -> Result<()> {
        for (finer, coarser) in [light].into_iter().chain(&self.halves).zip(&self.halves) {
            shot.cover(
                &mut shot.onto(coarser)?,
                "bloom_down",
                &[("source", linear(finer))],
                Mix::Replace,
            )?;
        }
        self.halves.windows(2).rev().try_for_each(|pair| {
            shot.cover(
                &mut shot.onto(&pair[0])?,
                "bloom_up",
                &[("source", linear(&pair[1]))],
                Mix::Over,
            )
        })
    }

    /// `has_edges` says that something opaque was drawn, whose outline needs smoothing.
    pub fn develop(
        &self,
        shot: &Shot,
        light: &Texture2d,
        target: &mut impl Surface,
        quality: Quality,
        has_edges: bool,
    ) -> Result<()> {
        let staging = shot.staging;
        // An image's colours must stay those of its colour bar.
        let knee = match (staging.look.image, staging.style.is_luminous()) {
            (Some(_), _) => 1.0,
            (None, true) => 0.0,
            (None, false) => 0.6,
        };
        if quality == Quality::Fast {
            return shot.cover(
                target,
                "tone",
                &[("source", nearest(light)), ("knee", float(knee))],
                Mix::Replace,
            );
        }
        if staging.bloom > 0.0 {
            self.spread(shot, light)?;
        }
        let own = [
            ("source", linear(light)),
            ("knee", float(knee)),
            ("bloom", linear(if staging.bloom > 0.0 { &self.halves[0] } else { light })),
            ("bloom_share", float(staging.bloom)),
            ("has_edges", UniformValue::Bool(has_edges)),
        ];
        shot.draw(
            target,
            ["screen", "tone", "FINE"],
            SCREEN,
            &own,
            &parameters(Mix::Replace, Hiding::None),
        )
    }
}
