//! The constants of the SPH equations: the kernel, the equation of state, viscosity and shifting.

use crate::families::sph::Sph;
use crate::families::sph::table::Method;

impl Sph {
    pub fn spacing(&self) -> f64 {
        self.spacing.expect("resolving a scene sets the spacing")
    }

    /// The smoothing length.
    pub fn h(&self) -> f64 {
        self.smoothing * self.spacing()
    }

    pub fn artificial_viscosity(&self) -> f64 {
        let usual = match (self.viscosity, self.paddle, self.method) {
            (0.0, Some(_), Method::DeltaPlus) => 0.001,
            (0.0, ..) => 0.02,
            _ => 0.0,
        };
        // It acts like a kinematic viscosity of about alpha h c / 16.
        let lacking = self.ripple_viscosity() - self.viscosity;
        self.artificial_viscosity
            .unwrap_or_else(|| (16.0 * lacking / (self.h() * self.sound_speed())).max(usual))
    }

    /// Under surface tension, ripples a few particles long grow unless the viscosity is at least this.
    pub fn ripple_viscosity(&self) -> f64 {
        0.08 * (self.surface_tension * self.h() / self.density).sqrt()
    }

    /// Whether the liquid fills a tank that nothing enters or leaves.
    pub fn is_sealed(&self) -> bool {
        self.summary.is_full && self.inlet.is_empty() && self.outlet.is_empty()
    }

    /// Whether viscosity acts along the line between two particles, as a free surface needs.
    pub fn has_central_viscosity(&self) -> bool {
        self.viscosity > 0.0 && self.method == Method::DeltaPlus && !self.summary.is_full
    }

    /// Particles shift at this times h², the rate of strain and the gradient of their concentration.
    pub fn shifting_rate(&self) -> f64 {
        if self.method == Method::DeltaPlus { 100.0 * self.shifting } else { 0.0 }
    }

    /// The mass of a particle.
    pub fn mass(&self) -> f64 {
        self.density * self.summary.volume
    }

    /// Tait's equation: the pressure at a density.
    pub fn pressure_at(&self, density: f64) -> f64 {
        self.stiffness() * ((density / self.density).powi(7) - 1.0)
    }

    pub fn density_at(&self, pressure: f64) -> f64 {
        self.density * (1.0 + pressure / self.stiffness()).powf(1.0 / 7.0)
    }

    pub fn stiffness(&self) -> f64 {
        self.density * self.sound_speed().powi(2) / 7.0
    }

    /// The constant of Wendland's kernel, which is its value at r = 0.
    pub fn kernel_peak(&self) -> f64 {
        let shape = if self.dimensions == 2 { 7.0 / 4.0 } else { 21.0 / 16.0 };
        shape / (std::f64::consts::PI * self.h().powi(self.dimensions as i32))
    }
}
