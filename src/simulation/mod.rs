//! A scene on a device. Every command drives this.

mod checkpoint;
mod goal;
mod header;
mod migration;
mod plan;
mod replacing;
mod stepping;
#[cfg(test)]
mod tests;

pub(crate) use checkpoint::{Checkpoint, Saved};
pub(crate) use goal::Goal;
pub(crate) use plan::SolverPlan;
pub use stepping::Simulation;
