//! The annotations with which a workload asks for something itself.

use std::str::FromStr;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::config::{ChecksumMode, ChecksumSources, KeyPatterns, parse_boolean, split_patterns};
use crate::diagnostic::{Notice, Topic, suggest};
use crate::k8s::{Content, Field, Kinds, Resource, Store, Workload, keys};
use crate::yaml::{self, Mark, Node, Problem, ScalarType};

pub const COPY: &str = "podstamp/copy";
pub const MOVE: &str = "podstamp/move";
pub const COPY_LABELS: &str = "podstamp/copy-labels";
const SKIP: &str = "podstamp/skip";
pub const IMAGE_TAGS: &str = "podstamp/image-tags";
pub const CHECKSUMS: &str = "podstamp/checksums";
pub const CHECKSUM_SOURCES: &str = "podstamp/checksum-sources";
pub const ALL: [&str; 8] = [
    COPY,
    MOVE,
    COPY_LABELS,
    SKIP,
    IMAGE_TAGS,
    CHECKSUMS,
    CHECKSUM_SOURCES,
    keys::KBLD_MARKER,
];

/// Every pattern is tried on every key, and anyone who can create a workload can write a marker.
pub const MAX_PATTERNS: usize = 256;

/// A near miss of kbld's marker holds one of these.
const NEAR_KBLD: [&str; 4] = ["add-pod", "pod-annot", "k14s.io/ad", "k14s.io/Ad"];

/// `false` only if no spelling of a marker, or of any other `podstamp/` key, can be in `document`.
pub fn may_be_in(document: &[u8], is_workload: bool) -> bool {
    static EXACT: LazyLock<[Finder<'_>; 2]> =
        LazyLock::new(|| ["podstamp", "add-pod-annotations"].map(Finder::new));
    // kbld's marker holds a word of its own near misses, so one pass finds both.
    static EXACT_OR_NEAR: LazyLock<Vec<Finder<'_>>> = LazyLock::new(|| {
        ["podstamp"]
            .into_iter()
            .chain(NEAR_KBLD)
            .map(Finder::new)
            .collect()
    });
    yaml::may_spell(document, if is_workload { &EXACT_OR_NEAR } else { &*EXACT })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kbld {
    Copy,
    Move,
    OptOut,
}

#[derive(Clone, Default)]
pub struct Markers {
    /// The first marker, if there is any.
    pub first: Option<(&'static str, Mark)>,
    pub skip: bool,
    pub kbld: Option<Kbld>,
    pub copy: KeyPatterns,
    pub moves: KeyPatterns,
    pub copy_labels: KeyPatterns,
    pub image_tags: Option<bool>,
    /// The inner `None` opts out.
    pub checksums: Option<Option<ChecksumMode>>,
    pub checksum_sources: Option<(ChecksumSources, Mark)>,
}

/// The value of a marker.
struct Given<'g> {
    key: &'g str,
    value: Content<'g>,
    mark: Mark,
}

impl Markers {
    pub fn skipping() -> Self {
        Self {
            skip: true,
            ..Self::default()
        }
    }

    pub fn read(resource: &Resource<'_>, notices: &mut Vec<Notice>) -> Result<Self, Problem> {
        let entries = resource
            .node
            .find(&["metadata", "annotations"])
            .map(Node::entries)
            .unwrap_or_default();
        let given = entries.into_iter().map(|(key, node)| Given {
            key,
            value: Content::Written(node),
            mark: node.mark(),
        });
        Self::of(resource, given, notices)
    }

    /// The markers that `workload` has by now, if a rule has set or removed one.
    pub fn as_changed(
        workload: &Workload<'_>,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Self>, Problem> {
        let own = &workload.own.annotations;
        let given = own.keys().filter_map(|key| {
            Some(Given {
                key,
                value: own.to_copy(key)?.0,
                mark: own.mark_of(key),
            })
        });
        let is_changed = own.requested_keys().any(keys::never_travels);
        is_changed
            .then(|| Self::of(&workload.resource, given, notices))
            .transpose()
    }

