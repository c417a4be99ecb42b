//! `cargo xtask dist`: a tarball and a Debian package. One program and one commit always give the same bytes.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use protocol::handshake::VERSION;

use crate::workspace::{self, Profile};

const DESCRIPTION: &str = "run many Claude Code sessions from a terminal
 A board and commands that show what each session is doing, answer its
 requests and review its changes. Sessions run inside a daemon, deckd, and go
 on after a detach, a logout or an upgrade.";

#[derive(clap::Args)]
pub struct Args {
    /// Package this fm, in place of a new release build
    #[arg(long, value_name = "PATH")]
    fm: Option<PathBuf>,
    /// Write the packages here, in place of target/dist
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Compress as little as can be
    #[arg(long)]
    quick: bool,
}

struct Dist {
    /// Without symbols.
    fm: PathBuf,
    stage: PathBuf,
    out: PathBuf,
    /// The time of every file.
    epoch: String,
    is_quick: bool,
}

pub fn run(args: Args) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "packages are made on Linux; elsewhere use `cargo install --path fm`");
    let fm = match args.fm {
        Some(path) => path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?,
        None => workspace::build_fm(Profile::Release)?,
    };
    let version = output(Command::new(&fm).arg("--version"))?;
    ensure!(version == format!("fm {VERSION}"), "{} is {version}, and this is fm {VERSION}", fm.display());

    let out = std::path::absolute(args.out.unwrap_or(workspace::root().join("target/dist")))?;
    fs::create_dir_all(&out).with_context(|| format!("cannot make {}", out.display()))?;
    let stage = tempfile::tempdir_in(&out)?;
    let epoch = std::env::var("SOURCE_DATE_EPOCH").or_else(|_| last_commit("%ct"))?;
    let stripped = stage.path().join("fm");
    output(Command::new("install").args(["--strip", "--mode=755"]).arg(fm).arg(&stripped))?;
    let dist = Dist { fm: stripped, stage: stage.path().to_owned(), out, epoch, is_quick: args.quick };

    let mut names = vec![dist.tarball()?];
    match which::which("dpkg-deb") {
        Ok(_) => names.push(dist.deb()?),
        Err(_) => eprintln!("xtask: no .deb, as dpkg-deb is not installed"),
    }
    let sums = output(Command::new("sha256sum").args(&names).current_dir(&dist.out))?;
    fs::write(dist.out.join("SHA256SUMS"), sums + "\n")?;
    names.iter().for_each(|name| println!("{}", dist.out.join(name).display()));
    Ok(())
}

impl Dist {
    /// What both packages have, in `root`, for an install under `prefix`.
    fn lay_out(&self, root: &Path, prefix: &str, zsh_folder: &str) -> Result<()> {
        fs::create_dir_all(root.join("bin"))?;
        fs::hard_link(&self.fm, root.join("bin/fm"))?;
        symlink("fm", root.join("bin/deckd"))?;
        write(&root.join("lib/systemd/user/fm.service"), fm::packaged_unit(&format!("{prefix}/bin/fm"))?)?;
        for (name, text) in crate::generate::files()? {
            let place = match name {
                "completions/fm.bash" => "bash-completion/completions/fm".to_owned(),
                "completions/_fm" => format!("zsh/{zsh_folder}/_fm"),
                "completions/fm.fish" => "fish/vendor_completions.d/fm.fish".to_owned(),
                _ if name.starts_with("man/") => name.replace("man/", "man/man1/") + ".gz",
                _ => continue,
            };
            write(&root.join("share").join(place), text)?;
        }
        for (source, name) in [("LICENSE", "copyright"), ("CHANGELOG.md", "NEWS.gz")] {
            write(&root.join("share/doc/fm").join(name), fs::read(workspace::root().join(source))?)?;
        }
        Ok(())
    }

