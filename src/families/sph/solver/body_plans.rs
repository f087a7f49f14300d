//! The constants that the device needs to move the tank, the paddle, each obstacle and each inlet.

use bytemuck::Zeroable;
use nalgebra::Matrix3;

use super::structs::{BodyPlan, DeviceLine, DeviceTrack, Segment, TICKS_IN_LONGEST};
use crate::families::sph::Sph;
use crate::families::sph::keys::{Line, Motion, PaddleKind, RigidBody, RigidKeys};
use crate::families::sph::track::Track;
use crate::families::sph::wavemaker::{Response, Wavemaker};
use crate::geometry::{Float3, Frame, Vec3, float3};

/// The kinds of body, as in `cl/sph/body_state.cl`.
pub const FIXED: u32 = 0;
pub const PRESCRIBED: u32 = 1;
pub const ABSORBING: u32 = 2;
pub const FREE: u32 = 3;
pub const INLET: u32 = 4;

/// An absorbing paddle's inertial reactance, as a fraction of the water's damping. A lighter paddle would absorb a
/// wider band of frequencies, but drift more.
const PADDLE_REACTANCE: f64 = 0.25;
/// An absorbing paddle ignores the running mean of its load, which is taken over this many wave periods.
const MEAN_LOAD_PERIODS: f64 = 5.0;

fn rows(matrix: Matrix3<f64>) -> [Float3; 3] {
    [0, 1, 2].map(|row| float3(matrix.row(row).transpose()))
}

/// The arrays that are copied to the device. `plans` and `tracks` have an element for each tag, and those index into
/// `lines` and `segments`.
#[derive(Default)]
pub struct BodyPlans {
    pub plans: Vec<BodyPlan>,
    pub tracks: Vec<DeviceTrack>,
    pub segments: Vec<Segment>,
    pub lines: Vec<DeviceLine>,
}

struct Planner<'a> {
    sph: &'a Sph,
    frame: Frame,
    /// The length of one tick of the device's clock, in seconds.
    tick: f64,
    made: BodyPlans,
}

impl Planner<'_> {
    fn at(&self, point: Vec3, kind: u32) -> BodyPlan {
        BodyPlan { rest: float3(self.frame.enter(point)), kind, ..BodyPlan::zeroed() }
    }

    fn add(&mut self, plan: BodyPlan, track: Option<Track>) {
        let (ticks, first) =
            (|time: f64| (time / self.tick).round() as u64, self.made.segments.len());
        self.made.segments.extend(track.iter().flat_map(|track| &track.segments).map(|segment| {
            Segment {
                coefficients: std::array::from_fn(|k| segment.coefficients[k / 8][k % 8] as f32),
                start: ticks(segment.start),
            }
        }));
        self.made.tracks.push(track.map_or(DeviceTrack::zeroed(), |track| DeviceTrack {
            period: track.period.map_or(0, ticks),
            end: ticks(track.end),
            first: first as u32,
            count: track.segments.len() as u32,
            tick: self.tick as f32,
            easing: if track.ease > 0.0 { track.ease.recip() as f32 } else { 0.0 },
        }));
        self.made.plans.push(plan);
    }

    fn add_prescribed(&mut self, motion: Option<&Motion>, centre: Vec3) {
        let pivot = motion.and_then(|it| it.pivot).map_or(centre, |pivot| self.sph.in_plane(pivot));
        self.add(
            self.at(pivot, if motion.is_some() { PRESCRIBED } else { FIXED }),
            motion.map(Motion::track),
        );
    }

    fn add_paddle(&mut self, wavemaker: Wavemaker) {
        let (sph, is_flap) = (self.sph, wavemaker.paddle.kind == PaddleKind::Flap);
        let unit = if sph.dimensions == 3 { sph.tank.size().y } else { 1.0 } / sph.summary.volume;
        let mut plan = self.at(sph.paddle_foot(), PRESCRIBED);
        if let Some(frequency) = wavemaker.frequency().filter(|_| wavemaker.paddle.absorption) {
            let Response { damping, added_mass, .. } = wavemaker.response(frequency);
            let mass = PADDLE_REACTANCE * damping / frequency;
            plan = BodyPlan {
                kind: ABSORBING,
                freedom: float3(Vec3::x() * f64::from(!is_flap)),
                axes: rows(Matrix3::from_diagonal(&Vec3::y()) * f64::from(is_flap)),
                mass: (unit * mass) as f32,
                // The spring cancels all inertia at the waves' frequency.
                stiffness: (unit * (mass + added_mass) * frequency * frequency) as f32,
                damping: (unit * damping) as f32,
                travel: sph.absorption_travel() as f32,
                forgetting: (frequency / std::f64::consts::TAU / MEAN_LOAD_PERIODS) as f32,
                ..plan
            };
        }
        self.add(plan, Some(wavemaker.track(unit)));
    }

    fn add_free(&mut self, keys: &RigidKeys, body: RigidBody) {
        let relative = |value: f64| (value / self.sph.mass()) as f32;
        let line = |(index, line): (usize, &Line)| DeviceLine {
            fairlead: float3(Vec3::from(line.from) - body.reference),
            anchor: float3(self.frame.enter(line.to.into())),
            length: line.rest_length() as f32,
            stiffness: relative(line.stiffness),
            damping: relative(line.damping),
            weight: relative(line.weight),
            pushes: (index < keys.spring.len()).into(),
            _padding: [0; 3],
        };
        let lines: Vec<_> = keys.lines().enumerate().map(line).collect();
        let plan = BodyPlan {
            centre: float3(body.centre - body.reference),
            inertia: rows(body.inertia_about_reference() / self.sph.mass()),
            freedom: float3(body.freedom),
            axes: rows(body.axes),
            mass: relative(body.mass),
            stiffness: keys.hinge.map_or(0.0, |hinge| relative(hinge.stiffness)),
            damping: keys.hinge.map_or(0.0, |hinge| relative(hinge.damping)),
            first_line: self.made.lines.len() as u32,
            lines: lines.len() as u32,
            ..self.at(body.reference, FREE)
        };
        self.made.lines.extend(lines);
        self.add(plan, None);
    }
}

impl BodyPlans {
    pub fn of(sph: &Sph, frame: Frame, longest_dt: f64) -> Self {
        let mut planner =
            Planner { sph, frame, tick: longest_dt / TICKS_IN_LONGEST, made: Self::default() };
        planner.add_prescribed(sph.tank_motion().as_ref(), sph.tank.centre());
        match sph.wavemaker() {
            Some(wavemaker) => planner.add_paddle(wavemaker),
            None => planner.add_prescribed(None, Vec3::zeros()),
        }
        for (index, obstacle) in sph.obstacle.iter().enumerate() {
            match sph.rigid_body(index) {
                Some(body) => planner.add_free(&obstacle.rigid, body),
                None => planner.add_prescribed(obstacle.motion.as_ref(), sph.centre_of(index)),
            }
        }
        for inlet in &sph.inlet {
            let plan = BodyPlan {
                centre: float3(inlet.normal()),
                freedom: float3(Vec3::from(inlet.velocity).normalize()),
                travel: sph.inlet_length(inlet) as f32,
                ..planner.at(sph.mouth_of(inlet).centre(), INLET)
            };
            planner.add(plan, Some(inlet.track()));
        }
        planner.made
    }

    /// Whether any body but the tank is of one of these kinds.
    pub fn has(&self, kinds: &[u32]) -> bool {
        self.plans[1..].iter().any(|plan| kinds.contains(&{ plan.kind }))
    }
}
