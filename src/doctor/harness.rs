//! What every check is given, and how it compares errors with their limits.

use std::sync::Arc;

use crate::compute::Compute;
use crate::particles::Recipient;
use crate::text::brief;
use crate::{Error, Particles, Result, Simulation};

/// An open device to check, and how hard.
pub struct TestBench {
    pub on: Arc<Compute>,
    /// Leave out the larger sizes, for simulated devices.
    pub quick: bool,
}

/// The particles of all the ranks, so that each rank comes to the same verdict.
pub fn every_particle(simulation: &Simulation) -> Result<Particles> {
    Ok(simulation.particles()?.gathered(Recipient::EveryRank).in_id_order())
}

pub fn require(holds: bool, failure: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::device(failure())) }
}

/// The error that has come nearest to its limit.
#[derive(Default)]
pub struct WorstError {
    error: f64,
    limit: f64,
}

impl WorstError {
    /// Fails if any of `errors` is above `limit`, or is NaN, or if there are none.
    pub fn check(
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

    pub fn report(self) -> Result<String> {
        Ok(format!("error {:.1e}, limit {:.1e}", self.error, self.limit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_fails_on_a_large_error_on_nan_and_on_nothing() {
        assert!(WorstError::default().check("", 1e-3, [1e-4, 1e-3]).is_ok());
        for errors in [&[1e-4, 2e-3][..], &[f64::NAN], &[]] {
            assert!(WorstError::default().check("", 1e-3, errors.iter().copied()).is_err());
        }
    }
}
