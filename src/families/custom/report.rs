//! What is read from a custom scene's buffers: the host for `cl/custom/report.cl`, and exports.

use super::coloring::ColorSource;
use super::plan::{COLOR_BUFFER, POSITION_BUFFER, VELOCITY_BUFFER};
use super::table::{Custom, Up};
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Program, Value, Work};
use crate::formats::Array;
use crate::geometry::{Frame, Vec3};
use crate::primitives::Reduce;
use crate::solver::{Canvas, Measures, Painter, SolverContext};

pub struct Report {
    sum: Reduce,
    fault: Buffer<u32>,
    program: Program,
}

impl Report {
    pub fn declare(custom: &Custom, context: &SolverContext, layout: &mut Layout) -> Self {
        Self {
            sum: Reduce::declare(layout, context.tuning, custom.items(), 1, 0),
            fault: context.fault.clone(),
            program: Program::new("custom/report.cl").with("Y_IS_UP", custom.up == Up::Y),
        }
    }

    pub fn paint(
        &self,
        on: &Compute,
        custom: &Custom,
        buffers: &[Buffer<u8>],
        canvas: &Canvas,
    ) -> Result<()> {
        let by = |kernel| Painter {
            program: &self.program,
            kernel,
            frame: Frame::about(Vec3::zeros()),
            unit: 1.0,
        };
        let color_source = custom.color_sources()[canvas.coloring.quantity];
        let (source, values) = match color_source {
            ColorSource::Buffer(index) if canvas.image.is_none() && canvas.volume.is_none() => {
                (2u32, index)
            }
            ColorSource::Speed => (1, 0),
            _ => (0, 0),
        };
        let sizes = custom.named(&custom.sizes);
        let (has_sizes, sizes) = (&Value(u32::from(sizes.is_some())), &buffers[sizes.unwrap_or(0)]);
        canvas.paint(
            on,
            by("custom_paint"),
            custom.particles(),
            &[
                &buffers[POSITION_BUFFER],
                &buffers[VELOCITY_BUFFER],
                &buffers[COLOR_BUFFER],
                &buffers[values],
                &Value(source),
                sizes,
                has_sizes,
                &self.fault,
            ],
        )?;
        for (key, corners, out) in
            [(&custom.lines, 2, canvas.lines), (&custom.triangles, 3, canvas.triangles)]
        {
            let Some((index, out)) = custom.named(key).zip(out) else { continue };
            let (count, stride) = custom.primitives(key, corners);
            let sizes = Value([count, corners, stride, custom.particles()].map(|n| n as u32));
            on.launch(
                &self.program,
                "custom_join",
                Work::Items(count),
                &[&buffers[index], &sizes, out],
            )?;
        }
        let ColorSource::Buffer(index) = color_source else { return Ok(()) };
        if let Some((shown, volume)) = custom.named(&custom.volume).zip(canvas.volume) {
            let [shown_lanes, lanes] =
                [shown, index].map(|it| Value(custom.plan.buffers[it].element.lanes as u32));
            let slice = Value((volume.len() / custom.plan.buffers[shown].size[2]) as u32);
            canvas.paint(
                on,
                by("custom_volume"),
                volume.len(),
                &[
                    &buffers[shown],
                    &shown_lanes,
                    &buffers[index],
                    &lanes,
                    &slice,
                    volume,
                    &self.fault,
                ],
            )?;
        }
        let Some(image) = canvas.image else { return Ok(()) };
        // A 3-D grid shows its middle slice.
        let field = &custom.plan.buffers[index];
        let first = Value((field.size.get(2).map_or(0, |depth| depth / 2) * image.len()) as u32);
        let lanes = Value(if field.element.is_whole() { 0 } else { field.element.lanes as u32 });
        canvas.paint(
            on,
            by("custom_image"),
            image.len(),
            &[
                &buffers[index],
                &first,
                &lanes,
                &Value(u32::from(field.has_gaps)),
                image,
                &self.fault,
            ],
        )
    }

    pub fn measures(
        &self,
        on: &Compute,
        custom: &Custom,
        buffers: &[Buffer<u8>],
    ) -> Result<Measures> {
        let (Self { sum, program, .. }, mut measures) = (self, Vec::new());
        let total = |index: usize, lane: usize| {
            let buffer = &custom.plan.buffers[index];
            let [count, stride, lane] =
                [buffer.len(), buffer.element.stride(), lane].map(|n| Value(n as u32));
            on.launch(
                program,
                "custom_sum",
                sum.work(),
                &[&buffers[index], &count, &stride, &lane, &sum.partials],
            )?;
            sum.read(on).map(|[total]| total)
        };
        for index in custom.sums.iter().flat_map(|name| custom.plan.find(name, "")) {
            let buffer = &custom.plan.buffers[index];
            for (lane, column) in buffer.element.columns(&buffer.name).into_iter().enumerate() {
                measures.push((column, total(index, lane)?));
            }
        }
        if custom.particles() > 0 {
            let count = Value(custom.particles() as u32);
            on.launch(
                program,
                "custom_speed",
                sum.work(),
                &[&buffers[POSITION_BUFFER], &buffers[VELOCITY_BUFFER], &count, &sum.partials],
            )?;
            measures.push(("mean_speed".into(), sum.read::<1>(on)?[0] / custom.particles() as f64));
        }
        let image = custom.named(&custom.image).map(|index| (index, &custom.plan.buffers[index]));
        if let Some((index, field)) =
            image.filter(|(_, field)| !field.element.is_whole() && !field.has_gaps)
        {
            let lanes = field.element.lanes.min(3);
            let sum: f64 = (0..lanes).map(|lane| total(index, lane)).sum::<Result<_>>()?;
            measures.push((format!("mean_{}", field.name), sum / (lanes * field.len()) as f64));
        }
        Ok(measures)
    }
}

/// The buffers that do not belong to the particles.
pub fn arrays(
    on: &Compute,
    custom: &Custom,
    buffers: &[Buffer<u8>],
) -> Result<Vec<(String, Array)>> {
    let others =
        custom.plan.buffers.iter().zip(buffers).filter(|(planned, _)| !planned.is_per_particle);
    let arrays = others.map(|(planned, buffer)| {
        let (element, bytes) = (planned.element, on.read(buffer)?);
        let shape =
            planned.size.iter().rev().copied().chain((element.lanes > 1).then_some(element.lanes));
        let values = bytes
            .chunks_exact(element.bytes())
            .flat_map(|one| (0..element.lanes).map(|lane| element.decode(one, lane)));
        Ok((planned.name.clone(), Array { shape: shape.collect(), values: values.collect() }))
    });
    arrays.collect()
}
