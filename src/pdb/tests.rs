use std::collections::{HashMap, HashSet, VecDeque};
use std::slice;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use parking_lot::Mutex;
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;

use super::collection_spec::CollectionSpec;
use super::database::PlacedPattern;
use super::loader::PdbLoader;
use super::partition::is_partition_of;
use super::tracker::{Position, Tracker};
use super::*;
use crate::puzzle::geometry::bitboard::{Bitboard, members};
use crate::puzzle::{Cell, Classic, Shape};
use crate::runtime::coroutine::run_to_completion;
use crate::runtime::{MemoryBudget, Reclaim, Reservation, StopFlag, TimeSlice};

const CORNER: Purpose = Purpose::BlankHome(0);

/// The collections of all tiers up to a size, from cheap to strong.
pub(crate) fn collections(
    shape: &str,
    blank_home: Cell,
    max_bytes: u64,
) -> Vec<Arc<PdbCollection>> {
    let specs = tiers(shape, blank_home).into_iter().filter(|spec| spec.bytes() <= max_bytes);
    let collections = specs.map(|spec| make(&spec, None)).collect_vec();
    assert!(!collections.is_empty());
    collections
}

/// Small databases in so many partitions that a search drops some of them.
pub(crate) fn collection_of_many_partitions(shape: &str, blank_home: Cell) -> Arc<PdbCollection> {
    let grid = Bitboard::of(&shape.parse().unwrap()).unwrap();
    let symmetries = grid.symmetries();
    let partitions = partition::derive(&grid, blank_home, &symmetries[..1], 4, 200);
    let spec = CollectionSpec::new(&grid, blank_home, &symmetries, partitions.into_iter());
    let collection = make(&spec, None);
    assert!(collection.partitions.len() >= 12, "{} partitions", collection.partitions.len());
    collection
}

/// The tables of a pool of patterns with up to `size` tiles.
pub(crate) fn pool_tables(shape: &str, size: usize) -> TableSet {
    let grid = Bitboard::of(&shape.parse().unwrap()).unwrap();
    let patterns = run_to_completion(pool::ranked_tables(&grid, size));
    let spec = CollectionSpec::of_tables(&grid, patterns.into_iter().take(40));
    let loader = PdbLoader::new(None, MemoryBudget::new(u64::MAX));
    TableSet::clone(&loader.request(&spec).finish(1, || ()).unwrap().tables)
}

/// Every board within `depth` moves of the goal with its distance, by breadth-first search.
pub(crate) fn boards_near_goal(shape: &str, blank_home: Cell, depth: u64) -> Vec<(Classic, u64)> {
    let shape: Shape = shape.parse().unwrap();
    let goal =
        Classic { homes: (0..shape.cell_count() as u16).collect(), blank: blank_home, shape };
    let mut seen = HashSet::from([goal.homes.clone()]);
    let mut boards = vec![(goal, 0)];
    for index in 0.. {
        let Some((board, distance)) = boards.get(index).filter(|(_, d)| *d < depth).cloned() else {
            break;
        };
        for blank in board.shape.neighbours(board.blank) {
            let mut next = Classic { blank, ..board.clone() };
            next.homes.swap(blank, board.blank);
            if seen.insert(next.homes.clone()) {
                boards.push((next, distance + 1));
            }
        }
    }
    boards
}

fn tiers(shape: &str, blank_home: Cell) -> Vec<CollectionSpec> {
    CollectionSpec::tiers(&Bitboard::of(&shape.parse().unwrap()).unwrap(), blank_home)
}

/// Makes a collection with a new loader.
fn make(spec: &CollectionSpec, cache: Option<&Cache>) -> Arc<PdbCollection> {
    let loader = PdbLoader::new(cache.cloned(), MemoryBudget::new(u64::MAX));
    loader.request(spec).finish(1, || ()).unwrap().collection.unwrap()
}

pub(super) fn estimate(collection: &PdbCollection, board: &Classic) -> u64 {
    collection.h_values(&collection.distances(board)).max().unwrap()
}

#[test]
fn every_collection_is_admissible_on_every_board_of_the_small_shapes() {
    let flat = [("2x2", 3), ("2x3", 5), ("3x2", 2), ("2x4", 0), ("2x4", 5), ("3x3", 8), ("3x3", 4)];
    for (shape, home) in flat.into_iter().chain([("2x2x2", 7)]) {
        let collections = collections(shape, home, u64::MAX);
        for (board, distance) in boards_near_goal(shape, home, u64::MAX) {
            let h_values =
                collections.iter().map(|collection| estimate(collection, &board)).collect_vec();
            assert!(
                h_values.iter().all(|&estimate| (board.manhattan()..=distance).contains(&estimate)),
                "{board:?}"
            );
            assert_eq!(
                h_values.last(),
                Some(&distance),
                "the strongest has all tiles in one pattern"
            );
        }
    }
}

