//! Water on a device.

mod arrays;
mod bodies;
mod body_plans;
mod contacts;
mod division;
mod gauges;
mod neighbourhood;
mod structs;
mod terms;
mod verlet;

use std::ops::Range;

use super::surface::surface_of;
use super::{Sph, filling, walls};
use crate::compute::{Compute, Layout, Program, Value};
use crate::geometry::{Solid, Triangle};
use crate::particles::Scalar::{Double, Float, Uint};
use crate::particles::units::{DENSITY, NUMBER, TIME};
use crate::particles::{PARTICLES, POSITION, Scale, State, Table, TypedColumn};
use crate::primitives::Reduce;
use crate::solver::{
    Canvas, Clock, Interactive, Measures, MeshKind, Motion, Observables, Painter, Solver,
    SolverContext, Stride, measures, tidy,
};
use crate::{Column, Error, Particles, Result, ranks};
use arrays::{COUNTS, FluidArrays, WallArrays};
use gauges::Gauges;
use structs::Timer;
use verlet::Verlet;

/// The portable state's table of wall particles, which stand for shapes whose files may be gone.
pub(super) const WALLS: &str = "walls";
/// Its row for the tank, the paddle, each obstacle and each inlet.
const BODIES: &str = "bodies";
/// Its one row of the `COUNTS` and the last sub-interval, `dt`. Once ids pass 2³², it has the upper half of the next.
const TOTALS: &str = "totals";
const NEXT_HIGH: &str = "next_id_high";
/// The sub-intervals between looks at whether the ranks' work is still even.
const BALANCING_PERIOD: u64 = 64;

