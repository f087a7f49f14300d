//! How kernels are shaped for a device. Every choice follows a fixed rule, never a timing.

use super::{Device, DeviceKind};

/// The ways in which a kernel can walk its data. They share their physics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    /// Work-groups of one item that run long loops, with SIMD vectors where they pay.
    Cpu,
    /// Wide work-groups that cooperate through local memory.
    Gpu,
    /// As `Gpu`, with inline PTX instructions.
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

    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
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
    /// A middling GPU, for estimates where there is no device.
    pub const TYPICAL: Self =
        Self { variant: Variant::Gpu, group: 256, units: 32, has_double: true };

    pub fn new(device: &Device, variant: Variant) -> Self {
        let group = match variant {
            Variant::Cpu => 1,
            Variant::Gpu | Variant::Nvidia => 1 << device.max_group.clamp(1, 256).ilog2(),
        };
        Self {
            variant,
            group,
            units: device.compute_units.max(1) as usize,
            has_double: device.double_precision,
        }
    }

    /// The fastest tuning for `device`.
    pub fn best_for(device: &Device) -> Self {
        Self::new(device, Variant::runnable_on(device)[0])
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
