//! Line charts of a run's logs.

use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::plotting::{FONT, em_for, label, line_styles, range_of, write_chart};
use super::results::{RunFolder, take_times};
use crate::text::choices;
use crate::{Column, Error, Result};

/// One logged column against time.
#[derive(Clone)]
pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

/// Each of a log's columns against its time.
fn series_of(mut log: Vec<Column>) -> Vec<Series> {
    let times = take_times(&mut log);
    let series = |Column { name, values, .. }| Series {
        name,
        points: times.iter().copied().zip(values).collect(),
    };
    log.into_iter().map(series).collect()
}

/// The columns with these names. A name that both logs have gives both.
pub fn read(folder: &Path, names: &[String]) -> Result<Vec<Series>> {
    let run = RunFolder::open(folder)?;
    let (diagnostics, gauges) = (series_of(run.diagnostics()?), series_of(run.gauges()?));
    let mut found = Vec::new();
    for name in names {
        let find = |log: &[Series]| log.iter().find(|series| series.name == *name).cloned();
        match (find(&diagnostics), find(&gauges)) {
            (Some(diagnostic), Some(gauge)) => {
                found.extend([diagnostic, Series { name: format!("{name} (gauge)"), ..gauge }])
            }
            (Some(series), None) | (None, Some(series)) => found.push(series),
            (None, None) => {
                let known: Vec<_> = gauges.iter().chain(&diagnostics).map(|s| &*s.name).collect();
                let advice = choices(name, &known);
                return Err(Error::input(format!("the run has logged no `{name}`. {advice}")));
            }
        }
    }
    Ok(found)
}

fn draw(
    canvas: &DrawingArea<BitMapBackend, Shift>,
    title: &str,
    series: &[Series],
) -> Result<(), Box<dyn std::error::Error>> {
    let points = series.iter().flat_map(|series| &series.points);
    let (times, values) =
        (range_of(points.clone().map(|p| p.0), 0.0), range_of(points.map(|p| p.1), 0.05));
    let em = em_for(canvas.dim_in_pixel().1);
    let widest = (0..=10).map(|k| {
        label(values.start + (values.end - values.start) * f64::from(k) / 10.0, &values).len()
    });

    let mut chart = ChartBuilder::on(canvas)
        .caption(title, (FONT, em * 3 / 2))
        .margin(em)
        .margin_right(2 * em)
        .x_label_area_size(3 * em)
        .y_label_area_size(em * (4 + widest.max().unwrap_or(0) as u32) / 2)
        .build_cartesian_2d(times.clone(), values.clone())?;
    let names: Vec<_> = series.iter().map(|series| series.name.as_str()).collect();
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style((FONT, em))
        .x_desc("time")
        .y_desc(names.join(", "))
        .x_label_formatter(&|&time| label(time, &times))
        .y_label_formatter(&|&value| label(value, &values))
        .draw()?;
    for (series, style) in series.iter().zip(line_styles(em).map(|style| style.filled())) {
        let line = LineSeries::new(series.points.iter().copied(), style)
            .point_size(if series.points.len() < 30 { em / 5 } else { 0 });
        chart
            .draw_series(line)?
            .label(&series.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    if series.len() > 1 {
        chart
            .configure_series_labels()
            .label_font((FONT, em))
            .background_style(WHITE.mix(0.85))
            .border_style(BLACK.mix(0.3))
            .draw()?;
    }
    Ok(())
}

/// Draws the series on one pair of axes, as a PNG.
pub fn write(path: &Path, size: [u32; 2], title: &str, series: &[Series]) -> Result<()> {
    write_chart(path, size, |canvas| draw(canvas, title, series))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::contents::{DIAGNOSTICS, GAUGES};

    #[test]
    fn a_gauge_does_not_hide_a_diagnostic_and_a_chart_makes_its_folder() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(DIAGNOSTICS), "step,time,energy\n0,0,1\n").unwrap();
        std::fs::write(folder.path().join(GAUGES), "time,energy\n0,2\n").unwrap();
        let series = read(folder.path(), &["energy".into()]).unwrap();
        let found: Vec<_> = series.iter().map(|s| (&*s.name, s.points[0].1)).collect();
        assert_eq!(found, [("energy", 1.0), ("energy (gauge)", 2.0)]);
        write(&folder.path().join("new/p.png"), [400, 300], "", &series).unwrap();
    }

    #[test]
    fn labels_have_the_digits_that_their_range_needs() {
        assert_eq!(label(0.1 + 0.2, &(0.0..1.0)), "0.3");
        assert_eq!(label(-0.250_000_2, &(-0.250_001..-0.25)), "-0.2500002");
        assert_eq!(label(3e-17, &(-1.0..1.0)), "0");
    }
}
