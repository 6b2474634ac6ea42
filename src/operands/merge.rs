//! Merges a config into an example, as ODLM does.

use serde_json::Value as Json;

pub fn merge(example: Json, config: Json) -> Json {
    match (example, config) {
        (example, Json::Null) => example,
        (example, Json::Object(config)) => {
            let mut merged = if let Json::Object(example) = example {
                example
            } else {
                serde_json::Map::new()
            };
            for (key, value) in config.into_iter().filter(|(_, value)| !value.is_null()) {
                let slot = merged.entry(key).or_insert(Json::Null);
                *slot = merge(slot.take(), value);
            }
            Json::Object(merged)
        }
        (Json::Array(example), Json::Array(config)) => {
            let examples = example.into_iter().chain(std::iter::repeat(Json::Null));
            config
                .into_iter()
                .zip(examples)
                .map(|(config, example)| merge(example, config))
                .collect()
        }
        (_, config) => config,
    }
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
