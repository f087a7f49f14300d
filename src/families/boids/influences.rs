//! The attractors and the predators that act on a flock.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::primitives::random;
use crate::solver::tidy;

/// The length of the arrays of `Pursuit` in `cl/boids/steer.cl`.
pub const MOST_PREDATORS: usize = 8;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Attractor {
    /// Where it is.
    #[schemars(extend("unit" = "length"))]
    pub position: [f64; 3],
    /// It draws only boids that are farther away than this.
    #[schemars(range(min = 0), extend("unit" = "length", "live" = true))]
    pub radius: f64,
    /// Its pull on far boids, in units of speed² / radius. A negative one repels.
    #[schemars(extend("live" = true))]
    pub strength: f64,
}

impl Default for Attractor {
    fn default() -> Self {
        Self { position: [0.0; 3], radius: 0.0, strength: 0.5 }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Predator {
    /// Where it starts. The default is the domain's lowest corner.
    #[schemars(extend("unit" = "length"))]
    pub position: Option<[f64; 3]>,
    /// The default is twice the flock's `speed`.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "speed", "live" = true))]
    pub speed: Option<f64>,
    /// How far away boids flee it, which is also the radius of its tightest turn. The default is
    /// four times the flock's `radius`.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub radius: Option<f64>,
    /// How hard the nearest boids flee, in units of the flock's speed² / radius.
    #[schemars(range(min = 0))]
    pub fear: f64,
    /// How long it chases one boid before it picks another at random. The default is the time in
    /// which it flies ten times its `radius`.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "time", "live" = true))]
    pub patience: Option<f64>,
}

impl Default for Predator {
    fn default() -> Self {
        Self { position: None, speed: None, radius: None, fear: 6.0, patience: None }
    }
}

/// A predator with its defaults filled in.
#[derive(Clone, Copy)]
pub struct ResolvedPredator {
    pub position: [f64; 3],
    pub speed: f64,
    pub radius: f64,
    /// As an acceleration.
    pub fear: f64,
    pub patience: f64,
}

impl ResolvedPredator {
    /// Which of the `boids`, in id order, the predator with this `index` is after at `time`.
    pub fn prey(&self, index: usize, time: f64, seed: u64, boids: usize) -> u32 {
        let chase = tidy(time / self.patience) as u32;
        random::bits([index as u32, chase, 0, 2], seed)[0] % boids as u32
    }
}
