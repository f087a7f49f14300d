//! The flocking rules in plain double precision, trying every pair.

use std::f64::consts::TAU;

use super::table::{Boids, Boundary, Model, Noise};
use crate::Particles;
use crate::geometry::{Vec3, in_cone};
use crate::particles::Particle;
use crate::primitives::random;

/// Closer than this to the edge of a zone or of the view, single precision may decide differently.
const AMBIGUOUS_MARGIN: f64 = 2e-5;

/// The sub-interval to take, and where the predators are at its start.
pub struct SubInterval<'a> {
    pub dt: f64,
    pub seed: u64,
    pub interval: u32,
    pub predators: &'a [Vec3],
}

/// Another boid within the radius.
struct Neighbour {
    offset: Vec3,
    velocity: Vec3,
    is_seen: bool,
}

/// Each boid after one sub-interval, or `None` where rounding could decide whether a neighbour counts.
pub fn advance(boids: &Boids, flock: &Particles, now: &SubInterval) -> Vec<Option<Particle>> {
    let moved = |id: usize| {
        let (me, others) = (flock.get(id), neighbours(boids, flock, id)?);
        let [u, w, ..] = random::uniform([id as u32, now.interval, 0, 1], now.seed);
        let with_noise = |ahead: Vec3, noise: f64| match boids.dimensions {
            2 => {
                let angle = ahead.z.atan2(ahead.x) + noise * (u - 0.5);
                Vec3::new(angle.cos(), 0.0, angle.sin())
            }
            _ => in_cone(ahead.normalize(), noise / 2.0, [u, w]),
        };
        let outside = external_steering(boids, me.position, now.predators);
        let velocity = match boids.model {
            Model::Reynolds => {
                let wanted = me.velocity + (reynolds(boids, me, &others) + outside) * now.dt;
                let [slowest, fastest] = boids.speed_limits();
                with_noise(wanted, boids.noise) * wanted.norm().clamp(slowest, fastest)
            }
            Model::Vicsek => {
                let sum = others.iter().map(|other| other.velocity).sum::<Vec3>() + me.velocity;
                let (error, turn) = match boids.noise_kind {
                    Noise::Vectorial => (boids.noise * boids.speed, 0.0),
                    Noise::Angular => (0.0, boids.noise),
                };
                let mean = sum / (others.len() + 1) as f64 + with_noise(Vec3::x(), TAU) * error;
                with_noise(mean.normalize() * boids.speed + outside * now.dt, turn) * boids.speed
            }
            Model::Couzin => {
                let wanted = couzin(boids, me, &others)? + outside / boids.weights().scale;
                let most = boids.turn_rate.to_radians() * now.dt;
                turned(me.velocity.normalize(), with_noise(wanted, boids.noise), most) * boids.speed
            }
        };
        Some(fly(boids, Particle { velocity, ..me }, now.dt))
    };
    (0..flock.len()).map(moved).collect()
}

/// The mean number within the radius.
pub fn mean_neighbours(boids: &Boids, flock: &Particles) -> f64 {
    let is_near = |a: Particle, b: Particle| {
        boids.space().nearest_image(a.position - b.position).norm() < boids.radius
    };
    let pairs = flock.iter().map(|a| flock.iter().filter(|&b| is_near(a, b)).count() - 1);
    pairs.sum::<usize>() as f64 / flock.len() as f64
}

fn neighbours(boids: &Boids, flock: &Particles, id: usize) -> Option<Vec<Neighbour>> {
    let (me, mut found) = (flock.get(id), Vec::new());
    for other in (0..flock.len()).filter(|&other| other != id).map(|other| flock.get(other)) {
        let offset = boids.space().nearest_image(other.position - me.position);
        let edges = boids.zones().into_iter().chain([boids.radius]);
        if edges
            .into_iter()
            .any(|edge| (offset.norm() - edge).abs() < AMBIGUOUS_MARGIN * boids.radius)
        {
            return None;
        }
        if offset.norm() < boids.radius {
            let in_view = (boids.field_of_view / 2.0).to_radians() - offset.angle(&me.velocity);
            if in_view.abs() < AMBIGUOUS_MARGIN {
                return None;
            }
            found.push(Neighbour { offset, velocity: other.velocity, is_seen: in_view > 0.0 });
        }
    }
    Some(found)
}

