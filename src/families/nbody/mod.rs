//! Bodies that attract one another.

mod bodies;
mod choices;
mod encounters;
mod external_potential;
mod models;
mod pairs;
pub mod reference;
mod solver;
mod statistics;
mod systems;
mod validation;

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::compute::{Layout, Tuning};
use crate::formats::Physics;
use crate::geometry::{Cuboid, Vec3};
use crate::particles::units::{self, System};
use crate::solver::{
    Family, Look, Measures, Palette, Quantity, Solver, SolverContext, Time, apportion, measure,
    measures,
};
use crate::text::brief;
use crate::{Error, Result};
use bodies::Bodies;
use external_potential::ExternalPotential;
use solver::NbodySolver;
use statistics::Statistics;

/// Bodies under their own gravity.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Nbody {
    /// The units of every number in the scene and its files, which set G. The default is "nbody".
    pub units: Option<Units>,
    /// The gravitational constant, for units of your own.
    #[serde(rename = "G")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub g: Option<f64>,
    /// Plummer's softening length. The default is 0 for a few bodies, and otherwise follows from
    /// their number and spread.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 0), extend("unit" = "length"))]
    pub softening: Option<f64>,
    /// How forces are summed.
    pub solver: Method,
    /// The tree's typical relative error in a body's acceleration.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 1e-6, max = 0.01))]
    pub accuracy: f64,
    /// The arithmetic.
    pub precision: Precision,
    /// How time is stepped. The default is leapfrog. Without `time.dt`, it is Hermite for a few bodies
    /// whose orbits are too eccentric for leapfrog or cross one another.
    pub integrator: Option<Integrator>,
    /// Hermite's accuracy: a sub-interval is this to the power 1/4 of the shortest time in which
    /// any pair orbits or passes.
    #[schemars(extend("live" = true))]
    #[schemars(range(min = 1e-16, max = 0.01))]
    pub tolerance: f64,
    /// Fixed external potentials.
    pub potential: Vec<ExternalPotential>,
    /// Groups of bodies: each is a file, a model or a single body.
    pub bodies: Vec<Bodies>,
    #[serde(skip)]
    statistics: Statistics,
    /// Whether the scene comes from a checkpoint, with every choice made and no files read.
    #[serde(skip)]
    is_restored: bool,
}

