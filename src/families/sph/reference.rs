//! The SPH equations in plain double precision, trying every pair.

use std::f64::consts::TAU;

use nalgebra::Vector4;

use super::walls::{self, WallParticle};
use super::{Sph, Walls, filling};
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

/// The part of a particle's kernel that walls fill, its gradient, and the walls' motion along that.
#[derive(Default)]
struct Contact {
    depth: f64,
    inwards: Vec3,
    speed: f64,
}

/// The fluid after this many sub-intervals of length `dt`, none of it being lost.
pub fn simulate(sph: &Sph, dt: f64, intervals: u32) -> Particles {
    let (start, walls) = (filling::fluid(sph), walls::particles(sph));
    let mut fluid: Vec<_> = (start.iter().zip(&start.columns[0].values))
        .map(|(Particle { position, velocity, mass }, &density)| FluidParticle {
            position,
            velocity,
            density,
            mass,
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
    let mut rate = Vec::new();
    for interval in 0..=intervals {
        fluid = if interval > 0 { kicked(&fluid, &rate) } else { fluid };
        let (step, middle) = (if interval > 0 { dt } else { 0.0 }, sph.tank.centre());
        fluid.iter_mut().for_each(|particle| {
            particle.position = middle
                + sph.space().nearest_image(particle.position + particle.velocity * step - middle)
        });
        let mut predicted = if interval > 0 { kicked(&fluid, &rate) } else { fluid.clone() };
        predicted
            .iter_mut()
            .zip(&rate)
            .for_each(|(particle, rate)| particle.density += rate.w * dt / 2.0);
        let contacts: Vec<_>;
        (rate, contacts) =
            rates(sph, &predicted, &walls, f64::from(interval) * dt).into_iter().unzip();
        fluid = if interval > 0 { kicked(&fluid, &rate) } else { fluid };
        for ((particle, rate), Contact { depth, inwards, speed }) in
            fluid.iter_mut().zip(&mut rate).zip(contacts)
        {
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

/// The paddle's displacement, velocity and acceleration, by differences.
fn paddle_at(sph: &Sph, time: f64) -> [Vec3; 3] {
    if time == 0.0 {
        return [Vec3::zeros(); 3];
    }
    let [before, now, after] = [-1e-5, 0.0, 1e-5].map(|step| sph.paddle_displacement(time + step));
    [now, (after - before) / 2e-5, (after - 2.0 * now + before) / 1e-10].map(|x| Vec3::x() * x)
}

/// A wall particle as the fluid sees it, with the velocity that viscosity acts on; and its true
/// velocity.
fn extrapolate(
    sph: &Sph,
    fluid: &[FluidParticle],
    wall: &WallParticle,
    g: Vec3,
    time: f64,
) -> (FluidParticle, Option<Vec3>) {
    let [shift, velocity, acceleration] =
        if wall.is_paddle() { paddle_at(sph, time) } else { [Vec3::zeros(); 3] };
    let position = wall.position + shift;
    let (mut weight, mut pressure, mut flow) = (f64::MIN_POSITIVE, 0.0, Vec3::zeros());
    for other in fluid {
        let x = sph.space().nearest_image(position - other.position);
        let (w, _) = wendland(sph, x.norm());
        if w > 0.0 {
            weight += w;
            pressure +=
                w * (sph.pressure_at(other.density) + other.density * x.dot(&(g - acceleration)));
            flow += w * other.velocity;
        }
    }
    let density = sph.density_at((pressure / weight).max(0.0));
    (
        FluidParticle {
            position,
            velocity: 2.0 * velocity - flow / weight,
            density,
            mass: sph.density * wall.volume,
        },
        Some(velocity),
    )
}

/// Each particle's acceleration, and the rate of change of its density.
fn rates(
    sph: &Sph,
    fluid: &[FluidParticle],
    walls: &[WallParticle],
    time: f64,
) -> Vec<(Vector4<f64>, Contact)> {
    let shaking = sph.shake.filter(|shake| time < shake.duration.unwrap_or(f64::INFINITY));
    let shaking = shaking.map_or(Vec3::zeros(), |s| {
        Vec3::from(s.amplitude) * (TAU / s.period).powi(2) * (TAU * time / s.period).sin()
    });
    let g = sph.weight()
        + Vec3::from_fn(|axis, _| if sph.periodic[axis] { 0.0 } else { shaking[axis] });
    let walls = walls.iter().map(|wall| extrapolate(sph, fluid, wall, g, time));
    let all: Vec<_> = fluid.iter().map(|&particle| (particle, None)).chain(walls).collect();
    let (h, c, (beach, gain)) = (sph.h(), sph.sound_speed(), sph.damping_zone());
    let rate_of = |me: &FluidParticle| {
        let damping = gain * (me.position.x - beach).max(0.0).powi(2);
        let (mut acceleration, mut compression) =
            (Vec3::from(sph.gravity) + shaking - damping * me.velocity, 0.0);
        let mut contact = Contact::default();
        for (other, wall_velocity) in &all {
            let (x, v) = (
                sph.space().nearest_image(me.position - other.position),
                me.velocity - other.velocity,
            );
            if x.norm() >= 2.0 * h {
                continue;
            }
            let slope = wendland(sph, x.norm()).1 * other.mass / other.density;
            let pressures = sph.pressure_at(me.density) + sph.pressure_at(other.density);
            acceleration -= pressures / me.density * slope * x;
            if wall_velocity.is_none() || sph.walls == Walls::NoSlip {
                let closing = v.dot(&x).min(0.0) / (x.norm_squared() + 0.01 * h * h);
                let drag =
                    sph.artificial_viscosity() * h * c * closing * x + 2.0 * sph.viscosity * v;
                acceleration += sph.density / me.density * slope * drag;
            }
            compression += me.density
                * slope
                * x.dot(&(me.velocity - wall_velocity.unwrap_or(other.velocity)));
            if let Some(velocity) = wall_velocity {
                contact.depth += wendland(sph, x.norm()).0 * other.mass / other.density;
                contact.inwards += slope * x;
                contact.speed += slope * x.dot(velocity);
            } else {
                let excess = me.density - other.density - sph.density * g.dot(&x) / (c * c);
                compression += 2.0 * sph.density_diffusion * h * c * slope * excess;
            }
        }
        (acceleration.push(compression), contact)
    };
    fluid.iter().map(rate_of).collect()
}
