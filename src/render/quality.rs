//! How much effort goes into a picture.

/// How much effort goes into a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Quality {
    /// Everything
    Full,
    /// Spheres for water, coarser trails, a plain backdrop and no bloom
    Fast,
}
