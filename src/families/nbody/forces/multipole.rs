//! Gravity by a multipole method on the tree: the host for `cl/nbody/forces/multipole.cl`.

use std::cell::Cell;

use super::calibration::Calibration;
use super::essential::{EssentialTrees, Walk, WalkParameters};
use super::force::{FieldPart, Force, Targets};
use super::mesh::Mesh;
use super::selection::list_by_window;
use super::tree::Tree;
use crate::compute::{Buffer, Compute, Layout, Tuning, Value, Variant, Work};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::geometry::Float4;
use crate::primitives::ParticleStore;
use crate::{Result, ranks};

/// The most targets that one launch gives a compute unit, since a desktop's driver kills long kernels.
const TARGETS_PER_UNIT: usize = 1 << 15;

/// The bodies that are due are put into groups within windows of the tree's order, and a window has room for this many
/// groups. A group that was spread more widely would open so many nodes that the whole launch had to wait for it.
const GROUPS_PER_WINDOW: usize = 8;

/// The order of the local expansions.
const ORDER: u32 = 5;
/// At the start, the most walks that calibrating takes, and the draws of samples that each is checked by.
const FIRST_WALKS: usize = 5;
const FIRST_DRAWS: u32 = 14;
/// Beyond this many of its squared radii, a node is good enough for a first estimate.
const ROUGHLY_FAR: f64 = 6.0;

pub struct Multipole<R> {
    accuracy: f64,
    tree: Tree<R>,
    calibration: Calibration,
    branches: EssentialTrees,
    /// In a divided run, the walks' batches: those that the device has counted, and those read from it.
    batches: Buffer<u32>,
    work: Cell<f64>,
}

impl<R: Real> Multipole<R> {
    pub fn declare(
        layout: &mut Layout,
        tuning: Tuning,
        bodies: &BodyArrays<R>,
        accuracy: f64,
        mesh: Option<&Mesh>,
    ) -> Self {
        Self {
            branches: EssentialTrees::declare(layout, bodies),
            batches: layout.scratch("batches", 1),
            work: Cell::default(),
            accuracy,
            tree: Tree::declare(layout, tuning, bodies, mesh.and_then(Mesh::spare)),
            calibration: Calibration::declare(layout, tuning, bodies, accuracy),
        }
    }

    /// Holds each node's error to a part of the acceleration that is in the field already. The constants
    /// give a Plummer sphere a little more than the median error that calibration aims at.
    fn walk(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        part: FieldPart,
        targets: Targets,
    ) -> Result<()> {
        let looseness = self.accuracy / 2e-4;
        // In a loose walk, a body's error comes from a few near nodes, and grows in step with the tolerance.
        let tolerance = 2.8e-4 * looseness.powf(1.35).min(looseness) / bodies.g;
        // Where pulls cancel, a relative error would demand ever more. This angle bounds the work.
        let narrowest = 2.0 * self.accuracy.powf(0.25);
        self.walk_with(on, bodies, (part, targets), tolerance, narrowest.powi(-2))
    }

    /// Larger groups share the cost of judging nodes among more bodies, but there are fewer of them to fill
    /// the device with, and they need more registers.
    fn targets_per_item(&self, tuning: Tuning, bodies: &BodyArrays<R>, targets: Targets) -> usize {
        let most = match tuning.variant {
            Variant::Cpu => 8,
            Variant::Gpu => 4,
            Variant::Nvidia => {
                if self.accuracy < 2e-5 {
                    6
                } else {
                    5
                }
            }
        };
        let at_once = 48 * tuning.units * tuning.warp() * tuning.lanes();
        let usual = (bodies.total_count / ranks::count() / at_once).clamp(2, most);
        // Targets that are scattered, or that feel only what is near, have less in common.
        let halved = (usual / 2).max(2);
        match targets {
            Targets::Due { .. } if tuning.variant == Variant::Cpu => halved,
            Targets::Due { expected, .. } if expected < at_once => 1,
            _ if bodies.split.is_some() => halved,
            _ => usual,
        }
    }

    /// How many targets walk the tree together.
    fn group_size(&self, tuning: Tuning, bodies: &BodyArrays<R>, targets: Targets) -> usize {
        tuning.warp() * tuning.lanes() * self.targets_per_item(tuning, bodies, targets)
    }

