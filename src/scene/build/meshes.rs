//! Loads or makes the mesh of an entity.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{assets::Assets, drawings, labels::without_readings};
use crate::{
    Result,
    geometry::{Geometry, Lettering, Random, TriangleMesh, shapes},
    load::{MeshOptions, Model, Palette, Part, ReliefOptions, ReliefStyle},
    memory::cost,
    scene::schema::*,
    shade::{Material, Shading},
};

/// Segments around a round solid, unless the entity gives its own.
const SEGMENTS: u32 = 48;

/// What an entity says about its mesh, besides which it is.
#[derive(Debug)]
pub struct MeshContext {
    pub options: MeshOptions,
    pub segments: Option<u32>,
    /// Added to every seed.
    pub seed: u64,
    /// The height of a line, for text that gives none.
    pub text_size: f32,
}

impl MeshEntry {
    /// Loads or makes the mesh. Entries that are written alike share one.
    pub fn load(&self, assets: &mut Assets, context: MeshContext) -> Result<Arc<Model>> {
        let seeded = matches!(
            self,
            Self::RandomTriangle { .. } | Self::RandomParallelogram { .. } | Self::RandomPoints { .. }
        );
        let key = format!(
            "{self:?} {:?} {:?} {:?}",
            context.options,
            context.segments,
            self.lettering(context.text_size)
        );
        if let Some(model) = assets.models.get(&key).filter(|_| !seeded) {
            return Ok(model.clone());
        }
        let model = match self {
            Self::File(name) => assets.model(name, &context.options)?,
            Self::Terrain {
                file,
                exaggeration,
                cell_size,
                band,
                normals,
                faces,
                colors,
                base,
                water,
                contours,
                drape,
                tracks,
                ..
            } => {
                let beside = |name: &String| assets.text.source.path.with_file_name("").join(name);
                let relief = ReliefOptions {
                    style: ReliefStyle {
                        base: *base,
                        water: water.map(|level| level.0),
                        contours: contours.map(|interval| interval.0),
                        drape: drape.as_ref().map(beside),
                        tracks: tracks.iter().map(beside).collect(),
                        ..ReliefStyle::default()
                    },
                    exaggeration: exaggeration.map(|factor| factor.0),
                    cell_size: cell_size.map(|size| size.0),
                    band: *band,
                    normals: normals.unwrap_or_default(),
                    faces: faces.unwrap_or_default(),
                    palette: colors.as_ref().map(|colors| match colors {
                        PaletteEntry::Bands(stops) => Palette::Bands(stops.0.clone()),
                        PaletteEntry::Ramp(stops) => Palette::Ramp(stops.0.clone()),
                    }),
                    ..context.options.relief.clone()
                };
                assets.model(file, &MeshOptions { relief, ..context.options })?
            }
            _ => {
                self.claim(assets, &context)?;
                let part = match self.solid(context.segments.unwrap_or(SEGMENTS)) {
                    Some(mesh) => Part::new("", context.options.geometry(mesh), Some(Material::default())),
                    None => {
                        Part::new("", self.drawing(&context).unwrap_or_default(), Some(drawing_material()))
                    }
                };
                if part.geometry.triangle_count() == 0 && !matches!(self, Self::Text { .. }) {
                    return Err(assets
                        .text
                        .error_about(&self.name(), "this shape has no area, so there is nothing to draw"));
                }
                Model { parts: vec![part], ..Model::default() }
            }
        };
        let model = Arc::new(model);
        assets.models.insert(key, model.clone());
        Ok(model)
    }

    /// Claims the memory of a shape, which a few letters can make large.
    fn claim(&self, assets: &mut Assets, context: &MeshContext) -> Result<()> {
        let segments = context.segments.unwrap_or(SEGMENTS) as usize;
        let triangles = match self {
            Self::Sphere | Self::Torus => segments * segments,
            Self::Cylinder | Self::Cone => 10 * segments,
            Self::RandomPoints { count, .. } => count.0 as usize,
            Self::Text { text, .. } => 128 * text.0.len(),
            _ => 12,
        };
        let triangles =
            context.options.displacement.as_ref().map_or(triangles, |map| map.triangles_from(triangles));
        // Seeded shapes are made anew each time that their scene is shown.
        let bytes = triangles as u64 * (cost::TRIANGLE + cost::VERTEX / 2);
        let budget = &mut assets.loader.budget;
        let claim = match self {
            Self::RandomPoints { .. } => budget.claim_scratch(2 * bytes, "these points"),
            _ => budget.claim(bytes, "this shape"),
        };
        claim.map_err(|cause| assets.text.error_about(&self.name(), cause))
    }

