//! The structs of `cl/sph`, as the host fills them.

use crate::compute::kernel_structs;
use crate::families::sph::Sph;
use crate::families::sph::keys::Face;
use crate::geometry::{Float3, Float4, Frame, Vec3, float3};

/// `LONGEST` in `cl/sph/water.cl`.
pub const TICKS_IN_LONGEST: f64 = (1 << 24) as f64;

kernel_structs! {
    pub struct Water in "sph/water.cl" {
        gravity: Float3,
        tank_low: Float3,
        tank_high: Float3,
        bounded: Float3,
        outlet_low: Float3,
        outlet_high: Float3,
        level_low: Float3,
        level_high: Float3,
        lid_velocity: Float3,
        sound_speed: f32,
        spacing: f32,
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
        shifting: f32,
        dimensions: f32,
        surface_tension: f32,
        contact_cosine: f32,
        wall_friction: f32,
        _padding: [u32; 3],
    }

    pub struct Timer in "sph/water.cl" {
        /// The time, in ticks. The longest sub-interval is `TICKS_IN_LONGEST` of them.
        pub ticks: u64,
        pub updates: u64,
        pub shaking: Float3,
        pub turning: [Float3; 3],
        pub spin: Float3,
        pub spin_rate: Float3,
        pub dt: f32,
        pub mean_strain_rate: f32,
        pub _padding: [u32; 2],
    }

    pub struct WallLabel in "sph/water.cl" {
        pub tag: u32,
        sharer: u32,
        share: f32,
        speed: f32,
    }

    pub struct Reading in "sph/gauges.cl" {
        pub velocity: Float3,
        pub water_fraction: f32,
        pub wall_fraction: f32,
        pub pressure: f32,
        _padding: u32,
    }

    pub struct Segment in "sph/tracks.cl" {
        pub coefficients: [f32; 32],
        pub start: u64,
    }

    pub struct DeviceTrack as Track in "sph/tracks.cl" {
        pub period: u64,
        pub end: u64,
        pub first: u32,
        pub count: u32,
        pub tick: f32,
        pub easing: f32,
    }

    pub struct BodyPlan in "sph/body_state.cl" {
        pub rest: Float3,
        pub centre: Float3,
        pub inertia: [Float3; 3],
        pub freedom: Float3,
        pub axes: [Float3; 3],
        pub mass: f32,
        pub stiffness: f32,
        pub damping: f32,
        pub travel: f32,
        pub forgetting: f32,
        pub kind: u32,
        pub first_line: u32,
        pub lines: u32,
    }

    pub struct Body in "sph/body_state.cl" {
        pub position: Float3,
        pub orientation: Float4,
        pub velocity: Float3,
        pub spin: Float3,
        pub acceleration: Float3,
        pub spin_rate: Float3,
        pub yielding: Float4,
    }

    pub struct DeviceLine as Line in "sph/lines.cl" {
        pub fairlead: Float3,
        pub anchor: Float3,
        pub length: f32,
        pub stiffness: f32,
        pub damping: f32,
        pub weight: f32,
        pub pushes: u32,
        pub _padding: [u32; 3],
    }
}

impl Water {
    pub fn new(sph: &Sph, frame: Frame) -> Self {
        let (h, c) = (sph.h(), sph.sound_speed());
        let interior = sph.interior().shifted(-frame.origin);
        let rim = if sph.lid { f64::INFINITY } else { sph.tank.max[2] - frame.origin.z - h };
        let (damping_start, damping_gain) = sph.damping_zone();
        let each_face = |is_high: bool, value: &dyn Fn(Face) -> Option<f64>, otherwise: f64| {
            let faces = Face::ALL.into_iter().filter(|face| face.is_high() == is_high);
            float3(Vec3::from_iterator(faces.map(|face| value(face).unwrap_or(otherwise))))
        };
        let outlet = |face: Face| {
            let is_outlet = sph.outlet.iter().any(|outlet| outlet.face == face);
            is_outlet.then(|| face.of(&sph.tank) - frame.origin[face.axis()])
        };
        let level = |face: Face| sph.outlet_level(face).map(|z| z - frame.origin.z);
        let laminar = if sph.has_central_viscosity() { sph.dimensions + 2 } else { 1 };
        Self {
            outlet_low: each_face(false, &outlet, f64::NEG_INFINITY),
            outlet_high: each_face(true, &outlet, f64::INFINITY),
            level_low: each_face(false, &level, f64::NEG_INFINITY),
            level_high: each_face(true, &level, f64::NEG_INFINITY),
            lid_velocity: float3(sph.lid_velocity),
            shifting: sph.shifting_rate() as f32,
            dimensions: sph.dimensions as f32,
            wall_friction: sph.wall_friction as f32,
            _padding: [0; 3],
            surface_tension: (sph.surface_tension / sph.density) as f32,
            contact_cosine: sph.contact_angle.to_radians().cos() as f32,
            gravity: float3(sph.gravity),
            tank_low: float3(interior.low() - Vec3::x() * sph.paddle_travel()),
            tank_high: float3(interior.high()),
            bounded: float3(sph.periodic.map(|periodic| f64::from(!periodic))),
            sound_speed: c as f32,
            spacing: sph.spacing() as f32,
            spill_height: rim as f32,
            h: h as f32,
            reach2: (4.0 * h * h) as f32,
            inverse_reach: (0.5 / h) as f32,
            peak: (sph.summary.volume * sph.kernel_peak()) as f32,
            diffusion: (2.0 * sph.density_diffusion * h * c) as f32,
            artificial_viscosity: (sph.artificial_viscosity() * h * c) as f32,
            laminar_viscosity: (2.0 * f64::from(laminar) * sph.viscosity) as f32,
            damping_start: (damping_start - frame.origin.x) as f32,
            damping_gain: damping_gain as f32,
        }
    }
}
