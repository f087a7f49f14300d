//! What the mouse and keyboard mean.

use std::path::PathBuf;

use nalgebra::Vector2;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use crate::Overrides;
use crate::render::Quality;

/// Something that the user asked for, and that can be done at once. Drags are in pixels.
pub enum Action {
    Rotate(Vector2<f64>),
    Pan(Vector2<f64>),
    /// In notches of a wheel.
    Zoom(f64),
    Pause,
    Step,
    TogglePanel,
    ToggleFullScreen,
    Quit,
    /// Something that must wait until the device is between steps.
    Later(Request),
}

pub enum Request {
    Restart,
    Open(PathBuf),
    Reload,
    Count(usize),
    Change { changes: Overrides, is_live: bool },
    Quality(Quality),
    Recolor,
    Frame,
    Screenshot,
    SaveScene,
}

/// For the panel's list.
pub const KEYS: [(&str, &str); 14] = [
    ("Drag", "rotate"),
    ("Right drag", "pan"),
    ("Wheel", "zoom"),
    ("Ctrl drag", "stir"),
    ("Ctrl right drag", "attract"),
    ("Space", "pause"),
    (".", "one step"),
    ("R", "restart"),
    ("C", "next colouring"),
    ("F", "frame the particles"),
    ("S", "save a screenshot"),
    ("Tab", "hide this panel"),
    ("F11", "full screen"),
    ("Esc", "quit"),
];

/// Pixels of a touchpad's scrolling that count as one notch.
const NOTCH: f64 = 40.0;

#[derive(Default)]
pub struct Input {
    pub cursor: Option<Vector2<f64>>,
    held: Option<MouseButton>,
    has_control: bool,
}

impl Input {
    /// The button that is held with Ctrl.
    pub fn stirring_button(&self) -> Option<MouseButton> {
        self.held.filter(|_| self.has_control)
    }

    /// `is_taken` says that the panel wants this event for itself.
    pub fn interpret(&mut self, event: &WindowEvent, is_taken: bool) -> Option<Action> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Some(Action::Quit),
            WindowEvent::DroppedFile(path) => Some(Action::Later(Request::Open(path.clone()))),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.has_control = modifiers.state().control_key();
                None
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = (state.is_pressed() && !is_taken).then_some(*button);
                None
            }
            WindowEvent::CursorMoved { position, .. } => {
                let now = Vector2::new(position.x, position.y);
                let drag = now - self.cursor.replace(now)?;
                match self.held.filter(|_| !self.has_control)? {
                    MouseButton::Left => Some(Action::Rotate(drag)),
                    MouseButton::Right | MouseButton::Middle => Some(Action::Pan(drag)),
                    _ => None,
                }
            }
            _ if is_taken => None,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => key(event),
            WindowEvent::MouseWheel { delta, .. } => Some(Action::Zoom(match delta {
                MouseScrollDelta::LineDelta(_, lines) => f64::from(*lines),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / NOTCH,
            })),
            _ => None,
        }
    }
}

pub fn is_tab(event: &WindowEvent) -> bool {
    matches!(event, WindowEvent::KeyboardInput { event, .. } if event.logical_key == Key::Named(NamedKey::Tab))
}

fn key(event: &KeyEvent) -> Option<Action> {
    match event.logical_key.as_ref() {
        _ if event.state == ElementState::Released => None,
        Key::Character(".") => Some(Action::Step),
        _ if event.repeat => None,
        Key::Named(NamedKey::Space) => Some(Action::Pause),
        Key::Named(NamedKey::Escape) => Some(Action::Quit),
        Key::Named(NamedKey::Tab) => Some(Action::TogglePanel),
        Key::Named(NamedKey::F11) => Some(Action::ToggleFullScreen),
        Key::Character("r" | "R") => Some(Action::Later(Request::Restart)),
        Key::Character("c" | "C") => Some(Action::Later(Request::Recolor)),
        Key::Character("f" | "F") => Some(Action::Later(Request::Frame)),
        Key::Character("s" | "S") => Some(Action::Later(Request::Screenshot)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_file_is_opened_even_over_the_panel() {
        let action = Input::default().interpret(&WindowEvent::DroppedFile("a.csv".into()), true);
        assert!(
            matches!(action, Some(Action::Later(Request::Open(path))) if path.as_os_str() == "a.csv")
        );
    }
}
