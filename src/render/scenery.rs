//! What surrounds the particles: the backdrop, the floor, outlines and solids.

use std::rc::Rc;

use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use glium::uniforms::UniformValue;
use glium::{Surface, VertexBuffer, implement_vertex};

use super::blending::{BlendMode, DepthMode, parameters};
use super::context::{DrawContext, line_uniforms};
use super::quality::{Output, Quality};
use crate::Result;
use crate::geometry::{Cuboid, Float4, Solid, Vec3, float4};
use crate::graphics::{Point, Tint, failed};
use crate::scene::ResolvedView;
use crate::solver::Backdrop;

#[derive(Clone, Copy)]
struct Corner {
    position: [f32; 3],
    normal: [f32; 3],
}
implement_vertex!(Corner, position, normal);

pub struct Scenery {
    solids: VertexBuffer<Corner>,
    moving_solids: Option<VertexBuffer<Corner>>,
    /// Of the scene and its solids, as drawn.
    pub bounds: Cuboid,
    ends: VertexBuffer<Point>,
    tints: VertexBuffer<Tint>,
    ground: Float4,
}

/// The floor's grid, in short pieces with their opacities, which fade away from `middle`.
fn grid(resolved_view: &ResolvedView, middle: Vec3) -> impl Iterator<Item = (Vec3, f64)> {
    const REACH: f64 = 1.9;
    // The lines fall on round numbers of the scene's unit.
    let frame = resolved_view.coloring.frame;
    let wanted = frame.length / 7.0;
    let decade = 10f64.powf(wanted.log10().floor());
    let spacing =
        decade * [5.0, 2.0, 1.0].into_iter().find(|k| k * decade <= wanted).unwrap_or(1.0);
    let mut corner = frame.enter(frame.leave(middle).map(|x| (x / spacing).round() * spacing));
    corner.z = middle.z;
    let (step, lines) = (spacing / frame.length, (REACH * frame.length / spacing) as i32);
    let crossings = (-lines..=lines).flat_map(move |i| (-lines..=lines).map(move |j| (i, j)));
    let pieces = crossings.flat_map(|(i, j)| [[(i, j), (i + 1, j)], [(i, j), (i, j + 1)]]);
    let end = move |(i, j): (i32, i32)| {
        let at = corner + Vec3::new(i.into(), j.into(), 0.0) * step;
        (at, 0.4 * (1.0 - (at - middle).norm() / REACH).max(0.0).powi(2))
    };
    pieces.map(move |piece| piece.map(end)).filter(|[a, b]| a.1 + b.1 > 0.0).flatten()
}

fn corners_of(solids: &[Solid], resolved_view: &ResolvedView) -> Vec<Corner> {
    let (look, frame) = (&resolved_view.look, resolved_view.coloring.frame);
    // A flat scene shows its solids' silhouettes, just behind its particles.
    let place = |p: Vec3| if look.flat { Vec3::new(p.x, look.radius, p.z) } else { p };
    let corners = solids.iter().flat_map(|solid| solid.surface().triangles).flat_map(|triangle| {
        let [a, b, c] = triangle.map(|corner| frame.enter(place(corner)));
        let normal = (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(Vec3::y());
        [a, b, c].map(|at| Corner { position: at.cast().into(), normal: normal.cast().into() })
    });
    corners.collect()
}

impl Scenery {
    pub fn new(gl: &Rc<Context>, resolved_view: &ResolvedView) -> Result<Self> {
        let (look, frame) = (&resolved_view.look, resolved_view.coloring.frame);
        let corners = corners_of(&look.solids, resolved_view);
        let bounds = look.solids.iter().filter_map(Solid::bounds).fold(look.bounds, Cuboid::union);
        let middle = look.floor.map(|z| frame.enter(look.bounds.centre().xy().push(z)));
        let edges =
            look.outlines.iter().flat_map(|outline| resolved_view.enter(outline).edges().flatten());
        let lines = middle
            .into_iter()
            .flat_map(|middle| grid(resolved_view, middle))
            .chain(edges.map(|end| (end, 0.55)));
        let [r, g, b] =
            if resolved_view.backdrop == Backdrop::Night { [70, 82, 110] } else { [200, 215, 235] };
        let (ends, tints): (Vec<_>, Vec<_>) = lines
            .map(|(at, opacity)| {
                let color = [r, g, b, (255.0 * opacity) as u8];
                (Point { point: float4(at, 1.0) }, Tint { color, heading: [0; 4] })
            })
            .unzip();
        let fail = |cause| failed("allocating the scenery", cause);
        Ok(Self {
            solids: VertexBuffer::new(gl, &corners).map_err(fail)?,
            moving_solids: None,
            bounds: resolved_view.enter(&bounds),
            ends: VertexBuffer::new(gl, &ends).map_err(fail)?,
            tints: VertexBuffer::new(gl, &tints).map_err(fail)?,
            ground: middle.map_or([0.0; 4], |middle| float4(middle, 1.0)),
        })
    }

    pub fn place_moving(&mut self, context: &DrawContext, solids: &[Solid]) -> Result<()> {
        let corners = corners_of(solids, context.resolved_view);
        let buffer = (!corners.is_empty()).then(|| VertexBuffer::new(context.gl(), &corners));
        self.moving_solids =
            buffer.transpose().map_err(|cause| failed("moving the scenery", cause))?;
        Ok(())
    }

    pub fn has_solids(&self) -> bool {
        self.solids.len() > 0 || self.moving_solids.is_some()
    }

    /// The floor's middle, and then 1 if there is one.
    pub fn ground(&self) -> UniformValue<'static> {
        UniformValue::Vec4(self.ground)
    }

    /// Starts the picture.
    pub fn draw_backdrop(
        &self,
        context: &DrawContext,
        target: &mut impl Surface,
        quality: Quality,
        output: Output,
    ) -> Result<()> {
        if output.is_transparent {
            target.clear_color_and_depth((0.0, 0.0, 0.0, 0.0), 1.0);
            return Ok(());
        }
        let [r, g, b] = context.haze();
        target.clear_color_and_depth((r, g, b, 1.0), 1.0);
        if quality == Quality::Fast
            || context.resolved_view.backdrop == Backdrop::Night && self.ground[3] == 0.0
        {
            return Ok(());
        }
        context.draw_full_screen(
            target,
            "backdrop",
            &[("ground", self.ground())],
            BlendMode::Replace,
        )
    }

    pub fn draw_solids(&self, context: &DrawContext, target: &mut impl Surface) -> Result<()> {
        let opaque = parameters(BlendMode::Replace, DepthMode::TestAndWrite);
        [&self.solids].into_iter().chain(&self.moving_solids).try_for_each(|corners| {
            let triangles = (corners, NoIndices(PrimitiveType::TrianglesList));
            context.draw(target, ["solids", "solids", ""], triangles, &[], &opaque)
        })
    }

    pub fn draw_outlines(&self, context: &DrawContext, target: &mut impl Surface) -> Result<()> {
        let lines = ((&self.ends, &self.tints), NoIndices(PrimitiveType::LinesList));
        let uniforms = line_uniforms(context, [0; 3], 1.0, 1.0);
        context.draw(
            target,
            ["lines", "lines", ""],
            lines,
            &uniforms,
            &parameters(BlendMode::Over, DepthMode::Test),
        )
    }
}
