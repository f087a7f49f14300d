//! Checks that a machine runs Motes correctly. The tests run the same checks.

mod custom;
pub mod drivers;
mod families;
mod flocks;
mod fountains;
mod gravity;
mod primitives;
#[cfg(feature = "viewer")]
pub mod sharing;

mod store;

use std::sync::Arc;

use crate::compute::Compute;
use crate::text::brief;
use crate::{Error, Result};

/// An open device to check, and how hard.
pub struct TestBench {
    pub on: Arc<Compute>,
    /// Leave out the larger sizes, for simulated devices.
    pub quick: bool,
}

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
    ("boids", flocks::check),
    ("sph", families::sph),
    ("custom", custom::check),
    ("painting", families::painting),
];

fn require(holds: bool, failure: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::device(failure())) }
}

/// The error that has come nearest to its limit.
#[derive(Default)]
struct WorstError {
    error: f64,
    limit: f64,
}

impl WorstError {
    /// Fails if any of `errors` is above `limit`, or is NaN, or if there are none.
    fn hold(
        &mut self,
        what: &str,
        limit: f64,
        errors: impl IntoIterator<Item = f64>,
    ) -> Result<()> {
        let mut count = 0;
        for (index, error) in errors.into_iter().enumerate() {
            require(error <= limit, || {
                format!(
                    "{what}: entry {index} is off by {}, and the limit is {}",
                    brief(error),
                    brief(limit)
                )
            })?;
            if error * self.limit >= self.error * limit {
                *self = Self { error, limit };
            }
            count += 1;
        }
        require(count > 0, || format!("{what}: there was nothing to compare"))
    }

    fn report(self) -> Result<String> {
        Ok(format!("error {:.1e}, limit {:.1e}", self.error, self.limit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;
    use crate::compute::{Tuning, Variant};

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

    #[test]
    fn a_check_fails_on_a_large_error_on_nan_and_on_nothing() {
        assert!(WorstError::default().hold("", 1e-3, [1e-4, 1e-3]).is_ok());
        for errors in [&[1e-4, 2e-3][..], &[f64::NAN], &[]] {
            assert!(WorstError::default().hold("", 1e-3, errors.iter().copied()).is_err());
        }
    }
}
