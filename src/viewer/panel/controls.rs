//! Sliders and choices, made from the parameters' declarations.

use std::collections::HashMap;

use egui::{CollapsingHeader, ComboBox, DragValue, Response, Slider, SliderClamping, Ui};
use serde_json::{Value, json};

use crate::Overrides;
use crate::scene::schema::{SCHEMA, keys, words};
use crate::text::{brief, rounded};
use crate::viewer::input::{Action, Request};
use crate::viewer::player::{Player, coloring_by};

/// Keys that have a control elsewhere, or that would change what the others mean.
const LEFT_OUT: [&str; 5] = ["count", "units", "G", "dimensions", "spacing"];

const VIEW_KEYS: [&str; 13] = [
    "style",
    "palette",
    "auto_range",
    "backdrop",
    "size",
    "exposure",
    "bloom",
    "sparkle",
    "dust",
    "shadows",
    "trail",
    "legend",
    "stamp",
];

/// The most numbers of one list that are shown.
const MOST_NUMBERS: usize = 64;

/// The most tables of one list that are shown.
const MOST_TABLES: usize = 16;

#[derive(Default)]
pub struct Controls {
    /// Each slider's upper end. They are set once for each scene, so that they hold still.
    ends: HashMap<String, f64>,
    scene: String,
    /// The number that is being dragged or typed, which the scene may not have yet.
    held: Option<(String, f64)>,
}

/// One key: its dotted path, its declaration and its value.
#[derive(Clone, Copy)]
struct Key<'a> {
    path: &'a str,
    schema: &'a Value,
    value: &'a Value,
    is_live: bool,
}

impl Key<'_> {
    fn change(&self, value: impl ToString) -> Action {
        let changes = Overrides::default().set(self.path, value);
        Action::Later(Request::Change { changes, is_live: self.is_live })
    }
}

/// Marks a parameter, and all within it, as not live.
fn needs_restart(schema: &mut Value) {
    for (name, inner) in schema.as_object_mut().into_iter().flatten() {
        if name == "live" && inner.is_boolean() {
            *inner = false.into()
        } else {
            needs_restart(inner)
        }
    }
}

impl Controls {
    pub fn parameters(&mut self, ui: &mut Ui, player: &Player, actions: &mut Vec<Action>) {
        if self.scene != player.scene.name() {
            *self = Self { scene: player.scene.name().into(), ..Self::default() };
        }
        let (family, document) = (player.scene.family(), json!(player.scene.document()));
        let mut schema =
            family.panel_schema().unwrap_or_else(|| SCHEMA["properties"][family.name()].clone());
        let own =
            schema.pointer_mut("/properties/parameters/properties").and_then(Value::as_object_mut);
        for (name, key) in own.into_iter().flatten() {
            let path = format!("{}.parameters.{name}", family.name());
            if player
                .view
                .iter()
                .any(|view| view.simulation.solver().needs_restart_to_change(&path))
            {
                needs_restart(key);
            }
        }
        self.table(ui, family.name(), &schema, &document[family.name()], actions);
        self.table(ui, "time", &SCHEMA["properties"]["time"], &document["time"], actions);
        ui.small("* restarts the scene");
    }

    pub fn view(&mut self, ui: &mut Ui, player: &Player, actions: &mut Vec<Action>) {
        let Some(resolved_view) = player.view.as_ref().map(|view| view.resolved_view()) else {
            return;
        };
        ComboBox::from_label("color").selected_text(&resolved_view.quantity().name).show_ui(
            ui,
            |ui| {
                for name in resolved_view.look.quantities.iter().map(|quantity| &quantity.name) {
                    if ui.selectable_label(*name == resolved_view.quantity().name, name).clicked() {
                        actions.push(Action::Later(Request::Change {
                            changes: coloring_by(name),
                            is_live: true,
                        }));
                    }
                }
            },
        );
        let mut view = resolved_view.view.clone();
        (view.style, view.palette, view.backdrop) = (
            Some(resolved_view.style),
            Some(resolved_view.palette.clone()),
            Some(resolved_view.backdrop),
        );
        (view.bloom, view.trail, view.auto_range) = (
            Some(resolved_view.bloom),
            Some(resolved_view.trail),
            Some(resolved_view.follows_range),
        );
        let values = json!(view);
        for name in VIEW_KEYS {
            let schema = &SCHEMA["properties"]["view"]["properties"][name];
            self.key(
                ui,
                name,
                Key { path: &format!("view.{name}"), schema, value: &values[name], is_live: true },
                actions,
            );
        }
    }

    fn table(
        &mut self,
        ui: &mut Ui,
        path: &str,
        schema: &Value,
        values: &Value,
        actions: &mut Vec<Action>,
    ) {
        for (name, schema) in
            keys(schema).filter(|(name, _)| !LEFT_OUT.contains(name) || path.starts_with("custom"))
        {
            // A custom parameter may be a table round its value.
            let within = values[name].get("value").filter(|_| path == "custom.parameters");
            let suffix = if within.is_some_and(Value::is_object) { ".value" } else { "" };
            let (path, value) =
                (&format!("{path}.{name}{suffix}"), within.unwrap_or(&values[name]));
            let mut inner = |ui: &mut Ui, title: String, path: &str, schema, value| {
                let header =
                    CollapsingHeader::new(title).id_salt(path).default_open(name == "parameters");
                header.show(ui, |ui| self.table(ui, path, schema, value, actions));
            };
            match value {
                _ if schema["for"]
                    .as_array()
                    .is_some_and(|models| !models.contains(&values["model"])) => {}
                Value::Object(_) => inner(ui, name.into(), path, schema, value),
                Value::Array(items) if schema["items"]["type"] == "object" => {
                    for (index, item) in items.iter().enumerate().take(MOST_TABLES) {
                        inner(
                            ui,
                            format!("{name} {index}"),
                            &format!("{path}.{index}"),
                            &schema["items"],
                            item,
                        );
                    }
                }
                _ => self.key(
                    ui,
                    name,
                    Key { path, schema, value, is_live: schema["live"] == true },
                    actions,
                ),
            }
        }
    }

