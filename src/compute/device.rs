//! Finding OpenCL devices and choosing among them.

use std::sync::OnceLock;

use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
use opencl3::error_codes::ClError;
use opencl3::platform::{Platform, get_platforms};
use serde::Serialize;

use crate::{Error, Result, ranks};

pub const VENDOR_NVIDIA: u32 = 0x10de;
pub const VENDOR_AMD: u32 = 0x1002;
pub const VENDOR_INTEL: u32 = 0x8086;

/// What sort of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// The host's own cores.
    Cpu,
    /// Anything else.
    Accelerator,
}

/// An OpenCL device that can run a simulation.
#[derive(Clone, Debug, Serialize)]
pub struct Device {
    pub(crate) index: usize,
    pub(crate) name: String,
    pub(crate) kind: DeviceKind,
    pub(crate) platform: String,
    pub(crate) driver: String,
    pub(crate) compute_units: u32,
    pub(crate) memory_bytes: u64,
    pub(crate) max_buffer_bytes: u64,
    pub(crate) double_precision: bool,
    /// Whether its memory is the host's, as with CPUs and integrated GPUs.
    #[serde(skip)]
    pub(crate) host_memory: bool,
    #[serde(skip)]
    pub(crate) vendor: u32,
    #[serde(skip)]
    pub(super) max_group: usize,
    #[serde(skip)]
    pub(super) handle: opencl3::device::Device,
    #[serde(skip)]
    pub(super) platform_handle: Platform,
}

impl Device {
    /// Every usable device, in the order of `motes devices`. Having none is an error. So is asking
    /// in a process that was forked from one that had asked, since the drivers would hang.
    pub fn all() -> Result<Vec<Self>> {
        // Asking once also keeps threads from racing through a driver's start-up.
        static FOUND: OnceLock<Result<Vec<Device>>> = OnceLock::new();
        static FIRST_ASKED_IN: OnceLock<u32> = OnceLock::new();
        if *FIRST_ASKED_IN.get_or_init(std::process::id) != std::process::id() {
            return Err(Error::device(
                "a device cannot be used after `fork`, since its driver's threads stay in the parent. Start the process with `spawn`, as Python's multiprocessing.get_context(\"spawn\") does",
            ));
        }
        FOUND.get_or_init(discover).clone()
    }

    /// The device likely to be fastest: a discrete GPU, else an integrated one, else the CPU.
    pub fn best() -> Result<Self> {
        Self::find("")
    }

    /// The best device that `selector` names: an index, `gpu`, `cpu`, or part of a name.
    pub fn find(selector: &str) -> Result<Self> {
        let all = Self::all()?;
        let wanted = selector.trim().to_lowercase();
        // A small number is an index; a large one, such as 4090, is part of a name.
        let index = wanted.parse::<usize>().ok().filter(|&index| index < all.len().max(100));
        let matches = |device: &&Self| match (index, wanted.as_str()) {
            (Some(index), _) => device.index == index,
            (None, "gpu") => device.kind == DeviceKind::Gpu,
            (None, "cpu") => device.kind == DeviceKind::Cpu,
            (None, part) => {
                format!("{} {}", device.name, device.platform).to_lowercase().contains(part)
            }
        };
        all.iter()
            .rev()
            .filter(matches)
            .max_by_key(|device| device.preference())
            .cloned()
            .ok_or_else(|| {
                let names: Vec<_> =
                    all.iter().map(|d| format!("{}: {}", d.index, d.name)).collect();
                Error::input(format!(
                    "no OpenCL device matches `{selector}`. The devices are {}. \
                 If one is missing, `motes doctor` names its driver",
                    names.join("; ")
                ))
            })
    }

    /// The device for this rank. Where a machine has several identical devices that `selector` names, its
    /// ranks take them in turn. An index names one device for all of them.
    pub(crate) fn for_this_rank(selector: &str) -> Result<Self> {
        let best = Self::find(selector)?;
        if selector.trim().parse() == Ok(best.index) {
            return Ok(best);
        }
        let mut alike = best.identical_devices();
        Ok(alike.swap_remove(ranks::place_on_node()[0] % alike.len()))
    }

    /// All the devices of the same model and driver, including this one.
    fn identical_devices(&self) -> Vec<Self> {
        let is_twin = |it: &Self| {
            (&it.name, &it.platform, it.preference())
                == (&self.name, &self.platform, self.preference())
        };
        Self::all().unwrap_or_default().into_iter().filter(is_twin).collect()
    }

