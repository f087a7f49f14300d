//! Sums and maxima over particles. `cl/lib/reduce.cl` says what the caller's kernel does.

use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work};

/// Columns that are summed, followed by columns whose maximum is taken.
pub struct Reduce {
    /// For the caller's kernel to pass to `reduce_put`.
    pub partials: Buffer<[f32; 2]>,
    /// One `Accumulator` for each column.
    totals: Buffer<[f32; 2]>,
    chunks: usize,
    sums: usize,
    program: Program,
}

impl Reduce {
    pub fn declare(
        layout: &mut Layout,
        tuning: Tuning,
        count: usize,
        sums: usize,
        maxima: usize,
    ) -> Self {
        let chunks = tuning.chunks(count);
        Self {
            partials: layout.scratch("reduce.partials", chunks * (sums + maxima)),
            totals: layout.scratch("reduce.totals", sums + maxima),
            chunks,
            sums,
            program: Program::new("lib/reduce.cl"),
        }
    }

    /// The size at which to launch the caller's kernel.
    pub fn work(&self) -> Work {
        Work::Groups(self.chunks)
    }

    /// What a kernel passes to `reduce_total`, to use the totals on the device.
    pub fn chunks(&self) -> Value<u32> {
        Value(self.chunks as u32)
    }

    fn finish(&self, on: &Compute) -> Result<()> {
        let (chunks, sums) = (self.chunks(), Value(self.sums as u32));
        let work = Work::Groups(self.totals.len());
        on.launch(
            &self.program,
            "reduce_finish",
            work,
            &[&self.partials, &chunks, &sums, &self.totals],
        )
    }

    /// Folds what the caller's kernel left, and brings the totals of all `N` columns to the host.
    pub fn read<const N: usize>(&self, on: &Compute) -> Result<[f64; N]> {
        assert_eq!(N, self.totals.len());
        self.finish(on)?;
        let totals = on.read(&self.totals)?;
        Ok(std::array::from_fn(|column| totals[column].map(f64::from).iter().sum()))
    }
}
