//! Saving a simulation, and bringing it back exactly.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Blueprint, Simulation};
use crate::compute::Compute;
use crate::formats::checkpoint::{self, Arrays, Opened};
use crate::formats::write_whole;
use crate::solver::Clock;
use crate::{Device, Error, Overrides, Result, Scene};

#[derive(Serialize, Deserialize)]
struct Content {
    name: String,
    /// The resolved scene, as TOML.
    scene: String,
    memo: Value,
    clock: Clock,
    /// The device that ran it last.
    device: String,
    /// Where the run's output stands. Null if the library saved it.
    run: Value,
}

/// A simulation's whole state, copied to the host so that it can be written while stepping goes on.
pub struct Saved {
    content: Content,
    arrays: Arrays,
}

impl Saved {
    pub fn of(simulation: &Simulation, run: Value) -> Result<Self> {
        let Simulation { parts, clock, scene, compute, .. } = simulation;
        let content = Content {
            name: scene.name().into(),
            scene: scene.to_toml()?,
            memo: scene.family().memo(),
            clock: *clock,
            device: compute.device.name.clone(),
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
        Scene::recall(&self.content.name, &self.content.scene, self.content.memo.clone(), overrides)
    }

    pub fn clock(&self) -> Clock {
        self.content.clock
    }

    pub fn device(&self) -> &str {
        &self.content.device
    }

    pub fn run(&self) -> &Value {
        &self.content.run
    }

    /// Puts the state on a device. `scene` is this checkpoint's own.
    pub fn restore(self, scene: &Scene, compute: Rc<Compute>) -> Result<Simulation> {
        let scene = &scene.fitted(compute.tuning, &mut Vec::new())?;
        let mut parts = Blueprint::built(scene, &compute)?;
        let mut arrays = self.opened.arrays();
        for buffer in parts.layout.saved() {
            let array = arrays.next().transpose().map_err(|why| Error::reading(&self.path, why))?;
            match array {
                Some((name, data)) if name == buffer.name() && data.len() == buffer.len() => {
                    compute.write(buffer, &data)?
                }
                _ => {
                    return Err(Error::reading(
                        &self.path,
                        format!("its `{}` does not fit its scene", buffer.name()),
                    ));
                }
            }
        }
        parts.solver.resume(&compute, self.content.clock)?;
        Ok(Simulation {
            parts,
            clock: self.content.clock,
            scene: scene.clone(),
            measured: Default::default(),
            compute,
        })
    }
}

impl Simulation {
    /// Writes a checkpoint, which holds the scene and the whole state. A file that is already at
    /// `path` is replaced only once the new one is complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Saved::of(self, Value::Null)?.write(path.as_ref())
    }

    /// Carries on from a checkpoint. On the device that wrote it, the same bits follow as if it had
    /// never stopped.
    pub fn restore(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        let checkpoint = Checkpoint::open(path.as_ref())?;
        let scene = checkpoint.scene(&Overrides::default())?;
        checkpoint.restore(&scene, Rc::new(Compute::new(device)?))
    }
}
