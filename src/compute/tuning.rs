//! How kernels are shaped for a device. Every choice follows a fixed rule, never a timing.

use super::{Compute, Device, DeviceKind, Program};
use crate::{Error, Result};

/// The ways in which a kernel can walk its data. They share their physics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Variant {
    /// Work-groups of one item that run long loops, with SIMD vectors where they pay.
    Cpu,
    /// Wide work-groups that cooperate through local memory, as on AMD's and Intel's GPUs.
    #[value(name = "portable", alias = "gpu")]
    Gpu,
    /// The same, with NVIDIA's inline PTX instructions.
    Nvidia,
}

impl Variant {
    /// The variants that `device` can run, the fastest first.
    pub fn runnable_on(device: &Device) -> &'static [Self] {
        match device.kind {
            DeviceKind::Cpu => &[Self::Cpu, Self::Gpu],
            _ if device.has_nvidias_driver() => &[Self::Nvidia, Self::Gpu, Self::Cpu],
            _ => &[Self::Gpu, Self::Cpu],
        }
    }

    /// The name that `--variant` takes, which is also that in reports and checkpoints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Gpu => "portable",
            Self::Nvidia => "nvidia",
        }
    }
}

/// What a solver needs to know of its device to size its buffers and launches.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub variant: Variant,
    /// The size of cooperating work-groups, which is `GROUP` in kernels: a power of two.
    pub group: usize,
    /// Cores or multiprocessors.
    pub units: usize,
    pub has_double: bool,
}

impl Tuning {
    /// A typical GPU, for estimates where there is no device.
    pub const TYPICAL: Self =
        Self { variant: Variant::Gpu, group: 256, units: 32, has_double: true };

    pub fn new(device: &Device, variant: Variant) -> Self {
        let tuning = Self {
            variant,
            group: if variant == Variant::Cpu {
                1
            } else {
                1 << device.max_group.clamp(1, 256).ilog2()
            },
            units: device.compute_units.max(1) as usize,
            has_double: device.double_precision,
        };
        // A device that fails here fails again when it is used, and then says why.
        let limit = (variant == Variant::Gpu).then(|| tuning.kernel_limit(device).ok()).flatten();
        Self { group: 1 << limit.unwrap_or(usize::MAX).clamp(1, tuning.group).ilog2(), ..tuning }
    }

    /// The largest work-group that the driver allows a cooperative kernel, which can be below the
    /// device's own limit: Mesa's rusticl 22.3 allows 32 of 1,024.
    fn kernel_limit(self, device: &Device) -> Result<usize> {
        let on = Compute::tuned(device, self)?;
        let built = on.build(&Program::new("lib/group_probe.cl"))?;
        Ok(on.find_kernel(&built.program, "group_probe")?.max_group)
    }

    /// The tuning for the `variant` that the user chose, or else the fastest.
    pub fn chosen(device: &Device, variant: Option<Variant>) -> Result<Self> {
        match variant {
            Some(variant) if !Variant::runnable_on(device).contains(&variant) => Err(Error::input(
                format!("{} cannot run --variant {}; try portable", device.name, variant.name()),
            )),
            Some(variant) => Ok(Self::new(device, variant)),
            None => Ok(Self::best_for(device)),
        }
    }

    /// The fastest tuning for `device`.
    pub fn best_for(device: &Device) -> Self {
        Self::new(device, Variant::runnable_on(device)[0])
    }

    /// The size of the narrow work-groups that suit kernels whose items must often wait for one another.
    pub fn warp(&self) -> usize {
        self.group.min(32)
    }

    /// How many particles an item takes at once, which is `LANES` in `cl/lib/lanes.cl`.
    pub fn lanes(&self) -> usize {
        if self.variant == Variant::Cpu { 16 } else { 1 }
    }

    /// How many work-groups share `count` elements when each takes one contiguous chunk, as
    /// `my_chunk` in the prelude deals them out.
    pub fn chunks(&self, count: usize) -> usize {
        let (smallest, most) = match self.variant {
            Variant::Cpu => (2048, 64),
            Variant::Gpu | Variant::Nvidia => (2 * self.group, 1024),
        };
        count.div_ceil(smallest).clamp(1, most)
    }
}
