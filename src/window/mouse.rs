//! Turns clicks, drags and the wheel into commands.

use glam::{UVec2, Vec2};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};

use super::bindings::{Command, ZOOM_STEP};
use crate::ecs::Action;

/// A press that strays fewer pixels than this is a click.
const CLICK_TRAVEL: f32 = 4.0;

#[derive(Default)]
pub struct Mouse {
    position: Option<Vec2>,
    held: Option<MouseButton>,
    travel: f32,
}

impl Mouse {
    pub fn command_for(&mut self, event: &WindowEvent, size: UVec2) -> Option<Command> {
        match *event {
            WindowEvent::MouseInput { state, button, .. } => {
                let released = std::mem::replace(&mut self.held, state.is_pressed().then_some(button));
                let is_click =
                    std::mem::take(&mut self.travel) < CLICK_TRAVEL && released == Some(MouseButton::Left);
                is_click.then_some(Command::Pick(self.position?.as_uvec2()))
            }
            WindowEvent::CursorMoved { position, .. } => {
                let position = Vec2::new(position.x as f32, position.y as f32);
                let moved = position - self.position.replace(position)?;
                self.travel += moved.length();
                Some(Command::Act(match self.held? {
                    // A drag over the window's height is half a turn.
                    MouseButton::Left => Action::Orbit(Vec2::new(-moved.x, moved.y) * 180.0 / size.y as f32),
                    _ => Action::Pan(moved),
                }))
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
                };
                let cursor = self.position.unwrap_or(size.as_vec2() / 2.0);
                Some(Command::Act(Action::ZoomAt(ZOOM_STEP.powf(notches), cursor)))
            }
            _ => None,
        }
    }
}
