//! Reads the entries that add resources: files, bases, components, charts and generators.

use super::KustomizationReader;
use super::references::is_remote;
use crate::k8s::Store;
use crate::repository::files::FileRole;
use crate::repository::kustomize::file_tree::Referent;
use crate::repository::kustomize::layer::LayerEntry;
use crate::repository::kustomize::steps::{BuildAction, Generator, Unseen};
use crate::repository::kustomize::value::BuiltValue;

impl KustomizationReader<'_, '_> {
    pub(super) fn read_resource(&mut self, entry: LayerEntry<'_>) {
        match self.find(self.folder, entry.text()) {
            Some(Referent::File(input)) => self.push(entry, BuildAction::AddFile(input)),
            Some(Referent::Kustomization(base)) => self.push(entry, BuildAction::AddBase(base)),
            None => self.push_unseen_path(entry),
        }
    }

    pub(super) fn read_component(&mut self, entry: LayerEntry<'_>) {
        if let Some(Referent::Kustomization(component)) = self.find(self.folder, entry.text()) {
            self.push(entry, BuildAction::AddComponent(component));
        } else {
            self.push_unseen_path(entry);
            self.push_opaque(entry);
        }
    }

    fn push_unseen_path(&mut self, entry: LayerEntry<'_>) {
        let path = entry.text();
        let unseen = if is_remote(path) {
            Unseen::Remote(path.to_owned())
        } else {
            Unseen::Other
        };
        self.push(entry, BuildAction::AddUnseen(unseen));
    }

    pub(super) fn read_chart(&mut self, entry: LayerEntry<'_>) {
        let name = entry.value.text("name").or(entry.value.text("chartName"));
        let chart = Unseen::Chart(name.unwrap_or_default().to_owned());
        self.push(entry, BuildAction::AddUnseen(chart));
    }

    pub(super) fn read_generator(
        &mut self,
        store: Store,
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
            if let Some(input) = self.find_file(self.folder, path) {
                self.uses.roles.insert(input, FileRole::GeneratorData);
            }
        }
        let generator = Generator::new(store, entry.value, shared_options);
        self.push(entry, BuildAction::Generate(generator));
    }
}
