use super::{state, terminal};
use crate::{Crop, Drawing, Modes, Output, Palette, RESET, Size, Terminal, Transcriber};

/// What clients see of `output`, and what the program is told.
fn exchange(output: &str) -> (String, String) {
    let mut out = Output::default();
    Terminal::new(Size::new(5, 20)).write(output.as_bytes(), &mut out);
    let replies = out.replies.into_iter().map(|reply| reply.encode(&Palette::default()));
    (String::from_utf8(out.shown).unwrap(), replies.collect())
}

fn logs(size: Size, output: &str) -> String {
    let (mut transcriber, mut text) = (Transcriber::default(), String::new());
    transcriber.start_block(&Terminal::new(size).checkpoint(), size, &mut text);
    transcriber.write(output.as_bytes(), &mut text);
    transcriber.finish(&mut text);
    text
}

#[test]
fn queries_are_answered_and_never_shown() {
    for (query, reply) in [
        ("\x1b[c", "\x1b[?62;22c"),
        ("\x1b[6n", "\x1b[1;2R"),
        ("\x1b[?u", "\x1b[?0u"),
        ("\x1b[?2026$p", "\x1b[?2026;2$y"),
        ("\x1b[?1016$p", "\x1b[?1016;0$y"),
        ("\x1b[18t", "\x1b[8;5;20t"),
        ("\x1b]11;?\x07", "\x1b]11;rgb:0000/0000/0000\x07"),
        ("\x1b[?996n", "\x1b[?997;1n"),
        ("\x1b]7501;?\x07", "\x1b]7501;?\x1b\\"),
        ("\x1b]52;c;?\x07", ""),
        ("\x1b[21t", ""),
        ("\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\", ""),
    ] {
        assert_eq!(exchange(&format!("a{query}b")), ("ab".into(), reply.into()), "{query:?}");
    }
}

#[test]
fn no_query_is_shown_in_disguise() {
    for (output, shown) in [
        ("\x1b[\x1b[c6n", "6n"),
        ("\x1b]52;c;\x1b[c?\x07", "?\x07"),
        ("\x1b[\n6n", "\n6n"),
        ("\x1b]52;c;?\x1b[m", "\x1b[m"),
        ("\x1b]\n52;c;\0?;x\x07", ""),
        ("\x1bP+\x07q544e\x1b\\", "\x07q544e\x1b\\"),
        ("\x05\u{9b}6n\u{a0}", "6n\u{a0}"),
        ("\x1bPtmux;\x1b\x1b]52;c;?\x1b\x1b\\\x1b\\", ""),
    ] {
        assert_eq!(exchange(output).0, shown, "{output:?}");
    }
}

#[test]
fn status_reports_outlast_a_checkpoint_and_reach_no_client() {
    let output = "\x1b]7501;state=idle\x07\x1b]7501;state=working:id=a\x07\x1b]7501;state=done\x07\x1b]7501;state=clear:id=a\x07";
    let restored = Terminal::restore(&terminal(2, 10, output).checkpoint(), Vec::new());
    assert_eq!(
        (restored.statuses.reports().collect::<Vec<_>>(), exchange(output).0),
        (vec!["state=done"], String::new())
    );
}

#[test]
fn all_else_is_shown_as_it_came() {
    let output =
        "\x1b]0;why;?\x07\x1b]52;c;aGk=\x07\x1b[4:3;58;5;31mx\x1bPtmux;\x1b\x1b]9;hi\x07\x1b\\\x1b[22;0t";
    let more = "\x1bPtmux;\x1b\x1b_Ga=T;AA\x1b\x1b\\\x1b\\\x1b]99;;Go on?\x1b\\\x1bP0;1q#0??~\x1b\\";
    for output in [output, more] {
        assert_eq!(exchange(output), (output.into(), String::new()));
    }
}

#[test]
fn what_vt100_lacks_is_emulated() {
    for (output, screen) in [
        ("\x1b[?7labcdefghijkl", "abcdefghil\n"),
        ("abc\r\x1b[4hXY", "XYabc\n"),
        ("\x1b(0lqk\x1b(Bq\x1b)0\x0ex\x0fx", "┌─┐q│x\n"),
        ("a\x1b[sbc\x1b[uX", "aXc\n"),
        ("a\x1bDb\x1bEc", "a\n b\nc\n"),
        ("\x1b[10Ga\r\x1b[9C\x1b[Zb", "        ba\n"),
        ("-\x1b[3b", "----\n"),
        ("one\x1b[?1047htwo\x1b[?1047l", "one\n"),
        ("\x1b[2;3r\x1b[2Ha\x1b[H\x1bMb", "b\na\n"),
    ] {
        assert_eq!(terminal(4, 10, output).screen_text(), screen, "{output:?}");
    }
}

#[test]
fn modern_colour_forms_keep_the_text_colour() {
    let mut modern = terminal(2, 10, "\x1b[38:2::1:2:3;4:3;58;5;31mx");
    assert_eq!(state(&mut modern), state(&mut terminal(2, 10, "\x1b[38;2;1;2;3;4mx")));
}

#[test]
fn scrolled_in_rows_take_the_background() {
    let mut scrolled = terminal(3, 4, "\x1b[1;2r\x1b[2H\x1b[44m\n");
    assert_eq!(state(&mut scrolled), state(&mut terminal(3, 4, "\x1b[1;2r\x1b[2H\x1b[44m\x1b[2K")));
}

#[test]
fn links_and_strikethrough_are_redrawn() {
    let many: String =
        (0..5000).map(|n| format!("\x1b]8;;https://example.com/{n}\x07x\x1b]8;;\x07\r\n")).collect();
    let mut terminal = terminal(3, 20, &format!("{many}\x1b[9mold\x1b[m"));
    assert_eq!(terminal.screen_text(), "x\nx\nold\n");
    let drawn = state(&mut terminal);
    assert!(
        drawn.contains("\x1b]8;;https://example.com/4999\x1b\\x")
            && drawn.contains("\x1b[9m\x1b]8;;\x1b\\old"),
        "{drawn:?}"
    );
}

#[test]
fn an_emoji_in_the_last_column_is_harmless() {
    let mut terminal = terminal(40, 120, "\x1b[40;120H⚠️\x1b[39;119Hhello");
    assert!(terminal.screen_text().contains("he\nllo"));
    assert!(!terminal.take_lost_screen());
}

#[test]
fn an_endless_string_and_a_huge_repeat_are_bounded() {
    let (mut terminal, mut out) = (terminal(4, 10, "x\x1b[65535b\x1b]52;c;"), Output::default());
    (0..1000).for_each(|_| terminal.write(&[b'A'; 4096], &mut out));
    assert!(terminal.carry.is_empty() && out.shown.len() == 7 + 1000 * 4096);
    terminal.replay(b"\x07y");
    assert_eq!(terminal.screen_text(), "xxxxxxxxxx\nxy\n");
}

#[test]
fn narrowing_rewraps_lines() {
    let mut terminal = terminal(4, 10, "abcdefghijklm\r\n$ ");
    terminal.resize(Size::new(4, 5));
    terminal.replay(b"x");
    assert_eq!(terminal.screen_text(), "abcde\nfghij\nklm\n$ x\n");
}

#[test]
fn attaching_puts_the_shell_and_recent_history_in_the_scrollback() {
    let lines: String = (1..=300).map(|n| format!("{n}\r\n")).collect();
    let mut session = terminal(5, 10, &lines);
    let drawn = String::from_utf8(session.draw(Drawing::First)).unwrap();
    let expected: String = (97..=300).map(|n| format!("{n}\n")).collect();
    assert_eq!(logs(session.size(), &format!("$ fm\r\n{drawn}")), format!("$ fm\n{expected}"));
    let again = String::from_utf8(session.draw(Drawing::Again)).unwrap();
    assert_eq!(logs(session.size(), &again), "297\n298\n299\n300\n");
}

#[test]
fn a_full_screen_program_leaves_the_shell_as_it_was() {
    let mut session = terminal(5, 10, "\x1b[?1049h\x1b[>5u\x1b[?1003;1006h\x1b[?25lfull");
    let mut client = terminal(5, 10, "$ fm\r\n");
    client.replay(&session.draw(Drawing::First));
    assert_eq!(client.screen_text(), "full\n");
    client.replay(&[RESET, &session.modes().undo(), b"$"].concat());
    assert_eq!((client.screen_text().as_str(), client.modes()), ("$ fm\n$\n", &Modes::default()));
}

#[test]
fn alignment_makes_the_rows_agree() {
    let (mut session, mut client) = (terminal(5, 10, "a\r\nb"), terminal(5, 10, "1\r\n2\r\na\r\nb"));
    for _ in 0..2 {
        client.replay(&session.alignment());
        assert_eq!(state(&mut client), state(&mut session));
    }
}

#[test]
fn a_crop_follows_the_cursor_and_repaints_only_changes() {
    let mut session = terminal(5, 10, "\x1b[?2004h1\r\n2\r\n3\r\nabc日本");
    let (mut client, mut out) = (terminal(2, 4, ""), Vec::new());
    let mut crop = Crop::new(client.size(), &session, &mut out);
    crop.update(&mut session, &mut out);
    client.replay(&std::mem::take(&mut out));
    assert_eq!(client.screen_text(), "3\nabc\n");
    assert!(client.modes().bracketed_paste() && crop.is_shifted());
    crop.update(&mut session, &mut out);
    assert_eq!(out, b"");
}

#[test]
fn logs_join_wrapped_rows_and_keep_cleared_ones() {
    let output = "one two three four\r\n\r\nfive\r\n\x1b[H\x1b[2J\x1b[3Jsix\r\n\x1b[?1049hfull";
    assert_eq!(logs(Size::new(3, 8), output), "one two three four\n\nfive\nsix\n\nfull\n");
}

#[test]
fn following_gives_each_line_once_as_it_is_finished() {
    let (mut transcriber, mut text) = (Transcriber::default(), String::new());
    let size = Size::new(3, 8);
    transcriber.start_block(&Terminal::new(size).checkpoint(), size, &mut text);
    for (output, new) in
        [("ok\r\nha", "ok\n"), ("lf and more\r\nok\r\n", "half and more\nok\n"), ("ok\r\nend", "ok\n")]
    {
        transcriber.write(output.as_bytes(), &mut text);
        transcriber.peek(&mut text);
        assert_eq!(std::mem::take(&mut text), new);
    }
    transcriber.finish(&mut text);
    assert_eq!(text, "end\n");
}
