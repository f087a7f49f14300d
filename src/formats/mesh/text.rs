//! What the two text formats for meshes share.

use crate::geometry::{Cuboid, Polygons, Vec3};

/// Lines that end with LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// The point that the first three of `words` give.
pub fn point<'a>(words: impl Iterator<Item = &'a str>) -> Result<Vec3, &'static str> {
    let numbers: Vec<f64> = words.take(3).map_while(|word| word.parse().ok()).collect();
    let whole = <[f64; 3]>::try_from(numbers).map(Vec3::from);
    whole.map_err(|_| "a corner is three numbers, with points for their decimal marks")
}

/// The faces of a text file, which list places among `corners`.
pub fn polygons(corners: &[Vec3], faces: Vec<Vec<usize>>) -> Polygons {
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
