//! STL, binary or text. Normals are not looked at.

use std::io::{self, Write};

use encoding_rs::UTF_8;

use super::text::{lines, point, polygons};
use crate::geometry::{Polygons, Triangle, Vec3};

/// Of a binary file: its header and count, and then a facet's normal, corners and attribute.
const HEADER: usize = 84;
const FACET: usize = 50;

pub fn read(bytes: &[u8]) -> Result<Polygons, String> {
    // Many programs begin a binary file with "solid", as text begins. Only the size tells them apart.
    let claimed =
        bytes.get(80..HEADER).map(|count| u64::from(u32::from_le_bytes(count.as_chunks().0[0])));
    if claimed.is_none_or(|count| bytes.len() as u64 != HEADER as u64 + FACET as u64 * count) {
        return read_text(&UTF_8.decode(bytes).0.to_lowercase());
    }
    let mut polygons = Polygons::default();
    for facet in bytes[HEADER..].as_chunks::<FACET>().0 {
        let numbers = facet.as_chunks().0;
        polygons.push((1..4).map(|corner| {
            Vec3::from_fn(|axis, _| f32::from_le_bytes(numbers[3 * corner + axis]).into())
        }));
    }
    Ok(polygons)
}

/// Reads every `solid` in the file.
fn read_text(text: &str) -> Result<Polygons, String> {
    let (mut corners, mut faces, mut first, mut is_whole) = (Vec::new(), Vec::new(), 0, false);
    for (number, line) in (1..).zip(lines(text)) {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("vertex") => {
                corners.push(point(words).map_err(|why| format!("line {number}: {why}"))?)
            }
            Some("endloop") => {
                faces.push((std::mem::replace(&mut first, corners.len())..first).collect())
            }
            Some("solid" | "facet") => is_whole = false,
            Some(word) if word.starts_with("endsolid") || word == "end" => {
                is_whole = line.contains("solid") || is_whole
            }
            _ => {}
        }
    }
    if !is_whole || !text.trim_start().starts_with("solid") {
        return Err(
            "this is neither whole binary STL nor whole text STL; it may be cut short".into()
        );
    }
    Ok(polygons(&corners, faces))
}

/// Writes binary STL.
pub fn write(out: &mut impl Write, triangles: &[Triangle]) -> io::Result<()> {
    let with_normal =
        |&[a, b, c]: &Triangle| Some([(b - a).cross(&(c - a)).try_normalize(0.0)?, a, b, c]);
    let facets = triangles.iter().filter_map(with_normal);
    out.write_all(&[0; 80])?;
    out.write_all(&(facets.clone().count() as u32).to_le_bytes())?;
    for facet in facets {
        facet.iter().flatten().try_for_each(|&x| out.write_all(&(x as f32).to_le_bytes()))?;
        out.write_all(&[0; 2])?;
    }
    Ok(())
}
