# shellcheck shell=bash
# Mesa 25 or later, for the tests that need what older RADV and lavapipe lack: address reports,
# RADV's own RMV tracer, sparse binding, ray tracing. Source it after packages.sh, with set -e.
#
# The system's Mesa is used if it is new enough. Otherwise the one in the distribution's backports
# is unpacked under $VKRMV_TEST_DEPS (default build/deps). apt runs with a state folder of its own
# for that, so nothing on the system changes and no root is needed.

MESA_OLDEST=25
MESA_DEPS=$(realpath -m "${VKRMV_TEST_DEPS:-$(dirname "${BASH_SOURCE[0]}")/../../build/deps}")

# system_manifest DRIVER: prints the path of the system's manifest for radeon or lvp.
system_manifest() {
    local path
    for path in /usr/share/vulkan/icd.d/"$1"_icd{".$(uname -m)",}.json; do
        if [[ -f $path ]]; then
            echo "$path"
            return
        fi
    done
    echo "Mesa's Vulkan driver '$1' is not installed" >&2
    return 1
}

# Without dpkg there is no backport to fall back on, so the system's Mesa has to do.
system_mesa_will_do() {
    command -v dpkg-query >/dev/null || return 0
    local version
    version=$(dpkg-query --show --showformat '${Version}' \
        "mesa-vulkan-drivers:$(dpkg --print-architecture)" 2>/dev/null) || return 1
    dpkg --compare-versions "$version" ge "$MESA_OLDEST"
}

# backports_source: prints a sources.list line for backports on the mirror this system uses.
backports_source() {
    local release mirror
    # shellcheck disable=SC1091  # It belongs to the system.
    release=$(. /etc/os-release && echo "$VERSION_CODENAME")
    # shellcheck disable=SC2016  # apt expands it.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
        "Release: $release" "Component: main" | sed -n 1p)
    if [[ -z $mirror ]]; then
        echo "apt has no mirror for $release to take Mesa $MESA_OLDEST from" >&2
        return 1
    fi
    echo "deb $mirror $release main"
    echo "deb $mirror $release-backports main"
}

# own_apt FOLDER: reads a sources.list from stdin, fetches its lists into FOLDER, and sets `options`
# to what makes apt use those and prefer the last line's suite.
own_apt() {
    local state=$1 suite
    mkdir -p "$state"/{lists,archives}/partial
    cat >"$state/sources.list"
    suite=$(awk 'END { print $3 }' "$state/sources.list")
    options=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o Debug::NoLocking=true
        -o "APT::Sandbox::User=$(id -un)" --target-release "$suite")

    # The system's hooks would act on the system's own lists and cache.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$state/apt.conf"
    apt-get -c "$state/apt.conf" "${options[@]}" -qq --error-on=any update
}

# download_mesa FOLDER: leaves the drivers' package in FOLDER/archives, with those of the libraries
# they need that the system lacks or has in an older version.
download_mesa() {
    local sources options newest
    sources=$(backports_source)
    own_apt "$1" <<<"$sources"
    newest=$(apt-cache "${options[@]}" policy mesa-vulkan-drivers | sed -n 's/^ *Candidate: //p')
    if ! dpkg --compare-versions "$newest" ge "$MESA_OLDEST"; then
        echo "The backports have Mesa $newest; the tests need $MESA_OLDEST or later" >&2
        return 1
    fi
    apt-get "${options[@]}" -qq --yes --download-only --no-install-recommends \
        install mesa-vulkan-drivers
}

