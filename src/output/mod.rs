//! A run's folder, and when each file in it is written.

pub mod chart;
mod film;
mod folder;
mod log;
mod schedule;
mod writer;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use film::{Film, Medium};
pub use folder::Folder;
pub use schedule::Schedule;
use serde::{Deserialize, Serialize};

use crate::formats::{Format, Snapshot, UNFINISHED, table, vtu, write_whole};
use crate::simulation::{Checkpoint, Goal, Saved};
use crate::solver::{Clock, Measures};
use crate::{Error, Result, Simulation};
use log::{Kind, Log, Tally};
use writer::Writer;

/// The lists of snapshots are written whole, so not more often than this.
const INDEX_PERIOD: Duration = Duration::from_secs(1);

/// The checkpoint that `path` means, if it is a run's folder or a checkpoint itself.
pub fn checkpoint_at(path: &Path) -> Option<PathBuf> {
    match path.is_dir() {
        true => Some(path.join(folder::CHECKPOINT)),
        false => (path.extension()? == "motes").then(|| path.into()),
    }
}

/// Where a run's output stands, as its checkpoint holds it.
#[derive(Serialize, Deserialize)]
pub struct Ledger {
    pub schedule: Schedule,
    logs: Vec<Tally>,
    /// The diagnostics at time 0, which a summary compares the last with.
    first: Measures,
    /// Each snapshot's step and true time.
    snapshots: Vec<(u64, f64)>,
}

impl Ledger {
    pub fn of(checkpoint: &Checkpoint) -> Result<Self> {
        serde_json::from_value(checkpoint.run().clone()).map_err(|_| {
            Error::input(
                "this checkpoint was not written by `motes run`, so it has no run to continue",
            )
        })
    }
}

/// Steps a simulation, and writes its files as they fall due.
pub struct Recorder {
    /// First, so that its last files are written while the folder is still locked.
    writer: Writer,
    folder: Folder,
    ledger: Ledger,
    logs: Vec<Log>,
    indexed: Instant,
    saved: Instant,
}

impl Recorder {
    fn new(folder: Folder, ledger: Ledger, logs: Vec<Log>) -> Self {
        Self {
            writer: Writer::start(),
            folder,
            ledger,
            logs,
            indexed: Instant::now(),
            saved: Instant::now(),
        }
    }

    /// Starts a run in `folder`, with the simulation at time 0.
    pub fn begin(mut folder: Folder, schedule: Schedule, simulation: &Simulation) -> Result<Self> {
        folder.begin(simulation.scene())?;
        let gauges = simulation
            .scene()
            .family()
            .gauging()
            .map(|every| (Kind::Gauges, every.unwrap_or(schedule.log_every)));
        let logs = [(Kind::Diagnostics, schedule.log_every)].into_iter().chain(gauges);
        let logs = logs
            .map(|(kind, period)| Log::begin(&folder, kind, period, simulation))
            .collect::<Result<_>>()?;
        let mut recorder = Self::new(
            folder,
            Ledger {
                first: simulation.diagnostics()?,
                schedule,
                logs: Vec::new(),
                snapshots: Vec::new(),
            },
            logs,
        );
        recorder.write_due_snapshots(simulation)?;
        recorder.save(simulation)?;
        Ok(recorder)
    }

    /// Carries on from a checkpoint that had this `ledger`.
    pub fn resume(folder: Folder, ledger: Ledger) -> Result<Self> {
        // Snapshots that are newer than the checkpoint go, as its logs' rows do.
        let next = folder::snapshot_stem(ledger.snapshots.len());
        folder.remove(|name| {
            name.starts_with(UNFINISHED) || name.starts_with("snapshot-") && *name >= *next
        })?;
        let logs =
            ledger.logs.iter().map(|&tally| Log::resume(&folder, tally)).collect::<Result<_>>()?;
        Ok(Self::new(folder, ledger, logs))
    }

