//! What a checkpoint holds in place of a tank's shapes and their files.

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Serialize};

use super::Sph;
use super::keys::Series;
use super::resolved::GeometrySummary;
use super::setup::placing;
use crate::formats::mesh::{pack, unpack};
use crate::geometry::{Mesh, Shape, Solid};

/// An obstacle with more triangles than this is saved as its bounding box, unless a free body could hit it. The surface
/// is otherwise needed only for drawing, since the state holds its wall particles.
const MOST_TRIANGLES: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct SavedShapes {
    #[serde(rename = "geometry")]
    summary: GeometrySummary,
    /// Each obstacle's packed triangles. It is empty for a shape that the scene itself describes.
    surfaces: Vec<String>,
    /// The rows of each table in time, in the order of `series_of`.
    #[serde(default)]
    series: Vec<Vec<(f64, [f64; 6])>>,
}

fn series_of(sph: &mut Sph) -> impl Iterator<Item = &mut Series> {
    let motions = sph.obstacle.iter_mut().flat_map(|it| &mut it.motion).chain(&mut sph.motion);
    motions
        .map(|motion| &mut motion.series)
        .chain(sph.inlet.iter_mut().map(|inlet| &mut inlet.series))
}

impl SavedShapes {
    pub fn of(sph: &Sph) -> Self {
        let encode = |mesh: Mesh| {
            let is_outline = mesh.triangles.len() > MOST_TRIANGLES
                && !sph.obstacle.iter().any(|it| it.rigid.is_free());
            pack(&if is_outline { Mesh::cuboid(&mesh.bounds()) } else { mesh })
        };
        let surfaces = sph.obstacle.iter().zip(&sph.solids);
        let surfaces = surfaces.map(|(obstacle, solid)| {
            obstacle.shape_file().map_or(String::new(), |_| encode(solid.surface()))
        });
        let series = series_of(&mut sph.clone()).map(|rows| rows.to_vec()).collect();
        Self { summary: sph.summary.clone(), surfaces: surfaces.collect(), series }
    }

    pub fn restore(self, sph: &mut Sph) -> serde_json::Result<()> {
        series_of(sph).zip(self.series).for_each(|(series, rows)| *series = Arc::new(rows));
        let solids =
            sph.obstacle.iter().zip(&self.surfaces).map(|(obstacle, text)| match text.is_empty() {
                true => placing::place(sph, &obstacle.shape, obstacle.moves(), "")
                    .and_then(|region| placing::drawn(sph, &obstacle.shape, &region))
                    .map_err(Error::custom),
                false => unpack(text).map(|mesh| Solid::in_place(Shape::Mesh(Arc::new(mesh)))),
            });
        sph.solids = solids.collect::<Result<_, _>>()?;
        sph.summary = self.summary;
        Ok(())
    }
}
