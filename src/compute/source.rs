//! Joining OpenCL source files into the one text that a driver builds.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::program::UserFile;
use super::{Tuning, Variant};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/cl");

/// A user's files, by their names relative to the main one's folder.
pub type Sources = BTreeMap<String, String>;

/// What a line includes, if it is an `#include`.
pub fn included(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    rest.trim_start().strip_prefix(['"', '<'])?.split(['"', '>']).next()
}

/// The name of the file that the file `from` includes as `name`.
pub fn relative(from: &str, name: &str) -> String {
    let mut parts: Vec<_> = from.split('/').collect();
    parts.pop();
    for part in name.split(['/', '\\']).filter(|&part| part != ".") {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// Far above any real program, and a stop to files that include one another over and over.
const LONGEST_TEXT: usize = 64 << 20;

/// Source text in which each `#include` is replaced by its file, inside a guard so that only the
/// first counts. `#line` directives make the driver's log name the real file and line.
#[derive(Default)]
pub struct JoinedSource {
    pub text: String,
    /// Every file so far, and whether it is still being added.
    files: Vec<(String, bool)>,
    /// Whether these are Motes' own files. They never have an `#include` inside an `#if`, so a repeated one
    /// can simply be left out.
    is_own: bool,
    user_file: Option<Arc<UserFile>>,
}

impl JoinedSource {
    /// One of the files under `cl/`, after the prelude.
    pub fn of_own(
        file: &str,
        constants: &[(&str, u32)],
        user_file: Option<Arc<UserFile>>,
        tuning: Tuning,
    ) -> Self {
        let mut source = Self { is_own: true, user_file, ..Self::default() };
        source.define(constants);
        source.add_own(file, tuning);
        source
    }

    /// A user's file. Motes' names come into it only if it includes something from `motes/`.
    pub fn of_user(main: &str, sources: &Sources, tuning: Tuning) -> Self {
        let mut source = Self::default();
        source.add_user(main, sources, tuning);
        source
    }

    fn define(&mut self, constants: &[(&str, u32)]) {
        self.text.extend(constants.iter().map(|(name, value)| format!("#define {name} {value}\n")));
    }

    fn add_own(&mut self, file: &str, tuning: Tuning) -> bool {
        if file == "user" {
            let (name, text) = self.user_file.as_deref().cloned().unwrap_or_default();
            self.add(&name, &text, |_, _| false);
            return true;
        }
        let Some(text) = SOURCES.get_file(file).and_then(|file| file.contents_utf8()) else {
            return false;
        };
        if file != "prelude.cl"
            && !self.files.iter().any(|(label, is_open)| *is_open && label.starts_with("cl/"))
        {
            self.define(&[
                ("GROUP", tuning.group as u32),
                ("FOR_CPU", (tuning.variant == Variant::Cpu).into()),
                ("FOR_NVIDIA", (tuning.variant == Variant::Nvidia).into()),
            ]);
            self.add_own("prelude.cl", tuning);
        }
        self.add(&format!("cl/{file}"), text, |source, name| source.add_own(name, tuning));
        true
    }

    fn add_user(&mut self, file: &str, sources: &Sources, tuning: Tuning) -> bool {
        let Some(text) = sources.get(file) else { return false };
        self.add(file, text, |source, name| {
            source.add_user(&relative(file, name), sources, tuning)
                || name.starts_with("motes/") && source.add_own(name, tuning)
        });
        true
    }

    /// Appends `text`. For each `#include` in it, `include` must append that file and return whether it
    /// exists.
    fn add(&mut self, label: &str, text: &str, include: impl Fn(&mut Self, &str) -> bool) {
        let known = self.files.iter().position(|(known, _)| known == label);
        if known.is_some_and(|index| {
            self.is_own || self.files[index].1 || self.text.len() > LONGEST_TEXT
        }) {
            return;
        }
        let guard = known.unwrap_or(self.files.len());
        self.files.extend(known.is_none().then(|| (label.into(), true)));
        self.files[guard].1 = true;
        let _ = writeln!(self.text, "#ifndef MOTES_FILE_{guard}\n#define MOTES_FILE_{guard}");
        let label = label.replace(['"', '\\', '\n'], "_");
        let _ = writeln!(self.text, "#line 1 \"{label}\"");
        for (index, line) in text.lines().enumerate() {
            let _ = match included(line) {
                Some(name) if include(self, name) => {
                    writeln!(self.text, "#line {} \"{label}\"", index + 2)
                }
                // Left to itself, the compiler would search the working directory.
                Some(name) => writeln!(
                    self.text,
                    "#error cannot find {name} beside this file or in the library"
                ),
                None => writeln!(self.text, "{line}"),
            };
        }
        self.text.push_str("\n#endif\n");
        self.files[guard].1 = false;
    }

    /// NVIDIA's log ignores `#line`, and counts lines in the joined text. This applies it.
    pub fn relabel(&self, log: &str) -> String {
        let directives: Vec<_> = (1..)
            .zip(self.text.lines())
            .filter_map(|(number, line)| Some((number, line.strip_prefix("#line ")?)))
            .collect();
        let place_of = |number: usize| {
            let (at, directive) =
                directives[..directives.partition_point(|(at, _)| *at < number)].last()?;
            let (first, file) = directive.split_once(' ')?;
            Some(format!(
                "{}:{}",
                file.trim_matches('"'),
                first.parse::<usize>().ok()? + number - at - 1
            ))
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;
    use crate::compute::Compute;

    fn files() -> Sources {
        let files = [
            ("lib/twice.cl", "\nint twice(int x) { return 2 * x; }\n"),
            ("lib/four.cl", "#include \"twice.cl\"\nint four(void) { return twice(2); }\n"),
            (
                "good.cl",
                "#include \"lib/twice.cl\"\n # include <./lib/four.cl>\nkernel void k(global int *out) { *out = twice(four()); }\n",
            ),
            ("lib/bad.cl", "#include \"../lib/four.cl\"\n\nint bad(void) { return missing; }\n"),
            ("uses_bad.cl", "\n#include \"lib/bad.cl\"\nint worse(void) { return absent; }\n"),
        ];
        files.into_iter().map(|(name, text)| (name.into(), text.into())).collect()
    }

    #[test]
    fn a_log_that_counts_joined_lines_is_relabelled() {
        let joined = JoinedSource::of_user("uses_bad.cl", &files(), Tuning::TYPICAL);
        for (word, place) in
            [("missing", "lib/bad.cl:3"), ("absent", "uses_bad.cl:3"), ("2 * x", "lib/twice.cl:2")]
        {
            let number = 1 + joined.text.lines().position(|line| line.contains(word)).unwrap();
            assert_eq!(
                joined.relabel(&format!("<kernel>:{number}:7: error")),
                format!("{place}:7: error")
            );
        }
    }

    #[test]
    fn files_are_included_once_and_an_error_names_its_own_file_and_line() {
        let on = Compute::new(&Device::best().unwrap()).unwrap();
        assert_eq!(on.build_user("good.cl", &files()).unwrap().kernels[0].name, "k");
        let log =
            on.build_user("uses_bad.cl", &files()).err().expect("it must not build").to_string();
        let line_with = |word| log.lines().find(|line| line.contains(word)).expect(&log);
        assert!(line_with("missing").contains("lib/bad.cl:3:"), "{log}");
        assert!(line_with("absent").contains("uses_bad.cl:3:"), "{log}");
    }
}
