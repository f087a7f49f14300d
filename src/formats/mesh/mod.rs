//! Closed surfaces, from STL and OBJ files.

mod obj;
mod stl;
#[cfg(test)]
mod tests;

use std::path::Path;

use encoding_rs::UTF_8;
pub use stl::write as write_stl;

use crate::Result;
use crate::geometry::{Cuboid, Mesh, Polygons, Vec3};

/// About twenty million triangles of binary STL.
const LARGEST: u64 = 1 << 30;

pub fn read(path: &Path, notes: &mut Vec<String>) -> Result<Mesh> {
    let (bytes, mut own_notes) = (super::built_in::read(path, LARGEST)?, Vec::new());
    let polygons = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("stl") => stl::read(&bytes),
        Some("obj") => obj::read(&UTF_8.decode(&bytes).0, &mut own_notes),
        _ => Err("a mesh is an .stl or .obj file".into()),
    };
    super::naming(path, polygons.and_then(Polygons::into_mesh), own_notes, notes)
}

/// Lines that end with LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// The point that the first three of `words` give.
fn point<'a>(words: impl Iterator<Item = &'a str>) -> Result<Vec3, &'static str> {
    let numbers: Vec<f64> = words.take(3).map_while(|word| word.parse().ok()).collect();
    let whole = <[f64; 3]>::try_from(numbers).map(Vec3::from);
    whole.map_err(|_| "a corner is three numbers, with points for their decimal marks")
}

/// The faces of a text file, which list places among `corners`.
fn polygons(corners: &[Vec3], faces: Vec<Vec<usize>>) -> Polygons {
    // Single precision makes a text file the same solid as its binary twin. A model that lies far
    // from its origin, as one in map coordinates does, needs all its digits.
    let (bounds, mut polygons) = (Cuboid::holding(corners.iter().copied()), Polygons::default());
    let is_far = bounds.centre().amax() > 100.0 * bounds.size().max();
    let rounded = |corner: Vec3| if is_far { corner } else { corner.cast::<f32>().cast() };
    faces
        .into_iter()
        .for_each(|face| polygons.push(face.into_iter().map(|id| rounded(corners[id]))));
    polygons
}
