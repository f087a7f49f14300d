//! Binary PLY point clouds.

use std::io::{self, Write};

use super::snapshot::{COLOR, Snapshot, Values, single};

/// The bytes in which other programs look for a point's colour.
const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

#[derive(Clone, Copy, Debug)]
enum Property {
    Float,
    Double,
    Int,
    Uint,
}

/// Positions are single precision, which is all that splashsurf reads. PLY's whole numbers have
/// 32 bits, so longer ones are doubles, and ids that a double would change are left out.
fn property(place: usize, values: &Values) -> Option<Property> {
    match values {
        _ if place < 3 => Some(Property::Float),
        Values::Whole(all) if all.iter().all(|&it| f64::from(it as i32) == it) => {
            Some(Property::Int)
        }
        Values::NarrowIds(_) => Some(Property::Uint),
        Values::WideIds(ids) if ids.iter().all(|&id| id < 1 << 32) => Some(Property::Uint),
        Values::WideIds(ids) if ids.iter().any(|&id| id > 1 << 53) => None,
        _ => Some(Property::Double),
    }
}

pub fn write(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    let (count, time) = (snapshot.particles.len(), snapshot.time);
    writeln!(
        out,
        "ply\nformat binary_little_endian 1.0\ncomment time {time:?}\nelement vertex {count}"
    )?;
    let columns = snapshot.columns().into_iter().chain([("id", snapshot.ids())]).enumerate();
    let columns: Vec<_> = columns
        .filter_map(|(place, (name, values))| property(place, &values).map(|it| (name, values, it)))
        .collect();
    for (name, _, property) in &columns {
        // PLY cannot quote, so a name is one word of ASCII.
        let word = name.replace(|c: char| !c.is_ascii_graphic(), "_");
        writeln!(out, "property {} {word}", format!("{property:?}").to_lowercase())?;
    }

    let is_free = !columns.iter().any(|(name, ..)| CHANNELS.contains(name));
    let colors =
        COLOR.iter().filter_map(|name| snapshot.particles.column(name).filter(|_| is_free));
    let colors: Vec<_> = colors.collect();
    CHANNELS[..colors.len()].iter().try_for_each(|name| writeln!(out, "property uchar {name}"))?;
    writeln!(out, "end_header")?;
    for particle in 0..count {
        for (_, values, property) in &columns {
            let value = values.real(particle);
            match property {
                Property::Float => out.write_all(&single(value)?.to_le_bytes())?,
                Property::Double => out.write_all(&value.to_le_bytes())?,
                Property::Int => out.write_all(&(value as i32).to_le_bytes())?,
                Property::Uint => out.write_all(&(value as u32).to_le_bytes())?,
            }
        }

        colors.iter().try_for_each(|it| out.write_all(&[(255.0 * it[particle]).round() as u8]))?;
    }
    Ok(())
}
