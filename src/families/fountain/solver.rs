//! The host for the kernels in `cl/fountain`.

use std::ops::Range;

use super::emitter::{Emitter, MOST_STOPS, PHASES};
use super::table::Fountain;
use crate::compute::{Arg, Buffer, Compute, Layout, Program, Value, Work, kernel_structs};
use crate::families::obstacles::ObstacleBuffers;
use crate::geometry::{Float4, Vec3, float4, perpendiculars};
use crate::particles::Scalar::{Float, Uint};
use crate::particles::units::NUMBER;
use crate::particles::{PARTICLES, Record, Scale, State};
use crate::primitives::{ParticleStore, Reduce, random};
use crate::solver::{
    Canvas, Clock, Dynamics, Interactive, Measures, Motion, Observables, Painter, Solver,
    SolverContext, Stride, measures,
};
use crate::text::parse_color;
use crate::{Column, Particles, Result, ranks};

/// The bit of a slot's `life` that is set while its particle is unborn or dead.
const GONE: u32 = 1 << 31;

kernel_structs! {
    struct Environment in "fountain/flight.cl" {
        gravity: Float4,
        wind: Float4,
        phase: [f32; 2],
        inverse_eddy: f32,
        seed: u32,
    }

    struct Vortex in "fountain/flight.cl" {
        position: Float4,
        axis: Float4,
        swirl: f32,
        inflow: f32,
        updraft: f32,
        _padding: f32,
    }

    struct Source as Emitter in "fountain/fountain.cl" {
        position: Float4,
        direction: Float4,
        across: Float4,
        along: Float4,
        scatter: Float4,
        seed: [u32; 2],
        first: u32,
        count: u32,
        cycle: f32,
        lifetime_variation: f32,
        shape: u32,
        bursts: u32,
        own_first: u32,
        own: u32,
        base: u32,
        _padding: u32,
    }

    struct ParticleStyle in "fountain/fountain.cl" {
        colors: [Float4; MOST_STOPS],
        sizes: [f32; MOST_STOPS],
        last_color: f32,
        last_size: f32,
        fade: f32,
        hue_variation: f32,
    }
}

impl ParticleStyle {
    fn of(Emitter { colors, sizes, fade, hue_variation, .. }: &Emitter) -> Self {
        let color =
            |k: usize| colors.get(k).and_then(|color| parse_color(color)).unwrap_or_default();
        Self {
            colors: std::array::from_fn(|k| float4(color(k), 0.0)),
            sizes: std::array::from_fn(|k| sizes.get(k).map_or(0.0, |&size| size as f32)),
            last_color: colors.len() as f32 - 1.0,
            last_size: sizes.len() as f32 - 1.0,
            fade: *fade as f32,
            hue_variation: (hue_variation / 180.0) as f32,
        }
    }
}

pub struct FountainSolver {
    fountain: Fountain,
    context: SolverContext,
    scale: Scale,
    /// One place for each slot, whether its particle is alive or waiting to be born again.
    slots: ParticleStore,
    position: Buffer<Float4>,
    velocity: Buffer<Float4>,
    vortices: Buffer<Vortex>,
    obstacles: ObstacleBuffers,
    styles: Buffer<ParticleStyle>,
    reduce: Reduce,
    program: Program,
}

impl FountainSolver {
    pub fn declare(fountain: &Fountain, context: &SolverContext, layout: &mut Layout) -> Self {
        let count = ranks::share(fountain.count()).len();
        let obstacles = ObstacleBuffers::declare(&fountain.obstacles, layout);
        let mut slots = ParticleStore::declare(layout, context.tuning, count);
        Self {
            fountain: fountain.clone(),
            context: context.clone(),
            scale: Scale::about(fountain.frame().origin),
            position: slots.field(
                layout,
                "position",
                Record::default().position(Float).number("phase", Uint, NUMBER),
            ),
            velocity: slots.field(
                layout,
                "velocity",
                Record::default().velocity(Float).number("life", Uint, NUMBER),
            ),
            slots,
            vortices: layout.scratch("vortices", fountain.vortex.len()),
            styles: layout.scratch("looks", fountain.emitter.len()),
            reduce: Reduce::declare(layout, context.tuning, count, 2, 1),
            program: Program::new("fountain/fountain.cl")
                .with("VORTICES", fountain.vortex.len() as u32)
                .with("OBSTACLES", obstacles.colliders.len() as u32)
                .with("MESH_NODES", obstacles.nodes.len() as u32)
                .with("TURBULENT", fountain.turbulence.speed > 0.0),
            obstacles,
        }
    }

