use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::dfs::DfsFactory;
use super::estimator::SAMPLE_NODES;
use super::frontier::Frontier;
use super::greedy::{self, CHOSEN_PARTITIONS};
use super::iterations::{Ida, NODES_PER_STEP};
use super::linear_conflict::LinearConflicts;
use super::pdb_dfs::PdbRoot;
use super::tree_sample::TreeSample;
use super::{ProofEstimator, SolveContext, stack_bytes};
use crate::pdb::tests::{
    boards_near_goal, collection_of_many_partitions, collections, pool_tables,
};
use crate::pdb::{Candidates, PdbCollection};
use crate::puzzle::{Classic, Goal, Puzzle, Step};
use crate::runtime::coroutine::run_to_completion;
use crate::runtime::simd::Cpu;
use crate::runtime::{MemoryBudget, StopFlag, TimeSlice};
use crate::search::bounds::Bounds;

/// Korf's twelfth 15-puzzle and its length.
const EASY: (&str, u64) = ("14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15", 45);

/// Korf's first.
const HARDER: (&str, u64) = ("14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3", 57);

fn classic(text: &str) -> Classic {
    Classic::of(&Puzzle::new(text.parse().unwrap(), Goal::First).unwrap()).unwrap()
}

/// The shortest slice there is.
fn step(ida: &Ida, bounds: &Bounds) {
    ida.work(&TimeSlice::new(Duration::ZERO, &StopFlag::default()), bounds);
}

fn finish(ida: &Ida, bounds: &Bounds) -> (u64, u64) {
    while !bounds.is_settled() {
        step(ida, bounds);
    }
    (bounds.lower(), bounds.upper().unwrap())
}

fn solve(board: Classic, collection: Option<Arc<PdbCollection>>) -> (u64, u64) {
    let bounds = Bounds::new(None);
    finish(&Ida::new(board, collection, &bounds), &bounds)
}

/// Solves about `samples` of the boards, the farthest first.
fn assert_finds_distances(
    boards: &[(Classic, u64)],
    samples: usize,
    collection: Option<Arc<PdbCollection>>,
) {
    for (board, distance) in boards.iter().rev().step_by(boards.len() / samples) {
        assert_eq!(solve(board.clone(), collection.clone()), (*distance, *distance), "{board:?}");
    }
}

#[test]
fn linear_conflicts_are_admissible() {
    let whole = u64::MAX;
    for (shape, home, depth) in [
        ("2x3", 5, whole),
        ("3x3", 8, whole),
        ("3x3", 4, whole),
        ("2x2x2", 7, whole),
        ("2x3x3", 0, 10),
    ] {
        for (board, distance) in boards_near_goal(shape, home, depth) {
            let estimate = LinearConflicts::new(&board).h();
            assert!((board.manhattan()..=distance).contains(&estimate), "{board:?}");
        }
    }
}

#[test]
fn one_step_aside_may_clear_two_lines_of_a_cube() {
    // Two tiles face the centre from the wrong side, each on a line of its own. If the centre
    // steps along the third axis and back, both can pass.
    let mut homes = (0..27).collect_vec();
    homes.swap(12, 14);
    homes.swap(10, 16);
    homes.swap(12, 2);
    homes.swap(10, 6);
    let board = Classic { shape: "3x3x3".parse().unwrap(), homes, blank: 0 };
    assert!(LinearConflicts::new(&board).h() <= board.manhattan() + 2);
}

#[test]
fn incremental_linear_conflicts_equal_recomputed_ones() {
    for shape in ["4x5", "3x3x3"] {
        let mut board = boards_near_goal(shape, 0, 0).remove(0).0;
        let mut followed = LinearConflicts::new(&board);
        for seed in 0..3000_u64 {
            let direction = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) as usize
                % board.shape.directions().end;
            let Some(next) = board.shape.step(board.blank, direction) else { continue };
            board.homes.swap(std::mem::replace(&mut board.blank, next), next);
            followed.slide(direction as u8);
            assert_eq!(followed.h(), LinearConflicts::new(&board).h());
        }
    }
}

#[test]
fn every_heuristic_agrees_with_breadth_first_search() {
    for (shape, home, depth) in
        [("3x3", 1, 31), ("2x5", 9, 28), ("3x3x3", 26, 9), ("3x3x3", 13, 8), ("2x2x2x2", 15, 10)]
    {
        let boards = boards_near_goal(shape, home, depth);
        for collection in collections(shape, home, 8 << 20).into_iter().map(Some).chain([None]) {
            assert_finds_distances(&boards, 150, collection);
        }
    }
}

#[test]
fn dropping_partitions_loses_no_shortest_solution() {
    for (shape, home, depth) in [("3x3", 8, 31), ("3x4", 0, 22)] {
        let boards = boards_near_goal(shape, home, depth);
        assert_finds_distances(&boards, 2000, Some(collection_of_many_partitions(shape, home)));
    }
}

