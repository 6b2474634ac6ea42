//! A sorted map that is small when it has few entries, as nearly all maps of edits do.

use std::borrow::Borrow;
use std::collections::{BTreeMap, btree_map};

/// Beyond this many entries, making room in the middle of a vector could take quadratic time.
const MAX_SHIFTED: usize = 32;

/// Up to this many entries, a scan for an equal key is faster than a binary search.
const MAX_SCANNED: usize = 4;

pub enum SortedMap<K, V> {
    Vector(Vec<(K, V)>),
    Tree(BTreeMap<K, V>),
}

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self::Vector(Vec::new())
    }
}

impl<K: Ord, V> SortedMap<K, V> {
    pub fn len(&self) -> usize {
        match self {
            Self::Vector(entries) => entries.len(),
            Self::Tree(entries) => entries.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entries, if they are so few that a scan is the fastest search.
    #[inline]
    pub fn few_entries(&self) -> Option<&[(K, V)]> {
        match self {
            Self::Vector(entries) if entries.len() <= MAX_SCANNED => Some(entries),
            _ => None,
        }
    }

    #[inline]
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        if let Some(few) = self.few_entries() {
            let (_, value) = few.iter().find(|(found, _)| found.borrow() == key)?;
            return Some(value);
        }
        match self {
            Self::Vector(entries) => Some(&entries[position(entries, key).ok()?].1),
            Self::Tree(entries) => entries.get(key),
        }
    }

    pub fn insert(&mut self, key: K, value: V)
    where
        V: Copy,
    {
        *self.get_or_insert_with(key, || value) = value;
    }

    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        if let Self::Vector(entries) = self
            && entries.len() > MAX_SHIFTED
            && let Err(index) = position(entries, &key)
            && entries.len() - index > MAX_SHIFTED
        {
            *self = Self::Tree(entries.drain(..).collect());
        }
        let entries = match self {
            Self::Tree(entries) => return entries.entry(key).or_insert_with(make),
            Self::Vector(entries) => entries,
        };
        let index = match position(entries, &key) {
            Ok(index) => index,
            Err(index) => {
                // Most maps never get a second entry.
                if entries.is_empty() {
                    entries.reserve_exact(1);
                }
                entries.insert(index, (key, make()));
                index
            }
        };
        &mut entries[index].1
    }

    pub fn iter(&self) -> SortedEntries<'_, K, V> {
        match self {
            Self::Vector(entries) => SortedEntries::Vector(entries.iter()),
            Self::Tree(entries) => SortedEntries::Tree(entries.iter()),
        }
    }
}

/// The index of `key` among the sorted `entries`, or as the error the index that it would get.
fn position<K: Borrow<Q>, V, Q: Ord + ?Sized>(entries: &[(K, V)], key: &Q) -> Result<usize, usize> {
    entries.binary_search_by(|(found, _)| found.borrow().cmp(key))
}

/// The entries of a `SortedMap`, in order.
pub enum SortedEntries<'m, K, V> {
    Vector(std::slice::Iter<'m, (K, V)>),
    Tree(btree_map::Iter<'m, K, V>),
}

impl<'m, K, V> Iterator for SortedEntries<'m, K, V> {
    type Item = (&'m K, &'m V);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::Vector(entries) => entries.next().map(|(key, value)| (key, value)),
            Self::Tree(entries) => entries.next(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_map_at_every_size() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut ours = SortedMap::default();
        let mut standard = BTreeMap::new();
        for _ in 0..500 {
            let key = rng.u8(..);
            let wanted = rng.u8(..);
            *ours.get_or_insert_with(key, || 0) += 1;
            *standard.entry(key).or_insert(0) += 1;
            assert!(ours.iter().eq(&standard));
            assert_eq!(ours.get(&wanted), standard.get(&wanted));
        }
        assert!(matches!(ours, SortedMap::Tree(_)));
    }
}
