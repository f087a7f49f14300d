//! The host for `cl/boids/boids.cl`.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::{Boids, Boundary, Model};
use crate::compute::{Buffer, Compute, Layout, Program, Value, Work};
use crate::particles::{Float4, Frame, Mote, Vec3, float4, xyz};
use crate::primitives::{Cells, Grid, Reduce, Search, random};
use crate::solver::{Canvas, Clock, Family, Measures, Setting, Solver, Stride, measures};
use crate::{Particles, Result};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Rules {
    half_size: Float4,
    radius2: f32,
    inverse_separation2: f32,
    view: f32,
    separation: f32,
    alignment: f32,
    cohesion: f32,
    speed_limits: [f32; 2],
    max_acceleration: f32,
    dt: f32,
    noise: f32,
    count: u32,
}

pub struct BoidsSolver {
    boids: Boids,
    setting: Setting,
    frame: Frame,
    position: Buffer<Float4>,
    velocity: Buffer<Float4>,
    sorted_position: Buffer<Float4>,
    sorted_velocity: Buffer<Float4>,
    neighbours: Buffer<f32>,
    grid: Grid,
    reduce: Reduce,
    program: Program,
}

impl BoidsSolver {
    pub fn declare(boids: &Boids, setting: &Setting, layout: &mut Layout) -> Self {
        let count = boids.count();
        let frame = Frame::about(boids.domain.centre());
        let search = Search {
            domain: boids.domain.shifted(-frame.origin),
            periodic: [boids.boundary == Boundary::Periodic; 3],
            radius: boids.radius,
            rows: 1,
        };
        Self {
            boids: boids.clone(),
            setting: setting.clone(),
            frame,
            position: layout.state("position", count),
            velocity: layout.state("velocity", count),
            sorted_position: layout.scratch("sorted_position", count),
            sorted_velocity: layout.scratch("sorted_velocity", count),
            neighbours: layout.scratch("neighbours", count),
            grid: Grid::declare(layout, setting.tuning, Cells::new(search, count), count),
            reduce: Reduce::declare(layout, setting.tuning, count, 5, 0),
            program: Program::new("boids/boids.cl")
                .with("BOUNDARY", boids.boundary as u32)
                .with("VICSEK", boids.model == Model::Vicsek)
                .with("FLAT", boids.dimensions == 2),
        }
    }

    fn rules(&self, dt: f64) -> Value<Rules> {
        let (boids, urges) = (&self.boids, self.boids.urges());
        let cosine = (boids.field_of_view / 2.0).to_radians().cos();
        Value(Rules {
            half_size: float4(boids.domain.size() / 2.0, boids.wall_margin() as f32),
            radius2: boids.radius.powi(2) as f32,
            inverse_separation2: (boids.radius * boids.personal_space).powi(-2) as f32,
            // Below -1, so that rounding cannot hide a boid from one that sees all round.
            view: if boids.field_of_view < 360.0 { (cosine * cosine.abs()) as f32 } else { -2.0 },
            separation: urges.separation as f32,
            alignment: urges.alignment as f32,
            cohesion: urges.cohesion as f32,
            speed_limits: boids.speed_limits().map(|speed| speed as f32),
            max_acceleration: urges.limit as f32,
            dt: dt as f32,
            noise: boids.noise as f32,
            count: self.position.len() as u32,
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
            &self.program,
            "boids_gather",
            self.everyone(),
            &[grid.order(), &count, position, velocity, sorted_position, sorted_velocity],
        )
    }
}

impl Solver for BoidsSolver {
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
        on.write(&self.position, &position)?;
        on.write(&self.velocity, &velocity)
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        let Self { position, velocity, sorted_position, sorted_velocity, grid, .. } = &*self;
        let leg = clock.take_for(position.len(), self.setting.time.fixed_dt(), stride);
        let rules = self.rules(leg.dt);
        for interval in clock.intervals - u64::from(leg.count)..clock.intervals {
            self.sort(on)?;
            on.launch(
                &self.program,
                "boids_steer",
                self.everyone(),
                &[
                    &grid.cells,
                    &grid.starts,
                    &rules,
                    &Value([self.setting.seed, interval].map(random::key)),
                    sorted_position,
                    sorted_velocity,
                    position,
                    velocity,
                    &self.setting.fault,
                ],
            )?;
        }
        Ok(())
    }

    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let Canvas { points, colors, palette, .. } = *canvas;
        let brush = canvas.brush(self.frame, 1.0);
        on.launch(
            &self.program,
            "boids_paint",
            self.everyone(),
            &[points, colors, palette, &brush, &self.position, &self.velocity],
        )
    }

    fn particles(&self, on: &Compute) -> Result<Particles> {
        let mut boids = vec![Mote::default(); self.position.len()];
        for (p, v) in on.read(&self.position)?.into_iter().zip(on.read(&self.velocity)?) {
            let position = self.frame.leave(xyz(p));
            boids[p[3].to_bits() as usize] = Mote { position, velocity: xyz(v), mass: 1.0 };
        }
        let mut particles = Particles::default();
        (0..).zip(boids).for_each(|(id, boid)| particles.push(id, boid, &[]));
        Ok(particles)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        let Self { sorted_position, sorted_velocity, neighbours, grid, reduce, program, .. } = self;
        let count = self.position.len();
        self.sort(on)?;
        on.launch(
            program,
            "boids_count",
            self.everyone(),
            &[&grid.cells, &grid.starts, &self.rules(0.0), sorted_position, neighbours],
        )?;
        on.launch(
            program,
            "boids_measure",
            reduce.work(),
            &[sorted_velocity, neighbours, &Value(count as u32), &reduce.partials],
        )?;
        let [x, y, z, speed, neighbours] = reduce.read(on)?.map(|sum| sum / count as f64);
        Ok(measures([
            ("polarisation", Vec3::new(x, y, z).norm()),
            ("mean_speed", speed),
            ("mean_neighbours", neighbours),
        ]))
    }
}
