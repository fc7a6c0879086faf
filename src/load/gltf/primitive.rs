//! One glTF primitive as a mesh, in its rest pose.

use glam::{Mat4, Vec2, Vec3, Vec4};
use hashbrown::HashMap;

use super::{
    accessor::Reader,
    container::Document,
    schema::{Primitive, Root, Whole},
};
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

// The modes, by OpenGL's numbers.
const POINTS: usize = 0;
const LINES: usize = 1;
const LINE_LOOP: usize = 2;
const LINE_STRIP: usize = 3;
const TRIANGLES: usize = 4;
const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;

fn mode(primitive: &Primitive) -> usize {
    primitive.mode.map_or(TRIANGLES, |mode| mode.0)
}

/// How many triangles, lines or points it announces, and how many vertices those can use.
pub fn counts(root: &Root, primitive: &Primitive) -> (usize, usize) {
    let count = |index: Option<&Whole>| Some(root.accessors.get(index?.0)?.count.0);
    let vertices = count(primitive.attributes.get("POSITION")).unwrap_or(0);
    let corners = count(primitive.indices.as_ref()).unwrap_or(vertices);
    (if mode(primitive) == TRIANGLES { corners / 3 } else { corners }, vertices.min(corners))
}

pub fn read(
    document: &Document,
    primitive: &Primitive,
    pose: &Pose,
    uv_sets: &[usize],
    space: ColorSpace,
) -> Result<TriangleMesh, String> {
    let Some(attributes) = Attributes::new(document, primitive, pose, uv_sets)? else {
        return Ok(TriangleMesh::default());
    };
    let indices = primitive.indices.map(|index| Reader::new(document, index)).transpose()?;
    let corners = indices.as_ref().unwrap_or(&attributes.positions);
    let vertices = attributes.positions.count;
    if !corners.is_stored() && corners.count > 0 {
        return Err(
            "its vertices are in no buffer; it may be compressed in a way that the file does not declare"
                .into(),
        );
    }

    // Primitives often share one long list of vertices, so only those in use are read.
    let mut mesh = TriangleMesh::default();
    let mut renumbered = HashMap::with_capacity(vertices.min(corners.count));
    let mut used = Vec::with_capacity(corners.count);
    for corner in 0..corners.count {
        let index = indices.as_ref().map_or(corner, |indices| indices.number(corner, 0) as usize);
        if index >= vertices {
            return Err(format!("there is no vertex {index}: the primitive has {vertices}"));
        }
        used.push(*renumbered.entry(index).or_insert_with(|| attributes.push(index, pose, space, &mut mesh)));
    }

    let segment = |pair: &[u32]| [pair[0], pair[1], pair[1]];
    if mode(primitive) == LINE_LOOP {
        used.extend(used.first().copied());
    }
    (mesh.topology, mesh.triangles) = match mode(primitive) {
        POINTS => (Topology::Points, used.iter().map(|&point| [point; 3]).collect()),
        LINES => (Topology::Lines, used.as_chunks::<2>().0.iter().map(|pair| segment(pair)).collect()),
        LINE_STRIP | LINE_LOOP => (Topology::Lines, used.windows(2).map(segment).collect()),
        TRIANGLES => (Topology::Triangles, used.as_chunks().0.to_vec()),
        TRIANGLE_STRIP => (
            Topology::Triangles,
            used.windows(3)
                .enumerate()
                .map(|(k, three)| [three[k % 2], three[1 - k % 2], three[2]])
                .collect(),
        ),
        TRIANGLE_FAN => {
            (Topology::Triangles, used.windows(2).skip(1).map(|pair| [used[0], pair[0], pair[1]]).collect())
        }
        other => return Err(format!("there is no mode {other}")),
    };
    Ok(mesh)
}

struct Attributes<'a> {
    positions: Reader<'a>,
    normals: Option<Reader<'a>>,
    tangents: Option<Reader<'a>>,
    uvs: Option<Reader<'a>>,
    second_uvs: Option<Reader<'a>>,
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
        uv_sets: &[usize],
    ) -> Result<Option<Self>, String> {
        let index = |name: &str| primitive.attributes.get(name).copied();
        let Some(positions) = index("POSITION").map(|index| Reader::new(document, index)).transpose()? else {
            return Ok(None);
        };
        let open = |index: Option<_>| match index.map(|index| Reader::new(document, index)).transpose()? {
            Some(reader) if reader.count < positions.count => {
                Err(format!("an attribute has {} values for {} vertices", reader.count, positions.count))
            }
            reader => Ok(reader),
        };
        let mut skin = Vec::new();
        let mut morphs = Vec::new();
        for set in (0..4).filter(|_| !pose.joints.is_empty()) {
            skin.extend(
                open(index(&format!("JOINTS_{set}")))?
                    .zip(open(index(&format!("WEIGHTS_{set}")))?.map(Reader::into_fractions)),
            );
        }
        for (target, &weight) in
            primitive.targets.iter().zip(pose.weights).filter(|(_, weight)| **weight != 0.0)
        {
            morphs.push((
                weight,
                open(target.get("POSITION").copied())?,
                open(target.get("NORMAL").copied())?,
            ));
        }
        let normals = open(index("NORMAL"))?;
        // Tangents mean nothing without the normals that they were made for.
        let tangents = open(index("TANGENT").filter(|_| normals.is_some()))?;
        let uvs = open(index(&format!("TEXCOORD_{}", uv_sets.first().unwrap_or(&0))))?;
        let second_uvs = open(uv_sets.get(1).and_then(|set| index(&format!("TEXCOORD_{set}"))))?;
        let colors = open(index("COLOR_0"))?.map(Reader::into_fractions);
        Ok(Some(Self { positions, normals, tangents, uvs, second_uvs, colors, skin, morphs }))
    }

    /// Adds a vertex to the mesh, and returns its index there.
    fn push(&self, index: usize, pose: &Pose, space: ColorSpace, mesh: &mut TriangleMesh) -> u32 {
        let mut tangent = self.tangents.as_ref().map(|tangents| tangents.vector(index));
        let triple = |reader: &Option<Reader>| {
            reader.as_ref().map_or(Vec3::ZERO, |reader| reader.vector(index).truncate())
        };
        let mut position = self.positions.vector(index).truncate();
        let mut normal = triple(&self.normals);
        for (weight, positions, normals) in &self.morphs {
            position += triple(positions) * weight;
            normal += triple(normals) * weight;
        }
        let influences = self.skin.iter().flat_map(|(joints, weights)| {
            (0..4).map(|k| (joints.number(index, k), weights.number(index, k) as f32))
        });
        let blend: Mat4 =
            influences.filter_map(|(joint, weight)| Some(*pose.joints.get(joint as usize)? * weight)).sum();
        if blend.w_axis.w > 0.0 {
            position = (blend * position.extend(1.0)).truncate() / blend.w_axis.w;
            normal = (blend * normal.extend(0.0)).truncate();
            tangent = tangent.map(|tangent| (blend * tangent.with_w(0.0)).with_w(tangent.w));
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
        let uv = |uvs: &Option<Reader>| {
            uvs.as_ref().map(|uvs| uvs.vector(index)).map(|uv| Vec2::new(uv.x, 1.0 - uv.y))
        };
        mesh.tangents.extend(tangent);
        mesh.second_uvs.extend(uv(&self.second_uvs));
        mesh.push_vertex(Vertex {
            position,
            normal: normal.normalize_or_zero(),
            uv: uv(&self.uvs),
            color: self.colors.as_ref().map(color),
        })
    }
}
