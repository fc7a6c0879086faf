//! Turns drags and the wheel into actions.

use glam::{UVec2, Vec2};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};

use crate::ecs::Action;

#[derive(Default)]
pub struct Mouse {
    position: Option<Vec2>,
    held: Option<MouseButton>,
}

impl Mouse {
    pub fn action_for(&mut self, event: &WindowEvent, size: UVec2) -> Option<Action> {
        match *event {
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = state.is_pressed().then_some(button);
                None
            }
            WindowEvent::CursorMoved { position, .. } => {
                let position = Vec2::new(position.x as f32, position.y as f32);
                let moved = position - self.position.replace(position)?;
                match self.held? {
                    // A drag over the window's height is half a turn.
                    MouseButton::Left => {
                        Some(Action::Orbit(Vec2::new(-moved.x, moved.y) * 180.0 / size.y as f32))
                    }
                    _ => Some(Action::Pan(moved)),
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
                };
                Some(Action::Zoom(1.125_f32.powf(notches)))
            }
            _ => None,
        }
    }
}
