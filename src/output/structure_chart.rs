//! Charts of a box's power spectra and of its halos' masses, on logarithmic axes.

use std::ops::Range;
use std::path::Path;

use plotters::prelude::*;

use super::chart::Series;
use super::plotting::{FONT, em_for, line_styles, range_of, write_chart};
use super::results::{RunFolder, take_times};
use crate::solver::Analysis;
use crate::text::{brief, rounded};
use crate::{Column, Error, Result};

/// The most snapshots that are drawn besides the last state.
const MOST_SNAPSHOTS: usize = 5;

/// The power at each k, or the number of halos that have at least each mass.
fn points(analysis: Analysis, columns: &[Column]) -> Vec<(f64, f64)> {
    let values = |name: &str| {
        columns.iter().find(|it| it.name == name).map_or(Vec::new(), |it| it.values.clone())
    };
    let points: Vec<_> = match analysis {
        Analysis::Power => values("k").into_iter().zip(values("power")).collect(),
        Analysis::Halos => values("mass").into_iter().zip((1..).map(f64::from)).collect(),
    };
    points.into_iter().filter(|&(x, y)| x > 0.0 && y > 0.0).collect()
}

fn read(run: &RunFolder, analysis: Analysis) -> Result<Vec<Series>> {
    let mut log = run.diagnostics()?;
    let (expands, end) = (log.iter().any(|it| it.name == "redshift"), take_times(&mut log).pop());
    let earlier = run.times().iter().copied().enumerate().filter(|&(_, time)| Some(time) != end);
    let earlier = earlier.step_by(run.times().len().div_ceil(MOST_SNAPSHOTS).max(1));
    let states =
        earlier.map(|(index, time)| (Some(index), time)).chain(end.map(|time| (None, time)));
    let series = states.map(|(index, time)| {
        let name = if expands {
            format!("z = {}", brief(1.0 / time - 1.0))
        } else {
            format!("time {}", brief(time))
        };
        Ok(Series { name, points: points(analysis, &run.analysis(analysis, index)?) })
    });
    let mut series = series.collect::<Result<Vec<_>>>()?;
    series.retain(|it| !it.points.is_empty());
    Some(series)
        .filter(|all| !all.is_empty())
        .ok_or_else(|| Error::input("the run has no structure to draw yet"))
}

/// The roundest values that give a logarithmic axis at least three labels.
fn ticks(range: &Range<f64>) -> Vec<f64> {
    let decades = range.start.log10().floor() as i32..=range.end.log10() as i32;
    let multiples = |digits: &[f64]| {
        let all = decades.clone().flat_map(|n| digits.iter().map(move |it| it * 10f64.powi(n)));
        Vec::from_iter(all.filter(|value| range.contains(value)))
    };
    let evenly = |part| rounded(range.start + part * (range.end - range.start), 3);
    let mut choices = [multiples(&[1.0]), multiples(&[1.0, 2.0, 5.0])].into_iter();
    choices.find(|ticks| ticks.len() >= 3).unwrap_or_else(|| [0.2, 0.5, 0.8].map(evenly).into())
}

/// Draws the last state's, and a few snapshots', as a PNG.
pub fn write(
    path: &Path,
    size: [u32; 2],
    title: &str,
    run: &RunFolder,
    analysis: Analysis,
) -> Result<()> {
    let series = read(run, analysis)?;
    let range = |pick: fn(&(f64, f64)) -> f64| {
        let logs =
            range_of(series.iter().flat_map(|it| &it.points).map(|point| pick(point).ln()), 0.04);
        let range = logs.start.exp()..logs.end.exp();
        range.clone().log_scale().with_key_points(ticks(&range))
    };
    let (across, up) = match analysis {
        Analysis::Power => ("wavenumber k", "power"),
        Analysis::Halos => ("mass", "halos of this mass or more"),
    };
    write_chart(path, size, |canvas| {
        let em = em_for(size[1]);
        let mut chart = ChartBuilder::on(canvas)
            .caption(title, (FONT, em * 3 / 2))
            .margin(em)
            .margin_right(2 * em)
            .x_label_area_size(3 * em)
            .y_label_area_size(5 * em)
            .build_cartesian_2d(range(|point| point.0), range(|point| point.1))?;
        chart
            .configure_mesh()
            .bold_line_style(BLACK.mix(0.1))
            .label_style((FONT, em))
            .x_desc(across)
            .y_desc(up)
            .x_label_formatter(&|&x| brief(x))
            .y_label_formatter(&|&y| brief(y))
            .draw()?;
        for (series, style) in series.iter().zip(line_styles(em)) {
            chart
                .draw_series(LineSeries::new(series.points.iter().copied(), style))?
                .label(&series.name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperRight).label_font((FONT, em));
        Ok(legend.background_style(WHITE.mix(0.85)).border_style(BLACK.mix(0.3)).draw()?)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_logarithmic_axis_is_labelled_along_its_whole_length() {
        assert_eq!(super::ticks(&(2.0..5000.0)), [10.0, 100.0, 1000.0]);
        assert_eq!(super::ticks(&(0.11..3.2)), [0.2, 0.5, 1.0, 2.0]);
        assert_eq!(super::ticks(&(300.0..400.0)), [320.0, 350.0, 380.0]);
    }
}
