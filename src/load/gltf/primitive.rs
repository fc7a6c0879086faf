//! One glTF primitive as a mesh in its bind pose, with its joints and morph targets.

use glam::{Vec2, Vec4};
use hashbrown::HashMap;

use super::{
    accessor::Reader,
    container::Document,
    schema::{Primitive, Root, Whole},
};
use crate::{
    geometry::{Deformation, MorphTarget, Topology, TriangleMesh, Vertex},
    texture::ColorSpace,
};

/// What of a primitive is needed.
pub struct Wanted<'a> {
    /// The sets of texture coordinates that become its first and second.
    pub uv_sets: &'a [usize],
    pub skin: bool,
    pub targets: bool,
}

// The modes, by OpenGL's numbers.
pub const POINTS: usize = 0;
const LINES: usize = 1;
const LINE_LOOP: usize = 2;
const LINE_STRIP: usize = 3;
pub const TRIANGLES: usize = 4;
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
    wanted: &Wanted,
    space: ColorSpace,
) -> Result<(TriangleMesh, Deformation), String> {
    let Some(attributes) = Attributes::new(document, primitive, wanted)? else {
        return Ok(Default::default());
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
    let mut deformation =
        Deformation { influences_each: 4 * attributes.skin.len(), ..Deformation::default() };
    deformation.targets.resize_with(attributes.targets.len(), MorphTarget::default);
    let mut renumbered = HashMap::with_capacity(vertices.min(corners.count));
    let mut used = Vec::with_capacity(corners.count);
    for corner in 0..corners.count {
        let index = indices.as_ref().map_or(corner, |indices| indices.number(corner, 0) as usize);
        if index >= vertices {
            return Err(format!("there is no vertex {index}: the primitive has {vertices}"));
        }
        used.push(
            *renumbered
                .entry(index)
                .or_insert_with(|| attributes.push(index, space, &mut mesh, &mut deformation)),
        );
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
    Ok((mesh, deformation))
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
    /// Each morph target's offsets of positions, normals and tangents.
    targets: Vec<[Option<Reader<'a>>; 3]>,
}

impl<'a> Attributes<'a> {
    fn new(document: &'a Document, primitive: &Primitive, wanted: &Wanted) -> Result<Option<Self>, String> {
        let uv_sets = wanted.uv_sets;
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
        for set in (0..).take_while(|_| wanted.skin) {
            let (Some(joints), Some(weights)) =
                (open(index(&format!("JOINTS_{set}")))?, open(index(&format!("WEIGHTS_{set}")))?)
            else {
                break;
            };
            skin.push((joints, weights.into_fractions()));
        }
        let mut targets = Vec::new();
        for target in primitive.targets.iter().filter(|_| wanted.targets) {
            let [positions, normals, tangents] =
                ["POSITION", "NORMAL", "TANGENT"].map(|name| open(target.get(name).copied()));
            targets.push([positions?, normals?, tangents?]);
        }
        let normals = open(index("NORMAL"))?;
        // Tangents mean nothing without the normals that they were made for.
        let tangents = open(index("TANGENT").filter(|_| normals.is_some()))?;
        let uvs = open(index(&format!("TEXCOORD_{}", uv_sets.first().unwrap_or(&0))))?;
        let second_uvs = open(uv_sets.get(1).and_then(|set| index(&format!("TEXCOORD_{set}"))))?;
        let colors = open(index("COLOR_0"))?.map(Reader::into_fractions);
        Ok(Some(Self { positions, normals, tangents, uvs, second_uvs, colors, skin, targets }))
    }

    /// Adds a vertex to the mesh, and returns its index there.
    fn push(
        &self,
        index: usize,
        space: ColorSpace,
        mesh: &mut TriangleMesh,
        deformation: &mut Deformation,
    ) -> u32 {
        let triple = |reader: &Option<Reader>| reader.as_ref().map(|reader| reader.vector(index).truncate());
        for ([positions, normals, tangents], target) in self.targets.iter().zip(&mut deformation.targets) {
            target.positions.extend(triple(positions));
            target.normals.extend(triple(normals));
            target.tangents.extend(triple(tangents));
        }
        deformation.influences.extend(self.skin.iter().flat_map(|(joints, weights)| {
            (0..4).map(|k| (joints.number(index, k) as u32, weights.number(index, k) as f32))
        }));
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
        mesh.tangents.extend(self.tangents.as_ref().map(|tangents| tangents.vector(index)));
        mesh.second_uvs.extend(uv(&self.second_uvs));
        mesh.push_vertex(Vertex {
            position: self.positions.vector(index).truncate(),
            normal: triple(&self.normals).unwrap_or_default().normalize_or_zero(),
            uv: uv(&self.uvs),
            color: self.colors.as_ref().map(color),
        })
    }
}
