//! Stepping a simulation, and writing each file of its run when it falls due.
//!
//! In a divided run every rank has a recorder. The first writes all the files, but for the others' parts of a large state.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::contents::{
    CHECKPOINT, CHECKPOINT_PARTS, Contents, ENSEMBLE, EVENTS, FINAL, SCENE, SERIES, TIMES,
    checkpoint_part, checkpoint_parts_in, part_stems, snapshot_stem,
};
use super::log::{Kind, Log};
use super::writer::Writer;
use super::{Folder, NewFolder, RunRecord, Schedule};
use crate::formats::{Format, mesh, table, vtu, write_atomically};
use crate::particles::Recipient;
use crate::simulation::{Goal, Saved};
use crate::solver::{Clock, Measures};
use crate::text::exact;
use crate::{Error, Overrides, Result, Simulation, Snapshot, ranks};

/// The least time between rewrites of `times.csv` and `series.pvd`, which list every snapshot.
const INDEX_PERIOD: Duration = Duration::from_secs(1);

pub struct Recorder {
    /// This field is dropped first, so that the last files are written while the folder is still locked.
    writer: Writer,
    folder: Folder,
    record: RunRecord,
    logs: Vec<Log>,
    /// The scene as the checkpoints hold it, with paths that are relative to the folder.
    scene: String,
    /// The files of the last state that an earlier command wrote. They go once the run has moved on.
    stale: Vec<PathBuf>,
    /// Comments that say how the scene has changed, for `scene.toml` once a checkpoint has the change.
    changes: String,
    indexed: Instant,
    saved: Instant,
}

impl Recorder {
    fn new(
        folder: Folder,
        mut record: RunRecord,
        logs: Vec<Log>,
        scene: String,
        parts: usize,
    ) -> Self {
        if record.parts_of(usize::MAX) != parts {
            record.parts.push((record.snapshots.len(), parts));
        }
        Self {
            writer: Writer::start(),
            folder,
            record,
            logs,
            scene,
            stale: Vec::new(),
            changes: String::new(),
            indexed: Instant::now(),
            saved: Instant::now(),
        }
    }

    /// Starts a run in `folder`, with the simulation at its start.
    pub fn begin(folder: NewFolder, schedule: Schedule, simulation: &Simulation) -> Result<Self> {
        // A start that has blown up must not cost the run that was there.
        let (first, inputs) = (simulation.diagnostics()?, folder.inputs.clone());
        let (folder, scene) = folder.begin(simulation.scene())?;
        let parts = schedule.parts(simulation.scene());
        let gauges = simulation
            .scene()
            .family()
            .gauge_period()
            .map(|every| (Kind::Gauges, every.unwrap_or(schedule.log_every)));
        let logs = [(Kind::Diagnostics, schedule.log_every)].into_iter().chain(gauges);
        let logs = logs
            .map(|(kind, period)| Log::begin(folder.path(), kind, period, simulation))
            .collect::<Result<_>>()?;
        let record = RunRecord {
            first,
            after_change: None,
            schedule,
            logs: Vec::new(),
            snapshots: Vec::new(),
            inputs,
            parts: Vec::new(),
            saves: 0,
        };
        if parts > 0 {
            folder.require_shared()?;
        }
        let mut recorder = Self::new(folder, record, logs, scene, parts);
        recorder.write_due_snapshots(simulation)?;
        recorder.save(simulation)?;
        Ok(recorder)
    }

    /// Carries on from a checkpoint, whose run had `written` these files and now has this `record`. The
    /// simulation has had `changes` made to it, and is likely to reach the time `end`.
    pub fn resume(
        folder: Folder,
        written: Contents,
        mut record: RunRecord,
        simulation: &Simulation,
        changes: &Overrides,
        end: f64,
    ) -> Result<Self> {
        let scene = simulation.scene();
        let parts = record.schedule.parts(scene);
        let planned =
            Contents { snapshots: record.schedule.snapshots_by(end), parts, ..written.clone() };
        folder.require_room_for(&planned, Some(&written))?;
        if !changes.changes_only_the_view() {
            record.after_change = Some(simulation.diagnostics()?);
        }
        // Snapshots that are newer than the checkpoint go, as its logs' rows do.
        let newer = (record.snapshots.len()..written.snapshots).rev().map(snapshot_stem);
        folder.remove(newer.flat_map(|stem| written.state(&stem)))?;
        let logs = record.logs.iter().map(|position| Log::resume(folder.path(), position.clone()));
        let logs = logs.collect::<Result<_>>()?;
        let mut recorder = Self::new(folder, record, logs, scene.to_toml()?, parts);
        recorder.folder.require_shared()?;
        recorder.stale = written
            .state(FINAL)
            .filter(|_| ranks::is_first())
            .map(|file| recorder.folder.join(file))
            .collect();
        let time = exact(simulation.time());
        let comment = |setting: String| format!("# From time {time}: {}\n", setting.escape_debug());
        recorder.changes = changes.settings().map(comment).collect();
        recorder.write_due_snapshots(simulation)?;
        Ok(recorder)
    }

