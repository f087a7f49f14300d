//! A sub-interval of the water and its solids: the host for `cl/sph/stepping.cl` and `cl/sph/forces.cl`.

use bytemuck::Zeroable;

use super::arrays::{FluidArrays, WallArrays, stepping_program};
use super::bodies::Stage;
use super::contacts::Contacts;
use super::division::WALL_WORK;
use super::neighbourhood::Neighbourhood;
use super::structs::{TICKS_IN_LONGEST, Timer};
use super::terms::{Inlets, Tension, Thickness};
use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Value, Work};
use crate::families::sph::Sph;
use crate::geometry::Frame;
use crate::primitives::{Reduce, Role, sum_over_ranks};
use crate::solver::{Clock, Dynamics, SolverContext, Time};

/// How many small moves ease still water into place.
const RELAXATIONS: usize = 200;

/// The farthest that a particle can go in a sub-interval, short of a blow-up at twice the speed of sound.
fn most_drift(sph: &Sph, time: &Time) -> f64 {
    // One that adapts also keeps the largest acceleration from moving anything by more than h / 32.
    time.dt.map_or((2.0 / 3.0 * sph.cfl + 1.0 / 32.0) * sph.h(), |dt| 2.0 * sph.sound_speed() * dt)
}

pub struct Verlet {
    pub all: Neighbourhood,
    pub longest_dt: f64,
    /// 0 where the sub-interval is fixed.
    cfl: f32,
    is_sealed: Value<u32>,
    tension: Tension,
    thickness: Option<Thickness>,
    inlets: Option<Inlets>,
    contacts: Option<Contacts>,
    extremes: Reduce,
    fault: Buffer<u32>,
    stepping: Program,
}

impl Verlet {
    pub fn declare(sph: &Sph, frame: Frame, context: &SolverContext, layout: &mut Layout) -> Self {
        let (tuning, longest_dt) = (context.tuning, sph.longest_dt(&context.time));
        let all = Neighbourhood::declare(
            sph,
            frame,
            (longest_dt, most_drift(sph, &context.time)),
            layout,
            tuning,
        );
        Self {
            tension: Tension::declare(sph, &all, layout),
            thickness: Thickness::declare(sph, &all, longest_dt, layout),
            inlets: Inlets::of(sph, &all),
            contacts: Contacts::of(sph, frame, longest_dt),
            all,
            longest_dt,
            cfl: if context.time.dt.is_some() { 0.0 } else { sph.cfl as f32 },
            extremes: Reduce::declare(layout, tuning, sph.summary.fluid, 1, 3),
            is_sealed: Value(sph.is_sealed().into()),
            fault: context.fault.clone(),
            stepping: stepping_program(),
        }
    }

    pub fn ticks_at(&self, time: f64) -> u64 {
        (time / self.longest_dt * TICKS_IN_LONGEST).round() as u64
    }

    pub fn time_at(&self, ticks: u64) -> f64 {
        ticks as f64 / TICKS_IN_LONGEST * self.longest_dt
    }

    /// Puts the device at `clock`, after a sub-interval of `dt`.
    pub fn set_clock(&self, on: &Compute, clock: Clock, dt: f32) -> Result<()> {
        let ticks = self.ticks_at(clock.time);
        on.write(&self.all.timer, &[Timer { ticks, updates: clock.updates, dt, ..Timer::zeroed() }])
    }

    /// Takes water and walls that have just been loaded to their ranks.
    pub fn distribute(&mut self, on: &Compute, sph: &Sph) -> Result<()> {
        let Neighbourhood { fluid, walls, bodies, division: Some(division), .. } = &self.all else {
            return Ok(());
        };
        let places = || Ok(fluid.position_id.clone());
        division.exchange.distribute(on, &fluid.store, places, &fluid.sorted_midway.cast())?;
        fluid.fit();
        division.arrays.trim(on)?;
        division.take_walls(on, walls, bodies)?;
        self.place_walls(on, sph)
    }

    /// A count of what this rank does in a sub-interval.
    pub fn work(&self, on: &Compute) -> Result<f64> {
        let walls = self.all.walls.store.capacity() as f64;
        Ok(self.all.fluid.store.live(on)? as f64 + WALL_WORK * walls)
    }

