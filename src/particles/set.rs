//! Particles as the library gives them: double precision, in the scene's own units.

use crate::geometry::Vec3;
use rayon::prelude::*;

/// The most particles that one scene may hold. Kernels index them with 32 bits.
pub(crate) const MAX_PARTICLES: usize = 1_000_000_000;

/// The state of a set of particles, in id order. Every vector has one entry for each particle.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Particles {
    /// Ids count from 0 in input order and never change. Unborn and lost particles leave gaps.
    pub id: Vec<u32>,
    /// Positions, with z up.
    pub position: Vec<[f64; 3]>,
    /// Velocities.
    pub velocity: Vec<[f64; 3]>,
    /// Masses, which are 1 in families that have no use for them.
    pub mass: Vec<f64>,
    /// The family's own quantities, such as `potential` or `pressure`.
    pub columns: Vec<Column>,
}

/// One named quantity of every particle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// The name, as it heads the column in output files.
    pub name: String,
    /// One value for each particle.
    pub values: Vec<f64>,
}

impl Particles {
    /// The number of particles.
    pub fn len(&self) -> usize {
        self.id.len()
    }

    /// Whether there are no particles.
    pub fn is_empty(&self) -> bool {
        self.id.is_empty()
    }

    /// One of the family's own quantities, by name.
    pub fn column(&self, name: &str) -> Option<&[f64]> {
        self.columns.iter().find(|column| column.name == name).map(|column| &column.values[..])
    }

    /// No particles yet, with these columns of the family's own.
    pub(crate) fn with_columns(names: &[&str]) -> Self {
        let columns = names.iter().map(|&name| Column { name: name.into(), values: Vec::new() });
        Self { columns: columns.collect(), ..Self::default() }
    }

    /// Adds a particle, with one of `own` for each column.
    pub(crate) fn push(&mut self, id: u32, get: Particle, own: &[f64]) {
        debug_assert_eq!(own.len(), self.columns.len());
        self.id.push(id);
        self.position.push(get.position.into());
        self.velocity.push(get.velocity.into());
        self.mass.push(get.mass);
        for (column, &value) in self.columns.iter_mut().zip(own) {
            column.values.push(value);
        }
    }

    pub(crate) fn get(&self, index: usize) -> Particle {
        Particle {
            position: self.position[index].into(),
            velocity: self.velocity[index].into(),
            mass: self.mass[index],
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Particle> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(crate) fn is_finite(&self) -> bool {
        let own = self.columns.iter().map(|column| &column.values[..]);
        [self.position.as_flattened(), self.velocity.as_flattened(), &self.mass]
            .into_iter()
            .chain(own)
            .all(|values| {
                values.par_chunks(1 << 16).all(|some| some.iter().all(|value| value.is_finite()))
            })
    }
}

/// One particle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Particle {
    pub position: Vec3,
    pub velocity: Vec3,
    pub mass: f64,
}
