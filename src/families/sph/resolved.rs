//! What resolving a scene learns of its shapes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::sampling::{Moments, Region, SolidParts, WallParticle};
use crate::geometry::Cuboid;

/// The region of each fluid and each obstacle, in the scene's order. Their bounds are cut to the tank, except where
/// they continue across a periodic face or can move.
#[derive(Clone, Default)]
pub struct PlacedShapes {
    pub fluids: Vec<Region>,
    pub solids: Vec<Region>,
    /// The obstacles' parts in the tank. `fit_obstacles` finds them, and their wall particles, which are `fitted`.
    pub parts: Option<Arc<SolidParts>>,
    pub fitted: Arc<Vec<WallParticle>>,
    /// The z of the liquid's surface, if the liquid is to be relaxed before the start.
    pub relaxation_level: Option<f64>,
}

impl std::fmt::Debug for PlacedShapes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("PlacedShapes").finish_non_exhaustive()
    }
}

/// What a solver needs to know of the shapes. A checkpoint holds it in their place.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GeometrySummary {
    /// The most fluid particles that there can be, and how many there are at the start.
    pub fluid: usize,
    pub at_start: usize,
    /// Whether the liquid has no free surface.
    pub is_full: bool,
    /// The scene's seed, which gives irregular waves their phases.
    pub seed: u64,
    /// Each obstacle's volume, centroid and inertia. A fixed obstacle has only its centre.
    pub moments: Vec<Moments>,
    /// The number of wall particles.
    pub walls: usize,
    /// The volume of one fluid particle at rest.
    pub volume: f64,
    /// The bounds of each fluid and each obstacle.
    pub fluids: Vec<Cuboid>,
    pub solids: Vec<Cuboid>,
    /// The depth of the water at the paddle.
    pub paddle_depth: f64,
    /// For each gauge, the ranges of z above it that are inside obstacles.
    pub solid_spans: Vec<Vec<[f64; 2]>>,
}
