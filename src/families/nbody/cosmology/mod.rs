//! An expanding universe: its history, how its structure starts, and how that is measured.

mod background;
mod fourier;
mod halos;
mod lpt;
mod power;
mod spectrum;
mod table;

pub use background::Background;
pub use halos::halos;
pub use lpt::Lattice;
pub use power::power_spectrum;
pub use spectrum::Spectrum;
pub use table::Cosmology;
