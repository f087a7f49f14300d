//! Watching over a run: its progress bar, its signals and its summary.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::terminal::{print_facts, quoted, tell};
use crate::output::Recorder;
use crate::simulation::Goal;
use crate::solver::Clock;
use crate::text::{brief, exact, grouped};
use crate::{Error, ErrorKind, Result, Simulation};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The length of the progress bar, in its own units.
const WHOLE: f64 = 1e6;

#[derive(clap::Args)]
pub struct Saving {
    /// The wall-clock time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "180", value_parser = seconds)]
    checkpoint_every: Duration,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds =
        text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "expected a number of seconds".into())
}

/// From now on, Ctrl-C or SIGTERM stops a run at a step's end. A second one stops it at once.
pub fn catch_signals() {
    // This fails only if there is a handler already.
    let _ = ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
}

/// Steps to `goal`, through `recorder` if there is one, and prints a summary.
pub fn drive(
    mut simulation: Simulation,
    goal: Goal,
    recorder: Option<Recorder>,
    saving: Saving,
) -> Result<()> {
    let before = recorder
        .as_ref()
        .map_or_else(|| simulation.diagnostics(), |r| Ok(r.first_measures().clone()))?;
    let (start, first) = (Instant::now(), simulation.clock());
    let rate =
        |clock: Clock| (clock.updates - first.updates) as f64 / start.elapsed().as_secs_f64();
    // It draws only if standard error is a terminal.
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left  {msg}");
    let bar = ProgressBar::new(WHOLE as u64)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    let mut carry_on = |clock: Clock| {
        bar.set_message(format!(
            "t = {}  {} M updates/s",
            brief(clock.time),
            brief(rate(clock) / 1e6)
        ));
        bar.set_position((WHOLE * goal.progress(first, clock)) as u64);
        !IS_INTERRUPTED.load(Ordering::Relaxed)
    };
    let folder = recorder.as_ref().map(|recorder| quoted(recorder.folder()));
    match recorder {
        Some(recorder) => {
            recorder.record(&mut simulation, goal, saving.checkpoint_every, &mut carry_on)?
        }
        None => simulation.advance(goal, &mut carry_on)?,
    }
    drop(bar);

    let (scene, clock) = (simulation.scene(), simulation.clock());
    let facts = [
        ("scene", scene.name().into()),
        ("device", simulation.compute().device.name.clone()),
        ("particles", grouped(scene.count() as u64)),
        ("steps", grouped(simulation.steps())),
        ("time", exact(clock.time)),
        ("seconds", brief(start.elapsed().as_secs_f64())),
        ("updates a second", brief(rate(clock))),
    ];
    let (mut measures, mut warnings) = (simulation.diagnostics()?, Vec::new());
    measures.extend(scene.family().review(&before, &measures, &mut warnings));
    print_facts(
        facts
            .into_iter()
            .chain(measures.iter().map(|(name, value)| (name.as_str(), brief(*value)))),
    )?;
    warnings.iter().for_each(|warning| tell("warning", warning));
    if goal.is_met(clock) {
        return Ok(());
    }
    let rest = match goal.end.is_finite() {
        true => format!("--until {}", exact(goal.end)),
        false => format!(
            "--steps {}",
            (goal.intervals - clock.intervals).div_ceil(scene.time().substeps.into())
        ),
    };
    let advice = folder
        .map_or(String::new(), |folder| format!(". To finish it: motes resume {folder} {rest}"));
    Err(Error::new(
        ErrorKind::Interrupted,
        format!("the run was interrupted at step {}{advice}", simulation.steps()),
    ))
}
