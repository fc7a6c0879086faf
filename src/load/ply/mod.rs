//! Stanford PLY: meshes, edges and point clouds.

mod body;
mod header;

use glam::{DVec3, DVec4, Vec2, Vec4};

use self::{
    body::{Body, Row},
    header::{Element, Header, Scalar},
};
use super::{
    Loader, MeshOptions, Model, Part, Source,
    model::{check_triangles, origin_for},
    text::lines,
};
use crate::{
    Result,
    geometry::{Topology, TriangleMesh, Vertex, Welder},
    shade::Material,
    texture::{ColorSpace, Map},
};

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
    let (mut mesh, mut origin, mut faces) =
        (TriangleMesh::default(), DVec3::ZERO, Faces { vertex_count: vertices.count, ..Faces::default() });
    for element in &header.elements {
        match &element.name[..] {
            _ if std::ptr::eq(element, vertices) => {
                (mesh, origin) = read_vertices(&source, element, &mut body, options.space)?
            }
            b"face" | b"tristrips" | b"edge" => faces.read(&source, element, &mut body, options.space)?,
            _ => body.for_each_row(element, |_| Ok(()))?,
        }
    }
    let (name, path) = (source.stem(), source.path.clone());
    drop(source);

    let mut parts = Vec::new();
    for (texture, mesh) in faces.into_meshes(mesh, header.textures.len()) {
        let file = header.textures.get(texture).filter(|_| !mesh.uvs.is_empty());
        let map =
            file.and_then(|file| loader.side_texture(&path, &path, file, options.space, true)).map(Map::new);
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
    let (normal, uv) = (
        all(["nx normal_x", "ny normal_y", "nz normal_z"]),
        element.find("s u texture_u texture_s").zip(element.find("t v texture_v texture_t")),
    );
    let (mut mesh, mut positions, mut colors) =
        (TriangleMesh::default(), Vec::with_capacity(element.count), Colors::of(element));
    check_triangles(element.count).map_err(|cause| source.error_at(element.line, cause))?;
    body.for_each_row(element, |row| {
        let triple = |properties: [usize; 3]| DVec3::from(properties.map(|property| row.value(property)));
        positions.push(triple(position));
        mesh.normals.extend(normal.map(|normal| triple(normal).normalize_or_zero().as_vec3()));
        mesh.uvs.extend(uv.map(|(u, v)| Vec2::new(row.value(u) as f32, row.value(v) as f32)));
        colors.push(row);
        Ok(())
    })?;
    let origin = origin_for(positions.iter().copied());
    (mesh.positions, mesh.colors) =
        (positions.iter().map(|&position| (position - origin).as_vec3()).collect(), colors.finish(space));
    // Scanners write zeros for normals that they do not have.
    if mesh.normals.iter().all(|normal| *normal == glam::Vec3::ZERO) {
        mesh.normals = Vec::new();
    }
    Ok((mesh, origin))
}

/// The colours of an element's rows, whose scale is known only once all are read.
struct Colors {
    channels: Option<([usize; 3], Option<usize>)>,
    /// Gaussian splats give the first spherical harmonic of their colour.
    harmonic: bool,
    is_float: bool,
    values: Vec<Vec4>,
}

impl Colors {
    fn of(element: &Element) -> Self {
        let names =
            ["red r diffuse_red f_dc_0", "green g diffuse_green f_dc_1", "blue b diffuse_blue f_dc_2"];
        let channels = (|| {
            Some((
                [element.find(names[0])?, element.find(names[1])?, element.find(names[2])?],
                element.find("alpha diffuse_alpha"),
            ))
        })();
        let red = channels.map(|([red, ..], _)| &element.properties[red]);
        let (harmonic, is_float) = (
            red.is_some_and(|red| red.name == b"f_dc_0"),
            red.is_some_and(|red| matches!(red.scalar, Scalar::Float(_))),
        );
        Self { channels, harmonic, is_float, values: Vec::new() }
    }

    fn push(&mut self, row: &Row) {
        if let Some((rgb, alpha)) = self.channels {
            let color = DVec4::from((
                DVec3::from(rgb.map(|channel| row.value(channel))),
                alpha.map_or(0.0, |alpha| row.value(alpha)),
            ))
            .as_vec4();
            self.values.push(if self.harmonic {
                (color * 0.282_094_8 + 0.5).min(Vec4::ONE).with_w(0.0)
            } else {
                color
            });
        }
    }

    fn finish(mut self, space: ColorSpace) -> Vec<Vec4> {
        let most = self.values.iter().fold(Vec4::ZERO, |most, &color| most.max(color));
        let scale = |most: f32| match most {
            ..=1.01 if self.is_float => 1.0,
            ..=255.0 => 255.0,
            _ => 65535.0,
        };
        let (full, opaque) = (scale(most.truncate().max_element()), scale(most.w));
        let bytes: [f32; 256] = std::array::from_fn(|byte| space.decode_channel(byte as f32 / 255.0));
        let decode = |value: f32| {
            if full == 255.0 {
                bytes[value as u8 as usize]
            } else {
                space.decode_channel((value / full).max(0.0))
            }
        };
        // An alpha that is 0 throughout was never filled in.
        self.values.iter_mut().for_each(|color| {
            *color = color.truncate().map(decode).extend(if most.w > 0.0 { color.w / opaque } else { 1.0 })
        });
        self.values
    }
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
        let (uvs, texture, mut colors) =
            (element.find("texcoord"), element.find("texnumber"), Colors::of(element));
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
        // What belongs to a face or a corner splits the vertices.
        let mut welders: Vec<Welder> = (0..texture_count.max(1)).map(|_| Welder::default()).collect();
        for (face, corners) in faces {
            let welder = &mut welders
                [self.textures.get(face).copied().filter(|&texture| texture < texture_count).unwrap_or(0)];
            let corner = |corner: usize| {
                let vertex = mesh.vertex(self.corners[corner]);
                welder.index(Vertex {
                    uv: self.uvs.get(corner).copied().or(vertex.uv),
                    color: vertex.color.or(self.colors.get(face).copied()),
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
