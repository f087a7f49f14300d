//! Launching a custom scene's passes.

use std::cell::Cell;
use std::sync::Arc;

use super::binding::{Bound, Launch};
use super::built_ins::BuiltIn;
use super::contents::initial;
use super::plan::COMMON;
use super::report::Report;
use super::storage::{Storage, scale};
use super::table::{Custom, Up, When};
use crate::compute::{Arg, Compute, Layout, Local, Packed, UserProgram};
use crate::formats::Array;
use crate::geometry::{Cuboid, Domain, Vec3};
use crate::particles::{PARTICLES, State};
use crate::primitives::{Cells, Grid, Search};
use crate::solver::{
    Canvas, Clock, Interactive, Measures, Motion, Observables, Solver, SolverContext, Stir, Stride,
    Tick, ViewerInput,
};
use crate::{Particles, Result};

pub struct CustomSolver {
    custom: Custom,
    context: SolverContext,
    storage: Storage,
    grid: Option<Grid>,
    report: Report,
    compiled: Option<(Arc<UserProgram>, Vec<Launch>)>,
    viewer_input: ViewerInput,
    /// The sub-interval that comes next.
    now: Tick,
    /// Whether the frame passes have run since anything changed.
    is_framed: Cell<bool>,
}

impl CustomSolver {
    pub fn declare(custom: &Custom, context: &SolverContext, layout: &mut Layout) -> Self {
        let grid = custom.neighbours.zip(custom.known_bounds()).map(|(neighbours, bounds)| {
            let search = Search {
                domain: Domain { bounds, periodic: neighbours.periodic },
                radius: neighbours.radius,
                cuts: [4, 1, 1],
            };
            Grid::declare_for_crowds(
                layout,
                context.tuning,
                Cells::new(search, custom.particles()),
                custom.particles(),
            )
        });
        Self {
            custom: custom.clone(),
            context: context.clone(),
            storage: Storage::declare(custom, context.tuning, layout),
            grid,
            report: Report::declare(custom, context, layout),
            compiled: None,
            viewer_input: ViewerInput::default(),
            is_framed: Cell::new(false),
            now: Tick { number: 0, time: 0.0, dt: context.time.fixed_dt() },
        }
    }

    fn built_in(&self, built_in: BuiltIn, tick: Tick) -> [f64; 4] {
        let Self { custom, viewer_input, .. } = self;
        let bounds = || custom.known_bounds().unwrap_or(Cuboid::around(Vec3::zeros(), 1.0));
        let seen = |point: Vec3, w: bool| custom.up.own(point).push(w.into()).into();
        match built_in {
            BuiltIn::Dt => [tick.dt; 4],
            BuiltIn::Time => [tick.time; 4],
            BuiltIn::Interval => [tick.number as f64; 4],
            BuiltIn::Count => [custom.items() as f64; 4],
            BuiltIn::Seed => {
                [f64::from(self.context.seed as u32 ^ (self.context.seed >> 32) as u32); 4]
            }
            BuiltIn::Cells(axis) => {
                [custom
                    .grid
                    .as_ref()
                    .and_then(|grid| grid.get(axis))
                    .map_or(1.0, |&cells| cells as f64); 4]
            }
            BuiltIn::BoxMin => bounds().low().push(0.0).into(),
            BuiltIn::BoxMax => bounds().high().push(0.0).into(),
            BuiltIn::Camera => seen(viewer_input.eye, false),
            BuiltIn::Target => seen(viewer_input.target, false),
            BuiltIn::Mouse => seen(viewer_input.mouse, viewer_input.is_dragging),
        }
    }

    fn launch(
        &self,
        on: &Compute,
        program: &UserProgram,
        launch: &Launch,
        tick: Tick,
    ) -> Result<()> {
        if let Some(grid) = self
            .grid
            .as_ref()
            .filter(|_| launch.arguments.iter().any(|bound| matches!(bound, Bound::Neighbours(_))))
        {
            grid.build(
                on,
                &self.storage.buffers[0].cast(),
                &self.storage.stores[PARTICLES].population,
            )?;
        }
        let argument = |bound: &Bound| -> Box<dyn Arg> {
            match (bound, &self.grid) {
                (&Bound::Buffer(index, is_next), _) => Box::new(
                    self.storage.nexts[index]
                        .as_ref()
                        .filter(|_| is_next)
                        .unwrap_or(&self.storage.buffers[index])
                        .clone(),
                ),
                (Bound::Constant(bytes), _) => Box::new(Packed(bytes.clone())),
                (&Bound::BuiltIn(built_in, element), _) => {
                    let mut bytes = Vec::new();
                    element.encode(self.built_in(built_in, tick), &mut bytes);
                    Box::new(Packed(bytes))
                }
                (&Bound::Local(bytes), _) => Box::new(Local(bytes)),
                (Bound::Neighbours(0), Some(grid)) => Box::new(grid.cells),
                (Bound::Neighbours(1), Some(grid)) => Box::new(grid.starts.clone()),
                (Bound::Neighbours(_), Some(grid)) => Box::new(grid.order().clone()),
                (Bound::Neighbours(_), None) => unreachable!("binding demands a search"),
            }
        };
        let arguments: Vec<_> = launch.arguments.iter().map(argument).collect();
        let arguments: Vec<_> = arguments.iter().map(|argument| &**argument).collect();
        on.launch_exactly(
            &program.kernels[launch.kernel],
            &launch.size,
            launch.group.as_deref(),
            &arguments,
        )?;
        for (index, (buffer, next)) in
            self.storage.buffers.iter().zip(&self.storage.nexts).enumerate()
        {
            let is_taken = launch
                .arguments
                .iter()
                .any(|bound| matches!(bound, &Bound::Buffer(taken, true) if taken == index));
            next.iter().filter(|_| is_taken).for_each(|next| buffer.swap(next));
        }
        Ok(())
    }

