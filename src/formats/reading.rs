//! What every reader is asked for, and what it gives back.

use std::path::Path;

use crate::particles::units::System;
use crate::{Error, Result};

/// What a file's numbers mean to the scene that reads or writes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Physics {
    pub system: Option<System>,
    /// G, where the particles attract one another.
    pub g: Option<f64>,
    pub softening: f64,
}

/// What a reader is asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub physics: Physics,
    /// If not, particles without a mass get 1.
    pub needs_mass: bool,
    /// What the scene says that the file's columns are, if it does.
    pub columns: &'a [String],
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

/// Puts a file's name before what its reader said.
pub(super) fn naming<T>(
    path: &Path,
    read: Result<T, String>,
    said: Vec<String>,
    notes: &mut Vec<String>,
) -> Result<T> {
    notes.extend(said.into_iter().map(|note| format!("{}: {note}", path.display())));
    read.map_err(|why| Error::input(format!("{}: {why}", path.display())))
}
