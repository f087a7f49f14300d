//! A stable radix sort.

use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Work};

/// As `DIGITS` in `cl/lib/sort.cl`.
const DIGIT_BITS: u32 = 8;

/// An array of keys, `u32` or `u64`, that can be sorted.
pub struct Sort<K> {
    pub keys: Buffer<K>,
    /// After a sort: the index that each key came from.
    pub order: Buffer<u32>,
    spare_keys: Buffer<K>,
    spare_order: Buffer<u32>,
    /// For each digit, its count in each chunk; and in all of them.
    places: Buffer<u32>,
    totals: Buffer<u32>,
    program: Program,
}

impl<K: bytemuck::Pod + Into<u64>> Sort<K> {
    pub fn declare(layout: &mut Layout, tuning: Tuning, len: usize) -> Self {
        Self {
            keys: layout.scratch("sort.keys", len),
            order: layout.scratch("sort.order", len),
            spare_keys: layout.scratch("sort.spare_keys", len),
            spare_order: layout.scratch("sort.spare_order", len),
            places: layout.scratch("sort.places", tuning.chunks(len) << DIGIT_BITS),
            totals: layout.scratch("sort.totals", 1 << DIGIT_BITS),
            program: Program::new("lib/sort.cl").with("KEY_BITS", 8 * size_of::<K>() as u32),
        }
    }

    pub fn resize(&self, len: usize) {
        [&self.keys, &self.spare_keys].into_iter().for_each(|keys| keys.resize(len));
        [&self.order, &self.spare_order].into_iter().for_each(|order| order.resize(len));
    }

    /// Sorts `keys`, none of which is above `largest`. Equal keys keep their order.
    pub fn run(&self, on: &Compute, largest: K) -> Result<()> {
        let Self { keys, order, spare_keys, spare_order, places, totals, program } = self;
        let chunks = places.len() >> DIGIT_BITS;
        let work = Work::Groups(chunks);
        let (scan, digits) = match chunks {
            ..=16 => ("sort_scan_few", Work::Items(totals.len())),
            _ => ("sort_scan", Work::Groups(totals.len())),
        };
        let count = &Value(keys.len() as u32);
        for shift in (0..=largest.into().max(1).ilog2()).step_by(DIGIT_BITS as usize) {
            let shift = &Value(shift);
            on.launch(program, "sort_count", work, &[keys, count, shift, places])?;
            on.launch(program, scan, digits, &[places, &Value(chunks as u32), totals])?;
            on.launch(
                program,
                "sort_move",
                work,
                &[keys, order, count, shift, places, totals, spare_keys, spare_order],
            )?;
            keys.swap(spare_keys);
            order.swap(spare_order);
        }
        Ok(())
    }
}