    fn passes(&self, when: When) -> impl Iterator<Item = (&UserProgram, &Launch)> {
        let (program, launches) =
            self.compiled.as_ref().expect("a solver is compiled before it runs");
        launches.iter().filter(move |launch| launch.when == when).map(|launch| (&**program, launch))
    }

    fn run(&self, on: &Compute, when: When, tick: Tick) -> Result<()> {
        self.passes(when).try_for_each(|(program, launch)| self.launch(on, program, launch, tick))
    }

    /// Runs the passes that come before anything is read.
    fn frame(&self, on: &Compute) -> Result<()> {
        if self.is_framed.replace(true) { Ok(()) } else { self.run(on, When::Frame, self.now) }
    }
}

impl Solver for CustomSolver {
    fn compile(&mut self, on: &Compute, warnings: &mut Vec<String>) -> Result<()> {
        let program = on.build_user(&self.custom.main(), &self.custom.sources)?;
        let launches = self.custom.launches(&program, warnings)?;
        self.compiled = Some((program, launches));
        Ok(())
    }

    fn exact_version(&self) -> u32 {
        1
    }

    fn state(&self, on: &Compute) -> Result<State> {
        self.storage.read(on)
    }

    fn load(&mut self, on: &Compute, state: State, _clock: Clock) -> Result<()> {
        self.storage.write(on, &state)
    }

    fn start(&mut self, on: &Compute) -> Result<()> {
        self.storage.stores.values().try_for_each(|store| store.fill_up(on))?;
        for (planned, buffer) in self.custom.plan.buffers.iter().zip(&self.storage.buffers) {
            initial(planned).iter().try_for_each(|bytes| on.write(buffer, bytes))?;
        }
        // Both halves of a double buffer start alike, so that cells which a pass skips hold still.
        let mirror = || {
            self.storage.nexts.iter().zip(&self.storage.buffers).try_for_each(|(next, buffer)| {
                next.iter().try_for_each(|next| on.write(next, &on.read(buffer)?))
            })
        };
        mirror()?;
        self.run(on, When::Start, self.now)?;
        mirror()
    }

    fn resume(&mut self, _on: &Compute, clock: Clock) -> Result<()> {
        (self.now.number, self.now.time) = (clock.intervals, clock.time);
        self.is_framed.set(false);
        Ok(())
    }

    fn advance(&mut self, on: &Compute, clock: &mut Clock, stride: Stride) -> Result<()> {
        for tick in clock.ticks(self.custom.items(), self.context.time.fixed_dt(), stride) {
            self.run(on, When::Substep, tick)?;
        }
        self.resume(on, *clock)?;
        // Where the frame passes are all that a scene does, they are what a step costs.
        if self.passes(When::Substep).next().is_none() { self.frame(on) } else { Ok(()) }
    }

    fn only_starts_with(&self, key: &str) -> bool {
        let takes = |when, name: &str| {
            self.passes(when).any(|(_, launch)| launch.names.iter().any(|taken| taken == name))
        };
        key.strip_prefix("custom.parameters.")
            .and_then(|path| path.split('.').next())
            .is_some_and(|name| !takes(When::Substep, name) && !takes(When::Frame, name))
    }
}

impl Observables for CustomSolver {
    fn particles(&self, on: &Compute) -> Result<Particles> {
        self.frame(on)?;
        let own = self
            .custom
            .plan
            .buffers
            .iter()
            .skip(COMMON.len())
            .filter(|buffer| buffer.is_per_particle);
        let names: Vec<_> = own.flat_map(|buffer| buffer.element.columns(&buffer.name)).collect();
        let table = self.storage.stores[PARTICLES].read(on, &scale())?;
        table.particles(&table.rows_by_id(), &names)
    }

    fn warnings(&self, on: &Compute) -> Result<Vec<String>> {
        let spoilt = self
            .arrays(on)?
            .into_iter()
            .filter(|(_, array)| array.values.iter().any(|value| value.is_nan()));
        let advice = "To make that a blow-up, list it in custom.sums";
        Ok(spoilt.map(|(name, _)| format!("the buffer `{name}` holds NaN. {advice}")).collect())
    }

    fn detects_blow_ups(&self) -> bool {
        false
    }

    fn arrays(&self, on: &Compute) -> Result<Vec<(String, Array)>> {
        self.frame(on)?;
        super::report::arrays(on, &self.custom, &self.storage.buffers)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        self.frame(on)?;
        self.report.measures(on, &self.custom, &self.storage.buffers)
    }
}

impl Interactive for CustomSolver {
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        self.frame(on)?;
        self.report.paint(on, &self.custom, &self.storage.buffers, canvas)
    }

    fn motion(&self) -> Motion {
        Motion::single(&self.storage.buffers[0].cast(), &self.storage.buffers[1].cast(), scale())
    }

    fn stir(&self, on: &Compute, stir: &Stir) -> Result<()> {
        self.is_framed.set(false);
        let own = |v| self.custom.up.own(v);
        let free = if self.custom.up == Up::Y { stir.free.xzy() } else { stir.free };
        self.motion().stir(
            on,
            &Stir { eye: own(stir.eye), ray: own(stir.ray), drag: own(stir.drag), free, ..*stir },
        )
    }

    fn set_viewer_input(&mut self, viewer_input: ViewerInput) {
        if std::mem::replace(&mut self.viewer_input, viewer_input) != viewer_input {
            self.is_framed.set(false);
        }
    }
}
