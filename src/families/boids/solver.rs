//! The host for the kernels in `cl/boids`.

use std::f64::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::{Boids, Boundary, MOST_PREDATORS, Noise};
use crate::compute::{Buffer, Compute, Layout, Program, Value, Work};
use crate::families::solids::PackedSolid;
use crate::geometry::{Float4, Frame, Vec3, float4, xyz};
use crate::particles::Particle;
use crate::primitives::{Cells, Grid, PADDING, Reduce, Search, random};
use crate::solver::{
    Canvas, Clock, Family, Measures, Motion, Painter, Solver, SolverContext, Stride, Tick, measures,
};
use crate::{Particles, Result};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Rules {
    half_size: Float4,
    radius2: f32,
    zones2: [f32; 2],
    view: f32,
    separation: f32,
    alignment: f32,
    cohesion: f32,
    max_acceleration: f32,
    speed_limits: [f32; 2],
    dt: f32,
    noise: f32,
    turn: f32,
    scale: f32,
    count: u32,
    unused: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pursuit {
    speed: [f32; MOST_PREDATORS],
    turn: [f32; MOST_PREDATORS],
    prey: [u32; MOST_PREDATORS],
}

pub struct BoidsSolver {
    boids: Boids,
    setting: SolverContext,
    frame: Frame,
    position: Buffer<Float4>,
    velocity: Buffer<Float4>,
    sorted_position: Buffer<Float4>,
    sorted_velocity: Buffer<Float4>,
    neighbours: Buffer<f32>,
    grid: Grid,
    obstacles: Buffer<PackedSolid>,
    attractors: Buffer<[Float4; 2]>,
    predators: Buffer<[Float4; 2]>,
    centre: Reduce,
    sums: Reduce,
    steer: Program,
    report: Program,
}

impl BoidsSolver {
    pub fn declare(boids: &Boids, setting: &SolverContext, layout: &mut Layout) -> Self {
        let count = boids.count();
        let frame = Frame::about(boids.domain.centre());
        let search = Search {
            domain: boids.domain.shifted(-frame.origin),
            periodic: [boids.boundary == Boundary::Periodic; 3],
            radius: boids.radius,
            cuts: [4, 1, 1],
        };
        let cells = Cells::new(search, count);
        let program = |file| {
            Program::new(file)
                .with("MODEL", boids.model as u32)
                .with("BOUNDARY", boids.boundary as u32)
                .with("VECTORIAL", boids.noise_kind == Noise::Vectorial)
                .with("NARROW", cells.is_narrow())
                .with("FLAT", boids.dimensions == 2)
                .with("OBSTACLES", boids.solids.len() as u32)
                .with("ATTRACTORS", boids.attractor.len() as u32)
                .with("PREDATORS", boids.predator.len() as u32)
        };
        Self {
            boids: boids.clone(),
            setting: setting.clone(),
            frame,
            position: layout.state("position", count),
            velocity: layout.state("velocity", count),
            sorted_position: layout.scratch("sorted_position", count + PADDING),
            sorted_velocity: layout.scratch("sorted_velocity", count + PADDING),
            neighbours: layout.scratch("neighbours", count),
            grid: Grid::declare(layout, setting.tuning, cells, count),
            obstacles: layout.scratch("obstacles", boids.solids.len()),
            attractors: layout.scratch("attractors", boids.attractor.len()),
            predators: layout.state("predators", boids.predator.len()),
            centre: Reduce::declare(layout, setting.tuning, count, 6, 0),
            sums: Reduce::declare(layout, setting.tuning, count, 8, 0),
            steer: program("boids/steer.cl"),
            report: program("boids/report.cl"),
        }
    }

    fn rules(&self, dt: f64) -> Value<Rules> {
        let (boids, weights) = (&self.boids, self.boids.weights());
        let cosine = (boids.field_of_view / 2.0).to_radians().cos();
        Value(Rules {
            half_size: float4(boids.domain.size() / 2.0, boids.wall_margin() as f32),
            radius2: boids.radius.powi(2) as f32,
            zones2: boids.zones().map(|zone| zone.powi(2) as f32),
            // Below -1, so that rounding cannot hide a boid from one that sees all round.
            view: if boids.field_of_view < 360.0 { (cosine * cosine.abs()) as f32 } else { -2.0 },
            separation: weights.separation as f32,
            alignment: weights.alignment as f32,
            cohesion: weights.cohesion as f32,
            speed_limits: boids.speed_limits().map(|speed| speed as f32),
            max_acceleration: weights.limit as f32,
            dt: dt as f32,
            noise: boids.noise as f32,
            turn: (boids.turn_rate.to_radians() * dt).min(PI) as f32,
            scale: weights.scale as f32,
            count: self.position.len() as u32,
            unused: 0,
        })
    }

    fn everyone(&self) -> Work {
        Work::Items(self.position.len())
    }

    /// Fills the sorted copies of the state, which itself is left alone.
    fn sort(&self, on: &Compute) -> Result<()> {
        let Self { position, velocity, sorted_position, sorted_velocity, grid, .. } = self;
        grid.build(on, position)?;
        let count = Value(position.len() as u32);
        on.launch(
            &self.steer,
            "boids_gather",
            self.everyone(),
            &[
                &grid.cells,
                grid.order(),
                &count,
                position,
                velocity,
                sorted_position,
                sorted_velocity,
            ],
        )
    }

    /// Moves the predators across a sub-interval that starts at `time`.
    fn pursuit(&self, on: &Compute, time: f64, dt: f64) -> Result<()> {
        let mut pursuit = Pursuit::zeroed();
        for (k, hunter) in self.boids.predators().enumerate() {
            pursuit.speed[k] = hunter.speed as f32;
            pursuit.turn[k] = (hunter.speed * dt / hunter.radius).min(PI) as f32;
            pursuit.prey[k] = hunter.prey(k, time, self.setting.seed, self.position.len());
        }
        let Self { grid, obstacles, position, predators, .. } = self;
        on.launch(
            &self.steer,
            "boids_pursue",
            self.everyone(),
            &[&grid.cells, &self.rules(dt), &Value(pursuit), obstacles, position, predators],
        )
    }

    /// The mean position. In a periodic domain it is the circular mean along each axis.
    fn centre(&self, on: &Compute) -> Result<Vec3> {
        let (Self { position, centre, grid, .. }, count) = (self, self.position.len());
        on.launch(
            &self.report,
            "boids_centre",
            centre.work(),
            &[&grid.cells, position, &Value(count as u32), &centre.partials],
        )?;
        let sums: [f64; 6] = centre.read(on)?;
        Ok(Vec3::from_fn(|axis, _| match self.boids.boundary {
            Boundary::Periodic => {
                sums[axis].atan2(sums[3 + axis]) / TAU * self.boids.domain.size()[axis]
            }
            _ => sums[axis] / count as f64,
        }))
    }
}

impl Solver for BoidsSolver {
    fn prepare(&mut self, on: &Compute) -> Result<()> {
        let (boids, frame) = (&self.boids, self.frame);
        let attractors = boids.attractor.iter().map(|attractor| {
            let mut position = frame.enter(attractor.position.into());
            position.y *= f64::from(boids.dimensions == 3);
            let strength = (attractor.strength * boids.weights().scale) as f32;
            [float4(position, attractor.radius as f32), [strength; 4]]
        });
        on.write(&self.attractors, &attractors.collect::<Vec<_>>())?;
        on.write(
            &self.obstacles,
            &boids.solids.iter().map(|solid| solid.packed(frame)).collect::<Vec<_>>(),
        )
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        let (boids, seed, frame) = (&self.boids, self.setting.seed, self.frame);
        let (position, velocity): (Vec<_>, Vec<_>) = (0..self.position.len())
            .into_par_iter()
            .map(|id| {
                let boid = boids.initial(seed, id);
                let position = boids.nearest_image(frame.enter(boid.position));
                (float4(position, f32::from_bits(id as u32)), float4(boid.velocity, 0.0))
            })
            .unzip();
        let predators = boids.predators().map(|hunter| {
            let position = boids.nearest_image(frame.enter(hunter.position.into()));
            let inwards = (-position).try_normalize(0.0).unwrap_or(Vec3::x());
            [
                float4(position, hunter.radius as f32),
                float4(inwards * hunter.speed, hunter.fear as f32),
            ]
        });
        on.write(&self.predators, &predators.collect::<Vec<_>>())?;
        on.write(&self.position, &position)?;
        on.write(&self.velocity, &velocity)
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        let Self { position, velocity, sorted_position, sorted_velocity, grid, .. } = &*self;
        for Tick { number, time, dt } in
            clock.ticks(position.len(), self.setting.time.fixed_dt(), stride)
        {
            self.sort(on)?;
            on.launch(
                &self.steer,
                "boids_steer",
                self.everyone(),
                &[
                    &grid.cells,
                    &grid.starts,
                    &self.rules(dt),
                    &Value([self.setting.seed, number].map(random::key)),
                    &self.obstacles,
                    &self.attractors,
                    &self.predators,
                    sorted_position,
                    sorted_velocity,
                    position,
                    velocity,
                    &self.setting.fault,
                ],
            )?;
            if !self.boids.predator.is_empty() {
                self.pursuit(on, time, dt)?;
            }
        }
        Ok(())
    }

    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let Self { position, velocity, predators, frame, .. } = self;
        let by = Painter { program: &self.report, kernel: "boids_paint", frame: *frame, unit: 1.0 };
        let size = Value((position.len() as f32).cbrt().max(12.0) / 6.0);
        canvas.paint(
            on,
            by,
            position.len() + predators.len(),
            &[position, velocity, predators, &size],
        )
    }

    fn motion(&self) -> Motion {
        Motion::single(&self.position, &self.velocity, self.frame)
    }

    fn gauges(&self, on: &Compute) -> Result<Measures> {
        let places = on.read(&self.predators)?.into_iter().map(|[p, _]| self.frame.leave(xyz(p)));
        let columns = places.enumerate().flat_map(|(k, p)| {
            [("x", p.x), ("y", p.y), ("z", p.z)]
                .map(|(axis, value)| (format!("predator{k}_{axis}"), value))
        });
        Ok(columns.collect())
    }

    fn particles(&self, on: &Compute) -> Result<Particles> {
        let mut boids = vec![Particle::default(); self.position.len()];
        for (p, v) in on.read(&self.position)?.into_iter().zip(on.read(&self.velocity)?) {
            let position = self.frame.leave(xyz(p));
            boids[p[3].to_bits() as usize] = Particle { position, velocity: xyz(v), mass: 1.0 };
        }
        let mut particles = Particles::default();
        (0..).zip(boids).for_each(|(id, boid)| particles.push(id, boid, &[]));
        Ok(particles)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        let Self { sorted_position, sorted_velocity, neighbours, grid, sums, report, .. } = self;
        let (count, centre) = (self.position.len(), Value(float4(self.centre(on)?, 0.0)));
        self.sort(on)?;
        on.launch(
            report,
            "boids_count",
            self.everyone(),
            &[&grid.cells, &grid.starts, &self.rules(0.0), sorted_position, neighbours],
        )?;
        on.launch(
            report,
            "boids_measure",
            sums.work(),
            &[
                &grid.cells,
                sorted_position,
                sorted_velocity,
                neighbours,
                &Value(count as u32),
                &centre,
                &sums.partials,
            ],
        )?;
        let means: [f64; 8] = sums.read(on)?.map(|sum| sum / count as f64);
        Ok(measures([
            ("polarisation", Vec3::from_column_slice(&means[..3]).norm()),
            ("milling", Vec3::from_column_slice(&means[3..6]).norm()),
            ("mean_speed", means[6]),
            ("mean_neighbours", means[7]),
        ]))
    }
}
