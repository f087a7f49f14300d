//! The quantities that follow from a scene's keys. Each file here adds methods to `Sph`.

mod equations;
mod extents;
mod solids;
mod speeds;
mod time_step;
mod waves;