# unpack_mesa FOLDER: makes FOLDER, whole or not at all. Its lib/ holds the two drivers and the
# newer libraries they load, and nothing else: OpenGL stays the system's. DRIVER.json is a manifest
# with a relative path, so the folder can be moved.
unpack_mesa() {
    local work=$1.part package libraries driver library
    echo "Unpacking Mesa $MESA_OLDEST or later into $1" >&2
    rm -rf "$work"
    LC_ALL=C download_mesa "$work/apt" >&2
    for package in "$work"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$work/root"
    done

    mkdir -p "$work/mesa/lib"
    libraries=$(dirname "$work"/root/usr/lib/*/libvulkan_radeon.so)
    for driver in radeon lvp; do
        for library in "libvulkan_$driver.so" $(LD_LIBRARY_PATH=$libraries \
            ldd "$libraries/libvulkan_$driver.so" | awk '/=>/ { print $1 }'); do
            [[ ! -e $libraries/$library ]] || cp "$libraries/$library" "$work/mesa/lib"
        done
        sed 's|"[^"]*\(libvulkan_[a-z]*\.so\)"|"./lib/\1"|' \
            "$work/root/usr/share/vulkan/icd.d/${driver}_icd"*.json >"$work/mesa/$driver.json"
    done
    mv "$work/mesa" "$1"
    rm -rf "$work"
}

# unpack_nvk FOLDER: makes FOLDER, whole or not at all, with Debian 13's NVK and Mesa's stand-in for
# its kernel driver. The backport has no NVK, so the C library that these need comes too.
unpack_nvk() {
    local work=$1.part options package
    echo "Unpacking NVK into $1" >&2
    rm -rf "$work"
    own_apt "$work/apt" <<<"deb $(debian_mirror) trixie main" >&2
    (cd "$work" && apt-get "${options[@]}" -qq download \
        {mesa-vulkan-drivers,mesa-drm-shim,libc6}/trixie >&2)
    for package in "$work"/*.deb; do
        dpkg-deb --extract "$package" "$work/root"
    done
    mkdir "$work/nvk"
    cp "$work"/root/usr/lib/*-linux-gnu/{ld-linux*,lib{c,m,dl,rt,pthread}.so.*,lib*nouveau*.so} \
        "$work"/root/usr/share/vulkan/icd.d/nouveau_icd.json "$work/nvk"
    mv "$work/nvk" "$1"
    rm -rf "$work"
}

# in_turn COMMAND...: runs COMMAND while no other script is fetching, building or installing.
in_turn() {
    mkdir -p "$MESA_DEPS"
    {
        flock 9
        "$@"
    } 9>"$MESA_DEPS/mesa.lock"
}

make_if_missing() {
    [[ -e $1 ]] || "$2" "$1"
}

# make_once PATH FUNCTION: unless PATH exists, calls FUNCTION PATH, which makes it in one step.
make_once() {
    [[ -e $1 ]] || in_turn make_if_missing "$@"
}

# use_mesa DRIVER: exports what makes radeon or lvp, from Mesa 25 or later, the only Vulkan driver.
use_mesa() {
    local folder=$MESA_DEPS/mesa
    # Even when it is too old, the system's brings the libraries that the backport shares with it.
    system_manifest "$1" &>/dev/null || in_turn need_packages mesa-vulkan-drivers
    if system_mesa_will_do; then
        VK_ICD_FILENAMES=$(system_manifest "$1")
    else
        make_once "$folder" unpack_mesa
        VK_ICD_FILENAMES=$folder/$1.json
        export LD_LIBRARY_PATH=$folder/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    fi
    export VK_ICD_FILENAMES
    unset VK_DRIVER_FILES VK_ADD_DRIVER_FILES
}

# exec_on_nvk PROGRAM ARGUMENT...: becomes PROGRAM, on NVK with a simulated Turing GPU.
exec_on_nvk() {
    local folder=$MESA_DEPS/nvk
    make_once "$folder" unpack_nvk
    unset VK_DRIVER_FILES VK_ADD_DRIVER_FILES
    VK_ICD_FILENAMES=$folder/nouveau_icd.json NOUVEAU_CHIPSET=160 exec "$folder"/ld-linux* \
        --library-path "$folder" --preload libnouveau_noop_drm_shim.so "$@"
}
