//! Drawing points by adding their light to pixels in an OpenCL kernel, `cl/lib/splat.cl`. For tens of
//! millions of points this is faster than OpenGL's sprites.

use std::f64::consts::PI;

use glium::Surface;

use super::blending::BlendMode;
use super::context::{DrawContext, GLOW, float};
use super::textures::nearest;
use crate::Result;
use crate::compute::{Buffer, Compute, Program, Value, Work, kernel_structs};
use crate::geometry::Float4;
use crate::graphics::{Devices, Pixels, PointSet, with_acquired};

kernel_structs! {
    struct Projection in "lib/splat.cl" {
        rows: [Float4; 3],
        size: [u32; 2],
        units: f32,
        distance: f32,
    }
}

pub struct Splatter {
    /// One or more copies of the picture, which are added up at the end.
    sums: Buffer<[u32; 4]>,
    pixels: Pixels,
    /// A queue of its own, so that the camera need not wait for a slow step.
    on: Compute,
}

impl Splatter {
    pub fn new(devices: &Devices, (width, height): (u32, u32), points: usize) -> Result<Self> {
        let (on, area) = (devices.compute.second_queue()?, width as usize * height as usize);
        // A copy is worth its memory only where many points share each pixel.
        let copies = (points / area / 8).clamp(1, 8);
        let sums = on.allocate(|layout| layout.scratch("sums", copies * area))?;
        Ok(Self { sums, pixels: Pixels::new(devices, [width, height])?, on })
    }

    pub fn draw(
        &self,
        context: &DrawContext,
        target: &mut impl Surface,
        set: &PointSet,
    ) -> Result<()> {
        let (Self { sums, pixels, on }, (width, height)) = (self, context.size);
        let matrix = context.camera.projection(context.aspect()) * context.camera.view();
        let to_pixels = |row, side| (matrix.row(row) + matrix.row(3)) * f64::from(side) / 2.0;
        let rows = [to_pixels(0, width), to_pixels(1, height), matrix.row(3).into()];
        // Few enough that all the points in one pixel would not overflow it.
        let units = (f64::from(u32::MAX) / set.points.len() as f64 / 1.5).min(1024.0);
        let projection = Value(Projection {
            rows: rows.map(|row| row.transpose().cast().into()),
            size: [width, height],
            units: units as f32,
            distance: context.camera.distance() as f32,
        });
        let (program, count) = (&Program::new("lib/splat.cl"), set.points.len());
        let area = width as usize * height as usize;
        let copies = Value((sums.len() / area) as u32);
        let per_group = on.tuning.group.max(256) * 4;
        on.launch(
            program,
            "splat_add",
            Work::Groups(count.div_ceil(per_group)),
            &[
                &set.points,
                &set.marks,
                &Value(count as u32),
                &Value(per_group as u32),
                &projection,
                sums,
                &copies,
            ],
        )?;
        with_acquired(context.gl(), on, pixels.buffer.shared().as_slice(), || {
            on.launch(
                program,
                "splat_finish",
                Work::Items(area),
                &[sums, &Value(area as u32), &copies, &pixels.buffer.device],
            )
        })?;
        on.finish()?;
        pixels.deliver(on)?;
        // As much light as a glowing sprite gives, whose mean is a third of its peak.
        let glow = GLOW * PI * context.radius_pixels().powi(2) / 3.0 / units;
        context.draw_full_screen(
            target,
            "splat",
            &[("source", nearest(&pixels.texture)), ("glow", float(glow))],
            BlendMode::Add,
        )
    }
}
