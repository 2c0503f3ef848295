#include "analysis/model/trends.h"
#include "tests/unit/analysis/support.h"

static struct trace_ledger ledger;

static struct trends *open_trends(void)
{
    struct trends *trends = new_array(1, sizeof *trends);
    trends_open(trends);
    trends->coverage.consumer.ledger = &ledger;
    return trends;
}

static void close_trends(struct trends *trends)
{
    trends_close(trends);
    free(trends);
}

static void swapchains_that_are_presented_in_turn_are_counted(void **state)
{
    for (unsigned count = 1; count <= 3; count++) {
        struct trends *trends = open_trends();
        assert_int_equal(trends_swapchains(trends), 0);
        for (uint64_t frame = 0; frame < 100; frame++) {
            const uint64_t swapchain = frame / 30 * 10 + frame % count + 1; /* Each is remade. */
            trends->coverage.consumer.after(
                trends, &(struct trace_event){TRACE_EVENT_FRAME, .as.frame.swapchain = swapchain});
        }
        assert_int_equal(trends_swapchains(trends), count);
        close_trends(trends);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(swapchains_that_are_presented_in_turn_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
