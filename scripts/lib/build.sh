# shellcheck shell=bash
# Building the project from the scripts, which run in its root.

# build FOLDER [CMAKE OPTION...]: configures and builds, showing the output only on failure.
# $TARGETS, if set, names what to build.
build() {
    local folder=$1 targets
    shift
    read -ra targets <<<"${TARGETS:-all}"
    echo "Building in $folder" >&2
    mkdir -p "$folder"
    if ! { cmake -S . -B "$folder" "$@" &&
        cmake --build "$folder" --parallel "$(nproc)" --target "${targets[@]}"; } \
        >"$folder/build.log" 2>&1; then
        tail -n 60 "$folder/build.log" >&2
        return 1
    fi
}
