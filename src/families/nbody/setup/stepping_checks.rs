//! Refusing, or warning of, a softening or a time step that would get the orbits wrong.

use crate::families::nbody::statistics::HardBinaries;
use crate::families::nbody::table::{IntegratorChoice, Nbody, Steps};
use crate::solver::{Dynamics, Time};
use crate::text::{brief, rounded};
use crate::{Error, Result};

const FOLLOW_ENCOUNTERS: &str = "set nbody.integrator=auto and leave out the time step";

impl Nbody {
    /// Whether many bodies have too little softening to stand for a smooth system.
    pub fn is_collisional(&self) -> bool {
        !self.statistics.is_few_body
            && self.least_softening() < self.statistics.negligible_softening
    }

    /// Checks the softening and the time step.
    pub fn validate_stepping(&self, time: &Time, warnings: &mut Vec<String>) -> Result<()> {
        let (statistics, softening, dt) =
            (&self.statistics, self.least_softening(), time.fixed_dt());
        if let Some(pair) = statistics.closest_pair.filter(|pair| pair.resolution(softening) == 0.0)
        {
            let [a, b] = pair.ids;
            let why = format!(
                "bodies {a} and {b} are at the same point; move one, or set nbody.softening above 0"
            );
            return Err(Error::at_key("nbody.softening", why));
        }
        let separations = self
            .bodies
            .iter()
            .filter(|group| group.binaries() > 0)
            .filter_map(|group| group.binary_separation);
        let is_followed = |[least, _]: [f64; 2]| {
            self.integrator() == IntegratorChoice::Hermite && softening < 0.01 * least
        };
        if !separations.into_iter().all(is_followed) {
            warnings.push("the model's binaries need nbody.softening=0 and nbody.integrator=hermite, and will come apart without them".into());
        }
        warnings
            .extend(statistics.hard_binaries.and_then(|found| self.hard_binary_warning(found, dt)));
        if self.integrator() != IntegratorChoice::Leapfrog {
            warnings.extend(self.wisdom_holman_warning(dt));
            return Ok(());
        }
        if self.steps == Some(Steps::Individual) {
            let why = "leapfrog's individual steps follow from the softening, so every body's must be above 0";
            return Error::at_first("nbody", &[("softening", softening == 0.0, why)]);
        }
        if self.cosmology.is_some() {
            return Ok(());
        }
        let too_long = |what: &str, better: f64| {
            let shorter = match better > 1e-6 * dt {
                true => format!("try --dt {}, or ", brief(rounded(better, 2))),
                false => "raise nbody.softening, or ".into(),
            };
            format!(
                "the time step of {} is too long for {what}; {shorter}{FOLLOW_ENCOUNTERS}",
                brief(dt)
            )
        };
        let (passages, part) = (statistics.encounters, statistics.step_fraction());
        // Heavy bodies whose orbits cross keep to no ellipse, and the energy's drift shows their errors.
        let pericentre = passages
            .briefest
            .filter(|_| passages.crossing.is_none() || passages.crossing_is_unmeasured);
        let longest = if statistics.is_few_body { 0.3 } else { 1.0 };
        let crossing = passages.crossing.filter(|_| passages.crossing_is_unmeasured);
        warnings.extend(if let Some(passage) = pericentre.filter(|passage| dt > longest * passage.duration(softening)) {
            let what = format!("an orbit that comes within {} of its centre", brief(passage.distance));
            Some(too_long(&what, part * passage.duration(softening)))
        } else if dt > statistics.quickest && statistics.massive < self.count() {
            // Tracers have no energy whose drift could show it afterwards.
            Some(too_long("the quickest orbits", statistics.dt()))
        } else if let Some(passage) = crossing.filter(|passage| dt > passage.duration(softening)) {
            Some(too_long("close encounters between orbits that cross", part * passage.duration(softening)))
        } else {
            self.is_collisional().then(|| {
                let usual = brief(statistics.smooth_softening);
                format!(
                    "with so little softening, a fixed time step cannot follow close encounters; raise nbody.softening to about {usual}, or {FOLLOW_ENCOUNTERS}"
                )
            })
        });
        Ok(())
    }

    /// Why the Wisdom-Holman map may get these orbits wrong, if it is the integrator and it may.
    fn wisdom_holman_warning(&self, dt: f64) -> Option<String> {
        let planetary = self
            .statistics
            .planetary
            .filter(|_| self.integrator() == IntegratorChoice::WisdomHolman)?;
        // Two bodies alone follow their Kepler orbit exactly.
        if self.count() == 2 && !self.has_extra_forces() && self.potential.is_empty() {
            None
        } else if planetary.dominance < 0.9 {
            let share = brief(100.0 * planetary.dominance);
            Some(format!(
                "the heaviest body has only {share}% of the mass, so the others' orbits are far from Kepler's; set nbody.integrator=hermite"
            ))
        } else {
            (dt > 0.7 * planetary.briefest).then(|| {
                let better = brief(rounded(4.0 * planetary.dt(), 2));
                format!("the time step of {} is too long for the briefest pericentre; try --dt {better}, or set nbody.integrator=hermite", brief(dt))
            })
        }
    }
    fn hard_binary_warning(&self, found: HardBinaries, dt: f64) -> Option<String> {
        let HardBinaries { count, ids: [a, b], separation, pericentre } = found;
        let harm = if self.least_softening() > 0.1 * separation {
            format!(
                "the softening of {} weakens or unbinds the pair",
                brief(self.least_softening())
            )
        } else if self.integrator() == IntegratorChoice::Leapfrog
            && dt > 0.3 * pericentre.duration(self.least_softening())
        {
            format!("the time step of {} is too long for the pair's orbit", brief(dt))
        } else {
            return None;
        };
        let others = if count > 1 { format!(" (one of {count})") } else { String::new() };
        Some(format!(
            "bodies {a} and {b} are a hard binary{others}, {} apart, and {harm}. To follow it, set nbody.softening=0 and nbody.integrator=hermite",
            brief(separation)
        ))
    }
}
