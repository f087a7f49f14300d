//! The host for the kernels in `cl/sph`.

mod constants;
mod gauges;

use super::{Sph, Walls, filling, walls};
use crate::compute::{Buffer, Compute, Layout, Program, Value, Variant, Work};
use crate::geometry::{Float4, Frame, Vec3, float4, xyz};
use crate::particles::Particle;
use crate::primitives::{Cells, Grid, PADDING, Reduce, Search};
use crate::solver::{
    Canvas, Clock, Family, Measures, Motion, Painter, Solver, SolverContext, Stride, measures, tidy,
};
use crate::{Particles, Result};
use constants::{Drive, NOWHERE, TICKS_IN_LONGEST, Timer, Water};
use gauges::Gauges;

/// Particles in a grid's order, as the sums over neighbours read them.
struct Sorted {
    grid: Grid,
    point: Buffer<Float4>,
    motion: Buffer<Float4>,
}

pub struct SphSolver {
    sph: Sph,
    setting: SolverContext,
    frame: Frame,
    water: Value<Water>,
    drive: Value<Drive>,
    /// The `end` of the last stride.
    end: f64,
    position: Buffer<Float4>,
    velocity: Buffer<Float4>,
    rate: Buffer<Float4>,
    timer: Buffer<Timer>,
    /// For force gauges, the velocity that touching a wall took from each particle in the last
    /// sub-interval. Empty if there are none.
    contact: Buffer<Float4>,
    fluid: Sorted,
    midway: Buffer<Float4>,
    id: Buffer<u32>,
    walls: Sorted,
    /// Each wall particle's position and volume at rest, and what it belongs to: as made, and sorted.
    home: Buffer<Float4>,
    home_tag: Buffer<u32>,
    wall: Buffer<Float4>,
    tag: Buffer<u32>,
    gauges: Gauges,
    extremes: Reduce,
    sums: Reduce,
    stepping: Program,
    forces: Program,
}

/// A file that sums over neighbours.
fn summing(file: &'static str, sph: &Sph) -> Program {
    Program::new(file)
        .with("NO_SLIP", sph.walls == Walls::NoSlip)
        .with("LAMINAR", sph.viscosity > 0.0)
        .with("PERIODIC", sph.periodic.contains(&true))
        .with("PADDLE", sph.paddle.is_some())
        .with("FORCE_GAUGES", has_force_gauges(sph))
}

fn has_force_gauges(sph: &Sph) -> bool {
    sph.gauge.iter().any(|gauge| gauge.force.is_some())
}

impl SphSolver {
    pub fn declare(sph: &Sph, setting: &SolverContext, layout: &mut Layout) -> Self {
        let (count, walls, tuning) = (sph.summary.fluid, sph.summary.walls, setting.tuning);
        let frame = Frame::about(sph.tank.centre());
        let reach = 2.0 * sph.h();
        // With this margin, searches from inside the walls do not wrap round the table.
        let margin = Vec3::from_fn(|axis, _| if sph.periodic[axis] { 0.0 } else { 2.5 * reach });
        let domain = sph.occupied().grown(margin).shifted(-frame.origin).seen_in(sph.dimensions);
        // A CPU's vectors want long runs of candidates, and a GPU wants few that are out of reach.
        let rows = if tuning.variant == Variant::Cpu && sph.smoothing < 1.7 { 1 } else { 2 };
        let search =
            Search { domain, periodic: sph.periodic, radius: reach, cuts: [4, rows, rows] };
        let cells = Cells::new(search, count + walls);
        let mut sorted = |count| Sorted {
            grid: Grid::declare(layout, tuning, cells, count),
            point: layout.scratch("point", count + PADDING),
            motion: layout.scratch("motion", count + PADDING),
        };
        Self {
            sph: sph.clone(),
            setting: setting.clone(),
            frame,
            water: Value(Water::new(sph, frame)),
            drive: Value(Drive::new(sph, sph.longest_dt(&setting.time))),
            end: f64::INFINITY,
            fluid: sorted(count),
            walls: sorted(walls),
            position: layout.state("position", count),
            velocity: layout.state("velocity", count),
            rate: layout.state("rate", count),
            timer: layout.state("timer", 1),
            midway: layout.scratch("midway", count),
            id: layout.scratch("id", count),
            home: layout.state("walls", walls),
            home_tag: layout.state("wall_tags", walls),
            contact: layout.state("contact", if has_force_gauges(sph) { count } else { 0 }),
            wall: layout.scratch("wall", walls + PADDING),
            tag: layout.scratch("tag", walls),
            gauges: Gauges::declare(sph, layout, tuning),
            extremes: Reduce::declare(layout, tuning, count, 1, 2),
            sums: Reduce::declare(layout, tuning, count, 5, 1),
            stepping: Program::new("sph/stepping.cl"),
            forces: summing("sph/forces.cl", sph),
        }
    }

    fn wall_count(&self) -> Value<u32> {
        Value(self.home.len() as u32)
    }

