//! Decides which files get a KeptnAppCreationRequest, so that each release has one for each of its apps.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::index::RepositoryIndex;
use super::kustomize::{BuildId, WorkloadInBuild};
use super::placement::Placement;
use crate::diagnostic::{Diagnostic, Topic};
use crate::input::{Address, InputId};
use crate::run::{Created, KeptnApps, Run};
use crate::stamp::app::{GROUP, KeptnApp, REQUEST_KIND};
use crate::yaml::Problem;

/// What is deployed together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum DeployedUnit<'r> {
    /// By the id of the build.
    Build(BuildId),
    /// The files of one folder. Stdin has no folder.
    Folder(Option<&'r Path>),
}

/// A request that a release has to hold.
#[derive(Clone, PartialEq, Eq, Hash)]
struct NeededRequest<'r> {
    unit: DeployedUnit<'r>,
    namespace: String,
    name: String,
}

struct WorkloadOfApp<'r> {
    address: Address,
    app: KeptnApp,
    builds: Vec<WorkloadInBuild>,
    /// One for each of `builds`, or else one for its folder.
    needs: Vec<NeededRequest<'r>>,
}

struct RequestPlanner<'a, 'r> {
    index: &'a RepositoryIndex<'r>,
    /// Whether any workload names the app, rather than just itself.
    is_multi_service: HashMap<NeededRequest<'r>, bool>,
    met: HashSet<NeededRequest<'r>>,
}

pub fn add_missing(
    index: &RepositoryIndex<'_>,
    placement: &Placement<'_>,
    apps: KeptnApps,
    run: &mut Run,
) -> Result<(), Diagnostic> {
    if !index.config.rules.iter().any(|rule| rule.keptn) {
        return Ok(());
    }
    let mut planner = RequestPlanner {
        index,
        is_multi_service: HashMap::new(),
        met: HashSet::new(),
    };
    let mut workloads = Vec::new();
    for (address, app) in apps {
        workloads.push(planner.add_workload(address, app, placement.workloads_at(address)));
    }
    planner.add_existing_requests()?;

    // The file that the most builds share serves them all.
    workloads.sort_by_key(|workload| Reverse(workload.needs.len()));
    let mut created = BTreeMap::new();
    for workload in workloads {
        let address = workload.address;
        match planner.request_for(&workload) {
            Ok(Some(app)) => {
                created.insert(address, Created::keptn_request(&app, address.input));
            }
            Ok(None) => {}
            Err(problem) => {
                let warning = Topic::Overlay.warning(problem.or_at(address.mark));
                let source = index.files.sources[address.input];
                run.messages
                    .add([source.locate(warning).about(workload.app.id())]);
            }
        }
    }
    run.created = created.into_values().collect();
    Ok(())
}

