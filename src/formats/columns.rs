//! Which of a file's named columns are mass, position and velocity.

use super::Request;
use crate::particles::units::{LENGTH, MASS, SPEED, is_unit};
use crate::particles::{MAX_PARTICLES, Mote, Vec3};
use crate::text::grouped;
use crate::{Device, Particles};

/// What a reader looks for, in the order of a table that has no header.
pub const FIELDS: [&str; 7] = ["mass", "x", "y", "z", "vx", "vy", "vz"];

/// No solver keeps a particle in fewer bytes than this.
const LEAST_BYTES: u64 = 48;
/// Files with fewer particles than this fit anywhere, and are read without asking a driver.
const SURELY_FITS: usize = 1 << 22;

/// Refuses a count that no device here could hold, before any time or memory is spent on it.
pub fn require_room(count: usize) -> Result<(), String> {
    if count < SURELY_FITS {
        return Ok(());
    }
    let memory = Device::all().unwrap_or_default().iter().map(Device::usable_bytes).max();
    let most = (memory.unwrap_or(u64::MAX) / LEAST_BYTES).min(MAX_PARTICLES as u64);
    if count as u64 <= most {
        return Ok(());
    }
    Err(format!(
        "it has {} particles or more, and at most {} would fit in memory",
        grouped(count as u64),
        grouped(most)
    ))
}

/// No particles yet, with room for the `count` that a header announces.
pub fn reserve(count: usize) -> Result<Particles, String> {
    require_room(count)?;
    if count == 0 {
        return Err("it holds no particles".into());
    }
    let mut particles = Particles::default();
    let Particles { id, position, velocity, mass, .. } = &mut particles;
    let reserved = [
        id.try_reserve_exact(count),
        position.try_reserve_exact(count),
        velocity.try_reserve_exact(count),
        mass.try_reserve_exact(count),
    ];
    if reserved.iter().any(Result::is_err) {
        return Err(format!(
            "the host has too little memory for its {} particles",
            grouped(count as u64)
        ));
    }
    Ok(particles)
}

/// A column's name, and the unit after it: `x [kpc]`, `x_kpc`, `vx km/s`.
pub fn name_and_unit(heading: &str) -> (&str, &str) {
    // In `x_m` the unit is clear, but in `v_x` and `pos_z` there is none.
    let bare = || heading.rsplit_once(['_', ' ']).filter(|(_, unit)| is_unit(unit));
    let (name, unit) = heading.split_once(['[', '(', '{']).or_else(bare).unwrap_or((heading, ""));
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

/// Whether a heading names the column `wanted`, whatever its case and unit.
pub fn is_heading_for(heading: &str, wanted: &str) -> bool {
    let is_alike = field_named(wanted).is_some_and(|field| field_named(heading) == Some(field));
    is_alike
        || [heading, name_and_unit(heading).0].iter().any(|name| name.eq_ignore_ascii_case(wanted))
}

/// The three of `FIELDS` that an array of vectors with this name holds.
pub fn vector_named(name: &str) -> Option<&'static [&'static str]> {
    match name.to_lowercase().as_str() {
        "x" | "r" | "xyz" | "pos" | "position" | "positions" | "coordinates" | "points" => {
            Some(&FIELDS[1..4])
        }
        "v" | "vel" | "vels" | "velocity" | "velocities" => Some(&FIELDS[4..]),
        _ => None,
    }
}

/// For each of `FIELDS`, the column that holds it and what turns it into the scene's units.
#[derive(Clone, Copy, Debug)]
pub struct Columns {
    pub places: [Option<usize>; 7],
    pub factors: [f64; 7],
}

impl Columns {
    pub fn in_order() -> Self {
        Self { places: std::array::from_fn(Some), factors: [1.0; 7] }
    }

    /// Seven columns without names, whose order has to be assumed.
    pub fn bare(notes: &mut Vec<String>) -> Self {
        notes.push(format!("no column has a name, so the seven are read as {}", FIELDS.join(", ")));
        Self::in_order()
    }

    pub fn named(
        headings: &[String],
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
        // A table may be flat, lacking y or z and the velocity along it.
        let needed = [request.needs_mass, true, has[5] || !has[3], has[6] || !has[2]];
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
        let factors = conversions(std::array::from_fn(unit), request, notes)?;
        let missing: Vec<_> =
            (1..7).filter(|&field| !has[field]).map(|field| FIELDS[field]).collect();
        if !missing.is_empty() {
            let unused: Vec<_> =
                headings.iter().filter(|h| field_named(h).is_none()).map(String::as_str).collect();
            let others = if unused.is_empty() {
                String::new()
            } else {
                format!("; not used: {}", unused.join(", "))
            };
            notes.push(format!(
                "there is no column for {}, so 0 is used{others}",
                missing.join(", ")
            ));
        }
        Ok(Self { places: found, factors })
    }

    /// Adds the particle whose column `c` has the value `value(c)`. A failure names its column.
    pub fn push(
        &self,
        particles: &mut Particles,
        mut value: impl FnMut(usize) -> Result<f64, String>,
    ) -> Result<(), (usize, String)> {
        let mut row = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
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
        let mote = Mote { position: Vec3::new(x, y, z), velocity: Vec3::new(vx, vy, vz), mass };
        particles.push(particles.len() as u32, mote, &[]);
        Ok(())
    }
}

/// The factors for the units in a header. They convert only in a scene that has physical units.
fn conversions(
    units: [&str; 7],
    request: Request,
    notes: &mut Vec<String>,
) -> Result<[f64; 7], String> {
    let dimensions = [MASS, LENGTH, LENGTH, LENGTH, SPEED, SPEED, SPEED];
    let factor = |field: usize| request.physics.system?.factor(units[field], dimensions[field]);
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
        let (name, unit) = (FIELDS[field], units[field]);
        if request.physics.system.is_some() {
            return Err(format!(
                "`{unit}` is not a unit of {name} that Motes knows; convert the column, or remove the unit to take it as it stands"
            ));
        }
        notes.push(format!(
            "units in the header, such as `{unit}`, are not converted, since the scene has none"
        ));
    }
    let factors = std::array::from_fn(|field| factor(field).unwrap_or(1.0));
    if factors != [1.0; 7] {
        notes.push("converted from the units in the header to the scene's".into());
    }
    Ok(factors)
}
