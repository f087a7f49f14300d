//! Values that a file gives at a list of times, for a motion or an inlet.

use std::path::Path;
use std::sync::Arc;

use crate::families::sph::track::{Channels, Track};
use crate::text::{brief, grouped};
use crate::{Error, Result};

const MOST_ROWS: usize = 200_000;

/// The rows of a table in time: the time, and then up to six channels.
pub type Series = Arc<Vec<(f64, [f64; 6])>>;

/// Makes a series of a table's columns, of which the first is the time.
pub fn series(path: &Path, columns: &[Option<Vec<f64>>], others: &str) -> Result<Series> {
    let refuse = |why: String| Err(Error::reading(path, why));
    let ([Some(times), rest @ ..], true) = (columns, columns.iter().flatten().count() > 1) else {
        return refuse(format!("it needs a column `time`, and {others}"));
    };
    if times.is_empty() || times.len() > MOST_ROWS {
        return refuse(format!("it must have from 1 to {} rows", grouped(MOST_ROWS as u64)));
    } else if times[0] < 0.0 {
        return refuse(format!("its first time is {}, which is before the start", brief(times[0])));
    } else if let Some(row) = times.windows(2).position(|pair| pair[1] <= pair[0]) {
        return refuse(format!("its times must increase, and that in row {} does not", row + 2));
    }
    let value = |row: usize, k: usize| rest.get(k)?.as_ref().map(|column| column[row]);
    let rows = times.iter().enumerate();
    Ok(Arc::new(
        rows.map(|(row, &time)| (time, std::array::from_fn(|k| value(row, k).unwrap_or(0.0))))
            .collect(),
    ))
}

pub fn track_of(series: &Series) -> Track {
    let rows = series
        .iter()
        .map(|&(time, values)| (time, Channels::from_fn(|k, _| *values.get(k).unwrap_or(&0.0))));
    Track::interpolating(&rows.collect::<Vec<_>>())
}