/// Compares the distances of `patterns` on a sample of boards with breadth-first search.
fn assert_true_distances(grid: &Bitboard, home: Cell, patterns: &[PlacedPattern]) {
    let boards = boards_near_goal(&grid.shape().to_string(), home, 12);
    for pattern in patterns {
        let expected = pattern_distances(grid, members(pattern.homes).collect(), home);
        for (board, _) in boards.iter().rev().step_by(boards.len() / 40) {
            let cells = tile_cells(board);
            let state = (members(pattern.homes).map(|it| cells[it].into()).collect(), board.blank);
            let found = descent::distances(grid, slice::from_ref(pattern), &cells, board.blank);
            assert_eq!(found[0].moves, expected[&state]);
        }
    }
}

#[test]
fn a_table_holds_the_fewest_moves_of_its_own_tiles() {
    for (shape, home) in [("3x4", 5), ("2x2x3", 0)] {
        let collection = &collections(shape, home, 20_000)[0];
        assert_true_distances(&collection.grid, home, &collection.patterns);
    }
}

#[test]
fn a_pool_serves_every_home_of_the_blank_with_true_distances() {
    for (shape, homes) in [("3x3", [0, 5, 4]), ("2x5", [9, 1, 7]), ("2x2x3", [0, 4, 11])] {
        let tables = pool_tables(shape, 3);
        for home in homes {
            let placed = tables.placements(home);
            let stock = placed.keys().copied().collect_vec();
            let partitions =
                run_to_completion(covers::best_covers(&tables.grid, home, &stock, 500));
            assert!(!partitions.is_empty() && partitions.iter().all_unique(), "{shape}, {home}");
            let tiles = tables.grid.all() & !(1 << home);
            assert!(partitions.iter().all(|partition| is_partition_of(partition, tiles)));
            assert_true_distances(&tables.grid, home, &placed.into_values().collect_vec());
        }
    }
}

#[test]
fn distances_followed_along_a_walk_equal_those_found_afresh() {
    let pdbs = collection_of_many_partitions("3x4", 6);
    let mut board = boards_near_goal("3x4", 6, 0).remove(0).0;
    let (cells, distances) = (tile_cells(&board), pdbs.distances(&board));
    let mut position = Position { cells, blank: board.blank, distances };
    let (mut tracker, mut rng) =
        (Tracker::new(&pdbs.grid, &pdbs.patterns), ChaCha8Rng::seed_from_u64(1));
    for _ in 0..500 {
        let from = board.shape.neighbours(board.blank).choose(&mut rng).unwrap();
        board.homes.swap(std::mem::replace(&mut board.blank, from), from);
        position = tracker.slide(&position, from);
        assert_eq!(position.distances, pdbs.distances(&board));
    }
}

#[test]
fn overlapping_or_missing_tiles_are_no_partition() {
    assert!(is_partition_of(&[0b0110, 0b1000], 0b1110));
    for wrong in [&[0b0110, 0b1100][..], &[0b0110], &[0b0111, 0b1000], &[]] {
        assert!(!is_partition_of(wrong, 0b1110));
    }
}

/// A search over (cells of the tiles, cell of the blank) in which other tiles move for free.
fn pattern_distances(
    grid: &Bitboard,
    homes: Vec<Cell>,
    blank: Cell,
) -> HashMap<(Vec<Cell>, Cell), u16> {
    let (mut distances, mut queue) = (HashMap::new(), VecDeque::from([((homes, blank), 0)]));
    while let Some(((cells, blank), distance)) = queue.pop_front() {
        if distances.contains_key(&(cells.clone(), blank)) {
            continue;
        }
        for next in grid.shape().neighbours(blank) {
            let moved =
                cells.iter().map(|&cell| if cell == next { blank } else { cell }).collect_vec();
            if moved == cells {
                queue.push_front(((moved, next), distance));
            } else {
                queue.push_back(((moved, next), distance + 1));
            }
        }
        distances.insert((cells, blank), distance);
    }
    distances
}

