//! Tipsy: a 32-byte header, then gas, dark and star records that each begin with mass, position
//! and velocity. Its units always have G = 1, and a `.param` file beside it may say what they are.

use std::io::{self, Read, Write};
use std::iter::repeat_n;
use std::path::{Path, PathBuf};

use super::capacity::reserve;
use super::columns::Columns;
use super::extension::with_ending;
use super::extras::take_ids;
use super::headings::FIELDS;
use super::physics::Physics;
use super::reading::{Keep, Request, unsigned};
use super::snapshot::{Snapshot, single};
use crate::Column;
use crate::particles::units::{self, LENGTH, MASS, SPEED, System};
use crate::particles::{DARK, KIND, SOFTENING};
use crate::text::brief;

/// The numbers in a gas, a dark and a star record. The last of each is the potential.
const WIDTHS: [usize; 3] = [12, 9, 11];
/// Where each has its softening. For gas that is its smoothing length.
const SOFTENINGS: [usize; 3] = [9, 7, 9];
/// The `kind` of each.
const KINDS: [u8; 3] = [0, DARK, 4];

/// The columns that it has a place for.
pub const COLUMNS: [&str; 3] = [KIND, SOFTENING, "potential"];

/// How the `.param` file begins for particles that have no astronomical units.
const NOMINAL: &str = "# These units are nominal";

/// The files beside a Tipsy file that say more about it.
#[derive(Default)]
pub struct Companions {
    /// The text of its `parameter_file`.
    pub parameters: Option<String>,
    /// The bytes of its `id_file`.
    pub ids: Option<Vec<u8>>,
}

/// The file that holds the particles' ids, as ChaNGa and pynbody name it.
pub fn id_file(path: &Path) -> PathBuf {
    with_ending(path, "iord")
}

pub fn parameter_file(path: &Path) -> PathBuf {
    path.with_extension("param")
}

/// Whether a file starts like Tipsy. Its count of dimensions, 3, also tells the byte order.
pub fn begins(start: &[u8]) -> bool {
    matches!(start.get(12..16), Some([3, 0, 0, 0] | [0, 0, 0, 3]))
}

pub fn read(
    mut source: impl Read,
    size: u64,
    companions: &Companions,
    request: Request,
    notes: &mut Vec<String>,
) -> Result<Snapshot, String> {
    let (mut header, parameters) = ([0; 32], companions.parameters.as_deref());
    if source.read_exact(&mut header).is_err() || !begins(&header) {
        return Err("this does not start with a Tipsy header for three dimensions".into());
    }
    let decode = if header[12] == 3 { u32::from_le_bytes } else { u32::from_be_bytes };
    let word = |bytes: &[u8], index: usize| decode(bytes.as_chunks().0[index]);
    let (total, counts) =
        (word(&header, 2) as usize, [4, 5, 6].map(|index| word(&header, index) as usize));
    if total != counts.iter().sum::<usize>() {
        let [gas, dark, stars] = counts;
        return Err(format!(
            "its header has {total} particles in all, but {gas} gas, {dark} dark and {stars} stars"
        ));
    }
    let body: u64 =
        counts.iter().zip(WIDTHS).map(|(&count, width)| 4 * (count * width) as u64).sum();
    if size != 32 + body {
        let (needed, fit) = (32 + body, size.saturating_sub(32) * total as u64 / body.max(1));
        return Err(format!(
            "its header claims {total} particles, which take {needed} bytes, but the file has {size}: \
             room for {fit}. It is cut short, or is not single-precision Tipsy"
        ));
    }
    let mut columns = Columns::in_order();
    let own_units = own_units(parameters)?;
    columns.factors = factors(own_units, request.physics, notes);
    let (mut particles, mut record, mut softenings) = (reserve(total)?, [0; 48], Vec::new());
    for ((count, width), softening) in counts.into_iter().zip(WIDTHS).zip(SOFTENINGS) {
        for _ in 0..count {
            source.read_exact(&mut record[..4 * width]).map_err(|cause| cause.to_string())?;
            softenings
                .push(f64::from(f32::from_bits(word(&record, softening))) * columns.factors[1]);
            let index = particles.len();
            columns
                .push(&mut particles, |field| Ok(f32::from_bits(word(&record, field)).into()))
                .map_err(|(field, why)| format!("particle {index}, {}: {why}", FIELDS[field]))?;
        }
    }
    if request.keep >= Keep::Labels {
        let kinds = KINDS.into_iter().zip(counts).flat_map(|(kind, n)| repeat_n(kind.into(), n));
        particles.columns.push(Column::whole(KIND, kinds.collect()));
        let is_length = |softening: &f64| (0.0..f64::INFINITY).contains(softening);
        if !softenings.iter().all(is_length) {
            notes.push("passed over its softenings, since some are negative or not finite".into());
        } else if softenings.iter().any(|&softening| softening > 0.0) {
            particles.columns.push(Column::new(SOFTENING, softenings));
        }
        match companions.ids.as_deref().map(|bytes| read_ids(bytes, total, decode)) {
            Some(Some(ids)) => take_ids(&mut particles, ids, request.keep),
            Some(None) => {
                notes.push(format!("passed over its .iord file, which does not hold {total} ids"))
            }
            None => {}
        }
    }
    let is_on = |name| setting(parameters, name).is_some_and(|value| value != "0");
    if is_on("bPeriodic") || is_on("bComove") {
        notes.push("its .param file makes it a periodic or expanding box, which Motes does not take from it. Without nbody.box it runs as an isolated system, which will collapse".into());
    }
    let is_nominal = parameters.is_some_and(|text| text.starts_with(NOMINAL));
    let own = Physics {
        system: own_units.filter(|_| !is_nominal).map(system),
        g: Some(1.0),
        ..Physics::default()
    };
    let physics = if request.physics.g.is_some() { request.physics } else { own };
    let time = if header[12] == 3 { f64::from_le_bytes } else { f64::from_be_bytes };
    let time = time(header.as_chunks().0[0]) * columns.factors[1] / columns.factors[4];
    Ok(Snapshot { time, ..Snapshot::of(particles, physics) })
}

