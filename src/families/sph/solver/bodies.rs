//! The solids' motion on the device: the host for `cl/sph/bodies.cl`.

use bytemuck::Zeroable;
use nalgebra::{Isometry3, Quaternion, UnitQuaternion};

use super::body_plans::{ABSORBING, BodyPlans, FIXED, FREE, INLET, PRESCRIBED};
use super::structs::{Body, BodyPlan, DeviceLine, DeviceTrack, Segment, Timer, Water};
use crate::Result;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Tuning, Value, Work};
use crate::families::sph::Sph;
use crate::geometry::{Frame, Vec3, float3, xyz};
use crate::particles::Scalar::Float;
use crate::particles::units::{ACCELERATION, NUMBER, SPEED};
use crate::particles::{Record, Scale, Table};
use crate::primitives::ParticleStore;

/// A `Body` as the portable state holds it.
fn record() -> Record {
    let named = |record: Record, stem: &str, parts: &[&str], dimension| {
        let record = parts
            .iter()
            .fold(record, |it, part| it.number(&format!("{stem}{part}"), Float, dimension));
        if parts.len() == 3 { record.padding(Float) } else { record }
    };
    let (axes, record) = (["x", "y", "z"], Record::default().position(Float).padding(Float));
    let record = named(record, "orientation_", &["x", "y", "z", "w"], NUMBER);
    let record = named(named(record, "v", &axes, SPEED), "spin_", &axes, [0, 0, -1]);
    let record = named(named(record, "a", &axes, ACCELERATION), "spin_rate_", &axes, [0, 0, -2]);
    named(record, "yield_", &["offset", "speed", "acceleration", "mean_load"], NUMBER)
}

pub fn orientation_of(body: &Body) -> UnitQuaternion<f64> {
    UnitQuaternion::from_quaternion(Quaternion::from({ body.orientation }.map(f64::from)))
}

/// Which halves of `sph_kick_bodies` to run. A divided run sums each rank's loads, adds them across the ranks, and then
/// kicks.
#[derive(Clone, Copy)]
pub enum Stage {
    Wholly,
    OnlySum,
    OnlyKick,
}

pub struct Bodies {
    pub host: BodyPlans,
    pub store: ParticleStore,
    pub states: Buffer<Body>,
    pub plans: Buffer<BodyPlan>,
    tracks: Buffer<DeviceTrack>,
    segments: Buffer<Segment>,
    lines: Buffer<DeviceLine>,
    /// The load that this rank's water puts on each body.
    pub totals: Buffer<[f32; 16]>,
    frame: Frame,
    program: Program,
}

impl Bodies {
    pub fn declare(
        sph: &Sph,
        frame: Frame,
        longest_dt: f64,
        layout: &mut Layout,
        tuning: Tuning,
    ) -> Self {
        let host = BodyPlans::of(sph, frame, longest_dt);
        let mut store = ParticleStore::declare(layout, tuning, host.plans.len());
        Self {
            states: store.optional_field(layout, "bodies", record()),
            plans: layout.scratch("bodies.plans", host.plans.len()),
            tracks: layout.scratch("bodies.tracks", host.tracks.len()),
            segments: layout.scratch("bodies.segments", host.segments.len()),
            lines: layout.scratch("bodies.lines", host.lines.len()),
            totals: layout.scratch("bodies.totals", host.plans.len()),
            program: Program::new("sph/bodies.cl"),
            host,
            store,
            frame,
        }
    }

    pub fn prepare(&self, on: &Compute) -> Result<()> {
        on.write(&self.plans, &self.host.plans)?;
        on.write(&self.tracks, &self.host.tracks)?;
        on.write(&self.segments, &self.host.segments)?;
        on.write(&self.lines, &self.host.lines)
    }

    /// Whether any wall particle moves.
    pub fn any_moves(&self) -> bool {
        self.host.has(&[PRESCRIBED, ABSORBING, FREE, INLET])
    }

