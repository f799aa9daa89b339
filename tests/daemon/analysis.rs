//! Hint, Scramble and Verify.

use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Code;

use crate::client::pb::verify_request::MovesForm;
use crate::client::pb::{self, Outcome, Verdict};
use crate::client::*;
use crate::oracle::{eight_distance, neighbours, shuffled};
use crate::process::Daemon;

#[tokio::test]
async fn a_hint_names_every_move_that_leads_closer() {
    let daemon = Daemon::start(&[]);
    let mut client = connect(&daemon).await;
    for cells in (0..10).map(|seed| shuffled(3, seed)) {
        let request = pb::HintRequest { puzzle: square(cells.clone()), limits: None };
        let hint = client.hint(request).await.unwrap().into_inner();
        let (distance, blank) =
            (eight_distance(&cells), cells.iter().position(|&cell| cell == 0).unwrap());
        let closer = neighbours(3, blank).filter(|&cell| {
            let mut next = cells.clone();
            next.swap(blank, cell);
            eight_distance(&next) < distance
        });
        let tiles = hint.moves.iter().map(|next| i64::from(next.tile)).sorted().collect_vec();
        assert_eq!(tiles, closer.map(|cell| cells[cell]).sorted().collect_vec());
        assert_eq!((hint.distance, hint.proven, hint.complete), (Some(distance), true, true));
    }
}

#[tokio::test]
async fn a_hint_out_of_time_is_unproven_and_a_dropped_one_stops() {
    let daemon = Daemon::start(&[]);
    let client = connect(&daemon).await;
    let hint = |millis| {
        let limits = within(std::time::Duration::from_millis(millis));
        let (mut client, request) =
            (client.clone(), pb::HintRequest { puzzle: endless(0).puzzle, limits });
        tokio::spawn(async move { client.hint(request).await.unwrap().into_inner() })
    };
    let hurried = hint(300).await.unwrap();
    assert_eq!(
        (hurried.outcome(), hurried.moves.len(), hurried.proven),
        (Outcome::Bounded, 1, false)
    );

    let unhurried = hint(3_600_000);
    eventually(async || (daemon.metric("slided_jobs_unfinished") == 1.0).then_some(())).await;
    unhurried.abort();
    idle(&daemon).await;
}

#[tokio::test]
async fn scrambles_are_at_their_distance_on_any_number_of_threads() {
    let request = |distance| pb::ScrambleRequest {
        shape: vec![3, 3],
        seed: 5,
        count: Some(6),
        distance: Some(distance),
        ..Default::default()
    };
    let mut runs = Vec::<Vec<pb::ScrambleResponse>>::new();
    for threads in ["1", "3"] {
        let daemon = Daemon::start(&["--threads", threads]);
        let mut client = connect(&daemon).await;
        runs.push(
            client.scramble(request(17)).await.unwrap().into_inner().try_collect().await.unwrap(),
        );
        refused(client.scramble(request(5000)).await, Code::InvalidArgument, "INVALID_INPUT");
    }
    assert_eq!((&runs[0], runs[0].len()), (&runs[1], 6));
    for (index, scrambled) in (0..).zip(&runs[0]) {
        let distance = eight_distance(&scrambled.board.as_ref().unwrap().cells);
        assert_eq!((scrambled.index, scrambled.distance, distance), (Some(index), Some(17), 17));
    }
}

