//! How far a simulation's particles and diagnostics are from a reference's.

use super::harness::require;
use crate::particles::Particle;
use crate::{Particles, Result, Simulation};

/// How far apart two states are, for particles that move about a unit length at a unit speed.
pub(super) fn distance(a: Particle, b: Particle) -> f64 {
    (a.position - b.position).norm() + (a.velocity - b.velocity).norm()
}

pub(super) fn distances<'a>(
    a: &'a Particles,
    b: &'a Particles,
) -> Result<impl Iterator<Item = f64> + 'a> {
    require(a.id == b.id, || {
        format!("{} particles are present, and {} should be", a.len(), b.len())
    })?;
    Ok(a.iter().zip(b.iter()).map(|(a, b)| distance(a, b)))
}

/// How far the named diagnostics are from `expected`, relatively.
pub(super) fn diagnostic_errors(
    simulation: &Simulation,
    expected: &[(&str, f64)],
) -> Result<Vec<f64>> {
    let measured = simulation.diagnostics()?;
    let miss = |&(name, value): &(&str, f64)| {
        let got =
            measured.iter().find(|(known, _)| known == name).map_or(f64::NAN, |(_, got)| *got);
        (got / value - 1.0).abs()
    };
    Ok(expected.iter().map(miss).collect())
}
