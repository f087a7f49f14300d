//! The units in which a device holds its particles.

use super::units::Dimension;
use crate::geometry::{Frame, Vec3};

/// A device's units and coordinates, given in the scene's. Its units are powers of two wherever
/// they can be, so that converting rounds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The origin and the unit of length.
    pub frame: Frame,
    /// The velocity with which the origin moves.
    pub velocity: Vec3,
    pub time: f64,
    pub mass: f64,
}

impl Scale {
    /// The scene's own units, about an origin that is at rest.
    pub fn about(origin: Vec3) -> Self {
        Self { frame: Frame::about(origin), velocity: Vec3::zeros(), time: 1.0, mass: 1.0 }
    }

    /// The same units, with the origin where it will be after `time`.
    pub fn after(&self, time: f64) -> Self {
        let frame = Frame { origin: self.frame.origin + self.velocity * time, ..self.frame };
        Self { frame, ..*self }
    }

    pub fn speed(&self) -> f64 {
        self.frame.length / self.time
    }

    /// The device's unit of a dimension.
    pub fn unit(&self, [length, mass, time]: Dimension) -> f64 {
        self.frame.length.powi(length) * self.mass.powi(mass) * self.time.powi(time)
    }
}
