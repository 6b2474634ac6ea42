//! Reads the entries that add resources: files, bases, components, charts and generators.

use super::KustomizationReader;
use super::references::local_dead_end;
use crate::k8s::ConfigKind;
use crate::repository::files::FileRole;
use crate::repository::kustomize::file_tree::Referent;
use crate::repository::kustomize::layer::LayerEntry;
use crate::repository::kustomize::steps::{
    BuildAction, DeadEnd, Generator, PatchTarget, UnfollowedCause, UnfollowedStep,
};
use crate::repository::kustomize::value::BuiltValue;

impl KustomizationReader<'_, '_> {
    pub(super) fn read_resource(&mut self, entry: LayerEntry<'_>) {
        match self.find(self.folder, entry.text()) {
            Ok(Referent::File(input)) => self.push(entry, BuildAction::AddFile(input)),
            Ok(Referent::Kustomization(base)) => self.push(entry, BuildAction::AddBase(base)),
            Err(dead_end) => {
                self.push_unfollowed(entry, UnfollowedStep::adding_resources(dead_end))
            }
        }
    }

    pub(super) fn read_component(&mut self, entry: LayerEntry<'_>) {
        let dead_end = match self.find(self.folder, entry.text()) {
            Ok(Referent::Kustomization(component)) => {
                self.push(entry, BuildAction::AddComponent(component));
                return;
            }
            Ok(Referent::File(_)) => local_dead_end(
                UnfollowedCause::InvalidKustomization,
                self.folder,
                entry.text(),
            ),
            Err(dead_end) => dead_end,
        };
        let mut step = UnfollowedStep::adding_resources(dead_end);
        step.may_change.push(PatchTarget::everything());
        self.push_unfollowed(entry, step);
    }

    pub(super) fn read_chart(&mut self, entry: LayerEntry<'_>) {
        let name = entry.value.text("name").or(entry.value.text("chartName"));
        let chart = DeadEnd::new(UnfollowedCause::Chart, name.unwrap_or_default());
        self.push_unfollowed(entry, UnfollowedStep::adding_resources(chart));
    }

    pub(super) fn read_generator(
        &mut self,
        store: ConfigKind,
        entry: LayerEntry<'_>,
        shared_options: &BuiltValue,
    ) {
        let mut data_files: Vec<_> = entry.value.texts("files").collect();
        data_files.extend(entry.value.texts("envs"));
        if let Some(env) = entry.value.text("env") {
            data_files.push(env);
        }
        for file in data_files {
            // A file may be written as `KEY=PATH`.
            let path = file.split_once('=').map_or(file, |(_, path)| path);
            // Data that is missing can neither bring pods nor change their keys.
            if let Ok(input) = self.find_file(self.folder, path) {
                self.uses.roles.insert(input, FileRole::GeneratorData);
            }
        }
        let generator = Generator::new(store, entry.value, shared_options);
        self.push(entry, BuildAction::Generate(generator));
    }
}
