//! Replacing a simulation's particles with those that a program gives.

use super::stepping::Simulation;
use crate::geometry::Domain;
use crate::particles::{PARTICLES, POSITION, Scalar, Table, TypedColumn, VELOCITY, residual_of};
use crate::{Error, ErrorKind, Particles, Result};

impl Simulation {
    /// Replaces the particles with changed copies of those that [`particles`](Self::particles) gives.
    ///
    /// Positions, velocities and the columns that are part of the state, such as `density` or a custom
    /// scene's buffers, are taken. Columns that follow from those, such as `ax`, `pressure` and `age`,
    /// are found again. The ids and the masses must stay as they are. The time step and other choices
    /// that were made for the scene's own particles are kept.
    ///
    /// If it fails, the simulation is as it was.
    pub fn set_particles(&mut self, particles: &Particles) -> Result<()> {
        let present = self.particles()?;
        if *particles == present {
            return Ok(());
        }
        require_like(particles, &present)?;
        self.scene
            .family()
            .domain()
            .iter()
            .try_for_each(|domain| require_within(particles, domain))?;
        let Self { plan, compute, clock, .. } = self;
        let mut state = plan.solver.state(compute)?;
        overwrite(state.table_mut(PARTICLES)?, particles)?;

        let before: Vec<_> =
            plan.layout.saved().iter().map(|buffer| compute.read(buffer)).collect::<Result<_>>()?;
        let loaded = plan
            .solver
            .load(compute, state, *clock)
            .and_then(|()| plan.solver.refresh_rates(compute));
        let outcome = loaded
            .and_then(|()| self.resume())
            .and_then(|()| self.require_sound())
            .and_then(|()| self.particles().map(drop));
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
        outcome.map_err(|error| match error.kind() {
            ErrorKind::Diverged => Error::input(
                "cannot set the particles: their values are beyond what this scene can simulate",
            ),
            _ => error,
        })
    }
}

/// Refuses particles that differ from the `present` ones in more than their values.
fn require_like(particles: &Particles, present: &Particles) -> Result<()> {
    let Particles { id, position, velocity, mass, columns } = particles;
    let mut lengths = [position.len(), velocity.len()]
        .into_iter()
        .chain(columns.iter().map(|column| column.values.len()));
    let why = if *id != present.id {
        "their ids must be those of the simulation's own particles, in the same order".into()
    } else if *mass != present.mass {
        "their masses must stay as they are; start a new simulation to change them".into()
    } else if lengths.any(|length| length != id.len()) {
        "each of their vectors must have one entry for each id".into()
    } else if let Some(column) =
        columns.iter().find(|column| present.column(&column.name).is_none())
    {
        format!("this simulation has no column `{}`", column.name)
    } else if !particles.is_finite() {
        "some of their values are not finite".into()
    } else {
        return Ok(());
    };
    Err(Error::input(format!("cannot set the particles: {why}")))
}

/// Refuses particles that are outside a periodic axis of `domain`, or that leave its plane.
fn require_within(particles: &Particles, domain: &Domain) -> Result<()> {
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
        return Err(Error::input(format!(
            "cannot set the particles: particle {id} leaves {place} along {axis}"
        )));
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
    particles.columns.iter().try_for_each(|column| put(&column.name, &|row| column.values[row]))
}
