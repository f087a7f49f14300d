//! The hosts for the kernels in `cl/lib`, which every family shares.

mod grid;
pub mod noise;
pub mod random;
mod reduce;
mod sort;
mod store;

pub use grid::{Cells, Grid, PADDING, Search};
pub use reduce::Reduce;
pub use sort::Sort;
pub use store::{ParticleStore, Population};
