# shellcheck shell=bash
# Makes a script stop at the first command that fails, and say which one it was. Source it first.

# fail MESSAGE...: stops the script with an explanation.
fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# say_what_failed STATUS COMMAND. A subshell leaves it to its parent, which may expect the failure.
say_what_failed() {
    ((BASH_SUBSHELL)) ||
        echo "${BASH_SOURCE[1]}:${BASH_LINENO[0]}: stopped with status $1 after: $2" >&2
}

set -Eeuo pipefail
trap 'say_what_failed $? "$BASH_COMMAND"' ERR
