//! What resolving a scene learns of its shapes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cut_cells::{Parts, WallParticle};
use super::parts::Region;
use super::rigid::Moments;
use crate::geometry::Cuboid;

/// Each fluid and each obstacle, in the scene's order. Their bounds are cut to the tank, except where
/// they carry on across a periodic face or can move.
#[derive(Clone, Default)]
pub struct Plan {
    pub fluids: Vec<Region>,
    pub solids: Vec<Region>,
    /// The obstacles' parts in the tank, and their wall particles, once those have been fitted to them.
    pub parts: Option<Arc<Parts>>,
    pub fitted: Arc<Vec<WallParticle>>,
    /// The z of the surface, if the water is to be eased into place round the solids before the start.
    pub relaxes_under: Option<f64>,
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Plan").finish_non_exhaustive()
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
    /// The scene's, for irregular waves.
    pub seed: u64,
    /// Of each obstacle. One that is fixed has only a centre.
    pub moments: Vec<Moments>,
    pub walls: usize,
    /// Of one fluid particle at rest.
    pub volume: f64,
    /// The bounds of each fluid and each obstacle.
    pub fluids: Vec<Cuboid>,
    pub solids: Vec<Cuboid>,
    /// Of the water at the paddle.
    pub paddle_depth: f64,
    /// For each gauge, the ranges of z above it that are inside obstacles.
    pub solid_spans: Vec<Vec<[f64; 2]>>,
}
