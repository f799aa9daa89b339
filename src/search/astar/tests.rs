use std::time::Duration;

use super::*;
use crate::puzzle::solvability::oracle::{self, Dice};
use crate::puzzle::{Board, Content, Goal, Solution};
use crate::runtime::coroutine::run_to_completion;
use crate::runtime::{SliceStatus, TimeSlice};

fn context() -> Context {
    let (bounds, memory) = (Arc::new(Bounds::new(None)), MemoryBudget::new(1 << 30));
    Context { bounds, pace: YieldCounter::default(), memory, allowance: 1 << 30 }
}

/// Advances in the shortest of slices, until `is_enough`.
fn run(
    search: fn(&Puzzle, &MemoryBudget, &Arc<Bounds>) -> SharedCoroutine<()>,
    puzzle: &Puzzle,
    memory: &MemoryBudget,
    is_enough: impl Fn(&Bounds) -> bool,
) -> Arc<Bounds> {
    let bounds = Arc::new(Bounds::new(None));
    let search = search(puzzle, memory, &bounds);
    let slice = TimeSlice::new(Duration::ZERO, bounds.stop_flag());
    while search.advance(&slice) == SliceStatus::Worked && !is_enough(&bounds) {}
    bounds
}

fn replayed_length(puzzle: &Puzzle, bounds: &Bounds) -> Option<u64> {
    bounds.incumbent().map(|path| Solution::replay(puzzle, path).expect("the path solves").length())
}

#[test]
fn search_alone_agrees_with_breadth_first_search() {
    let (mut dice, memory) = (Dice::new(4), MemoryBudget::new(1 << 30));
    for _ in 0..1500 {
        let puzzle = dice.puzzle(5_000);
        let expected = oracle::distance(&puzzle);
        let bounds = run(exact, &puzzle, &memory, |bounds| {
            assert!(bounds.lower() <= expected.unwrap_or(u64::MAX), "{puzzle:?}");
            false
        });
        assert!(bounds.is_settled(), "{puzzle:?}");
        assert_eq!(replayed_length(&puzzle, &bounds), expected, "{puzzle:?}");

        let bounds = run(weighted, &puzzle, &memory, |_| false);
        assert_eq!(replayed_length(&puzzle, &bounds), expected, "{puzzle:?}");
        assert_eq!(memory.used(), 0);
    }
}

#[test]
fn no_guide_overestimates_on_any_state() {
    let (mut dice, context) = (Dice::new(5), &mut context());
    for _ in 0..300 {
        let puzzle = dice.puzzle(4_000);
        let truths = oracle::distances_to_goal(&puzzle);
        let model = Model::new(&puzzle);
        let mut guides = vec![Guide::new(&model), Guide::new(&model)];
        let classes = model.classes.len();
        let singly = (1..classes).flat_map(|class| [vec![class], vec![0, class]]).collect();
        let in_pairs = (2..classes).step_by(2).map(|class| vec![class - 1, class]).collect();
        for groups in [singly, in_pairs] {
            let mut groups: Vec<Vec<usize>> = groups;
            groups.retain(|group| table::entries(&model, group) < 20_000);
            let mut guide = Guide::new(&model);
            run_to_completion(guide.build_tables(&table::Plan { groups, entries: 0 }, context));
            guides.push(guide);
        }
        guides[1..]
            .iter_mut()
            .for_each(|guide| run_to_completion(guide.measure_distances(context)));
        for (cells, truth) in truths {
            let board = Board::new(puzzle.shape().clone(), cells).unwrap();
            let state = Model::new(&puzzle.restarted_from(board.clone())).start;
            for guide in &mut guides {
                guide.focus(&state);
                let bound = u64::from(guide.bound(&state, None).unwrap());
                assert!(bound <= truth && (bound == 0) == (truth == 0), "{board:?} in {puzzle:?}");
            }
        }
    }
}

#[test]
fn large_boards_with_fixed_cells_get_a_solution() {
    let mut dice = Dice::new(6);
    for (shape, walls, blanks, labels) in
        [("8x8", 4, 1, 99), ("8x8", 6, 3, 99), ("12x12", 12, 2, 3), ("4x4x4", 6, 1, 99)]
    {
        let shape: crate::Shape = shape.parse().unwrap();
        let tile = |cell| Content::from_number(1 + cell as u32 % labels);
        let mut cells: Vec<_> = (0..shape.cell_count()).map(tile).collect();
        cells[..walls].fill(Content::Fixed);
        cells[walls..][..blanks].fill(Content::Blank);
        solvability::permute(&mut cells, &mut |bound| dice.below(bound));
        let goal = Board::new(shape, cells).unwrap();
        let start = solvability::shuffle(&goal, &mut |bound| dice.below(bound));
        let puzzle = Puzzle::new(start, Goal::Board(goal)).unwrap();

        let memory = MemoryBudget::new(1 << 30);
        let bounds = run(weighted, &puzzle, &memory, |bounds| {
            bounds.upper().is_some() || bounds.nodes() > 2_000_000
        });
        assert!(replayed_length(&puzzle, &bounds).is_some(), "{puzzle:?}");
    }
}
