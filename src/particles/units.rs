//! Physical units, and quantities that carry their own.

use std::f64::consts::PI;

use crate::text::{brief, rounded};

/// In SI. The Sun's GM is that of JPL's DE440, and G is CODATA 2018's.
pub const G: f64 = 6.674_30e-11;
const SUN: f64 = 1.327_124_400_412_794e20 / G;
pub const LIGHT_SPEED: f64 = 299_792_458.0;
const AU: f64 = 149_597_870_700.0;
const PARSEC: f64 = AU * 648_000.0 / PI;
const YEAR: f64 = 31_557_600.0;

/// The powers of length, mass and time.
pub type Dimension = [i32; 3];

pub const NUMBER: Dimension = [0, 0, 0];
pub const LENGTH: Dimension = [1, 0, 0];
pub const MASS: Dimension = [0, 1, 0];
pub const TIME: Dimension = [0, 0, 1];
pub const SPEED: Dimension = [1, 0, -1];
pub const ACCELERATION: Dimension = [1, 0, -2];
pub const POTENTIAL: Dimension = [2, 0, -2];
pub const DENSITY: Dimension = [-3, 1, 0];
pub const PRESSURE: Dimension = [-1, 1, -2];
pub const ENERGY: Dimension = [2, 1, -2];
pub const GRAVITATIONAL_CONSTANT: Dimension = [3, -1, -2];

/// Spellings, and the size in SI.
const UNITS: &[(&[&str], f64, Dimension)] = &[
    (&["m"], 1.0, LENGTH),
    (&["mm"], 1e-3, LENGTH),
    (&["cm"], 1e-2, LENGTH),
    (&["km"], 1e3, LENGTH),
    (&["Mm"], 1e6, LENGTH),
    (&["Rsun", "R_sun", "solRad"], 6.957e8, LENGTH),
    (&["au"], AU, LENGTH),
    (&["ly", "lyr"], LIGHT_SPEED * YEAR, LENGTH),
    (&["pc"], PARSEC, LENGTH),
    (&["kpc"], 1e3 * PARSEC, LENGTH),
    (&["Mpc"], 1e6 * PARSEC, LENGTH),
    (&["kg"], 1.0, MASS),
    (&["g"], 1e-3, MASS),
    (&["Msun", "Msol", "M_sun", "solMass", "M☉"], SUN, MASS),
    (&["Mjup", "M_jup", "jupiterMass"], 1.266_865_3e17 / G, MASS),
    (&["Mearth", "M_earth", "earthMass"], 3.986_004e14 / G, MASS),
    (&["kms", "kmps"], 1e3, SPEED),
    (&["mps"], 1.0, SPEED),
    (&["Pa"], 1.0, PRESSURE),
    (&["kPa"], 1e3, PRESSURE),
    (&["s", "sec"], 1.0, TIME),
    (&["ms"], 1e-3, TIME),
    (&["min"], 60.0, TIME),
    (&["h"], 3600.0, TIME),
    (&["day", "days", "d"], 86_400.0, TIME),
    (&["yr", "year", "years"], YEAR, TIME),
    (&["kyr"], 1e3 * YEAR, TIME),
    (&["Myr"], 1e6 * YEAR, TIME),
    (&["Gyr"], 1e9 * YEAR, TIME),
];

/// The size in SI and the dimension of a unit such as `km/s`, `kg/m^3` or `km s-1`.
fn parse_unit(text: &str) -> Option<(f64, Dimension)> {
    let (mut size, mut dimension) = (1.0, [0; 3]);
    for (index, part) in text.split('/').enumerate() {
        let factors: Vec<_> = part.split([' ', '*']).filter(|factor| !factor.is_empty()).collect();
        if factors.is_empty() && index > 0 {
            return None;
        }
        for factor in factors.into_iter().filter(|&factor| factor != "1") {
            let factor = factor.replace('²', "2").replace('³', "3").replace('^', "");
            let (name, power) = factor.split_at(
                factor.find(|c: char| c == '-' || c.is_ascii_digit()).unwrap_or(factor.len()),
            );
            let power = if power.is_empty() { 1 } else { power.parse::<i8>().ok()?.into() }
                * if index > 0 { -1 } else { 1 };
            let (_, own_size, own) = {
                let in_any_case = || {
                    UNITS.iter().find(|(names, ..)| {
                        names.iter().any(|known| known.eq_ignore_ascii_case(name))
                    })
                };
                UNITS.iter().find(|(names, ..)| names.contains(&name)).or_else(in_any_case)?
            };
            size *= own_size.powi(power);
            dimension.iter_mut().zip(own).for_each(|(sum, own)| *sum += own * power);
        }
    }
    Some((size, dimension))
}

