#compdef fm
# zsh completion for fm, from `fm completions zsh`. Status 3 asks for files.
_fm() {
    local -a offers
    offers=(${(f)"$(command fm complete zsh "${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
    if (( $? == 3 )); then
        compset -P '--[^=]#='
        _files
    else
        _describe -V fm offers
    fi
}
if [[ $funcstack[1] == _fm ]]; then _fm "$@"; else compdef _fm fm; fi
