//! How a tank is drawn.

use super::Sph;
use crate::geometry::{Cuboid, Vec3};
use crate::solver::{Appearance, Backdrop, Dynamics, Look, Palette, Quantity, Style, Time};

impl Sph {
    /// The top of the range of speeds that are drawn.
    pub(super) fn top_drawn_speed(&self) -> f64 {
        self.expected_speed().max(0.01 * self.sound_speed())
    }

    /// All that is drawn, wherever the paddle and the shaking take it.
    fn shown_bounds(&self) -> Cuboid {
        let swept = self.paddle_plate().map(|plate| plate.grown(Vec3::x() * self.paddle_travel()));
        let shaken =
            self.tank_motion().map_or(Vec3::zeros(), |motion| motion.track().extremes()[0].xyz());
        swept.into_iter().fold(self.occupied(), Cuboid::union).grown(shaken)
    }
}

impl Appearance for Sph {
    fn look(&self) -> Look {
        let speed = self.top_drawn_speed();
        let pressure = self.density * speed * speed / 2.0;
        let densities = [self.density, self.density_at(pressure)];
        let quantities = vec![
            Quantity::new("speed", "m/s", [0.0, speed], Palette::Water),
            Quantity::new("pressure", "Pa", [0.0, pressure], Palette::Viridis),
            Quantity::new("density", "kg/m³", densities, Palette::Viridis),
        ];
        Look {
            style: if self.dimensions == 2 { Style::Spheres } else { Style::Water },
            radius: 0.62 * self.spacing(),
            flat: self.dimensions == 2,
            outlines: vec![self.tank],
            solids: self.fixed_solids(),
            floor: (self.dimensions == 3).then_some(self.tank.min[2]),
            backdrop: Backdrop::Studio,
            leap: if self.inlet.is_empty() {
                self.space().shortest_period() / 2.0
            } else {
                self.h()
            },
            has_foam: self.dimensions == 3 && self.surface_tension == 0.0,
            ..Look::glowing(self.shown_bounds(), self.count(), quantities)
        }
    }

    fn displacement(&self, time: f64) -> Vec3 {
        self.tank_motion().map_or(Vec3::zeros(), |motion| motion.track().at(time)[0].xyz())
    }

    fn rescales_unasked(&self) -> bool {
        self.fluid.iter().all(|fluid| fluid.file.is_none())
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        let ball = if self.dimensions == 2 { 3.0 } else { 4.0 };
        let neighbours = ball * (2.0 * self.smoothing).powi(self.dimensions as i32);
        (1.5e6 * cores as f64 / ((30.0 + neighbours) * f64::from(time.substeps))).max(2300.0)
            as usize
    }
}
