//! Tipsy: a 32-byte header, then gas, dark and star records that each begin with mass, position
//! and velocity. Its units always have G = 1, and a `.param` file beside it may say what they are.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::columns::{Columns, reserve};
use super::headings::FIELDS;
use super::reading::Physics;
use super::snapshot::{Snapshot, single};
use crate::Particles;
use crate::particles::units::{self, LENGTH, MASS, SPEED, System};
use crate::text::{brief, grouped};

/// The numbers in a gas, a dark and a star record.
const WIDTHS: [usize; 3] = [12, 9, 11];
/// Where each has its softening. For gas that is its smoothing length.
const SOFTENINGS: [usize; 3] = [9, 7, 9];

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
    parameters: Option<&str>,
    physics: Physics,
    notes: &mut Vec<String>,
) -> Result<Particles, String> {
    let mut header = [0; 32];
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
    columns.factors = factors(parameters, physics, notes)?;
    let (mut particles, mut record) = (reserve(total)?, [0; 48]);
    let (mut least, mut most) = (f64::INFINITY, 0.0f64);
    for ((count, width), softening) in counts.into_iter().zip(WIDTHS).zip(SOFTENINGS) {
        for _ in 0..count {
            source.read_exact(&mut record[..4 * width]).map_err(|cause| cause.to_string())?;
            let softening =
                f64::from(f32::from_bits(word(&record, softening))) * columns.factors[1];
            (least, most) = (least.min(softening), most.max(softening));
            let index = particles.len();
            columns
                .push(&mut particles, |field| Ok(f32::from_bits(word(&record, field)).into()))
                .map_err(|(field, why)| format!("particle {index}, {}: {why}", FIELDS[field]))?;
        }
    }
    let time = if header[12] == 3 { f64::from_le_bytes } else { f64::from_be_bytes };
    notes.extend(passed_over(time(header.as_chunks().0[0]), counts, [least, most], physics));
    let is_on = |name| setting(parameters, name).is_some_and(|value| value != "0");
    if is_on("bPeriodic") || is_on("bComove") {
        notes.push("its .param file makes it a periodic or expanding box, and Motes has neither. It runs as an isolated system, which will collapse".into());
    }
    Ok(particles)
}

/// Notes of what the file holds besides masses, positions and velocities.
fn passed_over(
    time: f64,
    [gas, dark, stars]: [usize; 3],
    [least, most]: [f64; 2],
    physics: Physics,
) -> impl Iterator<Item = String> {
    let time = (time != 0.0).then(|| {
        format!("its time, {}, is passed over, and the run starts at time 0", brief(time))
    });
    let kinds = (gas + stars > 0).then(|| {
        let [gas, dark, stars] = [gas, dark, stars].map(|count| grouped(count as u64));
        format!("its {gas} gas, {dark} dark and {stars} star particles all become plain bodies, in that order. Their kinds are passed over, and Tipsy output lists them all as dark")
    });
    let softenings = (most > 0.0 && physics.g.is_some()).then(|| {
        let range = if least == most { brief(most) } else { format!("{} to {}", brief(least), brief(most)) };
        format!("its softenings, {range}, are passed over. All bodies share one, which nbody.softening sets")
    });
    [time, kinds, softenings].into_iter().flatten()
}

/// A value in a `.param` file.
fn setting<'a>(parameters: Option<&'a str>, name: &str) -> Option<&'a str> {
    let mut settings =
        parameters?.split(['\n', '\r']).filter_map(|line| line.split('#').next()?.split_once('='));
    settings.rfind(|(key, _)| key.trim() == name).map(|(_, text)| text.trim())
}

/// What turns the file's mass, position and velocity into the scene's.
fn factors(
    parameters: Option<&str>,
    physics: Physics,
    notes: &mut Vec<String>,
) -> Result<[f64; 7], String> {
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
    let [mass, x, v] = match (
        value("dKpcUnit")?.zip(value("dMsolUnit")?),
        physics.g,
        physics.system,
    ) {
        (Some((kpc, suns)), Some(_), Some(system)) => {
            notes.push("converted to the scene's units by the .param file beside it".into());
            let (length, mass) =
                (kpc * System::KPC_MYR_MSUN.size(LENGTH), suns * System::KPC_MYR_MSUN.size(MASS));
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
    Ok([mass, x, x, x, v, v, v])
}

/// The `.param` file. Lengths and speeds keep the scene's units, and the unit of mass makes G 1.
pub fn parameters(physics: Physics) -> String {
    let (galactic, g) = (System::KPC_MYR_MSUN, physics.g.unwrap_or(1.0));
    let (comment, kpc, suns) = match physics.system.filter(|_| physics.g.is_some()) {
        Some(system) => (
            "",
            system.size(LENGTH) / galactic.size(LENGTH),
            system.size(MASS) / g / galactic.size(MASS),
        ),
        None => ("# These units are nominal: the scene has no astronomical ones.\n", 1.0, 1.0),
    };
    format!("{comment}dKpcUnit = {kpc:e}\ndMsolUnit = {suns:e}\nbComove = 0\n")
}

/// Writes every particle as dark matter, in the standard big-endian order.
pub fn write(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    let Snapshot { particles, time, physics, .. } = snapshot;
    let count = particles.len() as u32;
    out.write_all(&time.to_be_bytes())?;
    out.write_all([count, 3, 0, count, 0, 0].map(u32::to_be_bytes).as_flattened())?;
    let potential = particles.column("potential");
    for k in 0..particles.len() {
        let mass = particles.mass[k] * physics.g.unwrap_or(1.0);
        let rest = [physics.softening, potential.map_or(0.0, |potential| potential[k])];
        for value in
            [mass].into_iter().chain(particles.position[k]).chain(particles.velocity[k]).chain(rest)
        {
            out.write_all(&single(value)?.to_be_bytes())?;
        }
    }
    Ok(())
}