    /// Whether the driver is known to keep built programs between runs.
    pub(super) fn caches_programs(&self) -> bool {
        let caching =
            ["NVIDIA CUDA", "Portable Computing Language", "rusticl", "Apple", "Oclgrind"];
        caching.iter().any(|name| self.platform.starts_with(name))
    }

    /// Its place in the list of all devices.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The name that the driver gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name, with its index if another device has the same name.
    pub(crate) fn label(&self) -> String {
        let alike =
            Self::all().unwrap_or_default().into_iter().filter(|other| other.name == self.name);
        if alike.count() > 1 {
            format!("{} (device {})", self.name, self.index)
        } else {
            self.name.clone()
        }
    }

    /// What sort of processor it is.
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// Other drivers for NVIDIA's cards, such as rusticl, have neither its PTX nor its quirks.
    pub(super) fn has_nvidias_driver(&self) -> bool {
        self.platform == "NVIDIA CUDA"
    }

    /// Whether this is llvmpipe, Mesa's software device, which silently ends a kernel's loops after 65,535
    /// iterations in all.
    pub(crate) fn cuts_loops_short(&self) -> bool {
        self.name.starts_with("llvmpipe")
    }

    /// Larger for devices that are likely to be faster.
    pub(crate) fn preference(&self) -> (u8, u32) {
        let class = match self.kind {
            _ if self.cuts_loops_short() => 0,
            DeviceKind::Gpu if !self.host_memory => 3,
            DeviceKind::Gpu => 2,
            DeviceKind::Cpu => 1,
            DeviceKind::Accelerator => 0,
        };
        (class, self.compute_units)
    }

    /// How much a simulation may allocate. Where the memory is the host's, half is left for the
    /// host's own copies of the particles. Ranks that share the device share this.
    pub(crate) fn usable_bytes(&self) -> u64 {
        let all =
            if self.host_memory { self.memory_bytes / 2 } else { self.memory_bytes / 16 * 15 };
        all / ranks::place_on_node()[1].div_ceil(self.identical_devices().len().max(1)) as u64
    }

    fn describe(platform: Platform, handle: opencl3::device::Device) -> Result<Self, ClError> {
        let kind = match handle.dev_type()? {
            bits if bits & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
            bits if bits & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            _ => DeviceKind::Accelerator,
        };
        Ok(Self {
            index: 0,
            name: handle.name()?.trim().into(),
            kind,
            platform: platform.name()?.trim().into(),
            driver: handle.driver_version()?.trim().into(),
            compute_units: handle.max_compute_units()?,
            memory_bytes: handle.global_mem_size()?,
            max_buffer_bytes: handle.max_mem_alloc_size()?,
            double_precision: handle.double_fp_config().is_ok_and(|config| config != 0),
            host_memory: kind == DeviceKind::Cpu || handle.host_unified_memory().unwrap_or(false),
            vendor: handle.vendor_id()?,
            max_group: handle.max_work_group_size()?,
            handle,
            platform_handle: platform,
        })
    }
}

/// Whether a device's "OpenCL 1.2 ..." is at least that. Mesa's Clover has only 1.1.
fn is_recent_enough(version: &str) -> bool {
    !["OpenCL 1.0", "OpenCL 1.1"].iter().any(|old| version.starts_with(old))
}

fn discover() -> Result<Vec<Device>> {
    let mut devices = Vec::new();
    // A driver that is installed for absent hardware fails these calls, and must not hide the rest.
    for platform in get_platforms().unwrap_or_default() {
        for id in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default() {
            let handle = opencl3::device::Device::new(id);
            if handle.available().unwrap_or(false)
                && handle.compiler_available().unwrap_or(false)
                && handle.version().is_ok_and(|version| is_recent_enough(&version))
                && let Ok(device) = Device::describe(platform, handle)
            {
                devices.push(Device { index: devices.len(), ..device });
            }
        }
    }
    if !devices.is_empty() {
        return Ok(devices);
    }
    let cause = match cl3::load_library() {
        Ok(_) => "no OpenCL driver with a device of version 1.2 or later was found",
        Err(_) => "no OpenCL driver was found: the OpenCL loader library is not installed",
    };
    Err(Error::device(format!(
        "{cause}. Install your GPU's OpenCL driver, which `motes doctor` names, or PoCL to run \
         on the CPU (Debian and Ubuntu: sudo apt install ocl-icd-libopencl1 pocl-opencl-icd)"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_from_before_opencl_1_2_is_left_out() {
        assert!(!is_recent_enough("OpenCL 1.1 Mesa 22.3.6"));
        assert!(is_recent_enough("OpenCL 1.2 PoCL") && is_recent_enough("OpenCL 3.0 CUDA"));
    }
}
