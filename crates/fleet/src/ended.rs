//! The sessions that have ended, with the indexes that keep them out of the way of the present.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;

use jiff::Timestamp;

use crate::team::Role;
use crate::{Session, SessionId};

#[derive(Default)]
pub struct Ended {
    /// Boxed, as a tree's nodes are half empty.
    all: BTreeMap<SessionId, Box<Session>>,
    by_end: BTreeSet<(Option<Timestamp>, SessionId)>,
    /// Those with a name such as `shop-7`, by its two parts.
    numbered: BTreeMap<String, BTreeSet<(u32, SessionId)>>,
    tied: BTreeSet<SessionId>,
    /// Each [`project_folder`], and when its sessions started.
    folders: BTreeMap<OsString, BTreeSet<(Timestamp, SessionId)>>,
}

/// A folder of a session's project, if it has one.
pub fn project_folder(session: &Session) -> Option<&Path> {
    match (&session.post, &session.worktree) {
        (Some(post), _) => (post.role != Role::Navi).then_some(&post.project),
        (None, Some(worktree)) => Some(&worktree.repo),
        (None, None) => session.repo.as_ref().map(|_| Path::new(&session.cwd)),
    }
}

fn stem_and_number(name: &str) -> Option<(&str, u32)> {
    name.rsplit_once('-').and_then(|(stem, number)| Some((stem, number.parse().ok()?)))
}

impl Ended {
    pub fn insert(&mut self, record: Session) {
        let id = record.id;
        self.remove(id);
        self.by_end.insert((record.ended_at, id));
        if let Some((stem, number)) = stem_and_number(&record.name) {
            self.numbered.entry(stem.to_owned()).or_default().insert((number, id));
        }
        if let Some(folder) = project_folder(&record) {
            self.folders.entry(folder.into()).or_default().insert((record.started_at, id));
        }
        let leads = record.post.as_ref().is_some_and(|it| it.role.leads());
        self.tied.extend((leads || record.worktree.is_some() || record.lane.is_some()).then_some(id));
        self.all.insert(id, record.into());
    }

    pub fn remove(&mut self, id: SessionId) -> Option<Session> {
        let record = *self.all.remove(&id)?;
        self.by_end.remove(&(record.ended_at, id));
        self.tied.remove(&id);
        if let Some((stem, number)) = stem_and_number(&record.name) {
            self.numbered.get_mut(stem).map(|all| all.remove(&(number, id)));
        }
        project_folder(&record)
            .and_then(|it| self.folders.get_mut(it.as_os_str()))
            .map(|all| all.remove(&(record.started_at, id)));
        Some(record)
    }

    pub fn get(&self, id: SessionId) -> Option<&Session> {
        self.all.get(&id).map(|it| &**it)
    }

    /// To change its name or its worktree, remove it and insert it again.
    pub fn get_mut(&mut self, id: SessionId) -> Option<&mut Session> {
        self.all.get_mut(&id).map(|it| &mut **it)
    }

    /// All of them, which may be very many.
    pub fn values(&self) -> impl Iterator<Item = &Session> + Clone {
        self.all.values().map(|it| &**it)
    }

    /// Those that [`crate::names::resolve`] has to look at.
    pub fn candidates(&self, wanted: &str) -> impl Iterator<Item = &Session> + Clone + use<'_> {
        let id = wanted.parse().ok().filter(|id| wanted.len() == 8 && self.all.contains_key(id));
        self.all.range(id.unwrap_or(SessionId(0))..=id.unwrap_or(SessionId(u64::MAX))).map(|(_, it)| &**it)
    }

    /// Those that ended at this time or later.
    pub fn since(&self, at: Timestamp) -> impl Iterator<Item = &Session> {
        self.by_end.range((Some(at), SessionId(0))..).filter_map(|it| self.get(it.1))
    }

    /// The leads, the train's checks, and those with a worktree.
    pub fn tied(&self) -> impl Iterator<Item = &Session> {
        self.tied.iter().filter_map(|&id| self.get(id))
    }

    /// Those that [`crate::names::default_name`] has to look at.
    pub fn highest_numbered(&self) -> impl Iterator<Item = &Session> {
        self.numbered.values().filter_map(|all| self.get(all.last()?.1))
    }

    /// For each [`project_folder`], the one that started last.
    pub fn last_in_each_folder(&self) -> impl Iterator<Item = &Session> {
        self.folders.values().filter_map(|all| self.get(all.last()?.1))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Kind, names};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 30, rng_seed: proptest::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_indexes_give_what_a_look_at_all_would(
            steps in prop::collection::vec((0..12u64, 0..3usize, 0..20u8, 0..10i64, any::<[bool; 2]>()), 0..60),
        ) {
            let (mut ended, time) = (Ended::default(), |second| Timestamp::from_second(second).unwrap());
            let ids = |all: Vec<&Session>| BTreeSet::from_iter(all.iter().map(|it| it.id));
            for (step, (id, stem, number, end, [is_check, goes])) in (0..).zip(steps) {
                let (id, stem) = (SessionId(id), ["shop", "shop-2", "api"][stem]);
                let record = Session {
                    ended_at: Some(time(end)),
                    lane: is_check.then_some(1),
                    repo: Some(stem.into()),
                    cwd: stem.into(),
                    ..Session::new(id, format!("{stem}-{number}"), Kind::Claude, time(step))
                };
                if goes { drop(ended.remove(id)) } else { ended.insert(record) }

                let those = |wanted: &dyn Fn(&Session) -> bool| ids(ended.values().filter(|it| wanted(it)).collect());
                assert_eq!(ids(ended.since(time(5)).collect()), those(&|it| it.ended_at >= Some(time(5))));
                assert_eq!(ids(ended.tied().collect()), those(&|it| it.lane.is_some()));
                let name = names::default_name(stem, ended.values());
                assert_eq!(names::default_name(stem, ended.highest_numbered()), name);
                let last = ended.values().filter(|it| it.cwd == stem).max_by_key(|it| it.started_at);
                assert_eq!(ended.last_in_each_folder().find(|it| it.cwd == stem), last);
                for wanted in [id.to_string(), stem.into()] {
                    let found = names::resolve(&wanted, [].iter(), ended.values());
                    assert_eq!(names::resolve(&wanted, [].iter(), ended.candidates(&wanted)), found);
                }
            }
        }
    }
}
