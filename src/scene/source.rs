//! Where a scene's text comes from, and pointing into it when something is wrong.

use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Value};

use super::document::{Document, FAMILIES, FORMAT};
use super::schema::SCHEMA;
use super::{Overrides, catalogue, conform, overrides};
use crate::families::custom::flame;
use crate::formats::{built_in, flam3};
use crate::particles::units::System;
use crate::text::choices;
use crate::{Error, Result};

/// Room for tens of thousands of bodies written out one by one.
const LARGEST_SCENE: u64 = 16 << 20;

/// The scene that a set of bodies makes by itself.
const BODIES: &str = "[nbody]\nintegrator = \"auto\"\n\n[[nbody.bodies]]\n";

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    /// What paths in the scene are relative to.
    pub folder: PathBuf,
    /// The keys that were set from outside, with their values.
    pub overridden: Vec<(String, String)>,
    pub text: String,
    /// The name of the text in errors, unless the user has never seen it.
    pub shown_as: Option<String>,
}

/// Adds the keys of `defaults` that `given` lacks, in tables at any depth.
fn fill_in(given: &mut Value, defaults: Value) {
    let (Value::Table(given), Value::Table(defaults)) = (given, defaults) else { return };
    for (key, default) in defaults {
        match given.get_mut(&key) {
            Some(own) => fill_in(own, default),
            None => drop(given.insert(key, default)),
        }
    }
}

impl Source {
    pub fn from_text(name: &str, text: &str) -> Self {
        Self {
            name: name.into(),
            folder: std::path::absolute(".").unwrap_or_default(),
            overridden: Vec::new(),
            text: text.into(),
            shown_as: Some(name.into()),
        }
    }

    /// An N-body scene whose one group has yet to be given its bodies.
    pub fn of_bodies(overrides: &Overrides) -> Self {
        let text = Self::from_text("particles", BODIES);
        Self { shown_as: None, overridden: overrides.settings.clone(), ..text }
    }

