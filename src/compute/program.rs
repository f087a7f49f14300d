//! Programs from the files under `cl/`, built once for each context.

use std::collections::HashMap;
use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use opencl3::error_codes::ClError;

use super::Compute;
use super::cache::CacheEntry;
use super::held::Held;
use super::kernel::Kernel;
use super::source::JoinedSource;
use super::status::During;
use crate::{Error, Result};

/// No relaxed maths: it would hide NaN and undo compensated sums. Some drivers print warnings
/// straight to the terminal, hence `-w`.
const OPTIONS: &str = "-cl-std=CL1.2 -cl-denorms-are-zero -w";

/// A file under `cl/` and the constants to compile into it. It is built when first launched.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    file: &'static str,
    constants: Vec<(&'static str, u32)>,
    user_file: Option<Arc<UserFile>>,
}

/// The name and the text of a user's file, which stands where a program has `#include "user"`.
pub type UserFile = (String, String);

impl Program {
    pub fn new(file: &'static str) -> Self {
        Self { file, constants: Vec::new(), user_file: None }
    }

    pub fn including(self, user_file: Option<Arc<UserFile>>) -> Self {
        Self { user_file, ..self }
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
    /// Builds a program now, so that a fault in a user's file is found before anything runs.
    pub fn check(&self, program: &Program) -> Result<()> {
        let built = self.build(program)?;
        self.programs.lock().insert(program.clone(), built);
        Ok(())
    }
    pub(super) fn build(&self, program: &Program) -> Result<Built> {
        let user_file = program.user_file.clone();
        let source = JoinedSource::of_own(program.file, &program.constants, user_file, self.tuning);
        let built = self
            .compile_or_load(&source, CacheEntry::for_build(&self.device, OPTIONS, &source.text))?;
        let failure = |log| match &program.user_file {
            Some(file) => Error::input(format!("{} did not build:\n{log}", file.0)),
            None => Error::device(format!(
                "cl/{} did not build for {}:\n{log}",
                program.file, self.device.name
            )),
        };
        Ok(Built { kernels: HashMap::new(), program: built.map_err(failure)? })
    }

    /// The same as `compile` with no further options, but by way of a `cache` if there is one.
    pub(super) fn compile_or_load(
        &self,
        source: &JoinedSource,
        cache: Option<CacheEntry>,
    ) -> Result<Result<Held<opencl3::program::Program>, String>> {
        let load = |binary: Vec<u8>| {
            opencl3::program::Program::create_and_build_from_binary(
                &self.context,
                &[&binary],
                OPTIONS,
            )
            .ok()
        };
        if let Some(loaded) = cache.as_ref().and_then(CacheEntry::read).and_then(load) {
            return Ok(Ok(Held::new(loaded)));
        }
        let built = self.compile(source, "")?;
        if let (Some(cache), Ok(built)) = (cache, &built)
            && let Ok([binary]) = built.get_binaries().as_deref()
        {
            // A cache that cannot be written only costs time.
            let _ = cache.write(binary);
        }
        Ok(built)
    }

    /// Builds a text with these options besides the usual ones. The inner error is the compiler's log.
    pub(super) fn compile(
        &self,
        source: &JoinedSource,
        options: &str,
    ) -> Result<Result<Held<opencl3::program::Program>, String>> {
        let id = self.device.handle.id();
        // The text goes to the driver as a C string.
        let text = source.text.replace('\0', " ");
        let built = Held::new(
            opencl3::program::Program::create_from_source(&self.context, &text)
                .during("creating a program")?,
        );
        let options = CString::new(format!("{OPTIONS}{options}")).expect("no option holds a NUL");
        let outcome =
            cl3::program::build_program(built.get(), &[id], &options, None, ptr::null_mut());
        Ok(match outcome.map_err(ClError) {
            Ok(()) => Ok(built),
            Err(error) => Err(built
                .get_build_log(id)
                .map_or(error.to_string(), |log| source.relabel(log.trim()))),
        })
    }
}
