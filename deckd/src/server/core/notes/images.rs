//! Keeping a copy of an image that an agent shows, as its worktree may go.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use fleet::notes::{Image, ImageId, image_ending};
use fleet::team::{Actor, OrderId};
use fleet::text::one_line;
use fleet::tools::args::ChatImage;
use jiff::Timestamp;
use protocol::files;
use serde_json::json;

use crate::server::core::Core;
use crate::server::core::team::Pending;
use crate::server::history::Job;

const MAX_MB: u64 = 25;

impl Core {
    pub(in crate::server::core) fn chat_image(&mut self, args: ChatImage, call: Pending) {
        let (project, order) = match self.place_of_image(&call.actor, args.workstream_id) {
            Ok(place) => place,
            Err(why) => return call.show(Err(anyhow::Error::msg(why))),
        };
        // The path would be one on its host.
        if self.is_placed(&call.actor) {
            let why = "a task on another host cannot show images; give the file's path in your result";
            return call.show(Err(anyhow::anyhow!(why)));
        }
        let own = call.actor.session.and_then(|id| self.record(id));
        let folder = own.map_or(project.clone(), |it| it.cwd.clone().into());
        self.notes.last_image += 1;
        let (id, task) = (ImageId(self.notes.last_image), call.actor.task);
        let stem = self.shared.paths.state.join(format!("images/{id}"));
        let work = move || {
            let path = copy(&folder, &args.path, &stem).with_context(|| one_line(&args.path))?;
            let name = Path::new(&args.path).file_name().unwrap_or_default().to_string_lossy().into_owned();
            Ok(Image { id, at: Timestamp::now(), name, path, order, task })
        };
        self.on_thread(work, move |core, image| {
            let result = image.map(|image| {
                let old = core.edit_notes(&project, |notes| notes.add_image(image));
                old.into_iter().for_each(|it| core.shared.archive.send(Job::Discard(it.path)));
                json!({"attachmentId": id, "workstreamId": order, "next": format!("`fm image open {id}` shows it to the person.")})
            });
            core.conclude_call(call, result);
        });
    }

    fn place_of_image(
        &self,
        actor: &Actor,
        named: Option<OrderId>,
    ) -> Result<(PathBuf, Option<OrderId>), String> {
        let (roster, project) = (&self.team.roster, actor.project()?);
        let order = match named.or(actor.task.and_then(|id| Some(roster.task(id)?.order))) {
            Some(id) => Some(roster.find_order(actor, id)?),
            None => roster.open_orders().rfind(|it| it.project == project),
        };
        Ok((order.map_or(project, |it| &it.project).to_owned(), order.map(|it| it.id)))
    }
}

fn copy(folder: &Path, path: &str, stem: &Path) -> anyhow::Result<PathBuf> {
    const MISSING: &str = "there is no such file; give its path from the folder that you started in";
    let real = folder.join(path).canonicalize().ok().filter(|it| it.is_file()).context(MISSING)?;
    ensure!(real.starts_with(folder.canonicalize()?), "it is outside {}; save it in there", folder.display());
    let bytes = files::read(&real, MAX_MB)?.context(MISSING)?;
    let copy =
        stem.with_extension(image_ending(&bytes).context("it is no PNG, JPEG, WebP or GIF; convert it")?);
    files::replace(&copy, &bytes)?;
    Ok(copy)
}
