//! Drawing a simulation, whatever its family. The viewer and `motes render` both draw a `Show`.

mod camera;
mod captions;
mod develop;
mod passes;
mod renderer;
mod scenery;
mod show;
mod splat;
mod trails;
mod water;

pub use camera::Camera;
pub use passes::Passes;
pub use show::Show;

/// How much effort goes into a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Quality {
    /// Everything
    Full,
    /// Spheres for water, coarser trails, a plain backdrop and no bloom
    Fast,
}
