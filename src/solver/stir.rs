//! Pushing any family's particles with the mouse.

use crate::Result;
use crate::compute::{Buffer, Compute, Program, Value, Work, kernel_structs};
use crate::geometry::{Float3, Float4, Vec3, float3};
use crate::particles::Scale;

kernel_structs! {
    struct MouseForce in "lib/stir.cl" {
        eye: Float3,
        ray: Float3,
        drag: Float3,
        free: Float3,
        reach: f32,
        strength: f32,
        pull: f32,
        _padding: f32,
    }
}

/// A solver's positions and velocities, as vectors of four, and the units that they are in.
pub struct Motion {
    pub position: Buffer<u8>,
    pub velocity: Buffer<u8>,
    pub is_double: bool,
    pub scale: Scale,
}

/// The camera and the mouse, in the scene's units, for kernels that draw or that respond to the user.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ViewerInput {
    pub eye: Vec3,
    /// What the camera looks at.
    pub target: Vec3,
    /// Unit vectors to the right of the picture, to its top, and along the line of sight.
    pub axes: [Vec3; 3],
    /// From the picture's bottom to its top, in degrees.
    pub field_of_view: f64,
    /// What lies under the mouse.
    pub mouse: Vec3,
    /// Whether a button is held with Ctrl.
    pub is_dragging: bool,
}

/// A push by the mouse on the particles near a line of sight. It is in the scene's units.
#[derive(Clone, Copy, Debug)]
pub struct Stir {
    pub eye: Vec3,
    /// A unit vector.
    pub ray: Vec3,
    /// The reach, as a part of the distance from the eye.
    pub reach: f64,
    /// The velocity that particles in reach are dragged towards.
    pub drag: Vec3,
    /// The speed at which those at the edge of its reach are drawn in.
    pub pull: f64,
    /// 1 along the axes that particles may be moved along, and else 0.
    pub free: Vec3,
}

/// The part of the way to the mouse's velocity that one step takes a particle.
const STRENGTH: f32 = 0.25;

impl Motion {
    pub fn single(position: &Buffer<Float4>, velocity: &Buffer<Float4>, scale: Scale) -> Self {
        Self { position: position.cast(), velocity: velocity.cast(), is_double: false, scale }
    }

    pub fn stir(&self, on: &Compute, stir: &Stir) -> Result<()> {
        let count = self.position.len() / if self.is_double { 32 } else { 16 };
        let speed = self.scale.speed();
        let mouse = Value(MouseForce {
            eye: float3(self.scale.frame.enter(stir.eye)),
            ray: float3(stir.ray),
            drag: float3(stir.drag / speed),
            free: float3(stir.free),
            reach: stir.reach as f32,
            strength: STRENGTH,
            pull: (stir.pull / speed) as f32,
            _padding: 0.0,
        });
        on.launch(
            &Program::new("lib/stir.cl").with("DOUBLE", self.is_double),
            "stir",
            Work::Items(count),
            &[&self.position, &self.velocity, &Value(count as u32), &mouse],
        )
    }
}
