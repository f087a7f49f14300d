//! The hosts for the kernels in `cl/lib`, which every family shares.

mod clusters;
mod counting_sort;
mod decomposition;
mod exchange;
mod grid;
mod messages;
pub mod noise;
pub mod random;
mod reduce;
mod regions;
mod sort;
mod store;

pub use clusters::Clusters;
pub use decomposition::KEY_BITS;
pub use exchange::{Exchange, FixedParticles, Halo, RUN, Role};
pub use grid::{Cells, Grid, Search};
pub use messages::{send_to_ranks, sum_over_ranks};
pub use reduce::Reduce;
pub use regions::{Region, Regions};
pub use sort::Sort;
pub use store::{ParticleStore, Population};
