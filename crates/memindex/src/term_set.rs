//! Records which of a query's terms a text has.

pub(crate) const MAX_TERMS: usize = u64::BITS as usize;

/// A set of a query's terms, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TermSet(pub(crate) u64);

impl TermSet {
    pub(crate) const ALL: Self = Self(u64::MAX);

    pub(crate) fn insert(&mut self, index: usize) {
        self.0 |= 1 << index;
    }

    pub(crate) fn has(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}
