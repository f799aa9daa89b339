//! Finds the list of moves in a text.
//!
//! An answer can be marked by a tag, a box, a JSON key or a label, and each of these may hold the
//! later ones. Text outside the mark is skipped with a note, unless it is a different list.

use itertools::Itertools;

use super::ambiguity::read_unambiguous;
use super::limits::MAX_ANSWERS;
use super::list::MoveList;
use super::parser::Parser;
use super::style::MoveStyle;
use super::{answer, json};
use crate::notation::source::{Source, offset, quote};
use crate::puzzle::{Invalid, Puzzle};

/// Reads moves from the start of `puzzle`. Without a `style`, directions are those of the tiles.
pub(crate) fn read_moves<'a>(
    text: &'a str,
    puzzle: &'a Puzzle,
    style: Option<MoveStyle>,
) -> Result<MoveList<'a>, Invalid> {
    let reader = Reader { source: Source::new(text), puzzle, style };
    let visible = answer::after_thinking(text);
    let mut list = reader.read_marked(visible)?;
    reader.note_outside(&mut list, text, visible);
    Ok(list)
}

struct Reader<'a> {
    source: Source<'a>,
    puzzle: &'a Puzzle,
    style: Option<MoveStyle>,
}

type Read<'a> = Result<MoveList<'a>, Invalid>;

impl<'a> Reader<'a> {
    fn read_marked(&self, text: &'a str) -> Read<'a> {
        let tagged = answer::in_tags(text).map(|answers| self.at_most_a_few(text, answers));
        let (mut answers, is_tagged) = match tagged {
            Some(answers) => (answers?, true),
            None => (self.at_most_a_few(text, answer::in_boxes(text))?, false),
        };
        let Some(last) = answers.pop() else { return self.read_json(text) };
        let mut list = self.read_json(last)?;
        let others = answers.into_iter().map(|other| self.read_json(other));
        self.check_agreement(&list, last, others)?;
        // A box may as well hold the number of moves in the list before it.
        if !is_tagged && let Some((before, _)) = text.split_once("\\boxed") {
            self.check_agreement(&list, last, [self.read_labelled(before)])?;
        }
        self.note_outside(&mut list, text, last);
        Ok(list)
    }

    fn read_json(&self, text: &'a str) -> Read<'a> {
        let Some((json, flat)) = json::find(&self.source, text)? else {
            return self.read_labelled(text);
        };
        let read = |text: &str| {
            let source = Source::new(text).named("the list in the JSON");
            let reader = Reader { source, puzzle: self.puzzle, style: self.style };
            reader.read_labelled(text).map(|list| list.into_owned(self.puzzle))
        };
        let wants_styled = self.style.is_some_and(|style| style != MoveStyle::Lines);
        let mut list = read(flat.styled.as_ref().filter(|_| wants_styled).unwrap_or(&flat.text))?;
        self.check_agreement(&list, json, flat.alternatives.iter().map(|other| read(other)))?;
        self.check_agreement(&list, json, around(text, json).map(|it| self.read_labelled(it)))?;
        if let Some(key) = flat.skipped_key {
            self.source.note(json, format!("skipped the other keys, such as {}", quote(&key)));
            list.notes.extend(self.source.take_notes());
        }
        self.note_outside(&mut list, text, json);
        Ok(list)
    }

    fn read_labelled(&self, text: &'a str) -> Read<'a> {
        let labels = self.at_most_a_few(text, answer::labels(text))?;
        // Each section runs from the end of one label to the start of the next.
        let starts = [text].into_iter().chain(labels.iter().map(|label| label.after));
        let ends = labels.iter().map(|label| label.from_start.len()).chain([0]);
        let sections = starts
            .zip(ends)
            .map(|(rest, end)| &rest[..rest.len().saturating_sub(end)])
            .collect_vec();
        let is_list = |section: &&str| match Parser::new(section, self.puzzle).next_phrase() {
            Ok(None) => section.contains('['),
            Ok(Some(_)) => true,
            Err(_) => false,
        };
        // If there is no list at all, an error about the last answer helps more than one about the
        // reasoning before it.
        let last_filled = labels.iter().rposition(|label| !label.after.trim().is_empty());
        let fallback = last_filled.filter(|_| !is_list(&sections[0]));
        let Some(chosen) = sections[1..].iter().rposition(is_list).or(fallback) else {
            return self.read_list(text);
        };
        let answer = labels[chosen].after;
        let mut list = self.read_list(answer)?;
        let earlier = sections[..=chosen].iter().map(|section| self.read_list(section));
        self.check_agreement(&list, answer, earlier)?;
        self.note_outside(&mut list, text, answer);
        Ok(list)
    }

    fn read_list(&self, text: &'a str) -> Read<'a> {
        read_unambiguous(&self.source, text, self.puzzle, self.style)
    }

    fn at_most_a_few<T>(
        &self,
        text: &str,
        answers: impl Iterator<Item = T>,
    ) -> Result<Vec<T>, Invalid> {
        let answers = answers.take(MAX_ANSWERS + 1).collect_vec();
        if answers.len() > MAX_ANSWERS {
            let problem = format!("the text marks more than {MAX_ANSWERS} answers; give one");
            return Err(self.source.error(text, problem));
        }
        Ok(answers)
    }

    /// Refuses `list` if another part of the text is a different list. Parts that are not lists
    /// are ignored as prose.
    fn check_agreement(
        &self,
        list: &MoveList,
        at: &str,
        others: impl IntoIterator<Item = Read<'a>>,
    ) -> Result<(), Invalid> {
        let Some(other) = others.into_iter().flatten().find(|other| other.contradicts(list)) else {
            return Ok(());
        };
        let [this, other] = [list, &other].map(|list| format!("the list {}", quote(&list.echo())));
        let readings = [(&*this, "remove the other"), (&*other, "remove this one")];
        Err(self.source.ambiguous(at, readings))
    }

    /// Notes the text before and after `part`, if there is more to it than markup.
    fn note_outside(&self, list: &mut MoveList, text: &str, part: &str) {
        let [before, after] = around(text, part);
        let before =
            before.rsplit_once('<').filter(|_| before.ends_with('>')).map_or(before, |it| it.0);
        let after =
            after.split_once('>').filter(|_| after.starts_with('<')).map_or(after, |it| it.1);
        for (skipped, side) in [(before.trim(), "before"), (after.trim(), "after")] {
            if skipped.contains(|c: char| c.is_alphanumeric() || !c.is_ascii()) {
                self.source.note(skipped, format!("skipped {} {side} the moves", quote(skipped)));
            }
        }
        list.notes.extend(self.source.take_notes());
    }
}

/// The text before and after its slice `part`.
fn around<'a>(text: &'a str, part: &str) -> [&'a str; 2] {
    let start = offset(text, part);
    [&text[..start], &text[start + part.len()..]]
}
