//! Which of a file's named columns are mass, position and velocity.

use crate::Particles;
use crate::particles::{MAX_PARTICLES, Mote, Vec3};
use crate::text::grouped;

/// What a reader looks for, in the order of a table that has no header.
pub const FIELDS: [&str; 7] = ["mass", "x", "y", "z", "vx", "vy", "vz"];

/// Whether a file must give masses. Where it need not and does not, they are 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mass {
    Required,
    Optional,
}

/// A column's name, and the unit in brackets after it.
pub fn name_and_unit(heading: &str) -> (&str, &str) {
    let (name, unit) = heading.split_once(['[', '(', '{']).unwrap_or((heading, ""));
    (name.trim(), unit.trim().trim_end_matches([']', ')', '}']).trim())
}

/// The place in `FIELDS` of what a heading names, whatever its case, punctuation and unit.
pub fn field_named(heading: &str) -> Option<usize> {
    let name = name_and_unit(heading).0.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    if ["m", "mass", "masses"].contains(&name.as_str()) {
        return Some(0);
    }
    ['x', 'y', 'z'].into_iter().enumerate().find_map(|(axis, letter)| {
        match name.strip_suffix(letter).or_else(|| name.strip_prefix(letter))? {
            "" | "r" | "pos" | "position" | "coord" => Some(1 + axis),
            "v" | "vel" | "velocity" | "dot" => Some(4 + axis),
            _ => None,
        }
    })
}

/// For each of `FIELDS`, the column that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Columns(pub [Option<usize>; 7]);

impl Columns {
    /// Exactly the seven fields, in order.
    pub fn bare(notes: &mut Vec<String>) -> Self {
        notes.push(format!("no column has a name, so the seven are read as {}", FIELDS.join(", ")));
        Self(std::array::from_fn(Some))
    }

    pub fn named(headings: &[String], mass: Mass, notes: &mut Vec<String>) -> Result<Self, String> {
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
        // A table may be flat, lacking y or z and the velocity along it.
        let needed = [mass == Mass::Required, true, has[5] || !has[3], has[6] || !has[2]];
        if let Some(field) = (0..4).find(|&field| needed[field] && !has[field]) {
            let fix = match field {
                0 => ". For equal masses, give their total: --set nbody.bodies.0.mass=1",
                _ => "",
            };
            return Err(format!(
                "there is no `{}` column among {}{fix}",
                FIELDS[field],
                headings.join(", ")
            ));
        }
        let unit =
            |field: usize| found[field].map_or("", |column| name_and_unit(&headings[column]).1);
        for (a, b) in [(1, 2), (1, 3), (2, 3), (4, 5), (4, 6), (5, 6)] {
            if !unit(a).is_empty() && !unit(b).is_empty() && !unit(a).eq_ignore_ascii_case(unit(b))
            {
                return Err(format!(
                    "{} is in {} but {} is in {}; convert one of them",
                    FIELDS[a],
                    unit(a),
                    FIELDS[b],
                    unit(b)
                ));
            }
        }
        if (0..7).any(|field| !unit(field).is_empty()) {
            notes.push(
                "the numbers are used as they stand, whatever the units in the header".into(),
            );
        }
        let missing: Vec<_> =
            (1..7).filter(|&field| !has[field]).map(|field| FIELDS[field]).collect();
        if !missing.is_empty() {
            notes.push(format!("there is no column for {}, so 0 is used", missing.join(", ")));
        }
        Ok(Self(found))
    }

    /// Adds the particle whose column `c` has the value `value(c)`. A failure names its column.
    pub fn push(
        &self,
        particles: &mut Particles,
        mut value: impl FnMut(usize) -> Result<f64, String>,
    ) -> Result<(), (usize, String)> {
        let mut row = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        for (field, column) in self.0.iter().enumerate().filter_map(|(f, c)| Some((f, (*c)?))) {
            row[field] = match value(column) {
                Ok(number) if !number.is_finite() => {
                    Err(format!("{number} is not a finite number"))
                }
                Ok(mass) if field == 0 && mass < 0.0 => Err(format!("the mass {mass} is negative")),
                other => other,
            }
            .map_err(|why| (column, why))?;
        }
        if particles.len() == MAX_PARTICLES {
            return Err((0, format!("the limit is {} particles", grouped(MAX_PARTICLES as u64))));
        }
        let [mass, x, y, z, vx, vy, vz] = row;
        let mote = Mote { position: Vec3::new(x, y, z), velocity: Vec3::new(vx, vy, vz), mass };
        particles.push(particles.len() as u32, mote, &[]);
        Ok(())
    }
}
