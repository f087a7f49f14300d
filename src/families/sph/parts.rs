//! What a scene puts in its tank: liquid, obstacles, gauges, and things that move the walls.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::families::shapes::ShapeKeys;
use crate::geometry::{BoxIndex, Cuboid, Mesh, Shape, Solid, Vec3};
use crate::{Result, formats};

/// A shape or a mesh.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Body {
    /// A closed STL or OBJ mesh. One in millimetres needs scale = 0.001.
    pub mesh: Option<PathBuf>,
    #[serde(flatten)]
    shape: ShapeKeys,
    #[serde(skip)]
    loaded: Option<Arc<Mesh>>,
}

/// A solid as lattices are cut by it.
#[derive(Clone, Debug)]
pub struct Region {
    pub bounds: Cuboid,
    /// None for a box that fills `bounds`.
    pub mesh: Option<Arc<Mesh>>,
}

impl Body {
    pub fn read_file(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        if let Some(path) = &mut self.mesh {
            *path = formats::built_in::locate(folder, path);
            self.loaded = Some(Arc::new(formats::mesh::read(path, notes)?));
        }
        Ok(())
    }

    pub fn solid(&self, dimensions: u32, key: &str) -> Result<Solid> {
        self.shape.solid(("mesh", self.loaded.clone().map(Shape::Mesh)), dimensions, key)
    }
}

impl Region {
    pub fn of(solid: &Solid, dimensions: u32) -> Self {
        match solid.shape {
            Shape::Cuboid(cuboid) if solid.pose.rotation.matrix().is_identity(0.0) => {
                let bounds =
                    Cuboid::new(solid.pose.apply(cuboid.low()), solid.pose.apply(cuboid.high()));
                Self { bounds: bounds.seen_in(dimensions), mesh: None }
            }
            _ => {
                let mesh = solid.surface();
                Self { bounds: mesh.bounds().seen_in(dimensions), mesh: Some(mesh.into()) }
            }
        }
    }

    /// A surface for rays to hit, which the flat boxes of a 2-D scene lack.
    pub fn solid_surface(&self) -> Arc<Mesh> {
        let depth = if self.bounds.size().y == 0.0 { self.bounds.size().norm() } else { 0.0 };
        self.mesh
            .clone()
            .unwrap_or_else(|| Mesh::cuboid(&self.bounds.grown(Vec3::y() * depth)).into())
    }
}

/// Regions that each belong to one of a scene's fluids or obstacles, indexed by their bounds.
pub struct Regions {
    /// With each one's place in the scene's list.
    pub all: Vec<(usize, Region)>,
    index: BoxIndex,
}

impl Regions {
    pub fn new(all: Vec<(usize, Region)>) -> Self {
        Self { index: BoxIndex::new(all.iter().map(|(_, region)| region.bounds)), all }
    }

    /// Those within `margin` of `bounds`, each with its place in `all`.
    pub fn near(
        &self,
        bounds: &Cuboid,
        margin: f64,
    ) -> impl Iterator<Item = (usize, &Region)> + use<'_> {
        let places = self.index.touching(&bounds.grown(Vec3::repeat(margin)));
        places.into_iter().map(|place| (place, &self.all[place].1))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Fluid {
    #[serde(flatten)]
    pub shape: Body,
    /// Its velocity at the start.
    #[schemars(extend("unit" = "m/s"))]
    pub velocity: [f64; 3],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Obstacle {
    /// A name for a force gauge to use.
    pub name: Option<String>,
    #[serde(flatten)]
    pub shape: Body,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gauge {
    /// Its column in `gauges.csv`.
    pub name: String,
    /// Reads pascals at this point.
    #[schemars(extend("unit" = "m"))]
    pub pressure: Option<[f64; 3]>,
    /// Reads the metres of water above this point.
    #[schemars(extend("unit" = "m"))]
    pub height: Option<[f64; 3]>,
    /// Reads the newtons on the obstacle with this name, as the columns NAME_x, NAME_y and NAME_z.
    pub force: Option<String>,
}

impl Gauge {
    pub fn columns(&self) -> Vec<String> {
        match self.force {
            Some(_) => ["x", "y", "z"].map(|axis| format!("{}_{axis}", self.name)).into(),
            None => vec![self.name.clone()],
        }
    }
}

/// Moves the tank by amplitude × sin(2π t / period). Results are in the tank's own frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shake {
    /// The greatest displacement.
    #[schemars(extend("unit" = "m"))]
    pub amplitude: [f64; 3],
    /// The time of one cycle.
    #[schemars(range(min = 1e-3), extend("unit" = "s"))]
    pub period: f64,
    /// When the shaking stops. By default it never does.
    #[schemars(range(min = 0), extend("unit" = "s"))]
    pub duration: Option<f64>,
}

/// Makes the wall at the tank's lowest x a piston that sends regular waves along it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paddle {
    /// From trough to crest.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m"))]
    pub wave_height: f64,
    /// The time from crest to crest.
    #[schemars(range(min = 1e-3), extend("unit" = "s"))]
    pub period: f64,
    /// The length at the far end that absorbs the waves. The default is a wavelength, or half the
    /// tank if that is less.
    #[schemars(range(min = 0), extend("unit" = "m"))]
    pub damping: Option<f64>,
}

impl Paddle {
    /// By linear theory, in water of this depth.
    pub fn wavelength(&self, depth: f64, g: f64) -> f64 {
        let deep = (TAU / self.period).powi(2) / g;
        TAU / (0..100).fold(deep, |k, _| (k * deep / (k * depth).tanh()).sqrt())
    }

    /// Half the stroke that gives the wave height, by Biésel's transfer function for a piston.
    pub fn amplitude(&self, depth: f64, g: f64) -> f64 {
        let twice = (2.0 * TAU * depth / self.wavelength(depth, g)).min(100.0);
        self.wave_height * (twice.sinh() + twice) / (4.0 * (twice.cosh() - 1.0))
    }
}
