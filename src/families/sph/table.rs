//! The `[sph]` table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keys::{Fluid, Gauge, Inlet, Motion, Obstacle, Outlet, Paddle, Shake};
use super::resolved::{GeometrySummary, PlacedShapes};
use crate::geometry::{Cuboid, Solid};

/// A liquid in a tank. SI units; the defaults are water under Earth's gravity.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sph {
    /// A 2-D scene lives in the x-z plane, and its masses and energies are per metre of y.
    #[schemars(range(min = 2, max = 3))]
    pub dimensions: u32,
    /// The numerical method.
    pub method: Method,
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
    /// The velocity at which a lid that does not slip slides in its own plane.
    #[schemars(extend("unit" = "m/s"))]
    pub lid_velocity: [f64; 3],
    /// For x, y and z: whether the tank repeats along that axis, and has no walls across it.
    pub periodic: [bool; 3],
    /// Whether walls drag on the liquid that touches them.
    pub walls: Walls,
    /// For turbulent flow along walls that slip: their stress over the density and the square of the speed.
    /// It is about 0.004 for a smooth flume, and 0.01 for sand.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 0, max = 1))]
    pub wall_friction: f64,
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
    /// In newtons a metre. Water's is 0.072.
    #[schemars(range(min = 0))]
    pub surface_tension: f64,
    /// The angle within the liquid at which its surface meets a solid, under surface tension.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 0, max = 180), extend("unit" = "degrees"))]
    pub contact_angle: f64,
    /// Monaghan's alpha. The default is 0.02, or 0.001 with a paddle, or 0 where `viscosity` is given. Under
    /// surface tension it is raised as far as the surface needs to stay smooth.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 0, max = 1))]
    pub artificial_viscosity: Option<f64>,
    /// The delta of delta-SPH, which smooths noise out of the density.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 0, max = 0.2))]
    pub density_diffusion: f64,
    /// How strongly particles are shifted towards an even spread. 0 turns that off.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 0, max = 10))]
    pub shifting: f64,
    /// The part of h that sound may cross in one sub-interval.
    #[schemars(range(max = 0.5), extend("exclusiveMinimum" = 0))]
    pub cfl: f64,
    /// The time between rows of `gauges.csv`. The default is that of the diagnostics.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "s"))]
    pub gauge_interval: Option<f64>,
    /// With inlets, the most particles that there can be at once. The default would fill the tank.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub capacity: Option<usize>,
    /// Whether a run writes the liquid's surface as a mesh beside each state.
    pub export_surface: bool,
    pub shake: Option<Shake>,
    /// How the tank moves. Results are in the tank's own frame.
    pub motion: Option<Motion>,
    pub paddle: Option<Paddle>,
    /// Where there is liquid at the start.
    pub fluid: Vec<Fluid>,
    /// Solids in the tank. Liquid that would overlap one is left out.
    pub obstacle: Vec<Obstacle>,
    /// Where liquid flows in.
    pub inlet: Vec<Inlet>,
    /// Where it flows out.
    pub outlet: Vec<Outlet>,
    /// Instruments, whose readings a run writes to `gauges.csv`.
    pub gauge: Vec<Gauge>,
    /// Empty in a scene that comes from a checkpoint, which has its summary already.
    #[serde(skip)]
    pub(super) placed: PlacedShapes,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Walls follow their surfaces, and particles are shifted.
    DeltaPlus,
    /// That of version 0.1, for repeating its results. Slopes are staircases, and holes open in wakes.
    Delta,
}

impl Default for Sph {
    fn default() -> Self {
        Self {
            dimensions: 3,
            method: Method::DeltaPlus,
            lid_velocity: [0.0; 3],
            surface_tension: 0.0,
            contact_angle: 90.0,
            shifting: 1.0,
            wall_friction: 0.0,
            capacity: None,
            export_surface: false,
            motion: None,
            inlet: Vec::new(),
            outlet: Vec::new(),
            spacing: None,
            smoothing: 2.0,
            tank: Cuboid { min: [0.0; 3], max: [1.0; 3] },
            lid: false,
            periodic: [false; 3],
            gauge_interval: None,
            shake: None,
            paddle: None,
            gauge: Vec::new(),
            placed: PlacedShapes::default(),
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
