//! `motes resume`

use std::path::PathBuf;
use std::sync::Arc;

use super::flags::{DeviceFlag, OverrideFlags, count};
use super::progress::{CheckpointFlag, drive};
use super::signals;
use super::summary::SummaryFlag;
use super::terminal::note;
use super::times::{Length, Periods};
use crate::compute::Compute;
use crate::output::{self, Folder, Recorder, RunRecord};
use crate::simulation::Checkpoint;
use crate::{Device, Error, Overrides, Result, ranks};

#[derive(clap::Args)]
#[command(
    mut_arg("every", |every| every.help("The simulated time between snapshots, from now on")),
    mut_arg("log_every", |every| every.help("The simulated time between rows of the logs, from now on")),
    mut_arg("settings", |set| set.help("Change a live key by its dotted path, from now on; repeatable")),
    mut_arg("seed", |seed| seed.hide(true)),
)]
pub struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    periods: Periods,
    #[command(flatten)]
    changes: OverrideFlags,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    checkpoints: CheckpointFlag,
    /// On several ranks, write a state in parts if it has more particles than this, from now on
    #[arg(long, value_name = "COUNT", value_parser = count)]
    parts_above: Option<usize>,
    #[command(flatten)]
    summary: SummaryFlag,
    #[command(flatten)]
    fixed: FixedFlags,
}

/// The flags of `motes run` that cannot apply here. They are taken so that they can be explained.
#[derive(clap::Args)]
struct FixedFlags {
    #[arg(short = 'n', long, hide = true)]
    count: Option<String>,
    #[arg(long, hide = true)]
    format: Option<String>,
    #[arg(short, long, hide = true)]
    output: Option<String>,
    #[arg(long, hide = true)]
    force: bool,
}

impl FixedFlags {
    fn refuse(&self) -> Result<()> {
        let reasons = [
            (
                self.count.is_some(),
                "-n cannot change in a run that is under way; start a new run with `motes run`",
            ),
            (
                self.format.is_some(),
                "a run keeps its --format, so that its snapshots stay one series",
            ),
            (
                self.output.is_some(),
                "a run continues in its own folder. To keep it as it is, copy the folder and resume the copy",
            ),
            (self.force, "`resume` has no --force, since it never replaces another run's files"),
        ];
        let given = reasons.into_iter().find(|(is_given, _)| *is_given);
        given.map_or(Ok(()), |(_, why)| Err(Error::input(why)))
    }
}

pub fn run(args: Args) -> Result<()> {
    args.fixed.refuse()?;
    let path = output::checkpoint_at(&args.folder).ok_or_else(|| {
        Error::input(format!(
            "{} is not the folder of a run, as `motes run -o` makes",
            args.folder.display()
        ))
    })?;
    let folder = Folder::for_resuming(&path)?;
    let checkpoint = Checkpoint::open(&path)?;
    let (saved, mut record) =
        (checkpoint.scene(&Overrides::default())?, RunRecord::of(&checkpoint)?);
    folder.require_run_of(&path, &checkpoint, &record)?;
    let (clock, written) = (checkpoint.clock(), record.contents(&saved, folder.path()));

    let changes = args.changes.overrides(None);
    saved.require_live(&changes)?;
    let scene = saved.with_live_changes(&changes)?;
    let (periods, goal) = (&args.periods, args.periods.goal(&args.length, &scene, clock)?);
    let snapshots = (periods.every(&scene)?, periods.at(&scene, clock, goal)?);
    record.reschedule(&scene, clock, periods.log_every(&scene)?, snapshots);
    record.schedule.parts_above = args.parts_above.unwrap_or(record.schedule.parts_above);
    let end = goal.likely_time(&scene, clock);
    record.schedule.require_sensible(&scene, end)?;

    let former = checkpoint.find_device(Device::all()?).filter(|_| !ranks::is_divided());
    let device = args.device.chosen()?.or(former).map_or_else(|| args.device.device(), Ok)?;
    let mut simulation = checkpoint.restore(&saved, Arc::new(Compute::new(&device)?))?;
    simulation.notes().for_each(note);
    simulation.change(&changes)?;
    signals::defer();
    let recorder = Recorder::resume(folder, written, record, &simulation, &changes, end)?;
    drive(simulation, goal, Some(recorder), args.checkpoints, args.summary.form())
}
