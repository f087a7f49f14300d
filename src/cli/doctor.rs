//! `motes doctor`

use std::sync::Arc;

use super::flags::DeviceFlag;
use super::terminal::print;
use crate::compute::{Compute, Tuning, Variant};
use crate::doctor::{CHECKS, Ranks, TestBench, drivers};
use crate::{Device, Error, Result, ranks};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: DeviceFlag,
    /// Check only small sizes, as suits a simulated device such as Oclgrind
    #[arg(long)]
    quick: bool,
    /// Also check the kernels that are shaped for other kinds of device
    #[arg(long)]
    all_variants: bool,
    /// Check the kernels of this shape, in place of each device's fastest
    #[arg(long, value_enum, conflicts_with = "all_variants")]
    variant: Option<Variant>,
}

/// Checks that a device's points reach OpenGL. The flag asks for small sizes.
type SharingCheck = Box<dyn Fn(&Device, bool) -> Result<String>>;

/// Opens an OpenGL context to check sharing with, or says why there can be none.
#[cfg(feature = "viewer")]
fn open_sharing_check() -> Result<SharingCheck> {
    let window = crate::graphics::Offscreen::open()?;
    Ok(Box::new(move |device, quick| crate::doctor::sharing::check(&window, device, quick)))
}

#[cfg(not(feature = "viewer"))]
fn open_sharing_check() -> Result<SharingCheck> {
    Err(Error::input(super::no_viewer::EXPLANATION))
}

/// The kernels to check on a `device`.
fn variants(args: &Args, device: &Device) -> Vec<Variant> {
    let runnable = Variant::runnable_on(device);
    if args.all_variants { runnable.to_vec() } else { vec![args.variant.unwrap_or(runnable[0])] }
}

/// Checks what the ranks compute together, each on its own device. They cannot carry on past a failure,
/// since it may be on one alone.
fn check_ranks(args: &Args) -> Result<()> {
    let device = args.device.device()?;
    print(format!("{} ranks, the first on {}", ranks::count(), device.label()))?;
    for variant in variants(args, &device) {
        let compute = Compute::tuned(&device, Tuning::chosen(&device, Some(variant))?)?;
        let bench = TestBench { on: Arc::new(compute), quick: args.quick };
        for (name, check, _) in CHECKS.iter().filter(|(.., ranks)| *ranks == Ranks::Any) {
            let name = format!("{name} ({})", variant.name());
            let words = check(&bench).map_err(|why| Error::device(format!("{name}: {why}")))?;
            print(format!("  ok    {name:28}  {words}"))?;
        }
    }
    print("Every check passed.")
}

pub fn run(args: Args) -> Result<()> {
    if ranks::is_divided() {
        return check_ranks(&args);
    }
    // The window comes before any OpenCL call, since some drivers look for OpenGL as they load.
    let sharing = open_sharing_check();
    drivers::missing(&Device::all().unwrap_or_default()).iter().try_for_each(print)?;
    let mut devices = args.device.chosen()?.map_or_else(Device::all, |device| Ok(vec![device]))?;
    let runs_it =
        |device: &Device| args.variant.is_none_or(|it| Variant::runnable_on(device).contains(&it));
    if devices.iter().any(runs_it) {
        devices.retain(runs_it);
    }

    let mut failures = 0;
    let mut report = |name: &str, outcome: Result<String>| {
        failures += usize::from(outcome.is_err());
        let (verdict, words) =
            outcome.map_or_else(|error| ("FAIL", error.to_string()), |words| ("ok", words));
        print(format!("  {verdict:4}  {name:28}  {words}"))
    };
    for device in &devices {
        print(format!(
            "{}: {} ({} {})",
            device.index, device.name, device.platform, device.driver
        ))?;
        for variant in variants(&args, device) {
            match Compute::tuned(device, Tuning::chosen(device, Some(variant))?) {
                Ok(compute) => {
                    let bench = TestBench { on: Arc::new(compute), quick: args.quick };
                    for (name, check, _) in CHECKS {
                        report(&format!("{name} ({})", variant.name()), check(&bench))?;
                    }
                }
                Err(error) => report("opening the device", Err(error))?,
            }
        }
        match &sharing {
            Ok(check) => report("buffer sharing", check(device, args.quick))?,
            Err(why) => print(format!("  -     {:28}  not checked: {why}", "buffer sharing"))?,
        }
    }
    match failures {
        0 => print("Every check passed."),
        _ => Err(Error::device(format!(
            "{failures} check(s) failed. Update the driver, or choose another device with --device"
        ))),
    }
}
