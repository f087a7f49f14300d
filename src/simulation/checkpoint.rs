//! Saving a simulation, and bringing it back exactly.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Simulation;
use crate::compute::Compute;
use crate::formats::checkpoint::{self, Arrays, Opened};
use crate::formats::write_whole;
use crate::solver::Clock;
use crate::{Device, Error, Overrides, Result, Scene};

/// State that the first release did not keep. It starts at zero in a checkpoint that lacks it.
const LATER_STATE: [&str; 1] = ["contact"];

#[derive(Serialize, Deserialize)]
struct Content {
    name: String,
    /// The resolved scene, as TOML.
    scene: String,
    input_summary: Value,
    clock: Clock,
    /// The device that ran it last.
    device: String,
    /// Its index, which tells it from others of the same name.
    #[serde(default)]
    device_index: Option<usize>,
    /// Where the run's output stands. Null if the library saved it.
    run: Value,
}

/// A simulation's whole state, copied to the host so that it can be written while stepping goes on.
pub struct Saved {
    content: Content,
    arrays: Arrays,
}

impl Saved {
    /// `text` is the simulation's scene as TOML. A state that has blown up is refused, so that it
    /// never replaces a good one.
    pub fn of(simulation: &Simulation, text: String, run: Value) -> Result<Self> {
        simulation.require_sound()?;
        let Simulation { parts, clock, scene, compute, .. } = simulation;
        let content = Content {
            name: scene.name().into(),
            scene: text,
            input_summary: scene.family().input_summary(),
            clock: *clock,
            device: compute.device.name.clone(),
            device_index: Some(compute.device.index),
            run,
        };
        let arrays = parts
            .layout
            .saved()
            .iter()
            .map(|buffer| Ok((buffer.name().into(), compute.read(buffer)?)));
        Ok(Self { content, arrays: arrays.collect::<Result<_>>()? })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_whole(path, |out| checkpoint::write(out, &self.content, &self.arrays))
    }
}

/// A checkpoint file whose state has yet to be read.
pub struct Checkpoint {
    path: PathBuf,
    content: Content,
    opened: Opened<BufReader<File>>,
}

impl Checkpoint {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
        let size = file.metadata().map_err(|cause| Error::reading(path, cause))?.len();
        let (content, opened) = checkpoint::open(BufReader::new(file), size)
            .map_err(|why| Error::reading(path, why))?;
        Ok(Self { path: path.into(), content, opened })
    }

    pub fn scene(&self, overrides: &Overrides) -> Result<Scene> {
        if !overrides.changes_only_the_view() {
            return Err(Error::input(
                "a checkpoint opens with only its `view.` keys changed. Change live keys in the viewer's panel, or with `motes resume --set`",
            ));
        }
        let (Content { name, scene, input_summary, .. }, path) = (&self.content, &self.path);
        let whole = std::path::absolute(path).map_err(|cause| Error::reading(path, cause))?;
        Scene::restore(
            name,
            scene,
            input_summary.clone(),
            whole.parent().unwrap_or(&whole),
            overrides,
        )
    }

    pub fn scene_text(&self) -> &str {
        &self.content.scene
    }

    pub fn clock(&self) -> Clock {
        self.content.clock
    }

    pub fn device_name(&self) -> &str {
        &self.content.device
    }

    /// The device that ran it last, or else another of the same name.
    pub fn find_device(&self, devices: Vec<Device>) -> Option<Device> {
        let alike = devices.into_iter().filter(|device| device.name == self.content.device);
        alike.min_by_key(|device| Some(device.index) != self.content.device_index)
    }

    pub fn run(&self) -> &Value {
        &self.content.run
    }

    /// Puts the state on a device. `scene` is this checkpoint's own.
    pub fn restore(self, scene: &Scene, compute: Arc<Compute>) -> Result<Simulation> {
        let mut simulation = Simulation::allocated(scene, compute)?;
        let Simulation { parts, compute, clock, .. } = &mut simulation;
        let mut arrays = self.opened.arrays();
        for buffer in parts.layout.saved() {
            let array = arrays.next().transpose().map_err(|why| Error::reading(&self.path, why))?;
            match array {
                Some((name, data)) if name == buffer.name() && data.len() == buffer.len() => {
                    compute.write(buffer, &data)?
                }
                None if LATER_STATE.contains(&buffer.name()) => {}
                _ => {
                    return Err(Error::reading(
                        &self.path,
                        format!("its `{}` does not fit its scene", buffer.name()),
                    ));
                }
            }
        }
        *clock = self.content.clock;
        parts.solver.resume(compute, *clock)?;
        Ok(simulation)
    }
}

impl Simulation {
    /// Writes a checkpoint, which holds the scene and the whole state. A file that is already at
    /// `path` is replaced only once the new one is complete, and never by a state that has blown up.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Saved::of(self, self.scene.to_toml()?, Value::Null)?.write(path.as_ref())
    }

    /// Carries on from a checkpoint. On the device that wrote it, the same bits follow as if it had
    /// never stopped.
    pub fn restore(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        let checkpoint = Checkpoint::open(path.as_ref())?;
        let scene = checkpoint.scene(&Overrides::default())?;
        checkpoint.restore(&scene, Arc::new(Compute::new(device)?))
    }
}
