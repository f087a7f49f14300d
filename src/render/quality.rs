//! How much effort goes into a picture, and what its pixels hold.

/// How much effort goes into a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Quality {
    /// Everything
    Full,
    /// Spheres for water, coarser trails, a plain backdrop, and no bloom or shadows
    Fast,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Output {
    /// Whether the backdrop is left out.
    pub is_transparent: bool,
    /// Whether the light is given as it is, with no tone mapping and no captions.
    pub is_linear: bool,
}