/// The acceleration that Reynolds' rules give.
fn reynolds(boids: &Boids, me: Particle, others: &[Neighbour]) -> Vec3 {
    let (weights, [personal_space, _]) = (boids.weights(), boids.zones());
    let (mut seen, mut gathering, mut scattering) = (0.0, Vec3::zeros(), Vec3::zeros());
    for &Neighbour { offset: d, velocity, .. } in others.iter().filter(|other| other.is_seen) {
        seen += 1.0;
        gathering += weights.cohesion * d + weights.alignment * (velocity - me.velocity);
        if d.norm() > 0.0 && d.norm() < personal_space {
            scattering -= d * (d.norm().powi(-2) - personal_space.powi(-2));
        }
    }
    (gathering / f64::max(seen, 1.0) + weights.separation * scattering).cap_magnitude(weights.limit)
}

/// The heading that Couzin's rules give. Where unit vectors all but cancel, rounding decides their direction, and this is `None`.
fn couzin(boids: &Boids, me: Particle, others: &[Neighbour]) -> Option<Vec3> {
    let [repulsion, orientation] = boids.zones();
    let unit = |v: Vec3| v.try_normalize(0.0).unwrap_or_default();
    let (mut away, mut towards, mut along) = (Vec3::zeros(), Vec3::zeros(), None);
    for other in others {
        match other.offset.norm() {
            r if r < repulsion => away -= unit(other.offset),
            _ if !other.is_seen => {}
            r if r < orientation => *along.get_or_insert(me.velocity) += other.velocity,
            _ => towards += unit(other.offset),
        }
    }
    let directions = [away, along.map(unit).unwrap_or_default() + unit(towards), me.velocity];
    let is_clear = |sum: &Vec3| sum.norm() == 0.0 || sum.norm() > 0.05;
    let heading = directions.into_iter().find_map(|direction| direction.try_normalize(0.0));
    heading.filter(|_| [away, towards, directions[1]].iter().all(is_clear))
}

fn turned(ahead: Vec3, wanted: Vec3, most: f64) -> Vec3 {
    ahead.slerp(&wanted, (most / ahead.angle(&wanted)).min(1.0))
}

/// The axes that have walls across them.
fn walled(boids: &Boids) -> impl Iterator<Item = usize> {
    (0..3).filter(|&axis| boids.boundary == Boundary::Walls && boids.domain.size()[axis] > 0.0)
}

fn external_steering(boids: &Boids, position: Vec3, predators: &[Vec3]) -> Vec3 {
    let (weights, mut sum) = (boids.weights(), Vec3::zeros());
    let plane = boids.free_axes();
    let avoid = |gap: f64, margin: f64| 2.0 * weights.limit * (1.0 - gap / margin).max(0.0);
    let (p, wall) = (position - boids.domain.centre(), boids.domain.size() / 2.0);
    for axis in walled(boids).filter(|_| boids.model != Model::Vicsek) {
        sum[axis] -= avoid(wall[axis] - p[axis].abs(), boids.wall_margin().min(wall[axis]))
            * p[axis].signum();
    }
    for (outwards, gap) in boids.colliders.iter().map(|solid| solid.surface(position)) {
        sum += outwards * avoid(gap, boids.wall_margin());
    }
    for attractor in &boids.attractor {
        let d = boids
            .space()
            .nearest_image(Vec3::from(attractor.position) - position)
            .component_mul(&plane);
        sum += d.normalize()
            * attractor.strength
            * weights.scale
            * (1.0 - attractor.radius / d.norm()).max(0.0);
    }
    for (predator, at) in boids.predators().zip(predators) {
        let d = boids.space().nearest_image(position - at);
        sum += d.normalize() * predator.fear * (1.0 - d.norm() / predator.radius).max(0.0);
    }
    sum.component_mul(&plane)
}

fn fly(boids: &Boids, start: Particle, dt: f64) -> Particle {
    let mut boid = Particle { position: start.position + start.velocity * dt, ..start };
    boids.colliders.iter().for_each(|solid| solid.bounce(start.position, &mut boid));
    let (centre, wall, mut v) = (boids.domain.centre(), boids.domain.size() / 2.0, boid.velocity);
    let mut p = boids.space().nearest_image(boid.position - centre);
    for axis in walled(boids) {
        if p[axis].abs() > wall[axis] {
            v[axis] = -v[axis].copysign(p[axis]);
            p[axis] = wall[axis].copysign(p[axis]);
        }
    }
    Particle { position: p + centre, velocity: v, ..boid }
}
