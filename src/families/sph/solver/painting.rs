//! Painting the particles and their foam.

use super::SphSolver;
use super::fluid_arrays::FluidArrays;
use crate::Result;
use crate::compute::{Compute, Program, Value};
use crate::solver::{Canvas, Interactive, Motion, Painter};

impl Interactive for SphSolver {
    fn paint(&self, on: &Compute, canvas: &Canvas) -> Result<()> {
        let FluidArrays { store, position_id, velocity_strain, .. } = &self.verlet.system.fluid;
        let (water, ids_fit) =
            (&self.verlet.system.water, &Value(u32::from(self.sph.inlet.is_empty())));
        let unit = if canvas.coloring.quantity == 0 { 1.0 } else { self.sph.density };
        let by = |kernel| Painter { program: &self.report, kernel, frame: self.scale.frame, unit };
        if canvas.coloring.by_id {
            canvas.paint(on, by("sph_hide_all"), store.capacity(), &[])?;
        }
        canvas.paint(
            on,
            by("sph_paint"),
            store.capacity(),
            &[water, &store.population, position_id, velocity_strain, ids_fit],
        )?;
        if !canvas.coloring.has_foam {
            return Ok(());
        }
        let grid = &self.verlet.system.fluid.sorted.grid;
        grid.build(on, position_id, &store.population)?;
        canvas.paint(
            on,
            Painter { program: &Program::new("sph/foam.cl"), ..by("sph_paint_foam") },
            store.capacity(),
            &[
                &grid.cells,
                &grid.starts,
                grid.order(),
                water,
                &store.population,
                position_id,
                velocity_strain,
                ids_fit,
                &Value(self.top_drawn_speed as f32),
            ],
        )
    }

    fn motion(&self) -> Motion {
        Motion::single(
            &self.verlet.system.fluid.position_id,
            &self.verlet.system.fluid.velocity_strain,
            self.scale,
        )
    }
}
