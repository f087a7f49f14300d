//! The flocking rules in plain double precision, trying every pair.

use std::f64::consts::TAU;

use super::{Boids, Boundary, Model};
use crate::Particles;
use crate::particles::{Mote, Vec3, perpendiculars};
use crate::primitives::random;

/// Closer than this to the edge of the view, single precision may see a neighbour differently.
const TOO_CLOSE_TO_CALL: f64 = 2e-5;

/// Each boid after one sub-interval, or `None` where a neighbour is on the very edge of its view.
pub fn advance(
    boids: &Boids,
    flock: &Particles,
    dt: f64,
    seed: u64,
    interval: u32,
) -> Vec<Option<Mote>> {
    let moved = |id: usize| {
        let velocity = match boids.model {
            Model::Reynolds => accelerate(boids, flock.mote(id), steer(boids, flock, id)?, dt),
            Model::Vicsek => {
                align(boids, flock, id, random::uniform([id as u32, interval, 0, 1], seed))?
            }
        };
        Some(fly(boids, Mote { velocity, ..flock.mote(id) }, dt))
    };
    (0..flock.len()).map(moved).collect()
}

/// Vicsek's rule.
fn align(boids: &Boids, flock: &Particles, id: usize, u: [f64; 4]) -> Option<Vec3> {
    let mut sum = Vec3::zeros();
    for other in flock.motes() {
        let inside = 1.0
            - boids.nearest_image(other.position - flock.mote(id).position).norm() / boids.radius;
        if inside.abs() < TOO_CLOSE_TO_CALL {
            return None;
        }
        sum += other.velocity * f64::from(inside > 0.0);
    }
    if boids.dimensions == 2 {
        let angle = sum.z.atan2(sum.x) + boids.noise * (u[0] - 0.5);
        return Some(Vec3::new(angle.cos(), 0.0, angle.sin()) * boids.speed);
    }
    let (across, along) = perpendiculars(sum.normalize());
    let tilt = (1.0 - u[0] * (1.0 - (boids.noise / 2.0).cos())).acos();
    let side = across * (TAU * u[1]).cos() + along * (TAU * u[1]).sin();
    Some((sum.normalize() * tilt.cos() + side * tilt.sin()) * boids.speed)
}

fn steer(boids: &Boids, flock: &Particles, id: usize) -> Option<Vec3> {
    let (me, urges) = (flock.mote(id), boids.urges());
    let personal_space = boids.radius * boids.personal_space;
    let half_view = (boids.field_of_view / 2.0).to_radians();
    let (mut seen, mut gathering, mut scattering) = (0.0, Vec3::zeros(), Vec3::zeros());
    for other in (0..flock.len()).filter(|&other| other != id).map(|other| flock.mote(other)) {
        let d = boids.nearest_image(other.position - me.position);
        let inside = f64::min(1.0 - d.norm() / boids.radius, half_view - d.angle(&me.velocity));
        if inside.abs() < TOO_CLOSE_TO_CALL {
            return None;
        }
        if inside > 0.0 {
            seen += 1.0;
            gathering += urges.cohesion * d + urges.alignment * (other.velocity - me.velocity);
            if d.norm() > 0.0 && d.norm() < personal_space {
                scattering -= d * (d.norm().powi(-2) - personal_space.powi(-2));
            }
        }
    }
    Some(
        (gathering / f64::max(seen, 1.0) + urges.separation * scattering)
            .cap_magnitude(urges.limit),
    )
}

/// The axes that have walls across them.
fn walled(boids: &Boids) -> impl Iterator<Item = usize> {
    (0..3).filter(|&axis| boids.boundary == Boundary::Walls && boids.domain.size()[axis] > 0.0)
}

/// The velocity after Reynolds' urges and the walls' have acted.
fn accelerate(boids: &Boids, boid: Mote, mut acceleration: Vec3, dt: f64) -> Vec3 {
    let (p, wall) = (boid.position - boids.domain.centre(), boids.domain.size() / 2.0);
    for axis in walled(boids) {
        let margin = boids.wall_margin().min(wall[axis]);
        let depth = (p[axis].abs() - (wall[axis] - margin)).max(0.0) / margin;
        acceleration[axis] -= 2.0 * boids.urges().limit * depth * p[axis].signum();
    }
    let ([slowest, fastest], v) = (boids.speed_limits(), boid.velocity + acceleration * dt);
    v.try_normalize(0.0).unwrap_or(Vec3::x()) * v.norm().clamp(slowest, fastest)
}

fn fly(boids: &Boids, boid: Mote, dt: f64) -> Mote {
    let (centre, wall, mut v) = (boids.domain.centre(), boids.domain.size() / 2.0, boid.velocity);
    let mut p = boids.nearest_image(boid.position - centre + v * dt);
    for axis in walled(boids) {
        if p[axis].abs() > wall[axis] {
            v[axis] = -v[axis].copysign(p[axis]);
            p[axis] = wall[axis].copysign(p[axis]);
        }
    }
    Mote { position: p + centre, velocity: v, ..boid }
}
