//! One entry of `podAnnotations` or `podLabels`, from a Helm values file or from `--set`.

use crate::k8s::{Field, validation};
use crate::yaml::Mark;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodValue {
    /// The keys above the map: `controller` for `controller.podLabels.team`.
    pub path: Vec<String>,
    pub field: Field,
    pub key: String,
    pub setting: Setting,
    /// What Helm reads, if a values file spells a number or a boolean.
    pub typed: Option<serde_json::Value>,
    /// Where it is, if it comes from a values file.
    pub mark: Option<Mark>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    Text(String),
    Remove,
    /// It holds `{{`, so only the chart knows the value.
    Templated,
}

/// Text that a template for Helm has, and one for Vault's agent alone would not.
const SIGNS_OF_HELM: [&str; 6] = ["`", "\"{{", ".Values", ".Release", ".Chart", "include \""];

impl PodValue {
    /// A `value` of `None` is Helm's `null`.
    pub(super) fn new(
        path: &[String],
        field: Field,
        key: &str,
        value: Option<&str>,
    ) -> Result<Self, String> {
        Ok(Self {
            path: path.to_vec(),
            field,
            key: key.to_owned(),
            setting: read_setting(field, key, value)?,
            typed: None,
            mark: None,
        })
    }

    pub fn map_name(field: Field) -> &'static str {
        match field {
            Field::Annotations => "podAnnotations",
            Field::Labels => "podLabels",
        }
    }

    /// The reverse of `map_name`.
    pub(super) fn field_named(name: &str) -> Option<Field> {
        Field::BOTH
            .into_iter()
            .find(|&field| Self::map_name(field) == name)
    }

    /// Whether it is a value for Vault that a chart's `tpl` is meant to read first, as in ``{{`{{ end }}`}}``.
    pub fn is_for_helm_too(&self) -> bool {
        let Setting::Text(text) = &self.setting else {
            return false;
        };
        text.contains("{{") && SIGNS_OF_HELM.iter().any(|sign| text.contains(sign))
    }

    /// Whether a chart prints it as `rendered` though it is spelled otherwise, as `1.1` for `1.10`.
    pub fn is_respelled_as(&self, rendered: &str) -> bool {
        let Some(typed) = &self.typed else {
            return false;
        };
        match typed.as_f64() {
            Some(number) => rendered.parse() == Ok(number),
            None => rendered.parse().ok() == typed.as_bool(),
        }
    }
}

fn read_setting(field: Field, key: &str, value: Option<&str>) -> Result<Setting, String> {
    let text = value.unwrap_or_default();
    // In these annotations, `{{` starts a template for Vault's agent, and not for the chart.
    let is_for_vault = field == Field::Annotations && key.starts_with("vault.hashicorp.com/");
    if key.contains("{{") || (text.contains("{{") && !is_for_vault) {
        return Ok(Setting::Templated);
    }
    validation::check_unfilled_entry(field, key, text)?;
    Ok(match value {
        Some(text) => Setting::Text(text.to_owned()),
        None => Setting::Remove,
    })
}
