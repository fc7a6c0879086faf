//! `.tri` files: one triangle a line, as nine coordinates and then nine colour values.

use glam::Vec3;

use super::{
    Kind, Loader, MeshOptions, Model, Part, Source,
    text::{finite, lines, without_comment, words},
};
use crate::{
    Result,
    geometry::{Vertex, Welder},
    shade::{Material, Shading},
};

pub fn load(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let source = source.into_text()?;
    let most = lines(&source.bytes).filter(|(_, text)| text.len() >= 35).count();
    loader.budget.claim_mesh(most, 2 * most).map_err(|cause| source.error(cause))?;
    let mut welder = Welder::default();
    for (line, text) in lines(&source.bytes) {
        let mut values = [0.0; 18];
        let mut count = 0;
        for word in words(without_comment(text)) {
            values[count % 18] = finite(word).map_err(|cause| source.error_at(line, cause))? as f32;
            count += 1;
        }
        if count != 0 && count != 18 {
            return Err(source.error_at(
                line,
                format_args!("expected 18 numbers, three corners and then their colours, found {count}"),
            ));
        }
        let [a, b, c, colors @ ..] = [0, 3, 6, 9, 12, 15].map(|start| Vec3::from_slice(&values[start..]));
        if (b - a).as_dvec3().cross((c - a).as_dvec3()).length_squared() > 0.0 {
            let color =
                |k: usize| Some(options.space.decode(colors[k].clamp(Vec3::ZERO, Vec3::ONE)).extend(1.0));
            let corners =
                [0, 1, 2].map(|k| welder.index(Vertex { color: color(k), ..Vertex::at([a, b, c][k]) }));
            welder.mesh.triangles.push(corners);
        }
    }
    let material = Material { shading: Shading::Flat, ..Material::default() };
    let parts = vec![Part::new(&source.stem(), options.geometry(welder.finish()), Some(material))];
    Ok(Model { parts, kind: Kind::Tri, ..Model::default() })
}
