//! The instruments in a tank: their keys, and the points at which they read the water.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::families::sph::sampling::Lattice;
use crate::geometry::{Cuboid, Vec3};
use crate::text::choices;
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gauge {
    /// Its column in `gauges.csv`.
    pub name: String,
    /// Reads pascals at this point.
    #[schemars(extend("unit" = "m"))]
    pub pressure: Option<[f64; 3]>,
    /// Reads the velocity at this point, as the columns NAME_x, NAME_y and NAME_z.
    #[schemars(extend("unit" = "m"))]
    pub velocity: Option<[f64; 3]>,
    /// Reads the metres of water above this point.
    #[schemars(extend("unit" = "m"))]
    pub height: Option<[f64; 3]>,
    /// Reads the z of the highest surface above this point.
    #[schemars(extend("unit" = "m"))]
    pub level: Option<[f64; 3]>,
    /// Reads the z of the farthest wet point of a line that runs up a beach.
    pub run_up: Option<Transect>,
    /// Reads the cubic metres a second that pass through a flat box, along the axis that it is flat in.
    pub discharge: Option<Cuboid>,
    /// Reads the newtons on the obstacle with this name, as the columns NAME_x, NAME_y and NAME_z.
    pub force: Option<String>,
    /// Reads the newton metres on the obstacle with this name, likewise.
    pub moment: Option<String>,
    /// The point that a moment is about. The default is the obstacle's centre of mass.
    #[schemars(extend("unit" = "m"))]
    pub about: Option<[f64; 3]>,
    /// Reads the centre of mass of the obstacle with this name, and then its angles as NAME_roll,
    /// NAME_pitch and NAME_yaw.
    pub pose: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Transect {
    /// A point of the bed under the water.
    #[schemars(extend("unit" = "m"))]
    pub from: [f64; 3],
    /// A point of it that the water never reaches.
    #[schemars(extend("unit" = "m"))]
    pub to: [f64; 3],
}

/// The one thing that a gauge reads.
#[derive(Clone, Copy)]
pub enum Instrument<'a> {
    Pressure(Vec3),
    Velocity(Vec3),
    Height(Vec3),
    Level(Vec3),
    RunUp([Vec3; 2]),
    Discharge(Cuboid),
    Force(&'a str),
    Moment(&'a str),
    Pose(&'a str),
}

impl Gauge {
    /// Each instrument that the gauge's keys name, with its key. A valid gauge has exactly one.
    fn instruments(&self, dimensions: u32) -> impl Iterator<Item = (&'static str, Instrument<'_>)> {
        let at = |[x, y, z]: [f64; 3]| Vec3::new(x, y * f64::from(dimensions == 3), z);
        let given = [
            ("pressure", self.pressure.map(at).map(Instrument::Pressure)),
            ("velocity", self.velocity.map(at).map(Instrument::Velocity)),
            ("height", self.height.map(at).map(Instrument::Height)),
            ("level", self.level.map(at).map(Instrument::Level)),
            ("run_up", self.run_up.map(|line| Instrument::RunUp([line.from, line.to].map(at)))),
            (
                "discharge",
                self.discharge.map(|section| Instrument::Discharge(section.seen_in(dimensions))),
            ),
            ("force", self.force.as_deref().map(Instrument::Force)),
            ("moment", self.moment.as_deref().map(Instrument::Moment)),
            ("pose", self.pose.as_deref().map(Instrument::Pose)),
        ];
        given.into_iter().filter_map(|(key, instrument)| Some((key, instrument?)))
    }

    pub fn instrument(&self, dimensions: u32) -> Instrument<'_> {
        self.instruments(dimensions).next().expect("a checked gauge has one").1
    }

    pub fn columns(&self) -> Vec<String> {
        let parts = match self.instrument(3) {
            Instrument::Velocity(_) | Instrument::Force(_) | Instrument::Moment(_) => 3,
            Instrument::Pose(_) => 6,
            _ => return vec![self.name.clone()],
        };
        ["x", "y", "z", "roll", "pitch", "yaw"][..parts]
            .iter()
            .map(|part| format!("{}_{part}", self.name))
            .collect()
    }
}

impl Instrument<'_> {
    /// The ends or corners of the place that it reads.
    pub fn extent(self) -> Option<[Vec3; 2]> {
        match self {
            Self::Pressure(at) | Self::Velocity(at) | Self::Height(at) | Self::Level(at) => {
                Some([at; 2])
            }
            Self::RunUp(ends) => Some(ends),
            Self::Discharge(section) => Some([section.low(), section.high()]),
            Self::Force(_) | Self::Moment(_) | Self::Pose(_) => None,
        }
    }

    /// The points at which it samples the water. Along a line they are half a spacing apart, and a vertical line ends
    /// at the height `top`.
    pub fn points(self, spacing: f64, top: f64) -> Vec<Vec3> {
        let line = |from: Vec3, to: Vec3| {
            let step = (to - from).try_normalize(0.0).unwrap_or_default() * spacing / 2.0;
            let count = (2.0 * (to - from).norm() / spacing).round() as usize;
            (0..count).map(|k| from + step * (k as f64 + 0.5)).collect()
        };
        match self {
            Self::Pressure(at) | Self::Velocity(at) => vec![at],
            Self::Height(foot) | Self::Level(foot) => line(foot, foot.xy().push(top.max(foot.z))),
            Self::RunUp([from, to]) => line(from, to),
            Self::Discharge(section) => Lattice::filling(&section, spacing).sites().collect(),
            Self::Force(_) | Self::Moment(_) | Self::Pose(_) => Vec::new(),
        }
    }
}

/// Checks gauges in a tank with this `interior`, whose obstacles have these `names`.
pub fn check_gauges(
    gauges: &[Gauge],
    dimensions: u32,
    interior: Cuboid,
    names: &[&str],
) -> Result<()> {
    let mut columns = HashSet::from(["time".to_owned()]);
    for (index, gauge) in gauges.iter().enumerate() {
        let refuse =
            |key: &str, why: String| Err(Error::at_key(format!("sph.gauge.{index}{key}"), why));
        let [(key, instrument)] = gauge.instruments(dimensions).collect::<Vec<_>>()[..] else {
            let keys = "`pressure`, `velocity`, `height`, `level`, `run_up`, `discharge`, `force`, `moment` and `pose`";
            return refuse("", format!("give exactly one of {keys}"));
        };
        let (key, room) = (&format!(".{key}"), interior.grown(Vec3::repeat(1e-9)));
        if instrument.extent().is_some_and(|ends| !ends.iter().all(|&end| room.contains(end))) {
            return refuse("", "this gauge is outside the tank".into());
        } else if gauge.about.is_some() && gauge.moment.is_none() {
            return refuse(".about", "only a `moment` is about a point".into());
        }
        match instrument {
            Instrument::Force(name) | Instrument::Moment(name) | Instrument::Pose(name) => {
                match names.iter().filter(|&&known| known == name).count() {
                    0 => {
                        return refuse(
                            key,
                            format!("no obstacle is named `{name}`. {}", choices(name, names)),
                        );
                    }
                    1 => {}
                    _ => return refuse(key, format!("more than one obstacle is named `{name}`")),
                }
            }
            Instrument::Discharge(section) => {
                let sides = section.size().iter().filter(|&&side| side > 0.0).count();
                if sides + 1 != dimensions as usize || section.size().min() < 0.0 {
                    return refuse(key, "the box must be flat along one axis, and have max above min along the others".into());
                }
            }
            _ => {}
        }
        for column in gauge.columns() {
            if columns.contains(&column)
                || gauge.name.is_empty()
                || column.contains(char::is_control)
            {
                return refuse(
                    ".name",
                    format!("a gauge needs a one-line name of its own, and {column:?} is not one"),
                );
            }
            columns.insert(column);
        }
    }
    Ok(())
}