    fn tarball(&self) -> Result<String> {
        let top = format!("fm-{VERSION}-{}-linux", std::env::consts::ARCH);
        let name = format!("{top}.tar.gz");
        self.lay_out(&self.stage.join(&top), "/usr/local", "site-functions")?;
        let mut tar = Command::new("tar");
        tar.args(["--create", "--sort=name", "--owner=root:0", "--group=root:0", "--mode=u=rwX,go=rX"]);
        tar.arg(format!("--mtime=@{}", self.epoch));
        tar.arg(format!("--use-compress-program=gzip --no-name -{}", if self.is_quick { 1 } else { 9 }));
        output(tar.arg("--file").arg(self.out.join(&name)).arg(top).current_dir(&self.stage))?;
        Ok(name)
    }

    fn deb(&self) -> Result<String> {
        let root = self.stage.join("debian/fm");
        self.lay_out(&root.join("usr"), "/usr", "vendor-completions")?;
        let here = |program: &str, args: &[&str]| output(Command::new(program).args(args).current_dir(&root));
        let (architecture, version) = (here("dpkg", &["--print-architecture"])?, VERSION.replace('-', "~"));
        let maintainer = std::env::var("DEB_MAINTAINER").or_else(|_| last_commit("%an <%ae>"))?;
        let date = here("date", &["--utc", "--rfc-email", &format!("--date=@{}", self.epoch)])?;
        let entry = format!(
            "fm ({version}) unstable; urgency=medium\n\n  * See NEWS.gz.\n\n -- {maintainer}  {date}\n"
        );
        write(&root.join("usr/share/doc/fm/changelog.gz"), entry)?;

        let mut files: Vec<String> = here("find", &["usr", "-type", "f"])?.lines().map(Into::into).collect();
        files.sort();
        let bytes: u64 = files.iter().filter_map(|it| Some(root.join(it).metadata().ok()?.len())).sum();
        let sums = here("md5sum", &files.iter().map(String::as_str).collect::<Vec<_>>())?;
        write(&root.join("DEBIAN/md5sums"), sums + "\n")?;

        // dpkg-shlibdeps wants a source package around it, however empty.
        write(&self.stage.join("debian/control"), "")?;
        let mut shlibdeps = Command::new("dpkg-shlibdeps");
        let libraries = output(shlibdeps.args(["-O", "debian/fm/usr/bin/fm"]).current_dir(&self.stage))?;
        let libraries = libraries.trim_start_matches("shlibs:Depends=");
        let control = format!(
            "Package: fm\nVersion: {version}\nArchitecture: {architecture}\nMaintainer: {maintainer}\n\
             Installed-Size: {}\nDepends: {libraries}, git\nRecommends: openssh-client\nSection: devel\n\
             Priority: optional\nDescription: {DESCRIPTION}\n",
            bytes.div_ceil(1024)
        );
        write(&root.join("DEBIAN/control"), control)?;
        here("chmod", &["-R", "u=rwX,go=rX,a-s", "."])?;

        let name = format!("fm_{version}_{architecture}.deb");
        let mut deb = Command::new("dpkg-deb");
        // xz, since the zstd that Ubuntu would choose is unknown to Debian 11.
        deb.args(["--root-owner-group", if self.is_quick { "-Znone" } else { "-Zxz" }, "--build"]);
        output(deb.arg(&root).arg(self.out.join(&name)).env("SOURCE_DATE_EPOCH", &self.epoch))?;
        Ok(name)
    }
}

/// With its folders, and compressed if its name says so.
fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    if path.extension().is_none_or(|it| it != "gz") {
        return Ok(fs::write(path, contents)?);
    }
    fs::write(path.with_extension(""), contents)?;
    output(Command::new("gzip").args(["--no-name", "-9"]).arg(path.with_extension(""))).map(drop)
}

fn last_commit(format: &str) -> Result<String> {
    let mut git = Command::new("git");
    output(git.args(["log", "-1", &format!("--format={format}")]).current_dir(workspace::root()))
        .context("outside a git checkout, set SOURCE_DATE_EPOCH and DEB_MAINTAINER")
}

fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed");
    Ok(String::from_utf8(output.stdout)?.trim_end().to_owned())
}
