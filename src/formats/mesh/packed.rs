//! Triangles as text within a checkpoint's header: nine little-endian doubles each, in Base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::Error;

use crate::geometry::{Mesh, Vec3};

pub fn pack(mesh: &Mesh) -> String {
    let numbers = mesh.triangles.as_flattened().iter().flatten();
    STANDARD.encode(numbers.flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>())
}

pub fn unpack(text: &str) -> serde_json::Result<Mesh> {
    let bytes = STANDARD.decode(text).map_err(Error::custom)?;
    let numbers: Vec<_> = bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let corners: Vec<_> = numbers.as_chunks().0.iter().map(|&xyz| Vec3::from(xyz)).collect();
    Ok(Mesh { triangles: corners.as_chunks().0.to_vec(), ..Mesh::default() })
}
