//! What the command line says of a gravity scene, before and after a run.

use super::cosmology;
use super::solver::bulk_energy;
use super::table::{IntegratorChoice, Nbody, Steps, word};
use crate::solver::{Analysis, Dynamics, Measures, Reporting, Time, measure, measures};
use crate::text::{brief, grouped};
use crate::{Column, Particles};

impl Nbody {
    /// The energy and the kinetic energy, less that of the bodies' common motion.
    fn internal_energies(&self, measures: &Measures) -> [f64; 2] {
        let momentum = ["x", "y", "z"].map(|axis| measure(measures, &format!("momentum_{axis}")));
        let bulk = bulk_energy(self, momentum.into());
        ["energy", "kinetic"].map(|name| measure(measures, name) - bulk)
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

    fn count_measure(&self) -> Option<&'static str> {
        Some("bodies")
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
        if drift.abs() > if self.statistics.is_few_body { 1e-3 } else { 1e-2 } {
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