    fn of<'g>(
        resource: &Resource<'_>,
        all: impl Iterator<Item = Given<'g>>,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, Problem> {
        let (mut markers, all) = (
            Self::default(),
            all.filter(|given| keys::never_travels(given.key))
                .collect::<Vec<_>>(),
        );
        // A skipped resource is left alone even if its other markers are wrong.
        if all
            .iter()
            .find(|given| given.key == SKIP)
            .map(|skip| skip.yes_or_no(notices))
            .transpose()?
            == Some(true)
        {
            return Ok(Self::skipping());
        }
        for given @ &Given { key, mark, .. } in &all {
            match key {
                keys::KBLD_MARKER => {
                    markers.kbld =
                        Some(given.parse(kbld, r#""true", "copy", "move" or "false""#, notices)?)
                }
                COPY => markers.copy = given.patterns(notices)?,
                MOVE => markers.moves = given.patterns(notices)?,
                COPY_LABELS => markers.copy_labels = given.patterns(notices)?,
                IMAGE_TAGS => markers.image_tags = Some(given.yes_or_no(notices)?),
                CHECKSUMS => {
                    let mode = given.parse(
                        ChecksumMode::parse_switch,
                        r#""true", "precise" or "false""#,
                        notices,
                    )?;
                    markers.checksums = Some(mode);
                    // On a ConfigMap or a Secret, `false` is about that object and needs no template.
                    if mode.is_none() && Store::of(resource.group(), resource.kind).is_some() {
                        continue;
                    }
                }
                CHECKSUM_SOURCES => {
                    markers.checksum_sources = Some((given.patterns(notices)?, mark))
                }
                SKIP | keys::DECLARED | keys::CONFIG_CHECKSUM => {}
                _ => notices.push(unknown(key, mark, suggest::did_you_mean_or_list(key, ALL))),
            }
            markers.first = markers
                .first
                .or_else(|| Some((ALL.into_iter().find(|&marker| marker == key)?, mark)));
        }
        Ok(markers)
    }

    pub fn moves_anything(&self) -> bool {
        self.kbld == Some(Kbld::Move) || !self.moves.included.is_empty()
    }

    /// The warning for a `resource` that has these markers and no pod template.
    pub fn without_template(&self, resource: &Resource<'_>) -> Option<Notice> {
        let (key, mark) = self.first?;
        let problem = Problem::at(
            mark,
            format!(
                "{key} has no effect: this {} has no pod template",
                resource.kind
            ),
        );
        Some(
            Topic::NoTemplate
                .warning(problem.help("put the marker on the workload that holds the template")),
        )
    }
}

fn unknown(key: &str, mark: Mark, help: String) -> Notice {
    Topic::UnknownMarker.warning(Problem::at(mark, format!("{key} is not a marker")).help(help))
}

fn is_near_kbld_marker(key: &str) -> bool {
    let name = || {
        key.rsplit('/')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .replace(['-', '_'], "")
    };
    key != keys::KBLD_MARKER
        && !key.starts_with(keys::OWN_PREFIX)
        && key.len() < 100
        && NEAR_KBLD.iter().any(|word| key.contains(word))
        && strsim::osa_distance(&name(), "addpodannotations") <= 3
}

/// Warnings for the markers of a workload that are misspelt, or in a place where they are not read.
pub fn astray(resource: &Resource<'_>, kinds: &Kinds) -> Vec<Notice> {
    let (sites, mut notices) = (kinds.sites(resource).unwrap_or_default(), Vec::new());
    let templates = sites
        .iter()
        .filter(|site| !site.is_own())
        .map(|site| (site.holder(), "on the pod template"));
    for (holder, place) in [(resource.node.get("metadata"), "among the labels")]
        .into_iter()
        .chain(templates)
    {
        let maps = Field::BOTH
            .map(Field::key)
            .into_iter()
            .chain(["podAnnotations"])
            .filter_map(|map| holder?.get(map));
        for (key, value) in maps.flat_map(Node::written_pairs) {
            if is_near_kbld_marker(key) && resource.annotation(keys::KBLD_MARKER).is_none() {
                notices.push(unknown(
                    key,
                    value.mark(),
                    format!("did you mean {}?", keys::KBLD_MARKER),
                ));
            // Helm's and kustomize's common annotations put a marker in both places, which works.
            } else if ALL.contains(&key) && resource.annotation(key).is_none() {
                let problem = Problem::at(
                    value.mark(),
                    format!("the marker {key} has no effect {place}"),
                );
                notices
                    .push(Topic::MisplacedMarker.warning(
                        problem.help("put it in the workload's own metadata.annotations"),
                    ));
            }
        }
    }
    notices
}

/// Whether a ConfigMap, a Secret or its stand-in asks to be left out of checksums.
pub fn opts_out_of_checksums(object: &Resource<'_>) -> bool {
    let templates = [&["spec", "template"][..], &["spec", "target", "template"]]
        .map(|path| object.node.find(path));
    let mut holders = templates.into_iter().flatten().chain([object.node]);
    holders.any(|holder| {
        holder
            .find_text(&["metadata", "annotations", CHECKSUMS])
            .and_then(parse_boolean)
            == Some(false)
    })
}

/// The text of an annotation or label. Kubernetes refuses one that is not a string, hence the warning.
pub fn text_of<'d>(
    key: &str,
    value: Node<'d>,
    notices: &mut Vec<Notice>,
) -> Result<&'d str, Problem> {
    let text = value.utf8_text(key)?;
    if matches!(
        value.scalar_type(),
        Some(ScalarType::Bool | ScalarType::Number)
    ) {
        let message = format!(
            "the value of {key} is {}, which Kubernetes refuses; it is taken as text",
            value.describe()
        );
        notices.push(
            Topic::NotText
                .warning(Problem::at(value.mark(), message).help(format!("quote it: \"{text}\""))),
        );
    }
    Ok(text)
}

