//! Stanford PLY: meshes, edges and point clouds.

mod body;
mod colors;
mod header;

use glam::{DVec3, Vec2, Vec4};

use self::{
    body::Body,
    colors::Colors,
    header::{Element, Header},
};
use super::{Loader, MeshOptions, Model, Part, Source, model::origin_for, picture::Alpha, text::lines};
use crate::{
    Result,
    geometry::{Topology, TriangleMesh, Vertex, Welder},
    memory::check_triangles,
    shade::Material,
    texture::{ColorSpace, Map},
};

/// A splat whose opacity is below a tenth, which is this as a logit, is haze and not a surface.
const FAINTEST_SPLAT: f64 = -2.2;

pub fn load(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let source = if source.bytes.first().is_some_and(u8::is_ascii) { source } else { source.into_text()? };
    let mut lines = lines(&source.bytes);
    let header = Header::read(&source, &mut lines)?;
    let mut body = Body::new(&source, header.encoding, lines);
    let vertices = header
        .elements
        .iter()
        .find(|element| element.name == b"vertex")
        .ok_or_else(|| source.error("it has no `vertex` element"))?;
    let count = |names: &[&[u8]]| {
        let elements = header.elements.iter().filter(|element| names.contains(&&element.name[..]));
        elements.map(|element| element.count).sum::<usize>()
    };
    let drawn = Some(count(&[b"face", b"edge"])).filter(|&count| count > 0).unwrap_or(vertices.count);
    // One row can be a strip or a polygon of any length, at a byte or more for each corner.
    let drawn = if count(&[b"tristrips"]) > 0 { source.bytes.len() / 4 } else { drawn };
    loader.budget.claim_mesh(drawn, vertices.count).map_err(|cause| source.error_at(vertices.line, cause))?;
    let is_splat = vertices.find("opacity").and(vertices.find("f_dc_0 scale_0")).is_some()
        && count(&[b"face", b"edge", b"tristrips"]) == 0;
    if is_splat {
        loader.warn(
            source.error("its Gaussian splats are drawn as points, without their shapes and opacities"),
        );
    }
    if count(&[b"material"]) > 0 {
        loader.warn(source.error("its `material` elements are not drawn"));
    }
    let mut mesh = TriangleMesh::default();
    let mut origin = DVec3::ZERO;
    let mut faces = Faces { vertex_count: vertices.count, ..Faces::default() };
    for element in &header.elements {
        match &element.name[..] {
            _ if std::ptr::eq(element, vertices) => {
                (mesh, origin) = read_vertices(&source, element, &mut body, is_splat, options.space)?
            }
            b"face" | b"tristrips" | b"edge" => faces.read(&source, element, &mut body, options.space)?,
            _ => body.for_each_row(element, |_| Ok(()))?,
        }
    }
    let name = source.stem();
    let path = source.path.clone();
    drop(source);

    let meshes = faces.into_meshes(mesh, header.textures.len());
    let maps: Vec<_> = loader.counting_textures(|loader| {
        let map = |(texture, mesh): &(usize, TriangleMesh)| {
            let file = header.textures.get(*texture).filter(|_| !mesh.uvs.is_empty())?;
            loader.side_texture(&path, &path, file, options.space, Alpha::UnlessEmpty).map(Map::new)
        };
        meshes.iter().map(map).collect()
    })?;
    let mut parts = Vec::new();
    for ((_, mesh), map) in meshes.into_iter().zip(maps) {
        parts.push(Part::new(
            &name,
            options.geometry(mesh),
            map.map(|map| Material { texture: Some(map), double_sided: true, ..Material::default() }),
        ));
    }
    Ok(Model { parts, origin, ..Model::default() })
}

fn read_vertices(
    source: &Source,
    element: &Element,
    body: &mut Body,
    is_splat: bool,
    space: ColorSpace,
) -> Result<(TriangleMesh, DVec3)> {
    let all =
        |names: [&str; 3]| Some([element.find(names[0])?, element.find(names[1])?, element.find(names[2])?]);
    let position = all(["x", "y", "z"]).ok_or_else(|| {
        source.error_at(
            element.line,
            "vertices need the properties `x`, `y` and `z`; compressed splats are not supported",
        )
    })?;
    let normal = all(["nx normal_x", "ny normal_y", "nz normal_z"]);
    let uv = element.find("s u texture_u texture_s").zip(element.find("t v texture_v texture_t"));
    let mut mesh = TriangleMesh::default();
    let mut positions = Vec::with_capacity(element.count);
    let mut colors = Colors::of(element, is_splat);
    let opacity = element.find("opacity").filter(|_| is_splat);
    body.for_each_row(element, |row| {
        if opacity.is_some_and(|opacity| row.value(opacity) < FAINTEST_SPLAT) {
            return Ok(());
        }
        let triple = |properties: [usize; 3]| DVec3::from(properties.map(|property| row.value(property)));
        positions.push(triple(position));
        mesh.normals.extend(normal.map(|normal| triple(normal).normalize_or_zero().as_vec3()));
        mesh.uvs.extend(uv.map(|(u, v)| Vec2::new(row.value(u) as f32, row.value(v) as f32)));
        colors.push(row);
        Ok(())
    })?;
    let origin = origin_for(positions.iter().copied());
    mesh.positions = positions.iter().map(|&position| (position - origin).as_vec3()).collect();
    mesh.colors = colors.finish(space);
    // Scanners write zeros for normals that they do not have.
    if mesh.normals.iter().all(|normal| *normal == glam::Vec3::ZERO) {
        mesh.normals = Vec::new();
    }
    Ok((mesh, origin))
}