    /// With a `tolerance` of 0, nodes are judged by their angle alone.
    fn walk_with(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        (part, targets): (FieldPart, Targets),
        tolerance: f64,
        far: f64,
    ) -> Result<()> {
        let parameters = WalkParameters {
            first_group: 0,
            count: bodies.len() as u32,
            root: self.tree.root(),
            only_potential: (part == FieldPart::Potential).into(),
            soft2: bodies.soft2(),
            tolerance: tolerance as f32,
            far: far as f32,
        };
        let walk = Walk {
            bodies,
            tree: &self.tree,
            targets,
            parameters,
            calibration: &self.calibration.tightening,
        };
        let Some(exchange) = &bodies.exchange else { return self.launch(on, walk, false) };
        self.branches.exchange(on, walk, exchange, || self.launch(on, walk, false))?;
        let root = self.branches.roots.len() as u32;
        if root > 0 {
            self.launch(
                on,
                Walk { parameters: WalkParameters { root, ..parameters }, ..walk },
                true,
            )?;
        }
        self.work.set(self.work.get() + f64::from(on.read(&self.batches)?[0]));
        on.clear(&self.batches)
    }

    /// Submits the walk of this rank's own tree, or of the branches that it has imported.
    fn launch(&self, on: &Compute, walk: Walk<R>, is_imported: bool) -> Result<()> {
        let (Walk { bodies, tree, targets, parameters, calibration }, tuning) = (walk, on.tuning);
        let EssentialTrees { vectors, residuals, roots, allowances, .. } = &self.branches;
        let (nodes, [node_residuals, sources, source_residuals]) = match is_imported {
            true => (vectors.cast(), [residuals, vectors, residuals]),
            false => (tree.nodes.clone(), [&tree.node_residuals, &tree.sorted, &tree.residuals]),
        };
        let program = &targets
            .of(bodies.program("nbody/forces/multipole.cl"))
            .with("PER_ITEM", self.targets_per_item(tuning, bodies, targets) as u32)
            .with("IMPORTED", is_imported)
            .with("ORDER", ORDER)
            .with("LEAF", tree.leaf as u32);
        // NVIDIA's units are several times wider than the narrowest others.
        let width = if tuning.variant == Variant::Nvidia { 4 } else { 1 };
        let each = self.group_size(tuning, bodies, targets);
        let (groups, most) =
            (bodies.len().div_ceil(each), TARGETS_PER_UNIT * tuning.units * width / each);
        (0..groups).step_by(most).try_for_each(|first| {
            let walk = &Value(WalkParameters { first_group: first as u32, ..parameters });
            let (work, g) = (Work::Warps(most.min(groups - first)), &Value(R::of(bodies.g)));
            on.launch(
                program,
                "multipole_walk",
                work,
                &[
                    &nodes,
                    node_residuals,
                    &tree.sorted,
                    &tree.residuals,
                    tree.order(),
                    &tree.spare(),
                    walk,
                    calibration,
                    g,
                    &bodies.field,
                    sources,
                    source_residuals,
                    roots,
                    allowances,
                    &self.batches,
                ],
            )
        })
    }
}

impl<R: Real> Force<R> for Multipole<R> {
    fn carried_state(&self) -> Option<&ParticleStore> {
        Some(&self.calibration.store)
    }

    fn take_work(&self) -> Option<f64> {
        Some(self.work.take())
    }

    fn spare(&self) -> Option<&Buffer<Float4>> {
        Some(&self.tree.sorted)
    }

    fn estimate(&self, on: &Compute, bodies: &BodyArrays<R>) -> Result<()> {
        let Self { tree, calibration, .. } = self;
        calibration.reset(on)?;
        tree.build(on, bodies)?;
        self.walk_with(on, bodies, (FieldPart::Acceleration, Targets::All), 0.0, ROUGHLY_FAR)?;
        bodies
            .split
            .map(|_| calibration.find_typical(on, (bodies, tree), FIRST_DRAWS))
            .transpose()?;
        let mut tightening = 0.0;
        for _ in 0..FIRST_WALKS {
            self.walk(on, bodies, FieldPart::Acceleration, Targets::All)?;
            (0..FIRST_DRAWS)
                .try_for_each(|draw| calibration.check(on, (bodies, tree), draw, || Ok(())))?;
            let before = std::mem::replace(&mut tightening, on.read(&calibration.tightening)?[0]);
            if (tightening - before).abs() < 0.25 {
                break;
            }
        }
        Ok(())
    }

    fn apply(
        &self,
        on: &Compute,
        bodies: &BodyArrays<R>,
        part: FieldPart,
        targets: Targets,
    ) -> Result<()> {
        let (tree, walk) = (&self.tree, || self.walk(on, bodies, part, targets));
        match targets {
            Targets::Due { sorts: false, .. } => tree.refit(on, bodies),
            _ => tree.build(on, bodies),
        }?;
        match (part, targets) {
            (_, Targets::Due { .. }) => {
                let window = GROUPS_PER_WINDOW * self.group_size(on.tuning, bodies, targets);
                list_by_window(on, bodies, tree.order(), window, &tree.spare())?;
                walk()
            }
            (FieldPart::Acceleration, _) => self.calibration.check(on, (bodies, tree), 0, walk),
            (FieldPart::Potential, _) => walk(),
        }
    }
}