/// Whether the incumbent takes `board` to its goal.
fn is_solved_by_incumbent(board: &Classic, bounds: &Bounds) -> bool {
    let (mut homes, mut blank) = (board.homes.clone(), board.blank);
    for Step { source, target } in bounds.incumbent().unwrap().steps() {
        if target != blank {
            return false;
        }
        homes.swap(std::mem::replace(&mut blank, source), source);
    }
    homes.is_sorted()
}

#[test]
fn chosen_partitions_find_the_distance_from_either_end() {
    for (shape, home, depth) in [("3x3", 8, 31), ("2x5", 2, 30), ("2x2x3", 4, 13)] {
        let (boards, tables) = (boards_near_goal(shape, home, depth), pool_tables(shape, 3));
        for (index, (board, distance)) in boards.iter().rev().step_by(boards.len() / 40).enumerate()
        {
            let choose = |board: Classic| {
                run_to_completion(greedy::choose(tables.clone(), board, *distance, 64))
                    .unwrap()
                    .pdbs
            };
            let bounds = Bounds::new(None);
            let ida = Ida::new(board.clone(), Some(choose(board.clone())), &bounds);
            (0..index % 4).for_each(|_| step(&ida, &bounds));
            if index % 3 > 0 && !bounds.is_settled() {
                ida.turn_round(&choose(board.reversed()), &bounds);
            }
            assert_eq!(finish(&ida, &bounds), (*distance, *distance), "{board:?}");
            assert!(is_solved_by_incumbent(board, &bounds), "{board:?}");
        }
    }
}

#[test]
fn chosen_partitions_leave_fewer_nodes_than_as_many_fixed_ones() {
    let (board, f_limit) = (classic(HARDER.0), HARDER.1 - 2);
    let tables = pool_tables("4x4", 4);
    let most_compact =
        run_to_completion(Candidates::new(tables.clone(), &board, CHOSEN_PARTITIONS));
    let fixed = most_compact.unwrap().collection(&(0..CHOSEN_PARTITIONS).collect_vec());
    let choice = run_to_completion(greedy::choose(tables, board, f_limit, 512)).unwrap();
    let [chosen, fixed] = [choice.pdbs, Arc::new(fixed)].map(|pdbs| {
        let (ida, bounds) = start_at(f_limit, Some(pdbs));
        while bounds.lower() == f_limit {
            step(&ida, &bounds);
        }
        bounds.nodes()
    });
    assert!(chosen < fixed, "{chosen} and {fixed}");
}

#[test]
fn a_backward_search_resumes_backwards() {
    let (board, bounds) = (classic(HARDER.0), Bounds::new(None));
    let backward = collections("4x4", board.blank, 1 << 20).pop().unwrap();
    bounds.raise_lower(HARDER.1 - 2);
    let first = Ida::new(board.clone(), None, &bounds);
    first.turn_round(&backward, &bounds);
    step(&first, &bounds);

    let second = Ida::new(board.clone(), None, &bounds);
    second.skip_to(first.frontier(), &bounds);
    let open =
        |ida: &Ida| ida.frontier().open.into_iter().flat_map(|it| it.0).sorted().collect_vec();
    assert!(second.is_backward() && open(&second) == open(&first));
    second.set_heuristic(backward, &bounds);
    assert_eq!(finish(&second, &bounds), (HARDER.1, HARDER.1));
    assert!(is_solved_by_incumbent(&board, &bounds));
}

#[test]
fn tables_serve_paths_of_any_length() {
    // On two rows, the reversed order of the columns takes a number of moves that grows with the
    // square of the width. The search is cut short, so it only has to reach such depths.
    let mut board = boards_near_goal("2x16", 0, 0).remove(0).0;
    board.homes.reverse();
    board.blank = 31;
    let (pdbs, bounds) = (collections("2x16", 0, 8 << 20).remove(0), Bounds::new(None));
    let root = PdbRoot::new(Cpu::fastest(), &board, pdbs.clone());
    bounds.raise_lower(root.max_threshold());
    let ida = Ida::new(board.clone(), Some(pdbs), &bounds);
    assert_eq!(ida.state.lock().factory.root_h(), root.root_h());
    (0..40).for_each(|_| step(&ida, &bounds));
    let frontier = ida.frontier();
    assert!(frontier.is_valid_for(&board));
    assert!(frontier.open.iter().flat_map(|item| &item.0).any(|prefix| prefix.len() > 200));
}

