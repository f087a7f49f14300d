//! Replacing, adding and removing a simulation's particles.

use std::collections::HashSet;
use std::ops::Range;

use super::stepping::Simulation;
use crate::geometry::Domain;
use crate::particles::SOURCE_ID;
use crate::particles::{
    MAX_PARTICLES, PARTICLES, POSITION, Scalar, State, Table, TypedColumn, VELOCITY, residual_of,
};
use crate::solver::Clock;
use crate::{Error, ErrorKind, Particles, Result};

impl Simulation {
    /// Replaces the particles with changed copies of those that [`particles`](Self::particles) gives.
    ///
    /// Positions, velocities and the columns that are part of the state, such as `density` or a custom
    /// scene's buffers, are taken. Columns that follow from those, such as `ax`, `pressure` and `age`,
    /// are found again. The ids must stay as they are, and so must the masses of any but N-body
    /// scenes. The time step and other choices that were made for the scene's own particles are kept.
    ///
    /// If it fails, the simulation is as it was.
    pub fn set_particles(&mut self, particles: &Particles) -> Result<()> {
        let present = self.particles()?;
        if *particles == present {
            return Ok(());
        }
        let refuse = |why| Error::input(format!("cannot set the particles: {why}"));
        if (&particles.id, &particles.source_id) != (&present.id, &present.source_id) {
            return Err(refuse(
                "their ids must be those of the simulation's own particles, in the same order"
                    .into(),
            ));
        }
        particles.require_valid().and_then(|()| self.admit(particles, &present)).map_err(refuse)?;
        let mut state = self.plan.solver.state(&self.compute)?;
        overwrite(state.table_mut(PARTICLES)?, particles)?;
        match particles.mass == present.mass {
            true => self.reload(state),
            false if has_masses(&state) => self.rebuild(state),
            false => Err(refuse(FIXED_MASSES.into())),
        }
    }

    /// Adds bodies, boids or water, and returns the ids that they take.
    ///
    /// They need positions, and bodies need masses. Their own ids are passed over. Velocities that
    /// are empty are 0, and columns that are left out get usual values, such as water's rest density.
    ///
    /// If it fails, the simulation is as it was.
    pub fn add_particles(&mut self, particles: Particles) -> Result<Range<u32>> {
        let refuse = |why| Error::input(format!("cannot add the particles: {why}"));
        let (present, mut state) = (self.particles()?, self.plan.solver.state(&self.compute)?);
        let fixed_mass = present.mass.first().copied().filter(|_| !has_masses(&state));
        let mut added = particles.completed(fixed_mass).map_err(refuse)?;
        let table = state.table_mut(PARTICLES)?;
        let (first, count) = (table.next_id, added.len());
        if fixed_mass.is_some_and(|fixed| added.mass.iter().any(|&mass| mass != fixed)) {
            return Err(refuse(FIXED_MASSES.into()));
        } else if first as usize + count > MAX_PARTICLES {
            return Err(refuse(format!("a simulation has at most {MAX_PARTICLES} ids to give")));
        }
        added.id.iter_mut().for_each(|id| *id += first);
        self.admit(&added, &present).map_err(refuse)?;
        table.grow(count, |column| self.scene.family().usual_value(column));
        overwrite(table, &added)?;
        if !present.source_id.is_empty() {
            let unused = Particles::source_ids_after(present.source_id.iter().copied().max());
            let new: Vec<_> = added.source_id.into_iter().chain(unused).take(count).collect();
            let mut column = table.column(SOURCE_ID)?.clone();
            column.bytes.truncate(8 * (table.len() - count));
            column.bytes.extend(TypedColumn::of_source_ids(&new).bytes);
            table.set(column);
        }
        self.rebuild(state).map(|()| first..first + count as u32)
    }

    /// Removes the bodies, boids or water with these ids. The others keep theirs.
    ///
    /// If it fails, the simulation is as it was.
    pub fn remove_particles(&mut self, ids: &[u32]) -> Result<()> {
        let refuse = |why: String| Err(Error::input(format!("cannot remove the particles: {why}")));
        let mut state = self.plan.solver.state(&self.compute)?;
        let (table, gone) = (state.table_mut(PARTICLES)?, HashSet::<_>::from_iter(ids));
        let rows = (0..).zip(table.ids()).filter(|(_, id)| !gone.contains(id));
        let kept: Vec<_> = rows.map(|(row, _)| row).collect();
        let present = self.particles()?.id;
        match ids.iter().find(|id| present.binary_search(id).is_err()) {
            Some(id) => refuse(format!("there is none with the id {id}")),
            None if ids.is_empty() => Ok(()),
            None if gone.len() == present.len() => refuse("a simulation needs at least one".into()),
            None => {
                *table = table.select(&kept);
                self.rebuild(state)
            }
        }
    }

    /// Refuses particles that have columns which the `present` ones lack, or that are out of bounds.
    fn admit(&self, particles: &Particles, present: &Particles) -> Result<(), String> {
        let mut names = particles.columns.iter().map(|column| column.name.as_str());
        let has_stray_ids = present.source_id.is_empty() && !particles.source_id.is_empty();
        match names
            .find(|name| present.column(name).is_none())
            .or(has_stray_ids.then_some("source_id"))
        {
            Some(name) => Err(format!("this simulation has no column `{name}`")),
            None => {
                self.scene.family().domain().map_or(Ok(()), |it| require_within(particles, &it))
            }
        }
    }

