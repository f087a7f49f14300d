//! Saving a simulation, and bringing it back.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::header::{Arrays, ExactLabel, Header, columns, columns_mut};
use super::migration;
use super::stepping::Simulation;
use crate::compute::{Buffer, Compute};
use crate::formats::checkpoint::{self, damaged};
use crate::formats::write_whole;
use crate::solver::Clock;
use crate::{Device, Error, ErrorKind, Overrides, Result, Scene};

/// A simulation's whole state, copied to the host so that it can be written while stepping goes on.
pub struct Saved {
    header: Header,
    /// The exact part: the solver's state buffers.
    buffers: Vec<(String, Vec<u8>)>,
}

impl Saved {
    /// `text` is the simulation's scene as TOML. A state that has blown up is refused, so that it
    /// never replaces a good one.
    pub fn of(simulation: &Simulation, text: String, run: Value) -> Result<Self> {
        simulation.require_sound()?;
        let Simulation { plan, clock, scene, compute, .. } = simulation;
        let header = Header {
            name: scene.name().into(),
            scene: text,
            input_summary: scene.family().input_summary(),
            clock: *clock,
            device: compute.device.name.clone(),
            device_index: Some(compute.device.index),
            run,
            state: plan.solver.state(compute)?,
            exact: Some(simulation.exact_label()),
        };
        let buffers = simulation.exact_buffers().iter().enumerate();
        let buffers =
            buffers.map(|(index, buffer)| Ok((format!("exact/{index}"), compute.read(buffer)?)));
        Ok(Self { header, buffers: buffers.collect::<Result<_>>()? })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_whole(path, |out| self.write_to(out))
    }

    fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        let buffers = self.buffers.iter().map(|(name, bytes)| (name.clone(), &bytes[..]));
        let arrays: Vec<_> = columns(&self.header.state).chain(buffers).collect();
        checkpoint::write(out, &self.header, &arrays)
    }
}

/// A checkpoint file whose state has yet to be read.
pub struct Checkpoint {
    path: PathBuf,
    header: Header,
    arrays: Arrays,
}

