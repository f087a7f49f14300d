//! A simulation together with the buffers that show it.
//!
//! A caller submits a step, which returns at once, and then polls `finished_at` or calls `wait`. Until then
//! the step is *pending*, and the last finished one can still be drawn.

use std::ops::DerefMut;
use std::rc::Rc;
use std::time::Instant;

use glium::Surface;
use glium::texture::UncompressedFloatFormat;

use super::context::DrawContext;
use super::renderer::{DrawList, Renderer};
use super::scenery::Scenery;
use super::textures::{read_pixels, texture};
use super::trails::Trails;
use super::{Output, Passes, Quality};
use crate::compute::Marker;
use crate::formats::picture::Pixels;
use crate::geometry::{Cuboid, Solid, Vec3};
use crate::graphics::{BYTES_PER_POINT, PointSet, failed};
use crate::particles::units::TIME;
use crate::scene::{Camera, ResolvedView};
use crate::simulation::SolverPlan;
use crate::solver::{Extent, Look, PaintBuffers, Style};
use crate::text::brief;
use crate::{Result, Scene, Simulation};

/// The part of the way to the measured range that one picture moves the colour range.
const EASING: f64 = 0.1;

/// It owns its simulation, or borrows it for one picture.
pub struct SimulationView<S = Box<Simulation>> {
    /// One or two sets of buffers. The first is drawn, and the last is filled. OpenCL and OpenGL cannot use a
    /// buffer at once, so with shared buffers one set is drawn while a step fills the other.
    sets: Vec<PointSet>,
    paint_buffers: PaintBuffers,
    renderer: Option<Renderer>,
    scenery: Scenery,
    trails: Option<Trails>,
    pending: Option<Marker>,
    /// Whether what is pending is a step whose painting has yet to be submitted.
    is_unpainted: bool,
    /// The colour range for the next painting. `resolved_view` has that of the one to draw.
    next_range: [f64; 2],
    /// The simulated time of the set to draw.
    time: f64,
    moving_solids: Vec<Solid>,
    pub simulation: S,
    resolved_view: ResolvedView,
    quality: Quality,
    passes: Rc<Passes>,
}

impl SimulationView {
    /// Checks that a scene can run and be drawn on this device, before it takes any of the device's memory.
    pub fn check_fits(passes: &Passes, scene: &Scene) -> Result<()> {
        let on = &passes.devices.compute;
        scene
            .family()
            .look()
            .image
            .iter()
            .try_for_each(|image| passes.devices.require_size(image.pixels))?;
        SolverPlan::checked(&scene.fitted(on.tuning)?, on, BYTES_PER_POINT).map(drop)
    }

    /// Paints the simulation as it stands.
    pub fn new(passes: &Rc<Passes>, simulation: Simulation, quality: Quality) -> Result<Self> {
        let resolved_view = simulation.scene().resolved_view()?;
        Self::showing(passes, Box::new(simulation), resolved_view, quality)
    }
}

impl<S: DerefMut<Target = Simulation>> SimulationView<S> {
    /// The same, in a view that need not be the scene's own.
    pub fn showing(
        passes: &Rc<Passes>,
        simulation: S,
        resolved_view: ResolvedView,
        quality: Quality,
    ) -> Result<Self> {
        let mut view = Self {
            sets: Vec::new(),
            paint_buffers: passes.devices.compute.allocate(PaintBuffers::declare)?,
            renderer: None,
            scenery: Scenery::new(&passes.devices.gl, &resolved_view)?,
            trails: None,
            pending: None,
            is_unpainted: false,
            next_range: resolved_view.coloring.range,
            time: simulation.time(),
            moving_solids: Vec::new(),
            simulation,
            resolved_view: resolved_view.clone(),
            quality,
            passes: passes.clone(),
        };
        view.set_view(resolved_view, quality)?;
        view.refit().map(|_| view)
    }

    pub fn resolved_view(&self) -> &ResolvedView {
        &self.resolved_view
    }

    /// The simulated time of the picture.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The newest finished points.
    pub fn drawable(&self) -> &PointSet {
        &self.sets[0]
    }

