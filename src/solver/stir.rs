//! Pushing any family's particles with the mouse.

use crate::Result;
use crate::compute::{Buffer, Compute, Program, Value, Work};
use crate::geometry::{Float4, Frame, Vec3, float4};

/// A solver's positions and velocities, as vectors of four, and the units that they are in.
pub struct Motion {
    pub position: Buffer<u8>,
    pub velocity: Buffer<u8>,
    pub is_double: bool,
    pub frame: Frame,
    pub speed: f64,
}

/// What a scene can know of whoever is watching it, in its own units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ViewerInput {
    pub eye: Vec3,
    /// What the camera looks at.
    pub target: Vec3,
    /// What lies under the mouse.
    pub mouse: Vec3,
    /// Whether a button is held with Ctrl.
    pub is_dragging: bool,
}

/// A hand that reaches along a line of sight. It is in the scene's units.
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

/// The part of the way to the hand's velocity that one step takes a particle.
const GRIP: f32 = 0.25;

impl Motion {
    /// In single precision, with the scene's own unit of speed.
    pub fn single(position: &Buffer<Float4>, velocity: &Buffer<Float4>, frame: Frame) -> Self {
        let (position, velocity) = (position.cast(), velocity.cast());
        Self { position, velocity, is_double: false, frame, speed: 1.0 }
    }

    pub fn stir(&self, on: &Compute, stir: &Stir) -> Result<()> {
        let count = self.position.len() / if self.is_double { 32 } else { 16 };
        let hand = Value([
            float4(self.frame.enter(stir.eye), stir.reach as f32),
            float4(stir.ray, GRIP),
            float4(stir.drag / self.speed, (stir.pull / self.speed) as f32),
            float4(stir.free, 0.0),
        ]);
        on.launch(
            &Program::new("lib/stir.cl").with("DOUBLE", self.is_double),
            "stir",
            Work::Items(count),
            &[&self.position, &self.velocity, &Value(count as u32), &hand],
        )
    }
}
