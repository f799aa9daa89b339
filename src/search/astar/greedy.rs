//! Solutions without proof: in stages, by weighted search, and by solving stretches anew.

use super::astar::{self, Aim, End};
use super::guide::Guide;
use super::model::Model;
use super::stages::Stages;
use super::{Context, table};
use crate::puzzle::{Board, Content, Goal, Path, Puzzle, Replay, Step};

/// Nodes that a search gets before it is worth any table.
pub(super) const LEAST_EFFORT: u64 = 1 << 11;

/// Weights of the heuristic, in quarters. The greedier come sooner to some solution.
const GREEDS: [u32; 5] = [32, 12, 8, 6, 5];

/// Takes turns among the methods, with more effort in every round, until memory is too small.
pub(super) async fn improve(puzzle: Puzzle, mut context: Context) {
    let context = &mut context;
    let mut stages = Some(Stages::new(&puzzle));
    let (mut effort, mut window) = (LEAST_EFFORT, 12);
    loop {
        if let Some(unfinished) = stages.take() {
            stages = unfinished.advance(16 * effort, context).await;
        }
        let model = Model::new(&puzzle);
        let mut guide = guide_for(&model, effort, context).await;
        for greed in GREEDS {
            let aim = Aim::Path { greed, shorter_than: context.bounds.upper() };
            match astar::search(&mut guide, aim, effort, context).await {
                End::Found(path) => context.bounds.update_incumbent(path),
                End::Exhausted => return,
                End::OutOfNodes | End::OutOfMemory => break,
            }
        }
        while shorten(&puzzle, window, effort / 4, context).await {}
        // No search of the next round would fit.
        if effort > context.allowance / 64 {
            return;
        }
        (effort, window) = (3 * effort, window + window / 2);
    }
}

/// A guide whose tables cost about as much as `effort` nodes.
pub(super) async fn guide_for<'a>(
    model: &'a Model,
    effort: u64,
    context: &mut Context,
) -> Guide<'a> {
    let mut guide = Guide::new(model);
    guide.measure_distances(context).await;
    if effort > LEAST_EFFORT
        && let Some(plan) = table::plans(model, (4 * effort).min(context.allowance / 4)).pop()
    {
        guide.build_tables(&plan, context).await;
    }
    guide
}

/// Looks for a shortcut through each stretch of `window` moves of the best path. Says whether
/// that gained enough to be worth another pass.
async fn shorten(puzzle: &Puzzle, window: usize, effort: u64, context: &mut Context) -> bool {
    let Some(best) = context.bounds.incumbent() else { return false };
    let named = puzzle.goal().cells().iter().copied().collect::<rustc_hash::FxHashSet<_>>();
    let unnamed = puzzle
        .start()
        .cells()
        .iter()
        .find(|tile| matches!(tile, Content::Tile(_)) && !named.contains(tile));
    let merged = puzzle.start().refilled(|cell| match (puzzle.start().cells()[cell], unnamed) {
        (tile @ Content::Tile(_), Some(&unnamed)) if !named.contains(&tile) => unnamed,
        (content, _) => content,
    });

    let (mut replay, mut shorter) = (Replay::new(&merged), Path::new(puzzle.shape()));
    let (mut rest, mut stretch) = (best.steps().peekable(), Vec::new());
    while rest.peek().is_some() {
        stretch.extend(rest.by_ref().take(window - stretch.len()));
        let ending = rest.peek().is_none().then(|| puzzle.goal());
        let model = Model::new(&surroundings(&replay, &stretch, ending));
        let mut guide = guide_for(&model, 0, context).await;
        context.pace.spend(merged.cells().len() / 4).await;
        let aim = Aim::Path { greed: 5, shorter_than: Some(stretch.len() as u64) };
        if let End::Found(shortcut) = astar::search(&mut guide, aim, effort, context).await {
            stretch = shortcut.steps().collect();
        }
        // Stretches overlap by half.
        let settled = if ending.is_some() { stretch.len() } else { stretch.len().div_ceil(2) };
        for step in stretch.drain(..settled) {
            replay.slide(step);
            shorter.push(step);
        }
    }
    let gain = best.len() - shorter.len();
    context.bounds.update_incumbent(shorter);
    gain > best.len() / 50
}

/// The puzzle of doing what `stretch` does, or of meeting the goal at the `ending`, with only the
/// cells on it and next to it.
fn surroundings(before: &Replay, stretch: &[Step], ending: Option<&Board>) -> Puzzle {
    let (start, mut after) = (before.board(), before.clone());
    let mut is_near = vec![false; start.cells().len()];
    for &step in stretch {
        after.slide(step);
        let near = [step.source, step.target].map(|cell| start.shape().neighbours(cell));
        near.into_iter().flatten().for_each(|cell| is_near[cell] = true);
    }
    let goal = ending.map_or(after.cells(), Board::cells);
    let [start, goal] = [start.cells(), goal].map(|cells| {
        start.refilled(|cell| if is_near[cell] { cells[cell] } else { Content::Fixed })
    });
    Puzzle::new(start, Goal::Board(goal)).expect("the stretch solves it")
}