pub struct SphSolver {
    sph: Sph,
    scale: Scale,
    verlet: Verlet,
    /// The `end` of the last stride.
    end: f64,
    /// The top of the range of speeds that are drawn.
    fast_speed: f64,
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
            fast_speed: sph.fast_speed(),
            gauges: Gauges::declare(sph, &verlet.all, scale.frame, context, layout),
            verlet,
            sums: Reduce::declare(layout, context.tuning, sph.summary.fluid, 3, 1),
            report: Program::new("sph/report.cl"),
        }
    }

    fn state_with(&self, fluid: &Particles) -> State {
        let (mut table, densities) =
            (Table::of(fluid.len(), |k| fluid.get(k)), &fluid.columns[0].values);
        table.set(TypedColumn::new("density", DENSITY, Double, fluid.len(), |k| densities[k]));
        table.next_id = self.sph.summary.at_start as u32;
        let next_high = (NEXT_HIGH, NUMBER, Uint, (self.sph.summary.at_start as u64 >> 32) as f64);
        let walls = walls::particles(&self.sph, ranks::share(self.sph.summary.walls));
        let walls = WallArrays::table(&walls, self.sph.summary.volume);
        let totals = COUNTS
            .map(|name| (name, NUMBER, Uint, 0.0))
            .into_iter()
            .chain([("dt", TIME, Float, 0.0), next_high]);
        let totals = totals.map(|(name, dimension, scalar, value)| {
            TypedColumn::new(name, dimension, scalar, 1, |_| value)
        });
        State::of([
            (PARTICLES, table),
            (WALLS, walls),
            (BODIES, self.verlet.all.bodies.initial_table(&self.sph, &self.scale)),
            (TOTALS, Table { next_id: 1, columns: totals.collect() }),
        ])
    }

    /// Moves the particles of a pond, whose surface is at `level`, from their lattice to where they lie
    /// evenly against its solids. Everything is held still meanwhile.
    fn relax(&mut self, on: &Compute, fluid: &mut Particles, level: f64) -> Result<()> {
        let mut still = self.sph.clone();
        (still.shake, still.motion, still.lid_velocity) = (None, None, [0.0; 3]);
        (still.viscosity, still.artificial_viscosity) = (0.0, Some(0.0));
        let water = Value(structs::Water::new(&still, self.scale.frame));
        let moving = std::mem::replace(&mut self.verlet.all.water, water);
        self.put(on, self.state_with(fluid), Clock::default())?;
        let background =
            if still.summary.is_full { 0.01 * still.sound_speed().powi(2) } else { 0.0 };
        self.verlet.relax(on, (level - self.scale.frame.origin.z) as f32, background as f32)?;
        self.verlet.all.water = moving;

        let relaxed = self.read_fluid(on)?;
        let [x, y, z] = POSITION.map(|axis| relaxed.column(axis));
        let axes = [x?, y?, z?];
        // Each particle goes back to the rank that made it.
        let (count, places) =
            (self.sph.summary.at_start, relaxed.wide_ids().into_iter().enumerate());
        let places = places.map(|(row, id)| {
            (
                ranks::holder_of(id as usize, count),
                [id as f64, axes[0].get(row), axes[1].get(row), axes[2].get(row)],
            )
        });
        for [id, position @ ..] in ranks::route(places).0 {
            let (row, pressure) = (
                id as usize - ranks::share(count).start,
                -still.density * still.weight().z * (level - position[2]).max(0.0),
            );
            (fluid.position[row], fluid.columns[0].values[row]) =
                (position, still.density_at(pressure));
        }
        Ok(())
    }

    /// Puts a state on the device as it is.
    fn put(&mut self, on: &Compute, mut state: State, clock: Clock) -> Result<()> {
        let (Self { verlet, scale, sph, .. }, mut fluid) =
            (self, std::mem::take(state.table_mut(PARTICLES)?).with_wide_ids());
        let density = fluid.column("density")?;
        let strain = |row| density.get(row) / sph.density - 1.0;
        fluid.set(TypedColumn::new("strain", NUMBER, Float, fluid.len(), strain));
        verlet.all.division.iter().for_each(|_| verlet.all.fluid.store.resize(fluid.len()));
        verlet.all.fluid.store.write_up_to_capacity(on, &fluid, scale)?;
        verlet.all.walls.store.write_share(on, state.table(WALLS)?, scale)?;
        verlet.all.bodies.store.write(on, state.table(BODIES)?, scale)?;
        let totals = state.table(TOTALS)?;
        let counts = COUNTS
            .into_iter()
            .map(|name| Ok(ranks::share(totals.column(name)?.get(0) as usize).len() as u32));
        on.write(&verlet.all.fluid.loss_counts.cast(), &counts.collect::<Result<Vec<_>>>()?)?;
        on.write(
            &verlet.all.fluid.next_high,
            &[totals.find(NEXT_HIGH).map_or(0, |it| it.get(0) as u32)],
        )?;
        verlet.set_clock(on, clock, totals.column("dt")?.get(0) as f32)?;
        if ranks::is_divided() { verlet.distribute(on, sph) } else { verlet.place_walls(on, sph) }
    }

    /// The `COUNTS` of all the ranks.
    fn counts(&self, on: &Compute) -> Result<[f64; 4]> {
        Ok(ranks::sum(on.read(&self.verlet.all.fluid.loss_counts)?[0].map(f64::from)))
    }

    /// The particles that are still in the tank, with their `density` in place of the device's strain.
    fn read_fluid(&self, on: &Compute) -> Result<Table> {
        self.verlet.all.fluid.remove_lost(on)?;
        let mut table = self.verlet.all.fluid.store.read(on, &self.scale)?;
        let strain = table.column("strain")?;
        let at_rest = self.sph.density;
        let density = |row| at_rest * (1.0 + strain.get(row));
        table.set(TypedColumn::new("density", DENSITY, Double, table.len(), density));
        table.remove("strain");
        Ok(table)
    }
}

impl Solver for SphSolver {
    fn exact_version(&self) -> u32 {
        3
    }

    fn share_of(&self, table: &str, rows: usize) -> Option<Range<usize>> {
        [PARTICLES, WALLS].contains(&table).then(|| ranks::share(rows))
    }

    fn prepare(&mut self, on: &Compute) -> Result<()> {
        self.verlet.all.bodies.prepare(on)?;
        self.gauges.prepare(on)
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        let mut fluid = filling::fluid(&self.sph, ranks::share(self.sph.summary.at_start));
        if let Some(level) = self.sph.plan.relaxes_under {
            self.relax(on, &mut fluid, level)?;
        }
        self.load(on, self.state_with(&fluid), Clock::default())
    }

