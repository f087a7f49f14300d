//! A scene on a device. Every command drives this.

mod checkpoint;
mod goal;
mod gravity;
mod header;
mod live_changes;
mod migration;
mod plan;
mod reading;
mod replacing;
mod restoring;
mod saving;
mod stepping;
#[cfg(test)]
mod tests;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use goal::Goal;
pub use gravity::Gravity;
pub(crate) use plan::SolverPlan;
pub use reading::Review;
pub(crate) use saving::Saved;
pub use stepping::{Progress, Simulation};
