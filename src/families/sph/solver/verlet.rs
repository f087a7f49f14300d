//! A sub-interval of the water: the host for `cl/sph/stepping.cl` and `cl/sph/forces.cl`.

use bytemuck::Zeroable;

use super::arrays::{FluidArrays, Sorted, WallArrays, pair_program, stepping_program};
use super::structs::{TICKS_IN_LONGEST, Timer, WallMotion, Water};
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Value, Work};
use crate::families::sph::Sph;
use crate::geometry::{Domain, Frame, Vec3, ball_volume};
use crate::primitives::{Cells, Clusters, Reduce, Search};
use crate::solver::{Clock, Dynamics, SolverContext};

pub struct Verlet {
    pub fluid: FluidArrays,
    pub walls: WallArrays,
    pub timer: Buffer<Timer>,
    pub water: Value<Water>,
    pub longest_dt: f64,
    pub clusters: Clusters,
    /// 0 where the sub-interval is fixed.
    cfl: f32,
    wall_motion: Value<WallMotion>,
    has_paddle: bool,
    extremes: Reduce,
    fault: Buffer<u32>,
    stepping: Program,
    forces: Program,
}

/// The neighbour grid that the fluid and the walls share.
fn cells(sph: &Sph, frame: Frame) -> Cells {
    let reach = 2.0 * sph.h();
    // With this margin, searches from inside the walls do not wrap round the table.
    let margin = Vec3::from_fn(|axis, _| if sph.periodic[axis] { 0.0 } else { 2.5 * reach });
    let bounds = sph.occupied().grown(margin).shifted(-frame.origin).seen_in(sph.dimensions);
    // Rows about two spacings across make the most compact clusters.
    let rows = if sph.smoothing < 1.5 { 1 } else { 2 };
    let search =
        Search { domain: Domain { bounds, ..sph.space() }, radius: reach, cuts: [4, rows, rows] };
    Cells::new(search, sph.summary.fluid + sph.summary.walls)
}

impl Verlet {
    pub fn declare(sph: &Sph, frame: Frame, context: &SolverContext, layout: &mut Layout) -> Self {
        let (tuning, longest_dt) = (context.tuning, sph.longest_dt(&context.time));
        let cells = cells(sph, frame);
        let neighbours = ball_volume(2.0 * sph.smoothing, sph.dimensions);
        let clusters = Clusters::new(tuning, cells, neighbours);
        Self {
            clusters,
            fluid: FluidArrays::declare(sph, layout, tuning, cells),
            walls: WallArrays::declare(sph, layout, tuning, cells),
            timer: layout.state("timer", 1),
            water: Value(Water::new(sph, frame)),
            longest_dt,
            cfl: if context.time.dt.is_some() { 0.0 } else { sph.cfl as f32 },
            wall_motion: Value(WallMotion::new(sph, longest_dt)),
            has_paddle: sph.paddle.is_some(),
            extremes: Reduce::declare(layout, tuning, sph.summary.fluid, 1, 2),
            fault: context.fault.clone(),
            stepping: stepping_program(),
            forces: pair_program("sph/forces.cl", sph, clusters),
        }
    }

    pub fn ticks_at(&self, time: f64) -> u64 {
        (time / self.longest_dt * TICKS_IN_LONGEST).round() as u64
    }

    pub fn time_at(&self, ticks: u64) -> f64 {
        ticks as f64 / TICKS_IN_LONGEST * self.longest_dt
    }

    pub fn read_timer(&self, on: &Compute) -> Result<Timer> {
        Ok(on.read(&self.timer)?[0])
    }

    /// Puts the device at `clock`, after a sub-interval of `dt`, with the walls moving as they then do.
    pub fn set_clock(&self, on: &Compute, clock: Clock, dt: f32) -> Result<()> {
        let ticks = self.ticks_at(clock.time);
        on.write(&self.timer, &[Timer { ticks, updates: clock.updates, dt, ..Timer::zeroed() }])?;
        // Until the first sub-interval, the walls are at rest.
        let work = Work::Items(usize::from(ticks > 0));
        on.launch(&self.stepping, "sph_move_walls", work, &[&self.wall_motion, &self.timer])
    }

