//! Building the tree, which `cl/nbody/tree.cl` describes. It knows nothing of what walks it.

use super::body_arrays::BodyArrays;
use super::real::Real;
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Tuning, Value, Variant, Work, kernel_structs};
use crate::geometry::{Float3, Float4};
use crate::primitives::Sort;

/// `FAN` in `cl/nbody/tree_build.cl`.
const FAN: usize = 8;

kernel_structs! {
    pub struct TreeNode in "nbody/tree.cl" {
        centre: Float4,
        error_bound: f32,
        radius: f32,
        children: u32,
        first: u32,
        diagonal: Float4,
        xy: f32,
        xz: f32,
        yz: f32,
        end: u32,
    }

    struct Moments<R> in "nbody/tree_build.cl" {
        centre: [R; 4],
        low: Float3,
        high: Float3,
        diagonal: Float3,
        mixed: Float3,
    }
}

pub struct Tree<R> {
    /// The mean number of bodies in a leaf.
    pub leaf: usize,
    /// Each body's position and mass, in the tree's order.
    pub sorted: Buffer<Float4>,
    pub nodes: Buffer<TreeNode>,
    /// What single precision drops of those positions and of the nodes' centres. Empty if it drops nothing.
    pub residuals: Buffer<Float4>,
    pub node_residuals: Buffer<Float4>,
    sort: Sort<u64>,
    leaf_starts: Buffer<u32>,
    leaf_keys: Buffer<u64>,
    multipoles: Buffer<Moments<R>>,
}

/// The size of each tier of multipoles, the leaves' first.
fn tiers(leaves: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(leaves), |size| Some(size / FAN).filter(|&size| size > 0))
}

impl<R: Real> Tree<R> {
    pub fn declare(layout: &mut Layout, tuning: Tuning, count: usize) -> Self {
        let leaf = if tuning.variant == Variant::Cpu { 6 } else { 4 };
        let (leaves, doubled) = (count.div_ceil(leaf), usize::from(R::IS_DOUBLE));
        Self {
            leaf,
            residuals: layout.scratch("tree.residuals", doubled * count),
            node_residuals: layout.scratch("tree.node_residuals", doubled * (2 * leaves - 1)),
            sorted: layout.scratch("tree.sorted", count),
            nodes: layout.scratch("tree.nodes", 2 * leaves - 1),
            sort: Sort::declare(layout, tuning, count),
            leaf_starts: layout.scratch("tree.leaf_starts", leaves + 1),
            leaf_keys: layout.scratch("tree.leaf_keys", leaves),
            multipoles: layout.scratch("tree.multipoles", tiers(leaves).sum()),
        }
    }

    /// For each place in the tree's order, the body that is there.
    pub fn order(&self) -> &Buffer<u32> {
        &self.sort.order
    }

    /// The first inner node or, in a tree of one leaf, that leaf.
    pub fn root(&self) -> u32 {
        (self.nodes.len() > 1).into()
    }

    pub fn build(&self, on: &Compute, bodies: &BodyArrays<R>) -> Result<()> {
        let Self {
            sort, sorted, leaf_starts: starts, leaf_keys, multipoles, nodes, residuals, ..
        } = self;
        // Each pass of the sort costs time, and only double precision can hold the clumps that need more.
        let key_bits: u32 = if R::IS_DOUBLE { 21 } else { 18 };
        let program = &bodies
            .program("nbody/tree_build.cl")
            .with("KEY_BITS", key_bits)
            .with("LEAF", self.leaf as u32);
        let (count, leaves) = (&bodies.count(), &Value(leaf_keys.len() as u32));
        let (each_body, position_mass) = (bodies.each_body(), &bodies.position_mass);
        on.launch(program, "tree_keys", each_body, &[position_mass, count, &sort.keys])?;
        sort.run(on, (1 << (3 * key_bits)) - 1)?;
        on.launch(
            program,
            "tree_gather",
            each_body,
            &[&sort.order, count, position_mass, sorted, residuals],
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
            &[sorted, residuals, starts, leaves, multipoles],
        )?;
        let mut below = 0;
        for size in tiers(leaf_keys.len()) {
            on.launch(
                program,
                "tree_tier",
                Work::Items(size / FAN),
                &[multipoles, &Value(below as u32), &Value(size as u32)],
            )?;
            below += size;
        }
        on.launch(
            program,
            "tree_nodes",
            Work::Items(nodes.len()),
            &[leaf_keys, starts, multipoles, leaves, nodes, &self.node_residuals],
        )
    }
}