    /// The diagnostics that a summary compares the last with.
    pub fn baseline(&self) -> &Measures {
        self.record.baseline()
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
        while !goal.is_met(simulation.clock())
            && !is_stopped
            && !ranks::any(self.writer.has_failed())
        {
            let row_due = self.logs.iter().map(Log::due).fold(f64::INFINITY, f64::min);
            let snapshot_due = self.record.schedule.snapshot_time(self.record.snapshots.len());
            let waypoint = match self.record.schedule.is_exact() {
                true => goal.ending_by(snapshot_due),
                false => goal.pausing_at(snapshot_due),
            };
            simulation.advance(waypoint.pausing_at(row_due), &mut |clock| {
                carry_on(clock) && self.saved.elapsed() < save_every && !self.writer.has_failed()
            })?;
            self.logs.iter_mut().try_for_each(|log| log.add_if_due(simulation))?;
            self.write_due_snapshots(simulation)?;
            is_stopped = ranks::any(!carry_on(simulation.clock())) && simulation.is_at_step_end();
            if ranks::any(self.saved.elapsed() >= save_every) && simulation.is_at_step_end() {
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
        self.write_state(simulation, vec![FINAL.into()])?;
        self.writer.finish()
    }

    fn write_state(&mut self, simulation: &Simulation, stems: Vec<String>) -> Result<()> {
        let (snapshot, parts) = (simulation.snapshot()?, self.record.parts_of(usize::MAX));
        let meshes = simulation.scene().family().meshes().into_iter();
        let meshes =
            meshes.map(|kind| Ok((kind, simulation.solver().mesh(simulation.compute(), kind)?)));
        let meshes: Vec<_> = meshes.collect::<Result<_>>()?;
        let family = simulation.scene().family();
        let analyses = family.analyses().into_iter();
        let analyses: Vec<_> = analyses
            .filter_map(|it| Some((it, family.analyse(it, &snapshot.particles)?)))
            .collect();
        let (folder, formats) =
            (self.folder.path().to_owned(), self.record.schedule.formats.clone());
        let snapshot = match parts {
            0 if ranks::is_divided() => Snapshot {
                particles: snapshot.particles.gathered(Recipient::FirstRank).in_id_order(),
                ..snapshot
            },
            0 => snapshot,
            _ => snapshot.into_part(),
        };
        self.writer.submit(move || {
            stems.iter().try_for_each(|stem| {
                meshes.iter().filter(|_| ranks::is_first()).try_for_each(|(kind, triangles)| {
                    let path = folder.join(stem).with_extension(kind.extension());
                    write_atomically(&path, |out| mesh::write_stl(out, triangles))
                })?;
                analyses.iter().filter(|_| ranks::is_first()).try_for_each(
                    |(analysis, columns)| {
                        let path = folder.join(stem).with_extension(analysis.extension());
                        write_atomically(&path, |out| table::write_columns(out, columns))
                    },
                )?;
                let Some(own) = part_stems(stem, parts).into_iter().nth(ranks::rank()) else {
                    return Ok(());
                };
                formats.iter().try_for_each(|f| f.write(&f.file(&folder.join(&own)), &snapshot))
            })
        })
    }

    /// Several fall due at once where a sub-interval is longer than the time between them.
    fn write_due_snapshots(&mut self, simulation: &Simulation) -> Result<()> {
        let due =
            self.record.snapshots.len()..self.record.schedule.snapshots_by(simulation.clock().time);
        if due.is_empty() {
            return Ok(());
        }
        self.write_state(simulation, due.clone().map(snapshot_stem).collect())?;
        self.record.snapshots.resize(due.end, (simulation.steps(), simulation.time()));
        if self.indexed.elapsed() >= INDEX_PERIOD { self.write_index() } else { Ok(()) }
    }

    fn write_index(&mut self) -> Result<()> {
        self.indexed = Instant::now();
        let snapshots = self.record.snapshots.clone();
        if snapshots.is_empty() || !ranks::is_first() {
            return Ok(());
        }
        let (times, series) = (self.folder.join(TIMES), self.folder.join(SERIES));
        let parts = Vec::from_iter((0..snapshots.len()).map(|index| self.record.parts_of(index)));
        let has_series = self.record.schedule.formats.contains(&Format::Vtu);
        self.writer.submit(move || {
            write_atomically(&times, |out| {
                table::write_header(&mut *out, ["snapshot", "step", "time"])?;
                snapshots.iter().enumerate().try_for_each(|(k, &(step, time))| {
                    table::write_row(out, k, [step as f64, time])
                })
            })?;
            let files = snapshots.iter().enumerate().map(|(k, &(_, time))| {
                (
                    time,
                    part_stems(&snapshot_stem(k), parts[k])
                        .into_iter()
                        .map(|stem| stem + ".vtu")
                        .collect(),
                )
            });
            if has_series {
                write_atomically(&series, |out| vtu::write_series(out, files))
            } else {
                Ok(())
            }
        })
    }

    /// Jobs run in order, so everything that a checkpoint counts as written is on the disk before it.
    fn save(&mut self, simulation: &Simulation) -> Result<()> {
        self.saved = Instant::now();
        self.record.logs = self.logs.iter().map(Log::sync).collect::<Result<_>>()?;
        self.write_index()?;
        for (name, columns) in [(EVENTS, simulation.events()), (ENSEMBLE, simulation.ensemble()?)] {
            let Some((path, columns)) =
                columns.filter(|_| ranks::is_first()).map(|it| (self.folder.join(name), it))
            else {
                continue;
            };
            self.writer.submit(move || {
                write_atomically(&path, |out| table::write_columns(out, &columns))
            })?;
        }
        self.record.saves += 1;
        let saved = Saved::of(simulation, self.scene.clone(), serde_json::json!(self.record))?;
        if self.record.parts_of(usize::MAX) == 0 {
            return saved
                .joined(None)?
                .map_or(Ok(()), |saved| self.write_checkpoint(saved, Vec::new()));
        }
        // Each rank finishes its earlier files, and only then writes its part under a name that no checkpoint has.
        std::mem::replace(&mut self.writer, Writer::start()).finish()?;
        let (parts, serial) = (self.folder.join(CHECKPOINT_PARTS), self.record.saves);
        fs::create_dir_all(&parts).map_err(|cause| Error::writing(&parts, cause))?;
        if let Some(saved) =
            saved.joined(Some((self.folder.path(), checkpoint_part(serial, ranks::rank()))))?
        {
            self.write_checkpoint(
                saved,
                (0..ranks::count()).map(|rank| checkpoint_part(serial, rank)).collect(),
            )?;
            std::mem::replace(&mut self.writer, Writer::start()).finish()?;
        }
        // The stale files are gone before any rank writes new ones of those names.
        ranks::barrier();
        Ok(())
    }

    /// Queues the writing of the checkpoint. Once it is on the disk, the parts of earlier checkpoints are
    /// removed, and only its own `parts` stay.
    fn write_checkpoint(&mut self, saved: Saved, parts: Vec<PathBuf>) -> Result<()> {
        let others = checkpoint_parts_in(self.folder.path())
            .into_iter()
            .filter(|file| !parts.contains(file));
        self.stale.extend(others.map(|file| self.folder.join(file)));
        let (path, scene) = (self.folder.join(CHECKPOINT), self.folder.join(SCENE));
        let (stale, changes) = (std::mem::take(&mut self.stale), std::mem::take(&mut self.changes));
        self.writer.submit(move || {
            saved.write(&path)?;
            remove_stale(&stale);
            if changes.is_empty() || !scene.exists() {
                return Ok(());
            }
            let appended = File::options()
                .append(true)
                .open(&scene)
                .and_then(|mut file| file.write_all(changes.as_bytes()));
            appended.map_err(|cause| Error::writing(&scene, cause))
        })
    }
}

/// Some of these may be gone already.
fn remove_stale(files: &[PathBuf]) {
    files.iter().for_each(|file| drop(fs::remove_file(file)));
}

impl Drop for Recorder {
    /// If the run has failed, this still lists its last snapshots, which show the cause. It also removes the
    /// final state of an earlier command, which would pass for this run's result.
    fn drop(&mut self) {
        let _ = self.write_index();
        remove_stale(&self.stale);
    }
}