    /// Whether the wall particles with this tag stay where they are in the tank.
    pub fn is_fixed(&self, tag: u32) -> bool {
        tag == Sph::TANK_TAG
            || self.host.plans.get(tag as usize).is_some_and(|plan| plan.kind == FIXED)
    }

    /// Whether any body responds to the water's force: a free body or an absorbing paddle.
    pub fn any_is_driven_by_water(&self) -> bool {
        self.host.has(&[ABSORBING, FREE])
    }

    pub fn initial_table(&self, sph: &Sph, scale: &Scale) -> Table {
        let at_rest = |plan: &BodyPlan| Body {
            position: plan.rest,
            orientation: [0.0, 0.0, 0.0, 1.0],
            ..Body::zeroed()
        };
        let mut states: Vec<_> = self.host.plans.iter().map(at_rest).collect();
        for (index, obstacle) in sph.obstacle.iter().enumerate() {
            let Some(body) = sph.rigid_body(index) else { continue };
            let [velocity, spin] = [obstacle.rigid.velocity, obstacle.rigid.spin]
                .map(|it| Vec3::from(it.unwrap_or_default()));
            let state = &mut states[Sph::obstacle_tag(index) as usize];
            state.velocity = float3(velocity.component_mul(&body.freedom));
            state.spin = float3(body.axes * spin.map(f64::to_radians));
        }
        Table {
            next_id: states.len() as u32,
            columns: record().unpack(bytemuck::cast_slice(&states), scale),
        }
    }

    fn launch(
        &self,
        on: &Compute,
        kernel: &'static str,
        work: Work,
        water: (&Value<Water>, &Buffer<Timer>),
        own: &[&dyn Arg],
    ) -> Result<()> {
        let leading: [&dyn Arg; 6] =
            [water.0, water.1, &self.plans, &self.tracks, &self.segments, &self.states];
        on.launch(&self.program, kernel, work, &[&leading, own].concat())
    }

    /// Puts the prescribed bodies where they are at the timer's time. If `is_stepping`, the others
    /// drift through its sub-interval.
    pub fn drift(
        &self,
        on: &Compute,
        water: (&Value<Water>, &Buffer<Timer>),
        is_stepping: bool,
    ) -> Result<()> {
        if self.host.plans.iter().all(|plan| plan.kind == FIXED) {
            return Ok(());
        }
        let count = self.plans.len();
        self.launch(
            on,
            "sph_move_bodies",
            Work::Items(count),
            water,
            &[&Value(count as u32), &Value(f32::from(is_stepping))],
        )
    }

    /// Completes the sub-interval of the bodies that the water moves. `loads` are the walls' ranges, their
    /// places, their positions at rest, and their forces and impulses.
    pub fn kick(
        &self,
        on: &Compute,
        water: (&Value<Water>, &Buffer<Timer>),
        loads: [&dyn Arg; 5],
        stage: Stage,
        fault: &Buffer<u32>,
    ) -> Result<()> {
        self.launch(
            on,
            "sph_kick_bodies",
            Work::Groups(self.plans.len()),
            water,
            &[&loads[..], &[&self.lines, &Value(stage as u32), &self.totals, fault]].concat(),
        )
    }

    /// The rigid motion that takes each body from its starting pose to its pose in `states`.
    pub fn displacements(&self, states: &[Body]) -> Vec<Isometry3<f64>> {
        let displacement = |(plan, body): (&BodyPlan, &Body)| {
            if [FIXED, INLET].contains(&{ plan.kind }) {
                return Isometry3::identity();
            }
            let ([from, to], turn) = (
                [plan.rest, body.position].map(|at| self.frame.leave(xyz(at))),
                orientation_of(body),
            );
            Isometry3::from_parts((to - turn * from).into(), turn)
        };
        self.host.plans.iter().zip(states).map(displacement).collect()
    }
}
