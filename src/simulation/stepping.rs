//! Starting a simulation, and stepping it.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nalgebra::Vector2;

use super::goal::Goal;
use super::plan::SolverPlan;
use crate::compute::Compute;
use crate::scene::Camera;
use crate::solver::{Canvas, Clock, Measures, Solver, Stir, Stride, ViewerInput, has_reached};
use crate::text::{brief, exact};
use crate::{Device, Error, ErrorKind, Result, Scene, ranks};

/// About how long the host lets the device run before it looks for a blow-up or a signal.
const BATCH: Duration = Duration::from_millis(40);

/// How far a call that steps has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The simulated time.
    pub time: f64,
    /// The part of the way, from 0 to 1.
    pub fraction: f64,
}

/// A scene running on a device.
pub struct Simulation {
    pub(super) plan: SolverPlan,
    pub(super) clock: Clock,
    pub(super) scene: Scene,
    /// Notes for the user about how it was restored.
    pub(super) notes: Vec<String>,
    /// The last diagnostics, with the count of sub-intervals at which they were found. They are cached
    /// because they can be costly.
    pub(super) measured: RefCell<Option<(u64, Measures)>>,
    /// Whether it has only a sample of a checkpoint's particles, and so stands still.
    pub(super) is_thinned: bool,
    viewer_input: ViewerInput,
    /// How many steps are queued between waits, which has no bearing on the result.
    batch: u64,
    pub(super) compute: Arc<Compute>,
}

impl Simulation {
    /// Puts `scene` on `device`, at its start.
    pub fn new(scene: &Scene, device: &Device) -> Result<Self> {
        Self::on(scene, Arc::new(Compute::new(device)?))
    }

    pub(crate) fn on(scene: &Scene, compute: Arc<Compute>) -> Result<Self> {
        let mut simulation = Self::allocated(scene, compute)?;
        simulation.plan.solver.start(&simulation.compute)?;
        simulation.wait()?;
        Ok(simulation)
    }

    /// A simulation whose state has yet to be filled.
    pub(super) fn allocated(scene: &Scene, compute: Arc<Compute>) -> Result<Self> {
        let mut scene = scene.fitted(compute.tuning)?;
        let plan = SolverPlan::built(&scene, &compute)?;
        scene.add_warnings(plan.warnings.clone());
        let mut simulation = Self {
            plan,
            clock: scene.start_clock(),
            scene,
            notes: Vec::new(),
            measured: RefCell::default(),
            is_thinned: false,
            viewer_input: ViewerInput::default(),
            batch: 1,
            compute,
        };
        // Kernels that draw on a screen need a camera even where nobody is watching.
        if let Some([width, height]) = simulation.scene.family().screen() {
            let view = simulation.scene.resolved_view()?;
            let camera = Camera::framing(&view, f64::from(width) / f64::from(height));
            simulation.set_viewer_input(camera.viewer_input(&view, Vector2::zeros(), false));
        }
        Ok(simulation)
    }

