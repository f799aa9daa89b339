use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::plan::Plan;
use super::workshop::{Delivery, Workshop};
use super::*;
use crate::puzzle::geometry::bitboard::{Bitboard, members};
use crate::puzzle::{Cell, Classic, Shape};
use crate::runtime::{MemoryBudget, StopFlag, TimeSlice};

/// The guides of all plans up to a size, from cheap to strong.
pub(crate) fn guides(shape: &str, blank_home: Cell, max_bytes: u64) -> Vec<Arc<Guide>> {
    let workshop = Workshop::new(None, MemoryBudget::new(u64::MAX));
    let plans = ladder(shape, blank_home).into_iter().filter(|plan| plan.bytes() <= max_bytes);
    let guides = plans.map(|plan| make(&workshop, &plan).unwrap()).collect_vec();
    assert!(!guides.is_empty());
    guides
}

/// Small tables in so many views that a search drops some of them.
pub(crate) fn many_sided_guide(shape: &str, blank_home: Cell) -> Arc<Guide> {
    let grid = Bitboard::of(&shape.parse().unwrap()).unwrap();
    let symmetries = grid.symmetries();
    let views = partition::derive(&grid, blank_home, &symmetries[..1], 4, 200);
    let plan = Plan::new(&grid, blank_home, &symmetries, views.into_iter());
    assert!(plan.views >= 12, "{} views", plan.views);
    make(&Workshop::new(None, MemoryBudget::new(u64::MAX)), &plan).unwrap()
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

fn ladder(shape: &str, blank_home: Cell) -> Vec<Plan> {
    Plan::ladder(&Bitboard::of(&shape.parse().unwrap()).unwrap(), blank_home)
}

fn make(workshop: &Workshop, plan: &Plan) -> Option<Arc<Guide>> {
    let order = workshop.order(plan);
    loop {
        match order.delivery() {
            Delivery::Pending => {
                order.advance(&TimeSlice::new(Duration::from_secs(1), &StopFlag::default()))
            }
            Delivery::Ready(guide) => return Some(guide),
            Delivery::OutOfMemory => return None,
        };
    }
}

fn distances(guide: &Guide, board: &Classic) -> Vec<Placement> {
    let homes = board.homes.iter().map(|&home| home as u8).collect_vec();
    guide.lookups.iter().map(|lookup| lookup.locate(&homes, board.blank)).collect()
}

fn estimate(guide: &Guide, board: &Classic) -> u64 {
    guide.estimates(&distances(guide, board)).into_iter().max().unwrap().into()
}

#[test]
fn no_guide_overestimates_on_any_board_of_the_small_shapes() {
    for (shape, home) in
        [("2x2", 3), ("2x3", 5), ("3x2", 2), ("2x4", 0), ("2x2x2", 7), ("3x3", 8), ("3x3", 4)]
    {
        let guides = guides(shape, home, u64::MAX);
        for (board, distance) in boards_near_goal(shape, home, u64::MAX) {
            let estimates = guides.iter().map(|guide| estimate(guide, &board)).collect_vec();
            assert!(
                estimates
                    .iter()
                    .all(|&estimate| (board.manhattan()..=distance).contains(&estimate)),
                "{board:?}"
            );
            assert_eq!(
                estimates.last(),
                Some(&distance),
                "the strongest has all tiles in one pattern"
            );
        }
    }
}

#[test]
fn a_table_holds_the_fewest_moves_of_its_own_tiles() {
    for (shape, home) in [("3x4", 5), ("2x2x3", 0)] {
        let (plan, guide) = (&ladder(shape, home)[0], &guides(shape, home, 20_000)[0]);
        let boards = boards_near_goal(shape, home, 13);
        for (index, part) in plan.parts.iter().enumerate() {
            let expected = pattern_distances(&plan.grid, members(part.homes).collect(), home);
            for (board, _) in boards.iter().step_by(17) {
                let cell_of =
                    |home| board.homes.iter().position(|&held| usize::from(held) == home).unwrap();
                let state = (members(part.homes).map(cell_of).collect_vec(), board.blank);
                assert_eq!(distances(guide, board)[index].distance, expected[&state]);
            }
        }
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
fn the_automaton_keeps_a_shortest_walk_to_every_board_and_few_others() {
    for (shape, blank, depth) in
        [("3x3", 4, 16), ("4x4", 5, 13), ("2x2x3", 1, 9), ("2x2x2x2", 0, 8)]
    {
        let guide = guides(shape, blank, 1 << 20).pop().unwrap();
        let boards = boards_near_goal(shape, blank, depth);
        let mut walks = vec![(boards[0].0.homes.clone(), blank, guide.automaton.start(blank))];
        for length in 1..=depth {
            let step = |((homes, blank, state), direction): ((Vec<u16>, Cell, State), usize)| {
                let state = Some(guide.automaton.rows()[state as usize + direction])
                    .filter(|&state| state != PRUNED)?;
                let (mut homes, next) = (homes, guide.grid.shape().step(blank, direction).unwrap());
                homes.swap(blank, next);
                Some((homes, next, state))
            };
            walks = walks
                .into_iter()
                .cartesian_product(guide.grid.shape().directions())
                .filter_map(step)
                .collect();
            let reached: HashSet<_> = walks.iter().map(|(homes, ..)| homes).collect();
            let layer = boards.iter().filter(|(_, distance)| *distance == length).collect_vec();
            assert!(
                layer.iter().all(|(board, _)| reached.contains(&board.homes)),
                "{shape} at {length}"
            );
            assert!(length > 6 || walks.len() == layer.len(), "{shape} repeats itself at {length}");
        }
    }
}

#[test]
fn every_view_of_every_plan_counts_each_tile_once() {
    for shape in
        ["2x2", "2x16", "3x5", "4x4", "5x5", "5x6", "3x3x3", "2x3x4", "2x2x2x2", "2x2x2x2x2"]
    {
        let cells = shape.parse::<Shape>().unwrap().cell_count();
        for (home, plan) in [0, 1, cells / 2, cells - 1]
            .into_iter()
            .flat_map(|home| ladder(shape, home).into_iter().map(move |plan| (home, plan)))
        {
            assert!(plan.views > 0);
            for view in 0..plan.views {
                let parts = plan.parts.iter().filter(|part| part.views >> view & 1 == 1);
                let tiles = parts.flat_map(|part| members(part.homes)).sorted();
                assert!(
                    tiles.eq((0..cells).filter(|&cell| cell != home)),
                    "{shape} with the blank on {home}"
                );
            }
        }
    }
}

#[test]
fn congruent_goals_share_their_tables() {
    let tables =
        |home| ladder("5x5", home).into_iter().flat_map(|plan| plan.tables).sorted().collect_vec();
    assert_eq!(tables(0), tables(24));
    assert_eq!(tables(1), tables(19));
}

#[test]
fn tuned_plans_fit_a_search_whole_from_any_corner() {
    for (shape, corners, views) in [("5x5", [0, 4, 24], 32), ("3x3x3", [0, 8, 26], 30)] {
        for home in corners {
            assert_eq!(ladder(shape, home).pop().unwrap().views, views, "{shape}, {home}");
        }
    }
}

#[test]
fn a_small_budget_gets_large_patterns_too() {
    for shape in ["5x5", "3x3x3"] {
        let strongest = ladder(shape, 0).into_iter().rfind(|plan| plan.bytes() < 80 << 20).unwrap();
        assert_eq!(strongest.tables[0].0.tiles(), 6, "{shape}");
    }
}

#[test]
fn any_damage_to_any_file_is_mended() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new(folder.path().to_owned());
    let build = || {
        make(&Workshop::new(Some(cache.clone()), MemoryBudget::new(u64::MAX)), &ladder("3x4", 0)[0])
            .unwrap()
    };
    build();
    let files = cache
        .list()
        .unwrap()
        .into_iter()
        .map(|table| (std::fs::read(&table.path).unwrap(), table.path))
        .collect_vec();
    assert!(files.len() > 2);
    for (index, (sound, path)) in files.iter().enumerate() {
        let flipped = |at: usize| [&sound[..at], &[sound[at] ^ 1], &sound[at + 1..]].concat();
        let another_table = files[(index + 1) % files.len()].0.clone();
        for damaged in [
            flipped(0),
            flipped(sound.len() - 1),
            sound[..sound.len() - 8].to_vec(),
            vec![],
            another_table,
        ] {
            std::fs::write(path, damaged).unwrap();
            build();
            assert!(std::fs::read(path).unwrap() == *sound, "{path:?}");
        }
    }
}

#[test]
fn clearing_the_cache_spares_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new(folder.path().to_owned());
    make(&Workshop::new(Some(cache.clone()), MemoryBudget::new(u64::MAX)), &ladder("2x3", 0)[0])
        .unwrap();
    std::fs::write(folder.path().join("dinner.table"), "mine").unwrap();
    assert!(!cache.clear().unwrap().is_empty());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn tables_stay_within_the_memory_budget_and_give_it_back() {
    let memory = MemoryBudget::new(100_000);
    assert!(make(&Workshop::new(None, memory.clone()), &ladder("4x4", 0)[1]).is_none());
    assert_eq!(memory.used(), 0);
}

#[test]
fn tables_are_bought_only_once_the_rent_is_paid_and_evicted_only_when_unused() {
    let memory = MemoryBudget::new(4 << 20);
    let library = PdbRegistry::new(None, &memory);
    let account = library.account(&"4x4".parse().unwrap(), 0).unwrap();
    let build =
        || while account.build(&TimeSlice::new(Duration::from_secs(1), &StopFlag::default())) {};
    account.pay_rent(Duration::from_micros(10));
    build();
    assert!(account.guide().is_none());
    account.pay_rent(Duration::from_secs(3600));
    build();
    assert!(account.guide().is_some());
    assert!(memory.reserve(memory.limit()).is_none());
    drop(account);
    assert!(memory.reserve(memory.limit()).is_some());
}
