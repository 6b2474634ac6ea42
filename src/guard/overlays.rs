//! Keeps the stamps in a kustomize tree true in the build of each of its kustomizations.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::derived::{Stamp, left_out, stamps_of};
use crate::config::Config;
use crate::diagnostic::{Fault, Topic, listed};
use crate::k8s::{Cause, Facts, Field, Selector, Site, Store, Template, keys};
use crate::kustomize::{Appearance, Aspect, Builds, Kustomizations, Member};
use crate::release::Release;
use crate::stamp::markers::{CHECKSUM_SOURCES, opts_out_of_checksums};
use crate::stamp::{Context, SkippedKey, Subject};
use crate::yaml::Problem;

const REMEDY: &str = "stamp what kustomize builds, with `kustomize build | podstamp` or podstamp as a KRM function";

pub struct Overlays<'r> {
    config: &'r Config,
    release: &'r Release<'r>,
    kustomizations: &'r Kustomizations,
    builds: OnceLock<Builds<'r>>,
}

impl Stamp {
    /// Whether a change to this aspect of the workload may make it false.
    fn rests_on(&self, aspect: &Aspect) -> bool {
        let is_one = |wanted: &str, changed: &Option<String>| changed.as_ref().is_none_or(|changed| changed == wanted);
        let (facts, is_image_key) = (self.facts, keys::is_image_key(&self.key));
        let names = |prefix, container| self.key.strip_prefix(prefix).is_some_and(|name| is_one(name, container));
        match aspect {
            Aspect::Image(container) => facts.images && (!is_image_key || names(keys::IMAGE_PREFIX, container)),
            Aspect::Tag(container) => facts.images && names(keys::TAG_PREFIX, container),
            Aspect::Containers => facts.images && !is_image_key,
            Aspect::References => facts.config,
            Aspect::Data | Aspect::PodMap(_) => false,
            Aspect::Name => facts.name,
            Aspect::Namespace => facts.namespace,
            Aspect::Metadata(Field::Labels, _) => facts.metadata,
            Aspect::Metadata(Field::Annotations, key) => {
                facts.metadata
                    || facts.config && is_one(CHECKSUM_SOURCES, key)
                    || facts.images && key.as_deref() == Some(keys::KBLD_IMAGES)
            }
        }
    }
}

impl<'r> Overlays<'r> {
    pub fn new(Context { config, release, kustomizations, .. }: Context<'r>) -> Self {
        Self { config, release, kustomizations, builds: OnceLock::new() }
    }

    pub fn guard(&self, subject: &mut Subject<'_>) -> Result<(), Fault> {
        match self.kustomizations {
            all if all.is_empty() => {}
            all if all.is_patch(subject.input()) => self.restrain_patch(subject)?,
            _ => {
                self.withhold_false_stamps(subject);
                Field::BOTH.into_iter().for_each(|field| self.note_lost_keys(subject, field));
            }
        }
        Ok(())
    }
}

