//! Looks inside one pixel. Nothing is worked out a second way: the frame is drawn again, into the G-buffer
//! and then with one light at a time, and the pixel is read from each.

mod magnifier;

use std::fmt;

use bevy_ecs::prelude::*;
use glam::{UVec2, Vec2, Vec3};
use serde::Serialize;

use crate::{
    ecs::{
        Camera, Clock, GlobalTransform, Mesh, Overlay, Presenter, SceneBounds, SceneSettings, Survey, path_of,
    },
    engine::Engine,
    error::printable,
    geometry::Topology,
    render::{Antialias, Picture, Quality, Settings},
    shade::{LightKind, LightSource, Material, ToneMap},
};

/// Each costs a frame.
const MOST_LIGHTS: usize = 16;

/// What went into a pixel. It prints as a few lines.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// Its column and row.
    pub pixel: UVec2,
    /// What lies at its centre.
    pub fragment: Option<Fragment>,
    /// The name of each of the first 16 lights, and what it adds there before tone mapping.
    pub lights: Vec<(String, Vec3)>,
    /// What is there without them: ambient light, the sky, emission and the background.
    pub other_light: Vec3,
    /// Its final bytes, after anti-aliasing, tone mapping and encoding.
    pub color: [u8; 4],
    /// The pixels around it, enlarged, with their samples and the triangle's edges.
    #[serde(skip)]
    pub magnifier: Picture,
}

/// The surface at the centre of a pixel.
#[derive(Clone, Debug, Serialize)]
pub struct Fragment {
    /// The entity's path.
    pub entity: String,
    /// The triangle's index in its mesh.
    pub triangle: u32,
    /// The weights of its corners.
    pub barycentrics: Vec3,
    /// The distance along the view's axis.
    pub depth: f32,
    /// The shading normal in the world.
    pub normal: Vec3,
    /// The texture coordinates, if the material has a use for any.
    pub uv: Option<Vec2>,
    /// The mip level of its colour texture. A fraction blends two levels.
    pub mip_level: Option<f32>,
}

impl Engine {
    /// Looks inside a pixel of the current frame. One outside the picture stands for the nearest in it.
    pub fn inspect(&mut self, pixel: UVec2) -> Inspection {
        // None of these frames is to be seen.
        let presenter = self.world.remove_non_send::<Presenter>();
        let overlay = std::mem::take(&mut *self.world.resource_mut::<Overlay>());
        let asked = std::mem::take(&mut *self.world.resource_mut::<Survey>());

        let size = self.world.resource::<crate::Viewport>().0;
        let pixel = pixel.min(size - 1);
        let index = (pixel.y * size.x + pixel.x) as usize;
        let (lights, other_light) = self.light_by_light(index);
        let all = Survey {
            normals: true,
            hits: true,
            lookups: true,
            least_alpha: asked.least_alpha,
            ..Survey::default()
        };
        self.world.insert_resource(all);
        let color = self.redraw().pixels()[index];
        let (fragment, corners) = self.fragment(index).unzip();
        let view = self.world.resource::<Camera>().view(size, &self.world.resource::<SceneBounds>().0);
        let corners = corners.flatten().map(|corners| corners.map(|corner| view.homogeneous_pixel(corner)));
        let magnifier = magnifier::draw(
            self.picture(),
            pixel,
            self.world.resource::<SceneSettings>().0.sampling(),
            corners,
        );

        self.world.insert_resource(asked);
        self.world.insert_resource(overlay);
        presenter.into_iter().for_each(|presenter| self.world.insert_non_send(presenter));
        Inspection { pixel, fragment, lights, other_light, color, magnifier }
    }

    fn redraw(&mut self) -> &Picture {
        self.render(self.world.resource::<Clock>().seconds)
    }

