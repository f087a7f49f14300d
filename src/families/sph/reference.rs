//! The SPH equations in plain double precision, trying every pair.

use nalgebra::Vector4;

use super::{Sph, Walls, filling};
use crate::Particles;
use crate::particles::{Mote, Vec3};

#[derive(Clone, Copy)]
struct Parcel {
    position: Vec3,
    velocity: Vec3,
    density: f64,
    mass: f64,
}

/// The fluid after this many sub-intervals of length `dt`, none of it being lost.
pub fn simulate(sph: &Sph, dt: f64, intervals: u32) -> Particles {
    let (start, walls) = (filling::fluid(sph), filling::walls(sph));
    let mut fluid: Vec<_> = (start.motes().zip(&start.columns[0].values))
        .map(|(Mote { position, velocity, mass }, &density)| Parcel {
            position,
            velocity,
            density,
            mass,
        })
        .collect();
    let kicked = |fluid: &[Parcel], rates: &[Vector4<f64>]| -> Vec<Parcel> {
        let kick = |(parcel, rate): (&Parcel, &Vector4<f64>)| Parcel {
            velocity: parcel.velocity + rate.xyz() * dt / 2.0,
            density: parcel.density + rate.w * dt / 2.0,
            ..*parcel
        };
        fluid.iter().zip(rates).map(kick).collect()
    };
    let mut rate = rates(sph, &fluid, &walls);
    for _ in 0..intervals {
        fluid = kicked(&fluid, &rate);
        fluid.iter_mut().for_each(|parcel| parcel.position += parcel.velocity * dt);
        rate = rates(sph, &kicked(&fluid, &rate), &walls);
        fluid = kicked(&fluid, &rate);
    }
    let mut particles = Particles::with_columns(&["density", "pressure"]);
    for (id, Parcel { position, velocity, density, mass }) in (0..).zip(fluid) {
        particles.push(id, Mote { position, velocity, mass }, &[density, sph.pressure_at(density)]);
    }
    particles
}

/// Wendland's C2 kernel at a distance, and its slope there divided by the distance.
fn wendland(sph: &Sph, r: f64) -> (f64, f64) {
    let (h, peak) = (sph.h(), sph.kernel_peak());
    let rest = (1.0 - r / h / 2.0).max(0.0);
    (peak * rest.powi(4) * (2.0 * r / h + 1.0), -5.0 * peak * rest.powi(3) / (h * h))
}

/// A wall particle as the fluid sees it. Its velocity is the one that viscosity acts on.
fn extrapolate(sph: &Sph, fluid: &[Parcel], position: Vec3, volume: f64) -> Parcel {
    let (mut weight, mut pressure, mut flow) = (f64::MIN_POSITIVE, 0.0, Vec3::zeros());
    for other in fluid {
        let x = position - other.position;
        let (w, _) = wendland(sph, x.norm());
        if w > 0.0 {
            weight += w;
            pressure += w
                * (sph.pressure_at(other.density)
                    + other.density * x.dot(&Vec3::from(sph.gravity)));
            flow += w * other.velocity;
        }
    }
    let density = sph.density_at((pressure / weight).max(0.0));
    Parcel { position, velocity: -flow / weight, density, mass: sph.density * volume }
}

/// Each parcel's acceleration, and the rate of change of its density.
fn rates(sph: &Sph, fluid: &[Parcel], walls: &[(Vec3, f64)]) -> Vec<Vector4<f64>> {
    let walls: Vec<_> =
        walls.iter().map(|&(at, volume)| extrapolate(sph, fluid, at, volume)).collect();
    let (g, h, c) = (Vec3::from(sph.gravity), sph.h(), sph.sound_speed());
    let rate_of = |me: &Parcel| {
        let (mut acceleration, mut compression) = (g, 0.0);
        let others =
            fluid.iter().map(|other| (other, false)).chain(walls.iter().map(|wall| (wall, true)));
        for (other, is_wall) in others.filter(|(o, _)| (me.position - o.position).norm() < 2.0 * h)
        {
            let (x, v) = (me.position - other.position, me.velocity - other.velocity);
            let slope = wendland(sph, x.norm()).1 * other.mass / other.density;
            let pressures = sph.pressure_at(me.density) + sph.pressure_at(other.density);
            acceleration -= pressures / me.density * slope * x;
            if !is_wall || sph.walls == Walls::NoSlip {
                let closing = v.dot(&x).min(0.0) / (x.norm_squared() + 0.01 * h * h);
                let drag =
                    sph.artificial_viscosity() * h * c * closing * x + 2.0 * sph.viscosity * v;
                acceleration += sph.density / me.density * slope * drag;
            }
            compression += me.density * slope * x.dot(if is_wall { &me.velocity } else { &v });
            if !is_wall {
                let excess = me.density - other.density - sph.density * g.dot(&x) / (c * c);
                compression += 2.0 * sph.density_diffusion * h * c * slope * excess;
            }
        }
        acceleration.push(compression)
    };
    fluid.iter().map(rate_of).collect()
}
