//! Which of a file's named columns are mass, position and velocity.

use super::capacity::{SURELY_FITS, require_room};
use super::extras::Extras;
use super::headings::{FIELDS, field_named, listed, name_and_unit, require_no_lookalike};
use super::{Keep, Request};
use crate::Particles;
use crate::geometry::Vec3;
use crate::particles::Particle;
use crate::particles::units::{LENGTH, MASS, SPEED};

/// How to say what a file's columns are.
pub const STATE_THE_COLUMNS: &str = "name them like mass,x,y,z,vx,vy,vz in a header, or list them in order with the key `columns`: --set 'nbody.bodies.0.columns=[\"x\", \"y\", \"z\", \"mass\"]'";

/// For each of `FIELDS`, the file's column that holds it, and the factor that converts it to the scene's
/// units.
#[derive(Clone, Copy, Debug)]
pub struct Columns {
    pub places: [Option<usize>; 7],
    pub factors: [f64; 7],
    /// Each particle's mass if no column holds it.
    pub default_mass: f64,
}

impl Columns {
    pub fn in_order() -> Self {
        Self { places: std::array::from_fn(Some), factors: [1.0; 7], default_mass: 1.0 }
    }

    /// The headings of seven columns without names, whose order has to be assumed.
    pub fn assumed_headings(notes: &mut Vec<String>) -> Vec<String> {
        notes.push(format!("no column has a name, so the seven are read as {}", FIELDS.join(", ")));
        FIELDS.map(String::from).into()
    }

    pub fn named(
        headings: &[String],
        extras: &Extras,
        request: Request,
        notes: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut found = [None; 7];
        for (column, heading) in headings.iter().enumerate() {
            let Some(field) = field_named(heading) else { continue };
            if let Some(earlier) = found[field].replace(column) {
                let (earlier, field) = (&headings[earlier], FIELDS[field]);
                return Err(format!(
                    "the columns `{earlier}` and `{heading}` both mean {field}; rename one"
                ));
            }
        }
        let has = found.map(|column| column.is_some());
        let is_unused = |heading: &&str| {
            heading.contains(char::is_alphanumeric) && field_named(heading).is_none()
        };
        let unused: Vec<_> = headings.iter().map(String::as_str).filter(is_unused).collect();
        let left = headings.iter().enumerate().filter(|(column, _)| !extras.has(*column));
        let left: Vec<_> = left.map(|(_, heading)| heading.as_str()).filter(is_unused).collect();
        if (request.needs_mass || request.keep == Keep::Everything) && !has[0] {
            require_no_lookalike(&FIELDS[..1], &unused)?;
        }
        // A table may be flat, lacking y or z and the velocity along it.
        let needed = [request.needs_mass, true, has[5] || !has[3], has[6] || !has[2]];
        if let Some(field) = (0..4).find(|&field| needed[field] && !has[field]) {
            let fix = match field {
                0 => ". For equal masses, give their total: --set nbody.bodies.0.mass=1",
                _ => "",
            };
            return Err(format!(
                "there is no `{}` column among {}; rename the one that holds it, or state the columns with the key `columns`{fix}",
                FIELDS[field],
                headings.join(", ")
            ));
        }
        let unit = |field: usize| {
            found[field].map_or(String::new(), |column| name_and_unit(&headings[column]).1)
        };
        let factors = conversions(&std::array::from_fn(unit), request, notes)?;
        if !has[0] && request.keep == Keep::Everything && !request.infers_mass {
            notes.push("there is no column for mass, so 1 is used".into());
        }
        let missing: Vec<_> =
            (1..7).filter(|&field| !has[field]).map(|field| FIELDS[field]).collect();
        require_no_lookalike(&missing, &unused)?;
        if !missing.is_empty() {
            notes.push(format!("there is no column for {}, so 0 is used", missing.join(", ")));
        }
        if !left.is_empty() {
            notes.push(format!("passed over {}", listed(&left)));
        }
        Ok(Self {
            places: found,
            factors,
            default_mass: if request.infers_mass { 0.0 } else { 1.0 },
        })
    }

    /// Adds the particle whose column `c` has the value `value(c)`. A failure names its column.
    pub fn push(
        &self,
        particles: &mut Particles,
        mut value: impl FnMut(usize) -> Result<f64, String>,
    ) -> Result<(), (usize, String)> {
        let mut row = [self.default_mass, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        for (field, column) in self.places.iter().enumerate().filter_map(|(f, c)| Some((f, (*c)?)))
        {
            row[field] = match value(column).map(|number| number * self.factors[field]) {
                Ok(number) if !number.is_finite() => {
                    Err(format!("{number} is not a finite number"))
                }
                Ok(mass) if field == 0 && mass < 0.0 => Err(format!("the mass {mass} is negative")),
                other => other,
            }
            .map_err(|why| (column, why))?;
        }
        if particles.len().is_multiple_of(SURELY_FITS) {
            require_room(particles.len() + 1).map_err(|why| (0, why))?;
        }
        let [mass, x, y, z, vx, vy, vz] = row;
        let particle =
            Particle { position: Vec3::new(x, y, z), velocity: Vec3::new(vx, vy, vz), mass };
        particles.push(particles.len() as u32, particle, &[]);
        Ok(())
    }
}

/// The factors for the units in a header. They convert only in a scene that has physical units.
fn conversions(
    units: &[String; 7],
    request: Request,
    notes: &mut Vec<String>,
) -> Result<[f64; 7], String> {
    let dimensions = [MASS, LENGTH, LENGTH, LENGTH, SPEED, SPEED, SPEED];
    let factor = |field: usize| request.physics.system?.factor(&units[field], dimensions[field]);
    let stands = |field: usize| !units[field].is_empty() && factor(field).is_none();
    for (a, b) in [(1, 2), (1, 3), (2, 3), (4, 5), (4, 6), (5, 6)] {
        if stands(a)
            && stands(b)
            && !units[a].replace('/', "").eq_ignore_ascii_case(&units[b].replace('/', ""))
        {
            let (first, second) = (FIELDS[a], FIELDS[b]);
            return Err(format!(
                "{first} is in {} but {second} is in {}; convert one of them",
                units[a], units[b]
            ));
        }
    }
    if let Some(field) = (0..7).find(|&field| stands(field)) {
        let (name, unit) = (FIELDS[field], &units[field]);
        if request.physics.system.is_some() {
            return Err(format!(
                "`{unit}` is not a unit of {name} that Motes knows; convert the column, or give its unit with the key `columns`, where \"{name} []\" means the scene's own"
            ));
        }
        let why = match (request.keep, request.physics.g) {
            (Keep::Everything, _) => "since no --units are given",
            (_, Some(_)) => "since the scene has none. For gravity in those units, set nbody.units",
            (_, None) => "since the scene has none",
        };
        notes.push(format!("units in the header, such as `{unit}`, are not converted, {why}"));
    }
    let factors = std::array::from_fn(|field| factor(field).unwrap_or(1.0));
    if factors != [1.0; 7] {
        notes.push("converted from the units in the header to the scene's".into());
    }
    Ok(factors)
}
