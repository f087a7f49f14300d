//! The fixed rules that choose the softening, the integrator and the time step, where a scene leaves them out.

use super::arithmetic::POORLY_RESOLVED;
use crate::families::nbody::device::device_scale;
use crate::families::nbody::initial_conditions::{FEW, InitialConditions};
use crate::families::nbody::models::Sampled;
use crate::families::nbody::softening::Kernel;
use crate::families::nbody::statistics::{
    Encounter, Encounters, ListedBodies, Planetary, Statistics, find_bound_systems,
    virial_dispersion,
};
use crate::families::nbody::table::{IntegratorChoice, Method, Nbody, Precision, Steps, word};
use crate::solver::{Reporting, Time};
use crate::text::{brief, rounded};
use crate::{Error, Result};

/// The most bodies with mass for which individual steps, and the Wisdom-Holman map, are chosen unasked.
const MOST_FOR_BLOCK_STEPS: usize = 1 << 16;
const MOST_FOR_WISDOM_HOLMAN: usize = 1 << 12;
/// The most pairs of bodies for which a shared Hermite step is chosen unasked.
const MOST_PAIRS_FOR_HERMITE: usize = 1 << 16;
/// The most times that a default step is shortened for the sake of pericentres.
const MOST_SHORTENING: f64 = 100.0;

