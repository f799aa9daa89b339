//! The fewest steps that bring interchangeable tokens to their homes, were nothing in the way.

use itertools::{EitherOrBoth, Itertools};

use super::distances::Distances;
use super::model::Spot;
use crate::puzzle::Shape;

/// The Hungarian method takes about homes² × tokens steps. Beyond this, a weaker bound serves.
const MAX_EFFORT: usize = 1 << 13;

/// Room to work in.
#[derive(Default)]
pub(super) struct Assignment {
    tokens: Vec<Spot>,
    homes: Vec<Spot>,
    columns: Vec<Column>,
    home_potentials: Vec<i32>,
    balances: Vec<(u32, u32)>,
}

/// A token, in the Hungarian method.
#[derive(Clone, Copy, Default)]
struct Column {
    potential: i32,
    home: Option<usize>,
    slack: i32,
    previous: usize,
    is_visited: bool,
}

impl Assignment {
    /// A lower bound that is 0 only if every home has a token. Both lists are sorted.
    #[inline]
    pub fn bound(
        &mut self,
        tokens: &[Spot],
        homes: &[Spot],
        distances: &Distances,
        shape: &Shape,
    ) -> u32 {
        if homes.len() <= 1 {
            let nearest = |&home| tokens.iter().map(|&spot| distances.between(spot, home)).min();
            return homes.first().and_then(nearest).unwrap_or(0);
        }
        // By the triangle inequality, a token that is on a home may as well stay.
        self.tokens.clear();
        self.homes.clear();
        for pair in tokens.iter().merge_join_by(homes, Ord::cmp) {
            match pair {
                EitherOrBoth::Left(&token) => self.tokens.push(token),
                EitherOrBoth::Right(&home) => self.homes.push(home),
                EitherOrBoth::Both(..) => {}
            }
        }
        if self.homes.len().pow(2) * self.tokens.len() <= MAX_EFFORT {
            self.hungarian(distances)
        } else {
            self.crossings(distances, shape).max(self.homes.len() as u32)
        }
    }

    fn hungarian(&mut self, distances: &Distances) -> u32 {
        let Self { tokens, homes, columns, home_potentials, .. } = self;
        // One more column holds the home that is being matched.
        let root = tokens.len();
        columns.clear();
        columns.resize(root + 1, Column::default());
        home_potentials.clear();
        home_potentials.resize(homes.len(), 0);
        for new_home in 0..homes.len() {
            columns
                .iter_mut()
                .for_each(|column| (column.slack, column.is_visited) = (i32::MAX, false));
            columns[root].home = Some(new_home);
            let mut current = root;
            while let Some(home) = columns[current].home {
                columns[current].is_visited = true;
                let (mut least, mut next) = (i32::MAX, root);
                for (token, column) in columns.iter_mut().enumerate().filter(|(_, c)| !c.is_visited)
                {
                    let cost = distances.between(tokens[token], homes[home]) as i32;
                    let slack = cost - home_potentials[home] - column.potential;
                    if slack < column.slack {
                        (column.slack, column.previous) = (slack, current);
                    }
                    (least, next) = (least, next).min((column.slack, token));
                }
                for column in columns.iter_mut() {
                    match column.home.filter(|_| column.is_visited) {
                        Some(home) => {
                            home_potentials[home] += least;
                            column.potential -= least;
                        }
                        None => column.slack -= least,
                    }
                }
                current = next;
            }
            while current != root {
                let previous = columns[current].previous;
                columns[current].home = columns[previous].home;
                current = previous;
            }
        }
        columns[root].potential.unsigned_abs()
    }

    /// For each cut across each axis, the tokens that one side lacks must cross it.
    fn crossings(&mut self, distances: &Distances, shape: &Shape) -> u32 {
        let Self { tokens, homes, balances, .. } = self;
        let mut crossings = 0;
        for (axis, &side) in shape.sides().iter().enumerate() {
            let layer = |spot: Spot| usize::from(distances.coordinates(spot)[axis]);
            balances.clear();
            balances.resize(side, (0, 0));
            tokens.iter().for_each(|&token| balances[layer(token)].0 += 1);
            homes.iter().for_each(|&home| balances[layer(home)].1 += 1);
            let (mut supply, mut demand) = (0, 0u32);
            for (more_supply, more_demand) in &*balances {
                (supply, demand) = (supply + more_supply, demand + more_demand);
                let beyond =
                    (homes.len() as u32 - demand).saturating_sub(tokens.len() as u32 - supply);
                crossings += demand.saturating_sub(supply) + beyond;
            }
        }
        crossings
    }
}