    fn state(&self, on: &Compute) -> Result<State> {
        let (all, scale) = (&self.verlet.all, &self.scale);
        let (fluid, dt) = (self.read_fluid(on)?, all.read_timer(on)?.dt);
        let counts = COUNTS.into_iter().zip(self.counts(on)?);
        let column = |(name, count): (&str, f64)| {
            TypedColumn::new(
                name,
                NUMBER,
                if count > u32::MAX.into() { Double } else { Uint },
                1,
                |_| count,
            )
        };
        let next_high = Some((NEXT_HIGH, on.read(&all.fluid.next_high)?[0].into()))
            .filter(|(_, high)| *high > 0.0);
        let mut totals =
            Table { next_id: 1, columns: counts.chain(next_high).map(column).collect() };
        let walls = match &all.division {
            Some(division) => division.wall_table(on, &all.walls, &all.bodies, scale),
            None => all.walls.store.read(on, scale),
        };
        totals.set(TypedColumn::new("dt", TIME, Float, 1, |_| dt.into()));
        Ok(State::of([
            (PARTICLES, fluid),
            (WALLS, walls?),
            (BODIES, all.bodies.store.read(on, scale)?),
            (TOTALS, totals),
        ]))
    }

    fn load(&mut self, on: &Compute, state: State, clock: Clock) -> Result<()> {
        let has_rates = state.table(PARTICLES)?.find("ax").is_some();
        self.put(on, state, clock)?;
        match (has_rates, clock.intervals) {
            (true, _) => Ok(()),
            // No time has passed, so this finds the rates and stops water that starts against a wall.
            (false, 0) => self.verlet.kick(on, || Ok(())),
            (false, _) => self.verlet.find_rates(on),
        }
    }

    fn refresh_rates(&mut self, on: &Compute) -> Result<()> {
        self.verlet.find_rates(on)
    }

    fn resume(&mut self, on: &Compute, clock: Clock) -> Result<()> {
        // A live change can alter the longest sub-interval, which the device counts time in.
        let (verlet, timer) = (&self.verlet, self.verlet.all.read_timer(on)?);
        if (verlet.time_at(timer.ticks) - clock.time).abs() > 1e-13 * clock.time + verlet.time_at(1)
        {
            on.write(&verlet.all.timer, &[Timer { ticks: verlet.ticks_at(clock.time), ..timer }])?;
        }
        self.verlet.place_walls(on, &self.sph)
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        // Only the device knows how long these will be. Submit as many as cannot pass the pause
        // early, and the caller asks again if they fall short.
        let safe = ((stride.pause - clock.time) / self.verlet.longest_dt - 1e-6).ceil();
        let count = (safe as u32).clamp(1, stride.count);
        self.end = stride.end;
        for _ in 0..count {
            self.verlet.step(on, stride.end)?;
            clock.intervals += 1;
            if clock.intervals % BALANCING_PERIOD == 1 {
                self.verlet.rebalance(on, &self.sph)?;
            }
        }
        Ok(())
    }

    fn settle(&mut self, on: &Compute, clock: &mut Clock) -> Result<()> {
        let Timer { ticks, updates, .. } = self.verlet.all.read_timer(on)?;
        clock.updates = updates;
        let is_at_end = ticks == self.verlet.ticks_at(self.end);
        clock.time = if is_at_end { self.end } else { tidy(self.verlet.time_at(ticks)) };
        let (store, capacity) = (&self.verlet.all.fluid.store, self.sph.summary.fluid);
        let population =
            (!self.sph.inlet.is_empty()).then(|| on.read(&store.population)).transpose()?;
        if population
            .is_some_and(|it| ranks::total((it[0].live + it[0].overflow) as usize) > capacity)
        {
            return Err(Error::input(format!(
                "the inlets have made more than the {capacity} particles that there is room for; raise sph.capacity, or add an outlet"
            )));
        }
        Ok(())
    }

