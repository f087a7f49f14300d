//! The scene in the window: opening it, changing it and stepping it.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use nalgebra::Vector2;

use super::origin::Origin;
use super::pace::{Pacer, Timing};
use super::watch::Watch;
use crate::geometry::Vec3;
use crate::render::{Passes, Quality, SimulationView};
use crate::scene::Camera;
use crate::simulation::Checkpoint;
use crate::solver::Look;
use crate::{Overrides, Result, Scene, Simulation};

pub struct Player {
    /// Empty only if a scene failed to start after the last one had made room for it.
    pub view: Option<SimulationView>,
    pub origin: Origin,
    /// The scene from which the simulation last started. A restart applies `edits` to it.
    start: Scene,
    edits: Overrides,
    /// The checkpoint that `start` came from, until an edit needs a restart.
    checkpoint: Option<PathBuf>,
    /// `start` as it has been changed since.
    pub scene: Scene,
    pub camera: Camera,
    pub is_camera_moved: bool,
    pub aspect: f64,
    pub quality: Quality,
    pub pacer: Pacer,
    has_fixed_substeps: bool,
    pub watch: Watch,
    /// The scene's file as it was last loaded.
    text: String,
    /// Whether the simulation has blown up. Any change then restarts it.
    pub has_blown_up: bool,
    /// How many times a simulation has been started.
    pub starts: u64,
    /// What loading had to say, for the window and the terminal.
    pub notes: Vec<String>,
    /// The warnings that have not been shown yet.
    pub warnings: Vec<String>,
    passes: Rc<Passes>,
}

fn camera_keys(scene: &Scene) -> impl PartialEq + use<> {
    let view = &scene.document().view;
    (view.target, view.zoom, view.azimuth, view.elevation)
}

impl Player {
    /// `scene` is what `origin` loads.
    pub fn new(
        passes: &Rc<Passes>,
        origin: Origin,
        scene: Scene,
        quality: Quality,
        aspect: f64,
    ) -> Result<Self> {
        let mut player = Self {
            view: None,
            origin: origin.clone(),
            start: scene.clone(),
            edits: Overrides::default(),
            checkpoint: None,
            camera: Camera::framing(&scene.resolved_view()?, aspect),
            is_camera_moved: false,
            aspect,
            quality,
            pacer: Pacer::new(Timing::of(&scene, false, quality)),
            has_fixed_substeps: false,
            watch: Watch::default(),
            text: String::new(),
            has_blown_up: false,
            starts: 0,
            notes: Vec::new(),
            warnings: Vec::new(),
            passes: passes.clone(),
            scene: scene.clone(),
        };
        player.adopt(origin, scene, true).map(|()| player)
    }

    /// Opens another scene. If that fails, the old one runs on.
    pub fn open(&mut self, origin: Origin) -> Result<()> {
        let scene = origin.load()?;
        self.adopt(origin, scene, true)
    }

    fn adopt(&mut self, origin: Origin, scene: Scene, is_another: bool) -> Result<()> {
        let mut notes = Vec::new();
        let scene =
            origin.limit_count_on_cpu(scene, &self.passes.devices.compute.device, &mut notes);
        let is_reframed = is_another || camera_keys(&scene) != camera_keys(&self.start);
        self.begin_with(scene, origin.checkpoint(), origin.overrides.given_count())?;
        if is_reframed {
            self.reset_camera();
        }
        self.has_fixed_substeps = self.start.is_overridden("time.substeps");
        if is_another {
            self.watch = Watch::new(&origin, &self.start);
        }
        (self.text, self.origin) = (self.start.text().into(), origin);
        self.notes.extend(notes);
        self.retime();
        Ok(())
    }

    fn begin(&mut self, scene: Scene, checkpoint: Option<PathBuf>) -> Result<()> {
        self.begin_with(scene, checkpoint, self.origin.overrides.given_count())
    }

