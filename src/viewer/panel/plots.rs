//! Live plots of the diagnostics and gauges.

use std::time::Instant;

use egui::{ComboBox, Ui};
use egui_plot::{Line, Plot};

use crate::text::brief;
use crate::{Result, Simulation};

/// A series is thinned by half when it grows to this.
const MOST_POINTS: usize = 1200;

/// The time between samples is at least this many times what a sample takes.
const SAMPLING_INTERVAL_FACTOR: u32 = 12;

#[derive(Default)]
pub struct Plots {
    pub is_open: bool,
    series: Vec<(String, Vec<[f64; 2]>)>,
    /// The series in each plot.
    chosen: [usize; 2],
    /// Which start of the simulation they are from, and its sub-intervals at the last sample.
    sampled: (u64, Option<u64>),
    due: Option<Instant>,
}

impl Plots {
    pub fn sample(&mut self, simulation: &Simulation, start: u64) -> Result<bool> {
        if self.sampled.0 != start {
            *self = Self { is_open: self.is_open, sampled: (start, None), ..Self::default() };
        }
        let (now, state) = (Instant::now(), Some(simulation.clock().intervals));
        if !self.is_open || self.sampled.1 == state || self.due.is_some_and(|due| now < due) {
            return Ok(false);
        }
        self.sampled.1 = state;
        let (diagnostics, gauges) = (simulation.diagnostics()?, simulation.gauges()?);
        if self.series.is_empty() {
            self.chosen[1] = if gauges.is_empty() { 1 } else { diagnostics.len() };
        }
        self.series.resize_with(diagnostics.len() + gauges.len(), Default::default);
        for ((name, points), (its_name, value)) in
            self.series.iter_mut().zip(diagnostics.into_iter().chain(gauges))
        {
            if points.len() >= MOST_POINTS {
                *points = points.iter().step_by(2).copied().collect();
            }
            *name = its_name;
            points.push([simulation.time(), value]);
        }
        self.due = Some(now + SAMPLING_INTERVAL_FACTOR * now.elapsed());
        Ok(true)
    }

    pub fn show(&mut self, ui: &mut Ui) {
        for (index, chosen) in self.chosen.iter_mut().enumerate() {
            let Some((name, points)) = self.series.get(*chosen) else { continue };
            ui.horizontal(|ui| {
                let list = ComboBox::from_id_salt(("series", index)).width(150.0);
                list.show_index(ui, chosen, self.series.len(), |k| &self.series[k].0);
                ui.label(points.last().map_or(String::new(), |[_, value]| brief(*value)));
            });
            let plot = Plot::new(("plot", index))
                .height(110.0)
                .allow_scroll(false)
                .allow_drag(false)
                .allow_zoom(false);
            plot.show(ui, |plot| {
                plot.line(Line::new(name, points.clone()).color(egui::Color32::LIGHT_BLUE))
            });
        }
    }
}
