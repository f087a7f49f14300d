//! Reynolds' rules in plain double precision, trying every pair.

use super::{Boids, Boundary};
use crate::Particles;
use crate::particles::{Mote, Vec3};

/// Closer than this to the edge of the view, single precision may see a neighbour differently.
const TOO_CLOSE_TO_CALL: f64 = 2e-5;

/// Each boid after one sub-interval, or `None` where a neighbour is on the very edge of its view.
pub fn advance(boids: &Boids, flock: &Particles, dt: f64) -> Vec<Option<Mote>> {
    (0..flock.len())
        .map(|id| Some(fly(boids, flock.mote(id), steer(boids, flock, id)?, dt)))
        .collect()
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

fn fly(boids: &Boids, boid: Mote, mut acceleration: Vec3, dt: f64) -> Mote {
    let (centre, wall) = (boids.domain.centre(), boids.domain.size() / 2.0);
    let walled = (0..3).filter(|&axis| boids.boundary == Boundary::Walls && wall[axis] > 0.0);
    let mut p = boid.position - centre;
    for axis in walled.clone() {
        let margin = boids.wall_margin().min(wall[axis]);
        let depth = (p[axis].abs() - (wall[axis] - margin)).max(0.0) / margin;
        acceleration[axis] -= 2.0 * boids.urges().limit * depth * p[axis].signum();
    }
    let [slowest, fastest] = boids.speed_limits();
    let v = boid.velocity + acceleration * dt;
    let mut v = v.try_normalize(0.0).unwrap_or(Vec3::x()) * v.norm().clamp(slowest, fastest);
    p = boids.nearest_image(p + v * dt);
    for axis in walled {
        if p[axis].abs() > wall[axis] {
            v[axis] = -v[axis].copysign(p[axis]);
            p[axis] = wall[axis].copysign(p[axis]);
        }
    }
    Mote { position: p + centre, velocity: v, ..boid }
}