/// Whether `text` is a unit that Motes knows.
pub fn is_unit(text: &str) -> bool {
    parse_unit(text).is_some_and(|(_, dimension)| dimension != [0; 3])
}

/// The dimension that a parameter's declaration names: a word such as `speed`, or a unit.
pub fn dimension_named(name: &str) -> Option<Dimension> {
    let words = [("length", LENGTH), ("mass", MASS), ("time", TIME), ("speed", SPEED)];
    words
        .into_iter()
        .find(|(word, _)| *word == name)
        .map(|(_, dimension)| dimension)
        .or_else(|| Some(parse_unit(name)?.1))
}

/// A scene's units of length, mass and time, in SI.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct System(pub [f64; 3]);

impl System {
    pub const SI: Self = Self([1.0; 3]);
    pub const AU_YR_MSUN: Self = Self([AU, SUN, YEAR]);
    pub const KPC_MYR_MSUN: Self = Self([1e3 * PARSEC, SUN, 1e6 * YEAR]);

    pub const PC_MYR_MSUN: Self = Self([PARSEC, SUN, 1e6 * YEAR]);
    pub const KPC_KMS_MSUN: Self = Self([1e3 * PARSEC, SUN, PARSEC]);

    /// The units that GADGET's examples use: about a kiloparsec, 10¹⁰ suns and a kilometre a second.
    pub const GADGET: Self = Self::of_cgs([3.085_678e21, 1.989e43, 1e5]);
    pub const GADGET_MPC: Self = Self::of_cgs([3.085_678e24, 1.989e43, 1e5]);

    /// From the units of length, mass and speed in centimetres, grams and seconds, as GADGET gives them.
    pub const fn of_cgs([length, mass, speed]: [f64; 3]) -> Self {
        Self([length / 100.0, mass / 1000.0, length / speed])
    }

    /// The inverse of `of_cgs`, without the digits that rounding adds.
    pub fn cgs(self) -> [f64; 3] {
        [(LENGTH, 100.0), (MASS, 1000.0), (SPEED, 100.0)]
            .map(|(dimension, per_si)| rounded(self.size(dimension) * per_si, 15))
    }

    /// The size in SI of this system's unit of a dimension.
    pub fn size(self, dimension: Dimension) -> f64 {
        self.0.iter().zip(dimension).map(|(size, power)| size.powi(power)).product()
    }

    /// The name of this system's unit of length, mass, time or speed. It is empty if there is none.
    pub fn unit(self, dimension: Dimension) -> String {
        // GADGET's kiloparsec has only seven digits.
        let is_own =
            |name: &String| self.factor(name, dimension).is_some_and(|it| (it - 1.0).abs() < 1e-6);
        let names: Vec<_> = match dimension {
            SPEED => vec![format!("{}/{}", self.unit(LENGTH), self.unit(TIME)), "km/s".into()],
            _ => UNITS.iter().map(|(names, ..)| names[0].into()).collect(),
        };
        names.into_iter().find(is_own).unwrap_or_default()
    }

    /// The gravitational constant.
    pub fn g(self) -> f64 {
        G / self.size(GRAVITATIONAL_CONSTANT)
    }

    /// One `unit` in this system, if that is a known unit of this dimension.
    pub fn factor(self, unit: &str, dimension: Dimension) -> Option<f64> {
        let (size, _) = parse_unit(unit).filter(|(_, found)| *found == dimension)?;
        Some(ratio(size, self.size(dimension)))
    }
}

impl std::fmt::Display for System {
    /// Its units of length, mass and speed, in those that suit their size.
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let is_galactic = self.size(LENGTH) > 1e3 * AU;
        let usual = if is_galactic { ["kpc", "Msun", "km/s"] } else { ["m", "kg", "m/s"] };
        let [length, mass, speed] = [0, 1, 2].map(|k| {
            let dimension = [LENGTH, MASS, SPEED][k];
            let size = self.factor(usual[k], dimension).map_or(1.0, f64::recip);
            let own = Some(self.unit(dimension)).filter(|name| !name.is_empty());
            own.unwrap_or_else(|| format!("{} {}", brief(size), usual[k]))
        });
        write!(out, "{length}, {mass} and {speed}")
    }
}

