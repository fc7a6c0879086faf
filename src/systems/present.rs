//! Step 6: writes the overlay on the picture, and shows it.

use bevy_ecs::prelude::*;

use super::overlay::{Corner, write_panel};
use crate::ecs::{FrameBuffer, Overlay, Presenter};

pub fn draw_overlay(overlay: Res<Overlay>, mut frame_buffer: ResMut<FrameBuffer>) {
    let picture = &mut frame_buffer.0;
    if overlay.scale > 0 {
        let help = overlay.help.lines().filter(|_| overlay.show_help);
        write_panel(picture, overlay.status.lines().chain(help), Corner::TopLeft, overlay.scale);
        write_panel(picture, overlay.notice.lines(), Corner::BottomLeft, overlay.scale);
    }
}

/// A headless world has no presenter: its caller reads the frame buffer.
pub fn show_picture(frame_buffer: Res<FrameBuffer>, presenter: Option<NonSendMut<Presenter>>) {
    if let Some(mut presenter) = presenter {
        presenter.outcome = presenter.screen.show(&frame_buffer.0);
    }
}
