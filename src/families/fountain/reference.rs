//! The fountain in plain double precision.

use std::f64::consts::TAU;

use super::{Emitter, Fountain};
use crate::Particles;
use crate::particles::{Mote, Vec3, perpendiculars};
use crate::primitives::random;

/// The living particles after this many sub-intervals.
pub fn simulate(fountain: &Fountain, seed: u64, dt: f64, intervals: u32) -> Particles {
    let mut particles = Particles::with_columns(&["age", "emitter"]);
    for (index, (first, emitter)) in fountain.slots().enumerate() {
        for k in 0..emitter.count {
            let slot = (first + k) as u32;
            let born = |life| birth(emitter, random::uniform([slot, life, 0, 0], seed));
            let mut age = emitter.lifetime * (1.0 - (k as f64 + 0.5) / emitter.count as f64);
            let mut life = u32::from(emitter.prewarm);
            let mut drop = born(life);
            let warm_steps = emitter.warm_steps(fountain);
            (0..warm_steps).for_each(|_| fly(fountain, &mut drop, age / f64::from(warm_steps)));
            for _ in 0..intervals {
                age += dt;
                if age >= emitter.lifetime {
                    (age, life) = (age - emitter.lifetime, life + 1);
                    drop = born(life);
                }
                fly(fountain, &mut drop, dt.min(age));
            }
            if life > 0 {
                particles.push(slot, drop, &[age, index as f64]);
            }
        }
    }
    particles
}

fn birth(emitter: &Emitter, u: [f64; 4]) -> Mote {
    let axis = Vec3::from(emitter.direction).normalize();
    let (across, along) = perpendiculars(axis);
    let tilt = (1.0 - u[0] * (1.0 - emitter.spread.to_radians().cos())).acos();
    let side = across * (TAU * u[1]).cos() + along * (TAU * u[1]).sin();
    let speed = emitter.speed * (1.0 + emitter.speed_variation * (2.0 * u[2] - 1.0));
    let velocity = (axis * tilt.cos() + side * tilt.sin()) * speed;
    Mote { position: emitter.position.into(), velocity, mass: 1.0 }
}

fn fly(fountain: &Fountain, drop: &mut Mote, t: f64) {
    let (g, k) = (Vec3::from(fountain.gravity), fountain.drag);
    if k * t < 1e-9 {
        drop.position += drop.velocity * t + g * t * t / 2.0;
        drop.velocity += g * t;
    } else {
        let (terminal, excess) = (g / k, drop.velocity - g / k);
        drop.position += terminal * t - excess * (-k * t).exp_m1() / k;
        drop.velocity = terminal + excess * (-k * t).exp();
    }
    if let Some(floor) = fountain.floor.filter(|floor| drop.position.z < floor.height) {
        drop.position.z = floor.height + (floor.height - drop.position.z) * floor.restitution;
        let impulse = (1.0 + floor.restitution) * (-drop.velocity.z).max(0.0);
        let kept = (1.0 - floor.friction * impulse / drop.velocity.xy().norm()).max(0.0);
        drop.velocity =
            Vec3::new(kept, kept, 1.0).component_mul(&drop.velocity) + Vec3::z() * impulse;
    }
}
