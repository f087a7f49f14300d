//! Painting the bodies, and saying where the mouse finds them.

use super::device::{BodyArrays, Real};
use super::force_split::SIDE;
use super::forces::{FieldPart, Shapes};
use super::table::Nbody;
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Value};
use crate::geometry::float4;
use crate::particles::Scale;
use crate::solver::{Canvas, Coloring, Motion, Painter};

pub struct Painting {
    /// How large each group's bodies are drawn.
    sizes: Vec<f32>,
    buffer: Buffer<f32>,
    /// The least radius that a model's bodies start with. Larger bodies are drawn larger.
    usual_radius: Option<f64>,
    /// In a box, 1 over the short-range potential that the mean density has.
    per_depth: f64,
    program: Program,
}

impl Painting {
    pub fn declare<R: Real>(nbody: &Nbody, bodies: &BodyArrays<R>, layout: &mut Layout) -> Self {
        let radii = nbody
            .bodies
            .iter()
            .filter(|group| group.model.is_some())
            .filter_map(|group| group.body_radius);
        Self {
            sizes: nbody.bodies.iter().map(|group| group.size as f32).collect(),
            buffer: layout.scratch("sizes", nbody.bodies.len()),
            per_depth: bodies.split.map_or(0.0, |split| {
                SIDE.powi(3) * bodies.scale.mass
                    / (bodies.g * nbody.statistics.mass * split.short_range_volume())
            }),
            usual_radius: radii
                .filter(|&radius| radius > 0.0 && nbody.collisions.is_some())
                .reduce(f64::min),
            program: Shapes::of(nbody)
                .define(bodies.program("nbody/report.cl"), FieldPart::Acceleration),
        }
    }

    pub fn prepare(&self, on: &Compute) -> Result<()> {
        on.write(&self.buffer, &self.sizes)
    }

    /// `scale` has the device's origin where it is now.
    pub fn paint<R: Real>(
        &self,
        on: &Compute,
        canvas: &Canvas,
        bodies: &BodyArrays<R>,
        scale: Scale,
    ) -> Result<()> {
        let (BodyArrays { position_mass, velocity, radius, .. }, length) =
            (bodies, scale.frame.length);
        let Coloring { quantity, frame, .. } = canvas.coloring;
        let unit = match bodies.split {
            Some(_) => [1.0, scale.speed().abs(), 1.0][quantity],
            None => [scale.speed().abs(), 1.0, length, 1.0][quantity],
        };
        let (primary, g) = (Value(bodies.primary as u32), Value(bodies.g as f32));
        let centre = Value(float4(scale.frame.enter(frame.origin), 0.0));
        let frame_velocity = Value(float4(scale.velocity / scale.speed(), 0.0));
        let per_radius = Value(self.usual_radius.map_or(0.0, |usual| length / usual) as f32);
        let by =
            Painter { program: &self.program, kernel: "nbody_paint", frame: scale.frame, unit };
        canvas.paint(
            on,
            by,
            bodies.len(),
            &[
                position_mass,
                velocity,
                &self.buffer,
                radius,
                &per_radius,
                &centre,
                &frame_velocity,
                &primary,
                &g,
                &bodies.field,
                &bodies.long_range,
                &Value(self.per_depth as f32),
            ],
        )
    }
}

pub fn motion<R: Real>(bodies: &BodyArrays<R>, scale: Scale) -> Motion {
    let (position, velocity) = (bodies.position_mass.cast(), bodies.velocity.cast());
    Motion { position, velocity, is_double: R::IS_DOUBLE, scale }
}