#[tokio::test]
async fn verify_answers_each_list_before_the_next_is_sent() {
    let daemon = Daemon::start(&[]);
    let mut client = connect(&daemon).await;
    let solution = pb::MoveChunk { moves: client.solve(order(text("413726058"))).await.moves };
    let (sender, requests) = tokio::sync::mpsc::unbounded_channel();
    let mut verdicts =
        client.verify(UnboundedReceiverStream::new(requests)).await.unwrap().into_inner();
    let mut verify = async |moves_form, replay_only| {
        let (id, puzzle, moves_form) = ("mine".into(), text("413726058"), Some(moves_form));
        sender
            .send(pb::VerifyRequest { id, puzzle, moves_form, replay_only, ..Default::default() })
            .unwrap();
        let verdict = verdicts.message().await.unwrap().unwrap();
        assert_eq!(verdict.id, "mine");
        verdict
    };
    let written = |moves: &str| MovesForm::MovesText(moves.into());

    let detour = verify(written("7 7 7 4 1 2 5 8"), false).await;
    assert_eq!((detour.verdict(), detour.length), (Verdict::Solved, Some(8)));
    assert_eq!(
        (detour.lower_bound, detour.excess, detour.excess_is_exact),
        (Some(6), Some(2), true)
    );
    assert_eq!(verify(written("sideways"), false).await.verdict(), Verdict::Invalid);
    let short = verify(written("My try\n1. 7\n2. 2"), false).await;
    assert_eq!(
        (short.verdict(), short.notation()),
        (Verdict::GoalNotReached, pb::MoveNotation::TileNumbers)
    );
    assert_eq!((&*short.moves_read, short.notes.len()), ("7 2", 1));
    let cells = short.final_board.unwrap().cells;
    assert_eq!(cells, [4, 1, 3, 2, 0, 6, 7, 5, 8]);
    assert_eq!(
        (short.remaining_distance, short.first_wasted_index),
        (Some(eight_distance(&cells)), Some(1))
    );
    // As MOVE lines, these would be more than the 4 MiB that the client accepts.
    let long = verify(written(&"[1,0]->[2,0] [2,0]->[1,0] ".repeat(80_000)), true).await;
    assert!(long.length == Some(160_000) && long.moves_read.ends_with("]\n"));
    assert_eq!(verify(written("7 4 8"), false).await.illegal_index, Some(2));
    let mirrored = verify(written("UURDDR"), false).await;
    assert_eq!(
        (mirrored.verdict(), mirrored.opposite_convention_solves),
        (Verdict::IllegalMove, true)
    );
    let replayed = verify(MovesForm::Moves(solution), true).await;
    assert_eq!((replayed.verdict(), replayed.excess), (Verdict::Solved, None));
}

/// Each call would hold a megabyte or more for a reply that its client never reads.
#[tokio::test]
async fn unread_large_items_keep_to_the_memory_rule_and_leave_room_for_small_ones() {
    const MEMORY: u64 = 32 << 20;
    let daemon = Daemon::start(&["--threads", "2", "--memory", "32MiB"]);
    let (flooder, mut client) = (connect(&daemon).await, connect(&daemon).await);
    let item = |moves: &str| pb::VerifyRequest {
        puzzle: text("413726058"),
        moves_form: Some(MovesForm::MovesText(moves.into())),
        ..Default::default()
    };
    let large_item = pb::VerifyRequest { replay_only: true, ..item(&"R9999".repeat(30)) };
    let open =
        async |_| flooder.clone().verify(futures::stream::repeat(large_item.clone()).take(8)).await;
    let unread = futures::future::join_all((0..300).map(open)).await;
    assert!(unread.iter().filter(|call| call.is_ok()).count() > 250);

    let mut verdicts =
        client.verify(tokio_stream::once(item("DDLUUL"))).await.unwrap().into_inner();
    assert_eq!(verdicts.message().await.unwrap().unwrap().excess, Some(0));
    let hint = client.hint(pb::HintRequest { puzzle: text("413726058"), limits: None }).await;
    assert_eq!(hint.unwrap().into_inner().distance, Some(6));
    settle(&daemon).await;
    let peak = daemon.peak_bytes();
    assert!(peak <= MEMORY * 115 / 100 + (64 << 20), "{} MiB were resident", peak >> 20);

    // Once those calls end, their memory is free for other large items.
    drop(unread);
    let verdicts = client.verify(futures::stream::repeat(large_item).take(20)).await.unwrap();
    let verdicts: Vec<_> = verdicts.into_inner().try_collect().await.unwrap();
    assert!(verdicts.len() == 20 && verdicts.iter().all(|it| it.moves_read.len() == 30 * 9999));
}

#[tokio::test]
async fn scrambles_and_hints_take_turns_with_too_little_memory() {
    let daemon = Daemon::start(&["--threads", "2", "--memory", "4MiB"]);
    let client = connect(&daemon).await;
    let scramble_and_hint = async |seed| {
        let (shape, limits) = (vec![30, 30], within(std::time::Duration::from_secs(3600)));
        let request =
            pb::ScrambleRequest { shape, seed, distance: Some(4), limits, ..Default::default() };
        let mut boards = client.clone().scramble(request).await.unwrap().into_inner();
        let board = boards.message().await.unwrap().unwrap().board.unwrap();
        let request = pb::HintRequest { puzzle: square(board.cells), limits };
        client.clone().hint(request).await.unwrap().into_inner().distance
    };
    assert_eq!(futures::future::join_all((0..40).map(scramble_and_hint)).await, [Some(4); 40]);
}

/// Waits until the daemon has done nearly nothing for half a second.
async fn settle(daemon: &Daemon) {
    let period = std::time::Duration::from_millis(500);
    loop {
        let before = daemon.cpu_time();
        tokio::time::sleep(period).await;
        if daemon.cpu_time() - before < period / 10 {
            return;
        }
    }
}