#[test]
fn move_pruning_keeps_a_shortest_path_to_every_board_and_few_others() {
    for (shape, blank, depth) in
        [("3x3", 4, 16), ("4x4", 5, 13), ("2x2x3", 1, 9), ("2x2x2x2", 0, 8)]
    {
        let collection = collections(shape, blank, 1 << 20).pop().unwrap();
        let boards = boards_near_goal(shape, blank, depth);
        let mut paths = vec![(boards[0].0.homes.clone(), blank, collection.automaton.start(blank))];
        for length in 1..=depth {
            let step =
                |((homes, blank, state), direction): ((Vec<u16>, Cell, AutomatonState), usize)| {
                    let state = Some(collection.automaton.rows()[state as usize + direction])
                        .filter(|&state| state != PRUNED)?;
                    let (mut homes, next) =
                        (homes, collection.grid.shape().step(blank, direction).unwrap());
                    homes.swap(blank, next);
                    Some((homes, next, state))
                };
            paths = paths
                .into_iter()
                .cartesian_product(collection.grid.shape().directions())
                .filter_map(step)
                .collect();
            let reached: HashSet<_> = paths.iter().map(|(homes, ..)| homes).collect();
            let layer = boards.iter().filter(|(_, distance)| *distance == length).collect_vec();
            assert!(
                layer.iter().all(|(board, _)| reached.contains(&board.homes)),
                "{shape} at {length}"
            );
            assert!(length > 6 || paths.len() == layer.len(), "{shape} repeats itself at {length}");
        }
    }
}

#[test]
fn every_partition_of_every_tier_counts_each_tile_once() {
    for shape in
        ["2x2", "2x16", "3x5", "4x4", "5x5", "5x6", "3x3x3", "2x3x4", "2x2x2x2", "2x2x2x2x2"]
    {
        let cells = shape.parse::<Shape>().unwrap().cell_count();
        for (home, spec) in [0, 1, cells / 2, cells - 1]
            .into_iter()
            .flat_map(|home| tiers(shape, home).into_iter().map(move |spec| (home, spec)))
        {
            let (tiles, partitions) =
                (spec.grid.all() & !(1 << home), spec.standard.unwrap().partitions);
            assert!(!partitions.is_empty());
            assert!(partitions.iter().all(|it| is_partition_of(it, tiles)), "{shape}, {home}");
        }
    }
}

#[test]
fn pools_grow_by_adding_tables_and_shapes_of_two_patterns_have_none() {
    let pools =
        |shape: &str| run_to_completion(pool::list(Bitboard::of(&shape.parse().unwrap()).unwrap()));
    assert!(["2x2", "3x3", "4x4", "2x2x2x2"].iter().all(|shape| pools(shape).is_empty()));
    for shape in ["3x6", "4x5"] {
        let pools = pools(shape);
        assert!(pools.len() > 1, "{shape}");
        for (small, large) in pools.iter().tuple_windows() {
            assert!(small.bytes() < large.bytes() && large.bytes() < 4 << 30);
            assert!(small.tables.iter().all(|table| large.tables.contains(table)));
        }
    }
}

#[test]
fn congruent_goals_share_their_tables() {
    let tables =
        |home| tiers("5x5", home).into_iter().flat_map(|spec| spec.tables).sorted().collect_vec();
    assert_eq!(tables(0), tables(24));
    assert_eq!(tables(1), tables(19));
}

#[test]
fn tuned_tiers_fit_a_search_node_from_any_corner() {
    for (shape, corners, partitions) in [("5x5", [0, 4, 24], 32), ("3x3x3", [0, 8, 26], 30)] {
        for home in corners {
            assert_eq!(
                tiers(shape, home).pop().unwrap().standard.unwrap().partitions.len(),
                partitions,
                "{shape}, {home}"
            );
        }
    }
}

#[test]
fn a_small_budget_gets_large_patterns_too() {
    for shape in ["5x5", "3x3x3"] {
        let strongest = tiers(shape, 0).into_iter().rfind(|spec| spec.bytes() < 80 << 20).unwrap();
        assert_eq!(strongest.tables[0].0.tiles(), 6, "{shape}");
    }
}

#[test]
fn a_pool_that_has_room_leaves_room_to_build_its_automaton() {
    let grid = Bitboard::of(&"3x4".parse().unwrap()).unwrap();
    let patterns = run_to_completion(pool::ranked_tables(&grid, 6));
    let spec = CollectionSpec::of_tables(&grid, patterns.into_iter().take(20));
    let loader = PdbLoader::new(None, MemoryBudget::new(spec.bytes() * 5 / 2));
    assert!(loader.has_room_for(&spec));
    assert!(loader.request(&spec).finish(1, || ()).is_some());
}

#[test]
fn a_damaged_file_is_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new(folder.path().to_owned());
    let build = || make(&tiers("3x4", 0)[0], Some(&cache));
    build();
    let files = cache
        .list()
        .unwrap()
        .into_iter()
        .map(|table| (std::fs::read(&table.path).unwrap(), table.path))
        .collect_vec();
    assert!(files.len() > 2);
    for (index, (intact, path)) in files.iter().enumerate() {
        let flipped = |at: usize| [&intact[..at], &[intact[at] ^ 1], &intact[at + 1..]].concat();
        let another_table = files[(index + 1) % files.len()].0.clone();
        for damaged in [
            flipped(0),
            flipped(intact.len() - 1),
            intact[..intact.len() - 8].to_vec(),
            vec![],
            another_table,
        ] {
            std::fs::write(path, damaged).unwrap();
            build();
            assert!(std::fs::read(path).unwrap() == *intact, "{path:?}");
        }
    }
}

