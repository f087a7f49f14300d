//! Gravity by summing every pair: the host for `direct.cl` and `pairs.cl` in `cl/nbody/forces`.

use super::force::{FieldPart, Force, Targets};
use super::selection::Selection;
use crate::compute::{
    Buffer, Compute, Layout, Program, Tuning, Value, Variant, Work, kernel_structs,
};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::families::nbody::softening::Kernel;
use crate::{Result, ranks};

kernel_structs! {
    struct SourceRange in "nbody/forces/direct.cl" {
        count: u32,
        blocks: u32,
        first: u32,
        end: u32,
        span: u32,
        apart: u32,
    }
}

/// The most pairs that one launch gives a compute unit. The slowest GPUs take about half a second
/// over them, well short of the two seconds after which a desktop's watchdog kills a kernel.
pub fn pairs_per_launch<R: Real>(tuning: Tuning) -> usize {
    tuning.units * if R::IS_DOUBLE { 50_000_000 } else { 400_000_000 }
}

/// Below this many bodies, computing each pair once cannot fill an NVIDIA GPU.
const LEAST_FOR_PAIRS: usize = 12_000;

/// How the sum in which every target meets every source is cut up.
struct Slicing {
    per_item: usize,
    blocks: usize,
    slices: usize,
    /// Sources in one slice of one launch.
    span: usize,
}

impl Slicing {
    fn new<R: Real>(tuning: Tuning, bodies: &BodyArrays<R>) -> Self {
        let (count, sources) =
            (bodies.len().max(1), bodies.total_sources.div_ceil(ranks::count()).max(1));
        let (per_item, groups_wanted) = match tuning.variant {
            Variant::Cpu => (16, 1),
            // So many that the last few, which leave units idle, are a small part of the whole.
            _ => (
                if count < 8192 {
                    1
                } else if R::IS_DOUBLE {
                    2
                } else {
                    4
                },
                64 * tuning.units,
            ),
        };
        let (blocks, tile) = (count.div_ceil(per_item * tuning.group), tuning.group.min(64));
        let slices = groups_wanted.div_ceil(blocks).min(sources.div_ceil(tile)).min(64);
        let launches = (count * sources).div_ceil(pairs_per_launch::<R>(tuning));
        Self {
            per_item,
            blocks,
            slices,
            span: sources.div_ceil(launches * slices).next_multiple_of(tile),
        }
    }
}

/// How the sum that takes each pair once is cut up.
struct PairSchedule {
    per_item: usize,
    blocks: usize,
    /// Rounds in one launch.
    slots: usize,
}

impl PairSchedule {
    fn new<R: Real>(tuning: Tuning, count: usize) -> Self {
        let per_item = if count < 100_000 { 8 } else { 16 } / if R::IS_DOUBLE { 2 } else { 1 };
        let (block, rounds) = (32 * per_item, |blocks: usize| blocks.div_ceil(2));
        let blocks = count.div_ceil(block) | 1;
        let most = (256 * tuning.units)
            .div_ceil(blocks)
            .min(pairs_per_launch::<R>(tuning) / (count * block))
            .max(1);
        // Launches of equal size, so that the last is not left nearly empty.
        Self { per_item, blocks, slots: rounds(blocks).div_ceil(rounds(blocks).div_ceil(most)) }
    }
}

pub struct Direct<R> {
    pair_schedule: Option<PairSchedule>,
    pulls: Buffer<[R; 4]>,
    selection: Selection,
    places: Buffer<u32>,
    /// The sources of another rank, and their softenings.
    remote_sources: (Buffer<[R; 4]>, Buffer<R>),
}

impl<R: Real> Direct<R> {
    pub fn declare(layout: &mut Layout, tuning: Tuning, bodies: &BodyArrays<R>) -> Self {
        let count = bodies.len();
        let slicing = Slicing::new(tuning, bodies);
        let takes_pairs = tuning.variant == Variant::Nvidia
            && count >= LEAST_FOR_PAIRS
            && bodies.tracers == 0
            && !ranks::is_divided()
            && bodies.kernel == Kernel::Plummer
            && !bodies.has_own_softenings()
            && bodies.split.is_none();
        let pair_schedule = takes_pairs.then(|| PairSchedule::new::<R>(tuning, count));
        let rows = pair_schedule
            .as_ref()
            .map_or(0, |pair_schedule| 2 * pair_schedule.slots)
            .max(slicing.slices);
        Self {
            remote_sources: (
                layout.scratch("visitors", 0),
                layout.scratch("visitors' softenings", 0),
            ),
            pair_schedule,
            pulls: layout.scratch("pulls", rows * count),
            selection: Selection::declare(layout, tuning, count),
            places: layout.scratch("places", bodies.levels.len()),
        }
    }

