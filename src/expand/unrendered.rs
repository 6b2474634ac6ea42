//! Notices when a template or a condition reads text such as `{{ .Values.account }}`, which Helm has yet to render.
//!
//! Only what is really read counts. So `pod.spec.volumes | length` is known, even if a volume's name is not.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use minijinja::value::{Enumerator, Object, ObjectRepr, Value};

/// A container has these fields only if its image has these parts.
const PARTS_OF_IMAGE: [&str; 3] = ["tag", "digest", "commit"];

/// Its clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct UnrenderedWatch {
    was_read: Arc<AtomicBool>,
}

impl UnrenderedWatch {
    /// Whether unrendered text was read since the last call.
    pub fn take(&self) -> bool {
        self.was_read.swap(false, Ordering::Relaxed)
    }

    /// Text counts as read at once. A map or a list is wrapped, so that each part counts when it is looked up.
    pub fn hand_out(&self, value: Value) -> Value {
        let has_parts = value
            .as_object()
            .is_some_and(|object| object.repr() != ObjectRepr::Plain);
        if has_parts {
            let watch = self.clone();
            return Value::from_object(Watched { value, watch });
        }
        self.count_as_read(&value);
        value
    }

    pub fn count_as_read(&self, value: &Value) {
        if value.as_str().is_some_and(|text| text.contains("{{")) {
            self.was_read.store(true, Ordering::Relaxed);
        }
    }
}

/// A map or a list.
struct Watched {
    value: Value,
    watch: UnrenderedWatch,
}

impl Watched {
    /// The keys of a map, or the items of a list.
    fn members(&self) -> impl Iterator<Item = Value> + use<> {
        self.value.try_iter().into_iter().flatten()
    }

    /// A key that is absent may be there once the other keys, or the image, are rendered.
    fn read_what_could_give(&self, absent_key: &Value) {
        for key in self.members() {
            self.watch.count_as_read(&key);
        }
        let name = absent_key.as_str().unwrap_or_default();
        if PARTS_OF_IMAGE.contains(&name)
            && let Ok(image) = self.value.get_attr("image")
        {
            self.watch.count_as_read(&image);
        }
    }
}

impl Object for Watched {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        let object = self.value.as_object();
        object.map_or(ObjectRepr::Plain, |object| object.repr())
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let part = self.value.as_object()?.get_value(key);
        if part.is_none() && self.repr() == ObjectRepr::Map {
            self.read_what_could_give(key);
        }
        Some(self.watch.hand_out(part?))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let watch = self.watch.clone();
        let members: Vec<_> = self.members().collect();
        let members = members
            .into_iter()
            .map(move |member| watch.hand_out(member));
        Enumerator::RevIter(Box::new(members))
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        self.value.len()
    }
}

impl fmt::Debug for Watched {
    /// Whatever is printed has been read.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printed = format!("{:?}", self.value);
        self.watch.count_as_read(&Value::from(&*printed));
        out.write_str(&printed)
    }
}
