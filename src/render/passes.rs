//! The shaders in `shaders/`, each built when it is first used.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use glium::Program;
use glium::program::ProgramCreationInput;
use include_dir::{Dir, include_dir};

use crate::Result;
use crate::graphics::{Devices, failed};

static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// The names of a vertex and a fragment shader, and a macro to define. A vertex shader's geometry
/// shader, if it has one, shares its name.
pub type Shaders = [&'static str; 3];

/// The macro under which sprites are squares, which have no limit to their size but cost more.
pub const QUADS: &str = "QUADS";

/// The programs of one OpenGL context, and the device that it draws for.
pub struct Passes {
    programs: RefCell<HashMap<Shaders, Rc<Program>>>,
    pub devices: Devices,
}

impl Passes {
    pub fn new(devices: Devices) -> Rc<Self> {
        Rc::new(Self { programs: RefCell::default(), devices })
    }

    pub(super) fn program(&self, shaders: Shaders) -> Result<Rc<Program>> {
        if let Some(program) = self.programs.borrow().get(&shaders) {
            return Ok(program.clone());
        }
        let [vertex, fragment, option] = shaders;
        let text = |file: String| SHADERS.get_file(file)?.contents_utf8();
        let common = text("common.glsl".into()).unwrap_or_default();
        let option = if option.is_empty() { String::new() } else { format!("#define {option}\n") };
        let source = |name, kind| {
            Some(format!(
                "#version 330 core\n{option}{common}#line 1\n{}",
                text(format!("{name}.{kind}"))?
            ))
        };
        let are_points = vertex == "points" && shaders[2] != QUADS;
        let geometry = source(vertex, "geom").filter(|_| !are_points);
        let input = ProgramCreationInput::SourceCode {
            vertex_shader: &source(vertex, "vert").unwrap_or_default(),
            fragment_shader: &source(fragment, "frag").unwrap_or_default(),
            geometry_shader: geometry.as_deref(),
            tessellation_control_shader: None,
            tessellation_evaluation_shader: None,
            transform_feedback_varyings: None,
            // The last pass encodes for the screen itself, so the driver must not do it again.
            outputs_srgb: true,
            uses_point_size: are_points,
        };
        let program = Program::new(&self.devices.gl, input)
            .map_err(|cause| failed(&format!("building the {fragment} shader"), cause))?;
        Ok(self.programs.borrow_mut().entry(shaders).or_insert(Rc::new(program)).clone())
    }
}
