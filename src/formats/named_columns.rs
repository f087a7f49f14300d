//! Tables whose columns are found by name, and converted to SI units and radians.

use std::cell::RefCell;
use std::path::Path;

use super::headings::{listed, name_and_unit};
use super::table::Pick;
use crate::particles::units::{Dimension, System};
use crate::{Error, Result};

/// What a column measures.
#[derive(Clone, Copy)]
pub enum Unit {
    Of(Dimension),
    /// In degrees, unless the heading says radians.
    Angle,
}

struct Named<'a> {
    wanted: &'a [(&'a str, Unit)],
    /// The `wanted` columns that a table without a header has, for each width that it may have.
    unnamed: &'a [&'a [usize]],
    /// For each column that was found, what converts it.
    factors: RefCell<Vec<Option<f64>>>,
}

/// Which of the `wanted` columns a heading names, and its unit.
fn identify(heading: &str, wanted: &[(&str, Unit)]) -> Option<(usize, String)> {
    let heading = heading.trim().to_lowercase();
    let angle = ["deg", "degrees", "rad", "radians"].into_iter().find_map(|unit| {
        Some((heading.strip_suffix(unit)?.strip_suffix(['_', ' '])?, unit.to_owned()))
    });
    let (name, unit) = angle.unwrap_or_else(|| name_and_unit(&heading));
    let name = if name == "t" { "time" } else { name };
    Some((wanted.iter().position(|(known, _)| *known == name)?, unit))
}

fn factor(given: &str, unit: Unit) -> Option<f64> {
    match (unit, given) {
        (Unit::Angle, "" | "deg" | "degrees" | "°") => Some(1f64.to_radians()),
        (Unit::Angle, "rad" | "radians") | (Unit::Of(_), "") => Some(1.0),
        (Unit::Angle, _) => None,
        (Unit::Of(dimension), _) => System::SI.factor(given, dimension),
    }
}

impl Pick for Named<'_> {
    fn wants(&self, heading: &str) -> bool {
        identify(heading, self.wanted).is_some()
    }

    fn pick(
        &self,
        headings: Option<&[String]>,
        width: usize,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Option<usize>>, String> {
        let names: Vec<_> = self.wanted.iter().map(|(name, _)| *name).collect();
        let usual = self.unnamed.iter().find(|columns| columns.len() == width);
        let usual = usual.map(|columns| columns.iter().map(|&k| names[k].to_owned()).collect());
        let headings = headings.map(Vec::from).or(usual).ok_or_else(|| {
            format!("it needs a header that names its columns, from {}", listed(&names))
        })?;
        let (mut places, mut factors) = (vec![None; names.len()], vec![None; names.len()]);
        for (place, heading) in headings.iter().enumerate() {
            let Some((k, unit)) = identify(heading, self.wanted) else {
                notes.push(format!(
                    "`{heading}` is passed over; the columns are {}",
                    listed(&names)
                ));
                continue;
            };
            if places[k].replace(place).is_some() {
                return Err(format!("two columns are named {}", names[k]));
            }
            let found = factor(&unit, self.wanted[k].1);
            factors[k] =
                Some(found.ok_or_else(|| format!("`{unit}` is no unit for {}", names[k]))?);
        }
        self.factors.replace(factors);
        Ok(places)
    }
}

/// Each of the `wanted` columns that the table has.
pub fn read<const N: usize>(
    path: &Path,
    wanted: [(&str, Unit); N],
    unnamed: &[&[usize]],
    notes: &mut Vec<String>,
) -> Result<[Option<Vec<f64>>; N]> {
    let named = Named { wanted: &wanted, unnamed, factors: RefCell::default() };
    let (table, factors) = (super::read_array(path, &named, notes)?, named.factors.take());
    if factors.is_empty() {
        return Err(Error::reading(path, "this must be a text table"));
    } else if !table.values.iter().all(|value| value.is_finite()) {
        return Err(Error::reading(path, "it has a value that is not a finite number"));
    }
    let column =
        |k: usize, factor: f64| table.values.chunks(N).map(|row| row[k] * factor).collect();
    Ok(std::array::from_fn(|k| factors[k].map(|factor| column(k, factor))))
}
