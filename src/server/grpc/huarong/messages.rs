//! Huarong Dao's queries, answers and moves as protobuf messages.

use crate::huarong::{BadQuery, Position, Query, QueryResult, Role, Slide};
use crate::server::grpc::pb::route_answer::Answer;
use crate::server::grpc::pb::{self, QueryError};

impl From<&pb::RouteQuery> for Query {
    fn from(query: &pb::RouteQuery) -> Self {
        // A negative coordinate becomes a huge one, which is off the board too.
        let position = |position: Option<pb::Position>| {
            let pb::Position { row, column } = position.unwrap_or_default();
            Position::new(row.cast_unsigned(), column.cast_unsigned())
        };
        Self {
            blank: position(query.blank),
            piece: position(query.piece),
            target: position(query.target),
        }
    }
}

pub(super) fn answer(length: QueryResult) -> pb::RouteAnswer {
    let answer = match length {
        Ok(Some(length)) => Answer::Length(length),
        Ok(None) => Answer::Unreachable(true),
        Err(bad) => Answer::Error(QueryError::from(bad).into()),
    };
    pb::RouteAnswer { answer: Some(answer) }
}

pub(super) fn indexed_move((slide, index): (Slide, u64)) -> pb::Move {
    let coordinates = |Position { row, column }| vec![row, column];
    pb::Move {
        index: Some(index),
        tile: if slide.is_piece { 1 } else { 2 },
        source: coordinates(slide.source),
        target: coordinates(slide.target),
        turn: None,
    }
}

impl From<BadQuery> for QueryError {
    fn from(bad: BadQuery) -> Self {
        match bad {
            BadQuery::OffBoard(Role::Blank) => Self::BlankOffBoard,
            BadQuery::OffBoard(Role::Piece) => Self::PieceOffBoard,
            BadQuery::OffBoard(Role::Target) => Self::TargetOffBoard,
            BadQuery::OnFixedCell(Role::Blank) => Self::BlankOnFixedCell,
            BadQuery::OnFixedCell(_) => Self::PieceOnFixedCell,
            BadQuery::SameCell => Self::BlankOnPiece,
        }
    }
}

impl QueryError {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Unspecified => "the query is invalid",
            Self::BlankOffBoard => "the blank is off the board",
            Self::PieceOffBoard => "the piece is off the board",
            Self::TargetOffBoard => "the target is off the board",
            Self::BlankOnFixedCell => "the blank is on a fixed cell",
            Self::PieceOnFixedCell => "the piece is on a fixed cell",
            Self::BlankOnPiece => "the blank and the piece are on one cell",
        }
    }
}
