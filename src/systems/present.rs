//! Step 6: writes the overlay on the picture, and shows it.

use bevy_ecs::prelude::*;

use super::overlay::{Corner, write_panel};
use crate::ecs::{FrameBuffer, Overlay, Presenter};

/// Adds the [`Overlay`] to the [`FrameBuffer`] and gives that to the window's surface. A headless
/// world has no surface: its caller reads the frame buffer.
pub fn present(
    overlay: Res<Overlay>,
    mut frame_buffer: ResMut<FrameBuffer>,
    presenter: Option<NonSendMut<Presenter>>,
) {
    let picture = &mut frame_buffer.0;
    if overlay.scale > 0 {
        let help = overlay.help.lines().filter(|_| overlay.show_help);
        write_panel(picture, overlay.status.lines().chain(help), Corner::TopLeft, overlay.scale);
        write_panel(picture, overlay.notice.lines(), Corner::BottomLeft, overlay.scale);
    }
    if let Some(mut presenter) = presenter {
        presenter.outcome = presenter.screen.show(picture);
    }
}
