//! Converting between the device's arrays and the portable state.

use super::SphSolver;
use super::fluid_arrays::COUNTS;
use super::wall_arrays::WallArrays;
use crate::compute::Compute;
use crate::families::sph::setup::walls;
use crate::particles::Scalar::{Double, Float, Uint};
use crate::particles::units::{DENSITY, NUMBER, TIME};
use crate::particles::{PARTICLES, State, Table, TypedColumn};
use crate::solver::Clock;
use crate::{Particles, Result, ranks};

/// The table of wall particles. They are saved because the files that they were made from may be gone.
pub const WALLS: &str = "walls";
/// The table with a row for the tank, the paddle, each obstacle and each inlet.
const BODIES: &str = "bodies";
/// The table with one row, which holds the `COUNTS` and `dt`, the length of the last sub-interval.
const TOTALS: &str = "totals";
/// The column of `TOTALS` for the upper 32 bits of the next id. It is saved only once ids pass 2³².
const NEXT_HIGH: &str = "next_id_high";

impl SphSolver {
    /// The state at time 0, given this rank's share of the fluid.
    pub(super) fn initial_state(&self, fluid: &Particles) -> State {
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
            (BODIES, self.verlet.system.bodies.initial_table(&self.sph, &self.scale)),
            (TOTALS, Table { next_id: 1, columns: totals.collect() }),
        ])
    }

    /// Copies a state to the device, without finding any forces.
    pub(super) fn write_state(
        &mut self,
        on: &Compute,
        mut state: State,
        clock: Clock,
    ) -> Result<()> {
        let (Self { verlet, scale, sph, .. }, mut fluid) =
            (self, std::mem::take(state.table_mut(PARTICLES)?).with_wide_ids());
        let density = fluid.column("density")?;
        let strain = |row| density.get(row) / sph.density - 1.0;
        fluid.set(TypedColumn::new("strain", NUMBER, Float, fluid.len(), strain));
        verlet.system.division.iter().for_each(|_| verlet.system.fluid.store.resize(fluid.len()));
        verlet.system.fluid.store.write_up_to_capacity(on, &fluid, scale)?;
        verlet.system.walls.store.write_share(on, state.table(WALLS)?, scale)?;
        verlet.system.bodies.store.write(on, state.table(BODIES)?, scale)?;
        let totals = state.table(TOTALS)?;
        let counts = COUNTS
            .into_iter()
            .map(|name| Ok(ranks::share(totals.column(name)?.get(0) as usize).len() as u32));
        on.write(&verlet.system.fluid.loss_counts.cast(), &counts.collect::<Result<Vec<_>>>()?)?;
        on.write(
            &verlet.system.fluid.next_high,
            &[totals.find(NEXT_HIGH).map_or(0, |it| it.get(0) as u32)],
        )?;
        verlet.set_clock(on, clock, totals.column("dt")?.get(0) as f32)?;
        if ranks::is_divided() { verlet.distribute(on, sph) } else { verlet.place_walls(on, sph) }
    }

    /// The portable state that is now on the device.
    pub(super) fn read_state(&self, on: &Compute) -> Result<State> {
        let (system, scale) = (&self.verlet.system, &self.scale);
        let (fluid, dt) = (self.read_fluid(on)?, system.read_timer(on)?.dt);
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
        let next_high = Some((NEXT_HIGH, on.read(&system.fluid.next_high)?[0].into()))
            .filter(|(_, high)| *high > 0.0);
        let mut totals =
            Table { next_id: 1, columns: counts.chain(next_high).map(column).collect() };
        let walls = match &system.division {
            Some(division) => division.wall_table(on, &system.walls, &system.bodies, scale),
            None => system.walls.store.read(on, scale),
        };
        totals.set(TypedColumn::new("dt", TIME, Float, 1, |_| dt.into()));
        Ok(State::of([
            (PARTICLES, fluid),
            (WALLS, walls?),
            (BODIES, system.bodies.store.read(on, scale)?),
            (TOTALS, totals),
        ]))
    }

    /// The `COUNTS`, summed over the ranks.
    pub(super) fn counts(&self, on: &Compute) -> Result<[f64; 4]> {
        Ok(ranks::sum(on.read(&self.verlet.system.fluid.loss_counts)?[0].map(f64::from)))
    }

    /// The particles that are still in the tank, with their `density` in place of the device's strain.
    pub(super) fn read_fluid(&self, on: &Compute) -> Result<Table> {
        self.verlet.system.fluid.remove_lost(on)?;
        let mut table = self.verlet.system.fluid.store.read(on, &self.scale)?;
        let strain = table.column("strain")?;
        let at_rest = self.sph.density;
        let density = |row| at_rest * (1.0 + strain.get(row));
        table.set(TypedColumn::new("density", DENSITY, Double, table.len(), density));
        table.remove("strain");
        Ok(table)
    }
}
