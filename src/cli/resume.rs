//! `motes resume`

use std::path::PathBuf;
use std::rc::Rc;

use super::flags::{DeviceFlag, Length};
use super::progress::{Saving, catch_signals, drive};
use super::terminal::note;
use crate::compute::Compute;
use crate::output::{self, Folder, Ledger, Recorder};
use crate::simulation::Checkpoint;
use crate::{Device, Error, Overrides, Result};

#[derive(clap::Args)]
#[command(mut_group("length", |length| length.required(true)))]
pub struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    saving: Saving,
}

pub fn run(args: Args) -> Result<()> {
    let path = output::checkpoint_at(&args.folder).ok_or_else(|| {
        Error::input(format!(
            "{} is not the folder of a run, as `motes run -o` makes",
            args.folder.display()
        ))
    })?;
    let folder = Folder::for_resuming(
        path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(".".as_ref()),
    )?;
    let checkpoint = Checkpoint::open(&path)?;
    let (scene, ledger) = (checkpoint.scene(&Overrides::default())?, Ledger::of(&checkpoint)?);
    let goal = args.length.goal(&scene, checkpoint.clock(), 0)?;
    ledger.schedule.require_sensible(goal.likely_time(&scene, checkpoint.clock()))?;

    let former = Device::all()?.into_iter().find(|device| device.name == checkpoint.device());
    let device = args.device.chosen()?.or(former).map_or_else(Device::best, Ok)?;
    if device.name != checkpoint.device() {
        note(format!(
            "the run was on {}; on {} its rounding will differ",
            checkpoint.device(),
            device.name
        ));
    }
    let simulation = checkpoint.restore(&scene, Rc::new(Compute::new(&device)?))?;
    catch_signals();
    drive(simulation, goal, Some(Recorder::resume(folder, ledger)?), args.saving)
}
