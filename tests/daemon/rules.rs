//! Pieces, metrics and the list of all shortest solutions, over the wire.

use tonic::Code;

use crate::client::pb::list_solutions_response::Kind;
use crate::client::*;
use crate::process::Daemon;

fn klotski(metric: pb::Metric) -> Option<pb::Puzzle> {
    Some(pb::Puzzle { metric: metric.into(), ..text("HAAI/HAAI/JBBK/JNOK/P..Q")? })
}

#[tokio::test]
async fn the_metric_is_part_of_the_puzzle() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let request = |metric| pb::SolveNkRequest {
        request_id: "one".into(),
        live: true,
        ..order(klotski(metric))
    };
    let first =
        client.submit(request(pb::Metric::Unspecified)).await.unwrap().read().await.unwrap();
    assert_eq!(
        (first.accepted.pieces(), first.accepted.metric()),
        (pb::Pieces::Blocks, pb::Metric::Piece)
    );
    assert_eq!((&*first.accepted.goal_name, first.optimum()), ("exit", 81));
    assert_eq!(
        (first.moves[first.moves.len() - 1].turn, &first.live.last().unwrap().1),
        (Some(80), &first.moves)
    );

    refused(
        client.submit(request(pb::Metric::Slide)).await,
        Code::AlreadyExists,
        "REQUEST_ID_REUSED",
    );
    let slides =
        client.submit(order(klotski(pb::Metric::Slide))).await.unwrap().read().await.unwrap();
    assert_eq!((slides.optimum(), slides.result.remembered), (90, false));
}

#[tokio::test]
async fn closing_a_list_of_solutions_ends_its_work() {
    let daemon = Daemon::start(&["--max-jobs", "1"]);
    let mut client = connect(&daemon).await;
    // In steps, it has far too many solutions to list.
    let request =
        pb::ListSolutionsRequest { puzzle: klotski(pb::Metric::Step), ..Default::default() };
    let mut events = client.list_solutions(request.clone()).await.unwrap().into_inner();
    for _ in 0..3 {
        let Some(Kind::Solution(solution)) = events.message().await.unwrap().unwrap().kind else {
            panic!()
        };
        let Some(Kind::Moves(chunk)) = events.message().await.unwrap().unwrap().kind else {
            panic!()
        };
        assert_eq!((solution.length, solution.steps, chunk.moves.len()), (116, 116, 116));
    }
    drop(events);

    // The queue has one place, so this call gets in only when the first has gone.
    let count = pb::ListSolutionsRequest { count_only: true, ..request };
    let mut events =
        eventually(async || client.list_solutions(count.clone()).await.ok()).await.into_inner();
    let Some(Kind::Total(total)) = events.message().await.unwrap().unwrap().kind else { panic!() };
    assert!(total.solutions().parse::<u128>().unwrap() > 1_000_000, "{total:?}");
    assert_eq!(
        (total.stopped_by(), total.result.unwrap().length),
        (pb::StopCause::Proof, Some(116))
    );
}

#[tokio::test]
async fn a_puzzle_is_read_graded_and_drawn_in_unary_calls() {
    let daemon = Daemon::start(&[]);
    let (mut client, puzzle) = (connect(&daemon).await, klotski(pb::Metric::Step));
    let read = client
        .read_puzzle(pb::ReadPuzzleRequest { puzzle: puzzle.clone() })
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        (read.metric(), &read.start.unwrap().cells[..4]),
        (pb::Metric::Step, &[8, 1, 1, 9][..])
    );

    let step = |source: [u32; 2], target: [u32; 2]| pb::MoveChunk {
        moves: vec![pb::Move {
            source: source.into(),
            target: target.into(),
            ..Default::default()
        }],
    };
    let moves_form = Some(pb::verify_request::MovesForm::Moves(step([4, 0], [4, 1])));
    let item = Some(pb::VerifyRequest { puzzle: puzzle.clone(), moves_form, ..Default::default() });
    let verdict =
        client.verify_one(pb::VerifyOneRequest { item }).await.unwrap().into_inner().item.unwrap();
    assert_eq!((verdict.verdict(), verdict.length), (pb::Verdict::GoalNotReached, Some(1)));

    let draw = |moves| pb::DrawRequest { puzzle: puzzle.clone(), moves: Some(moves) };
    assert!(
        client
            .draw(draw(step([4, 0], [4, 1])))
            .await
            .unwrap()
            .into_inner()
            .svg
            .contains(">1 move<")
    );
    refused(client.draw(draw(step([0, 1], [1, 1]))).await, Code::InvalidArgument, "INVALID_INPUT");
}
