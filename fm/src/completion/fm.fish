# fish completion for fm, from `fm completions fish`. Status 3 asks for files.
function __fm_complete
    set -l typed (commandline --current-token --cut-at-cursor)
    command fm complete fish (commandline --current-process --tokenize --cut-at-cursor) "$typed" 2>/dev/null
    if test $status = 3
        complete --do-complete "__fm_takes_files $typed"
    end
end
complete --command fm --erase
complete --command fm --no-files --keep-order --arguments '(__fm_complete)'
