//! `motes bench`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use super::flags::{self, OverrideFlags, SCENE_HELP};
use super::terminal::{print, print_json, print_notes, print_table, warn};
use super::times::Length;
use crate::compute::{Compute, KernelTime, Tuning, Variant};
use crate::numeric::quantile;
use crate::ranks::{self, Traffic};
use crate::text::{brief, bytes, grouped, parse_count};
use crate::{Device, Result, Scene, Simulation};

/// About how long the timed steps take by default, and the profiled ones at most, in seconds.
const TIMED: f64 = 2.0;
const PROFILED: f64 = 0.3;

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    /// Numbers of particles, such as 10k,100k,1M
    #[arg(short = 'n', long, value_delimiter = ',', value_parser = flags::count)]
    count: Vec<usize>,
    #[command(flatten)]
    changes: OverrideFlags,
    /// Devices, each an index, gpu, cpu or part of a name; or all
    #[arg(long, env = "MOTES_DEVICE", value_delimiter = ',')]
    device: Vec<String>,
    #[command(flatten)]
    length: Length,
    /// Steps to take first, on a copy of the simulation
    #[arg(long, value_name = "K", default_value_t = 3, value_parser = parse_count)]
    warmup: u64,
    /// Time the kernels of this shape, in place of the device's fastest
    #[arg(long, value_enum)]
    variant: Option<Variant>,
    /// Print one JSON object a line for each case
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Case {
    scene: String,
    device: String,
    variant: &'static str,
    particles: usize,
    steps: u64,
    substeps: u32,
    sub_intervals: u64,
    seconds: f64,
    /// Reading the scene, opening the device and putting the particles on it.
    startup_seconds: f64,
    simulated_time: f64,
    particle_updates_per_second: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    interactions_per_second: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    force_error: Option<Spread>,
    /// The most of any rank.
    device_bytes: u64,
    #[serde(flatten)]
    division: Option<Division>,
    kernels: Vec<Kernel>,
}

/// What dividing a run among ranks has cost in the timed steps.
#[derive(Serialize)]
struct Division {
    ranks: usize,
    /// By all the ranks together.
    bytes_exchanged: u64,
    /// The mean over the ranks of the time in MPI, some of which their devices spent on other work.
    seconds_waited: f64,
    /// The most work of any rank over their mean, in the last sub-interval, and each rank's.
    imbalance: f64,
    work: Vec<f64>,
}

impl Division {
    fn since(before: Traffic, simulation: &Simulation) -> Result<Self> {
        let (now, ranks) = (ranks::traffic(), ranks::count());
        let [bytes, seconds] =
            ranks::sum([(now.bytes - before.bytes) as f64, now.seconds - before.seconds]);
        let work = ranks::each(simulation.solver().work(simulation.compute())?);
        let (most, mean) =
            (work.iter().copied().fold(0.0, f64::max), work.iter().sum::<f64>() / ranks as f64);
        let imbalance = if mean > 0.0 { most / mean } else { 1.0 };
        Ok(Self {
            ranks,
            bytes_exchanged: bytes as u64,
            seconds_waited: seconds / ranks as f64,
            imbalance,
            work,
        })
    }
}

#[derive(Serialize)]
struct Spread {
    median: f64,
    p99: f64,
    max: f64,
}

/// A kernel's share of one step.
#[derive(Serialize)]
struct Kernel {
    name: String,
    ms: f64,
    launches: f64,
}

pub fn run(args: Args) -> Result<()> {
    let overrides = args.changes.overrides(args.count.first().copied());
    let first = timed(|| Scene::load_with(&args.scene, &overrides))?;
    print_notes(&first.0);
    let others = args.count.iter().skip(1).map(|&count| timed(|| first.0.with_count(count)));
    let scenes: Vec<_> = [Ok(first.clone())].into_iter().chain(others).collect::<Result<_>>()?;
    let (devices, finding) = timed(|| match &args.device[..] {
        [] => Ok(vec![Device::for_this_rank("")?]),
        [only] if only.eq_ignore_ascii_case("all") && !ranks::is_divided() => Device::all(),
        selectors => selectors.iter().map(|selector| Device::for_this_rank(selector)).collect(),
    })?;
    let mut cases = Vec::new();
    let outcome = devices.iter().try_for_each(|device| {
        let (compute, opening) =
            timed(|| Compute::tuned(device, Tuning::chosen(device, args.variant)?).map(Arc::new))?;
        scenes.iter().try_for_each(|(scene, loading)| {
            let mut case = measure(&flags::fit(scene, compute.tuning)?, &compute, &args)?;
            case.startup_seconds += loading + finding + opening;
            if args.json {
                return print_json(&case);
            }
            cases.push(case);
            Ok(())
        })
    });
    // What was measured before a failure is still worth having.
    print_cases(&cases).and(outcome)
}

/// What `work` gives, and the seconds that it takes. Stepping waits for the device before it returns.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    work().map(|made| (made, start.elapsed().as_secs_f64()))
}

