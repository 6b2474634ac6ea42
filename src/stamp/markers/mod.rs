//! The annotations with which a workload asks for something itself.

mod astray;
mod names;
mod value;

pub use self::astray::astray;
use self::names::SKIP;
pub use self::names::{
    ALL, CHECKSUM_SOURCES, CHECKSUMS, COPY, COPY_LABELS, IMAGE_TAGS, MOVE, may_be_in,
    may_be_in_workload,
};
#[cfg(feature = "webhook")]
pub use self::value::MAX_PATTERNS;
use self::value::MarkerValue;
pub use self::value::text_of;
use crate::config::{ChecksumMode, ChecksumSources, KeyPatterns, parse_boolean};
use crate::diagnostic::{Notice, Topic, suggest};
use crate::k8s::{ConfigKind, Content, Resource, Workload, keys};
use crate::yaml::{Mark, Problem};

#[derive(Clone, Default)]
pub struct Markers {
    /// `None` means that the resource has no marker.
    pub first: Option<FirstMarker>,
    pub skip: bool,
    pub kbld: Option<Kbld>,
    pub copy: KeyPatterns,
    pub moves: KeyPatterns,
    pub copy_labels: KeyPatterns,
    pub image_tags: Option<bool>,
    pub checksums: Option<ChecksumsMarker>,
    pub checksum_sources: Option<(ChecksumSources, Mark)>,
}

/// The marker that a message about all of them points at.
#[derive(Clone, Copy)]
pub struct FirstMarker {
    key: &'static str,
    mark: Mark,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChecksumsMarker {
    Mode(ChecksumMode),
    OptOut,
}

/// What kbld's marker asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kbld {
    Copy,
    Move,
    OptOut,
}

impl Markers {
    /// The markers that the input has on `resource`.
    pub fn read(resource: &Resource<'_>, notices: &mut Vec<Notice>) -> Result<Self, Problem> {
        let Some(annotations) = resource.node.find(&["metadata", "annotations"]) else {
            return Ok(Self::default());
        };
        let mut values = Vec::new();
        for (key, node) in annotations.entries() {
            if keys::never_travels(key) {
                values.push(MarkerValue {
                    key,
                    content: Content::Written(node),
                    mark: node.mark(),
                });
            }
        }
        Self::parse(resource, &values, notices)
    }

    /// The markers that `workload` has by now, if a rule has set or removed one.
    pub fn as_changed(
        workload: &Workload<'_>,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Self>, Problem> {
        let annotations = &workload.own.annotations;
        if !annotations.requested_keys().any(keys::never_travels) {
            return Ok(None);
        }
        let mut values = Vec::new();
        for key in annotations.keys() {
            if keys::never_travels(key)
                && let Some((content, _)) = annotations.to_copy(key)
            {
                let mark = annotations.mark_of(key);
                values.push(MarkerValue { key, content, mark });
            }
        }
        Self::parse(&workload.resource, &values, notices).map(Some)
    }

    /// The markers of a resource with `podstamp/skip: "true"`.
    pub fn skipping() -> Self {
        Self {
            skip: true,
            ..Self::default()
        }
    }

    /// Whether the resource has any marker.
    pub fn is_marked(&self) -> bool {
        self.first.is_some()
    }

    pub fn moves_anything(&self) -> bool {
        self.kbld == Some(Kbld::Move) || !self.moves.included.is_empty()
    }

    /// The warning for a `resource` that has these markers and no pod template.
    pub fn without_template(&self, resource: &Resource<'_>) -> Option<Notice> {
        let FirstMarker { key, mark } = self.first?;
        let kind = resource.kind;
        let message = format!("{key} has no effect: this {kind} has no pod template");
        let help = "put the marker on the workload that holds the template";
        Some(Topic::NoTemplate.warning(Problem::at(mark, message).help(help)))
    }

    fn parse(
        resource: &Resource<'_>,
        values: &[MarkerValue<'_>],
        notices: &mut Vec<Notice>,
    ) -> Result<Self, Problem> {
        // A skipped resource is left alone even if its other markers are wrong.
        if let Some(skip) = values.iter().find(|value| value.key == SKIP)
            && skip.yes_or_no(notices)?
        {
            return Ok(Self::skipping());
        }
        let mut markers = Self::default();
        for value in values {
            markers.set(value, notices)?;
            // On a ConfigMap or a Secret, this opt-out is about that object and needs no pod template.
            let is_config_opt_out = value.key == CHECKSUMS
                && markers.checksums == Some(ChecksumsMarker::OptOut)
                && ConfigKind::of(resource.group(), resource.kind).is_some();
            if !markers.is_marked()
                && !is_config_opt_out
                && let Some(key) = ALL.into_iter().find(|marker| *marker == value.key)
            {
                markers.first = Some(FirstMarker {
                    key,
                    mark: value.mark,
                });
            }
        }
        Ok(markers)
    }

    fn set(&mut self, value: &MarkerValue<'_>, notices: &mut Vec<Notice>) -> Result<(), Problem> {
        match value.key {
            keys::KBLD_MARKER => {
                let expected = r#""true", "copy", "move" or "false""#;
                self.kbld = Some(value.parse(Kbld::parse, expected, notices)?);
            }
            COPY => self.copy = value.patterns(notices)?,
            MOVE => self.moves = value.patterns(notices)?,
            COPY_LABELS => self.copy_labels = value.patterns(notices)?,
            IMAGE_TAGS => self.image_tags = Some(value.yes_or_no(notices)?),
            CHECKSUMS => {
                let expected = r#""true", "precise" or "false""#;
                let mode = value.parse(ChecksumMode::parse_switch, expected, notices)?;
                self.checksums = Some(mode.map_or(ChecksumsMarker::OptOut, ChecksumsMarker::Mode));
            }
            CHECKSUM_SOURCES => {
                self.checksum_sources = Some((value.patterns(notices)?, value.mark));
            }
            SKIP | keys::DECLARED | keys::CONFIG_CHECKSUM => {}
            unknown => {
                let help = suggest::did_you_mean_or_list(unknown, ALL);
                notices.push(astray::not_a_marker(unknown, value.mark, help));
            }
        }
        Ok(())
    }
}

impl Kbld {
    fn parse(text: &str) -> Option<Self> {
        match parse_boolean(text) {
            Some(true) => Some(Self::Copy),
            Some(false) => Some(Self::OptOut),
            None if text.trim().eq_ignore_ascii_case("copy") => Some(Self::Copy),
            None if text.trim().eq_ignore_ascii_case("move") => Some(Self::Move),
            None => None,
        }
    }
}

/// Whether a ConfigMap, a Secret or its stand-in asks to be left out of checksums.
pub fn opts_out_of_checksums(object: &Resource<'_>) -> bool {
    // A SealedSecret or an ExternalSecret may have the marker in its template for the Secret.
    const PATHS: [&[&str]; 3] = [&[], &["spec", "template"], &["spec", "target", "template"]];
    for path in PATHS {
        if let Some(holder) = object.node.find(path)
            && let Some(value) = holder.find_text(&["metadata", "annotations", CHECKSUMS])
            && parse_boolean(value) == Some(false)
        {
            return true;
        }
    }
    false
}
