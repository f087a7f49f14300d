//! External potentials, as a scene declares them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::potential_formulas::{Component, Formula, halo_mass};
use crate::geometry::Vec3;
use crate::particles::units::{LENGTH, SPEED, System};
use crate::{Error, Result};

/// An external potential, which pulls on every body and stays where it is. Models at rest at its
/// position start in balance with it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExternalPotential {
    /// Its shape.
    pub model: Shape,
    /// Its total mass; for an NFW halo, the mass within `concentration` scale lengths. Where there is
    /// a `speed`, this follows from it.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "mass"))]
    pub mass: Option<f64>,
    /// Its scale length, or half a bar's length. For a point mass or a logarithmic halo this is a
    /// softening, and the default is 0. For MWPotential2014 it is the Sun's distance, 8 kpc by default.
    #[schemars(range(min = 0), extend("unit" = "length"))]
    pub radius: Option<f64>,
    /// The scale height of a Miyamoto-Nagai disc, or the softening of a bar.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub thickness: Option<f64>,
    /// An NFW halo's concentration. The default is 10.
    #[schemars(range(min = 0.1))]
    pub concentration: Option<f64>,
    /// A logarithmic halo's circular speed, or that of MWPotential2014 at the Sun, 220 km/s by default.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "speed"))]
    pub speed: Option<f64>,
    /// A logarithmic halo's axis ratio along z. The default is 1.
    #[schemars(range(min = 0.1, max = 10))]
    pub flattening: Option<f64>,
    /// How much wider a bar is than it is thick. The default is 0.
    #[schemars(range(min = 0), extend("unit" = "length"))]
    pub width: Option<f64>,
    /// How fast a bar turns anticlockwise about z, in radians, as in "40 km/s/kpc".
    #[schemars(extend("unit" = "1/s"))]
    pub pattern_speed: Option<f64>,
    /// A bar's angle from x at time 0.
    #[schemars(extend("unit" = "degrees"))]
    pub angle: Option<f64>,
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
    /// Plummer's sphere.
    Plummer,
    /// Hernquist's sphere.
    Hernquist,
    /// A halo with a flat rotation curve.
    Logarithmic,
    /// The softened needle of Long and Murali, which turns in the x-y plane.
    Bar,
    /// Bovy's model of the Milky Way, as in galpy.
    #[serde(rename = "MWPotential2014")]
    MilkyWay,
}

impl ExternalPotential {
    /// Checks its keys, and fills in those that follow from others.
    pub fn resolve(&mut self, key: &str, g: f64, system: Option<System>) -> Result<()> {
        let is = |shapes: &[Shape]| shapes.contains(&self.model);
        let (is_bar, is_flat) = (is(&[Shape::Bar]), is(&[Shape::Bar, Shape::MiyamotoNagai]));
        let (is_logarithmic, has_speed) =
            (is(&[Shape::Logarithmic]), is(&[Shape::Logarithmic, Shape::MilkyWay]));
        let may_lack_radius = is(&[Shape::PointMass, Shape::Logarithmic]);
        if let Some(system) = system.filter(|_| self.model == Shape::MilkyWay) {
            self.radius = self.radius.or(system.factor("kpc", LENGTH).map(|kpc| 8.0 * kpc));
            self.speed = self.speed.or(system.factor("km/s", SPEED).map(|unit| 220.0 * unit));
        }
        let faults = [
            (
                "model",
                self.model == Shape::MilkyWay && self.speed.is_none(),
                "this model needs physical units; set nbody.units",
            ),
            ("mass", self.mass.is_none() && !has_speed, "this potential needs a `mass`"),
            (
                "speed",
                self.speed.is_some() != has_speed,
                "a logarithmic halo needs a `speed`, and only it and MWPotential2014 have one",
            ),
            (
                "radius",
                !may_lack_radius && self.radius() == 0.0,
                "this potential needs a `radius` above 0",
            ),
            (
                "thickness",
                self.thickness.is_some() != is_flat,
                "a Miyamoto-Nagai disc or a bar needs a `thickness`, and nothing else has one",
            ),
            (
                "concentration",
                self.concentration.is_some() && self.model != Shape::Nfw,
                "only an NFW halo has this",
            ),
            (
                "flattening",
                self.flattening.is_some() && !is_logarithmic,
                "only a logarithmic halo has this",
            ),
            (
                "pattern_speed",
                self.pattern_speed.is_some() != is_bar,
                "a bar needs a `pattern_speed`, and nothing else has one",
            ),
            ("width", self.width.is_some() && !is_bar, "only a bar has this"),
            ("angle", self.angle.is_some() && !is_bar, "only a bar has this"),
        ];
        Error::at_first(key, &faults)?;
        let reach = if is_logarithmic { 1.0 } else { self.radius() };
        self.mass = self.speed.map(|speed| speed * speed * reach / g).or(self.mass);
        Ok(())
    }

