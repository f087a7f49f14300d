//! What a checkpoint holds in place of a tank's shapes and their files.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::Error;
use serde::{Deserialize, Serialize};

use super::parts::Obstacle;
use super::resolved::GeometrySummary;
use super::{Sph, plan};
use crate::geometry::{Mesh, Shape, Solid, Vec3};

/// A finer obstacle is kept as its bounding box. Only pictures need it: its wall particles are in the state.
const MOST_TRIANGLES: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct SavedShapes {
    #[serde(rename = "geometry")]
    summary: GeometrySummary,
    /// Each obstacle's triangles: nine little-endian doubles each, in Base64. It is empty for a
    /// shape that the scene itself describes.
    surfaces: Vec<String>,
}

fn encode(mesh: &Mesh) -> String {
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
        let surfaces = sph.obstacle.iter().zip(&sph.solids);
        let surfaces = surfaces.map(|(obstacle, solid)| {
            obstacle.shape.mesh.as_ref().map_or(String::new(), |_| encode(&solid.surface()))
        });
        Self { summary: sph.summary.clone(), surfaces: surfaces.collect() }
    }

    pub fn restore(self, sph: &mut Sph) -> serde_json::Result<()> {
        let solids = sph.obstacle.iter().zip(&self.surfaces).map(
            |(Obstacle { shape, .. }, text)| match text.is_empty() {
                true => plan::place(sph, shape, "")
                    .and_then(|region| plan::drawn(sph, shape, &region))
                    .map_err(Error::custom),
                false => decode(text).map(|mesh| Solid::in_place(Shape::Mesh(mesh))),
            },
        );
        sph.solids = solids.collect::<Result<_, _>>()?;
        sph.summary = self.summary;
        Ok(())
    }
}
