//! `motes run`

use std::path::PathBuf;

use super::flags::{Length, SceneFlags, Span, fit};
use super::progress::{Saving, catch_signals, drive};
use crate::compute::Tuning;
use crate::formats::Format;
use crate::output::{Folder, Recorder, Schedule};
use crate::solver::Clock;
use crate::{Result, Scene, Simulation};

#[derive(clap::Args)]
#[command(mut_group("length", |length| length.required(true)))]
pub struct Args {
    #[command(flatten)]
    flags: SceneFlags,
    #[command(flatten)]
    length: Length,
    /// The folder for the results. Without it, only a summary is printed
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The simulated time between snapshots [default: only the last state]
    #[arg(long, value_name = "T", value_parser = Span::parse_period, requires = "output")]
    every: Option<Span>,
    /// The simulated time between rows of the logs [default: a few hundred rows]
    #[arg(long, value_name = "T", value_parser = Span::parse_period, requires = "output")]
    log_every: Option<Span>,
    /// The formats of the snapshots and the last state
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        ignore_case = true,
        default_value = "csv",
        requires = "output"
    )]
    format: Vec<Format>,
    /// Replace a run that is already in the folder
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    saving: Saving,
}

impl Args {
    /// The schedule for a run that ends by `end`.
    fn schedule(&self, scene: &Scene, end: f64) -> Result<Schedule> {
        let value = |span: &Option<Span>| span.as_ref().map(|span| span.value(scene)).transpose();
        let mut formats = self.format.clone();
        formats.sort();
        formats.dedup();
        let log_every = value(&self.log_every)?.unwrap_or(Schedule::usual_log_every(scene, end));
        let schedule = Schedule { log_every, every: value(&self.every)?, formats };
        schedule.require_sensible(end).map(|()| schedule)
    }
}

pub fn run(args: Args) -> Result<()> {
    let scene = args.flags.load()?;
    let goal = args.length.goal(&scene, Clock::default(), 0)?;
    let schedule = args.schedule(&scene, goal.likely_time(&scene, Clock::default()))?;
    let folder =
        args.output.map(|path| Folder::for_new_run(&path, &scene, args.force)).transpose()?;
    let device = args.flags.device.device()?;
    let simulation = Simulation::new(&fit(&scene, Tuning::best_for(&device))?, &device)?;
    catch_signals();
    let recorder =
        folder.map(|folder| Recorder::begin(folder, schedule, &simulation)).transpose()?;
    drive(simulation, goal, recorder, args.saving)
}
