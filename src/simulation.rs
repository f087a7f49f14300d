//! A scene on a device. Every command drives this.

use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::compute::{Buffer, Compute, Layout, Tuning};
use crate::solver::{Canvas, Clock, Setting, Solver, Stride, has_reached};
use crate::text::{brief, bytes, grouped, rounded};
use crate::{Device, Error, ErrorKind, Particles, Result, Scene};

/// About how long the host lets the device run before it looks for a blow-up or a signal.
const BATCH: Duration = Duration::from_millis(40);

/// Where stepping stops: at whichever of its limits comes first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    /// A total number of sub-intervals.
    pub intervals: u64,
    /// The end of the first sub-interval at or after this time.
    pub pause: f64,
    /// Exactly this time.
    pub end: f64,
}

impl Goal {
    const NEVER: Self = Self { intervals: u64::MAX, pause: f64::INFINITY, end: f64::INFINITY };

    pub fn until(end: f64) -> Self {
        Self { pause: end, end, ..Self::NEVER }
    }

    /// This goal, or an earlier pause on the way to it.
    pub fn pausing_at(self, time: f64) -> Self {
        Self { pause: self.pause.min(time), ..self }
    }

    pub fn is_met(&self, clock: Clock) -> bool {
        clock.intervals >= self.intervals || has_reached(clock.time, self.pause)
    }
}

/// A solver and its buffers, declared but not yet on a device.
pub(crate) struct Blueprint {
    solver: Box<dyn Solver>,
    pub layout: Layout,
    fault: Buffer<u32>,
}

impl Blueprint {
    pub fn new(scene: &Scene, tuning: Tuning) -> Self {
        let mut layout = Layout::default();
        let fault = layout.scratch("fault", 1);
        let setting =
            Setting { seed: scene.seed(), time: scene.time(), tuning, fault: fault.clone() };
        Self { solver: scene.family().solver(&setting, &mut layout), layout, fault }
    }

    /// Refuses a scene that is too large for `device`, with `extra` more bytes for each particle.
    pub fn require_room(&self, scene: &Scene, device: &Device, extra: u64) -> Result<()> {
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
        let fits = grouped(rounded(0.9 * part * count as f64, 2) as u64);
        Err(Error::input(format!(
            "{} particles need too much memory: {problem}. About {fits} would fit; lower -n",
            grouped(count)
        )))
    }
}

/// A scene running on a device.
pub struct Simulation {
    parts: Blueprint,
    clock: Clock,
    scene: Scene,
    compute: Rc<Compute>,
}

impl Simulation {
    /// Puts `scene` on `device`, at time 0.
    pub fn new(scene: &Scene, device: &Device) -> Result<Self> {
        Self::on(scene, Rc::new(Compute::new(device)?))
    }

    pub(crate) fn on(scene: &Scene, compute: Rc<Compute>) -> Result<Self> {
        let mut parts = Blueprint::new(scene, compute.tuning);
        parts.require_room(scene, &compute.device, 0)?;
        parts.layout.allocate(&compute)?;
        parts.solver.start(&compute)?;
        let simulation = Self { parts, clock: Clock::default(), scene: scene.clone(), compute };
        simulation.wait()?;
        Ok(simulation)
    }

    /// Takes this many steps, each of `time.substeps` sub-intervals, and waits for them.
    pub fn step(&mut self, steps: u64) -> Result<()> {
        self.advance(self.after_steps(steps), &mut |_| true)
    }

    /// Steps to exactly this simulated time, shortening the last sub-interval.
    pub fn run_until(&mut self, time: f64) -> Result<()> {
        if !time.is_finite() {
            return Err(Error::input(format!("cannot run until the time {time}")));
        }
        self.advance(Goal::until(time), &mut |_| true)
    }

    /// The simulated time.
    pub fn time(&self) -> f64 {
        self.clock.time
    }

    /// The number of steps taken. One that was cut short counts.
    pub fn steps(&self) -> u64 {
        self.clock.intervals.div_ceil(self.substeps())
    }