    /// Puts a changed state on the device, and finds all that follows from it.
    fn take_state(&mut self, state: State) -> Result<()> {
        let Self { plan, compute, clock, .. } = self;
        let loaded = plan
            .solver
            .load(compute, state, *clock)
            .and_then(|()| plan.solver.refresh_rates(compute));
        let outcome = loaded.and_then(|()| self.resume()).and_then(|()| self.require_valid());
        let outcome = outcome.and_then(|()| self.particles().map(drop));
        self.clock.is_stopped &= outcome.is_err();
        outcome.map_err(|error| match error.kind() {
            ErrorKind::Diverged => Error::input(
                "cannot set the particles: their values are beyond what this scene can simulate",
            ),
            _ => error,
        })
    }

    /// Carries on from a state that needs another solver, since its count or its masses differ.
    fn rebuild(&mut self, state: State) -> Result<()> {
        self.rebuild_at(state, self.clock, false)
    }

    /// Makes time run the other way from now on.
    pub(super) fn reverse_time(&mut self) -> Result<()> {
        let state = self.plan.solver.state(&self.compute)?;
        self.rebuild_at(state, self.clock.reversed(&self.scene.time()), true)
    }

    fn rebuild_at(&mut self, state: State, clock: Clock, is_reversed: bool) -> Result<()> {
        let scene = self.scene.adopting(state.table(PARTICLES)?, clock, is_reversed)?;
        let mut next = Self::allocated(&scene, self.compute.clone())?;
        next.clock = clock;
        next.take_state(state).map(|()| *self = next)
    }

    /// Loads a changed state into the present solver. If that fails, the earlier state is put back.
    fn reload(&mut self, state: State) -> Result<()> {
        let Self { plan, compute, .. } = self;
        let before: Vec<_> =
            plan.layout.saved().iter().map(|buffer| compute.read(buffer)).collect::<Result<_>>()?;
        let outcome = self.take_state(state);
        if outcome.is_err() {
            self.compute.write(&self.plan.fault, &[0])?;
            self.plan
                .layout
                .saved()
                .iter()
                .zip(before)
                .try_for_each(|(buffer, bytes)| self.compute.write(buffer, &bytes))?;
            self.resume()?;
        }
        outcome
    }
}

const FIXED_MASSES: &str = "in this scene their masses must stay as they are";

fn has_masses(state: &State) -> bool {
    state.table(PARTICLES).is_ok_and(|table| table.find("mass").is_some())
}

/// Refuses particles that are outside a periodic axis of `domain`, or that leave its plane.
fn require_within(particles: &Particles, domain: &Domain) -> Result<(), String> {
    // A simulation's own particles may lie a rounding error outside.
    let (size, bounds) = (domain.bounds.size(), domain.bounds.grown(domain.bounds.size() * 1e-6));
    for axis in (0..3).filter(|&axis| domain.periodic[axis] || size[axis] == 0.0) {
        let (low, high) = (bounds.min[axis], bounds.max[axis]);
        let Some(row) = particles.iter().position(|it| {
            !(low..=high).contains(&it.position[axis]) || low == high && it.velocity[axis] != 0.0
        }) else {
            continue;
        };
        let place = if low == high { "the plane of this 2-D scene" } else { "the periodic box" };
        let (id, axis) = (particles.id[row], POSITION[axis]);
        return Err(format!("particle {id} leaves {place} along {axis}"));
    }
    Ok(())
}

/// Puts the values of `particles` in the rows of `table` that have their ids.
fn overwrite(table: &mut Table, particles: &Particles) -> Result<()> {
    let rows: Vec<_> = table.ids().iter().map(|id| particles.id.binary_search(id).ok()).collect();
    let mut put = |name: &str, value: &dyn Fn(usize) -> f64| {
        let Some(mut column) = table.find(name).cloned() else { return Ok(()) };
        // The table may hold in single precision what the device holds in double.
        if column.scalar == Scalar::Float {
            column = TypedColumn::new(name, column.dimension, Scalar::Double, rows.len(), |row| {
                column.get(row)
            });
        }
        let (scalar, mut residual) = (column.scalar, table.find(&residual_of(name)).cloned());
        for (row, (cell, given)) in
            column.bytes.chunks_exact_mut(scalar.bytes()).zip(&rows).enumerate()
        {
            // A 64-bit whole number that was not changed keeps the bits that no double can carry.
            if let Some(value) = given.map(value).filter(|&value| value != scalar.decode(cell)) {
                scalar
                    .admit(value)
                    .map_err(|why| Error::input(format!("cannot set `{name}`: {why}")))?;
                scalar.encode(value, cell);
                residual
                    .iter_mut()
                    .for_each(|it| it.scalar.encode(0.0, &mut it.bytes[row * it.scalar.bytes()..]));
            }
        }
        [column].into_iter().chain(residual).for_each(|column| table.set(column));
        Ok(())
    };
    for axis in 0..3 {
        put(POSITION[axis], &|row| particles.position[row][axis])?;
        put(VELOCITY[axis], &|row| particles.velocity[row][axis])?;
    }
    put("mass", &|row| particles.mass[row])?;
    particles.columns.iter().try_for_each(|column| put(&column.name, &|row| column.values[row]))
}
