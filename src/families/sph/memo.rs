//! What a checkpoint holds in place of a tank's shapes and their files.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::Error;
use serde::{Deserialize, Serialize};

use super::Sph;
use super::filling::Census;
use crate::particles::{Mesh, Vec3};

/// A finer obstacle is kept as its bounding box. Only pictures need it: its walls are in the state.
const MOST_TRIANGLES: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct Memo {
    census: Census,
    /// Each obstacle's triangles: nine little-endian doubles each, in Base64.
    surfaces: Vec<String>,
}

fn encode(mesh: &Arc<Mesh>) -> String {
    let outline = (mesh.triangles.len() > MOST_TRIANGLES).then(|| Mesh::cuboid(&mesh.bounds()));
    let corners = outline.as_ref().unwrap_or(mesh).triangles.as_flattened();
    STANDARD.encode(corners.iter().flatten().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>())
}

fn decode(text: &String) -> serde_json::Result<Arc<Mesh>> {
    let bytes = STANDARD.decode(text).map_err(Error::custom)?;
    let numbers: Vec<_> = bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let corners: Vec<_> = numbers.as_chunks().0.iter().map(|&xyz| Vec3::from(xyz)).collect();
    Ok(Arc::new(Mesh { triangles: corners.as_chunks().0.to_vec(), ..Mesh::default() }))
}

impl Memo {
    pub fn of(sph: &Sph) -> Self {
        Self { census: sph.census.clone(), surfaces: sph.surfaces.iter().map(encode).collect() }
    }

    pub fn restore(self, sph: &mut Sph) -> serde_json::Result<()> {
        sph.surfaces = self.surfaces.iter().map(decode).collect::<Result<_, _>>()?;
        sph.census = self.census;
        Ok(())
    }
}
