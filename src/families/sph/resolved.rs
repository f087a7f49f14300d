//! What resolving a scene learns of its shapes.

use serde::{Deserialize, Serialize};

use super::parts::Region;
use crate::geometry::Cuboid;

/// Each fluid and each obstacle, in the scene's order. Their bounds are cut to the tank, except where
/// they carry on across a periodic face.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub fluids: Vec<Region>,
    pub solids: Vec<Region>,
}

/// What a solver needs to know of the shapes. A checkpoint holds it in their place.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GeometrySummary {
    pub fluid: usize,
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