    /// Shows the same simulation another way. Nothing may be pending.
    pub fn set_view(&mut self, resolved_view: ResolvedView, quality: Quality) -> Result<()> {
        let devices = &self.passes.devices;
        let shape = |s: &ResolvedView| {
            let Look { points, lines, triangles, image, volume, .. } = s.look;
            (
                s.style == Style::Splat,
                points,
                lines,
                triangles,
                image.map(|it| it.pixels),
                volume.map(|it| it.cells),
            )
        };
        if self.sets.is_empty() || shape(&resolved_view) != shape(&self.resolved_view) {
            let sets = |resolved_view: &ResolvedView| {
                let has_vertices = resolved_view.style != Style::Splat;
                let count = if has_vertices && devices.copying.is_some() { 1 } else { 2 };
                (0..count)
                    .map(|_| PointSet::new(devices, &resolved_view.look, has_vertices))
                    .collect::<Result<_>>()
            };
            // The old sets go first, to make room, and come back if there still is none.
            self.sets.clear();
            match sets(&resolved_view) {
                Ok(sets) => self.sets = sets,
                Err(error) => {
                    self.sets = sets(&self.resolved_view)?;
                    return self.repaint(false).and(Err(error));
                }
            }
        }
        let trail_layout = |s: &ResolvedView| (s.trail, s.look.points, s.coloring.frame);
        if self.trails.is_none()
            || (trail_layout(&resolved_view), quality)
                != (trail_layout(&self.resolved_view), self.quality)
        {
            self.trails = (resolved_view.trail > 0)
                .then(|| Trails::new(&devices.gl, &resolved_view, quality))
                .transpose()?;
        }
        self.scenery = Scenery::new(&devices.gl, &resolved_view)?;
        self.paint_buffers.prepare(&devices.compute, &resolved_view.palette.colors())?;
        (self.next_range, self.resolved_view, self.quality) =
            (resolved_view.coloring.range, resolved_view, quality);
        self.repaint(true)
    }

    /// Fits the scene's screen, if it has one, to a window of this size. Says whether anything
    /// changed. Nothing may be pending.
    pub fn fit_screen(&mut self, size: [u32; 2]) -> Result<bool> {
        let pixels = self.resolved_view.view.screen_for(size, self.quality == Quality::Fast);
        if self.simulation.scene().family().screen().is_none_or(|now| now == pixels) {
            return Ok(false);
        }
        self.simulation.resize_screen(pixels)?;
        let mut resolved_view = self.resolved_view.clone();
        resolved_view.look.image = self.simulation.scene().family().look().image;
        self.set_view(resolved_view, self.quality).map(|()| true)
    }

    /// If the scene's bounds are only a guess and the points lie far from them, replaces them with the
    /// points' own. Returns whether it did. No step may be pending.
    pub fn refit(&mut self) -> Result<bool> {
        let ResolvedView { look, view, coloring, .. } = &self.resolved_view;
        let Some(found) = if look.is_guessed { self.extent()?.bounds } else { None }
            .filter(|found| found.size().norm() > 1e-6)
        else {
            return Ok(false);
        };
        let (found, known) = (
            found.grown(Vec3::repeat(0.04 * found.size().norm())),
            self.resolved_view.enter(&look.bounds),
        );
        if (0.6..1.25).contains(&(found.size().norm() / known.size().norm()))
            && (found.centre() - known.centre()).norm() < 0.3
            && look.flat == (found.size().y < 0.08 * found.size().norm())
        {
            return Ok(false);
        }
        let bounds =
            Cuboid::new(coloring.frame.leave(found.low()), coloring.frame.leave(found.high()));
        let (flat, leap) =
            (found.size().y < 0.08 * found.size().norm(), bounds.size().norm() / 4.0);
        let radius = Look::glowing(bounds, look.points, Vec::new()).radius;
        let look = Look { bounds, radius, flat, leap, ..look.clone() };
        self.set_view(view.resolve(look)?, self.quality).map(|()| true)
    }

    /// Paints the simulation as it stands, and waits. If `is_afresh`, a colour range that follows the
    /// values jumps to them.
    pub fn repaint(&mut self, is_afresh: bool) -> Result<()> {
        if is_afresh && self.resolved_view.follows_range {
            self.repaint(false)?;
            self.follow_range(1.0)?;
        }
        self.submit(|_| Ok(()))?;
        self.wait()
    }

    /// Acquires a set, submits `step`, paints the result and releases the set, all without waiting.
    pub fn submit(&mut self, step: impl FnOnce(&mut Simulation) -> Result<()>) -> Result<()> {
        debug_assert!(!self.is_busy());
        let (devices, simulation) = (&self.passes.devices, &mut self.simulation);
        let mut coloring = self.resolved_view.coloring;
        coloring.range = self.next_range;
        self.sets[self.sets.len() - 1].fill(devices, &self.paint_buffers, coloring, |canvas| {
            step(simulation).and_then(|()| simulation.submit_painting(canvas))
        })?;
        self.pending = Some(devices.compute.mark()?);
        Ok(())
    }

