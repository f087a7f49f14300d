//! The keys that let an obstacle move freely.

use nalgebra::Matrix3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::families::shapes::direction;
use crate::families::sph::sampling::Moments;
use crate::geometry::Vec3;
use crate::text::brief;
use crate::{Error, Result};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RigidKeys {
    /// This or `mass` lets it move freely.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "kg/m^3"))]
    pub density: Option<f64>,
    /// Its mass, which is for each metre in 2-D.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "kg"))]
    pub mass: Option<f64>,
    /// Where its centre of mass starts. The default is that of a uniform solid.
    #[schemars(extend("unit" = "m"))]
    pub center_of_mass: Option<[f64; 3]>,
    /// Its moments of inertia about that point, along its own axes before `rotation`. The defaults are
    /// a uniform solid's.
    #[schemars(extend("unit" = "kg m^2"))]
    pub inertia: Option<[f64; 3]>,
    /// The ways in which it may move. The default is all of them.
    pub free: Option<Vec<Freedom>>,
    /// Its velocity at the start.
    #[schemars(extend("unit" = "m/s"))]
    pub velocity: Option<[f64; 3]>,
    /// Its rates of turn about x, y and z at the start, in degrees a second.
    pub spin: Option<[f64; 3]>,
    /// Lets it only turn about an axis.
    pub hinge: Option<Hinge>,
    /// Springs between it and fixed points, which push as well as pull.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spring: Vec<Line>,
    /// Mooring lines, which only pull.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mooring: Vec<Line>,
    /// Whether it collides with the tank and other solids. The default is true.
    pub contact: Option<bool>,
    /// Coulomb's coefficient in those contacts. The default is 0.5.
    #[schemars(range(min = 0))]
    pub friction: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Freedom {
    /// Along x.
    X,
    /// Along y.
    Y,
    /// Along z.
    Z,
    /// About x.
    Roll,
    /// About y.
    Pitch,
    /// About z.
    Yaw,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hinge {
    /// A point of the axis.
    #[schemars(extend("unit" = "m"))]
    pub point: [f64; 3],
    /// Its direction. The default is y.
    pub axis: Option<[f64; 3]>,
    /// The moment in N m that turns the body back, for each radian from its start.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub stiffness: f64,
    /// The moment in N m that resists it, for each radian a second.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub damping: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Line {
    /// Where it is tied to the body, at the start.
    #[schemars(extend("unit" = "m"))]
    pub from: [f64; 3],
    /// Its fixed end.
    #[schemars(extend("unit" = "m"))]
    pub to: [f64; 3],
    /// Its length under no load. The default is the distance between its ends at the start.
    #[schemars(range(min = 0), extend("unit" = "m"))]
    pub length: Option<f64>,
    /// The newtons that stretch it by a metre.
    #[schemars(range(min = 0))]
    pub stiffness: f64,
    /// The newtons that resist stretching at a metre a second.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub damping: f64,
    /// The newtons that a metre of a mooring line weighs in water. It then hangs as a catenary, and
    /// any that is left over lies level with its anchor.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub weight: f64,
}

impl Line {
    /// The distance between its ends at the start.
    fn span(&self) -> f64 {
        (Vec3::from(self.to) - Vec3::from(self.from)).norm()
    }

    pub fn rest_length(&self) -> f64 {
        self.length.unwrap_or(self.span())
    }
}

/// A free body as it is simulated, at the start.
#[derive(Clone, Copy)]
pub struct RigidBody {
    pub mass: f64,
    pub centre: Vec3,
    /// About the centre of mass.
    pub inertia: Matrix3<f64>,
    /// The point that it turns about: its hinge, or its centre of mass.
    pub reference: Vec3,
    /// 1 along the axes that this point may move along.
    pub freedom: Vec3,
    /// The projection on the axes that it may turn about.
    pub axes: Matrix3<f64>,
}

impl RigidBody {
    pub fn inertia_about_reference(&self) -> Matrix3<f64> {
        let arm = (self.centre - self.reference).cross_matrix();
        self.inertia - arm * arm * self.mass
    }
}

impl RigidKeys {
    pub fn is_free(&self) -> bool {
        self.density.is_some() || self.mass.is_some()
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.spring.iter().chain(&self.mooring)
    }

    /// A note for each spring or mooring line that starts under load, beyond the rounding of its length.
    pub fn preload_notes(&self, key: &str) -> Vec<String> {
        let mut notes = Vec::new();
        for (kind, lines, pushes) in
            [("spring", &self.spring, true), ("mooring", &self.mooring, false)]
        {
            for (index, line) in lines.iter().enumerate() {
                let stretch = line.span() - line.rest_length();
                let loaded_by = if pushes { stretch.abs() } else { stretch };
                if loaded_by > 1e-3 * line.span() {
                    let state = if stretch > 0.0 { "stretched" } else { "compressed" };
                    let [by, force, span] =
                        [loaded_by, loaded_by * line.stiffness, line.span()].map(brief);
                    notes.push(format!(
                        "{key}.{kind}.{index} starts {state} by {by} m, so it jolts the body with {force} N. Its ends are {span} m apart"
                    ));
                }
            }
        }
        notes
    }

    /// Puts its points in the plane y = 0.
    pub fn flatten(&mut self) {
        let ends = self
            .spring
            .iter_mut()
            .chain(&mut self.mooring)
            .flat_map(|line| [&mut line.from, &mut line.to]);
        let others =
            self.hinge.iter_mut().map(|hinge| &mut hinge.point).chain(&mut self.center_of_mass);
        ends.chain(others).for_each(|point| point[1] = 0.0);
    }

    pub fn check(&self, dimensions: u32, key: &str) -> Result<()> {
        let refuse = |part: &str, why: &str| Err(Error::at_key(format!("{key}.{part}"), why));
        let given = [
            ("center_of_mass", self.center_of_mass.is_some()),
            ("inertia", self.inertia.is_some()),
            ("free", self.free.is_some()),
            ("velocity", self.velocity.is_some()),
            ("spin", self.spin.is_some()),
            ("hinge", self.hinge.is_some()),
            ("spring", !self.spring.is_empty()),
            ("mooring", !self.mooring.is_empty()),
            ("contact", self.contact.is_some()),
            ("friction", self.friction.is_some()),
        ];
        let is_catenary = |line: &&Line| line.weight > 0.0;
        let is_unsound = |line: &Line| {
            line.stiffness == 0.0
                || line.rest_length() == 0.0
                || line.damping > 0.0
                || line.to[2] > line.from[2]
        };
        if let Some((part, _)) = given.iter().find(|(_, is_given)| *is_given && !self.is_free()) {
            return refuse(
                part,
                "this is for a body that moves freely; give it a `density` or a `mass`",
            );
        } else if self.density.is_some() && self.mass.is_some() {
            return refuse("mass", "give a `density` or a `mass`, and not both");
        } else if self.hinge.is_some() && self.free.is_some() {
            return refuse("free", "a hinge already says how the body may move");
        } else if self
            .inertia
            .is_some_and(|it| it[1] <= 0.0 || dimensions == 3 && it[0].min(it[2]) <= 0.0)
        {
            return refuse("inertia", "moments of inertia must be above 0");
        } else if self.spring.iter().any(|line| is_catenary(&line)) {
            return refuse("spring", "only a mooring line has a `weight`");
        } else if self.mooring.iter().filter(is_catenary).any(is_unsound) {
            return refuse(
                "mooring",
                "a line with a `weight` needs a stiffness, a length and an anchor below the body, and has no damping",
            );
        }
        let axis = self
            .hinge
            .and_then(|hinge| hinge.axis)
            .map(|axis| direction(axis, format!("{key}.hinge.axis")));
        match axis.transpose()? {
            Some(axis) if dimensions == 2 && axis.y.abs() < 1.0 => {
                refuse("hinge.axis", "in 2-D a hinge lies along y")
            }
            _ => Ok(()),
        }
    }

    /// The body, given its shape's moments and the rotation that the scene gives that shape.
    pub fn body(&self, shape: Moments, rotation: Matrix3<f64>, dimensions: u32) -> RigidBody {
        let mass = self.mass.unwrap_or(self.density.unwrap_or(0.0) * shape.volume);
        let centre = Vec3::from(self.center_of_mass.unwrap_or(shape.centre));
        let inertia = match self.inertia {
            Some([_, pitch, _]) if dimensions == 2 => Matrix3::identity() * pitch,
            Some(own) => rotation * Matrix3::from_diagonal(&own.into()) * rotation.transpose(),
            None => Matrix3::from(shape.inertia) * (mass / shape.volume),
        };
        let may = |way: Freedom| {
            let is_in_plane =
                dimensions == 3 || [Freedom::X, Freedom::Z, Freedom::Pitch].contains(&way);
            f64::from(is_in_plane && self.free.as_ref().is_none_or(|free| free.contains(&way)))
        };
        let (reference, freedom, axes) = match self.hinge {
            Some(Hinge { point, axis, .. }) => {
                let axis = axis.map_or(Vec3::y(), |axis| Vec3::from(axis).normalize());
                (point.into(), Vec3::zeros(), axis * axis.transpose())
            }
            None => (
                centre,
                [Freedom::X, Freedom::Y, Freedom::Z].map(may).into(),
                Matrix3::from_diagonal(
                    &[Freedom::Roll, Freedom::Pitch, Freedom::Yaw].map(may).into(),
                ),
            ),
        };
        RigidBody { mass, centre, inertia, reference, freedom, axes }
    }

    /// The longest sub-interval at which its springs and dampers are stable.
    pub fn stable_dt(&self, body: &RigidBody) -> f64 {
        let about = body.axes * body.inertia_about_reference() * body.axes;
        let turning = about
            .symmetric_eigenvalues()
            .iter()
            .copied()
            .filter(|&it| it > 1e-9 * about.trace())
            .fold(f64::INFINITY, f64::min);
        let lines = self.lines().map(|line| {
            let arm2 = (Vec3::from(line.from) - body.reference).norm_squared();
            [line.stiffness, line.damping].map(|it| it * (body.mass.recip() + arm2 / turning))
        });
        let hinge = self.hinge.map(|hinge| [hinge.stiffness / turning, hinge.damping / turning]);
        let [rate2, rate] =
            lines.chain(hinge).fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
        0.3 / rate2.sqrt().max(rate)
    }
}
