//! The keys of inlets and outlets.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::series::{Series, series, track_of};
use crate::Result;
use crate::families::shapes::Ball;
use crate::families::sph::track::{Channels, Track};
use crate::formats::built_in;
use crate::formats::named_columns::{self, Unit};
use crate::geometry::{Cuboid, Vec3};
use crate::particles::units::{NUMBER, TIME};

/// A face of the tank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Face {
    /// The end at the lowest x.
    XMin,
    /// The end at the highest x.
    XMax,
    /// The side at the lowest y.
    YMin,
    /// The side at the highest y.
    YMax,
    /// The floor.
    ZMin,
    /// The top.
    ZMax,
}

impl Face {
    pub const ALL: [Self; 6] =
        [Self::XMin, Self::XMax, Self::YMin, Self::YMax, Self::ZMin, Self::ZMax];

    pub fn axis(self) -> usize {
        self as usize / 2
    }

    pub fn is_high(self) -> bool {
        self as usize % 2 == 1
    }

    pub fn outward(self) -> Vec3 {
        Vec3::ith(self.axis(), if self.is_high() { 1.0 } else { -1.0 })
    }

    /// Where this face of a box is, along its axis.
    pub fn of(self, bounds: &Cuboid) -> f64 {
        (if self.is_high() { bounds.max } else { bounds.min })[self.axis()]
    }

    /// The box with this face moved out by `distance`.
    pub fn moved_out(self, mut bounds: Cuboid, distance: f64) -> Cuboid {
        match self.is_high() {
            true => bounds.max[self.axis()] += distance,
            false => bounds.min[self.axis()] -= distance,
        }
        bounds
    }

    /// The face through which a flow at this velocity mostly leaves a box.
    pub fn facing(velocity: Vec3) -> Self {
        let axis = velocity.iamax();
        Self::ALL[2 * axis + usize::from(velocity[axis] > 0.0)]
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Inlet {
    /// The face of the tank that the liquid comes in through.
    pub face: Option<Face>,
    /// Or else a box, which may be flat. The liquid leaves the face that its velocity points through.
    #[serde(rename = "box")]
    pub cuboid: Option<Cuboid>,
    /// Or else a disc, which faces along the velocity.
    pub disc: Option<Ball>,
    /// The mean velocity across it.
    #[schemars(extend("unit" = "m/s"))]
    pub velocity: [f64; 3],
    /// How far up a face it reaches from the tank's floor. The default is all the way.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "m"))]
    pub depth: Option<f64>,
    /// How the speed varies across it.
    pub profile: Profile,
    /// A table with the columns `time` and `factor`, which multiplies the velocity.
    pub file: Option<PathBuf>,
    /// The flow grows as 1 − exp(−t / ease). 0 starts it at once.
    #[schemars(range(min = 0), extend("unit" = "s"))]
    pub ease: f64,
    #[serde(skip)]
    pub series: Series,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// The same everywhere.
    #[default]
    Uniform,
    /// Laminar flow: a parabola between walls, or half of one under a free surface.
    Parabolic,
    /// Turbulent flow: the seventh root of the distance from each wall.
    PowerLaw,
}

impl Profile {
    /// The speed as a fraction of the peak, where `way` goes from 0 at the fastest point to 1 at a wall.
    pub fn speed_at(self, way: f64) -> f64 {
        match self {
            Self::Uniform => 1.0,
            Self::Parabolic => 1.0 - way * way,
            Self::PowerLaw => (1.0 - way).max(0.0).powf(1.0 / 7.0),
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Outlet {
    /// The face of the tank that the liquid leaves through.
    pub face: Face,
    /// The depth of still water beyond it, from the tank's floor. Without it, the pressure there is 0.
    #[schemars(range(min = 0), extend("unit" = "m"))]
    pub depth: Option<f64>,
}

impl Inlet {
    pub fn read_file(&mut self, folder: &Path, notes: &mut Vec<String>) -> Result<()> {
        let Some(path) = &mut self.file else { return Ok(()) };
        *path = built_in::locate(folder, path);
        let wanted = [("time", Unit::Of(TIME)), ("factor", Unit::Of(NUMBER))];
        let columns = named_columns::read(path, wanted, &[&[0, 1]], notes)?;
        self.series = series(path, &columns, "a column `factor`")?;
        match self.series.iter().any(|(_, values)| values[0] < 0.0) {
            true => Err(crate::Error::reading(
                path,
                "a factor cannot be below 0, since an inlet takes no liquid out",
            )),
            false => Ok(()),
        }
    }

    /// The factor that multiplies its velocity over time, in the track's first channel.
    pub fn track(&self) -> Track {
        let track = if self.file.is_some() {
            track_of(&self.series)
        } else {
            Track::constant(Channels::x())
        };
        Track { ease: self.ease, ..track }
    }

    /// Its plane's normal, along the flow.
    pub fn normal(&self) -> Vec3 {
        match (self.face, self.cuboid) {
            (Some(face), _) => -face.outward(),
            (_, Some(_)) => Face::facing(self.velocity.into()).outward(),
            _ => Vec3::from(self.velocity).normalize(),
        }
    }

    /// The flat box that it covers, or one that holds its disc.
    pub fn mouth(&self, tank: Cuboid) -> Cuboid {
        let (face, mut bounds) = match (self.face, self.cuboid, self.disc) {
            (_, _, Some(Ball { center, radius })) => return Cuboid::around(center.into(), radius),
            (Some(face), ..) => (face, tank),
            (_, cuboid, _) => (Face::facing(self.velocity.into()), cuboid.unwrap_or(tank)),
        };
        bounds.max[2] = bounds.max[2].min(bounds.min[2] + self.depth.unwrap_or(f64::INFINITY));
        let plane = face.of(&bounds);
        (bounds.min[face.axis()], bounds.max[face.axis()]) = (plane, plane);
        bounds
    }

    /// The greatest speed that it gives anywhere, roughly.
    pub fn top_speed(&self) -> f64 {
        let peak = if self.profile == Profile::Parabolic { 1.5 } else { 1.0 };
        peak * Vec3::from(self.velocity).norm() * self.track().extremes()[0][0]
    }
}
