//! Stepping a run to its end under a progress bar, for `run`, `resume` and `render`.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::signals::is_interrupted;
use super::summary::{Summary, print_json_summary, print_summary};
use super::terminal::{note, quoted, warn};
use crate::output::Recorder;
use crate::simulation::Goal;
use crate::solver::{Clock, Measures};
use crate::text::{brief, exact};
use crate::{Error, ErrorKind, Result, Review, Simulation, ranks};

/// The length of the progress bar, in its own units.
const WHOLE: f64 = 1e6;

#[derive(Clone, Copy, clap::Args)]
pub struct CheckpointFlag {
    /// The wall-clock time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "180", value_parser = seconds)]
    checkpoint_every: Duration,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds =
        text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "expected a number of seconds".into())
}

/// A simulation being stepped to its goal, with a progress bar, and with a recorder if it writes files.
pub struct Run {
    goal: Goal,
    recorder: Option<Recorder>,
    checkpoints: CheckpointFlag,
    before: Measures,
    first: Clock,
    start: Instant,
    bar: ProgressBar,
}

fn rate(first: Clock, start: Instant, clock: Clock) -> f64 {
    (clock.updates - first.updates) as f64 / start.elapsed().as_secs_f64()
}

impl Run {
    pub fn begin(
        simulation: &Simulation,
        goal: Goal,
        recorder: Option<Recorder>,
        checkpoints: CheckpointFlag,
    ) -> Result<Self> {
        warn(simulation.scene().warnings());
        let before = recorder
            .as_ref()
            .map_or_else(|| simulation.diagnostics(), |r| Ok(r.baseline().clone()))?;
        // It draws only if standard error is a terminal.
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left  {msg}");
        let bar =
            if ranks::is_first() { ProgressBar::new(WHOLE as u64) } else { ProgressBar::hidden() }
                .with_style(style.expect("the template is valid"))
                .with_finish(ProgressFinish::AndClear);
        Ok(Self {
            goal,
            recorder,
            checkpoints,
            before,
            first: simulation.clock(),
            start: Instant::now(),
            bar,
        })
    }

    /// Whether a signal, or a file that could not be written, has ended it early.
    pub fn is_stopped(&self) -> bool {
        is_interrupted() || self.recorder.as_ref().is_some_and(Recorder::has_failed)
    }

    /// Steps to `waypoint`, which is the goal or somewhere on the way to it.
    pub fn advance(&mut self, simulation: &mut Simulation, waypoint: Goal) -> Result<()> {
        let Self { goal, recorder, checkpoints, first, start, bar, .. } = self;
        let time = simulation.scene().time();
        let mut carry_on = |clock: Clock| {
            let rate = brief(rate(*first, *start, clock) / 1e6);
            bar.set_message(format!(
                "t = {}  {rate} M updates/s",
                brief(clock.simulated_time(&time))
            ));
            bar.set_position((WHOLE * goal.progress(*first, clock)) as u64);
            !is_interrupted()
        };
        match recorder {
            Some(recorder) => {
                recorder.advance(simulation, waypoint, checkpoints.checkpoint_every, &mut carry_on)
            }
            None => simulation.advance(waypoint, &mut carry_on),
        }
    }

    /// Writes the last files, and prints a summary if one is wanted.
    pub fn finish(self, simulation: &Simulation, summary: Option<Summary>) -> Result<()> {
        let Self { goal, recorder, before, first, start, bar, .. } = self;
        let folder = recorder.as_ref().map(|recorder| quoted(recorder.folder()));
        recorder.map(|recorder| recorder.finish(simulation)).transpose()?;
        drop(bar);

        let (scene, clock) = (simulation.scene(), simulation.clock());
        let Review { measures, warnings } = simulation.review(&before)?;
        let (seconds, rate) = (start.elapsed().as_secs_f64(), rate(first, start, clock));
        match summary {
            Some(Summary::Text) => print_summary(simulation, [seconds, rate], &measures)?,
            Some(Summary::Json) => {
                print_json_summary(simulation, [seconds, rate], &measures, &warnings)?
            }
            None => {}
        }
        warn(&warnings);
        if simulation.has_stopped() {
            note(format!(
                "two bodies touched at time {}, which ends the run",
                exact(simulation.time())
            ));
        }
        if goal.is_met(clock) {
            return Ok(());
        }
        let rest = match goal.end.is_finite() {
            true => format!("--until {}", exact(clock.simulated_time_at(goal.end, &scene.time()))),
            false => format!(
                "--steps {}",
                (goal.intervals - clock.intervals).div_ceil(scene.time().substeps.into())
            ),
        };
        let advice = folder.map_or(String::new(), |folder| {
            format!(". To finish it: motes resume {folder} {rest}")
        });
        Err(Error::new(
            ErrorKind::Interrupted,
            format!("the run was interrupted at step {}{advice}", simulation.steps()),
        ))
    }
}

/// Steps to `goal`, through `recorder` if there is one, and prints a summary.
pub fn drive(
    mut simulation: Simulation,
    goal: Goal,
    recorder: Option<Recorder>,
    checkpoints: CheckpointFlag,
    summary: Summary,
) -> Result<()> {
    let mut run = Run::begin(&simulation, goal, recorder, checkpoints)?;
    run.advance(&mut simulation, goal)?;
    run.finish(&simulation, Some(summary))
}
