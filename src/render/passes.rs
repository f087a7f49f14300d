//! The shaders in `shaders/`, built when first used, and drawing with them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use glium::backend::Context;
use glium::framebuffer::{SimpleFrameBuffer, ToDepthAttachment};
use glium::index::{IndicesSource, NoIndices, PrimitiveType};
use glium::program::ProgramCreationInput;
use glium::texture::{
    DepthFormat, DepthTexture2d, MipmapsOption, Texture2d, UncompressedFloatFormat,
};
use glium::uniforms::{
    MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue,
    Uniforms,
};
use glium::vertex::{EmptyVertexAttributes, MultiVerticesSource};
use glium::{
    Blend, BlendingFunction, Depth, DepthTest, DrawParameters, LinearBlendingFactor, Program,
    Surface,
};
use include_dir::{Dir, include_dir};

use crate::Result;
use crate::geometry::Vec3;
use crate::graphics::{Devices, failed};
use crate::scene::{Camera, ResolvedView};
use crate::solver::Backdrop;

static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// A shader's own uniforms. Those of `common.glsl` are added to them.
pub type Own<'a> = [(&'static str, UniformValue<'a>)];

/// The names of a vertex and a fragment shader, and a macro to define. A vertex shader's geometry
/// shader, if it has one, shares its name.
pub type Shaders = [&'static str; 3];

/// The light at the middle of one white glowing sprite.
pub const GLOW: f64 = 0.45;

/// Towards the key light, in the camera's axes.
pub const LAMP: Vec3 = Vec3::new(-0.56, 0.62, 0.55);

/// The macro under which sprites are squares, which have no limit to their size but cost more.
const QUADS: &str = "QUADS";

/// The programs of one OpenGL context, and the device that it draws for.
pub struct Passes {
    programs: RefCell<HashMap<Shaders, Rc<Program>>>,
    pub devices: Devices,
}

impl Passes {
    pub fn new(devices: Devices) -> Rc<Self> {
        Rc::new(Self { programs: RefCell::default(), devices })
    }

    fn program(&self, shaders: Shaders) -> Result<Rc<Program>> {
        if let Some(program) = self.programs.borrow().get(&shaders) {
            return Ok(program.clone());
        }
        let [vertex, fragment, option] = shaders;
        let text = |file: String| SHADERS.get_file(file)?.contents_utf8();
        let common = text("common.glsl".into()).unwrap_or_default();
        let option = if option.is_empty() { String::new() } else { format!("#define {option}\n") };
        let source = |name, kind| {
            Some(format!(
                "#version 330 core\n{option}{common}#line 1\n{}",
                text(format!("{name}.{kind}"))?
            ))
        };
        let are_points = vertex == "points" && shaders[2] != QUADS;
        let geometry = source(vertex, "geom").filter(|_| !are_points);
        let input = ProgramCreationInput::SourceCode {
            vertex_shader: &source(vertex, "vert").unwrap_or_default(),
            fragment_shader: &source(fragment, "frag").unwrap_or_default(),
            geometry_shader: geometry.as_deref(),
            tessellation_control_shader: None,
            tessellation_evaluation_shader: None,
            transform_feedback_varyings: None,
            // The last pass encodes for the screen itself, so the driver must not do it again.
            outputs_srgb: true,
            uses_point_size: are_points,
        };
        let program = Program::new(&self.devices.gl, input)
            .map_err(|cause| failed(&format!("building the {fragment} shader"), cause))?;
        Ok(self.programs.borrow_mut().entry(shaders).or_insert(Rc::new(program)).clone())
    }
}

pub fn texture(
    gl: &Rc<Context>,
    format: UncompressedFloatFormat,
    (width, height): (u32, u32),
) -> Result<Texture2d> {
    Texture2d::empty_with_format(gl, format, MipmapsOption::NoMipmap, width.max(1), height.max(1))
        .map_err(|cause| failed("allocating the picture", cause))
}

pub fn depth_texture(gl: &Rc<Context>, (width, height): (u32, u32)) -> Result<DepthTexture2d> {
    DepthTexture2d::empty_with_format(gl, DepthFormat::I24, MipmapsOption::NoMipmap, width, height)
        .map_err(|cause| failed("allocating the picture", cause))
}

/// What `kept` holds, which is made the first time that it is needed.
pub fn kept<T>(kept: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    let made = kept.take().map_or_else(make, Ok)?;
    Ok(kept.insert(made))
}

fn sampled(
    texture: &Texture2d,
    filters: (MinifySamplerFilter, MagnifySamplerFilter),
) -> UniformValue<'_> {
    UniformValue::Texture2d(texture, Some(sampler(filters)))
}

