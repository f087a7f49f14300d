//! Checks that a machine runs Motes correctly. The tests run the same checks.

mod custom;
mod differences;
pub mod drivers;
mod flocks;
mod fountains;
mod galaxies;
mod gravity;
mod harness;
mod orbits;
mod painting;
mod primitives;
#[cfg(feature = "viewer")]
pub mod sharing;

mod store;
mod water;

pub use harness::TestBench;

use crate::Result;

/// Passes with a few words on what it found.
pub type Check = fn(&TestBench) -> Result<String>;

/// How many ranks can share a check's scenes.
#[derive(PartialEq)]
pub enum Ranks {
    One,
    Any,
}

/// Between them and `sharing`, these launch every kernel.
pub const CHECKS: &[(&str, Check, Ranks)] = &[
    ("random numbers", primitives::random, Ranks::One),
    ("sort", primitives::sort, Ranks::One),
    ("reduction", primitives::reduce, Ranks::One),
    ("neighbour grid", primitives::grid, Ranks::One),
    ("particle store", store::check, Ranks::One),
    ("fountain", fountains::check, Ranks::Any),
    ("direct sum", gravity::direct, Ranks::Any),
    ("double precision", gravity::direct_double, Ranks::Any),
    ("tree", gravity::tree, Ranks::Any),
    ("leapfrog", gravity::leapfrog, Ranks::Any),
    ("Hermite", gravity::hermite, Ranks::One),
    ("individual steps", orbits::individual_steps, Ranks::One),
    ("softening", galaxies::softenings, Ranks::One),
    ("periodic box", galaxies::periodic, Ranks::Any),
    ("individual leapfrog", galaxies::individual_leapfrog, Ranks::Any),
    ("Wisdom-Holman", orbits::wisdom_holman, Ranks::One),
    ("collisions", orbits::collisions, Ranks::One),
    ("ensembles", orbits::ensemble, Ranks::One),
    ("boids", flocks::check, Ranks::Any),
    ("sph", water::sph, Ranks::Any),
    ("bodies and inlets", water::sph_bodies, Ranks::One),
    ("custom", custom::check, Ranks::One),
    ("painting", painting::check, Ranks::One),
];
