//! Surfaces, from STL and OBJ files.

mod obj;
mod packed;
mod stl;
#[cfg(test)]
mod tests;
mod text;

use std::path::Path;

use encoding_rs::UTF_8;
pub use packed::{pack, unpack};
pub use stl::write as write_stl;

use crate::Result;
use crate::geometry::{Mesh, OpenShells};

/// About twenty million triangles of binary STL.
const LARGEST: u64 = 1 << 30;

pub fn read(path: &Path, open_shells: OpenShells, notes: &mut Vec<String>) -> Result<Mesh> {
    let (bytes, mut own_notes) = (super::built_in::read(path, LARGEST)?, Vec::new());
    let polygons = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("stl") => stl::read(&bytes),
        Some("obj") => obj::read(&UTF_8.decode(&bytes).0, &mut own_notes),
        _ => Err("a mesh is an .stl or .obj file".into()),
    };
    super::reading::attribute_to_file(
        path,
        polygons.and_then(|faces| faces.into_mesh(open_shells)),
        own_notes,
        notes,
    )
}