    pub fn open(path: &Path) -> Result<Self> {
        let typed = path.to_string_lossy();
        if let Some(text) = catalogue::text(&typed) {
            return Ok(Self::from_text(&typed, text));
        }
        if path.is_dir() {
            let why =
                "it is a folder. If it holds a run, give it to `motes resume` or `motes view`";
            return Err(Error::reading(path, why));
        }
        if path.extension().is_none() && !path.exists() {
            let advice = choices(&typed, &catalogue::names());
            return Err(Error::input(format!(
                "`{typed}` is neither a file nor a built-in scene. {advice}"
            )));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if flam3::is_genome(path) {
            return Ok(Self { shown_as: None, ..Self::from_text(&name, &flame::scene(path)?) });
        }
        if extension != "toml" {
            let table =
                if extension == "cl" { "[custom]\nsource".into() } else { format!("{BODIES}file") };
            let text = format!("{table} = {}\n", Value::from(&*typed));
            return Ok(Self { shown_as: None, ..Self::from_text(&name, &text) });
        }
        let text = built_in::read_text(path, LARGEST_SCENE)?;
        let mut source = Self { shown_as: Some(typed.into()), ..Self::from_text(&name, &text) };
        source.folder.extend(path.parent());
        Ok(source)
    }

    /// Parses the text, applies the overrides, and checks the result against the schema.
    pub fn parse(&self) -> Result<Document> {
        let table = self.text.parse::<toml::Table>().map_err(|error| {
            self.pointing_at(error.span(), &format!("this is not valid TOML: {}", error.message()))
        })?;
        self.check(Value::Table(table)).map_err(|error| self.locate(error))
    }

    /// Checks each key that an ensemble varies against the schema, at both ends of its range.
    pub fn check_variations(&self, document: &Document) -> Result<()> {
        let each = document.ensemble.iter().flat_map(|ensemble| ensemble.vary.iter().enumerate());
        for ((index, variation), is_last) in each.flat_map(|it| [(it, false), (it, true)]) {
            let (mut scene, value) = (
                Value::Table(self.text.parse().unwrap_or_default()),
                if is_last { variation.to } else { variation.from },
            );
            self.overridden
                .iter()
                .try_for_each(|(key, value)| overrides::apply(&mut scene, key, value))?;
            let checked = overrides::apply(&mut scene, &variation.key, &value.to_string())
                .and_then(|()| self.conformed(scene));
            checked.map_err(|error| {
                self.locate(Error::at_key(format!("ensemble.vary.{index}"), error.to_string()))
            })?;
        }
        Ok(())
    }

    /// The scene that a flame genome makes, if `scene` has one as its source and lists no passes. A scene that
    /// Motes has saved lists them, and so opens without its genome.
    fn flame_defaults(&self, scene: &Value) -> Result<Option<Value>> {
        let custom = scene.get("custom").filter(|custom| custom.get("pass").is_none());
        let source = custom.and_then(|custom| custom.get("source")?.as_str());
        let genome = source.map(|it| self.folder.join(it)).filter(|path| flam3::is_genome(path));
        let parsed = |path: PathBuf| {
            let table = flame::scene(&path)?.parse::<toml::Table>();
            table.map(Value::Table).map_err(|error| Error::reading(&path, error.message()))
        };
        genome.map(parsed).transpose()
    }

    fn check(&self, mut scene: Value) -> Result<Document> {
        if let Some(defaults) = self.flame_defaults(&scene)? {
            fill_in(&mut scene, defaults);
        }
        for (key, value) in &self.overridden {
            overrides::apply(&mut scene, key, value)?;
        }
        self.conformed(scene)
    }

    fn conformed(&self, mut scene: Value) -> Result<Document> {
        // Before anything else, since a newer scene's keys would only look like mistakes.
        if let Some(format) =
            scene.get("format").and_then(Value::as_integer).filter(|&f| f > FORMAT.into())
        {
            let why = format!(
                "this scene has format {format}, and this Motes reads up to {FORMAT}; upgrade Motes"
            );
            return Err(Error::at_key("format", why));
        }
        let context = conform::UnitContext { system: system_of(&scene), dimension: None };
        conform::conform(&mut scene, &SCHEMA, "", context)?;
        let mut present: Vec<_> =
            FAMILIES.iter().filter(|&&name| scene.get(name).is_some()).collect();
        present.sort_by_key(|name| self.span_of(name).is_none());
        match present[..] {
            [_] => scene.try_into().map_err(|error: toml::de::Error| Error::input(error.message())),
            [] => Err(Error::at_key(
                "",
                format!("a scene needs one of the tables [{}]", FAMILIES.join("], [")),
            )),
            [first, second, ..] => Err(Error::at_key(
                *second,
                format!("a scene has one family, and this has both [{first}] and [{second}]"),
            )),
        }
    }

    /// Adds to an error about a key the line, or the override, that the key came from.
    pub fn locate(&self, error: Error) -> Error {
        let Some(key) = error.key() else { return error };
        let is_within = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'))
        };
        let is_written = self.span_of(key).is_some();
        let concerns =
            |set: &str| set == key || is_within(key, set) || !is_written && is_within(set, key);
        if let Some((key, value)) = self.overridden.iter().rfind(|(set, _)| concerns(set)) {
            return Error::input(format!("--set {key}={value}: {error}"));
        }
        // A key that was left to its default is shown by the table that would hold it.
        let mut outwards = std::iter::successors(Some(key), |key| Some(key.rsplit_once('.')?.0));
        self.pointing_at(outwards.find_map(|key| self.span_of(key)), &error.to_string())
    }

    fn span_of(&self, key: &str) -> Option<Range<usize>> {
        let root = DeTable::parse(&self.text).ok()?;
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        let (_, span) =
            key.split('.').try_fold((&root, 0..0), |(value, _), part| match value.get_ref() {
                DeValue::Table(table) => table
                    .iter()
                    .find(|(key, _)| key.get_ref() == part)
                    .map(|(key, value)| (value, key.span())),
                DeValue::Array(items) => {
                    items.get(part.parse::<usize>().ok()?).map(|item| (item, item.span()))
                }
                _ => None,
            })?;
        Some(span)
    }

    fn pointing_at(&self, span: Option<Range<usize>>, message: &str) -> Error {
        let (Some(span), Some(name)) = (span, &self.shown_as) else {
            return Error::input(format!(
                "{}: {message}",
                self.shown_as.as_ref().unwrap_or(&self.name)
            ));
        };
        let snippet =
            Snippet::source(&self.text).path(name).annotation(AnnotationKind::Primary.span(span));
        let report = [Level::ERROR.no_name().primary_title(message).element(snippet)];
        Error::input(Renderer::plain().render(&report))
    }
}

/// A scene's units, found before its other keys are read, since those may need converting to them.
fn system_of(scene: &Value) -> Option<System> {
    let (name, table) = FAMILIES.iter().find_map(|&name| Some((name, scene.get(name)?)))?;
    let units = ["units", "code_units"].map(|key| Some((key.into(), table.get(key)?.clone())));
    let units: toml::Table = units.into_iter().flatten().collect();
    let bare: Document = toml::Table::from_iter([(name.into(), units.into())]).try_into().ok()?;
    bare.family().physics().system
}
