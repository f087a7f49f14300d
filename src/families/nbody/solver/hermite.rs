//! The host for `cl/nbody/hermite.cl`.

use super::direct::pairs_per_launch;
use super::state::{Real, State, Wanted};
use super::{INTERVALS_PER_LAUNCH, is_few};
use crate::Result;
use crate::compute::{Buffer, Compute, Layout, Packed, Value, Work};
use crate::solver::{Clock, SolverContext, Stride, has_reached};

/// Single precision cannot use a finer tolerance: rounding would outweigh it.
const FINEST_IN_SINGLE: f64 = 1e-6;

pub struct Hermite<R> {
    setting: SolverContext,
    tolerance: f64,
    /// The last stride's pause and end.
    limits: [f64; 2],
    jerk: Buffer<[R; 4]>,
    next_body: Buffer<[R; 4]>,
    next_velocity: Buffer<[R; 4]>,
    /// `Timer`: four numbers, then the count of sub-intervals in four words.
    timer: Buffer<u32>,
}

impl<R: Real> Hermite<R> {
    pub fn declare(
        layout: &mut Layout,
        setting: &SolverContext,
        count: usize,
        tolerance: f64,
    ) -> Self {
        Self {
            setting: setting.clone(),
            tolerance: if R::IS_DOUBLE { tolerance } else { tolerance.max(FINEST_IN_SINGLE) },
            limits: [f64::INFINITY; 2],
            jerk: layout.state("jerk", count),
            next_body: layout.scratch("next_body", count),
            next_velocity: layout.scratch("next_velocity", count),
            timer: layout.state("timer", size_of::<R>() + 4),
        }
    }

    fn launch(
        &self,
        on: &Compute,
        state: &State<R>,
        name: &'static str,
        work: Work,
        last: usize,
    ) -> Result<()> {
        let Self { jerk, next_body, next_velocity, timer, setting, .. } = self;
        let State { bodies, velocity, field, external_potential, scale, .. } = state;
        let [pause, end] = self.limits.map(|time| {
            let time = (time / scale.time).min(1e30);
            [R::of(time), R::of(time - R::of(time).into())]
        });
        let longest = R::of(setting.time.fixed_dt() / scale.time);
        let reals = [
            pause,
            end,
            [R::of(state.g), state.soft2()],
            [longest, R::of(self.tolerance.powf(0.25))],
        ];
        let counts = [state.len() as u32, state.sources as u32, 0, 0];
        let course = Packed([bytemuck::cast_slice(&reals), bytemuck::cast_slice(&counts)].concat());
        on.launch(
            &state.program_with_wells("nbody/hermite.cl", Wanted::Acceleration),
            name,
            work,
            &[
                bodies,
                velocity,
                field,
                jerk,
                next_body,
                next_velocity,
                external_potential,
                timer,
                &course,
                &setting.fault,
                &Value(last as u32),
            ],
        )
    }

    /// Moves every body across the timer's sub-interval. Before the first, this finds the rates.
    pub fn evaluate(&self, on: &Compute, state: &State<R>) -> Result<()> {
        self.launch(on, state, "hermite_predict", state.each_body(), 0)?;
        // A pair costs about four times leapfrog's. Whole work-groups keep launches from overlapping.
        let stretch = (pairs_per_launch::<R>(on.tuning) / (4 * state.sources.max(1)))
            .max(1)
            .next_multiple_of(1024);
        (0..state.len()).step_by(stretch).try_for_each(|first| {
            self.launch(
                on,
                state,
                "hermite_correct",
                Work::Items(stretch.min(state.len() - first)),
                first,
            )
        })
    }

    /// The device stops at the pause by itself, and the rest of the stride does nothing.
    pub fn advance(&mut self, on: &Compute, state: &State<R>, stride: Stride) -> Result<()> {
        self.limits = [stride.pause, stride.end];
        let count = stride.count as usize;
        if is_few(state) {
            return (0..count).step_by(INTERVALS_PER_LAUNCH).try_for_each(|done| {
                let intervals =
                    INTERVALS_PER_LAUNCH.min(count - done) | usize::from(done > 0) << 31;
                self.launch(on, state, "hermite_few", Work::Groups(1), intervals)
            });
        }
        (0..count).try_for_each(|done| {
            self.launch(on, state, "hermite_tick", Work::Items(1), usize::from(done == 0))?;
            self.evaluate(on, state)
        })
    }

    pub fn settle(&self, on: &Compute, state: &State<R>, clock: &mut Clock) -> Result<()> {
        let words = on.read(&self.timer)?;
        let (reals, counts) = words.split_at(size_of::<R>());
        let [high, low, ..] =
            bytemuck::pod_read_unaligned::<[R; 4]>(bytemuck::cast_slice(reals)).map(Into::into);
        let (time, end) = ((high + low) * state.scale.time, self.limits[1]);
        clock.time = if has_reached(time, end) { end } else { time };
        clock.intervals = u64::from(counts[0]) | u64::from(counts[1]) << 32;
        clock.updates = clock.intervals * state.len() as u64;
        Ok(())
    }
}
