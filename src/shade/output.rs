//! The last stage: a batch's finished colours, and their way back to the pixels that they came from.

use glam::Vec3;

use super::{BATCH, Shading, Surface, Tone, fragments::Fragments};
use crate::{
    simd::*,
    texture::{ColorSpace, Colors},
};

#[derive(Default)]
pub struct Output {
    /// Premultiplied red, green and blue, and alpha. Each is one packet longer than a batch, so that
    /// a whole vector can be read at any place.
    channels: [[FloatLanes; BATCH_PACKETS + 1]; 4],
    pub(super) packets: usize,
}

impl Output {
    /// Adds up what the stages have left in the fragments. A `plain` surface has left no base colour.
    #[simd]
    #[inline(never)]
    pub(super) fn combine<S: Simd>(
        &mut self,
        simd: S,
        surface: &Surface,
        tone: Tone,
        plain: bool,
        fragments: &[Fragments<S>],
    ) {
        let (pbr, effects) = (surface.shading == Shading::Pbr, surface.material.effects.is_some());
        let (lit, highlights) = (surface.is_lit(), surface.is_lit() && surface.has_highlights());
        let color = Colors::splat(simd, surface.color());
        let specular = if pbr { Vec3::ONE } else { surface.material.specular };
        for (packet, fragments) in fragments.iter().enumerate() {
            let Colors { mut rgb, alpha } = if plain { color } else { fragments.base };
            if lit {
                rgb = rgb * fragments.diffuse;
            }
            if pbr || effects {
                rgb = rgb * fragments.kept;
            }
            if highlights {
                rgb += fragments.specular * specular;
            }
            if effects {
                rgb += fragments.added;
            }
            self.store(packet, surface.blended, Colors { rgb: tone.apply(rgb), alpha });
        }
    }

    /// Alpha counts only if the surface is `blended`.
    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, packet: usize, blended: bool, Colors { rgb, alpha }: Colors<S>) {
        let (rgb, alpha) = if blended { (rgb * alpha, alpha) } else { (rgb, floats(alpha.simd, 1.0)) };
        for (channel, &values) in self.channels.iter_mut().zip(&[rgb.x, rgb.y, rgb.z, alpha]) {
            channel[packet].store(values);
        }
    }

    /// The premultiplied colours from `start` on, each back in the lane that it was pushed from.
    #[inline(always)]
    pub fn colors<S: Simd>(&self, simd: S, start: usize, lanes: u16) -> Colors<S> {
        if lanes == u16::MAX && start.is_multiple_of(LANES) {
            let ([red, green, blue, alpha], packet) = (&self.channels, start % BATCH / LANES);
            let rgb = Vectors::new(red[packet].load(simd), green[packet].load(simd), blue[packet].load(simd));
            return Colors { rgb, alpha: alpha[packet].load(simd) };
        }
        let rgb = Vectors::new(
            self.channel(simd, 0, start, lanes),
            self.channel(simd, 1, start, lanes),
            self.channel(simd, 2, start, lanes),
        );
        Colors { rgb, alpha: self.channel(simd, 3, start, lanes) }
    }

    /// Turns the colours, which must be opaque, into their four bytes.
    #[inline(always)]
    pub fn encode<S: Simd>(&mut self, simd: S, space: ColorSpace) {
        let [red, green, blue, _] = &mut self.channels;
        for ((red, green), blue) in red[..self.packets].iter_mut().zip(green).zip(blue) {
            let color = Vectors::new(red.load(simd), green.load(simd), blue.load(simd));
            red.store::<S>(space.encode(color, ints(simd, 255)).bitcast());
        }
    }

    /// [`Output::colors`] after [`Output::encode`].
    #[inline(always)]
    pub fn bytes<S: Simd>(&self, simd: S, start: usize, lanes: u16) -> Ints<S> {
        self.channel(simd, 0, start, lanes).bitcast()
    }

    #[inline(always)]
    fn channel<S: Simd>(&self, simd: S, channel: usize, start: usize, lanes: u16) -> Floats<S> {
        let packed = &bytemuck::cast_slice(&self.channels[channel])[start % BATCH..];
        unpack(simd, packed.first_chunk().expect("there is a spare packet"), lanes)
    }
}