#[test]
fn clearing_the_cache_spares_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new(folder.path().to_owned());
    make(&tiers("2x3", 0)[0], Some(&cache));
    std::fs::write(folder.path().join("dinner.table"), "mine").unwrap();
    assert!(!cache.clear().unwrap().is_empty());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn tables_stay_within_the_memory_budget_and_give_it_back() {
    let memory = MemoryBudget::new(100_000);
    let loader = PdbLoader::new(None, memory.clone());
    assert!(loader.request(&tiers("4x4", 0)[1]).finish(1, || ()).is_none());
    assert_eq!(memory.used(), 0);
}

#[test]
fn tables_are_built_only_after_enough_search_and_evicted_only_when_unused() {
    let memory = MemoryBudget::new(4 << 20);
    let registry = PdbRegistry::new(None, &memory);
    let shape_pdbs = registry.shape_pdbs(&"4x4".parse().unwrap(), CORNER).unwrap();
    search_for(&shape_pdbs, 1e-5);
    assert!(shape_pdbs.collection().is_none());
    search_for(&shape_pdbs, 3600.0);
    assert!(shape_pdbs.collection().is_some());
    assert!(memory.reserve(memory.limit()).is_none());
    drop(shape_pdbs);
    assert!(memory.reserve(memory.limit()).is_some());
}

/// Records `seconds` of search, and builds what that makes due.
fn search_for(pdbs: &ShapePdbs, seconds: f64) {
    pdbs.record_search_time(Duration::from_secs_f64(seconds));
    while pdbs.build(&TimeSlice::new(Duration::from_secs(1), &StopFlag::default()))
        || pdbs.is_building()
    {}
}

#[test]
fn loaded_tables_count_shared_ones_once() {
    let memory = MemoryBudget::new(u64::MAX);
    let (registry, shape) = (PdbRegistry::new(None, &memory), "2x4".parse().unwrap());
    let corners = [0, 7].map(|home| registry.shape_pdbs(&shape, Purpose::BlankHome(home)).unwrap());
    let loaded = || registry.loaded().iter().map(|it| (it.bytes, it.building)).collect_vec();
    assert_eq!(loaded(), []);
    corners[0].record_search_time(Duration::from_secs(60));
    corners[0].build(&TimeSlice::new(Duration::from_secs(1), &StopFlag::default()));
    assert_eq!(loaded(), [(0, true)]);
    corners.iter().for_each(|pdbs| search_for(pdbs, 60.0));
    assert_eq!(loaded(), [(memory.used(), false)]);
}

#[test]
fn a_panic_in_a_build_does_not_reach_later_searches() {
    /// Fills the budget, and panics in the first build that asks for memory.
    struct PanicsOnce(Mutex<Option<Reservation>>);

    impl Reclaim for PanicsOnce {
        fn evict_one(&self) -> bool {
            assert!(self.0.lock().take().is_none(), "a fault in a build");
            false
        }
    }

    let memory = MemoryBudget::new(1 << 30);
    let pdbs = PdbRegistry::new(None, &memory).shape_pdbs(&"2x4".parse().unwrap(), CORNER).unwrap();
    let fault = Arc::new(PanicsOnce(Mutex::new(memory.reserve(memory.limit()))));
    memory.reclaim_from(Arc::downgrade(&fault) as _);
    let first = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| search_for(&pdbs, 60.0)));
    assert!(fault.0.lock().is_none(), "the build has panicked");
    search_for(&pdbs, 600.0);
    assert!(first.is_ok(), "the search that was building goes on too");
    assert_eq!(
        pdbs.collection().unwrap().patterns.len(),
        1,
        "it has the strongest tier in the end"
    );
}

#[test]
fn a_tier_that_finds_no_room_gives_way_to_a_weaker_one() {
    let memory = MemoryBudget::new(1 << 30);
    let pdbs = PdbRegistry::new(None, &memory).shape_pdbs(&"2x4".parse().unwrap(), CORNER).unwrap();
    let others = memory.reserve(memory.limit() - 200_000);
    search_for(&pdbs, 60.0);
    assert!(pdbs.collection().unwrap().patterns.len() > 1);
    drop(others);
    search_for(&pdbs, 60.0);
    assert_eq!(pdbs.collection().unwrap().patterns.len(), 1);
}
