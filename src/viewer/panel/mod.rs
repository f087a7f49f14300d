//! The panel, and the box that shows errors.

mod controls;
mod plots;

use controls::Controls;
use egui::{Align2, CollapsingHeader, Color32, ComboBox, Context, RichText, Ui, ViewportId};
use egui_glium::EguiGlium;
use plots::Plots;
use winit::event::WindowEvent;
use winit::event_loop::EventLoop;

use super::input::{Action, KEYS, Request, is_tab};
use super::pace::Costs;
use super::player::Player;
use crate::graphics::{Devices, Window};
use crate::render::Quality;
use crate::scene::catalogue;
use crate::text::{brief, grouped, parse_count};
use crate::{Result, Simulation};

const WIDTH: f32 = 270.0;

/// What the panel shows.
pub struct Status<'a> {
    pub player: &'a Player,
    pub devices: &'a Devices,
    pub paused: bool,
    pub costs: Costs,
}

pub struct Panel {
    egui: EguiGlium,
    content: Content,
    is_laid_out: bool,
    pub is_shown: bool,
    pub error: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Default)]
struct Content {
    /// The count as it is being typed.
    count: String,
    controls: Controls,
    plots: Plots,
    actions: Vec<Action>,
}

impl Panel {
    pub fn new(window: &Window, events: &EventLoop<()>, is_shown: bool) -> Self {
        let egui = EguiGlium::new(ViewportId::ROOT, &window.display, &window.native, events);
        egui.egui_ctx().set_theme(egui::Theme::Dark);
        egui.egui_ctx().style_mut(|style| {
            style.animation_time = 0.0;
            style.spacing.slider_width = 86.0;
            style.visuals.window_fill = Color32::from_rgba_unmultiplied(14, 17, 24, 225);
            style.visuals.window_shadow = egui::Shadow::NONE;
            style.visuals.text_cursor.blink = false;
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
        });
        Self {
            egui,
            content: Content::default(),
            is_laid_out: false,
            is_shown,
            error: None,
            notes: Vec::new(),
        }
    }

    fn is_visible(&self) -> bool {
        self.is_shown || self.error.is_some()
    }

    /// Whether the panel takes this event for itself, and whether it needs drawing again.
    pub fn handle_event(&mut self, window: &Window, event: &WindowEvent) -> (bool, bool) {
        if is_tab(event)
            || !self.is_visible() && !matches!(event, WindowEvent::ScaleFactorChanged { .. })
        {
            return (false, false);
        }
        let response = self.egui.on_event(&window.native, event);
        (response.consumed, response.repaint)
    }

    /// Adds to the plots if they are showing and it is time. Says whether it did.
    pub fn sample(&mut self, simulation: &Simulation, start: u64) -> Result<bool> {
        if self.is_shown { self.content.plots.sample(simulation, start) } else { Ok(false) }
    }

    /// What its widgets have asked for since the last call.
    pub fn take_actions(&mut self) -> Vec<Action> {
        std::mem::take(&mut self.content.actions)
    }

    /// Says whether it wants another frame at once.
    pub fn lay_out(&mut self, window: &Window, status: &Status) -> bool {
        if !self.is_visible() {
            return false;
        }
        self.is_laid_out = true;
        let Self { egui, content, is_shown, error, notes, .. } = self;
        egui.run(&window.native, |context| {
            if *is_shown {
                let tallest = context.content_rect().height() - 30.0;
                let frame = egui::Frame::window(&context.style());
                egui::Area::new("panel".into())
                    .fade_in(false)
                    .fixed_pos([8.0, 8.0])
                    .default_size([WIDTH, tallest])
                    .show(context, |ui| {
                        frame.show(ui, |ui| {
                            ui.set_width(WIDTH);
                            ui.set_max_height(tallest);
                            egui::ScrollArea::vertical()
                                .max_height(tallest)
                                .show(ui, |ui| content.show(ui, status, notes));
                        })
                    });
            }
            show_error(context, error);
        });
        egui.egui_ctx().has_requested_repaint()
    }

    pub fn paint(&mut self, window: &Window, frame: &mut glium::Frame) {
        if std::mem::take(&mut self.is_laid_out) {
            self.egui.paint(&window.display, frame);
        }
    }
}

