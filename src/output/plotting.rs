//! What the charts share: the canvas, the font, the ranges of the axes and their labels.

use std::ops::Range;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::formats::picture;
use crate::text::{exact, rounded};
use crate::{Error, Result};

pub const FONT: &str = "sans-serif";

/// The values' range, with this part of it added at each end. A constant gets some room too.
pub fn range_of(values: impl Iterator<Item = f64> + Clone, margin: f64) -> Range<f64> {
    let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
    let is_constant = high - low <= 1e-13 * high.abs();
    let room = if !is_constant {
        margin * (high - low)
    } else if high == 0.0 {
        1.0
    } else {
        0.1 * high.abs()
    };
    low - room..high + room
}

/// A tick's label, with just enough digits to tell it from the next in `range`.
pub fn label(value: f64, range: &Range<f64>) -> String {
    let width = range.end - range.start;
    let digits = ((value.abs() / width).log10() + 4.0) as usize;
    if digits == 0 { "0".into() } else { exact(rounded(value, digits.min(16))) }
}

/// Saves what `draw` puts on a white canvas.
pub fn write_chart(
    path: &Path,
    [width, height]: [u32; 2],
    draw: impl FnOnce(&DrawingArea<BitMapBackend, Shift>) -> Result<(), Box<dyn std::error::Error>>,
) -> Result<()> {
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| Error::writing(path, "bad font"))?;
    let mut pixels = vec![u8::MAX; 3 * width as usize * height as usize];
    draw(&BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area())
        .map_err(|cause| Error::writing(path, cause))?;
    std::fs::create_dir_all(path.parent().unwrap_or(path))
        .map_err(|cause| Error::writing(path, cause))?;
    picture::write(path, [width, height], &picture::Pixels::Opaque(pixels))
}

/// The size in pixels of the text in a chart of this height. Margins are multiples of it.
pub fn em_for(height: u32) -> u32 {
    (height / 36).max(10)
}

/// The style of each line of a chart in turn.
pub fn line_styles(em: u32) -> impl Iterator<Item = ShapeStyle> {
    let colors = colorous::CATEGORY10.into_iter().cycle();
    colors.map(move |it| RGBColor(it.r, it.g, it.b).stroke_width(em.div_ceil(10)))
}
