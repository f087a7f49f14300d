//! What a checkpoint holds in place of a tank's shapes and their files.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::Error;
use serde::{Deserialize, Serialize};

use super::summary::GeometrySummary;
use super::{Sph, plan};
use crate::geometry::{Mesh, Vec3};

/// A finer obstacle is kept as its bounding box. Only pictures need it: its walls are in the state.
const MOST_TRIANGLES: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct SavedShapes {
    summary: GeometrySummary,
    /// Each obstacle's triangles: nine little-endian doubles each, in Base64. It is empty for a
    /// shape that the scene itself describes.
    surfaces: Vec<String>,
}

fn encode(mesh: &Arc<Mesh>) -> String {
    let outline = (mesh.triangles.len() > MOST_TRIANGLES).then(|| Mesh::cuboid(&mesh.bounds()));
    let corners = outline.as_ref().unwrap_or(mesh).triangles.as_flattened();
    STANDARD.encode(corners.iter().flatten().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>())
}

fn decode(text: &str) -> serde_json::Result<Arc<Mesh>> {
    let bytes = STANDARD.decode(text).map_err(Error::custom)?;
    let numbers: Vec<_> = bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let corners: Vec<_> = numbers.as_chunks().0.iter().map(|&xyz| Vec3::from(xyz)).collect();
    Ok(Arc::new(Mesh { triangles: corners.as_chunks().0.to_vec(), ..Mesh::default() }))
}

impl SavedShapes {
    pub fn of(sph: &Sph) -> Self {
        let surfaces = sph.obstacle.iter().zip(&sph.surfaces);
        let surfaces = surfaces.map(|(solid, surface)| {
            solid.shape.mesh.as_ref().map_or(String::new(), |_| encode(surface))
        });
        Self { summary: sph.summary.clone(), surfaces: surfaces.collect() }
    }

    pub fn restore(self, sph: &mut Sph) -> serde_json::Result<()> {
        let surfaces =
            sph.obstacle.iter().zip(&self.surfaces).map(|(solid, text)| match text.is_empty() {
                true => plan::place(sph, &solid.shape, "")
                    .map(|region| region.surface())
                    .map_err(Error::custom),
                false => decode(text),
            });
        sph.surfaces = surfaces.collect::<Result<_, _>>()?;
        sph.summary = self.summary;
        Ok(())
    }
}
