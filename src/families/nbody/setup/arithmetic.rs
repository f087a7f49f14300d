//! Choosing and checking the precision and the solver, which depend on the device as well as the scene.

use crate::compute::{Tuning, Variant};
use crate::families::nbody::device::device_scale;
use crate::families::nbody::initial_conditions::FEW;
use crate::families::nbody::table::{IntegratorChoice, Method, Nbody, Precision};
use crate::geometry::Vec3;
use crate::text::brief;
use crate::{Error, Result};

/// Separations as parts of the distance from the frame's origin: one that single precision cannot
/// resolve, and one that it resolves no better than a part in a thousand.
const UNRESOLVED: f64 = 1e-6;
pub const POORLY_RESOLVED: f64 = 1e-4;
/// The most that the farthest body's distance may be of a typical one's, in single precision.
const WIDEST_RANGE: f64 = 1e15;
/// In single precision, a bound system this many of its radii from the origin gains about a
/// thousandth of its energy in 100,000 sub-intervals. The gain grows as the square.
const FARTHEST_IN_RADII: f64 = 1000.0;
/// This many of its radii from the origin, a system is a few of the tree's finest cells across.
const FARTHEST_SORTED: f64 = 3e4;

const USE_DOUBLE_AND_DIRECT: &str = "set nbody.precision=double and nbody.solver=direct";
const USE_DOUBLE: &str = "set nbody.precision=double";

impl Nbody {
    /// Chooses the precision and the solver, which also depend on the device.
    pub fn choose_arithmetic(&mut self, tuning: Tuning, warnings: &mut Vec<String>) {
        let is_hermite = self.integrator() != IntegratorChoice::Leapfrog;
        if self.needs_double() {
            self.solver = if is_hermite { Method::Direct } else { self.solver };
            self.precision = Precision::Double;
        }
        let is_listed = self.bodies.iter().all(|group| group.model.is_none());
        let is_few =
            is_hermite || is_listed && self.initial().count() <= FEW && self.solver != Method::Tree;
        let wants_exact_forces = match self.precision {
            Precision::Auto => is_few,
            precision => is_hermite || precision == Precision::Double,
        };
        if self.precision == Precision::Auto {
            let wants_double = is_few || self.single_precision_heats_a_system();
            if wants_double && !tuning.has_double {
                warnings.push("this device has no double precision, so single is used and orbits are less exact; choose another from `motes devices`, if one has it".into());
            }
            self.precision = if wants_double && tuning.has_double {
                Precision::Double
            } else {
                Precision::Single
            };
        }
        if self.solver == Method::Auto {
            let is_too_coarse =
                self.precision == Precision::Double && self.tree_sorts_too_coarsely();
            self.solver = if !wants_exact_forces && !is_too_coarse && self.suits_tree(tuning) {
                Method::Tree
            } else {
                Method::Direct
            };
        }
    }

    /// Whether the tree is the faster, by where the two crossed on an H100 and on two CPU cores.
    /// Other GPUs have a slower direct sum, and their figure is an estimate.
    fn suits_tree(&self, tuning: Tuning) -> bool {
        let crossover = match tuning.variant {
            _ if self.side().is_some() => FEW,
            Variant::Cpu => 4_000,
            Variant::Gpu => 40_000,
            Variant::Nvidia => 60_000,
        };
        self.statistics.massive > crossover
    }

    /// Checks the precision and the solver.
    pub fn validate_arithmetic(&self, warnings: &mut Vec<String>) -> Result<()> {
        let statistics = &self.statistics;
        if self.precision == Precision::Double && self.solver == Method::Direct {
            return Ok(());
        }
        if statistics.farthest > WIDEST_RANGE * statistics.typical_radius {
            let (far, usual) = (brief(statistics.farthest), brief(statistics.typical_radius));
            let why = format!(
                "a body is {far} away while most are within {usual}, which is too wide for single precision; {USE_DOUBLE_AND_DIRECT}"
            );
            return Err(Error::at_key("nbody.precision", why));
        }
        // The tree finds offsets as finely as the bodies' own precision holds them.
        if self.precision == Precision::Double {
            return Ok(());
        }
        let is_rounded = self.single_precision_heats_a_system();
        warnings.extend(statistics.excursion.filter(|_| is_rounded).map(|excursion| {
            let (radius, distance) = (brief(excursion.radius), brief(excursion.distance));
            format!(
                "a bound system of radius {radius} ranges over distances of {distance}, and rounding to single precision will heat it; {USE_DOUBLE}"
            )
        }));
        let Some(pair) = statistics.closest_pair.filter(|_| !self.softening_hides_rounding())
        else {
            return Ok(());
        };
        let ([a, b], resolution) = (pair.ids, pair.resolution(self.least_softening()));
        let close = format!(
            "bodies {a} and {b} are too close for single precision to find their pull well; raise nbody.softening, or {USE_DOUBLE}"
        );
        if resolution < UNRESOLVED {
            return Err(Error::at_key("nbody.softening", close));
        }
        warnings.extend((resolution < POORLY_RESOLVED).then_some(close));
        Ok(())
    }

    /// Whether rounding each step's positions to single precision would heat a bound system.
    fn single_precision_heats_a_system(&self) -> bool {
        self.statistics.excursion.is_some_and(|far| far.distance > FARTHEST_IN_RADII * far.radius)
    }

    /// Whether a bound system would fall into so few of the cells that the tree sorts by that the tree
    /// would be slower than summing every pair.
    fn tree_sorts_too_coarsely(&self) -> bool {
        self.statistics.excursion.is_some_and(|far| far.distance > FARTHEST_SORTED * far.radius)
    }

    /// Whether the softening is so large that no pair can be too close for single precision.
    pub fn softening_hides_rounding(&self) -> bool {
        let offset = Vec3::from(self.statistics.centre) - device_scale(self).frame.origin;
        self.least_softening() > POORLY_RESOLVED * (self.statistics.typical_radius + offset.amax())
    }
}

#[cfg(test)]
mod tests {
    use crate::compute::Tuning;
    use crate::{Overrides, Scene};

    #[test]
    fn without_double_precision_a_wish_for_it_is_a_warning_and_a_demand_is_an_error() {
        let tuning = Tuning { has_double: false, ..Tuning::TYPICAL };
        let fitted = Scene::load("figure-eight").unwrap().fitted(tuning).unwrap();
        assert!(fitted.to_toml().unwrap().contains("precision = \"single\""));
        assert!(fitted.warnings()[0].contains("no double precision"));
        let demanding = Scene::load_with(
            "figure-eight",
            &Overrides::default().set("nbody.precision", "double"),
        );
        let error = demanding.unwrap().fitted(tuning).unwrap_err();
        assert!(error.to_string().contains("--device"));
    }
}
