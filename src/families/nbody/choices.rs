//! The fixed rules for whatever a scene leaves to Motes.

use super::models::Sampled;
use super::survey::FEW;
use super::{Integrator, Method, Nbody, Precision, word};
use crate::compute::{Tuning, Variant};
use crate::solver::{Family, Time};
use crate::text::brief;
use crate::{Error, Result};

impl Nbody {
    /// Chooses the integrator, the softening and the time step, which follow from the bodies.
    pub(super) fn choose_stepping(
        &mut self,
        sample: &[Sampled],
        time: &mut Time,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let mut chosen = Vec::new();
        if self.integrator == Integrator::Auto {
            let is_few = self.survey.is_granular
                && self.count() * self.survey.massive <= 1 << 16
                && self.solver != Method::Tree;
            self.integrator = if is_few { Integrator::Hermite } else { Integrator::Leapfrog };
            chosen.push(format!("the {} integrator", word(self.integrator)));
        }
        let is_hermite = self.integrator == Integrator::Hermite;
        if is_hermite && self.solver == Method::Tree {
            return Err(Error::at_key(
                "nbody.solver",
                "the Hermite integrator needs the direct solver",
            ));
        }
        if self.softening.is_none() {
            self.softening = Some(self.survey.softening(sample));
            chosen.push(format!("softening {}", brief(self.softening())));
        }
        self.survey.quickest = self.survey.time_scale(self, sample);
        if !self.survey.quickest.is_normal() {
            return Err(Error::at_key(
                "nbody.bodies",
                "these sizes and masses are beyond double precision; use other units",
            ));
        }
        // Tracers have no energy whose drift could show it afterwards.
        if !is_hermite
            && self.survey.massive < self.count()
            && time.dt.is_some_and(|dt| dt > self.survey.quickest)
        {
            notes.push(format!(
                "the time step is too long for the quickest orbits; try {}",
                brief(self.survey.dt())
            ));
        }
        if time.dt.is_none() {
            time.dt = Some(self.survey.dt() * if is_hermite { 10.0 } else { 1.0 });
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

    /// Chooses the precision and the solver, which also depend on the device.
    pub(super) fn choose_arithmetic(&mut self, tuning: Tuning, notes: &mut Vec<String>) {
        let is_hermite = self.integrator == Integrator::Hermite;
        if self.precision == Precision::Auto {
            let is_listed = self.bodies.iter().all(|group| group.model.is_none());
            let deserves =
                is_hermite || is_listed && self.count() <= FEW && self.solver != Method::Tree;
            if deserves && !tuning.has_double {
                notes.push("this device has no double precision, so single is used and orbits are less exact; try --device cpu".into());
            }
            self.precision =
                if deserves && tuning.has_double { Precision::Double } else { Precision::Single };
        }
        if self.solver == Method::Auto {
            let may_approximate = !is_hermite && self.precision == Precision::Single;
            self.solver = if may_approximate && self.suits_tree(tuning) {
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
        self.survey.massive > crossover
    }
}

#[cfg(test)]
mod tests {
    use crate::compute::Tuning;
    use crate::{Overrides, Scene};

    #[test]
    fn without_double_precision_a_wish_for_it_is_a_warning_and_a_demand_is_an_error() {
        let (tuning, mut warnings) = (Tuning { has_double: false, ..Tuning::TYPICAL }, Vec::new());
        let fitted = Scene::load("figure-eight").unwrap().fitted(tuning, &mut warnings).unwrap();
        assert!(fitted.to_toml().unwrap().contains("precision = \"single\""));
        assert!(warnings[0].contains("no double precision"));
        let demanding = Scene::load_with(
            "figure-eight",
            &Overrides::default().set("nbody.precision", "double"),
        );
        let error = demanding.unwrap().fitted(tuning, &mut warnings).unwrap_err();
        assert!(error.to_string().contains("--device"));
    }
}
