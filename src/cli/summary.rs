//! The summary that is printed at the end of a run, as text or as JSON.

use super::terminal::{print_facts, print_json};
use crate::solver::Measures;
use crate::text::{brief, exact, grouped};
use crate::{Result, Simulation, ranks};

#[derive(Clone, Copy)]
pub enum Summary {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct SummaryFlag {
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

impl SummaryFlag {
    pub fn form(&self) -> Summary {
        if self.json { Summary::Json } else { Summary::Text }
    }
}

/// How many particles there are at the end. For a fountain that is its slots, alive or not.
fn final_count(simulation: &Simulation, measures: &Measures) -> u64 {
    let scene = simulation.scene();
    let wanted = scene.family().count_measure();
    let measured = measures.iter().find(|(name, _)| Some(name.as_str()) == wanted);
    measured.map_or(scene.count() as u64, |&(_, count)| count as u64)
}

pub fn print_summary(
    simulation: &Simulation,
    [seconds, rate]: [f64; 2],
    measures: &Measures,
) -> Result<()> {
    let scene = simulation.scene();
    let ranks = if ranks::is_divided() {
        format!(", for each of {} ranks", ranks::count())
    } else {
        String::new()
    };
    let facts = [
        ("scene", scene.name().into()),
        ("device", simulation.device().label() + &ranks),
        (scene.family().count_noun(), grouped(final_count(simulation, measures))),
        ("steps", grouped(simulation.steps())),
        ("time", exact(simulation.time())),
        ("seconds", brief(seconds)),
        ("updates a second", brief(rate)),
    ];
    let measures = measures.iter().map(|(name, value)| (name.as_str(), brief(*value)));
    print_facts(facts.into_iter().chain(measures))
}

/// The same as JSON, with the field names that `motes bench` has.
pub fn print_json_summary(
    simulation: &Simulation,
    [seconds, rate]: [f64; 2],
    measures: &Measures,
    warnings: &[String],
) -> Result<()> {
    let warnings: Vec<_> =
        simulation.warnings().chain(warnings.iter().map(String::as_str)).collect();
    let mut object = serde_json::json!({
        "scene": simulation.scene().name(),
        "device": simulation.device().name,
        "particles": final_count(simulation, measures),
        "steps": simulation.steps(),
        "time": simulation.time(),
        "seconds": seconds,
        "particle_updates_per_second": rate,
        "warnings": warnings,
    });
    if ranks::is_divided() {
        object["ranks"] = ranks::count().into();
    }
    for (name, value) in measures {
        // A custom scene may give a sum the name of one of those fields.
        let name = name.replace(' ', "_");
        let prefix = if object.get(&name).is_some() { "diagnostic_" } else { "" };
        object[format!("{prefix}{name}")] = (*value).into();
    }
    print_json(&object)
}
