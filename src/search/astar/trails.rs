//! The trails that the [escort bound](super::escort_bound) tells apart, and the steps between them.
//!
//! A *trail* is the vertex of a tile, perhaps with a first blank beside it, and perhaps with a second
//! blank beside the first.

use std::ops::Range;

use itertools::{Itertools, chain};
use rustc_hash::FxHashMap;

use super::context::SearchContext;
use super::occupancy::Occupancy;
use super::piece_space::PieceSpace;
use super::state_space::Vertex;

/// A longer way around the tile counts as this long.
const MAX_DETOUR: u16 = 10;

pub(super) struct Trails {
    /// The most neighbours that a vertex has.
    degree: usize,
    /// Those of a trail are `steps[first_step[trail]..first_step[trail + 1]]`.
    steps: Vec<TileStep>,
    first_step: Vec<u32>,
}

/// A step of the tile from some trail.
pub(super) struct TileStep {
    pub to: Vertex,
    /// The level of `to`.
    pub level: u16,
    /// How far each blank of the trail has to travel to `to`.
    pub first_travel: Option<u8>,
    pub second_travel: Option<u8>,
    /// The greatest number if there is no second blank.
    pub second_level: u16,
    /// The next trail and the lowest level of its blanks: if the first blank serves, and if it stays.
    pub after: [(u32, u16); 2],
}

impl Trails {
    /// The number of indices. Some belong to no trail, and have no steps.
    pub fn count(space: &PieceSpace) -> usize {
        space.vertex_count() * per_vertex(max_degree(space))
    }

    /// The size of the steps, and of the detours from which they are made.
    pub fn bytes(space: &PieceSpace) -> usize {
        Self::count(space) * (4 + max_degree(space) * (size_of::<TileStep>() + 16))
    }

    pub async fn new(space: &PieceSpace, levels: &[u16], context: &mut SearchContext) -> Self {
        let (degree, detours) = (max_degree(space), detours(space, context).await);
        let around = |tile, beside, other| {
            detours.get(&[tile, beside, other]).copied().unwrap_or(MAX_DETOUR as u8)
        };
        let level = |vertex: Option<Vertex>| vertex.map_or(u16::MAX, |it| levels[usize::from(it)]);
        let steps = Vec::with_capacity(Self::count(space) * degree);
        let mut trails = Self { degree, steps, first_step: vec![0] };
        for tile in space.vertices() {
            let with_first = space.neighbours(tile).iter().flat_map(|&first| {
                let seconds = space.neighbours(first).iter().copied().filter(move |&it| it != tile);
                chain!([None], seconds.map(Some)).map(move |second| (Some(first), second))
            });
            for (first, second) in chain!([(None, None)], with_first) {
                let index = trails.index(space, tile, first, second);
                trails.first_step.resize(index + 1, trails.steps.len() as u32);
                for &to in space.neighbours(tile) {
                    let after = [None, first.filter(|&it| it != to)].map(|kept| {
                        let trail = trails.index(space, to, Some(tile), kept);
                        (trail as u32, level(Some(tile)).min(level(kept)))
                    });
                    trails.steps.push(TileStep {
                        to,
                        level: level(Some(to)),
                        first_travel: first.map(|first| around(tile, to, first)),
                        // The tile came from where the first blank is. A way that passes both
                        // vertices is no shorter than one that goes on to `to` from the tile's.
                        second_travel: first.zip(second).map(|(first, second)| {
                            around(tile, to, second).min(around(first, second, to))
                        }),
                        second_level: level(second),
                        after,
                    });
                }
            }
            context.counter.spend(per_vertex(degree) * degree).await;
        }
        trails.first_step.resize(Self::count(space) + 1, trails.steps.len() as u32);
        trails
    }

    pub fn index(
        &self,
        space: &PieceSpace,
        tile: Vertex,
        first: Option<Vertex>,
        second: Option<Vertex>,
    ) -> usize {
        let side = |of, at| space.neighbours(of).iter().take_while(|&&it| it != at).count();
        let blanks = first.map_or(0, |first| {
            1 + side(tile, first) * (self.degree + 1) + second.map_or(0, |it| 1 + side(first, it))
        });
        self.of(tile).start + blanks
    }

    /// The indices of the trails with the tile on a vertex. The first has no blanks.
    pub fn of(&self, tile: Vertex) -> Range<usize> {
        let (tile, count) = (usize::from(tile), per_vertex(self.degree));
        tile * count..(tile + 1) * count
    }

    pub fn tile(&self, trail: usize) -> Vertex {
        (trail / per_vertex(self.degree)) as Vertex
    }

    pub fn steps(&self, trail: usize) -> &[TileStep] {
        &self.steps[self.first_step[trail] as usize..self.first_step[trail + 1] as usize]
    }
}

fn max_degree(space: &PieceSpace) -> usize {
    space.vertices().map(|vertex| space.neighbours(vertex).len()).max().unwrap_or(0)
}

fn per_vertex(degree: usize) -> usize {
    1 + degree * (degree + 1)
}

/// For a tile, a vertex beside it and another within two steps of it, the length of the shortest way
/// between those two around the tile, if that is below [`MAX_DETOUR`].
async fn detours(space: &PieceSpace, context: &mut SearchContext) -> FxHashMap<[Vertex; 3], u8> {
    use std::ops::ControlFlow::{Break, Continue};

    let (mut detours, mut occupancy) = (FxHashMap::default(), Occupancy::without_blanks(space));
    for tile in space.vertices() {
        occupancy.load(&[tile]);
        let beside = space.neighbours(tile);
        let beyond = beside.iter().flat_map(|&vertex| space.neighbours(vertex));
        let near = chain!(beside, beyond).copied().filter(|&it| it != tile).unique().collect_vec();
        for &from in beside {
            let mut left = near.len() - 1;
            detours.insert([tile, from, from], 0);
            occupancy.search(
                space,
                from,
                |_, _| false,
                |_, to, distance| {
                    if near.contains(&to) {
                        detours.insert([tile, from, to], distance as u8);
                        left -= 1;
                    }
                    if left == 0 || distance == MAX_DETOUR { Break(()) } else { Continue(()) }
                },
            );
            context.counter.spend(4 * occupancy.take_work() + 1).await;
        }
    }
    detours
}
