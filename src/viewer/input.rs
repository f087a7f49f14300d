//! What the mouse and keyboard mean.

use nalgebra::Vector2;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

/// Something that the user asked for. Drags are in pixels.
pub enum Action {
    Rotate(Vector2<f64>),
    Pan(Vector2<f64>),
    /// In notches of a wheel.
    Zoom(f64),
    Pause,
    Step,
    Restart,
    Quit,
}

/// Pixels of a touchpad's scrolling that count as one notch.
const NOTCH: f64 = 40.0;

#[derive(Default)]
pub struct Input {
    cursor: Option<Vector2<f64>>,
    held: Option<MouseButton>,
}

impl Input {
    pub fn interpret(&mut self, event: &WindowEvent) -> Option<Action> {
        match event {
            WindowEvent::CloseRequested => Some(Action::Quit),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => key(event),
            WindowEvent::MouseWheel { delta, .. } => Some(Action::Zoom(match delta {
                MouseScrollDelta::LineDelta(_, lines) => f64::from(*lines),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / NOTCH,
            })),
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = state.is_pressed().then_some(*button);
                None
            }
            WindowEvent::CursorMoved { position, .. } => {
                let now = Vector2::new(position.x, position.y);
                let drag = now - self.cursor.replace(now)?;
                match self.held? {
                    MouseButton::Left => Some(Action::Rotate(drag)),
                    MouseButton::Right | MouseButton::Middle => Some(Action::Pan(drag)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn key(event: &KeyEvent) -> Option<Action> {
    match event.logical_key.as_ref() {
        _ if event.state == ElementState::Released => None,
        Key::Character(".") => Some(Action::Step),
        _ if event.repeat => None,
        Key::Named(NamedKey::Space) => Some(Action::Pause),
        Key::Named(NamedKey::Escape) => Some(Action::Quit),
        Key::Character("r" | "R") => Some(Action::Restart),
        _ => None,
    }
}