    pub fn first_measures(&self) -> &Measures {
        &self.ledger.first
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs to `goal`, or to the end of a step at which `carry_on` says no, writing what falls due.
    /// A checkpoint is also written each `save_every`.
    pub fn advance(
        &mut self,
        simulation: &mut Simulation,
        goal: Goal,
        save_every: Duration,
        carry_on: &mut dyn FnMut(Clock) -> bool,
    ) -> Result<()> {
        let mut is_stopped = false;
        while !goal.is_met(simulation.clock()) && !is_stopped && !self.writer.has_failed() {
            let row_due = self.logs.iter().map(Log::due).fold(f64::INFINITY, f64::min);
            let snapshot_due = self.ledger.schedule.snapshot_time(self.ledger.snapshots.len());
            simulation.advance(goal.pausing_at(row_due.min(snapshot_due)), &mut |clock| {
                carry_on(clock) && self.saved.elapsed() < save_every && !self.writer.has_failed()
            })?;
            self.logs.iter_mut().try_for_each(|log| log.add_if_due(simulation))?;
            self.write_due_snapshots(simulation)?;
            is_stopped = !carry_on(simulation.clock()) && simulation.is_at_step_end();
            if self.saved.elapsed() >= save_every && simulation.is_at_step_end() {
                self.save(simulation)?;
            }
        }
        Ok(())
    }

    /// Whether a file could not be written. `finish` then says why.
    pub fn has_failed(&self) -> bool {
        self.writer.has_failed()
    }

    /// Writes the last state.
    pub fn finish(mut self, simulation: &Simulation) -> Result<()> {
        // The checkpoint goes first, since it alone cannot be made again.
        self.save(simulation)?;
        self.logs.iter_mut().try_for_each(|log| log.close(simulation))?;
        self.write_state(simulation, vec![folder::FINAL.into()])?;
        self.writer.finish()
    }

    fn write_state(&mut self, simulation: &Simulation, stems: Vec<String>) -> Result<()> {
        let physics = simulation.scene().family().physics();
        let snapshot = Snapshot {
            particles: simulation.particles()?,
            arrays: simulation.arrays()?,
            time: simulation.time(),
            physics,
        };
        let (folder, formats) =
            (self.folder.path().to_owned(), self.ledger.schedule.formats.clone());
        self.writer.submit(move || {
            stems.iter().try_for_each(|stem| {
                formats.iter().try_for_each(|f| f.write(&folder.join(stem), &snapshot))
            })
        })
    }

    /// Several fall due at once where a sub-interval is longer than the time between them.
    fn write_due_snapshots(&mut self, simulation: &Simulation) -> Result<()> {
        let due = self.ledger.snapshots.len()..self.ledger.schedule.snapshots_by(simulation.time());
        if due.is_empty() {
            return Ok(());
        }
        self.write_state(simulation, due.clone().map(folder::snapshot_stem).collect())?;
        self.ledger.snapshots.resize(due.end, (simulation.steps(), simulation.time()));
        if self.indexed.elapsed() >= INDEX_PERIOD { self.write_index() } else { Ok(()) }
    }

    fn write_index(&mut self) -> Result<()> {
        self.indexed = Instant::now();
        let snapshots = self.ledger.snapshots.clone();
        if snapshots.is_empty() {
            return Ok(());
        }
        let (times, series) = (self.folder.join(folder::TIMES), self.folder.join(folder::SERIES));
        let has_series = self.ledger.schedule.formats.contains(&Format::Vtu);
        self.writer.submit(move || {
            write_whole(&times, |out| {
                table::write_header(&mut *out, ["snapshot", "step", "time"])?;
                snapshots.iter().enumerate().try_for_each(|(k, &(step, time))| {
                    table::write_row(out, k, [step as f64, time])
                })
            })?;
            let files = snapshots
                .iter()
                .enumerate()
                .map(|(k, &(_, time))| (time, folder::snapshot_stem(k) + ".vtu"));
            if has_series {
                write_whole(&series, |out| vtu::write_series(out, files))
            } else {
                Ok(())
            }
        })
    }

    /// Jobs run in order, so everything that a checkpoint counts as written is on the disk before it.
    fn save(&mut self, simulation: &Simulation) -> Result<()> {
        self.saved = Instant::now();
        self.ledger.logs = self.logs.iter().map(Log::sync).collect::<Result<_>>()?;
        self.write_index()?;
        let (saved, path) = (
            Saved::of(simulation, serde_json::json!(self.ledger))?,
            self.folder.join(folder::CHECKPOINT),
        );
        self.writer.submit(move || saved.write(&path))
    }
}

impl Drop for Recorder {
    /// The last snapshots before a blow-up are the ones that show its cause.
    fn drop(&mut self) {
        let _ = self.write_index();
    }
}
