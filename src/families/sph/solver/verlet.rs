//! A sub-interval of the water and its solids: the host for `cl/sph/stepping.cl` and `cl/sph/forces.cl`.

use bytemuck::Zeroable;

use super::bodies::Stage;
use super::contacts::Contacts;
use super::division::WALL_WORK;
use super::fluid_arrays::{FluidArrays, stepping_program};
use super::inlets::Inlets;
use super::structs::{TICKS_IN_LONGEST, Timer};
use super::system::System;
use super::tension::Tension;
use super::viscous_stages::ViscousStages;
use super::wall_arrays::WallArrays;
use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Value, Work};
use crate::families::sph::Sph;
use crate::geometry::Frame;
use crate::primitives::{Reduce, Role, sum_over_ranks};
use crate::solver::{Clock, Dynamics, SolverContext, Time};

/// The number of iterations that relax still water.
const RELAXATIONS: usize = 200;

/// The farthest that a particle can go in a sub-interval, short of a blow-up at twice the speed of sound.
fn most_drift(sph: &Sph, time: &Time) -> f64 {
    // An adaptive sub-interval also keeps the largest acceleration from moving anything by more than h / 32.
    time.dt.map_or((2.0 / 3.0 * sph.cfl + 1.0 / 32.0) * sph.h(), |dt| 2.0 * sph.sound_speed() * dt)
}

pub struct Verlet {
    pub system: System,
    pub longest_dt: f64,
    /// The Courant number, or 0 if the scene fixes the sub-interval.
    cfl: f32,
    is_sealed: Value<u32>,
    tension: Tension,
    viscous_stages: Option<ViscousStages>,
    inlets: Option<Inlets>,
    contacts: Option<Contacts>,
    extremes: Reduce,
    fault: Buffer<u32>,
    stepping: Program,
}

