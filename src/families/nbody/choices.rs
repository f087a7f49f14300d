//! The fixed rules for whatever a scene leaves to Motes.

use super::bodies::FEW;
use super::encounters::{Encounter, Encounters};
use super::models::Sampled;
use super::pairs::ListedBodies;
use super::scale::device_scale;
use super::statistics::Statistics;
use super::systems;
use super::table::{IntegratorChoice, Method, Nbody, Precision, word};
use super::validation::BLURRED;
use crate::compute::{Tuning, Variant};
use crate::solver::Time;
use crate::text::{brief, rounded};
use crate::{Error, Result};

/// The most pairs for which the Hermite integrator is chosen unasked.
const MOST_PAIRS_FOR_HERMITE: usize = 1 << 16;
/// The most times that a default step is shortened for the sake of pericentres.
const MOST_SHORTENING: f64 = 100.0;

impl Nbody {
    /// Measures the bodies, and chooses the softening, the integrator and the time step from that.
    pub(super) fn choose_stepping(
        &mut self,
        sample: &[Sampled],
        time: &mut Time,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let (systems, mut chosen) = (systems::find(sample, self.g()), Vec::new());
        self.statistics = Statistics::of(self.initial(), sample, &systems);
        let is_softening_chosen = self.softening.is_none();
        if is_softening_chosen {
            self.softening = Some(self.statistics.softening());
            chosen.push(format!("softening {}", brief(self.softening())));
        }
        self.statistics.quickest = self.statistics.time_scale(self.initial(), sample, &systems);
        if !self.statistics.quickest.is_normal() {
            return Err(Error::at_key(
                "nbody.bodies",
                "these sizes and masses are beyond double precision; use other units",
            ));
        }
        self.statistics.encounters =
            Encounters::foresee(self.initial(), sample, self.statistics.is_granular);
        self.statistics.excursion = self.statistics.excursion(self.initial(), &systems);
        let dispersions = systems.iter().map(|system| system.dispersion(self.g()));
        self.find_close_pairs(dispersions.reduce(f64::max), is_softening_chosen);

        let integrator = self.suitable_integrator(time.dt.is_some());
        if self.integrator.unwrap_or(IntegratorChoice::Leapfrog) != integrator {
            chosen.insert(0, format!("the {} integrator", word(integrator)));
        }
        self.integrator = Some(integrator);
        let is_hermite = integrator == IntegratorChoice::Hermite;
        if is_hermite && self.solver == Method::Tree {
            return Err(Error::at_key(
                "nbody.solver",
                "the Hermite integrator needs the direct solver",
            ));
        }
        if time.dt.is_none() {
            time.dt =
                Some(if is_hermite { self.statistics.dt() * 10.0 } else { self.leapfrog_dt() });
            let bound = if is_hermite { "up to " } else { "" };
            chosen.push(format!("time step {bound}{}", brief(time.fixed_dt())));
        }
        if is_hermite && time.substeps == 0 {
            time.substeps = 20;
        }
        if !chosen.is_empty() {
            notes.push(format!(
                "from the bodies, with G = {}, chose {}",
                brief(self.g()),
                chosen.join(", ")
            ));
        }
        Ok(())
    }

    /// Looks for listed bodies that are very close. A softening that the scene gives may be meant
    /// to dissolve binaries, so those are reported only where it spares them.
    fn find_close_pairs(&mut self, dispersion: Option<f64>, is_softening_chosen: bool) {
        let (listed, statistics) = (ListedBodies::of(self.initial()), self.statistics);
        // The softening can be lowered later, in the viewer or on resuming.
        let softening = if self.softening_hides_rounding() { 0.0 } else { self.softening() };
        self.statistics.closest_pair =
            listed.closest(device_scale(self).frame.origin, softening, BLURRED);
        if !statistics.is_granular {
            let overall =
                systems::virial_dispersion(self.g(), statistics.mass, statistics.typical_radius);
            let found = listed.hard_binaries(self.g(), dispersion.unwrap_or(overall));
            self.statistics.hard_binaries = found
                .filter(|found| is_softening_chosen || self.softening() <= 0.1 * found.separation);
        }
    }

