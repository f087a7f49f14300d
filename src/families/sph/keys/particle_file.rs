//! Reading liquid from a file of particles.

use std::path::Path;

use crate::formats::headings::{listed, name_and_unit};
use crate::formats::{Keep, Physics, Request};
use crate::particles::units::{DENSITY, Dimension, PRESSURE, System};
use crate::{Column, Error, Particles, Result, formats};

/// The quantities that can give a particle's density, in order of preference, with the headings that each may have. The
/// first heading is the name that its column is given.
const STATES: [(&[&str], Dimension); 2] =
    [(&["density", "rho"], DENSITY), (&["pressure", "p"], PRESSURE)];

/// The file's particles in SI units, with a `density` or a `pressure` column if it has either, and no other.
/// Their masses are 0 if it has none.
pub fn read(path: &Path, notes: &mut Vec<String>) -> Result<Particles> {
    let physics = Physics { system: Some(System::SI), ..Physics::default() };
    let request =
        Request { physics, infers_mass: true, keep: Keep::Everything, ..Request::default() };
    let mut particles = formats::read(path, request, notes)?.particles;
    let mut others = std::mem::take(&mut particles.columns);
    let state = STATES.into_iter().find_map(|(names, dimension)| {
        let is_named = |column: &Column| {
            names.iter().any(|name| name_and_unit(&column.name).0.eq_ignore_ascii_case(name))
        };
        Some((others.iter().position(is_named)?, names[0], dimension))
    });
    if let Some((place, name, dimension)) = state {
        let given = others.remove(place);
        let factor = match name_and_unit(&given.name).1.as_str() {
            "" => 1.0,
            unit => System::SI.factor(unit, dimension).ok_or_else(|| {
                let why = format!("`{unit}` is not a unit of {name} that Motes knows");
                Error::reading(path, format!("{why}; convert the column to SI units"))
            })?,
        };
        let values = given.values.iter().map(|value| value * factor).collect();
        particles.columns.push(Column::new(name, values));
    }
    let unused: Vec<_> = others.iter().map(|column| column.name.as_str()).collect();
    if !unused.is_empty() {
        notes.push(format!("{}: passed over {}", path.display(), listed(&unused)));
    }
    Ok(particles)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_row(headings: &str, values: &str) -> Result<(Particles, Vec<String>)> {
        let (folder, mut notes) = (tempfile::tempdir().unwrap(), Vec::new());
        let path = folder.path().join("water.csv");
        let text = format!("X,Y,Z,VX,VY,VZ,{headings}\n1,2,3,4,5,6,{values}\n");
        std::fs::write(&path, text).unwrap();
        Ok((read(&path, &mut notes)?, notes))
    }

    #[test]
    fn a_density_or_a_pressure_is_found_in_any_case_and_unit() {
        for (heading, value, name, expected) in [
            ("DENSITY", "1000.5", "density", 1000.5),
            ("rho", "1000.5", "density", 1000.5),
            ("density [g/cm3]", "1.0005", "density", 1000.5),
            ("Pressure", "250", "pressure", 250.0),
            ("p (kPa)", "0.25", "pressure", 250.0),
        ] {
            let (particles, notes) = read_row(heading, value).unwrap();
            assert!((particles.column(name).expect(heading)[0] - expected).abs() < 1e-9);
            assert_eq!((particles.mass, notes), (vec![0.0], Vec::new()), "{heading}");
        }
        assert!(read_row("pressure [psi]", "1").is_err_and(|why| why.to_string().contains("psi")));
    }

    #[test]
    fn columns_that_are_not_used_are_named() {
        let (_, notes) = read_row("Pressure,Density,salinity", "250,1000.5,35").unwrap();
        assert!(
            notes.len() == 1 && notes[0].ends_with("passed over Pressure, salinity"),
            "{notes:?}"
        );
    }
}
