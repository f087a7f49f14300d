//! Fourier transforms of periodic cubes, on the host. Each rank holds a slab of a cube's planes.

use std::ops::Range;

use rayon::prelude::*;
use rustfft::num_complex::Complex32;
use rustfft::{FftDirection, FftPlannerScalar};

use crate::ranks;

/// `side`³ numbers, along x first. Two real fields can share one, as its real and imaginary parts.
pub struct Cube {
    pub side: usize,
    /// Those of this rank's planes.
    pub cells: Vec<Complex32>,
}

/// The indices of the cells that this rank holds.
pub fn own_cells(side: usize) -> Range<usize> {
    let planes = ranks::share(side);
    planes.start * side * side..planes.end * side * side
}

/// The x, y and z of the cell at this index.
pub fn coordinates(side: usize, index: usize) -> [usize; 3] {
    [index % side, index / side % side, index / (side * side)]
}

/// How many waves along each axis the mode at this index has.
pub fn waves(side: usize, index: usize) -> [i32; 3] {
    coordinates(side, index).map(|k| if 2 * k > side { k as i32 - side as i32 } else { k as i32 })
}

/// The squared length of such a wave vector.
pub fn squared(waves: [i32; 3]) -> i32 {
    waves.iter().map(|k| k * k).sum()
}

impl Cube {
    pub fn of(side: usize, cell: impl Fn(usize) -> Complex32 + Send + Sync) -> Self {
        Self { side, cells: own_cells(side).into_par_iter().map(cell).collect() }
    }

    /// The cell with this index, which is one of this rank's.
    pub fn at(&self, index: usize) -> Complex32 {
        self.cells[index - own_cells(self.side).start]
    }

    /// Sends each run of `length` cells to the rank that `holder` gives for the run's number in the whole cube.
    fn rerouted(&self, length: usize, holder: impl Fn(usize) -> usize) -> Vec<Complex32> {
        let runs = (own_cells(self.side).start / length..).zip(self.cells.chunks(length));
        let cells = runs.flat_map(|(number, run)| {
            let rank = holder(number);
            run.iter().map(move |cell| (rank, [cell.re, cell.im]))
        });
        ranks::route(cells).0.into_iter().map(|[re, im]| Complex32::new(re, im)).collect()
    }

    /// The sums over all cells of each times exp(-i k·x), or in the inverse direction exp(i k·x). It uses no
    /// vector instructions, so a seed gives the same universe on any processor.
    pub fn transformed(mut self, direction: FftDirection) -> Self {
        const LINES: usize = 16;
        let (n, fft) = (self.side, FftPlannerScalar::new().plan_fft(self.side, direction));
        let mut turned = vec![Complex32::ZERO; self.cells.len()];
        // The slowest axis becomes the fastest and is transformed, so three turns bring all back.
        for _ in 0..3 {
            if ranks::is_divided() {
                self.cells = self.rerouted(n, |row| ranks::holder_of(row % n, n));
            }
            turned.par_chunks_mut(LINES * n).enumerate().for_each(|(block, lines)| {
                for (along, plane) in self.cells.chunks(self.cells.len() / n).enumerate() {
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

    /// The cube that has, at each mode, what this one has at the opposite mode.
    pub fn reflected(&self) -> Self {
        let (n, opposite) = (self.side, |k: usize| (self.side - k) % self.side);
        let received =
            ranks::is_divided().then(|| self.rerouted(n * n, |z| ranks::holder_of(opposite(z), n)));
        let (cells, mut heights) = (
            received.as_ref().unwrap_or(&self.cells),
            Vec::from_iter(ranks::share(n).map(opposite)),
        );
        heights.sort_unstable();
        Self::of(n, |index| {
            let [x, y, z] = coordinates(n, index).map(opposite);
            cells[(heights.partition_point(|&lower| lower < z) * n + y) * n + x]
        })
    }
}