    /// What the survey holds at a pixel, and its triangle's corners in the world.
    fn fragment(&self, index: usize) -> Option<(Fragment, Option<[Vec3; 3]>)> {
        let survey = self.world.resource::<Survey>();
        let entity = self.world.entity(survey.entities().nth(index)??);
        let (Mesh(mesh), material, global) =
            (entity.get()?, entity.get::<Material>()?, entity.get::<GlobalTransform>()?);
        let hit = survey.hits()[index];
        let lookup = survey.gbuffer.lookups[index];
        let fragment = Fragment {
            entity: path_of(&self.world, entity.id()),
            triangle: hit.triangle,
            barycentrics: hit.barycentrics,
            depth: survey.depths()[index],
            normal: survey.normals()[index],
            uv: material.needs_uvs().then_some(lookup.truncate()),
            mip_level: material.texture.as_ref().map(|_| lookup.z),
        };
        let triangle = mesh
            .triangles()
            .find(|&(number, _)| number == hit.triangle)
            .filter(|_| mesh.topology == Topology::Triangles);
        Some((
            fragment,
            triangle
                .map(|(_, corners)| corners.map(|corner| global.world_from_model.transform_point3(corner))),
        ))
    }

    /// Light adds up, so what a lamp gives is the difference that it makes on its own.
    fn light_by_light(&mut self, index: usize) -> (Vec<(String, Vec3)>, Vec3) {
        let settings = self.world.resource::<SceneSettings>().0.clone();
        let quality = if settings.quality == Quality::Best { Quality::Good } else { settings.quality };
        let plain = Settings {
            tone_map: ToneMap::None,
            antialias: Antialias::Off,
            debug_view: None,
            quality,
            ..settings.clone()
        };
        self.world.insert_resource(SceneSettings(plain));
        let mut all = self.world.query::<(Entity, &LightSource)>();
        let mut lamps: Vec<_> = all
            .iter(&self.world)
            .filter(|(_, light)| light.intensity > 0.0)
            .map(|(entity, light)| (entity, light.clone()))
            .collect();
        lamps.sort_by_key(|(entity, _)| entity.index());
        lamps.truncate(MOST_LIGHTS);

        let mut lit_by = |only: Option<Entity>| {
            for (entity, light) in &lamps {
                let intensity = if only == Some(*entity) { light.intensity } else { 0.0 };
                self.world.entity_mut(*entity).insert(LightSource { intensity, ..light.clone() });
            }
            settings
                .color_space
                .convert_linear(self.redraw().light().nth(index).unwrap_or_default().truncate())
        };
        let other = lit_by(None);
        let added: Vec<Vec3> = lamps.iter().map(|&(entity, _)| lit_by(Some(entity)) - other).collect();

        self.world.insert_resource(SceneSettings(settings));
        let named = lamps.into_iter().zip(1..).map(|((entity, light), number)| {
            let kind = match light.kind {
                LightKind::Directional { .. } => "directional",
                LightKind::Spot { .. } => "spot",
                _ => "point",
            };
            let mut entity = self.world.entity_mut(entity);
            entity
                .insert(light)
                .get::<Name>()
                .map_or(format!("light {number}, {kind}"), |name| printable(name))
        });
        (named.zip(added).collect(), other)
    }
}

impl Inspection {
    /// The entity and its depth.
    pub fn headline(&self) -> String {
        let named = |Fragment { entity, depth, .. }: &Fragment| format!("{entity}, at a depth of {depth:.3}");
        self.fragment.as_ref().map_or("nothing is there".into(), named)
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.headline())?;
        let mut row = |name: &str, value: String| writeln!(out, "{name:22} {value}");
        // Rounding first keeps a minus sign off a zero.
        let numbers = |values: &[f32]| {
            values
                .iter()
                .map(|value| format!("{:.3}", (value * 1e3).round() / 1e3 + 0.0))
                .collect::<Vec<_>>()
                .join(", ")
        };
        row("pixel", format!("{}, {}", self.pixel.x, self.pixel.y))?;
        if let Some(Fragment { triangle, barycentrics, normal, uv, mip_level, .. }) = &self.fragment {
            row("triangle", triangle.to_string())?;
            row("barycentrics", numbers(barycentrics.as_ref()))?;
            row("normal", numbers(normal.as_ref()))?;
            uv.iter().try_for_each(|uv| row("texture coordinates", numbers(uv.as_ref())))?;
            mip_level.iter().try_for_each(|level| row("mip level", format!("{level:.2}")))?;
        }
        for (name, light) in &self.lights {
            row(name, numbers(light.as_ref()))?;
        }
        row("all other light", numbers(self.other_light.as_ref()))?;
        let [red, green, blue, alpha] = self.color;
        write!(out, "{:22} {red}, {green}, {blue}, alpha {alpha}", "final colour")
    }
}
