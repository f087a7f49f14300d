//! Groups of bodies, as a scene declares them.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::orbit::Orbit;
use crate::families::nbody::softening::OwnSoftening;
use crate::particles::SOFTENING;
use crate::{Error, Particles, Result};

/// Up to this many bodies are taken to be planets or stars, not samples of a smooth system.
pub const FEW: usize = 64;

/// A file of bodies, a model, or with neither a single body. Groups with the same `position` and
/// `velocity` are parts of one system, and models start in balance with all of it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Bodies {
    /// A particle file.
    pub file: Option<PathBuf>,
    /// The file's columns in order, such as ["x [pc]", "y [pc]", "z [pc]", "", "mass"], where its
    /// header does not say. An empty name passes over a column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// A distribution to draw bodies from.
    pub model: Option<Model>,
    /// How many bodies a model has. The default is 10,000.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub count: Option<usize>,
    /// The group's total mass. The default is 1, or 0 for rings and belts; a file keeps its own masses unless this
    /// is given. Bodies without mass are tracers, which feel gravity and exert none.
    #[schemars(range(min = 0), extend("unit" = "mass"))]
    pub mass: Option<f64>,
    /// A model's scale length, a King model's core radius, or the outer radius of a cold sphere, rings or a belt. The default is 1.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub radius: Option<f64>,
    /// The radius about which a sphere's density tapers off. The default is 100 scale lengths.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub cutoff: Option<f64>,
    /// A disc's sech² scale height. The default is a tenth of its scale length.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub thickness: Option<f64>,
    /// A disc's Toomre Q. Below 1 it breaks into clumps; a little above, it grows arms. The default
    /// is 1.3.
    #[schemars(range(min = 0, max = 10))]
    pub toomre: Option<f64>,
    /// The contrast of two trailing spiral arms that a disc starts with. The default is 0.
    #[schemars(range(min = 0, max = 1))]
    pub arms: Option<f64>,
    /// The radius of the innermost ring, or a belt's least semi-major axis. The default is a third of `radius`.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub inner_radius: Option<f64>,
    /// How many rings there are. The default is 5.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub rings: Option<usize>,
    /// The root mean square of a belt's eccentricities. The default is 0.
    #[schemars(range(min = 0, max = 0.9))]
    pub eccentricity: Option<f64>,
    /// The root mean square of a belt's inclinations. The default is 0.
    #[schemars(range(min = 0, max = 90), extend("unit" = "degrees"))]
    pub inclination: Option<f64>,
    /// A King model's central potential W0, in units of the velocity dispersion squared. The default is 6.
    #[schemars(range(min = 0.5, max = 14))]
    pub depth: Option<f64>,
    /// Gives a model's bodies unequal masses. They still add up to `mass`, whose default in physical units
    /// is then what so many stars would have.
    pub mass_function: Option<MassFunction>,
    /// The least and the greatest of those, in solar masses. The default is [0.08, 100].
    pub mass_range: Option<[f64; 2]>,
    /// The part of a model's systems that are binaries. `count` includes both stars of each.
    #[schemars(range(min = 0, max = 1))]
    pub binary_fraction: Option<f64>,
    /// The range of their semi-major axes, which are spread evenly in the logarithm. Their eccentricities are thermal.
    #[schemars(extend("unit" = "length"))]
    pub binary_separation: Option<[f64; 2]>,
    /// Its bodies' softening, in place of the scene's. With "file", each has the one in its file.
    #[schemars(extend("unit" = "length"))]
    pub softening: Option<OwnSoftening>,
    /// The radius of each of its bodies, for collisions. The default is a file's column `radius`, or 0.
    #[schemars(range(min = 0), extend("unit" = "length"))]
    pub body_radius: Option<f64>,
    /// The heaviest body's radiation pressure on each, as a part of its gravity. Poynting-Robertson drag comes with it.
    #[schemars(range(min = 0, max = 100))]
    pub beta: Option<f64>,
    /// The time in which each one's semi-major axis shrinks by a factor of e. It grows if this is negative.
    #[schemars(extend("unit" = "time"))]
    pub migration_time: Option<f64>,
    /// The same for its eccentricity.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "time"))]
    pub eccentricity_damping_time: Option<f64>,
    /// The same for its inclination to the x-y plane.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "time"))]
    pub inclination_damping_time: Option<f64>,
    /// Turns the group about x, then y, then z, before it is placed.
    #[schemars(extend("unit" = "degrees"))]
    pub rotation: [f64; 3],
    /// Added to every position.
    #[schemars(extend("unit" = "length"))]
    pub position: [f64; 3],
    /// Added to every velocity.
    #[schemars(extend("unit" = "speed"))]
    pub velocity: [f64; 3],
    /// Places the group on an orbit about earlier ones, in place of `position` and `velocity`.
    pub orbit: Option<Orbit>,
    /// How large its bodies are drawn, relative to the usual size. 0 hides them.
    #[schemars(range(min = 0, max = 100))]
    pub size: f64,
    #[serde(skip)]
    pub listed: Option<Arc<Particles>>,
    /// In a divided run, what this rank has read of the file. `listed` may then be only a sample.
    #[serde(skip)]
    pub file_share: Option<Arc<FileShare>>,
}

