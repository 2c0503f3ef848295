/* Binds four textures of 4 MiB to a Direct3D 11 shader, which reads only the first. */
#define COBJMACROS
#define INITGUID
#include "game.h"

#include <d3d11.h>
#include <d3dcompiler.h>
#include <string.h>

enum {
    SIDE = 1024,
    TEXTURES = 4,
};

/* The textures hold zeros, so the branch is never taken. */
static const char source[] =
    "Texture2D shown : register(t0), a : register(t1), b : register(t2), c : register(t3);"
    "RWTexture2D<float> target : register(u0);"
    "[numthreads(64, 1, 1)] void main(uint3 at : SV_DispatchThreadID) {"
    "    float4 sum = shown.Load(int3(0, at.x, 0));"
    "    [branch] if (sum.x > 0.5)"
    "        sum += a.Load(int3(0, at.x, 0)) + b.Load(int3(0, at.x, 0)) + c.Load(int3(0, at.x, 0));"
    "    target[uint2(at.x, 0)] = sum.x;"
    "}";

static ID3D11Device *device;

static ID3D11Resource *make(D3D11_TEXTURE2D_DESC description, const char *name)
{
    D3D11_SUBRESOURCE_DATA texels = {calloc(SIDE * SIDE, 4), SIDE * 4};
    ID3D11Texture2D *texture;
    CHECK(SUCCEEDED(ID3D11Device_CreateTexture2D(device, &description, &texels, &texture)));
    ID3D11Texture2D_SetPrivateData(texture, &WKPDID_D3DDebugObjectName, strlen(name), name);
    free((void *)texels.pSysMem);
    return (ID3D11Resource *)texture;
}

static ID3D11ComputeShader *compile(void)
{
    const pD3DCompile compiler =
        (pD3DCompile)(void (*)(void))GetProcAddress(LoadLibraryA("d3dcompiler_47"), "D3DCompile");
    ID3DBlob *code;
    ID3D11ComputeShader *shader;
    CHECK(compiler && SUCCEEDED(compiler(source, sizeof source - 1, NULL, NULL, NULL, "main",
                                         "cs_5_0", 0, 0, &code, NULL)));
    CHECK(SUCCEEDED(ID3D11Device_CreateComputeShader(
        device, ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code), NULL, &shader)));
    return shader;
}

int main(void)
{
    ID3D11DeviceContext *context;
    CHECK(SUCCEEDED(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                      D3D11_SDK_VERSION, &device, NULL, &context)));

    const D3D11_TEXTURE2D_DESC picture = {
        SIDE, SIDE, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, {1}, .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    const D3D11_TEXTURE2D_DESC row = {
        SIDE, 1, 1, 1, DXGI_FORMAT_R32_FLOAT, {1}, .BindFlags = D3D11_BIND_UNORDERED_ACCESS};
    ID3D11ShaderResourceView *views[TEXTURES];
    ID3D11UnorderedAccessView *target;
    for (int i = 0; i < TEXTURES; i++)
        CHECK(SUCCEEDED(ID3D11Device_CreateShaderResourceView(
            device, make(picture, i ? "hidden" : "shown"), NULL, &views[i])));
    CHECK(SUCCEEDED(
        ID3D11Device_CreateUnorderedAccessView(device, make(row, "target"), NULL, &target)));

    ID3D11Query *done;
    CHECK(
        SUCCEEDED(ID3D11Device_CreateQuery(device, &(D3D11_QUERY_DESC){D3D11_QUERY_EVENT}, &done)));
    ID3D11DeviceContext_CSSetShader(context, compile(), NULL, 0);
    ID3D11DeviceContext_CSSetShaderResources(context, 0, TEXTURES, views);
    ID3D11DeviceContext_CSSetUnorderedAccessViews(context, 0, 1, &target, NULL);
    for (int step = 0; step < 40; step++) {
        ID3D11DeviceContext_Dispatch(context, SIDE / 64, 1, 1);
        ID3D11DeviceContext_End(context, (ID3D11Asynchronous *)done);
        ID3D11DeviceContext_Flush(context);
        while (ID3D11DeviceContext_GetData(context, (ID3D11Asynchronous *)done, NULL, 0, 0) ==
               S_FALSE)
            Sleep(1);
    }
    return 0;
}
