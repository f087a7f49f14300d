//! The shapes that every family's scenes share.

use std::sync::Arc;

use nalgebra::Rotation3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Cuboid, Mesh, Vec3};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ball {
    /// Its middle.
    #[schemars(extend("unit" = "length"))]
    pub center: [f64; 3],
    /// Its radius.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub radius: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cylinder {
    /// The middle of one end.
    #[schemars(extend("unit" = "length"))]
    pub start: [f64; 3],
    /// The middle of the other.
    #[schemars(extend("unit" = "length"))]
    pub end: [f64; 3],
    /// Its radius.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub radius: f64,
}

/// One shape, and where it goes.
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
    /// Multiplies the shape's coordinates.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub scale: Option<f64>,
    /// Then turns it about its origin: about x, then y, then z.
    #[schemars(extend("unit" = "degrees"))]
    pub rotation: [f64; 3],
    /// Then moves it by this.
    #[schemars(extend("unit" = "length"))]
    pub position: [f64; 3],
}

/// What a `Shape` names, before it is put in its place.
#[derive(Clone, Copy)]
pub enum Primitive {
    Cuboid(Cuboid),
    Ball(Ball),
    Cylinder(Cylinder),
}

impl Primitive {
    pub fn mesh(self) -> Mesh {
        match self {
            Self::Cuboid(cuboid) => Mesh::cuboid(&cuboid),
            Self::Ball(ball) => Mesh::sphere(ball.center.into(), ball.radius),
            Self::Cylinder(Cylinder { start, end, radius }) => {
                Mesh::cylinder(start.into(), end.into(), radius)
            }
        }
    }
}

impl Shape {
    /// The one form that is given, or none if the family's own kind is given in its place. `own` is
    /// that kind's key, and whether it is there. In 2-D a box gets some depth to slice through.
    pub fn form(&self, own: (&str, bool), dimensions: u32, key: &str) -> Result<Option<Primitive>> {
        match (self.cuboid, self.sphere, self.cylinder, own.1) {
            (Some(cuboid), None, None, false) => {
                cuboid.require_volume(dimensions, &format!("{key}.box"))?;
                let depth = if dimensions == 2 { cuboid.size().norm() } else { 0.0 };
                Ok(Some(Primitive::Cuboid(cuboid.seen_in(dimensions).grown(Vec3::y() * depth))))
            }
            (None, Some(ball), None, false) => Ok(Some(Primitive::Ball(ball))),
            (None, None, Some(Cylinder { start, end, .. }), false) if start == end => {
                Err(Error::at_key(format!("{key}.cylinder"), "a cylinder's two ends must differ"))
            }
            (None, None, Some(cylinder), false) => Ok(Some(Primitive::Cylinder(cylinder))),
            (None, None, None, true) => Ok(None),
            _ => Err(Error::at_key(
                key,
                format!("give exactly one of `box`, `sphere`, `cylinder` and `{}`", own.0),
            )),
        }
    }

    pub fn scale(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }

    pub fn turn(&self) -> Rotation3<f64> {
        let [roll, pitch, yaw] = self.rotation.map(f64::to_radians);
        Rotation3::from_euler_angles(roll, pitch, yaw)
    }

    /// Where a point of the form ends up.
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.turn() * (point * self.scale()) + Vec3::from(self.position)
    }

    /// A mesh in the shape's place. A 2-D scene takes the slice through its middle in y.
    pub fn placed(&self, mesh: Mesh, dimensions: u32) -> Arc<Mesh> {
        let (turn, scale, position) = (self.turn(), self.scale(), Vec3::from(self.position));
        let mesh = mesh.mapped(|p| turn * (p * scale) + position);
        let offset = if dimensions == 2 { mesh.bounds().centre().y } else { 0.0 };
        Arc::new(mesh.mapped(|p| p - Vec3::y() * offset))
    }
}

/// A direction that a scene gives, as a unit vector.
pub fn direction(given: [f64; 3], key: impl Into<String>) -> Result<Vec3> {
    let unit = Vec3::from(given).try_normalize(0.0).filter(|unit| unit.norm() > 0.5);
    unit.ok_or_else(|| Error::at_key(key, "a direction cannot be zero"))
}