/// A rank's share of a file, and the totals of the whole.
#[derive(Debug)]
pub struct FileShare {
    pub own: Particles,
    /// The row in the file of each body that the group lists, since it may list only a sample.
    pub sampled_rows: Vec<usize>,
    pub count: usize,
    pub massive: usize,
    pub mass: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// Plummer's sphere, which has a core.
    Plummer,
    /// Hernquist's sphere, which has a cusp.
    Hernquist,
    /// An exponential disc that turns anticlockwise about z.
    Disc,
    /// A uniform ball at rest.
    ColdSphere,
    /// Rings on circular orbits about the rest of their system, anticlockwise about z.
    Rings,
    /// Kepler orbits about the rest of their system, with semi-major axes spread evenly.
    Belt,
    /// King's model of a globular cluster, which ends at a tidal radius.
    King,
    /// A lattice that fills an expanding box, perturbed to second order. Its count becomes the nearest cube.
    #[serde(rename = "2lpt")]
    Lpt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MassFunction {
    /// Kroupa's (2001), with the slopes 0.3, 1.3 and 2.3 that change at 0.08 and 0.5 suns.
    Kroupa,
    /// Salpeter's, with the slope 2.35.
    Salpeter,
}

impl Default for Bodies {
    fn default() -> Self {
        Self {
            file: None,
            columns: Vec::new(),
            model: None,
            count: None,
            mass: None,
            radius: None,
            cutoff: None,
            thickness: None,
            toomre: None,
            arms: None,
            inner_radius: None,
            rings: None,
            eccentricity: None,
            inclination: None,
            depth: None,
            mass_function: None,
            mass_range: None,
            binary_fraction: None,
            binary_separation: None,
            softening: None,
            body_radius: None,
            beta: None,
            migration_time: None,
            eccentricity_damping_time: None,
            inclination_damping_time: None,
            orbit: None,
            rotation: [0.0; 3],
            position: [0.0; 3],
            velocity: [0.0; 3],
            size: 1.0,
            listed: None,
            file_share: None,
        }
    }
}

impl Bodies {
    /// Refuses keys that this kind of group has no use for, and fills in its `count`.
    pub fn resolve(&mut self, key: &str) -> Result<()> {
        let (is_model, is_disc) = (self.model.is_some(), self.model == Some(Model::Disc));
        let is_sphere = matches!(self.model, Some(Model::Plummer | Model::Hernquist));
        let (is_rings, is_belt) =
            (self.model == Some(Model::Rings), self.model == Some(Model::Belt));
        let is_bad_range =
            |range: Option<[f64; 2]>| range.is_some_and(|[low, high]| low <= 0.0 || low > high);
        let is_placed = self.position != [0.0; 3] || self.velocity != [0.0; 3];
        let rows = self.listed.as_ref().map(|_| self.count());
        let count_fits = is_model
            || if self.is_listed() {
                rows.is_none() || rows == self.count
            } else {
                self.count == Some(1)
            };
        let misplaced = [
            ("file", self.is_listed() && is_model, "a group has a `file` or a `model`, not both"),
            (
                "count",
                self.count.is_some() && !count_fits,
                "only a `model` has a count to choose; remove this",
            ),
            (
                "columns",
                !self.columns.is_empty() && self.file.is_none(),
                "only a `file` has columns",
            ),
            ("radius", self.radius.is_some() && !is_model, "only a `model` has a radius"),
            (
                "cutoff",
                self.cutoff.is_some() && !is_sphere,
                "only a Plummer or Hernquist sphere has this",
            ),
            ("thickness", self.thickness.is_some() && !is_disc, "only a disc has a thickness"),
            ("rings", self.rings.is_some() && !is_rings, "only rings have this"),
            (
                "inner_radius",
                self.inner_radius.is_some() && !is_rings && !is_belt,
                "only rings and belts have this",
            ),
            (
                "eccentricity",
                self.eccentricity.is_some() && !is_belt,
                "only a belt has this; one body's is in its `orbit`",
            ),
            (
                "inclination",
                self.inclination.is_some() && !is_belt,
                "only a belt has this; one body's is in its `orbit`",
            ),
            (
                "depth",
                self.depth.is_some() && self.model != Some(Model::King),
                "only a King model has this",
            ),
            ("mass_function", self.mass_function.is_some() && !is_model, "only a `model` has this"),
            (
                "mass_range",
                self.mass_range.is_some() && self.mass_function.is_none(),
                "it needs a `mass_function`",
            ),
            (
                "mass_range",
                is_bad_range(self.mass_range),
                "it must be two masses above 0, with the lesser first",
            ),
            (
                "binary_fraction",
                self.binary_fraction.is_some() && (!is_model || self.mass() == 0.0),
                "only a `model` with mass has this",
            ),
            (
                "binary_separation",
                self.binary_fraction.is_some() != self.binary_separation.is_some(),
                "`binary_fraction` and `binary_separation` go together",
            ),
            (
                "binary_separation",
                is_bad_range(self.binary_separation),
                "it must be two lengths above 0, with the lesser first",
            ),
            (
                "inner_radius",
                self.inner_radius.is_some_and(|r| r > self.radius()),
                "it is above `radius`",
            ),
            (
                "orbit",
                self.orbit.is_some() && is_placed,
                "an `orbit` sets the position and velocity; remove those",
            ),
            (
                "softening",
                self.softening == Some(OwnSoftening::File) && self.listed_softenings().is_none(),
                "this needs a `file` that gives its bodies' softenings",
            ),
            (
                "model",
                self.model == Some(Model::Lpt)
                    && (is_placed
                        || self.radius.is_some()
                        || self.rotation != [0.0; 3]
                        || self.mass_function.is_some()
                        || self.binary_fraction.is_some()),
                "a lattice has no radius, position, velocity, rotation, mass function or binaries",
            ),
            ("toomre", self.toomre.is_some() && !is_disc, "only a disc has a Toomre Q"),
            ("arms", self.arms.is_some() && !is_disc, "only a disc has arms"),
            ("cutoff", self.cutoff.is_some_and(|c| c < self.radius()), "it is below `radius`"),
        ];
        Error::at_first(key, &misplaced)?;
        self.orbit.map(|orbit| orbit.check(&format!("{key}.orbit"))).transpose()?;
        if self.model == Some(Model::Lpt) {
            self.count = Some(self.lattice_side().max(2).pow(3));
        }
        if is_model || rows.is_some() {
            self.count = Some(self.count());
        }
        Ok(())
    }

