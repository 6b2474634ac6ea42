//! A sorted map that is small when it has few entries, as nearly all maps of edits do.

use std::borrow::Borrow;
use std::collections::BTreeMap;

/// Beyond this many entries, making room in the middle of a vector could take quadratic time.
const MAX_SHIFTED: usize = 32;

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

    #[inline]
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        match self {
            // Equality is cheaper than order: for text, the lengths mostly decide it.
            Self::Vector(entries) if entries.len() <= 4 => entries
                .iter()
                .find(|(found, _)| found.borrow() == key)
                .map(|(_, value)| value),
            Self::Vector(entries) => entries
                .binary_search_by(|(found, _)| found.borrow().cmp(key))
                .ok()
                .map(|index| &entries[index].1),
            Self::Tree(entries) => entries.get(key),
        }
    }

    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let mut place = Err(0);
        if let Self::Vector(entries) = self {
            place = entries.binary_search_by(|(found, _)| found.cmp(&key));
            if place.is_err_and(|index| entries.len() - index > MAX_SHIFTED) {
                *self = Self::Tree(entries.drain(..).collect());
            }
        }
        match (self, place) {
            (Self::Tree(entries), _) => entries.entry(key).or_insert_with(make),
            (Self::Vector(entries), Ok(index)) => &mut entries[index].1,
            (Self::Vector(entries), Err(index)) => {
                if entries.is_empty() {
                    entries.reserve_exact(1);
                }
                entries.insert(index, (key, make()));
                &mut entries[index].1
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> + Clone {
        let (vector, mut tree) = match self {
            Self::Vector(entries) => (&entries[..], None),
            Self::Tree(entries) => (&[][..], Some(entries.iter())),
        };
        let mut vector = vector.iter().map(|(key, value)| (key, value));
        std::iter::from_fn(move || vector.next().or_else(|| tree.as_mut()?.next()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_map_at_every_size() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut ours, mut standard) = (SortedMap::default(), BTreeMap::new());
        for _ in 0..500 {
            let (key, wanted) = (rng.u8(..), rng.u8(..));
            *ours.get_or_insert_with(key, || 0) += 1;
            *standard.entry(key).or_insert(0) += 1;
            assert!(ours.iter().eq(&standard));
            assert_eq!(ours.get(&wanted), standard.get(&wanted));
        }
        assert!(matches!(ours, SortedMap::Tree(_)));
    }
}