    fn radius(&self) -> f64 {
        self.radius.unwrap_or(0.0)
    }

    /// The formulas whose sum it is.
    pub fn components(&self) -> Vec<Component> {
        let (mass, radius) = (self.mass.unwrap_or(0.0), self.radius());
        let (thickness, plain) = (self.thickness.unwrap_or(0.0), Component::new);
        vec![match self.model {
            Shape::PointMass | Shape::Plummer => plain(Formula::MiyamotoNagai, mass, [0.0, radius]),
            Shape::MiyamotoNagai => plain(Formula::MiyamotoNagai, mass, [radius, thickness]),
            Shape::Hernquist => plain(Formula::Hernquist, mass, [radius, 0.0]),
            Shape::Nfw => plain(
                Formula::Nfw,
                mass / halo_mass(self.concentration.unwrap_or(10.0)),
                [radius, 0.0],
            ),
            Shape::Logarithmic => Component {
                width: self.flattening.unwrap_or(1.0),
                ..plain(Formula::Logarithmic, mass, [1.0, radius])
            },
            Shape::Bar => Component {
                width: self.width.unwrap_or(0.0),
                angle: self.angle.unwrap_or(0.0).to_radians(),
                pattern_speed: self.pattern_speed.unwrap_or(0.0),
                ..plain(Formula::Bar, mass, [radius, thickness])
            },
            Shape::MilkyWay => return milky_way(mass, radius),
        }]
    }

    /// About the distance from its centre within which its pull stops growing.
    pub fn core_radius(&self) -> f64 {
        let own = |it: &Component| {
            it.height + if it.formula == Formula::Logarithmic { 0.0 } else { 0.1 * it.length }
        };
        self.components().iter().map(own).fold(f64::INFINITY, f64::min)
    }

    /// The acceleration and the potential at a point at time 0, with G = 1.
    pub fn field_at(&self, point: Vec3) -> (Vec3, f64) {
        let fields =
            self.components().into_iter().map(|it| it.field_at(point - Vec3::from(self.position)));
        fields.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).unwrap_or_default()
    }

    /// The mass that would give its pull at radius `r` in the x-y plane.
    pub fn mass_within(&self, r: f64) -> f64 {
        -self.field_at(Vec3::from(self.position) + Vec3::x() * r).0.x * r * r
    }
}

/// A bulge, a disc and a halo, which give 5%, 60% and 35% of the pull that `mass` would at the Sun's
/// distance `radius` (Bovy, ApJS 216, 2015, table 1).
fn milky_way(mass: f64, radius: f64) -> Vec<Component> {
    let parts = [
        (Formula::Bulge, 0.05, [1.9, 0.0]),
        (Formula::MiyamotoNagai, 0.6, [3.0, 0.28]),
        (Formula::Nfw, 0.35, [16.0, 0.0]),
    ];
    let scaled = parts.map(|(formula, share, kiloparsecs)| {
        let unit = Component::new(formula, 1.0, kiloparsecs.map(|length| length * radius / 8.0));
        Component {
            mass: share * mass / (-unit.field_at(Vec3::x() * radius).0.x * radius * radius),
            ..unit
        }
    });
    scaled.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pull_is_the_slope_of_its_potential_and_holds_the_stated_mass() {
        for (keys, edge) in [
            ("model = 'point-mass'\nmass = 7", 1e5),
            ("model = 'nfw'\nmass = 7", 20.0),
            ("model = 'miyamoto-nagai'\nmass = 7\nthickness = 0.3", 1e5),
            ("model = 'hernquist'\nmass = 7", 1e9),
            (
                "model = 'bar'\nmass = 7\nthickness = 0.3\nwidth = 0.2\nangle = 20\npattern_speed = 1",
                1e5,
            ),
            ("model = 'logarithmic'\nspeed = 0.001\nflattening = 0.8", 7e6),
            ("model = 'MWPotential2014'\nspeed = 1.8708286933869707", 2.0),
        ] {
            let text = format!("{keys}\nradius = 2\nposition = [1, 0, -1]");
            let mut external: ExternalPotential = toml::from_str(&text).unwrap();
            external.resolve("", 1.0, None).unwrap();
            let model = external.model;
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
