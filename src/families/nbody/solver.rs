//! The host for `cl/nbody/leapfrog.cl`.

use super::direct::{Direct, Wanted};
use super::{Nbody, bodies};
use crate::compute::{Buffer, Compute, Layout, Program, Value, Work};
use crate::particles::{Float4, Frame, Mote, Vec3, float4, xyz};
use crate::primitives::Reduce;
use crate::solver::{Canvas, Clock, Family, Measures, Setting, Solver, Stride, measures};
use crate::{Particles, Result};

/// The total mass and the least softening on the device. With these, mass / distance³ neither
/// overflows for a body's pull on itself, nor underflows for an escaper 1e12 radii away.
const TOTAL_MASS: f64 = (1u64 << 34) as f64;
const LEAST_SOFTENING: f64 = 1.0 / (1 << 30) as f64;

/// The device's units, in the scene's. They are powers of two, so converting rounds nothing.
#[derive(Clone, Copy)]
struct Scale {
    frame: Frame,
    time: f64,
    mass: f64,
}

fn power_of_two(value: f64) -> f64 {
    2f64.powi(value.log2().round() as i32)
}

impl Scale {
    fn of(nbody: &Nbody) -> Self {
        let survey = &nbody.survey;
        let length = power_of_two(survey.typical_radius.max(nbody.softening()));
        // Coarsely rounded, so that a system near the origin is not shifted at all.
        let origin = Vec3::from(survey.centre).map(|x| (x / (4.0 * length)).round() * 4.0 * length);
        let orbital = (nbody.g() * survey.mass / length).sqrt();
        Self {
            frame: Frame { origin, length },
            time: power_of_two(length / if orbital > 0.0 { orbital } else { survey.speeds[1] }),
            mass: if orbital > 0.0 { power_of_two(survey.mass / TOTAL_MASS) } else { 1.0 },
        }
    }

    fn speed(&self) -> f64 {
        self.frame.length / self.time
    }
}

pub struct NbodySolver {
    nbody: Nbody,
    setting: Setting,
    scale: Scale,
    bodies: Buffer<Float4>,
    velocity: Buffer<Float4>,
    field: Buffer<Float4>,
    sizes: Buffer<f32>,
    direct: Direct,
    reduce: Reduce,
    program: Program,
}

impl NbodySolver {
    pub fn declare(nbody: &Nbody, setting: &Setting, layout: &mut Layout) -> Self {
        let count = nbody.count();
        Self {
            nbody: nbody.clone(),
            setting: setting.clone(),
            scale: Scale::of(nbody),
            bodies: layout.state("bodies", count),
            velocity: layout.state("velocity", count),
            field: layout.state("field", count),
            sizes: layout.scratch("sizes", nbody.bodies.len()),
            direct: Direct::declare(layout, setting.tuning, count),
            reduce: Reduce::declare(layout, setting.tuning, count, 8, 0),
            program: Program::new("nbody/leapfrog.cl"),
        }
    }

    fn find(&self, on: &Compute, wanted: Wanted) -> Result<()> {
        let Scale { frame, mass, .. } = self.scale;
        let g = self.nbody.g() * mass / (frame.length * self.scale.speed().powi(2));
        let softening = (self.nbody.softening() / frame.length).max(LEAST_SOFTENING);
        self.direct.sum(on, wanted, &self.bodies, [g as f32, softening.powi(2) as f32], &self.field)
    }
}

impl Solver for NbodySolver {
    fn prepare(&mut self, on: &Compute) -> Result<()> {
        on.write(&self.sizes, &self.nbody.bodies.iter().map(|g| g.size as f32).collect::<Vec<_>>())
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        let (scale, count) = (self.scale, self.bodies.len());
        let (mut packed, mut velocity) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for group in 0..self.nbody.bodies.len() {
            for body in bodies::members(&self.nbody, group, self.setting.seed, usize::MAX) {
                packed.push(float4(
                    scale.frame.enter(body.position),
                    (body.mass / scale.mass) as f32,
                ));
                velocity.push(float4(body.velocity / scale.speed(), group as f32));
            }
        }
        on.write(&self.bodies, &packed)?;
        on.write(&self.velocity, &velocity)?;
        self.find(on, Wanted::Acceleration)
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        let Self { bodies, velocity, field, program, setting, .. } = &*self;
        let leg = clock.take_for(bodies.len(), setting.time.fixed_dt(), stride);
        let (work, count) = (Work::Items(bodies.len()), &Value(bodies.len() as u32));
        let dt = &Value((leg.dt / self.scale.time) as f32);
        for _ in 0..leg.count {
            on.launch(program, "leapfrog_drift", work, &[bodies, velocity, field, count, dt])?;
            self.find(on, Wanted::Acceleration)?;
            on.launch(
                program,
                "leapfrog_kick",
                work,
                &[bodies, velocity, field, count, dt, &setting.fault],
            )?;
        }
        Ok(())
    }

    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let Canvas { points, colors, palette, quantity, .. } = *canvas;
        let frame = self.scale.frame;
        let brush = canvas.brush(frame, [self.scale.speed(), 1.0, frame.length][quantity]);
        on.launch(
            &self.program,
            "nbody_paint",
            Work::Items(self.bodies.len()),
            &[points, colors, palette, &brush, &self.bodies, &self.velocity, &self.sizes],
        )
    }

    fn particles(&self, on: &Compute) -> Result<Particles> {
        self.find(on, Wanted::Potential)?;
        let (scale, speed) = (self.scale, self.scale.speed());
        let mut particles = Particles::with_columns(&["ax", "ay", "az", "potential", "group"]);
        let state = on
            .read(&self.bodies)?
            .into_iter()
            .zip(on.read(&self.velocity)?)
            .zip(on.read(&self.field)?);
        for (id, ((body, v), field)) in (0..).zip(state) {
            let position = scale.frame.leave(xyz(body));
            let mote =
                Mote { position, velocity: xyz(v) * speed, mass: f64::from(body[3]) * scale.mass };
            let a = xyz(field) * (speed / scale.time);
            particles.push(
                id,
                mote,
                &[a.x, a.y, a.z, f64::from(field[3]) * speed * speed, v[3].into()],
            );
        }
        Ok(particles)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        let Self { bodies, velocity, field, reduce, scale, .. } = self;
        self.find(on, Wanted::Potential)?;
        let count = Value(bodies.len() as u32);
        on.launch(
            &self.program,
            "nbody_measure",
            reduce.work(),
            &[bodies, velocity, field, &count, &reduce.partials],
        )?;
        let [kinetic, potential, px, py, pz, lx, ly, lz] =
            reduce.read(on)?.map(|sum| sum * scale.mass * scale.speed());
        let [kinetic, potential] = [kinetic, potential].map(|energy| energy * scale.speed());
        let p = Vec3::new(px, py, pz);
        let l = Vec3::new(lx, ly, lz) * scale.frame.length + scale.frame.origin.cross(&p);
        Ok(measures([
            ("energy", kinetic + potential),
            ("kinetic", kinetic),
            ("potential", potential),
            ("momentum_x", p.x),
            ("momentum_y", p.y),
            ("momentum_z", p.z),
            ("angular_momentum_x", l.x),
            ("angular_momentum_y", l.y),
            ("angular_momentum_z", l.z),
        ]))
    }

    fn interactions(&self) -> Option<f64> {
        Some((self.bodies.len() as f64).powi(2))
    }
}
