//! Water on a device.

mod arrays;
mod gauges;
mod structs;
mod verlet;

use super::{Sph, filling, walls};
use crate::compute::{Compute, Layout, Program, Value};
use crate::particles::Scalar::{Double, Float, Uint};
use crate::particles::units::{DENSITY, NUMBER, TIME};
use crate::particles::{PARTICLES, Scale, State, Table, TypedColumn};
use crate::primitives::Reduce;
use crate::solver::{
    Canvas, Clock, Interactive, Measures, Motion, Observables, Painter, Solver, SolverContext,
    Stride, measures, tidy,
};
use crate::{Column, Particles, Result};
use arrays::{FluidArrays, WallArrays};
use gauges::Gauges;
use structs::Timer;
use verlet::Verlet;

/// The portable state's table of wall particles, which stand for shapes whose files may be gone.
const WALLS: &str = "walls";
/// Its one row of `spilled`, `leaked` and the last sub-interval, `dt`.
const TOTALS: &str = "totals";

pub struct SphSolver {
    sph: Sph,
    scale: Scale,
    verlet: Verlet,
    /// The `end` of the last stride.
    end: f64,
    gauges: Gauges,
    sums: Reduce,
    report: Program,
}

impl SphSolver {
    pub fn declare(sph: &Sph, context: &SolverContext, layout: &mut Layout) -> Self {
        let scale = Scale::about(sph.tank.centre());
        let verlet = Verlet::declare(sph, scale.frame, context, layout);
        Self {
            sph: sph.clone(),
            scale,
            end: f64::INFINITY,
            gauges: Gauges::declare(sph, verlet.clusters, context, layout),
            verlet,
            sums: Reduce::declare(layout, context.tuning, sph.summary.fluid, 3, 1),
            report: Program::new("sph/report.cl"),
        }
    }

    fn initial_state(&self) -> State {
        let fluid = filling::fluid(&self.sph);
        let (mut table, densities) =
            (Table::of(fluid.len(), |k| fluid.get(k)), &fluid.columns[0].values);
        table.set(TypedColumn::new("density", DENSITY, Double, fluid.len(), |k| densities[k]));
        let walls = WallArrays::table(&walls::particles(&self.sph), self.sph.summary.volume);
        let zeros = [("spilled", NUMBER, Uint), ("leaked", NUMBER, Uint), ("dt", TIME, Float)];
        let zeros = zeros
            .map(|(name, dimension, scalar)| TypedColumn::new(name, dimension, scalar, 1, |_| 0.0));
        State::of([
            (PARTICLES, table),
            (WALLS, walls),
            (TOTALS, Table { next_id: 1, columns: zeros.into() }),
        ])
    }

    /// The particles that are still in the tank, with their `density` in place of the device's strain.
    fn read_fluid(&self, on: &Compute) -> Result<Table> {
        self.verlet.fluid.remove_lost(on)?;
        let mut table = self.verlet.fluid.store.read(on, &self.scale)?;
        let strain = table.column("strain")?;
        let density = |row| self.sph.density * (1.0 + strain.get(row));
        table.set(TypedColumn::new("density", DENSITY, Double, table.len(), density));
        table.remove("strain");
        Ok(table)
    }
}

impl Solver for SphSolver {
    fn exact_version(&self) -> u32 {
        1
    }

    fn prepare(&mut self, on: &Compute) -> Result<()> {
        self.gauges.prepare(on, self.scale.frame)
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        self.load(on, self.initial_state(), Clock::default())
    }

    fn state(&self, on: &Compute) -> Result<State> {
        let Self { verlet, scale, .. } = self;
        let (fluid, dt) = (self.read_fluid(on)?, verlet.read_timer(on)?.dt);
        let mut totals = verlet.fluid.losses.read(on, scale)?;
        totals.set(TypedColumn::new("dt", TIME, Float, 1, |_| dt.into()));
        Ok(State::of([
            (PARTICLES, fluid),
            (WALLS, verlet.walls.store.read(on, scale)?),
            (TOTALS, totals),
        ]))
    }

    fn load(&mut self, on: &Compute, mut state: State, clock: Clock) -> Result<()> {
        let (Self { verlet, scale, sph, .. }, fluid) = (&*self, state.table_mut(PARTICLES)?);
        let density = fluid.column("density")?;
        let strain = |row| density.get(row) / sph.density - 1.0;
        fluid.set(TypedColumn::new("strain", NUMBER, Float, fluid.len(), strain));
        verlet.fluid.store.write_up_to_capacity(on, fluid, scale)?;
        let has_rates = fluid.find("ax").is_some();
        verlet.walls.store.write(on, state.table(WALLS)?, scale)?;
        let totals = state.table(TOTALS)?;
        verlet.fluid.losses.write(on, totals, scale)?;
        verlet.set_clock(on, clock, totals.column("dt")?.get(0) as f32)?;
        verlet.walls.sort(on, &verlet.timer)?;
        match (has_rates, clock.intervals) {
            (true, _) => Ok(()),
            // No time has passed, so this finds the rates and stops water that starts against a wall.
            (false, 0) => verlet.kick(on),
            (false, _) => verlet.find_rates(on),
        }
    }

