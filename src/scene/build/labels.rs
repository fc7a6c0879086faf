//! The size of a label, and the numbers in it that change.

use std::{array, sync::Arc};

use crate::{
    ecs::{Anchor, Digit, Mesh, Projection, Reading, Transform},
    geometry::{Align, FIGURE_SPACE, Lettering},
    scene::prepared::{Extras, Node, Scene},
};

/// The height of a line of text at a node, where none is given: 20 in units that are about pixels, and
/// otherwise a thirtieth of what the camera sees at its target.
pub fn usual_text_size(scene: &Scene, node: usize) -> f32 {
    let camera = &scene.camera;
    let is_on_picture =
        |node: &Node| matches!(node.anchor, Some(Anchor::Screen(..) | Anchor::Pin(..) | Anchor::Stretch));
    // Text that is scaled far down has been given its size that way.
    let scale: f32 = scene.lineage(node).map(|node| node.transform.scale.y.abs()).product();
    let is_flat = matches!(camera.projection, Projection::Pixels { .. } | Projection::Canvas { .. });
    match camera.framing {
        _ if is_flat || scale < 0.25 || scene.lineage(node).any(is_on_picture) => 20.0,
        Some(framing) if !framing.keep_height => 0.3,
        _ => camera.pixel(glam::UVec2::splat(30)),
    }
}

/// The text with blanks for `{estimate}`, `{inside}` and `{all}`, and for each blank in turn the number and
/// the place of the digit that goes there.
pub fn without_readings(text: &str) -> (String, Vec<(Reading, u32)>) {
    let width = Digit::DECIMALS + 2;
    let fields = [("{estimate}", Reading::Estimate), ("{inside}", Reading::Inside), ("{all}", Reading::All)];
    let mut plain = String::new();
    let mut digits = Vec::new();
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        let Some(&(name, reading)) = fields.iter().find(|field| rest.starts_with(field.0)) else {
            plain.push(if letter == FIGURE_SPACE { ' ' } else { letter });
            rest = &rest[letter.len_utf8()..];
            continue;
        };
        let has_point = name == "{estimate}";
        for place in (0..width - u32::from(has_point)).rev() {
            digits.push((reading, place));
            plain.push(FIGURE_SPACE);
            plain.extend((has_point && place == Digit::DECIMALS).then_some('.'));
        }
        rest = &rest[name.len()..];
    }
    (plain, digits)
}

/// Gives a label a child for each digit of the numbers that it shows.
pub fn add_digits(scene: &mut Scene, text: &str, lettering: Lettering, label: usize) {
    let (plain, digits) = without_readings(text);
    let Some((_, material)) = scene.nodes[label].mesh.clone().filter(|_| !digits.is_empty()) else { return };
    let glyph = |digit: usize| {
        Lettering { align: Align::Center, ..lettering }.geometry(&"0123456789 "[digit..=digit])
    };
    let glyphs = Arc::new(array::from_fn(|digit| Mesh(Arc::new(glyph(digit)))));
    let blanks = lettering.places(&plain).filter(|&(letter, _)| letter == FIGURE_SPACE);
    for ((_, at), (reading, place)) in blanks.zip(digits) {
        let extras =
            Extras { digit: Some(Digit { reading, place, glyphs: glyphs.clone() }), ..Extras::default() };
        scene.add(Node {
            parent: Some(label),
            transform: Transform::at(at.x, at.y, 0.0),
            mesh: Some((glyphs[0].clone(), material.clone())),
            extras: Some(Box::new(extras)),
            ..Node::default()
        });
    }
}
