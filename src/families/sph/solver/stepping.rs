//! Starting, advancing, saving and loading the water.

use std::ops::Range;

use super::SphSolver;
use super::state::WALLS;
use super::structs::Timer;
use crate::compute::Compute;
use crate::families::sph::setup::filling;
use crate::particles::{PARTICLES, State};
use crate::solver::{Clock, Solver, Stride, tidy};
use crate::{Error, Result, ranks};

/// The number of sub-intervals between checks of the ranks' load balance.
const BALANCING_PERIOD: u64 = 64;

impl Solver for SphSolver {
    fn exact_version(&self) -> u32 {
        3
    }

    fn share_of(&self, table: &str, rows: usize) -> Option<Range<usize>> {
        [PARTICLES, WALLS].contains(&table).then(|| ranks::share(rows))
    }

    fn prepare(&mut self, on: &Compute) -> Result<()> {
        self.verlet.system.bodies.prepare(on)?;
        self.gauges.prepare(on)
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        let mut fluid = filling::fluid(&self.sph, ranks::share(self.sph.summary.at_start));
        if let Some(level) = self.sph.placed.relaxation_level {
            self.relax(on, &mut fluid, level)?;
        }
        self.load(on, self.initial_state(&fluid), Clock::default())
    }

    fn state(&self, on: &Compute) -> Result<State> {
        self.read_state(on)
    }

    fn load(&mut self, on: &Compute, state: State, clock: Clock) -> Result<()> {
        let has_rates = state.table(PARTICLES)?.find("ax").is_some();
        self.write_state(on, state, clock)?;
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
        let (verlet, timer) = (&self.verlet, self.verlet.system.read_timer(on)?);
        if (verlet.time_at(timer.ticks) - clock.time).abs() > 1e-13 * clock.time + verlet.time_at(1)
        {
            on.write(
                &verlet.system.timer,
                &[Timer { ticks: verlet.ticks_at(clock.time), ..timer }],
            )?;
        }
        self.verlet.place_walls(on, &self.sph)
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        // Only the device knows how long these sub-intervals will be. Submit as many as would reach the pause if each
        // were the longest, and the caller asks again if they fall short.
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
        let Timer { ticks, updates, .. } = self.verlet.system.read_timer(on)?;
        clock.updates = updates;
        let is_at_end = ticks == self.verlet.ticks_at(self.end);
        clock.time = if is_at_end { self.end } else { tidy(self.verlet.time_at(ticks)) };
        let (store, capacity) = (&self.verlet.system.fluid.store, self.sph.summary.fluid);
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
