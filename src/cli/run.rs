//! `motes run`

use std::path::{Path, PathBuf};

use super::flags::{SceneFlags, count};
use super::progress::{CheckpointFlag, drive};
use super::signals;
use super::summary::SummaryFlag;
use super::times::{Length, Periods};
use crate::formats::Format;
use crate::output::{NewFolder, Recorder, Schedule, usual_parts_above};
use crate::simulation::Goal;
use crate::{Result, Scene, Simulation};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: SceneFlags,
    #[command(flatten)]
    length: Length,
    /// The folder for the results. Without it, only a summary is printed
    #[arg(short = 'o', long = "output", value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    files: OutputFlags,
    #[command(flatten)]
    summary: SummaryFlag,
}

/// What goes in a run's folder. The command's flag for that folder is named `folder`.
#[derive(clap::Args)]
pub struct OutputFlags {
    #[command(flatten)]
    periods: Periods,
    /// The formats of the snapshots and the last state
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        ignore_case = true,
        default_value = "csv",
        requires = "folder"
    )]
    format: Vec<Format>,
    /// On several ranks, write each state and checkpoint in parts if there are more particles than this
    #[arg(long, value_name = "COUNT", value_parser = count, default_value_t = usual_parts_above())]
    parts_above: usize,
    /// Replace a run that is already in the folder
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub checkpoints: CheckpointFlag,
}

/// A folder that is ready for a run.
pub struct Plan(NewFolder, Schedule);

impl Plan {
    pub fn begin(self, simulation: &Simulation) -> Result<Recorder> {
        Recorder::begin(self.0, self.1, simulation)
    }
}

impl OutputFlags {
    /// Checks the flags and claims the folder, if there is one.
    pub fn plan(&self, folder: Option<&Path>, scene: &Scene, goal: Goal) -> Result<Option<Plan>> {
        let end = goal.likely_time(scene, scene.start_clock());
        let mut formats = self.format.clone();
        formats.extend(scene.family().has_arrays().then_some(Format::Npz));
        formats.sort();
        formats.dedup();
        let log_every =
            self.periods.log_every(scene)?.unwrap_or(Schedule::usual_log_every(scene, end));
        let (every, at) =
            (self.periods.every(scene)?, self.periods.at(scene, scene.start_clock(), goal)?);
        let schedule =
            Schedule { log_every, every, at, skipped: 0, formats, parts_above: self.parts_above };
        schedule.require_sensible(scene, end)?;
        folder
            .map(|path| {
                Ok(Plan(NewFolder::check(path, scene, &schedule, end, self.force)?, schedule))
            })
            .transpose()
    }
}

pub fn run(args: Args) -> Result<()> {
    let scene = args
        .flags
        .load_in_direction(args.length.is_backwards() || args.files.periods.is_backwards())?;
    let goal = args.files.periods.goal(&args.length, &scene, scene.start_clock())?;
    let plan = args.files.plan(args.folder.as_deref(), &scene, goal)?;
    let device = args.flags.device.device()?;
    let simulation = Simulation::new(&scene, &device)?;
    signals::defer();
    let recorder = plan.map(|plan| plan.begin(&simulation)).transpose()?;
    drive(simulation, goal, recorder, args.files.checkpoints, args.summary.form())
}
