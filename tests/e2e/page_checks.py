"""What a browser shows of a report, against the JSON."""

from collections import Counter


def title(item):
    return item["name"] or f"{item['kind'].replace('_', ' ')} #{item['id']}"


def names_and_sizes(rows):
    return [(row["Name"], row["Size"]) for row in rows]


def compare_moment(page, at):
    """`at` must list all objects. The page may know a name that an object gets only later."""
    assert page.sizes("#choice") == page.sizes("#where .trail") == [at["allocated_bytes"]]
    assert {name: size for name, size in page.categories().items() if size} == {
        name: size for name, size in at["categories"].items() if size}
    assert [size for size in page.sizes("#heaps b") if size] == [
        heap["allocations"]["bytes"] for heap in at["vulkan_heaps"] or at["heaps"].values()
        if heap["allocations"]["bytes"]]

    page.script("document.querySelector('#objects [value=resources]').click()")
    resources, shown = at["resources"]["largest"], names_and_sizes(page.all_rows("#objects"))
    assert page.sizes("#objects .status") == [at["resources"]["bytes"]]
    assert [size for _, size in shown] == [item["bytes"] for item in resources]
    assert not Counter((item["name"], item["bytes"]) for item in resources if item["name"]) - \
        Counter(shown)

    # A swapchain's images lie in its memory, and are not counted again.
    if beside := at["swapchain_memory"]["bytes"] + at["driver_memory"]["bytes"]:
        page.script("document.querySelector('#objects [value=others]').click()")
        assert page.sizes("#objects .status") == [beside]

    assert sorted((row["Size"], row["Slack"] or 0, int(row["Holds"].replace(",", "")))
                  for row in page.all_rows("#map")) == \
        sorted((item["bytes"], item["slack_bytes"], item["resources"])
               for item in at["allocations"]["largest"])


def overflows(page):
    """What sticks out of the window or its card, figures that are cut, and names without room."""
    return [found for found in (
        *page.each("html, .card, .tiles > div, td.number",
                   "e.scrollWidth > e.clientWidth + 1 && e.outerHTML.slice(0, 200)"),
        *page.each("table.rows td:first-child", "e.offsetWidth < 120 && e.textContent")) if found]
