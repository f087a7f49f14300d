//! The window: its event loop, and when to step and to draw.

mod input;
mod mouse_force;
mod origin;
mod pace;
mod panel;
mod player;
mod requests;
mod watch;

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

use input::{Action, Input, Request};
use mouse_force::MouseForce;
use nalgebra::Vector2;
pub use origin::Origin;
use pace::{Costs, SLOW, smooth};
use panel::{Panel, Status};
use player::Player;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, WindowId};

use crate::graphics::{Window, failed};
use crate::render::{Output, Passes, Quality, SimulationView};
use crate::solver::Style;
use crate::text::{brief, grouped};
use crate::{Error, ErrorKind, Result, Scene};

/// How often a running step is polled, files are looked at, the camera follows, and the title changes.
const POLL: Duration = Duration::from_micros(300);
const WATCH: Duration = Duration::from_millis(100);
const FOLLOW: Duration = Duration::from_millis(700);
const TITLE: Duration = Duration::from_millis(500);

/// A window whose last frame the compositor has not shown within this time is taken to be hidden.
const HIDDEN_AFTER: Duration = Duration::from_millis(200);

pub struct Options {
    /// Close after drawing this many frames.
    pub frames: Option<u64>,
    pub paused: bool,
    pub has_panel: bool,
    pub quality: Quality,
    /// Tells the terminal of a note or an error.
    pub tell: fn(&str, &str),
}

/// What a viewer did before it closed.
#[derive(Default)]
pub struct ViewerSummary {
    pub scene: String,
    /// With what it counts.
    pub count: String,
    pub frames: u64,
    /// The seconds that each took, if their number was limited.
    pub frame_times: Vec<f64>,
    pub seconds: f64,
    /// The seconds spent on steps and on drawing, which can overlap.
    pub simulating: f64,
    pub drawing: f64,
    pub steps: u64,
    pub time: f64,
}

struct Viewer<'a> {
    player: Player,
    panel: Panel,
    passes: Rc<Passes>,
    window: &'a Window,
    /// In pixels. Asking the window system takes a round trip.
    size: Vector2<f64>,
    input: Input,
    mouse_force: MouseForce,
    options: Options,
    requests: VecDeque<Request>,
    /// Single steps that were asked for and not yet submitted.
    steps_owed: u32,
    /// When the pending step was submitted.
    submitted: Instant,
    /// Whether the window needs drawing.
    is_stale: bool,
    is_occluded: bool,
    /// When a frame was handed to a compositor that has not yet asked for the next.
    presented: Option<Instant>,
    /// When each of these last happened.
    drawn: Instant,
    moved: Instant,
    watched: Instant,
    followed: Instant,
    titled: Instant,
    title: String,
    costs: Costs,
    summary: ViewerSummary,
    outcome: Result<()>,
}

fn count_with_noun(scene: &Scene) -> String {
    format!("{} {}", grouped(scene.count() as u64), scene.family().count_noun())
}

/// Shows `scene`, which is what `origin` loads, until the window is closed.
pub fn run(
    origin: Origin,
    scene: Scene,
    (window, events): (&Window, EventLoop<()>),
    passes: Rc<Passes>,
    options: Options,
) -> Result<ViewerSummary> {
    let size = window.native.inner_size();
    let aspect = f64::from(size.width.max(1)) / f64::from(size.height.max(1));
    let player = Player::new(&passes, origin, scene, options.quality, aspect)?;
    let (panel, start) = (Panel::new(window, &events, options.has_panel), Instant::now());
    let mut viewer = Viewer {
        player,
        panel,
        passes,
        window,
        size: Vector2::new(size.width.into(), size.height.into()),
        input: Input::default(),
        mouse_force: MouseForce::default(),
        options,
        requests: VecDeque::new(),
        steps_owed: 0,
        submitted: start,
        is_stale: true,
        is_occluded: false,
        presented: None,
        drawn: start,
        moved: start,
        watched: start,
        followed: start,
        titled: start,
        title: String::new(),
        costs: Costs::default(),
        summary: ViewerSummary::default(),
        outcome: Ok(()),
    };
    viewer.pass_on_notes();
    viewer.retitle();
    window.native.set_visible(true);
    events.run_app(&mut viewer).map_err(|cause| failed("running the window", cause))?;
    let Viewer { player, summary, outcome, .. } = viewer;
    outcome.map(|()| ViewerSummary {
        scene: player.scene.name().into(),
        count: count_with_noun(&player.scene),
        time: player.view.as_ref().map_or(0.0, SimulationView::time),
        ..summary
    })
}

