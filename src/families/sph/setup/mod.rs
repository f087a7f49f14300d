//! From an `[sph]` table as it was written to particles: checking its keys, placing its shapes, choosing the
//! spacing, and generating the liquid and the walls. `Dynamics::resolve` shows the order of the checks.

mod clearances;
mod counting;
pub mod filling;
mod fitting;
mod inlets;
mod notes;
pub mod placing;
mod relaxation;
mod spacing;
mod validation;
pub mod walls;

pub use spacing::spacing_for;
