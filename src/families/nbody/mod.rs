//! Bodies that attract one another.

mod bodies;
mod body_arrays;
mod choices;
mod columns;
mod cosmology;
mod encounters;
mod ensemble;
mod environment;
mod events;
mod ewald;
mod external_potential;
mod extra_forces;
mod field;
mod files;
mod forces;
mod given;
mod initial;
mod integrators;
mod labels;
mod migration;
mod models;
mod orbit;
mod painting;
mod pairs;
mod periodic;
mod planetary;
mod potential_formulas;
mod real;
pub mod reference;
mod report;
mod scale;
mod shares;
mod softening;
mod solver;
mod split;
mod statistics;
mod system;
mod systems;
mod table;
mod tree;
mod validation;
mod variations;

use std::path::Path;
use std::sync::Arc;

pub use forces::FieldPart;
pub use table::{Nbody, Units};
pub use variations::Ensemble;

use crate::compute::{Layout, Tuning};
use crate::formats::Physics;
use crate::geometry::{Cuboid, Vec3};
use crate::numeric::apportion;
use crate::particles::{
    DARK, KIND, PARTICLES, Particle, SOFTENING, State, Table, TypedColumn, units,
};
use crate::solver::{
    Analysis, Appearance, Dynamics, InputFiles, Look, Measures, Palette, Quantity, Reporting,
    Solver, SolverContext, Time, measure, measures,
};
use crate::text::{brief, grouped};
use crate::{Column, Error, Particles, Result};
use bodies::Bodies;
use ensemble::EnsembleSolver;
use models::Masses;
use orbit::Reference;
use solver::NbodySolver;
use statistics::Statistics;
use table::{IntegratorChoice, Method, Precision, Steps, word};

impl Nbody {
    /// The energy and the kinetic energy, less that of the bodies' common motion.
    fn internal_energies(&self, measures: &Measures) -> [f64; 2] {
        let momentum = ["x", "y", "z"].map(|axis| measure(measures, &format!("momentum_{axis}")));
        let bulk = report::bulk_energy(self, momentum.into());
        ["energy", "kinetic"].map(|name| measure(measures, name) - bulk)
    }

    /// Checks the parts, and turns each orbit into a position and a velocity.
    fn resolve_parts(&mut self) -> Result<()> {
        self.check_parts()?;
        let mut earlier = Particle::default();
        for index in 0..self.bodies.len() {
            let whole = |group: &Bodies| Particle {
                position: group.position.into(),
                velocity: group.velocity.into(),
                mass: group.mass(),
            };
            if let Some(orbit) = self.bodies[index].orbit.take() {
                let primary =
                    self.bodies[..index].get(orbit.around).map(whole).ok_or_else(|| {
                        Error::at_key(
                            format!("nbody.bodies.{index}.orbit.around"),
                            "a group can orbit only one that comes before it",
                        )
                    })?;
                let centre = if orbit.about == Reference::Body { primary } else { earlier };
                let (g, group) = (self.g(), &mut self.bodies[index]);
                let (offset, motion) = orbit.state(g * (centre.mass + group.mass()));
                let stretch = if orbit.about == Reference::Barycentre {
                    1.0 + group.mass() / centre.mass
                } else {
                    1.0
                };
                group.position = (centre.position + stretch * offset).into();
                group.velocity = (centre.velocity + stretch * motion).into();
            }
            earlier = earlier.joined(whole(&self.bodies[index]));
        }
        Ok(())
    }

