//! The keys. The help overlay is made from the same table, and a test holds the README to it.

use glam::{UVec2, Vec2};
use winit::keyboard::Key;

use self::Command::*;
use crate::ecs::Action::{
    *, {self},
};

/// What a key does: something to the scene, or something that only a window can.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Act(Action),
    StepFile(isize),
    Pick(UVec2),
    PrintCamera,
    Screenshot,
    ToggleStatistics,
    Quit,
}

pub struct Binding {
    pub keys: &'static str,
    pub meaning: &'static str,
    /// Each key, as its letter in lower case or by winit's name for it, and its command.
    commands: &'static [(&'static str, Command)],
}

const fn bind(
    keys: &'static str,
    meaning: &'static str,
    commands: &'static [(&'static str, Command)],
) -> Binding {
    Binding { keys, meaning, commands }
}

const fn scene(digit: &'static str) -> (&'static str, Command) {
    (digit, Act(ShowScene((digit.as_bytes()[0] - b'0' + 9) as usize % 10)))
}

const fn orbit(key: &'static str, right: f32, up: f32) -> (&'static str, Command) {
    (key, Act(Orbit(Vec2::new(5.0 * right, 5.0 * up))))
}

pub const ZOOM_STEP: f32 = 1.125;

pub const BINDINGS: &[Binding] = &[
    bind(
        "1 to 9, 0",
        "Show one of the first ten scenes",
        &[
            scene("1"),
            scene("2"),
            scene("3"),
            scene("4"),
            scene("5"),
            scene("6"),
            scene("7"),
            scene("8"),
            scene("9"),
            scene("0"),
        ],
    ),
    bind(
        "Tab, Backspace",
        "Show the next or the previous scene",
        &[("Tab", Act(StepScene(1))), ("Backspace", Act(StepScene(-1)))],
    ),
    bind(
        "Page Down, Page Up",
        "Open the next or the previous file",
        &[("PageDown", StepFile(1)), ("PageUp", StepFile(-1))],
    ),
    bind("Click", "Look inside the pixel under the cursor", &[]),
    bind(
        "Arrows, left drag",
        "Rotate",
        &[
            orbit("ArrowLeft", 1.0, 0.0),
            orbit("ArrowRight", -1.0, 0.0),
            orbit("ArrowUp", 0.0, -1.0),
            orbit("ArrowDown", 0.0, 1.0),
        ],
    ),
    bind("Right or middle drag", "Pan", &[]),
    bind(
        "+, -, wheel",
        "Zoom",
        &[("+", Act(Zoom(ZOOM_STEP))), ("=", Act(Zoom(ZOOM_STEP))), ("-", Act(Zoom(1.0 / ZOOM_STEP)))],
    ),
    bind("R", "Reset the scene", &[("r", Act(Reset))]),
    bind("M", "Shading: unlit, wireframe, flat, Gouraud, Phong, PBR", &[("m", Act(CycleShading))]),
    bind("C", "Back-face culling", &[("c", Act(CycleCulling))]),
    bind("D", "Depth buffer, painter's algorithm or file order", &[("d", Act(CycleHiddenSurfaces))]),
    bind("S", "Shadows", &[("s", Act(ToggleShadows))]),
    bind("A", "Anti-aliasing", &[("a", Act(CycleAntialias))]),
    bind("O", "Perspective or orthographic", &[("o", Act(ToggleProjection))]),
    bind("V", "Debug views: depth, normals, overdraw", &[("v", Act(CycleDebugView))]),
    bind("I", "Each stage's time, and what was culled", &[("i", ToggleStatistics)]),
    bind("K", "Print the camera, to paste into a scene", &[("k", PrintCamera)]),
    bind("N", "New random numbers", &[("n", Act(Reseed))]),
    bind("J", "Play a model's next animation", &[("j", Act(NextClip))]),
    bind("Space", "Pause", &[("Space", Act(TogglePause))]),
    bind("P", "Save a screenshot", &[("p", Screenshot)]),
    bind("H", "Help, with the list of scenes", &[("h", Act(ToggleHelp))]),
    bind("Esc", "Quit", &[("Escape", Quit)]),
];

pub fn command_for(key: &Key) -> Option<Command> {
    let name = match key {
        Key::Character(letter) => letter.to_lowercase(),
        Key::Named(named) => format!("{named:?}"),
        _ => return None,
    };
    BINDINGS
        .iter()
        .flat_map(|binding| binding.commands)
        .find(|(key, _)| *key == name)
        .map(|&(_, command)| command)
}

#[cfg(test)]
mod tests {
    use winit::keyboard::NamedKey;

    use super::*;

    #[test]
    fn digits_pick_scenes_with_zero_as_the_tenth() {
        assert_eq!(command_for(&Key::Character("1".into())), Some(Act(ShowScene(0))));
        assert_eq!(command_for(&Key::Character("0".into())), Some(Act(ShowScene(9))));
        assert_eq!(command_for(&Key::Character("H".into())), Some(Act(ToggleHelp)));
        assert_eq!(command_for(&Key::Named(NamedKey::Escape)), Some(Quit));
    }

    #[test]
    fn the_readme_lists_every_binding() {
        for Binding { keys, meaning, .. } in BINDINGS {
            let row = format!("| {keys} | {meaning} |");
            assert!(include_str!("../../README.md").contains(&row), "the README lacks: {row}");
        }
    }
}