    /// The slots that this rank has of an emitter whose own start at `first`, and the first that it has of any.
    fn own_slots(&self, first: usize, emitter: &Emitter) -> (Range<usize>, usize) {
        let own = ranks::share(self.fountain.count());
        (first.max(own.start)..(first + emitter.count).min(own.end), own.start)
    }

    /// Each emitter, as the scene and as the kernels have it.
    fn sources(&self) -> impl Iterator<Item = (&Emitter, Value<Source>)> {
        self.fountain.slots().map(|(first, emitter)| {
            let direction = Vec3::from(emitter.direction).normalize();
            let (across, along) = perpendiculars(direction);
            let (own, base) = self.own_slots(first, emitter);
            let source = Source {
                position: float4(
                    self.scale.frame.enter(emitter.position.into()),
                    emitter.lifetime as f32,
                ),
                direction: float4(direction, emitter.speed as f32),
                across: float4(across, (1.0 - emitter.spread.to_radians().cos()) as f32),
                along: float4(along, emitter.speed_variation as f32),
                scatter: float4(emitter.scatter, emitter.radius as f32),
                seed: random::key(self.context.seed),
                first: first as u32,
                count: emitter.count as u32,
                cycle: emitter.cycle() as f32,
                lifetime_variation: emitter.lifetime_variation as f32,
                shape: emitter.shape as u32,
                bursts: emitter.bursts(),
                own_first: own.start as u32,
                own: own.len() as u32,
                base: base as u32,
                _padding: 0,
            };
            (emitter, Value(source))
        })
    }

    /// Launches a kernel that flies one emitter's particles through the air of this `time`.
    fn fly(
        &self,
        on: &Compute,
        kernel: &'static str,
        source: &Value<Source>,
        time: f64,
        own: [&dyn Arg; 2],
    ) -> Result<()> {
        let Self { position, velocity, vortices, obstacles, fountain, context, .. } = self;
        let environment = &Value(Environment {
            gravity: float4(fountain.gravity, fountain.drag as f32),
            wind: float4(fountain.wind, fountain.turbulence.speed as f32),
            phase: fountain.turbulence.phase(time).map(|x| x as f32),
            inverse_eddy: fountain.turbulence.size.recip() as f32,
            seed: context.seed as u32,
        });
        on.launch(
            &self.program,
            kernel,
            Work::Items(source.0.own as usize),
            &[
                position,
                velocity,
                environment,
                vortices,
                &obstacles.colliders,
                &obstacles.nodes,
                source,
                own[0],
                own[1],
                &context.fault,
            ],
        )
    }
}

impl Solver for FountainSolver {
    fn exact_version(&self) -> u32 {
        1
    }

    fn prepare(&mut self, on: &Compute) -> Result<()> {
        let (Fountain { vortex, obstacles, emitter, .. }, frame) =
            (&self.fountain, self.scale.frame);
        let vortices = vortex.iter().map(|vortex| Vortex {
            position: float4(frame.enter(vortex.position.into()), vortex.radius as f32),
            axis: float4(Vec3::from(vortex.axis).normalize(), vortex.flare as f32),
            swirl: vortex.speed as f32,
            inflow: vortex.inflow as f32,
            updraft: vortex.updraft as f32,
            _padding: 0.0,
        });
        on.write(&self.vortices, &vortices.collect::<Vec<_>>())?;
        self.obstacles.fill(on, obstacles, frame)?;
        on.write(&self.styles, &emitter.iter().map(ParticleStyle::of).collect::<Vec<_>>())
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        self.slots.fill_up(on)?;
        self.sources().try_for_each(|(emitter, source)| {
            let (delay, warm_steps) = (emitter.delay_phase(), self.fountain.warm_steps(emitter));
            self.fly(on, "fountain_start", &source, 0.0, [&Value(delay), &Value(warm_steps)])
        })
    }

