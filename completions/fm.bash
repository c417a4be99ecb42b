# bash completion for fm, from `fm completions bash`. fm quotes what it offers; status 3 asks for files.
_fm() {
    local offers offer
    COMPREPLY=()
    offers=$(command fm complete bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
    if [[ $? == 3 ]]; then
        compopt -o default 2>/dev/null
    elif [[ -n $offers ]]; then
        while IFS= read -r offer; do COMPREPLY+=("$offer"); done <<<"$offers"
    fi
    return 0
}
complete -F _fm fm
