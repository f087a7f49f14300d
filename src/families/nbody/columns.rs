//! The bodies as columns: the table that a solver starts from, and the particles that a run writes.

use super::initial_conditions::{ELEMENTS, Reference, elements};
use super::models::own_members;
use super::table::Nbody;
use crate::particles::units::{LENGTH, NUMBER};
use crate::particles::{Particle, RADIUS, Scalar, Table, TypedColumn};
use crate::{Column, Particles, Result, ranks};

impl Nbody {
    /// Each body's radius at the start: its group's, or else its own in a file.
    pub(super) fn radii(&self) -> impl Iterator<Item = f64> {
        self.bodies.iter().flat_map(|group| {
            let own = group.listed.as_ref().and_then(|listed| listed.column(RADIUS));
            (0..group.count())
                .map(move |k| group.body_radius.or(own.map(|own| own[k])).unwrap_or(0.0))
        })
    }

    /// The bodies that this rank starts with.
    pub(super) fn initial_table(&self, seed: u64) -> Table {
        let (mut groups, mut firsts) = (Vec::new(), vec![0]);
        for group in 0..self.bodies.len() {
            groups.push(match self.lattice(&self.bodies[group]) {
                Some(lattice) => lattice.bodies(seed),
                None => own_members(self.initial(), group, seed),
            });
            firsts.push(firsts[group] + groups[group].len());
        }
        let (count, group_of) =
            (firsts[groups.len()], |id| firsts.partition_point(|&first| first <= id) - 1);
        let mut table = Table::of(count, |id| {
            let group = group_of(id);
            groups[group][id - firsts[group]]
        });
        table.set(TypedColumn::real("group", NUMBER, count, |id| group_of(id) as f64));
        if ranks::is_divided() {
            let initial = self.initial();
            let each = self.bodies.iter().zip(initial.id_ranges());
            let starts: Vec<_> =
                each.map(|(group, ids)| ids.start + group.own_members().start).collect();
            table.set_wide_ids(|row| (starts[group_of(row)] + row - firsts[group_of(row)]) as u64);
        }
        if let Some(radii) = self.collisions.map(|_| Vec::from_iter(self.radii())) {
            table.set(TypedColumn::new(RADIUS, LENGTH, Scalar::Double, count, |id| radii[id]));
        }
        self.statistics.labels.add_to(&mut table, &self.bodies, self.softening());
        table
    }

    /// The bodies of a solver's table that have not merged or escaped, with these columns and then their own.
    pub(super) fn particles_in(&self, table: Table, first: &[&str]) -> Result<Particles> {
        let (mut rows, group) = (table.rows_by_id(), table.column("group")?);
        rows.retain(|&row| group.get(row as usize) >= 0.0);
        let labels = self.statistics.labels.columns().chain(self.collisions.map(|_| RADIUS));
        let names: Vec<_> =
            first.iter().copied().chain(["group"]).chain(labels.map(|it| it as &str)).collect();
        let mut bodies = table.into_particles(&rows, &names)?;
        // The group is a whole number, though the device keeps it as the fourth number of the velocity.
        bodies.columns[first.len()].is_whole = true;
        Ok(bodies)
    }

    /// The columns of orbital elements, if the scene asks for them. A body with no orbit has zeros.
    pub(super) fn elements_of(&self, bodies: &Particles) -> Vec<Column> {
        let Some(reference) = self.elements else { return Vec::new() };
        let id = self.elements_around.unwrap_or(self.statistics.primary);
        let primary = bodies.id.iter().position(|&it| it as usize == id).map(|row| bodies.get(row));
        let (barycentre, mut inner) =
            (bodies.iter().fold(Particle::default(), Particle::joined), Particle::default());
        let each = bodies.iter().map(|body| {
            let before = inner;
            inner = before.joined(body);
            let (centre, mass) = match reference {
                Reference::Body => primary.map_or((body, 0.0), |it| (it, it.mass + body.mass)),
                Reference::Barycentre => (barycentre, barycentre.mass),
                Reference::Jacobi => (if before.mass > 0.0 { before } else { body }, inner.mass),
            };
            elements(
                body.position - centre.position,
                body.velocity - centre.velocity,
                self.g() * mass,
            )
        });
        let each: Vec<_> = each.collect();
        (0..ELEMENTS.len())
            .map(|k| Column::new(ELEMENTS[k], each.iter().map(|it| it[k]).collect()))
            .collect()
    }
}