/// Builds the kernels and wakes the device. Returns a number of steps that is worth timing.
fn warm_up(mut simulation: Simulation, steps: u64) -> Result<u64> {
    let mut step = timed(|| simulation.step(1))?.1;
    if steps > 1 {
        step = timed(|| simulation.step(steps - 1))?.1 / (steps - 1) as f64;
    }
    Ok(((TIMED / ranks::max(step)) as u64).clamp(3, 1000))
}

fn measure(scene: &Scene, compute: &Arc<Compute>, args: &Args) -> Result<Case> {
    let start = || Simulation::on(scene, compute.clone());
    let (first, startup_seconds) = timed(start)?;
    let (usual_steps, mut simulation) = match args.warmup {
        0 => (10, first),
        steps => (warm_up(first, steps)?, start()?),
    };
    warn(simulation.scene().warnings());
    let goal = args.length.goal(scene, simulation.clock(), usual_steps)?;
    let before = ranks::traffic();
    let ((), seconds) = timed(|| simulation.advance(goal, &mut |_| true))?;
    let (seconds, division) = (
        ranks::max(seconds),
        ranks::is_divided().then(|| Division::since(before, &simulation)).transpose()?,
    );
    let (clock, steps) = (simulation.clock(), simulation.steps());
    let force_error = simulation.solver().force_errors(compute)?.map(|errors| {
        let [median, p99, max] =
            [0.5, 0.99, 1.0].map(|part| quantile(errors.iter().copied(), part));
        Spread { median, p99, max }
    });

    // Profiling has steps of its own, after the timed ones, so that it cannot slow them.
    let profiled = ((PROFILED / seconds * steps as f64) as u64).min(steps).clamp(1, 50);
    let per_step = |KernelTime { name, launches, seconds }| Kernel {
        name,
        ms: 1e3 * seconds / profiled as f64,
        launches: launches as f64 / profiled as f64,
    };
    let kernels =
        compute.profile(|| simulation.step(profiled))?.into_iter().map(per_step).collect();
    Ok(Case {
        scene: scene.name().into(),
        device: compute.device.name.clone(),
        variant: compute.tuning.variant.name(),
        particles: scene.count(),
        steps,
        substeps: scene.time().substeps,
        sub_intervals: clock.intervals,
        seconds,
        startup_seconds,
        simulated_time: clock.time,
        particle_updates_per_second: clock.updates as f64 / seconds,
        interactions_per_second: simulation
            .solver()
            .interactions()
            .map(|pairs| pairs * clock.intervals as f64 / seconds),
        force_error,
        device_bytes: ranks::max(simulation.device_bytes() as f64) as u64,
        division,
        kernels,
    })
}

fn print_cases(cases: &[Case]) -> Result<()> {
    let Some(first) = cases.first() else { return Ok(()) };
    let pairs = if cases.iter().any(|case| case.interactions_per_second.is_some()) {
        "G interactions/s"
    } else {
        ""
    };
    let headings = [&first.scene, "particles", "steps", "ms/step", "memory", "M updates/s", pairs];
    let rows = cases.iter().map(|case| {
        [
            case.device.clone(),
            grouped(case.particles as u64),
            case.steps.to_string(),
            brief(1e3 * case.seconds / case.steps.max(1) as f64),
            bytes(case.device_bytes),
            brief(case.particle_updates_per_second / 1e6),
            case.interactions_per_second.map_or(String::new(), |rate| brief(rate / 1e9)),
        ]
    });
    print_table([headings.map(String::from)].into_iter().chain(rows))?;
    for case in cases {
        print(format!("\n{} particles on {}", grouped(case.particles as u64), case.device))?;
        print(format!("  start-up: {} s", brief(case.startup_seconds)))?;
        if let Some(Division { ranks, bytes_exchanged, seconds_waited, imbalance, .. }) =
            case.division
        {
            let (sent, waited) = (
                bytes(bytes_exchanged / case.steps.max(1)),
                brief(100.0 * seconds_waited / case.seconds),
            );
            print(format!(
                "  {ranks} ranks: {sent} exchanged in each step, {waited}% of the time waiting, an imbalance of {}",
                brief(imbalance)
            ))?;
        }
        if let Some(Spread { median, p99, max }) = case.force_error {
            print(format!(
                "  force error: median {median:.1e}, 99th percentile {p99:.1e}, largest {max:.1e}"
            ))?;
        }
        let total: f64 = case.kernels.iter().map(|kernel| kernel.ms).sum();
        let rows = case.kernels.iter().map(|&Kernel { ref name, ms, launches }| {
            [
                format!("  {name}"),
                brief(launches),
                brief(ms),
                format!("{:.1}%", 100.0 * ms / total.max(1e-12)),
            ]
        });
        print_table(
            [["  kernel", "launches/step", "ms/step", "share"].map(String::from)]
                .into_iter()
                .chain(rows),
        )?;
    }
    Ok(())
}
