//! Fourier transforms of periodic cubes, on the host.

use rayon::prelude::*;
use rustfft::num_complex::Complex32;
use rustfft::{FftDirection, FftPlannerScalar};

/// `side`³ numbers, along x first. Two real fields can share one, as its real and imaginary parts.
pub struct Cube {
    pub side: usize,
    pub cells: Vec<Complex32>,
}

/// How many waves along each axis the mode at this index has.
pub fn waves(side: usize, index: usize) -> [i32; 3] {
    [index % side, index / side % side, index / (side * side)]
        .map(|k| if 2 * k > side { k as i32 - side as i32 } else { k as i32 })
}

impl Cube {
    pub fn of(side: usize, cell: impl Fn(usize) -> Complex32 + Send + Sync) -> Self {
        Self { side, cells: (0..side.pow(3)).into_par_iter().map(cell).collect() }
    }

    /// The sums over all cells of each times exp(-i k·x), or in the inverse direction exp(i k·x). It uses no
    /// vector instructions, so a seed gives the same universe on any processor.
    pub fn transformed(mut self, direction: FftDirection) -> Self {
        const LINES: usize = 16;
        let (n, fft) = (self.side, FftPlannerScalar::new().plan_fft(self.side, direction));
        let mut turned = vec![Complex32::ZERO; self.cells.len()];
        // The slowest axis becomes the fastest and is transformed, so three turns bring all back.
        for _ in 0..3 {
            turned.par_chunks_mut(LINES * n).enumerate().for_each(|(block, lines)| {
                for (along, plane) in self.cells.chunks(n * n).enumerate() {
                    lines
                        .chunks_mut(n)
                        .zip(&plane[block * LINES..])
                        .for_each(|(line, &cell)| line[along] = cell);
                }
                fft.process(lines);
            });
            std::mem::swap(&mut self.cells, &mut turned);
        }
        self
    }

    /// The transforms of the two real fields that this is the transform of, at one mode.
    pub fn both_at(&self, index: usize) -> [Complex32; 2] {
        let n = self.side as i32;
        let opposite = waves(self.side, index)
            .iter()
            .rev()
            .fold(0, |index, &k| index * self.side + (-k).rem_euclid(n) as usize);
        let (here, there) = (self.cells[index], self.cells[opposite].conj());
        [(here + there) * 0.5, (here - there) * Complex32::new(0.0, -0.5)]
    }
}
