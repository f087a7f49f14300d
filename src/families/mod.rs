//! The kinds of simulation. Each has its parameters, a solver, and a plain double-precision
//! reference that `doctor` and the tests hold the solver to.

pub mod boids;
mod colliders;
pub mod custom;
pub mod fountain;
pub mod nbody;
mod obstacles;
mod shapes;
pub mod sph;
