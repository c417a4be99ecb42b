# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_fm_global_optspecs
    string join \n h/help V/version
end

function __fish_fm_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_fm_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_fm_using_subcommand
    set -l cmd (__fish_fm_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c fm -n "__fish_fm_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_needs_command" -s V -l version -d 'Print version'
complete -c fm -n "__fish_fm_needs_command" -f -a "claude" -d 'Start Claude Code here, in a session that outlives this terminal'
complete -c fm -n "__fish_fm_needs_command" -f -a "run" -d 'Run any program in a session'
complete -c fm -n "__fish_fm_needs_command" -f -a "attach" -d 'Show a session in this terminal'
complete -c fm -n "__fish_fm_needs_command" -f -a "ls" -d 'List sessions'
complete -c fm -n "__fish_fm_needs_command" -f -a "screen" -d 'Print what is on a session\'s screen, as plain text'
complete -c fm -n "__fish_fm_needs_command" -f -a "logs" -d 'Print a session\'s history and then its screen, as plain text'
complete -c fm -n "__fish_fm_needs_command" -f -a "keys" -d 'Type keys into a session'
complete -c fm -n "__fish_fm_needs_command" -f -a "send" -d 'Send Claude a message, and wait until it confirms it'
complete -c fm -n "__fish_fm_needs_command" -f -a "messages" -d 'List the messages that are waiting or have failed; send one again, or cancel it'
complete -c fm -n "__fish_fm_needs_command" -f -a "wait" -d 'Wait until a session\'s turn is over or it needs you, and print its state'
complete -c fm -n "__fish_fm_needs_command" -f -a "stop" -d 'Interrupt Claude\'s turn, as Escape does'
complete -c fm -n "__fish_fm_needs_command" -f -a "park" -d 'End an idle Claude\'s process and keep its place'
complete -c fm -n "__fish_fm_needs_command" -f -a "resume" -d 'Bring back a parked or ended session\'s conversation, in the background'
complete -c fm -n "__fish_fm_needs_command" -f -a "relaunch" -d 'Restart Claude sessions on the Claude Code that is installed now'
complete -c fm -n "__fish_fm_needs_command" -f -a "explain" -d 'Say why a session is in its state, and what each witness last said'
complete -c fm -n "__fish_fm_needs_command" -f -a "events" -d 'Print what has happened: changes of state, hooks and messages'
complete -c fm -n "__fish_fm_needs_command" -f -a "cost" -d 'Show what Claude sessions have cost'
complete -c fm -n "__fish_fm_needs_command" -f -a "quiet" -d 'Silence notifications for a time'
complete -c fm -n "__fish_fm_needs_command" -f -a "kill" -d 'End a session\'s program and everything that it started'
complete -c fm -n "__fish_fm_needs_command" -f -a "rename" -d 'Give a session another name'
complete -c fm -n "__fish_fm_needs_command" -f -a "rm" -d 'Forget a session that has ended, with its history'
complete -c fm -n "__fish_fm_needs_command" -f -a "status" -d 'Show whether deckd is running, where its files are, and anything that is wrong'
complete -c fm -n "__fish_fm_needs_command" -f -a "daemon" -d 'Start, restart or stop deckd'
complete -c fm -n "__fish_fm_needs_command" -f -a "config" -d 'Read or change settings'
complete -c fm -n "__fish_fm_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fm -n "__fish_fm_using_subcommand run" -s n -l name -d 'What to call the session' -r
complete -c fm -n "__fish_fm_using_subcommand run" -s d -l detach -d 'Leave it in the background and print its id; it is sized like this terminal, or else 120x40'
complete -c fm -n "__fish_fm_using_subcommand run" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_using_subcommand attach" -s r -l read-only -d 'Watch without typing into it or changing its size'
complete -c fm -n "__fish_fm_using_subcommand attach" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_using_subcommand ls" -s a -l all -d 'Also those that have ended'
complete -c fm -n "__fish_fm_using_subcommand ls" -l json -d 'Print one JSON array'
complete -c fm -n "__fish_fm_using_subcommand ls" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand screen" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand logs" -s f -l follow -d 'Go on printing lines as they are finished, until the session ends'
complete -c fm -n "__fish_fm_using_subcommand logs" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_using_subcommand keys" -s l -l literal -d 'Type every word as it is, even one that names a key'
complete -c fm -n "__fish_fm_using_subcommand keys" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_using_subcommand send" -l timeout -d 'Cancel the message if it has not been typed in this time' -r
complete -c fm -n "__fish_fm_using_subcommand send" -l command -d 'Let a leading / run a command of Claude\'s, and a leading ! a shell command'
complete -c fm -n "__fish_fm_using_subcommand send" -l no-wait -d 'Return as soon as the message is stored'
complete -c fm -n "__fish_fm_using_subcommand send" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_using_subcommand messages" -l resend -d 'Send a failed or cancelled message again' -r
complete -c fm -n "__fish_fm_using_subcommand messages" -l cancel -d 'Take back a waiting message, or dismiss a failed one' -r
complete -c fm -n "__fish_fm_using_subcommand messages" -l timeout -d 'Cancel the message if it has not been typed in this time' -r
complete -c fm -n "__fish_fm_using_subcommand messages" -s a -l all -d 'Also those that were delivered or cancelled'
complete -c fm -n "__fish_fm_using_subcommand messages" -l json -d 'Print one JSON array'
complete -c fm -n "__fish_fm_using_subcommand messages" -l no-wait -d 'Return as soon as the message is stored'
complete -c fm -n "__fish_fm_using_subcommand messages" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand wait" -l state -d 'Wait for one of these states instead' -r -f -a "starting\t''
running\t''
needs_approval\t''
asked_you\t''
idle\t''
no_activity\t''
done\t''
reviewed\t''
limited\t''
failed\t''
parked\t''
exited\t''"
complete -c fm -n "__fish_fm_using_subcommand wait" -l timeout -d 'Give up after this time, with exit status 1' -r
complete -c fm -n "__fish_fm_using_subcommand wait" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand stop" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_using_subcommand park" -l force -d 'Even if that interrupts a turn, or loses a draft or background work'
complete -c fm -n "__fish_fm_using_subcommand park" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_using_subcommand resume" -s a -l all -d 'Every parked session, one after another'
complete -c fm -n "__fish_fm_using_subcommand resume" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand relaunch" -l idle -d 'Every session, or just SESSION, that is idle; pass over the rest'
complete -c fm -n "__fish_fm_using_subcommand relaunch" -l force -d 'Even if that interrupts a turn, or loses a draft or background work'
complete -c fm -n "__fish_fm_using_subcommand relaunch" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_using_subcommand explain" -l json -d 'Print one JSON object'
complete -c fm -n "__fish_fm_using_subcommand explain" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand events" -s n -l limit -d 'How many past events to print [default: 200, or none with --follow]' -r
complete -c fm -n "__fish_fm_using_subcommand events" -s f -l follow -d 'Print new events as they happen; with --json, one object a line'
complete -c fm -n "__fish_fm_using_subcommand events" -l json -d 'Print one JSON array'
complete -c fm -n "__fish_fm_using_subcommand events" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand cost" -l by -d 'What to add up by' -r -f -a "session\t''
project\t''
day\t''"
complete -c fm -n "__fish_fm_using_subcommand cost" -l json -d 'Print one JSON array'
complete -c fm -n "__fish_fm_using_subcommand cost" -s a -l all -d 'Ended sessions always count, so this changes nothing'
complete -c fm -n "__fish_fm_using_subcommand cost" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_using_subcommand quiet" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand kill" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c fm -n "__fish_fm_using_subcommand rename" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand rm" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand status" -l json -d 'Print one JSON object'
complete -c fm -n "__fish_fm_using_subcommand status" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand daemon; and not __fish_seen_subcommand_from start restart stop help" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand daemon; and not __fish_seen_subcommand_from start restart stop help" -f -a "start" -d 'Start deckd, unless it is running'
complete -c fm -n "__fish_fm_using_subcommand daemon; and not __fish_seen_subcommand_from start restart stop help" -f -a "restart" -d 'Move deckd and attached clients onto this fm\'s version, keeping every session'
complete -c fm -n "__fish_fm_using_subcommand daemon; and not __fish_seen_subcommand_from start restart stop help" -f -a "stop" -d 'End every session, then deckd'
complete -c fm -n "__fish_fm_using_subcommand daemon; and not __fish_seen_subcommand_from start restart stop help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fm -n "__fish_fm_using_subcommand daemon; and __fish_seen_subcommand_from start" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand daemon; and __fish_seen_subcommand_from restart" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand daemon; and __fish_seen_subcommand_from stop" -s y -l yes -d 'Do not ask first'
complete -c fm -n "__fish_fm_using_subcommand daemon; and __fish_seen_subcommand_from stop" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand daemon; and __fish_seen_subcommand_from help" -f -a "start" -d 'Start deckd, unless it is running'
complete -c fm -n "__fish_fm_using_subcommand daemon; and __fish_seen_subcommand_from help" -f -a "restart" -d 'Move deckd and attached clients onto this fm\'s version, keeping every session'
complete -c fm -n "__fish_fm_using_subcommand daemon; and __fish_seen_subcommand_from help" -f -a "stop" -d 'End every session, then deckd'
complete -c fm -n "__fish_fm_using_subcommand daemon; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fm -n "__fish_fm_using_subcommand config; and not __fish_seen_subcommand_from get set help" -s p -l project -d 'A setting of the repository that you are in'
complete -c fm -n "__fish_fm_using_subcommand config; and not __fish_seen_subcommand_from get set help" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand config; and not __fish_seen_subcommand_from get set help" -f -a "get" -d 'Print one setting\'s value, or every setting'
complete -c fm -n "__fish_fm_using_subcommand config; and not __fish_seen_subcommand_from get set help" -f -a "set" -d 'Change a setting, keeping the file\'s comments'
complete -c fm -n "__fish_fm_using_subcommand config; and not __fish_seen_subcommand_from get set help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fm -n "__fish_fm_using_subcommand config; and __fish_seen_subcommand_from get" -s p -l project -d 'A setting of the repository that you are in'
complete -c fm -n "__fish_fm_using_subcommand config; and __fish_seen_subcommand_from get" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand config; and __fish_seen_subcommand_from set" -s p -l project -d 'A setting of the repository that you are in'
complete -c fm -n "__fish_fm_using_subcommand config; and __fish_seen_subcommand_from set" -s h -l help -d 'Print help'
complete -c fm -n "__fish_fm_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "get" -d 'Print one setting\'s value, or every setting'
complete -c fm -n "__fish_fm_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "set" -d 'Change a setting, keeping the file\'s comments'
complete -c fm -n "__fish_fm_using_subcommand config; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "claude" -d 'Start Claude Code here, in a session that outlives this terminal'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "run" -d 'Run any program in a session'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "attach" -d 'Show a session in this terminal'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "ls" -d 'List sessions'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "screen" -d 'Print what is on a session\'s screen, as plain text'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "logs" -d 'Print a session\'s history and then its screen, as plain text'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "keys" -d 'Type keys into a session'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "send" -d 'Send Claude a message, and wait until it confirms it'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "messages" -d 'List the messages that are waiting or have failed; send one again, or cancel it'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "wait" -d 'Wait until a session\'s turn is over or it needs you, and print its state'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "stop" -d 'Interrupt Claude\'s turn, as Escape does'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "park" -d 'End an idle Claude\'s process and keep its place'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "resume" -d 'Bring back a parked or ended session\'s conversation, in the background'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "relaunch" -d 'Restart Claude sessions on the Claude Code that is installed now'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "explain" -d 'Say why a session is in its state, and what each witness last said'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "events" -d 'Print what has happened: changes of state, hooks and messages'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "cost" -d 'Show what Claude sessions have cost'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "quiet" -d 'Silence notifications for a time'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "kill" -d 'End a session\'s program and everything that it started'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "rename" -d 'Give a session another name'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "rm" -d 'Forget a session that has ended, with its history'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "status" -d 'Show whether deckd is running, where its files are, and anything that is wrong'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "daemon" -d 'Start, restart or stop deckd'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "config" -d 'Read or change settings'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys send messages wait stop park resume relaunch explain events cost quiet kill rename rm status daemon config help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fm -n "__fish_fm_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "start" -d 'Start deckd, unless it is running'
complete -c fm -n "__fish_fm_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "restart" -d 'Move deckd and attached clients onto this fm\'s version, keeping every session'
complete -c fm -n "__fish_fm_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "stop" -d 'End every session, then deckd'
complete -c fm -n "__fish_fm_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "get" -d 'Print one setting\'s value, or every setting'
complete -c fm -n "__fish_fm_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "set" -d 'Change a setting, keeping the file\'s comments'
