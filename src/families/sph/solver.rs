//! The host for the kernels in `cl/sph`.

use bytemuck::{Pod, Zeroable};

use super::{Sph, Walls, filling};
use crate::compute::{Buffer, Compute, Layout, Program, Value, Work};
use crate::particles::{Cuboid, Float4, Frame, Mote, Vec3, float4, xyz};
use crate::primitives::{Cells, Grid, Reduce, Search};
use crate::solver::{Canvas, Clock, Family, Measures, Setting, Solver, Stride, measures, tidy};
use crate::{Particles, Result};

/// `LONGEST` in `cl/sph/water.cl`.
const TICKS_IN_LONGEST: f64 = (1 << 24) as f64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Water {
    gravity: Float4,
    tank_low: Float4,
    tank_high: Float4,
    reach2: f32,
    inverse_reach: f32,
    gradient: f32,
    diffusion: f32,
    artificial: f32,
    laminar: f32,
    h: f32,
    count: u32,
}

impl Water {
    fn new(sph: &Sph, frame: Frame) -> Self {
        let (h, c) = (sph.h(), sph.sound_speed());
        let interior = filling::interior(sph).shifted(-frame.origin);
        let rim = if sph.lid { f64::INFINITY } else { sph.tank.max[2] - frame.origin.z - h };
        Self {
            gravity: float4(sph.gravity, c as f32),
            tank_low: float4(interior.low(), sph.spacing() as f32),
            tank_high: float4(interior.high(), rim as f32),
            reach2: (4.0 * h * h) as f32,
            inverse_reach: (0.5 / h) as f32,
            gradient: (sph.census.volume * 5.0 * sph.kernel_peak() / (h * h)) as f32,
            diffusion: (2.0 * sph.density_diffusion * h * c) as f32,
            artificial: (sph.artificial_viscosity() * h * c) as f32,
            laminar: (2.0 * sph.viscosity) as f32,
            h: h as f32,
            count: sph.census.fluid as u32,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Timer {
    ticks: u64,
    updates: u64,
    dt: f32,
    unused: f32,
}

/// Particles in a grid's order, as the sums over neighbours read them.
struct Sorted {
    grid: Grid,
    point: Buffer<Float4>,
    motion: Buffer<Float4>,
}

pub struct SphSolver {
    sph: Sph,
    setting: Setting,
    frame: Frame,
    water: Value<Water>,
    /// The `end` of the last stride.
    end: f64,
    position: Buffer<Float4>,
    velocity: Buffer<Float4>,
    rate: Buffer<Float4>,
    timer: Buffer<Timer>,
    fluid: Sorted,
    midway: Buffer<Float4>,
    id: Buffer<u32>,
    walls: Sorted,
    wall: Buffer<Float4>,
    extremes: Reduce,
    sums: Reduce,
    stepping: Program,
    forces: Program,
}

impl SphSolver {
    pub fn declare(sph: &Sph, setting: &Setting, layout: &mut Layout) -> Self {
        let (count, walls, tuning) = (sph.census.fluid, sph.census.walls, setting.tuning);
        let frame = Frame::about(sph.tank.centre());
        let reach = 2.0 * sph.h();
        let occupied =
            sph.fluid.iter().filter_map(|fluid| fluid.region.intersection(&filling::interior(sph)));
        // With this margin, searches from inside the walls do not wrap round the table.
        let domain = occupied.fold(sph.tank, Cuboid::union).grown(Vec3::repeat(2.0 * reach));
        let domain = domain.shifted(-frame.origin).seen_in(sph.dimensions);
        let search = Search { domain, periodic: [false; 3], radius: reach, rows: 2 };
        let cells = Cells::new(search, count + walls);
        let mut sorted = |count| Sorted {
            grid: Grid::declare(layout, tuning, cells, count),
            point: layout.scratch("point", count),
            motion: layout.scratch("motion", count),
        };
        Self {
            sph: sph.clone(),
            setting: setting.clone(),
            frame,
            water: Value(Water::new(sph, frame)),
            end: f64::INFINITY,
            fluid: sorted(count),
            walls: sorted(walls),
            position: layout.state("position", count),
            velocity: layout.state("velocity", count),
            rate: layout.state("rate", count),
            timer: layout.state("timer", 1),
            midway: layout.scratch("midway", count),
            id: layout.scratch("id", count),
            wall: layout.scratch("wall", walls),
            extremes: Reduce::declare(layout, tuning, count, 1, 2),
            sums: Reduce::declare(layout, tuning, count, 5, 1),
            stepping: Program::new("sph/stepping.cl"),
            forces: Program::new("sph/forces.cl")
                .with("NO_SLIP", sph.walls == Walls::NoSlip)
                .with("LAMINAR", sph.viscosity > 0.0),
        }
    }

    fn longest_dt(&self) -> f64 {
        self.sph.longest_dt(&self.setting.time)
    }

    fn ticks_at(&self, time: f64) -> u64 {
        (time / self.longest_dt() * TICKS_IN_LONGEST).round() as u64
    }

    fn each_particle(&self) -> Work {
        Work::Items(self.position.len())
    }

    /// Chooses a sub-interval on the device, and moves the particles across it.
    fn drift(&self, on: &Compute) -> Result<()> {
        let Self { position, velocity, rate, timer, extremes, water, stepping, .. } = self;
        on.launch(
            stepping,
            "sph_extremes",
            extremes.work(),
            &[position, velocity, rate, &Value(water.0.count), &extremes.partials],
        )?;
        extremes.finish(on)?;
        let cfl = Value(if self.setting.time.dt.is_some() { 0.0 } else { self.sph.cfl as f32 });
        let (longest, end) = (Value(self.longest_dt() as f32), Value(self.ticks_at(self.end)));
        on.launch(
            stepping,
            "sph_tick",
            Work::Items(1),
            &[&extremes.totals, water, &longest, &cfl, &end, timer],
        )?;
        on.launch(
            stepping,
            "sph_drift",
            self.each_particle(),
            &[water, timer, position, velocity, rate],
        )
    }

    /// Finds the forces where the particles now are, and completes their velocities.
    fn kick(&self, on: &Compute) -> Result<()> {
        let Self { position, velocity, rate, timer, fluid, midway, id, walls, wall, water, .. } =
            self;
        let Sorted { grid, point, motion } = fluid;
        grid.build(on, position)?;
        on.launch(
            &self.stepping,
            "sph_gather",
            self.each_particle(),
            &[grid.order(), water, timer, position, velocity, rate, point, motion, midway, id],
        )?;
        let (cells, starts, wall_count) = (&grid.cells, &grid.starts, &Value(wall.len() as u32));
        on.launch(
            &self.forces,
            "sph_walls",
            Work::Items(wall.len()),
            &[cells, starts, water, point, motion, wall, wall_count, &walls.point, &walls.motion],
        )?;
        on.launch(
            &self.forces,
            "sph_forces",
            self.each_particle(),
            &[
                cells,
                starts,
                &walls.grid.starts,
                water,
                timer,
                point,
                motion,
                &walls.point,
                &walls.motion,
                midway,
                id,
                position,
                velocity,
                rate,
                &self.setting.fault,
            ],
        )
    }
}

impl Solver for SphSolver {
    /// Walls stand still, so they are sorted once.
    fn prepare(&mut self, on: &Compute) -> Result<()> {
        let Self { walls, wall, frame, sph, .. } = &*self;
        let pack = |(site, volume)| float4(frame.enter(site), (volume / sph.census.volume) as f32);
        on.write(&walls.point, &filling::walls(sph).into_iter().map(pack).collect::<Vec<_>>())?;
        walls.grid.build(on, &walls.point)?;
        on.launch(
            &self.stepping,
            "sph_gather_walls",
            Work::Items(wall.len()),
            &[walls.grid.order(), &Value(wall.len() as u32), &walls.point, wall],
        )
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        let fluid = filling::fluid(&self.sph);
        let (position, velocity): (Vec<_>, Vec<_>) = (fluid.motes().zip(&fluid.id))
            .zip(&fluid.columns[0].values)
            .map(|((mote, &id), density)| {
                let position = float4(self.frame.enter(mote.position), f32::from_bits(id));
                (position, float4(mote.velocity, (density / self.sph.density - 1.0) as f32))
            })
            .unzip();
        on.write(&self.position, &position)?;
        on.write(&self.velocity, &velocity)?;
        // The timer's dt is still 0, so this finds the first rates and changes nothing else.
        self.kick(on)
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        // Only the device knows how long these will be. Submit as many as cannot pass the pause
        // early, and the caller asks again if they fall short.
        let safe = ((stride.pause - clock.time) / self.longest_dt() - 1e-6).ceil();
        let count = (safe as u32).clamp(1, stride.count);
        self.end = stride.end;
        for _ in 0..count {
            self.drift(on)?;
            self.kick(on)?;
        }
        clock.intervals += u64::from(count);
        Ok(())
    }

    fn settle(&self, on: &Compute, clock: &mut Clock) -> Result<()> {
        let Timer { ticks, updates, .. } = on.read(&self.timer)?[0];
        clock.updates = updates;
        clock.time = match ticks == self.ticks_at(self.end) {
            true => self.end,
            false => tidy(ticks as f64 / TICKS_IN_LONGEST * self.longest_dt()),
        };
        Ok(())
    }

    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let Canvas { points, colors, palette, quantity, .. } = *canvas;
        let brush = canvas.brush(self.frame, if quantity == 0 { 1.0 } else { self.sph.density });
        on.launch(
            &self.stepping,
            "sph_paint",
            self.each_particle(),
            &[points, colors, palette, &brush, &self.water, &self.position, &self.velocity],
        )
    }

    fn particles(&self, on: &Compute) -> Result<Particles> {
        let mut by_id = vec![None; self.position.len()];
        for (p, v) in on.read(&self.position)?.into_iter().zip(on.read(&self.velocity)?) {
            by_id[p[3].to_bits() as usize] = (p[0] != f32::INFINITY).then_some((p, v));
        }
        let (sph, mass) = (&self.sph, self.sph.mass());
        let mut particles = Particles::with_columns(&["density", "pressure"]);
        for (p, v) in by_id.into_iter().flatten() {
            let mote = Mote { position: self.frame.leave(xyz(p)), velocity: xyz(v), mass };
            let density = sph.density * (1.0 + f64::from(v[3]));
            particles.push(p[3].to_bits(), mote, &[density, sph.pressure_at(density)]);
        }
        Ok(particles)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        let Self { position, velocity, water, sums, .. } = self;
        on.launch(
            &self.stepping,
            "sph_measure",
            sums.work(),
            &[water, position, velocity, &sums.partials],
        )?;
        let [kinetic, potential, internal, spilled, leaked, strain] = sums.read(on)?;
        let [kinetic, potential, internal] =
            [kinetic, potential, internal].map(|e| e * self.sph.mass());
        let Timer { dt, ticks, .. } = on.read(&self.timer)?[0];
        Ok(measures([
            ("energy", kinetic + potential + internal),
            ("kinetic", kinetic),
            ("potential", potential),
            ("internal", internal),
            ("max_density_error", strain),
            ("dt", if ticks == 0 { self.longest_dt() } else { dt.into() }),
            ("lost", spilled + leaked),
            ("spilled", spilled),
            ("leaked", leaked),
        ]))
    }
}
