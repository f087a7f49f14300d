//! The quantities that follow from a tank's parameters.

use super::Sph;
use crate::geometry::{Cuboid, Domain, Vec3};
use crate::text::rounded;

/// The friction coefficient of a turbulent flow over a smooth wall, at about its least.
const TURBULENT_FRICTION: f64 = 0.003;

impl Sph {
    pub(super) fn spacing(&self) -> f64 {
        self.spacing.expect("resolving a scene sets the spacing")
    }

    /// The smoothing length.
    pub(super) fn h(&self) -> f64 {
        self.smoothing * self.spacing()
    }

    /// The tank, with its periodic axes.
    pub(super) fn space(&self) -> Domain {
        Domain { bounds: self.tank, periodic: self.periodic }
    }

    /// Where particles may be: the tank, and the air above an open one.
    pub(super) fn interior(&self) -> Cuboid {
        let mut interior = self.tank;
        if !self.lid && !self.periodic[2] {
            interior.max[2] = f64::INFINITY;
        }
        interior
    }

    /// The tank, and any liquid that starts above it.
    pub(super) fn occupied(&self) -> Cuboid {
        self.tank.union(self.occupied_by_liquid())
    }

    pub(super) fn occupied_by_liquid(&self) -> Cuboid {
        self.summary.fluids.iter().copied().reduce(Cuboid::union).unwrap_or(self.tank)
    }

    /// The part of gravity that walls bear. The rest drives a flow along periodic axes.
    pub(super) fn weight(&self) -> Vec3 {
        Vec3::from_fn(|axis, _| if self.periodic[axis] { 0.0 } else { self.gravity[axis] })
    }

    /// The depth of the water at the paddle.
    pub(super) fn depth(&self) -> f64 {
        self.summary.paddle_depth
    }

    /// How far the paddle is along x from where it rests. It eases in, so that it starts from rest.
    pub(super) fn paddle_displacement(&self, time: f64) -> f64 {
        self.paddle.map_or(0.0, |paddle| {
            let cycles = time / paddle.period;
            self.paddle_amplitude()
                * -(-2.0 * cycles).exp_m1()
                * (std::f64::consts::TAU * cycles).sin()
        })
    }

    pub(super) fn paddle_amplitude(&self) -> f64 {
        self.paddle.map_or(0.0, |paddle| paddle.amplitude(self.depth(), -self.gravity[2]))
    }

    /// Waves are damped at the rate gain × (x - start)² beyond start. This gives the start and gain.
    pub(super) fn damping_zone(&self) -> (f64, f64) {
        let Some(paddle) = self.paddle else { return (self.tank.max[0], 0.0) };
        let usual = paddle.wavelength(self.depth(), -self.gravity[2]).min(self.tank.size().x / 2.0);
        let length = paddle.damping.unwrap_or(usual);
        (
            self.tank.max[0] - length,
            if length > 0.0 { 12.0 / paddle.period / (length * length) } else { 0.0 },
        )
    }

    /// The gravity along periodic axes, and the width of the channel that it drives a flow through.
    pub(super) fn channel(&self) -> (f64, f64) {
        let walled = (0..3).filter(|&axis| !self.periodic[axis]);
        let gap = walled.map(|axis| self.tank.size()[axis]).fold(0.0, f64::max);
        ((Vec3::from(self.gravity) - self.weight()).norm(), gap)
    }

    /// The speed at which viscosity holds that flow between walls that drag on it, by Poiseuille's law.
    pub(super) fn laminar_speed(&self) -> Option<f64> {
        let (drive, gap) = self.channel();
        (self.viscosity > 0.0 && gap > 0.0).then(|| drive * gap * gap / (8.0 * self.viscosity))
    }

    /// The speed of a fall across the liquid's whole height, on top of its speed at the start; or of
    /// the flow that gravity or shaking drives, if that is more.
    pub(super) fn expected_speed(&self) -> f64 {
        let g = self.weight();
        let level = |region: &Cuboid, end: f64| {
            -g.dot(&region.centre()) + end * g.abs().dot(&region.size()) / 2.0
        };
        let falls = self.fluid.iter().zip(&self.summary.fluids).map(|(fluid, bounds)| {
            (Vec3::from(fluid.velocity).norm_squared()
                + 2.0 * (level(bounds, 1.0) - level(&self.tank, -1.0)))
            .sqrt()
        });
        // Long before a fast flow reached its laminar speed, it would turn turbulent.
        let (drive, gap) = self.channel();
        let channel =
            self.laminar_speed().unwrap_or(0.0).min((drive * gap / TURBULENT_FRICTION).sqrt());
        let shaken = self.shake.map_or(0.0, |shake| {
            std::f64::consts::TAU / shake.period * Vec3::from(shake.amplitude).norm()
        });
        falls.chain([channel, 2.0 * shaken]).fold(0.0, f64::max)
    }

    pub(super) fn sound_speed(&self) -> f64 {
        let expected = self.expected_speed();
        self.sound_speed.unwrap_or(if expected > 0.0 { rounded(10.0 * expected, 3) } else { 10.0 })
    }

    pub(super) fn artificial_viscosity(&self) -> f64 {
        self.artificial_viscosity.unwrap_or(if self.viscosity > 0.0 { 0.0 } else { 0.02 })
    }

    /// The mass of a particle.
    pub(super) fn mass(&self) -> f64 {
        self.density * self.summary.volume
    }

    /// Tait's equation: the pressure at a density.
    pub(super) fn pressure_at(&self, density: f64) -> f64 {
        self.stiffness() * ((density / self.density).powi(7) - 1.0)
    }

    pub(super) fn density_at(&self, pressure: f64) -> f64 {
        self.density * (1.0 + pressure / self.stiffness()).powf(1.0 / 7.0)
    }

    pub(super) fn stiffness(&self) -> f64 {
        self.density * self.sound_speed().powi(2) / 7.0
    }

    /// The constant of Wendland's kernel, which is its value at r = 0.
    pub(super) fn kernel_peak(&self) -> f64 {
        let shape = if self.dimensions == 2 { 7.0 / 4.0 } else { 21.0 / 16.0 };
        shape / (std::f64::consts::PI * self.h().powi(self.dimensions as i32))
    }
}
