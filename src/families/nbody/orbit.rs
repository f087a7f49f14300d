//! Placing a group by its orbital elements.

use nalgebra::Rotation3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Vec3;

/// A Kepler ellipse about an earlier group, in place of `position` and `velocity`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Orbit {
    /// The index of the group that it goes round, counted from 0.
    pub around: usize,
    /// Half of the ellipse's long axis.
    #[schemars(extend("exclusiveMinimum" = 0, "unit" = "length"))]
    pub semi_major_axis: f64,
    /// 0 is a circle.
    #[schemars(range(min = 0, max = 0.999999))]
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
    /// How far round it starts: 0 is at periapsis.
    #[schemars(extend("unit" = "degrees"))]
    pub mean_anomaly: f64,
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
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
    /// The relative position and velocity, where `gm` is G times both masses.
    pub fn state(&self, gm: f64) -> (Vec3, Vec3) {
        let (a, e, mean) = (
            self.semi_major_axis,
            self.eccentricity,
            self.mean_anomaly.rem_euclid(360.0).to_radians(),
        );
        // Newton's method for Kepler's equation converges from π for any eccentricity.
        let anomaly = (0..60)
            .fold(std::f64::consts::PI, |x, _| x - (x - e * x.sin() - mean) / (1.0 - e * x.cos()));
        let ((sin, cos), squash) = (anomaly.sin_cos(), (1.0 - e * e).sqrt());
        let about = |axis, degrees: f64| Rotation3::from_axis_angle(&axis, degrees.to_radians());
        let turn = about(Vec3::z_axis(), self.node)
            * about(Vec3::x_axis(), self.inclination)
            * about(Vec3::z_axis(), self.periapsis);
        let speed = (gm / a).sqrt() / (1.0 - e * cos);
        (
            turn * Vec3::new(cos - e, squash * sin, 0.0) * a,
            turn * Vec3::new(-sin, squash * cos, 0.0) * speed,
        )
    }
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
            around: 0,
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
