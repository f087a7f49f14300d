//! The hosts for the kernels in `cl/lib`, which every family shares.

mod clusters;
mod counting_sort;
mod grid;
pub mod noise;
pub mod random;
mod reduce;
mod sort;
mod store;

pub use clusters::Clusters;
pub use grid::{Cells, Grid, Search};
pub use reduce::Reduce;
pub use sort::Sort;
pub use store::ParticleStore;
