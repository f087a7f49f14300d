//! Sums and maxima over particles. `cl/lib/reduce.cl` says what the caller's kernel does.

use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work};
use crate::{Result, ranks};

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

    /// Folds what the caller's kernel left on every rank, and brings the totals of all `N` columns to the host.
    pub fn read<const N: usize>(&self, on: &Compute) -> Result<[f64; N]> {
        let each = ranks::all_gather_equal(&self.read_own::<N>(on)?);
        let each = each.as_chunks::<N>().0;
        let fold = |column: usize, a: f64, b: f64| match column < self.sums {
            true => a + b,
            false if b > a || b.is_nan() => b,
            false => a,
        };
        Ok(std::array::from_fn(|k| {
            each[1..].iter().fold(each[0][k], |all, its| fold(k, all, its[k]))
        }))
    }

    /// Combines the totals of all the ranks, and writes them back to the device in the form of one chunk's partials.
    pub fn all_reduce<const N: usize>(&self, on: &Compute) -> Result<&Buffer<[f32; 2]>> {
        let split = |total: f64| {
            let rest = total - f64::from(total as f32);
            [total as f32, if rest.is_finite() { rest as f32 } else { 0.0 }]
        };
        on.write(&self.totals, &self.read::<N>(on)?.map(split)).map(|()| &self.totals)
    }

    /// The totals of this rank alone.
    pub fn read_own<const N: usize>(&self, on: &Compute) -> Result<[f64; N]> {
        assert_eq!(N, self.totals.len());
        self.finish(on)?;
        let totals = on.read(&self.totals)?;
        Ok(std::array::from_fn(|column| totals[column].map(f64::from).iter().sum()))
    }
}
