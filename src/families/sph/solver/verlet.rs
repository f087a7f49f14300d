//! A sub-interval of the water and its solids: the host for `cl/sph/stepping.cl` and `cl/sph/forces.cl`.

use bytemuck::Zeroable;

use super::arrays::{FluidArrays, WallArrays, stepping_program};
use super::contacts::Contacts;
use super::neighbourhood::Neighbourhood;
use super::structs::{TICKS_IN_LONGEST, Timer};
use super::terms::{Inlets, Tension, Thickness};
use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Value, Work};
use crate::families::sph::Sph;
use crate::geometry::Frame;
use crate::primitives::Reduce;
use crate::solver::{Clock, Dynamics, SolverContext};

/// How many small moves ease still water into place.
const RELAXATIONS: usize = 200;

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
        let all = Neighbourhood::declare(sph, frame, longest_dt, layout, tuning);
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

    /// Puts the walls where they are at the timer's time, after the state has been replaced.
    pub fn place_walls(&mut self, on: &Compute, sph: &Sph) -> Result<()> {
        let ranges = self.all.walls.find_ranges(on, &self.all.bodies)?;
        let all = &self.all;
        let first_of_inlets =
            ranges[sph.inlet_tag(0) as usize..].iter().map(|range| range[0]).min();
        self.inlets
            .iter_mut()
            .zip(first_of_inlets)
            .for_each(|(inlets, first)| inlets.first = first);
        self.contacts.iter_mut().for_each(Contacts::forget);
        all.bodies.drift(on, all.conditions(), false)?;
        all.walls.sort(on, all.conditions(), &all.bodies, 0.0, true)
    }

    /// Takes one sub-interval, which the device chooses and which ends by `end`.
    pub fn step(&mut self, on: &Compute, end: f64) -> Result<()> {
        self.tick(on, end)?;
        let Self { all, stepping, contacts, inlets, .. } = self;
        let FluidArrays { store, position_id, velocity_strain, rates, sorted, .. } = &all.fluid;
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
                &store.population,
                position_id,
                velocity_strain,
                rates,
            ],
        )?;
        self.kick(on)?;
        self.inlets.iter().try_for_each(|inlets| inlets.exchange(on, &self.all))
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
        let (longest, end) = (&Value(self.longest_dt as f32), &Value(self.ticks_at(end)));
        on.launch(
            stepping,
            "sph_tick",
            Work::Groups(1),
            &[
                &extremes.partials,
                &extremes.chunks(),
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
    pub fn kick(&self, on: &Compute) -> Result<()> {
        let all = &self.all;
        self.sum_forces(on, false)?;
        if !all.bodies.are_driven() {
            return Ok(());
        }
        all.find_loads(on, &all.fluid.stopped, false)?;
        let WallArrays { ranges, places, at_rest, force_inertia, impulse, .. } = &all.walls;
        all.bodies.kick(
            on,
            all.conditions(),
            [ranges, places, at_rest, force_inertia, impulse],
            &self.fault,
        )
    }

    /// Finds the forces on the water, and changes nothing else.
    pub fn find_rates(&self, on: &Compute) -> Result<()> {
        let timer = self.all.read_timer(on)?;
        on.write(&self.all.timer, &[Timer { dt: 0.0, ..timer }])?;
        self.sum_forces(on, true)?;
        on.write(&self.all.timer, &[timer])
    }

    /// Eases water that is at rest at time 0 towards the places where it would stay so, under a surface
    /// at this `level` and a `background` pressure, which is over the density.
    pub fn relax(&self, on: &Compute, level: f32, background: f32) -> Result<()> {
        let FluidArrays { store, position_id, velocity_strain, rates, sorted, .. } =
            &self.all.fluid;
        let arguments: [&dyn Arg; 8] = [
            &sorted.grid.cells,
            &self.all.water,
            &Value(level),
            &Value(background),
            &store.population,
            position_id,
            velocity_strain,
            rates,
        ];
        (0..RELAXATIONS).try_for_each(|_| {
            self.sum_forces(on, true)?;
            on.launch(&self.stepping, "sph_relax", self.all.fluid.each_particle(), &arguments)
        })
    }

    fn sum_forces(&self, on: &Compute, only_rates: bool) -> Result<()> {
        let (all, fluid) = (&self.all, &self.all.fluid);
        all.sort(on, 0.5)?;
        self.tension.find(on, all)?;
        all.find_wall_viscosity(on)?;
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
            ],
        )?;
        self.thickness.iter().try_for_each(|thickness| thickness.kick(on, all))
    }
}
