//! The integrators. Each is a file here, with its kernels in `cl/nbody/integrators`.

mod hermite;
mod integrator;
mod leapfrog;

pub use integrator::{Integrator, System};

use super::body_arrays::BodyArrays;
use super::real::Real;
use super::table::{IntegratorChoice, Nbody};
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
        IntegratorChoice::Hermite => {
            Box::new(hermite::Hermite::declare(context, nbody.tolerance, bodies, layout))
        }
        IntegratorChoice::Leapfrog | IntegratorChoice::Auto => {
            Box::new(leapfrog::Leapfrog::new(context))
        }
    }
}
