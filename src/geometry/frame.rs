//! Shifted and scaled coordinates, which keep a scene near the origin, where single precision is finest.

use super::Vec3;

/// Coordinates whose origin and unit of length are given in the scene's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub origin: Vec3,
    pub length: f64,
}

impl Frame {
    /// The scene's unit of length, about another origin.
    pub fn about(origin: Vec3) -> Self {
        Self { origin, length: 1.0 }
    }

    /// A point of the scene, in this frame.
    pub fn enter(&self, point: Vec3) -> Vec3 {
        (point - self.origin) / self.length
    }

    /// A point of this frame, in the scene's coordinates.
    pub fn leave(&self, point: Vec3) -> Vec3 {
        point * self.length + self.origin
    }
}
