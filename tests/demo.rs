//! The demo scenes: the same bytes everywhere, and no allocation once they run.

use rastrum::{Engine, Playlist, SceneOptions};

use crate::support::*;

fn playlist(scene: Option<&str>) -> Playlist {
    let options = SceneOptions { scene: scene.map(String::from), ..SceneOptions::default() };
    Playlist::open(&repository("config.ron"), options).unwrap()
}

fn engine(scene: &str) -> Engine {
    Engine::new(272, 153).with_playlist(playlist(Some(scene))).unwrap()
}

#[test]
fn every_scene_matches_its_golden_picture() {
    for name in playlist(None).names() {
        assert_golden(name, 2.5, || engine(name));
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    // The counter sees only its own thread.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        for name in playlist(None).names() {
            let mut engine = engine(name);
            let mut frames = || [1.0, 1.5, 2.0].into_iter().for_each(|seconds| _ = engine.render(seconds));
            frames();
            frames();
            assert_eq!(allocation_counter::measure(frames).count_total, 0, "in {name}");
        }
    });
}

#[test]
fn switching_scenes_keeps_no_memory() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let text =
            "(scenes: [(entities: [(mesh: Cube, copies: Ring(count: 9))]), (entities: [(mesh: Cone)])])";
        let mut engine = open_bytes("two.ron".as_ref(), text.as_bytes(), 16, 16).unwrap();
        let mut switch = || (0..1000).for_each(|_| _ = engine.act(rastrum::Action::StepScene(1)).render(0.0));
        switch();
        let kept = allocation_counter::measure(switch).bytes_current;
        assert!(kept < 1000, "{kept} bytes were kept");
    });
}
