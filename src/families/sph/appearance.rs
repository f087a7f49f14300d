//! How a tank is drawn.

use super::Sph;
use crate::geometry::{Cuboid, Shape, Solid, Vec3};
use crate::solver::{Appearance, Backdrop, Dynamics, Look, Palette, Quantity, Style, Time};

impl Sph {
    /// The top of the range of speeds that are drawn.
    pub(super) fn fast_speed(&self) -> f64 {
        self.expected_speed().max(0.01 * self.sound_speed())
    }

    /// The paddle's plate, where it is at rest.
    fn paddle_plate(&self) -> Option<Cuboid> {
        let mut plate = self.paddle.map(|_| self.tank)?;
        (plate.min[0], plate.max[0]) = (plate.min[0] - 0.08 * self.tank.size().z, plate.min[0]);
        Some(plate)
    }

    /// All that is drawn, wherever the paddle and the shaking take it.
    fn shown_bounds(&self) -> Cuboid {
        let swept =
            self.paddle_plate().map(|plate| plate.grown(Vec3::x() * self.paddle_amplitude()));
        let shaken = self.shake.map_or(Vec3::zeros(), |shake| Vec3::from(shake.amplitude).abs());
        swept.into_iter().fold(self.occupied(), Cuboid::union).grown(shaken)
    }

    /// Each obstacle, and its images across periodic faces.
    pub(super) fn shown_solids(&self) -> Vec<Solid> {
        let images = self.solids.iter().flat_map(|solid| solid.periodic_images(&self.space(), 0.0));
        self.solids.iter().cloned().chain(images).collect()
    }
}

impl Appearance for Sph {
    fn look(&self) -> Look {
        let speed = self.fast_speed();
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
            solids: self.shown_solids(),
            floor: (self.dimensions == 3).then_some(self.tank.min[2]),
            backdrop: Backdrop::Studio,
            leap: self.space().shortest_period() / 2.0,
            has_foam: self.dimensions == 3,
            ..Look::glowing(self.shown_bounds(), self.count(), quantities)
        }
    }

    fn moving_solids(&self, time: f64) -> Vec<Solid> {
        let plate = self
            .paddle_plate()
            .map(|plate| plate.shifted(Vec3::x() * self.paddle_displacement(time)));
        plate.map(|plate| Solid::in_place(Shape::Cuboid(plate))).into_iter().collect()
    }

    fn displacement(&self, time: f64) -> Vec3 {
        self.shake.map_or(Vec3::zeros(), |shake| {
            let cycles = time.min(shake.duration.unwrap_or(time)) / shake.period;
            Vec3::from(shake.amplitude) * (std::f64::consts::TAU * cycles).sin()
        })
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        let ball = if self.dimensions == 2 { 3.0 } else { 4.0 };
        let neighbours = ball * (2.0 * self.smoothing).powi(self.dimensions as i32);
        (1.5e6 * cores as f64 / ((30.0 + neighbours) * f64::from(time.substeps))).max(2300.0)
            as usize
    }
}
