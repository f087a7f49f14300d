//! The vertex buffers that a simulation paints and the renderer draws.

use std::rc::Rc;

use glium::backend::Context;
use glium::{GlObject, VertexBuffer, implement_vertex};

use super::{Link, failed};
use crate::compute::{Buffer, Compute, Marker};
use crate::particles::Float4;
use crate::scene::Staging;
use crate::solver::{Canvas, Easel, Mark};
use crate::{Result, Simulation};

/// Device memory for each particle, in two sets of buffers.
pub const BYTES_PER_POINT: u64 = 2 * (size_of::<Point>() + size_of::<Color>()) as u64;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Point {
    point: Float4,
}
implement_vertex!(Point, point);

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Color {
    color: [u8; 4],
    heading: [u8; 4],
}
implement_vertex!(Color, color normalize(true), heading normalize(true));

/// One picture's worth of points, as OpenCL and as OpenGL know them.
pub struct PointSet {
    // First, since OpenCL's wrappers must go before the buffers that they wrap.
    device_points: Buffer<Float4>,
    device_colors: Buffer<Mark>,
    points: VertexBuffer<Point>,
    colors: VertexBuffer<Color>,
    is_shared: bool,
}

impl PointSet {
    /// If `is_shared`, `compute` must share with `gl`.
    pub(super) fn new(
        gl: &Rc<Context>,
        compute: &Compute,
        count: usize,
        is_shared: bool,
    ) -> Result<Self> {
        let action = "allocating vertex buffers";
        let points = VertexBuffer::empty(gl, count).map_err(|cause| failed(action, cause))?;
        let colors = VertexBuffer::empty(gl, count).map_err(|cause| failed(action, cause))?;
        let (device_points, device_colors) = if is_shared {
            gl.finish();
            // SAFETY: the buffers have these sizes and outlive the wrappers. glium replaces a
            // buffer's storage only when it writes, which `deliver` never asks of a shared one.
            unsafe {
                (
                    compute.wrap_gl_buffer(points.get_id(), count)?,
                    compute.wrap_gl_buffer(colors.get_id(), count)?,
                )
            }
        } else {
            compute.allocate(|layout| {
                (layout.scratch("points", count), layout.scratch("colors", count))
            })?
        };
        Ok(Self { device_points, device_colors, points, colors, is_shared })
    }

    pub fn vertices(&self) -> (&VertexBuffer<Point>, &VertexBuffer<Color>) {
        (&self.points, &self.colors)
    }

    /// Submits `work` with the buffers in OpenCL's hands.
    pub(super) fn fill(
        &self,
        gl: &Context,
        compute: &Compute,
        work: impl FnOnce(&Buffer<Float4>, &Buffer<Mark>) -> Result<()>,
    ) -> Result<()> {
        if !self.is_shared {
            return work(&self.device_points, &self.device_colors);
        }
        gl.finish();
        let acquired =
            compute.acquire(&[self.device_points.as_bytes(), self.device_colors.as_bytes()])?;
        work(&self.device_points, &self.device_colors)?;
        acquired.release()
    }

    /// Makes finished work visible to OpenGL. Shared buffers need nothing.
    fn deliver(&self, compute: &Compute) -> Result<()> {
        if !self.is_shared {
            self.points.write(bytemuck::cast_slice(&compute.read(&self.device_points)?));
            self.colors.write(bytemuck::cast_slice(&compute.read(&self.device_colors)?));
        }
        Ok(())
    }

    /// What OpenGL holds.
    pub fn read_back(&self) -> Result<(Vec<Float4>, Vec<Mark>)> {
        let action = "reading a vertex buffer";
        let points = self.points.read().map_err(|cause| failed(action, cause))?;
        let colors = self.colors.read().map_err(|cause| failed(action, cause))?;
        Ok((bytemuck::cast_slice(&points).into(), bytemuck::cast_slice(&colors).into()))
    }
}

/// Carries a simulation's particles to OpenGL, one step at a time: submit, then poll.
///
/// OpenGL cannot draw an acquired buffer, so sharing uses two sets. The one that was released last
/// is drawn while a slow step holds the other.
pub struct Points {
    /// The first is the one to draw, and the last the one to fill.
    sets: Vec<PointSet>,
    pending: Option<Marker>,
    easel: Easel,
    staging: Staging,
    link: Rc<Link>,
}

impl Points {
    /// Paints the simulation as it stands.
    pub fn new(link: &Rc<Link>, simulation: &mut Simulation, staging: &Staging) -> Result<Self> {
        let (count, is_shared) =
            (simulation.scene().family().look().points, link.copying.is_none());
        let sets = (0..=u8::from(is_shared))
            .map(|_| PointSet::new(&link.gl, &link.compute, count, is_shared));
        let mut points = Self {
            sets: sets.collect::<Result<_>>()?,
            pending: None,
            easel: link.compute.allocate(Easel::declare)?,
            staging: staging.clone(),
            link: link.clone(),
        };
        points.easel.prepare(&link.compute, &staging.palette)?;
        points.submit(simulation, false)?;
        points.wait(simulation)?;
        Ok(points)
    }

    /// The newest finished picture.
    pub fn drawable(&self) -> &PointSet {
        &self.sets[0]
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// Acquires a set, runs a step if `step`, paints the result and releases the set, all without
    /// waiting.
    pub fn submit(&mut self, simulation: &mut Simulation, step: bool) -> Result<()> {
        debug_assert!(!self.is_busy());
        let coloring = self.staging.coloring();
        let (compute, easel) = (&self.link.compute, &self.easel);
        self.sets[self.sets.len() - 1].fill(&self.link.gl, compute, |points, colors| {
            if step {
                simulation.submit_step()?;
            }
            simulation.submit_painting(&Canvas {
                points,
                marks: colors,
                image: None,
                easel,
                coloring,
            })
        })?;
        self.pending = Some(compute.mark()?);
        Ok(())
    }

    /// Whether a submitted picture has just become drawable.
    pub fn poll(&mut self, simulation: &mut Simulation) -> Result<bool> {
        let is_ready = self.pending.as_ref().map_or(Ok(false), Marker::is_reached)?;
        if is_ready {
            self.wait(simulation)?;
        }
        Ok(is_ready)
    }

    /// Waits until the submitted picture, if there is one, is drawable.
    pub fn wait(&mut self, simulation: &mut Simulation) -> Result<()> {
        if self.pending.take().is_some() {
            simulation.complete()?;
            self.sets.reverse();
            self.sets[0].deliver(&self.link.compute)?;
        }
        Ok(())
    }
}

impl Drop for Points {
    fn drop(&mut self) {
        // OpenGL must not delete a buffer that a kernel is still writing.
        let _ = self.link.compute.finish();
    }
}