impl Default for Nbody {
    fn default() -> Self {
        Self {
            units: None,
            g: None,
            softening: None,
            solver: Method::Auto,
            accuracy: 2e-4,
            precision: Precision::Auto,
            integrator: None,
            tolerance: 1e-10,
            potential: Vec::new(),
            bodies: Vec::new(),
            statistics: Statistics::default(),
            is_restored: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Units {
    /// G = 1.
    Nbody,
    /// Astronomical units, Julian years and solar masses.
    AuYrMsun,
    /// Kiloparsecs, millions of years and solar masses.
    KpcMyrMsun,
    /// Metres, seconds and kilograms.
    Si,
}

impl Units {
    fn system(self) -> Option<System> {
        match self {
            Self::Nbody => None,
            Self::AuYrMsun => Some(System::AU_YR_MSUN),
            Self::KpcMyrMsun => Some(System::KPC_MYR_MSUN),
            Self::Si => Some(System::SI),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The faster for the count and the device; direct where double precision is asked for.
    Auto,
    /// Every pair.
    Direct,
    /// A Barnes-Hut tree, whose forces are single precision.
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
pub enum Integrator {
    /// Hermite for a few bodies, and otherwise leapfrog. A bare particle file gets this.
    Auto,
    /// Second order and symplectic, with a fixed sub-interval.
    Leapfrog,
    /// Fourth order, with a sub-interval that adapts up to `time.dt`.
    Hermite,
}

/// The word that a scene has for a choice.
fn word(choice: impl std::fmt::Debug) -> String {
    format!("{choice:?}").to_lowercase()
}

impl Nbody {
    pub fn g(&self) -> f64 {
        self.g.or(self.units.and_then(Units::system).map(System::g)).unwrap_or(1.0)
    }

    pub fn softening(&self) -> f64 {
        self.softening.expect("resolving a scene sets the softening")
    }

    pub fn integrator(&self) -> Integrator {
        self.integrator.expect("resolving a scene sets the integrator")
    }

    /// The energy and the kinetic energy. Bodies with no fixed potential are taken in the frame of
    /// their centre of mass, since their common motion is no part of their structure.
    fn internal_energies(&self, measures: &Measures) -> [f64; 2] {
        let momentum = ["x", "y", "z"].map(|axis| measure(measures, &format!("momentum_{axis}")));
        let has_own_frame = self.potential.is_empty() && self.statistics.mass > 0.0;
        let bulk = Vec3::from(momentum).norm_squared() / (2.0 * self.statistics.mass);
        ["energy", "kinetic"]
            .map(|name| measure(measures, name) - if has_own_frame { bulk } else { 0.0 })
    }

    /// Checks the groups and the potentials, and turns each orbit into a position and a velocity.
    fn resolve_parts(&mut self) -> Result<()> {
        for (index, external) in self.potential.iter().enumerate() {
            external.check(&format!("nbody.potential.{index}"))?;
        }
        for index in 0..self.bodies.len() {
            let (g, key) = (self.g(), format!("nbody.bodies.{index}"));
            let (earlier, [group, ..]) = self.bodies.split_at_mut(index) else { continue };
            group.resolve(&key)?;
            let Some(orbit) = group.orbit.take() else { continue };
            let primary = earlier.get(orbit.around).ok_or_else(|| {
                Error::at_key(
                    format!("{key}.orbit.around"),
                    "a group can orbit only one that comes before it",
                )
            })?;
            let (offset, motion) = orbit.state(g * (primary.mass() + group.mass()));
            group.position = (Vec3::from(primary.position) + offset).into();
            group.velocity = (Vec3::from(primary.velocity) + motion).into();
        }
        Ok(())
    }
}

impl Family for Nbody {
    fn name(&self) -> &'static str {
        "nbody"
    }

    fn physics(&self) -> Physics {
        let (system, softening) =
            (self.units.and_then(Units::system), self.softening.unwrap_or(0.0));
        Physics { system, g: Some(self.g()), softening }
    }

    fn input_summary(&self) -> serde_json::Value {
        serde_json::json!(self.statistics)
    }

    fn restore(&mut self, input_summary: serde_json::Value) -> serde_json::Result<()> {
        (self.statistics, self.is_restored) = (serde_json::from_value(input_summary)?, true);
        Ok(())
    }

    fn read_files(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        let physics = self.physics();
        self.bodies.iter_mut().try_for_each(|group| group.read_file(folder, physics, notes))
    }

    fn files(&self) -> Vec<&Path> {
        self.bodies.iter().filter_map(|group| group.file.as_deref()).collect()
    }

    fn rescale(&mut self, count: usize) -> Result<()> {
        let (models, listed): (Vec<_>, Vec<_>) =
            self.bodies.iter_mut().partition(|group| group.model.is_some());
        if models.is_empty() {
            return Err(Error::input(
                "-n has nothing to scale: every body in this scene is listed",
            ));
        }
        let listed: usize = listed.iter().map(|group| group.count()).sum();
        let weights: Vec<_> = models.iter().map(|group| group.count()).collect();
        let shares = apportion(count.saturating_sub(listed), &weights).ok_or_else(|| {
            let least = listed + weights.len();
            Error::input(format!("-n must be at least {least}: the listed bodies and one a model"))
        })?;
        models.into_iter().zip(shares).for_each(|(group, share)| group.count = Some(share));
        Ok(())
    }

    fn resolve(&mut self, seed: u64, time: &mut Time, notes: &mut Vec<String>) -> Result<()> {
        if self.is_restored {
            return Ok(());
        }
        if self.units.is_some() && self.g.is_some() {
            return Err(Error::at_key("nbody.G", "`units` sets G already; give only one of them"));
        }
        if self.bodies.is_empty() {
            let why = "there are no bodies; add [[nbody.bodies]] with a `file` or a `model`";
            return Err(Error::at_key("nbody.bodies", why));
        }
        self.resolve_parts()?;
        let sample = models::sample(self, seed);
        self.choose_stepping(&sample, time, notes)
    }

    fn validate(&self, time: &Time, warnings: &mut Vec<String>) -> Result<()> {
        self.validate_stepping(time, warnings)
    }

    fn fit(&mut self, tuning: Tuning, warnings: &mut Vec<String>) -> Result<()> {
        if self.precision == Precision::Double && !tuning.has_double {
            let why = "this device has no double precision; choose another with --device, or set nbody.precision=single";
            return Err(Error::at_key("nbody.precision", why));
        }
        self.choose_arithmetic(tuning, warnings);
        self.validate_arithmetic(warnings)
    }

    fn count(&self) -> usize {
        self.bodies.iter().map(Bodies::count).sum()
    }

    fn usual_dt(&self, time: &Time) -> f64 {
        let adapted = (self.integrator() == Integrator::Hermite)
            .then(|| self.tolerance.powf(0.25) * self.statistics.quickest);
        time.fixed_dt().min(adapted.unwrap_or(f64::INFINITY))
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        // Pairs in a step. The tree costs a few thousand for each body, and drawing about as much.
        let budget = 5e7 * cores as f64 / f64::from(time.substeps);
        let by_direct =
            (budget * self.count() as f64 / self.statistics.massive.max(1) as f64).sqrt();
        let by_tree = if self.solver == Method::Direct { 0.0 } else { budget / 8000.0 };
        (by_direct.max(by_tree) as usize).min(20_000 * cores)
    }

    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
        vec![
            ("groups", self.bodies.len().to_string()),
            ("solver", word(self.solver)),
            ("precision", word(self.precision)),
            ("integrator", word(self.integrator())),
            ("G", brief(self.g())),
            ("softening", brief(self.softening())),
            ("total mass", brief(self.statistics.mass)),
            ("half-mass radius", brief(self.statistics.half_mass_radius)),
        ]
    }

    fn look(&self) -> Look {
        let Statistics { centre, visible_centre, visible_radius, speeds, .. } = self.statistics;
        let centre = visible_centre.unwrap_or(centre);
        let shown = self.bodies.iter().filter(|group| group.size > 0.0).map(Bodies::count);
        let last_group = (self.bodies.len() - 1).max(1) as f64;
        let unit = |dimension| self.physics().system.map_or(String::new(), |s| s.unit(dimension));
        let quantities = vec![
            Quantity::new("speed", &unit(units::SPEED), speeds, Palette::Stars),
            Quantity::new("group", "", [0.0, last_group], Palette::Stars),
            Quantity::new("radius", &unit(units::LENGTH), [visible_radius, 0.0], Palette::Stars),
        ];
        let bounds = Cuboid::around(centre.into(), visible_radius / 3f64.sqrt());
        Look { points: self.count(), ..Look::glowing(bounds, shown.sum(), quantities) }
    }

    fn review(&self, first: &Measures, last: &Measures, warnings: &mut Vec<String>) -> Measures {
        let ([before, kinetic], [after, _]) =
            (self.internal_energies(first), self.internal_energies(last));
        // Barely bound systems have an energy near 0, which would make any change look large. And
        // the energy of a cluster's orbit would hide any change within the cluster.
        let size =
            before.abs().max(0.1 * kinetic).min(self.statistics.binding_energy.unwrap_or(f64::MAX));
        // A lone body has nothing but rounding left.
        if size <= 1e-14 * measure(first, "kinetic") {
            return Vec::new();
        }
        let drift = (after - before) / size;
        if drift.abs() > if self.statistics.is_granular { 1e-3 } else { 1e-2 } {
            let (percent, blow_up_advice) = (brief(100.0 * drift), self.blow_up_advice());
            warnings.push(format!("the energy drifted by {percent}%, so the time step is too long for the closest encounters; {blow_up_advice}"));
        }
        measures([("energy drift", drift)])
    }

    fn blow_up_advice(&self) -> &'static str {
        match self.integrator() {
            Integrator::Hermite => {
                "raise nbody.softening if bodies collide, or lower nbody.tolerance"
            }
            _ => {
                "shorten the sub-interval with --dt, raise nbody.softening, or set nbody.integrator=hermite"
            }
        }
    }

    fn solver(&self, setting: &SolverContext, layout: &mut Layout) -> Box<dyn Solver> {
        match self.precision {
            Precision::Double => Box::new(NbodySolver::<f64>::declare(self, setting, layout)),
            _ => Box::new(NbodySolver::<f32>::declare(self, setting, layout)),
        }
    }
}
