//! The portable state: tables of named, typed columns in the scene's units.
//!
//! It does not depend on how a solver lays out its buffers, nor on the device.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::scalar::Scalar;
use super::set::{Column, Particle, Particles, SOURCE_ID};
use super::units::{Dimension, LENGTH, MASS, NUMBER, SPEED};
use crate::{Error, Result, ranks};

/// The name of the table that every state has.
pub const PARTICLES: &str = "particles";
/// The names of the columns that every table of particles has.
pub const POSITION: [&str; 3] = ["x", "y", "z"];
pub const VELOCITY: [&str; 3] = ["vx", "vy", "vz"];

/// The column that holds the upper 32 bits of each id, in the tables of a run on several ranks.
pub const ID_HIGH: &str = "id_high";

/// The name of the column that holds the rounding error of the column `name`. The true value is the sum of
/// the two, which matters for a small system that is far from the origin.
pub fn residual_of(name: &str) -> String {
    format!("{name} residual")
}

/// One quantity of every row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypedColumn {
    pub name: String,
    pub dimension: Dimension,
    #[serde(rename = "type")]
    pub scalar: Scalar,
    /// Little-endian. A checkpoint holds these apart from its header.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl TypedColumn {
    pub fn new(
        name: &str,
        dimension: Dimension,
        scalar: Scalar,
        rows: usize,
        value: impl Fn(usize) -> f64 + Sync,
    ) -> Self {
        let bytes = match scalar {
            Scalar::Float => collect_cells(rows, |row| (value(row) as f32).to_le_bytes()),
            Scalar::Double => collect_cells(rows, |row| value(row).to_le_bytes()),
            _ => {
                let mut bytes = vec![0; rows * scalar.bytes()];
                let cells = bytes.par_chunks_exact_mut(scalar.bytes()).with_min_len(ROWS_PER_TASK);
                cells.enumerate().for_each(|(row, cell)| scalar.encode(value(row), cell));
                bytes
            }
        };
        Self { name: name.into(), dimension, scalar, bytes }
    }

    /// A column whose rows have the bytes that start at `cell(row)`.
    pub fn of_cells<'a>(
        name: &str,
        dimension: Dimension,
        scalar: Scalar,
        rows: usize,
        cell: impl Fn(usize) -> &'a [u8] + Sync,
    ) -> Self {
        let bytes = match scalar.bytes() {
            1 => collect_cells::<1>(rows, |row| cell(row).as_chunks().0[0]),
            2 => collect_cells::<2>(rows, |row| cell(row).as_chunks().0[0]),
            4 => collect_cells::<4>(rows, |row| cell(row).as_chunks().0[0]),
            _ => collect_cells::<8>(rows, |row| cell(row).as_chunks().0[0]),
        };
        Self { name: name.into(), dimension, scalar, bytes }
    }

    /// A column of real numbers, in single precision if that holds all of them exactly.
    pub fn real(
        name: &str,
        dimension: Dimension,
        rows: usize,
        value: impl Fn(usize) -> f64 + Sync,
    ) -> Self {
        let values = each_row(rows).map(&value);
        let scalar =
            if values.all(|x| f64::from(x as f32) == x) { Scalar::Float } else { Scalar::Double };
        Self::new(name, dimension, scalar, rows, value)
    }

    /// The column of the ids that particles had in their files. They stay 64-bit integers, since a double
    /// cannot hold every one.
    pub fn of_source_ids(ids: &[u64]) -> Self {
        let bytes = ids.iter().flat_map(|id| id.to_le_bytes()).collect();
        Self { name: SOURCE_ID.into(), dimension: NUMBER, scalar: Scalar::Ulong, bytes }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.scalar.bytes()
    }

    /// The bytes of one row.
    #[inline]
    pub fn cell(&self, row: usize) -> &[u8] {
        &self.bytes[row * self.scalar.bytes()..][..self.scalar.bytes()]
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> f64 {
        self.scalar.decode(self.cell(row))
    }
}

/// Fewer rows than this are not worth another thread.
pub(super) const ROWS_PER_TASK: usize = 1 << 14;

fn each_row(rows: usize) -> impl IndexedParallelIterator<Item = usize> {
    (0..rows).into_par_iter().with_min_len(ROWS_PER_TASK)
}

fn collect_cells<const N: usize>(rows: usize, cell: impl Fn(usize) -> [u8; N] + Sync) -> Vec<u8> {
    each_row(rows).map(&cell).collect::<Vec<_>>().into_flattened()
}

/// Columns of one length. Rows are in any order; without a column `id`, a row's number is its id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The id that the next particle to be born takes.
    pub next_id: u32,
    pub columns: Vec<TypedColumn>,
}

