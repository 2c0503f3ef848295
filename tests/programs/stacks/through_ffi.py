"""Makes buffers through ctypes, so that all their stacks are the interpreter's.

    through_ffi.py SIZE:USAGE:COUNT...
"""

import ctypes
import struct
import sys

vulkan = ctypes.CDLL("libvulkan.so.1")
instance, physical, device, buffer = (ctypes.c_void_p() for _ in range(4))
priority = ctypes.c_float(1)
queue = ctypes.create_string_buffer(struct.pack("iPIIIP", 2, 0, 0, 0, 1,
                                                ctypes.addressof(priority)))

vulkan.vkCreateInstance(struct.pack("i60x", 1), None, ctypes.byref(instance))
vulkan.vkEnumeratePhysicalDevices(instance, ctypes.byref(ctypes.c_uint32(1)),
                                  ctypes.byref(physical))
vulkan.vkCreateDevice(physical, struct.pack("iPIIP40x", 3, 0, 0, 1, ctypes.addressof(queue)), None,
                      ctypes.byref(device))
for argument in sys.argv[1:]:
    size, usage, count = map(int, argument.split(":"))
    for _ in range(count):
        vulkan.vkCreateBuffer(device, struct.pack("iPIQI20x", 12, 0, 0, size, usage), None,
                              ctypes.byref(buffer))
