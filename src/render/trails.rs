//! Trails. A ring buffer keeps the points of past frames, and lines join each particle's successive points.

use std::rc::Rc;

use bytemuck::Zeroable;
use glium::backend::Context;
use glium::index::PrimitiveType;
use glium::{IndexBuffer, Surface, VertexBuffer};

use super::blending::{BlendMode, DepthMode, parameters};
use super::context::{DrawContext, line_uniforms};
use super::quality::Quality;
use crate::Result;
use crate::graphics::{Point, PointSet, Tint, failed};
use crate::scene::ResolvedView;

/// Fewer pictures than this make no curve, so fewer particles get a trail instead.
const FEWEST_PICTURES: usize = 5;

pub struct Trails {
    points: VertexBuffer<Point>,
    tints: VertexBuffer<Tint>,
    joins: IndexBuffer<u32>,
    /// How many particles, from the first on, have a trail.
    tracers: usize,
    pictures: usize,
    /// Steps from one picture to the next.
    stride: f64,
    newest: usize,
    epoch: Option<u64>,
}

impl Trails {
    pub fn new(gl: &Rc<Context>, resolved_view: &ResolvedView, quality: Quality) -> Result<Self> {
        let budget = if quality == Quality::Full { 1_000_000 } else { 12_000 };
        let steps = resolved_view.trail as usize;
        let tracers = resolved_view.look.points.clamp(1, budget / FEWEST_PICTURES);
        let stride = steps.div_ceil(budget / tracers - 1);
        let pictures = steps.div_ceil(stride).max(2) + 1;
        let all = (tracers * pictures) as u32;
        let joins: Vec<_> = (0..all).flat_map(|k| [k, (k + tracers as u32) % all]).collect();
        let action = "allocating trails";
        Ok(Self {
            points: VertexBuffer::new(gl, &vec![Point::zeroed(); all as usize])
                .map_err(|cause| failed(action, cause))?,
            tints: VertexBuffer::new(gl, &vec![Tint::zeroed(); all as usize])
                .map_err(|cause| failed(action, cause))?,
            joins: IndexBuffer::new(gl, PrimitiveType::LinesList, &joins)
                .map_err(|cause| failed(action, cause))?,
            tracers,
            pictures,
            stride: stride as f64,
            newest: 0,
            epoch: None,
        })
    }

    /// Makes `set`, which came after this many steps, the newest picture.
    pub fn record(&mut self, set: &PointSet, steps: f64) -> Result<()> {
        let Some((points, tints)) = &set.vertices else { return Ok(()) };
        let epoch = Some((steps / self.stride).ceil() as u64);
        if std::mem::replace(&mut self.epoch, epoch) != epoch {
            self.newest = (self.newest + 1) % self.pictures;
        }
        let (from, to) =
            (0..self.tracers, self.newest * self.tracers..(self.newest + 1) * self.tracers);
        let copied = || {
            points.gl.slice(from.clone())?.copy_to(self.points.slice(to.clone())?).ok()?;
            tints.gl.slice(from)?.copy_to(self.tints.slice(to)?).ok()
        };
        copied().ok_or_else(|| failed("recording trails", "it cannot copy between buffers"))
    }

    pub fn draw(&self, context: &DrawContext, target: &mut impl Surface) -> Result<()> {
        // Many trails overlap, so each is fainter.
        let glow = context.resolved_view.view.exposure.sqrt()
            * (40.0 / (self.tracers as f64).sqrt()).min(1.0);
        let ring = [self.tracers, self.pictures, self.newest].map(|n| n as i32);
        context.draw(
            target,
            ["lines", "lines", ""],
            ((&self.points, &self.tints), &self.joins),
            &line_uniforms(context, ring, glow, 0.0),
            &parameters(BlendMode::Add, DepthMode::Test),
        )
    }
}