/// The counts change only with the tables, the pruning or the order of the search. A change that
/// is meant to alter none of those must leave them as they are.
#[test]
fn node_count_signature_on_every_instruction_set() {
    let nodes = |(text, length): (&str, u64), factory: &dyn Fn(&Classic) -> Arc<dyn DfsFactory>| {
        let bounds = Bounds::new(None);
        let ida = Ida::new(classic(text), None, &bounds);
        ida.state.lock().factory = factory(&classic(text));
        assert_eq!(finish(&ida, &bounds), (length, length));
        bounds.nodes()
    };
    let on_all_paths = |pdbs: Arc<PdbCollection>| {
        let on = |cpu| nodes(HARDER, &|board| Arc::new(PdbRoot::new(cpu, board, pdbs.clone())));
        Cpu::available().map(on).all_equal_value().unwrap()
    };
    let few_partitions = on_all_paths(collections("4x4", 0, 1 << 20).pop().unwrap());
    let many_partitions = on_all_paths(collection_of_many_partitions("4x4", 0));
    let without_tables = nodes(EASY, &|board| Arc::new(LinearConflicts::new(board)));
    assert_eq!((few_partitions, many_partitions, without_tables), (178_591, 49_135, 101_872));
}

#[test]
fn a_proof_survives_a_restart_after_every_slice_with_any_heuristic() {
    let collections =
        [collections("4x4", 0, 1 << 20), vec![collection_of_many_partitions("4x4", 0)]].concat();
    let bounds = Bounds::new(None);
    let mut ida = Ida::new(classic(HARDER.0), None, &bounds);
    for collection in collections.iter().map(Some).chain([None]).cycle() {
        (0..8).for_each(|_| step(&ida, &bounds));
        if bounds.is_settled() {
            break;
        }
        let frontier = postcard::to_stdvec(&ida.frontier()).unwrap();
        ida = Ida::new(classic(HARDER.0), collection.cloned(), &bounds);
        ida.skip_to(postcard::from_bytes(&frontier).unwrap(), &bounds);
    }
    assert_eq!((bounds.lower(), bounds.upper()), (HARDER.1, Some(HARDER.1)));
}

#[test]
fn a_frontier_from_other_pruning_is_ignored() {
    let bounds = Bounds::new(None);
    let ida = Ida::new(classic(EASY.0), None, &bounds);
    let (bound, mut finished) = (bounds.lower(), ida.frontier());
    finished.open.clear();
    ida.skip_to(Frontier { fingerprint: 0, ..finished.clone() }, &bounds);
    assert_eq!(bounds.lower(), bound);
    ida.skip_to(finished, &bounds);
    assert_eq!(bounds.lower(), bound + 2);
}

/// Without a solution to end it, an iteration has the same nodes however it is split.
#[test]
fn splitting_an_iteration_loses_no_node_and_repeats_none() {
    for collection in
        [None, collections("4x4", 0, 1 << 20).pop(), Some(collection_of_many_partitions("4x4", 0))]
    {
        let nodes = |wanted_items| {
            let bounds = Bounds::new(None);
            let bound = if collection.is_some() { 55 } else { 51 };
            bounds.raise_lower(bound);
            let ida = Ida::new(classic(HARDER.0), collection.clone(), &bounds);
            ida.state.lock().wanted_items = wanted_items;
            while bounds.lower() == bound {
                step(&ida, &bounds);
            }
            bounds.nodes()
        };
        assert!(nodes(0) > 10 * NODES_PER_STEP);
        assert_eq!(nodes(0), nodes(16));
    }
}

#[cfg(feature = "cluster")]
#[test]
fn a_coarsened_frontier_is_small_and_covers_every_subtree() {
    let bounds = Bounds::new(None);
    bounds.raise_lower(HARDER.1 - 2);
    let ida = Ida::new(classic(HARDER.0), collections("4x4", 0, 1 << 20).pop(), &bounds);
    step(&ida, &bounds);
    let prefixes =
        |frontier: Frontier| frontier.open.into_iter().flat_map(|item| item.0).collect_vec();
    let fine = prefixes(ida.frontier());
    let bytes = fine.concat().len() / 3;
    let coarse = prefixes(ida.frontier().coarsened(bytes));
    assert!((1..=bytes).contains(&coarse.concat().len()));
    assert!(fine.iter().all(|prefix| coarse.iter().any(|ancestor| prefix.starts_with(ancestor))));
}

/// Iterations of [`HARDER`] that find no solution, each with a heuristic and its threshold.
fn failing_iterations() -> [(Option<Arc<PdbCollection>>, u64); 3] {
    let many = collection_of_many_partitions("4x4", 0);
    [(None, 51), (collections("4x4", 0, 1 << 20).pop(), 55), (Some(many), 55)]
}

fn start_at(f_limit: u64, pdbs: Option<Arc<PdbCollection>>) -> (Ida, Bounds) {
    let bounds = Bounds::new(None);
    bounds.raise_lower(f_limit);
    (Ida::new(classic(HARDER.0), pdbs, &bounds), bounds)
}

