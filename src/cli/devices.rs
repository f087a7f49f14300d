//! `motes devices`

use serde::Serialize;

use super::terminal::{print_json, print_table};
use crate::text::bytes;
use crate::{Device, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    device: Device,
    default: bool,
}

pub fn run(args: Args) -> Result<()> {
    let best = Device::best()?.index;
    let entries: Vec<_> = Device::all()?
        .into_iter()
        .map(|device| Entry { default: device.index == best, device })
        .collect();
    if args.json {
        return print_json(&entries);
    }
    let headings =
        ["index", "name", "kind", "units", "memory", "double", "driver"].map(String::from);
    let rows = entries.into_iter().map(|Entry { device, default }| {
        [
            format!("{}{}", device.index, if default { " (default)" } else { "" }),
            device.name,
            format!("{:?}", device.kind).to_lowercase(),
            device.compute_units.to_string(),
            bytes(device.memory_bytes),
            if device.double_precision { "yes" } else { "no" }.into(),
            format!("{} {}", device.platform, device.driver),
        ]
    });
    print_table([headings].into_iter().chain(rows))
}
