//! The integrators. Each is a file here, with its kernels in `cl/nbody/integrators`.

mod block_hermite;
mod block_leapfrog;
mod hermite;
mod integrator;
mod leapfrog;
mod wisdom_holman;

pub use integrator::{Integrator, StepGrid};

use super::device::{BodyArrays, Real};
use super::table::{IntegratorChoice, Nbody, Steps};
use crate::compute::Layout;
use crate::solver::SolverContext;

/// Declares the integrator that a resolved scene names.
pub fn declare<R: Real>(
    nbody: &Nbody,
    context: &SolverContext,
    bodies: &mut BodyArrays<R>,
    layout: &mut Layout,
) -> Box<dyn Integrator<R>> {
    match nbody.integrator() {
        IntegratorChoice::WisdomHolman => {
            Box::new(wisdom_holman::WisdomHolman::declare(context, bodies, layout))
        }
        IntegratorChoice::Hermite if nbody.steps == Some(Steps::Individual) => {
            Box::new(block_hermite::BlockHermite::declare(nbody, context, bodies, layout))
        }
        IntegratorChoice::Hermite => {
            Box::new(hermite::Hermite::declare(context, nbody.tolerance, bodies, layout))
        }
        IntegratorChoice::Leapfrog if nbody.has_block_leapfrog() => {
            Box::new(block_leapfrog::BlockLeapfrog::declare(nbody, context, bodies, layout))
        }
        IntegratorChoice::Leapfrog | IntegratorChoice::Auto => {
            Box::new(leapfrog::Leapfrog::new(context))
        }
    }
}