impl Nbody {
    /// Measures the bodies, and chooses the softening, the integrator and the time step from that.
    pub fn choose_stepping(
        &mut self,
        sample: &[Sampled],
        time: &mut Time,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let (systems, mut chosen) = (find_bound_systems(sample, self.g()), Vec::new());
        self.statistics = Statistics::of(self.initial(), sample, &systems);
        let is_softening_chosen = self.softening.is_none();
        if is_softening_chosen {
            self.softening = Some(self.statistics.softening());
        }
        let dispersions = systems.iter().map(|system| system.dispersion(self.g()));
        self.find_close_pairs(dispersions.reduce(f64::max), is_softening_chosen);
        if is_softening_chosen && self.can_follow_binaries(time.dt.is_some()) {
            self.softening = Some(0.0);
        }
        chosen
            .extend(is_softening_chosen.then(|| format!("softening {}", brief(self.softening()))));
        self.statistics.quickest = self.statistics.time_scale(
            InitialConditions { softening: self.least_softening(), ..self.initial() },
            sample,
            &systems,
        );
        if !self.statistics.quickest.is_normal() {
            return Err(Error::at_key(
                "nbody.bodies",
                "these sizes and masses are beyond double precision; use other units",
            ));
        }
        self.statistics.encounters =
            Encounters::predict(self.initial(), sample, self.statistics.is_few_body);
        self.statistics.excursion =
            self.statistics.excursion(self.initial(), &systems).filter(|_| self.side().is_none());
        let has_other_forces = self.has_extra_forces() || !self.potential.is_empty();
        self.statistics.planetary = Planetary::of(self.g(), sample, has_other_forces);

        let (integrator, reason) = self.suitable_integrator(time.dt.is_some());
        if self.integrator.unwrap_or(IntegratorChoice::Leapfrog) != integrator {
            chosen.insert(0, format!("the {} integrator", word(integrator)));
        }
        (self.integrator, self.reason) = (Some(integrator), reason);
        self.choose_steps()?;
        if time.dt.is_none() {
            time.dt = Some(self.suitable_dt());
            let bound = if integrator == IntegratorChoice::Hermite || self.has_block_leapfrog() {
                "up to "
            } else {
                ""
            };
            chosen.push(format!("time step {bound}{}", brief(time.fixed_dt())));
        }
        if time.substeps == 0
            && (self.has_shared_hermite_step() || integrator == IntegratorChoice::WisdomHolman)
        {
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

    /// Whether the scene has hard binaries, and leaves Motes free to take individual steps without softening.
    fn can_follow_binaries(&self, is_dt_given: bool) -> bool {
        let has_binaries = self.statistics.hard_binaries.is_some()
            || self.bodies.iter().any(|group| group.binaries() > 0);
        let is_free = match self.integrator {
            None | Some(IntegratorChoice::Auto) => {
                self.steps == Some(Steps::Individual) || !is_dt_given && self.can_afford_hermite()
            }
            given => given == Some(IntegratorChoice::Hermite),
        };
        has_binaries
            && is_free
            && self.side().is_none()
            && self.steps != Some(Steps::Shared)
            && self.precision != Precision::Single
    }

    fn can_afford_hermite(&self) -> bool {
        let (count, massive) = (self.initial().count(), self.statistics.massive);
        let may_be_individual =
            self.steps != Some(Steps::Shared) && self.precision != Precision::Single;
        let is_small = count * massive <= MOST_PAIRS_FOR_HERMITE
            || may_be_individual && count <= MOST_FOR_BLOCK_STEPS;
        is_small && self.solver != Method::Tree && self.side().is_none()
    }

    /// Settles `steps`, and refuses what the integrator cannot do.
    fn choose_steps(&mut self) -> Result<()> {
        let (is_hermite, is_wisdom_holman) = (
            self.integrator() == IntegratorChoice::Hermite,
            self.integrator() == IntegratorChoice::WisdomHolman,
        );
        let is_leapfrog = self.integrator() == IntegratorChoice::Leapfrog;
        let has_more_than_gravity = self.has_more_than_gravity();
        let needs_individual = is_hermite && has_more_than_gravity;
        if is_leapfrog && self.steps == Some(Steps::Auto) {
            let suits = self.initial().count() > FEW
                && self.least_softening() > 0.0
                && !has_more_than_gravity;
            self.steps = Some(if suits { Steps::Individual } else { Steps::Shared });
        }
        if is_hermite && matches!(self.steps, None | Some(Steps::Auto)) {
            let is_many = self.initial().count() > FEW && self.precision != Precision::Single;
            self.steps =
                Some(if needs_individual || is_many { Steps::Individual } else { Steps::Shared });
        }
        let faults = [
            (
                "solver",
                is_hermite && self.solver == Method::Tree,
                "the Hermite integrator needs the direct solver",
            ),
            (
                "solver",
                is_wisdom_holman && self.solver == Method::Tree,
                "the Wisdom-Holman integrator needs the direct solver",
            ),
            (
                "steps",
                is_wisdom_holman && self.steps == Some(Steps::Individual),
                "only Hermite and leapfrog have individual steps",
            ),
            (
                "steps",
                is_leapfrog && has_more_than_gravity && self.steps == Some(Steps::Individual),
                "with collisions, escapes or extra forces, only Hermite has individual steps",
            ),
            (
                "softening_kernel",
                is_wisdom_holman
                    && self.softening_range()[1] > 0.0
                    && (self.has_own_softenings() || self.kernel() == Kernel::Spline),
                "Wisdom-Holman has only one Plummer softening for all bodies; use hermite",
            ),
            (
                "steps",
                needs_individual && self.steps == Some(Steps::Shared),
                "with collisions, escapes or extra forces, Hermite needs individual steps",
            ),
            (
                "integrator",
                is_wisdom_holman && self.statistics.planetary.is_none(),
                "Wisdom-Holman needs one body with most of the mass, and others round it; use hermite",
            ),
            (
                "precision",
                self.needs_double() && self.precision == Precision::Single,
                "Wisdom-Holman, Hermite's individual steps, extra forces and ensembles need double precision",
            ),
        ];
        Error::at_first("nbody", &faults)
    }

    fn suitable_dt(&self) -> f64 {
        let statistics = &self.statistics;
        match (self.integrator(), statistics.planetary) {
            (IntegratorChoice::WisdomHolman, Some(planetary)) => rounded(planetary.dt(), 2),
            (IntegratorChoice::Hermite, _) if self.has_shared_hermite_step() => {
                statistics.dt() * 10.0
            }
            (IntegratorChoice::Hermite, _) if statistics.is_few_body => {
                rounded(statistics.quickest, 2)
            }
            (IntegratorChoice::Hermite, _) => statistics.dt() * 4.0,
            _ if self.has_block_leapfrog() => statistics.dt() * 16.0,
            _ => self.leapfrog_dt(),
        }
    }

    /// Looks for listed bodies that are very close. A softening that the scene gives may be meant
    /// to dissolve binaries, so those are reported only where it spares them.
    fn find_close_pairs(&mut self, dispersion: Option<f64>, is_softening_chosen: bool) {
        let (initial, statistics) = (self.initial(), self.statistics);
        let listed = ListedBodies::of(initial);
        // The softening can be lowered later, in the viewer or on resuming.
        let softening = if self.softening_hides_rounding() { 0.0 } else { self.least_softening() };
        let closest_pair =
            listed.closest(device_scale(self).frame.origin, softening, POORLY_RESOLVED);
        let overall = virial_dispersion(self.g(), statistics.mass, statistics.typical_radius);
        let found = (!statistics.is_few_body)
            .then(move || listed.hard_binaries(initial.g, dispersion.unwrap_or(overall)));
        let hard_binaries = found.flatten().filter(|found| {
            is_softening_chosen || self.least_softening() <= 0.1 * found.separation
        });
        self.statistics = Statistics { closest_pair, hard_binaries, ..statistics };
    }

    /// The usual sub-interval, or a shorter one if that would not follow the pericentres well.
    fn leapfrog_dt(&self) -> f64 {
        let (usual, statistics) = (self.statistics.dt(), &self.statistics);
        let duration =
            statistics.encounters.brief.map(|passage| passage.duration(self.least_softening()));
        let needed = duration.map(|duration| duration * statistics.step_fraction());
        let needed = needed.filter(|&needed| usual > 3.0 * needed);
        needed.map_or(usual, |needed| rounded(needed.max(usual / MOST_SHORTENING), 2))
    }

    /// The integrator, and the reason if Motes chose it. A scene that gives its sub-interval and no integrator
    /// gets leapfrog, with a warning if that cannot follow its orbits.
    fn suitable_integrator(&self, is_dt_given: bool) -> (IntegratorChoice, Option<&'static str>) {
        let statistics = &self.statistics;
        let is_missed = |passage: Encounter| {
            statistics.dt()
                > 3.0 * statistics.step_fraction() * passage.duration(self.least_softening())
        };
        let Encounters { briefest, crossing, .. } = statistics.encounters;
        let has_encounters =
            statistics.is_few_body && briefest.into_iter().chain(crossing).any(is_missed);
        let wants_accuracy = match self.integrator {
            _ if self.side().is_some() => return (IntegratorChoice::Leapfrog, None),
            None | Some(IntegratorChoice::Auto) if self.steps == Some(Steps::Individual) => {
                let is_smooth = !statistics.is_few_body
                    && !self.is_collisional()
                    && !self.has_extra_forces()
                    && !self.has_events();
                return match is_smooth || self.solver == Method::Tree {
                    true => (
                        IntegratorChoice::Leapfrog,
                        Some("the scene asks for individual steps, and its bodies are softened"),
                    ),
                    false => {
                        (IntegratorChoice::Hermite, Some("the scene asks for individual steps"))
                    }
                };
            }
            Some(IntegratorChoice::Auto) if statistics.is_few_body => true,
            Some(IntegratorChoice::Auto) | None => {
                let needs_close_orbits = self.has_extra_forces() || self.collisions.is_some();
                !is_dt_given
                    && (has_encounters
                        || self.is_collisional()
                        || statistics.is_few_body && needs_close_orbits)
            }
            Some(given) => return (given, None),
        };
        let is_free = self.softening_range()[1] == 0.0
            && self.solver != Method::Tree
            && self.precision != Precision::Single
            && self.steps.is_none();
        let suits_wisdom_holman = statistics.planetary.is_some_and(|it| it.suits_wisdom_holman())
            && self.potential.is_empty();
        let (integrator, reason) = match () {
            () if !wants_accuracy && is_dt_given => {
                (IntegratorChoice::Leapfrog, "the scene gives a fixed time step")
            }
            () if !wants_accuracy => {
                (IntegratorChoice::Leapfrog, "a fixed step can follow these orbits")
            }
            () if suits_wisdom_holman
                && is_free
                && !is_dt_given
                && statistics.massive <= MOST_FOR_WISDOM_HOLMAN =>
            {
                (
                    IntegratorChoice::WisdomHolman,
                    "one body has over 95% of the mass, and the others go round it",
                )
            }
            () if !self.can_afford_hermite() => {
                (IntegratorChoice::Leapfrog, "Hermite would be too slow for so many bodies")
            }
            () if statistics.is_few_body => (
                IntegratorChoice::Hermite,
                "a few bodies hold the mass, and their steps must adapt",
            ),
            () => (
                IntegratorChoice::Hermite,
                "the stars have too little softening to hide their close encounters",
            ),
        };
        (integrator, Some(reason))
    }
}