    /// Gives the ranks other regions if their work has become uneven.
    pub fn rebalance(&mut self, on: &Compute, sph: &Sph) -> Result<()> {
        let Neighbourhood { fluid, walls, bodies, division: Some(division), .. } = &self.all else {
            return Ok(());
        };
        let FluidArrays { store, position_id, sorted_midway: spare, .. } = fluid;
        let work = store.live(on)? as f64;
        if !division.exchange.is_uneven(on, store, work)? {
            return Ok(());
        }
        division.exchange.divide(on, store, position_id, work)?;
        division.exchange.settle(on, store, position_id, &spare.cast())?;
        division.deal_walls(on, walls, bodies)?;
        self.place_walls(on, sph)
    }

    /// Puts the walls where they are at the timer's time, after the state has been replaced.
    pub fn place_walls(&mut self, on: &Compute, sph: &Sph) -> Result<()> {
        self.all.fit_to_region(on, sph)?;
        let ranges = self.all.walls.find_ranges(on, &self.all.bodies)?;
        let all = &mut self.all;
        if let Some(fixtures) = all.division.as_mut().and_then(|it| it.exchange.fixtures.as_mut()) {
            let moving = (0..).zip(&ranges).filter(|&(tag, _)| !all.bodies.is_fixed(tag));
            fixtures.first_shared =
                moving.map(|(_, range)| range[0] as usize).min().unwrap_or(usize::MAX);
        }
        let first_of_inlets =
            ranges[sph.inlet_tag(0) as usize..].iter().map(|range| range[0]).min();
        self.inlets
            .iter_mut()
            .zip(first_of_inlets)
            .for_each(|(inlets, first)| inlets.first = first);
        if let Some((division, first)) = all.division.as_mut().zip(first_of_inlets) {
            // Each of the inlets' particles can give one more in a sub-interval.
            division.exchange.halo.headroom = (all.walls.count().0 - first) as usize;
            all.fluid.store.resize(
                on.read(&all.fluid.present)?[0].live as usize + division.exchange.halo.headroom,
            );
        }
        self.contacts.iter_mut().for_each(Contacts::forget);
        all.bodies.drift(on, all.conditions(), false)?;
        all.walls.sort(on, all.conditions(), &all.bodies, 0.0, true)
    }

    /// Takes one sub-interval, which the device chooses and which ends by `end`.
    pub fn step(&mut self, on: &Compute, end: f64) -> Result<()> {
        self.tick(on, end)?;
        let Self { all, stepping, contacts, inlets, .. } = self;
        let FluidArrays { present, position_id, velocity_strain, rates, sorted, .. } = &all.fluid;
        if let Some(contacts) = contacts {
            contacts.resolve(on, &all.bodies, || Ok(all.read_timer(on)?.dt.into()))?;
        }
        all.bodies.drift(on, all.conditions(), true)?;
        inlets.iter().try_for_each(|inlets| inlets.drift(on, all))?;
        on.launch(
            stepping,
            "sph_drift",
            all.fluid.each_particle(),
            &[
                &sorted.grid.cells,
                &all.water,
                &all.timer,
                present,
                position_id,
                velocity_strain,
                rates,
            ],
        )?;
        self.kick(on, || self.inlets.iter().try_for_each(|inlets| inlets.exchange(on, &self.all)))
    }

    fn tick(&self, on: &Compute, end: f64) -> Result<()> {
        let Self { all, extremes, stepping, .. } = self;
        let FluidArrays { store, position_id, velocity_strain, rates, .. } = &all.fluid;
        on.launch(
            stepping,
            "sph_extremes",
            extremes.work(),
            &[
                &store.population,
                position_id,
                velocity_strain,
                rates,
                &self.is_sealed,
                &extremes.partials,
            ],
        )?;
        let (partials, chunks) = match all.division {
            Some(_) => (extremes.share::<4>(on)?, Value(1)),
            None => (&extremes.partials, extremes.chunks()),
        };
        let (longest, end) = (&Value(self.longest_dt as f32), &Value(self.ticks_at(end)));
        on.launch(
            stepping,
            "sph_tick",
            Work::Groups(1),
            &[
                partials,
                &chunks,
                &self.is_sealed,
                &all.water,
                longest,
                &Value(self.cfl),
                end,
                &all.timer,
            ],
        )
    }