fn show_error(context: &Context, error: &mut Option<String>) {
    let Some(message) = error.clone() else { return };
    let frame = egui::Frame::window(&context.style()).fill(Color32::from_rgb(110, 16, 20));
    egui::Area::new("error".into())
        .fade_in(false)
        .order(egui::Order::Foreground)
        .anchor(Align2::CENTER_BOTTOM, [0.0, -12.0])
        .show(context, |ui| {
            frame.show(ui, |ui| {
                ui.set_max_width(0.8 * context.content_rect().width());
                let lines: Vec<_> = message.lines().take(16).collect();
                ui.label(RichText::new(lines.join("\n")).monospace().color(Color32::WHITE));
                if ui.button("Dismiss").clicked() {
                    *error = None;
                }
            })
        });
}

impl Content {
    fn later(&mut self, request: Request) {
        self.actions.push(Action::Later(request));
    }

    fn show(&mut self, ui: &mut Ui, status: &Status, notes: &[String]) {
        let Status { player, devices, paused, costs } = *status;
        self.show_scene(ui, player);
        ui.horizontal(|ui| {
            let buttons = [
                (if paused { "Play" } else { "Pause" }, Action::Pause),
                ("Step", Action::Step),
                ("Restart", Action::Later(Request::Restart)),
                ("Save scene", Action::Later(Request::SaveScene)),
            ];
            for (label, action) in buttons {
                let button = egui::Button::new(label).min_size([60.0, 0.0].into());
                self.actions.extend(ui.add(button).clicked().then_some(action));
            }
        });
        let section = |title: &str| CollapsingHeader::new(title);
        section("Parameters")
            .show(ui, |ui| self.controls.parameters(ui, player, &mut self.actions));
        section("View").show(ui, |ui| {
            self.controls.view(ui, player, &mut self.actions);
            let mut is_full = player.quality == Quality::Full;
            if ui.checkbox(&mut is_full, "full quality").changed() {
                self.later(Request::Quality(if is_full { Quality::Full } else { Quality::Fast }));
            }
        });
        self.plots.is_open =
            section("Plots").show(ui, |ui| self.plots.show(ui)).body_returned.is_some();
        section("Keys").show(ui, |ui| {
            egui::Grid::new("keys").show(ui, |ui| {
                for (key, meaning) in KEYS {
                    ui.strong(key);
                    ui.label(meaning);
                    ui.end_row();
                }
            })
        });
        ui.separator();
        let time = brief(player.view.as_ref().map_or(0.0, |view| view.time()));
        let [simulation, drawing] = [costs.simulation, costs.drawing].map(|seconds| 1e3 * seconds);
        match paused {
            true => ui.label(format!("t = {time}, paused")),
            false => {
                ui.label(format!("t = {time}, {:.0} frames a second", 1.0 / costs.frame.max(1e-4)))
            }
        };
        if !paused {
            ui.label(format!("simulation {simulation:.1} ms, drawing {drawing:.1} ms"));
        }
        ui.small(&devices.compute.device.name);
        match &devices.copying {
            None => ui.small("buffers are shared with OpenGL"),
            Some(why) => ui.small("buffers are copied through the host").on_hover_text(why),
        };
        notes.iter().for_each(|note| drop(ui.small(note)));
    }

    fn show_scene(&mut self, ui: &mut Ui, player: &Player) {
        let scene = &player.scene;
        ui.horizontal(|ui| {
            let list = ComboBox::from_id_salt("scene")
                .selected_text(scene.name())
                .width(130.0)
                .height(0.75 * ui.ctx().content_rect().height());
            list.truncate().show_ui(ui, |ui| {
                for name in catalogue::names() {
                    if ui.selectable_label(name == scene.name(), name).clicked() {
                        self.later(Request::Open(name.into()));
                    }
                }
            });
            let field = ui.add(egui::TextEdit::singleline(&mut self.count).desired_width(110.0));
            let field = field.on_hover_text(format!(
                "The number of {}, such as 100k. Press Enter.",
                scene.family().count_noun()
            ));
            match parse_count(&self.count.replace(',', "")).map(usize::try_from) {
                Ok(Ok(count)) if field.lost_focus() && count != scene.count() => {
                    self.later(Request::Count(count))
                }
                _ if field.gained_focus() => self.count.clear(),
                _ if !field.has_focus() => self.count = grouped(scene.count() as u64),
                _ => {}
            }
        });
    }
}
