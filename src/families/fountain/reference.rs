//! The fountain in plain double precision.

use std::f64::consts::{PI, TAU};

use super::emitter::{Emitter, Nozzle, PHASES};
use super::table::Fountain;
use crate::Particles;
use crate::geometry::{Vec3, in_cone, perpendiculars};
use crate::particles::Particle;
use crate::primitives::{noise, random};

/// The living particles after this many sub-intervals.
pub fn simulate(fountain: &Fountain, seed: u64, dt: f64, intervals: u32) -> Particles {
    let mut particles = Particles::with_columns(&["age", "emitter"]);
    for (index, (first, emitter)) in fountain.slots().enumerate() {
        for k in 0..emitter.count {
            let (slot, bursts) = ((first + k) as u32, emitter.bursts() as usize);
            let (due, leader) = match bursts {
                0 => ((k as f64 + 0.5) / emitter.count as f64, slot),
                _ => (
                    (k % bursts) as f64 / bursts as f64 + emitter.delay / emitter.cycle(),
                    (first + k % bursts) as u32,
                ),
            };
            let (mut life, mut span) = (0, emitter.span(slot, 0, seed));
            let spent = (1.0 - due).fract();
            let (mut age, mut is_born) = (spent * span[1], emitter.prewarm || due == 0.0);
            let mut drop = birth(emitter, [slot, leader], 0, seed);
            let steps = 1
                + ((spent * PHASES).ceil() / PHASES * f64::from(fountain.warm_steps(emitter)))
                    as u32;
            (0..steps).for_each(|_| fly(fountain, &mut drop, age / f64::from(steps), 0.0, seed));
            for interval in 0..intervals {
                age += dt;
                if age >= span[1] {
                    (age, life, is_born) = (age - span[1], life + 1, true);
                    (drop, span) = (
                        birth(emitter, [slot, leader], life, seed),
                        emitter.span(slot, life, seed),
                    );
                }
                fly(fountain, &mut drop, dt.min(age), (f64::from(interval) + 0.5) * dt, seed);
            }
            if is_born && age <= span[0] {
                particles.push(slot, drop, &[age, index as f64]);
            }
        }
    }
    particles
}

/// `leader` is the first slot of its burst.
fn birth(emitter: &Emitter, [slot, leader]: [u32; 2], life: u32, seed: u64) -> Particle {
    let [u, w, shift] = [(slot, 0), (slot, 1), (leader, 2)]
        .map(|(who, what)| random::uniform([who, life, what, 0], seed));
    let axis = Vec3::from(emitter.direction).normalize();
    let (across, along) = perpendiculars(axis);
    let speed = emitter.speed * (1.0 + emitter.speed_variation * (2.0 * u[2] - 1.0));
    let within = match emitter.shape {
        Nozzle::Point => Vec3::zeros(),
        Nozzle::Disc => (across * (TAU * w[1]).cos() + along * (TAU * w[1]).sin()) * w[0].sqrt(),
        Nozzle::Sphere => in_cone(axis, PI, [1.0 - w[2], w[1]]) * w[0].cbrt(),
    };
    let scatter = Vec3::from_fn(|k, _| emitter.scatter[k] * (2.0 * shift[k] - 1.0));
    Particle {
        position: Vec3::from(emitter.position) + within * emitter.radius + scatter,
        velocity: in_cone(axis, emitter.spread.to_radians(), [u[0], u[1]]) * speed,
        mass: 1.0,
    }
}

fn air_at(fountain: &Fountain, point: Vec3, time: f64, seed: u64) -> Vec3 {
    let (mut air, eddies) = (Vec3::from(fountain.wind), fountain.turbulence);
    for vortex in &fountain.vortex {
        let (axis, d) = (Vec3::from(vortex.axis).normalize(), point - Vec3::from(vortex.position));
        let out =
            (d - axis * d.dot(&axis)) / (vortex.radius + vortex.flare * d.dot(&axis).max(0.0));
        let peaked = out * 2.0 / (1.0 + out.norm_squared());
        air += axis.cross(&peaked) * vortex.speed - peaked * vortex.inflow;
        let up = axis + out * vortex.flare * f64::from(d.dot(&axis) > 0.0);
        air += up * vortex.updraft / (1.0 + out.norm_squared());
    }
    if eddies.speed > 0.0 {
        let at = fountain.frame().enter(point) / eddies.size;
        air += noise::curl(at, eddies.phase(time), seed as u32) * eddies.speed;
    }
    air
}

fn fly(fountain: &Fountain, drop: &mut Particle, t: f64, time: f64, seed: u64) {
    let (before, k) = (drop.position, fountain.drag);
    let g = Vec3::from(fountain.gravity)
        + k * air_at(fountain, before + drop.velocity * t / 2.0, time, seed);
    if k * t < 1e-9 {
        drop.position += drop.velocity * t + g * t * t / 2.0;
        drop.velocity += g * t;
    } else {
        let (terminal, excess) = (g / k, drop.velocity - g / k);
        drop.position += terminal * t - excess * (-k * t).exp_m1() / k;
        drop.velocity = terminal + excess * (-k * t).exp();
    }
    fountain.obstacles.bounce(before, drop);
}
