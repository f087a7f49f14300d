//! How gravity in a periodic box is shared between the mesh and the pairs, as `cl/nbody/box.cl` describes.

use std::f64::consts::{PI, TAU};

use rayon::prelude::*;

/// The box's side in the device's units, which is `SIDE` in the kernels.
pub const SIDE: f64 = 8.0;
/// The cutoff is at least this many softening lengths.
const CUTOFF_IN_SOFTENINGS: f64 = 4.0;
/// The greatest softening, as a part of the side. The cutoff can always be a quarter of the side.
pub const MOST_SOFTENING: f64 = 0.25 / CUTOFF_IN_SOFTENINGS;
/// A finer mesh leaves fewer pairs, but takes more memory than the bodies do.
const MOST_CELLS_PER_BODY: f64 = 11.0;
/// The longest transform that `cl/lib/hartley.cl` can take.
const MOST_CELLS: u32 = 1024;

/// The accuracy that the mesh keeps on a perturbed lattice, which is its hardest case, with a cutoff in cells and
/// a cloud's power. Below the last, rounding to single precision is the greater error.
const CLOUDS: [(f64, u32, u32); 6] = [
    (9e-3, 4, 4),
    (4e-3, 5, 4),
    (5e-4, 6, 4),
    (1.5e-4, 7, 5),
    (FINEST_ACCURACY, 8, 6),
    (0.0, 11, 7),
];
pub const FINEST_ACCURACY: f64 = 5e-5;

#[derive(Clone, Copy, Debug)]
pub struct ForceSplit {
    /// The cells along each side of the mesh.
    pub cells: u32,
    /// The distance, in cells, beyond which the mesh gives the whole force.
    pub cutoff_cells: u32,
    /// The power of 1 - r²/cutoff² that a body's cloud goes as.
    pub cloud: u32,
}

impl ForceSplit {
    /// `softening` is the greatest, as a part of the side.
    pub fn new(count: usize, accuracy: f64, softening: f64) -> Self {
        let (_, cutoff_cells, cloud) = CLOUDS
            .into_iter()
            .find(|cloud| accuracy >= cloud.0)
            .unwrap_or(CLOUDS[CLOUDS.len() - 1]);
        let finest = (MOST_CELLS_PER_BODY * count as f64)
            .cbrt()
            .min(f64::from(cutoff_cells) / (CUTOFF_IN_SOFTENINGS * softening));
        let coarsest = (2 * cutoff_cells).next_power_of_two();
        Self {
            cells: 1 << (finest as u32).clamp(coarsest, MOST_CELLS).ilog2(),
            cutoff_cells,
            cloud,
        }
    }

    /// The cutoff in the device's units, which all the lengths below are in too.
    pub fn cutoff(self) -> f64 {
        SIDE * f64::from(self.cutoff_cells) / f64::from(self.cells)
    }

    /// About the distance over which the long-range force changes.
    pub fn scale(self) -> f64 {
        self.cutoff() / f64::from(4 * self.cloud + 10).sqrt()
    }

    /// A cloud's counterpart of 1 / r^(2m + 1), at the softened squared distance `r2`.
    pub fn long_range(self, m: u32, r2: f64) -> f64 {
        let (within, power) = (1.0 - r2 / self.cutoff().powi(2), f64::from(m) + 0.5);
        if within <= 0.0 {
            return r2.powf(-power);
        }
        let terms = (0..=self.cloud - m).rev().map(f64::from);
        terms.fold(1.0, |sum, k| 1.0 + (power + k) / (k + 1.0) * within * sum)
            / self.cutoff().powf(2.0 * power)
    }

    /// The integral of a unit mass's short-range potential over all space.
    pub fn short_range_volume(self) -> f64 {
        TAU * self.cutoff().powi(2) / f64::from(2 * self.cloud + 5)
    }

    /// The Fourier transform of a cloud with this Plummer softening, at each of these wavenumbers.
    pub fn cloud_transform(self, softening: f64, wavenumbers: &[f64]) -> Vec<f64> {
        // Beyond this, the tail that softening gives a cloud has under a hundred-thousandth of its mass.
        let (reach, step) = (self.cutoff().max(400.0 * softening), self.cutoff() / 128.0);
        let shells = (0..(reach / step).ceil() as usize).map(|k| {
            let r = (k as f64 + 0.5) * step;
            let r2 = r * r + softening * softening;
            (r, 3.0 * r * r * (self.long_range(1, r2) - r * r * self.long_range(2, r2)) * step)
        });
        let shells: Vec<_> = shells.collect();
        let at = |&k: &f64| shells.iter().map(|&(r, mass)| mass * sinc(k * r)).sum();
        wavenumbers.par_iter().map(at).collect()
    }

    /// The square of the transform of the splines that spread mass, for this many waves along an axis.
    pub fn window2(self, waves: u32) -> f64 {
        sinc(PI * f64::from(waves) / f64::from(self.cells)).powi(12)
    }
}

fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { x.sin() / x }
}