/// How many of the unit `to` make the unit `from`. It is exactly 1 if they differ only by rounding.
pub fn ratio(from: f64, to: f64) -> f64 {
    if (from / to - 1.0).abs() < 1e-14 { 1.0 } else { from / to }
}

/// A scene's units, for a program that has quantities in others.
#[derive(Clone, Copy, Debug)]
pub struct UnitSystem(pub(crate) Option<System>);

impl UnitSystem {
    /// Whether Motes knows a unit, such as `km/s`.
    pub fn knows(unit: &str) -> bool {
        is_unit(unit)
    }

    /// A quantity such as `200 km/s` in the scene's units. `dimension` is `length`, `mass`, `time`,
    /// `speed`, or any unit of the right kind, such as `kg/m^3`.
    pub fn value(self, quantity: &str, dimension: &str) -> crate::Result<f64> {
        let (parsed, powers) = (Quantity::parse(quantity), dimension_named(dimension));
        let parsed = parsed.ok_or_else(|| format!("`{quantity}` is not a number with a unit"));
        let powers = powers.ok_or_else(|| format!("`{dimension}` is not a dimension"));
        parsed.and_then(|it| it.value(self.0, powers?)).map_err(crate::Error::input)
    }
}

/// A number, and perhaps a unit after it: `2`, `2Gyr`, `200 km/s`.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub number: f64,
    unit: String,
}

impl Quantity {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let numeric =
            text.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)).unwrap_or(text.len());
        let (number, unit) = text.split_at(numeric);
        let number = number.parse().ok().filter(|number: &f64| number.is_finite())?;
        let unit = unit.trim();
        (unit.is_empty()
            || unit.starts_with(|c: char| c.is_alphabetic() || c == '/')
            || unit.starts_with("1/"))
        .then(|| Self { number, unit: unit.into() })
    }

    /// The value in a scene's units, if it has any.
    pub fn value(&self, system: Option<System>, dimension: Dimension) -> Result<f64, String> {
        let unit = &self.unit;
        if unit.is_empty() {
            return Ok(self.number);
        }
        let system = system.ok_or_else(|| {
            format!("this scene has no physical units, so `{unit}` means nothing; give a plain number (an N-body scene can set nbody.units)")
        })?;
        system.factor(unit, dimension).map(|factor| self.number * factor).ok_or_else(|| {
            let fitting =
                UNITS.iter().filter(|(.., own)| (0..3).any(|k| own[k] != 0 && dimension[k] != 0));
            let names: Vec<_> = fitting.map(|(names, ..)| names[0]).collect();
            format!(
                "`{unit}` is not a unit of this quantity. Units are made from {}",
                names.join(", ")
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str, system: System, dimension: Dimension) -> Result<f64, String> {
        Quantity::parse(text).ok_or("no quantity")?.value(Some(system), dimension)
    }

    #[test]
    fn unit_systems_give_the_published_gravitational_constants() {
        // Gauss's constant squared, per Julian year; and 4.300917e-6 kpc (km/s)² per solar mass.
        assert!(
            (System::AU_YR_MSUN.g() / (0.017_202_098_95_f64 * 365.25).powi(2) - 1.0).abs() < 1e-10
        );
        assert!(
            (System::KPC_MYR_MSUN.g() / (4.300_917e-6 * 1.022_712e-3_f64.powi(2)) - 1.0).abs()
                < 1e-5
        );
    }

    #[test]
    fn quantities_convert_to_a_scenes_units() {
        let galactic = System::KPC_MYR_MSUN;
        assert_eq!(value("2Gyr", galactic, TIME), Ok(2000.0));
        assert_eq!(value("1e10 Msun", galactic, MASS), Ok(1e10));
        assert_eq!(value("1 g/cm^3", System::SI, [-3, 1, 0]).map(f64::round), Ok(1000.0));
        assert_eq!(value("6 /min", System::SI, [0, 0, -1]), Ok(0.1));
        for text in ["200 km/s", "200km s-1", "2e2 km / s"] {
            assert!((value(text, galactic, SPEED).unwrap() - 0.204_542).abs() < 1e-6, "{text}");
        }
        for text in ["200 km", "200 furlongs/s", "km/s", "1,5 km/s", "200 km/"] {
            assert!(value(text, galactic, SPEED).is_err(), "{text}");
        }
    }
}
