//! Step 1: carries out the viewer's actions.

use bevy_ecs::prelude::*;

use crate::{
    ecs::*,
    render::{Antialias, HiddenSurfaces::*},
    scene::Playlist,
    shade::{DebugView, Shading},
};

const SHADINGS: [Option<Shading>; 7] = [
    None,
    Some(Shading::Unlit),
    Some(Shading::Wireframe),
    Some(Shading::Flat),
    Some(Shading::Gouraud),
    Some(Shading::Phong),
    Some(Shading::Pbr),
];

/// Applies the queued [`Actions`] to the camera, the settings, the clock and the choice of scene.
pub fn input(world: &mut World) {
    for turn in 0.. {
        let Some(&action) = world.resource::<Actions>().0.get(turn) else { break };
        apply(world, action);
    }
    world.resource_mut::<Actions>().0.clear();
}

fn apply(world: &mut World, action: Action) {
    let size = world.resource::<Viewport>().0;
    match action {
        Action::ShowScene(index) => switch(world, |_, count| (index < count).then_some(index)),
        Action::StepScene(step) => {
            switch(
                world,
                |current, count| Some((current as isize + step).rem_euclid(count as isize) as usize),
            )
        }
        Action::Reset => switch(world, |current, _| Some(current)),
        Action::Reseed => {
            world.get_resource_mut::<Playlist>().into_iter().for_each(|mut playlist| playlist.reseed());
            apply(world, Action::Reset);
        }
        Action::Orbit(degrees) => world.resource_mut::<Camera>().orbit(degrees),
        Action::Pan(pixels) => world.resource_mut::<Camera>().pan(pixels, size),
        Action::Zoom(factor) => world.resource_mut::<Camera>().zoom(factor),
        Action::ToggleProjection => world.resource_mut::<Camera>().toggle_projection(size),
        Action::CycleShading => cycle(&mut world.resource_mut::<SceneSettings>().0.shading, &SHADINGS),
        Action::CycleCulling => {
            cycle(&mut world.resource_mut::<SceneSettings>().0.cull, &[None, Some(false), Some(true)])
        }
        Action::CycleAntialias => cycle(
            &mut world.resource_mut::<SceneSettings>().0.antialias,
            &[Antialias::Off, Antialias::Msaa4, Antialias::Ssaa4],
        ),
        Action::CycleHiddenSurfaces => cycle(
            &mut world.resource_mut::<SceneSettings>().0.hidden_surfaces,
            &[DepthBuffer, Painter, FileOrder],
        ),
        Action::CycleDebugView => cycle(
            &mut world.resource_mut::<SceneSettings>().0.debug_view,
            &[None, Some(DebugView::Depth), Some(DebugView::Normals), Some(DebugView::Overdraw)],
        ),
        Action::ToggleShadows => world.resource_mut::<SceneSettings>().0.shadows ^= true,
        Action::TogglePause => world.resource_mut::<Clock>().paused ^= true,
        Action::ToggleHelp => world.resource_mut::<Overlay>().show_help ^= true,
    }
}

fn cycle<T: Copy + PartialEq>(value: &mut T, choices: &[T]) {
    let next = choices.iter().position(|choice| choice == value).map_or(0, |current| current + 1);
    *value = choices[next % choices.len()];
}

/// Shows the scene that `pick` chooses from the current index and the number of scenes. If that
/// scene is faulty, the old one stays and the overlay says why.
fn switch(world: &mut World, pick: impl Fn(usize, usize) -> Option<usize>) {
    world.try_resource_scope(|world, mut playlist: Mut<Playlist>| {
        if let Some(index) = pick(playlist.current(), playlist.names().len()) {
            let outcome = playlist.show(index, world);
            world.resource_mut::<Overlay>().notice =
                outcome.err().map(|error| error.to_string()).unwrap_or_default();
        }
    });
}
