# shellcheck shell=bash
# Programs and headers that the distribution lacks, from conda-forge.

# conda_create FOLDER PACKAGE...: installs the packages in FOLDER, replacing what is there.
conda_create() {
    local tool
    tool=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "There is no micromamba, mamba or conda to install ${*:2} from conda-forge." >&2
        return 1
    }
    echo "Installing ${*:2} in $1" >&2
    rm -rf "$1"
    "$tool" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# need_conda PACKAGE[=VERSION] [BUILD]: prints the prefix that holds the package, which is installed
# on first use in $VKRMV_TEST_DEPS, or else BUILD/deps.
need_conda() {
    local folder
    folder=$(realpath -m "${VKRMV_TEST_DEPS:-${2:-build}/deps}/${1/=/-}")
    mkdir -p "${folder%/*}" || return
    {
        flock 9
        [[ -e $folder/installed ]] || { conda_create "$folder" "$1" && touch "$folder/installed"; }
    } 9>"$folder.lock" && echo "$folder"
}
