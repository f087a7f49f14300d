//! Starting a simulation, stepping it and reading it.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nalgebra::Vector2;

use super::goal::Goal;
use super::plan::SolverPlan;
use crate::compute::Compute;
use crate::scene::Camera;
use crate::solver::{Canvas, Clock, Measures, Solver, Stir, Stride, ViewerInput};
use crate::text::brief;
use crate::{Array, Device, Error, ErrorKind, Particles, Result, Scene};

/// About how long the host lets the device run before it looks for a blow-up or a signal.
const BATCH: Duration = Duration::from_millis(40);

/// A scene running on a device.
pub struct Simulation {
    pub(super) plan: SolverPlan,
    pub(super) clock: Clock,
    pub(super) scene: Scene,
    /// What there is to say of how it was restored.
    pub(super) notes: Vec<String>,
    /// The diagnostics and the sub-intervals after which they were found, since they can be costly.
    measured: RefCell<Option<(u64, Measures)>>,
    viewer_input: ViewerInput,
    pub(super) compute: Arc<Compute>,
}

impl Simulation {
    /// Puts `scene` on `device`, at time 0.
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
            clock: Clock::default(),
            scene,
            notes: Vec::new(),
            measured: RefCell::default(),
            viewer_input: ViewerInput::default(),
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
        self.advance(Goal::after_steps(steps, &self.scene, self.clock), &mut |_| true)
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
        let particles = self.plan.solver.particles(&self.compute)?;
        if particles.is_finite() { Ok(particles) } else { Err(self.blew_up()) }
    }

    /// Copies a custom scene's grids from the device, with its other buffers that are not per
    /// particle. A grid's axes come in NumPy's order: depth, height, width, then any components.
    pub fn arrays(&self) -> Result<Vec<(String, Array)>> {
        self.plan.solver.arrays(&self.compute)
    }

    /// The family's measures of the whole state, such as `energy`, as in `diagnostics.csv`.
    pub fn diagnostics(&self) -> Result<Vec<(String, f64)>> {
        let measures = match self.measured.take() {
            Some((intervals, measures)) if intervals == self.clock.intervals => measures,
            _ => self.require_finite(self.plan.solver.measures(&self.compute)?)?,
        };
        self.measured.replace(Some((self.clock.intervals, measures.clone())));
        Ok(measures)
    }

    /// The readings of the scene's gauges, as in `gauges.csv`.
    pub fn gauges(&self) -> Result<Vec<(String, f64)>> {
        self.require_finite(self.plan.solver.gauges(&self.compute)?)
    }

    /// Fails if the state has blown up, in any way that writing its files would show.
    pub(super) fn require_sound(&self) -> Result<()> {
        self.wait()?;
        self.diagnostics()?;
        if self.plan.solver.detects_blow_ups() { Ok(()) } else { self.particles().map(drop) }
    }

    fn require_finite(&self, measures: Measures) -> Result<Measures> {
        let is_finite = measures.iter().all(|(_, value)| value.is_finite());
        if is_finite { Ok(measures) } else { Err(self.blew_up()) }
    }

    pub(crate) fn scene(&self) -> &Scene {
        &self.scene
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
            self.plan.solver.settle(&self.compute, &mut self.clock)?;
            self.require_finite_time()?;
            if !self.is_at_step_end() {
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
        self.plan.solver.advance(&self.compute, &mut self.clock, stride)
    }

    /// Submits this many sub-intervals without waiting. `complete` must follow before anything else
    /// is asked.
    pub(crate) fn submit_intervals(&mut self, count: u32) -> Result<()> {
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

    /// Carries on from the same state under `scene`, which came from `Scene::retuned`. It says no,
    /// and changes nothing, if the state would mean something else there.
    pub(crate) fn retune(&mut self, scene: &Scene) -> Result<bool> {
        let mut scene = scene.fitted(self.compute.tuning)?;
        if let Some(pixels) = self.scene.family().screen() {
            scene = scene.with_screen(pixels);
        }
        let plan = SolverPlan::checked(&scene, &self.compute, 0)?;
        if !plan.layout.has_state_of(&self.plan.layout) || plan.scale != self.plan.scale {
            return Ok(false);
        }
        self.continue_with(plan, scene).map(|()| true)
    }

    /// Gives the scene's screen another size. The buffers of that size are cleared, and the rest kept.
    pub(crate) fn resize_screen(&mut self, pixels: [u32; 2]) -> Result<()> {
        let scene = self.scene.with_screen(pixels);
        self.continue_with(SolverPlan::checked(&scene, &self.compute, 0)?, scene)
    }

    fn continue_with(&mut self, plan: SolverPlan, mut scene: Scene) -> Result<()> {
        scene.add_warnings(plan.warnings.clone());
        plan.layout.inherit(&self.plan.layout, &self.compute)?;
        if scene.time().dt != self.scene.time().dt {
            self.clock.rebase();
        }
        let mut former = std::mem::replace(&mut self.plan, plan);
        self.scene = scene;
        self.plan.solver.prepare(&self.compute)?;
        self.plan.solver.continue_from(&self.compute, &mut *former.solver)?;
        self.plan.solver.set_viewer_input(self.viewer_input);
        self.resume()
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

    fn wait(&self) -> Result<()> {
        self.require_finite_time()?;
        if self.compute.read(&self.plan.fault)?[0] == 0 { Ok(()) } else { Err(self.blew_up()) }
    }

    fn blew_up(&self) -> Error {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Overrides;

    #[test]
    fn a_live_change_keeps_the_state_and_acts_from_then_on() {
        let on = Arc::new(Compute::new(&Device::best().unwrap()).unwrap());
        let cases = [
            ("fountain", "fountain.drag", 2.0),
            ("plummer", "nbody.softening", 0.3),
            ("murmuration", "boids.radius", 2.0),
            ("pier", "sph.artificial_viscosity", 0.2),
            ("gas", "custom.parameters.stiffness", 50.0),
        ];
        for (name, key, value) in cases {
            let scene = Scene::load_with(name, &Overrides::default().count(500)).unwrap();
            let after = |changes: &[Overrides]| {
                let mut simulation = Simulation::on(&scene, on.clone()).unwrap();
                simulation.step(2).unwrap();
                for change in changes {
                    assert!(
                        simulation.retune(&simulation.scene.retuned(change).unwrap()).unwrap(),
                        "{name}"
                    );
                }
                simulation.step(2).and_then(|()| simulation.particles()).unwrap()
            };
            let (plain, change) = (after(&[]), Overrides::default().set(key, value));
            assert!(after(&[Overrides::default()]) == plain && after(&[change]) != plain, "{name}");
        }
    }

    #[test]
    fn a_change_that_would_give_the_state_another_meaning_is_declined() {
        // The device's unit of length follows a softening that is larger than the cluster.
        let scene = Scene::load_with("plummer", &Overrides::default().count(500)).unwrap();
        let mut cluster = Simulation::new(&scene, &Device::best().unwrap()).unwrap();
        let softer =
            cluster.scene.retuned(&Overrides::default().set("nbody.softening", 90)).unwrap();
        assert!(!cluster.retune(&softer).unwrap());
    }
}
