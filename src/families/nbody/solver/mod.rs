//! Gravity on a device: the bodies, the forces on them, and an integrator.

mod diagnostics;
mod migration;

pub use diagnostics::bulk_energy;

use std::any::Any;

use rayon::prelude::*;

use super::device::{ACCELERATION_COLUMNS, BodyArrays, Event, FIELD_COLUMNS, Real, events};
use super::forces::FieldPart;
use super::integrators::{self, Integrator};
use super::painting::{Painting, motion};
use super::reference;
use super::system::{Parameters, System};
use super::table::{Collisions, Nbody};
use crate::compute::{Compute, Layout};
use crate::particles::units::POTENTIAL;
use crate::particles::{PARTICLES, Scale, State, Table, TypedColumn};
use crate::primitives::ParticleStore;
use crate::solver::{
    Canvas, Clock, Dynamics, Interactive, Measures, Motion, Observables, Reporting, Solver,
    SolverContext, Stir, Stride, has_reached, measures,
};
use crate::{Column, Error, Particles, Result, ranks};
use diagnostics::{Diagnostics, in_expanding_box};

/// The portable state's tables of the tree's calibration, of the expansion, and of the events so far.
const GRAVITY: &str = "gravity";
const EXPANSION: &str = "expansion";
const EVENTS: &str = "events";

pub struct NbodySolver<R> {
    nbody: Nbody,
    context: SolverContext,
    system: System<R>,
    integrator: Box<dyn Integrator<R>>,
    painting: Painting,
    diagnostics: Diagnostics,
    clock: Clock,
    events: Vec<Event>,
    /// When the last stride began, if its events have yet to be read.
    unread_since: Option<f64>,
    /// This rank's work in the last sub-interval, by which the ranks are balanced.
    work: f64,
}

impl<R: Real> NbodySolver<R> {
    pub fn declare(nbody: &Nbody, context: &SolverContext, layout: &mut Layout) -> Self {
        let mut bodies = BodyArrays::declare(nbody, &context.time, context.tuning, layout);
        let integrator = integrators::declare(nbody, context, &mut bodies, layout);
        let system = System::declare(nbody, bodies, context, layout);
        Self {
            nbody: nbody.clone(),
            context: context.clone(),
            integrator,
            painting: Painting::declare(nbody, &system.bodies, layout),
            diagnostics: Diagnostics::declare(layout, context.tuning, &system),
            system,
            clock: Clock::default(),
            events: Vec::new(),
            unread_since: None,
            work: 0.0,
        }
    }

    /// The time since the start, which is negative in a run that goes backwards.
    fn passed(&self) -> f64 {
        self.context.time.signed(self.clock.time)
    }

    fn set_time(&mut self, clock: Clock) {
        (self.clock, self.system.bodies.time) =
            (clock, self.system.bodies.time_at(&clock, clock.time));
    }

    /// The device's units, with its origin where it has moved to by now.
    fn scale(&self) -> Scale {
        self.system.bodies.scale.after(self.passed())
    }

    /// Refuses bodies that the kernels would misread, and puts those with mass before the tracers.
    fn sources_first(&mut self, table: Table) -> Result<Table> {
        let (mass, group) = (table.column("mass")?, table.column("group")?);
        let (rows, groups) = (|| (0..table.len()).into_par_iter(), self.nbody.bodies.len() as f64);
        let least = if self.nbody.has_events() { -1.0 } else { 0.0 };
        if !rows()
            .map(|row| group.get(row))
            .all(|it| it.fract() == 0.0 && (least..groups).contains(&it))
        {
            return Err(Error::input(format!(
                "a body's `group` must be a whole number below {groups}"
            )));
        }
        let bodies = &mut self.system.bodies;
        if ranks::is_divided() && self.system.forces.is_direct {
            bodies.tracers = rows().filter(|&row| mass.get(row) == 0.0).count();
        }
        if rows().skip(table.len().saturating_sub(bodies.tracers)).all(|row| mass.get(row) == 0.0) {
            return Ok(table);
        }
        let mut order: Vec<_> = (0..table.len() as u32).collect();
        order.par_sort_by_key(|&row| mass.get(row as usize) == 0.0);
        Ok(table.select(&order))
    }

    fn read(&self, on: &Compute) -> Result<Table> {
        self.system.bodies.store.read(on, &self.scale())
    }

    /// The stores that it has besides the bodies', with the names of their tables.
    fn other_stores(&self) -> impl Iterator<Item = (&'static str, &ParticleStore)> {
        let stores = [
            (GRAVITY, self.system.forces.carried_state()),
            (EXPANSION, self.integrator.expansion_record()),
        ];
        stores.into_iter().filter_map(|(name, store)| Some((name, store?)))
    }

    /// The events of the last stride, with the time that had passed at each.
    fn unread_events(&mut self, on: &Compute) -> Result<Vec<Event>> {
        let (System { environment, bodies, .. }, dt) = (&self.system, self.context.time.fixed_dt());
        self.unread_since
            .take()
            .map_or(Ok(Vec::new()), |start| environment.log.drain(on, bodies, [start, dt]))
    }

