//! Saving a simulation.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::header::{ExactLabel, Header, Part, columns};
use super::stepping::Simulation;
use crate::compute::Buffer;
use crate::formats::{checkpoint, write_atomically};
use crate::particles::State;
use crate::{Error, Result, ranks};

/// A simulation's whole state, copied to the host so that it can be written while stepping goes on.
pub struct Saved {
    header: Header,
    /// The exact part, which is the solver's state buffers, or else the ranks' parts.
    buffers: Vec<(String, Vec<u8>)>,
}

impl Saved {
    /// `text` is the simulation's scene as TOML. A state that has blown up is refused, so that it
    /// never replaces a good one.
    pub fn of(simulation: &Simulation, text: String, run: Value) -> Result<Self> {
        simulation.require_valid()?;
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
            parts: Vec::new(),
        };
        let buffers = simulation.exact_buffers().iter().enumerate();
        let buffers =
            buffers.map(|(index, buffer)| Ok((format!("exact/{index}"), compute.read(buffer)?)));
        Ok(Self { header, buffers: buffers.collect::<Result<_>>()? })
    }

    /// Combines what every rank has saved, and returns the checkpoint on the first rank alone. Given a folder
    /// and a file name in `place`, each rank writes its part there and the checkpoint only lists the parts.
    /// Otherwise the checkpoint contains them.
    pub fn joined(mut self, place: Option<(&Path, PathBuf)>) -> Result<Option<Self>> {
        if !ranks::is_divided() {
            return Ok(Some(self));
        }
        let (state, exact) = (std::mem::take(&mut self.header.state), self.header.exact.take());
        let rows = state.0.iter().map(|(name, table)| (name.clone(), table.len())).collect();
        let label = exact.clone().expect("what has just been saved has a label");
        let header = Header {
            scene: String::new(),
            input_summary: Value::Null,
            run: Value::Null,
            state,
            exact,
            ..self.header.clone()
        };
        let own = Self { header, buffers: self.buffers };
        let bytes = match &place {
            Some((folder, file)) => own.write(&folder.join(file)).map(|()| Vec::new()),
            None => own.to_bytes(),
        }?;
        let part = Part { file: place.map(|(_, file)| file), rows, exact: label };
        let described = ranks::gather(serde_json::json!(part).to_string().as_bytes());
        let parts = serde_json::Deserializer::from_slice(&described)
            .into_iter()
            .map(|it| it.expect("a rank wrote this"));
        let (mut all, lengths) = (ranks::gather(&bytes).into_iter(), ranks::each(bytes.len()));
        let buffers = lengths.into_iter().enumerate().filter(|&(_, length)| length > 0);
        let buffers = buffers
            .map(|(rank, length)| (format!("part/{rank}"), all.by_ref().take(length).collect()));
        let header = Header { parts: parts.collect(), state: State::default(), ..self.header };
        Ok(ranks::is_first().then(|| Self { header, buffers: buffers.collect() }))
    }

    fn to_bytes(&self) -> Result<Vec<u8>> {
        let (mut bytes, failed) =
            (Vec::new(), |cause| Error::writing("the checkpoint".as_ref(), cause));
        self.write_to(&mut bytes).map_err(failed).map(|()| bytes)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_atomically(path, |out| self.write_to(out))
    }

    fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        let buffers = self.buffers.iter().map(|(name, bytes)| (name.clone(), &bytes[..]));
        let arrays: Vec<_> = columns(&self.header.state).chain(buffers).collect();
        checkpoint::write(out, &self.header, &arrays)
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
        self.saved()?.to_bytes()
    }

    fn saved(&self) -> Result<Saved> {
        Saved::of(self, self.scene.to_toml()?, Value::Null)
    }

    /// The buffers that make a checkpoint's exact part.
    fn exact_buffers(&self) -> &[Buffer<u8>] {
        if self.solver().has_exact_state() { &[] } else { self.plan.layout.saved() }
    }

    pub(super) fn exact_label(&self) -> ExactLabel {
        let buffers =
            self.exact_buffers().iter().map(|buffer| (buffer.name().into(), buffer.len()));
        ExactLabel {
            version: self.plan.solver.exact_version(),
            variant: self.compute.tuning.variant.name().into(),
            buffers: buffers.collect(),
        }
    }
}
