//! Bodies that attract one another.
//!
//! `table` and `initial_conditions` declare a scene. `setup` reads its files and makes its choices, from the `statistics`
//! of a sample of its `models`. A `solver` then keeps the bodies on the `device`, where `integrators` move them under the
//! `forces` of their `system`.

mod appearance;
mod columns;
mod cosmology;
mod device;
mod ensemble;
mod ensemble_table;
mod field;
mod force_split;
mod forces;
mod initial_conditions;
mod integrators;
mod labels;
mod models;
mod painting;
pub mod reference;
mod reporting;
mod setup;
mod shares;
mod softening;
mod solver;
mod statistics;
mod system;
mod table;
mod units;

pub use ensemble_table::Ensemble;
pub use forces::FieldPart;
pub use table::Nbody;
pub use units::Units;

use std::path::Path;
use std::sync::Arc;

use crate::compute::{Layout, Tuning};
use crate::formats::Physics;
use crate::numeric::apportion;
use crate::particles::units::MASS;
use crate::particles::{DARK, KIND, PARTICLES, SOFTENING, State, Table, TypedColumn};
use crate::solver::{Dynamics, InputFiles, Solver, SolverContext, Time};
use crate::{Error, Result};
use device::FIELD_COLUMNS;
use ensemble::EnsembleSolver;
use solver::NbodySolver;
use table::Precision;

impl Dynamics for Nbody {
    fn name(&self) -> &'static str {
        "nbody"
    }

    fn physics(&self) -> Physics {
        let (system, softening) = (self.system(), self.softening.unwrap_or(0.0));
        let cosmology = self.cosmology.as_ref().map(|it| it.at(it.start()));
        Physics { system, g: Some(self.g()), softening, box_size: self.side(), cosmology }
    }

    fn indivisible_part(&self, _time: &Time) -> Option<String> {
        self.indivisible_key()
    }

    fn start_time(&self) -> f64 {
        self.cosmology.as_ref().map_or(0.0, |it| it.start())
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
            Error::at_first("time", &[("dt", time.dt.is_none(), "a checkpoint must give `dt`")])?;
            let missing = [
                ("softening", self.softening.is_none(), "a checkpoint must give `softening`"),
                ("integrator", self.integrator.is_none(), "a checkpoint must give `integrator`"),
            ];
            return Error::at_first("nbody", &missing);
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
        self.check_box()?;
        if let Some(ensemble) = self.ensemble.clone() {
            return self
                .check_parts()
                .and_then(|()| self.resolve_ensemble(&ensemble, seed, time, notes));
        }
        self.resolve_parts()?;
        if self.cosmology.is_some() {
            return self.choose_for_expansion(time, notes);
        }
        let sample = models::sample(self.initial(), seed);
        self.choose_stepping(&sample, time, notes)
    }

    fn validate(&self, time: &Time, warnings: &mut Vec<String>) -> Result<()> {
        self.validate_groups(warnings);
        self.validate_box(warnings).and_then(|()| self.validate_stepping(time, warnings))
    }

    fn fit(&mut self, tuning: Tuning, warnings: &mut Vec<String>) -> Result<()> {
        if self.needs_double() && !tuning.has_double {
            let why = "this device has no double precision, which Wisdom-Holman, Hermite's individual steps, extra forces and ensembles need; choose another with --device, or set nbody.precision=single";
            return Err(Error::at_key("nbody.integrator", why));
        } else if self.precision == Precision::Double && !tuning.has_double {
            let why = "this device has no double precision; choose another with --device, or set nbody.precision=single";
            return Err(Error::at_key("nbody.precision", why));
        }
        self.choose_arithmetic(tuning, warnings);
        self.validate_arithmetic(warnings)
    }

    fn count(&self) -> usize {
        self.statistics.changed_count.unwrap_or_else(|| self.copies() * self.initial().count())
    }

    fn is_reversible(&self) -> bool {
        self.cosmology.is_none()
    }

    fn usual_value(&self, column: &str) -> f64 {
        match column {
            KIND => DARK.into(),
            SOFTENING => self.softening(),
            _ => 0.0,
        }
    }

    fn adopt(&mut self, bodies: &Table, time: Time, now: f64) -> Result<()> {
        if self.ensemble.is_some() {
            return Err(Error::input(
                "an ensemble's bodies and its direction in time are fixed; start a new one to change them",
            ));
        }
        self.remeasure(bodies, time, now)
    }

    fn thin(&mut self, state: &mut State, _time: Time, _now: f64) -> Result<()> {
        if self.ensemble.is_some() {
            return Err(Error::input("an ensemble cannot be thinned"));
        }
        let (bodies, all) = (state.table_mut(PARTICLES)?, self.count() as f64);
        let (count, mass) = (bodies.len(), bodies.column("mass")?);
        let heavier =
            TypedColumn::real("mass", MASS, count, |row| mass.get(row) * all / count as f64);
        self.statistics.massive = (0..count).filter(|&row| heavier.get(row) > 0.0).count();
        self.statistics.changed_count = Some(count);
        bodies.set(heavier);
        FIELD_COLUMNS.into_iter().for_each(|name| bodies.remove(name));
        self.bodies
            .iter_mut()
            .for_each(|group| group.count = Some((group.count() * count).div_ceil(all as usize)));
        Ok(())
    }

    fn usual_dt(&self, time: &Time) -> f64 {
        let adapted = self
            .has_shared_hermite_step()
            .then(|| self.tolerance.powf(0.25) * self.statistics.quickest);
        time.fixed_dt().min(adapted.unwrap_or(f64::INFINITY))
    }

    fn solver(&self, context: &SolverContext, layout: &mut Layout) -> Box<dyn Solver> {
        match (&self.ensemble, self.precision) {
            (Some(ensemble), _) => {
                Box::new(EnsembleSolver::declare(self, ensemble, context, layout))
            }
            (None, Precision::Double) => {
                Box::new(NbodySolver::<f64>::declare(self, context, layout))
            }
            (None, _) => Box::new(NbodySolver::<f32>::declare(self, context, layout)),
        }
    }
}

impl InputFiles for Nbody {
    fn read_files(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        self.read_user_force(folder)?;
        self.read_spectrum(folder, notes)?;
        self.read_groups(folder, notes)
    }

    fn files(&self) -> Vec<&Path> {
        let source = self.force.as_ref().map(|force| force.source.as_path());
        let spectrum = self.cosmology.as_ref().and_then(|it| it.power_spectrum.as_deref());
        self.bodies
            .iter()
            .filter_map(|group| group.file.as_deref())
            .chain(source)
            .chain(spectrum)
            .collect()
    }

    fn input_summary(&self) -> serde_json::Value {
        let mut summary = serde_json::json!(self.statistics);
        summary["force"] = serde_json::json!(self.user_file.as_deref());
        summary
    }

    fn restore_input_summary(
        &mut self,
        input_summary: serde_json::Value,
    ) -> serde_json::Result<()> {
        self.user_file =
            serde_json::from_value::<Option<_>>(input_summary["force"].clone())?.map(Arc::new);
        (self.statistics, self.is_restored) = (serde_json::from_value(input_summary)?, true);
        if self.statistics.massive > self.count() {
            return Err(serde::de::Error::custom("more bodies have mass than there are bodies"));
        }
        Ok(())
    }
}