    /// Whether its bodies come from a file or from a program's arrays.
    pub fn is_listed(&self) -> bool {
        self.file.is_some() || self.listed.is_some()
    }

    pub fn count(&self) -> usize {
        let otherwise = if self.model.is_some() { 10_000 } else { 1 };
        let listed = self.listed.as_ref().map(|listed| listed.len());
        self.file_share.as_ref().map(|it| it.count).or(listed).or(self.count).unwrap_or(otherwise)
    }

    /// The bodies along each side of the cubic lattice that is nearest its count.
    pub fn lattice_side(&self) -> usize {
        (self.count() as f64).cbrt().round() as usize
    }

    /// The mass of the bodies in its file.
    pub fn listed_mass(&self) -> Option<f64> {
        self.file_share
            .as_ref()
            .map(|it| it.mass)
            .or_else(|| Some(self.listed.as_ref()?.mass.iter().sum()))
    }

    /// The total mass.
    pub fn mass(&self) -> f64 {
        self.mass.or_else(|| self.listed_mass()).unwrap_or(
            if matches!(self.model, Some(Model::Rings | Model::Belt)) { 0.0 } else { 1.0 },
        )
    }

    /// How many members have mass.
    pub fn massive(&self) -> usize {
        let listed = self
            .listed
            .as_ref()
            .map(|listed| listed.mass.iter().filter(|&&mass| mass > 0.0).count());
        let listed = self.file_share.as_ref().map(|it| it.massive).or(listed);
        if self.mass() > 0.0 { listed.filter(|&some| some > 0).unwrap_or(self.count()) } else { 0 }
    }

    /// Each body's softening in its file, if the group asks for those.
    pub fn listed_softenings(&self) -> Option<&[f64]> {
        self.listed
            .as_ref()
            .filter(|_| self.softening == Some(OwnSoftening::File))?
            .column(SOFTENING)
    }

    /// The softening that all its bodies have in a scene whose own is `usual`, unless each has its own.
    pub fn shared_softening(&self, usual: f64) -> Option<f64> {
        match self.softening {
            Some(OwnSoftening::File) => None,
            Some(OwnSoftening::Length(length)) => Some(length),
            None => Some(usual),
        }
    }

    /// Its β, and the times of its migration and of its two dampings.
    pub fn extra_forces(&self) -> [Option<f64>; 4] {
        [
            self.beta,
            self.migration_time,
            self.eccentricity_damping_time,
            self.inclination_damping_time,
        ]
    }

    /// How many of its systems are binaries.
    pub fn binaries(&self) -> usize {
        let fraction = self.binary_fraction.unwrap_or(0.0);
        ((self.count() as f64 * fraction / (1.0 + fraction)).round() as usize).min(self.count() / 2)
    }

    pub fn radius(&self) -> f64 {
        self.radius.unwrap_or(1.0)
    }
}