    /// Chooses a sub-interval on the device, which ends by `end`, and moves the particles across it.
    pub fn drift(&self, on: &Compute, end: f64) -> Result<()> {
        let Self { fluid, timer, extremes, water, wall_motion, stepping, .. } = self;
        let FluidArrays { store, position_id, velocity_strain, rates, sorted, .. } = fluid;
        let population = &store.population;
        on.launch(
            stepping,
            "sph_extremes",
            extremes.work(),
            &[population, position_id, velocity_strain, rates, &extremes.partials],
        )?;
        let (longest, end) = (&Value(self.longest_dt as f32), &Value(self.ticks_at(end)));
        on.launch(
            stepping,
            "sph_tick",
            Work::Groups(1),
            &[
                &extremes.partials,
                &extremes.chunks(),
                water,
                wall_motion,
                longest,
                &Value(self.cfl),
                end,
                timer,
            ],
        )?;
        on.launch(
            stepping,
            "sph_drift",
            fluid.each_particle(),
            &[&sorted.grid.cells, water, timer, population, position_id, velocity_strain, rates],
        )
    }

    /// Makes the sorted copies of the fluid, this part of a sub-interval ahead, and gives the walls
    /// their pressures. The state is left alone.
    pub fn sort(&self, on: &Compute, ahead: f32) -> Result<()> {
        let Self { fluid, walls, timer, water, .. } = self;
        let Sorted { grid, position_pressure, velocity_volume } = &fluid.sorted;
        if self.has_paddle {
            walls.sort(on, timer)?;
        }
        grid.build(on, &fluid.position_id, &fluid.store.population)?;
        on.launch(
            &self.stepping,
            "sph_gather",
            fluid.each_particle(),
            &[
                grid.order(),
                water,
                timer,
                &Value(ahead),
                &fluid.store.population,
                &fluid.position_id,
                &fluid.velocity_strain,
                &fluid.rates,
                position_pressure,
                velocity_volume,
                &fluid.sorted_midway,
                &fluid.sorted_id,
            ],
        )?;
        on.launch(
            &self.forces,
            "sph_walls",
            self.clusters.work(walls.store.capacity()),
            &[
                &grid.cells,
                &grid.starts,
                water,
                timer,
                position_pressure,
                velocity_volume,
                &walls.sorted_position_volume,
                &walls.count(),
                &walls.sorted.position_pressure,
                &walls.sorted.velocity_volume,
            ],
        )
    }

    /// Finds the forces where the particles now are, and completes their velocities.
    pub fn kick(&self, on: &Compute) -> Result<()> {
        self.sum_forces(on, false)
    }

    /// Finds the forces, and changes nothing else.
    pub fn find_rates(&self, on: &Compute) -> Result<()> {
        let timer = self.read_timer(on)?;
        on.write(&self.timer, &[Timer { dt: 0.0, ..timer }])?;
        self.sum_forces(on, true)?;
        on.write(&self.timer, &[timer])
    }

    fn sum_forces(&self, on: &Compute, only_rates: bool) -> Result<()> {
        let Self { fluid, walls: WallArrays { sorted: walls, .. }, timer, water, .. } = self;
        let Sorted { grid, position_pressure, velocity_volume } = &fluid.sorted;
        self.sort(on, 0.5)?;
        on.launch(
            &self.forces,
            "sph_forces",
            self.clusters.work(fluid.store.capacity()),
            &[
                &grid.cells,
                &grid.starts,
                &walls.grid.starts,
                water,
                timer,
                &fluid.store.population,
                position_pressure,
                velocity_volume,
                &walls.position_pressure,
                &walls.velocity_volume,
                &fluid.sorted_midway,
                &fluid.sorted_id,
                &fluid.position_id,
                &fluid.velocity_strain,
                &fluid.rates,
                &fluid.stopped,
                &Value(u32::from(only_rates)),
                &self.fault,
            ],
        )
    }
}