    fn solid(&self, segments: u32) -> Option<TriangleMesh> {
        Some(match self {
            Self::Plane => TriangleMesh::plane(),
            Self::Cube => TriangleMesh::cube(),
            Self::Sphere => TriangleMesh::sphere(segments),
            Self::Cylinder => TriangleMesh::cylinder(segments),
            Self::Cone => TriangleMesh::cone(segments),
            Self::Torus => TriangleMesh::torus(segments, 0.25),
            Self::RegularPolygon { sides } => TriangleMesh::regular_polygon(sides.0),
            _ => return None,
        })
    }

    /// A flat shape in the XY plane.
    fn drawing(&self, context: &MeshContext) -> Option<Geometry> {
        let both = |(x, y): (Positive, Positive)| Vec2::new(x.0, y.0);
        let three = |(a, b, c): (Pair, Pair, Pair)| [a.0, b.0, c.0];
        let width = |width: Option<Positive>| width.map(|width| width.0);
        let polygon = |corners: &[Vec2], outline| {
            width(outline)
                .map_or_else(|| Geometry::polygon(corners), |width| Geometry::stroke(corners, width, true))
        };
        let space = context.options.space;
        let random = |seed: Option<u64>| Random(seed.unwrap_or(0).wrapping_add(context.seed));
        Some(match *self {
            Self::Disk { radius, outline } => Geometry::ellipse(Vec2::splat(radius.0), width(outline)),
            Self::Ring { inner, outer } => {
                Geometry::ellipse(Vec2::splat(inner.0.midpoint(outer.0)), Some((outer.0 - inner.0).abs()))
            }
            Self::Ellipse { radii, outline } => Geometry::ellipse(both(radii), width(outline)),
            Self::Rectangle { size, outline: None } => Geometry::new(drawings::rectangle(both(size))),
            Self::Rectangle { size, outline } => polygon(&shapes::rectangle(both(size)), outline),
            Self::Polygon { ref points, outline } => polygon(&points.0, outline),
            Self::Line { from, to, width: given } => {
                Geometry::new(drawings::line(from.0, to.0, width(given).unwrap_or(1.0))?)
            }
            Self::Polyline { ref points, width: given, closed } => {
                Geometry::stroke(&points.0, width(given).unwrap_or(1.0), closed == Some(true))
            }
            Self::HalfSpace { from, to, within } => {
                Geometry::polygon(&shapes::half_space(from.0, to.0, both(within)))
            }
            Self::Triangle { corners, colors, uvs } => {
                let colors = colors.map(|(a, b, c)| [a, b, c].map(|color| space.decode(color.0)));
                Geometry::new(drawings::triangle(three(corners), colors, uvs.map(three)))
            }
            Self::Parallelogram { corners } => Geometry::new(drawings::parallelogram(three(corners))),
            Self::RandomTriangle { within, seed } => {
                Geometry::new(drawings::random_triangle(both(within), random(seed)))
            }
            Self::RandomParallelogram { within, seed } => {
                Geometry::new(drawings::random_parallelogram(both(within), random(seed)))
            }
            Self::RandomPoints { count, radius, seed, inside, outside } => {
                let colors = [(outside, Vec3::new(0.3, 0.6, 1.0)), (inside, Vec3::new(1.0, 0.5, 0.2))];
                let colors = colors.map(|(given, usual)| space.decode(given.map_or(usual, |color| color.0)));
                Geometry::new(drawings::random_points(count.0, radius.0, colors, random(seed)))
            }
            Self::Text { ref text, .. } => {
                self.lettering(context.text_size)?.geometry(&without_readings(&text.0).0)
            }
            _ => return None,
        })
    }

    pub fn lettering(&self, usual_size: f32) -> Option<Lettering> {
        let Self::Text { size, align, .. } = self else { return None };
        Some(Lettering { size: size.map_or(usual_size, |size| size.0), align: align.unwrap_or_default() })
    }

    /// The file's name, or the shape's.
    pub fn name(&self) -> String {
        match self {
            Self::File(name) | Self::Terrain { file: name, .. } => name.clone(),
            _ => format!("{self:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        }
    }
}

/// Flat shapes are drawings: they show their colour from either side, whatever the light.
pub fn drawing_material() -> Material {
    Material { shading: Shading::Unlit, double_sided: true, ..Material::default() }
}
