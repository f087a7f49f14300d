//! What a checkpoint holds in place of a tank's shapes and their files.

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Serialize};

use super::parts::Obstacle;
use super::resolved::GeometrySummary;
use super::{Sph, plan};
use crate::formats::mesh::{pack, unpack};
use crate::geometry::{Mesh, Shape, Solid};

/// A finer obstacle is kept as its bounding box. Only pictures need it: its wall particles are in the state.
const MOST_TRIANGLES: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct SavedShapes {
    #[serde(rename = "geometry")]
    summary: GeometrySummary,
    /// Each obstacle's packed triangles. It is empty for a shape that the scene itself describes.
    surfaces: Vec<String>,
}

fn encode(mesh: &Mesh) -> String {
    let outline = (mesh.triangles.len() > MOST_TRIANGLES).then(|| Mesh::cuboid(&mesh.bounds()));
    pack(outline.as_ref().unwrap_or(mesh))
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
                false => unpack(text).map(|mesh| Solid::in_place(Shape::Mesh(Arc::new(mesh)))),
            },
        );
        sph.solids = solids.collect::<Result<_, _>>()?;
        sph.summary = self.summary;
        Ok(())
    }
}
