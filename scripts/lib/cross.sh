# shellcheck shell=bash
# What it takes to build and run vkrmv for i386 and arm64 on an x86-64 Debian or Ubuntu. Source it
# after packages.sh and mesa.sh, with set -e.
#
# The compilers and libc are the system's. The other libraries are unpacked under $VKRMV_TEST_DEPS
# by an apt with a state folder of its own, so the system gains no architecture.

LAYER_LIBRARIES=(libzstd1 libzstd-dev libdrm2 libdrm-amdgpu1 libdrm-dev libvulkan1 libvulkan-dev
    libcmocka0 libcmocka-dev)
COMMAND_LIBRARIES=(libjson-c5 libjson-c-dev libdw1 libdw-dev libelf1 libelf-dev zlib1g zlib1g-dev
    liblzma5 liblzma-dev libbz2-1.0 libtracefs1 libtracefs-dev libtraceevent1 libtraceevent-dev)

# unpack_libraries FOLDER: makes FOLDER, whole or not at all, for the architecture it is named after.
unpack_libraries() {
    local work=$1.part architecture=${1##*/} package packages=("${LAYER_LIBRARIES[@]}")
    [[ $architecture == i386 ]] || packages+=("${COMMAND_LIBRARIES[@]}")
    echo "Unpacking libraries into $1" >&2
    rm -rf "$work"
    mkdir -p "$work"/{lists,archives}/partial
    touch "$work/status"
    # The system's hooks would act on the system's own lists and cache.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$work/apt.conf"
    local apt=(apt-get -qq -c "$work/apt.conf" -o "APT::Architecture=$architecture"
        -o "APT::Architectures=$architecture"
        -o "Dir::State::Lists=$work/lists" -o "Dir::State::Status=$work/status"
        -o "Dir::Cache=$work" -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")

    "${apt[@]}" update >&2 || echo "apt-get update failed in part; using what it fetched" >&2
    (cd "$work/archives" && "${apt[@]}" download "${packages[@]}" >&2)
    for package in "$work"/archives/*.deb; do
        dpkg-deb --extract "$package" "$work/root"
    done
    mv "$work/root" "$1"
    rm -rf "$work"
}

# use_libraries ARCHITECTURE TRIPLET: exports what lets the toolchain files in cmake/ find those
# libraries, and programs load them.
use_libraries() {
    local folder=$MESA_DEPS/$1
    make_once "$folder" unpack_libraries
    export PKG_CONFIG_SYSROOT_DIR=$folder
    export PKG_CONFIG_LIBDIR=$folder/usr/lib/$2/pkgconfig
    export LIBRARY_PATH=$folder/usr/lib/$2 # Debian's libzstd.pc names another folder.
    export LD_LIBRARY_PATH=$folder/usr/lib/$2:$folder/lib/$2${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

use_i386() {
    is_installed gcc-multilib || in_turn need_packages gcc-multilib
    use_libraries i386 i386-linux-gnu
}

use_arm64() {
    use_libraries arm64 aarch64-linux-gnu
    export LDFLAGS=-L$LIBRARY_PATH # Clang ignores LIBRARY_PATH when it cross-compiles.
}
