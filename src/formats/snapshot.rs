//! What every writer is given.

use super::reading::{Array, Physics};
use crate::{Column, Particles};

/// A state to write.
pub struct Snapshot {
    pub particles: Particles,
    /// Grids and the like, which only npz can hold.
    pub arrays: Vec<(String, Array)>,
    pub time: f64,
    pub physics: Physics,
}

/// The names of the columns that every family has, after `id`.
const COMMON: [&str; 7] = ["x", "y", "z", "vx", "vy", "vz", "mass"];

/// The columns of particles that have their own colours: sRGB, and a brightness that is 0 to hide one.
pub const COLOR: [&str; 4] = ["color_x", "color_y", "color_z", "color_w"];

impl Snapshot {
    /// The particles that are not hidden, if any are.
    pub(super) fn visible_part(&self) -> Option<Self> {
        let brightness = self.particles.column(COLOR[3])?;
        let shown: Vec<_> = (0..brightness.len()).filter(|&row| brightness[row] > 0.0).collect();
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        let Particles { id, position, velocity, mass, columns } = &self.particles;
        let column =
            |it: &Column| Column { name: it.name.clone(), values: pick(&it.values, &shown) };
        (shown.len() < id.len()).then(|| Self {
            particles: Particles {
                id: pick(id, &shown),
                position: pick(position, &shown),
                velocity: pick(velocity, &shown),
                mass: pick(mass, &shown),
                columns: columns.iter().map(column).collect(),
            },
            arrays: Vec::new(),
            ..*self
        })
    }

    /// The name of each column after `id`.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        COMMON.into_iter().chain(self.particles.columns.iter().map(|column| column.name.as_str()))
    }

    /// A particle's value in one of those columns.
    pub(super) fn value(&self, particle: usize, column: usize) -> f64 {
        let particles = &self.particles;
        match column {
            0..3 => particles.position[particle][column],
            3..6 => particles.velocity[particle][column - 3],
            6 => particles.mass[particle],
            _ => particles.columns[column - COMMON.len()].values[particle],
        }
    }

    pub(super) fn row(&self, particle: usize) -> impl Iterator<Item = f64> {
        (0..COMMON.len() + self.particles.columns.len())
            .map(move |column| self.value(particle, column))
    }
}

/// For formats that hold single precision, which must not turn a large number into infinity.
pub(super) fn single(value: f64) -> std::io::Result<f32> {
    let too_large = || {
        std::io::Error::other(format!(
            "{value:e} is too large for this format; use npz, vtu or csv"
        ))
    };
    Some(value as f32).filter(|single| single.is_finite()).ok_or_else(too_large)
}
