//! Pools: further tables of a shape, from which partitions are chosen for a single hard board.
//!
//! A pool does not depend on the blank's home, so it serves a search from either end. It has the
//! tables of the most compact partitions for every home. Those have many patterns in common, and so
//! a few dozen tables form thousands of partitions.

use std::cmp::Reverse;

use itertools::Itertools;

use super::collection_spec::{CollectionSpec, SlotSpec, largest_pattern};
use super::covers::best_covers;
use super::database::Pattern;
use super::partition::Affinity;
use super::ranking::Ranking;
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet, members};
use crate::runtime::coroutine::YieldCounter;

/// The most compact patterns of each size that a pool may draw on.
const PATTERNS_OF_A_SIZE: usize = 4096;

/// The partitions for each home that a pool may draw on.
const COVERS: usize = 2048;

/// How many tables of full-size patterns each pool has.
const TABLE_COUNTS: [usize; 3] = [16, 48, 128];

/// The most bytes of those tables in a pool. A pool three times as large saves only about a third
/// of the nodes.
const MAX_POOL_BYTES: u64 = 3 << 30;

/// The pools of a shape, from small to large. Each contains the one before.
pub(super) async fn list(grid: Bitboard) -> Vec<CollectionSpec> {
    let tiles = grid.shape().cell_count() - 1;
    let parts = tiles.div_ceil(largest_pattern(&grid));
    if parts <= 2 {
        // The trees are so small that a choice would cost more than it saves.
        return Vec::new();
    }
    // Take the smallest patterns that need no more parts, because more of their tables fit.
    let size = tiles.div_ceil(parts);
    let ranked = ranked_tables(&grid, size).await;
    let full_size = ranked.iter().positions(|pattern| pattern.tiles() == size).collect_vec();
    let most = (MAX_POOL_BYTES / Ranking::estimate_bytes(&grid, size)) as usize;
    let end = |count: usize| full_size.get(count.min(most)).copied().unwrap_or(ranked.len());
    let ends = TABLE_COUNTS.into_iter().map(end).dedup().filter(|&end| end > 0);
    ends.map(|end| CollectionSpec::of_tables(&grid, ranked[..end].iter().copied())).collect()
}

/// The tables of the most compact partitions into patterns of up to `size` tiles, the best first.
pub(super) async fn ranked_tables(grid: &Bitboard, size: usize) -> Vec<Pattern> {
    let (symmetries, patterns) = (grid.symmetries(), compact_patterns(grid, size).await);
    let lowest_image = |cell| symmetries.iter().all(|symmetry| symmetry.cell(cell) >= cell);
    let homes = members(grid.all()).filter(|&cell| lowest_image(cell)).collect_vec();
    let (mut ranked, mut counter) = (Vec::new(), YieldCounter::default());
    for home in homes {
        let covers = best_covers(grid, home, &patterns, COVERS).await;
        let in_order = covers.iter().zip(0..).flat_map(|(it, rank)| it.iter().zip([rank; 8]));
        for (&homes, rank) in in_order.unique_by(|it| it.0).collect_vec() {
            ranked.push((rank, home, SlotSpec::new(grid, home, &symmetries, homes).pattern));
            counter.spend(symmetries.len()).await;
        }
    }
    ranked.sort();
    ranked.into_iter().map(|(.., pattern)| pattern).unique().collect()
}

/// The most compact connected patterns of each size up to `size`.
async fn compact_patterns(grid: &Bitboard, size: usize) -> Vec<CellSet> {
    let (affinity, mut counter) = (Affinity::new(grid), YieldCounter::default());
    let (mut all, mut latest) = (Vec::new(), members(grid.all()).map(|it| 1 << it).collect_vec());
    for _ in 1..size {
        let mut grown = rustc_hash::FxHashMap::default();
        for set in latest {
            for homes in members(grid.dilate(set) & !set).map(|cell| set | 1 << cell) {
                grown.entry(homes).or_insert_with(|| affinity.within(homes));
            }
            counter.spend(4).await;
        }
        let best =
            grown.into_iter().k_smallest_by_key(PATTERNS_OF_A_SIZE, |it| (Reverse(it.1), it.0));
        latest = best.map(|(homes, _)| homes).collect();
        all.extend(&latest);
    }
    all
}
