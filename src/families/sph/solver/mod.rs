//! Water on a device.
//!
//! A `System` holds the fluid, the walls and the solids, and `Verlet` takes them through a sub-interval. `SphSolver`
//! wraps those, and `stepping`, `observables` and `painting` each implement one of the solver's traits for it.

mod bodies;
mod body_plans;
mod contacts;
mod division;
mod fluid_arrays;
mod gauges;
mod inlets;
mod observables;
mod painting;
mod relaxation;
mod sorted;
mod state;
mod stepping;
mod structs;
mod surface;
mod system;
mod tension;
mod verlet;
mod viscous_stages;
mod wall_arrays;

pub use state::WALLS;

use crate::compute::{Layout, Program};
use crate::families::sph::Sph;
use crate::particles::Scale;
use crate::primitives::Reduce;
use crate::solver::SolverContext;
use gauges::Gauges;
use verlet::Verlet;

pub struct SphSolver {
    sph: Sph,
    scale: Scale,
    verlet: Verlet,
    /// The `end` of the last `Stride` that was submitted.
    end: f64,
    /// The top of the range of speeds that are drawn.
    top_drawn_speed: f64,
    gauges: Gauges,
    sums: Reduce,
    report: Program,
}

impl SphSolver {
    pub fn declare(sph: &Sph, context: &SolverContext, layout: &mut Layout) -> Self {
        let scale = Scale::about(sph.tank.centre());
        let verlet = Verlet::declare(sph, scale.frame, context, layout);
        Self {
            sph: sph.clone(),
            scale,
            end: f64::INFINITY,
            top_drawn_speed: sph.top_drawn_speed(),
            gauges: Gauges::declare(sph, &verlet.system, scale.frame, context, layout),
            verlet,
            sums: Reduce::declare(layout, context.tuning, sph.summary.fluid, 3, 1),
            report: Program::new("sph/report.cl"),
        }
    }
}
