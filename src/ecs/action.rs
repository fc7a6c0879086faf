//! What a viewer can ask for, apart from the keys and buttons that ask.

use bevy_ecs::prelude::*;
use glam::Vec2;

/// One request, for the `input` system to carry out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Shows the scene with this index, if there is one.
    ShowScene(usize),
    /// Moves this many scenes forwards or back, wrapping round.
    StepScene(isize),
    /// Swings the camera by degrees to the right and upwards.
    Orbit(Vec2),
    /// Drags the view by pixels to the right and downwards.
    Pan(Vec2),
    /// Magnifies by this factor.
    Zoom(f32),
    /// The same, while what is at this pixel stays there.
    ZoomAt(f32, Vec2),
    /// Starts the scene again as its file has it.
    Reset,
    /// Steps through unlit, wireframe, flat, Gouraud, Phong, PBR, and each material's own shading.
    CycleShading,
    /// Steps through drawing all back faces, none, and those that the materials ask for.
    CycleCulling,
    /// Steps through showing depth, normals, overdraw and the picture.
    CycleDebugView,
    /// Turns shadows off or on.
    ToggleShadows,
    /// Steps through the kinds of anti-aliasing.
    CycleAntialias,
    /// Steps through the depth buffer, the painter's algorithm and file order.
    CycleHiddenSurfaces,
    /// Starts the scene again with other random numbers.
    Reseed,
    /// Switches between perspective and orthographic.
    ToggleProjection,
    /// Has each model play its next clip, and after its last none.
    NextClip,
    /// Stops or restarts the clock.
    TogglePause,
    /// Shows or hides the list of keys and scenes.
    ToggleHelp,
}

/// The actions for the next frame, in order.
#[derive(Debug, Default, Resource)]
pub struct Actions(pub Vec<Action>);