    /// Checks the groups and the potentials, and fills in what follows from their own keys.
    fn check_parts(&mut self) -> Result<()> {
        let (g, system) = (self.g(), self.system());
        for (index, external) in self.potential.iter_mut().enumerate() {
            external.resolve(&format!("nbody.potential.{index}"), g, system)?;
        }
        for (index, group) in self.bodies.iter_mut().enumerate() {
            group.resolve(&format!("nbody.bodies.{index}"))?;
            let sun = system.and_then(|system| system.factor("Msun", units::MASS));
            let stars = Masses::of(group)
                .zip(sun)
                .map(|(masses, sun)| masses.mean() * sun * group.count() as f64);
            group.mass = group.mass.or(stars);
        }
        let has_sizes = self.collisions.is_none()
            || self.ensemble.is_some()
            || self.radii().iter().any(|&radius| radius > 0.0);
        let faults = [
            (
                "collisions",
                !has_sizes,
                "no body has a size; give groups a `body_radius`, or files a column `radius`",
            ),
            (
                "restitution",
                self.restitution.is_some() && !self.bounces(),
                "only collisions = \"bounce\" has this",
            ),
            (
                "elements_around",
                self.elements_around.is_some() && self.elements != Some(Reference::Body),
                "only elements = \"body\" has this",
            ),
            (
                "elements_around",
                self.elements_around.is_some_and(|id| id >= self.initial().count()),
                "no body has this id",
            ),
        ];
        Error::at_first("nbody", &faults).and_then(|()| self.check_extra_forces())
    }
}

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
        let members = self.ensemble.as_ref().map_or(1, Ensemble::members);
        self.statistics.changed_count.unwrap_or_else(|| members * self.initial().count())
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
        self.measure_afresh(bodies, time, now)
    }

    fn thin(&mut self, state: &mut State, _time: Time, _now: f64) -> Result<()> {
        if self.ensemble.is_some() {
            return Err(Error::input("an ensemble cannot be thinned"));
        }
        let (bodies, all) = (state.table_mut(PARTICLES)?, self.count() as f64);
        let (count, mass) = (bodies.len(), bodies.column("mass")?);
        let heavier =
            TypedColumn::real("mass", units::MASS, count, |row| mass.get(row) * all / count as f64);
        self.statistics.massive = (0..count).filter(|&row| heavier.get(row) > 0.0).count();
        self.statistics.changed_count = Some(count);
        bodies.set(heavier);
        ["ax", "ay", "az", "potential"].into_iter().for_each(|name| bodies.remove(name));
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
        Ok(())
    }
}

impl Appearance for Nbody {
    fn look(&self) -> Look {
        let Statistics { centre, visible_centre, visible_radius, speeds, .. } = self.statistics;
        let centre = visible_centre.unwrap_or(centre);
        let members = self.ensemble.as_ref().map_or(1, Ensemble::members);
        let shown = self
            .bodies
            .iter()
            .filter(|group| group.size > 0.0)
            .map(|group| members * group.count());
        let last_group = (self.bodies.len() - 1).max(1) as f64;
        let unit = |dimension| self.physics().system.map_or(String::new(), |s| s.unit(dimension));
        let quantities = vec![
            Quantity::new("speed", &unit(units::SPEED), speeds, Palette::Stars),
            Quantity::new("group", "", [0.0, last_group], Palette::Stars),
            Quantity::new("radius", &unit(units::LENGTH), [visible_radius, 0.0], Palette::Stars),
            Quantity::new("eccentricity", "", [0.0, 1.0], Palette::Stars),
        ];
        if let Some(side) = self.side() {
            let density =
                Quantity::new("density", "log10 of the mean", [-0.7, 2.5], Palette::Magma);
            let quantities = std::iter::once(density).chain(quantities.into_iter().take(2));
            let bounds = Cuboid::around(Vec3::repeat(side / 2.0), side / 2.0);
            let look = Look::glowing(bounds, shown.sum(), quantities.collect());
            return Look { points: self.count(), outlines: vec![bounds], leap: side / 2.0, ..look };
        }
        // A small system that orbits far out in a potential would soon leave a frame of its own.
        let host = self.potential.first().map(|potential| Vec3::from(potential.position));
        let orbit = host.map(|host| (host, 1.3 * (host - Vec3::from(centre)).norm()));
        let (middle, radius) = orbit
            .filter(|&(_, radius)| radius > 10.0 * visible_radius)
            .unwrap_or((centre.into(), visible_radius));
        let bounds = Cuboid::around(middle, radius / 3f64.sqrt());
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
        if self.side().is_some() {
            return 4096 * cores;
        }
        let by_direct =
            (budget * self.count() as f64 / self.statistics.massive.max(1) as f64).sqrt();
        let by_tree = if self.solver == Method::Direct { 0.0 } else { budget / 8000.0 };
        (by_direct.max(by_tree) as usize).min(20_000 * cores)
    }
}

