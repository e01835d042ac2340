//! Decides which items a search may return.

use memcore::{Project, SessionId, Time};
use tantivy::DocId;

use crate::schema::{Attributes, label};
use crate::segment::Segment;
use crate::{Kind, Owner, Result, SessionKind};

/// So many of a filter's owners are the project's own. Its clones come after them.
const OWN_OWNERS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Keeps to this project, its memory folder and global memory. `None` allows every project.
    pub project: Option<Project>,
    /// Also allows the history of these clones of the project.
    pub clones: Vec<Project>,
    /// Keeps to these kinds. An empty list allows `Kind::ALL`.
    pub kinds: Vec<Kind>,
    pub since: Option<Time>,
    /// Sessions whose turns are left out, each from a time on.
    pub without: Vec<(SessionId, Time)>,
    pub without_kinds: Vec<SessionKind>,
}

/// A filter that has been prepared for one segment.
pub(crate) struct SegmentFilter<'a> {
    filter: &'a Filter,
    segment: &'a Segment,
    owners: Option<Vec<u32>>,
    /// The documents that `Filter::without` names, sorted.
    excluded: Vec<DocId>,
    /// If no turns are wanted: the few documents of the wanted kinds, sorted.
    pub only: Option<Vec<DocId>>,
}

impl Filter {
    pub(crate) fn for_segment<'a>(&'a self, segment: &'a Segment) -> Result<SegmentFilter<'a>> {
        let mut excluded = Vec::new();
        for (session, from) in &self.without {
            let turns = segment.labelled(&label::source(session.as_str()))?.into_iter();
            excluded.extend(turns.filter(|&turn| segment.time(turn) >= from.timestamp()));
        }
        excluded.sort_unstable();
        let owners = self.owners().map(|owners| owners.iter().map(Attributes::owner_hash).collect());
        let mut only = None::<Vec<DocId>>;
        if !self.kinds.iter().any(|kind| kind.is_turn()) {
            for &kind in &self.kinds {
                only.get_or_insert_default().extend(segment.labelled(&label::kind(kind))?);
            }
            only.iter_mut().for_each(|documents| documents.sort_unstable());
        }
        Ok(SegmentFilter { filter: self, segment, owners, excluded, only })
    }

    pub(crate) fn admits_owner(&self, owner: &Owner) -> bool {
        self.owners().is_none_or(|owners| owners.iter().any(|admitted| admitted.key() == owner.key()))
    }

    fn owners(&self) -> Option<Vec<Owner>> {
        let Project { root, memory, .. } = self.project.clone()?;
        let own: [_; OWN_OWNERS] =
            [Owner::Project(root.clone()), Owner::Memory { root, folder: memory }, Owner::Global];
        Some(
            own.into_iter()
                .chain(self.clones.iter().map(|clone| Owner::Project(clone.root.clone())))
                .collect(),
        )
    }
}

impl SegmentFilter<'_> {
    /// Tells whether an item passes the filter. `attributes` may be those of any item in its passage.
    pub fn admits(&self, document: DocId, attributes: Attributes) -> bool {
        let Filter { kinds, since, without_kinds, .. } = self.filter;
        // A clone has its own copy of the team's memories, and its own notes of what this project's memory has.
        let count = if attributes.kind == Kind::Memory { OWN_OWNERS } else { usize::MAX };
        self.owners
            .as_ref()
            .is_none_or(|owners| owners.iter().take(count).any(|owner| *owner == attributes.owner))
            && if kinds.is_empty() { &Kind::ALL[..] } else { kinds }.contains(&attributes.kind)
            && !without_kinds.contains(&attributes.session_kind)
            && !self.segment.reader.is_deleted(document)
            && since.is_none_or(|since| self.segment.time(document) >= since.timestamp())
            && self.excluded.binary_search(&document).is_err()
    }
}
