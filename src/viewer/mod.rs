//! The window: its event loop, and when to step and to draw.

mod input;

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::graphics::{BYTES_PER_POINT, Link, Points, Window, failed};
use crate::render::{Camera, Renderer};
use crate::scene::Staging;
use crate::simulation::{Blueprint, Checkpoint};
use crate::text::{brief, grouped};
use crate::{Result, Scene, Simulation};
use input::{Action, Input};

/// How often a running step is polled, and how often the title changes.
const POLL: Duration = Duration::from_micros(500);
const TITLE: Duration = Duration::from_millis(500);

/// What the viewer starts from, and goes back to on a restart.
pub struct Origin {
    pub scene: Scene,
    /// The checkpoint that `scene` came from, if it did.
    pub checkpoint: Option<PathBuf>,
}

pub struct Options {
    /// Close after drawing this many frames.
    pub frames: Option<u64>,
    pub paused: bool,
}

/// What a viewer did before it closed.
pub struct Showing {
    pub frames: u64,
    pub seconds: f64,
    pub steps: u64,
    pub time: f64,
}

/// A simulation and its points. Fields drop in order, and the points must go first.
struct Stage {
    points: Points,
    simulation: Simulation,
}

impl Stage {
    fn new(origin: &Origin, staging: &Staging, link: &Rc<Link>) -> Result<Self> {
        let (scene, compute) = (&origin.scene, &link.compute);
        Blueprint::new(scene, compute.tuning).require_room(
            scene,
            &compute.device,
            BYTES_PER_POINT,
        )?;
        let mut simulation = match &origin.checkpoint {
            Some(path) => Checkpoint::open(path)?.restore(scene, compute.clone())?,
            None => Simulation::on(scene, compute.clone())?,
        };
        Ok(Self { points: Points::new(link, &mut simulation, staging)?, simulation })
    }
}

struct Viewer<'a> {
    /// Empty only during a restart, so that two never hold the device's memory at once.
    stage: Option<Stage>,
    renderer: Renderer,
    link: Rc<Link>,
    window: &'a Window,
    origin: &'a Origin,
    staging: Staging,
    camera: Camera,
    input: Input,
    options: Options,
    /// Single steps that were asked for and not yet submitted.
    steps_owed: u32,
    next_step: Instant,
    /// Whether the newest picture has yet to be drawn.
    is_stale: bool,
    is_occluded: bool,
    frames: u64,
    /// When the title last changed, and the frames drawn by then.
    titled: (Instant, u64),
    outcome: Result<()>,
}

/// Shows a scene until the window is closed.
pub fn show(
    origin: &Origin,
    window: &Window,
    events: EventLoop<()>,
    link: Link,
    options: Options,
) -> Result<Showing> {
    let (staging, link) = (origin.scene.staging()?, Rc::new(link));
    let size = window.native.inner_size();
    let mut viewer = Viewer {
        stage: Some(Stage::new(origin, &staging, &link)?),
        renderer: Renderer::new(&link.gl, &staging)?,
        camera: Camera::framing(
            &staging,
            f64::from(size.width.max(1)) / f64::from(size.height.max(1)),
        ),
        link,
        window,
        origin,
        staging,
        input: Input::default(),
        options,
        steps_owed: 0,
        next_step: Instant::now(),
        is_stale: true,
        is_occluded: false,
        frames: 0,
        titled: (Instant::now(), 0),
        outcome: Ok(()),
    };
    viewer.retitle();
    window.native.set_visible(true);
    let start = Instant::now();
    events.run_app(&mut viewer).map_err(|cause| failed("running the window", cause))?;
    let seconds = start.elapsed().as_secs_f64();
    viewer.outcome.clone()?;
    let (steps, time) =
        viewer.stage.as_ref().map_or((0, 0.0), |s| (s.simulation.steps(), s.simulation.time()));
    Ok(Showing { frames: viewer.frames, seconds, steps, time })
}

