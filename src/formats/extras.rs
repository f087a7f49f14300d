//! The columns of a table that hold something besides mass, position and velocity.

use super::headings::{field_named, name_and_unit};
use super::reading::{Keep, Request};
use crate::particles::units::LENGTH;
use crate::particles::{KIND, RADIUS, SOFTENING, SOURCE_ID};
use crate::{Column, Particles};

/// A number as a file holds it. An id can have more bits than a double.
#[derive(Clone, Copy)]
pub enum Cell {
    Real(f64),
    Whole(i128),
}

impl Cell {
    pub fn real(self) -> f64 {
        match self {
            Self::Real(value) => value,
            Self::Whole(value) => value as f64,
        }
    }

    fn id(self) -> Option<u64> {
        match self {
            Self::Real(value) => {
                Some(value as u64).filter(|&id| id < 1 << 53 && id as f64 == value)
            }
            Self::Whole(value) => value.try_into().ok(),
        }
    }
}

/// The columns of Motes' own files that hold whole numbers, which text does not show.
const WHOLE: [&str; 3] = [KIND, "group", "emitter"];

struct Extra {
    place: usize,
    heading: String,
    /// Its name is `id` or `source_id` if its values are in `ids`.
    column: Column,
    ids: Vec<u64>,
    /// What takes its numbers to the scene's units.
    factor: f64,
    is_length: bool,
    /// The first row whose value it cannot hold.
    fault: Option<usize>,
}

impl Extra {
    /// Takes a value, unless it is not one that this column can have.
    fn push(&mut self, cell: Cell) -> Option<()> {
        let value = cell.real() * self.factor;
        let is_allowed = match self.column.name.as_str() {
            "id" | SOURCE_ID => return cell.id().map(|id| self.ids.push(id)),
            KIND => cell.id().is_some_and(|kind| kind <= u8::MAX.into()),
            SOFTENING | RADIUS if self.is_length => (0.0..f64::INFINITY).contains(&value),
            _ => value.is_finite(),
        };
        self.column.is_whole &= value.fract() == 0.0;
        is_allowed.then(|| self.column.values.push(value))
    }
}

/// The standard name of the column, such as `id` or `kind`, that a heading stands for.
fn label_named(heading: &str, keep: Keep) -> Option<&'static str> {
    let labels = ["id", SOURCE_ID, KIND, SOFTENING]
        .into_iter()
        .chain((keep == Keep::Sizes).then_some(RADIUS));
    labels.into_iter().find(|label| name_and_unit(heading).0.eq_ignore_ascii_case(label))
}

/// Whether a reader that is to keep this much wants the column with this heading as an extra.
pub fn is_wanted(heading: &str, keep: Keep) -> bool {
    let is_other = heading.contains(char::is_alphanumeric) && field_named(heading).is_none();
    keep == Keep::Everything && is_other
        || keep >= Keep::Labels && label_named(heading, keep).is_some()
}

/// Those of a file's other columns that are kept, and their values so far. None of them bears on
/// the physics, so one with a bad value is left out and stops nothing.
pub struct Extras {
    each: Vec<Extra>,
    rows: usize,
    keep: Keep,
}

impl Extras {
    /// `holds_whole` says whether the file gives a column's type as a whole number.
    pub fn among(
        headings: &[String],
        holds_whole: impl Fn(usize) -> bool,
        request: Request,
    ) -> Self {
        let mut each: Vec<Extra> = Vec::new();
        let wanted = headings.iter().enumerate().filter(|(_, it)| is_wanted(it, request.keep));
        for (place, heading) in wanted {
            let (name, unit) =
                (label_named(heading, request.keep).unwrap_or(heading), name_and_unit(heading).1);
            let is_length = name == SOFTENING || name == RADIUS && request.keep == Keep::Sizes;
            let factor = match request.physics.system {
                Some(system) if is_length && !unit.is_empty() => system.factor(&unit, LENGTH),
                _ => Some(1.0),
            };
            let is_new = each.iter().all(|known| known.column.name != name);
            let is_whole = !is_length && holds_whole(place) || WHOLE.contains(&name);
            each.extend(factor.filter(|_| is_new).map(|factor| Extra {
                place,
                heading: heading.clone(),
                column: Column { is_whole, ..Column::new(name, Vec::new()) },
                ids: Vec::new(),
                factor,
                is_length,
                fault: None,
            }));
        }
        Self { each, rows: 0, keep: request.keep }
    }

    /// Whether the column in this place is one of them.
    pub fn has(&self, place: usize) -> bool {
        self.each.iter().any(|extra| extra.place == place)
    }

    /// Adds the row whose column `c` holds `cell(c)`.
    pub fn push(&mut self, cell: impl Fn(usize) -> Option<Cell>) {
        for extra in self.each.iter_mut().filter(|extra| extra.fault.is_none()) {
            if cell(extra.place).and_then(|cell| extra.push(cell)).is_none() {
                extra.fault = Some(self.rows);
            }
        }
        self.rows += 1;
    }

    pub fn add_to(self, particles: &mut Particles, notes: &mut Vec<String>) {
        let mut own_ids = Vec::new();
        for Extra { heading, column, ids, fault, .. } in self.each {
            match (fault, column.name.as_str()) {
                (Some(row), name) => {
                    let wanted = match name {
                        "id" | SOURCE_ID => "a whole number of 0 or more",
                        KIND => "a whole number from 0 to 255",
                        SOFTENING | RADIUS if self.keep != Keep::Everything => {
                            "a length of 0 or more"
                        }
                        _ => "a finite number",
                    };
                    notes.push(format!(
                        "passed over {heading}, since its value for particle {row} is not {wanted}"
                    ));
                }
                (None, "id") => own_ids = ids,
                (None, SOURCE_ID) => particles.source_id = ids,
                (None, _) => particles.columns.push(column),
            }
        }
        take_ids(particles, own_ids, self.keep);
    }
}

/// Gives particles the ids from their file. When a whole file is being kept and its ids rise and fit 32 bits,
/// as Motes' own do, they become `id`. Otherwise they become `source_id`, unless they merely count the rows.
pub fn take_ids(particles: &mut Particles, ids: Vec<u64>, keep: Keep) {
    let could_be_ours =
        ids.is_sorted_by(|a, b| a < b) && ids.last().is_some_and(|&last| last <= u32::MAX.into());
    if keep == Keep::Everything && could_be_ours {
        particles.id = ids.into_iter().map(|id| id as u32).collect();
    } else if particles.source_id.is_empty() && !ids.iter().copied().eq(0..ids.len() as u64) {
        particles.source_id = ids;
    }
}