    /// Gravity decides the paddle's stroke, and so how long the walls are.
    fn needs_restart_to_change(&self, key: &str) -> bool {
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
        let (Self { sph, sums, report, .. }, all) = (self, &self.verlet.all);
        let FluidArrays { store, position_id, velocity_strain, .. } = &all.fluid;
        all.fluid.remove_lost(on)?;
        on.launch(
            report,
            "sph_measure",
            sums.work(),
            &[&all.water, &store.population, position_id, velocity_strain, &sums.partials],
        )?;
        let [kinetic, potential, internal, strain] = sums.read(on)?;
        let [kinetic, potential, internal] = [kinetic, potential, internal].map(|e| e * sph.mass());
        let [spilled, leaked, drained, entered] = self.counts(on)?;
        let Timer { dt, ticks, .. } = all.read_timer(on)?;
        let mut found = measures([
            ("energy", kinetic + potential + internal),
            ("kinetic", kinetic),
            ("potential", potential),
            ("internal", internal),
            ("max_density_error", strain),
            ("dt", if ticks == 0 { self.verlet.longest_dt } else { dt.into() }),
            ("lost", spilled + leaked),
            ("spilled", spilled),
            ("leaked", leaked),
        ]);
        if !sph.inlet.is_empty() || !sph.outlet.is_empty() {
            let (count, volume) = (ranks::total(store.live(on)?), sph.summary.volume);
            found.extend(measures([
                ("count", count as f64),
                ("inflow", entered * volume),
                ("outflow", drained * volume),
            ]));
        }
        Ok(found)
    }

    fn work(&self, on: &Compute) -> Result<f64> {
        self.verlet.work(on)
    }

    fn gauges(&self, on: &Compute) -> Result<Measures> {
        self.gauges.read(on, &self.sph, &self.verlet.all)
    }

    fn moving_solids(&self, on: &Compute) -> Result<Vec<Solid>> {
        let (solids, bodies) = (self.sph.movable_solids(), &self.verlet.all.bodies);
        if solids.is_empty() {
            return Ok(Vec::new());
        }
        let (moves, space) = (bodies.displacements(&on.read(&bodies.states)?), self.sph.space());
        let placed =
            solids.iter().map(|(tag, solid)| solid.moved(&moves[*tag as usize])).map(|solid| {
                let offset = solid.centre() - space.bounds.centre();
                solid.shifted(space.nearest_image(offset) - offset)
            });
        Ok(placed
            .flat_map(|solid| solid.periodic_images(&space, 0.0).into_iter().chain([solid]))
            .collect())
    }

    fn mesh(&self, on: &Compute, kind: MeshKind) -> Result<Vec<Triangle>> {
        Ok(match kind {
            MeshKind::Solids => self.sph.surfaces_with(self.moving_solids(on)?),
            MeshKind::Surface => surface_of(
                &ranks::gather(&self.particles(on)?.position),
                self.sph.summary.volume,
                self.sph.dimensions,
            ),
        })
    }
}

impl Interactive for SphSolver {
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let FluidArrays { store, position_id, velocity_strain, .. } = &self.verlet.all.fluid;
        let (water, ids_fit) =
            (&self.verlet.all.water, &Value(u32::from(self.sph.inlet.is_empty())));
        let unit = if canvas.coloring.quantity == 0 { 1.0 } else { self.sph.density };
        let by = |kernel| Painter { program: &self.report, kernel, frame: self.scale.frame, unit };
        if canvas.coloring.by_id {
            canvas.paint(on, by("sph_hide_all"), store.capacity(), &[])?;
        }
        canvas.paint(
            on,
            by("sph_paint"),
            store.capacity(),
            &[water, &store.population, position_id, velocity_strain, ids_fit],
        )?;
        if !canvas.coloring.has_foam {
            return Ok(());
        }
        let grid = &self.verlet.all.fluid.sorted.grid;
        grid.build(on, position_id, &store.population)?;
        canvas.paint(
            on,
            Painter { program: &Program::new("sph/foam.cl"), ..by("sph_paint_foam") },
            store.capacity(),
            &[
                &grid.cells,
                &grid.starts,
                grid.order(),
                water,
                &store.population,
                position_id,
                velocity_strain,
                ids_fit,
                &Value(self.fast_speed as f32),
            ],
        )
    }

    fn motion(&self) -> Motion {
        Motion::single(
            &self.verlet.all.fluid.position_id,
            &self.verlet.all.fluid.velocity_strain,
            self.scale,
        )
    }
}