impl Checkpoint {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
        let size = file.metadata().map_err(|cause| Error::reading(path, cause))?.len();
        Self::read(path, BufReader::new(file), size)
    }

    /// `path` names it in errors, and its scene's paths are relative to that.
    fn read(path: &Path, source: impl Read + 'static, size: u64) -> Result<Self> {
        let opened = checkpoint::open(source, size).and_then(|(content, opened)| {
            migration::upgrade(opened.version, content, Box::new(opened.arrays()))
        });
        let (header, arrays) = opened.map_err(|why| Error::reading(path, why))?;
        Ok(Self { path: path.into(), header, arrays })
    }

    pub fn scene(&self, overrides: &Overrides) -> Result<Scene> {
        if !overrides.changes_only_the_view() {
            return Err(Error::input(
                "a checkpoint opens with only its `view.` keys changed. Change live keys in the viewer's panel, or with `motes resume --set`",
            ));
        }
        let (Header { name, scene, input_summary, .. }, path) = (&self.header, &self.path);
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
        &self.header.scene
    }

    pub fn clock(&self) -> Clock {
        self.header.clock
    }

    /// The device that ran it last, or else another of the same name.
    pub fn find_device(&self, devices: Vec<Device>) -> Option<Device> {
        let alike = devices.into_iter().filter(|device| device.name == self.header.device);
        alike.min_by_key(|device| Some(device.index) != self.header.device_index)
    }

    pub fn run(&self) -> &Value {
        &self.header.run
    }

    /// Puts the state on a device: the exact part if it fits, and otherwise the portable state.
    /// `scene` is this checkpoint's own.
    pub fn restore(mut self, scene: &Scene, compute: Arc<Compute>) -> Result<Simulation> {
        let mut simulation = Simulation::allocated(scene, compute)?;
        let misfit = self.misfit(&simulation.exact_label(), &simulation.compute.device);
        let is_loaded = misfit.is_some() || simulation.solver().has_exact_state();
        let Simulation { plan, compute, clock, notes, .. } = &mut simulation;
        let Header { mut state, clock: saved_clock, device: former, .. } = self.header;
        let unreadable = |why: String| Error::reading(&self.path, why);
        let mut next_array = |wanted: String| {
            let array = self.arrays.next().transpose().map_err(unreadable)?;
            let bytes = array.filter(|(name, _)| *name == wanted).map(|(_, bytes)| bytes);
            bytes.ok_or_else(|| {
                unreadable(damaged(format!("`{wanted}` is missing, or out of its place")))
            })
        };
        // The part that is not used is read too, so that a damaged file is always refused.
        for (name, column) in columns_mut(&mut state) {
            column.bytes = Some(next_array(name)?).filter(|_| is_loaded).unwrap_or_default();
        }
        *clock = saved_clock;
        if is_loaded {
            self.arrays.try_for_each(|array| array.map(drop)).map_err(unreadable)?;
            plan.solver.load(compute, state, *clock).map_err(|error| match error.kind() {
                ErrorKind::Input => unreadable(error.to_string()),
                _ => error,
            })?;
        } else {
            for (index, buffer) in plan.layout.saved().iter().enumerate() {
                let bytes = Some(next_array(format!("exact/{index}"))?)
                    .filter(|bytes| bytes.len() == buffer.len());
                compute.write(
                    buffer,
                    &bytes.ok_or_else(|| unreadable(damaged("an array has the wrong size")))?,
                )?;
            }
        }
        let now = &compute.device.name;
        notes.extend(match misfit {
            Some(why) => Some(format!("{why}, so the run continues from its portable state, and its rounding may differ from here on")),
            None => (*now != former).then(|| format!("the run was on {former}; on {now} its rounding will differ")),
        });
        plan.solver.resume(compute, *clock)?;
        Ok(simulation)
    }

    /// Why the exact part cannot be used by a solver on `device` that has this `label`, if it cannot.
    fn misfit(&self, label: &ExactLabel, device: &Device) -> Option<String> {
        match &self.header.exact {
            Some(own) if own == label => None,
            Some(own) if own.variant != label.variant => Some(format!(
                "the run was on {}, and {} is another kind of device",
                self.header.device, device.name
            )),
            _ => Some("the checkpoint has no exact state for this version of the solver".into()),
        }
    }
}

impl Simulation {
    /// Writes a checkpoint, which holds the scene and the whole state. A file that is already at
    /// `path` is replaced only once the new one is complete, and never by a state that has blown up.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.saved()?.write(path.as_ref())
    }

    /// The bytes that [`save`](Self::save) would write.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (mut bytes, failed) =
            (Vec::new(), |cause| Error::writing("the checkpoint".as_ref(), cause));
        self.saved()?.write_to(&mut bytes).map_err(failed).map(|()| bytes)
    }

    fn saved(&self) -> Result<Saved> {
        Saved::of(self, self.scene.to_toml()?, Value::Null)
    }

    /// Carries on from a checkpoint. On the device and with the version that wrote it, the same bits
    /// follow as if it had never stopped. Otherwise it continues to within rounding, and
    /// [`notes`](Self::notes) says so.
    pub fn restore(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        Self::from_checkpoint(Checkpoint::open(path.as_ref())?, device)
    }

    /// The same, from what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: Vec<u8>, device: &Device) -> Result<Self> {
        let size = bytes.len() as u64;
        Self::from_checkpoint(
            Checkpoint::read("checkpoint".as_ref(), Cursor::new(bytes), size)?,
            device,
        )
    }

    fn from_checkpoint(checkpoint: Checkpoint, device: &Device) -> Result<Self> {
        let scene = checkpoint.scene(&Overrides::default())?;
        checkpoint.restore(&scene, Arc::new(Compute::new(device)?))
    }

    /// The buffers that make a checkpoint's exact part.
    fn exact_buffers(&self) -> &[Buffer<u8>] {
        if self.solver().has_exact_state() { &[] } else { self.plan.layout.saved() }
    }

    fn exact_label(&self) -> ExactLabel {
        let buffers =
            self.exact_buffers().iter().map(|buffer| (buffer.name().into(), buffer.len()));
        ExactLabel {
            version: self.plan.solver.exact_version(),
            variant: self.compute.tuning.variant.name().into(),
            buffers: buffers.collect(),
        }
    }
}
