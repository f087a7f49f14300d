//! What a scene's bodies are made from.

use super::bodies::Bodies;
use super::external_potential::ExternalPotential;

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
    pub fn count(&self) -> usize {
        self.bodies.iter().map(Bodies::count).sum()
    }
}
