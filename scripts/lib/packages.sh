# shellcheck shell=bash
# The Debian and Ubuntu packages that the scripts need, and how they are installed.

# shellcheck disable=SC2034  # Each script picks the groups it needs.
{
    BUILD_PACKAGES=(gcc libc6-dev make cmake pkg-config libvulkan-dev libdrm-dev libzstd-dev
        libdw-dev libjson-c-dev libinih-dev)
    DEMO_PACKAGES=(vulkan-tools mesa-vulkan-drivers xvfb xauth)
    TEST_PACKAGES=(libcmocka-dev python3 python3-pytest python3-pytest-xdist python3-jsonschema
        zstd g++ git file binutils dpkg-dev glslang-tools vulkan-validationlayers gfxreconstruct
        tmux babeltrace2 man-db bash-completion time)
    LINT_PACKAGES=(clang-format clang-tidy shellcheck flake8 mypy eslint)
    # Clang compiles for AArch64, as the cross GCC cannot be installed beside gcc-multilib.
    LARGE_PACKAGES=(clang libclang-rt-dev libgl1-mesa-dri glmark2-x11 mesa-utils ffmpeg mpv
        chromium chromium-driver python3-selenium golang-go linux-perf gcc-multilib
        wine wine64 gcc-mingw-w64-x86-64-win32
        lld libc6-dev-arm64-cross libgcc-12-dev-arm64-cross qemu-user)
}

is_installed() {
    [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# need_packages NAME...: installs those that are missing. Without apt it lists them and goes on,
# since they may be there under other names.
need_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*" >&2
        return
    fi
    local name missing=()
    for name in "$@"; do
        is_installed "$name" || missing+=("$name")
    done
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq >&2 || echo "apt-get update failed; using the lists at hand" >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# The Python that the distribution's python3-* packages are for, which need not be first on PATH.
system_python() {
    if [[ -x /usr/bin/python3 ]]; then echo /usr/bin/python3; else echo python3; fi
}
