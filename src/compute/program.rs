//! Programs, joined from the files under `cl/` and built once for each context.

use std::collections::HashMap;
use std::fmt::Write;

use include_dir::{Dir, include_dir};

use super::kernel::Kernel;
use super::status::{During, Held};
use super::{Compute, Variant};
use crate::{Error, Result};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/cl");

/// No relaxed maths: it would hide NaN and undo compensated sums. Some drivers print warnings
/// straight to the terminal, hence `-w`.
const OPTIONS: &str = "-cl-std=CL1.2 -cl-denorms-are-zero -w";

/// A file under `cl/` and the constants to compile into it. It is built when first launched.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    file: &'static str,
    constants: Vec<(&'static str, u32)>,
}

impl Program {
    pub fn new(file: &'static str) -> Self {
        Self { file, constants: Vec::new() }
    }

    /// Defines a macro. This is for structural choices; other parameters are kernel arguments.
    pub fn with(mut self, name: &'static str, value: impl Into<u32>) -> Self {
        self.constants.push((name, value.into()));
        self
    }
}

/// A built program, with the kernels that have been launched from it.
pub struct Built {
    pub kernels: HashMap<&'static str, Kernel>,
    pub program: Held<opencl3::program::Program>,
}

impl Compute {
    pub(super) fn build(&self, program: &Program) -> Result<Built> {
        self.build_from(program, &|file| SOURCES.get_file(file)?.contents_utf8())
    }

    fn build_from(&self, program: &Program, files: Files) -> Result<Built> {
        let variant = self.tuning.variant;
        let tuning = [
            ("GROUP", self.tuning.group as u32),
            ("FOR_CPU", (variant == Variant::Cpu).into()),
            ("FOR_NVIDIA", (variant == Variant::Nvidia).into()),
        ];
        let mut source = Joined::default();
        for (name, value) in tuning.iter().chain(&program.constants) {
            let _ = writeln!(source.text, "#define {name} {value}");
        }
        source.add("prelude.cl", files)?;
        source.add(program.file, files)?;

        let id = self.device.handle.id();
        let mut built = opencl3::program::Program::create_from_source(&self.context, &source.text)
            .during("creating a program")?;
        if let Err(error) = built.build(&[id], OPTIONS) {
            let log = built.get_build_log(id).unwrap_or_default();
            return Err(Error::device(format!(
                "cl/{} did not build for {} ({error}):\n{}",
                program.file,
                self.device.name,
                source.relabel(log.trim())
            )));
        }
        Ok(Built { kernels: HashMap::new(), program: Held::new(built) })
    }
}

type Files<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

/// Source text in which each `#include "file"` is replaced by that file, the first time only.
/// `#line` directives make the driver's log name the real file and line.
#[derive(Default)]
struct Joined {
    text: String,
    included: Vec<&'static str>,
}

impl Joined {
    /// NVIDIA's log ignores `#line`, and counts lines in the joined text. This applies it.
    fn relabel(&self, log: &str) -> String {
        let place_of = |number: usize| {
            let lines: Vec<_> = self.text.lines().take(number.checked_sub(1)?).collect();
            let (after, directive) = lines
                .iter()
                .rev()
                .enumerate()
                .find_map(|(k, line)| Some((k, line.strip_prefix("#line ")?)))?;
            let (first, file) = directive.split_once(' ')?;
            Some(format!("{}:{}", file.trim_matches('"'), first.parse::<usize>().ok()? + after))
        };
        let relabelled = |line: &str| {
            let (number, rest) = line.strip_prefix("<kernel>:")?.split_once(':')?;
            Some(format!("{}:{rest}", place_of(number.parse().ok()?)?))
        };
        log.lines()
            .map(|line| relabelled(line).unwrap_or_else(|| line.into()))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn add(&mut self, file: &'static str, files: Files) -> Result<()> {
        if self.included.contains(&file) {
            return Ok(());
        }
        self.included.push(file);
        let source = files(file).ok_or_else(|| Error::device(format!("there is no cl/{file}")))?;
        let _ = writeln!(self.text, "#line 1 \"cl/{file}\"");
        for (index, line) in source.lines().enumerate() {
            match line.strip_prefix("#include \"").and_then(|rest| rest.split('"').next()) {
                Some(dependency) => {
                    self.add(dependency, files)?;
                    let _ = writeln!(self.text, "#line {} \"cl/{file}\"", index + 2);
                }
                None => self.text.extend([line, "\n"]),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;

    fn files(name: &str) -> Option<&'static str> {
        Some(match name {
            "prelude.cl" => "// nothing\n",
            "twice.cl" => "\nint twice(int x) { return 2 * x; }\n",
            "four.cl" => "#include \"twice.cl\"\nint four(void) { return twice(2); }\n",
            "good.cl" => {
                "#include \"twice.cl\"\n#include \"four.cl\"\n\
                 kernel void k(global int *out) { *out = twice(four()); }\n"
            }
            "bad.cl" => "#include \"four.cl\"\n\nint bad(void) { return missing; }\n",
            "uses_bad.cl" => "\n#include \"bad.cl\"\nint worse(void) { return absent; }\n",
            _ => return None,
        })
    }

    fn build(file: &'static str) -> Result<Built> {
        Compute::new(&Device::best()?)?.build_from(&Program::new(file), &files)
    }

    #[test]
    fn a_log_that_counts_joined_lines_is_relabelled() {
        let mut joined = Joined::default();
        joined.add("uses_bad.cl", &files).unwrap();
        for (word, place) in
            [("missing", "cl/bad.cl:3"), ("absent", "cl/uses_bad.cl:3"), ("2 * x", "cl/twice.cl:2")]
        {
            let number = 1 + joined.text.lines().position(|line| line.contains(word)).unwrap();
            assert_eq!(
                joined.relabel(&format!("<kernel>:{number}:7: error")),
                format!("{place}:7: error")
            );
        }
    }

    #[test]
    fn a_file_that_two_others_need_is_included_once() {
        assert_eq!(build("good.cl").unwrap().program.kernel_names(), "k");
    }

    #[test]
    fn a_build_error_names_its_own_file_and_line() {
        let log = build("uses_bad.cl").err().expect("it must not build").to_string();
        let line_with = |word| log.lines().find(|line| line.contains(word)).expect(&log);
        assert!(line_with("missing").contains("cl/bad.cl:3:"), "{log}");
        assert!(line_with("absent").contains("cl/uses_bad.cl:3:"), "{log}");
    }
}
