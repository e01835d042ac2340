//! Which items a search may return.

use memcore::{Project, SessionId, Time};
use tantivy::DocId;

use crate::schema::{Facts, label};
use crate::segment::Segment;
use crate::{Kind, Owner, Result, SessionKind};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// This project, its memory folder and what is global. `None` is every project.
    pub project: Option<Project>,
    /// Empty for every kind.
    pub kinds: Vec<Kind>,
    pub since: Option<Time>,
    /// Sessions whose turns are left out, each from a time on.
    pub without: Vec<(SessionId, Time)>,
    pub without_kinds: Vec<SessionKind>,
}

/// A filter made ready for one segment.
pub(crate) struct Gate<'a> {
    filter: &'a Filter,
    segment: &'a Segment,
    owners: Option<[u32; 3]>,
    /// Sorted.
    left_out: Vec<DocId>,
}

impl Filter {
    pub(crate) fn gate<'a>(&'a self, segment: &'a Segment) -> Result<Gate<'a>> {
        let mut left_out = Vec::new();
        for (session, from) in &self.without {
            let turns = segment.labelled(&label::source(session.as_str()))?.into_iter();
            left_out.extend(turns.filter(|&turn| segment.time(turn) >= from.timestamp()));
        }
        left_out.sort_unstable();
        let owners = self.owners().map(|owners| owners.map(|owner| Facts::owner_hash(&owner)));
        Ok(Gate { filter: self, segment, owners, left_out })
    }

    pub(crate) fn admits_owner(&self, owner: &Owner) -> bool {
        self.owners().is_none_or(|owners| owners.iter().any(|admitted| admitted.key() == owner.key()))
    }

    fn owners(&self) -> Option<[Owner; 3]> {
        let Project { root, memory, .. } = self.project.clone()?;
        Some([Owner::Project(root.clone()), Owner::Memory { root, folder: memory }, Owner::Global])
    }
}

impl Gate<'_> {
    /// `facts` are the item's, or those of another in its passage.
    pub fn admits(&self, document: DocId, facts: Facts) -> bool {
        let Filter { kinds, since, without_kinds, .. } = self.filter;
        self.owners.is_none_or(|owners| owners.contains(&facts.owner))
            && (kinds.is_empty() || kinds.contains(&facts.kind))
            && !without_kinds.contains(&facts.session_kind)
            && !self.segment.reader.is_deleted(document)
            && since.is_none_or(|since| self.segment.time(document) >= since.timestamp())
            && self.left_out.binary_search(&document).is_err()
    }
}
