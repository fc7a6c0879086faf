//! One tile of the G-buffer: a depth, a draw's id, a normal and a place in a triangle for each pixel.

use glam::Vec3;

use super::{blocks::write_blocks, span::Span};
use crate::{
    raster::{BLOCKS, Cell, TILE},
    render::gbuffer::{GBuffer, Hit},
    shade::ShaderOutput,
    simd::*,
    texture::Colors,
};

/// A [`GBuffer`], lent out tile by tile.
pub struct GBufferTarget<'a> {
    depths: Canvas<'a, f32>,
    ids: Canvas<'a, u32>,
    normals: Option<Canvas<'a, Vec3>>,
    hits: Option<Canvas<'a, Hit>>,
    lookups: Option<Canvas<'a, Vec3>>,
}

impl<'a> GBufferTarget<'a> {
    /// What the shader must write for it.
    pub fn outputs(&self) -> impl Iterator<Item = ShaderOutput> {
        let hits = self.hits.as_ref().map(|_| ShaderOutput::Barycentrics);
        [ShaderOutput::Geometry]
            .into_iter()
            .chain(hits)
            .chain(self.lookups.as_ref().map(|_| ShaderOutput::Lookups))
    }

    pub fn new(gbuffer: &'a mut GBuffer) -> Self {
        let GBuffer { size, depths, ids, normals, has_normals, hits, has_hits, lookups, has_lookups } =
            gbuffer;
        let stride = size.x as usize;
        Self {
            depths: Canvas::new(depths, *size, stride, TILE),
            ids: Canvas::new(ids, *size, stride, TILE),
            normals: has_normals.then(|| Canvas::new(normals, *size, stride, TILE)),
            hits: has_hits.then(|| Canvas::new(hits, *size, stride, TILE)),
            lookups: has_lookups.then(|| Canvas::new(lookups, *size, stride, TILE)),
        }
    }
}

type Plane<T> = Box<[T; BLOCKS]>;

/// It is all zero between tiles. Each part is apart, so that one that is not wanted is never touched.
pub struct GBufferTile {
    depths: Plane<FloatLanes>,
    ids: Plane<FloatLanes>,
    normals: Plane<[FloatLanes; 3]>,
    hits: Plane<[FloatLanes; 4]>,
    lookups: Plane<[FloatLanes; 4]>,
    pub has_normals: bool,
}

impl Default for GBufferTile {
    fn default() -> Self {
        use bytemuck::zeroed_box;
        Self {
            depths: zeroed_box(),
            ids: zeroed_box(),
            normals: zeroed_box(),
            hits: zeroed_box(),
            lookups: zeroed_box(),
            has_normals: false,
        }
    }
}

impl GBufferTile {
    pub fn begin(&mut self, target: &GBufferTarget) {
        self.has_normals = target.normals.is_some();
    }

    /// Takes a span's normals as `rgb` and its depths as `alpha`, which are 0 at the block's other pixels.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, span: Span, Colors { rgb, alpha }: Colors<S>, draw: usize) {
        let simd = alpha.simd;
        let block = span.block.index();
        if self.has_normals {
            (Vec3x16::load(simd, &self.normals[block]) + rgb).store(&mut self.normals[block]);
        }
        self.depths[block].store(self.depths[block].load(simd) + alpha);
        let own = Mask::from_bitmask(simd, span.pixels.into());
        let id: Floats<S> = ints(simd, draw as i32 + 1).bitcast();
        self.ids[block].store(own.select(id, self.ids[block].load(simd)));
    }

    /// The same for barycentrics, or for lookups.
    #[inline(always)]
    pub fn store_other<S: Simd>(
        &mut self,
        output: ShaderOutput,
        span: Span,
        Colors { rgb, alpha }: Colors<S>,
    ) {
        let plane = if output == ShaderOutput::Lookups { &mut self.lookups } else { &mut self.hits };
        for (lanes, &values) in plane[span.block.index()].iter_mut().zip(&[rgb.x, rgb.y, rgb.z, alpha]) {
            lanes.store(lanes.load(alpha.simd) + values);
        }
    }

    /// Writes the tile with this number, and clears it.
    #[simd]
    #[inline(never)]
    pub fn resolve<S: Simd>(&mut self, simd: S, target: &GBufferTarget, tile: usize) {
        write_words(simd, &mut self.depths, &mut target.depths.region(tile));
        write_words(simd, &mut self.ids, &mut target.ids.region(tile));
        if let Some(normals) = &target.normals {
            write_pixels(&mut self.normals, &mut normals.region(tile), Vec3::from);
        }
        if let Some(lookups) = &target.lookups {
            write_pixels(&mut self.lookups, &mut lookups.region(tile), |[u, v, level, _]| {
                Vec3::new(u, v, level)
            });
        }
        if let Some(hits) = &target.hits {
            write_pixels(&mut self.hits, &mut hits.region(tile), |[second, third, high, low]| Hit {
                triangle: (high as u32) << 16 | low as u32,
                barycentrics: Vec3::new(1.0 - second - third, second, third),
            });
        }
    }
}

#[inline(always)]
fn write_words<S: Simd, T: bytemuck::Pod>(simd: S, plane: &mut [FloatLanes; BLOCKS], region: &mut Region<T>) {
    write_blocks(
        simd,
        region,
        true,
        #[inline(always)]
        |row, strip| {
            for (values, block) in strip.iter_mut().zip(&mut plane[Cell { column: 0, row }.index()..]) {
                *values = [std::mem::take(block).load(simd)];
            }
        },
    );
}

#[inline(always)]
fn write_pixels<T, const N: usize>(
    plane: &mut [[FloatLanes; N]; BLOCKS],
    region: &mut Region<T>,
    pixel: impl Fn([f32; N]) -> T,
) {
    for y in 0..region.size().y {
        let first_lane = 4 * (y % 4) as usize;
        for (pixels, block) in
            region.row(y).chunks_mut(4).zip(&plane[Cell { column: 0, row: y / 4 }.index()..])
        {
            for (stored, lane) in pixels.iter_mut().zip(first_lane..) {
                *stored = pixel(std::array::from_fn(|channel| block[channel].0[lane]));
            }
        }
    }
    plane.fill([FloatLanes::default(); N]);
}
