//! Drawing with a shader: the uniforms that every pass gets, and the kinds of draw call.

use std::rc::Rc;

use glium::backend::Context;
use glium::framebuffer::{SimpleFrameBuffer, ToDepthAttachment};
use glium::index::{IndicesSource, NoIndices, PrimitiveType};
use glium::texture::Texture2d;
use glium::uniforms::{UniformValue, Uniforms};
use glium::vertex::{EmptyVertexAttributes, MultiVerticesSource};
use glium::{DrawParameters, Surface};

use super::blending::{BlendMode, DepthMode, parameters};
use super::passes::{Passes, QUADS, Shaders};
use crate::Result;
use crate::geometry::Vec3;
use crate::graphics::failed;
use crate::scene::{Camera, ResolvedView};
use crate::solver::Backdrop;

/// A shader's own uniforms. Those of `common.glsl` are added to them.
pub type UniformList<'a> = [(&'static str, UniformValue<'a>)];

/// The light at the middle of one white glowing sprite.
pub const GLOW: f64 = 0.45;

/// Towards the key light, in the camera's axes.
pub const LAMP: Vec3 = Vec3::new(-0.56, 0.62, 0.55);

/// What every pass needs to know about the picture that is being drawn.
pub struct DrawContext<'a> {
    pub passes: &'a Passes,
    pub resolved_view: &'a ResolvedView,
    pub camera: &'a Camera,
    pub size: (u32, u32),
}

struct ChainedUniforms<'a>(&'a UniformList<'a>, &'a UniformList<'a>);

impl Uniforms for ChainedUniforms<'_> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        self.0.iter().chain(self.1).for_each(|&(name, value)| visit(name, value));
    }
}

impl DrawContext<'_> {
    pub fn gl(&self) -> &Rc<Context> {
        &self.passes.devices.gl
    }

    pub fn aspect(&self) -> f64 {
        f64::from(self.size.0) / f64::from(self.size.1)
    }

    /// The radius in pixels of an ordinary particle, where the camera looks.
    pub fn radius_pixels(&self) -> f64 {
        self.resolved_view.radius() * Camera::focal_pixels(self.size.1) / self.camera.distance()
    }

    /// The backdrop's usual colour.
    pub fn haze(&self) -> [f32; 3] {
        match self.resolved_view.backdrop {
            Backdrop::Night => [0.0002, 0.0004, 0.0012],
            Backdrop::Studio => [0.025, 0.035, 0.058],
            Backdrop::Dusk => [0.62, 0.38, 0.33],
        }
    }

    pub fn framebuffer<'t>(&self, texture: &'t Texture2d) -> Result<SimpleFrameBuffer<'t>> {
        SimpleFrameBuffer::new(self.gl(), texture)
            .map_err(|cause| failed("preparing the picture", cause))
    }

    pub fn framebuffer_with_depth<'t>(
        &self,
        texture: &'t Texture2d,
        depth: impl ToDepthAttachment<'t>,
    ) -> Result<SimpleFrameBuffer<'t>> {
        SimpleFrameBuffer::with_depth_buffer(self.gl(), texture, depth)
            .map_err(|cause| failed("preparing the picture", cause))
    }

    pub fn draw<'v, 'i>(
        &self,
        target: &mut impl Surface,
        shaders: Shaders,
        (vertices, indices): (impl MultiVerticesSource<'v>, impl Into<IndicesSource<'i>>),
        own: &UniformList,
        parameters: &DrawParameters,
    ) -> Result<()> {
        let (width, height) = target.get_dimensions();
        let common = [
            ("view", UniformValue::Mat4(self.camera.view().cast().data.0)),
            ("projection", UniformValue::Mat4(self.camera.projection(self.aspect()).cast().data.0)),
            ("target_size", UniformValue::Vec2([width as f32, height as f32])),
            ("radius", float(self.resolved_view.radius())),
            ("exposure", float(self.resolved_view.view.exposure)),
            ("eye_distance", float(self.camera.distance())),
            ("backdrop", UniformValue::SignedInt(self.resolved_view.backdrop as i32)),
            ("lamp", vector(LAMP)),
            ("haze", UniformValue::Vec3(self.haze())),
        ];
        let program = self.passes.program(shaders)?;
        target
            .draw(vertices, indices, &program, &ChainedUniforms(&common, own), parameters)
            .map_err(|cause| failed("drawing", cause))
    }

    /// Runs a fragment shader over the whole of `target`.
    pub fn draw_full_screen(
        &self,
        target: &mut impl Surface,
        fragment: &'static str,
        own: &UniformList,
        blend: BlendMode,
    ) -> Result<()> {
        self.draw(
            target,
            ["screen", fragment, ""],
            SCREEN,
            own,
            &parameters(blend, DepthMode::None),
        )
    }

    /// Draws each point as a sprite.
    pub fn sprites<'v>(
        &self,
        target: &mut impl Surface,
        points: impl MultiVerticesSource<'v>,
        Sprite { fragment, pixels, radius_scale }: Sprite,
        own: &UniformList,
        parameters: &DrawParameters,
    ) -> Result<()> {
        let sizes = [
            ("pixel_limits", UniformValue::Vec2([pixels[0], pixels[1].max(pixels[0])])),
            ("radius_scale", float(radius_scale)),
        ];
        // The scene has radius 1, and some of its particles may be a few times the usual size.
        let nearness = self.camera.distance()
            / (self.camera.distance() - 1.0).max(0.05 * self.camera.distance());
        let widest = (8.0 * radius_scale * self.radius_pixels() * nearness).min(pixels[1].into());
        let is_too_wide = widest > self.passes.devices.largest_point.into();
        self.draw(
            target,
            ["points", fragment, if is_too_wide { QUADS } else { "" }],
            (points, NoIndices(PrimitiveType::Points)),
            &[&sizes, own].concat(),
            parameters,
        )
    }
}

/// How points are drawn as sprites.
pub struct Sprite {
    /// The name of the fragment shader.
    pub fragment: &'static str,
    /// The smallest and the largest width, in pixels.
    pub pixels: [f32; 2],
    pub radius_scale: f64,
}

/// The vertices of `screen.vert`.
pub const SCREEN: (EmptyVertexAttributes, NoIndices) =
    (EmptyVertexAttributes { len: 3 }, NoIndices(PrimitiveType::TrianglesList));

/// The uniforms of the line shaders. `ring` is all zero except for trails.
pub fn line_uniforms(
    context: &DrawContext,
    ring: [i32; 3],
    glow: f64,
    opacity: f64,
) -> [(&'static str, UniformValue<'static>); 5] {
    let leap = if ring[1] == 0 {
        f64::MAX
    } else {
        context.resolved_view.look.leap / context.resolved_view.coloring.frame.length
    };
    [
        ("ring", UniformValue::IntVec3(ring)),
        ("line_width", float((f64::from(context.size.1) / 720.0).max(1.0) * 1.1)),
        ("leap", float(leap.min(1e30))),
        ("glow", float(glow)),
        ("opacity", float(opacity)),
    ]
}

pub fn vector(value: Vec3) -> UniformValue<'static> {
    UniformValue::Vec3(value.cast().into())
}

pub fn float(value: f64) -> UniformValue<'static> {
    UniformValue::Float(value as f32)
}
