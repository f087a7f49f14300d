//! The `[sph]` table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parts::{Fluid, Gauge, Obstacle, Paddle, Shake};
use super::resolved::{GeometrySummary, Plan};
use crate::geometry::{Cuboid, Solid};

/// A liquid in a tank. SI units; the defaults are water under Earth's gravity.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sph {
    /// A 2-D scene lives in the x-z plane, and its masses and energies are per metre of y.
    #[schemars(range(min = 2, max = 3))]
    pub dimensions: u32,
    /// The distance between particles. The default gives about 20,000 of them.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m"))]
    pub spacing: Option<f64>,
    /// The smoothing length h over the spacing. Particles interact within 2 h.
    #[schemars(range(min = 1, max = 3))]
    pub smoothing: f64,
    /// The inner faces of the walls.
    pub tank: Cuboid,
    /// Whether the tank is closed at the top.
    pub lid: bool,
    /// For x, y and z: whether the tank repeats along that axis, and has no walls across it.
    pub periodic: [bool; 3],
    /// Whether walls drag on the liquid that touches them.
    pub walls: Walls,
    /// The acceleration of free fall.
    #[schemars(extend("live" = true))]
    #[schemars(extend("unit" = "m/s^2"))]
    pub gravity: [f64; 3],
    /// The density at rest.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "kg/m^3"))]
    pub density: f64,
    /// The default is ten times the fastest flow expected, which keeps the density within about 1%.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m/s"))]
    pub sound_speed: Option<f64>,
    /// The kinematic viscosity, for laminar flow.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 0), extend("unit" = "m^2/s"))]
    pub viscosity: f64,
    /// Monaghan's alpha. The default is 0.02, or 0 where `viscosity` is given.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 0, max = 1))]
    pub artificial_viscosity: Option<f64>,
    /// The delta of delta-SPH, which smooths noise out of the density.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 0, max = 0.2))]
    pub density_diffusion: f64,
    /// The part of h that sound may cross in one sub-interval.
    #[schemars(range(max = 0.5), extend("exclusiveMinimum" = 0))]
    pub cfl: f64,
    /// The time between rows of `gauges.csv`. The default is that of the diagnostics.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "s"))]
    pub gauge_interval: Option<f64>,
    pub shake: Option<Shake>,
    pub paddle: Option<Paddle>,
    /// Where there is liquid at the start.
    pub fluid: Vec<Fluid>,
    /// Solids in the tank. Liquid that would overlap one is left out.
    pub obstacle: Vec<Obstacle>,
    /// Instruments, whose readings a run writes to `gauges.csv`.
    pub gauge: Vec<Gauge>,
    /// Empty in a scene that comes from a checkpoint, which has its summary already.
    #[serde(skip)]
    pub(super) plan: Plan,
    #[serde(skip)]
    pub(super) summary: GeometrySummary,
    /// Each obstacle, as it is drawn.
    #[serde(skip)]
    pub(super) solids: Vec<Solid>,
    /// What is wrong with the shapes.
    #[serde(skip)]
    pub(super) shape_warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Walls {
    /// The liquid slides along walls.
    FreeSlip,
    /// The liquid is at rest where it touches them.
    NoSlip,
}

impl Default for Sph {
    fn default() -> Self {
        Self {
            dimensions: 3,
            spacing: None,
            smoothing: 2.0,
            tank: Cuboid { min: [0.0; 3], max: [1.0; 3] },
            lid: false,
            periodic: [false; 3],
            gauge_interval: None,
            shake: None,
            paddle: None,
            gauge: Vec::new(),
            plan: Plan::default(),
            walls: Walls::FreeSlip,
            gravity: [0.0, 0.0, -9.81],
            density: 1000.0,
            sound_speed: None,
            viscosity: 0.0,
            artificial_viscosity: None,
            density_diffusion: 0.1,
            cfl: 0.3,
            fluid: Vec::new(),
            obstacle: Vec::new(),
            summary: GeometrySummary::default(),
            solids: Vec::new(),
            shape_warnings: Vec::new(),
        }
    }
}
