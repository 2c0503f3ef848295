/* Attachments: render passes, framebuffers and dynamic rendering. */
#include "layer/use/hooks.h"

struct render_pass {
    struct object object;
    uint32_t count;
    uint16_t how[]; /* Of each attachment. */
};

struct framebuffer {
    struct object object;
    uint32_t count; /* 0 if it is imageless. */
    VkImageView views[];
};

static uint16_t how_by_operations(const struct tracker *tracker, VkAttachmentLoadOp load,
                                  VkAttachmentStoreOp store)
{
    const bool loads =
        load != VK_ATTACHMENT_LOAD_OP_CLEAR && load != VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    return TRACE_USE_ATTACHMENT | TRACE_USE_WRITTEN | (loads ? READS : 0) |
           (store != VK_ATTACHMENT_STORE_OP_DONT_CARE ? TRACE_USE_BEYOND_PASS : 0) |
           (tracker->shaders_read_attachments ? TRACE_USE_READ : 0);
}

/* A stencil test on undefined values means nothing, so a pass that uses stencil loads or clears
 * it. */
static uint16_t how_of_stencil(VkAttachmentLoadOp load)
{
    return load == VK_ATTACHMENT_LOAD_OP_CLEAR || load == VK_ATTACHMENT_LOAD_OP_LOAD ? USES_STENCIL
                                                                                     : 0;
}

/* Depth and stencil tests read their attachment, and so does a resolve. What is neither that nor
 * drawn to is there to be read, as a shading rate is, whatever its load operation says. */
static uint16_t how_described(const struct tracker *tracker, const VkAttachmentDescription *given,
                              bool drawn_to)
{
    const VkFormat format = given->format;
    const bool has_stencil = format >= VK_FORMAT_S8_UINT && format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    const bool tested =
        has_stencil || (format >= VK_FORMAT_D16_UNORM && format <= VK_FORMAT_D32_SFLOAT);
    uint16_t how = tested || given->samples != VK_SAMPLE_COUNT_1_BIT ? TRACE_USE_READ : 0;
    if (format != VK_FORMAT_S8_UINT)
        how |= how_by_operations(tracker, given->loadOp, given->storeOp);
    if (has_stencil)
        how |= how_by_operations(tracker, given->stencilLoadOp, given->stencilStoreOp) |
               how_of_stencil(given->stencilLoadOp);
    return tested || drawn_to ? how : how | READS;
}

static void note_drawn_to(struct render_pass *pass, uint32_t attachment)
{
    if (attachment < pass->count)
        pass->how[attachment] = TRACE_USE_WRITTEN;
}

/* Both versions of the structures have these members. */
#define ADD_RENDER_PASS(name, Info)                                                             \
    static void name(struct tracker *tracker, const Info *info, uint64_t handle)                \
    {                                                                                           \
        struct render_pass *pass =                                                              \
            object_new(tracker, RENDER_PASS, handle,                                            \
                       sizeof *pass + info->attachmentCount * sizeof(uint16_t));                \
        if (!pass)                                                                              \
            return;                                                                             \
        pass->count = info->attachmentCount;                                                    \
        for (uint32_t s = 0; s < info->subpassCount; s++) {                                     \
            for (uint32_t i = 0; i < info->pSubpasses[s].colorAttachmentCount; i++) {           \
                note_drawn_to(pass, info->pSubpasses[s].pColorAttachments[i].attachment);       \
                if (info->pSubpasses[s].pResolveAttachments)                                    \
                    note_drawn_to(pass, info->pSubpasses[s].pResolveAttachments[i].attachment); \
            }                                                                                   \
        }                                                                                       \
        for (uint32_t i = 0; i < pass->count; i++) {                                            \
            const __typeof__(*info->pAttachments) *a = &info->pAttachments[i];                  \
            const VkAttachmentDescription given = {                                             \
                0,          a->format,        a->samples,       a->loadOp,                      \
                a->storeOp, a->stencilLoadOp, a->stencilStoreOp};                               \
            pass->how[i] = how_described(tracker, &given, pass->how[i]);                        \
        }                                                                                       \
        object_add(tracker, &pass->object, 0);                                                  \
    }
ADD_RENDER_PASS(add_render_pass, VkRenderPassCreateInfo)
ADD_RENDER_PASS(add_render_pass_2, VkRenderPassCreateInfo2)

