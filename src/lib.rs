//! Motes simulates particles on any OpenCL device: gravity, water, flocks, fountains and your own
//! kernels. Load a [`Scene`], put it on a [`Device`] as a [`Simulation`], step it, and read its
//! [`Particles`].
//!
//! ```
//! use motes::{Device, Overrides, Scene, Simulation};
//!
//! let scene = Scene::load_with("plummer", &Overrides::default().count(500))?;
//! let mut simulation = Simulation::new(&scene, &Device::best()?)?;
//! simulation.run_until(0.1)?;
//! assert_eq!(simulation.particles()?.len(), 500);
//! # Ok::<(), motes::Error>(())
//! ```

// The core has some items that only the viewer uses. A build with the viewer finds any that nothing uses.
#![cfg_attr(not(feature = "viewer"), allow(dead_code, unused_imports))]

// Each module imports only from those in the groups above it.
mod error;
mod numeric;
mod text;

mod ranks;

mod compute;
mod geometry;

mod particles;

mod formats;
mod primitives;

mod solver;

mod families;

mod scene;

mod simulation;

#[cfg(feature = "viewer")]
mod graphics;
mod output;

#[cfg(feature = "viewer")]
mod render;

mod doctor;
#[cfg(feature = "viewer")]
mod viewer;

mod cli;

#[doc(hidden)]
pub use cli::{command_line, main};
pub use compute::{Device, DeviceKind};
pub use error::{Error, ErrorKind, Result};
pub use formats::{Array, Snapshot};
pub use output::RunFolder;
pub use particles::{Column, Particles, UnitSystem};
#[cfg(feature = "viewer")]
pub use render::Picture;
pub use scene::{Overrides, Scene};
pub use simulation::{Gravity, Progress, Review, Simulation};
