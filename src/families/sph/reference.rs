//! The SPH equations in plain double precision, trying every pair. Solids are fixed or follow their tracks.

use nalgebra::{Rotation3, Vector4};

use super::sampling::WallParticle;
use super::setup::{filling, walls};
use super::table::Method;
use super::track::Track;
use super::{Sph, Walls};
use crate::Particles;
use crate::geometry::Vec3;
use crate::particles::Particle;

#[derive(Clone, Copy)]
struct FluidParticle {
    position: Vec3,
    velocity: Vec3,
    density: f64,
    mass: f64,
}

/// What a particle's neighbours do to it, besides its rates of change.
#[derive(Default)]
struct Surroundings {
    /// The part of its kernel that walls fill, its gradient, and the walls' motion along that.
    depth: f64,
    inwards: Vec3,
    speed: f64,
    /// The gradient of the concentration, the divergence of position, and the size of the rate of strain.
    crowding: Vec3,
    spread: f64,
    straining: f64,
}

/// The fluid after this many sub-intervals of length `dt`, none of it being lost. It starts at the
/// positions and densities of `placed`.
pub fn simulate(sph: &Sph, placed: &Particles, dt: f64, intervals: u32) -> Particles {
    let (start, walls) =
        (filling::fluid(sph, 0..sph.summary.at_start), walls::particles(sph, 0..sph.summary.walls));
    let mut fluid: Vec<_> = (start.iter().zip(placed.iter()).zip(&placed.columns[0].values))
        .map(|((Particle { velocity, mass, .. }, Particle { position, .. }), &density)| {
            FluidParticle { position, velocity, density, mass }
        })
        .collect();
    let kicked = |fluid: &[FluidParticle], rates: &[Vector4<f64>]| -> Vec<FluidParticle> {
        let kick = |(particle, rate): (&FluidParticle, &Vector4<f64>)| FluidParticle {
            velocity: particle.velocity + rate.xyz() * dt / 2.0,
            density: particle.density + rate.w * dt / 2.0,
            ..*particle
        };
        fluid.iter().zip(rates).map(kick).collect()
    };
    let wrapped = |position: Vec3| {
        sph.tank.centre() + sph.space().nearest_image(position - sph.tank.centre())
    };
    let (mut rate, moving) = (Vec::new(), PrescribedMotions::of(sph));
    for interval in 0..=intervals {
        fluid = if interval > 0 { kicked(&fluid, &rate) } else { fluid };
        let drift = rate.iter().map(|rate| rate.w).sum::<f64>() / fluid.len() as f64 * dt;
        fluid.iter_mut().filter(|_| sph.is_sealed()).for_each(|particle| particle.density -= drift);
        let (step, time) = (if interval > 0 { dt } else { 0.0 }, f64::from(interval) * dt);
        fluid.iter_mut().for_each(|particle| {
            particle.position = wrapped(particle.position + particle.velocity * step)
        });
        let mut predicted = if interval > 0 { kicked(&fluid, &rate) } else { fluid.clone() };
        predicted
            .iter_mut()
            .zip(&rate)
            .for_each(|(particle, rate)| particle.density += rate.w * dt / 2.0);
        let surroundings: Vec<_>;
        (rate, surroundings) = rates(sph, &predicted, &walls, &moving, time).into_iter().unzip();
        fluid = if interval > 0 { kicked(&fluid, &rate) } else { fluid };
        for ((particle, rate), around) in fluid.iter_mut().zip(&mut rate).zip(surroundings) {
            let Surroundings { depth, inwards, speed, crowding, spread, straining } = around;
            let inside = if sph.summary.is_full {
                1.0
            } else {
                ((spread / f64::from(sph.dimensions) - 0.98) / 0.02).clamp(0.0, 1.0)
            };
            let shift = -inside
                * (sph.shifting_rate() * straining * step).min(0.3)
                * sph.h().powi(2)
                * crowding;
            let weight = borne(sph, moving.gravity(sph, particle.position, time).0);
            particle.density += sph.density * weight.dot(&shift) / sph.sound_speed().powi(2);
            particle.position = wrapped(particle.position + shift);
            let away = -(10.0 * (depth - 0.4)).clamp(0.0, 1.0) * inwards
                / inwards.norm_squared().max(f64::MIN_POSITIVE);
            particle.velocity += away * (particle.velocity.dot(&inwards) - speed).max(0.0);
            *rate += (away * rate.xyz().dot(&inwards).max(0.0)).push(0.0);
        }
    }
    let mut particles = Particles::with_columns(&["density", "pressure"]);
    for (id, FluidParticle { position, velocity, density, mass }) in (0..).zip(fluid) {
        particles.push(
            id,
            Particle { position, velocity, mass },
            &[density, sph.pressure_at(density)],
        );
    }
    particles
}

