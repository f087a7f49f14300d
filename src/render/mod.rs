//! Drawing a simulation, whatever its family. The viewer and `iter render` both draw a `SimulationView`.

mod camera;
mod captions;
mod passes;
mod renderer;
mod scenery;
mod simulation_view;
mod splat;
mod tone_mapping;
mod trails;
mod water;

pub use camera::Camera;
pub use passes::Passes;
pub use simulation_view::SimulationView;

/// How much effort goes into a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Quality {
    /// Everything
    Full,
    /// Spheres for water, coarser trails, a plain backdrop and no bloom
    Fast,
}
