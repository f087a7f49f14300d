//! Building the tree, which `cl/nbody/tree.cl` describes. It knows nothing of what walks it.

use crate::Result;
use crate::compute::{
    Buffer, Compute, Layout, Program, Tuning, Value, Variant, Work, kernel_structs,
};
use crate::families::nbody::device::{BodyArrays, Real};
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

    pub struct Moments<R> in "nbody/tree_build.cl" {
        centre: [R; 4],
        low: Float3,
        high: Float4,
        diagonal: Float4,
        mixed: Float4,
    }
}

pub struct Tree<R> {
    /// The mean number of bodies in a leaf.
    pub leaf: usize,
    /// Each body's position and mass, in the tree's order.
    pub sorted: Buffer<Float4>,
    pub nodes: Buffer<TreeNode>,
    /// What single precision drops of those positions and of the nodes' centres, with the softnesses. Empty if
    /// there is neither.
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
    /// `spare` is memory that nothing else uses while the tree is built.
    pub fn declare(
        layout: &mut Layout,
        tuning: Tuning,
        bodies: &BodyArrays<R>,
        spare: Option<Buffer<Moments<R>>>,
    ) -> Self {
        // In a box most of the work is between near bodies, whatever the leaves.
        let leaf = if bodies.split.is_some() {
            8
        } else if tuning.variant == Variant::Cpu {
            6
        } else {
            4
        };
        let (count, doubled) = (bodies.len().max(1), usize::from(bodies.has_residuals()));
        let leaves = count.div_ceil(leaf);
        let multipoles = tiers(leaves).sum();
        Self {
            leaf,
            residuals: layout.scratch("tree.residuals", doubled * count),
            node_residuals: layout.scratch("tree.node_residuals", doubled * (2 * leaves - 1)),
            sorted: layout.scratch("tree.sorted", count),
            nodes: layout.scratch("tree.nodes", 2 * leaves - 1),
            sort: Sort::declare(layout, tuning, count),
            leaf_starts: layout.scratch("tree.leaf_starts", leaves + 1),
            leaf_keys: layout.scratch("tree.leaf_keys", leaves),
            multipoles: spare
                .filter(|spare| spare.len() >= multipoles)
                .unwrap_or_else(|| layout.scratch("tree.multipoles", multipoles)),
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

    /// Room for a word for each body, which keeps its contents until the tree is next sorted.
    pub fn spare(&self) -> Buffer<u32> {
        self.sort.keys.cast()
    }

    /// The bits of a key for each axis, and for the body's softening. Each pass of the sort costs time, and only
    /// double precision can hold the clumps that need more. A box has no outskirts to spend bits on.
    fn key_bits(bodies: &BodyArrays<R>) -> [u32; 2] {
        let for_softening = if bodies.has_own_softenings() { 6 } else { 0 };
        let wanted = match bodies.split {
            _ if R::IS_DOUBLE => 21,
            Some(_) => 16,
            None => 18,
        };
        [wanted.min((63 - for_softening) / 3), for_softening]
    }

    fn program(&self, bodies: &BodyArrays<R>) -> Program {
        let [per_axis, for_softening] = Self::key_bits(bodies);
        bodies
            .program("nbody/tree_build.cl")
            .with("KEY_BITS", per_axis)
            .with("CLASS_BITS", for_softening)
            .with("LEAF", self.leaf as u32)
    }

    /// Fits it to the bodies that a rank now has, which are one at least.
    fn resize(&self, bodies: &BodyArrays<R>) {
        let (count, leaves) = (bodies.len(), bodies.len().div_ceil(self.leaf));
        let doubled = usize::from(bodies.has_residuals());
        self.sort.resize(count);
        self.sorted.resize(count);
        self.residuals.resize(doubled * count);
        self.nodes.resize(2 * leaves - 1);
        self.node_residuals.resize(doubled * (2 * leaves - 1));
        self.leaf_starts.resize(leaves + 1);
        self.leaf_keys.resize(leaves);
        self.multipoles.resize(tiers(leaves).sum());
    }

    pub fn build(&self, on: &Compute, bodies: &BodyArrays<R>) -> Result<()> {
        if bodies.len() == 0 {
            return Ok(());
        } else if bodies.exchange.is_some() {
            self.resize(bodies);
        }
        let (Self { sort, leaf_starts: starts, leaf_keys, .. }, program) =
            (self, &self.program(bodies));
        let (count, leaves) = (&bodies.count(), &Value(leaf_keys.len() as u32));
        on.launch(
            program,
            "tree_keys",
            bodies.each_body(),
            &[&bodies.position_mass, &bodies.softenings, count, &sort.keys],
        )?;
        let [per_axis, for_softening] = Self::key_bits(bodies);
        sort.run(on, (1 << (3 * per_axis + for_softening)) - 1)?;
        on.launch(
            program,
            "tree_cut",
            Work::Items(starts.len()),
            &[&sort.keys, count, leaves, starts, leaf_keys],
        )?;
        self.refit(on, bodies)
    }

    /// Measures the nodes afresh, with the bodies in the order that they last had. The tree is as right as
    /// a new one, and nearly as quick to walk while they have not moved far.
    pub fn refit(&self, on: &Compute, bodies: &BodyArrays<R>) -> Result<()> {
        if bodies.len() == 0 {
            return Ok(());
        }
        let Self { sorted, leaf_starts: starts, leaf_keys, multipoles, nodes, residuals, .. } =
            self;
        let (program, leaves) = (&self.program(bodies), &Value(leaf_keys.len() as u32));
        on.launch(
            program,
            "tree_gather",
            bodies.each_body(),
            &[
                self.order(),
                &bodies.count(),
                &bodies.position_mass,
                &bodies.softenings,
                sorted,
                residuals,
            ],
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