    /// Copies the particles from the device.
    pub fn particles(&self) -> Result<Particles> {
        let particles = self.parts.solver.particles(&self.compute)?;
        if particles.is_finite() { Ok(particles) } else { Err(self.blew_up()) }
    }

    /// The family's measures of the whole state, such as `energy`, as in `diagnostics.csv`.
    pub fn diagnostics(&self) -> Result<Vec<(String, f64)>> {
        let measures = self.parts.solver.measures(&self.compute)?;
        let is_finite = measures.iter().all(|(_, value)| value.is_finite());
        if is_finite { Ok(measures) } else { Err(self.blew_up()) }
    }

    pub(crate) fn scene(&self) -> &Scene {
        &self.scene
    }

    pub(crate) fn compute(&self) -> &Rc<Compute> {
        &self.compute
    }

    pub(crate) fn solver(&self) -> &dyn Solver {
        &*self.parts.solver
    }

    pub(crate) fn clock(&self) -> Clock {
        self.clock
    }

    pub(crate) fn device_bytes(&self) -> u64 {
        self.parts.layout.bytes()
    }

    fn substeps(&self) -> u64 {
        self.scene.time().substeps.into()
    }

    pub(crate) fn after_steps(&self, steps: u64) -> Goal {
        let intervals = self.clock.intervals.saturating_add(steps.saturating_mul(self.substeps()));
        Goal { intervals, ..Goal::NEVER }
    }

    /// Steps to `goal`, and waits for the device. `carry_on` is asked now and then, at a step's
    /// end, and stops it early by answering no.
    pub(crate) fn advance(
        &mut self,
        goal: Goal,
        carry_on: &mut dyn FnMut(Clock) -> bool,
    ) -> Result<()> {
        // How much is queued between waits has no bearing on the result.
        let (mut batch, mut queued, mut since) = (1u32, 0, Instant::now());
        while !goal.is_met(self.clock) {
            self.submit(goal)?;
            self.parts.solver.settle(&self.compute, &mut self.clock)?;
            if !self.clock.intervals.is_multiple_of(self.substeps()) {
                continue;
            }
            queued += 1;
            if queued >= batch {
                self.wait()?;
                if !carry_on(self.clock) {
                    return Ok(());
                }
                batch = if since.elapsed() < BATCH { batch * 2 } else { batch.div_ceil(2) };
                (queued, since) = (0, Instant::now());
            }
        }
        self.wait()
    }

    /// Submits the rest of the current step, or as much of it as comes before `goal`.
    fn submit(&mut self, goal: Goal) -> Result<()> {
        let to_step_end = self.substeps() - self.clock.intervals % self.substeps();
        let count = to_step_end.min(goal.intervals - self.clock.intervals) as u32;
        let stride = Stride { count, pause: goal.pause, end: goal.end };
        self.parts.solver.advance(&self.compute, &mut self.clock, stride)
    }

    /// Submits a step without waiting. `complete` must follow before anything else is asked.
    pub(crate) fn submit_step(&mut self) -> Result<()> {
        self.submit(Goal::NEVER)
    }

    pub(crate) fn submit_painting(&self, canvas: &Canvas) -> Result<()> {
        self.parts.solver.paint(&self.compute, canvas)
    }

    /// Waits for what was submitted, and brings the clock up to date.
    pub(crate) fn complete(&mut self) -> Result<()> {
        self.parts.solver.settle(&self.compute, &mut self.clock)?;
        self.wait()
    }

    fn wait(&self) -> Result<()> {
        if self.compute.read(&self.parts.fault)?[0] == 0 { Ok(()) } else { Err(self.blew_up()) }
    }

    fn blew_up(&self) -> Error {
        let (time, step, cure) = (brief(self.time()), self.steps(), self.scene.family().cure());
        Error::new(
            ErrorKind::Diverged,
            format!(
                "the simulation blew up by time {time} (step {step}): its values are no longer finite or physical. To fix it, {cure}"
            ),
        )
    }
}
