//! Changing a project's notes.

use super::{Image, Item, ItemState, Mark, Notes};
use crate::team::words::listed;
use crate::tools::args::{Checklist, ItemEdit, Link};

const MAX_ITEMS: usize = 50;
/// A newer one of these takes the oldest one's place.
const MAX_NUDGES: usize = 3;
const MAX_EDITS: usize = 20;
const MAX_IMAGES: usize = 50;

impl Notes {
    pub fn is_empty(&self) -> bool {
        self.checklist.is_empty() && self.marks.is_empty() && self.images.is_empty()
    }

    /// For an agent. Those marks quote memory, which one project's agents may not read of another.
    pub fn hide_memory_edits(&mut self) {
        self.marks.retain(|it| it.edit.is_none());
    }

    /// All of the edits, or none.
    pub fn edit_checklist(&mut self, Checklist { items, replace }: Checklist) -> Result<(), String> {
        let (mut list, mut last) =
            (if replace { Vec::new() } else { self.checklist.clone() }, self.last_item);
        for (index, edit) in items.into_iter().enumerate() {
            let old = edit.id.map(|id| self.item(id).ok_or_else(|| self.no_item(id))).transpose()?;
            let at = list.iter().position(|it| Some(it.id) == edit.id);
            match (at, old) {
                (_, None) if edit.remove => {
                    return Err(format!("items[{index}] needs the id of the item to remove"));
                }
                (_, None) if edit.text.is_none() => {
                    return Err(format!("items[{index}] is new, so it needs text"));
                }
                _ if edit.remove => list.retain(|it| Some(it.id) != edit.id),
                (Some(at), _) => list[at] = edited(list[at].clone(), edit),
                (None, Some(old)) => list.push(edited(old.clone(), edit)),
                (None, None) => {
                    last += 1;
                    list.push(edited(Item { id: last, ..Item::default() }, edit));
                }
            }
        }
        if list.len() > MAX_ITEMS {
            let done: Vec<u64> =
                self.checklist.iter().filter(|it| it.state == ItemState::Done).map(|it| it.id).collect();
            let hint = if done.is_empty() {
                "merge some".into()
            } else {
                format!("remove those that are done: {}", listed(&done))
            };
            return Err(format!(
                "that would make {} items, and the limit is {MAX_ITEMS}; {hint}",
                list.len()
            ));
        }
        (self.checklist, self.last_item) = (list, last);
        Ok(())
    }

    fn item(&self, id: u64) -> Option<&Item> {
        self.checklist.iter().find(|it| it.id == id)
    }

    fn no_item(&self, id: u64) -> String {
        format!(
            "the checklist has no item {id}; leave id out to add one, or call this with nothing to read the list"
        )
    }

    pub fn add_mark(&mut self, mark: Mark) {
        let is_nudge = mark.edit.is_none();
        self.marks.retain(|it| it.is_shown(mark.at) && (it.edit, &it.text) != (mark.edit, &mark.text));
        let mut alike = self.marks.iter().enumerate().rev().filter(|(_, it)| it.edit.is_none() == is_nudge);
        if let Some((oldest, _)) = alike.nth(if is_nudge { MAX_NUDGES } else { MAX_EDITS } - 1) {
            self.marks.remove(oldest);
        }
        self.marks.push(mark);
    }

    /// Returns those that it pushed out.
    pub fn add_image(&mut self, image: Image) -> Vec<Image> {
        self.images.push(image);
        self.images.drain(..self.images.len().saturating_sub(MAX_IMAGES)).collect()
    }
}

fn edited(mut item: Item, ItemEdit { text, state, link, .. }: ItemEdit) -> Item {
    if let Some(Link { pr, task_id, workstream_id }) = link {
        (item.pr, item.task, item.order) = (pr, task_id, workstream_id);
    }
    Item { text: text.unwrap_or(item.text), state: state.unwrap_or(item.state), ..item }
}

/// By its content, so that a viewer is never handed anything but an image.
pub fn image_ending(bytes: &[u8]) -> Option<&'static str> {
    use imagesize::ImageType;
    match imagesize::image_type(bytes).ok()? {
        ImageType::Png => Some("png"),
        ImageType::Jpeg => Some("jpg"),
        ImageType::Webp => Some("webp"),
        ImageType::Gif => Some("gif"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use jiff::{SignedDuration, Timestamp};
    use serde_json::{Value, json};

    use super::*;
    use crate::memory::EditId;

    fn edit(notes: &mut Notes, arguments: Value) -> Result<String, String> {
        notes.edit_checklist(serde_json::from_value(arguments).unwrap())?;
        Ok(notes.checklist.iter().map(Item::line).collect::<Vec<_>>().join("; "))
    }

    #[test]
    fn items_are_added_changed_removed_and_replaced_and_an_id_is_never_used_again() {
        let notes = &mut Notes::default();
        for (arguments, list) in [
            (
                json!({"items": [{"text": "a"}, {"text": "b", "link": {"taskId": "T1"}}]}),
                "1 todo: a; 2 todo: b (T1)",
            ),
            (json!({"items": [{"id": 2, "state": "done"}, {"id": 1, "remove": true}]}), "2 done: b (T1)"),
            (
                json!({"items": [{"text": "c"}, {"id": 2, "link": {}}], "replace": true}),
                "3 todo: c; 2 done: b",
            ),
            (json!({"replace": true}), ""),
            (json!({"items": [{"text": "d"}]}), "4 todo: d"),
        ] {
            assert_eq!(edit(notes, arguments).unwrap(), list);
        }
    }

    #[test]
    fn a_refused_call_changes_nothing() {
        let notes = &mut Notes::default();
        edit(notes, json!({"items": [{"text": "a", "state": "done"}]})).unwrap();
        let before = notes.clone();
        for (items, why) in [
            (json!([{"text": "b"}, {"id": 9}]), "no item 9"),
            (json!([{"id": 1, "remove": true}, {"state": "done"}]), "items[1] is new"),
            (json!([{"remove": true}]), "needs the id"),
            (vec![json!({"text": "b"}); 50].into(), "remove those that are done: 1"),
        ] {
            assert!(edit(notes, json!({"items": items})).unwrap_err().contains(why), "{why}");
            assert_eq!(*notes, before);
        }
    }

    #[test]
    fn a_nudge_pushes_out_only_older_nudges_and_lasts_a_day() {
        let mut notes = Notes::default();
        let mut add = |hours, text: &str, edit: Option<u64>| {
            let at = Timestamp::UNIX_EPOCH + SignedDuration::from_hours(hours);
            notes.add_mark(Mark { at, text: text.into(), edit: edit.map(EditId) });
            notes.marks.iter().map(|it| &*it.text).collect::<String>()
        };
        let seen = [add(0, "m", Some(1)), add(0, "a", None), add(0, "b", None), add(0, "a", None)];
        assert_eq!(seen, ["m", "ma", "mab", "mba"]);
        assert_eq!([add(1, "c", None), add(1, "d", None), add(24, "e", None)], ["mbac", "macd", "mcde"]);
    }
}
