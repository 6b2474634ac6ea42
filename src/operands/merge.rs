//! Merges a config into an example, as ODLM does.

use serde_json::{Map, Value as Json};

/// The config wins, except where it is null.
pub fn merge(example: Json, config: Json) -> Json {
    match (example, config) {
        (example, Json::Null) => example,
        (Json::Object(example), Json::Object(config)) => merge_maps(example, config),
        (_, Json::Object(config)) => merge_maps(Map::new(), config),
        (Json::Array(example), Json::Array(config)) => merge_lists(example, config),
        (_, config) => config,
    }
}

fn merge_maps(mut example: Map<String, Json>, config: Map<String, Json>) -> Json {
    for (key, value) in config {
        if !value.is_null() {
            let merged = example.entry(key).or_insert(Json::Null);
            *merged = merge(merged.take(), value);
        }
    }
    Json::Object(example)
}

/// Items are merged by their position, and the result is as long as the config.
fn merge_lists(example: Vec<Json>, config: Vec<Json>) -> Json {
    let mut example_items = example.into_iter();
    let mut merged = Vec::new();
    for config_item in config {
        let example_item = example_items.next().unwrap_or(Json::Null);
        merged.push(merge(example_item, config_item));
    }
    Json::Array(merged)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_config_wins_and_sets_each_lists_length() {
        let example = json!({"a": 1, "b": {"c": 2, "d": 3}, "short": [1, 2], "long": [{"x": 1, "y": 1}], "kept": true});
        let config = json!({"b": {"c": "two"}, "short": [], "long": [{"y": 2}, {"z": 3}], "kept": null, "absent": null});
        let expected = json!({"a": 1, "b": {"c": "two", "d": 3}, "short": [], "long": [{"x": 1, "y": 2}, {"z": 3}], "kept": true});
        assert_eq!(merge(example, config), expected);
    }
}
