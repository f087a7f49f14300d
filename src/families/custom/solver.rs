//! Launching a custom scene's passes.

use std::cell::Cell;
use std::sync::Arc;

use super::binding::{Bound, BuiltIn, Launch};
use super::files::initial;
use super::report::Report;
use super::table::{Custom, Up, When};
use crate::compute::{Arg, Buffer, Compute, Layout, Local, Packed, UserProgram};
use crate::formats::Array;
use crate::geometry::{Cuboid, Frame, Vec3};
use crate::primitives::{Cells, Grid, Search};
use crate::solver::{
    Canvas, Clock, Family, Measures, Motion, Solver, SolverContext, Stir, Stride, Tick, ViewerInput,
};
use crate::{Particles, Result};

pub struct CustomSolver {
    custom: Custom,
    setting: SolverContext,
    /// As in `Plan::buffers`, with the `_next` of those that have one.
    buffers: Vec<Buffer<u8>>,
    nexts: Vec<Option<Buffer<u8>>>,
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
    pub fn declare(custom: &Custom, setting: &SolverContext, layout: &mut Layout) -> Self {
        let mut declare = |name: &str, buffer: &super::Planned| {
            layout.state(name, buffer.len() * buffer.element.bytes())
        };
        let (buffers, nexts) = (custom.plan.buffers.iter())
            .map(|buffer| {
                (
                    declare(&buffer.name, buffer),
                    buffer.is_double.then(|| declare(&format!("{}_next", buffer.name), buffer)),
                )
            })
            .unzip();
        let grid = custom.neighbours.zip(custom.known_bounds()).map(|(neighbours, domain)| {
            let search = Search {
                domain,
                periodic: neighbours.periodic,
                radius: neighbours.radius,
                cuts: [4, 1, 1],
            };
            Grid::declare(
                layout,
                setting.tuning,
                Cells::new(search, custom.particles()),
                custom.particles(),
            )
        });
        Self {
            custom: custom.clone(),
            setting: setting.clone(),
            buffers,
            nexts,
            grid,
            report: Report::declare(custom, setting, layout),
            compiled: None,
            viewer_input: ViewerInput::default(),
            is_framed: Cell::new(false),
            now: Tick { number: 0, time: 0.0, dt: setting.time.fixed_dt() },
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
            BuiltIn::Count => [custom.count() as f64; 4],
            BuiltIn::Seed => {
                [f64::from(self.setting.seed as u32 ^ (self.setting.seed >> 32) as u32); 4]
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
            grid.build(on, &self.buffers[0].cast())?;
        }
        let argument = |bound: &Bound| -> Box<dyn Arg> {
            match (bound, &self.grid) {
                (&Bound::Buffer(index, is_next), _) => Box::new(
                    self.nexts[index]
                        .as_ref()
                        .filter(|_| is_next)
                        .unwrap_or(&self.buffers[index])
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
        for (index, (buffer, next)) in self.buffers.iter().zip(&self.nexts).enumerate() {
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

    fn start(&mut self, on: &Compute) -> Result<()> {
        for (planned, buffer) in self.custom.plan.buffers.iter().zip(&self.buffers) {
            initial(planned).iter().try_for_each(|bytes| on.write(buffer, bytes))?;
        }
        // Both halves of a double buffer start alike, so that cells which a pass skips hold still.
        let mirror = || {
            self.nexts.iter().zip(&self.buffers).try_for_each(|(next, buffer)| {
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
        for tick in clock.ticks(self.custom.count(), self.setting.time.fixed_dt(), stride) {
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

    fn set_viewer_input(&mut self, viewer_input: ViewerInput) {
        if std::mem::replace(&mut self.viewer_input, viewer_input) != viewer_input {
            self.is_framed.set(false);
        }
    }

    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        self.frame(on)?;
        self.report.paint(on, &self.custom, &self.buffers, canvas)
    }

    fn motion(&self) -> Motion {
        Motion::single(
            &self.buffers[0].cast(),
            &self.buffers[1].cast(),
            Frame::about(Vec3::zeros()),
        )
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

    fn particles(&self, on: &Compute) -> Result<Particles> {
        self.frame(on)?;
        super::report::particles(on, &self.custom, &self.buffers)
    }

    fn detects_blow_ups(&self) -> bool {
        false
    }

    fn arrays(&self, on: &Compute) -> Result<Vec<(String, Array)>> {
        self.frame(on)?;
        super::report::arrays(on, &self.custom, &self.buffers)
    }

    fn measures(&self, on: &Compute) -> Result<Measures> {
        self.frame(on)?;
        self.report.measures(on, &self.custom, &self.buffers)
    }
}
