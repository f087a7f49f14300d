//! `motes check`

use super::flags::{SceneFlags, fit};
use super::terminal::{note, print_facts, warn};
use crate::compute::{Compute, Tuning};
use crate::simulation::SolverPlan;
use crate::text::{bytes, exact, grouped};
use crate::{ErrorKind, Result, ranks};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: SceneFlags,
}

pub fn run(Args { flags }: Args) -> Result<()> {
    let scene = flags.load()?;
    let device = match flags.device.device() {
        Err(error) if error.kind() == ErrorKind::Device => {
            note("there is no OpenCL device, so the memory is that on a typical GPU");
            None
        }
        device => Some(device?),
    };
    let tuning = device.as_ref().map_or(Tuning::TYPICAL, Tuning::best_for);
    let scene = fit(&scene, tuning)?;
    let plan = SolverPlan::new(&scene, tuning);
    let (family, time) = (scene.family(), scene.time());
    let mut facts = vec![
        ("scene", scene.name().into()),
        ("family", family.name().into()),
        (family.count_noun(), grouped(scene.count() as u64)),
        ("substeps", time.substeps.to_string()),
    ];
    facts.extend(time.dt.map(|dt| ("time step", exact(dt))));
    facts.extend(family.facts(&time));
    facts.push(("memory", bytes(ranks::max(plan.layout.bytes() as f64) as u64)));
    if ranks::is_divided() {
        facts.push(("ranks", format!("{}, each with that memory at the start", ranks::count())));
    }
    if let Some(device) = device {
        let checked = SolverPlan::checked(&scene, &Compute::new(&device)?, 0)?;
        warn(&checked.warnings);
        facts.extend(checked.facts());
        facts.push(("device", device.name));
    }
    print_facts(facts)
}
