//! Huarong Dao.

use std::fs;
use std::time::Duration;

use tonic::Code;
use tonic::transport::Endpoint;

use crate::client::pb::query_moves_response::Kind;
use crate::client::pb::route_answer::Answer;
use crate::client::pb::{self, QueryError};
use crate::client::*;
use crate::oracle::{Floor, neighbours};
use crate::process::{BINARY, Daemon, command};
use crate::support::data;

/// Checks seeded queries against breadth-first search.
pub async fn check(client: &Client, id: &str, floor: &Floor, count: usize) {
    let queries = floor.queries(count, 7);
    let asked = queries.iter().map(|&query| route_query(floor.side, query)).collect();
    let expected: Vec<_> = queries.iter().map(|&query| floor.distance(query)).collect();
    assert_eq!(client.lengths(id, asked).await.unwrap(), expected);
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn the_noip_cases_match_byte_for_byte() {
    let daemon = Daemon::start(&[]);
    for case in 1..=20 {
        let file = |ending| data(&format!("noip2013/{case:02}.{ending}"));
        let output = command(BINARY)
            .args(["query", "--server", daemon.url()])
            .arg(file("in"))
            .output()
            .unwrap();
        assert!(output.status.success(), "case {case}: {output:?}");
        assert_eq!(output.stdout, fs::read(file("ans")).unwrap(), "case {case}");
    }
}

#[tokio::test]
async fn batches_keep_their_order_and_routes_replay() {
    let daemon = Daemon::start(&[]);
    let (mut client, floor) = (connect(&daemon).await, Floor::random(9, 1));
    let board_id = client.load(&floor).await.unwrap();
    check(&client, &board_id, &floor, 700).await;

    for query @ [mut blank, mut piece, target] in floor.queries(40, 2) {
        let request = pb::QueryMovesRequest {
            board_id: board_id.clone(),
            query: Some(route_query(9, query)),
        };
        let mut replies = client.query_moves(request).await.unwrap().into_inner();
        let (mut answers, mut count) = (Vec::new(), 0);
        while let Some(reply) = replies.message().await.unwrap() {
            let moves = match reply.kind.unwrap() {
                Kind::Moves(chunk) => chunk.moves,
                Kind::Answer(answer) => {
                    answers.push((count, length(answer)));
                    continue;
                }
            };
            for played in moves {
                let [source, to] =
                    [played.source, played.target].map(|at| (at[0] * 9 + at[1]) as usize);
                assert!(
                    to == blank
                        && floor.movable[source]
                        && neighbours(9, to).any(|cell| cell == source)
                );
                assert_eq!((played.index, played.tile == 1), (Some(count), source == piece));
                (blank, piece, count) =
                    (source, if source == piece { to } else { piece }, count + 1);
            }
        }
        assert_eq!(answers, [(0, floor.distance(query))]);
        assert_eq!((piece == target).then_some(count), floor.distance(query));
    }
}

#[tokio::test]
async fn batches_on_a_fresh_board_agree_with_breadth_first_search() {
    let daemon = Daemon::start(&[]);
    let (client, floor) = (connect(&daemon).await, Floor::random(18, 6));
    check(&client, &client.load(&floor).await.unwrap(), &floor, 300).await;
}

#[tokio::test]
async fn each_bad_query_gets_its_own_error() {
    let daemon = Daemon::start(&[]);
    let mut client = connect(&daemon).await;
    let form = Some(pb::submit_board_request::Form::Text("Level one\n1 1 1\n1 1 0".into()));
    let board = client.submit_board(pb::SubmitBoardRequest { form }).await.unwrap().into_inner();
    assert_eq!((board.rows, board.columns), (2, 3));
    assert_eq!(board.notes, ["line 1, column 1: skipped the title `Level one`"]);
    let error = |error: QueryError| Answer::Error(error.into());
    let cases = [
        ([(-1, 0), (0, 1), (0, 1)], error(QueryError::BlankOffBoard)),
        ([(0, 0), (2, 0), (0, 1)], error(QueryError::PieceOffBoard)),
        ([(0, 0), (0, 1), (0, i32::MAX)], error(QueryError::TargetOffBoard)),
        ([(1, 2), (0, 1), (0, 1)], error(QueryError::BlankOnFixedCell)),
        ([(0, 0), (1, 2), (1, 2)], error(QueryError::PieceOnFixedCell)),
        ([(0, 1), (0, 1), (0, 1)], error(QueryError::BlankOnPiece)),
        ([(0, 0), (0, 1), (1, 2)], Answer::Unreachable(true)),
        ([(0, 0), (0, 1), (0, 1)], Answer::Length(0)),
    ];
    let queries = cases.map(|(cells, _)| {
        let [blank, piece, target] = cells.map(|(row, column)| Some(pb::Position { row, column }));
        pb::RouteQuery { blank, piece, target }
    });
    let request = pb::QueryRequest { board_id: board.board_id, queries: queries.into() };
    let answers = client.query(request).await.unwrap().into_inner().answers;
    assert_eq!(answers, cases.map(|(_, answer)| pb::RouteAnswer { answer: Some(answer) }));
}

#[tokio::test]
async fn an_id_lasts_through_a_crash_until_it_is_deleted() {
    let mut daemon = Daemon::start(&[]);
    let floor = Floor::random(7, 3);
    let board_id = connect(&daemon).await.load(&floor).await.unwrap();
    daemon.restart();
    let mut client = connect(&daemon).await;
    check(&client, &board_id, &floor, 20).await;
    assert_eq!(client.load(&floor).await.unwrap(), board_id);
    assert_ne!(client.load(&Floor::random(7, 4)).await.unwrap(), board_id);

    let delete = pb::DeleteBoardRequest { board_id: board_id.clone() };
    client.delete_board(delete.clone()).await.unwrap();
    refused(client.lengths(&board_id, vec![]).await, Code::NotFound, "BOARD_NOT_FOUND");
    daemon.restart();
    refused(connect(&daemon).await.delete_board(delete).await, Code::NotFound, "BOARD_NOT_FOUND");
}

#[tokio::test]
async fn eviction_is_invisible_and_keeps_to_the_budget() {
    let daemon = Daemon::start(&["--memory", "1MiB"]);
    let client = connect(&daemon).await;
    let mut boards = Vec::new();
    while daemon.metric("slided_boards_loaded") + 3.0 > boards.len() as f64 {
        let floor = Floor::random(30, boards.len() as u64);
        boards.push((client.load(&floor).await.unwrap(), floor));
        assert!(boards.len() < 1000, "nothing is evicted");
    }
    for (id, floor) in &boards[..3] {
        check(&client, id, floor, 2).await;
    }
    refused(client.load(&Floor::random(1000, 0)).await, Code::ResourceExhausted, "OUT_OF_MEMORY");
    check(&client, &boards[0].0, &boards[0].1, 2).await;
}

#[tokio::test]
async fn unused_boards_and_old_results_expire() {
    let daemon = Daemon::start(&["--retention", "2s", "--threads", "1"]);
    let client = connect(&daemon).await;
    let (used, unused) = (Floor::random(5, 0), Floor::random(5, 1));
    let (used, unused) = tokio::try_join!(client.load(&used), client.load(&unused)).unwrap();
    let running = client.submit(detached(endless(0))).await.unwrap().id();
    let named =
        |board| pb::SolveNkRequest { request_id: "a".into(), ..detached(order(text(board))) };
    let ended = client.solve(named("413726058")).await.accepted.job_id;
    client.job(&ended).await.unwrap();

    let has_expired = async || {
        client.lengths(&used, vec![]).await.unwrap();
        tokio::time::sleep(Duration::from_millis(50)).await;
        client.job(&ended).await.err()
    };
    refused::<()>(Err(eventually(has_expired).await), Code::NotFound, "JOB_NOT_FOUND");
    eventually(async || (daemon.metric("slided_boards_loaded") == 1.0).then_some(())).await;
    refused(client.lengths(&unused, vec![]).await, Code::NotFound, "BOARD_NOT_FOUND");
    client.job(&running).await.unwrap();
    assert_eq!(client.solve(named("123456708")).await.optimum(), 1);
}

/// A square whose border alone is movable, so that each detour goes all the way round.
fn ring(side: usize) -> Floor {
    let is_border = |at: usize| at == 0 || at == side - 1;
    let movable = (0..side * side).map(|cell| is_border(cell / side) || is_border(cell % side));
    Floor { side, movable: movable.collect() }
}

/// The CPU time of the daemon's compute threads, and of all its others, in clock ticks.
#[cfg(target_os = "linux")]
fn ticks_by_thread(daemon: &Daemon) -> [u64; 2] {
    let mut ticks = [0; 2];
    for task in fs::read_dir(format!("/proc/{}/task", daemon.pid().as_raw_nonzero())).unwrap() {
        let Ok(stat) = fs::read_to_string(task.unwrap().path().join("stat")) else { continue };
        let (name, fields) = stat.rsplit_once(") ").unwrap();
        let times = fields.split(' ').skip(11).take(2).map(|it| it.parse::<u64>().unwrap());
        ticks[usize::from(!name.ends_with("(compute"))] += times.sum::<u64>();
    }
    ticks
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_searches_between_moves_run_on_compute_threads() {
    let daemon = Daemon::start(&[]);
    let mut client = connect(&daemon).await;
    // On this thin ring the length takes no search, and the second move takes a long one.
    let row = "1".repeat(200_000);
    let text = format!("{row}/1{}1/{row}", "0".repeat(row.len() - 2));
    let form = Some(pb::submit_board_request::Form::Text(text));
    let board = client.submit_board(pb::SubmitBoardRequest { form }).await.unwrap().into_inner();
    let query = Some(route_query(row.len(), [1, 0, 2]));
    let request = pb::QueryMovesRequest { board_id: board.board_id, query };

    let before = ticks_by_thread(&daemon);
    for _ in 0..10 {
        // With a small window, sending moves takes little time beside the search.
        let endpoint = Endpoint::new(daemon.url().to_owned()).unwrap();
        let channel = endpoint.initial_stream_window_size(1 << 16).connect().await.unwrap();
        let replies = Client::new(channel).query_moves(request.clone()).await;
        let mut replies = replies.unwrap().into_inner();
        let first = replies.message().await.unwrap().unwrap().kind;
        assert!(matches!(first, Some(Kind::Answer(answer)) if length(answer) == Some(400_002)));
        assert!(matches!(replies.message().await.unwrap().unwrap().kind, Some(Kind::Moves(_))));
    }
    let after = ticks_by_thread(&daemon);
    let [compute, others] = [0, 1].map(|kind| after[kind].saturating_sub(before[kind]));
    assert!(compute > others, "{compute} and {others} ticks");
}

#[tokio::test]
async fn a_batch_needs_memory_for_only_one_search() {
    // The board takes 1.2 MB, and each search 1 MB.
    let daemon = Daemon::start(&["--memory", "3MB", "--threads", "8"]);
    let (client, floor) = (connect(&daemon).await, Floor::random(100, 5));
    let queries: Vec<_> =
        floor.queries(1024, 1).into_iter().map(|it| route_query(100, it)).collect();
    let id = client.load(&floor).await.unwrap();
    let lengths = client.lengths(&id, queries.clone()).await.unwrap();
    assert_eq!(client.lengths(&id, queries[1000..].to_vec()).await.unwrap(), lengths[1000..]);
}

#[tokio::test(flavor = "multi_thread")]
async fn large_calls_and_slow_readers_keep_to_the_memory_rule() {
    const SIDE: usize = 200;
    let daemon = Daemon::start(&["--memory", "32MiB"]);
    let client = connect(&daemon).await;
    let is_refusal =
        |status: tonic::Status| assert_eq!(status.code(), Code::ResourceExhausted, "{status}");

    // Each board takes 8 MB while it is searched, so the calls have to take turns.
    let calls = (0..24).map(async |variant| {
        let (client, mut floor) = (connect(&daemon).await, ring(SIDE));
        floor.movable[SIDE + 2 + variant] = true;
        let id = client.load(&floor).await?;
        client.lengths(&id, vec![route_query(SIDE, [1, 0, 2]); 20_000]).await
    });
    let mut answered = 0;
    for result in futures::future::join_all(calls).await {
        let Ok(lengths) = result.map_err(is_refusal) else { continue };
        assert_eq!(lengths, [Some(4 * SIDE as u64 - 4); 20_000]);
        answered += 1;
    }
    assert!(answered > 0);

    // Nobody reads these routes, which together would take 200 MB.
    let board_id = client.load(&ring(SIDE)).await.unwrap();
    let query = Some(route_query(SIDE, [1, 0, SIDE * SIDE - 1]));
    let request = pb::QueryMovesRequest { board_id, query };
    let calls = (0..200).map(async |_| client.clone().query_moves(request.clone()).await);
    let results = futures::future::join_all(calls).await.into_iter();
    let unread: Vec<_> = results.filter_map(|result| result.map_err(is_refusal).ok()).collect();
    assert!((1..200).contains(&unread.len()), "{}", unread.len());

    let (other, small) = (connect(&daemon).await, Floor::random(9, 1));
    check(&other, &other.load(&small).await.unwrap(), &small, 20).await;
    assert!(daemon.peak_bytes() < (32 << 20) * 115 / 100 + (64 << 20), "{}", daemon.peak_bytes());
}
