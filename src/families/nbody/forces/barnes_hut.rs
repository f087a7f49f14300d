//! Gravity by walking the tree (Barnes and Hut, Nature 324, 1986), with quadrupoles: the host for
//! `cl/nbody/forces/barnes_hut.cl`.

use super::force::{FieldPart, Force};
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Tuning, Value, Variant, Work, kernel_structs};
use crate::families::nbody::body_arrays::BodyArrays;
use crate::families::nbody::real::Real;
use crate::families::nbody::tree::Tree;

/// A node is always opened from within this many of its squared radii.
const NEAR: f32 = 1.1;
/// The most targets that one launch gives a compute unit, for the watchdog's sake.
const TARGETS_PER_UNIT: usize = 1 << 15;

kernel_structs! {
    struct WalkParameters in "nbody/forces/barnes_hut.cl" {
        first: u32,
        end: u32,
        root: u32,
        soft2: f32,
        near: f32,
        far: f32,
    }
}

pub struct BarnesHut {
    accuracy: f64,
    tree: Tree,
    /// For each body in the tree's order, how little error it accepts from a node.
    strictness: Buffer<f32>,
}

impl BarnesHut {
    pub fn declare(layout: &mut Layout, tuning: Tuning, count: usize, accuracy: f64) -> Self {
        Self {
            accuracy,
            tree: Tree::declare(layout, tuning, count),
            strictness: layout.scratch("strictness", count),
        }
    }

    /// Builds the tree and walks it. Each node's error is held to `tolerance` times the acceleration
    /// that is in the field already or, if that is 0, to an opening angle alone.
    fn walk<R: Real>(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        part: FieldPart,
        tolerance: f64,
    ) -> Result<()> {
        let (Self { tree, strictness, .. }, field) = (self, &bodies.field);
        let (per_item, lanes) = match on.tuning.variant {
            Variant::Cpu => (2, 16),
            Variant::Gpu => (2, 1),
            Variant::Nvidia => (3, 1),
        };
        let program = &part
            .of(bodies.program("nbody/forces/barnes_hut.cl"))
            .with("PER_ITEM", per_item as u32);
        tree.build(on, bodies)?;
        on.launch(
            program,
            "barnes_hut_strictness",
            bodies.each_body(),
            &[tree.order(), &bodies.count(), field, &Value(tolerance as f32), strictness],
        )?;

        // Where pulls cancel, a relative error would demand ever more. This angle bounds the work.
        let narrowest = 2.6 * self.accuracy.powf(0.25);
        // NVIDIA's units are several times wider than the narrowest others.
        let width = if on.tuning.variant == Variant::Nvidia { 4 } else { 1 };
        let (stretch, g) = (TARGETS_PER_UNIT * on.tuning.units * width, &Value(R::of(bodies.g)));
        (0..bodies.len()).step_by(stretch).try_for_each(|first| {
            let end = bodies.len().min(first + stretch);
            let walk = &Value(WalkParameters {
                first: first as u32,
                end: end as u32,
                root: tree.root(),
                soft2: bodies.soft2(),
                near: NEAR,
                far: narrowest.powi(-2) as f32,
            });
            let work = Work::Items((end - first).div_ceil(per_item * lanes));
            on.launch(
                program,
                "barnes_hut_walk",
                work,
                &[&tree.nodes, &tree.sorted, strictness, tree.order(), walk, g, field],
            )
        })
    }
}

impl<R: Real> Force<R> for BarnesHut {
    fn estimate(&self, on: &Compute, bodies: &BodyArrays<R>) -> Result<()> {
        self.walk(on, bodies, FieldPart::Acceleration, 0.0)
    }

    fn apply(&self, on: &Compute, bodies: &BodyArrays<R>, part: FieldPart) -> Result<()> {
        // Fitted to Plummer spheres. Bodies that walk together gain from the nodes that the others
        // open, and the portable kernels have the fewest walking together.
        let at_default = if on.tuning.variant == Variant::Gpu { 4e-5 } else { 1e-4 };
        self.walk(on, bodies, part, at_default * (self.accuracy / 2e-4).powf(1.35) / bodies.g)
    }
}