fn kbld(text: &str) -> Option<Kbld> {
    match (
        parse_boolean(text),
        text.trim().to_ascii_lowercase().as_str(),
    ) {
        (Some(true), _) | (_, "copy") => Some(Kbld::Copy),
        (Some(false), _) => Some(Kbld::OptOut),
        (_, "move") => Some(Kbld::Move),
        _ => None,
    }
}

impl Given<'_> {
    fn text(&self, notices: &mut Vec<Notice>) -> Result<&str, Problem> {
        match &self.value {
            Content::Written(node) => text_of(self.key, *node, notices),
            Content::Text(text) => Ok(text),
        }
    }

    fn parse<T>(
        &self,
        read: fn(&str) -> Option<T>,
        expected: &str,
        notices: &mut Vec<Notice>,
    ) -> Result<T, Problem> {
        let text = self.text(notices)?;
        read(text).ok_or_else(|| {
            Problem::at(self.mark, format!("{} cannot be {text:?}", self.key))
                .help(format!("write {expected}"))
        })
    }

    fn yes_or_no(&self, notices: &mut Vec<Notice>) -> Result<bool, Problem> {
        self.parse(parse_boolean, r#""true" or "false""#, notices)
    }

    fn patterns<T: FromStr<Err = String>>(&self, notices: &mut Vec<Notice>) -> Result<T, Problem> {
        let Self { key, mark, .. } = *self;
        if let Content::Written(node) = self.value {
            KeyPatterns::check_untagged(key, node)?;
        }
        let text = self.text(notices)?;
        if split_patterns(text).nth(MAX_PATTERNS).is_some() {
            let problem = Problem::at(mark, format!("{key} has more than {MAX_PATTERNS} patterns"));
            return Err(problem.help("cover several keys with one wildcard"));
        }
        text.parse()
            .map_err(|cause| Problem::at(mark, format!("{key} has a {cause}")))
    }
}
