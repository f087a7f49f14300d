//! The gravity solvers alone, for a program that has its own use for forces.

use crate::compute::Compute;
use crate::families::nbody::FieldPart;
use crate::{Device, Overrides, Result, Scene};

/// A device that is ready to find gravity. Keep it between calls, since it holds the built kernels.
///
/// Each call's `settings` may set the keys `softening`, `accuracy`, `solver`, `precision`, and `G` or
/// `units`, of the table `nbody`. The softening is 0 unless it is set.
pub struct Gravity {
    compute: Compute,
}

impl Gravity {
    /// Opens the device.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { compute: Compute::new(device)? })
    }

    /// The acceleration of each body due to all the others.
    pub fn accelerations(
        &self,
        position: &[[f64; 3]],
        mass: &[f64],
        settings: &Overrides,
    ) -> Result<Vec<[f64; 3]>> {
        let part = FieldPart::Acceleration;
        Scene::bare_nbody(settings)?
            .field(&self.compute, position, mass, part)
            .map(bytemuck::cast_vec)
    }

    /// The potential at each body due to all the others.
    pub fn potentials(
        &self,
        position: &[[f64; 3]],
        mass: &[f64],
        settings: &Overrides,
    ) -> Result<Vec<f64>> {
        Scene::bare_nbody(settings)?.field(&self.compute, position, mass, FieldPart::Potential)
    }
}
