//! How far the paddle moves, and where its waves are damped.

use crate::families::sph::Sph;
use crate::families::sph::keys::PaddleKind;
use crate::families::sph::wavemaker::Wavemaker;
use crate::geometry::Vec3;

impl Sph {
    /// The depth of the water at the paddle.
    pub fn paddle_depth(&self) -> f64 {
        self.summary.paddle_depth
    }

    pub fn wavemaker(&self) -> Option<Wavemaker> {
        let (depth, g, seed) = (self.paddle_depth(), -self.gravity[2], self.summary.seed);
        self.paddle.map(|paddle| Wavemaker { paddle, depth, g, seed })
    }

    /// Where the paddle meets the bed.
    pub fn paddle_foot(&self) -> Vec3 {
        let at_paddle = self
            .summary
            .fluids
            .iter()
            .filter(|fluid| fluid.min[0] < self.tank.min[0] + self.spacing());
        let surface = at_paddle
            .map(|fluid| fluid.max[2])
            .fold(self.tank.min[2] + self.paddle_depth(), f64::max);
        Vec3::new(self.tank.min[0], self.tank.centre().y, surface - self.paddle_depth())
    }

    /// The metres or radians by which an absorbing paddle may leave its track.
    pub fn absorption_travel(&self) -> f64 {
        let absorbing = self.wavemaker().filter(|it| it.paddle.absorption);
        absorbing.map_or(0.0, |it| 2.0 * it.amplitude())
    }

    /// How far along x any part of the paddle may go from where it rests.
    pub fn paddle_travel(&self) -> f64 {
        self.wavemaker().map_or(0.0, |it| {
            let lever = if it.paddle.kind == PaddleKind::Flap { self.tank.size().z } else { 1.0 };
            lever * (it.amplitude() + self.absorption_travel())
        })
    }

    /// Waves are damped at the rate gain × (x - start)² beyond start. This gives the start and gain.
    pub fn damping_zone(&self) -> (f64, f64) {
        let Some(it) = self.wavemaker() else { return (self.tank.max[0], 0.0) };
        let usual = it.wavelength().unwrap_or(0.0).min(self.tank.size().x / 2.0);
        let length = it.paddle.damping.unwrap_or(usual);
        let period = it.paddle.period.unwrap_or(length / (it.g * it.depth).sqrt());
        (
            self.tank.max[0] - length,
            if length > 0.0 { 12.0 / period / (length * length) } else { 0.0 },
        )
    }
}
