//! Many few-body systems that run side by side.

mod members;
mod solver;

pub use solver::EnsembleSolver;