    /// Finds the forces where the particles and the bodies now are, and completes their velocities.
    /// `admit` adds any new particles.
    pub fn kick(&self, on: &Compute, admit: impl FnOnce() -> Result<()>) -> Result<()> {
        let all = &self.all;
        self.begin_forces(on, false)?;
        let Some(division) = &all.division else {
            return self.kick_bodies(on, Stage::Wholly).and_then(|()| admit());
        };
        admit()?;
        division.run(on, &all.fluid, || {
            self.sum_forces(on, false, Role::Interior)?;
            self.kick_bodies(on, Stage::OnlySum)
        })?;
        if all.bodies.are_driven() {
            sum_over_ranks(on, &all.bodies.totals.cast())?;
        }
        self.kick_bodies(on, Stage::OnlyKick)
    }

    fn kick_bodies(&self, on: &Compute, stage: Stage) -> Result<()> {
        let all = &self.all;
        if !all.bodies.are_driven() {
            return Ok(());
        } else if !matches!(stage, Stage::OnlyKick) {
            all.find_loads(on, &all.fluid.stopped, false)?;
        }
        let WallArrays { ranges, places, at_rest, force_inertia, impulse, .. } = &all.walls;
        all.bodies.kick(
            on,
            all.conditions(),
            [ranges, places, at_rest, force_inertia, impulse],
            stage,
            &self.fault,
        )
    }

    /// Finds the forces on the water, and changes nothing else.
    pub fn find_rates(&self, on: &Compute) -> Result<()> {
        let timer = self.all.read_timer(on)?;
        on.write(&self.all.timer, &[Timer { dt: 0.0, ..timer }])?;
        self.find_forces_and(on, || Ok(()))?;
        on.write(&self.all.timer, &[timer])
    }

    /// Eases water that is at rest at time 0 towards the places where it would stay so, under a surface
    /// at this `level` and a `background` pressure, which is over the density.
    pub fn relax(&self, on: &Compute, level: f32, background: f32) -> Result<()> {
        let FluidArrays { present, position_id, velocity_strain, rates, sorted, .. } =
            &self.all.fluid;
        let arguments: [&dyn Arg; 8] = [
            &sorted.grid.cells,
            &self.all.water,
            &Value(level),
            &Value(background),
            present,
            position_id,
            velocity_strain,
            rates,
        ];
        let relax =
            || on.launch(&self.stepping, "sph_relax", self.all.fluid.each_particle(), &arguments);
        (0..RELAXATIONS).try_for_each(|_| self.find_forces_and(on, relax))
    }

    /// Finds the rates while no time passes, and `then` moves the particles by no more than a shift would.
    fn find_forces_and(&self, on: &Compute, then: impl FnOnce() -> Result<()>) -> Result<()> {
        self.begin_forces(on, true)?;
        let Some(division) = &self.all.division else { return then() };
        self.sum_forces(on, true, Role::Interior).and_then(|()| then())?;
        division.run(on, &self.all.fluid, || Ok(()))
    }

    /// Finds the forces on the boundary of this rank's water, which on a rank that is alone is all of it.
    fn begin_forces(&self, on: &Compute, only_rates: bool) -> Result<()> {
        let all = &self.all;
        all.sort(on, 0.5)?;
        all.division.iter().try_for_each(|it| it.reorder_ids(on, &all.fluid))?;
        self.tension.find(on, all)?;
        all.find_wall_viscosity(on)?;
        self.sum_forces(on, only_rates, Role::Boundary)?;
        self.thickness.iter().try_for_each(|thickness| thickness.kick(on, all))
    }

    fn sum_forces(&self, on: &Compute, only_rates: bool, pass: Role) -> Result<()> {
        let (all, fluid) = (&self.all, &self.all.fluid);
        all.launch(
            on,
            (&all.forces, "sph_forces"),
            all.each_cluster(),
            &[
                &fluid.sorted_midway,
                &fluid.sorted_id,
                &self.tension.capillary_pressure,
                &all.wall_viscosity,
                &fluid.position_id,
                &fluid.velocity_strain,
                &fluid.rates,
                &fluid.stopped,
                &Value(u32::from(only_rates)),
                &self.fault,
                &all.roles,
                &Value(pass as u32),
            ],
        )
    }
}