/// The ids in an `.iord` file: their count and then each, as text or in 32 or 64 bits.
fn read_ids(bytes: &[u8], count: usize, decode: fn([u8; 4]) -> u32) -> Option<Vec<u64>> {
    let (head, rest) = bytes.split_first_chunk()?;
    if decode(*head) as usize == count && [4 * count, 8 * count].contains(&rest.len()) {
        let is_little = decode([1, 0, 0, 0]) == 1;
        return Some(
            rest.chunks_exact(rest.len() / count).map(|id| unsigned(id, is_little)).collect(),
        );
    }
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let numbers: Vec<u64> =
        text.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let (&stated, ids) = numbers.split_first()?;
    (stated == count as u64 && ids.len() == count).then(|| ids.into())
}

/// A value in a `.param` file.
fn setting<'a>(parameters: Option<&'a str>, name: &str) -> Option<&'a str> {
    let mut settings =
        parameters?.split(['\n', '\r']).filter_map(|line| line.split('#').next()?.split_once('='));
    settings.rfind(|(key, _)| key.trim() == name).map(|(_, text)| text.trim())
}

/// The units of length and mass in SI, if the `.param` file gives them.
fn own_units(parameters: Option<&str>) -> Result<Option<[f64; 2]>, String> {
    let value = |name: &str| {
        let parse = |text: &str| {
            let number =
                text.parse().ok().filter(|&number: &f64| number.is_normal() && number > 0.0);
            number.ok_or_else(|| {
                format!("its .param file has {name} = {text}, which is not a positive number")
            })
        };
        setting(parameters, name).map(parse).transpose()
    };
    let (units, galactic) = (value("dKpcUnit")?.zip(value("dMsolUnit")?), System::KPC_MYR_MSUN);
    Ok(units.map(|(kpc, suns)| [kpc * galactic.size(LENGTH), suns * galactic.size(MASS)]))
}

/// The units of length and mass, with the unit of time that makes G 1.
fn system([length, mass]: [f64; 2]) -> System {
    System([length, mass, length / (units::G * mass / length).sqrt()])
}

