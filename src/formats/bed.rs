//! The heights of a bed, from a table of points or from a map.

use std::path::Path;

use super::named_columns::{self, Unit};
use super::table::EveryColumn;
use crate::geometry::{Cuboid, Vec3};
use crate::particles::units::LENGTH;
use crate::{Array, Error, Result};

/// A map that has more heights than this along a side is thinned.
const MOST_ALONG_A_SIDE: usize = 512;

/// Points with the columns x, y and z. A profile, which has only one y or none, is the same at each
/// of the two values of y in `sides`.
pub fn read_points(path: &Path, sides: [f64; 2], notes: &mut Vec<String>) -> Result<Vec<Vec3>> {
    let wanted = ["x", "y", "z"].map(|axis| (axis, Unit::Of(LENGTH)));
    let [Some(x), y, Some(z)] = named_columns::read(path, wanted, &[&[0, 2], &[0, 1, 2]], notes)?
    else {
        return Err(Error::reading(path, "a bed needs the columns x and z, and may have y"));
    };
    let rows = 0..x.len();
    Ok(match y.filter(|y| y.iter().any(|&other| other != y[0])) {
        Some(y) => rows.map(|k| Vec3::new(x[k], y[k], z[k])).collect(),
        None => rows.flat_map(|k| sides.map(|y| Vec3::new(x[k], y, z[k]))).collect(),
    })
}

/// A grid of heights that covers `extent`, with its first row at the highest y. A picture's black and
/// white are the lowest and the highest z of that box.
pub fn read_map(path: &Path, extent: Cuboid, notes: &mut Vec<String>) -> Result<Vec<Vec3>> {
    let Array { shape, values } = super::read_array(path, &EveryColumn, notes)?;
    let (rows, columns, is_picture) = match shape[..] {
        [rows, columns] if rows.min(columns) >= 2 => (rows, columns, false),
        [rows, columns, 4] if rows.min(columns) >= 2 => (rows, columns, true),
        _ => {
            return Err(Error::reading(
                path,
                "a height map needs at least two rows and two columns",
            ));
        }
    };
    let kept = |count: usize| {
        let kept = count.min(MOST_ALONG_A_SIDE);
        (0..kept).map(move |k| k * (count - 1) / (kept - 1))
    };
    let point = |row: usize, column: usize| {
        let (cell, part) =
            (row * columns + column, |k: usize, count: usize| k as f64 / (count - 1) as f64);
        let shade =
            if is_picture { values[4 * cell..][..3].iter().sum::<f64>() / 3.0 } else { 0.0 };
        let within = Vec3::new(part(column, columns), 1.0 - part(row, rows), shade);
        let place = extent.low() + extent.size().component_mul(&within);
        if is_picture { place } else { place.xy().push(values[cell]) }
    };
    Ok(kept(rows).flat_map(|row| kept(columns).map(move |column| point(row, column))).collect())
}