    fn record(&mut self, events: impl IntoIterator<Item = Event>) {
        for mut event in events {
            event.time = self.clock.epoch + self.context.time.signed(event.time);
            self.events.push(event);
        }
    }

    fn submit(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        self.unread_since = self.nbody.has_events().then_some(clock.time);
        self.integrator.advance(on, &mut self.system, clock, stride)?;
        self.set_time(*clock);
        Ok(())
    }

    /// Takes one sub-interval, and then moves the bodies that have left this rank's region.
    fn advance_and_migrate(
        &mut self,
        on: &Compute,
        clock: &mut Clock,
        stride: Stride,
    ) -> Result<()> {
        self.system.forces.take_work(&self.system.bodies);
        self.submit(on, clock, Stride { count: 1, ..stride })?;
        self.work = self.system.forces.take_work(&self.system.bodies);
        let lead = if self.nbody.has_block_leapfrog() { 0.0 } else { self.context.time.fixed_dt() };
        self.system.migrate(on, self.system.bodies.duration(lead), clock.intervals, self.work)
    }

    /// Takes a stride and, if two bodies touch in it, takes it again only as far as that.
    fn advance_until_contact(
        &mut self,
        on: &Compute,
        clock: &mut Clock,
        stride: Stride,
    ) -> Result<()> {
        let (state, before) = (self.state(on)?, *clock);
        self.submit(on, clock, stride)?;
        let events = self.unread_events(on)?;
        let Some(stop) = events.iter().copied().find(Event::is_stop) else {
            self.record(events);
            return Ok(());
        };
        *clock = before;
        on.write(&self.context.fault, &[0])?;
        self.load(on, state, before)?;
        self.system.environment.log.clear(on, true)?;
        while !has_reached(clock.time, stop.time) {
            self.submit(
                on,
                clock,
                Stride { count: stride.count, pause: stop.time, end: stop.time },
            )?;
            self.settle(on, clock)?;
        }
        self.record([stop]);
        clock.is_stopped = true;
        self.system.environment.log.clear(on, false)
    }
}

impl<R: Real> Solver for NbodySolver<R> {
    fn exact_version(&self) -> u32 {
        1
    }

    /// Only the shared Hermite step has a clock of its own, with more digits than the portable one. A box's unit
    /// of length is no power of two, so converting rounds a double. Ranks must also get back their regions.
    fn has_exact_state(&self) -> bool {
        let is_rounded = R::IS_DOUBLE && self.nbody.side().is_some();
        !(self.nbody.has_shared_hermite_step() || is_rounded || ranks::is_divided())
    }

    fn compile(&mut self, on: &Compute, _warnings: &mut Vec<String>) -> Result<()> {
        self.system
            .extra_program()
            .filter(|_| self.nbody.force.is_some())
            .map_or(Ok(()), |it| on.check(&it))
    }

    fn prepare(&mut self, on: &Compute) -> Result<()> {
        let System { bodies, forces, environment, .. } = &self.system;
        environment.prepare(on, [Parameters::of(&self.nbody, &bodies.scale)].iter())?;
        self.painting.prepare(on).and_then(|()| forces.prepare(on))
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        let bodies = self.nbody.initial_table(self.context.seed);
        self.load(on, State::of([(PARTICLES, bodies)]), Clock::starting_at(self.nbody.start_time()))
    }

    fn state(&self, on: &Compute) -> Result<State> {
        let mut bodies = self.read(on)?;
        if self.system.forces.is_direct {
            bodies.remove("potential");
        }
        if !self.integrator.keeps_field() {
            ACCELERATION_COLUMNS.into_iter().for_each(|name| bodies.remove(name));
        }
        let others =
            self.other_stores().map(|(name, store)| Ok((name, store.read(on, &self.scale())?)));
        let others = others.collect::<Result<Vec<_>>>()?;
        let events = self.nbody.has_events().then(|| (EVENTS, events::to_table(&self.events)));
        Ok(State::of([(PARTICLES, bodies)].into_iter().chain(others).chain(events)))
    }

    fn load(&mut self, on: &Compute, mut state: State, clock: Clock) -> Result<()> {
        let mut table =
            self.sources_first(std::mem::take(state.table_mut(PARTICLES)?).with_wide_ids())?;
        let lacks_potential = table.find("ax").is_some() && table.find("potential").is_none();
        if lacks_potential {
            table.set(TypedColumn::real("potential", POTENTIAL, table.len(), |_| 0.0));
        }
        self.events = state.table(EVENTS).map_or(Ok(Vec::new()), events::from_table)?;
        let is_primary = |&id: &u32| id as usize == self.nbody.statistics.primary;
        self.system.bodies.primary = table.ids().iter().position(is_primary).unwrap_or(0);
        self.set_time(clock);
        let System { bodies, forces, .. } = &self.system;
        bodies.store.write_share(on, &table, &self.scale())?;
        bodies.set_softenings(on, &self.nbody)?;
        self.system.distribute(on)?;
        self.other_stores().try_for_each(|(name, store)| match state.table(name) {
            Ok(table) => store.write(on, table, &self.scale()),
            Err(_) => store.fill_up(on),
        })?;
        self.integrator.set_clock(on, &self.system, clock)?;
        if self.integrator.keeps_field() && !bodies.store.has_every_field_in(&table) {
            self.refresh_rates(on)
        } else if lacks_potential && !forces.is_direct {
            forces.apply(on, bodies, FieldPart::Potential)
        } else {
            Ok(())
        }
    }