    /// `count` is the size of a sample, for the checkpoint of a divided run.
    fn begin_with(
        &mut self,
        scene: Scene,
        checkpoint: Option<PathBuf>,
        count: Option<usize>,
    ) -> Result<()> {
        let on = &self.passes.devices.compute;
        // Two simulations must never hold the device's memory at once, so find what faults can be
        // found before the old one goes.
        let fit = SimulationView::check_fits(&self.passes, &scene);
        let saved = checkpoint.as_deref().map(Checkpoint::open).transpose()?;
        if !saved.as_ref().is_some_and(Checkpoint::is_divided) {
            fit.clone()?;
        }
        self.view = None;
        let simulation = match saved {
            Some(saved) => saved.restore_for_viewing(&scene, on.clone(), count, fit)?,
            None => Simulation::on(&scene, on.clone())?,
        };
        self.scene = simulation.scene().clone();
        self.notes = scene.assumptions().chain(simulation.notes()).map(String::from).collect();
        self.warnings = self.scene.warnings().to_vec();
        self.view = Some(SimulationView::new(&self.passes, simulation, self.quality)?);
        (self.start, self.edits, self.checkpoint) = (scene, Overrides::default(), checkpoint);
        (self.starts, self.has_blown_up) = (self.starts + 1, false);
        self.retime();
        Ok(())
    }

    fn reset_camera(&mut self) {
        if let Some(view) = &self.view {
            (self.camera, self.is_camera_moved) =
                (Camera::framing(view.resolved_view(), self.aspect), false);
        }
    }

    /// Keeps a scene with no known bounds in view, until the user takes the camera.
    pub fn follow(&mut self) -> Result<bool> {
        let is_refitted = self
            .view
            .as_mut()
            .filter(|_| !self.is_camera_moved)
            .map_or(Ok(false), SimulationView::refit)?;
        if is_refitted {
            self.reset_camera();
        }
        Ok(is_refitted)
    }

    /// For a scene that draws on the screen: resizes its image with the window and, while paused, repaints it
    /// when the camera moves. Returns whether it painted.
    pub fn update_screen(&mut self, size: [u32; 2], is_paused: bool) -> Result<bool> {
        let Some(view) = self
            .view
            .as_mut()
            .filter(|_| self.scene.family().screen().is_some() && !self.has_blown_up)
        else {
            return Ok(false);
        };
        let is_resized = view.fit_screen(size)?;
        let seen = self.camera.viewer_input(view.resolved_view(), Vector2::zeros(), false);
        if !is_paused || seen == view.simulation.viewer_input() {
            return Ok(is_resized);
        }
        view.simulation.set_viewer_input(seen);
        view.repaint(false).map(|()| true)
    }

    fn retime(&mut self) {
        self.pacer = Pacer::new(Timing::of(&self.scene, self.has_fixed_substeps, self.quality));
    }

    pub fn restart(&mut self) -> Result<()> {
        match (&self.checkpoint, self.edits.is_empty()) {
            (_, true) => self.begin(self.start.clone(), self.checkpoint.clone()),
            (Some(path), _) => {
                self.begin(self.start.with_live_changes(&self.edits)?, Some(path.clone()))
            }
            (None, _) => self.begin(self.start.edited(&self.edits)?, None),
        }
    }

    pub fn recount(&mut self, count: usize) -> Result<()> {
        self.begin(self.start.edited(&self.edits.clone().count(count))?, None)?;
        self.origin.overrides = self.origin.overrides.clone().count(count);
        Ok(())
    }

