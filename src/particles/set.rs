//! Particles as the library gives them: double precision, in the scene's own units.

use crate::geometry::Vec3;
use rayon::prelude::*;

/// The most particles that one device may hold. Kernels index them with 32 bits.
pub(crate) const MAX_PARTICLES: usize = 1_000_000_000;

/// The column that holds a body's type in GADGET's numbering, where 0 is gas, 1 dark matter and 4 a star.
pub(crate) const KIND: &str = "kind";
/// The kind of a body whose file gives none.
pub(crate) const DARK: u8 = 1;
/// The column that holds the softening that a body had in its input file.
pub(crate) const SOFTENING: &str = "softening";
/// The column that holds the radius within which a body collides.
pub(crate) const RADIUS: &str = "radius";
/// The name of `Particles::source_id`, wherever it stands among columns.
pub(crate) const SOURCE_ID: &str = "source_id";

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
    /// The ids that the particles had in their input file. It is empty if the file gave none.
    pub source_id: Vec<u64>,
    /// The upper 32 bits of each id, in a run on several ranks. It is empty if they are all 0.
    pub(crate) id_high: Vec<u32>,
}

/// One named quantity of every particle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// The name, as it heads the column in output files.
    pub name: String,
    /// One value for each particle.
    pub values: Vec<f64>,
    /// Whether the quantity is a whole number, such as a body's `group`, and is written as one.
    pub is_whole: bool,
    /// If the quantity is one of some words, such as an ensemble's `outcome`, each value is a place in this list.
    pub words: Vec<String>,
}

impl Column {
    /// A column of real numbers.
    pub fn new(name: &str, values: Vec<f64>) -> Self {
        Self { name: name.into(), values, is_whole: false, words: Vec::new() }
    }

    /// A column of the same name and kind, with other values.
    pub(crate) fn with_values(&self, values: Vec<f64>) -> Self {
        Self { name: self.name.clone(), values, is_whole: self.is_whole, words: self.words.clone() }
    }

    pub(crate) fn of_words(name: &str, values: Vec<f64>, words: &[&str]) -> Self {
        Self { words: words.iter().map(|&word| word.into()).collect(), ..Self::whole(name, values) }
    }

    pub(crate) fn whole(name: &str, values: Vec<f64>) -> Self {
        Self { is_whole: true, ..Self::new(name, values) }
    }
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

    /// The whole id of the particle in a row.
    pub(crate) fn wide_id(&self, row: usize) -> u64 {
        u64::from(self.id_high.get(row).copied().unwrap_or(0)) << 32 | u64::from(self.id[row])
    }

    pub(crate) fn wide_ids(&self) -> impl ExactSizeIterator<Item = u64> {
        (0..self.len()).map(|row| self.wide_id(row))
    }

    pub(crate) fn set_wide_ids(&mut self, ids: impl Iterator<Item = u64> + Clone) {
        self.id = ids.clone().map(|id| id as u32).collect();
        let is_wide = ids.clone().any(|id| id >> 32 > 0);
        self.id_high = ids.filter(|_| is_wide).map(|id| (id >> 32) as u32).collect();
    }

    /// No particles yet, with these columns of the family's own.
    pub(crate) fn with_columns(names: &[&str]) -> Self {
        let columns = names.iter().map(|name| Column::new(name, Vec::new()));
        Self { columns: columns.collect(), ..Self::default() }
    }

