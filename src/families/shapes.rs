//! The keys with which every family's scenes describe a solid.

use nalgebra::Rotation3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Cuboid, Pose, Shape, Solid, Vec3};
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
pub struct ShapeKeys {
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

impl ShapeKeys {
    /// The solid that the keys describe. Each family offers one more kind of shape: `own` is its key,
    /// and that shape if it was given. A 2-D scene slices a solid through its middle in y.
    pub fn solid(&self, own: (&str, Option<Shape>), dimensions: u32, key: &str) -> Result<Solid> {
        let shape = match (self.cuboid, self.sphere, self.cylinder, own.1) {
            (Some(cuboid), None, None, None) => {
                cuboid.require_volume(dimensions, &format!("{key}.box"))?;
                let depth = if dimensions == 2 { cuboid.size().norm() } else { 0.0 };
                Shape::Cuboid(cuboid.seen_in(dimensions).grown(Vec3::y() * depth))
            }
            (None, Some(Ball { center, radius }), None, None) => {
                Shape::Ball { centre: center.into(), radius }
            }
            (None, None, Some(Cylinder { start, end, .. }), None) if start == end => {
                let why = "a cylinder's two ends must differ";
                return Err(Error::at_key(format!("{key}.cylinder"), why));
            }
            (None, None, Some(Cylinder { start, end, radius }), None) => {
                Shape::Cylinder { start: start.into(), end: end.into(), radius }
            }
            (None, None, None, Some(shape)) => shape,
            _ => {
                let why =
                    format!("give exactly one of `box`, `sphere`, `cylinder` and `{}`", own.0);
                return Err(Error::at_key(key, why));
            }
        };
        let pose = Pose {
            scale: self.scale(),
            rotation: self.rotation(),
            translation: self.position.into(),
        };
        let solid = Solid { shape, pose };
        Ok(if dimensions == 2 { solid.shifted(-Vec3::y() * solid.centre().y) } else { solid })
    }

    pub fn rotation(&self) -> Rotation3<f64> {
        let [roll, pitch, yaw] = self.rotation.map(f64::to_radians);
        Rotation3::from_euler_angles(roll, pitch, yaw)
    }

    pub fn scale(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }
}

/// A direction that a scene gives, as a unit vector.
pub fn direction(given: [f64; 3], key: impl Into<String>) -> Result<Vec3> {
    let unit = Vec3::from(given).try_normalize(0.0).filter(|unit| unit.norm() > 0.5);
    unit.ok_or_else(|| Error::at_key(key, "a direction cannot be zero"))
}