    /// The usual sub-interval, or a shorter one if that would not follow the pericentres well.
    fn leapfrog_dt(&self) -> f64 {
        let (usual, statistics) = (self.statistics.dt(), &self.statistics);
        let duration =
            statistics.encounters.brief.map(|passage| passage.duration(self.softening()));
        let needed = duration.map(|duration| duration * statistics.step_part());
        let needed = needed.filter(|&needed| usual > 3.0 * needed);
        needed.map_or(usual, |needed| rounded(needed.max(usual / MOST_SHORTENING), 2))
    }

    /// A scene that gives its sub-interval and no integrator means a fixed step, and is only warned.
    fn suitable_integrator(&self, is_dt_given: bool) -> IntegratorChoice {
        let statistics = &self.statistics;
        let is_missed = |passage: Encounter| {
            statistics.dt() > 3.0 * statistics.step_part() * passage.duration(self.softening())
        };
        let Encounters { briefest, crossing, .. } = statistics.encounters;
        let has_encounters =
            statistics.is_granular && briefest.into_iter().chain(crossing).any(is_missed);
        let suits_hermite = match self.integrator {
            Some(IntegratorChoice::Auto) if statistics.is_granular => true,
            Some(IntegratorChoice::Auto) | None => {
                !is_dt_given && (has_encounters || self.is_collisional())
            }
            Some(given) => return given,
        };
        let is_affordable = self.initial().count() * statistics.massive <= MOST_PAIRS_FOR_HERMITE
            && self.solver != Method::Tree;
        if suits_hermite && is_affordable {
            IntegratorChoice::Hermite
        } else {
            IntegratorChoice::Leapfrog
        }
    }

    /// Chooses the precision and the solver, which also depend on the device.
    pub(super) fn choose_arithmetic(&mut self, tuning: Tuning, warnings: &mut Vec<String>) {
        let is_hermite = self.integrator() == IntegratorChoice::Hermite;
        let is_listed = self.bodies.iter().all(|group| group.model.is_none());
        let is_few =
            is_hermite || is_listed && self.initial().count() <= FEW && self.solver != Method::Tree;
        let wants_exact_forces = match self.precision {
            Precision::Auto => is_few,
            precision => is_hermite || precision == Precision::Double,
        };
        if self.precision == Precision::Auto {
            let deserves = is_few || self.single_rounds_away_structure();
            if deserves && !tuning.has_double {
                warnings.push("this device has no double precision, so single is used and orbits are less exact; choose another from `motes devices`, if one has it".into());
            }
            self.precision =
                if deserves && tuning.has_double { Precision::Double } else { Precision::Single };
        }
        if self.solver == Method::Auto {
            let is_too_coarse =
                self.precision == Precision::Double && self.tree_sorts_too_coarsely();
            self.solver = if !wants_exact_forces && !is_too_coarse && self.suits_tree(tuning) {
                Method::Tree
            } else {
                Method::Direct
            };
        }
    }

    /// Whether the tree is the faster, by where the two crossed on an H100 and on two CPU cores.
    /// Other GPUs have a slower direct sum, and their figure is an estimate.
    fn suits_tree(&self, tuning: Tuning) -> bool {
        let crossover = match tuning.variant {
            Variant::Cpu => 4_000,
            Variant::Gpu => 40_000,
            Variant::Nvidia => 60_000,
        };
        self.statistics.massive > crossover
    }
}

#[cfg(test)]
mod tests {
    use crate::compute::Tuning;
    use crate::{Overrides, Scene};

    #[test]
    fn without_double_precision_a_wish_for_it_is_a_warning_and_a_demand_is_an_error() {
        let tuning = Tuning { has_double: false, ..Tuning::TYPICAL };
        let fitted = Scene::load("figure-eight").unwrap().fitted(tuning).unwrap();
        assert!(fitted.to_toml().unwrap().contains("precision = \"single\""));
        assert!(fitted.warnings()[0].contains("no double precision"));
        let demanding = Scene::load_with(
            "figure-eight",
            &Overrides::default().set("nbody.precision", "double"),
        );
        let error = demanding.unwrap().fitted(tuning).unwrap_err();
        assert!(error.to_string().contains("--device"));
    }
}