impl Reporting for Nbody {
    fn facts(&self, _time: &Time) -> Vec<(&'static str, String)> {
        let steps = self
            .steps
            .filter(|_| self.integrator() != IntegratorChoice::WisdomHolman)
            .map(|steps| ("steps", word(steps)));
        let members = self.ensemble.as_ref().map(|it| ("members", grouped(it.members() as u64)));
        let reason = self.reason.map(|reason| ("chosen because", reason.into()));
        let first = [
            ("groups", self.bodies.len().to_string()),
            ("solver", word(self.solver)),
            ("precision", word(self.precision)),
            ("integrator", word(self.integrator())),
        ];
        let [least, most] = self.softening_range().map(brief);
        let range = if least == most { most } else { format!("{least} to {most}") };
        let kernel = self.softening_kernel.map(|kernel| ("softening kernel", word(kernel)));
        let last = [("G", brief(self.g())), ("softening", range)].into_iter().chain(kernel);
        let size = match self.side().zip(self.split()) {
            Some((side, split)) => {
                ("box", format!("{}, with a mesh of {}³", brief(side), split.cells))
            }
            None => ("half-mass radius", brief(self.statistics.half_mass_radius)),
        };
        let universe = self.physics().cosmology.map(|it| {
            let [matter, lambda, h, z] =
                [it.omega_matter, it.omega_lambda, it.hubble, it.redshift()].map(brief);
            ("cosmology", format!("Ωm = {matter}, ΩΛ = {lambda}, h = {h}, from z = {z}"))
        });
        let last = last.chain([("total mass", brief(self.statistics.mass)), size]).chain(universe);
        first.into_iter().chain(reason).chain(steps).chain(members).chain(last).collect()
    }

    fn analyses(&self) -> Vec<Analysis> {
        self.side().map_or(Vec::new(), |_| vec![Analysis::Power, Analysis::Halos])
    }

    fn analyse(&self, analysis: Analysis, bodies: &Particles) -> Option<Vec<Column>> {
        Some(match analysis {
            Analysis::Power => cosmology::power_spectrum(bodies, self.side()?),
            Analysis::Halos => {
                cosmology::halos(bodies, self.side()?, self.linking_length.unwrap_or(0.2))
            }
        })
    }

    fn has_events(&self) -> bool {
        (self.collisions.is_some() || self.escape_radius.is_some()) && self.ensemble.is_none()
    }

    fn review(&self, first: &Measures, last: &Measures, warnings: &mut Vec<String>) -> Measures {
        if self.ensemble.is_some() || !self.conserves_energy() {
            return Vec::new();
        }
        if self.cosmology.is_some() {
            let size = measure(last, "potential").abs().max(measure(last, "kinetic"))
                / (1.0 + measure(last, "redshift"));
            let drift = (measure(last, "layzer_irvine") - measure(first, "layzer_irvine")) / size;
            if drift.abs() > 0.02 {
                let (percent, advice) = (brief(100.0 * drift), self.blow_up_advice());
                warnings.push(format!(
                    "the energy strayed from Layzer and Irvine's equation by {percent}%; {advice}"
                ));
            }
            return measures([("energy drift", drift)]);
        }
        let ([before, kinetic], [after, _]) =
            (self.internal_energies(first), self.internal_energies(last));
        // An escaper takes momentum with it, so the bodies' common motion cannot be left out.
        let accounted =
            |measures| measure(measures, "energy") + measure(measures, "energy_removed");
        let change =
            if self.has_events() { accounted(last) - accounted(first) } else { after - before };
        // Barely bound systems have an energy near 0, which would make any change look large. And
        // the energy of a cluster's orbit would hide any change within the cluster.
        let size =
            before.abs().max(0.1 * kinetic).min(self.statistics.binding_energy.unwrap_or(f64::MAX));
        // A lone body has nothing but rounding left.
        if size <= 1e-14 * measure(first, "kinetic") {
            return Vec::new();
        }
        let drift = change / size;
        if drift.abs() > if self.statistics.is_granular { 1e-3 } else { 1e-2 } {
            let (percent, blow_up_advice) = (brief(100.0 * drift), self.blow_up_advice());
            warnings.push(format!("the energy drifted by {percent}%, so the time step is too long for the closest encounters; {blow_up_advice}"));
        }
        measures([("energy drift", drift)])
    }

    fn blow_up_advice(&self) -> &'static str {
        match self.integrator() {
            IntegratorChoice::Hermite => {
                "raise nbody.softening or set nbody.collisions if bodies collide, or lower nbody.tolerance"
            }
            IntegratorChoice::WisdomHolman => {
                "shorten the sub-interval with --dt, set nbody.collisions if bodies collide, or set nbody.integrator=hermite"
            }
            _ if self.steps == Some(Steps::Individual) => {
                "lower nbody.step_accuracy, shorten the sub-interval with --dt, or raise nbody.softening"
            }
            _ if self.side().is_some() => {
                "shorten the sub-interval with --dt, raise nbody.softening, or set nbody.steps=individual"
            }
            _ => {
                "shorten the sub-interval with --dt, raise nbody.softening, or set nbody.integrator=hermite"
            }
        }
    }
}