impl Viewer<'_> {
    fn is_busy(&self) -> bool {
        self.player.view.as_ref().is_some_and(SimulationView::is_busy)
    }

    fn is_finished(&self) -> bool {
        self.options.frames.is_some_and(|frames| self.summary.frames >= frames)
    }

    fn act(&mut self, action: Action, events: &ActiveEventLoop) {
        let (height, native) = (self.size.y.max(1.0), &self.window.native);
        if matches!(action, Action::Rotate(_) | Action::Pan(_) | Action::Zoom(_)) {
            (self.moved, self.player.is_camera_moved) = (Instant::now(), true);
        }
        let look = self.player.view.as_ref().map(|view| &view.resolved_view().look);
        match action {
            // A flat picture on the screen has nothing to turn.
            Action::Rotate(drag)
                if look.is_some_and(|look| look.flat && look.screen().is_some()) =>
            {
                self.player.camera.pan(drag / height)
            }
            Action::Rotate(drag) => self.player.camera.rotate(drag / height),
            Action::Pan(drag) => self.player.camera.pan(drag / height),
            Action::Zoom(notches) => self.player.camera.zoom(notches),
            Action::Pause => self.options.paused ^= true,
            Action::Step => {
                (self.options.paused, self.steps_owed) = (true, self.steps_owed.min(3) + 1)
            }
            Action::TogglePanel => self.panel.is_shown ^= true,
            Action::ToggleFullScreen => {
                native.set_fullscreen(native.fullscreen().xor(Some(Fullscreen::Borderless(None))))
            }
            Action::Quit => events.exit(),
            Action::Later(request) => self.ask(request),
        }
        self.is_stale = true;
    }

    /// Takes the finished step, if there is one.
    fn collect(&mut self) -> Result<()> {
        let Some(view) = &mut self.player.view else { return Ok(()) };
        let Some(finished) = view.finished_at()? else { return Ok(()) };
        self.is_stale = true;
        view.wait()?;
        let seconds = (finished - self.submitted).as_secs_f64();
        smooth(&mut self.costs.simulation, seconds);
        self.summary.simulating += seconds;
        self.summary.steps += 1;
        self.player.pacer.took(seconds, self.submitted.elapsed().as_secs_f64());
        Ok(())
    }

    fn submit(&mut self, now: Instant) -> Result<()> {
        let (size, Player { view: Some(view), camera, scene, .. }) = (self.size, &self.player)
        else {
            return Ok(());
        };
        let (viewer_input, stir) = self.mouse_force.measure_drag(
            &self.input,
            size,
            camera,
            view.resolved_view(),
            scene.usual_step(),
        );
        (self.submitted, self.steps_owed) = (now, self.steps_owed.saturating_sub(1));
        self.player.step(now, |simulation| {
            simulation.set_viewer_input(viewer_input);
            stir.iter().try_for_each(|stir| simulation.submit_stirring(stir))
        })
    }

    fn submit_if_due(&mut self) -> Result<()> {
        let now = Instant::now();
        if self.is_busy() || now < self.player.pacer.due() { Ok(()) } else { self.submit(now) }
    }

    /// Pauses and shows an error in the simulation, unless frames are being counted.
    fn pausing_on_error<T: Default>(&mut self, outcome: Result<T>) -> Result<T> {
        match outcome {
            Err(error) if self.options.frames.is_none() => {
                (self.options.paused, self.steps_owed) = (true, 0);
                self.report_error(&error);
                Ok(T::default())
            }
            outcome => outcome,
        }
    }

    /// Does what needs the device between steps, and says whether steps are wanted.
    fn simulate(&mut self, now: Instant) -> Result<bool> {
        self.collect()?;
        if !self.is_busy() {
            self.serve_requests();
            if self.size.min() > 0.0 {
                let size = self.size.map(|side| side as u32).into();
                self.is_stale |= self.player.update_screen(size, self.options.paused)?;
            }
            if self.followed.elapsed() >= FOLLOW {
                self.followed = now;
                self.is_stale |= self.player.follow()?;
            }
            // Diagnostics can take as long as a step, and nothing is drawn meanwhile.
            let may_hold_up = self.costs.simulation < SLOW || self.moved.elapsed().as_secs() > 1;
            if let Some(view) = self.player.view.as_ref().filter(|_| may_hold_up) {
                self.is_stale |= self.panel.sample(&view.simulation, self.player.starts)?;
            }
        }
        // Every step gets drawn, so one may start only when drawing cannot fall behind it.
        let is_last = self.is_stale && self.options.frames == Some(self.summary.frames + 1);
        Ok((!self.options.paused || self.steps_owed > 0) && !is_last && self.player.view.is_some())
    }

    /// Steps and draws as is due, and says when to come back.
    fn tick(&mut self) -> Result<ControlFlow> {
        let now = Instant::now();
        match self.presented.map(|presented| presented + HIDDEN_AFTER) {
            Some(deadline) if now < deadline => return Ok(ControlFlow::WaitUntil(deadline)),
            Some(_) => self.is_occluded = true,
            None => {}
        }
        if now >= self.watched + WATCH {
            self.watched = now;
            self.requests.extend(self.player.watch.was_saved().then_some(Request::Reload));
        }
        let is_counting = self.options.frames.is_some();
        let wants_step = self.simulate(now);
        let wants_step = self.pausing_on_error(wants_step)?;
        let step = |viewer: &mut Self| {
            let submitted = if wants_step { viewer.submit_if_due() } else { Ok(()) };
            viewer.pausing_on_error(submitted)
        };
        let is_splat = |view: &SimulationView| view.resolved_view().style == Style::Splat;
        match self.is_stale || self.options.paused && is_counting {
            // Splatting needs the device that steps, which is idle while a frame is being shown.
            true if self.player.view.as_ref().is_some_and(is_splat) => self.draw(step)?,
            true => step(self).and_then(|()| self.draw(|_| Ok(())))?,
            false => step(self)?,
        }
        let is_resting = !self.is_busy() && !wants_step && !is_counting;
        if is_resting || self.titled.elapsed() >= TITLE {
            self.retitle();
        }
        let wakings = [
            (self.is_stale || is_counting && self.options.paused).then_some(now),
            self.is_busy().then_some(now + POLL),
            (!self.is_busy() && !self.requests.is_empty()).then_some(now),
            (!self.is_busy() && wants_step).then(|| self.player.pacer.due()),
            (!self.player.watch.is_empty()).then_some(self.watched + WATCH),
        ];
        Ok(wakings.into_iter().flatten().min().map_or(ControlFlow::Wait, ControlFlow::WaitUntil))
    }

    /// Draws a frame and shows it. `meanwhile` comes between the two.
    fn draw(&mut self, meanwhile: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = Instant::now();
        self.is_stale = false;
        // A minimised window has no size.
        if self.size.min() > 0.0 && !self.is_occluded {
            self.player.aspect = self.size.x / self.size.y;
            let status = Status {
                player: &self.player,
                devices: &self.passes.devices,
                paused: self.options.paused,
                costs: self.costs,
            };
            let wants_another = self.panel.lay_out(self.window, &status);
            self.is_stale = wants_another && (self.options.paused || self.costs.simulation > SLOW);
            let mut frame = self.window.display.draw();
            // glium panics if a frame is dropped unfinished, so errors are held until `finish`.
            let drawn = match &mut self.player.view {
                Some(view) => view.draw(&mut frame, &self.player.camera, Output::default()),
                None => {
                    glium::Surface::clear_color(&mut frame, 0.0, 0.0, 0.0, 1.0);
                    Ok(())
                }
            };
            self.panel.paint(self.window, &mut frame);
            self.passes.devices.gl.finish();
            smooth(&mut self.costs.drawing, start.elapsed().as_secs_f64());
            self.summary.drawing += start.elapsed().as_secs_f64();
            let drawn = drawn.and_then(|()| meanwhile(self));
            if !self.window.swap_waits {
                self.window.native.pre_present_notify();
                self.window.native.request_redraw();
                self.presented = Some(Instant::now());
            }
            frame.finish().map_err(|cause| failed("showing a frame", cause))?;
            drawn?;
        } else {
            meanwhile(self)?;
        }
        let seconds = std::mem::replace(&mut self.drawn, Instant::now()).elapsed().as_secs_f64();
        smooth(&mut self.costs.frame, seconds);
        self.summary.frame_times.extend(self.options.frames.map(|_| seconds));
        self.summary.seconds += seconds;
        self.summary.frames += 1;
        Ok(())
    }

    fn retitle(&mut self) {
        let (Player { scene, view, .. }, paused) = (&self.player, self.options.paused);
        self.titled = Instant::now();
        let title = format!(
            "Motes - {} - {} - {:.0} fps - {} - t = {}{}",
            scene.name(),
            count_with_noun(scene),
            if paused || self.costs.frame == 0.0 { 0.0 } else { 1.0 / self.costs.frame },
            self.passes.devices.mode(),
            brief(view.as_ref().map_or(0.0, SimulationView::time)),
            if paused { " - paused" } else { "" },
        );
        // Setting it wakes the event loop, which would then never rest.
        if title != self.title {
            self.window.native.set_title(&title);
            self.title = title;
        }
    }

    /// Shows an error in the window and on the terminal.
    fn report_error(&mut self, error: &Error) {
        self.player.has_blown_up |= error.kind() == ErrorKind::Diverged;
        (self.options.tell)("error", &error.to_string());
        (self.panel.error, self.is_stale) = (Some(error.to_string()), true);
    }
}

