/* frames COUNT: draws as a Direct3D 11 game does, and prints the milliseconds that a frame takes.
 * Each draw has its own constants and one of many textures, and each frame streams in a new one. */
#define COBJMACROS
#define INITGUID
#include "game.h"

#include <d3d11.h>
#include <d3dcompiler.h>

#define WIDTH 640
#define HEIGHT 480
#define DRAWS 500
#define TEXTURES 100
#define SIDE 64
#define WARM_UP 20 /* Frames. */

static const char shaders[] = "cbuffer placing { float4 place; }; Texture2D picture;"
                              "float4 corner(uint id : SV_VertexID) : SV_Position"
                              "{ return float4(place.xy + float2(id % 2, id / 2) * 0.05, 0, 1); }"
                              "float4 pixel() : SV_Target { return picture.Load(int3(1, 1, 0)); }";

static ID3D11Device *device;
static ID3D11DeviceContext *context;
static IDXGISwapChain *swapchain;
static ID3D11RenderTargetView *target;
static ID3D11Buffer *constants;
static ID3D11ShaderResourceView *pictures[TEXTURES];

#define MUST(call) CHECK(SUCCEEDED(call))

static ID3DBlob *compile(const char *entry, const char *profile)
{
    ID3DBlob *code;
    MUST(D3DCompile(shaders, sizeof shaders - 1, NULL, NULL, NULL, entry, profile, 0, 0, &code,
                    NULL));
    return code;
}

static void set_shaders(void)
{
    ID3DBlob *corner = compile("corner", "vs_4_0"), *pixel = compile("pixel", "ps_4_0");
    ID3D11VertexShader *first;
    ID3D11PixelShader *second;

    MUST(ID3D11Device_CreateVertexShader(device, ID3D10Blob_GetBufferPointer(corner),
                                         ID3D10Blob_GetBufferSize(corner), NULL, &first));
    MUST(ID3D11Device_CreatePixelShader(device, ID3D10Blob_GetBufferPointer(pixel),
                                        ID3D10Blob_GetBufferSize(pixel), NULL, &second));
    ID3D11DeviceContext_VSSetShader(context, first, NULL, 0);
    ID3D11DeviceContext_PSSetShader(context, second, NULL, 0);
}

static void set_up(void)
{
    HWND window = CreateWindowA("STATIC", "frames", WS_POPUP | WS_VISIBLE, 0, 0, WIDTH, HEIGHT,
                                NULL, NULL, NULL, NULL);
    const DXGI_SWAP_CHAIN_DESC chain = {{WIDTH, HEIGHT, .Format = DXGI_FORMAT_B8G8R8A8_UNORM},
                                        {1},
                                        DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                        2,
                                        window,
                                        TRUE};
    const D3D11_BUFFER_DESC dynamic = {16, D3D11_USAGE_DYNAMIC, D3D11_BIND_CONSTANT_BUFFER,
                                       D3D11_CPU_ACCESS_WRITE};
    ID3D11Resource *back;

    MUST(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                       D3D11_SDK_VERSION, &chain, &swapchain, &device, NULL,
                                       &context));
    MUST(IDXGISwapChain_GetBuffer(swapchain, 0, &IID_ID3D11Texture2D, (void **)&back));
    MUST(ID3D11Device_CreateRenderTargetView(device, back, NULL, &target));
    MUST(ID3D11Device_CreateBuffer(device, &dynamic, NULL, &constants));
    set_shaders();
    ID3D11DeviceContext_VSSetConstantBuffers(context, 0, 1, &constants);
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_RSSetViewports(context, 1, (&(D3D11_VIEWPORT){0, 0, WIDTH, HEIGHT, 0, 1}));
    const D3D11_RASTERIZER_DESC both_sides = {D3D11_FILL_SOLID, D3D11_CULL_NONE};
    ID3D11RasterizerState *state;
    MUST(ID3D11Device_CreateRasterizerState(device, &both_sides, &state));
    ID3D11DeviceContext_RSSetState(context, state);
}

static void stream_in(ID3D11ShaderResourceView **picture)
{
    static const unsigned texels[SIDE * SIDE];
    const D3D11_TEXTURE2D_DESC description = {
        SIDE, SIDE, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, {1}, .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    const D3D11_SUBRESOURCE_DATA data = {texels, SIDE * 4};
    ID3D11Texture2D *texture;

    if (*picture)
        ID3D11ShaderResourceView_Release(*picture);
    MUST(ID3D11Device_CreateTexture2D(device, &description, &data, &texture));
    MUST(ID3D11Device_CreateShaderResourceView(device, (ID3D11Resource *)texture, NULL, picture));
    ID3D11Texture2D_Release(texture);
}

static void draw_frame(int frame)
{
    stream_in(&pictures[frame % TEXTURES]);
    ID3D11DeviceContext_OMSetRenderTargets(context, 1, &target, NULL);
    ID3D11DeviceContext_ClearRenderTargetView(context, target, ((float[4]){0, 0, 1, 1}));
    for (int i = 0; i < DRAWS; i++) {
        D3D11_MAPPED_SUBRESOURCE mapped;
        MUST(ID3D11DeviceContext_Map(context, (ID3D11Resource *)constants, 0,
                                     D3D11_MAP_WRITE_DISCARD, 0, &mapped));
        ((float *)mapped.pData)[0] = (float)(i % 25) / 13 - 1;
        ((float *)mapped.pData)[1] = (float)i * 2 / DRAWS - 1;
        ID3D11DeviceContext_Unmap(context, (ID3D11Resource *)constants, 0);
        ID3D11DeviceContext_PSSetShaderResources(context, 0, 1, &pictures[i % TEXTURES]);
        ID3D11DeviceContext_Draw(context, 3, 0);
    }
    MUST(IDXGISwapChain_Present(swapchain, 0, 0));
}

int main(int argc, char **argv)
{
    LARGE_INTEGER start, end, frequency;
    CHECK(argc == 2);
    const int count = (int)strtol(argv[1], NULL, 10);

    set_up();
    for (int i = 0; i < TEXTURES; i++)
        stream_in(&pictures[i]);
    for (int i = 0; i < WARM_UP; i++)
        draw_frame(i);
    QueryPerformanceCounter(&start);
    for (int i = 0; i < count; i++)
        draw_frame(i);
    QueryPerformanceCounter(&end);
    QueryPerformanceFrequency(&frequency);
    printf("%f\n",
           (double)(end.QuadPart - start.QuadPart) * 1000 / (double)frequency.QuadPart / count);
    return 0;
}
