//! Bodies that attract one another.

mod bodies;
mod body_arrays;
mod choices;
mod encounters;
mod external_potential;
mod field;
mod files;
mod forces;
mod given;
mod initial;
mod integrators;
mod labels;
mod models;
mod orbit;
mod pairs;
mod real;
pub mod reference;
mod report;
mod scale;
mod solver;
mod statistics;
mod systems;
mod table;
mod tree;
mod validation;

use std::path::Path;

pub use forces::FieldPart;
pub use table::{Nbody, Units};

use crate::compute::{Layout, Tuning};
use crate::formats::Physics;
use crate::geometry::{Cuboid, Vec3};
use crate::numeric::apportion;
use crate::particles::{DARK, KIND, SOFTENING, Table, units};
use crate::solver::{
    Appearance, Dynamics, InputFiles, Look, Measures, Palette, Quantity, Reporting, Solver,
    SolverContext, Time, measure, measures,
};
use crate::text::brief;
use crate::{Error, Result};
use bodies::Bodies;
use solver::NbodySolver;
use statistics::Statistics;
use table::{IntegratorChoice, Method, Precision, word};

impl Nbody {
    /// The energy and the kinetic energy, less that of the bodies' common motion.
    fn internal_energies(&self, measures: &Measures) -> [f64; 2] {
        let momentum = ["x", "y", "z"].map(|axis| measure(measures, &format!("momentum_{axis}")));
        let bulk = report::bulk_energy(self, momentum.into());
        ["energy", "kinetic"].map(|name| measure(measures, name) - bulk)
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

impl Dynamics for Nbody {
    fn name(&self) -> &'static str {
        "nbody"
    }

    fn physics(&self) -> Physics {
        let (system, softening) = (self.system(), self.softening.unwrap_or(0.0));
        Physics { system, g: Some(self.g()), softening, ..Physics::default() }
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
        let (is_named, is_own) = (self.units.is_some(), self.code_units.is_some());
        let repeats = [
            ("G", is_named && self.g.is_some(), "`units` sets G already; give only one of them"),
            ("G", is_own && self.g.is_some(), "`code_units` sets G already; give only one of them"),
            (
                "code_units",
                is_named && is_own,
                "`units` sets them already; give only one of the two",
            ),
        ];
        Error::at_first("nbody", &repeats)?;
        if self.bodies.is_empty() {
            let why = "there are no bodies; add [[nbody.bodies]] with a `file` or a `model`";
            return Err(Error::at_key("nbody.bodies", why));
        }
        self.resolve_parts()?;
        let sample = models::sample(self.initial(), seed);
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
        self.statistics.changed_count.unwrap_or_else(|| self.initial().count())
    }

    fn usual_value(&self, column: &str) -> f64 {
        match column {
            KIND => DARK.into(),
            SOFTENING => self.softening(),
            _ => 0.0,
        }
    }

    fn adopt(&mut self, bodies: &Table, time: Time, now: f64) -> Result<()> {
        self.measure_afresh(bodies, time, now)
    }

    fn usual_dt(&self, time: &Time) -> f64 {
        let adapted = (self.integrator() == IntegratorChoice::Hermite)
            .then(|| self.tolerance.powf(0.25) * self.statistics.quickest);
        time.fixed_dt().min(adapted.unwrap_or(f64::INFINITY))
    }

    fn solver(&self, context: &SolverContext, layout: &mut Layout) -> Box<dyn Solver> {
        match self.precision {
            Precision::Double => Box::new(NbodySolver::<f64>::declare(self, context, layout)),
            _ => Box::new(NbodySolver::<f32>::declare(self, context, layout)),
        }
    }
}

impl InputFiles for Nbody {
    fn read_files(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        self.read_groups(folder, notes)
    }

    fn files(&self) -> Vec<&Path> {
        self.bodies.iter().filter_map(|group| group.file.as_deref()).collect()
    }

    fn input_summary(&self) -> serde_json::Value {
        serde_json::json!(self.statistics)
    }

    fn restore_input_summary(
        &mut self,
        input_summary: serde_json::Value,
    ) -> serde_json::Result<()> {
        (self.statistics, self.is_restored) = (serde_json::from_value(input_summary)?, true);
        Ok(())
    }
}

impl Appearance for Nbody {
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
        let places = self.bodies.iter().scan(0, |next, group| {
            *next += group.count();
            Some((group.model == Some(bodies::Model::Disc)).then(|| *next - group.count()..*next))
        });
        let discs = places.flatten().filter(|_| self.statistics.changed_count.is_none()).collect();
        Look { points: self.count(), discs, ..Look::glowing(bounds, shown.sum(), quantities) }
    }

    fn interactive_count(&self, cores: usize, time: &Time) -> usize {
        // Pairs in a step. The tree costs a few thousand for each body, and drawing about as much.
        let budget = 5e7 * cores as f64 / f64::from(time.substeps);
        let by_direct =
            (budget * self.count() as f64 / self.statistics.massive.max(1) as f64).sqrt();
        let by_tree = if self.solver == Method::Direct { 0.0 } else { budget / 8000.0 };
        (by_direct.max(by_tree) as usize).min(20_000 * cores)
    }
}

impl Reporting for Nbody {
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
            IntegratorChoice::Hermite => {
                "raise nbody.softening if bodies collide, or lower nbody.tolerance"
            }
            _ => {
                "shorten the sub-interval with --dt, raise nbody.softening, or set nbody.integrator=hermite"
            }
        }
    }
}
