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
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "claude" -d 'Start Claude Code here, in a session that outlives this terminal'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "run" -d 'Run any program in a session'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "attach" -d 'Show a session in this terminal'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "ls" -d 'List sessions'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "screen" -d 'Print what is on a session\'s screen, as plain text'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "logs" -d 'Print a session\'s history and then its screen, as plain text'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "keys" -d 'Type keys into a session'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "kill" -d 'End a session\'s program and everything that it started'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "rename" -d 'Give a session another name'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "rm" -d 'Forget a session that has ended, with its history'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "status" -d 'Show whether deckd is running, where its files are, and anything that is wrong'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "daemon" -d 'Start, restart or stop deckd'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "config" -d 'Read or change settings'
complete -c fm -n "__fish_fm_using_subcommand help; and not __fish_seen_subcommand_from claude run attach ls screen logs keys kill rename rm status daemon config help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c fm -n "__fish_fm_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "start" -d 'Start deckd, unless it is running'
complete -c fm -n "__fish_fm_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "restart" -d 'Move deckd and attached clients onto this fm\'s version, keeping every session'
complete -c fm -n "__fish_fm_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "stop" -d 'End every session, then deckd'
complete -c fm -n "__fish_fm_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "get" -d 'Print one setting\'s value, or every setting'
complete -c fm -n "__fish_fm_using_subcommand help; and __fish_seen_subcommand_from config" -f -a "set" -d 'Change a setting, keeping the file\'s comments'
