//! Models on their own: framing whatever their shape, and surviving whatever their damage.

use proptest::prelude::*;

use crate::{gltf, ply_stl, support::*, threemf};

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let read = |path| std::fs::read(repository(path)).unwrap();
    vec![
        ("a.obj", b"o a\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0.9 0.2 0\nvt 0 0\nvn 0 0 1\ns 1\nf 1/1/1 2/1/1 3/1/1 4/1/1\nl 1 2\np -1\n".to_vec()),
        ("a.stl", ply_stl::TEXT_STL.into()),
        ("a.stl", ply_stl::binary_stl("solid", 1)),
        ("a.ply", ply_stl::TEXT_PLY.into()),
        ("a.ply", ply_stl::binary_ply("\n")),
        ("a.gltf", gltf::document().to_string().into()),
        ("a.glb", gltf::glb()),
        ("a.glb", read("tests/data/figure-draco.glb")),
("a.glb", read("tests/data/figure-meshopt-khr.glb")),
("a.fbx", read("tests/data/arm.fbx")),
("a.3mf", threemf::plain()),
        ("a.tri", read("assets/pinwheel.tri")),
        ("a.topo", read("assets/island.topo")),
        ("a.asc", b"ncols 3\nnrows 2\nxllcorner 1\nyllcorner 2\ncellsize 10\nnodata_value -1\n1 2 3\n4 5 -1\n".to_vec()),
        ("a.ron", b"(models: {\"a\": [(mesh: Disk(radius: 1))]}, scenes: [(entities: [(model: \"a\", copies: Ring(count: 3, radius: 2))])])".to_vec()),
    ]
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_damaged_file_draws_or_is_refused_by_name(
        (name, mut bytes) in prop::sample::select(samples()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"0019-.e \n\0\xff".to_vec()), 0..4), 1..4),
    ) {
        for (place, byte, kind) in edits {
            let at = place.index(bytes.len() + 1);
            match kind {
                0 => bytes.truncate(at),
                1 => bytes.insert(at, byte),
                _ => bytes.iter_mut().skip(at).take(1).for_each(|old| *old = byte),
            }
        }
        match open_bytes(name.as_ref(), &bytes, 24, 24) {
            Ok(mut engine) => _ = engine.render(0.0),
            Err(error) => prop_assert!(error.to_string().starts_with(name), "{}", error),
        }
    }
}

#[test]
fn a_mislabelled_or_unknown_file_says_what_to_do() {
    assert_mentions(&refusal("a.obj", gltf::glb()), &["a.obj", "GLB", "rename"]);
    assert_mentions(&refusal("a.stl", ply_stl::TEXT_PLY), &["PLY"]);
    assert_mentions(&refusal("a.glb", "version https://git-lfs.github.com/spec/v1\n"), &["git lfs pull"]);
    assert_mentions(&refusal("a.step", "ISO-10303"), &["`.step`", "convert", ".glb"]);
}

fn covered(obj: &str) -> usize {
    let picture = draw_file("a.obj", obj, 64);
    assert!(
        (0..64).all(|k| [
            picture.pixel(k, 0),
            picture.pixel(0, k),
            picture.pixel(k, 63),
            picture.pixel(63, k)
        ] == [picture.pixel(0, 0); 4]),
        "{obj}"
    );
    count(&picture, |pixel| pixel != picture.pixel(0, 0))
}

#[test]
fn a_flat_model_is_never_seen_edge_on_from_either_side() {
    // The last is upright, along the usual line of sight.
    for [across, up] in [
        [[1., 0., 0.], [0., 1., 0.]],
        [[1., 0., 0.], [0., 0., 1.]],
        [[0., 0., 1.], [0., 1., 0.]],
        [[0.5, 0., 0.866], [0., 1., 0.]],
    ] {
        let corner = |u: f64, v: f64| {
            format!("v {}\n", [0, 1, 2].map(|k| (u * across[k] + v * up[k]).to_string()).join(" "))
        };
        let corners = [corner(0., 0.), corner(1., 0.), corner(1., 1.), corner(0., 1.)].concat();
        assert!(
            ["f 1 2 3 4", "f 4 3 2 1"].iter().all(|face| covered(&format!("{corners}{face}\n")) > 1200),
            "{corners}"
        );
    }
}

#[test]
fn tiny_and_huge_models_look_like_ordinary_ones() {
    let tetrahedron = |size: f64| {
        format!(
            "v 0 0 0\nv {size:e} 0 0\nv 0 {size:e} 0\nv 0 0 {size:e}\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
        )
    };
    for size in [1e-30, 1e-12, 1e12, 1e30] {
        assert!(
            differing(
                &draw_file("a.obj", tetrahedron(size), 64),
                &draw_file("a.obj", tetrahedron(1.0), 64),
                2
            ) < 8,
            "at {size:e}"
        );
    }
    assert!(covered("v 5 5 5\n") > 0 && covered("v 0 0 0\nv 0 0 1\nl 1 2\n") > 20);
}

#[test]
fn a_picture_past_the_limit_is_a_warning_without_being_decoded() {
    let folder = Folder::new();
    let mut header = *b"\0\0\x02\0\0\0\0\0\0\0\0\0\xff\xff\xff\xff\x18\0";
    header[17] = 0x20;
    folder.write("huge.tga", header);
    folder.write("a.mtl", "newmtl a\nmap_Kd huge.tga\n");
    folder.write("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 9 0 0\nv 4 9 0\nf 1 2 3\n");
    assert_mentions(&folder.flat_on("a.obj").1, &["huge.tga", "65535 x 65535", "16384"]);
}
