//! A map of one column of `ensemble.csv` over the keys that vary.

use std::error::Error as AnyError;
use std::path::Path;

use plotters::prelude::*;

use super::plotting::{FONT, em_for, label, range_of, write_chart};
use crate::text::choices;
use crate::{Column, Error, Result};

/// MEGNO is 2 for regular orbits, and has no bound for chaotic ones.
const MEGNO_RANGE: std::ops::Range<f64> = 2.0..8.0;
const STOPPED: RGBColor = RGBColor(190, 190, 190);

/// The stretch of an axis that each member covers. In a grid it reaches half way to the next values,
/// however they are spaced. Random values get dots.
fn cells(key: &Column) -> Vec<[f64; 2]> {
    let mut levels = key.values.clone();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    let range = range_of(levels.iter().copied(), 0.0);
    let is_grid = (2..key.values.len()).contains(&levels.len());
    let even = (range.end - range.start) / (levels.len().clamp(2, 257) - 1) as f64;
    let cell = |&value: &f64| {
        let place = levels.partition_point(|&level| level < value);
        let gap = |after: usize| {
            let after = after.clamp(1, levels.len() - 1);
            levels[after] - levels[after - 1]
        };
        let [below, above] = if is_grid { [gap(place), gap(place + 1)] } else { [even; 2] };
        [value - below / 2.0, value + above / 2.0]
    };
    key.values.iter().map(cell).collect()
}

fn draw(
    canvas: &DrawingArea<BitMapBackend, plotters::coord::Shift>,
    title: &str,
    [across, up, shown]: [&Column; 3],
    outcomes: Option<&Column>,
) -> Result<(), Box<dyn AnyError>> {
    let (width, height) = canvas.dim_in_pixel();
    let em = em_for(height);
    let (map, legend) = canvas.split_horizontally(width.saturating_sub(9 * em));
    let (columns, rows) = (cells(across), cells(up));
    let [xs, ys] = [&columns, &rows].map(|cells| range_of(cells.iter().flatten().copied(), 0.0));
    let values = match shown.name.as_str() {
        "megno" => MEGNO_RANGE,
        _ if !shown.words.is_empty() => -0.5..shown.words.len() as f64 - 0.5,
        _ => range_of(shown.values.iter().copied(), 0.0),
    };
    let color = |value: f64| {
        let value = if shown.words.is_empty() { value } else { value.round() };
        let part = (value - values.start) / (values.end - values.start);
        let found = colorous::VIRIDIS.eval_continuous(part.clamp(0.0, 1.0));
        RGBColor(found.r, found.g, found.b).filled()
    };

    let mut chart = ChartBuilder::on(&map)
        .caption(title, (FONT, em * 3 / 2))
        .margin(em)
        .x_label_area_size(3 * em)
        .y_label_area_size(5 * em)
        .build_cartesian_2d(xs.clone(), ys.clone())?;
    chart
        .configure_mesh()
        .disable_mesh()
        .label_style((FONT, em))
        .x_desc(&across.name)
        .y_desc(&up.name)
        .x_label_formatter(&|&x| label(x, &xs))
        .y_label_formatter(&|&y| label(y, &ys))
        .draw()?;
    chart.draw_series(shown.values.iter().enumerate().map(|(row, &value)| {
        // A member that stopped early has no verdict from its MEGNO.
        let is_grey = shown.name == "megno"
            && outcomes
                .and_then(|it| it.words.get(it.values[row] as usize))
                .is_some_and(|outcome| outcome != "survived");
        let corners = [0, 1].map(|end| (columns[row][end], rows[row][end]));
        Rectangle::new(corners, if is_grey { STOPPED.filled() } else { color(value) })
    }))?;

    let mut bar = ChartBuilder::on(&legend)
        .margin(4 * em)
        .margin_left(0)
        .margin_right(em)
        .right_y_label_area_size(6 * em)
        .build_cartesian_2d(0.0..1.0, values.clone())?;
    bar.configure_mesh()
        .disable_mesh()
        .label_style((FONT, em))
        .y_desc(&shown.name)
        .y_label_formatter(&|&value| match shown.words.get(value as usize) {
            Some(word) if value.fract() == 0.0 => word.clone(),
            Some(_) => String::new(),
            None => label(value, &values),
        })
        .draw()?;
    let level = |k: u32| values.start + (values.end - values.start) * f64::from(k) / 256.0;
    let band = |k| {
        Rectangle::new(
            [(0.0, level(k)), (1.0, level(k + 1))],
            color(level(k).midpoint(level(k + 1))),
        )
    };
    Ok(bar.draw_series((0..256).map(band)).map(drop)?)
}

