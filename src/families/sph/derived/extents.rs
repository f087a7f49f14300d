//! The boxes that bound the tank, its liquid and its openings.

use crate::families::sph::Sph;
use crate::families::sph::keys::{Face, Inlet};
use crate::geometry::{Cuboid, Domain, Vec3};

impl Sph {
    /// A point or a vector, with y set to 0 if the scene is 2-D.
    pub fn in_plane(&self, [x, y, z]: [f64; 3]) -> Vec3 {
        Vec3::new(x, if self.dimensions == 2 { 0.0 } else { y }, z)
    }

    /// The length of an outlet's buffer: the zone beyond its face in which particles are still simulated.
    pub fn buffer_length(&self) -> f64 {
        2.0 * self.smoothing * self.spacing.unwrap_or(0.0)
    }

    /// The tank, with its outlets' buffers.
    pub fn tank_with_buffers(&self) -> Cuboid {
        self.outlet
            .iter()
            .fold(self.tank, |basin, outlet| outlet.face.moved_out(basin, self.buffer_length()))
    }

    /// The tank, with its periodic axes.
    pub fn space(&self) -> Domain {
        Domain { bounds: self.tank, periodic: self.periodic }
    }

    /// Where particles may be: the tank, and the air above an open one.
    pub fn interior(&self) -> Cuboid {
        let mut interior = self.tank_with_buffers();
        if !self.lid && !self.periodic[2] {
            interior.max[2] = f64::INFINITY;
        }
        interior
    }

    /// The part of `bounds` that is in the tank, if it has any volume.
    pub fn within_tank(&self, bounds: &Cuboid) -> Option<Cuboid> {
        let part = bounds.intersection(&self.interior())?;
        part.require_volume(self.dimensions, "").is_ok().then_some(part)
    }

    /// The tank, and any liquid that starts above it.
    pub fn occupied(&self) -> Cuboid {
        let mouths = self.inlet.iter().map(|inlet| self.mouth_of(inlet));
        mouths.fold(self.tank.union(self.occupied_by_liquid()), Cuboid::union)
    }

    /// The box that bounds the liquid at the start, or the tank if there is none.
    pub fn occupied_by_liquid(&self) -> Cuboid {
        self.summary.fluids.iter().copied().reduce(Cuboid::union).unwrap_or(self.tank)
    }

    /// The box that bounds an inlet's opening.
    pub fn mouth_of(&self, inlet: &Inlet) -> Cuboid {
        inlet.mouth(self.tank).seen_in(self.dimensions)
    }

    /// The z of the surface that an outlet on this face holds.
    pub fn outlet_level(&self, face: Face) -> Option<f64> {
        Some(self.tank.min[2] + self.outlet.iter().find(|outlet| outlet.face == face)?.depth?)
    }
}
