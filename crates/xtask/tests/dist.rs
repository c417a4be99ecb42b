//! The packages, made of the debug `fm` that a test of the whole workspace builds.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use testkit::{Output, Size, Terminal, World, claude_code, require};

const XTASK: &str = env!("CARGO_BIN_EXE_xtask");
const NOBODY: u32 = 65534;

#[test]
fn both_packages_are_whole_and_a_user_who_is_not_root_completes_a_turn() {
    if !require("dpkg-shlibdeps") {
        return;
    }
    let fm = Path::new(XTASK).with_file_name("fm");
    assert!(fm.exists(), "there is no fm to package; run `cargo test --workspace`");
    let world = World::new(&fm).with_claude();
    let mut dist = Command::new(XTASK);
    Output::of(dist.args(["dist", "--quick", "--fm"]).arg(fm).arg("--out").arg(world.path("dist"))).success();
    let shell = |script: &str| {
        Output::of(world.command("sh").args(["-ec", script]).current_dir(world.path(""))).success()
    };

    assert_eq!(shell("cd dist; sha256sum --check SHA256SUMS").matches(": OK").count(), 2);
    let fields = shell("dpkg-deb --field dist/*.deb");
    for part in ["libc6 (>= 2.", ", git\n", "Recommends: openssh-client"] {
        assert!(fields.contains(part), "{fields}");
    }
    for listing in [shell("dpkg-deb --contents dist/*.deb"), shell("tar -tvf dist/*.tar.gz")] {
        assert!(listing.lines().all(|line| line.contains(" root/root ")), "{listing}");
        let wanted = "bin/fm bin/deckd man1/fm.1.gz man1/deckd.1.gz bash-completion/completions/fm /_fm \
                      vendor_completions.d/fm.fish lib/systemd/user/fm.service doc/fm/copyright";
        assert!(wanted.split_whitespace().all(|file| listing.contains(file)), "{listing}");
    }
    shell("dpkg-deb --extract dist/*.deb root; ln -sf ../root/usr/bin/fm bin/fm");
    assert!(shell("root/usr/bin/deckd --version").starts_with("deckd "));

    let mut claude = world.fm(&["claude"]);
    if rustix::process::geteuid().is_root() {
        // The checkout may be closed to others. The package stays root's, as it would be when installed.
        shell(&format!(
            "real=$(realpath bin/claude); rm bin/claude; ln \"$real\" bin/claude || cp \"$real\" bin/claude
             chown -R {NOBODY}:{NOBODY} home repo tmp; chown {NOBODY} ."
        ));
        claude.uid(NOBODY).gid(NOBODY);
    }
    let terminal = Terminal::spawn(claude, Size { rows: 36, cols: 110 });
    claude_code::complete_turn(&terminal, "alpha");
    // Its hooks run deckd's own copy, and so need nothing of the package any more.
    assert!(fs::symlink_metadata(world.fm_home().join("bin/fm")).unwrap().is_file());
}