    /// Sorts the walls where they now are. Unless there is a paddle, once is enough.
    fn sort_walls(&self, on: &Compute) -> Result<()> {
        let Self { walls, home, home_tag, wall, tag, timer, stepping, .. } = self;
        let (work, count) = (Work::Items(home.len()), &self.wall_count());
        on.launch(
            stepping,
            "sph_place_walls",
            work,
            &[timer, home, home_tag, count, &walls.point],
        )?;
        walls.grid.build(on, &walls.point)?;
        on.launch(
            stepping,
            "sph_gather_walls",
            work,
            &[walls.grid.order(), count, &walls.point, home_tag, wall, tag],
        )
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
            &[&extremes.totals, water, &self.drive, &longest, &cfl, &end, timer],
        )?;
        on.launch(
            stepping,
            "sph_drift",
            self.each_particle(),
            &[&self.fluid.grid.cells, water, timer, position, velocity, rate],
        )
    }

    /// Makes the sorted copies of the fluid, this part of a sub-interval ahead, and gives the walls
    /// their pressures. The state is left alone.
    fn sort_and_update_walls(&self, on: &Compute, ahead: f32) -> Result<()> {
        let Self {
            position,
            velocity,
            rate,
            timer,
            fluid,
            midway,
            id,
            walls,
            wall,
            tag,
            water,
            ..
        } = self;
        let Sorted { grid, point, motion } = fluid;
        if self.sph.paddle.is_some() {
            self.sort_walls(on)?;
        }
        grid.build(on, position)?;
        on.launch(
            &self.stepping,
            "sph_gather",
            self.each_particle(),
            &[
                grid.order(),
                water,
                timer,
                &Value(ahead),
                position,
                velocity,
                rate,
                point,
                motion,
                midway,
                id,
            ],
        )?;
        on.launch(
            &self.forces,
            "sph_walls",
            Work::Items(tag.len()),
            &[
                &grid.cells,
                &grid.starts,
                water,
                timer,
                point,
                motion,
                wall,
                tag,
                &self.wall_count(),
                &walls.point,
                &walls.motion,
            ],
        )
    }

    /// Finds the forces where the particles now are, and completes their velocities.
    fn kick(&self, on: &Compute) -> Result<()> {
        let Self { position, velocity, rate, timer, fluid, midway, id, walls, water, .. } = self;
        let Sorted { grid: Grid { cells, starts, .. }, point, motion } = fluid;
        self.sort_and_update_walls(on, 0.5)?;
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
                &self.contact,
                &self.setting.fault,
            ],
        )
    }
}

impl Solver for SphSolver {
    fn prepare(&mut self, on: &Compute) -> Result<()> {
        self.gauges.prepare(on, self.frame)
    }

    fn resume(&mut self, on: &Compute, clock: Clock) -> Result<()> {
        // A live change can alter the longest sub-interval, which the device counts time in.
        let mut timer = on.read(&self.timer)?;
        let counted = timer[0].ticks as f64 / TICKS_IN_LONGEST * self.longest_dt();
        if (counted - clock.time).abs() > 1e-13 * clock.time + self.longest_dt() / TICKS_IN_LONGEST
        {
            timer[0].ticks = self.ticks_at(clock.time);
            on.write(&self.timer, &timer)?;
        }
        self.sort_walls(on)
    }

    /// Gravity decides the paddle's stroke, and so how long the walls are.
    fn only_starts_with(&self, key: &str) -> bool {
        self.sph.paddle.is_some() && key.starts_with("sph.gravity")
    }

    fn gauges(&self, on: &Compute) -> Result<Measures> {
        self.sort_and_update_walls(on, 0.0)?;
        self.gauges.read(on, self)
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        let relative = |volume: f64| (volume / self.sph.summary.volume) as f32;
        let wall_particles = walls::particles(&self.sph).into_iter();
        let (home, tags): (Vec<_>, Vec<_>) = wall_particles
            .map(|wall| (float4(self.frame.enter(wall.position), relative(wall.volume)), wall.tag))
            .unzip();
        on.write(&self.home, &home)?;
        on.write(&self.home_tag, &tags)?;
        self.sort_walls(on)?;
        let fluid = filling::fluid(&self.sph);
        let (position, velocity): (Vec<_>, Vec<_>) = (fluid.iter().zip(&fluid.id))
            .zip(&fluid.columns[0].values)
            .map(|((get, &id), density)| {
                let position = float4(self.frame.enter(get.position), f32::from_bits(id));
                (position, float4(get.velocity, (density / self.sph.density - 1.0) as f32))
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
        let unit = if canvas.coloring.quantity == 0 { 1.0 } else { self.sph.density };
        let by = Painter { program: &self.stepping, kernel: "sph_paint", frame: self.frame, unit };
        canvas.paint(on, by, self.position.len(), &[&self.water, &self.position, &self.velocity])
    }

    fn motion(&self) -> Motion {
        Motion::single(&self.position, &self.velocity, self.frame)
    }

    fn particles(&self, on: &Compute) -> Result<Particles> {
        let mut by_id = vec![None; self.position.len()];
        for (p, v) in on.read(&self.position)?.into_iter().zip(on.read(&self.velocity)?) {
            by_id[p[3].to_bits() as usize] = (p[0] != NOWHERE).then_some((p, v));
        }
        let (sph, mass) = (&self.sph, self.sph.mass());
        let mut particles = Particles::with_columns(&["density", "pressure"]);
        for (p, v) in by_id.into_iter().flatten() {
            let get = Particle { position: self.frame.leave(xyz(p)), velocity: xyz(v), mass };
            let density = sph.density * (1.0 + f64::from(v[3]));
            particles.push(p[3].to_bits(), get, &[density, sph.pressure_at(density)]);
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