pub fn sampler(
    (minify_filter, magnify_filter): (MinifySamplerFilter, MagnifySamplerFilter),
) -> SamplerBehavior {
    let edge = SamplerWrapFunction::Clamp;
    SamplerBehavior {
        minify_filter,
        magnify_filter,
        wrap_function: (edge, edge, edge),
        ..Default::default()
    }
}

pub const NEAREST: (MinifySamplerFilter, MagnifySamplerFilter) =
    (MinifySamplerFilter::Nearest, MagnifySamplerFilter::Nearest);

pub fn nearest(texture: &Texture2d) -> UniformValue<'_> {
    sampled(texture, NEAREST)
}

pub fn linear(texture: &Texture2d) -> UniformValue<'_> {
    sampled(texture, (MinifySamplerFilter::Linear, MagnifySamplerFilter::Linear))
}

pub fn depths(texture: &DepthTexture2d) -> UniformValue<'_> {
    UniformValue::DepthTexture2d(texture, Some(sampler(NEAREST)))
}

pub fn vector(value: Vec3) -> UniformValue<'static> {
    UniformValue::Vec3(value.cast().into())
}

pub fn float(value: f64) -> UniformValue<'static> {
    UniformValue::Float(value as f32)
}

/// How what is drawn meets what is there.
#[derive(Clone, Copy, PartialEq)]
pub enum BlendMode {
    Replace,
    Add,
    /// The colour is already times its alpha.
    Over,
    /// It is not.
    Tinge,
    Multiply,
}

/// What the depth buffer does.
#[derive(Clone, Copy, PartialEq)]
pub enum DepthMode {
    None,
    Hidden,
    Hides,
}

pub fn parameters(mix: BlendMode, hiding: DepthMode) -> DrawParameters<'static> {
    use LinearBlendingFactor::{One, OneMinusSourceAlpha, SourceAlpha, SourceColor, Zero};
    let sum = |source, destination| BlendingFunction::Addition { source, destination };
    let function = match mix {
        BlendMode::Replace => BlendingFunction::AlwaysReplace,
        BlendMode::Add => sum(One, One),
        BlendMode::Over => sum(One, OneMinusSourceAlpha),
        BlendMode::Tinge => sum(SourceAlpha, OneMinusSourceAlpha),
        BlendMode::Multiply => sum(Zero, SourceColor),
    };
    let alpha = if mix == BlendMode::Tinge { sum(One, OneMinusSourceAlpha) } else { function };
    let test =
        if hiding == DepthMode::None { DepthTest::Overwrite } else { DepthTest::IfLessOrEqual };
    DrawParameters {
        blend: Blend { color: function, alpha, ..Default::default() },
        depth: Depth { test, write: hiding == DepthMode::Hides, ..Default::default() },
        ..Default::default()
    }
}

/// One picture in the making.
pub struct DrawContext<'a> {
    pub passes: &'a Passes,
    pub resolved_view: &'a ResolvedView,
    pub camera: &'a Camera,
    pub size: (u32, u32),
}

struct ChainedUniforms<'a>(&'a Own<'a>, &'a Own<'a>);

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

    pub fn onto<'t>(&self, texture: &'t Texture2d) -> Result<SimpleFrameBuffer<'t>> {
        SimpleFrameBuffer::new(self.gl(), texture)
            .map_err(|cause| failed("preparing the picture", cause))
    }

    pub fn onto_deep<'t>(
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
        own: &Own,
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
    pub fn cover(
        &self,
        target: &mut impl Surface,
        fragment: &'static str,
        own: &Own,
        mix: BlendMode,
    ) -> Result<()> {
        self.draw(target, ["screen", fragment, ""], SCREEN, own, &parameters(mix, DepthMode::None))
    }

    /// Draws each point as a sprite. `pixels` limits its width, and `swell` scales its radius.
    pub fn sprites<'v>(
        &self,
        target: &mut impl Surface,
        points: impl MultiVerticesSource<'v>,
        Sprite { fragment, pixels, swell }: Sprite,
        own: &Own,
        parameters: &DrawParameters,
    ) -> Result<()> {
        let sizes = [
            ("pixel_limits", UniformValue::Vec2([pixels[0], pixels[1].max(pixels[0])])),
            ("swell", float(swell)),
        ];
        // The scene has radius 1, and some of its particles may be a few times the usual size.
        let nearness = self.camera.distance()
            / (self.camera.distance() - 1.0).max(0.05 * self.camera.distance());
        let widest = (8.0 * swell * self.radius_pixels() * nearness).min(pixels[1].into());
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

pub struct Sprite {
    pub fragment: &'static str,
    pub pixels: [f32; 2],
    pub swell: f64,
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
