//! One glTF primitive as a mesh, in its rest pose.

use glam::{Mat4, Vec2, Vec3, Vec4};
use gltf::json::{
    Root,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked::Valid,
};
use hashbrown::HashMap;

use super::{accessor::Reader, container::Document};
use crate::{
    geometry::{Topology, TriangleMesh, Vertex},
    texture::ColorSpace,
};

pub struct Pose<'a> {
    /// Of the morph targets.
    pub weights: &'a [f32],
    /// Empty without a skin.
    pub joints: Vec<Mat4>,
}

/// How many triangles, lines or points it announces.
pub fn count(root: &Root, primitive: &Primitive) -> usize {
    let accessor = primitive.indices.or(primitive.attributes.get(&Valid(Semantic::Positions)).copied());
    let corners = accessor
        .and_then(|index| root.accessors.get(index.value()))
        .map_or(0, |accessor| accessor.count.0 as usize);
    if primitive.mode == Valid(Mode::Triangles) { corners / 3 } else { corners }
}

pub fn read(
    document: &Document,
    primitive: &Primitive,
    pose: &Pose,
    uv_set: u32,
    space: ColorSpace,
) -> Result<TriangleMesh, String> {
    let Some(attributes) = Attributes::new(document, primitive, pose, uv_set)? else {
        return Ok(TriangleMesh::default());
    };
    let indices = primitive.indices.map(|index| Reader::new(document, index)).transpose()?;
    let (corners, vertices) = (indices.as_ref().unwrap_or(&attributes.positions), attributes.positions.count);
    if !corners.is_stored() && corners.count > 0 {
        return Err(
            "its vertices are in no buffer; it may be compressed in a way that the file does not declare"
                .into(),
        );
    }

    // Primitives often share one long list of vertices, so only those in use are read.
    let (mut mesh, mut renumbered) =
        (TriangleMesh::default(), HashMap::with_capacity(vertices.min(corners.count)));
    let mut used = Vec::with_capacity(corners.count);
    for corner in 0..corners.count {
        let index = indices.as_ref().map_or(corner, |indices| indices.number(corner, 0) as usize);
        if index >= vertices {
            return Err(format!("there is no vertex {index}: the primitive has {vertices}"));
        }
        used.push(
            *renumbered
                .entry(index)
                .or_insert_with(|| mesh.push_vertex(attributes.vertex(index, pose, space))),
        );
    }

    let segment = |pair: &[u32]| [pair[0], pair[1], pair[1]];
    let Valid(mode) = primitive.mode else { return Err("its mode is unknown".into()) };
    if mode == Mode::LineLoop {
        used.extend(used.first().copied());
    }
    (mesh.topology, mesh.triangles) = match mode {
        Mode::Points => (Topology::Points, used.iter().map(|&point| [point; 3]).collect()),
        Mode::Lines => (Topology::Lines, used.as_chunks::<2>().0.iter().map(|pair| segment(pair)).collect()),
        Mode::LineStrip | Mode::LineLoop => (Topology::Lines, used.windows(2).map(segment).collect()),
        Mode::Triangles => (Topology::Triangles, used.as_chunks().0.to_vec()),
        Mode::TriangleStrip => (
            Topology::Triangles,
            used.windows(3)
                .enumerate()
                .map(|(k, three)| [three[k % 2], three[1 - k % 2], three[2]])
                .collect(),
        ),
        Mode::TriangleFan => {
            (Topology::Triangles, used.windows(2).skip(1).map(|pair| [used[0], pair[0], pair[1]]).collect())
        }
    };
    Ok(mesh)
}

struct Attributes<'a> {
    positions: Reader<'a>,
    normals: Option<Reader<'a>>,
    uvs: Option<Reader<'a>>,
    colors: Option<Reader<'a>>,
    /// Sets of four joints and their weights.
    skin: Vec<(Reader<'a>, Reader<'a>)>,
    /// The weight, position offsets and normal offsets of each morph target in use.
    morphs: Vec<(f32, Option<Reader<'a>>, Option<Reader<'a>>)>,
}

impl<'a> Attributes<'a> {
    fn new(
        document: &'a Document,
        primitive: &Primitive,
        pose: &Pose,
        uv_set: u32,
    ) -> Result<Option<Self>, String> {
        let index = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let Some(positions) =
            index(Semantic::Positions).map(|index| Reader::new(document, index)).transpose()?
        else {
            return Ok(None);
        };
        let open = |index: Option<_>| match index.map(|index| Reader::new(document, index)).transpose()? {
            Some(reader) if reader.count < positions.count => {
                Err(format!("an attribute has {} values for {} vertices", reader.count, positions.count))
            }
            reader => Ok(reader),
        };
        let (mut skin, mut morphs) = (Vec::new(), Vec::new());
        for set in (0..4).filter(|_| !pose.joints.is_empty()) {
            skin.extend(
                open(index(Semantic::Joints(set)))?
                    .zip(open(index(Semantic::Weights(set)))?.map(Reader::into_fractions)),
            );
        }
        for (target, &weight) in
            primitive.targets.iter().flatten().zip(pose.weights).filter(|(_, weight)| **weight != 0.0)
        {
            morphs.push((weight, open(target.positions)?, open(target.normals)?));
        }
        let (normals, uvs) = (open(index(Semantic::Normals))?, open(index(Semantic::TexCoords(uv_set)))?);
        let colors = open(index(Semantic::Colors(0)))?.map(Reader::into_fractions);
        Ok(Some(Self { positions, normals, uvs, colors, skin, morphs }))
    }

    fn vertex(&self, index: usize, pose: &Pose, space: ColorSpace) -> Vertex {
        let triple = |reader: &Option<Reader>| {
            reader.as_ref().map_or(Vec3::ZERO, |reader| reader.vector(index).truncate())
        };
        let (mut position, mut normal) = (self.positions.vector(index).truncate(), triple(&self.normals));
        for (weight, positions, normals) in &self.morphs {
            (position, normal) = (position + triple(positions) * weight, normal + triple(normals) * weight);
        }
        let influences = self.skin.iter().flat_map(|(joints, weights)| {
            (0..4).map(|k| (joints.number(index, k), weights.number(index, k) as f32))
        });
        let blend: Mat4 =
            influences.filter_map(|(joint, weight)| Some(*pose.joints.get(joint as usize)? * weight)).sum();
        if blend.w_axis.w > 0.0 {
            (position, normal) = (
                (blend * position.extend(1.0)).truncate() / blend.w_axis.w,
                (blend * normal.extend(0.0)).truncate(),
            );
        }
        let color = |colors: &Reader| {
            let color: Vec4 = colors.vector(index);
            space.convert_linear(color.truncate()).extend(if colors.components() == 4 {
                color.w
            } else {
                1.0
            })
        };
        // glTF's v runs down the picture.
        let uv = self.uvs.as_ref().map(|uvs| uvs.vector(index)).map(|uv| Vec2::new(uv.x, 1.0 - uv.y));
        Vertex { position, normal: normal.normalize_or_zero(), uv, color: self.colors.as_ref().map(color) }
    }
}
