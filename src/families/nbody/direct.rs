//! The host for `cl/nbody/direct.cl`.

use bytemuck::{Pod, Zeroable};

use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Tuning, Value, Variant, Work};
use crate::particles::Float4;

/// The most pairs that one launch gives a compute unit. The slowest GPUs take about half a second
/// over them, well short of the two seconds after which a desktop's watchdog kills a kernel.
const PAIRS_PER_UNIT: usize = 400_000_000;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sweep {
    count: u32,
    blocks: u32,
    first: u32,
    end: u32,
    span: u32,
    soft2: f32,
}

/// What to sum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Acceleration,
    Potential,
}

pub struct Direct {
    blocks: usize,
    slices: usize,
    /// Sources in one slice of one launch.
    span: usize,
    pulls: Buffer<Float4>,
    program: Program,
}

impl Direct {
    pub fn declare(layout: &mut Layout, tuning: Tuning, count: usize) -> Self {
        let (per_item, groups_wanted) = match tuning.variant {
            Variant::Cpu => (16, 1),
            // So many that the last few, which leave units idle, are a small part of the whole.
            Variant::Gpu | Variant::Nvidia => (4, 64 * tuning.units),
        };
        let blocks = count.div_ceil(per_item * tuning.group);
        let slices = groups_wanted.div_ceil(blocks).min(count.div_ceil(tuning.group)).min(64);
        let launches = (count * count).div_ceil(PAIRS_PER_UNIT * tuning.units);
        Self {
            blocks,
            slices,
            span: count.div_ceil(launches * slices).next_multiple_of(tuning.group),
            pulls: layout.scratch("pulls", slices * count),
            program: Program::new("nbody/direct.cl").with("PER_ITEM", per_item as u32),
        }
    }

    /// Writes what is `wanted` to its part of `field`.
    pub fn sum(
        &self,
        on: &Compute,
        wanted: Wanted,
        bodies: &Buffer<Float4>,
        [g, soft2]: [f32; 2],
        field: &Buffer<Float4>,
    ) -> Result<()> {
        let program = self.program.clone().with("POTENTIAL", wanted == Wanted::Potential);
        let (count, stretch) = (bodies.len(), self.span * self.slices);
        for first in (0..count).step_by(stretch) {
            let sweep = Value(Sweep {
                count: count as u32,
                blocks: self.blocks as u32,
                first: first as u32,
                end: count.min(first + stretch) as u32,
                span: self.span as u32,
                soft2,
            });
            let work = Work::Groups(self.blocks * self.slices);
            on.launch(&program, "direct_sum", work, &[bodies, &sweep, &self.pulls])?;
        }
        on.launch(
            &program,
            "direct_collect",
            Work::Items(count),
            &[&self.pulls, &Value(count as u32), &Value(self.slices as u32), &Value(g), field],
        )
    }
}
