//! Every test that goes through the public interface or the binary, a file for each feature.

mod blending;
mod commands;
mod coverage;
mod demo;
mod fills;
mod grids;
mod hierarchy;
mod lighting;
mod maps;
mod obj;
mod reference;
mod reflections;
mod scene_files;
mod shadows;
mod support;
mod systems;
mod textures;
mod tri;
