//! One FBX mesh as parts, one for each of its materials.

use std::collections::HashMap;

use glam::{DAffine3, DVec2, DVec4, Vec3};

use super::values::{matrix, vector};
use crate::{
    geometry::{Deformation, MorphTarget, TriangleMesh, Vertex},
    load::{
        MeshOptions, Part,
        deformable::{
            Skin, {self},
        },
    },
    memory::Budget,
    shade::Material,
    texture::ColorSpace,
};

/// ufbx sorts a vertex's joints by weight, and those after this many move it by next to nothing.
const MOST_INFLUENCES: usize = 32;

/// The mesh's blend shapes, each of which becomes a morph target.
pub fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.into_iter().flat_map(|deformer| &deformer.channels)
}

/// Each part, and where it lies in the mesh's space, or if it has a skin in the model's.
pub fn read(
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
    weights: &[f32],
    material: impl Fn(usize) -> Option<Material>,
    budget: &mut Budget,
    options: &MeshOptions,
) -> Result<Vec<(Part, DAffine3)>, String> {
    let deformer = mesh.skin_deformers.first().map(|deformer| &**deformer);
    let influences_each =
        deformer.map_or(0, |deformer| deformer.max_weights_per_vertex.clamp(1, MOST_INFLUENCES));
    let each = influences_each as u64 * deformable::INFLUENCE_BYTES
        + weights.len() as u64 * deformable::TARGET_BYTES;
    budget.claim_mesh(mesh.num_triangles, mesh.num_indices)?;
    budget.claim((mesh.num_indices as u64).saturating_mul(each), "its skins and blend shapes")?;
    let skin = deformer.map(|deformer| read_skin(node, deformer)).unwrap_or_default();

    let used = mesh.material_parts.iter().filter(|part| part.num_triangles > 0);
    let parts = used.map(|part| {
        let (triangles, points) = read_faces(mesh, &part.face_indices, options.space);
        let deformation = Deformation {
            influences: deformer
                .iter()
                .flat_map(|deformer| {
                    points.iter().flat_map(|&point| influences(deformer, point, influences_each))
                })
                .collect(),
            influences_each,
            targets: blend_channels(mesh).map(|channel| morph_target(channel, &points)).collect(),
        };
        deformable::pack(triangles, deformation, &skin, weights, material(part.index as usize), options)
    });
    Ok(parts.collect())
}

fn read_skin(node: &ufbx::Node, deformer: &ufbx::SkinDeformer) -> Skin {
    let mut skin = Skin::default();
    let mut push = |node: &ufbx::Node, inverse_bind| {
        skin.push(Some(node.element.typed_id as usize), matrix(&node.node_to_world), matrix(inverse_bind))
    };
    for cluster in &deformer.clusters {
        match &cluster.bone_node {
            Some(bone) => push(bone, &cluster.geometry_to_bone),
            None => push(node, &node.geometry_to_node),
        }
    }
    push(node, &node.geometry_to_node);
    skin
}

/// These faces as a mesh, and the control point that each of its vertices is at.
fn read_faces(mesh: &ufbx::Mesh, faces: &[u32], space: ColorSpace) -> (TriangleMesh, Vec<usize>) {
    let mut triangles = TriangleMesh::default();
    let mut points = Vec::new();
    let mut known = HashMap::new();
    let mut corners = Vec::new();
    for face in faces.iter().map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices >= 3) {
        corners.clear();
        for corner in (face.index_begin as usize..).take(face.num_indices as usize) {
            let point = mesh.vertex_indices[corner] as usize;
            let vertex = read_vertex(mesh, corner, space);
            let attributes = [
                vertex.normal.extend(0.0),
                vertex.uv.unwrap_or_default().extend(0.0).extend(0.0),
                vertex.color.unwrap_or_default(),
            ];
            let key = (point, attributes.map(|values| values.to_array().map(f32::to_bits)));
            corners.push(*known.entry(key).or_insert_with(|| {
                points.push(point);
                triangles.push_vertex(vertex)
            }));
        }
        triangles.push_polygon(&corners);
    }
    (triangles, points)
}

fn read_vertex(mesh: &ufbx::Mesh, corner: usize, space: ColorSpace) -> Vertex {
    let color = mesh.vertex_color.exists.then(|| mesh.vertex_color[corner]);
    Vertex {
        position: vector(mesh.vertex_position[corner]),
        normal: if mesh.vertex_normal.exists {
            vector(mesh.vertex_normal[corner]).normalize_or_zero()
        } else {
            Vec3::ZERO
        },
        uv: mesh.vertex_uv.exists.then(|| mesh.vertex_uv[corner]).map(|uv| DVec2::new(uv.x, uv.y).as_vec2()),
        // Their alpha holds masks for games as often as opacity.
        color: color
            .map(|own| space.decode(DVec4::new(own.x, own.y, own.z, own.w).as_vec4().truncate()).extend(1.0)),
    }
}

fn influences(deformer: &ufbx::SkinDeformer, point: usize, count: usize) -> impl Iterator<Item = (u32, f32)> {
    let own = deformer.vertices.get(point).and_then(|vertex| {
        deformer.weights.get(vertex.weight_begin as usize..)?.get(..vertex.num_weights as usize)
    });
    let given = own.into_iter().flatten().map(|weight| (weight.cluster_index, weight.weight as f32));
    given.chain(std::iter::repeat((0, 0.0))).take(count)
}

fn morph_target(channel: &ufbx::BlendChannel, points: &[usize]) -> MorphTarget {
    let offsets = |shape: &ufbx::Ref<ufbx::BlendShape>| {
        points.iter().map(|&point| vector(ufbx::get_blend_shape_vertex_offset(shape, point))).collect()
    };
    MorphTarget {
        positions: channel.target_shape.as_ref().map(offsets).unwrap_or_default(),
        ..MorphTarget::default()
    }
}
