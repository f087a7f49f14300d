//! The host for `cl/fountain/fountain.cl`.

use bytemuck::{Pod, Zeroable};

use super::{Emitter, Fountain, PHASES};
use crate::compute::{Buffer, Compute, Layout, Program, Value, Work};
use crate::particles::{Float4, Frame, Mote, Vec3, float4, perpendiculars, xyz};
use crate::primitives::{Reduce, random};
use crate::solver::{Canvas, Clock, Measures, Setting, Solver, Stride, measures};
use crate::{Particles, Result};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct World {
    gravity: Float4,
    floor: Float4,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Source {
    position: Float4,
    direction: Float4,
    across: Float4,
    along: Float4,
    seed: [u32; 2],
    first: u32,
    count: u32,
}

pub struct FountainSolver {
    fountain: Fountain,
    setting: Setting,
    frame: Frame,
    position: Buffer<Float4>,
    velocity: Buffer<Float4>,
    reduce: Reduce,
    program: Program,
}

impl FountainSolver {
    pub fn declare(fountain: &Fountain, setting: &Setting, layout: &mut Layout) -> Self {
        let count = crate::solver::Family::count(fountain);
        Self {
            fountain: fountain.clone(),
            setting: setting.clone(),
            frame: Frame::about(fountain.emitter[0].position.into()),
            position: layout.state("position", count),
            velocity: layout.state("velocity", count),
            reduce: Reduce::declare(layout, setting.tuning, count, 2, 1),
            program: Program::new("fountain/fountain.cl"),
        }
    }

    fn world(&self) -> Value<World> {
        let floor = self.fountain.floor.map_or([f64::NEG_INFINITY, 0.0, 0.0], |floor| {
            [floor.height - self.frame.origin.z, floor.restitution, floor.friction]
        });
        let gravity = float4(self.fountain.gravity, self.fountain.drag as f32);
        Value(World { gravity, floor: float4(floor, 0.0) })
    }

    /// Each emitter, as the scene and as the kernels have it, with the size of its launch.
    fn sources(&self) -> impl Iterator<Item = (&Emitter, Value<Source>, Work)> {
        self.fountain.slots().map(|(first, emitter)| {
            let direction = Vec3::from(emitter.direction).normalize();
            let (across, along) = perpendiculars(direction);
            let source = Source {
                position: float4(
                    self.frame.enter(emitter.position.into()),
                    emitter.lifetime as f32,
                ),
                direction: float4(direction, emitter.speed as f32),
                across: float4(across, (1.0 - emitter.spread.to_radians().cos()) as f32),
                along: float4(along, emitter.speed_variation as f32),
                seed: random::key(self.setting.seed),
                first: first as u32,
                count: emitter.count as u32,
            };
            (emitter, Value(source), Work::Items(emitter.count))
        })
    }
}

impl Solver for FountainSolver {
    fn start(&mut self, on: &Compute) -> Result<()> {
        let Self { position, velocity, program, setting, .. } = &*self;
        for (emitter, source, work) in self.sources() {
            let warm_steps = Value(emitter.warm_steps(&self.fountain));
            on.launch(
                program,
                "fountain_start",
                work,
                &[position, velocity, &self.world(), &source, &warm_steps, &setting.fault],
            )?;
        }
        Ok(())
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        let Self { position, velocity, program, setting, .. } = &*self;
        let start = clock.time;
        let leg = clock.take(setting.time.fixed_dt(), stride);
        let (world, dt, intervals) = (self.world(), Value(leg.dt as f32), Value(leg.count));
        for (emitter, source, work) in self.sources() {
            let ageing = Value(emitter.ageing(leg.dt));
            on.launch(
                program,
                "fountain_step",
                work,
                &[position, velocity, &world, &source, &dt, &ageing, &intervals, &setting.fault],
            )?;
            for interval in 1..=leg.count {
                let filled = (start + f64::from(interval) * leg.dt) / emitter.lifetime;
                let filled = if emitter.prewarm { 1.0 } else { filled.min(1.0) };
                clock.updates += (filled * emitter.count as f64).round() as u64;
            }
        }
        Ok(())
    }

    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let Canvas { points, colors, palette, .. } = *canvas;
        let brush = canvas.brush(self.frame, 1.0);
        self.sources().try_for_each(|(_, source, work)| {
            on.launch(
                &self.program,
                "fountain_paint",
                work,
                &[points, colors, palette, &brush, &self.position, &self.velocity, &source],
            )
        })
    }

    fn particles(&self, on: &Compute) -> Result<Particles> {
        let (position, velocity) = (on.read(&self.position)?, on.read(&self.velocity)?);
        let mut particles = Particles::with_columns(&["age", "emitter"]);
        for (index, (first, emitter)) in self.fountain.slots().enumerate() {
            for slot in first..first + emitter.count {
                let (p, v) = (position[slot], velocity[slot]);
                let (phase, life) = (p[3].to_bits(), v[3].to_bits());
                if life > 0 {
                    let drop =
                        Mote { position: self.frame.leave(xyz(p)), velocity: xyz(v), mass: 1.0 };
                    let age = f64::from(phase) / PHASES * emitter.lifetime;
                    particles.push(slot as u32, drop, &[age, index as f64]);
                }
            }
        }
        Ok(particles)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        let Self { position, velocity, program, reduce, .. } = self;
        let count = Value(position.len() as u32);
        on.launch(
            program,
            "fountain_measure",
            reduce.work(),
            &[position, velocity, &count, &reduce.partials],
        )?;
        let [alive, speed, top] = reduce.read(on)?;
        let top = self.frame.origin.z + if alive > 0.0 { top } else { 0.0 };
        Ok(measures([("alive", alive), ("mean_speed", speed / alive.max(1.0)), ("top", top)]))
    }
}
