//! The longest sub-interval that is stable.

use crate::families::sph::Sph;
use crate::families::sph::table::Method;

/// The most stages of super-time-stepping that a very viscous liquid is given.
const MOST_STAGES: f64 = 32.0;

impl Sph {
    /// The longest sub-interval at which sound, ripples and springs are stable.
    fn inviscid_dt(&self) -> f64 {
        let h = self.h();
        let ripples = 0.1 * (self.density * h.powi(3) / self.surface_tension).sqrt();
        let bodies = (0..self.obstacle.len())
            .filter_map(|k| Some(self.obstacle[k].rigid.stable_dt(&self.rigid_body(k)?)));
        bodies.fold((self.cfl * h / self.sound_speed()).min(ripples), f64::min)
    }

    /// The longest sub-interval at which viscosity is stable in one stage.
    pub fn viscous_dt(&self) -> f64 {
        let h = self.h();
        // Artificial viscosity acts like a kinematic one of alpha h c / 8 at most, and Monaghan and
        // Gingold's term damps the shortest waves twice as fast as Morris's.
        let laminar = self.viscosity * if self.has_central_viscosity() { 2.0 } else { 1.0 };
        0.08 * h * h / (laminar + self.artificial_viscosity() * h * self.sound_speed() / 8.0)
    }

    /// How many stages of `cl/sph/thick.cl` make viscosity stable over a sub-interval. At 1 those kernels are not run.
    pub fn viscous_stages(&self, dt: f64) -> u32 {
        let stages = ((1.0 + 8.0 * dt / self.viscous_dt()).sqrt() - 1.0) / 2.0;
        let has_stages = self.method == Method::DeltaPlus && self.viscosity > 0.0;
        if has_stages { (stages - 1e-9).ceil().clamp(1.0, MOST_STAGES) as u32 } else { 1 }
    }

    pub fn stable_dt(&self) -> f64 {
        let stages = f64::from(self.viscous_stages(self.inviscid_dt()));
        self.inviscid_dt().min(self.viscous_dt() * stages * (stages + 1.0) / 2.0)
    }
}
