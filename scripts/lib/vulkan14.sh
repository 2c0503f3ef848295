# shellcheck shell=bash
# The Vulkan 1.4 loader, headers and registry, for tests on a system whose own are older.

# shellcheck source=scripts/lib/conda.sh
. "$(dirname "${BASH_SOURCE[0]}")/conda.sh"

# Prints the minor version of the Vulkan headers in the include folder $1.
vulkan_minor() {
    sed -n 's/^#define VK_HEADER_VERSION_COMPLETE VK_MAKE_API_VERSION(0, 1, \([0-9]*\),.*/\1/p' \
        "$1/vulkan/vulkan_core.h" 2>/dev/null
}

link_vulkan14() {
    local folder=$1 include=$2 library=$3 registry=$4
    mkdir -p "$folder/include" "$folder/lib" || return
    ln -sfn "$include/vulkan" "$include/vk_video" "$folder/include/"
    ln -sfn "$library/libvulkan.so.1" "$folder/lib/"
    ln -sfn "$registry" "$folder/vk.xml"
}

install_vulkan14() {
    local folder=$1
    conda_create "$folder/conda" 'libvulkan-loader>=1.4' 'libvulkan-headers>=1.4' || return
    link_vulkan14 "$folder" "$folder/conda/include" "$folder/conda/lib" \
        "$folder/conda/share/vulkan/registry/vk.xml"
}

provide_vulkan14() {
    local folder=$1 include minor
    [[ -e $folder/vk.xml ]] && return
    include=$(pkg-config --variable=includedir vulkan)
    minor=$(vulkan_minor "$include")
    if ((${minor:-0} >= 4)) && [[ -e $include/../share/vulkan/registry/vk.xml ]]; then
        link_vulkan14 "$folder" "$include" "$(pkg-config --variable=libdir vulkan)" \
            "$include/../share/vulkan/registry/vk.xml"
    else
        install_vulkan14 "$folder"
    fi
}

# need_vulkan14 [BUILD]: prints a folder that holds include/vulkan, lib/libvulkan.so.1 and vk.xml,
# or fails and says what is missing. The folder is in $VKRMV_TEST_DEPS, or else BUILD/deps. Its lib
# holds the loader alone, so that putting it on LD_LIBRARY_PATH replaces nothing else.
need_vulkan14() {
    local folder
    folder=$(realpath -m "${VKRMV_TEST_DEPS:-${1:-build}/deps}/vulkan14")
    mkdir -p "$folder" || return
    { flock 9 && provide_vulkan14 "$folder"; } 9>"$folder/lock" && echo "$folder"
}
