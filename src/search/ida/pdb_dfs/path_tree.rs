//! The paths from the root to the nodes of a search, as a tree of parent links.

use std::iter::successors;

use super::node::PdbNode;
use crate::search::ida::subtrees::Prefix;

/// A path: the index of its last move in a [`PathTree`].
pub(super) type PathId = u32;

/// The path of no moves.
pub(super) const ROOT_PATH: PathId = 0;

const DIRECTION_BITS: u32 = 4;

pub(super) struct PathTree {
    /// For each path, the one that it extends, and a direction in the low bits.
    links: Vec<u32>,
    /// The length of `links` at which paths that no node has are removed.
    collect_at: usize,
}

/// The fewest paths that are added between two collections.
const MIN_GROWTH: usize = 4096;

impl PathTree {
    pub fn new() -> Self {
        Self { links: vec![0], collect_at: MIN_GROWTH }
    }

    #[inline(always)]
    pub fn extend(&mut self, path: PathId, direction: u8) -> PathId {
        self.links.push(path << DIRECTION_BITS | u32::from(direction));
        self.links.len() as PathId - 1
    }

    pub fn prefix(&self, path: PathId) -> Prefix {
        let links = self.ancestors(path).map(|path| self.links[path as usize]);
        let mut prefix: Prefix = links.map(|link| (link % (1 << DIRECTION_BITS)) as u8).collect();
        prefix.reverse();
        prefix
    }

    /// `path` and its prefixes, without the root's.
    fn ancestors(&self, path: PathId) -> impl Iterator<Item = PathId> {
        successors(Some(path), |&path| Some(self.links[path as usize] >> DIRECTION_BITS))
            .take_while(|&path| path != ROOT_PATH)
    }

    /// Once the tree has grown enough, keeps only the paths of `nodes`, and renumbers them.
    #[inline(always)]
    pub fn collect_garbage(&mut self, nodes: &mut [PdbNode]) {
        if self.links.len() >= self.collect_at {
            self.keep_only(nodes);
        }
    }

    fn keep_only(&mut self, nodes: &mut [PdbNode]) {
        let (mut kept, mut new_ids, mut missing) = (Self::new(), vec![0; self.links.len()], vec![]);
        kept.links.reserve(self.links.len());
        for node in nodes {
            missing.extend(self.ancestors(node.path).take_while(|&it| new_ids[it as usize] == 0));
            for path in missing.drain(..).rev() {
                let link = self.links[path as usize];
                let parent = new_ids[(link >> DIRECTION_BITS) as usize];
                new_ids[path as usize] = kept.extend(parent, (link % (1 << DIRECTION_BITS)) as u8);
            }
            node.path = new_ids[node.path as usize];
        }
        *self = Self { collect_at: 16 * kept.links.len() + MIN_GROWTH, ..kept };
    }
}
