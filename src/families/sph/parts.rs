//! What a scene puts in its tank: liquid, obstacles, gauges, and things that move the walls.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::Rotation3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::particles::{Cuboid, Mesh, Vec3};
use crate::{Error, Result, formats};

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ball {
    /// Its middle.
    #[schemars(extend("unit" = "m"))]
    pub center: [f64; 3],
    /// Its radius.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m"))]
    pub radius: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cylinder {
    /// The middle of one end.
    #[schemars(extend("unit" = "m"))]
    pub start: [f64; 3],
    /// The middle of the other.
    #[schemars(extend("unit" = "m"))]
    pub end: [f64; 3],
    /// Its radius.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m"))]
    pub radius: f64,
}

/// One shape, and where it goes. A 2-D scene takes the slice through the shape's middle in y.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Shape {
    /// A box.
    #[serde(rename = "box")]
    pub cuboid: Option<Cuboid>,
    /// A sphere.
    pub sphere: Option<Ball>,
    /// A cylinder.
    pub cylinder: Option<Cylinder>,
    /// A closed STL or OBJ mesh.
    pub mesh: Option<PathBuf>,
    /// Multiplies the shape's coordinates: 0.001 for a mesh in millimetres.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub scale: Option<f64>,
    /// Then turns it about its origin: about x, then y, then z.
    #[schemars(extend("unit" = "degrees"))]
    pub rotation: [f64; 3],
    /// Then moves it by this.
    #[schemars(extend("unit" = "m"))]
    pub position: [f64; 3],
    #[serde(skip)]
    loaded: Option<Arc<Mesh>>,
}

/// A shape in its place.
#[derive(Clone, Debug)]
pub struct Region {
    pub bounds: Cuboid,
    /// None for a box that fills `bounds`.
    pub mesh: Option<Arc<Mesh>>,
}

impl Shape {
    pub fn read_file(&mut self, folder: &Path) -> Result<()> {
        if let Some(path) = &mut self.mesh {
            if formats::mesh::built_in(path).is_none() {
                *path = folder.join(&path);
            }
            self.loaded = Some(Arc::new(formats::mesh::read(path)?));
        }
        Ok(())
    }

    pub fn region(&self, dimensions: u32, key: &str) -> Result<Region> {
        let [roll, pitch, yaw] = self.rotation.map(f64::to_radians);
        let turn = Rotation3::from_euler_angles(roll, pitch, yaw);
        let place = |p: Vec3| turn * (p * self.scale.unwrap_or(1.0)) + Vec3::from(self.position);
        let mesh = match (self.cuboid, self.sphere, self.cylinder, &self.loaded) {
            (Some(cuboid), None, None, None) => {
                cuboid.require_volume(dimensions, &format!("{key}.box"))?;
                if self.rotation == [0.0; 3] {
                    let bounds = Cuboid::new(place(cuboid.low()), place(cuboid.high()));
                    return Ok(Region { bounds: bounds.seen_in(dimensions), mesh: None });
                }
                let width = if dimensions == 2 { cuboid.size().norm() } else { 0.0 };
                Mesh::cuboid(&cuboid.seen_in(dimensions).grown(Vec3::y() * width))
            }
            (None, Some(ball), None, None) => Mesh::sphere(ball.center.into(), ball.radius),
            (None, None, Some(Cylinder { start, end, .. }), None) if start == end => {
                return Err(Error::at_key(
                    format!("{key}.cylinder"),
                    "a cylinder's two ends must differ",
                ));
            }
            (None, None, Some(Cylinder { start, end, radius }), None) => {
                Mesh::cylinder(start.into(), end.into(), radius)
            }
            (None, None, None, Some(mesh)) => Mesh::clone(mesh),
            _ => {
                return Err(Error::at_key(
                    key,
                    "give exactly one of `box`, `sphere`, `cylinder` and `mesh`",
                ));
            }
        };
        let mesh = mesh.mapped(place);
        let offset =
            if dimensions == 2 { Vec3::y() * mesh.bounds().centre().y } else { Vec3::zeros() };
        let mesh = mesh.mapped(|p| p - offset);
        Ok(Region { bounds: mesh.bounds().seen_in(dimensions), mesh: Some(Arc::new(mesh)) })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Fluid {
    #[serde(flatten)]
    pub shape: Shape,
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
    pub shape: Shape,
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
