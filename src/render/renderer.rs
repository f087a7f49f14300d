//! The order of the passes that make a picture.

use glium::Surface;
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::{DepthTexture2d, Texture2d, UncompressedFloatFormat};
use glium::uniforms::UniformValue;
use glium::vertex::EmptyVertexAttributes;

use super::blending::{BlendMode, DepthMode, parameters};
use super::captions::Captions;
use super::context::{DrawContext, SCREEN, float};
use super::dust::Dust;
use super::occlusion::Occlusion;
use super::particles::{draw_lines, draw_sprites, draw_triangles};
use super::quality::{Output, Quality};
use super::scenery::Scenery;
use super::splat::Splatter;
use super::textures::{depth_texture, linear, texture};
use super::tone_mapping::ToneMapper;
use super::trails::Trails;
use super::volume::VolumeRenderer;
use super::water::Water;
use crate::Result;
use crate::graphics::PointSet;
use crate::solver::Style;

/// What there is to draw.
pub struct DrawList<'a> {
    pub set: &'a PointSet,
    pub scenery: &'a Scenery,
    pub trails: Option<&'a Trails>,
    pub stamp: &'a str,
    pub quality: Quality,
    pub output: Output,
}

/// The working pictures for one size of target.
pub struct Renderer {
    light: Texture2d,
    depth: DepthTexture2d,
    tone_mapper: ToneMapper,
    captions: Captions,
    occlusion: Option<Occlusion>,
    dust: Option<Dust>,
    water: Option<Water>,
    splatter: Option<Splatter>,
    volume: Option<VolumeRenderer>,
}

impl Renderer {
    pub fn new(context: &DrawContext) -> Result<Self> {
        context.passes.devices.require_size(context.size.into())?;
        Ok(Self {
            light: texture(context.gl(), UncompressedFloatFormat::F16F16F16F16, context.size)?,
            depth: depth_texture(context.gl(), context.size)?,
            tone_mapper: ToneMapper::new(context)?,
            captions: Captions::default(),
            occlusion: None,
            dust: None,
            water: None,
            splatter: None,
            volume: None,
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
        let DrawList { set, scenery, trails, stamp, quality, output } = *list;
        let view = context.resolved_view;
        let style = match view.style {
            Style::Water if quality == Quality::Fast => Style::Spheres,
            style => style,
        };
        let mut framebuffer = context.framebuffer_with_depth(&self.light, &self.depth)?;
        scenery.draw_backdrop(context, &mut framebuffer, quality, output)?;
        draw_image(context, &mut framebuffer, set)?;

        let draw_opaque = |context: &DrawContext, target: &mut SimpleFrameBuffer| {
            scenery.draw_solids(context, target)?;
            draw_triangles(context, target, set)?;
            if style == Style::Spheres {
                draw_sprites(context, target, set, style, None)
            } else {
                Ok(())
            }
        };
        draw_opaque(context, &mut framebuffer)?;
        scenery.draw_outlines(context, &mut framebuffer)?;
        let has_opaque = scenery.has_solids() || style == Style::Spheres || view.look.triangles > 0;
        // A flat scene's colours must stay those of its colour bar.
        if has_opaque && view.view.shadows && quality == Quality::Full && !view.look.flat {
            let occlusion = get_or_create(&mut self.occlusion, || Occlusion::new(context))?;
            let (picture, ground) = ((&self.light, &self.depth), scenery.ground());
            occlusion.darken(context, picture, ground, &scenery.bounds, draw_opaque)?;
        }

        let mut light = &self.light;
        match style {
            Style::Spheres => {}
            Style::Splat => {
                let devices = &context.passes.devices;
                get_or_create(&mut self.splatter, || {
                    Splatter::new(devices, context.size, set.points.len())
                })?
                .draw(context, &mut framebuffer, set)?;
            }
            Style::Water => {
                self.water.take_if(|water| !water.suits(context));
                let water = get_or_create(&mut self.water, || Water::new(context))?;
                water.draw(context, set, (&self.light, &self.depth), scenery.ground())?;
                light = &water.result;
            }
            _ if Dust::is_wanted(context, style) => {
                let dust = get_or_create(&mut self.dust, || Dust::new(context))?;
                dust.draw(context, set, if quality == Quality::Fast { 0.2 } else { 1.0 })?;
                draw_sprites(context, &mut framebuffer, set, style, Some(&dust.layer))?;
            }
            _ => draw_sprites(context, &mut framebuffer, set, style, None)?,
        }
        let mut framebuffer = context.framebuffer_with_depth(light, &self.depth)?;
        draw_lines(context, &mut framebuffer, set)?;
        trails.iter().try_for_each(|trails| trails.draw(context, &mut framebuffer))?;
        if let Some((volume, voxels)) = view.look.volume.as_ref().zip(set.volume.as_ref()) {
            self.volume.take_if(|renderer| renderer.quality != quality);
            let renderer =
                get_or_create(&mut self.volume, || VolumeRenderer::new(context, quality))?;
            renderer.draw(context, (light, &self.depth), volume, voxels)?;
        }

        let has_edges = has_opaque || style == Style::Water;
        self.tone_mapper.apply(context, light, target, (quality, output), has_edges)?;
        if output.is_linear { Ok(()) } else { self.captions.draw(context, target, stamp) }
    }
}

fn draw_image(context: &DrawContext, target: &mut impl Surface, set: &PointSet) -> Result<()> {
    let Some((image, pixels)) = context.resolved_view.look.image.zip(set.image.as_ref()) else {
        return Ok(());
    };
    let (source, plainly) =
        (("source", linear(&pixels.texture)), parameters(BlendMode::Replace, DepthMode::None));
    let Some(bounds) = image.bounds.map(|bounds| context.resolved_view.enter(&bounds)) else {
        return context.draw(target, ["screen", "image", ""], SCREEN, &[source], &plainly);
    };
    let corners = [bounds.min[0], bounds.min[2], bounds.max[0], bounds.max[2]].map(|x| x as f32);
    let own = [("corners", UniformValue::Vec4(corners)), ("depth", float(bounds.min[1])), source];
    let strip = (EmptyVertexAttributes { len: 4 }, NoIndices(PrimitiveType::TriangleStrip));
    context.draw(target, ["image", "image", ""], strip, &own, &plainly)
}

/// The value in `slot`, which is made the first time that it is needed.
fn get_or_create<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    let made = slot.take().map_or_else(make, Ok)?;
    Ok(slot.insert(made))
}
