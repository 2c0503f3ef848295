// For touched.c. It reads layers 8 to 11 of the array, level 2 of `far`, 3 MiB and one page of the
// pool, nothing of `unseen`, and at first a row of `intro`.
#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 64) in;
layout(binding = 0) uniform sampler2DArray array;
layout(binding = 1) uniform sampler2DArray far;
layout(binding = 2) uniform sampler2DArray unseen;
layout(binding = 3) uniform sampler2DArray intro;
layout(buffer_reference, std430) buffer Words { uint at[]; };
layout(push_constant) uniform Constants {
    Words pool, sum;
    uint reads_early;
};

void main()
{
    const int row = int(gl_GlobalInvocationID.x);
    uint total = pool.at[7000 * 1024];
    for (int layer = 8; layer < 12; layer++)
        total += uint(texelFetch(array, ivec3(0, row, layer), 0).r);
    total += uint(texelFetch(far, ivec3(0, row, 0), 2).r);
    for (int page = 0; page < 3; page++)
        total += pool.at[(1024 + 3 * row + page) * 1024];
    for (uint i = 0; i < reads_early; i++)
        total += uint(texelFetch(intro, ivec3(0, row, 0), 0).r);
    sum.at[row] = total;
}