impl Table {
    /// The positions, velocities and masses of `count` particles, with ids from 0.
    pub fn of(count: usize, particle: impl Fn(usize) -> Particle + Sync) -> Self {
        let column = |name, dimension, part: &(dyn Fn(Particle) -> f64 + Sync)| {
            TypedColumn::new(name, dimension, Scalar::Double, count, |row| part(particle(row)))
        };
        let position = [0, 1, 2].map(|k| column(POSITION[k], LENGTH, &|it| it.position[k]));
        let velocity = [0, 1, 2].map(|k| column(VELOCITY[k], SPEED, &|it| it.velocity[k]));
        let columns =
            position.into_iter().chain(velocity).chain([column("mass", MASS, &|it| it.mass)]);
        Self { next_id: count as u32, columns: columns.collect() }
    }

    pub fn len(&self) -> usize {
        self.columns.first().map_or(0, TypedColumn::len)
    }

    pub fn find(&self, name: &str) -> Option<&TypedColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn column(&self, name: &str) -> Result<&TypedColumn> {
        let found = self.find(name).filter(|column| column.len() == self.len());
        found.ok_or_else(|| Error::input(format!("the state has no whole column `{name}`")))
    }

    /// Adds a column, in place of any with its name.
    pub fn set(&mut self, column: TypedColumn) {
        match self.columns.iter_mut().find(|known| known.name == column.name) {
            Some(known) => *known = column,
            None => self.columns.push(column),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.columns.retain(|column| column.name != name);
    }

    /// The id of each row.
    pub fn ids(&self) -> Vec<u32> {
        let ids = self.find("id");
        each_row(self.len()).map(|row| ids.map_or(row as u32, |ids| ids.get(row) as u32)).collect()
    }

    /// The 64-bit id of each row, including the upper half where the table has that column.
    pub fn wide_ids(&self) -> Vec<u64> {
        let (ids, high) = (self.ids(), self.find(ID_HIGH));
        let whole = |row| high.map_or(0, |it| it.get(row) as u64) << 32 | u64::from(ids[row]);
        each_row(self.len()).map(whole).collect()
    }

    /// Gives each row an id, in both columns.
    pub fn set_wide_ids(&mut self, id: impl Fn(usize) -> u64 + Sync) {
        for (name, shift) in [("id", 0), (ID_HIGH, 32)] {
            let half = |row| ((id(row) >> shift) as u32).into();
            self.set(TypedColumn::new(name, NUMBER, Scalar::Uint, self.len(), half));
        }
    }

    /// In a divided run, gives this rank's share of a table 64-bit ids. If it has no ids, its rows are
    /// numbered after those of the ranks before it.
    pub fn with_wide_ids(mut self) -> Self {
        if ranks::is_divided() {
            let first = ranks::before(self.len()) as u64 * u64::from(self.find("id").is_none());
            let ids = self.wide_ids();
            self.set_wide_ids(|row| first + ids[row]);
        }
        self
    }

    /// Adds the rows of another table of the same solver. Where the two hold a column in different precisions
    /// it becomes double, and a residual that one of them lacks is 0 there.
    pub fn extend(&mut self, other: &Self) {
        let (before, rows) = (self.len(), self.len() + other.len());
        let unknown = other.columns.iter().filter(|column| self.find(&column.name).is_none());
        let zeros =
            |it: &TypedColumn| TypedColumn::new(&it.name, it.dimension, it.scalar, before, |_| 0.0);
        let unknown: Vec<_> = unknown.map(zeros).collect();
        self.columns.extend(unknown);
        for column in &mut self.columns {
            match other.find(&column.name) {
                Some(more) if more.scalar == column.scalar => column.bytes.extend(&more.bytes),
                Some(more) => {
                    let value = |row: usize| {
                        row.checked_sub(before).map_or_else(|| column.get(row), |k| more.get(k))
                    };
                    *column =
                        TypedColumn::new(&more.name, more.dimension, Scalar::Double, rows, value);
                }
                None => column.bytes.resize(rows * column.scalar.bytes(), 0),
            }
        }
        self.next_id = other.next_id;
    }

    /// Every row's number, in the order of their ids.
    pub fn rows_by_id(&self) -> Vec<u32> {
        if self.find("id").is_none() {
            return (0..self.len() as u32).collect();
        }
        // Until a particle is lost, the ids are the numbers from 0, and each says where its row goes.
        let (ids, mut rows) = (self.wide_ids(), vec![u32::MAX; self.len()]);
        for (&id, row) in ids.iter().zip(0..) {
            rows.get_mut(id as usize).into_iter().for_each(|place| *place = row);
        }
        if !rows.contains(&u32::MAX) {
            return rows;
        }
        let mut pairs: Vec<_> = ids.into_iter().zip(0u32..).collect();
        pairs.par_sort_unstable();
        pairs.into_iter().map(|(_, row)| row).collect()
    }

    /// These rows in this order, each with its id.
    pub fn select(&self, rows: &[u32]) -> Self {
        let columns = self.columns.par_iter().map(|column| {
            let cell = |place: usize| column.cell(rows[place] as usize);
            TypedColumn::of_cells(&column.name, column.dimension, column.scalar, rows.len(), cell)
        });
        let (mut selected, ids) = (Self { columns: columns.collect(), ..*self }, self.ids());
        let id = |place: usize| ids[rows[place] as usize].into();
        selected.set(TypedColumn::new("id", NUMBER, Scalar::Uint, rows.len(), id));
        selected
    }

    /// Adds `count` rows with the next ids, whose other columns have their `usual` values.
    pub fn grow(&mut self, count: usize, usual: impl Fn(&str) -> f64) {
        let (rows, mut ids) = (self.len(), self.ids());
        for column in &mut self.columns {
            let mut cell = vec![0; column.scalar.bytes()];
            column.scalar.encode(usual(&column.name), &mut cell);
            column.bytes.extend(cell.repeat(count));
        }
        ids.extend((self.next_id..).take(count));
        self.set(TypedColumn::new("id", NUMBER, Scalar::Uint, rows + count, |row| ids[row].into()));
        self.next_id += count as u32;
    }

    /// Every row as a particle with the `own` columns, in the order of their ids.
    pub fn into_particles_by_id(self, own: &[impl AsRef<str>]) -> Result<Particles> {
        let rows = self.rows_by_id();
        self.into_particles(&rows, own)
    }

    /// These rows as particles with the `own` columns. Where the table has no masses, they are 1.
    pub fn into_particles(mut self, rows: &[u32], own: &[impl AsRef<str>]) -> Result<Particles> {
        let chosen = || rows.par_iter().with_min_len(ROWS_PER_TASK).map(|&row| row as usize);
        let values = |column: &TypedColumn| chosen().map(|row| column.get(row)).collect();
        let own = Vec::from_iter(own.iter().map(AsRef::as_ref));
        // A custom scene may have a buffer of this name, which is then one of its own columns.
        let source_id = self.find(SOURCE_ID).filter(|_| !own.contains(&SOURCE_ID)).map(|ids| {
            chosen().map(|row| u64::from_le_bytes(ids.cell(row).as_chunks().0[0])).collect()
        });
        let whole = |column: &TypedColumn| chosen().map(|row| column.get(row) as u32).collect();
        let high = self.find(ID_HIGH).filter(|it| it.bytes.iter().any(|&byte| byte > 0));
        let mut particles = Particles {
            id: self.find("id").map_or_else(|| rows.to_vec(), whole),
            id_high: high.map_or(Vec::new(), whole),
            mass: self.find("mass").map_or_else(|| vec![1.0; rows.len()], values),
            source_id: source_id.unwrap_or_default(),
            ..Particles::default()
        };
        // Each column is freed once it is converted, since fresh memory costs more time than the converting.
        for (names, vectors) in
            [(POSITION, &mut particles.position), (VELOCITY, &mut particles.velocity)]
        {
            let [x, y, z] =
                [self.column(names[0])?, self.column(names[1])?, self.column(names[2])?];
            *vectors = chosen().map(|row| [x.get(row), y.get(row), z.get(row)]).collect();
            names.iter().filter(|name| !own.contains(name)).for_each(|name| self.remove(name));
        }
        for name in own {
            let column = self.column(name)?;
            let is_whole = column.scalar.is_whole();
            particles.columns.push(Column { is_whole, ..Column::new(name, values(column)) });
            self.remove(name);
        }
        Ok(particles)
    }
}

/// A solver's tables by name: its particles, and any others, such as walls or a grid's cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State(pub BTreeMap<String, Table>);

impl State {
    pub fn of<'a>(tables: impl IntoIterator<Item = (&'a str, Table)>) -> Self {
        Self(tables.into_iter().map(|(name, table)| (name.into(), table)).collect())
    }

    pub fn table(&self, name: &str) -> Result<&Table> {
        self.0.get(name).ok_or_else(|| missing_table(name))
    }

    pub fn table_mut(&mut self, name: &str) -> Result<&mut Table> {
        self.0.get_mut(name).ok_or_else(|| missing_table(name))
    }
}

fn missing_table(name: &str) -> Error {
    Error::input(format!("the state has no table `{name}`"))
}