    fn refresh_rates(&mut self, on: &Compute) -> Result<()> {
        self.verlet.find_rates(on)
    }

    fn resume(&mut self, on: &Compute, clock: Clock) -> Result<()> {
        // A live change can alter the longest sub-interval, which the device counts time in.
        let (verlet, timer) = (&self.verlet, self.verlet.read_timer(on)?);
        if (verlet.time_at(timer.ticks) - clock.time).abs() > 1e-13 * clock.time + verlet.time_at(1)
        {
            on.write(&verlet.timer, &[Timer { ticks: verlet.ticks_at(clock.time), ..timer }])?;
        }
        verlet.walls.sort(on, &verlet.timer)
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        // Only the device knows how long these will be. Submit as many as cannot pass the pause
        // early, and the caller asks again if they fall short.
        let safe = ((stride.pause - clock.time) / self.verlet.longest_dt - 1e-6).ceil();
        let count = (safe as u32).clamp(1, stride.count);
        self.end = stride.end;
        for _ in 0..count {
            self.verlet.drift(on, stride.end)?;
            self.verlet.kick(on)?;
        }
        clock.intervals += u64::from(count);
        Ok(())
    }

    fn settle(&mut self, on: &Compute, clock: &mut Clock) -> Result<()> {
        let Timer { ticks, updates, .. } = self.verlet.read_timer(on)?;
        clock.updates = updates;
        let is_at_end = ticks == self.verlet.ticks_at(self.end);
        clock.time = if is_at_end { self.end } else { tidy(self.verlet.time_at(ticks)) };
        Ok(())
    }

    /// Gravity decides the paddle's stroke, and so how long the walls are.
    fn only_starts_with(&self, key: &str) -> bool {
        self.sph.paddle.is_some() && key.starts_with("sph.gravity")
    }
}

impl Observables for SphSolver {
    fn particles(&self, on: &Compute) -> Result<Particles> {
        let fluid = self.read_fluid(on)?;
        let mut particles = fluid.particles(&fluid.rows_by_id(), &["density"])?;
        let pressures =
            particles.columns[0].values.iter().map(|&density| self.sph.pressure_at(density));
        particles.columns.push(Column::new("pressure", pressures.collect()));
        particles.mass.fill(self.sph.mass());
        Ok(particles)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        let Self { verlet, sums, report, .. } = self;
        let FluidArrays { store, position_id, velocity_strain, loss_counts, .. } = &verlet.fluid;
        verlet.fluid.remove_lost(on)?;
        on.launch(
            report,
            "sph_measure",
            sums.work(),
            &[&verlet.water, &store.population, position_id, velocity_strain, &sums.partials],
        )?;
        let [kinetic, potential, internal, strain] = sums.read(on)?;
        let [kinetic, potential, internal] =
            [kinetic, potential, internal].map(|e| e * self.sph.mass());
        let [spilled, leaked] = on.read(loss_counts)?[0].map(f64::from);
        let Timer { dt, ticks, .. } = verlet.read_timer(on)?;
        Ok(measures([
            ("energy", kinetic + potential + internal),
            ("kinetic", kinetic),
            ("potential", potential),
            ("internal", internal),
            ("max_density_error", strain),
            ("dt", if ticks == 0 { verlet.longest_dt } else { dt.into() }),
            ("lost", spilled + leaked),
            ("spilled", spilled),
            ("leaked", leaked),
        ]))
    }

    fn gauges(&self, on: &Compute) -> Result<Measures> {
        self.verlet.fluid.remove_lost(on)?;
        self.verlet.sort(on, 0.0)?;
        self.gauges.read(on, &self.sph, &self.verlet)
    }
}

impl Interactive for SphSolver {
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let FluidArrays { store, position_id, velocity_strain, .. } = &self.verlet.fluid;
        let unit = if canvas.coloring.quantity == 0 { 1.0 } else { self.sph.density };
        let by = |kernel| Painter { program: &self.report, kernel, frame: self.scale.frame, unit };
        if canvas.coloring.by_id {
            canvas.paint(on, by("sph_hide_all"), store.capacity(), &[])?;
        }
        canvas.paint(
            on,
            by("sph_paint"),
            store.capacity(),
            &[&self.verlet.water, &store.population, position_id, velocity_strain],
        )?;
        if !canvas.coloring.has_foam {
            return Ok(());
        }
        let grid = &self.verlet.fluid.sorted.grid;
        grid.build(on, position_id, &store.population)?;
        canvas.paint(
            on,
            Painter { program: &Program::new("sph/foam.cl"), ..by("sph_paint_foam") },
            store.capacity(),
            &[
                &grid.cells,
                &grid.starts,
                grid.order(),
                &self.verlet.water,
                &store.population,
                position_id,
                velocity_strain,
                &Value(self.sph.fast_speed() as f32),
            ],
        )
    }

    fn motion(&self) -> Motion {
        Motion::single(
            &self.verlet.fluid.position_id,
            &self.verlet.fluid.velocity_strain,
            self.scale,
        )
    }
}
