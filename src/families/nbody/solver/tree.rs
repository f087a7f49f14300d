//! The host for the tree's kernels. `cl/nbody/tree.cl` describes the tree.

use bytemuck::{Pod, Zeroable};

use super::state::{Real, State, Wanted};
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Tuning, Value, Variant, Work};
use crate::geometry::Float4;
use crate::primitives::Sort;

/// The mean number of bodies in a leaf.
const LEAF: usize = 6;
/// A node is always opened from within this many of its squared radii.
const NEAR: f32 = 1.1;
/// `FAN` in `cl/nbody/tree_build.cl`.
const FAN: usize = 8;
/// The most targets that one launch gives a compute unit, for the watchdog's sake.
const TARGETS_PER_UNIT: usize = 1 << 15;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Walk {
    first: u32,
    end: u32,
    root: u32,
    soft2: f32,
    near: f32,
    far: f32,
}

pub struct Tree {
    accuracy: f64,
    sort: Sort<u64>,
    sorted: Buffer<Float4>,
    caution: Buffer<f32>,
    starts: Buffer<u32>,
    leaf_keys: Buffer<u64>,
    lumps: Buffer<[Float4; 5]>,
    nodes: Buffer<[Float4; 4]>,
}

/// The size of each tier of lumps, the leaves' first.
fn tiers(leaves: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(leaves), |size| Some(size / FAN).filter(|&size| size > 0))
}

impl Tree {
    pub fn declare(layout: &mut Layout, tuning: Tuning, count: usize, accuracy: f64) -> Self {
        let leaves = count.div_ceil(LEAF);
        Self {
            accuracy,
            sort: Sort::declare(layout, tuning, count),
            sorted: layout.scratch("tree.sorted", count),
            caution: layout.scratch("tree.caution", count),
            starts: layout.scratch("tree.starts", leaves + 1),
            leaf_keys: layout.scratch("tree.leaf_keys", leaves),
            lumps: layout.scratch("tree.lumps", tiers(leaves).sum()),
            nodes: layout.scratch("tree.nodes", 2 * leaves - 1),
        }
    }

    /// Writes what is `wanted` to its part of the state's field. Errors are held to a part of the
    /// acceleration that is there already.
    pub fn sum<R: Real>(&self, on: &Compute, state: &State<R>, wanted: Wanted) -> Result<()> {
        // Fitted to Plummer spheres. Bodies that walk in a crowd gain from one another's caution.
        let at_default = if on.tuning.variant == Variant::Gpu { 4e-5 } else { 1e-4 };
        self.build(on, state, at_default * (self.accuracy / 2e-4).powf(1.35) / state.g)?;
        self.walk(on, state, wanted)
    }

    /// Finds rough accelerations where there are none yet, by opening angle alone.
    pub fn guess<R: Real>(&self, on: &Compute, state: &State<R>) -> Result<()> {
        self.build(on, state, 0.0)?;
        self.walk(on, state, Wanted::Acceleration)
    }

    fn build<R: Real>(&self, on: &Compute, state: &State<R>, tolerance: f64) -> Result<()> {
        let Self { sort, sorted, caution, starts, leaf_keys, lumps, nodes, .. } = self;
        let program =
            &state.program("nbody/tree_build.cl", Wanted::Acceleration).with("LEAF", LEAF as u32);
        let (count, leaves) = (&state.count(), &Value(leaf_keys.len() as u32));
        on.launch(program, "tree_keys", state.each_body(), &[&state.bodies, count, &sort.keys])?;
        sort.run(on, u64::MAX)?;
        on.launch(
            program,
            "tree_gather",
            state.each_body(),
            &[
                &sort.order,
                count,
                &state.bodies,
                &state.field,
                &Value(tolerance as f32),
                sorted,
                caution,
            ],
        )?;
        on.launch(
            program,
            "tree_cut",
            Work::Items(starts.len()),
            &[&sort.keys, count, leaves, starts, leaf_keys],
        )?;
        on.launch(
            program,
            "tree_leaves",
            Work::Items(leaf_keys.len()),
            &[sorted, starts, leaves, lumps],
        )?;
        let mut below = 0;
        for size in tiers(leaf_keys.len()) {
            on.launch(
                program,
                "tree_tier",
                Work::Items(size / FAN),
                &[lumps, &Value(below as u32), &Value(size as u32)],
            )?;
            below += size;
        }
        on.launch(
            program,
            "tree_nodes",
            Work::Items(nodes.len()),
            &[leaf_keys, starts, lumps, leaves, nodes],
        )
    }

    fn walk<R: Real>(&self, on: &Compute, state: &State<R>, wanted: Wanted) -> Result<()> {
        let Self { sort, sorted, caution, nodes, .. } = self;
        let (per_item, lanes) = match on.tuning.variant {
            Variant::Cpu => (2, 16),
            Variant::Gpu => (2, 1),
            Variant::Nvidia => (3, 1),
        };
        let program = state.program("nbody/tree_walk.cl", wanted).with("PER_ITEM", per_item as u32);
        // Where pulls cancel, a relative error would demand ever more. This angle bounds the work.
        let narrowest = 2.6 * self.accuracy.powf(0.25);
        // NVIDIA's units are several times wider than the narrowest others.
        let stretch = TARGETS_PER_UNIT
            * on.tuning.units
            * if on.tuning.variant == Variant::Nvidia { 4 } else { 1 };
        for first in (0..state.len()).step_by(stretch) {
            let end = state.len().min(first + stretch);
            let walk = Value(Walk {
                first: first as u32,
                end: end as u32,
                root: (nodes.len() > 1).into(),
                soft2: state.soft2(),
                near: NEAR,
                far: narrowest.powi(-2) as f32,
            });
            let work = Work::Items((end - first).div_ceil(per_item * lanes));
            let g = Value(R::of(state.g));
            on.launch(
                &program,
                "tree_walk",
                work,
                &[nodes, sorted, caution, &sort.order, &walk, &g, &state.field],
            )?;
        }
        Ok(())
    }
}
