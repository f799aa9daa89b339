//! `solve --count` and `solve --all`

use std::sync::Arc;

use anyhow::{Context, bail};
use tokio_util::sync::CancellationToken;

use super::connect::retry_while_queue_full;
use super::follow::{ReceivedAnswer, SolutionTotal, step_of};
use super::interrupt::RunningSearch;
use super::progress::duration_of;
use crate::engine::Outcome;
use crate::puzzle::{Path, Solution};
use crate::runtime::Limits;
use crate::server::grpc::pb::list_solutions_response::Kind;
use crate::server::grpc::{Client, pb};

/// Counts the shortest solutions of an answer's puzzle, within what the answer has left of `limits`.
/// If there is an `on_solution`, it gets each of them, replayed.
pub(super) async fn count(
    mut client: Client,
    answer: &ReceivedAnswer,
    limits: Limits,
    interrupted: &CancellationToken,
    mut on_solution: Option<&mut dyn FnMut(Solution) -> anyhow::Result<()>>,
) -> anyhow::Result<SolutionTotal> {
    let ReceivedAnswer { puzzle, outcome, result, .. } = answer;
    if *outcome != Outcome::Optimal {
        let solutions = (*outcome == Outcome::Unsolvable).then(|| "0".to_owned());
        return Ok(SolutionTotal { solutions, stopped_by: result.stopped_by() });
    }
    let limits = match result.remembered {
        true => limits,
        false => limits.less(duration_of(result.work_time), result.nodes),
    };
    let request = pb::ListSolutionsRequest {
        puzzle: Some(puzzle.into()),
        limits: Some(limits.into()),
        count_only: on_solution.is_none(),
    };
    let read = async {
        let list = retry_while_queue_full(async || client.list_solutions(request.clone()).await);
        let (mut events, mut path, mut steps) =
            (list.await?.into_inner(), Path::new(puzzle.shape()), 0);
        loop {
            match events.message().await?.and_then(|event| event.kind) {
                Some(Kind::Solution(solution)) => steps = solution.steps,
                Some(Kind::Moves(chunk)) => {
                    for sent in &chunk.moves {
                        path.push(step_of(puzzle.shape(), sent)?);
                    }
                }
                Some(Kind::Total(total)) => {
                    return Ok(SolutionTotal {
                        stopped_by: total.stopped_by(),
                        solutions: total.solutions,
                    });
                }
                None => bail!("the list of solutions ended without its total"),
            }
            if let Some(on_solution) = on_solution.as_mut().filter(|_| path.len() == steps) {
                let path = std::mem::replace(&mut path, Path::new(puzzle.shape()));
                let solution = Solution::replay(puzzle, Arc::new(path));
                let solution = solution.filter(|it| Some(it.length()) == result.length);
                on_solution(solution.context("the service sent no shortest solution")?)?;
                // Replies that are always ready must not keep Ctrl-C from being seen.
                tokio::task::yield_now().await;
            }
        }
    };
    let _search = RunningSearch::new();
    let cancelled = SolutionTotal { solutions: None, stopped_by: pb::StopCause::Cancellation };
    interrupted.run_until_cancelled(read).await.unwrap_or(Ok(cancelled))
}
