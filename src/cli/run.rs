//! `motes run`

use std::path::PathBuf;
use std::time::Instant;

use super::flags::{Length, SceneFlags, period};
use super::terminal::print_facts;
use crate::output::{Folder, Recorder, Schedule};
use crate::text::{brief, exact, grouped};
use crate::{Result, Simulation};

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
    /// The simulated time between rows of the logs [default: a few hundred rows]
    #[arg(long, value_name = "T", value_parser = period, requires = "output")]
    log_every: Option<f64>,
    /// Replace a run that is already in the folder
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    let scene = args.flags.load()?;
    let folder =
        args.output.map(|path| Folder::for_new_run(&path, &scene, args.force)).transpose()?;
    let mut simulation = Simulation::new(&scene, &args.flags.device.device()?)?;
    let goal = args.length.goal(&simulation).expect("clap requires a length");
    let start = Instant::now();
    match folder {
        Some(folder) => {
            let duration = goal.end.min(
                args.length
                    .steps
                    .map_or(f64::INFINITY, |steps| steps as f64 * scene.longest_step()),
            );
            let log_every = args.log_every.unwrap_or(Schedule::usual_log_every(&scene, duration));
            Recorder::begin(folder, Schedule { log_every }, &simulation)?.record(
                &mut simulation,
                goal,
                &mut |_| true,
            )?;
        }
        None => simulation.advance(goal, &mut |_| true)?,
    }
    let seconds = start.elapsed().as_secs_f64();
    let facts = [
        ("scene", scene.name().into()),
        ("device", simulation.compute().device.name.clone()),
        ("particles", grouped(scene.count() as u64)),
        ("steps", grouped(simulation.steps())),
        ("time", exact(simulation.time())),
        ("seconds", brief(seconds)),
    ];
    let measures = simulation.diagnostics()?;
    print_facts(
        facts
            .into_iter()
            .chain(measures.iter().map(|(name, value)| (name.as_str(), brief(*value)))),
    )
}
