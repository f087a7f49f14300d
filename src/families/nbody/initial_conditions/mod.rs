//! The groups of bodies and the external potentials, as a scene declares them.

mod bodies;
mod external_potential;
mod orbit;
mod potential_formulas;

pub use bodies::{Bodies, FEW, FileShare, MassFunction, Model};
pub use external_potential::ExternalPotential;
pub use orbit::{ELEMENTS, Orbit, Reference, elements};
pub use potential_formulas::Formula;

use std::ops::Range;

use crate::numeric::consecutive_ranges;

/// The parts of the `[nbody]` table that decide where the bodies start, and how they move.
#[derive(Clone, Copy)]
pub struct InitialConditions<'a> {
    pub bodies: &'a [Bodies],
    pub potential: &'a [ExternalPotential],
    pub g: f64,
    /// 0 while it has yet to be chosen.
    pub softening: f64,
}

impl InitialConditions<'_> {
    /// The ids of each group's bodies.
    pub fn id_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        consecutive_ranges(self.bodies.iter().map(Bodies::count))
    }

    /// The id of the first of the heaviest bodies, where a model's are taken to be alike.
    pub fn heaviest(&self) -> usize {
        let mut heaviest = (0.0, 0);
        for (group, ids) in self.bodies.iter().zip(self.id_ranges()) {
            let listed = group.listed.as_ref().map_or(&[][..], |listed| &listed.mass);
            let (total, most) =
                (listed.iter().sum::<f64>(), listed.iter().copied().fold(0.0, f64::max));
            let share = if total > 0.0 { most / total } else { 1.0 / group.count() as f64 };
            if group.mass() * share > heaviest.0 {
                heaviest = (
                    group.mass() * share,
                    ids.start + listed.iter().position(|&mass| mass == most).unwrap_or(0),
                );
            }
        }
        heaviest.1
    }

    /// The least and the greatest softening that any group takes from its file.
    pub fn listed_softenings(&self) -> Option<[f64; 2]> {
        let all = self.bodies.iter().filter_map(Bodies::listed_softenings).flatten().copied();
        Some([all.clone().reduce(f64::min)?, all.reduce(f64::max)?])
    }

    pub fn count(&self) -> usize {
        self.bodies.iter().map(Bodies::count).sum()
    }
}
