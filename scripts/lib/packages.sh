# shellcheck shell=bash
# The Debian and Ubuntu packages that the scripts need, and how they are installed.

# shellcheck disable=SC2034  # Each script picks the groups it needs.
{
    BUILD_PACKAGES=(gcc libc6-dev make cmake pkg-config libvulkan-dev libdrm-dev libzstd-dev
        libdw-dev libjson-c-dev libtracefs-dev libtraceevent-dev)
    DEMO_PACKAGES=(vulkan-tools mesa-vulkan-drivers xvfb xauth)
    TEST_PACKAGES=(libcmocka-dev python3 python3-pytest python3-pytest-xdist python3-jsonschema
        zstd g++ git file binutils dpkg-dev glslang-tools vulkan-validationlayers gfxreconstruct
        tmux babeltrace2 man-db bash-completion time libdebuginfod-dev xdotool x11-utils dwz
        valgrind bubblewrap)
    LINT_PACKAGES=(clang-format clang-tidy shellcheck flake8 mypy eslint)
    WINE_PACKAGES=(wine wine64 vkd3d-demos dxvk-wine64 gcc-mingw-w64-x86-64-win32 clang lld llvm)
    # Clang compiles for AArch64, as the cross GCC cannot be installed beside gcc-multilib.
    LARGE_PACKAGES=(clang libclang-rt-dev libgl1-mesa-dri glmark2-x11 ffmpeg mpv
        chromium chromium-driver firefox-esr python3-selenium python3-yaml golang-go linux-perf
        hotspot gcc-multilib "${WINE_PACKAGES[@]}"
        lld libc6-dev-arm64-cross libgcc-12-dev-arm64-cross qemu-user)
}

is_installed() {
    [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Prints the address of the Debian archive that apt uses, if it uses one.
debian_mirror() {
    has_apt || return 0
    # shellcheck disable=SC2016  # apt expands it.
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# missing_packages NAME...: prints those that are not installed.
missing_packages() {
    local name
    for name in "$@"; do
        is_installed "$name" || echo "$name"
    done
}

# unavailable_packages NAME...: prints those that the distribution does not have. Without its main
# list, which has base-files, apt cannot tell, and nothing is printed.
unavailable_packages() {
    local name offered
    has_apt || return 0
    offered=$(apt-cache madison base-files "$@" 2>/dev/null | awk '{ print $1 }')
    grep -qx base-files <<<"$offered" || return 0
    for name in "$@"; do
        grep -qxF "$name" <<<"$offered" || is_installed "$name" || echo "$name"
    done
}

update_lists() {
    [[ -z ${lists_are_fresh:-} ]] || return 0
    as_root apt-get update -qq >&2 || echo "apt-get update failed; using the lists at hand" >&2
    lists_are_fresh=true
}

# need_packages NAME...: installs those that are missing. Without apt it lists them and goes on,
# since they may be there under other names.
need_packages() {
    if ! has_apt; then
        echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*" >&2
        return
    fi
    local missing
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}" >&2
    update_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
        -o DPkg::Lock::Timeout=600 "${missing[@]}" >&2
}

# want_packages NAME...: like need_packages, but goes without those that the distribution lacks.
want_packages() {
    local name unavailable wanted=()
    if has_apt; then
        [[ -n $(missing_packages "$@") ]] || return 0
        [[ $(missing_packages "$@") == "$(unavailable_packages "$@")" ]] || update_lists
    fi
    unavailable=$(unavailable_packages "$@")
    for name in "$@"; do
        if grep -qxF "$name" <<<"$unavailable"; then
            echo "This distribution has no package $name; going on without it" >&2
        else
            wanted+=("$name")
        fi
    done
    need_packages "${wanted[@]}"
}

# The Python that the distribution's python3-* packages are for, which need not be first on PATH.
system_python() {
    if [[ -x /usr/bin/python3 ]]; then echo /usr/bin/python3; else echo python3; fi
}
