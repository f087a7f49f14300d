//! What every reader is asked for, and what it gives back.

use std::path::Path;

use super::physics::Physics;
use crate::{Error, Result};

/// What a reader keeps besides masses, positions and velocities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keep {
    #[default]
    Nothing,
    /// Each body's kind, its softening and its id in the file.
    Labels,
    /// Those, and its radius.
    Sizes,
    /// Every column of numbers, any other arrays, and the time.
    Everything,
}

/// What a reader is asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub physics: Physics,
    /// If not, particles without a mass get 1.
    pub needs_mass: bool,
    /// Whether the scene works out masses that the file lacks. They are then 0 in place of 1, with no note.
    pub infers_mass: bool,
    /// What the scene says that the file's columns are, if it does.
    pub columns: &'a [String],
    pub keep: Keep,
}

/// Numbers along any number of axes, of which the last varies fastest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Array {
    /// The length along each axis.
    pub shape: Vec<usize>,
    /// All of them, as NumPy would order them.
    pub values: Vec<f64>,
}

/// Puts the file's name before its reader's error, and before each of the notes that the reader `said`, which
/// are added to `notes`.
pub(super) fn attribute_to_file<T>(
    path: &Path,
    read: Result<T, String>,
    said: Vec<String>,
    notes: &mut Vec<String>,
) -> Result<T> {
    notes.extend(said.into_iter().map(|note| format!("{}: {note}", path.display())));
    read.map_err(|why| Error::input(format!("{}: {why}", path.display())))
}

/// The whole number in up to eight bytes.
pub(super) fn unsigned(bytes: &[u8], is_little_endian: bool) -> u64 {
    let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
    if is_little_endian { bytes.iter().rev().fold(0, push) } else { bytes.iter().fold(0, push) }
}