impl ApplicationHandler for Viewer<'_> {
    fn resumed(&mut self, _events: &ActiveEventLoop) {}

    fn window_event(&mut self, events: &ActiveEventLoop, _window: WindowId, event: WindowEvent) {
        let (is_taken, wants_drawing) = self.panel.handle_event(self.window, &event);
        if event == WindowEvent::RedrawRequested && self.presented.take().is_some() {
            self.is_stale |= std::mem::take(&mut self.is_occluded);
            return;
        }
        self.is_stale |= wants_drawing;
        match event {
            WindowEvent::Resized(size) => {
                self.size = Vector2::new(size.width.into(), size.height.into());
                if self.size.min() > 0.0 {
                    self.window.display.resize(size.into());
                }
                self.is_stale = true;
            }
            WindowEvent::Occluded(is_occluded) => {
                (self.is_occluded, self.is_stale) = (is_occluded, true)
            }
            WindowEvent::RedrawRequested => self.is_stale = true,
            _ => self
                .input
                .interpret(&event, is_taken)
                .into_iter()
                .for_each(|action| self.act(action, events)),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if !events.exiting() && !self.is_finished() {
            self.outcome = self.tick().map(|flow| events.set_control_flow(flow));
        }
        for action in self.panel.take_actions() {
            self.act(action, events);
            events.set_control_flow(ControlFlow::Poll);
        }
        if self.is_finished() || self.outcome.is_err() {
            events.exit();
        }
    }
}
