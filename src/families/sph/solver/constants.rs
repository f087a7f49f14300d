//! The structs of `cl/sph`, as the host fills them.

use std::f64::consts::TAU;

use bytemuck::{Pod, Zeroable};

use crate::families::sph::Sph;
use crate::geometry::{Float4, Frame, Vec3, float4};

/// `LONGEST` in `cl/sph/water.cl`.
pub const TICKS_IN_LONGEST: f64 = (1 << 24) as f64;
/// `GRID_NOWHERE`, the x of a lost particle.
pub const NOWHERE: f32 = (1u64 << 60) as f32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Water {
    gravity: Float4,
    tank_low: Float4,
    tank_high: Float4,
    bounded: Float4,
    reach2: f32,
    inverse_reach: f32,
    peak: f32,
    diffusion: f32,
    artificial: f32,
    laminar: f32,
    h: f32,
    pub count: u32,
    beach: Float4,
}

impl Water {
    pub fn new(sph: &Sph, frame: Frame) -> Self {
        let (h, c) = (sph.h(), sph.sound_speed());
        let interior = sph.interior().shifted(-frame.origin);
        let rim = if sph.lid { f64::INFINITY } else { sph.tank.max[2] - frame.origin.z - h };
        let (start, gain) = sph.beach();
        Self {
            gravity: float4(sph.gravity, c as f32),
            tank_low: float4(
                interior.low() - Vec3::x() * sph.paddle_amplitude(),
                sph.spacing() as f32,
            ),
            tank_high: float4(interior.high(), rim as f32),
            bounded: float4(sph.periodic.map(|periodic| f64::from(!periodic)), 0.0),
            reach2: (4.0 * h * h) as f32,
            inverse_reach: (0.5 / h) as f32,
            peak: (sph.summary.volume * sph.kernel_peak()) as f32,
            diffusion: (2.0 * sph.density_diffusion * h * c) as f32,
            artificial: (sph.artificial_viscosity() * h * c) as f32,
            laminar: (2.0 * sph.viscosity) as f32,
            h: h as f32,
            count: sph.summary.fluid as u32,
            beach: float4([start - frame.origin.x, gain, 0.0], 0.0),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Drive {
    shaking: Float4,
    shake_turn: u64,
    shake_end: u64,
    paddle_turn: u64,
    paddle_amplitude: f32,
    paddle_frequency: f32,
}

impl Drive {
    pub fn new(sph: &Sph, longest_dt: f64) -> Self {
        let (tick, mut drive) = (longest_dt / TICKS_IN_LONGEST, Self::zeroed());
        let turn = |period: f64| (tick / period * 2f64.powi(64)).round() as u64;
        if let Some(shake) = sph.shake {
            drive.shaking = float4(Vec3::from(shake.amplitude) * (TAU / shake.period).powi(2), 0.0);
            drive.shake_turn = turn(shake.period);
            drive.shake_end = (shake.duration.unwrap_or(f64::INFINITY) / tick) as u64;
        }
        if let Some(paddle) = sph.paddle {
            drive.paddle_turn = turn(paddle.period);
            drive.paddle_amplitude = sph.paddle_amplitude() as f32;
            drive.paddle_frequency = (TAU / paddle.period) as f32;
        }
        drive
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Timer {
    /// In parts of the longest sub-interval.
    pub ticks: u64,
    pub updates: u64,
    paddle: [f32; 3],
    pub dt: f32,
    shaking: Float4,
}