    /// Sums the pulls of the first `count` of some sources. Another rank's are added to what has been summed.
    fn sum(
        &self,
        on: &Compute,
        (bodies, program): (&BodyArrays<R>, &Program),
        (sources, softenings): (&Buffer<[R; 4]>, &Buffer<R>),
        count: usize,
        are_remote: bool,
    ) -> Result<()> {
        let Slicing { blocks, slices, span, .. } = Slicing::new(on.tuning, bodies);
        (0..count).step_by(span * slices).filter(|_| bodies.len() > 0).try_for_each(|first| {
            let range = Value(SourceRange {
                count: bodies.count().0,
                blocks: blocks as u32,
                first: first as u32,
                end: count.min(first + span * slices) as u32,
                span: span as u32,
                apart: u32::from(are_remote) << 31,
            });
            on.launch(
                program,
                "direct_sum",
                Work::Groups(blocks * slices),
                &[
                    &bodies.position_mass,
                    &bodies.softenings,
                    &self.places,
                    &self.selection.selected,
                    sources,
                    softenings,
                    &range,
                    &Value(bodies.soft2::<R>()),
                    &self.pulls,
                ],
            )
        })
    }

    /// Passes each rank's sources round the ring of ranks. One block is summed while the next is on its way.
    fn sum_round_the_ring(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        program: &Program,
    ) -> Result<()> {
        let mut block = on.read_start(&bodies.position_mass, bodies.sources())?;
        let mut softenings = on.read_start(&bodies.softenings, bodies.sources())?;
        let (own, remote) = (
            (&bodies.position_mass, &bodies.softenings),
            (&self.remote_sources.0, &self.remote_sources.1),
        );
        on.overlapping(|| self.sum(on, (bodies, program), own, bodies.sources().max(1), false))?;
        (1..ranks::count()).try_for_each(|_| {
            (block, softenings) = (ranks::ring_shift(&block), ranks::ring_shift(&softenings));
            on.replace(remote.0, &block)?;
            on.replace(remote.1, &softenings)?;
            on.overlapping(|| self.sum(on, (bodies, program), remote, block.len(), true)).map(drop)
        })
    }
}

impl<R: Real> Force<R> for Direct<R> {
    fn apply(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        part: FieldPart,
        targets: Targets,
    ) -> Result<()> {
        let (count, soft2) = (bodies.count(), Value(bodies.soft2::<R>()));
        let Slicing { per_item, slices, .. } = Slicing::new(on.tuning, bodies);
        let program = targets
            .of(part.of(bodies.program("nbody/forces/direct.cl")))
            .with("PER_ITEM", per_item as u32);
        let (mut rows, places, selected) = (slices, &self.places, &self.selection.selected);
        if targets != Targets::All {
            places.resize(bodies.len());
            self.selection.list(on, bodies, places)?;
        }
        if let (
            Some(PairSchedule { per_item, blocks, slots }),
            FieldPart::Acceleration,
            Targets::All,
        ) = (&self.pair_schedule, part, targets)
        {
            let program =
                bodies.program("nbody/forces/pairs.cl").with("PER_ITEM", *per_item as u32);
            let rounds = blocks.div_ceil(2);
            for first in (0..rounds).step_by(*slots) {
                let work = Work::Warps(blocks * (rounds - first).min(*slots));
                let (blocks, first) = (Value(*blocks as u32), Value(first as u32));
                on.launch(
                    &program,
                    "pairs_sum",
                    work,
                    &[&bodies.position_mass, &count, &blocks, &first, &soft2, &self.pulls],
                )?;
            }
            rows = 2 * slots;
        } else if ranks::is_divided() {
            self.pulls.resize(slices * bodies.len());
            self.sum_round_the_ring(on, bodies, &program)?;
        } else {
            let own = (&bodies.position_mass, &bodies.softenings);
            self.sum(on, (bodies, &program), own, bodies.sources().max(1), false)?;
        }
        let (rows, g) = (Value(rows as u32), Value(R::of(bodies.g)));
        on.launch(
            &program,
            "direct_collect",
            bodies.each_body(),
            &[&self.pulls, places, selected, &count, &rows, &g, &bodies.field],
        )
    }
}
