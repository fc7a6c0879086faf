//! One tile of the G-buffer: a depth, a normal and a draw's id for each pixel.

use glam::Vec3;

use super::{blocks::write_blocks, span::Span};
use crate::{
    raster::{BLOCKS, Cell, TILE},
    render::gbuffer::GBuffer,
    simd::*,
    texture::Colors,
};

/// A [`GBuffer`], lent out tile by tile.
pub struct GBufferTarget<'a> {
    depths: Canvas<'a, f32>,
    ids: Canvas<'a, u32>,
    normals: Option<Canvas<'a, Vec3>>,
}

impl<'a> GBufferTarget<'a> {
    pub fn new(GBuffer { size, depths, ids, normals, has_normals }: &'a mut GBuffer) -> Self {
        let stride = size.x as usize;
        Self {
            depths: Canvas::new(depths, *size, stride, TILE),
            ids: Canvas::new(ids, *size, stride, TILE),
            normals: has_normals.then(|| Canvas::new(normals, *size, stride, TILE)),
        }
    }
}

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct GeometryBlock {
    normal: [FloatLanes; 3],
    depth: FloatLanes,
    id: IntLanes,
}

/// It is all zero between tiles.
pub struct GBufferTile(Box<[GeometryBlock; BLOCKS]>);

impl Default for GBufferTile {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl GBufferTile {
    /// Takes a span's normals as `rgb` and its depths as `alpha`, which are 0 at the block's other pixels.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, span: Span, Colors { rgb, alpha }: Colors<S>, draw: usize) {
        let simd = alpha.simd;
        let block = &mut self.0[span.block.index()];
        (Vec3x16::load(simd, &block.normal) + rgb).store(&mut block.normal);
        block.depth.store(block.depth.load(simd) + alpha);
        let own = Mask::from_bitmask(simd, span.pixels.into());
        block.id.store(own.select(ints(simd, draw as i32 + 1), block.id.load(simd)));
    }

    /// Writes the tile with this number, and clears it.
    #[simd]
    #[inline(never)]
    pub fn resolve<S: Simd>(&mut self, simd: S, target: &GBufferTarget, tile: usize) {
        write_blocks(
            simd,
            &mut target.depths.region(tile),
            true,
            #[inline(always)]
            |row, strip| {
                for (values, block) in strip.iter_mut().zip(self.row(row)) {
                    *values = [block.depth.load(simd)];
                }
            },
        );
        write_blocks(
            simd,
            &mut target.ids.region(tile),
            true,
            #[inline(always)]
            |row, strip| {
                for (values, block) in strip.iter_mut().zip(self.row(row)) {
                    *values = [block.id.load(simd).bitcast()];
                }
            },
        );
        if let Some(normals) = &target.normals {
            let mut region = normals.region(tile);
            for y in 0..region.size().y {
                let first_lane = 4 * (y % 4) as usize;
                for (pixels, GeometryBlock { normal, .. }) in region.row(y).chunks_mut(4).zip(self.row(y / 4))
                {
                    for (pixel, lane) in pixels.iter_mut().zip(first_lane..) {
                        *pixel = Vec3::from(normal.each_ref().map(|axis| axis.0[lane]));
                    }
                }
            }
        }
        self.0.fill(bytemuck::Zeroable::zeroed());
    }

    #[inline(always)]
    fn row(&self, row: u32) -> &[GeometryBlock] {
        &self.0[Cell { column: 0, row }.index()..]
    }
}
