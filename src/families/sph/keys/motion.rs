//! The keys that prescribe how a solid or the tank moves.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::series::{Series, series, track_of};
use crate::families::sph::track::{Channels, PIECES_IN_A_CYCLE, Track};
use crate::formats::built_in;
use crate::formats::named_columns::{self, Unit};
use crate::geometry::Vec3;
use crate::particles::units::{LENGTH, TIME};
use crate::{Error, Result};

/// A motion from a table, or a sinusoid. Angles are turns about x, then y, then z.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Motion {
    /// A table with the columns `time` and any of x, y, z, roll, pitch and yaw. The solid moves by
    /// their changes since the first row, and stays still after the last.
    pub file: Option<PathBuf>,
    /// Or else it moves by this times sin(2π t / period).
    #[schemars(extend("unit" = "m"))]
    pub amplitude: [f64; 3],
    /// It turns by this times the same sine.
    #[schemars(extend("unit" = "degrees"))]
    pub angle: [f64; 3],
    /// The time of one cycle.
    #[schemars(range(min = 1e-3), extend("unit" = "s"))]
    pub period: Option<f64>,
    /// The motion grows as 1 − exp(−t / ease), so that it starts from rest. 0 starts it at once.
    #[schemars(range(min = 0), extend("unit" = "s"))]
    pub ease: f64,
    /// When it stops. By default it never does.
    #[schemars(range(min = 0), extend("unit" = "s"))]
    pub duration: Option<f64>,
    /// The point that it turns about. The default is its centre.
    #[schemars(extend("unit" = "m"))]
    pub pivot: Option<[f64; 3]>,
    #[serde(skip)]
    pub series: Series,
}

/// Moves the tank by amplitude × sin(2π t / period). Results are in the tank's own frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shake {
    /// The greatest displacement.
    #[schemars(extend("unit" = "m"))]
    pub amplitude: [f64; 3],
    /// The time of one cycle.
    #[schemars(range(min = 1e-3), extend("unit" = "s"))]
    pub period: f64,
    /// When the shaking stops. By default it never does.
    #[schemars(range(min = 0), extend("unit" = "s"))]
    pub duration: Option<f64>,
}

impl From<Shake> for Motion {
    fn from(Shake { amplitude, period, duration }: Shake) -> Self {
        Self { amplitude, period: Some(period), duration, ..Self::default() }
    }
}

impl Motion {
    pub fn read_file(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        let Some(path) = &mut self.file else { return Ok(()) };
        *path = built_in::locate(folder, path);
        let (length, angle) = (Unit::Of(LENGTH), Unit::Angle);
        let wanted = [
            ("time", Unit::Of(TIME)),
            ("x", length),
            ("y", length),
            ("z", length),
            ("roll", angle),
            ("pitch", angle),
            ("yaw", angle),
        ];
        let mut columns = named_columns::read(path, wanted, &[], notes)?;
        for column in columns[1..].iter_mut().flatten().filter(|column| !column.is_empty()) {
            let first = column[0];
            column.iter_mut().for_each(|value| *value -= first);
        }
        self.series = series(path, &columns, "one of x, y, z, roll, pitch and yaw")?;
        Ok(())
    }

    pub fn check(&self, dimensions: u32, key: &str) -> Result<()> {
        let swings = self.amplitude != [0.0; 3] || self.angle != [0.0; 3];
        if self.file.is_some() == swings || self.period.is_some() != swings {
            return Err(Error::at_key(
                key,
                "give either a `file`, or a `period` with an `amplitude` or an `angle`",
            ));
        }
        let [reach, _] = self.track().extremes();
        if dimensions == 2 && [1, 3, 5].iter().any(|&channel| reach[channel] > 0.0) {
            return Err(Error::at_key(
                key,
                "a 2-D scene lives in x and z, so only x, z and pitch can change",
            ));
        }
        Ok(())
    }

    pub fn track(&self) -> Track {
        let track = self.period.map_or_else(
            || track_of(&self.series),
            |period| {
                let angles = self.angle.map(f64::to_radians);
                let size = Channels::from_iterator(
                    self.amplitude.into_iter().chain(angles).chain([0.0; 2]),
                );
                let rate = TAU / period;
                Track::repeating(period, PIECES_IN_A_CYCLE, |t| {
                    [size * (rate * t).sin(), size * rate * (rate * t).cos()]
                })
            },
        );
        Track { end: self.duration.unwrap_or(f64::INFINITY), ease: self.ease, ..track }
    }

    /// The greatest speed of a point that is within `radius` of the pivot.
    pub fn top_speed(&self, radius: f64) -> f64 {
        let [_, rates] = self.track().extremes();
        rates.xyz().norm() + radius * Vec3::from(rates.fixed_rows::<3>(3)).norm()
    }
}
