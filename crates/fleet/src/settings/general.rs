//! The settings that are not a project's, each defined once.

use super::{Setting, amount, count, dollars, duration, list, normal, number, profile, switch, whole_number};
use crate::actions::Keymap;
use crate::notices::Style;

pub const ALL: &[Setting] = &[
    Setting {
        key: "agents.lead_profile",
        help: "The [profile](agents.md#profiles) of every lead.",
        get: |it| it.lead_profile.as_str().into(),
        set: |it, text| profile::name(text).map(|name| it.lead_profile = name),
    },
    Setting {
        key: "agents.profiles",
        help: "Your own [profiles](agents.md#profiles), such as `deep=opus,max tiny=haiku`.",
        get: |it| list(&it.profiles),
        set: |it, text| profile::parse_all(text).map(|all| it.profiles = all),
    },
    Setting {
        key: "agents.disk_gb",
        help: "The free disk that a [task](leads.md#slots) waits for, beyond 1 GB, while another runs. 0 does not look.",
        get: |it| i64::from(it.agent_disk_gb).into(),
        set: |it, text| count(text).map(|number| it.agent_disk_gb = number),
    },
    Setting {
        key: "agents.fleet_max",
        help: "How many of this machine's tasks run at once on all [hosts](hosts.md) together. 0 is no limit.",
        get: |it| i64::from(it.fleet_max_agents).into(),
        set: |it, text| count(text).map(|number| it.fleet_max_agents = number),
    },
    Setting {
        key: "attach.prefix",
        help: "The key that, followed by `d`, detaches: Ctrl and one key, such as `C-b`.",
        get: |it| it.prefix.to_string().into(),
        set: |it, text| text.parse().map(|prefix| it.prefix = prefix).map_err(|error| error.to_string()),
    },
    Setting {
        key: "board.ascii",
        help: "Whether the [board](board.md) draws with ASCII alone. It also does where the locale is not UTF-8.",
        get: |it| it.board_ascii.into(),
        set: |it, text| switch(text).map(|on| it.board_ascii = on),
    },
    Setting {
        key: "board.keys",
        help: "Your own [keys](keys.md) for the board, such as `allow=y allow=F2 nudge=`.",
        get: |it| it.board_keys.to_string().into(),
        set: |it, text| Keymap::parse(text).map(|keys| it.board_keys = keys),
    },
    Setting {
        key: "board.mouse",
        help: "Whether the board takes the mouse. While it does, most terminals select text with Shift held.",
        get: |it| it.board_mouse.into(),
        set: |it, text| switch(text).map(|on| it.board_mouse = on),
    },
    Setting {
        key: "board.scan_root",
        help: "The folder under which `fm repos` and the board look for repositories, three levels deep. Empty is none.",
        get: |it| it.scan_root.as_str().into(),
        set: |it, text| match text.trim() {
            root if root.is_empty() || root == "~" || root.starts_with('/') || root.starts_with("~/") => {
                it.scan_root = root.to_owned();
                Ok(())
            }
            _ => Err("give a full path, or one that starts with ~/".into()),
        },
    },
    Setting {
        key: "budget.breaker",
        help: "How often a project's agents may wake each other with no progress before they are [held](budgets.md#the-breaker). 0 is no limit.",
        get: |it| i64::from(it.breaker_wakes).into(),
        set: |it, text| count(text).map(|number| it.breaker_wakes = number),
    },
    Setting {
        key: "budget.daily_usd",
        help: "What all leads and tasks together may [spend](budgets.md) in a day. 0 is no limit.",
        get: |it| number(it.budget.daily_usd),
        set: |it, text| dollars(text).map(|usd| it.budget.daily_usd = usd),
    },
    Setting {
        key: "budget.monthly_usd",
        help: "Likewise in a month. 0 is no limit.",
        get: |it| number(it.budget.monthly_usd),
        set: |it, text| dollars(text).map(|usd| it.budget.monthly_usd = usd),
    },
    Setting {
        key: "budget.order_usd",
        help: "What one order may cost, in a project with no cap of its own. 0 is no limit.",
        get: |it| number(it.budget.order_usd),
        set: |it, text| dollars(text).map(|usd| it.budget.order_usd = usd),
    },
    Setting {
        key: "claude.command",
        help: "What `fm claude` runs, such as a wrapper script. It is split into words as a shell would, and a \
               leading `~/` is your home, but no shell runs it.",
        get: |it| shell_words::join(&it.claude_command).into(),
        set: |it, text| match shell_words::split(text) {
            Ok(words) if words.first().is_some_and(|program| !program.is_empty()) => {
                it.claude_command = words;
                Ok(())
            }
            Ok(_) => Err("name a program, such as \"claude\"".into()),
            Err(error) => Err(error.to_string()),
        },
    },
    Setting {
        key: "claude.program_status",
        help: "Whether new sessions ask Claude Code to report its status (OSC 7501). Without that, states come \
               from hooks and the screen, a little later.",
        get: |it| it.program_status.into(),
        set: |it, text| switch(text).map(|on| it.program_status = on),
    },
    Setting {
        key: "guard",
        help: "Whether a [Destructive](tiers.md) call always asks you, whatever Claude Code's permission mode and \
               allow rules.",
        get: |it| it.guard.into(),
        set: |it, text| switch(text).map(|on| it.guard = on),
    },
    Setting {
        key: "history.max_mb",
        help: "The megabytes of output kept for each session. The oldest goes first.",
        get: |it| i64::from(it.history_max_mb).into(),
        set: |it, text| whole_number(text, 1_000_000).map(|number| it.history_max_mb = number),
    },
    Setting {
        key: "history.days",
        help: "The days that output, events, messages and audited answers are kept. A session's row in `fm ls --all` stays until `fm rm`.",
        get: |it| i64::from(it.history_days).into(),
        set: |it, text| whole_number(text, 36_500).map(|number| it.history_days = number),
    },
    Setting {
        key: "keep_awake",
        help: "Whether the machine is kept from [sleeping](usage.md#keeping-the-machine-awake) while agents work.",
        get: |it| it.keep_awake.into(),
        set: |it, text| switch(text).map(|on| it.keep_awake = on),
    },
    Setting {
        key: "max_agents",
        help: "How many [tasks](leads.md#slots) run at once on this machine. 0 is what its cores and memory fit.",
        get: |it| i64::from(it.max_agents).into(),
        set: |it, text| count(text).map(|number| it.max_agents = number),
    },
    Setting {
        key: "notify.command",
        help: "A shell command to run for each notification. The text is in `$FM_TITLE` and `$FM_BODY`, and the \
               first session in `$FM_SESSION_ID` and `$FM_STATE`.",
        get: |it| it.notify_command.as_str().into(),
        set: |it, text| {
            it.notify_command = text.to_owned();
            Ok(())
        },
    },
    Setting {
        key: "notify.grace_seconds",
        help: "How long a session may wait for you before you are told.",
        get: |it| amount(it.notify_grace, 1),
        set: |it, text| duration(text, 1).map(|time| it.notify_grace = time),
    },
    Setting {
        key: "notify.popup",
        help: "Whether to show desktop popups.",
        get: |it| it.notify_popup.into(),
        set: |it, text| switch(text).map(|on| it.notify_popup = on),
    },
    Setting {
        key: "notify.remind_minutes",
        help: "When to remind you, once, of a dialog that still waits. 0 is never.",
        get: |it| amount(it.notify_remind, 60),
        set: |it, text| duration(text, 60).map(|time| it.notify_remind = time),
    },
    Setting {
        key: "notify.terminal",
        help: "How attached terminals are told: `bell`, `osc9`, `osc777`, `off`, or `auto` to choose by the terminal.",
        get: |it| {
            Style::NAMES
                .iter()
                .find(|(_, style)| *style == it.notify_terminal)
                .map_or("", |(name, _)| name)
                .into()
        },
        set: |it, text| {
            let named = Style::NAMES.iter().find(|(name, _)| *name == normal(text));
            named
                .map(|(_, style)| it.notify_terminal = *style)
                .ok_or("use auto, bell, osc9, osc777 or off".into())
        },
    },
    Setting {
        key: "park.after_minutes",
        help: "Park a Claude session that has been idle this long. 0 is never.",
        get: |it| amount(it.park_after, 60),
        set: |it, text| duration(text, 60).map(|time| it.park_after = time),
    },
    Setting {
        key: "rules.offer_after",
        help: "Offer a [rule](inbox.md#rules) once you have allowed the same Safe command this often in a \
               repository. 0 is never.",
        get: |it| i64::from(it.offer_rule_after).into(),
        set: |it, text| {
            let number = text.trim().parse().map_err(|_| "use a whole number, or 0 for never".to_owned());
            number.map(|number| it.offer_rule_after = number)
        },
    },
    Setting {
        key: "usage.continue_own",
        help: "Whether your own sessions that hit a [usage limit](usage.md) go on by themselves when it resets.",
        get: |it| it.usage_continues_own.into(),
        set: |it, text| switch(text).map(|on| it.usage_continues_own = on),
    },
    Setting {
        key: "usage.reserve_percent",
        help: "The share of a subscription's five-hour limit that agents leave for you.",
        get: |it| i64::from(it.usage_reserve_percent).into(),
        set: |it, text| {
            let share = text.trim().trim_end_matches('%').parse().ok().filter(|it| *it < 100);
            share
                .map(|share| it.usage_reserve_percent = share)
                .ok_or("use a whole number from 0 to 99".into())
        },
    },
    Setting {
        key: "web.listen",
        help: "Where deckd listens while there is a [webhook](webhooks.md) or a token for MCP. Otherwise it opens no port.",
        get: |it| it.web_listen.to_string().into(),
        set: |it, text| {
            text.trim()
                .parse()
                .map(|at| it.web_listen = at)
                .map_err(|_| "give an IP address and a port, such as 127.0.0.1:7316".into())
        },
    },
];
