//! What a scene would need on a device, known before any of it is allocated.

use crate::compute::{Buffer, Compute, Layout, Tuning};
use crate::particles::{MAX_PARTICLES, Scale};
use crate::solver::{Solver, SolverContext};
use crate::text::{bytes, grouped, rounded};
use crate::{Device, Error, Result, Scene, ranks};

/// A solver and its buffers, declared but not yet on a device.
pub struct SolverPlan {
    pub(super) solver: Box<dyn Solver>,
    pub layout: Layout,
    /// The solver's units at time 0.
    pub(super) scale: Scale,
    pub(super) fault: Buffer<u32>,
    /// Warnings about the device, and those from building the user's kernels on it.
    pub warnings: Vec<String>,
}

impl SolverPlan {
    pub fn new(scene: &Scene, tuning: Tuning) -> Self {
        let mut layout = Layout::default();
        let fault = layout.scratch("fault", 1);
        let context =
            SolverContext { seed: scene.seed(), time: scene.time(), tuning, fault: fault.clone() };
        let solver = scene.family().solver(&context, &mut layout);
        Self { scale: solver.motion().scale, solver, layout, fault, warnings: Vec::new() }
    }

    /// Plans a scene and checks it against the device, without allocating anything. `extra` is the bytes for
    /// each particle that the caller will need besides the solver's.
    pub fn checked(scene: &Scene, on: &Compute, extra: u64) -> Result<Self> {
        Self::require_divisible(scene, on.tuning)?;
        let mut plan = Self::new(scene, on.tuning);
        plan.require_room(scene, &on.device, extra)?;
        plan.solver.compile(on, &mut plan.warnings).map_err(|error| scene.locate(error))?;
        if on.device.cuts_loops_short() {
            plan.warnings.push("llvmpipe ends a kernel's loops after 65,535 turns, so a large scene can be wrong on it; install PoCL, or choose another device with --device".into());
        }
        Ok(plan)
    }

    /// Refuses a scene that the ranks cannot share, or that is more than they can count.
    fn require_divisible(scene: &Scene, tuning: Tuning) -> Result<()> {
        let part = scene.family().indivisible_part(&scene.time()).filter(|_| ranks::is_divided());
        let kinds = ranks::each([tuning.variant as u8, tuning.has_double.into()]);
        let least = scene.count().div_ceil(MAX_PARTICLES);
        let why = match part {
            Some(part) => format!("{part} cannot be divided among ranks; run this scene on one"),
            None if kinds.iter().any(|kind| *kind != kinds[0]) => {
                "the ranks have different kinds of device; choose one kind with --device".into()
            }
            None if least > ranks::count() => {
                format!("{} particles need {least} ranks at least", grouped(scene.count() as u64))
            }
            None => return Ok(()),
        };
        Err(Error::input(why))
    }

    /// What checking found, as labelled lines.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        self.solver.facts()
    }

    /// Allocates the buffers, and leaves only the state to be filled.
    pub(super) fn built(scene: &Scene, on: &Compute) -> Result<Self> {
        let mut plan = Self::checked(scene, on, 0)?;
        plan.layout.allocate(on)?;
        plan.solver.prepare(on)?;
        Ok(plan)
    }

    /// Refuses a scene that is too large for `device`, with `extra` more bytes for each particle.
    fn require_room(&self, scene: &Scene, device: &Device, extra: u64) -> Result<()> {
        let count = scene.count() as u64;
        let (needed, largest) = (self.layout.bytes() + extra * count, self.layout.largest());
        let (usable, allowed) = (device.usable_bytes(), device.max_buffer_bytes);
        let (part, problem) = [
            (
                usable as f64 / needed as f64,
                format!("{}, and {} can use {}", bytes(needed), device.name, bytes(usable)),
            ),
            (
                allowed as f64 / largest as f64,
                format!(
                    "a buffer of {}, and {} allows {}",
                    bytes(largest),
                    device.name,
                    bytes(allowed)
                ),
            ),
        ]
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .expect("there are two limits");
        if part >= 1.0 {
            return Ok(());
        }
        if let Some(name) =
            self.layout.largest_name().filter(|_| largest > 1024 * count && !ranks::is_divided())
        {
            return Err(Error::input(format!(
                "the scene needs too much memory: {problem}. Its largest buffer is `{name}`"
            )));
        }
        let fits = grouped(rounded(0.9 * part * count as f64, 2) as u64);
        Err(Error::input(format!(
            "{} particles need too much memory: {problem}. About {fits} would fit; lower -n{}",
            grouped(count),
            if ranks::is_divided() { ", or use more devices" } else { "" }
        )))
    }
}
