//! What a buffer starts with: a value, or the numbers from a file.

use std::path::Path;
use std::sync::Arc;

use super::plan::PlannedBuffer;
use crate::formats::Array;
use crate::formats::picture::is_picture;
use crate::formats::video::is_video;
use crate::particles::Scalar;

pub const NEEDS_A_GRID: &str = "a picture or a video fills only a buffer that is a 2-D grid";

/// Whether a file is a picture or a video, which is stretched to fit its buffer.
pub fn holds_pixels(path: &Path) -> bool {
    is_picture(path) || is_video(path)
}

/// Appends the components that an RGBA pixel gives to an element of this buffer.
fn push_pixel(pixel: &[f64], buffer: &PlannedBuffer, values: &mut Vec<f64>) {
    let (grey, lanes) = ([(pixel[0] + pixel[1] + pixel[2]) / 3.0 * pixel[3]], buffer.element.lanes);
    let parts = if lanes == 1 { &grey } else { &pixel[..lanes.min(4)] };
    let is_whole = buffer.element.is_whole();
    values.extend(parts.iter().map(|&part| if is_whole { (255.0 * part).round() } else { part }));
}

/// A buffer's contents from RGBA bytes that have its size and its order.
pub fn from_frame(frame: Vec<u8>, buffer: &PlannedBuffer) -> Vec<u8> {
    if (buffer.element.scalar, buffer.element.lanes) == (Scalar::Uchar, 4) {
        return frame;
    }
    let mut values = Vec::new();
    for pixel in frame.as_chunks::<4>().0 {
        push_pixel(&pixel.map(|byte| f64::from(byte) / 255.0), buffer, &mut values);
    }
    encoded(&values, buffer)
}

/// A picture's pixels for a buffer of any size and type, with the bottom row first.
fn resampled(picture: &Array, buffer: &PlannedBuffer) -> Result<Array, String> {
    let (&[width, height], &[rows, across, _]) = (&buffer.size[..], &picture.shape[..]) else {
        return Err(NEEDS_A_GRID.into());
    };
    let (lanes, mut values) = (buffer.element.lanes.min(4), Vec::new());
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        let (row, column) =
            (rows - 1 - (2 * y + 1) * rows / (2 * height), (2 * x + 1) * across / (2 * width));
        push_pixel(&picture.values[4 * (row * across + column)..][..4], buffer, &mut values);
    }
    Ok(Array { shape: vec![height, width, lanes], values })
}

/// What a file holds, as rows of components for this buffer, or why it does not fit.
pub fn fitted(
    array: &Arc<Array>,
    buffer: &PlannedBuffer,
    file: &Path,
) -> Result<Arc<Array>, String> {
    let array = if is_picture(file) { Arc::new(resampled(array, buffer)?) } else { array.clone() };
    let (axes, lanes): (Vec<_>, _) =
        (buffer.size.iter().rev().copied().collect(), buffer.element.lanes);
    let components = [axes.clone(), vec![buffer.len()]]
        .into_iter()
        .filter_map(|axes| array.shape.strip_prefix(&axes[..]));
    if !components
        .into_iter()
        .any(|rest| rest.len() <= 1 && rest.iter().all(|given| (1..=lanes).contains(given)))
    {
        let more = if lanes > 1 {
            format!(", with up to {lanes} components on a last axis")
        } else {
            String::new()
        };
        return Err(format!(
            "its shape is {:?}, and `{}` needs {axes:?}{more}",
            array.shape, buffer.name
        ));
    }
    let mut present = array.values.iter().filter(|number| !(buffer.has_gaps && number.is_nan()));
    present.try_for_each(|&number| {
        let advice =
            if number.is_nan() { ". If it marks missing values, set gaps = true" } else { "" };
        buffer.element.scalar.admit(number).map_err(|why| why + advice)
    })?;
    Ok(array)
}

/// A buffer's contents from the first components of each element.
pub fn encoded(values: &[f64], buffer: &PlannedBuffer) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(buffer.len() * buffer.element.bytes());
    for given in values.chunks((values.len() / buffer.len().max(1)).max(1)) {
        buffer
            .element
            .encode(given.iter().chain(&buffer.value[given.len()..]).copied(), &mut bytes);
    }
    bytes
}

/// A buffer's first contents, unless they are all zero.
pub fn initial(buffer: &PlannedBuffer) -> Option<Vec<u8>> {
    let (PlannedBuffer { element, value, loaded, .. }, mut bytes) = (buffer, Vec::new());
    match loaded {
        Some(array) => Some(encoded(&array.values, buffer)),
        None if value.iter().all(|&number| number == 0.0) => None,
        None => {
            element.encode(value.iter().copied(), &mut bytes);
            Some(bytes.repeat(buffer.len()))
        }
    }
}
