//! What follows from a flock's parameters: its rules, and how it starts.

use std::f64::consts::PI;

use super::influences::{Attractor, Predator, ResolvedPredator};
use super::table::{Boids, Boundary, Model};
use crate::geometry::{Domain, Vec3};
use crate::particles::Particle;
use crate::primitives::random::Draws;
use crate::solver::Dynamics;

/// The strengths as accelerations. Scenes give them in units of `speed` and `radius`, so that a
/// flock behaves alike at any scale.
pub struct SteeringWeights {
    pub separation: f64,
    pub alignment: f64,
    pub cohesion: f64,
    pub limit: f64,
    /// speed² / radius
    pub scale: f64,
}

impl Boids {
    pub(super) fn weights(&self) -> SteeringWeights {
        let rate = self.speed / self.radius;
        SteeringWeights {
            separation: self.separation * self.speed * self.speed,
            alignment: self.alignment * rate,
            cohesion: self.cohesion * rate * rate,
            limit: self.agility * self.speed * rate,
            scale: self.speed * rate,
        }
    }

    pub(super) fn speed_limits(&self) -> [f64; 2] {
        if self.model != Model::Reynolds {
            return [self.speed; 2];
        }
        [self.min_speed.unwrap_or(0.5 * self.speed), self.max_speed.unwrap_or(1.5 * self.speed)]
    }

    /// Within the first distance a boid repels another, and within the second it is followed.
    pub(super) fn zones(&self) -> [f64; 2] {
        if self.model != Model::Couzin {
            return [self.personal_space * self.radius, self.radius];
        }
        let repulsion = self.repulsion_radius.unwrap_or(self.radius / 15.0);
        [repulsion, self.orientation_radius.unwrap_or(repulsion.max(self.radius / 2.0))]
    }

    /// The distance at which walls and obstacles begin to repel.
    pub(super) fn wall_margin(&self) -> f64 {
        2.0 * self.radius
    }

    /// The mean number within `radius` of a boid, if they were spread uniformly.
    pub(super) fn uniform_neighbours(&self) -> f64 {
        let ball = if self.dimensions == 2 { PI } else { 4.0 * PI / 3.0 };
        ball * self.radius.powi(self.dimensions as i32) * self.count() as f64 / self.domain.volume()
    }

    /// The id of the boid that has this many with lower ids.
    pub(super) fn id_at_rank(&self, rank: u32) -> u32 {
        self.removed.iter().fold(rank, |id, &gap| id + u32::from(gap <= id))
    }

    /// 1 along each axis that boids move along, and 0 along y in a 2-D flock.
    pub(super) fn free_axes(&self) -> Vec3 {
        Vec3::new(1.0, f64::from(self.dimensions == 3), 1.0)
    }

    /// The box, with its periodic axes.
    pub(super) fn space(&self) -> Domain {
        Domain { bounds: self.domain, periodic: [self.boundary == Boundary::Periodic; 3] }
    }

    /// A place in the domain that is outside every obstacle, unless a thousand tries find none.
    pub(super) fn open_place(&self, draws: &mut Draws) -> Option<Vec3> {
        let mut places = (0..1000).map(|_| {
            let along = Vec3::from_fn(|_, _| draws.uniform());
            self.domain.low() + self.domain.size().component_mul(&along)
        });
        places.find(|&place| self.colliders.iter().all(|collider| collider.surface(place).1 > 0.0))
    }

    pub(super) fn initial(&self, seed: u64, id: usize) -> Particle {
        let mut draws = Draws::new(seed, 0, id);
        let mut boid = self.listed.as_ref().map(|listed| listed.get(id)).unwrap_or_else(|| {
            let position = self.open_place(&mut draws).unwrap_or(self.domain.low());
            Particle { position, velocity: Vec3::zeros(), mass: 1.0 }
        });
        let plane = self.free_axes();
        boid.position.component_mul_assign(&plane);
        boid.velocity.component_mul_assign(&plane);
        if boid.velocity == Vec3::zeros() {
            boid.velocity = draws.direction().component_mul(&plane).normalize() * self.speed;
        } else if self.model != Model::Reynolds {
            boid.velocity.set_magnitude(self.speed);
        }
        boid
    }

    pub(super) fn predators(&self) -> impl Iterator<Item = ResolvedPredator> {
        self.predator.iter().map(|predator| {
            let speed = predator.speed.unwrap_or(2.0 * self.speed);
            let radius = predator.radius.unwrap_or(4.0 * self.radius);
            let mut position = predator.position.unwrap_or(self.domain.min);
            position[1] *= self.free_axes().y;
            let patience = predator.patience.unwrap_or(10.0 * radius / speed);
            ResolvedPredator {
                position,
                speed,
                radius,
                fear: predator.fear * self.weights().scale,
                patience,
            }
        })
    }

    /// Stretches the obstacles, attractors and predators about the domain's lowest corner, as `-n` stretches the domain.
    pub(super) fn stretch_surroundings(&mut self, stretch: f64) {
        let corner = self.domain.min;
        let moved = |point: [f64; 3]| {
            std::array::from_fn(|axis| corner[axis] + (point[axis] - corner[axis]) * stretch)
        };
        for shape in self.obstacle.iter_mut().map(|obstacle| &mut obstacle.shape) {
            (shape.position, shape.scale) = (moved(shape.position), Some(shape.scale() * stretch));
        }
        for Attractor { position, radius, .. } in &mut self.attractor {
            (*position, *radius) = (moved(*position), *radius * stretch);
        }
        for Predator { position, radius, .. } in &mut self.predator {
            (*position, *radius) = (position.map(moved), radius.map(|radius| radius * stretch));
        }
    }
}