    /// Changes keys: at once if `is_live` and the state allows it, and otherwise by restarting. A
    /// restart also makes the automatic choices again, which may be what the change needs.
    pub fn change(&mut self, changes: &Overrides, is_live: bool) -> Result<()> {
        let edits = self.edits.clone().then(changes);
        self.has_fixed_substeps |= changes.keys().any(|key| key == "time.substeps");
        let is_view = changes.changes_only_the_view();
        if let Some(view) = self.view.as_mut().filter(|_| is_live && !self.has_blown_up)
            && !changes.keys().any(|key| view.simulation.solver().needs_restart_to_change(key))
            && let Ok(scene) = self.scene.with_live_changes(changes)
            && (is_view || view.simulation.continue_under(&scene)?)
        {
            let resolved_view = scene.document().view.resolve(view.resolved_view().look.clone())?;
            if !is_view {
                self.warnings = view.simulation.scene().warnings().to_vec();
            }
            (self.scene, self.edits) = (scene, edits);
            let shown = if is_view {
                view.set_view(resolved_view, self.quality)
            } else {
                view.repaint(false)
            };
            self.retime();
            return shown;
        }
        self.begin(self.start.edited(&edits)?, None)
    }

    /// Takes in files that have been saved. A custom scene's kernels and data keep the state, and
    /// anything else starts afresh.
    pub fn reload(&mut self) -> Result<()> {
        let loaded = self.origin.load()?;
        self.watch.extend(&self.origin, &loaded);
        if loaded.family().kernel_files().is_empty() || loaded.text() != self.text {
            return self.adopt(self.origin.clone(), loaded, false);
        }
        let start = self.start.edited(&Overrides::default())?;
        let scene = start.edited(&self.edits)?;
        if let Some(view) = self.view.as_mut().filter(|_| !self.has_blown_up)
            && view.simulation.continue_under(&scene)?
        {
            (self.start, self.scene) = (start, scene);
            self.warnings = view.simulation.scene().warnings().to_vec();
            // An edited mesh is a solid of another shape.
            let solids = self.scene.family().look().solids;
            let look = Look { solids, ..view.resolved_view().look.clone() };
            return view.set_view(self.scene.document().view.resolve(look)?, self.quality);
        }
        self.begin(scene, None)
    }

    pub fn set_quality(&mut self, quality: Quality) -> Result<()> {
        self.quality = quality;
        self.view
            .iter_mut()
            .try_for_each(|view| view.set_view(view.resolved_view().clone(), quality))
    }

    /// Colours by the next quantity, with its own palette and range.
    pub fn recolor(&mut self) -> Result<()> {
        let Some(resolved_view) = self.view.as_ref().map(SimulationView::resolved_view) else {
            return Ok(());
        };
        let quantities = &resolved_view.look.quantities;
        let next = &quantities[(resolved_view.coloring.quantity + 1) % quantities.len()].name;
        self.change(&coloring_by(next), true)
    }

    /// Points the camera at where the particles now are.
    pub fn frame_particles(&mut self) -> Result<()> {
        if let Some(bounds) = self
            .view
            .as_ref()
            .map(SimulationView::extent)
            .transpose()?
            .and_then(|extent| extent.bounds)
        {
            self.is_camera_moved = true;
            let margin = 0.1 * bounds.size().norm().max(0.01);
            self.camera.take_in(&bounds.grown(Vec3::repeat(margin / 2.0)), self.aspect);
        }
        Ok(())
    }

    /// The scene as it has been changed, with the camera where it is.
    pub fn to_toml(&self) -> Result<String> {
        let keys =
            self.view.iter().flat_map(|view| self.camera.keys(view.resolved_view(), self.aspect));
        let edits = keys.fold(self.edits.clone(), |all, (key, value)| all.set(key, value));
        self.start.edited(&edits)?.as_written()
    }

    /// Submits the next step, after `first`.
    pub fn step(
        &mut self,
        now: Instant,
        first: impl FnOnce(&mut Simulation) -> Result<()>,
    ) -> Result<()> {
        let count = self.pacer.begin(now);
        let Some(view) = &mut self.view else { return Ok(()) };
        let step = |simulation: &mut Simulation| {
            first(simulation).and_then(|()| simulation.submit_intervals(count))
        };
        if self.pacer.may_be_slow { view.submit_slow(step) } else { view.submit(step) }
    }
}

/// The changes that colour by this quantity.
pub fn coloring_by(name: &str) -> Overrides {
    Overrides::default()
        .set("view.color", toml::Value::from(name))
        .unset("view.range")
        .unset("view.palette")
}