    /// Adds a particle, with one of `own` for each column.
    pub(crate) fn push(&mut self, id: u32, particle: Particle, own: &[f64]) {
        debug_assert_eq!(own.len(), self.columns.len());
        self.id.push(id);
        self.position.push(particle.position.into());
        self.velocity.push(particle.velocity.into());
        self.mass.push(particle.mass);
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

    /// Unused source ids for added particles, given the `largest` that is in use.
    pub(crate) fn source_ids_after(largest: Option<u64>) -> impl Iterator<Item = u64> {
        let largest = largest.unwrap_or(u64::MAX);
        (1..).map(move |step| largest.wrapping_add(step))
    }

    /// These rows, in this order.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().filter_map(|&row| values.get(row).copied()).collect()
        }
        let column = |it: &Column| it.with_values(pick(&it.values, rows));
        Self {
            id: pick(&self.id, rows),
            position: pick(&self.position, rows),
            velocity: pick(&self.velocity, rows),
            mass: pick(&self.mass, rows),
            columns: self.columns.iter().map(column).collect(),
            source_id: pick(&self.source_id, rows),
            id_high: pick(&self.id_high, rows),
        }
    }

    /// Fills in what a caller left out. Ids count from 0, missing velocities are zero, and missing masses
    /// take the default `mass` if there is one.
    pub(crate) fn completed(mut self, mass: Option<f64>) -> Result<Self, String> {
        let count = self.position.len();
        if !(1..=MAX_PARTICLES).contains(&count) {
            return Err(format!(
                "there are {count} positions, and there must be 1 to {MAX_PARTICLES}"
            ));
        }
        self.id = (0..count as u32).collect();
        if self.velocity.is_empty() {
            self.velocity = vec![[0.0; 3]; count];
        }
        if self.mass.is_empty() {
            self.mass = vec![mass.ok_or("they have no `mass`")?; count];
        }
        self.require_valid().map(|()| self)
    }

    /// Refuses particles whose vectors differ in length, or that have a negative mass or a value that is not
    /// finite.
    pub(crate) fn require_valid(&self) -> Result<(), String> {
        let given_ids = Some(("source_id", self.source_id.len())).filter(|(_, rows)| *rows > 0);
        let own = self.columns.iter().map(|column| (column.name.as_str(), column.values.len()));
        let common = [("position", self.position.len()), ("velocity", self.velocity.len())];
        let mut lengths =
            common.into_iter().chain([("mass", self.mass.len())]).chain(own).chain(given_ids);
        if let Some((name, rows)) = lengths.find(|(_, rows)| *rows != self.len()) {
            let count = self.len();
            return Err(format!(
                "each of their vectors must have one entry for each id, and `{name}` has {rows} for {count}"
            ));
        }
        if let Some((name, row)) = self.first_not_finite() {
            return Err(format!("the `{name}` in row {row} is not finite"));
        }
        let negative = self.mass.par_iter().position_first(|&mass| mass < 0.0);
        negative.map_or(Ok(()), |row| Err(format!("the mass in row {row} is negative")))
    }

    /// The quantity and the row of the first value that is not finite.
    fn first_not_finite(&self) -> Option<(&str, usize)> {
        let own = self.columns.iter().map(|column| (column.name.as_str(), &column.values[..], 1));
        let common = [
            ("position", self.position.as_flattened(), 3),
            ("velocity", self.velocity.as_flattened(), 3),
            ("mass", &self.mass, 1),
        ];
        let is_finite = |some: &[f64]| some.iter().all(|value| value.is_finite());
        let mut quantities = common.into_iter().chain(own);
        let (name, values, width) =
            quantities.find(|(_, values, _)| !values.par_chunks(1 << 16).all(is_finite))?;
        Some((name, values.iter().position(|value| !value.is_finite())? / width))
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.first_not_finite().is_none()
    }
}

/// One particle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Particle {
    pub position: Vec3,
    pub velocity: Vec3,
    pub mass: f64,
}

impl Particle {
    /// The centre of mass of the two, with the sum of their masses.
    pub fn joined(self, other: Self) -> Self {
        let mass = self.mass + other.mass;
        let share = if mass > 0.0 { other.mass / mass } else { 0.0 };
        let (position, velocity) = (
            self.position.lerp(&other.position, share),
            self.velocity.lerp(&other.velocity, share),
        );
        Self { position, velocity, mass }
    }
}