    /// What may make the results wrong, with what to change: the scene's own warnings, and those that
    /// depend on the device.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.scene.warnings().iter().map(String::as_str)
    }

    /// If it was restored from a checkpoint and may not go on bit for bit, why not.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().map(String::as_str)
    }

    /// Takes this many steps, each of `time.substeps` sub-intervals, and waits for them.
    pub fn step(&mut self, steps: u64) -> Result<()> {
        self.step_while(steps, |_| true)
    }

    /// The same, but it stops early if `carry_on` says no. That is asked at the end of a step, about
    /// 25 times a second.
    pub fn step_while(&mut self, steps: u64, carry_on: impl FnMut(Progress) -> bool) -> Result<()> {
        self.advance_while(Goal::after_steps(steps, &self.scene, self.clock), carry_on)
    }

    /// Steps to exactly this simulated time, shortening the last sub-interval.
    pub fn run_until(&mut self, time: f64) -> Result<()> {
        self.advance(Goal::until(self.elapsed_at(time)?), &mut |_| true)
    }

    /// The same, but it stops early if `carry_on` says no. Gravity goes back to a time that has
    /// passed, and then goes on stepping in that direction. Other families refuse such a time.
    pub fn run_until_while(
        &mut self,
        time: f64,
        carry_on: impl FnMut(Progress) -> bool,
    ) -> Result<()> {
        if !has_reached(self.elapsed_at(time)?, self.clock.time) {
            if !self.scene.family().is_reversible() {
                let (now, time) = (exact(self.time()), exact(time));
                return Err(Error::input(format!(
                    "the run is already at time {now}, which is past {time}"
                )));
            }
            self.reverse_time()?;
        }
        self.advance_while(Goal::until(self.elapsed_at(time)?), carry_on)
    }

    /// Converts a simulated time to the time elapsed since the clock's epoch.
    fn elapsed_at(&self, time: f64) -> Result<f64> {
        let elapsed =
            Some(self.scene.time().signed(time - self.clock.epoch)).filter(|it| it.is_finite());
        elapsed.ok_or_else(|| Error::input(format!("cannot run until the time {time}")))
    }

    /// Whether something in the scene has ended the run, as a collision does under `collisions = "stop"`.
    /// It takes no more steps until its particles are changed.
    pub fn has_stopped(&self) -> bool {
        self.clock.is_stopped
    }

    fn advance_while(
        &mut self,
        goal: Goal,
        mut carry_on: impl FnMut(Progress) -> bool,
    ) -> Result<()> {
        let (first, time) = (self.clock, self.scene.time());
        self.advance(goal, &mut |now| {
            carry_on(Progress {
                time: now.simulated_time(&time),
                fraction: goal.progress(first, now),
            })
        })
    }

    /// The simulated time.
    pub fn time(&self) -> f64 {
        self.clock.simulated_time(&self.scene.time())
    }

    /// The number of steps taken. One that was cut short counts.
    pub fn steps(&self) -> u64 {
        self.clock.intervals.div_ceil(self.substeps())
    }

    /// Its scene, with the choices that were made for the device and any changes since.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.compute.device
    }

    pub(crate) fn compute(&self) -> &Arc<Compute> {
        &self.compute
    }

    pub(crate) fn solver(&self) -> &dyn Solver {
        &*self.plan.solver
    }

    pub(crate) fn clock(&self) -> Clock {
        self.clock
    }

    pub(crate) fn device_bytes(&self) -> u64 {
        self.plan.layout.bytes()
    }

    pub(crate) fn is_at_step_end(&self) -> bool {
        self.clock.intervals.is_multiple_of(self.substeps())
    }

    fn substeps(&self) -> u64 {
        self.scene.time().substeps.into()
    }

    /// Steps to `goal`, and waits for the device. `carry_on` is asked now and then, at a step's
    /// end, and stops it early by answering no on any rank.
    pub(crate) fn advance(
        &mut self,
        goal: Goal,
        carry_on: &mut dyn FnMut(Clock) -> bool,
    ) -> Result<()> {
        let (mut waited, mut since) = (self.clock.intervals / self.substeps(), Instant::now());
        if self.is_thinned && !goal.is_met(self.clock) {
            return Err(Error::input("a thinned checkpoint cannot be stepped; use --steps 0"));
        }
        while !goal.is_met(self.clock) {
            self.submit(goal)?;
            self.plan.solver.settle(&self.compute, &mut self.clock)?;
            self.require_finite_time()?;
            if self.is_at_step_end() && self.steps() >= waited + self.batch {
                self.wait()?;
                let is_slow = ranks::any(since.elapsed() >= BATCH);
                self.batch = if is_slow { self.batch.div_ceil(2) } else { self.batch * 2 };
                if ranks::any(!carry_on(self.clock)) || goal.is_met(self.clock) {
                    return Ok(());
                }
                (waited, since) = (self.steps(), Instant::now());
            }
        }
        self.wait()
    }

    /// Submits the rest of the current step or batch, or as much of it as comes before `goal`.
    fn submit(&mut self, goal: Goal) -> Result<()> {
        let steps = if self.solver().prefers_long_strides() {
            self.batch.min(u64::from(u32::MAX) / self.substeps())
        } else {
            1
        };
        let to_step_end = steps * self.substeps() - self.clock.intervals % self.substeps();
        let count = to_step_end.min(goal.intervals - self.clock.intervals) as u32;
        let stride = Stride { count, pause: goal.pause, end: goal.end };
        self.plan.solver.advance(&self.compute, &mut self.clock, stride)
    }

    /// Submits this many sub-intervals without waiting. `complete` must follow before anything else
    /// is asked.
    pub(crate) fn submit_intervals(&mut self, count: u32) -> Result<()> {
        if self.is_thinned {
            return Ok(());
        }
        let stride = Stride { count, pause: f64::INFINITY, end: f64::INFINITY };
        self.plan.solver.advance(&self.compute, &mut self.clock, stride)
    }

    pub(crate) fn viewer_input(&self) -> ViewerInput {
        self.viewer_input
    }

    pub(crate) fn set_viewer_input(&mut self, viewer_input: ViewerInput) {
        self.viewer_input = viewer_input;
        self.plan.solver.set_viewer_input(viewer_input);
    }

    pub(crate) fn submit_stirring(&self, stir: &Stir) -> Result<()> {
        self.plan.solver.stir(&self.compute, stir)
    }

    /// Brings all that follows from the state buffers up to date, after they have been replaced.
    pub(super) fn resume(&mut self) -> Result<()> {
        self.measured.take();
        self.plan.solver.resume(&self.compute, self.clock)
    }

    pub(crate) fn submit_painting(&self, canvas: &Canvas) -> Result<()> {
        self.plan.solver.paint(&self.compute, canvas)
    }

    /// Waits for what was submitted, and brings the clock up to date.
    pub(crate) fn complete(&mut self) -> Result<()> {
        self.plan.solver.settle(&self.compute, &mut self.clock)?;
        self.wait()
    }

    fn require_finite_time(&self) -> Result<()> {
        if self.clock.time.is_finite() { Ok(()) } else { Err(self.blew_up()) }
    }

    pub(super) fn wait(&self) -> Result<()> {
        self.require_finite_time()?;
        if ranks::any(self.compute.read(&self.plan.fault)?[0] != 0) {
            Err(self.blew_up())
        } else {
            Ok(())
        }
    }

    pub(super) fn blew_up(&self) -> Error {
        let (time, step, blow_up_advice) =
            (brief(self.time()), self.steps(), self.scene.family().blow_up_advice());
        Error::new(
            ErrorKind::Diverged,
            format!(
                "the simulation blew up by time {time} (step {step}): its values are no longer finite or physical. To fix it, {blow_up_advice}"
            ),
        )
    }
}
