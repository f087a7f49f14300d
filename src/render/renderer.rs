//! The order of the passes that make a picture.

use glium::Surface;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::{
    DepthFormat, DepthTexture2d, MipmapsOption, Texture2d, UncompressedFloatFormat,
};
use glium::uniforms::UniformValue;
use glium::vertex::EmptyVertexAttributes;

use super::Quality;
use super::captions::Captions;
use super::develop::Developer;
use super::passes::{Hiding, Mix, Shot, Sprite, float, line_uniforms, linear, parameters, texture};
use super::scenery::Scenery;
use super::splat::Splatter;
use super::trails::Trails;
use super::water::Water;
use crate::Result;
use crate::graphics::{PointSet, failed};
use crate::solver::Style;

/// The light at the middle of one white glowing sprite.
pub const GLOW: f64 = 0.45;

/// What there is to draw.
pub struct Subject<'a> {
    pub set: &'a PointSet,
    pub scenery: &'a Scenery,
    pub trails: Option<&'a Trails>,
    pub stamp: &'a str,
    pub quality: Quality,
}

/// The working pictures for one size of target.
pub struct Renderer {
    light: Texture2d,
    depth: DepthTexture2d,
    developer: Developer,
    captions: Captions,
    water: Option<Water>,
    splatter: Option<Splatter>,
}

impl Renderer {
    pub fn new(shot: &Shot) -> Result<Self> {
        let (width, height) = shot.size;
        shot.passes.link.require_size([width, height])?;
        Ok(Self {
            light: texture(shot.gl(), UncompressedFloatFormat::F16F16F16F16, shot.size)?,
            depth: DepthTexture2d::empty_with_format(
                shot.gl(),
                DepthFormat::I24,
                MipmapsOption::NoMipmap,
                width,
                height,
            )
            .map_err(|cause| failed("allocating the picture", cause))?,
            developer: Developer::new(shot)?,
            captions: Captions::default(),
            water: None,
            splatter: None,
        })
    }

    pub fn size(&self) -> (u32, u32) {
        self.light.dimensions()
    }

    pub fn draw(
        &mut self,
        shot: &Shot,
        subject: &Subject,
        target: &mut impl Surface,
    ) -> Result<()> {
        let Subject { set, scenery, trails, stamp, quality } = *subject;
        let style = match shot.staging.style {
            Style::Water if quality == Quality::Fast => Style::Spheres,
            style => style,
        };
        let mut film = shot.onto_deep(&self.light, &self.depth)?;
        scenery.draw_backdrop(shot, &mut film, quality)?;
        draw_image(shot, &mut film, set)?;
        scenery.draw_things(shot, &mut film)?;
        let mut light = &self.light;
        match style {
            Style::Splat => {
                let splatter = self
                    .splatter
                    .take()
                    .map_or_else(|| Splatter::new(&shot.passes.link, shot.size), Ok)?;
                self.splatter.insert(splatter).draw(shot, &mut film, set)?;
            }
            Style::Water => {
                let water = self.water.take().filter(|water| water.suits(shot));
                let water = self.water.insert(water.map_or_else(|| Water::new(shot), Ok)?);
                water.draw(shot, set, &self.light, &self.depth)?;
                light = &water.result;
            }
            _ => draw_points(shot, &mut film, set, style)?,
        }
        if let Some(trails) = trails {
            trails.draw(shot, &mut shot.onto_deep(light, &self.depth)?)?;
        }
        let has_edges = scenery.has_solids() || matches!(style, Style::Spheres | Style::Water);
        self.developer.develop(shot, light, target, quality, has_edges)?;
        self.captions.draw(shot, target, stamp)
    }
}

fn draw_image(shot: &Shot, film: &mut impl Surface, set: &PointSet) -> Result<()> {
    let Some((image, pixels)) = shot.staging.look.image.zip(set.image.as_ref()) else {
        return Ok(());
    };
    let bounds = shot.staging.enter(&image.bounds);
    let own = [
        (
            "corners",
            UniformValue::Vec4(
                [bounds.min[0], bounds.min[2], bounds.max[0], bounds.max[2]].map(|x| x as f32),
            ),
        ),
        ("depth", float(bounds.min[1])),
        ("source", linear(&pixels.texture)),
    ];
    let corners = (EmptyVertexAttributes { len: 4 }, NoIndices(PrimitiveType::TriangleStrip));
    shot.draw(film, ["image", "image", ""], corners, &own, &parameters(Mix::Replace, Hiding::None))
}

fn draw_points(shot: &Shot, film: &mut impl Surface, set: &PointSet, style: Style) -> Result<()> {
    let Some(points) = set.sources().filter(|_| shot.staging.look.points > 0) else {
        return Ok(());
    };
    // Below two pixels a sprite flickers as it moves; very wide ones take long to fill.
    let sprite = |fragment, least, part: f32| Sprite {
        fragment,
        pixels: [least, shot.size.1 as f32 * part],
        swell: 1.0,
    };
    let (sprite, parameters) = match style {
        Style::Lines => {
            let (line, glow) =
                ((points, NoIndices(PrimitiveType::LineStrip)), shot.staging.view.exposure);
            let own = line_uniforms(shot, [0; 3], glow, 0.0);
            return shot.draw(
                film,
                ["lines", "lines", ""],
                line,
                &own,
                &parameters(Mix::Add, Hiding::Hidden),
            );
        }
        Style::Spheres => (sprite("spheres", 1.5, 0.5), parameters(Mix::Replace, Hiding::Hides)),
        // Darts that are mostly edge would hide one another with what they barely cover.
        Style::Darts if shot.radius_pixels() < 2.5 => {
            (sprite("darts", 3.0, 0.1), parameters(Mix::Tinge, Hiding::Hidden))
        }
        Style::Darts => (sprite("darts", 3.0, 0.25), parameters(Mix::Tinge, Hiding::Hides)),
        _ => (sprite("glow", 2.0, 1.0 / 16.0), parameters(Mix::Add, Hiding::Hidden)),
    };
    shot.sprites(film, points, sprite, &[("glow", float(GLOW))], &parameters)
}
