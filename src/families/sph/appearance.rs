//! How a tank is drawn.

use super::Sph;
use crate::geometry::{Cuboid, Mesh, Shape, Solid, Triangle, Vec3};
use crate::solver::{Appearance, Backdrop, Dynamics, Look, Palette, Quantity, Style, Time};

impl Sph {
    /// The top of the range of speeds that are drawn.
    pub(super) fn fast_speed(&self) -> f64 {
        self.expected_speed().max(0.01 * self.sound_speed())
    }

    /// The paddle's plate, where it is at rest.
    pub(super) fn paddle_plate(&self) -> Option<Cuboid> {
        let mut plate = self.paddle.map(|_| self.tank)?;
        (plate.min[0], plate.max[0]) = (plate.min[0] - 0.08 * self.tank.size().z, plate.min[0]);
        Some(plate)
    }

    /// All that is drawn, wherever the paddle and the shaking take it.
    fn shown_bounds(&self) -> Cuboid {
        let swept = self.paddle_plate().map(|plate| plate.grown(Vec3::x() * self.paddle_travel()));
        let shaken =
            self.tank_motion().map_or(Vec3::zeros(), |motion| motion.track().extremes()[0].xyz());
        swept.into_iter().fold(self.occupied(), Cuboid::union).grown(shaken)
    }

    /// Each obstacle that is fixed, and its images across periodic faces.
    pub(super) fn fixed_solids(&self) -> Vec<Solid> {
        let fixed = self
            .solids
            .iter()
            .zip(&self.obstacle)
            .filter(|(_, it)| !it.moves())
            .map(|(solid, _)| solid);
        let images = fixed.clone().flat_map(|solid| solid.periodic_images(&self.space(), 0.0));
        fixed.cloned().chain(images).collect()
    }

    /// The paddle and each obstacle that moves, where they start, with their tags.
    pub(super) fn movable_solids(&self) -> Vec<(u32, Solid)> {
        let paddle = self
            .paddle_plate()
            .map(|plate| (Self::PADDLE_TAG, Solid::in_place(Shape::Cuboid(plate))));
        let moving = (0..self.obstacle.len()).filter(|&index| self.obstacle[index].moves());
        paddle
            .into_iter()
            .chain(moving.map(|index| (Self::obstacle_tag(index), self.solids[index].clone())))
            .collect()
    }

    /// The tank's walls and the fixed obstacles, with these others.
    pub(super) fn surfaces_with(&self, others: impl IntoIterator<Item = Solid>) -> Vec<Triangle> {
        let mut triangles = Mesh::cuboid(&self.tank).triangles;
        triangles.truncate(triangles.len() - if self.lid { 0 } else { 8 });
        let solids = self.fixed_solids().into_iter().chain(others);
        triangles.extend(solids.flat_map(|solid| solid.surface().triangles));
        triangles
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