/// Draws the column `name` over the first two keys that vary, or against the only one.
pub fn write(path: &Path, size: [u32; 2], title: &str, table: &[Column], name: &str) -> Result<()> {
    let shown = table.iter().find(|column| column.name == name).ok_or_else(|| {
        let known: Vec<_> = table.iter().map(|column| &*column.name).collect();
        Error::input(format!("the ensemble has no column `{name}`. {}", choices(name, &known)))
    })?;
    let mut keys = table.iter().skip(1).take_while(|column| column.name != "time");
    let axes = [keys.next().unwrap_or(&table[0]), keys.next().unwrap_or(shown), shown];
    let outcomes = table.iter().find(|column| column.name == "outcome");
    write_chart(path, size, |canvas| draw(canvas, title, axes, outcomes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cells_of_a_logarithmic_grid_meet() {
        let key = Column::new("a", vec![1.0, 10.0, 100.0, 1.0, 10.0, 100.0]);
        assert_eq!(cells(&key)[..3], [[-3.5, 5.5], [5.5, 55.0], [55.0, 145.0]]);
    }

    #[test]
    fn each_member_is_drawn_at_its_keys_in_its_colour() {
        let columns = [
            ("member", [0.0, 1.0, 2.0, 3.0]),
            ("a", [1.0, 1.0, 2.0, 2.0]),
            ("e", [0.0, 0.5, 0.0, 0.5]),
            ("time", [9.0; 4]),
            ("megno", [2.0, 2.0, 50.0, 2.0]),
        ];
        let table = columns.map(|(name, values)| Column::new(name, values.into()));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("map.png");
        write(&path, [600, 400], "", &table, "megno").unwrap();
        let picture = image::open(&path).unwrap().into_rgb8();
        let is_yellow = |(x, y)| picture.get_pixel(x, y).0[1] > 200;
        let corners = [(150, 100), (400, 100), (150, 300), (400, 300)];
        assert_eq!(corners.map(is_yellow), [false, false, false, true]);
        assert!(write(&path, [600, 400], "", &table, "mango").is_err());
    }

    /// A table that is read from a file lists its words in the order in which they first occur.
    #[test]
    fn only_members_that_stopped_are_grey_even_if_the_first_is_one() {
        let table = [
            Column::new("member", vec![0.0, 1.0, 2.0, 3.0]),
            Column::new("a", vec![1.0, 1.0, 2.0, 2.0]),
            Column::new("e", vec![0.0, 0.5, 0.0, 0.5]),
            Column::new("time", vec![9.0; 4]),
            Column::of_words("outcome", vec![0.0, 1.0, 1.0, 1.0], &["escape", "survived"]),
            Column::new("megno", vec![2.0; 4]),
        ];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("map.png");
        write(&path, [600, 400], "", &table, "megno").unwrap();
        let picture = image::open(&path).unwrap().into_rgb8();
        let is_grey = |(x, y)| picture.get_pixel(x, y).0 == [STOPPED.0, STOPPED.1, STOPPED.2];
        let corners = [(150, 100), (400, 100), (150, 300), (400, 300)];
        assert_eq!(corners.map(is_grey), [false, false, true, false]);
    }
}
