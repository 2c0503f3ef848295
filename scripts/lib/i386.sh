# shellcheck shell=bash
# What it takes to build and run the 32-bit layer and its tests on a 64-bit Debian or Ubuntu. Source
# it after packages.sh and mesa.sh, with set -e.
#
# The compiler and libc come from gcc-multilib. The other libraries are unpacked under
# $VKRMV_TEST_DEPS by an apt with a state folder of its own, so the system gains no architecture.

I386_PACKAGES=(libzstd1 libzstd-dev libdrm2 libdrm-amdgpu1 libdrm-dev libvulkan1 libvulkan-dev
    libcmocka0 libcmocka-dev)

# unpack_i386 FOLDER: makes FOLDER, whole or not at all.
unpack_i386() {
    local work=$1.part package
    echo "Unpacking 32-bit libraries into $1" >&2
    rm -rf "$work"
    mkdir -p "$work"/{lists,archives}/partial
    touch "$work/status"
    # The system's hooks would act on the system's own lists and cache.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$work/apt.conf"
    local apt=(apt-get -qq -c "$work/apt.conf" -o APT::Architecture=i386 -o APT::Architectures=i386
        -o "Dir::State::Lists=$work/lists" -o "Dir::State::Status=$work/status"
        -o "Dir::Cache=$work" -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")

    "${apt[@]}" update >&2 || echo "apt-get update failed in part; using what it fetched" >&2
    (cd "$work/archives" && "${apt[@]}" download "${I386_PACKAGES[@]}" >&2)
    for package in "$work"/archives/*.deb; do
        dpkg-deb --extract "$package" "$work/root"
    done
    mv "$work/root" "$1"
    rm -rf "$work"
}

# use_i386: exports what lets cmake/i386.cmake find those libraries, and programs load them.
use_i386() {
    local folder=$MESA_DEPS/i386
    is_installed gcc-multilib || in_turn need_packages gcc-multilib
    make_once "$folder" unpack_i386
    export PKG_CONFIG_SYSROOT_DIR=$folder
    export PKG_CONFIG_LIBDIR=$folder/usr/lib/i386-linux-gnu/pkgconfig
    export LIBRARY_PATH=$folder/usr/lib/i386-linux-gnu # Debian's libzstd.pc names another folder.
    export LD_LIBRARY_PATH=$folder/usr/lib/i386-linux-gnu${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}
