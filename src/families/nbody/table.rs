//! The `[nbody]` table.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cosmology::Cosmology;
use super::ensemble_table::Ensemble;
use super::force_split::ForceSplit;
use super::initial_conditions::{Bodies, ExternalPotential, InitialConditions, Reference};
use super::softening::Kernel;
use super::statistics::Statistics;
use super::units::{CodeUnits, Units};
use crate::particles::units::System;

/// The length of `parameters` in the kernels' `Constants`.
pub const MOST_PARAMETERS: usize = 8;

/// Bodies under their own gravity.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Nbody {
    /// The units of every number in the scene and its files, which set G. The default is "nbody", or
    /// the units of the scene's first GADGET file.
    pub units: Option<Units>,
    /// Physical units of your own, which also set G.
    pub code_units: Option<CodeUnits>,
    /// The gravitational constant, for units of your own.
    #[serde(rename = "G")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub g: Option<f64>,
    /// The softening length, as Plummer's kernel has it. The default is 0 for a few bodies, a fortieth of
    /// their mean spacing in an expanding box, and otherwise follows from their number and spread.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 0), extend("unit" = "length"))]
    pub softening: Option<f64>,
    /// The shape of the softening. The default is "plummer", or "spline" in an expanding box.
    pub softening_kernel: Option<Kernel>,
    /// The side of a periodic cube with a corner at the origin, whose mean density is taken away. The default
    /// is open space, or the box of a cosmological GADGET file. 0 makes such a file an isolated system.
    #[serde(rename = "box")]
    #[schemars(range(min = 0, max = 1e100), extend("unit" = "length"))]
    pub box_size: Option<f64>,
    pub cosmology: Option<Cosmology>,
    /// In a box, bodies closer than this part of their mean spacing are in one halo. The default is 0.2.
    #[schemars(range(min = 0.01, max = 0.5), extend("live" = true))]
    pub linking_length: Option<f64>,
    /// How forces are summed.
    pub solver: Method,
    /// The tree keeps the median relative error in the bodies' accelerations below this.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 1e-6, max = 0.01))]
    pub accuracy: f64,
    /// The arithmetic.
    pub precision: Precision,
    /// How time is stepped. The default is leapfrog. Without `time.dt`, it is as for "auto" wherever
    /// leapfrog could not follow the orbits.
    pub integrator: Option<IntegratorChoice>,
    /// Whether each body has its own time step. The default is "auto" with Hermite or in an expanding box, and
    /// otherwise "shared".
    pub steps: Option<Steps>,
    /// With leapfrog, an individual step is at most the square root of twice this times the body's softening
    /// over its acceleration. The default is 0.01.
    #[schemars(range(min = 1e-6, max = 1), extend("live" = true))]
    pub step_accuracy: Option<f64>,
    /// Hermite's accuracy: a sub-interval is this to the power 1/4 of the shortest time in which
    /// any pair orbits or passes. Individual steps shrink in the same proportion.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 1e-16, max = 0.01))]
    pub tolerance: f64,
    /// Whether to add the first post-Newtonian term between the heaviest body and each other. It needs
    /// physical units.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub relativity: bool,
    pub oblateness: Option<Oblateness>,
    pub force: Option<UserForce>,
    /// What happens when two bodies touch. By default they are points, and never do.
    pub collisions: Option<Collisions>,
    /// The part of their speed of approach with which two bodies bounce apart. The default is 1.
    #[schemars(range(min = 0, max = 1), extend("live" = true))]
    pub restitution: Option<f64>,
    /// Bodies that get farther than this from the centre are removed.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub escape_radius: Option<f64>,
    /// Adds each body's orbital elements about this to the output.
    #[schemars(extend("live" = true))]
    pub elements: Option<Reference>,
    /// The id of the body that the elements are about. The default is the heaviest.
    #[schemars(extend("live" = true))]
    pub elements_around: Option<usize>,
    /// External potentials.
    pub potential: Vec<ExternalPotential>,
    /// Groups of bodies: each is a file, a model or a single body.
    pub bodies: Vec<Bodies>,
    /// The scene's `[ensemble]`, if it has one.
    #[serde(skip)]
    pub ensemble: Option<Ensemble>,
    /// The name and the text of the file that `force` names.
    #[serde(skip)]
    pub(super) user_file: Option<Arc<(String, String)>>,
    /// Why the integrator is the one that it is, if it was chosen.
    #[serde(skip)]
    pub(super) reason: Option<&'static str>,
    #[serde(skip)]
    pub(super) statistics: Statistics,
    /// Whether the scene comes from a checkpoint, with every choice made and no files read.
    #[serde(skip)]
    pub(super) is_restored: bool,
}

impl Default for Nbody {
    fn default() -> Self {
        Self {
            units: None,
            code_units: None,
            g: None,
            softening: None,
            softening_kernel: None,
            box_size: None,
            cosmology: None,
            linking_length: None,
            solver: Method::Auto,
            accuracy: 2e-4,
            precision: Precision::Auto,
            integrator: None,
            steps: None,
            step_accuracy: None,
            tolerance: 1e-10,
            relativity: false,
            oblateness: None,
            force: None,
            collisions: None,
            restitution: None,
            escape_radius: None,
            elements: None,
            elements_around: None,
            ensemble: None,
            user_file: None,
            reason: None,
            potential: Vec::new(),
            bodies: Vec::new(),
            statistics: Statistics::default(),
            is_restored: false,
        }
    }
}

