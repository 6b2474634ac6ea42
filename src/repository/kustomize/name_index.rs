//! Finds the resources of a build by name.

use std::collections::HashMap;

use super::built_resource::BuiltResource;

/// The place of a resource among those of one build.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourcePlace(pub(super) usize);

#[derive(Clone, Default)]
pub struct NameIndex {
    by_name: HashMap<String, Vec<ResourcePlace>>,
    with_unknown_name: Vec<ResourcePlace>,
}

impl NameIndex {
    /// Lists `resource` under each name that it has had.
    pub fn add(&mut self, place: ResourcePlace, resource: &BuiltResource) {
        self.add_as(place, resource, resource.names());
    }

    pub fn add_as<'n>(
        &mut self,
        place: ResourcePlace,
        resource: &BuiltResource,
        names: impl IntoIterator<Item = &'n str>,
    ) {
        for name in names {
            self.by_name.entry(name.to_owned()).or_default().push(place);
        }
        if resource.identity_doubt().is_some() {
            self.with_unknown_name.push(place);
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// The resources that have or may have this name, in the build's order.
    pub fn candidates(&self, name: &str) -> Vec<ResourcePlace> {
        let mut places = self.with_unknown_name.clone();
        if let Some(named) = self.by_name.get(name) {
            places.extend(named);
        }
        places.sort_unstable();
        places.dedup();
        places
    }
}
