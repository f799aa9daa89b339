//! Several blanks in a region that branches: tiles fall into classes, and mix freely within each.
//!
//! Tiles can change their order only at hubs: junctions, and cells on cycles. Between hubs run
//! corridors, where all that matters about a tile is how many others are below it in the tree.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use itertools::Itertools;

use super::Solvability::{self, Solvable, Undecided, Unsolvable};
use super::{Region, count_blanks, first_shortage, named};
use crate::puzzle::Content;

/// Decides a region whose root is a junction, unless a `?` that may hide a blank is in the way.
pub(super) fn in_region(region: &Region, held: &[Content], wanted: &[Content]) -> Solvability {
    let layout = Layout::new(region, count_blanks(held));
    let supply = layout.classes(held).map(|(node, class)| (held[node], class)).collect_vec();

    let hidden = count_blanks(held) - count_blanks(wanted);
    let free = wanted.iter().positions(|&content| content == Content::Any).collect_vec();
    let mut ending = wanted.to_vec();
    for &node in free.iter().sorted_by_key(|&&node| held[node] != Content::Blank).take(hidden) {
        ending[node] = Content::Blank;
    }
    let demand = layout.classes(&ending).map(|(node, class)| (node, (ending[node], class)));
    let demand = demand.filter(|(_, (content, _))| *content != Content::Any);
    let Some(mut culprit) = first_shortage(supply.iter().copied(), demand) else {
        return Solvable;
    };

    if hidden > 0 && hidden < free.len() {
        // The blanks could also end elsewhere, so only a cell that is out of reach proves anything.
        let supply = BTreeSet::from_iter(supply);
        let out_of_reach = |&(node, tile): &(usize, Content)| {
            let supplied = |classes: RangeInclusive<Class>| {
                supply.range((tile, *classes.start())..=(tile, *classes.end())).next().is_some()
            };
            tile != Content::Blank && !layout.visitors(node).into_iter().any(supplied)
        };
        match named(wanted).find(out_of_reach) {
            Some((node, _)) => culprit = node,
            None if named(wanted).count() == 1 => return Solvable,
            None => return Undecided,
        }
    }
    Unsolvable(format!(
        "there are too few blanks to take tiles past each other in the narrow passages, so {} \
         cannot get its tile {}",
        region.name(culprit),
        wanted[culprit]
    ))
}

/// The tiles that can take each other's places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Class {
    /// Those that can use a group of hubs, known by its highest node.
    Room(usize),
    /// A single one that gets to no hub.
    Confined { corridor: usize, tiles_below: usize },
}

/// The hubs and corridors of a region.
pub(super) struct Layout<'a> {
    region: &'a Region,
    blanks: usize,
    tiles: usize,
    /// For a hub, its room.
    room: Vec<Option<usize>>,
    /// For a node under a bridge, the first node of its corridor. Corridors are ranges of nodes.
    corridor: Vec<Option<usize>>,
    /// For the first node of a corridor, its last: a hub or a dead end.
    last: Vec<usize>,
}

impl<'a> Layout<'a> {
    pub fn new(region: &'a Region, blanks: usize) -> Self {
        let count = region.nodes.len();
        let (mut room, mut corridor, mut last) =
            (vec![Some(0); count], vec![None; count], vec![0; count]);
        let under_bridge = |index: usize| region.nodes[index].low == index;
        for (index, node) in region.nodes.iter().enumerate().skip(1) {
            if !under_bridge(index) {
                room[index] = room[node.parent];
                continue;
            }
            let first = corridor[node.parent].filter(|_| room[node.parent].is_none());
            let first = first.unwrap_or(index);
            (corridor[index], last[first]) = (Some(first), index);
            // Taking a tile from hub to hub needs a blank for each edge, and one at either end.
            let joins_above = index - first + 3 <= blanks;
            room[index] = match node.degree {
                ..=2 => None,
                _ if joins_above => room[region.nodes[first].parent],
                _ => Some(index),
            };
        }
        Self { region, blanks, tiles: count - blanks, room, corridor, last }
    }

    /// The class of the tile on each node that has no blank.
    pub fn classes(&self, cells: &[Content]) -> impl Iterator<Item = (usize, Class)> {
        let mut blanks_before = vec![0];
        for (node, &content) in cells.iter().enumerate() {
            blanks_before.push(blanks_before[node] + usize::from(content == Content::Blank));
        }
        cells.iter().positions(|&content| content != Content::Blank).map(move |node| {
            let blanks_in = |top| blanks_before[top + self.size(top)] - blanks_before[top];
            let class = match self.room[node] {
                None => self.in_corridor(node, self.size(node) - 1 - blanks_in(node)),
                Some(room) => {
                    let mut only_ways = self.only_ways(node);
                    let only_way = only_ways.find(|&(top, blanks, _)| blanks_in(top) == blanks);
                    only_way.map_or(Class::Room(room), |(_, _, class)| class)
                }
            };
            (node, class)
        })
    }

    /// The classes of all tiles that can ever stand on `node`.
    fn visitors(&self, node: usize) -> Vec<RangeInclusive<Class>> {
        if let Some(room) = self.room[node] {
            let classes = self.only_ways(node).map(|(_, _, class)| class);
            return classes.chain([Class::Room(room)]).map(|class| class..=class).collect();
        }
        let cells_above = self.region.nodes.len() - self.size(node);
        let fewest = (self.tiles - 1).saturating_sub(cells_above);
        let most = self.tiles.min(self.size(node)) - 1;
        let corridor = self.corridor[node].expect("a node is a hub or in a corridor");
        let confined = |tiles_below| Class::Confined { corridor, tiles_below };
        let ends = [fewest, most].map(|below| self.in_corridor(node, below));
        vec![ends[0]..=ends[0], confined(fewest)..=confined(most), ends[1]..=ends[1]]
    }

    /// A tile on a hub belongs to a corridor when all blanks lie that way. For each corridor at
    /// `hub`: a subtree, the blanks in it when that is so, and the tile's class then.
    fn only_ways(&self, hub: usize) -> impl Iterator<Item = (usize, usize, Class)> {
        let up = (self.corridor[hub].is_some() && self.size(hub) <= self.tiles)
            .then(|| (hub, 0, self.in_corridor(hub, self.size(hub) - 1)));
        let down = self.region.children(hub).filter_map(|child| {
            self.corridor[child]?;
            let tiles_below = self.size(child).checked_sub(self.blanks)?;
            Some((child, self.blanks, self.in_corridor(child, tiles_below)))
        });
        up.into_iter().chain(down)
    }

    /// The class of a tile in the corridor of `node`. It can use a hub at either end if the tiles
    /// beyond that hub leave a blank there.
    fn in_corridor(&self, node: usize, tiles_below: usize) -> Class {
        let corridor = self.corridor[node].expect("the node is under a bridge");
        let (top, bottom) = (self.region.nodes[corridor].parent, self.last[corridor]);
        let tiles_above = self.tiles - 1 - tiles_below;
        let cells_above = self.region.nodes.len() - self.size(corridor) - 1;
        let above = self.room[top].filter(|_| tiles_above < cells_above);
        let below = self.room[bottom].filter(|_| tiles_below < self.size(bottom) - 1);
        above.or(below).map_or(Class::Confined { corridor, tiles_below }, Class::Room)
    }

    fn size(&self, node: usize) -> usize {
        self.region.nodes[node].size
    }
}