impl<'r> Overlays<'r> {
    fn builds(&self) -> &Builds<'r> {
        self.builds.get_or_init(|| Builds::of(self.kustomizations, self.release, self.config))
    }

    fn withhold_false_stamps(&self, subject: &mut Subject<'_>) {
        let (mut culprits, mut withheld) = (BTreeSet::new(), BTreeSet::new());
        for stamp in stamps_of(subject).into_iter().filter(|stamp| stamp.facts != Facts::default()) {
            let mut found: Vec<_> = self.builds().too_large.into_iter().collect();
            for appearance in self.builds().appearances(subject.address) {
                found.extend(appearance.member.changed_by(|aspect| stamp.rests_on(aspect)));
                if stamp.facts.config {
                    found.extend(self.changers_of_config(subject, &appearance));
                }
            }
            if found.is_empty() {
                continue;
            }
            stamp.withhold(subject, "a kustomization may make it false");
            culprits.extend(found);
            withheld.insert(stamp.key);
        }
        if !withheld.is_empty() {
            let message = format!("{} {}", self.names_of(&culprits), left_out(&withheld));
            subject.notices.push(Topic::Overlay.warning(Problem::new(message).help(REMEDY)));
        }
    }

    fn names_of(&self, kustomizations: &BTreeSet<usize>) -> String {
        listed(kustomizations.iter().map(|&input| self.release.sources[input].name.as_str()))
    }

    /// A JSON patch that adds a map replaces the one that is there.
    fn note_lost_keys(&self, subject: &mut Subject<'_>, field: Field) {
        let mut requests = subject.workload.pods().iter().flat_map(|pod| pod.draft(field).requests());
        if !requests.any(|(_, request)| request.value.is_some()) {
            return;
        }
        let members = self.builds().appearances(subject.address).map(|appearance| appearance.member);
        let culprits: BTreeSet<_> =
            members.flat_map(|one| one.changed_by(|aspect| *aspect == Aspect::PodMap(field))).collect();
        if !culprits.is_empty() {
            let (culprits, map) = (self.names_of(&culprits), field.key());
            let message = format!("{culprits} may replace all the pod's {map}, and with them those that are set here");
            let help = format!("have the patch set single keys, or {REMEDY}");
            subject.notices.push(Topic::Overlay.note(Problem::new(message).help(help)));
        }
    }

    /// The kustomizations through which the pods may get other data in this build than the checksum covers.
    fn changers_of_config(&self, subject: &Subject<'_>, appearance: &Appearance<'_, '_>) -> Vec<usize> {
        let (usage, sources) = (&subject.config_use, subject.markers.checksum_sources.as_ref());
        let mut names: BTreeSet<_> = usage.names.iter().map(|(store, name)| (*store, name.as_str())).collect();
        if let Some((sources, _)) = sources {
            let all =
                appearance.stores().flat_map(|(store, one)| one.aliases().map(move |name| (store.produces(), name)));
            let is_added = |store, name| sources.added.iter().any(|pattern| pattern.matches(store, name));
            names.extend(all.filter(|&(store, name)| is_added(store, name) && !sources.excludes(store, name)));
        }

        let (mut culprits, mut held) = (Vec::new(), Vec::<(Store, &Member<'_>)>::new());
        for (store, name) in names {
            let stand_ins = Store::STAND_INS.into_iter().filter(|one| usage.has_stand_ins && one.produces() == store);
            let meant = |store| appearance.meant_by(store, name, self.config.namespace.as_deref());
            let found: Vec<_> = stand_ins.chain([store]).flat_map(meant).collect();
            culprits.extend(appearance.unseen_from.filter(|_| found.is_empty()));
            let counts = |one: &&Member<'_>| one.located().is_none_or(|one| !opts_out_of_checksums(&one.resource));
            held.extend(found.into_iter().filter(counts).map(|member| (store, member)));
        }
        // Only the precise checksum holds names. The plain one rests on their order.
        let names_matter = usage.has_stand_ins || !held.is_sorted_by_key(|(store, member)| (*store, member.name()));
        let address = |member: &Member<'_>| member.located().map(|located| located.address());
        for (_, member) in &held {
            let is_covered = address(member).is_some_and(|address| usage.covered.contains(&address));
            culprits.extend((!is_covered).then_some(member.added_by));
            culprits.extend(member.changed_by(|aspect| {
                *aspect == Aspect::Data || *aspect == Aspect::Name && (names_matter || member.is_lost)
            }));
        }
        for &covered in usage.covered.iter().filter(|&&one| held.iter().all(|(_, member)| address(member) != Some(one)))
        {
            // This build lacks an object that another one has.
            culprits.push(appearance.kustomization);
            culprits.extend(self.builds().appearances(covered).next().map(|other| other.member.added_by));
        }
        culprits
    }

    /// A patch shows only part of a workload, and what it holds wins over the base.
    fn restrain_patch(&self, subject: &mut Subject<'_>) -> Result<(), Problem> {
        for stamp in stamps_of(subject) {
            let draft = stamp.template(&mut subject.workload).draft_mut(stamp.field);
            match stamp.is_podstamps_own() {
                true => draft.put(&stamp.key, None, Cause::Derived(stamp.facts), crate::k8s::Origin::Flag("checksums")),
                false => draft.withdraw(|key| key == stamp.key),
            }
            subject.skipped_keys.push(SkippedKey::new(&stamp.key, "it is a patch, whose value would hide the base's"));
        }
        let is_about_derived = |topic| {
            use Topic::*;
            matches!(
                topic,
                AmbiguousSource | MissingFact | NotCovered | OtherNamespace | UnknownSource | UnnamedContainer
            )
        };
        subject.notices.retain(|notice| !is_about_derived(notice.topic));

        let (address, mut is_spared) = (subject.address, false);
        for pod in subject.workload.everywhere_mut() {
            for field in Field::BOTH {
                if !merges_into(&pod.site, field) {
                    is_spared |= pod.draft(field).differences().next().is_some();
                    pod.draft_mut(field).withdraw(|_| true);
                }
            }
            if !pod.site.is_own() && pod.labels.differences().next().is_some() {
                self.builds().patched_by(address).iter().try_for_each(|base| self.check_selector(pod, base))?;
            }
        }
        if is_spared {
            // A key that did not arrive must not leave the workload.
            let own = &mut subject.workload.own.annotations;
            let moved = own.requests().filter(|(_, request)| request.cause == Cause::Copied);
            moved
                .map(|(key, _)| key.to_owned())
                .collect::<Vec<_>>()
                .iter()
                .for_each(|key| own.withdraw(|one| one == key));
            subject.skipped_keys.push(SkippedKey::new("*", "it is a patch that deletes the pod template or has none"));
        }
        Ok(())
    }

    fn check_selector(&self, patch: &Template<'_>, base: &Member<'_>) -> Result<(), Problem> {
        let Some(located) = base.located() else { return Ok(()) };
        let sites = self.config.kinds.sites(&located.resource).unwrap_or_default();
        let Some(site) = sites.iter().find(|site| site.identity == patch.site.identity) else { return Ok(()) };
        let [of_base, of_patch] = [site, &patch.site].map(|site| site.selector().map(Selector::from_node));
        // A label that is removed from a patch keeps the value that it has in the base.
        for (key, value) in patch.labels.differences().filter_map(|(key, ..)| Some((key, patch.labels.text(key)?))) {
            let added = base.selected_labels.iter().rfind(|(added, _)| added == key && of_base.is_some());
            let fails = |selector: &Selector| selector.failing_keys(|_| Some(value)).any(|failing| failing == key);
            let is_restated = of_patch.as_ref().is_some_and(|selector| selector.keys().any(|one| one == key));
            if !is_restated && added.map_or(of_base.as_ref().is_some_and(fails), |(_, wanted)| wanted != value) {
                let (id, file) = (located.resource.id(), &located.source.name);
                let message = format!(
                    "the pod label {key} in this patch would stop the pods from matching the selector of {id} in {file}"
                );
                let help = format!("leave {key} alone; among the labels to copy, `!{key}` does that");
                return Err(Problem::at(patch.labels.mark_of(key), message).help(help));
            }
        }
        Ok(())
    }
}

/// Whether a patch has a pod template at `site`, and deletes neither that nor its map of `field`.
fn merges_into(site: &Site<'_>, field: Field) -> bool {
    let map = site.holder().zip(site.key(field)).and_then(|(holder, key)| holder.get(key));
    let nulls_holder = site.holder().is_none() && site.nearest().get("metadata").is_some();
    let deletes =
        site.trail().iter().chain(&map).any(|node| node.is_null() || node.find_text(&["$patch"]) == Some("delete"));
    site.holder().or(site.pod_spec()).is_some() && !deletes && !nulls_holder
}