impl Viewer<'_> {
    /// A minimised window has no size, and a hidden Wayland one would block in its swap.
    fn can_draw(&self) -> bool {
        let size = self.window.native.inner_size();
        size.width > 0 && size.height > 0 && !self.is_occluded
    }

    fn is_finished(&self) -> bool {
        self.options.frames.is_some_and(|frames| self.frames >= frames)
    }

    fn act(&mut self, action: Action, events: &ActiveEventLoop) -> Result<()> {
        let height = f64::from(self.window.native.inner_size().height.max(1));
        match action {
            Action::Rotate(drag) => self.camera.rotate(drag / height),
            Action::Pan(drag) => self.camera.pan(drag / height),
            Action::Zoom(notches) => self.camera.zoom(notches),
            Action::Pause => self.options.paused ^= true,
            Action::Step => {
                (self.options.paused, self.steps_owed) = (true, self.steps_owed.min(3) + 1)
            }
            Action::Restart => {
                self.stage = None;
                self.stage = Some(Stage::new(self.origin, &self.staging, &self.link)?);
            }
            Action::Quit => events.exit(),
        }
        self.is_stale = true;
        Ok(())
    }

    /// Collects a finished step, starts the next when it is due, and says when to come back.
    fn tick(&mut self) -> Result<ControlFlow> {
        let (can_draw, now) = (self.can_draw(), Instant::now());
        let Some(Stage { points, simulation }) = &mut self.stage else {
            return Ok(ControlFlow::Wait);
        };
        self.is_stale |= points.poll(simulation)?;
        // Every step gets drawn, so one may start only when drawing cannot fall behind it.
        let is_last =
            self.options.frames.is_some_and(|frames| self.frames + 1 >= frames) && self.is_stale;
        let wants_step = (!self.options.paused || self.steps_owed > 0) && !is_last;
        if wants_step && !points.is_busy() && now >= self.next_step {
            points.submit(simulation, true)?;
            self.steps_owed = self.steps_owed.saturating_sub(1);
            let period = Duration::from_secs_f64(1.0 / self.staging.pace);
            self.next_step = (self.next_step + period).max(now);
        }
        let is_busy = points.is_busy();
        self.is_stale |= self.options.paused && self.options.frames.is_some();
        if self.is_stale && can_draw {
            self.draw()?;
        } else if self.is_stale && self.options.frames.is_some() {
            (self.frames, self.is_stale) = (self.frames + 1, false);
        }
        let is_resting = !is_busy && !wants_step && self.options.frames.is_none();
        if is_resting || self.titled.0.elapsed() >= TITLE {
            self.retitle();
        }
        Ok(match (is_resting, is_busy) {
            (true, _) => ControlFlow::Wait,
            (_, true) => ControlFlow::WaitUntil(now + POLL),
            _ => ControlFlow::WaitUntil(self.next_step),
        })
    }

    fn draw(&mut self) -> Result<()> {
        let Some(stage) = &self.stage else { return Ok(()) };
        let mut frame = self.window.display.draw();
        // A frame must be finished whatever happens: dropping it panics.
        let drawn = self.renderer.draw(&mut frame, stage.points.drawable(), &self.camera);
        frame.finish().map_err(|cause| failed("showing a frame", cause))?;
        (self.frames, self.is_stale) = (self.frames + 1, false);
        drawn
    }

    fn retitle(&mut self) {
        let (since, frames) = std::mem::replace(&mut self.titled, (Instant::now(), self.frames));
        let fps = if self.options.paused {
            0.0
        } else {
            (self.frames - frames) as f64 / since.elapsed().as_secs_f64()
        };
        self.window.native.set_title(&format!(
            "Motes - {} - {} particles - {fps:.0} fps - {} - t = {}{}",
            self.origin.scene.name(),
            grouped(self.origin.scene.count() as u64),
            self.link.mode(),
            brief(self.stage.as_ref().map_or(0.0, |stage| stage.simulation.time())),
            if self.options.paused { " - paused" } else { "" },
        ));
    }

    fn stop_if_failed(&mut self, outcome: Result<()>, events: &ActiveEventLoop) {
        if outcome.is_err() && self.outcome.is_ok() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for Viewer<'_> {
    fn resumed(&mut self, _events: &ActiveEventLoop) {}

    fn window_event(&mut self, events: &ActiveEventLoop, _window: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                self.window.display.resize(size.into());
                self.is_stale = true;
            }
            WindowEvent::Occluded(is_occluded) => {
                (self.is_occluded, self.is_stale) = (is_occluded, true)
            }
            WindowEvent::RedrawRequested => self.is_stale = true,
            WindowEvent::Destroyed => events.exit(),
            _ => {
                let outcome =
                    self.input.interpret(&event).map_or(Ok(()), |action| self.act(action, events));
                self.stop_if_failed(outcome, events);
            }
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if !events.exiting() && !self.is_finished() {
            let outcome = self.tick().map(|flow| events.set_control_flow(flow));
            self.stop_if_failed(outcome, events);
        }
        if self.is_finished() {
            events.exit();
        }
    }
}