/// Lets the estimator do all the sampling that it wants, at made-up times.
fn settle_estimate(
    estimator: &ProofEstimator,
    ida: &Ida,
    clock: &mut Duration,
    incumbent: Option<u64>,
) {
    for _ in 0..2 {
        *clock += Duration::from_secs(1_000_000);
        let context = || SolveContext {
            elapsed: *clock,
            incumbent,
            threads: 1.0,
            upgrades: Default::default(),
        };
        estimator.work(
            ida,
            &TimeSlice::new(Duration::from_secs(3600), &StopFlag::default()),
            *clock,
            context,
        );
    }
}

#[test]
fn a_sample_estimates_the_nodes_of_an_iteration() {
    for (pdbs, f_limit) in failing_iterations() {
        let (ida, bounds) = start_at(f_limit, pdbs);
        let threshold = ida.frontier().threshold;
        let factory = ida.state.lock().factory.clone();
        let sample =
            |seed| run_to_completion(TreeSample::new(&*factory, threshold, SAMPLE_NODES, seed));
        let mut mean = sample(0);
        (1..8).for_each(|seed| mean.merge(sample(seed)));
        while bounds.lower() == f_limit {
            step(&ida, &bounds);
        }
        let ratio = mean.size() / bounds.nodes() as f64;
        assert!(mean.is_complete && (0.8..1.25).contains(&ratio), "{ratio} at {f_limit}");
    }
}

#[test]
fn the_share_done_follows_the_nodes_when_work_is_split_and_after_a_restart() {
    let new_estimator = || ProofEstimator::new(&MemoryBudget::new(u64::MAX));
    for (pdbs, f_limit) in failing_iterations() {
        let ((mut ida, bounds), mut clock) = (start_at(f_limit, pdbs.clone()), Duration::ZERO);
        let (mut estimator, mut reports) = (new_estimator(), Vec::new());
        while bounds.lower() == f_limit {
            if reports.len() == 6 {
                let frontier = ida.frontier();
                (ida, estimator) =
                    (Ida::new(classic(HARDER.0), pdbs.clone(), &bounds), new_estimator());
                ida.skip_to(frontier, &bounds);
            }
            ida.state.lock().wanted_items = 4;
            settle_estimate(&estimator, &ida, &mut clock, None);
            reports.push((bounds.nodes(), estimator.estimate().iteration_done.unwrap()));
            step(&ida, &bounds);
        }
        assert!(reports.len() > 10 && reports[6..].is_sorted_by_key(|&(_, done)| done));
        for (nodes, done) in reports {
            let share = nodes as f64 / bounds.nodes() as f64;
            assert!((done - share).abs() < 0.15, "{done} for {share} at {f_limit}");
        }
    }
}

#[test]
fn a_large_board_is_far_and_gets_no_time() {
    for side in [6, 10, 40] {
        // Half a turn of the goal, which is solvable on an even side.
        let homes = (0..side * side).rev().collect_vec();
        let shape = format!("{side}x{side}").parse().unwrap();
        let board = Classic { shape, blank: homes.len() - 1, homes };
        let (bounds, incumbent) = (Bounds::new(None), board.manhattan() * 3 / 2 / 2 * 2);
        let (ida, mut clock) = (Ida::new(board, None, &bounds), Duration::ZERO);
        let estimator = ProofEstimator::new(&MemoryBudget::new(u64::MAX));
        step(&ida, &bounds);
        (0..2).for_each(|_| settle_estimate(&estimator, &ida, &mut clock, Some(incumbent)));
        let estimate = estimator.estimate();
        assert_eq!((estimate.is_far, estimate.time_to_proof), (true, None), "{side}");
    }
}

#[test]
fn the_stack_of_a_hard_iteration_is_within_its_estimate() {
    for shape in ["3x3", "4x4", "2x2x2x2"] {
        // Half a turn of the goal, which is solvable on these shapes.
        let mut board = boards_near_goal(shape, 0, 0).remove(0).0;
        board.homes.reverse();
        board.blank = board.homes.len() - 1;
        let (pdbs, bounds) = (collections(shape, 0, 100_000).remove(0), Bounds::new(None));
        let allowed = stack_bytes(&board.shape) as usize;
        // The root's slack is about a third of the cells, more than hard boards need.
        bounds.raise_lower(board.manhattan() + board.homes.len() as u64 * 2 / 3);
        let ida = Ida::new(board, Some(pdbs), &bounds);
        for _ in 0..20 {
            step(&ida, &bounds);
            let open = ida.frontier().open.into_iter().flat_map(|item| item.0);
            let bytes: usize = open.map(|path| 192 + size_of_val(&path) + path.len()).sum();
            assert!(bytes <= allowed, "{shape}: {bytes} of {allowed}");
        }
    }
}
