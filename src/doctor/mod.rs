//! Checks that a machine runs Motes correctly. The tests run the same checks.

mod bench;
mod custom;
pub mod drivers;
mod families;
mod flocks;
mod fountains;
mod galaxies;
mod gravity;
mod orbits;
mod primitives;
#[cfg(feature = "viewer")]
pub mod sharing;

mod store;

pub use bench::TestBench;

use crate::Result;

/// Passes with a few words on what it found.
pub type Check = fn(&TestBench) -> Result<String>;

/// Between them and `sharing`, these launch every kernel.
pub const CHECKS: &[(&str, Check)] = &[
    ("random numbers", primitives::random),
    ("sort", primitives::sort),
    ("reduction", primitives::reduce),
    ("neighbour grid", primitives::grid),
    ("particle store", store::check),
    ("fountain", fountains::check),
    ("direct sum", gravity::direct),
    ("double precision", gravity::direct_double),
    ("tree", gravity::tree),
    ("leapfrog", gravity::leapfrog),
    ("Hermite", gravity::hermite),
    ("individual steps", orbits::individual_steps),
    ("softening", galaxies::softenings),
    ("periodic box", galaxies::periodic),
    ("individual leapfrog", galaxies::individual_leapfrog),
    ("Wisdom-Holman", orbits::wisdom_holman),
    ("collisions", orbits::collisions),
    ("ensembles", orbits::ensemble),
    ("boids", flocks::check),
    ("sph", families::sph),
    ("bodies and inlets", families::sph_bodies),
    ("custom", custom::check),
    ("painting", families::painting),
];

/// Those of them whose scenes several ranks can share.
pub const DIVIDED_CHECKS: &[(&str, Check)] = &[
    ("fountain", fountains::check),
    ("direct sum", gravity::direct),
    ("double precision", gravity::direct_double),
    ("tree", gravity::tree),
    ("leapfrog", gravity::leapfrog),
    ("periodic box", galaxies::periodic),
    ("individual leapfrog", galaxies::individual_leapfrog),
    ("boids", flocks::check),
    ("sph", families::sph),
];

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::Device;
    use crate::compute::{Compute, Tuning, Variant};

    fn run_all(tuning: impl Fn(&Device) -> Tuning, quick: bool) {
        let device = Device::best().unwrap();
        let bench =
            TestBench { on: Arc::new(Compute::tuned(&device, tuning(&device)).unwrap()), quick };
        let failures = CHECKS
            .iter()
            .filter_map(|(name, check)| Some(format!("{name}: {}", check(&bench).err()?)));
        assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn cpu_kernels_match_their_references() {
        run_all(|device| Tuning::new(device, Variant::Cpu), false);
    }

    #[test]
    fn gpu_kernels_match_their_references() {
        run_all(|device| Tuning::new(device, Variant::Gpu), false);
    }

    #[test]
    fn gpu_kernels_match_their_references_in_narrow_work_groups() {
        run_all(|device| Tuning { group: 64, ..Tuning::new(device, Variant::Gpu) }, true);
    }
}
