//! Orbital elements: placing a group by them, and finding those of a body.

use std::f64::consts::{PI, TAU};

use nalgebra::Rotation3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Vec3;
use crate::primitives::random::Draws;
use crate::{Error, Result};

/// What an orbit is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reference {
    /// One body, with G times the two masses.
    #[default]
    Body,
    /// The centre of mass of all the bodies, with G times their total mass.
    Barycentre,
    /// The centre of mass of the bodies that come before, with G times their mass and its own.
    Jacobi,
}

/// The names of the elements, in the order in which `elements` gives them.
pub const ELEMENTS: [&str; 6] =
    ["semi_major_axis", "eccentricity", "inclination", "node", "periapsis", "mean_anomaly"];

/// A Kepler orbit about earlier groups, in place of `position` and `velocity`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Orbit {
    /// What it goes round. The barycentre is that of this group and those before it.
    pub about: Reference,
    /// If that is a body, the index of its group, counted from 0.
    pub around: usize,
    /// Half of the ellipse's long axis. A hyperbola's may have either sign.
    #[schemars(extend("unit" = "length"))]
    pub semi_major_axis: f64,
    /// 0 is a circle, and above 1 is a hyperbola.
    #[schemars(range(min = 0, max = 1e6))]
    pub eccentricity: f64,
    /// The tilt from the x-y plane.
    #[schemars(extend("unit" = "degrees"))]
    pub inclination: f64,
    /// The longitude of the ascending node, from x.
    #[schemars(extend("unit" = "degrees"))]
    pub node: f64,
    /// The argument of periapsis, from the node.
    #[schemars(extend("unit" = "degrees"))]
    pub periapsis: f64,
    /// How far round it starts: 0 is at periapsis. A hyperbola approaches while this is negative.
    #[schemars(extend("unit" = "degrees"))]
    pub mean_anomaly: f64,
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
            about: Reference::Body,
            around: 0,
            semi_major_axis: 1.0,
            eccentricity: 0.0,
            inclination: 0.0,
            node: 0.0,
            periapsis: 0.0,
            mean_anomaly: 0.0,
        }
    }
}

impl Orbit {
    /// A circle whose node, periapsis and starting place are drawn at random.
    pub fn at_random_angles(draws: &mut Draws) -> Self {
        let [node, periapsis, mean_anomaly] = [(); 3].map(|()| 360.0 * draws.uniform());
        Self { node, periapsis, mean_anomaly, ..Self::default() }
    }

    pub fn check(&self, key: &str) -> Result<()> {
        let Self { semi_major_axis: a, eccentricity: e, .. } = *self;
        let faults = [
            (
                "eccentricity",
                (e - 1.0).abs() < 0.999e-6,
                "a parabola has no semi-major axis; use an eccentricity at least 1e-6 from 1",
            ),
            (
                "semi_major_axis",
                a == 0.0 || a < 0.0 && e < 1.0,
                "an ellipse needs a `semi_major_axis` above 0",
            ),
            (
                "around",
                self.around > 0 && self.about != Reference::Body,
                "only an orbit about a body has this",
            ),
        ];
        Error::at_first(key, &faults)
    }

    /// For a semi-major axis and a `gm` of 1: the position in the orbit's own plane, the velocity
    /// times the distance, and that distance.
    fn in_plane(&self) -> (Vec3, Vec3, f64) {
        let e = self.eccentricity;
        if e > 1.0 {
            // Newton's method converges from beyond the root.
            let mean = self.mean_anomaly.to_radians();
            let anomaly = (0..100).fold((mean / (e - 1.0)).asinh(), |x, _| {
                x - (e * x.sinh() - x - mean) / (e * x.cosh() - 1.0)
            });
            let (sinh, cosh, stretch) = (anomaly.sinh(), anomaly.cosh(), (e * e - 1.0).sqrt());
            return (
                Vec3::new(e - cosh, stretch * sinh, 0.0),
                Vec3::new(-sinh, stretch * cosh, 0.0),
                e * cosh - 1.0,
            );
        }
        // Newton's method for Kepler's equation converges from π for any eccentricity.
        let mean = self.mean_anomaly.rem_euclid(360.0).to_radians();
        let anomaly = (0..60).fold(PI, |x, _| x - (x - e * x.sin() - mean) / (1.0 - e * x.cos()));
        let ((sin, cos), squash) = (anomaly.sin_cos(), (1.0 - e * e).sqrt());
        (Vec3::new(cos - e, squash * sin, 0.0), Vec3::new(-sin, squash * cos, 0.0), 1.0 - e * cos)
    }