    fn key(&mut self, ui: &mut Ui, name: &str, key: Key, actions: &mut Vec<Action>) {
        let label = name.replace('_', " ") + if key.is_live { "" } else { " *" };
        let response = match key.value {
            &Value::Bool(mut is_on) => {
                let response = ui.checkbox(&mut is_on, label);
                actions.extend(response.changed().then(|| key.change(is_on)));
                response
            }
            Value::String(word) if !words(key.schema).is_empty() => {
                let list = ComboBox::new(key.path, label)
                    .selected_text(word)
                    .height(400.0)
                    .show_ui(ui, |ui| {
                        let choices = words(key.schema).into_iter();
                        actions.extend(
                            choices
                                .filter(|choice| {
                                    ui.selectable_label(choice == word, *choice).clicked()
                                })
                                .map(|choice| key.change(choice)),
                        );
                    });
                list.response
            }
            Value::Number(_) => self.slider(ui, label, key, actions),
            Value::Array(rows) if rows.len() <= MOST_TABLES && rows.iter().all(Value::is_array) => {
                for (index, value) in rows.iter().enumerate() {
                    let path = &format!("{}.{index}", key.path);
                    self.key(ui, &format!("{name} {index}"), Key { path, value, ..key }, actions);
                }
                return;
            }
            Value::Array(items)
                if (2..=MOST_NUMBERS).contains(&items.len())
                    && items.iter().all(Value::is_number) =>
            {
                let size =
                    items.iter().filter_map(Value::as_f64).fold(0.0, |most, x| x.abs().max(most));
                let speed = *self.ends.entry(key.path.into()).or_insert(if size > 0.0 {
                    size
                } else {
                    1.0
                }) / 100.0;
                let row = ui.horizontal_wrapped(|ui| {
                    for (index, value) in items.iter().enumerate() {
                        let key = Key { path: &format!("{}.{index}", key.path), value, ..key };
                        self.number(key, actions, |number| {
                            ui.add(
                                DragValue::new(number)
                                    .speed(speed)
                                    .custom_formatter(|x, _| brief(x)),
                            )
                        });
                    }
                    ui.label(label)
                });
                row.inner
            }
            _ => return,
        };
        if let Some(description) = key.schema["description"].as_str() {
            response.on_hover_text(description.replace('\n', " "));
        }
    }

    fn slider(
        &mut self,
        ui: &mut Ui,
        label: String,
        key: Key,
        actions: &mut Vec<Action>,
    ) -> Response {
        let (limit, now) =
            (|name: &str| key.schema[name].as_f64(), key.value.as_f64().unwrap_or(0.0));
        let is_whole = key.schema["type"] == "integer";
        let reach = match (
            limit("minimum")
                .and(limit("maximum"))
                .filter(|&most| most <= 360.0 || key.path.starts_with("custom.")),
            is_whole,
        ) {
            (Some(most), _) => most,
            (None, true) => (4.0 * now).max(if now == 0.0 { 200.0 } else { 20.0 }),
            (None, false) if now == 0.0 => 1.0,
            (None, false) => 4.0 * now.abs(),
        };
        let high = *self
            .ends
            .entry(key.path.into())
            .or_insert(reach.min(limit("maximum").unwrap_or(reach)));
        let low = limit("minimum")
            .or(limit("exclusiveMinimum").map(|bound| bound + high / 100.0))
            .unwrap_or(-high);
        self.number(key, actions, |number| {
            let slider =
                Slider::new(number, low..=high).text(label).clamping(SliderClamping::Never);
            ui.add(
                slider
                    .step_by(limit("multipleOf").unwrap_or(is_whole.into()))
                    .update_while_editing(false)
                    .custom_formatter(|x, _| brief(x)),
            )
        })
    }

    /// A live number changes as it is dragged, and any other when it is let go.
    fn number(
        &mut self,
        key: Key,
        actions: &mut Vec<Action>,
        widget: impl FnOnce(&mut f64) -> Response,
    ) -> Response {
        let (now, held) =
            (key.value.as_f64().unwrap_or(0.0), self.held.take_if(|(path, _)| path == key.path));
        let mut number = held.as_ref().map_or(now, |(_, number)| *number);
        let response = widget(&mut number);
        let is_held = response.is_pointer_button_down_on() || response.has_focus();
        let is_due = if key.is_live {
            response.changed()
        } else {
            !is_held && (response.changed() || held.is_some())
        };
        if is_due && number != now {
            actions.push(key.change(rounded(number, 6)));
        }
        if is_held {
            self.held = Some((key.path.into(), number));
        }
        response
    }
}