    fn state(&self, on: &Compute) -> Result<State> {
        Ok(State::of([(PARTICLES, self.slots.read(on, &self.scale)?)]))
    }

    fn load(&mut self, on: &Compute, state: State, _clock: Clock) -> Result<()> {
        self.slots.write(on, state.table(PARTICLES)?, &self.scale)
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        let ticks: Vec<_> = clock.ticks(0, self.context.time.fixed_dt(), stride).collect();
        for (emitter, tick) in
            self.fountain.emitter.iter().flat_map(|e| ticks.iter().map(move |t| (e, t)))
        {
            clock.updates += emitter.alive_at(tick.time + tick.dt).round() as u64;
        }
        // One launch takes many sub-intervals, unless the air changes from one to the next.
        let is_steady = self.fountain.turbulence.speed == 0.0;
        for alike in ticks.chunk_by(|a, b| is_steady && a.dt == b.dt) {
            let (time, dt) = (alike[0].time + alike[0].dt / 2.0, Value(alike[0].dt as f32));
            for (_, source) in self.sources() {
                self.fly(on, "fountain_step", &source, time, [&dt, &Value(alike.len() as u32)])?;
            }
        }
        Ok(())
    }
}

impl Observables for FountainSolver {
    fn particles(&self, on: &Compute) -> Result<Particles> {
        let slots = self.slots.read(on, &self.scale)?;
        let (phases, lives) = (slots.column("phase")?, slots.column("life")?);
        let (mut alive, mut ages, mut emitters) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (first, emitter)) in self.fountain.slots().enumerate() {
            let (own, base) = self.own_slots(first, emitter);
            for slot in own {
                let life = lives.get(slot - base) as u32;
                if life < GONE {
                    let [_, cycle] = emitter.span(slot as u32, life, self.context.seed);
                    alive.push((slot - base) as u32);
                    ages.push(phases.get(slot - base) / PHASES * cycle);
                    emitters.push(index as f64);
                }
            }
        }
        let columns = vec![Column::new("age", ages), Column::whole("emitter", emitters)];
        let base = ranks::share(self.fountain.count()).start as u32;
        let id = alive.iter().map(|place| base + place).collect();
        Ok(Particles { id, columns, ..slots.into_particles(&alive, &[""; 0])? })
    }

    fn work(&self, _on: &Compute) -> Result<f64> {
        Ok(self.position.len() as f64)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        let Self { position, velocity, program, reduce, .. } = self;
        let count = Value(position.len() as u32);
        on.launch(
            program,
            "fountain_measure",
            reduce.work(),
            &[position, velocity, &count, &reduce.partials],
        )?;
        let [alive, speed, top] = reduce.read(on)?;
        let top = self.scale.frame.origin.z + if alive > 0.0 { top } else { 0.0 };
        Ok(measures([("alive", alive), ("mean_speed", speed / alive.max(1.0)), ("top", top)]))
    }
}

impl Interactive for FountainSolver {
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let Self { position, velocity, styles, program, scale, .. } = self;
        let by_speed =
            Value(u32::from(canvas.coloring.quantity > self.fountain.has_colors().into()));
        (0u32..).zip(self.sources()).try_for_each(|(index, (emitter, source))| {
            let by = Painter { program, kernel: "fountain_paint", frame: scale.frame, unit: 1.0 };
            canvas.paint(
                on,
                by,
                emitter.count,
                &[position, velocity, &source, styles, &Value(index), &by_speed],
            )
        })
    }

    fn motion(&self) -> Motion {
        Motion::single(&self.position, &self.velocity, self.scale)
    }
}
