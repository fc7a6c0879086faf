//! The two ways of putting finished pixels in a window. Neither draws anything itself.

use std::{num::NonZeroU32, sync::Arc};

use glam::UVec2;
use pixels::{Pixels, PixelsBuilder, SurfaceTexture, wgpu};
use winit::{dpi::PhysicalSize, event_loop::ActiveEventLoop, window::Window};

use crate::{Error, ErrorKind, Picture, Result, ecs::Screen};

/// How a window is given its pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum SurfaceKind {
    /// The `pixels` crate, which needs a Vulkan, Metal or DirectX 12 driver.
    Pixels,
    /// Shared memory through `softbuffer`, which needs no driver.
    Software,
}

/// Without a `kind`, this is `pixels` wherever that has a GPU to present with. A software driver
/// would cost more than drawing the picture does.
pub fn open(
    kind: Option<SurfaceKind>,
    window: &Arc<Window>,
    event_loop: &ActiveEventLoop,
) -> Result<Box<dyn Screen>> {
    match kind {
        Some(SurfaceKind::Pixels) => return Ok(Box::new(PixelsScreen::new(window, event_loop)?)),
        None => {
            if let Some(screen) = PixelsScreen::new(window, event_loop).ok().filter(PixelsScreen::has_gpu) {
                return Ok(Box::new(screen));
            }
        }
        Some(SurfaceKind::Software) => {}
    }
    let context = softbuffer::Context::new(window.clone()).map_err(failed)?;
    Ok(Box::new(SoftwareScreen(softbuffer::Surface::new(&context, window.clone()).map_err(failed)?)))
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("cannot show the picture in the window: {cause}")).with_kind(ErrorKind::Window)
}

struct SoftwareScreen(softbuffer::Surface<Arc<Window>, Arc<Window>>);

impl Screen for SoftwareScreen {
    fn show(&mut self, picture: &Picture) -> Result<()> {
        let [Some(width), Some(height)] = picture.size().to_array().map(NonZeroU32::new) else {
            return Ok(());
        };
        self.0.resize(width, height).map_err(failed)?;
        let mut buffer = self.0.buffer_mut().map_err(failed)?;
        for (word, &pixel) in buffer.iter_mut().zip(picture.pixels()) {
            let rgba = u32::from_le_bytes(pixel);
            *word = (rgba & 0xff) << 16 | rgba & 0xff00 | rgba >> 16 & 0xff;
        }
        buffer.present().map_err(failed)
    }
}

struct PixelsScreen {
    pixels: Pixels<'static>,
    size: UVec2,
    /// On X11, pixels 0.17.2 loops for ever if its window is resized during a frame
    /// (parasyte/pixels#462). So there it gets an inner window, which only we resize.
    inner: Option<Arc<Window>>,
}

impl PixelsScreen {
    fn new(window: &Arc<Window>, event_loop: &ActiveEventLoop) -> Result<Self> {
        let size = UVec2::new(window.inner_size().width, window.inner_size().height).max(UVec2::ONE);
        let inner = inner_window(window, event_loop).transpose().map_err(failed)?.map(Arc::new);
        let texture = SurfaceTexture::new(size.x, size.y, inner.as_ref().unwrap_or(window).clone());
        let pixels =
            PixelsBuilder::new(size.x, size.y, texture).blend_state(wgpu::BlendState::REPLACE).build();
        let advice = |cause| {
            Error::new(format_args!("the pixels surface cannot start ({cause}); use --surface software"))
                .with_kind(ErrorKind::Window)
        };
        Ok(Self { pixels: pixels.map_err(advice)?, size: UVec2::ZERO, inner })
    }

    fn has_gpu(&self) -> bool {
        self.pixels.adapter().get_info().device_type != wgpu::DeviceType::Cpu
    }
}

impl Screen for PixelsScreen {
    fn show(&mut self, picture: &Picture) -> Result<()> {
        let size = picture.size();
        if std::mem::replace(&mut self.size, size) != size {
            if let Some(inner) = &self.inner {
                _ = inner.request_inner_size(PhysicalSize::new(size.x, size.y));
                // Asking for the size waits until the server has changed it.
                inner.inner_size();
            }
            self.pixels.resize_surface(size.x, size.y).map_err(failed)?;
            self.pixels.resize_buffer(size.x, size.y).map_err(failed)?;
        }
        self.pixels.frame_mut().copy_from_slice(picture.pixels().as_flattened());
        self.pixels.render().map_err(failed)
    }
}

#[cfg(all(unix, not(any(target_vendor = "apple", target_os = "android"))))]
fn x11_id(window: &Window) -> Option<u32> {
    use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
    match window.window_handle().ok()?.as_raw() {
        RawWindowHandle::Xlib(handle) => Some(handle.window as u32),
        RawWindowHandle::Xcb(handle) => Some(handle.window.get()),
        _ => None,
    }
}

fn inner_window(
    _outer: &Window,
    _event_loop: &ActiveEventLoop,
) -> Option<Result<Window, winit::error::OsError>> {
    #[cfg(all(unix, not(any(target_vendor = "apple", target_os = "android"))))]
    if let Some(id) = x11_id(_outer) {
        use winit::platform::x11::WindowAttributesExtX11;
        let attributes = Window::default_attributes().with_title("").with_inner_size(_outer.inner_size());
        return Some(_event_loop.create_window(attributes.with_embed_parent_window(id)));
    }
    None
}