static void add_framebuffer(struct tracker *tracker, const VkFramebufferCreateInfo *info,
                            uint64_t handle)
{
    const uint32_t count =
        info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT ? 0 : info->attachmentCount;
    struct framebuffer *framebuffer =
        object_new(tracker, FRAMEBUFFER, handle, sizeof *framebuffer + count * sizeof(VkImageView));
    if (!framebuffer)
        return;
    framebuffer->count = count;
    for (uint32_t i = 0; i < count; i++)
        framebuffer->views[i] = info->pAttachments[i];
    object_add(tracker, &framebuffer->object, 0);
}

static void add_views(struct command_list *list, const struct render_pass *pass, uint32_t count,
                      const VkImageView *views)
{
    for (uint32_t i = 0; i < count; i++)
        list_add(list, IMAGE_VIEW, HANDLE(views[i]),
                 pass && i < pass->count ? pass->how[i] : READS | WRITES | USES_STENCIL);
}

static void begin_pass(const struct device *device, struct command_list *list,
                       const VkRenderPassBeginInfo *info)
{
    const VkRenderPassAttachmentBeginInfo *imageless =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    WITH_TRACKER (tracker, device) {
        const struct render_pass *pass =
            object_find(tracker, RENDER_PASS, HANDLE(info->renderPass));
        const struct framebuffer *fixed =
            object_find(tracker, FRAMEBUFFER, HANDLE(info->framebuffer));
        if (fixed && fixed->count)
            add_views(list, pass, fixed->count, fixed->views);
        else if (imageless)
            add_views(list, pass, imageless->attachmentCount, imageless->pAttachments);
    }
}

static void add_attachment(const struct tracker *tracker, struct command_list *list,
                           const VkRenderingAttachmentInfo *info, uint16_t how)
{
    if (!info)
        return;
    if (info->resolveMode != VK_RESOLVE_MODE_NONE) {
        list_add(list, IMAGE_VIEW, HANDLE(info->resolveImageView),
                 WRITES | TRACE_USE_ATTACHMENT | (how & USES_STENCIL));
        how |= TRACE_USE_READ;
    }
    list_add(list, IMAGE_VIEW, HANDLE(info->imageView),
             how | how_by_operations(tracker, info->loadOp, info->storeOp));
}

static void begin_rendering(const struct device *device, struct command_list *list,
                            const VkRenderingInfo *info)
{
    const VkRenderingFragmentShadingRateAttachmentInfoKHR *rate = chain_find(
        info->pNext, VK_STRUCTURE_TYPE_RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR);
    const VkRenderingFragmentDensityMapAttachmentInfoEXT *density = chain_find(
        info->pNext, VK_STRUCTURE_TYPE_RENDERING_FRAGMENT_DENSITY_MAP_ATTACHMENT_INFO_EXT);
    if (!list)
        return;
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        add_attachment(device->use, list, &info->pColorAttachments[i], 0);
    add_attachment(device->use, list, info->pDepthAttachment, TRACE_USE_READ);
    if (info->pStencilAttachment)
        add_attachment(device->use, list, info->pStencilAttachment,
                       TRACE_USE_READ | how_of_stencil(info->pStencilAttachment->loadOp));
    if (rate)
        list_add(list, IMAGE_VIEW, HANDLE(rate->imageView), READS | TRACE_USE_ATTACHMENT);
    if (density)
        list_add(list, IMAGE_VIEW, HANDLE(density->imageView), READS | TRACE_USE_ATTACHMENT);
}

#define PASS_2_HOOKS(suffix)                                                             \
    CREATE_HOOK(CreateRenderPass2##suffix, VkRenderPassCreateInfo2, VkRenderPass,        \
                add_render_pass_2)                                                       \
    COMMAND_HOOK(CmdBeginRenderPass2##suffix,                                            \
                 (const VkRenderPassBeginInfo *info, const VkSubpassBeginInfo *subpass), \
                 (info, subpass), begin_pass(device, list, info))                        \
    COMMAND_HOOK(CmdBeginRendering##suffix, (const VkRenderingInfo *info), (info),       \
                 begin_rendering(device, list, info))

CREATE_HOOK(CreateRenderPass, VkRenderPassCreateInfo, VkRenderPass, add_render_pass)
CREATE_HOOK(CreateFramebuffer, VkFramebufferCreateInfo, VkFramebuffer, add_framebuffer)
DESTROY_HOOK(DestroyRenderPass, VkRenderPass, RENDER_PASS)
DESTROY_HOOK(DestroyFramebuffer, VkFramebuffer, FRAMEBUFFER)
COMMAND_HOOK(CmdBeginRenderPass, (const VkRenderPassBeginInfo *info, VkSubpassContents contents),
             (info, contents), begin_pass(device, list, info))
PASS_2_HOOKS()
PASS_2_HOOKS(KHR)
