#define COBJMACROS
#define INITGUID
#include "game.h"

#include <d3d11.h>
#include <string.h>

static ID3D11Device *device;
static ID3D11DeviceContext *context;

void open_device(void)
{
    CHECK(SUCCEEDED(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                      D3D11_SDK_VERSION, &device, NULL, &context)));
}

void close_device(void)
{
    ID3D11DeviceContext_Release(context);
    ID3D11Device_Release(device);
}

void *make_texture(unsigned side, const char *name)
{
    const D3D11_TEXTURE2D_DESC description = {
        side, side, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, {1}, .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    D3D11_SUBRESOURCE_DATA texels = {calloc(side * side, 4), side * 4};
    ID3D11Texture2D *texture;

    CHECK(SUCCEEDED(ID3D11Device_CreateTexture2D(device, &description, &texels, &texture)));
    ID3D11Texture2D_SetPrivateData(texture, &WKPDID_D3DDebugObjectName, strlen(name), name);
    ID3D11DeviceContext_Flush(context);
    free((void *)texels.pSysMem);
    return texture;
}

void free_texture(void *texture)
{
    ID3D11Texture2D_Release((ID3D11Texture2D *)texture);
    ID3D11DeviceContext_Flush(context);
}
