//! The buffers that a simulation paints and the renderer draws.

use std::ops::Range;

use glium::implement_vertex;
use glium::index::{IndexType, IndicesSource, PrimitiveType};
use glium::vertex::{Vertex, VerticesSource};

use super::{Devices, InteropBuffer, Pixels, Voxels, with_acquired};
use crate::Result;
use crate::compute::Buffer;
use crate::geometry::Float4;
use crate::solver::{Canvas, Coloring, Look, Mark, PaintBuffers};

/// Device memory for each particle, in two sets of buffers.
pub const BYTES_PER_POINT: u64 = 2 * (size_of::<Point>() + size_of::<Tint>()) as u64;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Point {
    pub point: Float4,
}
implement_vertex!(Point, point);

/// A `Mark` as shaders take it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Tint {
    pub color: [u8; 4],
    pub heading: [u8; 4],
}
implement_vertex!(Tint, color normalize(true), heading normalize(true));

/// One picture's worth of points, and whatever else the scene paints.
pub struct PointSet {
    pub points: Buffer<Float4>,
    pub marks: Buffer<Mark>,
    /// The same two, unless the points are splatted and so never leave OpenCL.
    pub vertices: Option<(InteropBuffer<Point>, InteropBuffer<Tint>)>,
    pub image: Option<Pixels>,
    pub volume: Option<Voxels>,
    lines: Option<InteropBuffer<u32>>,
    triangles: Option<InteropBuffer<u32>>,
}

fn indices(corners: &InteropBuffer<u32>, primitives: PrimitiveType) -> IndicesSource<'_> {
    IndicesSource::IndexBuffer {
        buffer: corners.gl.as_slice_any(),
        data_type: IndexType::U32,
        primitives,
    }
}

fn source<T: Vertex + bytemuck::Pod>(interop_buffer: &InteropBuffer<T>) -> VerticesSource<'_> {
    VerticesSource::VertexBuffer(interop_buffer.gl.as_slice_any(), T::build_bindings(), false)
}

impl PointSet {
    pub fn new(devices: &Devices, look: &Look, has_vertices: bool) -> Result<Self> {
        let count = look.points;
        let vertices: Option<(InteropBuffer<Point>, InteropBuffer<Tint>)> = if has_vertices {
            Some((devices.interop_buffer(count)?, devices.interop_buffer(count)?))
        } else {
            None
        };
        let (points, marks) = match &vertices {
            Some((points, tints)) => (points.device.cast(), tints.device.cast()),
            None => devices
                .compute
                .allocate(|l| (l.scratch("points", count), l.scratch("marks", count)))?,
        };
        let image = look.image.map(|image| Pixels::new(devices, image.pixels)).transpose()?;
        let volume = look.volume.map(|volume| Voxels::new(devices, volume.cells)).transpose()?;
        let corners = |count: usize| (count > 0).then(|| devices.interop_buffer(count)).transpose();
        let (lines, triangles) = (corners(2 * look.lines)?, corners(3 * look.triangles)?);
        Ok(Self { points, marks, vertices, image, volume, lines, triangles })
    }

    pub fn lines(&self) -> Option<IndicesSource<'_>> {
        self.lines.as_ref().map(|ends| indices(ends, PrimitiveType::LinesList))
    }

    pub fn triangles(&self) -> Option<IndicesSource<'_>> {
        self.triangles.as_ref().map(|corners| indices(corners, PrimitiveType::TrianglesList))
    }

    /// Some of the points.
    pub fn part(&self, range: Range<usize>) -> Option<(VerticesSource<'_>, VerticesSource<'_>)> {
        let (points, tints) = self.vertices.as_ref()?;
        let (points, tints) = (points.gl.slice(range.clone())?, tints.gl.slice(range)?);
        Some((
            VerticesSource::VertexBuffer(points.as_slice_any(), Point::build_bindings(), false),
            VerticesSource::VertexBuffer(tints.as_slice_any(), Tint::build_bindings(), false),
        ))
    }

    pub fn sources(&self) -> Option<(VerticesSource<'_>, VerticesSource<'_>)> {
        self.vertices.as_ref().map(|(points, tints)| (source(points), source(tints)))
    }

    /// Acquires the buffers, submits `work` and releases them, all without waiting for OpenCL.
    pub fn fill(
        &self,
        devices: &Devices,
        paint_buffers: &PaintBuffers,
        coloring: Coloring,
        work: impl FnOnce(&Canvas) -> Result<()>,
    ) -> Result<()> {
        let vertices =
            self.vertices.iter().flat_map(|(points, tints)| [points.shared(), tints.shared()]);
        let shared: Vec<_> = vertices
            .chain(self.image.iter().map(|image| image.buffer.shared()))
            .chain(self.volume.iter().map(|volume| volume.buffer.shared()))
            .chain(self.lines.iter().chain(&self.triangles).map(InteropBuffer::shared))
            .flatten()
            .collect();
        let image = self.image.as_ref().map(|image| image.buffer.device.cast());
        let volume = self.volume.as_ref().map(|volume| volume.buffer.device.cast());
        let canvas = Canvas {
            image: image.as_ref(),
            volume: volume.as_ref(),
            lines: self.lines.as_ref().map(|ends| &ends.device),
            triangles: self.triangles.as_ref().map(|corners| &corners.device),
            ..Canvas::new(&self.points, &self.marks, paint_buffers, coloring)
        };
        with_acquired(&devices.gl, &devices.compute, &shared, || work(&canvas))
    }

    /// Makes finished work visible to OpenGL.
    pub fn deliver(&self, devices: &Devices) -> Result<()> {
        if let Some((points, tints)) = &self.vertices {
            points.deliver(&devices.compute)?;
            tints.deliver(&devices.compute)?;
        }
        self.lines.iter().chain(&self.triangles).try_for_each(|it| it.deliver(&devices.compute))?;
        self.volume.iter().try_for_each(|volume| volume.deliver(&devices.compute))?;
        self.image.iter().try_for_each(|image| image.deliver(&devices.compute))
    }
}
