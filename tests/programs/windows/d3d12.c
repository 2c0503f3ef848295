#define COBJMACROS
#define INITGUID
#include "game.h"

#include <d3d12.h>

static ID3D12Device *device;

void open_device(void)
{
    CHECK(SUCCEEDED(
        D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device)));
}

void close_device(void)
{
    ID3D12Device_Release(device);
}

void *make_texture(unsigned side, const char *name)
{
    const D3D12_HEAP_PROPERTIES heap = {D3D12_HEAP_TYPE_DEFAULT};
    const D3D12_RESOURCE_DESC description = {
        D3D12_RESOURCE_DIMENSION_TEXTURE2D, 0, side, side, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, {1}};
    void *texture;

    CHECK(SUCCEEDED(ID3D12Device_CreateCommittedResource(device, &heap, D3D12_HEAP_FLAG_NONE,
                                                         &description, D3D12_RESOURCE_STATE_COMMON,
                                                         NULL, &IID_ID3D12Resource, &texture)));
    return texture;
}

void free_texture(void *texture)
{
    ID3D12Resource_Release((ID3D12Resource *)texture);
}