    /// The relative position and velocity, where `gm` is G times both masses.
    pub fn state(&self, gm: f64) -> (Vec3, Vec3) {
        let ((position, heading, distance), a) = (self.in_plane(), self.semi_major_axis.abs());
        let about = |axis, degrees: f64| Rotation3::from_axis_angle(&axis, degrees.to_radians());
        let turn = about(Vec3::z_axis(), self.node)
            * about(Vec3::x_axis(), self.inclination)
            * about(Vec3::z_axis(), self.periapsis);
        (turn * position * a, turn * heading * ((gm / a).sqrt() / distance))
    }
}

/// The elements of a relative position and velocity, with angles in degrees. A hyperbola's semi-major axis is
/// negative. An orbit in the x-y plane has its node at x, and a circle has its periapsis at the node.
pub fn elements(r: Vec3, v: Vec3, gm: f64) -> [f64; 6] {
    let (spin, towards_periapsis) = (r.cross(&v), v.cross(&r.cross(&v)) / gm - r.normalize());
    let (a, e) = (1.0 / (2.0 / r.norm() - v.norm_squared() / gm), towards_periapsis.norm());
    let pole = spin.try_normalize(0.0).unwrap_or(Vec3::z());
    let node = Vec3::z().cross(&pole).try_normalize(1e-14).unwrap_or(Vec3::x());
    let angle = |from: Vec3, to: Vec3| from.cross(&to).dot(&pole).atan2(from.dot(&to));
    let periapsis = towards_periapsis.try_normalize(1e-14).unwrap_or(node);
    let (radial, half) = (r.dot(&v) / (gm * a.abs()).sqrt(), angle(periapsis, r) / 2.0);
    let mean = if a < 0.0 {
        radial - (radial / e).asinh()
    } else {
        let anomaly =
            2.0 * ((1.0 - e).max(0.0).sqrt() * half.sin()).atan2((1.0 + e).sqrt() * half.cos());
        (anomaly - radial).rem_euclid(TAU)
    };
    let turns = [node.y.atan2(node.x), angle(node, periapsis)].map(|it| it.rem_euclid(TAU));
    let [inclination, node, periapsis, mean] =
        [pole.xy().norm().atan2(pole.z), turns[0], turns[1], mean].map(f64::to_degrees);
    let all = [a, e, inclination, node, periapsis, mean];
    if all.iter().all(|value| value.is_finite()) { all } else { [0.0; 6] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_state_has_the_energy_plane_and_periapsis_of_its_elements() {
        let orbit = Orbit {
            semi_major_axis: 2.0,
            eccentricity: 0.6,
            inclination: 30.0,
            node: 90.0,
            periapsis: 90.0,
            mean_anomaly: 123.0,
            ..Orbit::default()
        };
        let (r, v) = orbit.state(5.0);
        let (spin, root3) = (r.cross(&v), 3f64.sqrt());
        assert!((v.norm_squared() / 2.0 - 5.0 / r.norm() + 5.0 / 4.0).abs() < 1e-12);
        assert!((spin.normalize() - Vec3::new(0.5, 0.0, root3 / 2.0)).norm() < 1e-12);
        assert!(
            (v.cross(&spin) / 5.0 - r.normalize() - 0.6 * Vec3::new(-root3 / 2.0, 0.0, 0.5)).norm()
                < 1e-12
        );
        let anomaly = ((1.0 - r.norm() / 2.0) / 0.6).acos();
        assert!(((anomaly - 0.6 * anomaly.sin()).to_degrees() - 123.0).abs() < 1e-9);
    }
}
