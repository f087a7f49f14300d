//! Bodies that attract one another.

mod bodies;
mod direct;
mod disc;
pub mod reference;
mod solver;
mod sphere;
mod survey;

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::compute::Layout;
use crate::formats::Physics;
use crate::particles::Cuboid;
use crate::particles::units::System;
use crate::solver::{Family, Look, Quantity, Setting, Solver, Style, Time, apportion};
use crate::text::brief;
use crate::{Error, Result};
use bodies::Bodies;
use survey::Survey;

/// Bodies under their own gravity.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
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
    #[schemars(range(min = 0), extend("unit" = "length"))]
    pub softening: Option<f64>,
    /// How forces are summed.
    pub solver: Method,
    /// The arithmetic.
    pub precision: Precision,
    /// How time is stepped.
    pub integrator: Integrator,
    /// Groups of bodies: each is a file, a model or a single body.
    pub bodies: Vec<Bodies>,
    #[serde(skip)]
    survey: Survey,
    /// Whether the scene comes from a checkpoint, with every choice made and no files read.
    #[serde(skip)]
    is_recalled: bool,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The fastest for the count and the device.
    #[default]
    Auto,
    /// Every pair.
    Direct,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// 32-bit floats, in recentred and rescaled units.
    #[default]
    Single,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Integrator {
    /// Kick, drift, kick: second order and symplectic, with a fixed sub-interval.
    #[default]
    Leapfrog,
}

impl Nbody {
    pub fn g(&self) -> f64 {
        self.g.or(self.units.and_then(Units::system).map(System::g)).unwrap_or(1.0)
    }

    pub fn softening(&self) -> f64 {
        self.softening.expect("resolving a scene sets the softening")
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

    fn memo(&self) -> serde_json::Value {
        serde_json::json!(self.survey)
    }

    fn recall(&mut self, memo: serde_json::Value) -> serde_json::Result<()> {
        (self.survey, self.is_recalled) = (serde_json::from_value(memo)?, true);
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
        if self.is_recalled {
            return Ok(());
        }
        if self.units.is_some() && self.g.is_some() {
            return Err(Error::at_key("nbody.G", "`units` sets G already; give only one of them"));
        }
        if self.bodies.is_empty() {
            let why = "there are no bodies; add [[nbody.bodies]] with a `file` or a `model`";
            return Err(Error::at_key("nbody.bodies", why));
        }
        for (index, group) in self.bodies.iter_mut().enumerate() {
            group.resolve(&format!("nbody.bodies.{index}"))?;
        }
        self.solver = Method::Direct;

        let sample = bodies::sample(self, seed);
        self.survey = Survey::of(&sample, self.g());
        let mut chosen = Vec::new();
        if self.softening.is_none() {
            self.softening = Some(self.survey.softening(self.count()));
            chosen.push(format!("softening {}", brief(self.softening())));
        }
        if self.softening() == 0.0 {
            bodies::require_apart(self)?;
        }
        if time.dt.is_none() {
            time.dt = Some(self.survey.dt(self, &sample));
            chosen.push(format!("time step {}", brief(time.fixed_dt())));
        }
        if !chosen.is_empty() {
            notes.push(format!(
                "chose {} from the bodies, with G = {}",
                chosen.join(" and "),
                brief(self.g())
            ));
        }
        Ok(())
    }

    fn count(&self) -> usize {
        self.bodies.iter().map(Bodies::count).sum()
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        (6e7 * cores as f64 / f64::from(time.substeps)).sqrt() as usize
    }

    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
        vec![
            ("groups", self.bodies.len().to_string()),
            ("G", brief(self.g())),
            ("softening", brief(self.softening())),
            ("total mass", brief(self.survey.mass)),
            ("half-mass radius", brief(self.survey.half_mass_radius)),
        ]
    }

    fn look(&self) -> Look {
        let Survey { centre, visible_radius, speeds, .. } = self.survey;
        let shown = self.bodies.iter().filter(|group| group.size > 0.0).map(Bodies::count);
        let last_group = (self.bodies.len() - 1).max(1) as f64;
        Look {
            bounds: Cuboid::around(centre.into(), visible_radius / 3f64.sqrt()),
            outlines: Vec::new(),
            style: Style::Glow,
            radius: visible_radius * 1.1 / (shown.sum::<usize>() as f64).sqrt().max(25.0),
            flat: false,
            quantities: vec![
                Quantity { name: "speed", range: speeds, palette: "stars" },
                Quantity { name: "group", range: [0.0, last_group], palette: "stars" },
                Quantity { name: "radius", range: [visible_radius, 0.0], palette: "stars" },
            ],
        }
    }

    fn cure(&self) -> &'static str {
        "raise nbody.softening, or shorten the sub-interval with --dt"
    }

    fn solver(&self, setting: &Setting, layout: &mut Layout) -> Box<dyn Solver> {
        Box::new(solver::NbodySolver::declare(self, setting, layout))
    }
}
