//! What every writer is given, and what every reader gives.

use std::borrow::Cow;

use super::physics::Physics;
use super::reading::Array;
use crate::particles::{DARK, KIND, SOURCE_ID};
use crate::{Column, Particles, ranks};

/// Particles at one time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Snapshot {
    /// The particles, with the columns of their file.
    pub particles: Particles,
    /// A custom scene's grids and the like, which only npz can hold.
    pub arrays: Vec<(String, Array)>,
    /// The simulated time, or 0 if the file gives none.
    pub time: f64,
    pub(crate) physics: Physics,
    /// If this is one rank's part of a snapshot, the totals over all the parts.
    pub(crate) all_parts: Option<AllParts>,
}

/// What the header of each part of a snapshot says of them all.
#[derive(Clone, Debug, PartialEq)]
pub struct AllParts {
    pub files: usize,
    /// The particles of each of GADGET's kinds.
    pub totals: Vec<u64>,
}

/// The columns of particles that have their own colours: sRGB, and a brightness that is 0 to hide one.
pub const COLOR: [&str; 4] = ["color_x", "color_y", "color_z", "color_w"];

/// One column's values, by how they are to be written.
pub(super) enum Values<'a> {
    /// One component of these vectors.
    Axis(&'a [[f64; 3]], usize),
    Real(&'a [f64]),
    /// Each of these fits an `i64`.
    Whole(&'a [f64]),
    NarrowIds(&'a [u32]),
    WideIds(Cow<'a, [u64]>),
}

impl<'a> Values<'a> {
    pub fn of(column: &'a Column) -> Self {
        let fits = || column.values.iter().all(|&value| value < i64::MAX as f64);
        if column.is_whole && fits() {
            Self::Whole(&column.values)
        } else {
            Self::Real(&column.values)
        }
    }

    /// A row's value, or the nearest double to it.
    pub fn real(&self, row: usize) -> f64 {
        match self {
            Self::Axis(vectors, axis) => vectors[row][*axis],
            Self::Real(values) | Self::Whole(values) => values[row],
            Self::NarrowIds(ids) => ids[row].into(),
            Self::WideIds(ids) => ids[row] as f64,
        }
    }
}

impl Snapshot {
    pub(crate) fn of(particles: Particles, physics: Physics) -> Self {
        Self { particles, physics, ..Self::default() }
    }

    /// Marks this as one of the parts that the ranks write together. Every rank must call it.
    pub(crate) fn into_part(self) -> Self {
        let (mut totals, kinds) = (vec![0; 1 << u8::BITS], self.particles.column(KIND));
        (0..self.particles.len())
            .for_each(|row| totals[usize::from(kinds.map_or(DARK, |it| it[row] as u8))] += 1);
        ranks::sum_in_place(&mut totals);
        totals.truncate(totals.iter().rposition(|&total| total > 0).map_or(0, |kind| kind + 1));
        Self { all_parts: Some(AllParts { files: ranks::count(), totals }), ..self }
    }

    /// The snapshot without its hidden particles, or `None` if it has none to leave out.
    pub(super) fn visible_part(&self) -> Option<Self> {
        let brightness = self.particles.column(COLOR[3])?;
        let shown: Vec<_> = (0..brightness.len()).filter(|&row| brightness[row] > 0.0).collect();
        (shown.len() < brightness.len()).then(|| Self {
            particles: self.particles.select(&shown),
            arrays: Vec::new(),
            all_parts: self.all_parts.clone(),
            ..*self
        })
    }

    /// The column `id`, which has 32 bits unless a run on several ranks has ids that need more.
    pub(super) fn ids(&self) -> Values<'_> {
        match self.particles.id_high.is_empty() {
            true => Values::NarrowIds(&self.particles.id),
            false => Values::WideIds(self.particles.wide_ids().collect()),
        }
    }

    /// The columns after `id`: the seven that every family has, and then the `own_columns`.
    pub(super) fn columns(&self) -> Vec<(&str, Values<'_>)> {
        let Particles { position, velocity, mass, .. } = &self.particles;
        let axes = |names: [&'static str; 3], vectors| {
            [0, 1, 2].map(|axis| (names[axis], Values::Axis(vectors, axis)))
        };
        let vectors = [axes(["x", "y", "z"], position), axes(["vx", "vy", "vz"], velocity)];
        let common = vectors.into_iter().flatten().chain([("mass", Values::Real(mass))]);
        common.chain(self.own_columns()).collect()
    }

    pub(super) fn own_columns(&self) -> impl Iterator<Item = (&str, Values<'_>)> {
        let Particles { columns, source_id, .. } = &self.particles;
        let ids = (!source_id.is_empty()).then_some((SOURCE_ID, Values::WideIds(source_id.into())));
        columns.iter().map(|column| (column.name.as_str(), Values::of(column))).chain(ids)
    }

    /// The id by which other programs know the particle in a row.
    pub(super) fn exported_id(&self, row: usize) -> u64 {
        self.particles.source_id.get(row).copied().unwrap_or_else(|| self.particles.wide_id(row))
    }
}

/// Rounds to single precision, and refuses a number so large that it would become infinite.
pub(super) fn single(value: f64) -> std::io::Result<f32> {
    let too_large = || {
        std::io::Error::other(format!(
            "{value:e} is too large for this format; use npz, hdf5, vtu or csv"
        ))
    };
    Some(value as f32).filter(|single| single.is_finite()).ok_or_else(too_large)
}