/// Polygons and edges, kept until the vertices are known, since they may come first.
#[derive(Default)]
struct Faces {
    vertex_count: usize,
    corners: Vec<u32>,
    /// Where each face's corners end.
    ends: Vec<u32>,
    /// Empty, or one for each corner, or for each face.
    uvs: Vec<Vec2>,
    colors: Vec<Vec4>,
    textures: Vec<usize>,
    edges: Vec<[u32; 3]>,
}

impl Faces {
    fn read(&mut self, source: &Source, element: &Element, body: &mut Body, space: ColorSpace) -> Result<()> {
        let count = self.vertex_count;
        let index = |value: f64| match value >= 0.0 && value < count as f64 && value.fract() == 0.0 {
            true => Ok(value as u32),
            false => Err(format!("there is no vertex {value}: the file has {count}, counted from 0")),
        };
        if let (b"edge", Some((from, to))) =
            (&element.name[..], element.find("vertex1").zip(element.find("vertex2")))
        {
            return body.for_each_row(element, |row| {
                self.edges.push([index(row.value(from))?, index(row.value(to))?, index(row.value(to))?]);
                Ok(())
            });
        }
        let list = element
            .find("vertex_indices vertex_index")
            .or(element.properties.iter().position(|property| property.length.is_some()));
        let list =
            list.ok_or_else(|| source.error_at(element.line, "this element has no list of vertices"))?;
        let uvs = element.find("texcoord");
        let texture = element.find("texnumber");
        let mut colors = Colors::of(element, false);
        body.for_each_row(element, |row| {
            if element.name == b"tristrips" {
                for (k, three) in
                    row.list(list).split(|&value| value < 0.0).flat_map(|strip| strip.windows(3).enumerate())
                {
                    self.corners.extend([index(three[k % 2])?, index(three[1 - k % 2])?, index(three[2])?]);
                    self.ends.push(self.corners.len() as u32);
                }
            } else {
                for &value in row.list(list) {
                    self.corners.push(index(value)?);
                }
                self.ends.push(self.corners.len() as u32);
                if let Some(uvs) = uvs {
                    self.uvs.extend(
                        row.list(uvs).as_chunks().0.iter().map(|&[u, v]| Vec2::new(u as f32, v as f32)),
                    );
                    self.uvs.resize(self.corners.len(), Vec2::ZERO);
                }
                self.textures.extend(texture.map(|texture| row.value(texture) as usize));
                colors.push(row);
            }
            check_triangles(self.corners.len() / 3)
        })?;
        self.colors = colors.finish(space);
        Ok(())
    }

    /// A mesh for each texture's faces, and one for the edges. Without either, the points.
    fn into_meshes(self, mut mesh: TriangleMesh, texture_count: usize) -> Vec<(usize, TriangleMesh)> {
        if self.ends.is_empty() && self.edges.is_empty() {
            let triangles = (0..mesh.positions.len() as u32).map(|point| [point; 3]).collect();
            return vec![(0, TriangleMesh { triangles, topology: Topology::Points, ..mesh })];
        }
        let mut meshes = Vec::new();
        if !self.edges.is_empty() {
            meshes
                .push((0, TriangleMesh { triangles: self.edges, topology: Topology::Lines, ..mesh.clone() }));
        }
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let faces = starts
            .zip(&self.ends)
            .map(|(start, &end)| start as usize..end as usize)
            .enumerate()
            .filter(|(_, corners)| corners.len() >= 3);
        if self.uvs.is_empty() && self.colors.is_empty() {
            faces.for_each(|(_, corners)| mesh.push_polygon(&self.corners[corners]));
            meshes.push((0, mesh));
            return meshes;
        }
        let faces_win = mesh.colors.iter().all(|color| *color == mesh.colors[0]);
        // What belongs to a face or a corner splits the vertices.
        let mut welders: Vec<Welder> = (0..texture_count.max(1)).map(|_| Welder::default()).collect();
        for (face, corners) in faces {
            let welder = &mut welders
                [self.textures.get(face).copied().filter(|&texture| texture < texture_count).unwrap_or(0)];
            let corner = |corner: usize| {
                let vertex = mesh.vertex(self.corners[corner]);
                welder.index(Vertex {
                    uv: self.uvs.get(corner).copied().or(vertex.uv),
                    // Where both have colours, those of the vertices are often a writer's plain default.
                    color: self.colors.get(face).copied().filter(|_| faces_win).or(vertex.color),
                    ..vertex
                })
            };
            let corners: Vec<u32> = corners.map(corner).collect();
            welder.mesh.push_polygon(&corners);
        }
        meshes.extend(welders.into_iter().map(Welder::finish).enumerate());
        meshes
    }
}
