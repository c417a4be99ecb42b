//! A session's program that the test steers from the side.

use std::cell::Cell;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use testkit::{Output, Size, Terminal, World, wait_until};

/// Records every byte of input in a file, and runs each line that arrives through a FIFO.
const SCRIPT: &str = r#"
stty raw -echo opost
exec 3<&0 4<>"$1/orders"
cat <&3 >"$1/input" &
while read -r order <&4; do eval "$order"; done
"#;

pub struct Stub<'w> {
    world: &'w World,
    pub name: String,
    folder: PathBuf,
    orders: File,
    /// Numbers the files that carry output and answers.
    files: Cell<usize>,
    /// How much of the input has been checked.
    checked: Cell<usize>,
}

impl<'w> Stub<'w> {
    /// Starts a stub as a detached session.
    #[track_caller]
    pub fn detached(world: &'w World, name: &str) -> Stub<'w> {
        Stub::start(world, name, |command| world.ok(&[&["run", "--detach"], command].concat())).0
    }

    /// Starts a stub with `fm run` in a new terminal.
    #[track_caller]
    pub fn attached(world: &'w World, name: &str, size: Size) -> (Stub<'w>, Terminal) {
        // Starting deckd may print advice about this machine, which would move the cursor.
        world.ok(&["daemon", "start"]);
        let (stub, terminal) =
            Stub::start(world, name, |command| world.terminal(&[&["run"], command].concat(), size));
        terminal.wait_until("fm to take the terminal", |_| terminal.is_raw());
        (stub, terminal)
    }

    #[track_caller]
    fn start<T>(world: &'w World, name: &str, launch: impl FnOnce(&[&str]) -> T) -> (Stub<'w>, T) {
        let script = world.write(format!("stubs/{name}/script"), SCRIPT);
        let folder = world.path("stubs").join(name);
        Output::of(world.command("mkfifo").arg(folder.join("orders"))).success();
        // Opening it for reading too means that this does not wait for the stub.
        let orders = File::options().read(true).write(true).open(folder.join("orders")).unwrap();
        let launched =
            launch(&["--name", name, "--", "sh", script.to_str().unwrap(), folder.to_str().unwrap()]);
        let stub = Stub { world, name: name.into(), folder, orders, files: 0.into(), checked: 0.into() };
        stub.run("true");
        (stub, launched)
    }

    /// Has the stub run one line of shell, without waiting for it.
    pub fn begin(&self, line: &str) {
        (&self.orders).write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Has the stub run one line of shell, and waits until that is done.
    #[track_caller]
    pub fn run(&self, line: &str) {
        let done = self.new_file();
        self.begin(&format!("{line}; : >'{}'", done.display()));
        wait_until(&format!("the stub to run `{line}`"), || done.exists());
    }

    /// Like [`Stub::run`], but the output is returned instead of shown.
    #[track_caller]
    pub fn ask(&self, line: &str) -> String {
        let answer = self.new_file();
        self.run(&format!("{{ {line}; }} >'{}'", answer.display()));
        self.world.read(answer).trim_end().to_owned()
    }

    /// Has the stub write `output` to its terminal.
    #[track_caller]
    pub fn print(&self, output: &str) {
        let file = self.world.write(self.new_file(), output);
        self.run(&format!("cat '{}'", file.display()));
    }

    /// The size that the program sees.
    #[track_caller]
    pub fn size(&self) -> Size {
        let answer = self.ask("stty size");
        let (rows, cols) = answer.split_once(' ').unwrap();
        Size { rows: rows.parse().unwrap(), cols: cols.parse().unwrap() }
    }

    #[track_caller]
    pub fn wait_for_size(&self, size: Size) {
        wait_until(&format!("the session to be {size:?}"), || self.size() == size);
    }

    /// Waits until the new input ends with `end`, and returns it. The next check starts after it.
    #[track_caller]
    pub fn input_through(&self, end: &str) -> String {
        self.take_input(&format!("input that ends with {end:?}"), |input| input.ends_with(end))
    }

    /// Checks that exactly `expected` has arrived since the last check.
    #[track_caller]
    pub fn expect_input(&self, expected: &str) {
        let decided = |input: &str| input == expected || !expected.starts_with(input);
        assert_eq!(self.take_input(&format!("the input {expected:?}"), decided), expected);
    }

    /// Checks that nothing has arrived since the last check, by sending a key that would queue behind it.
    #[track_caller]
    pub fn expect_no_input(&self) {
        self.world.ok(&["keys", &self.name, "#"]);
        self.expect_input("#");
    }

    /// Checks that the program is alive, and that keys and output pass between it and `terminal`.
    #[track_caller]
    pub fn expect_connected(&self, terminal: &Terminal) {
        let word = format!("<ping{}>", self.files.get());
        self.print(&format!("{word}\n"));
        terminal.wait_for_text(&word);
        terminal.write(&word);
        self.expect_input(&word);
    }

    #[track_caller]
    fn take_input(&self, what: &str, complete: impl Fn(&str) -> bool) -> String {
        let input = || self.world.read(self.folder.join("input")).split_off(self.checked.get());
        wait_until(what, || complete(&input()));
        let input = input();
        self.checked.set(self.checked.get() + input.len());
        input
    }

    fn new_file(&self) -> PathBuf {
        self.folder.join(self.files.replace(self.files.get() + 1).to_string())
    }
}