    /// As `submit`, for a slow step. A driver may hold all later drawing behind a release that is
    /// queued, so this leaves the acquire, the painting and the release until the step is over.
    pub fn submit_slow(&mut self, step: impl FnOnce(&mut Simulation) -> Result<()>) -> Result<()> {
        debug_assert!(!self.is_busy());
        step(&mut self.simulation)?;
        (self.pending, self.is_unpainted) = (Some(self.passes.devices.compute.mark()?), true);
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// When the submitted picture was finished, if it has been and `wait` has yet to take it.
    pub fn finished_at(&self) -> Result<Option<Instant>> {
        self.pending
            .as_ref()
            .map_or(Ok(None), |marker| Ok(marker.is_reached()?.then(|| marker.reached_at())))
    }

    /// Waits until the submitted picture, if there is one, is drawable.
    pub fn wait(&mut self) -> Result<()> {
        if self.pending.take().is_none() {
            return Ok(());
        }
        if std::mem::take(&mut self.is_unpainted) {
            return self.repaint(false);
        }
        self.simulation.complete()?;
        self.moving_solids = self.simulation.solver().moving_solids(self.simulation.compute())?;
        self.sets.reverse();
        self.sets[0].deliver(&self.passes.devices)?;
        (self.time, self.resolved_view.coloring.range) = (self.simulation.time(), self.next_range);
        if let Some(trails) = &mut self.trails {
            let substeps = self.simulation.scene().time().substeps;
            trails.record(
                &self.sets[0],
                self.simulation.clock().intervals as f64 / f64::from(substeps),
            )?;
        }
        if self.resolved_view.follows_range { self.follow_range(EASING) } else { Ok(()) }
    }

    /// Where the drawable points lie. Nothing may be pending.
    pub fn extent(&self) -> Result<Extent> {
        self.paint_buffers.extent(&self.passes.devices.compute, self.resolved_view.coloring.range)
    }

    fn follow_range(&mut self, easing: f64) -> Result<()> {
        if let Some([low, high]) = self.extent()?.range
            && (high - low).abs() > 1e-5 * low.abs()
        {
            let [from, to] = self.resolved_view.coloring.range;
            self.next_range = [from + easing * (low - from), to + easing * (high - to)];
        }
        Ok(())
    }

    /// Covers the whole of `target`, which must not be empty.
    pub fn draw(
        &mut self,
        target: &mut impl Surface,
        camera: &Camera,
        output: Output,
    ) -> Result<()> {
        let family = self.simulation.scene().family();
        let camera = &camera
            .shifted(-family.displacement(self.time) / self.resolved_view.coloring.frame.length);
        let (size, set) = (
            target.get_dimensions(),
            self.sets
                .first()
                .ok_or_else(|| failed("drawing", "it has no memory for the points"))?,
        );
        let context =
            DrawContext { passes: &self.passes, resolved_view: &self.resolved_view, camera, size };
        let renderer = self.renderer.take().filter(|renderer| renderer.size() == size);
        let renderer = self.renderer.insert(renderer.map_or_else(|| Renderer::new(&context), Ok)?);
        self.scenery.place_moving(&context, &self.moving_solids)?;
        let system = family.physics().system;
        let stamp = format!(
            "t = {} {}",
            brief(self.time),
            system.map_or(String::new(), |system| system.unit(TIME))
        );
        let list = DrawList {
            set,
            scenery: &self.scenery,
            trails: self.trails.as_ref(),
            stamp: stamp.trim_end(),
            quality: self.quality,
            output,
        };
        renderer.draw(&context, &list, target)
    }

    /// Draws off the screen.
    pub fn render_to_pixels(
        &mut self,
        size: [u32; 2],
        camera: &Camera,
        output: Output,
    ) -> Result<Pixels> {
        self.passes.devices.require_size(size)?;
        let format = match output.is_linear {
            true => UncompressedFloatFormat::F32F32F32F32,
            false => UncompressedFloatFormat::U8U8U8U8,
        };
        let picture = texture(&self.passes.devices.gl, format, size.into())?;
        self.draw(&mut picture.as_surface(), camera, output)?;
        Ok(read_pixels(&picture, output))
    }
}

impl<S> Drop for SimulationView<S> {
    fn drop(&mut self) {
        // OpenGL must not delete a buffer that a kernel is still writing.
        let _ = self.passes.devices.compute.finish();
    }
}
