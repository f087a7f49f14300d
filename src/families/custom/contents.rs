//! What a buffer starts with: a value, or the numbers from a file.

use std::path::Path;
use std::sync::Arc;

use super::plan::PlannedBuffer;
use crate::formats::Array;

pub fn is_png(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
}

/// A picture's pixels for a buffer of any size and type, with the bottom row first.
fn resampled(picture: &Array, buffer: &PlannedBuffer) -> Result<Array, String> {
    let (&[width, height], &[rows, across, _]) = (&buffer.size[..], &picture.shape[..]) else {
        return Err("a PNG fills only a buffer that is a 2-D grid".into());
    };
    let (lanes, mut values) = (buffer.element.lanes.min(4), Vec::new());
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        let (row, column) =
            (rows - 1 - (2 * y + 1) * rows / (2 * height), (2 * x + 1) * across / (2 * width));
        let pixel = &picture.values[4 * (row * across + column)..][..4];
        let grey = [(pixel[0] + pixel[1] + pixel[2]) / 3.0 * pixel[3]];
        let parts = if lanes == 1 { &grey } else { &pixel[..lanes] };
        values.extend(
            parts
                .iter()
                .map(|part| if buffer.element.is_whole() { (255.0 * part).round() } else { *part }),
        );
    }
    Ok(Array { shape: vec![height, width, lanes], values })
}

/// What a file holds, as rows of components for this buffer, or why it does not fit.
pub fn fitted(
    array: &Arc<Array>,
    buffer: &PlannedBuffer,
    file: &Path,
) -> Result<Arc<Array>, String> {
    let array = if is_png(file) { Arc::new(resampled(array, buffer)?) } else { array.clone() };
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
    array.values.iter().try_for_each(|&number| buffer.element.scalar.admit(number))?;
    Ok(array)
}

/// A buffer's first contents, unless they are all zero.
pub fn initial(buffer: &PlannedBuffer) -> Option<Vec<u8>> {
    let (PlannedBuffer { element, value, loaded, .. }, mut bytes) = (buffer, Vec::new());
    match loaded {
        Some(array) => {
            for given in array.values.chunks((array.values.len() / buffer.len().max(1)).max(1)) {
                element.encode(given.iter().chain(&value[given.len()..]).copied(), &mut bytes);
            }
            Some(bytes)
        }
        None if value.iter().all(|&number| number == 0.0) => None,
        None => {
            element.encode(value.iter().copied(), &mut bytes);
            Some(bytes.repeat(buffer.len()))
        }
    }
}
