//! Fractal flames: a genome becomes a custom scene, whose kernels are composed for it.

mod settings;
mod transforms;
mod variations;

use std::path::Path;

use settings::Settings;

use crate::Result;
use crate::compute::Sources;
use crate::formats::flam3;

const ELEMENTARY: &str = include_str!("../../../../cl/flame/elementary.cl");
const SHARED: &str = include_str!("../../../../cl/flame/variation.cl");
const CHAOS_GAME: &str = include_str!("../../../../cl/flame/chaos_game.cl");
const TONE: &str = include_str!("../../../../cl/flame/tone.cl");

/// The text of the scene that shows the genome in this file.
pub fn scene(path: &Path) -> Result<String> {
    flam3::read(path, &mut Vec::new(), |genome| {
        // The viewer starts a scene afresh when its text changes, as it must for a changed genome.
        let checksum = crc32fast::hash(transforms::compose(genome)?.as_bytes());
        Ok(format!(
            "# From a genome whose checksum is {checksum:08x}.\n{}",
            Settings::of(genome)?.scene(path)?
        ))
    })
}

/// Its kernels, under the name `main`. They hold all the flame's code, so that a checkpoint, which
/// keeps them, does not depend on this version's.
pub fn sources(path: &Path, main: &str, notes: &mut Vec<String>) -> Result<Sources> {
    let mut own_notes = Vec::new();
    let text = flam3::read(path, notes, |genome| {
        let settings = Settings::of(genome)?;
        own_notes = settings.notes();
        let (constants, transforms) = (settings.constants()?, transforms::compose(genome)?);
        Ok([ELEMENTARY, SHARED, &constants, &transforms, CHAOS_GAME, TONE].join("\n"))
    })?;
    notes.extend(own_notes);
    Ok([(main.into(), text)].into())
}