/// Wendland's C2 kernel at a distance, and its slope there divided by the distance.
fn wendland(sph: &Sph, r: f64) -> (f64, f64) {
    let (h, peak) = (sph.h(), sph.kernel_peak());
    let rest = (1.0 - r / h / 2.0).max(0.0);
    (peak * rest.powi(4) * (2.0 * r / h + 1.0), -5.0 * peak * rest.powi(3) / (h * h))
}

/// The part of gravity that walls support, which is all but that along periodic axes.
fn borne(sph: &Sph, gravity: Vec3) -> Vec3 {
    Vec3::from_fn(|axis, _| if sph.periodic[axis] { 0.0 } else { gravity[axis] })
}

/// For each tag, the track of a body that has one, and the point that it turns about.
struct PrescribedMotions(Vec<Option<(Track, Vec3)>>);

impl PrescribedMotions {
    fn of(sph: &Sph) -> Self {
        let tank = sph
            .tank_motion()
            .map(|it| (it.track(), it.pivot.map_or(sph.tank.centre(), Into::into)));
        let paddle = sph.wavemaker().map(|it| (it.track(0.0), sph.paddle_foot()));
        let obstacles = sph.obstacle.iter().enumerate().map(|(index, obstacle)| {
            obstacle
                .motion
                .as_ref()
                .map(|it| (it.track(), it.pivot.map_or(sph.centre_of(index), Into::into)))
        });
        Self([tank, paddle].into_iter().chain(obstacles).collect())
    }

    /// How a body has turned, and the position, velocity and acceleration of a point of it, by differences.
    fn point(&self, tag: u32, at_rest: Vec3, time: f64) -> (Rotation3<f64>, [Vec3; 3]) {
        let Some((track, pivot)) = &self.0[tag as usize] else {
            return (Rotation3::identity(), [at_rest, Vec3::zeros(), Vec3::zeros()]);
        };
        let ([x, v, a], moment) = (track.at(time), 1e-4);
        let [(_, before), (turn, now), (_, after)] = [-moment, 0.0, moment].map(|t| {
            let x = x + t * (v + t / 2.0 * a * f64::from(time > 0.0));
            let turn = Rotation3::from_euler_angles(x[3], x[4], x[5]);
            (turn, pivot + x.xyz() + turn * (at_rest - pivot))
        });
        (
            turn,
            [
                now,
                (after - before) / (2.0 * moment),
                (after - 2.0 * now + before) / (moment * moment),
            ],
        )
    }

    /// Gravity at a point in the tank's frame, and the tank's spin.
    fn gravity(&self, sph: &Sph, point: Vec3, time: f64) -> (Vec3, Vec3) {
        let (turn, [_, velocity, acceleration]) = self.point(Sph::TANK_TAG, point, time);
        let twice_spin: Vec3 = (0..3)
            .map(|axis| Vec3::ith(axis, 1.0))
            .map(|arm| {
                arm.cross(
                    &(turn.inverse()
                        * (self.point(Sph::TANK_TAG, point + arm, time).1[1] - velocity)),
                )
            })
            .sum();
        (turn.inverse() * (Vec3::from(sph.gravity) - acceleration), twice_spin / 2.0)
    }
}

