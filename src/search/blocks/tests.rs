use std::sync::Arc;
use std::time::Duration;

use super::space::BlockSpace;
use super::{ComponentCache, SearchTask, encoding, exact};
use crate::puzzle::{Pieces, Puzzle, Solution};
use crate::runtime::{MemoryBudget, SLICE, SliceStatus, TimeSlice, run_on_threads};
use crate::search::Bounds;

/// "Century", by J. H. Conway. Its published length is 99.
const CENTURY: &str = "GAAH/BAAC/BD.C/ID.J/EEFF";

/// The length that the breadth-first search alone proves, and its lower bound.
fn prove(puzzle: &Puzzle, memory: u64, threads: usize) -> (Option<u64>, u64) {
    let (memory, bounds) =
        (MemoryBudget::new(memory), Arc::new(Bounds::with_grouping(puzzle.grouping(), None)));
    let search = exact(puzzle, &ComponentCache::new(&memory), &memory, &bounds);
    let work = || match bounds.is_settled() {
        true => SliceStatus::Finished,
        false => search.advance(&TimeSlice::new(SLICE, bounds.stop_flag())),
    };
    run_on_threads(threads, work, || ());
    let solution = bounds.incumbent().map(|path| Solution::replay(puzzle, path).unwrap());
    (solution.map(|it| it.length()), bounds.lower())
}

#[test]
fn the_way_back_is_found_when_few_layers_fit() {
    // Its 22,000 states alone would take 170 KiB, and the kept layers may have 75 KiB.
    assert_eq!(prove(&CENTURY.parse().unwrap(), 400 << 10, 1), (Some(99), 99));
}

#[test]
fn without_memory_the_bound_is_still_sound() {
    let (length, lower) = prove(&CENTURY.parse().unwrap(), 24 << 10, 1);
    assert!(length.is_none() && (2..99).contains(&lower), "{lower}");
}

#[test]
fn searches_that_do_not_fit_together_take_turns() {
    let (puzzle, memory) = (CENTURY.parse::<Puzzle>().unwrap(), MemoryBudget::new(400 << 10));
    let searches = [(); 8].map(|()| {
        let bounds = Arc::new(Bounds::with_grouping(puzzle.grouping(), None));
        (exact(&puzzle, &ComponentCache::new(&memory), &memory, &bounds), bounds)
    });
    let advance = |(search, bounds): &(SearchTask, Arc<Bounds>)| {
        !bounds.is_settled()
            && search.advance(&TimeSlice::new(Duration::ZERO, bounds.stop_flag()))
                != SliceStatus::Finished
    };
    let mut has_waited = false;
    while searches.iter().filter(|it| advance(it)).count() > 0 {
        has_waited |= memory.contention().has_waiters();
    }
    assert!(has_waited);
    assert_eq!(searches.map(|(_, bounds)| bounds.upper()), [Some(99); 8]);
}

#[test]
fn threads_and_shards_give_the_known_lengths() {
    // "Block 10", variant 13, from G. Iba's collection.
    let text = "#..#/C..F/CCBB/DGBH/DAAE/IAAE\nGoal: #AA#/?AA?/????/????/????/????";
    assert_eq!(
        prove(&Puzzle::parse_with(text, Pieces::Blocks).unwrap(), 1 << 30, 4),
        (Some(48), 48)
    );
    // Four pieces need one move each. Its layers are large enough to be split.
    let text = "ABCD../....../....../......\nGoal: ??????/??????/??????/??DCBA";
    assert_eq!(prove(&Puzzle::parse_with(text, Pieces::Blocks).unwrap(), 1 << 30, 4), (Some(4), 4));
}

#[test]
fn keys_of_every_size_name_their_states() {
    // Each further pair of equal bars needs about 100 more bits.
    for (pairs, words) in [(0, 1..=1), (1, 2..=2), (2, 3..=4), (3, 5..=8)] {
        let (mut rows, mut labels) = (vec![vec!['.'; 10]; 10], 'B'..);
        for (row, length) in
            (0..pairs).flat_map(|pair| [(2 * pair + 1, pair + 1), (2 * pair + 2, pair + 1)])
        {
            rows[row][..length].fill(labels.next().unwrap());
        }
        rows[0][..6].fill('A');
        let start = rows.iter().map(String::from_iter).collect::<Vec<_>>().join("/");
        let goal = format!("????AAAAAA{}", "/??????????".repeat(9));
        let puzzle = Puzzle::parse_with(&format!("{start}\nGoal: {goal}"), Pieces::Blocks).unwrap();
        let needed = encoding::key_words(&BlockSpace::new(&puzzle).layout);
        assert!(words.contains(&needed), "{pairs} pairs need {needed} words");
        assert_eq!(prove(&puzzle, 1 << 30, 1), (Some(1), 1));
    }
}