impl Verlet {
    pub fn declare(sph: &Sph, frame: Frame, context: &SolverContext, layout: &mut Layout) -> Self {
        let (tuning, longest_dt) = (context.tuning, sph.longest_dt(&context.time));
        let system = System::declare(
            sph,
            frame,
            (longest_dt, most_drift(sph, &context.time)),
            layout,
            tuning,
        );
        Self {
            tension: Tension::declare(sph, &system, layout),
            viscous_stages: ViscousStages::declare(sph, &system, longest_dt, layout),
            inlets: Inlets::of(sph, &system),
            contacts: Contacts::of(sph, frame, longest_dt),
            system,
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
        on.write(
            &self.system.timer,
            &[Timer { ticks, updates: clock.updates, dt, ..Timer::zeroed() }],
        )
    }

    /// Takes water and walls that have just been loaded to their ranks.
    pub fn distribute(&mut self, on: &Compute, sph: &Sph) -> Result<()> {
        let System { fluid, walls, bodies, division: Some(division), .. } = &self.system else {
            return Ok(());
        };
        let places = || Ok(fluid.position_id.clone());
        division.exchange.distribute(on, &fluid.store, places, &fluid.sorted_midway.cast())?;
        fluid.fit();
        division.earlier_buffers.trim(on)?;
        division.distribute_loaded_walls(on, walls, bodies)?;
        self.place_walls(on, sph)
    }

    /// This rank's work in a sub-interval, in units of one fluid particle's.
    pub fn work(&self, on: &Compute) -> Result<f64> {
        let walls = self.system.walls.store.capacity() as f64;
        Ok(self.system.fluid.store.live(on)? as f64 + WALL_WORK * walls)
    }

    /// Gives the ranks other regions if their work has become uneven.
    pub fn rebalance(&mut self, on: &Compute, sph: &Sph) -> Result<()> {
        let System { fluid, walls, bodies, division: Some(division), .. } = &self.system else {
            return Ok(());
        };
        let FluidArrays { store, position_id, sorted_midway: spare, .. } = fluid;
        let work = store.live(on)? as f64;
        if !division.exchange.is_uneven(on, store, work)? {
            return Ok(());
        }
        division.exchange.divide(on, store, position_id, work)?;
        division.exchange.settle(on, store, position_id, &spare.cast())?;
        division.redistribute_walls(on, walls, bodies)?;
        self.place_walls(on, sph)
    }

    /// Puts the walls where they are at the timer's time, after the state has been replaced.
    pub fn place_walls(&mut self, on: &Compute, sph: &Sph) -> Result<()> {
        self.system.fit_to_region(on, sph)?;
        let ranges = self.system.walls.find_ranges(on, &self.system.bodies)?;
        let system = &mut self.system;
        if let Some(fixed_particles) =
            system.division.as_mut().and_then(|it| it.exchange.fixed_particles.as_mut())
        {
            let moving = (0..).zip(&ranges).filter(|&(tag, _)| !system.bodies.is_fixed(tag));
            fixed_particles.first_replicated =
                moving.map(|(_, range)| range[0] as usize).min().unwrap_or(usize::MAX);
        }
        let first_of_inlets =
            ranges[sph.inlet_tag(0) as usize..].iter().map(|range| range[0]).min();
        self.inlets
            .iter_mut()
            .zip(first_of_inlets)
            .for_each(|(inlets, first)| inlets.first = first);
        if let Some((division, first)) = system.division.as_mut().zip(first_of_inlets) {
            // Each of the inlets' particles can give one more in a sub-interval.
            division.exchange.halo.headroom = (system.walls.count().0 - first) as usize;
            system.fluid.store.resize(
                on.read(&system.fluid.present)?[0].live as usize + division.exchange.halo.headroom,
            );
        }
        self.contacts.iter_mut().for_each(Contacts::check_next_interval);
        system.bodies.drift(on, system.water_and_timer(), false)?;
        system.walls.sort(on, system.water_and_timer(), &system.bodies, 0.0, true)
    }

    /// Takes one sub-interval, which the device chooses and which ends by `end`.
    pub fn step(&mut self, on: &Compute, end: f64) -> Result<()> {
        self.tick(on, end)?;
        let Self { system, stepping, contacts, inlets, .. } = self;
        let FluidArrays { present, position_id, velocity_strain, rates, sorted, .. } =
            &system.fluid;
        if let Some(contacts) = contacts {
            contacts.resolve(on, &system.bodies, || Ok(system.read_timer(on)?.dt.into()))?;
        }
        system.bodies.drift(on, system.water_and_timer(), true)?;
        inlets.iter().try_for_each(|inlets| inlets.drift(on, system))?;
        on.launch(
            stepping,
            "sph_drift",
            system.fluid.each_particle(),
            &[
                &sorted.grid.cells,
                &system.water,
                &system.timer,
                present,
                position_id,
                velocity_strain,
                rates,
            ],
        )?;
        self.kick(on, || {
            self.inlets.iter().try_for_each(|inlets| inlets.exchange(on, &self.system))
        })
    }

    /// Has the device choose the next sub-interval and advance its clock.
    fn tick(&self, on: &Compute, end: f64) -> Result<()> {
        let Self { system, extremes, stepping, .. } = self;
        let FluidArrays { store, position_id, velocity_strain, rates, .. } = &system.fluid;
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
        let (partials, chunks) = match system.division {
            Some(_) => (extremes.all_reduce::<4>(on)?, Value(1)),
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
                &system.water,
                longest,
                &Value(self.cfl),
                end,
                &system.timer,
            ],
        )
    }

    /// Finds the forces where the particles and the bodies now are, and completes their velocities.
    /// `admit` adds any new particles.
    pub fn kick(&self, on: &Compute, admit: impl FnOnce() -> Result<()>) -> Result<()> {
        let system = &self.system;
        self.find_boundary_forces(on, false)?;
        let Some(division) = &system.division else {
            return self.kick_bodies(on, Stage::Wholly).and_then(|()| admit());
        };
        admit()?;
        division.run(on, &system.fluid, || {
            self.sum_forces(on, false, Role::Interior)?;
            self.kick_bodies(on, Stage::OnlySum)
        })?;
        if system.bodies.any_is_driven_by_water() {
            sum_over_ranks(on, &system.bodies.totals.cast())?;
        }
        self.kick_bodies(on, Stage::OnlyKick)
    }