    fn continue_from(&mut self, on: &Compute, former: &mut dyn Solver) -> Result<()> {
        if let Some(former) = (former as &mut dyn Any).downcast_mut::<Self>() {
            self.events = std::mem::take(&mut former.events);
            self.system.bodies.primary = former.system.bodies.primary;
        }
        self.system.bodies.set_softenings(on, &self.nbody)
    }

    fn refresh_rates(&mut self, on: &Compute) -> Result<()> {
        self.integrator.refresh_rates(on, &self.system)
    }

    fn resume(&mut self, on: &Compute, clock: Clock) -> Result<()> {
        self.set_time(clock);
        let System { bodies, forces, .. } = &mut self.system;
        bodies.exchange.iter().try_for_each(|exchange| exchange.resume(on).map(drop))?;
        if ranks::is_divided() && forces.is_direct {
            bodies.tracers =
                on.read(&bodies.position_mass)?.iter().filter(|body| body[3].into() == 0.0).count();
        }
        Ok(())
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        match self.nbody.collisions {
            _ if clock.is_stopped => Ok(()),
            Some(Collisions::Stop) => self.advance_until_contact(on, clock, stride),
            _ if ranks::is_divided() => self.advance_and_migrate(on, clock, stride),
            _ => self.submit(on, clock, stride),
        }
    }

    fn prefers_long_strides(&self) -> bool {
        self.integrator.prefers_long_strides() && !self.nbody.bounces()
    }

    fn settle(&mut self, on: &Compute, clock: &mut Clock) -> Result<()> {
        self.integrator.settle(on, &self.system, clock)?;
        let events = self.unread_events(on)?;
        self.record(events);
        self.set_time(*clock);
        Ok(())
    }
}

impl<R: Real> Observables for NbodySolver<R> {
    fn particles(&self, on: &Compute) -> Result<Particles> {
        if !self.integrator.keeps_field() {
            self.system.accelerate(on, 0.0)?;
        }
        self.system.forces.find_potentials(on, &self.system.bodies)?;
        let mut bodies = self.nbody.particles_in(self.read(on)?, &FIELD_COLUMNS)?;
        let elements = self.nbody.elements_of(&bodies);
        bodies.columns.extend(elements);
        Ok(bodies)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        self.system.forces.find_potentials(on, &self.system.bodies)?;
        let mut all = self.diagnostics.measures(on, &self.nbody, &self.system, self.passed())?;
        if let Some(record) = self.integrator.expansion_record() {
            let integral = record.read(on, &self.scale())?.column("integral")?.get(0);
            in_expanding_box(&mut all, self.clock.simulated_time(&self.context.time), integral);
        }
        if self.nbody.has_events() {
            let left = self.system.bodies.len()
                - self.events.iter().filter(|it| it.removes_a_body()).count();
            let removed = self.events.iter().fold(0.0, |sum, event| sum + event.energy);
            all.extend(measures([("bodies", left as f64), ("energy_removed", removed)]));
        }
        Ok(all)
    }

    fn events(&self) -> Option<Vec<Column>> {
        self.nbody.has_events().then(|| events::columns(&self.events))
    }

    fn work(&self, _on: &Compute) -> Result<f64> {
        Ok(self.work)
    }

    fn interactions(&self) -> Option<f64> {
        let System { bodies, forces, .. } = &self.system;
        (forces.is_direct && self.integrator.keeps_field() && !self.nbody.has_block_leapfrog())
            .then_some(bodies.total_count as f64 * bodies.total_sources as f64)
    }

    fn force_errors(&self, on: &Compute) -> Result<Option<Vec<f64>>> {
        let errors = || Ok(reference::sampled_errors(&self.nbody, &self.particles(on)?));
        (!self.system.forces.is_direct).then(errors).transpose()
    }
}

impl<R: Real> Interactive for NbodySolver<R> {
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        if self.system.bodies.split.is_some() {
            self.system.forces.find_potentials(on, &self.system.bodies)?;
        }
        self.painting.paint(on, canvas, &self.system.bodies, self.scale())
    }

    fn motion(&self) -> Motion {
        motion(&self.system.bodies, self.scale())
    }

    /// An integrator with coordinates of its own must take up the new velocities.
    fn stir(&self, on: &Compute, stir: &Stir) -> Result<()> {
        self.motion().stir(on, stir)?;
        if self.integrator.keeps_field() {
            Ok(())
        } else {
            self.integrator.refresh_rates(on, &self.system)
        }
    }
}