impl<'r> RequestPlanner<'_, 'r> {
    fn add_workload(
        &mut self,
        address: Address,
        app: KeptnApp,
        mut builds: Vec<WorkloadInBuild>,
    ) -> WorkloadOfApp<'r> {
        builds.retain(|workload| !workload.build.is_just_a_file);
        let mut needs = Vec::new();
        for workload in &builds {
            let unit = DeployedUnit::Build(workload.id().build);
            needs.push(self.need(unit, workload.resource().namespace(), &app.name));
        }
        if builds.is_empty() {
            let unit = DeployedUnit::Folder(self.folder_of(address.input));
            needs.push(self.need(unit, app.namespace.as_deref(), &app.name));
        }
        for need in &needs {
            *self.is_multi_service.entry(need.clone()).or_default() |= app.is_multi_service;
        }
        WorkloadOfApp {
            address,
            app,
            builds,
            needs,
        }
    }

    fn add_existing_requests(&mut self) -> Result<(), Diagnostic> {
        let is_request = |group: &str, kind: &str| (group, kind) == (GROUP, REQUEST_KIND);
        // One that cannot be read would be written a second time.
        self.index.files.targets.resources(is_request)?;
        for request in self.index.files.whole_resources(is_request) {
            let id = request.resource.id();
            let folder = self.folder_of(request.input);
            let in_own_folder = self.need(
                DeployedUnit::Folder(folder),
                id.namespace.as_deref(),
                &id.name,
            );
            // A request in a folder of its own serves the folders beside it.
            if let Some(folder) = folder
                && !self.is_multi_service.contains_key(&in_own_folder)
            {
                let unit = DeployedUnit::Folder(folder.parent());
                self.met.insert(NeededRequest {
                    unit,
                    ..in_own_folder.clone()
                });
            }
            self.met.insert(in_own_folder);
        }
        Ok(())
    }

    /// The app whose request goes into the workload's file, if any. An error says why a needed one cannot.
    fn request_for(&mut self, workload: &WorkloadOfApp<'r>) -> Result<Option<KeptnApp>, Problem> {
        let lacking: Vec<_> = (0..workload.needs.len())
            .filter(|&need| !self.is_met(workload, need))
            .collect();
        let Some(&first_lacking) = lacking.first() else {
            return Ok(None);
        };
        if let Some(hindrance) = self.hindrance(workload) {
            let problem = Problem::new(format!("it is not added, since {hindrance}"));
            return Err(problem.help("stamp the build, with `kustomize build | podstamp --keptn`"));
        }
        if lacking.len() < workload.needs.len() {
            let build = self.name_of(workload.builds[first_lacking].build.input);
            let message = format!(
                "the build of {build} lacks it, and in this file it would be a duplicate in another build"
            );
            return Err(Problem::new(message)
                .help("move the request to a file that all its builds include"));
        }
        let is_multi_service = workload
            .needs
            .iter()
            .any(|need| self.is_multi_service[need]);
        self.met.extend(workload.needs.iter().cloned());
        Ok(Some(KeptnApp {
            is_multi_service,
            ..workload.app.clone()
        }))
    }

    fn is_met(&self, workload: &WorkloadOfApp<'r>, need_index: usize) -> bool {
        let need = &workload.needs[need_index];
        match need.unit {
            DeployedUnit::Folder(None) => self.met.contains(need),
            DeployedUnit::Folder(Some(folder)) => folder.ancestors().any(|ancestor| {
                let unit = DeployedUnit::Folder(Some(ancestor));
                self.met.contains(&NeededRequest {
                    unit,
                    ..need.clone()
                })
            }),
            DeployedUnit::Build(_) => {
                let default_namespace = self.index.config.namespace.as_deref();
                let in_build = workload.builds[need_index].meant_by(
                    REQUEST_KIND,
                    &need.name,
                    default_namespace,
                );
                self.met.contains(need) || !in_build.is_empty()
            }
        }
    }

    /// Why a request in the workload's file would come out wrong in a build.
    fn hindrance(&self, workload: &WorkloadOfApp<'r>) -> Option<String> {
        if workload.builds.is_empty() {
            return None;
        }
        let mover = workload
            .builds
            .iter()
            .find_map(|build| build.resource().moved_alone_by());
        let patcher = || {
            self.index
                .kustomizations
                .would_patch(workload.address.input, &workload.app.id())
        };
        if let Some(input) = mover.or_else(patcher) {
            let file = self.name_of(input);
            return Some(format!(
                "a patch or a replacement in {file} would select it too, or move only its workload"
            ));
        }
        for (index, need) in workload.needs.iter().enumerate() {
            if workload.needs[..index].contains(need) {
                let build = self.name_of(workload.builds[index].build.input);
                return Some(format!("the build of {build} would have it twice"));
            }
        }
        None
    }

    fn need(
        &self,
        unit: DeployedUnit<'r>,
        namespace: Option<&str>,
        name: &str,
    ) -> NeededRequest<'r> {
        let namespace = self.index.config.namespace_or_default(namespace).to_owned();
        NeededRequest {
            unit,
            namespace,
            name: name.to_owned(),
        }
    }

    fn folder_of(&self, input: InputId) -> Option<&'r Path> {
        self.index.files.sources[input].location()?.parent()
    }

    fn name_of(&self, input: InputId) -> &'r str {
        &self.index.files.sources[input].name
    }
}
