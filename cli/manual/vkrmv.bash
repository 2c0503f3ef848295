# shellcheck shell=bash
# Bash completion for vkrmv. It works with or without the bash-completion package.

# _vkrmv_describe COMMAND: sets `operands` and `options`. An option is --NAME, --NAME=VALUE, or
# --NAME?VALUE if the value may be left out. For an empty COMMAND, the operands are the commands.
_vkrmv_describe() {
    case $1 in
    # @BASH_COMMANDS@
    *) operands='' ;;
    esac
}

# _vkrmv_offer ARGUMENT...: adds what compgen finds for the word being completed.
_vkrmv_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

_vkrmv_offer_files() {
    compopt -o filenames 2>/dev/null
    _vkrmv_offer "$@"
}

# _vkrmv_value_of OPTION SEPARATORS: sets `value` to how --help names that option's value.
_vkrmv_value_of() {
    local option
    for option in "${options[@]}"; do
        [[ $option == "$1"["$2"]* ]] && value=${option:${#1}+1} && return 0
    done
    return 1
}

_vkrmv_offer_value() {
    local choice choices
    IFS='|' read -ra choices <<<"$1"
    for choice in "${choices[@]}"; do
        case $choice in
        FILE | PATH | FOLDER | CAPTURE...) _vkrmv_offer_files -f ;;
        BOOL) _vkrmv_offer -W 'true false' ;;
        LEVEL) _vkrmv_offer -W 'none error warning info debug' ;;
        MOMENT) _vkrmv_offer -W 'peak steady end' ;;
        SIGNAL) _vkrmv_offer -W 'USR1 USR2 HUP RTMIN' ;;
        *[[:upper:]]*) ;;
        *) _vkrmv_offer -W "$choice" ;;
        esac
    done
}

# Sets `first` to the position of the first operand, which may be the word being completed.
_vkrmv_find_operand() {
    for ((first = 2; first < COMP_CWORD; first++)); do
        case ${COMP_WORDS[first]} in
        --) ((first++)) && return 0 ;;
        # Bash makes a word of the = in --NAME=VALUE, and of the : in a value.
        = | :) ((first++)) ;;
        -*)
            [[ ${COMP_WORDS[first + 1]} != = ]] && _vkrmv_value_of "${COMP_WORDS[first]}" = &&
                ((first++))
            ;;
        *) return 0 ;;
        esac
    done
    ((first == COMP_CWORD)) && [[ $current != -* && $current != = ]]
}

_vkrmv_offer_program() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$first"
    elif ((first == COMP_CWORD)); then
        _vkrmv_offer_files -c
    else
        _vkrmv_offer_files -f
    fi
}

_vkrmv_offer_operand() {
    local paths
    case $operands in
    '') ;;
    PID*)
        # Only processes that have the layer loaded.
        mapfile -t paths < <(grep -ls libVkLayer_vkrmv_capture /proc/[0-9]*/maps)
        ((first == COMP_CWORD)) && _vkrmv_offer -W "${paths[*]//[^0-9]/}"
        ;;
    *)
        _vkrmv_offer_files -f -X '!*.rmv'
        _vkrmv_offer_files -o plusdirs -f -X '!*.journal'
        ;;
    esac
}

_vkrmv() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local operands options=() value first
    COMPREPLY=()

    if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $previous == help ]]; then
        _vkrmv_describe ''
        [[ $current == -* ]] && operands='--help --version'
        _vkrmv_offer -W "$operands"
        return
    fi

    _vkrmv_describe "${COMP_WORDS[1]}"
    if _vkrmv_find_operand && [[ $operands == *COMMAND* ]]; then
        _vkrmv_offer_program
    elif [[ $current == = ]]; then
        current=''
        _vkrmv_value_of "$previous" '=?' && _vkrmv_offer_value "$value"
    elif [[ $previous == = ]]; then
        _vkrmv_value_of "${COMP_WORDS[COMP_CWORD - 2]}" '=?' && _vkrmv_offer_value "$value"
    elif _vkrmv_value_of "$previous" =; then
        _vkrmv_offer_value "$value"
    elif [[ $current == -* ]]; then
        _vkrmv_offer -W "${options[*]%%[=?]*} -h --help"
    else
        _vkrmv_offer_operand
    fi
    return 0
}

complete -F _vkrmv vkrmv