    fn kick_bodies(&self, on: &Compute, stage: Stage) -> Result<()> {
        let system = &self.system;
        if !system.bodies.any_is_driven_by_water() {
            return Ok(());
        } else if !matches!(stage, Stage::OnlyKick) {
            system.find_loads(on, &system.fluid.stopped, false)?;
        }
        let WallArrays { ranges, places, at_rest, force_inertia, impulse, .. } = &system.walls;
        system.bodies.kick(
            on,
            system.water_and_timer(),
            [ranges, places, at_rest, force_inertia, impulse],
            stage,
            &self.fault,
        )
    }

    /// Finds the forces on the water, and changes nothing else.
    pub fn find_rates(&self, on: &Compute) -> Result<()> {
        let timer = self.system.read_timer(on)?;
        on.write(&self.system.timer, &[Timer { dt: 0.0, ..timer }])?;
        self.find_rates_then(on, || Ok(()))?;
        on.write(&self.system.timer, &[timer])
    }

    /// Moves water that is at rest at time 0 towards equilibrium. Its pressure is held to that under a surface at
    /// `level`, plus `background`, which is a pressure divided by the density.
    pub fn relax(&self, on: &Compute, level: f32, background: f32) -> Result<()> {
        let FluidArrays { present, position_id, velocity_strain, rates, sorted, .. } =
            &self.system.fluid;
        let arguments: [&dyn Arg; 8] = [
            &sorted.grid.cells,
            &self.system.water,
            &Value(level),
            &Value(background),
            present,
            position_id,
            velocity_strain,
            rates,
        ];
        let relax = || {
            on.launch(&self.stepping, "sph_relax", self.system.fluid.each_particle(), &arguments)
        };
        (0..RELAXATIONS).try_for_each(|_| self.find_rates_then(on, relax))
    }

    /// Finds the rates without advancing time, and calls `then` before the ranks exchange particles. `then` may move a
    /// particle by no more than shifting would.
    fn find_rates_then(&self, on: &Compute, then: impl FnOnce() -> Result<()>) -> Result<()> {
        self.find_boundary_forces(on, true)?;
        let Some(division) = &self.system.division else { return then() };
        self.sum_forces(on, true, Role::Interior).and_then(|()| then())?;
        division.run(on, &self.system.fluid, || Ok(()))
    }

    /// Finds the forces on this rank's boundary particles. In a run with one rank, that is all of them.
    fn find_boundary_forces(&self, on: &Compute, only_rates: bool) -> Result<()> {
        let system = &self.system;
        system.sort(on, 0.5)?;
        system.division.iter().try_for_each(|it| it.reorder_ids(on, &system.fluid))?;
        self.tension.find(on, system)?;
        system.find_wall_viscosity(on)?;
        self.sum_forces(on, only_rates, Role::Boundary)?;
        self.viscous_stages.iter().try_for_each(|viscous_stages| viscous_stages.kick(on, system))
    }

    fn sum_forces(&self, on: &Compute, only_rates: bool, pass: Role) -> Result<()> {
        let (system, fluid) = (&self.system, &self.system.fluid);
        system.launch(
            on,
            (&system.forces, "sph_forces"),
            system.each_cluster(),
            &[
                &fluid.sorted_midway,
                &fluid.sorted_id,
                &self.tension.capillary_pressure,
                &system.wall_viscosity,
                &fluid.position_id,
                &fluid.velocity_strain,
                &fluid.rates,
                &fluid.stopped,
                &Value(u32::from(only_rates)),
                &self.fault,
                &system.roles,
                &Value(pass as u32),
            ],
        )
    }
}
