//! The `[boids]` table.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::influences::{Attractor, Predator};
use crate::Particles;
use crate::families::colliders::{Barrier, Collider};
use crate::geometry::Cuboid;

/// Agents that steer by their neighbours. Any consistent units will do.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Boids {
    /// The rules that they follow.
    pub model: Model,
    /// A 2-D flock lives in the x-z plane.
    #[schemars(range(min = 2, max = 3))]
    pub dimensions: u32,
    /// How many start, spread uniformly and heading anywhere. The default is 10,000.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub count: Option<usize>,
    /// A particle file to start from instead.
    pub file: Option<PathBuf>,
    /// The file's columns in order, such as ["x", "y", "z", ""], where its header does not say. An
    /// empty name passes over a column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// Where they start, and unless the boundary is open, where they stay.
    pub domain: Cuboid,
    /// What happens at the domain's faces.
    pub boundary: Boundary,
    /// How far a boid sees.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length", "live" = true))]
    pub radius: f64,
    /// The speed at the start. In Vicsek's and Couzin's models it never changes.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "speed", "live" = true))]
    pub speed: f64,
    /// In each sub-interval, a turn drawn uniformly from within noise / 2: Vicsek's eta.
    #[schemars(range(min = 0, max = 6.3), extend("unit" = "radians", "live" = true))]
    pub noise: f64,
    /// Vicsek: what the noise does.
    #[schemars(extend("live" = true, "for" = ["vicsek"]))]
    pub noise_kind: Noise,
    /// Reynolds and Couzin: the whole angle within which a boid sees. The rest is its blind angle.
    #[schemars(range(min = 0, max = 360), extend("unit" = "degrees", "live" = true, "for" = ["reynolds", "couzin"]))]
    pub field_of_view: f64,
    /// Reynolds: no boid flies slower. The default is half of `speed`.
    #[schemars(range(min = 0), extend("unit" = "speed", "live" = true, "for" = ["reynolds"]))]
    pub min_speed: Option<f64>,
    /// Reynolds: no boid flies faster. The default is one and a half times `speed`.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "speed", "live" = true, "for" = ["reynolds"]))]
    pub max_speed: Option<f64>,
    /// Reynolds: how strongly a boid avoids those that are too near.
    #[schemars(range(min = 0), extend("live" = true, "for" = ["reynolds"]))]
    pub separation: f64,
    /// Reynolds: the part of `radius` that is too near.
    #[schemars(range(max = 1), extend("exclusiveMinimum" = 0, "live" = true, "for" = ["reynolds"]))]
    pub personal_space: f64,
    /// Reynolds: how strongly a boid matches its neighbours' mean velocity.
    #[schemars(range(min = 0), extend("live" = true, "for" = ["reynolds"]))]
    pub alignment: f64,
    /// Reynolds: how strongly a boid makes for its neighbours' mean position.
    #[schemars(range(min = 0), extend("live" = true, "for" = ["reynolds"]))]
    pub cohesion: f64,
    /// The limit on Reynolds' three rules together, in units of speed² / radius. Walls and obstacles
    /// repel with up to twice this.
    #[schemars(range(min = 0), extend("live" = true))]
    pub agility: f64,
    /// Couzin: a boid turns from any that are nearer than this. The default is `radius` / 15.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length", "live" = true, "for" = ["couzin"]))]
    pub repulsion_radius: Option<f64>,
    /// Couzin: it lines up with those nearer than this, and makes for the rest out to `radius`. The
    /// default is `radius` / 2.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length", "live" = true, "for" = ["couzin"]))]
    pub orientation_radius: Option<f64>,
    /// Couzin: the most that a boid turns in a unit of time.
    #[schemars(range(min = 0), extend("unit" = "degrees", "live" = true, "for" = ["couzin"]))]
    pub turn_rate: f64,
    /// Shapes that boids steer round, and bounce off if they must.
    pub obstacle: Vec<Barrier>,
    /// Points that draw the flock.
    pub attractor: Vec<Attractor>,
    /// Up to eight predators that the flock flees.
    pub predator: Vec<Predator>,
    #[serde(skip)]
    pub(super) listed: Option<Arc<Particles>>,
    /// The ids of the boids that a program has removed, in order.
    #[serde(skip)]
    pub(super) removed: Vec<u32>,
    #[serde(skip)]
    pub(super) colliders: Vec<Collider>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Noise {
    /// It turns the new heading.
    Angular,
    /// It is the length, in units of `speed`, of a random vector added to the mean velocity.
    Vectorial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// Separation, alignment and cohesion.
    Reynolds,
    /// Each takes the mean heading of all within `radius`, with `noise`, at a constant `speed`.
    Vicsek,
    /// Zones of repulsion, orientation and attraction, at a constant `speed`.
    Couzin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Boundary {
    /// Leaving by one face is entering by the opposite one.
    Periodic,
    /// Boids turn away from the faces, and bounce if they reach one.
    Walls,
    /// There are no faces.
    Open,
}

impl Default for Boids {
    fn default() -> Self {
        Self {
            model: Model::Reynolds,
            dimensions: 3,
            count: None,
            file: None,
            columns: Vec::new(),
            domain: Cuboid { min: [0.0; 3], max: [20.0; 3] },
            boundary: Boundary::Periodic,
            radius: 1.0,
            speed: 1.0,
            min_speed: None,
            max_speed: None,
            field_of_view: 270.0,
            separation: 0.5,
            personal_space: 0.4,
            alignment: 1.5,
            cohesion: 1.0,
            agility: 3.0,
            noise: 0.0,
            noise_kind: Noise::Angular,
            repulsion_radius: None,
            orientation_radius: None,
            turn_rate: 40.0,
            obstacle: Vec::new(),
            attractor: Vec::new(),
            predator: Vec::new(),
            listed: None,
            removed: Vec::new(),
            colliders: Vec::new(),
        }
    }
}
