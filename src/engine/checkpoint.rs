//! What a solve keeps across a restart, or knows before it starts.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::puzzle::Path;

/// The state of a solve. Job stores keep its postcard encoding, so that never changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(super) lower_bound: u64,
    /// The best path, packed.
    pub(super) best: Option<Vec<u8>>,
    pub(super) nodes: u64,
    pub(super) time: Duration,
    /// The unfinished subtrees, encoded separately. A version that cannot read them, or that prunes
    /// differently, keeps the other fields and repeats that iteration.
    pub(super) frontier: Vec<u8>,
    /// The solve ends once its lower bound exceeds this. Such solves are never stored.
    #[serde(skip)]
    pub(super) cutoff: Option<u64>,
}

impl Checkpoint {
    /// The start of a solve that is given a proven bound and a solution.
    pub(super) fn seed(lower_bound: u64, best: Option<&Path>) -> Self {
        Self { lower_bound, best: best.map(|path| path.as_bytes().to_vec()), ..Self::default() }
    }

    /// Makes the solve ask only whether `moves` are enough.
    pub(super) fn with_cutoff(self, moves: u64) -> Self {
        Self { cutoff: Some(moves), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Config, Engine, Goal, Limits, Outcome, Puzzle};

    /// What version 0.1.0 stored part of the way through the first of Korf's 15-puzzles.
    const RELEASED: &str = "\
        37013d8009000002010101030000000201010103000003000301010200000301010102000200000303010101\
        0200000200020103000303010201030002020200deac5700a1d2d7bc02af0101dbc280c49fe8e6dcb2fd9a82\
        acd2b6d7e9a80137ffffffffffffffffff010110010101020103030003010300030304000300030500030002\
        0207000300020103030800030002010301020800030002010301030d000300020103010103000202010d0003\
        00020103010103000202020e00030002010301010300020200020e00030002010301010300020200030f0003\
        000201030101030002020000031000030002010301010300020200000201";

    #[test]
    fn a_checkpoint_of_the_release_resumes_with_its_solution_and_its_bound() {
        let bytes = data_encoding::HEXLOWER.decode(RELEASED.as_bytes()).unwrap();
        let released: Checkpoint = postcard::from_bytes(&bytes).unwrap();
        let start = "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3".parse().unwrap();
        let puzzle = Puzzle::new(start, Goal::First).unwrap();
        let engine = Engine::new(Config::default().with_threads(1).without_cache());

        // With no nodes left, all that the answer has comes from the checkpoint.
        let kept = engine.resume(&puzzle, Limits::default().with_nodes(0), released.clone()).run();
        assert_eq!((kept.lower_bound, kept.length(), kept.nodes), (55, Some(59), 1_431_134));
        assert!(kept.time >= Duration::from_nanos(664_135_969));

        // Whether its frontier can be read or not, the proof ends at the published length.
        for frontier in [released.frontier.clone(), vec![0xff; 9]] {
            let from = Checkpoint { frontier, ..released.clone() };
            let answer = engine.resume(&puzzle, Limits::default(), from).run();
            assert_eq!((answer.outcome, answer.length()), (Outcome::Optimal, Some(57)));
        }
    }
}
