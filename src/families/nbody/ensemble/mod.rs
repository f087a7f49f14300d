//! Many few-body systems that run side by side.

mod members;
mod solver;
mod table;

pub use solver::EnsembleSolver;
pub use table::Ensemble;
