//! Drawing points, whatever family they came from.

mod camera;

use std::rc::Rc;

pub use camera::Camera;
use glium::backend::Context;
use glium::framebuffer::{DepthRenderBuffer, SimpleFrameBuffer};
use glium::index::{NoIndices, PrimitiveType};
use glium::program::ProgramCreationInput;
use glium::texture::{DepthFormat, MipmapsOption, Texture2d, UncompressedFloatFormat};
use glium::vertex::EmptyVertexAttributes;
use glium::{
    Blend, BlendingFunction, Depth, DepthTest, DrawParameters, LinearBlendingFactor, Program,
    Surface, VertexBuffer, implement_vertex, uniform,
};

use crate::Result;
use crate::graphics::{PointSet, failed};
use crate::scene::Staging;
use crate::solver::Style;

#[derive(Clone, Copy)]
struct Corner {
    position: [f32; 3],
}
implement_vertex!(Corner, position);

/// Builds a program from two files in `shaders/`.
macro_rules! program {
    ($gl:expr, $vertex:literal, $fragment:literal) => {
        build(
            $gl,
            include_str!(concat!("../../shaders/", $vertex)),
            include_str!(concat!("../../shaders/", $fragment)),
        )
    };
}

fn build(gl: &Rc<Context>, vertex_shader: &str, fragment_shader: &str) -> Result<Program> {
    let input = ProgramCreationInput::SourceCode {
        vertex_shader,
        fragment_shader,
        tessellation_control_shader: None,
        tessellation_evaluation_shader: None,
        geometry_shader: None,
        transform_feedback_varyings: None,
        // The last pass encodes for the screen itself, so the driver must not do it again.
        outputs_srgb: true,
        uses_point_size: true,
    };
    Program::new(gl, input).map_err(|cause| failed("building a shader", cause))
}

/// Where light is gathered before it is tone-mapped.
struct Film {
    light: Texture2d,
    depth: DepthRenderBuffer,
}

impl Film {
    fn new(gl: &Rc<Context>, (width, height): (u32, u32)) -> Result<Self> {
        let (action, format) = ("allocating the picture", UncompressedFloatFormat::F16F16F16F16);
        Ok(Self {
            light: Texture2d::empty_with_format(gl, format, MipmapsOption::NoMipmap, width, height)
                .map_err(|cause| failed(action, cause))?,
            depth: DepthRenderBuffer::new(gl, DepthFormat::I24, width, height)
                .map_err(|cause| failed(action, cause))?,
        })
    }
}

pub struct Renderer {
    staging: Staging,
    outlines: VertexBuffer<Corner>,
    points: Program,
    lines: Program,
    tone: Program,
    film: Film,
    gl: Rc<Context>,
}

impl Renderer {
    pub fn new(gl: &Rc<Context>, staging: &Staging) -> Result<Self> {
        let ends = staging.outlines.iter().flat_map(|outline| outline.edges().flatten());
        let corners: Vec<_> = ends.map(|end| Corner { position: end.cast().into() }).collect();
        Ok(Self {
            staging: staging.clone(),
            outlines: VertexBuffer::new(gl, &corners)
                .map_err(|cause| failed("allocating outlines", cause))?,
            points: match staging.style {
                Style::Glow | Style::Trails | Style::Splat | Style::Lines => {
                    program!(gl, "points.vert", "glow.frag")?
                }
                _ => program!(gl, "points.vert", "spheres.frag")?,
            },
            lines: program!(gl, "lines.vert", "lines.frag")?,
            tone: program!(gl, "screen.vert", "tone.frag")?,
            film: Film::new(gl, (1, 1))?,
            gl: gl.clone(),
        })
    }

    /// Covers the whole of `target`, which must not be empty.
    pub fn draw(
        &mut self,
        target: &mut impl Surface,
        points: &PointSet,
        camera: &Camera,
    ) -> Result<()> {
        if self.film.light.dimensions() != target.get_dimensions() {
            self.film = Film::new(&self.gl, target.get_dimensions())?;
        }
        self.expose(points, camera)?;
        let (screen, triangle) =
            (EmptyVertexAttributes { len: 3 }, NoIndices(PrimitiveType::TrianglesList));
        target
            .draw(
                screen,
                triangle,
                &self.tone,
                &uniform! { scene: &self.film.light },
                &Default::default(),
            )
            .map_err(|cause| failed("drawing", cause))
    }

    fn expose(&self, points: &PointSet, camera: &Camera) -> Result<()> {
        let Film { light, depth } = &self.film;
        let mut film = SimpleFrameBuffer::with_depth_buffer(&self.gl, light, depth)
            .map_err(|cause| failed("preparing the picture", cause))?;
        film.clear_color_and_depth((0.0, 0.0, 0.0, 1.0), 1.0);

        let solid = DrawParameters {
            depth: Depth { test: DepthTest::IfLess, write: true, ..Default::default() },
            blend: Blend::alpha_blending(),
            ..Default::default()
        };
        let one = LinearBlendingFactor::One;
        let sum = BlendingFunction::Addition { source: one, destination: one };
        let adding = DrawParameters {
            blend: Blend { color: sum, alpha: sum, ..Default::default() },
            ..Default::default()
        };
        // Below two pixels a point flickers as it moves; very wide ones take long to fill.
        let (width, height) = light.dimensions();
        let (parameters, widest) = match self.staging.style {
            Style::Glow => (&adding, height as f32 / 24.0),
            _ => (&solid, height as f32 / 4.0),
        };
        let aspect = f64::from(width) / f64::from(height);
        let uniforms = uniform! {
            view: camera.view().cast::<f32>().data.0,
            projection: camera.projection(aspect).cast::<f32>().data.0,
            radius: self.staging.radius as f32,
            focal_pixels: Camera::focal_pixels(height) as f32,
            pixel_limits: [2.0, widest.max(2.0)],
            exposure: self.staging.exposure as f32,
        };
        film.draw(
            &self.outlines,
            NoIndices(PrimitiveType::LinesList),
            &self.lines,
            &uniforms,
            &solid,
        )
        .and_then(|()| {
            film.draw(
                points.vertices(),
                NoIndices(PrimitiveType::Points),
                &self.points,
                &uniforms,
                parameters,
            )
        })
        .map_err(|cause| failed("drawing", cause))
    }
}
