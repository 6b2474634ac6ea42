//! Decides which files get a KeptnAppCreationRequest, so that each release has one for each of its apps.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::app::{App, GROUP, REQUEST_KIND};
use super::context::{Context, Created, Findings};
use crate::diagnostic::{Diagnostic, Topic};
use crate::repository::kustomize::WorkloadInBuild;
use crate::stream::Address;
use crate::yaml::Problem;

/// What is deployed together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unit<'r> {
    Build(usize),
    /// The files of one folder, or else the whole stream.
    Folder(Option<&'r Path>),
}

/// A release, a namespace and the name of an app.
type Need<'r> = (Unit<'r>, String, String);

pub struct KeptnRequests<'r> {
    context: Context<'r>,
    apps: Mutex<BTreeMap<Address, (App, Vec<WorkloadInBuild>)>>,
}

pub fn is_request(group: &str, kind: &str) -> bool {
    group == GROUP && kind == REQUEST_KIND
}

impl<'r> KeptnRequests<'r> {
    pub fn new(context: Context<'r>) -> Self {
        Self {
            context,
            apps: Mutex::default(),
        }
    }

    pub fn add(&self, address: Address, app: App, mut appearances: Vec<WorkloadInBuild>) {
        appearances.retain(|one| !one.build.is_just_a_file);
        self.apps
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(address, (app, appearances));
    }

    fn folder_of(&self, input: usize) -> Option<&'r Path> {
        let release = self.context.release;
        release.sources[input]
            .location()
            .filter(|_| !release.is_stream())?
            .parent()
    }

    fn needs(
        &self,
        Address { input, .. }: Address,
        app: &App,
        appearances: &[WorkloadInBuild],
    ) -> Vec<Need<'r>> {
        let need = |unit, namespace| {
            (
                unit,
                self.context
                    .config
                    .namespace_or_default(namespace)
                    .to_owned(),
                app.name.clone(),
            )
        };
        match appearances {
            [] => vec![need(
                Unit::Folder(self.folder_of(input)),
                app.namespace.as_deref(),
            )],
            _ => appearances
                .iter()
                .map(|one| need(Unit::Build(one.id().0), one.member().namespace()))
                .collect(),
        }
    }

    pub fn finish(&self, findings: &mut Findings) -> Result<(), Diagnostic> {
        let Context {
            config,
            release,
            kustomizations,
            ..
        } = self.context;
        if !config.rules.iter().any(|rule| rule.keptn) {
            return Ok(());
        }
        let apps = self.apps.lock().unwrap_or_else(PoisonError::into_inner);
        let mut all: Vec<_> = apps
            .iter()
            .map(|(&at, (app, builds))| (at, app, builds, self.needs(at, app, builds)))
            .collect();
        let mut is_multi_service = HashMap::<_, bool>::new();
        for (need, app) in all
            .iter()
            .flat_map(|(_, app, _, needs)| needs.iter().map(move |need| (need.clone(), app)))
        {
            *is_multi_service.entry(need).or_default() |= app.is_multi_service;
        }

        let mut met = HashSet::new();
        // One that cannot be read would be written a second time.
        release.resources(is_request)?;
        for found in release.resources_with_context(is_request) {
            let (folder, id) = (self.folder_of(found.input), found.resource.id());
            let need = |folder| {
                (
                    Unit::Folder(folder),
                    config
                        .namespace_or_default(id.namespace.as_deref())
                        .to_owned(),
                    id.name.clone(),
                )
            };
            met.insert(need(folder));
            // A request in a folder of its own serves the folders beside it.
            met.extend(
                folder
                    .filter(|_| !is_multi_service.contains_key(&need(folder)))
                    .map(|folder| need(folder.parent())),
            );
        }
        // The file that the most builds share serves them all.
        all.sort_by_key(|(.., needs)| std::cmp::Reverse(needs.len()));
        let mut created = BTreeMap::new();
        for (address, app, appearances, needs) in all {
            let is_met = |(place, need @ (unit, namespace, name)): (usize, &Need<'r>)| match unit {
                Unit::Folder(Some(folder)) => folder.ancestors().any(|it| {
                    met.contains(&(Unit::Folder(Some(it)), namespace.clone(), name.clone()))
                }),
                Unit::Folder(None) => met.contains(need),
                Unit::Build(_) => {
                    met.contains(need)
                        || !appearances[place]
                            .meant_by(REQUEST_KIND, name, config.namespace.as_deref())
                            .is_empty()
                }
            };
            let lacking: Vec<_> = needs
                .iter()
                .enumerate()
                .filter(|&need| !is_met(need))
                .map(|(place, _)| place)
                .collect();
            let warn = |message: String, help: &str| {
                release.sources[address.input]
                    .locate(Topic::Overlay.warning(Problem::at(address.mark, message).help(help)))
                    .about(app.id())
            };
            let moves = appearances
                .iter()
                .find_map(|one| one.member().moved_alone_by());
            let patches = || {
                kustomizations
                    .would_patch(address.input, &app.id())
                    .filter(|_| !appearances.is_empty())
            };
            let repeated = needs
                .iter()
                .enumerate()
                .find(|(place, need)| needs[..*place].contains(need));
            let hindrance = match (moves.or_else(patches), repeated) {
                (Some(by), _) => Some(format!(
                    "a patch or a replacement in {} would select it too, or move only its workload",
                    release.sources[by].name
                )),
                (None, Some((place, _))) => Some(format!(
                    "the build of {} would have it twice",
                    release.sources[appearances[place].build.input].name
                )),
                (None, None) => None,
            };
            if let Some(hindrance) = hindrance.filter(|_| !lacking.is_empty()) {
                let message = format!("it is not added, since {hindrance}");
                findings.messages.push(warn(
                    message,
                    "stamp the build, with `kustomize build | podstamp --keptn`",
                ));
            } else if lacking.len() == needs.len() {
                let app = App {
                    is_multi_service: needs.iter().any(|need| is_multi_service[need]),
                    ..app.clone()
                };
                created.insert(
                    address,
                    Created {
                        input: address.input,
                        id: app.id(),
                        body: app.request(),
                    },
                );
                met.extend(needs);
            } else if let Some(&place) = lacking.first() {
                let build = &release.sources[appearances[place].build.input].name;
                let message = format!(
                    "the build of {build} lacks it, and in this file it would be a duplicate in another build"
                );
                findings.messages.push(warn(
                    message,
                    "move the request to a file that all its builds include",
                ));
            }
        }
        findings.created.extend(created.into_values());
        Ok(())
    }
}
