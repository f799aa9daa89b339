//! Lists the most compact partitions that a given stock of patterns can form.
//!
//! A partition is an exact cover of the tiles. There can be millions, so this is a beam search: it
//! extends each partial cover by the patterns that contain its lowest uncovered cell, and keeps the
//! most promising ones.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::limits::MAX_PATTERNS;
use super::partition::{Affinity, Partition};
use crate::puzzle::Cell;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet};
use crate::puzzle::limits::MAX_TABLE_CELLS;
use crate::runtime::coroutine::YieldCounter;

#[derive(Clone, Copy)]
struct PartialCover {
    patterns: [CellSet; MAX_PATTERNS],
    uncovered: CellSet,
    /// The total affinity within the patterns so far.
    affinity: i64,
    /// No completion has more affinity than this.
    bound: i64,
}

/// Up to `count` partitions into as few of `patterns` as their sizes allow, the most compact first.
pub(super) async fn best_covers(
    grid: &Bitboard,
    blank_home: Cell,
    patterns: &[CellSet],
    count: usize,
) -> Vec<Partition> {
    let (tiles, affinity) = (grid.all() & !(1 << blank_home), Affinity::new(grid));
    let usable = patterns.iter().filter(|&&homes| homes & !tiles == 0);
    let affinities: FxHashMap<_, _> = usable.map(|&it| (it, affinity.within(it))).collect();
    let mut by_first_cell = vec![Vec::new(); MAX_TABLE_CELLS];
    for (&homes, &affinity) in &affinities {
        by_first_cell[homes.trailing_zeros() as usize].push((homes, affinity));
    }
    let bounds = affinity_bounds(&affinities);
    let bound = |patterns: usize, cells: CellSet| bounds[patterns][cells.count_ones() as usize];
    let Some(parts) = (2..=MAX_PATTERNS).find(|&parts| bound(parts, tiles).is_some()) else {
        return Vec::new();
    };

    let mut beam = vec![PartialCover { patterns: [0; _], uncovered: tiles, affinity: 0, bound: 0 }];
    let mut counter = YieldCounter::default();
    for index in 0..parts - 1 {
        let (mut next, remaining) = (Vec::new(), parts - 1 - index);
        for cover in &beam {
            let choices = &by_first_cell[cover.uncovered.trailing_zeros() as usize];
            for &(homes, affinity) in choices.iter().filter(|it| it.0 & !cover.uncovered == 0) {
                let (uncovered, affinity) = (cover.uncovered ^ homes, cover.affinity + affinity);
                let rest = match bound(remaining, uncovered) {
                    Some(_) if remaining == 1 => affinities.get(&uncovered).copied(),
                    // Most covers that cut the other cells apart cannot be completed.
                    Some(_) if regions(grid, uncovered) > remaining / 2 + 1 => None,
                    rest => rest,
                };
                if let Some(rest) = rest {
                    let (mut patterns, bound) = (cover.patterns, affinity + rest);
                    (patterns[index], patterns[index + 1]) = (homes, uncovered);
                    next.push(PartialCover { patterns, uncovered, affinity, bound });
                }
            }
            if next.len() >= 4 * count {
                keep_best(&mut next, 2 * count);
            }
            counter.spend(choices.len() / 16).await;
        }
        keep_best(&mut next, if remaining == 1 { count } else { 2 * count });
        beam = next;
    }
    beam.sort_unstable_by_key(order);
    beam.iter().map(|cover| cover.patterns[..parts].to_vec()).collect()
}

/// For each number of patterns and of cells, the most affinity that so many patterns with so many
/// cells in all can have. None if no sizes add up to that.
fn affinity_bounds(affinities: &FxHashMap<CellSet, i64>) -> Vec<[Option<i64>; MAX_TABLE_CELLS]> {
    let mut one = [None; MAX_TABLE_CELLS];
    for (homes, &affinity) in affinities {
        let best = &mut one[homes.count_ones() as usize];
        *best = Some(affinity).max(*best);
    }
    let mut bounds = vec![std::array::from_fn(|cells| (cells == 0).then_some(0))];
    for fewer in 0..MAX_PATTERNS {
        let fewer: [Option<i64>; MAX_TABLE_CELLS] = bounds[fewer];
        let split = |cells: usize, size: usize| Some(one[size]? + fewer[cells - size]?);
        bounds
            .push(std::array::from_fn(|cells| (1..=cells).filter_map(|it| split(cells, it)).max()));
    }
    bounds
}

fn regions(grid: &Bitboard, cells: CellSet) -> usize {
    let without_one = |&left: &CellSet| {
        Some(left & !grid.region(!left, left.trailing_zeros() as Cell)).filter(|&left| left != 0)
    };
    std::iter::successors(Some(cells), without_one).count()
}

fn keep_best(covers: &mut Vec<PartialCover>, count: usize) {
    if covers.len() > count {
        covers.select_nth_unstable_by_key(count, order);
        covers.truncate(count);
    }
}

/// Ties are broken by the patterns, so that every machine lists the same covers.
fn order(cover: &PartialCover) -> impl Ord + use<> {
    (Reverse(cover.bound), cover.patterns)
}