/// What turns the file's mass, position and velocity into the scene's.
fn factors(own_units: Option<[f64; 2]>, physics: Physics, notes: &mut Vec<String>) -> [f64; 7] {
    let [mass, x, v] = match (own_units, physics.g, physics.system) {
        (Some([length, mass]), Some(_), Some(system)) => {
            notes.push("converted to the scene's units by the .param file beside it".into());
            let speed = (units::G * mass / length).sqrt();
            [mass / system.size(MASS), length / system.size(LENGTH), speed / system.size(SPEED)]
        }
        (Some(_), Some(g), None) => [1.0 / g, 1.0, 1.0],
        (None, Some(g), _) if g != 1.0 => {
            notes.push(format!(
                    "no .param file beside it gives dKpcUnit and dMsolUnit, so its numbers are taken as they stand. Tipsy has G = 1, and this scene has G = {}",
                    brief(g)
                ));
            [1.0; 3]
        }
        _ => [1.0; 3],
    };
    [mass, x, x, x, v, v, v]
}

/// The `.param` file. Lengths and speeds keep the scene's units, and the unit of mass makes G 1.
pub fn parameters(physics: Physics) -> String {
    let (galactic, g) = (System::KPC_MYR_MSUN, physics.g.unwrap_or(1.0));
    let (comment, kpc, suns) = match physics.system.filter(|_| physics.g.is_some()) {
        Some(system) => (
            String::new(),
            system.size(LENGTH) / galactic.size(LENGTH),
            system.size(MASS) / g / galactic.size(MASS),
        ),
        None => (format!("{NOMINAL}: the scene has no astronomical ones.\n"), 1.0, 1.0),
    };
    format!("{comment}dKpcUnit = {kpc:e}\ndMsolUnit = {suns:e}\nbComove = 0\n")
}

/// The rows of the gas, of the dark matter and of the stars. GADGET's black holes count as stars,
/// and its other kinds as dark.
fn rows_by_record(snapshot: &Snapshot) -> [Vec<usize>; 3] {
    let (kinds, mut rows) = (snapshot.particles.column(KIND), [const { Vec::new() }; 3]);
    for row in 0..snapshot.particles.len() {
        let record = match kinds.map_or(DARK, |kinds| kinds[row] as u8) {
            0 => 0,
            4 | 5 => 2,
            _ => 1,
        };
        rows[record].push(row);
    }
    rows
}

/// The ids in the order in which `write` puts the particles, unless that order gives them.
pub fn ids(snapshot: &Snapshot) -> Option<Vec<u64>> {
    let rows = rows_by_record(snapshot).into_iter().flatten();
    let ids: Vec<_> = rows.map(|row| snapshot.exported_id(row)).collect();
    (!ids.iter().copied().eq(0..ids.len() as u64)).then_some(ids)
}

pub fn write_ids(out: &mut impl Write, ids: &[u64]) -> io::Result<()> {
    writeln!(out, "{}", ids.len())?;
    ids.iter().try_for_each(|id| writeln!(out, "{id}"))
}

/// Writes in the standard big-endian order. The fields of gas and stars that Motes lacks are 0.
pub fn write(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    let (Snapshot { particles, time, .. }, physics) = (snapshot, snapshot.physics.isolated());
    let rows = rows_by_record(snapshot);
    let [gas, dark, stars] = rows.each_ref().map(|rows| rows.len() as u32);
    out.write_all(&time.to_be_bytes())?;
    out.write_all(
        [gas + dark + stars, 3, gas, dark, stars, 0].map(u32::to_be_bytes).as_flattened(),
    )?;
    let (potential, softening) = (particles.column("potential"), particles.column(SOFTENING));
    for ((rows, width), softening_at) in rows.into_iter().zip(WIDTHS).zip(SOFTENINGS) {
        for k in rows {
            let mut record = [0.0; 12];
            record[0] = particles.mass[k] * physics.g.unwrap_or(1.0);
            record[1..7]
                .copy_from_slice([particles.position[k], particles.velocity[k]].as_flattened());
            record[softening_at] = softening.map_or(physics.softening, |own| own[k]);
            record[width - 1] = potential.map_or(0.0, |potential| potential[k]);
            record[..width]
                .iter()
                .try_for_each(|&value| out.write_all(&single(value)?.to_be_bytes()))?;
        }
    }
    Ok(())
}
