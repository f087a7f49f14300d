//! Holding the tree to its accuracy by sampling its errors: the host for `cl/nbody/forces/calibration.cl`.

use super::tree::Tree;
use crate::compute::{Buffer, Compute, Layout, Tuning, Value, Work};
use crate::families::nbody::device::{BodyArrays, Real};
use crate::geometry::Float4;
use crate::particles::units::NUMBER;
use crate::particles::{Record, Scalar};
use crate::primitives::{ParticleStore, random, sum_over_ranks};
use crate::{Result, ranks};

/// The bodies whose errors are measured at each walk: `SAMPLES` in the kernels.
const SAMPLES: usize = 32;
/// The median error that is aimed at, as a part of `accuracy`.
const GOAL: f64 = 0.68;
/// How far each walk moves the typical acceleration towards that of its samples.
const FOLLOWING: f32 = 0.2;

pub struct Calibration {
    /// One row, which holds `tightening`.
    pub store: ParticleStore,
    /// `Calibration` in the kernels, whose first number is how many times the walk's tolerance is halved.
    pub tightening: Buffer<f32>,
    goal: f32,
    bodies: Buffer<u32>,
    /// Each is a `Sample` of the kernels, and each of the last a `Comparison`.
    samples: Buffer<[Float4; 3]>,
    sums: Buffer<Float4>,
    comparisons: Buffer<[Float4; 2]>,
}

/// The first and the end of the samples that this rank draws. They are spread evenly over all the ranks' bodies,
/// from a start that changes with the time.
fn own_samples<R: Real>(bodies: &BodyArrays<R>, draw: u32) -> [u32; 2] {
    let (before, start) =
        (ranks::before(bodies.len()), random::uniform([draw, 0, 0, 0], bodies.time.to_bits())[0]);
    [before, before + bodies.len()].map(|place| {
        (SAMPLES as f64 * place as f64 / bodies.total_count as f64 - start).ceil() as u32
    })
}

impl Calibration {
    pub fn declare<R: Real>(
        layout: &mut Layout,
        tuning: Tuning,
        bodies: &BodyArrays<R>,
        accuracy: f64,
    ) -> Self {
        let count = bodies.len();
        let mut store = ParticleStore::declare(layout, tuning, 1);
        let record = Record::default().number("tightening", Scalar::Float, NUMBER);
        let record = if bodies.split.is_some() {
            record.number("log_typical", Scalar::Float, NUMBER)
        } else {
            record
        };
        Self {
            tightening: store.field(layout, "tightening", record),
            store,
            goal: (GOAL * accuracy) as f32,
            bodies: layout.scratch("calibration.bodies", SAMPLES),
            samples: layout.scratch("calibration.samples", SAMPLES),
            sums: layout.scratch("calibration.sums", SAMPLES * count.div_ceil(256).clamp(1, 8192)),
            comparisons: layout.scratch("calibration.comparisons", SAMPLES),
        }
    }

    pub fn reset(&self, on: &Compute) -> Result<()> {
        self.store.fill_up(on)?;
        on.write(&self.tightening, &vec![0.0; self.tightening.len()])
    }

    /// Draws some samples. In a box, it moves the typical acceleration this `part` of the way to theirs.
    fn choose<R: Real>(
        &self,
        on: &Compute,
        (bodies, tree): (&BodyArrays<R>, &Tree<R>),
        draw: u32,
        part: f32,
    ) -> Result<()> {
        let (samples, program) = (&self.samples, &bodies.program("nbody/forces/calibration.cl"));
        on.launch(
            program,
            "calibration_choose",
            Work::Items(SAMPLES),
            &[
                &tree.sorted,
                &tree.residuals,
                tree.order(),
                &bodies.count(),
                &Value(own_samples(bodies, draw)),
                &Value(draw),
                &bodies.field,
                &self.bodies,
                samples,
            ],
        )?;
        sum_over_ranks(on, &samples.cast())?;
        if bodies.split.is_none() {
            return Ok(());
        }
        on.launch(
            program,
            "calibration_find_typical",
            Work::Items(1),
            &[samples, &Value(part), &self.tightening],
        )
    }

    /// Finds a box's typical acceleration afresh, from this many draws.
    pub fn find_typical<R: Real>(
        &self,
        on: &Compute,
        (bodies, tree): (&BodyArrays<R>, &Tree<R>),
        draws: u32,
    ) -> Result<()> {
        (0..draws)
            .try_for_each(|draw| self.choose(on, (bodies, tree), draw, 1.0 / (draw + 1) as f32))
    }

    /// Compares the field that `walk` leaves with direct sums, and adjusts the tolerance for the next.
    /// Each `draw` samples other bodies. The tree must have been built.
    pub fn check<R: Real>(
        &self,
        on: &Compute,
        (bodies, tree): (&BodyArrays<R>, &Tree<R>),
        draw: u32,
        walk: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let Self { samples, sums, comparisons, .. } = self;
        let program = &bodies.program("nbody/forces/calibration.cl");
        let (count, field) = (&bodies.count(), &bodies.field);
        self.choose(on, (bodies, tree), draw, FOLLOWING)?;
        walk()?;
        let (slices, soft2) =
            (&Value((sums.len() / SAMPLES) as u32), &Value(bodies.soft2::<f32>()));
        on.launch(
            program,
            "calibration_sum",
            Work::Items(sums.len() / on.tuning.lanes()),
            &[&tree.sorted, &tree.residuals, count, samples, slices, soft2, sums],
        )?;
        let (g, goal) = (&Value(bodies.g as f32), &Value(self.goal));
        on.launch(
            program,
            "calibration_total",
            Work::Groups(SAMPLES),
            &[sums, slices, &self.bodies, field, comparisons],
        )?;
        sum_over_ranks(on, &comparisons.cast())?;
        on.launch(
            program,
            "calibration_adjust",
            Work::Groups(1),
            &[samples, comparisons, g, goal, &self.tightening],
        )
    }
}
