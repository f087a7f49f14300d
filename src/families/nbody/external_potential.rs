//! Fixed external potentials.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Vec3;
use crate::{Error, Result};

/// A fixed potential, which pulls on every body and never moves. Models at rest at its position
/// start in balance with it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExternalPotential {
    /// Its shape.
    pub model: Shape,
    /// Its total mass; for an NFW halo, the mass within `concentration` scale lengths.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "mass"))]
    pub mass: f64,
    /// Its scale length. For a point mass this is a softening, and the default is 0.
    #[schemars(range(min = 0), extend("unit" = "length"))]
    pub radius: Option<f64>,
    /// A Miyamoto-Nagai disc's scale height.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub thickness: Option<f64>,
    /// An NFW halo's concentration. The default is 10.
    #[schemars(range(min = 0.1))]
    pub concentration: Option<f64>,
    /// Its centre.
    #[serde(default)]
    #[schemars(extend("unit" = "length"))]
    pub position: [f64; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// A point mass.
    PointMass,
    /// The halo of Navarro, Frenk and White.
    Nfw,
    /// The disc of Miyamoto and Nagai, in the x-y plane.
    MiyamotoNagai,
}

/// An NFW halo's mass within `x` scale lengths, in units of 4π ρ₀ a³.
fn halo_mass(x: f64) -> f64 {
    if x < 1e-4 { x * x * (0.5 - x * (2.0 / 3.0 - 0.75 * x)) } else { x.ln_1p() - x / (1.0 + x) }
}

impl ExternalPotential {
    pub fn check(&self, key: &str) -> Result<()> {
        let is_disc = self.model == Shape::MiyamotoNagai;
        let faults = [
            (
                "radius",
                self.model != Shape::PointMass && self.scales()[0] == 0.0,
                "this potential needs a `radius` above 0",
            ),
            (
                "thickness",
                self.thickness.is_some() != is_disc,
                "a Miyamoto-Nagai disc needs a `thickness`, and nothing else has one",
            ),
            (
                "concentration",
                self.concentration.is_some() && !self.is_halo(),
                "only an NFW halo has this",
            ),
        ];
        Error::at_first(key, &faults)
    }

    pub fn is_halo(&self) -> bool {
        self.model == Shape::Nfw
    }

    /// The a and b of Miyamoto and Nagai's formula, which with a = 0 is a softened point mass.
    pub fn scales(&self) -> [f64; 2] {
        let radius = self.radius.unwrap_or(0.0);
        if self.model == Shape::PointMass {
            [0.0, radius]
        } else {
            [radius, self.thickness.unwrap_or(0.0)]
        }
    }

    /// About the distance from its centre within which its pull stops growing.
    pub fn core_radius(&self) -> f64 {
        let [radius, height] = self.scales();
        0.1 * radius + height
    }

    /// The mass in the potential's formula.
    pub fn strength(&self) -> f64 {
        if self.is_halo() {
            self.mass / halo_mass(self.concentration.unwrap_or(10.0))
        } else {
            self.mass
        }
    }

    /// The acceleration and the potential at a point, with G = 1.
    pub fn field_at(&self, point: Vec3) -> (Vec3, f64) {
        let (d, [a, b], mass) = (point - Vec3::from(self.position), self.scales(), self.strength());
        if self.is_halo() {
            let r = d.norm().max(1e-50 * a);
            return (-mass * halo_mass(r / a) / r.powi(3) * d, -mass * (r / a).ln_1p() / r);
        }
        let height = d.z.hypot(b);
        let distance = d.xy().norm().hypot(a + height);
        let stretch = if a > 0.0 { 1.0 + a / height } else { 1.0 };
        (-mass / distance.powi(3) * Vec3::new(d.x, d.y, d.z * stretch), -mass / distance)
    }

    /// The mass that would give its pull at radius `r` in the x-y plane.
    pub fn mass_within(&self, r: f64) -> f64 {
        -self.field_at(Vec3::from(self.position) + Vec3::x() * r).0.x * r * r
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pull_is_the_slope_of_its_potential_and_holds_the_stated_mass() {
        for (model, thickness, edge) in [
            (Shape::PointMass, None, 1e5),
            (Shape::Nfw, None, 20.0),
            (Shape::MiyamotoNagai, Some(0.3), 1e5),
        ] {
            let external = ExternalPotential {
                model,
                mass: 7.0,
                radius: Some(2.0),
                thickness,
                concentration: None,
                position: [1.0, 0.0, -1.0],
            };
            let at = Vec3::new(0.3, 1.1, -0.8);
            let slope = Vec3::from_fn(|axis, _| {
                let step = Vec3::ith(axis, 1e-5);
                (external.field_at(at + step).1 - external.field_at(at - step).1) / 2e-5
            });
            assert!((external.field_at(at).0 + slope).norm() < 1e-8, "{model:?}");
            assert!((external.mass_within(edge) - 7.0).abs() < 1e-6, "{model:?}");
        }
    }
}
