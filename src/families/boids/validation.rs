//! Checking a flock's keys, and the boids in its file.

use super::influences::MOST_PREDATORS;
use super::table::{Boids, Boundary, Model, Noise};
use crate::particles::Particle;
use crate::primitives::random::Draws;
use crate::{Error, Particles, Result};

impl Boids {
    pub(super) fn check_rules(&self) -> Result<()> {
        let ([slowest, fastest], [repulsion, orientation]) = (self.speed_limits(), self.zones());
        let speed_key = if self.min_speed.is_some() { "min_speed" } else { "max_speed" };
        let speeds_cross = format!("min_speed ({slowest}) cannot be above max_speed ({fastest})");
        let zone_key = if self.orientation_radius.is_some() {
            "orientation_radius"
        } else {
            "repulsion_radius"
        };
        let zones_cross = format!(
            "the zones must nest, but repulsion_radius is {repulsion}, orientation_radius {orientation} and radius {}",
            self.radius
        );
        let too_many = format!("a scene has at most {MOST_PREDATORS} predators");
        let faults = [
            (speed_key, slowest > fastest, speeds_cross.as_str()),
            (zone_key, repulsion > orientation || orientation > self.radius, &zones_cross),
            (
                "noise_kind",
                self.noise_kind == Noise::Vectorial && self.model != Model::Vicsek,
                "only model = \"vicsek\" has vectorial noise",
            ),
            ("predator", self.predator.len() > MOST_PREDATORS, &too_many),
            (
                "columns",
                !self.columns.is_empty() && self.file.is_none(),
                "only a `file` has columns",
            ),
            (
                "obstacle",
                self.file.is_none() && self.open_place(&mut Draws::new(0, 1, 0)).is_none(),
                "the obstacles fill the domain, so boids have nowhere to start",
            ),
        ];
        Error::at_first("boids", &faults)
    }

    pub(super) fn check_listed(&self, listed: &Particles, notes: &mut Vec<String>) -> Result<()> {
        let refuse = |why| Err(Error::at_key("boids.file", why));
        let mut boids = (0..listed.len()).map(|id| self.initial(0, id));
        // A run's own output may lie a rounding error outside.
        let domain = self.domain.grown(self.domain.size() * 1e-6);
        if self.count.is_some_and(|count| count != listed.len()) {
            return refuse(format!("the file has {} boids; remove `count`", listed.len()));
        }
        let spreads =
            |axis: usize| listed.position.iter().any(|p| p[axis] != listed.position[0][axis]);
        if self.dimensions == 2 && spreads(1) && !spreads(2) {
            return refuse(
                "a 2-D flock lives in x and z, and this file's lies in x and y; rename its columns"
                    .into(),
            );
        }
        if self.dimensions == 2 && spreads(1) {
            notes.push("a 2-D flock lives in x and z, so the file's y is passed over".into());
        }
        let is_off_speed = |boid: Particle| {
            boid.velocity.norm() > 0.0 && (boid.velocity.norm() / self.speed - 1.0).abs() > 1e-3
        };
        if self.model != Model::Reynolds && listed.iter().any(is_off_speed) {
            notes.push("this model's boids all fly at boids.speed, so only the directions of the file's velocities are used".into());
        }
        match boids.position(|boid| !domain.contains(boid.position)) {
            Some(id) if self.boundary == Boundary::Walls => {
                refuse(format!("boid {id} is outside the walls; enlarge `domain`"))
            }
            Some(id) if self.boundary == Boundary::Periodic => {
                notes.push(format!("boid {id} is outside the periodic domain, and is folded into it with any others; set `domain` to hold them"));
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