/// The equatorial bulge of the heaviest body, whose pole is z.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Oblateness {
    /// Its second zonal harmonic, J2.
    #[schemars(range(min = -1, max = 1))]
    pub j2: f64,
    /// The equatorial radius that J2 refers to.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub radius: f64,
}

/// A force of your own on every body.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UserForce {
    /// An OpenCL file with the function `acceleration`.
    pub source: PathBuf,
    /// Up to eight numbers, which the function is given.
    #[serde(default)]
    #[schemars(extend("live" = true))]
    pub parameters: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The faster for the count and the device; direct where double precision is asked for.
    Auto,
    /// Every pair.
    Direct,
    /// A multipole method on a tree, whose forces are single precision.
    Tree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// Double for Hermite, a few listed bodies or a small system on a large orbit, if the device has
    /// it; otherwise single.
    Auto,
    /// 32-bit floats, in recentred and rescaled units.
    Single,
    /// 64-bit floats.
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum IntegratorChoice {
    /// Wisdom-Holman for a planetary system, Hermite for a few other bodies or for a star cluster, and
    /// otherwise leapfrog. A bare particle file gets this.
    Auto,
    /// Second order and symplectic, with a fixed sub-interval.
    Leapfrog,
    /// Fourth order, with a sub-interval that adapts up to `time.dt`.
    Hermite,
    /// Kepler orbits about one central body, with kicks between them. Its sub-interval is `time.dt`.
    WisdomHolman,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Steps {
    /// Individual for more than 64 bodies, if leapfrog's are all softened. With collisions, escapes or extra
    /// forces, individual for Hermite and shared for leapfrog.
    Auto,
    /// One for all the bodies.
    Shared,
    /// Each body's own, and Hermite integrates binaries apart. All are in step at the end of each `time.dt`.
    Individual,
}

/// In the order of the kernels' `COLLISIONS`, which counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Collisions {
    /// They become one, with the heavier one's id and the volume of both.
    Merge,
    /// They bounce as smooth spheres.
    Bounce,
    /// The run ends.
    Stop,
}

/// The word that a scene has for a choice.
pub fn word(choice: impl Serialize) -> String {
    serde_json::json!(choice).as_str().unwrap_or_default().into()
}

impl Nbody {
    /// How many copies of its bodies run: an ensemble's members, or else one.
    pub fn copies(&self) -> usize {
        self.ensemble.as_ref().map_or(1, Ensemble::members)
    }

    pub fn bounces(&self) -> bool {
        self.collisions == Some(Collisions::Bounce)
    }

    pub fn has_shared_hermite_step(&self) -> bool {
        self.integrator() == IntegratorChoice::Hermite
            && self.steps != Some(Steps::Individual)
            && self.ensemble.is_none()
    }

    /// Whether its kernels exist only in double precision.
    pub fn needs_double(&self) -> bool {
        self.integrator() == IntegratorChoice::WisdomHolman
            || self.integrator() == IntegratorChoice::Hermite
                && self.steps == Some(Steps::Individual)
            || self.has_extra_forces()
            || self.ensemble.is_some()
    }
    pub fn system(&self) -> Option<System> {
        self.units.and_then(Units::system).or(self.code_units.map(CodeUnits::system))
    }

    pub fn g(&self) -> f64 {
        self.g.or(self.system().map(System::g)).unwrap_or(1.0)
    }

    pub fn softening(&self) -> f64 {
        self.softening.expect("resolving a scene sets the softening")
    }

    pub fn kernel(&self) -> Kernel {
        self.softening_kernel.unwrap_or(Kernel::Plummer)
    }

    pub fn has_own_softenings(&self) -> bool {
        self.bodies.iter().any(|group| group.softening.is_some())
    }

    /// The least and the greatest of the bodies' softenings.
    pub fn softening_range(&self) -> [f64; 2] {
        let shared = self.bodies.iter().filter_map(|it| it.shared_softening(self.softening()));
        let all = shared.chain(self.statistics.listed_softenings.into_iter().flatten());
        [f64::min, f64::max].map(|pick| all.clone().reduce(pick).unwrap_or(self.softening()))
    }

    /// The least of them, which decides how quick and how close encounters can be.
    pub fn least_softening(&self) -> f64 {
        self.softening_range()[0]
    }

    /// The side of the periodic box, if there is one.
    pub fn side(&self) -> Option<f64> {
        self.box_size.filter(|&side| side > 0.0)
    }

    pub fn split(&self) -> Option<ForceSplit> {
        let count = self.statistics.changed_count.unwrap_or_else(|| self.initial().count());
        self.side()
            .map(|side| ForceSplit::new(count, self.accuracy, self.softening_range()[1] / side))
    }

    /// Whether leapfrog divides each sub-interval, for the bodies' own steps or for the expansion.
    pub fn has_block_leapfrog(&self) -> bool {
        self.integrator() == IntegratorChoice::Leapfrog
            && (self.steps == Some(Steps::Individual) || self.cosmology.is_some())
    }

    pub fn integrator(&self) -> IntegratorChoice {
        self.integrator.expect("resolving a scene sets the integrator")
    }

    pub(super) fn initial(&self) -> InitialConditions<'_> {
        let (bodies, potential) = (&self.bodies, &self.potential);
        InitialConditions {
            bodies,
            potential,
            g: self.g(),
            softening: self.softening.unwrap_or(0.0),
        }
    }
}
