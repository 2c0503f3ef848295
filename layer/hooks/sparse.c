#include "layer/hooks/sparse.h"

#include "layer/hooks/record.h"

static void record_ranges(const struct device *device, enum trace_kind kind, uint64_t handle,
                          uint32_t count, const VkSparseMemoryBind *binds)
{
    for (uint32_t i = 0; i < count; i++)
        RECORD(device, BIND_RANGE, bind_range, .handle = handle, .kind = kind,
               .memory = HANDLE(binds[i].memory), .offset = binds[i].memoryOffset,
               .size = binds[i].size, .resource_offset = binds[i].resourceOffset);
}

static void record_tiles(const struct device *device, const VkSparseImageMemoryBindInfo *list)
{
    for (uint32_t i = 0; i < list->bindCount; i++) {
        const VkSparseImageMemoryBind *bind = &list->pBinds[i];
        RECORD(device, BIND_TILES, bind_tiles, .handle = HANDLE(list->image),
               .memory = HANDLE(bind->memory), .offset = bind->memoryOffset,
               .layer = bind->subresource.arrayLayer, .mip = (uint16_t)bind->subresource.mipLevel,
               .aspect = (uint16_t)bind->subresource.aspectMask, .x = bind->offset.x,
               .y = bind->offset.y, .z = bind->offset.z, .width = bind->extent.width,
               .height = bind->extent.height, .depth = bind->extent.depth);
    }
}

void record_sparse_binds(const struct device *device, const VkBindSparseInfo *batch)
{
    for (uint32_t i = 0; i < batch->bufferBindCount; i++) {
        const VkSparseBufferMemoryBindInfo *list = &batch->pBufferBinds[i];
        record_ranges(device, TRACE_KIND_BUFFER, HANDLE(list->buffer), list->bindCount,
                      list->pBinds);
    }
    for (uint32_t i = 0; i < batch->imageOpaqueBindCount; i++) {
        const VkSparseImageOpaqueMemoryBindInfo *list = &batch->pImageOpaqueBinds[i];
        record_ranges(device, TRACE_KIND_IMAGE, HANDLE(list->image), list->bindCount, list->pBinds);
    }
    for (uint32_t i = 0; i < batch->imageBindCount; i++)
        record_tiles(device, &batch->pImageBinds[i]);
}
