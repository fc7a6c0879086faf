//! Step 6: writes the overlay on the picture, and shows it.

use bevy_ecs::prelude::*;

use super::overlay::{Corner, GREY, GlyphCache, Panel, RED};
use crate::ecs::{FrameBuffer, Overlay, Presenter, SceneSettings};

pub fn draw_overlay(
    overlay: Res<Overlay>,
    settings: Res<SceneSettings>,
    mut frame_buffer: ResMut<FrameBuffer>,
    mut glyphs: Local<GlyphCache>,
) {
    if overlay.scale == 0 {
        return;
    }
    let picture = &mut frame_buffer.0;
    let panel = |corner| Panel { corner, color: GREY, scale: overlay.scale, swatches: &[] };
    if let Some(view) = settings.0.debug_view {
        let key = view.key(settings.0.color_space);
        let swatches = &key.map(|(color, _)| color);
        Panel { swatches, ..panel(Corner::TopRight) }.write(
            picture,
            key.iter().map(|&(_, text)| text),
            &mut glyphs,
        );
    }
    if let Some(inset) = overlay.inset.as_ref().filter(|inset| inset.size().cmple(picture.size()).all()) {
        picture.paste(picture.size() - inset.size(), inset.size(), |at| inset.pixel(at.x, at.y));
    }
    let color = if overlay.is_error { RED } else { GREY };
    Panel { color, ..panel(Corner::BottomLeft) }.write(picture, overlay.notice.lines(), &mut glyphs);
    let help = overlay.help.lines().filter(|_| overlay.show_help);
    panel(Corner::TopLeft).write(picture, overlay.status.lines().chain(help), &mut glyphs);
}

/// A headless world has no presenter: its caller reads the frame buffer.
pub fn show_picture(frame_buffer: Res<FrameBuffer>, presenter: Option<NonSendMut<Presenter>>) {
    if let Some(mut presenter) = presenter {
        presenter.outcome = presenter.screen.show(&frame_buffer.0);
    }
}
