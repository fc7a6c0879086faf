//! Every test that goes through the public interface or the binary, a file for each feature.

mod blending;
mod commands;
mod coverage;
mod demo;
mod fills;
mod gltf;
mod grids;
mod hierarchy;
mod lighting;
mod maps;
mod obj;
mod ply_stl;
mod reference;
mod reflections;
mod scene_files;
mod shadows;
mod side_files;
mod support;
mod survival;
mod systems;
mod textures;
mod threemf;
mod tri;
