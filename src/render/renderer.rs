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
use super::passes::{
    BlendMode, DepthMode, DrawContext, GLOW, Sprite, float, line_uniforms, linear, parameters,
    texture,
};
use super::scenery::Scenery;
use super::splat::Splatter;
use super::tone_mapping::ToneMapper;
use super::trails::Trails;
use super::water::Water;
use crate::Result;
use crate::graphics::{PointSet, failed};
use crate::solver::Style;

/// What there is to draw.
pub struct DrawList<'a> {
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
    tone_mapper: ToneMapper,
    captions: Captions,
    water: Option<Water>,
    splatter: Option<Splatter>,
}

impl Renderer {
    pub fn new(context: &DrawContext) -> Result<Self> {
        let (width, height) = context.size;
        context.passes.devices.require_size([width, height])?;
        Ok(Self {
            light: texture(context.gl(), UncompressedFloatFormat::F16F16F16F16, context.size)?,
            depth: DepthTexture2d::empty_with_format(
                context.gl(),
                DepthFormat::I24,
                MipmapsOption::NoMipmap,
                width,
                height,
            )
            .map_err(|cause| failed("allocating the picture", cause))?,
            tone_mapper: ToneMapper::new(context)?,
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
        context: &DrawContext,
        list: &DrawList,
        target: &mut impl Surface,
    ) -> Result<()> {
        let DrawList { set, scenery, trails, stamp, quality } = *list;
        let style = match context.resolved_view.style {
            Style::Water if quality == Quality::Fast => Style::Spheres,
            style => style,
        };
        let mut framebuffer = context.onto_deep(&self.light, &self.depth)?;
        scenery.draw_backdrop(context, &mut framebuffer, quality)?;
        draw_image(context, &mut framebuffer, set)?;
        scenery.draw_things(context, &mut framebuffer)?;
        let mut light = &self.light;
        match style {
            Style::Splat => {
                let splatter = self
                    .splatter
                    .take()
                    .map_or_else(|| Splatter::new(&context.passes.devices, context.size), Ok)?;
                self.splatter.insert(splatter).draw(context, &mut framebuffer, set)?;
            }
            Style::Water => {
                let water = self.water.take().filter(|water| water.suits(context));
                let water = self.water.insert(water.map_or_else(|| Water::new(context), Ok)?);
                water.draw(context, set, &self.light, &self.depth)?;
                light = &water.result;
            }
            _ => draw_points(context, &mut framebuffer, set, style)?,
        }
        if let Some(trails) = trails {
            trails.draw(context, &mut context.onto_deep(light, &self.depth)?)?;
        }
        let has_edges = scenery.has_solids() || matches!(style, Style::Spheres | Style::Water);
        self.tone_mapper.tone_mapping(context, light, target, quality, has_edges)?;
        self.captions.draw(context, target, stamp)
    }
}

fn draw_image(context: &DrawContext, target: &mut impl Surface, set: &PointSet) -> Result<()> {
    let Some((image, pixels)) = context.resolved_view.look.image.zip(set.image.as_ref()) else {
        return Ok(());
    };
    let bounds = context.resolved_view.enter(&image.bounds);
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
    context.draw(
        target,
        ["image", "image", ""],
        corners,
        &own,
        &parameters(BlendMode::Replace, DepthMode::None),
    )
}

fn draw_points(
    context: &DrawContext,
    target: &mut impl Surface,
    set: &PointSet,
    style: Style,
) -> Result<()> {
    let Some(points) = set.sources().filter(|_| context.resolved_view.look.points > 0) else {
        return Ok(());
    };
    // Below two pixels a sprite flickers as it moves; very wide ones take long to fill.
    let sprite = |fragment, least, part: f32| Sprite {
        fragment,
        pixels: [least, context.size.1 as f32 * part],
        swell: 1.0,
    };
    let (sprite, parameters) = match style {
        Style::Lines => {
            let (line, glow) = (
                (points, NoIndices(PrimitiveType::LineStrip)),
                context.resolved_view.view.exposure,
            );
            let own = line_uniforms(context, [0; 3], glow, 0.0);
            return context.draw(
                target,
                ["lines", "lines", ""],
                line,
                &own,
                &parameters(BlendMode::Add, DepthMode::Hidden),
            );
        }
        Style::Spheres => {
            (sprite("spheres", 1.5, 0.5), parameters(BlendMode::Replace, DepthMode::Hides))
        }
        // Darts that are mostly edge would hide one another with what they barely cover.
        Style::Darts if context.radius_pixels() < 2.5 => {
            (sprite("darts", 3.0, 0.1), parameters(BlendMode::Tinge, DepthMode::Hidden))
        }
        Style::Darts => {
            (sprite("darts", 3.0, 0.25), parameters(BlendMode::Tinge, DepthMode::Hides))
        }
        _ => (sprite("glow", 2.0, 1.0 / 16.0), parameters(BlendMode::Add, DepthMode::Hidden)),
    };
    context.sprites(target, points, sprite, &[("glow", float(GLOW))], &parameters)
}
