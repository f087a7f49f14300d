//! Exclusive prefix sums.

use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work};

/// An array of counts that can be replaced by their running totals.
pub struct Scan {
    pub data: Buffer<u32>,
    totals: Buffer<u32>,
    program: Program,
}

impl Scan {
    pub fn declare(layout: &mut Layout, tuning: Tuning, len: usize) -> Self {
        Self {
            data: layout.scratch("scan.data", len),
            totals: layout.scratch("scan.totals", tuning.chunks(len)),
            program: Program::new("lib/scan.cl"),
        }
    }

    /// Replaces each element of `data` by the sum of those before it.
    pub fn run(&self, on: &Compute) -> Result<()> {
        let work = Work::Groups(self.totals.len());
        let count = Value(self.data.len() as u32);
        // A single chunk has nothing before it.
        if self.totals.len() > 1 {
            on.launch(&self.program, "scan_totals", work, &[&self.data, &count, &self.totals])?;
        }
        on.launch(&self.program, "scan_chunks", work, &[&self.data, &count, &self.totals])
    }
}
