//! The structs of `cl/sph`, as the host fills them.

use std::f64::consts::TAU;

use bytemuck::Zeroable;

use crate::compute::kernel_structs;
use crate::families::sph::Sph;
use crate::geometry::{Float3, Frame, Vec3, float3};

/// `LONGEST` in `cl/sph/water.cl`.
pub const TICKS_IN_LONGEST: f64 = (1 << 24) as f64;

kernel_structs! {
    pub struct Water in "sph/water.cl" {
        gravity: Float3,
        tank_low: Float3,
        tank_high: Float3,
        bounded: Float3,
        sound_speed: f32,
        loss_margin: f32,
        spill_height: f32,
        h: f32,
        reach2: f32,
        inverse_reach: f32,
        peak: f32,
        diffusion: f32,
        artificial_viscosity: f32,
        laminar_viscosity: f32,
        damping_start: f32,
        damping_gain: f32,
    }

    pub struct WallMotion in "sph/stepping.cl" {
        shaking: Float3,
        shake_turn: u64,
        shake_end: u64,
        paddle_turn: u64,
        paddle_amplitude: f32,
        paddle_frequency: f32,
    }

    pub struct Timer in "sph/water.cl" {
        /// In parts of the longest sub-interval.
        pub ticks: u64,
        pub updates: u64,
        pub shaking: Float3,
        pub paddle_displacement: f32,
        pub paddle_speed: f32,
        pub paddle_acceleration: f32,
        pub dt: f32,
    }

    pub struct Reading in "sph/gauges.cl" {
        pub water_fraction: f32,
        pub wall_fraction: f32,
        pub pressure: f32,
    }
}

impl Water {
    pub fn new(sph: &Sph, frame: Frame) -> Self {
        let (h, c) = (sph.h(), sph.sound_speed());
        let interior = sph.interior().shifted(-frame.origin);
        let rim = if sph.lid { f64::INFINITY } else { sph.tank.max[2] - frame.origin.z - h };
        let (damping_start, damping_gain) = sph.damping_zone();
        Self {
            gravity: float3(sph.gravity),
            tank_low: float3(interior.low() - Vec3::x() * sph.paddle_amplitude()),
            tank_high: float3(interior.high()),
            bounded: float3(sph.periodic.map(|periodic| f64::from(!periodic))),
            sound_speed: c as f32,
            loss_margin: sph.spacing() as f32,
            spill_height: rim as f32,
            h: h as f32,
            reach2: (4.0 * h * h) as f32,
            inverse_reach: (0.5 / h) as f32,
            peak: (sph.summary.volume * sph.kernel_peak()) as f32,
            diffusion: (2.0 * sph.density_diffusion * h * c) as f32,
            artificial_viscosity: (sph.artificial_viscosity() * h * c) as f32,
            laminar_viscosity: (2.0 * sph.viscosity) as f32,
            damping_start: (damping_start - frame.origin.x) as f32,
            damping_gain: damping_gain as f32,
        }
    }
}

impl WallMotion {
    pub fn new(sph: &Sph, longest_dt: f64) -> Self {
        let (tick, mut motion) = (longest_dt / TICKS_IN_LONGEST, Self::zeroed());
        let turn = |period: f64| (tick / period * 2f64.powi(64)).round() as u64;
        if let Some(shake) = sph.shake {
            motion.shaking = float3(Vec3::from(shake.amplitude) * (TAU / shake.period).powi(2));
            motion.shake_turn = turn(shake.period);
            motion.shake_end = (shake.duration.unwrap_or(f64::INFINITY) / tick) as u64;
        }
        if let Some(paddle) = sph.paddle {
            motion.paddle_turn = turn(paddle.period);
            motion.paddle_amplitude = sph.paddle_amplitude() as f32;
            motion.paddle_frequency = (TAU / paddle.period) as f32;
        }
        motion
    }
}