/// A wall particle as the fluid sees it, with the velocity that viscosity acts on; and its true
/// velocity.
fn extrapolate(
    sph: &Sph,
    fluid: &[FluidParticle],
    wall: &WallParticle,
    moving: &PrescribedMotions,
    time: f64,
) -> (FluidParticle, Option<Vec3>) {
    let [position, velocity, acceleration] = match wall.tag {
        Sph::TANK_TAG => [wall.position, Vec3::zeros(), Vec3::zeros()],
        tag => moving.point(tag, wall.position, time).1,
    };
    let g = borne(sph, moving.gravity(sph, position, time).0);
    let (mut weight, mut pressure, mut mean, mut flow) =
        (f64::MIN_POSITIVE, 0.0, 0.0, Vec3::zeros());
    for other in fluid {
        let x = sph.space().nearest_image(position - other.position);
        let (w, _) = wendland(sph, x.norm());
        if w > 0.0 {
            weight += w;
            pressure +=
                w * (sph.pressure_at(other.density) + other.density * x.dot(&(g - acceleration)));
            mean += w * sph.pressure_at(other.density);
            flow += w * other.velocity;
        }
    }
    let least = match sph.method {
        Method::DeltaPlus if sph.summary.is_full => f64::MIN,
        Method::DeltaPlus => -(mean / weight).max(0.0),
        Method::Delta => 0.0,
    };
    let density = sph.density_at((pressure / weight).max(least));
    let sliding =
        if position.z > sph.interior().max[2] { sph.lid_velocity.into() } else { Vec3::zeros() };
    let ghost = 2.0 * (velocity + sliding) - flow / weight;
    (
        FluidParticle { position, velocity: ghost, density, mass: sph.density * wall.volume },
        Some(velocity),
    )
}

/// Each particle's acceleration, and the rate of change of its density.
fn rates(
    sph: &Sph,
    fluid: &[FluidParticle],
    walls: &[WallParticle],
    moving: &PrescribedMotions,
    time: f64,
) -> Vec<(Vector4<f64>, Surroundings)> {
    let walls = walls.iter().map(|wall| extrapolate(sph, fluid, wall, moving, time));
    let all: Vec<_> = fluid.iter().map(|&particle| (particle, None)).chain(walls).collect();
    let (h, c, (beach, gain)) = (sph.h(), sph.sound_speed(), sph.damping_zone());
    let rate_of = |me: &FluidParticle| {
        let (damping, (gravity, spin)) = (
            gain * (me.position.x - beach).max(0.0).powi(2),
            moving.gravity(sph, me.position, time),
        );
        let (mut acceleration, mut compression) =
            (gravity - 2.0 * spin.cross(&me.velocity) - damping * me.velocity, 0.0);
        let (mut around, own_pressure) = (Surroundings::default(), sph.pressure_at(me.density));

        for (other, wall_velocity) in &all {
            let (x, v) = (
                sph.space().nearest_image(me.position - other.position),
                me.velocity - other.velocity,
            );
            if x.norm() >= 2.0 * h || x.norm() == 0.0 {
                continue;
            }
            let slope = wendland(sph, x.norm()).1 * other.mass / other.density;
            acceleration -=
                (own_pressure + sph.pressure_at(other.density)) / me.density * slope * x;
            if wall_velocity.is_none() || sph.walls == Walls::NoSlip {
                let closing = v.dot(&x).min(0.0) / (x.norm_squared() + 0.01 * h * h);
                let shear = match sph.has_central_viscosity() {
                    true => f64::from(sph.dimensions + 2) * v.dot(&x) / x.norm_squared() * x,
                    false => v,
                };
                let drag =
                    sph.artificial_viscosity() * h * c * closing * x + 2.0 * sph.viscosity * shear;
                acceleration += sph.density / me.density * slope * drag;
            }

            around.crowding += slope * x;
            around.spread -= slope * x.norm_squared();
            if let Some(velocity) = wall_velocity {
                around.depth += wendland(sph, x.norm()).0 * other.mass / other.density;
                around.inwards += slope * x;
                around.speed += slope * x.dot(velocity);
            } else {
                let excess = me.density
                    - other.density
                    - sph.density * borne(sph, gravity).dot(&x) / (c * c);
                compression += 2.0 * sph.density_diffusion * h * c * slope * excess;
                compression += me.density * slope * x.dot(&v);
                around.straining -= slope * v.dot(&x).abs();
            }
        }
        let closing = me.velocity.dot(&around.inwards) - around.speed;
        let emptiness =
            -h * around.crowding.dot(&around.inwards.try_normalize(0.0).unwrap_or_default());
        let has_air = sph.method == Method::DeltaPlus && !sph.summary.is_full && closing > 0.0;
        let touching = if has_air { ((0.12 - emptiness) / 0.1).clamp(0.0, 1.0) } else { 1.0 };
        (acceleration.push(compression + me.density * closing * touching), around)
    };
    fluid.iter().map(rate_of).collect()
}
